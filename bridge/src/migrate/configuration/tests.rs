//! What is made of a configuration's text, given the addresses of a state.

use causeway_shim::{
    RawState, Stored, Value,
    statefile::{Instance, ProviderConfig, StateFile},
};

use super::{Configuration, Origin, Referent, Trace, read};
use crate::values::json_text;

const OBJECTS: &str = r#"
resource "x_one" "a" {}
resource "x_many" "a" { count = 2 }
resource "x_keyed" "a" { for_each = var.keys }
resource "x_none" "a" { count = 0 }
variable "keys" {}
variable "maybe" { default = null }
"#;
const ADDRESSES: &str = r#"x_one.a x_many.a[0] x_many.a[1] x_keyed.a["k"]"#;

pub(crate) fn state(addresses: &str) -> StateFile {
    let mut file = StateFile::default();
    for address in addresses.split(' ') {
        let provider = ProviderConfig::default_of(&"x".parse().unwrap());
        let stored = Stored::new(RawState::Json(Value::Null), 0, "");
        file.instances
            .push(Instance::new(address.parse().unwrap(), provider, stored));
    }
    file
}

pub(crate) fn configuration(files: &[(&str, &str)], file: &StateFile) -> anyhow::Result<Configuration> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    read(folder.path(), file, true)
}

/// An object is `#` and its position, `?` is given by the user, `<` is read, and `!` marks a function that changes
/// what it is given.
fn spell(trace: &Trace) -> String {
    let all = |traces: &[Trace], separator| traces.iter().map(spell).collect::<Vec<_>>().join(separator);
    match trace {
        Trace::Missing => "-".into(),
        Trace::Literal(value) => json_text(value).replace('"', "'"),
        Trace::Output(reference) => {
            let root = match reference.object {
                Referent::Instance(position) => format!("#{position}"),
                Referent::Ephemeral(position) => format!("ephemeral{position}"),
            };
            [&[root], &reference.path[..]].concat().join(".")
        }
        Trace::Variable(_) | Trace::Unknown(Origin::Given) => "?".into(),
        Trace::Unknown(Origin::Read) => "<".into(),
        Trace::Unknown(Origin::Function) => "!".into(),
        Trace::Template(parts) => all(parts, "+"),
        Trace::List(items) => format!("[{}]", all(items, " ")),
        Trace::Object(members) => {
            let members: Vec<_> = members
                .iter()
                .map(|(key, member)| format!("{key}={}", spell(member)))
                .collect();
            format!("{{{}}}", members.join(" "))
        }
        Trace::Each(element) => format!("[{}...]", spell(element)),
        Trace::Either(any) => format!("({})", all(any, "|")),
        Trace::Derived(parts) => format!("f({})", all(parts, " ")),
    }
}

/// The arguments of the last object.
fn arguments(files: &[(&str, &str)], addresses: &str) -> String {
    let described = configuration(files, &state(addresses)).unwrap();
    spell(&described.resources.last().unwrap().as_ref().unwrap().arguments.trace)
}

