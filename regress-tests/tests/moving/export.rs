//! Stacks that began in Pulumi, under either bridge.

use std::os::unix::fs::PermissionsExt;

use regress_tests::{Bridge, Stack, Tofu};
use serde_json::{Value, json};

use crate::{assert_plans_nothing, export_to, state_file};

fn spec() -> Value {
    let string = json!({"type": "string", "optional": true});
    json!({"sdk": "sdkv2", "provider": {"attributes": {"region": string}}, "resources": {"fixture_server": {
        "version": 1,
        "attributes": {"name": {"type": "string", "required": true}, "peer": string, "token": string},
        "blocks": {
            "rule": {"nesting": "list", "attributes": {"note": string}},
            "limit": {"nesting": "list", "max_items": 1, "attributes": {"note": string}},
        },
    }}})
}

fn exports_what_opentofu_takes(bridge: Bridge) {
    let (stack, mut tofu) = (Stack::on(bridge), Tofu::new());
    stack.add_fixture("1.0.0", &spec(), &[]);
    let server = |properties: Value| json!({"type": "fixture:Server", "properties": properties});
    let mut far = server(json!({"name": "far", "peer": "${web.id}", "limit": {"note": "one"}}));
    far["options"] = json!({"provider": "${south}"});
    far["name"] = json!("2 far away");
    stack.program(json!({"resources": {
        "south": {"type": "pulumi:providers:fixture", "properties": {"region": "south"}},
        "web": server(json!({"name": "web", "token": {"fn::secret": "hush"}, "rules": [{"note": "ssh"}]})),
        "far": far,
        "self": {"type": "pulumi:pulumi:StackReference", "properties": {"name": "organization/test/dev"}},
    }}));
    stack.up();

    tofu.set_env("FIXTURE_DIR", &stack.fixture().folder);
    tofu.add_fixture("1.0.0", &spec());
    tofu.config(json!({
        "provider": {"fixture": {"alias": "south", "region": "south"}},
        "resource": {"fixture_server": {
            "web": {"name": "web", "token": "${sensitive(\"hush\")}", "rule": {"note": "ssh"}},
            "_2_far_away": {
                "provider": "fixture.south", "name": "far", "peer": "${fixture_server.web.id}", "limit": {"note": "one"},
            },
        }},
    }));
    let exported = export_to(&stack, &tofu);
    exported.assert_says("Left out self (pulumi:pulumi:StackReference): the stack only reads it");
    assert!(!exported.text().contains("hush"), "{exported}");
    assert_eq!(
        state_file(&tofu).metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    let far = &tofu.state()["resources"][0];
    assert_eq!(far["provider"], format!("{}.south", crate::FIXTURE));
    assert_eq!(far["instances"][0]["dependencies"], json!(["fixture_server.web"]));
    assert_plans_nothing(&tofu);
    stack
        .causeway(&["state", "export", state_file(&tofu).to_str().unwrap()])
        .fails_with("exists; move it away");
}

#[test]
#[ignore = "slow"]
fn a_stack_of_ours_is_exported() {
    exports_what_opentofu_takes(Bridge::Causeway);
}

#[test]
#[ignore = "slow"]
fn a_stack_of_the_go_bridge_is_exported() {
    exports_what_opentofu_takes(Bridge::Go);
}
