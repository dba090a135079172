//! What the filter of a provider's messages knows, and what it leaves readable. `leaks.rs` tries it at every call.

use regress_tests::plugin::{Plugin, secret};
use regress_tests::{Stack, eventually};
use serde_json::{Value, json};

use crate::secrets::assert_hidden;
use crate::{GET_IMAGE, assert_mentions, server, spec, stack};

/// The error of a create that fails with `fault`, for a resource with no secret.
fn failed_create(plugin: &Plugin, mut fault: Value, note: &str) -> String {
    fault["on"] = json!("create");
    plugin.fixture().set_faults(json!([fault]));
    server(plugin, "plain")
        .create(&json!({"label": "plain", "note": note}))
        .unwrap_err()
        .message
}

#[test]
fn a_data_sources_error_does_not_show_a_secret_argument() {
    let mut stack = stack("sdkv2");
    // The YAML host's error quotes the program, so the secret is not in there.
    stack.write("label.txt", "hush-image");
    let arguments = json!({"label": {"fn::secret": {"fn::readFile": "label.txt"}}});
    stack.program(json!({"outputs": {"image": {"fn::invoke": {"function": GET_IMAGE, "arguments": arguments}}}}));
    stack
        .fixture()
        .set_faults(json!([{"on": "read_data", "error": "no such image", "quote": "label"}]));
    let shown = stack.try_up().fails_with("no such image").text();
    assert_hidden(&shown);
    assert_mentions(&shown, &[r#"label is "[secret]""#, "CAUSEWAY_SHOW_ARGUMENTS"]);

    // The plugin gets this secret with no mark on it.
    stack.set_env("CAUSEWAY_SHOW_ARGUMENTS", "true");
    stack.try_up().fails_with(r#"label is "hush-image""#);
}

#[test]
fn an_argument_makes_no_result_secret_and_shows_where_a_resource_has_it_in_the_open() {
    let plugin = Plugin::new(&spec("raw6"));
    assert_eq!(
        plugin.invoke(GET_IMAGE, &json!({"label": "ubuntu-24"})).unwrap()["labelCopy"],
        "ubuntu-24"
    );
    let fault = json!({"error": "ubuntu-24 is too old"});
    assert_mentions(
        &failed_create(&plugin, fault.clone(), "other"),
        &["[secret] is too old"],
    );
    assert_mentions(
        &failed_create(&plugin, fault, "runs ubuntu-24"),
        &["ubuntu-24 is too old"],
    );
}

#[test]
fn a_crash_in_the_upgrade_of_an_imported_object_shows_none_of_its_secrets() {
    let sensitive = json!({"type": "string", "optional": true, "sensitive": true});
    let user = json!({
        "version": 1,
        "attributes": {
            "password": sensitive,
            "note": {"type": "string", "optional": true},
            "keys": {"type": ["map", "string"], "optional": true, "sensitive": true},
        },
        "blocks": {"login": {"nesting": "set", "attributes": {"pin": sensitive}}},
    });
    let stack = Stack::new();
    stack.add_fixture(
        "1.0.0",
        &json!({"sdk": "sdkv2", "resources": {"fixture_user": user}}),
        &[],
    );

    let current = json!({"version": 4, "terraform_version": "1.11.5", "serial": 1, "lineage": "5eed", "resources": [{
        "mode": "managed", "type": "fixture_user", "name": "a",
        "provider": r#"provider["registry.opentofu.org/causeway/fixture"]"#,
        "instances": [{
            "attributes": {
                "id": "user-one", "password": "hush-top", "keys": {"a": "hush-map"}, "login": [{"pin": "hush-nested"}],
                "old_name": "hush-renamed", "note": "hush-marked",
            },
            "sensitive_attributes": [[{"type": "get_attr", "value": "note"}]],
            // {"lease":"hush-private"}
            "private": "eyJsZWFzZSI6Imh1c2gtcHJpdmF0ZSJ9",
        }],
    }]});
    let flatmap = json!({
        "id": "user-one", "password": "hush-top", "keys.%": "1", "keys.a": "hush-map", "login.#": "1",
        "login.2819.pin": "hush-nested", "old_name": "hush-renamed",
    });
    let primary = json!({"id": "user-one", "attributes": flatmap, "meta": {"lease": "hush-private"}});
    let resources = json!({"fixture_user.a": {"type": "fixture_user", "primary": primary}});
    let legacy = json!({"version": 3, "modules": [{"path": ["root"], "resources": resources}]});

    for (state, more) in [(current, " hush-marked"), (legacy, "")] {
        let text = format!("1 user-one: hush-top hush-map hush-nested hush-renamed hush-private{more}");
        stack.fixture().set_faults(json!([{"on": "upgrade", "panic": text}]));
        stack.write("terraform.tfstate", state.to_string());
        let import = stack.causeway(&["state", "import", "terraform.tfstate"]);
        assert_hidden(&import.fails_with("panic: 1 user-one: [secret]").text());
    }
}

#[test]
fn other_resources_hide_a_secret_and_stay_readable() {
    let plugin = Plugin::new(&spec("raw6"));
    let tags = json!({"a": secret("1"), "b": secret("is"), "c": secret("port"), "d": secret("hush-other")});
    server(&plugin, "a")
        .create(&json!({"label": "a", "tags": tags}))
        .unwrap();
    let message = failed_create(&plugin, json!({"error": "1 zone is unsupported for hush-other"}), "");
    assert_mentions(&message, &["1 zone is unsupported for [secret]"]);
}

#[test]
fn once_the_provider_is_configured_only_its_secret_settings_are_hidden() {
    let plugin = Plugin::start(&spec("raw6"), |_| {});
    plugin
        .configure(&json!({"apiToken": "hush-token", "extras": ["north-east-1"]}))
        .unwrap();
    for manner in ["error", "panic"] {
        let message = failed_create(&plugin, json!({manner: "north-east-1 refuses hush-token"}), "");
        assert_mentions(&message, &["north-east-1 refuses [secret]"]);
    }
}

#[test]
fn a_secret_that_a_long_line_is_cut_in_does_not_show() {
    let plugin = Plugin::start(&spec("raw6"), |_| {});
    plugin.configure(&json!({"apiToken": "hush-token-at-the-cut"})).unwrap();
    let message = failed_create(
        &plugin,
        json!({"panic": format!("{} hush-token-at-the-cut", "x".repeat(984))}),
        "",
    );
    assert_mentions(&message, &["x [secret]..."]);
}

#[test]
fn the_text_in_a_secret_archive_is_hidden() {
    let signature = "4dabf18193072939515e22adb298388d";
    let asset = json!({signature: "c44067f5952c0a294b673a41bacd8c17", "text": "hush-in-archive"});
    let archive = json!({signature: "0def7320c3a5731c473e5ecbe6d01bc7", "assets": {"key.txt": asset}});
    let plugin = Plugin::new(&spec("raw6"));
    plugin
        .fixture()
        .set_faults(json!([{"on": "create", "error": "key.txt has hush-in-archive"}]));
    let failure = server(&plugin, "a")
        .create(&json!({"label": "a", "note": secret(archive)}))
        .unwrap_err();
    assert_mentions(&failure.message, &["key.txt has [secret]"]);
}

#[test]
fn the_log_file_has_no_secret() {
    let plugin = Plugin::start(&spec("raw6"), |sandbox| {
        sandbox.set_env("TF_LOG", "warn");
        sandbox.set_env("TF_LOG_PATH", "provider.log");
    });
    plugin.configure(&json!({"apiToken": "hush-token"})).unwrap();
    failed_create(
        &plugin,
        json!({"print": "[WARN] sending hush-token\n", "error": "refused"}),
        "",
    );
    let log = || fs_err::read_to_string(plugin.folder("project").join("provider.log")).unwrap();
    eventually("the line is logged", || log().contains("sending"));
    assert_hidden(&log());
}

#[test]
fn a_listed_objects_name_has_no_secret() {
    let mut spec = spec("framework");
    let resource = &mut spec["resources"]["fixture_server"];
    resource["attributes"]["name"] = json!({"type": "string", "optional": true});
    resource["identity"] = json!({"attributes": {"id": {"type": "string", "required": true}}});
    resource["list"] = json!({});
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &spec, &[]);
    stack.configure(json!({"fixture:apiToken": "hush-token"}));
    let object = json!({"version": 0, "attributes": {"id": "s1", "label": "a", "name": "web of hush-token"}});
    fs_err::write(
        stack.folder("fixture/cloud").join("fixture_server.s1.json"),
        object.to_string(),
    )
    .unwrap();
    let found = stack.causeway(&["discover", "fixture_server"]).success().text();
    assert_mentions(&found, &["web"]);
    assert_hidden(&found);
}

#[test]
fn private_state_that_comes_with_an_error_is_hidden_in_it() {
    let mut spec = spec("framework");
    spec["resources"]["fixture_server"]["private"] = json!({"create": "hush-private"});
    let message = failed_create(
        &Plugin::new(&spec),
        json!({"after": true, "error": "hush-private has expired"}),
        "",
    );
    assert_mentions(&message, &["[secret] has expired"]);
}
