//! What each key of a manifest does, in a package that was added with `--manifest`.

use base64::{Engine, prelude::BASE64_STANDARD};
use fs_err as fs;
use regress_tests::plugin::Plugin;
use regress_tests::{Fixture, Stack, tools};
use serde_json::{Value, json};

use crate::support::{assert_one_says, is_secret, number};
use crate::{fixture_manifest, run, spec};

const MANIFEST: &str = r#"
name = "acme"
version = "7.0.0"
exclude = ["fixture_old"]

[package]
description = "All that Acme makes."
license = "MIT"

[language.python]
packageName = "acme_sdk"

[modules]
fixture_net = "net"

[auto_name]
enabled = false

[config]
api_key = { name = "key", secret = true, env = ["ACME_KEY", "ACME_OLD_KEY"] }
region = { env = ["ACME_REGION"] }
retry = { env = ["ACME_RETRY"] }

[resources.fixture_net_wall]
name = "Firewall"
docs = "Keeps fires out."
id = "{zone}/{label}"
delete_first = true
auto_name = { attribute = "label", separator = "_", digits = 4, lowercase = true, max_length = 12 }

[resources.fixture_net_wall.attributes]
address = { flatten = true }
hint = { secret = false }
pin = { secret = true }
rule = { flatten = true }
"rule.port" = { name = "portNumber", docs = "Where to knock." }
script = { asset = true }
serial = { exact = true }

[data_sources.fixture_net_wall]
aliases = ["acme:index/getNetWall:getNetWall"]
attributes.token = { name = "answer" }

[ephemeral_resources.fixture_net_pass]
name = "openPass"

[functions.echo]
module = "text"
attributes.some_text = { name = "words" }
"#;

fn add(stack: &Stack, manifest: &str) {
    let file = stack.write("causeway.toml", manifest);
    stack.package_add(&["--manifest", "causeway.toml"]).success();
    // From here on, only the parameter can tell what it said.
    fs::remove_file(file).unwrap();
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn the_schema_follows_the_manifest() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    stack.write("causeway.toml", MANIFEST);
    let schema = stack.package_schema(&[Fixture::SOURCE, "--manifest=causeway.toml"]);
    assert_eq!(
        [&schema["name"], &schema["version"], &schema["license"]],
        ["acme", "7.0.0", "MIT"]
    );
    assert_eq!(schema["description"], "All that Acme makes.");
    let python = &schema["language"]["python"];
    assert_eq!(
        [&python["packageName"], &python["compatibility"]],
        ["acme_sdk", "tfbridge20"]
    );

    let tokens = [
        "acme:index/network:Network",
        "acme:net/firewall:Firewall",
        "acme:net/net:Net",
    ];
    assert_eq!(keys(&schema["resources"]), tokens);
    let functions = [
        "acme:net/getWall:getWall",
        "acme:net/openPass:openPass",
        "acme:text/echo:echo",
    ];
    assert_eq!(keys(&schema["functions"])[..3], functions);
    assert_eq!(
        keys(&schema["functions"][functions[2]]["inputs"]["properties"]),
        ["words"]
    );

    let wall = &schema["resources"][tokens[1]];
    let (inputs, outputs) = (&wall["inputProperties"], &wall["properties"]);
    assert_eq!(
        (&wall["description"], &wall["requiredInputs"]),
        (&json!("Keeps fires out."), &json!(["zone"]))
    );
    assert_eq!(
        [&outputs["address"], &outputs["hint"], &outputs["serial"]],
        [&json!({"type": "string"}); 3]
    );
    assert_eq!(
        (&outputs["pin"]["secret"], &inputs["script"]["$ref"]),
        (&json!(true), &json!("pulumi.json#/Asset"))
    );
    assert_eq!(inputs["rule"]["$ref"], "#/types/acme:net/FirewallRule:FirewallRule");
    let rule = &schema["types"]["acme:net/FirewallRule:FirewallRule"];
    assert_eq!(
        rule["properties"],
        json!({"portNumber": {"type": "number", "description": "Where to knock."}})
    );
    assert_eq!(
        (
            &schema["config"]["variables"]["key"]["secret"],
            &schema["config"]["defaults"]
        ),
        (&json!(true), &json!(null))
    );

    // Stacks store this. Add to it, and never change it.
    let parameter = BASE64_STANDARD
        .decode(schema["parameterization"]["parameter"].as_str().unwrap())
        .unwrap();
    let mut stored: Value = serde_json::from_str(include_str!("parameter.json")).unwrap();
    stored["bareResults"] = json!(true);
    assert_eq!(serde_json::from_slice::<Value>(&parameter).unwrap(), stored);
}

