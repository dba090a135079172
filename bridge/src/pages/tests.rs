//! Pages, by example.

use super::{Documented, MAX_PAGE_SIZE, Page, entry::Item};
use crate::{
    go_bridge::Owner,
    model::{Rules, mapping},
    shape::Shape,
    spec::Category,
    testing::{block, shape, spec_with},
};

const SERVER: &str = r#"{
    "name": "string", "name_prefix": "string", "mode": "string", "arn computed": "string",
    "boot_disk list block one": {"name": "string", "size_gb": "number", "key block": {"kms_id": "string"}},
    "rule list block": {"name": "string", "port": "number", "key block": {"kms_id": "string"}},
    "timeouts block": {"create": "string"}
}"#;

fn parsed(page: &str) -> Page {
    Page::parse(page.as_bytes()).unwrap()
}

/// Each field that has a text, as `PATH: TEXT`.
fn texts(object: &Shape) -> Vec<String> {
    let mut found = Vec::new();
    for field in object.fields() {
        let name = &field.name;
        found.extend((!field.description.is_empty()).then(|| format!("{name}: {}", field.description)));
        found.extend(texts(field.shape.innermost()).iter().map(|it| format!("{name}.{it}")));
    }
    found
}

fn texts_by(page: &str) -> String {
    texts(&Documented::new(&parsed(page), &shape(SERVER)).shape(&Rules::default())).join(" | ")
}

#[test]
fn an_item_loses_what_a_declaration_says() {
    for (item, text) in [
        ("`a` - (Optional) Text.", "Text."),
        ("`a` (Block List, Max: 1) Text (see below for nested schema)", "Text"),
        ("`a` (String, Sensitive, [Write-only](https://x.test/a)) Text.", "Text."),
        (
            "**`a`** – (Required, Forces new resource) Text.",
            "(Forces new resource) Text.",
        ),
        ("[`a`](https://x.test): Text.", "Text."),
        ("a (Optional) - Text. See below. More.", "Text. More."),
        ("`a` - Text. It must be below 9.", "Text. It must be below 9."),
        ("`a` - (Default `5m`)", "(Default `5m`)"),
        ("`a` (Number) -1 is none.", "-1 is none."),
        ("`a` - (Optional text", "(Optional text"),
        ("`b.0.a` - Text.", "Text."),
    ] {
        let read = Item::read(item).unwrap();
        assert_eq!((read.name, read.text.as_str()), ("a", text), "{item}");
    }
    for item in ["", "`", "A sentence.", "`é` - Text.", "`0` - None."] {
        assert_eq!(Item::read(item), None, "{item}");
    }
}

#[test]
fn each_list_finds_its_object() {
    for (part, expected) in [
        (
            "* `name` - A.\n\nThese are optional:\n\n* `mode` - B.",
            "mode: B. | name: A.",
        ),
        (
            "* `name` - A.\n### boot_disk\n* `name` - B.",
            "boot_disk.name: B. | name: A.",
        ),
        ("### Boot Disks\n* `name` - B.", "boot_disk.name: B."),
        (
            "* `mode` - A.\n\nEach `rule` has:\n\n~> A `boot_disk` note.\n\n* `name` - B.",
            "mode: A. | rule.name: B.",
        ),
        (
            "Unlike a `rule`, it takes:\n* `name` - A.\n* `mode` - B.",
            "mode: B. | name: A.",
        ),
        ("* `rule` - A.\n    * `name` - B.", "rule: A. | rule.name: B."),
        (
            "* `mode` - One of:\n    * `name` - B.",
            "mode: One of:\n\n- `name` - B.",
        ),
        ("* `rule.*.name` - A.", "rule.name: A."),
        (
            "* `rule` - [A](#filters).\n### Filters\n* `port` - B.",
            "rule: A. | rule.port: B.",
        ),
        (
            "### `key` Block\n* `kms_id` - A.",
            "boot_disk.key.kms_id: A. | rule.key.kms_id: A.",
        ),
        (
            "### rule.key\n* `kms_id` - A.\n### boot_disk\n#### key\n* `kms_id` - B.",
            "boot_disk.key.kms_id: B. | rule.key.kms_id: A.",
        ),
        (
            "### Optional\n- `name` (String) A.\n\n<a id=\"n\"></a>\n### Nested Schema for `rule.key`\n\nRequired:\n\n\
             - `kms_id` (String) B.",
            "name: A. | rule.key.kms_id: B.",
        ),
        (
            "* `name` - A.\n* `arn` - X.\n## Attribute Reference\n* `name` - X.\n* `arn` - B.",
            "arn: B. | name: A.",
        ),
        (
            "## Timeouts\n* `create` - A.",
            "timeouts: How long the provider waits for each operation, such as `30m`. | timeouts.create: A.",
        ),
        (
            "## Example Usage\n### More\n* `name` - X.\n## Import\n* `mode` - X.",
            "",
        ),
        ("* `mode` - A.\n### Other\n* `name` - X.\n* `gone` - X.", "mode: A."),
    ] {
        let page = format!("---\ntitle: x\n---\n# x_server\n## Argument Reference\n\n{part}\n");
        assert_eq!(texts_by(&page), expected, "{part}");
        let from_windows = format!("\u{feff}{}", page.replace('\n', "\r\n"));
        assert_eq!(texts_by(&from_windows), expected, "{part}");
        assert_eq!(texts_by(&page.replace('\n', "\r")), expected, "{part}");
    }
}

