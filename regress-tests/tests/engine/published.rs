//! Published providers, unmodified.

use std::collections::BTreeMap;

use fs_err as fs;
use regress_tests::{Stack, Tofu};
use serde_json::{Value, json};

use crate::support::is_secret;

/// Each provider with an old release and a current one.
const MOVES: [(&str, &str, &str); 4] = [
    ("random", "3.1.0", "3.9.0"),
    ("tls", "3.1.0", "4.3.0"),
    ("local", "2.1.0", "2.9.0"),
    ("time", "0.7.2", "0.14.0"),
];

/// At the second revision, each provider has something to replace, and those that can update have that to do too.
fn program(revision: u32) -> Value {
    let text = format!("revision {revision}");
    let invoke = |function, arguments| json!({"fn::invoke": {"function": function, "arguments": arguments}});
    let sources = json!([{"filename": "a.txt", "content": text}]);
    json!({
        "resources": {
            "pet": {"type": "random:Pet", "properties": {"length": revision + 1}},
            "password": {"type": "random:Password", "properties": {"length": 20}},
            "key": {"type": "tls:PrivateKey", "properties": {"algorithm": "ED25519"}},
            "spare": {
                "type": "tls:PrivateKey",
                "properties": {"algorithm": "ECDSA", "ecdsaCurve": if revision == 1 { "P256" } else { "P384" }},
            },
            "cert": {"type": "tls:SelfSignedCert", "properties": {
                "privateKeyPem": "${key.privateKeyPem}",
                "validityPeriodHours": 240,
                "earlyRenewalHours": revision,
                "allowedUses": ["server_auth"],
                "subjects": [{"commonName": "example.test"}],
            }},
            "file": {
                "type": "local:File",
                "properties": {"filename": format!("pet-{revision}.txt"), "content": "${pet.id}"},
            },
            "due": {
                "type": "time:Offset",
                "properties": {"baseRfc3339": "2020-01-01T00:00:00Z", "offsetDays": revision},
            },
            "stamp": {"type": "time:Static", "properties": {"triggers": {"text": text}}},
            "hook": {"type": "null:Resource", "properties": {"triggers": {"text": text}}},
            "zip": {
                "type": "archive:File",
                "properties": {"type": "zip", "outputPath": format!("{revision}.zip"), "sources": sources},
            },
        },
        "variables": {
            "public": invoke("tls:getPublicKey", json!({"privateKeyPem": "${key.privateKeyPem}"})),
            "given": invoke("local:getFile", json!({"filename": "given.txt"})),
            "echo": invoke("null:getDataSource", json!({"inputs": {"snake_key": text}})),
            "packed": invoke("archive:getFile", json!({"type": "zip", "outputPath": "data.zip", "sources": sources})),
        },
        "outputs": {
            "public": "${public.publicKeyOpenssh}",
            "given": "${given.content}",
            "echo": "${echo.outputs}",
            "packed": "${packed.outputSha256}",
        },
    })
}

#[test]
fn six_providers_go_through_the_whole_life() {
    let stack = Stack::new();
    let current = MOVES.map(|(name, _, version)| (name, version));
    for (name, version) in current.into_iter().chain([("null", "3.3.0"), ("archive", "2.8.0")]) {
        stack.add_published(name, version);
    }
    stack.write("given.txt", "hello");
    stack.program(program(1));
    let all = |op| {
        [
            "pet", "password", "key", "spare", "cert", "file", "due", "stamp", "hook", "zip",
        ]
        .map(|name| (name, op))
    };
    stack.preview().assert_changes(&all("create"));
    stack.up().assert_changes(&all("create"));
    stack.preview().assert_no_changes();

    let (state, outputs) = (stack.stored(), stack.outputs());
    let file = |name| stack.folder("project").join(name);
    assert_eq!(
        state.resource("pet")["id"],
        fs::read_to_string(file("pet-1.txt")).unwrap()
    );
    assert!(is_secret(&state.outputs("password")["result"]) && is_secret(&state.outputs("key")["privateKeyPem"]));
    assert_eq!(outputs["public"], state.outputs("key")["publicKeyOpenssh"]);
    assert_eq!(outputs["packed"], state.outputs("zip")["outputSha256"]);
    assert_eq!(
        (&outputs["given"], &outputs["echo"]),
        (&json!("hello"), &json!({"snake_key": "revision 1"}))
    );

    stack.program(program(2));
    let replaced = ["pet", "spare", "file", "stamp", "hook", "zip"].map(|name| (name, "replace"));
    stack
        .up()
        .assert_changes(&[&replaced[..], &[("cert", "update"), ("due", "update")]].concat());
    assert_eq!(stack.stored().outputs("due")["rfc3339"], "2020-01-03T00:00:00Z");
    assert!(file("pet-2.txt").exists() && !file("pet-1.txt").exists());

    stack.refresh().assert_no_changes();
    stack.destroy().assert_changes(&all("delete"));
    assert!(!file("pet-2.txt").exists());
}