#[test]
fn an_expression_is_followed_to_its_sources() {
    let more = r#"
        locals {
          id     = x_one.a.id
          circle = local.circle
        }
        data "x_lookup" "a" { of = local.id }
        ephemeral "x_token" "a" {}
        module "one" { source = "./child" }
        module "none" {
          source = "./child"
          count  = 0
        }"#;
    let child = "output \"id\" { value = null }\noutput \"token\" {\nvalue = \"hush\"\nsensitive = true\n}";
    for (expression, expected) in [
        ("local.id", "#0.id"),
        (r#""${local.id}""#, "#0.id"),
        (r#""a-${"b"}-${local.id}-${count.index}""#, "'a-b-'+#0.id+'-1'"),
        ("x_many.a[count.index].id", "#2.id"),
        ("x_many.a.1.id", "#2.id"),
        ("x_many.a[*].id", "[#1.id #2.id]"),
        ("x_many.a.*.id[0]", "#1.id"),
        ("x_one.a[*].id", "[#0.id]"),
        ("element(x_many.a[*].id, 3)", "#2.id"),
        ("element(x_many.a[*].id, count.index + 1)", "(#1.id|#2.id)"),
        ("{ for key, it in x_keyed.a : key => it.id }", "{k=#3.id}"),
        ("[for it in x_many.a : it.id if it.ok]", "[(#1.id|#2.id)...]"),
        ("try(x_none.a[0].id, local.id, 1)", "#0.id"),
        ("one(x_none.a[*].id)", "(-|null)"),
        ("lookup({ a = 1 }, \"b\", null)", "null"),
        ("merge({ a = 1, b = 2 }, null, { a = local.id })", "{a=#0.id b=2}"),
        ("concat([1], x_none.a, [2])", "[1 2]"),
        ("coalesce(var.maybe, 1)", "(?|1)"),
        ("var.keys ? local.id : null", "(#0.id|null)"),
        ("true ? 1 : 2", "1"),
        ("var.maybe", "(null|?)"),
        ("upper(local.id)", "f(#0.id !)"),
        ("join(\"\", [local.id])", "f('' [#0.id])"),
        ("flatten([[1], [], [[2]]])", "[1 2]"),
        ("try(module.none[0].id, 1)", "(null|1)"),
        ("module.one.token", "f(?)"),
        ("file(\"a\")", "f('a' <)"),
        ("sensitive(\"hush${local.id}\")", "f(#0.id ?)"),
        ("data.x_lookup.a.name", "(f({of=#0.id} <)|null)"),
        ("ephemeral.x_token.a.value", "ephemeral0.value"),
        ("local.circle", "?"),
        ("path.module", "?"),
        ("0.1", "f()"),
        // Core takes the last, where the parser would refuse the file.
        ("{ a = 1, a = 2, a : 3, null = 4 }", "{a=3 null=4}"),
    ] {
        let own = format!("resource \"x_it\" \"a\" {{\ncount = 2\nv = {expression}\n}}");
        let found = arguments(
            &[("a.tf", OBJECTS), ("b.tf", more), ("c.tf", &own), ("child/a.tf", child)],
            &format!("{ADDRESSES} x_it.a[1]"),
        );
        assert_eq!(found, format!("{{v={expected}}}"), "{expression}");
    }
}

#[test]
fn blocks_read_the_same_in_every_syntax_and_with_any_line_ends() {
    let hcl = r#"resource "x_it" "a" {
      text = <<-END
        one ${x_one.a.id}
        END
      rule { port = 22 }
      dynamic "rule" {
        for_each = [80]
        iterator = it
        content { port = it.value }
      }
      dynamic "never" {
        for_each = []
        content {}
      }
      dynamic "perhaps" {
        for_each = var.keys
        content { key = perhaps.key }
      }
      lifecycle { ignore_changes = [text] }
    }"#;
    let json = r#"{"resource": [{"x_it": {"a": {
      "//": "${", "text": "one ${x_one.a.id}\n", "rule": {"port": 22}, "lifecycle": {"ignore_changes": ["text"]},
      "dynamic": {
        "rule": {"for_each": [80], "iterator": "it", "content": {"port": "${it.value}"}},
        "never": {"for_each": [], "content": {}},
        "perhaps": [{"for_each": "${var.keys}", "content": [{"key": "${perhaps.key}"}]}]
      }
    }}}]}"#;
    let expected = r"{never=- perhaps=([{key=?}...]|-) rule=[{port=22} {port=80}] text='one '+#0.id+'\n'}";
    for (name, text) in [("b.tf", hcl), ("b.tofu", hcl), ("b.tf.json", json)] {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let files = [
                ("a.tf", OBJECTS),
                (name, &text),
                (".hidden.tf", "{"),
                ("b.tf.orig", "{"),
            ];
            assert_eq!(arguments(&files, &format!("{ADDRESSES} x_it.a")), expected, "{name}");
        }
    }
}

