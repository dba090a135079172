//! A provider's documentation in its SDK, from a folder and from the registry.

use regress_tests::{Reply, Web, tools};

use super::*;

const SERVER: &str = "---\npage_title: x\n---\n# fixture_server\n\nA machine that serves.\n\n\
                      ## Argument Reference\n\n* `label` - (Required) What to call it.\n\n\
                      ## Import\n\n```\n$ terraform import fixture_server.web server-1\n```\n";
const DISK: &str = "# fixture_disk\n\nFinds a disk.\n\n## Schema\n\n### Required\n\n- `label` (String) Which one.\n";

/// A Python project on a machine that has the provider.
fn python_project() -> Stack {
    let stack = Stack::in_language("python");
    stack.put_fixture("1.0.0", &spec(1));
    stack
}

fn python_sdk(stack: &Stack, module: &str) -> String {
    fs::read_to_string(stack.folder("project/sdks/fixture/pulumi_fixture").join(module)).unwrap()
}

fn write_page(stack: &Stack, path: &str, text: impl AsRef<[u8]>) {
    let (folder, file) = path.rsplit_once('/').unwrap();
    fs::write(stack.folder(format!("project/{folder}")).join(file), text).unwrap();
}

/// The paths that were asked for since the last call, below `base` and in order.
fn take_paths(web: &Web, base: &str) -> Vec<String> {
    let requests = web.take_requests().into_iter();
    let mut paths = Vec::from_iter(requests.map(|request| request.url.replace(&format!("{base}/"), "")));
    paths.sort();
    paths
}

#[test]
fn a_folder_in_either_layout_documents_the_schema() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec(1));
    write_page(&stack, "new/resources/server.md", SERVER);
    write_page(&stack, "new/data-sources/disk.md", DISK);
    write_page(&stack, "old/website/docs/r/fixture_server.html.markdown", SERVER);
    write_page(&stack, "old/website/docs/d/disk.html.md", DISK);
    for folder in ["new", "old", "old/website/docs"] {
        let schema = stack.package_schema(&[Fixture::SOURCE, "1.0.0", "--docs", folder]);
        let server = &schema["resources"]["fixture:index/server:Server"];
        assert_eq!(
            server["description"],
            "A machine that serves.\n\n## Import\n\n```sh\n$ pulumi import fixture:index/server:Server web server-1\n```"
        );
        assert_eq!(server["inputProperties"]["label"]["description"], "What to call it.");
        let disk = &schema["functions"]["fixture:index/getDisk:getDisk"];
        assert_eq!(disk["description"], "Finds a disk.");
        assert_eq!(disk["inputs"]["properties"]["label"]["description"], "Which one.");
        assert_eq!(
            schema["resources"]["fixture:index/disk:Disk"]["description"],
            Value::Null
        );
    }
}

#[test]
fn a_missing_folder_is_a_warning_and_a_faulty_page_an_error() {
    let stack = machine();
    write_page(&stack, "docs/resources/server.md", "---\ntitle: x\n# fixture_server\n");
    let before = files(&stack.folder("project"));
    add(&stack, "SOURCE 1.0.0 --docs docs")
        .fails_with("resources/server.md: the front matter that starts on line 1 has no end");
    assert_eq!(files(&stack.folder("project")), before);

    add(&stack, "SOURCE 1.0.0 --docs docs --include fixture_net")
        .success()
        .assert_says("has no page for any of its types");
    add(&stack, "fixture --docs gone")
        .success()
        .assert_says("there is no folder");
}

#[test]
fn the_registrys_pages_are_fetched_once_and_can_be_pruned() {
    let (mut stack, web) = (python_project(), Web::start());
    web.attach(&mut stack);
    let pages: [(_, &[u8]); 4] = [
        ("index", b"# Fixture"),
        ("resources/server", SERVER.as_bytes()),
        ("resources/net", b"caf\xe9"),
        ("datasources/disk", DISK.as_bytes()),
    ];
    let base = web.publish_docs(Fixture::SOURCE, "1.0.0", &pages);
    web.once(&format!("{base}/resources/server.md"), Reply::Status(503));

    add(&stack, "SOURCE 1.0.0 --include fixture_server")
        .success()
        .assert_says("Downloading the documentation of fixture 1.0.0: 2 pages");
    assert_eq!(
        take_paths(&web, &base),
        ["index.json", "index.md", "resources/server.md", "resources/server.md"]
    );
    let sdk = python_sdk(&stack, "server.py");
    assert!(
        sdk.contains("What to call it.") && sdk.contains("$ pulumi import"),
        "{sdk}"
    );

    add(&stack, "fixture --include fixture_disk,fixture_net")
        .success()
        .assert_says("net.md: line 1 is not UTF-8");
    assert_eq!(take_paths(&web, &base), ["datasources/disk.md", "resources/net.md"]);
    assert!(python_sdk(&stack, "get_disk.py").contains("Which one."));

    let cache = |words: &[&str]| stack.causeway(&[&["cache"], words].concat()).success().text();
    cache(&["prune", "--schemas"]);
    assert!(cache(&["list"]).contains("Documentation (0.1 MB) in"));
    assert!(cache(&["prune", Fixture::SOURCE]).contains("Documentation (0.1 MB) removed"));
    assert!(!cache(&["list"]).contains("Documentation"));

    // As on a teammate's machine, where Pulumi goes by the words in Pulumi.yaml.
    stack.put_fixture("1.0.0", &spec(1));
    let words: Vec<String> = serde_json::from_value(entry(&stack, "fixture")["parameters"].take()).unwrap();
    fs::remove_dir_all(stack.folder("project/sdks")).unwrap();
    stack
        .package_add(&Vec::from_iter(words.iter().map(String::as_str)))
        .success();
    assert_eq!(python_sdk(&stack, "server.py"), sdk);
}