/// A name, a Terraform type, a Pulumi type, and arguments under Terraform's names that both releases take.
fn old_resources() -> Vec<(&'static str, &'static str, &'static str, Value)> {
    vec![
        (
            "password",
            "random_password",
            "random:Password",
            json!({"length": 20, "min_numeric": 2}),
        ),
        (
            "word",
            "random_string",
            "random:String",
            json!({"length": 8, "special": false, "number": false}),
        ),
        ("pet", "random_pet", "random:Pet", json!({"keepers": {"a": "b"}})),
        ("bytes", "random_id", "random:Id", json!({"byte_length": 8})),
        ("dice", "random_integer", "random:Integer", json!({"min": 1, "max": 6})),
        ("uuid", "random_uuid", "random:Uuid", json!({})),
        (
            "key",
            "tls_private_key",
            "tls:PrivateKey",
            json!({"algorithm": "ECDSA", "ecdsa_curve": "P256"}),
        ),
        (
            "file",
            "local_file",
            "local:File",
            json!({"filename": "kept.txt", "content": "hello"}),
        ),
        ("stamp", "time_static", "time:Static", json!({})),
        ("due", "time_offset", "time:Offset", json!({"offset_days": 7})),
        ("rota", "time_rotating", "time:Rotating", json!({"rotation_years": 5})),
    ]
}

/// What OpenTofu plans for each resource after the move. It reads nothing first, as Pulumi does not.
fn tofu_plan() -> BTreeMap<String, String> {
    let tofu = Tofu::new();
    let init = |releases: [(&str, &str); 4]| {
        let mut config = json!({});
        for (name, version) in releases {
            tofu.put_published(name, version);
            config["terraform"]["required_providers"][name] = json!({"version": version});
        }
        for (name, ty, _, arguments) in old_resources() {
            config["resource"][ty][name] = arguments;
        }
        tofu.config(config);
        tofu.tofu(&[
            "init",
            "-upgrade",
            &format!("-plugin-dir={}", tofu.provider_cache().display()),
        ])
        .success();
    };
    init(MOVES.map(|(name, old, _)| (name, old)));
    tofu.apply(&[]);
    init(MOVES.map(|(name, _, new)| (name, new)));
    tofu.tofu(&["plan", "-refresh=false", "-out=saved.tfplan"]).success();
    let plan = tofu.tofu(&["show", "-json", "saved.tfplan"]).json();
    let action = |resource: &Value| {
        let change = &resource["change"];
        let action = match change["actions"].as_array().unwrap().len() {
            2 => "replace",
            // OpenTofu also counts a newly sensitive attribute as an update, of which the provider hears nothing.
            _ if change["before"] == change["after"] => "same",
            _ => "update",
        };
        (resource["name"].as_str().unwrap().into(), action.into())
    };
    plan["resource_changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(action)
        .collect()
}

#[test]
fn old_stacks_move_to_current_releases_as_they_do_under_opentofu() {
    let stack = Stack::new();
    let mut program = json!({});
    for (name, _, ty, arguments) in old_resources() {
        let properties = arguments
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| (camel_case(key), value.clone()));
        program["resources"][name] = json!({"type": ty, "properties": properties.collect::<Value>()});
    }
    stack.program(program);
    MOVES.iter().for_each(|(name, old, _)| stack.add_published(name, old));
    stack.up();
    let before = stack.export_with_secrets();

    MOVES.iter().for_each(|(name, _, new)| stack.add_published(name, new));
    let up = stack.up();
    // Pulumi needs an update to store what OpenTofu stores with no change.
    let only_stores = |name: &str| {
        up.diagnostics
            .iter()
            .any(|it| it.name == name && it.message.contains("stored anew"))
    };
    let op = |name: &str| if only_stores(name) { "same" } else { up.op(name) }.to_owned();
    let ops: BTreeMap<_, _> = before
        .names()
        .into_iter()
        .map(|name| (name.clone(), op(&name)))
        .collect();
    assert_eq!(ops, tofu_plan(), "{}", *up);

    // A refresh stores the new shape, in which the generated values must be the old ones.
    stack.refresh();
    let after = stack.export_with_secrets();
    for (name, output) in [
        ("password", "result"),
        ("word", "result"),
        ("key", "privateKeyPem"),
        ("stamp", "rfc3339"),
    ] {
        assert!(before.outputs(name)[output].is_string());
        assert_eq!(after.outputs(name)[output], before.outputs(name)[output], "{name}");
    }
    assert_eq!(after.outputs("word")["numeric"], false);
    stack.preview().assert_no_changes();
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}
