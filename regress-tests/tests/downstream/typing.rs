//! The keys of a manifest that a static provider's data needs: enums, defaults, contents, examples and old names.

use regress_tests::{Fixture, Output, Stack, tools};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::is_secret;
use crate::{fixture_manifest, install_named, run};

const MANIFEST: &str = r#"
hide_id = true

[enums.Tier]
docs = "How fast it is."
values = [{ value = "hot", name = "Fast" }, { value = "cold" }]

[config]
retries = { default = 3, integer = true }

[resources.fixture_store]
name = "Bucket"
sdk_aliases = ["acme:index/bin:Bin"]
examples = [{ title = "Plain", code = { python = "in_python()", typescript = "inTypeScript()" } }]

[resources.fixture_store.attributes]
tier = { enum = "Tier", default = "hot" }
spare = { enum = "Tier", enum_only = true, required_output = true, csharp_name = "SpareTier" }
zone = { default = "north" }
body = { asset_content = true }
rule = { type_name = "Gate" }
"rule.port" = { default = 80 }

[data_sources.fixture_store.attributes]
zone = { default = "north" }
"#;

fn spec() -> Value {
    let text = json!({"type": "string", "optional": true});
    let attributes = json!({
        "tier": {"type": "string", "required": true},
        "zone": {"type": "string", "optional": true, "conflicts_with": ["region"]},
        "region": text,
        "spare": text,
        "body": text,
    });
    let rule = json!({"nesting": "set", "attributes": {"label": text, "port": {"type": "int", "optional": true}}});
    json!({
        "sdk": "sdkv2",
        "provider": {"attributes": {"retries": {"type": "int", "optional": true}}},
        "resources": {"fixture_store": {"attributes": attributes, "blocks": {"rule": rule}}},
        "data_sources": {"fixture_store": {"attributes": {"zone": text}}},
    })
}

fn install(stack: &Stack, manifest: &str) -> std::path::PathBuf {
    stack.put_fixture("1.0.0", &spec());
    install_named(stack, "acme", &(fixture_manifest("1.0.0") + manifest))
}

fn declare(stack: &Stack, token: &str, properties: Value) {
    let found = json!({"fn::invoke": {"function": "acme:getStore", "return": "zone"}});
    let bucket = json!({"type": token, "properties": properties});
    stack.program(json!({"resources": {"bucket": bucket}, "outputs": {"found": found}}));
}

fn object(stack: &Stack) -> Value {
    let mut objects: Vec<_> = stack.fixture().cloud().into_values().collect();
    assert_eq!(objects.len(), 1);
    objects.remove(0)
}

#[test]
fn the_schema_has_what_the_manifest_declares() {
    let stack = Stack::new();
    let schema = run(&stack, &install(&stack, MANIFEST), &["schema"]).success().json();
    let bucket = &schema["resources"]["acme:index/bucket:Bucket"];
    let (inputs, tier) = (&bucket["inputProperties"], "#/types/acme:index/Tier:Tier");
    assert_eq!(inputs["tier"]["oneOf"][1]["$ref"], tier);
    assert_eq!(bucket["properties"]["spare"]["$ref"], tier);
    assert_eq!(inputs["body"]["$ref"], "pulumi.json#/Asset");
    assert_eq!(inputs["rules"]["items"]["$ref"], "#/types/acme:index/Gate:Gate");
    assert_eq!(bucket["required"], json!(["spare", "tier"]));
    assert!(
        bucket["requiredInputs"].is_null() && inputs["storeId"].is_null(),
        "{bucket}"
    );
    assert_eq!(
        schema["resources"]["acme:index/bin:Bin"]["deprecationMessage"],
        "Use acme:Bucket instead."
    );
    stack.write("schema.json", schema.to_string());
    stack.pulumi(&["schema", "check", "schema.json"]).success();

    for (language, file, own, other) in [
        ("python", "pulumi_acme/bucket.py", "in_python()", "inTypeScript()"),
        ("nodejs", "bucket.ts", "inTypeScript()", "in_python()"),
    ] {
        Output::of(stack.command(tools::sdkgen()).args([language, "schema.json", language])).success();
        let code = fs_err::read_to_string(stack.folder("project").join(language).join(file)).unwrap();
        assert!(code.contains(own) && !code.contains(other), "{code}");
    }
}

#[test]
fn defaults_and_contents_reach_the_provider_and_a_new_default_changes_nothing() {
    let stack = Stack::new();
    install(&stack, MANIFEST);
    stack.write("body.txt", "first words");
    let mut properties = json!({"body": {"fn::fileAsset": "body.txt"}, "rules": [{"label": "web"}]});
    declare(&stack, "acme:Bin", properties.clone());
    stack.up();
    let made = object(&stack);
    assert_eq!(
        [&made["tier"], &made["zone"], &made["body"]],
        ["hot", "north", "first words"]
    );
    assert_eq!(
        (&made["rule"][0]["port"], &stack.outputs()["found"]),
        (&json!(80), &json!("north"))
    );
    let settings = &stack.fixture().calls_to("ConfigureProvider")[0]["config"];
    assert_eq!(settings["retries"], json!({"$number": "3"}));

    install(
        &stack,
        &MANIFEST
            .replace("north", "south")
            .replace("default = \"hot", "default = \"cold"),
    );
    declare(&stack, "acme:Bucket", properties.clone());
    stack.up().assert_no_changes();
    for token in ["acme:Bin", "acme:Bucket"] {
        declare(&stack, token, properties.clone());
        stack.up().assert_no_changes();
    }
    stack.write("body.txt", "other words");
    stack.up().assert_changes(&[("bucket", "update")]);
    assert_eq!(
        [&object(&stack)["body"], &object(&stack)["zone"]],
        ["other words", "north"]
    );

    stack.write("body.txt", b"\xff\xfe");
    stack.try_up().fails_with("body: the provider takes text here");
    // The default gives way to what it conflicts with.
    properties = json!({"region": "west", "body": {"fn::secret": {"fn::stringAsset": "hush-1357"}}});
    declare(&stack, "acme:Bucket", properties);
    stack.up();
    assert_eq!(
        [&object(&stack)["region"], &object(&stack)["body"]],
        ["west", "hush-1357"]
    );
    assert_eq!(object(&stack)["tier"], "hot");
    let state = stack.stored();
    assert!(is_secret(&state.resource("bucket")["outputs"]["body"]) && !state.0.to_string().contains("hush"));
    stack.destroy();
    assert!(stack.fixture().cloud().is_empty());
}