#[test]
fn a_registry_that_fails_costs_one_warning() {
    let (mut stack, web) = (python_project(), Web::start());
    let warning = "the SDK of fixture 1.0.0 lacks documentation";
    let added = add(&stack, "SOURCE 1.0.0").success();
    added.assert_says("cannot reach api.opentofu.org");
    assert_eq!(added.text().matches(warning).count(), 1);
    assert_eq!(stack.take_network_calls().len(), 1);

    web.attach(&mut stack);
    let listing = web.publish_docs(Fixture::SOURCE, "1.0.0", &[]) + "/index.json";
    let withheld = json!({"docs": {"resources": null}, "incompatible_license": true});
    for (reply, cause) in [
        (Reply::Status(404), "the OpenTofu registry has none"),
        (
            Reply::Body(b"<html>"[..].into()),
            "did not answer with the protocol's JSON",
        ),
        (withheld.into(), "licence"),
    ] {
        web.put(&listing, reply);
        add(&stack, "fixture").success().assert_says(cause);
    }
}

/// A sandbox fails a test that has called the network.
#[test]
fn the_registry_is_not_asked_for_yaml_or_behind_a_mirror() {
    let (yaml, mirrored, refused) = (Stack::new(), python_project(), python_project());
    yaml.put_fixture("1.0.0", &spec(1));
    mirrored.move_providers_to_a_mirror();
    for (stack, flags) in [(yaml, ""), (mirrored, ""), (refused, " --without docs")] {
        add(&stack, &format!("SOURCE 1.0.0{flags}")).success();
        let words = entry(&stack, "fixture")["parameters"].to_string();
        assert!(words.contains("--share-types") && !words.contains("--docs"), "{words}");
    }
}

#[test]
fn a_plugin_reads_its_folder_where_its_schema_is_made() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec(1));
    let plugin = stack.folder("plugin").join("pulumi-resource-acme");
    Output::of(stack.command("cp").arg(tools::causeway_plugin()).arg(&plugin)).success();
    let provider = format!("provider = {{ source = '{}', version = '1.0.0' }}", Fixture::SOURCE);
    let manifest = format!("name = 'acme'\nversion = '1.0.0'\ndocs = 'docs'\n{provider}");
    fs::write(plugin.with_file_name("causeway.toml"), manifest).unwrap();
    let by_command = || Output::of(stack.command(&plugin).arg("schema")).success();

    by_command().assert_says("lacks documentation: there is no folder");
    let by_engine = stack
        .pulumi(&["package", "get-schema", plugin.to_str().unwrap()])
        .success();
    assert!(!by_engine.text().contains("lacks documentation"), "{by_engine}");
    write_page(&stack, "../plugin/docs/resources/server.md", SERVER);
    by_command().assert_says("$ pulumi import acme:index/");
}

#[test]
#[ignore = "slow"]
fn a_pages_text_stays_in_the_comments_of_each_language() {
    let escapes = [
        "*/",
        r#"""""#,
        r#"\\""""#,
        r"\u002a\u002f",
        r"`\\\u000a`",
        "&#13;",
        "\u{85}",
        "\u{2028}",
        "\u{feff}",
        "&lt;/summary>",
        "{{% ref #/nothing %}}",
        "\n\n  +build",
    ];
    let text = escapes.map(|escape| format!("{escape} LOOSE")).join(" ");
    let page = format!("# x\n\nA {text}\n\n## Argument Reference\n\n* `label` - A {text} \\\\\n");
    // The generator for .NET downloads a logo, so it cannot run here.
    for language in ["python", "nodejs", "go", "java"] {
        let stack = Stack::in_language(language);
        stack.put_fixture("1.0.0", &spec(1));
        write_page(&stack, "docs/resources/server.md", &page);
        let schema = stack.package_schema(&[Fixture::SOURCE, "1.0.0", "--docs=docs"]);
        stack.write("schema.json", schema.to_string());
        let generate = ["package", "gen-sdk", "./schema.json", "--language", language];
        stack.pulumi(&generate).success();

        let sdk = stack.folder("project/sdk");
        let code = String::from_iter(files(&sdk).into_values().flatten());
        let lines = code.split(['\n', '\r', '\u{85}', '\u{2028}']);
        let lines = Vec::from_iter(lines.filter(|line| line.contains("LOOSE")).map(str::trim));
        assert!(!lines.is_empty() && !code.contains("//go:build"), "{language}");
        if language == "python" {
            let mut compile = stack.command(tools::pulumi_python());
            Output::of(compile.args(["-Werror", "-m", "compileall", "-q"]).arg(&sdk)).success();
            continue;
        }
        for line in lines {
            let is_comment = line.starts_with("//") || line.starts_with("* ") && !line.contains("*/");
            let has_escape = line.replace(r"\\", "").contains(r"\u") || line.contains('\u{feff}');
            assert!(is_comment && !has_escape, "{language}: {line}");
        }
    }
}