#[test]
fn a_text_has_pulumis_names_and_only_links_that_work() {
    for (text, expected) in [
        ("Not with `name_prefix` or `rule`.", "Not with `namePrefix` or `rules`."),
        (
            "Set `boot_disk.size_gb = 8` (or name_prefix).",
            "Set `bootDisk.sizeGb = 8` (or namePrefix).",
        ),
        (
            "Valid values are `rule` or `size_gb`. See `rule`.",
            "Valid values are `rule` or `size_gb`. See `rules`.",
        ),
        (
            "A rule, `other_name` or `size_gb.txt`.",
            "A rule, `other_name` or `size_gb.txt`.",
        ),
        (
            "[A](https://x.test/size_gb) and [b](../b.html).",
            "[A](https://x.test/size_gb) and b.",
        ),
        ("One\n  line<br>of **<kind>**.<!-- no -->", "One line of **<kind>**."),
        ("A.\n\n  ```hcl\n  x = 1\n  ```\n\n  -> B.", "A.\n\n> B."),
    ] {
        let page = format!("## Argument Reference\n* `name` - {text}");
        assert_eq!(texts_by(&page), format!("name: {expected}"));
    }
}

#[test]
fn a_resource_has_its_summary_and_its_import() {
    let command = |rest| format!("```sh\n$ pulumi import x:index/server:Server {rest}\n```");
    for (page, expected) in [
        ("", "Of the schema, by `namePrefix`.".to_owned()),
        (
            "# x\nA.\n\n~> **Note:** B.\n\nLike so:\n```hcl\nx = 1\n```\n* C\n* D\n## Example Usage\nE.",
            "A.\n\n> **Note:** B.\n\n- C\n- D".to_owned(),
        ),
        (
            "# x\nA.\n## Import\nIn Terraform 1.5:\n```\nimport {\n id = \"a\"\n}\n```\nWith `terraform import`, by \
             `name_prefix`:\n```\n% terraform import x_server.web a/b\n```",
            format!(
                "A.\n\n## Import\n\nWith `pulumi import`, by `namePrefix`:\n\n{}",
                command("web a/b")
            ),
        ),
        (
            "# x\nA.\n## Import\n```\n# By name.\ntofu import 'x_server.a[\"b\"]' \\\n  'c d'\n```",
            format!("A.\n\n## Import\n\nBy name.\n\n{}", command("a 'c d'")),
        ),
        (
            "# x\nA.\n## Import\n```\nimport {\n  id = \"a|b\"\n}\n```",
            format!("A.\n\n## Import\n\n{}", command("example 'a|b'")),
        ),
        ("# x\nA.\n## Import\nIt cannot be imported.", "A.".to_owned()),
    ] {
        let (page, server) = (parsed(page), shape(SERVER));
        let documented = Documented::new(&page, &server);
        let description = documented.resource_description("Of the schema, by `name_prefix`.", "x:index/server:Server");
        assert_eq!(description, expected);
    }
}

#[test]
fn a_manifest_has_the_last_word() {
    let manifest = "[resources.x_server.attributes]\nname.docs = 'Our `name_prefix`.'\nmode.env = ['MODE']\n\
                    name_prefix.name = 'stem'";
    let of_type = spec_with("x", manifest).unwrap().rules(Category::Resource, "x_server");
    let rules = Rules::of(&of_type.attributes);
    let server = mapping::of_block(&block(SERVER), Owner::Other, &rules);
    let page = parsed("## Argument Reference\n* `name` - Theirs.\n* `mode` - Of `name_prefix`.");
    assert_eq!(
        texts(&Documented::new(&page, &server).shape(&rules)),
        [
            "mode: Of `stem`. If it is not set, it is read from `MODE`.",
            "name: Our `name_prefix`."
        ]
    );
}

#[test]
fn a_page_that_cannot_be_read_is_refused_with_its_place() {
    let large = vec![b'a'; MAX_PAGE_SIZE + 1];
    for (page, cause) in [
        (&b"# x\n\ncaf\xe9"[..], "line 3 is not UTF-8"),
        (b"#\0 \0x\0", "line 1 has a NUL byte"),
        (b"\n---\ntitle: x\n# x", "starts on line 2 has no end"),
        (&large, "limit of 4 MiB"),
    ] {
        let error = Page::parse(page).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn one_list_serves_thousands_of_places() {
    let nest = |inner: String, _| format!(r#"{{"port": "number", "and block": {inner}, "or block": {inner}}}"#);
    let tree = shape(&(0..12).fold(r#"{"port": "number"}"#.to_owned(), nest));
    let page = parsed(&"### and\n* `port` - A.\n### or\n* `port` - B.\n".repeat(100));
    let documented = Documented::new(&page, &tree).shape(&Rules::default());
    // All but the root's own port, and the first heading is the page's title.
    assert_eq!(texts(&documented).len(), (1 << 13) - 2);
}

proptest::proptest! {
    #[test]
    fn any_page_is_read_and_changes_no_name(
        page in "(## Import\n|## Schema\n|### |\n|\\* |  |`|```|name|rule|key|[-.()\\[\\]=>#|*é]|tofu import ){0,60}"
    ) {
        let (page, server) = (parsed(&page), shape(SERVER));
        let documented = Documented::new(&page, &server);
        proptest::prop_assert!(!documented.resource_description("A.", "x:index/server:Server").is_empty());
        let names = |object: &Shape| Vec::from_iter(object.fields().iter().map(|field| field.property.clone()));
        proptest::prop_assert_eq!(names(&documented.shape(&Rules::default())), names(&server));
    }
}