#[test]
#[ignore = "builds Pulumi's generators"]
fn generators_and_converters_follow_it_too() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    stack.write("causeway.toml", MANIFEST);
    let arguments = [Fixture::SOURCE, "--manifest=causeway.toml"];
    stack.write("schema.json", stack.package_schema(&arguments).to_string());
    for (language, file) in [
        ("python", "acme_sdk/net/firewall.py"),
        ("nodejs", "net/firewall.ts"),
        ("go", "acme/net/firewall.go"),
    ] {
        run(&stack, &tools::sdkgen(), &[language, "schema.json", language]).success();
        assert!(
            fs::read_to_string(stack.folder("project").join(language).join(file))
                .unwrap()
                .contains("Keeps fires out.")
        );
    }
    let command = ["package", "get-mapping", "terraform", &stack.plugin(), "fixture", "--"];
    let mapping = stack.pulumi(&[&command[..], &arguments].concat()).json();
    let wall = &mapping["resources"]["fixture_net_wall"];
    assert_eq!(wall["tok"], "acme:net/firewall:Firewall");
    assert_eq!(
        wall["fields"]["rule"],
        json!({"maxItemsOne": true, "element": {"fields": {"port": {"name": "portNumber"}}}})
    );
}

#[test]
fn a_stored_parameter_opens() {
    let plugin = Plugin::start(&spec(), |sandbox| sandbox.set_env("ACME_KEY", "key-1357"));
    plugin
        .open_package(&serde_json::from_str(include_str!("parameter.json")).unwrap())
        .unwrap();
    let invoke = |token| plugin.invoke(token, &json!({"key": "k"})).unwrap();
    assert_eq!(
        invoke("acme:net/getWall:getWall"),
        json!({"key": "k", "answer": "found"})
    );
    assert_eq!(
        invoke("acme:index/getNetWall:getNetWall"),
        json!({"key": "k", "answer": "found"})
    );

    let long = plugin
        .resource("acme:net/firewall:Firewall", "too-long")
        .check(&json!({"zone": "z"}));
    assert!(
        long.unwrap_err()
            .message
            .contains("label: the generated name is longer than 12 bytes")
    );
}