#[test]
fn an_asset_that_the_go_bridge_stored_as_an_output_stands_for_its_text() {
    let stack = Stack::new();
    install(&stack, MANIFEST);
    stack.write("body.txt", "words");
    declare(&stack, "acme:Bucket", json!({"body": {"fn::fileAsset": "body.txt"}}));
    stack.up();
    let mut state = stack.export();
    let hash: String = Sha256::digest("words")
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let asset = json!({"4dabf18193072939515e22adb298388d": "c44067f5952c0a294b673a41bacd8c17", "hash": hash, "path": "body.txt"});
    let bucket = state.resource_mut("bucket");
    bucket["outputs"].as_object_mut().unwrap().remove("__causeway").unwrap();
    (bucket["inputs"]["body"], bucket["outputs"]["body"]) = (asset.clone(), asset);
    stack.import(&state);
    // As with most providers, a read cannot tell the content.
    let name = stack.fixture().cloud().into_keys().next().unwrap();
    stack
        .fixture()
        .drift(&name, |object| _ = object.as_object_mut().unwrap().remove("body"));
    stack.preview().assert_no_changes();
    stack.refresh();
    stack.fixture().take_calls();
    stack.up();
    assert!(stack.fixture().calls_to("ApplyResourceChange").is_empty());
    assert_eq!(stack.stored().outputs("bucket")["body"], "words");
}

#[test]
fn a_rule_that_cannot_hold_is_refused_with_its_line() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    for (rule, cause) in [
        ("tier.enum = 'Teir'", "did you mean `Tier`?"),
        ("tier.enum_only = true", "name the enum"),
        ("tier.default = 3", "give a string"),
        (
            "tier = { enum = 'Tier', enum_only = true, default = 'b' }",
            "none of the enum's values",
        ),
        ("tier.default = [3]", "give a string, a number or a bool"),
        ("tier.integer = true", "this is no number"),
        ("tier.type_name = 'T'", "this holds no object"),
        ("'rule.port'.enum = 'Tier'", "the enum's values are of another type"),
        ("'rule.label'.asset_content = true", "top-level inputs"),
    ] {
        let manifest = format!("enums.Tier.values = [{{ value = 'a' }}]\n[resources.fixture_store.attributes]\n{rule}");
        stack.write("causeway.toml", manifest);
        let added = stack.package_add(&[Fixture::SOURCE, "1.0.0", "--manifest", "causeway.toml"]);
        added.fails_with(cause).assert_says("causeway.toml, line 3");
    }
}

#[test]
fn an_enum_that_no_sdk_could_have_is_refused() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    for (enums, cause) in [
        (
            "Tier.values = [{ value = 'a-b' }, { value = 'A_b' }]",
            "would have the same name",
        ),
        (
            "Tier.values = [{ value = 'a' }, { value = 1 }]",
            "all strings or all numbers",
        ),
        ("Tier.values = [{ value = 'a\"' }]", "cannot hold a quote"),
        ("Store.values = [{ value = 'a' }]", "`fixture_store` has that name"),
        (
            "A.values = [{ value = 'a' }]\nB = { name = 'A', values = [{ value = 'a' }] }",
            "`A` has that name",
        ),
    ] {
        stack.write("causeway.toml", format!("[enums]\n{enums}"));
        let added = stack.package_add(&[Fixture::SOURCE, "1.0.0", "--manifest", "causeway.toml"]);
        added.fails_with(cause);
    }
}

#[test]
fn schema_diff_fails_only_on_what_would_break_a_program() {
    let stack = Stack::new();
    let old = run(&stack, &install(&stack, MANIFEST), &["schema"]).success().stdout;
    stack.write("old.json", &old);
    let diff = |manifest: &str, file| run(&stack, &install(&stack, manifest), &["schema", "diff", file]);
    let harmless = diff(&MANIFEST.replace("hide_id = true", ""), "old.json").success();
    harmless.assert_says("resource acme:Bucket: input storeId is new");
    diff(&MANIFEST.replace("default = 80", "default = 81"), "old.json")
        .fails_with("BREAKING: type acme:Gate: port: the default was 80, and is now 81");
    stack.write("other.json", old.replace(r#""name":"acme""#, r#""name":"other""#));
    diff(MANIFEST, "other.json").fails_with("other.json is the schema of the package other");
    stack.write("cut.json", &old[..100]);
    diff(MANIFEST, "cut.json").fails_with("cut.json is no package schema");
}