#[test]
fn a_module_gets_its_arguments_its_defaults_and_its_overrides() {
    let root = r#"
        module "site" {
          source   = "registry.example/site"
          for_each = { eu = { size = 2 } }
          layout   = each.value
          peer     = module.other.id
          strict   = null
        }
        module "other" { source = "./other" }"#;
    let site = r#"
        variable "layout" { type = object({ size = number, tier = optional(string, "low"), zone = optional(string) }) }
        variable "peer" {}
        variable "unset" { default = null }
        variable "strict" {
          default  = 5
          nullable = false
        }
        resource "x_it" "a" {
          layout = var.layout
          peer   = var.peer
          unset  = var.unset
          strict = var.strict
          old    = 1
        }"#;
    let files = [
        ("main.tf", root),
        (
            ".terraform/modules/modules.json",
            r#"{"Modules": [{"Key": "site", "Dir": ".terraform/modules/site"}]}"#,
        ),
        (".terraform/modules/site/main.tf", site),
        (
            ".terraform/modules/site/a_override.tf",
            r#"resource "x_it" "a" { old = 2 }"#,
        ),
        (
            "other/main.tf",
            "resource \"x_one\" \"a\" {}\noutput \"id\" { value = x_one.a.id }",
        ),
    ];
    assert_eq!(
        arguments(&files, r#"module.other.x_one.a module.site["eu"].x_it.a"#),
        "{layout={size=2 tier='low' zone=null} old=2 peer=#0.id strict=5 unset=null}"
    );
}

#[test]
fn what_is_wrong_is_told_by_its_line_and_never_quoted() {
    let deep = format!("locals {{ a = {}1{} }}", "[".repeat(100_000), "]".repeat(100_000));
    let deep_json = format!(
        r#"{{"locals": {{"a": {}1{}}}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for (name, text, address, expected) in [
        ("a.tf", "\nlocals { a = hush hush }", "x_it.a", "a.tf:2: "),
        (
            "a.tf.json",
            "{\n\"locals\": hush}",
            "x_it.a",
            "a.tf.json:2: this is not JSON",
        ),
        (
            "a.tf.json",
            "{\"locals\":\n\n{\"a\": \"${hush hush}\"}}",
            "x_it.a",
            "a.tf.json:3: ",
        ),
        ("a.tf", &deep, "x_it.a", "nest"),
        ("a.tf.json", &deep_json, "x_it.a", "nested more than"),
        (
            "a.tf",
            "module \"a\" { source = \"./\" }",
            "x_it.a",
            "a.tf:1: there are over 20000 modules, or they nest",
        ),
        (
            "a.tf",
            "module \"a\" { source = \"a/b/c\" }",
            "module.a.x_it.a",
            "a.tf:1: this module is not installed",
        ),
        ("a.tf", "", "x_it.a", "the state has x_it.a, and this module does not"),
        (
            "a.tf",
            "resource \"x_it\" \"a\" {}",
            "x_it.a[1]",
            "a.tf:1: the state has this block with a `count`",
        ),
    ] {
        let read = || format!("{:#}", configuration(&[(name, text)], &state(address)).err().unwrap());
        let thread = std::thread::Builder::new().stack_size(crate::host::STACK_SIZE);
        let error = std::thread::scope(|scope| thread.spawn_scoped(scope, read).unwrap().join().unwrap());
        assert!(error.contains(expected) && !error.contains("hush"), "{error}");
    }
}

#[test]
fn a_few_lines_cannot_make_a_trace_without_end() {
    let doubled = |level| format!("l{} = [local.l{level}, local.l{level}]\n", level + 1);
    let locals: String = (0..60).map(doubled).collect();
    let text = format!("locals {{\nl0 = 1\n{locals}}}\nresource \"x_it\" \"a\" {{ v = length(local.l60) }}");
    assert!(arguments(&[("a.tf", &text)], "x_it.a").contains('?'));
}