#[test]
#[ignore = "slow"]
fn a_deployment_follows_the_manifest() {
    let mut stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    add(&stack, &(fixture_manifest("1.0.0") + MANIFEST));
    for (name, value) in [
        ("ACME_OLD_KEY", "key-1357"),
        ("ACME_REGION", "north"),
        ("ACME_RETRY", "[429]"),
    ] {
        stack.set_env(name, value);
    }
    stack.configure(json!({"acme:region": "south"}));
    let program = |zone: Value| {
        let script = json!({"fn::stringAsset": "echo"});
        let properties = json!({"zone": zone, "address": "10.0.0.1", "rule": {"portNumber": 22}, "script": script});
        let call = |function, arguments| json!({"fn::invoke": {"function": function, "arguments": arguments}});
        json!({
            "resources": {"Wall": {"type": "acme:net:Firewall", "properties": properties}, "net": {"type": "acme:net:Net"}},
            "outputs": {
                "serial": "${Wall.serial}",
                "echo": call("acme:text:echo", json!({"words": "hello"})),
                "pass": call("acme:net:openPass", json!({})),
            },
        })
    };
    stack.program(program(json!("a")));
    stack.up();
    stack.preview().assert_no_changes();

    let config = &stack.fixture().calls_to("ConfigureProvider")[0]["config"];
    assert_eq!(
        *config,
        json!({"api_key": "key-1357", "region": "south", "retry": [number(429)]})
    );
    assert!(!stack.export_with_secrets().0.to_string().contains("key-1357"));
    let cloud: Vec<_> = stack.fixture().cloud().into_values().collect();
    let (net, wall, state) = (&cloud[0], &cloud[1], stack.stored());
    let label = wall["label"].as_str().unwrap();
    assert!(label.starts_with("wall_") && label.len() == 9, "{label}");
    assert_eq!([&net["name"], &wall["name"]], [&Value::Null; 2]);
    assert_eq!(
        (&wall["address"], &wall["rule"]),
        (&json!(["10.0.0.1"]), &json!([{"port": 22}]))
    );
    assert_eq!(state.resource("Wall")["id"], format!("a/{label}"));
    assert!(is_secret(&state.resource("Wall")["outputs"]["pin"]) && !state.0.to_string().contains("pin-8642"));
    let expected = json!({"serial": "18446744073709551615", "echo": "hello", "pass": {"token": "found"}});
    assert_eq!(stack.outputs(), expected);

    let key = format!("fixture_net_wall.{}", wall["id"].as_str().unwrap());
    stack
        .fixture()
        .drift(&key, |wall| wall["address"] = json!(["10.0.0.1", "10.0.0.2"]));
    assert_one_says(
        &stack.refresh().messages("warning"),
        &["address", "several items", "`flatten`"],
    );

    // A secret is kept out of the ID, which is then the provider's own.
    stack.program(program(json!({"fn::secret": "zone-2468"})));
    assert_eq!(
        stack.up().ops("Wall"),
        ["delete-replaced", "replace", "create-replacement"]
    );
    assert!(
        stack.stored().resource("Wall")["id"]
            .as_str()
            .unwrap()
            .starts_with("id-")
    );
    stack.destroy();
    assert!(stack.fixture().cloud().is_empty());
}

#[test]
#[ignore = "slow"]
fn new_names_leave_an_object_alone_and_a_new_secret_is_encrypted() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    stack.configure(json!({"fixture:apiKey": "k"}));
    let manifest = fixture_manifest("1.0.0") + "[resources.fixture_net_wall]\nauto_name.attribute = \"label\"\n";
    add(&stack, &manifest);
    let program = |token, properties| json!({"resources": {"wall": {"type": token, "properties": properties}}});
    stack.program(program(
        "fixture:NetWall",
        json!({"zone": "a", "name": "other", "rules": [{"port": 1}]}),
    ));
    stack.up();
    let before = stack.fixture().cloud();
    assert!(stack.stored().0.to_string().contains("pin-8642"));

    let renames = r#"module = "guard"
        name = "Wall"
        id = "{zone}"
        attributes.label.name = "title"
        attributes.zone.name = "place"
        attributes.rule.flatten = true
        attributes.name.name = "label"
        attributes.pin = { name = "code", secret = true }"#;
    add(&stack, &(manifest + renames));
    stack.program(program(
        "fixture:guard:Wall",
        json!({"place": "a", "label": "other", "rule": {"port": 1}}),
    ));
    stack.fixture().take_calls();
    assert_eq!(stack.up().ops("wall"), ["update"]);
    assert_eq!(
        (stack.fixture().cloud(), stack.fixture().calls_to("ApplyResourceChange")),
        (before, Vec::new())
    );
    let state = stack.stored();
    assert_eq!(state.resource("wall")["type"], "fixture:guard/wall:Wall");
    assert_eq!(state.outputs("wall")["rule"], json!({"port": 1}));
    assert!(!state.0.to_string().contains("pin-8642"));
    stack.refresh();
    assert_eq!(stack.stored().resource("wall")["id"], state.resource("wall")["id"]);

    let mut ignoring = program(
        "fixture:guard:Wall",
        json!({"place": "a", "label": "other", "rule": {"port": 1}}),
    );
    ignoring["resources"]["wall"]["options"] = json!({"ignoreChanges": ["rules"]});
    stack.program(ignoring);
    let preview = stack.preview();
    preview.assert_no_changes();
    assert_one_says(
        &preview.messages("warning"),
        &["`ignoreChanges` lists `rules`", "did you mean `rule`?"],
    );
}
