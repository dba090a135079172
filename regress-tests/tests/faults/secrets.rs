//! No secret shows in an error, a diff, a log line or plain state.

use regress_tests::plugin::{Failure, Plugin, plain, secret};
use serde_json::{Value, json};

use crate::{GET_IMAGE, assert_mentions, fault, live_object, server, servers, spec, stack};

/// Every secret here has one of these in it.
#[track_caller]
pub fn assert_hidden(text: &str) {
    assert!(
        !text.contains("hush") && !text.contains("8675309"),
        "a secret shows in: {text}"
    );
}

fn said(failure: &Failure) -> String {
    format!(
        "{}\n{:?}",
        failure.message,
        failure.stored.as_ref().map(|object| plain(&object.outputs))
    )
}

fn secretive() -> Value {
    json!({
        "label": "a",
        "rootPassword": "hush-sensitive-by-schema",
        "cpuCount": secret(86753091),
        "note": secret("hush-\"quoted\"\nhush-second-line"),
        "tags": {"open": "visible", "closed": secret("hush-tag")},
        "rules": [{"port": 2, "source": secret("hush-in-set")}, {"port": 1, "source": "anywhere"}],
        "dataDisks": [{"encryption": secret(json!({"keyId": "hush-in-block"}))}],
        "payload": secret(json!({"hush-key": ["hush-dynamic"]})),
    })
}

#[test]
fn type_errors_do_not_quote_a_secret() {
    let plugin = Plugin::new(&spec("raw6"));
    let a = server(&plugin, "a");
    for (property, value) in [
        ("cpuCount", secret("hush")),
        ("note", secret(json!({"a": "hush"}))),
        ("tags", secret("hush")),
        ("rules", secret(json!([{"port": "hush"}]))),
        ("rootPassword", json!(["hush"])),
        ("cpuCount", secret(8675309123456712345_u64)),
    ] {
        let message = a.check(&json!({"label": "a", property: value})).unwrap_err().message;
        assert_mentions(&message, &[property]);
        assert_hidden(&message);
    }
    let mut object = a.create(&json!({"label": "a"})).unwrap();
    object.outputs["loadAverage"] = secret("hush");
    assert_hidden(&a.read(&object).unwrap_err().message);

    // The engine unwraps secrets for CheckConfig, so no setting's value can be quoted.
    let settings = json!({"maxRetries": "hush"});
    assert_hidden(
        &Plugin::start(&spec("raw6"), |_| {})
            .configure(&settings)
            .unwrap_err()
            .message,
    );
}

#[test]
fn what_the_provider_says_is_cleared_of_secrets() {
    let plugin = Plugin::start(&spec("raw6"), |_| {});
    plugin.configure(&json!({"apiToken": "hush-token"})).unwrap();
    let a = server(&plugin, "a");
    let object = a.create(&secretive()).unwrap();
    let mut changed = secretive();
    changed["rootPassword"] = json!("hush-rotated");

    let quotes = [
        "root_password",
        "cpu_count",
        "note",
        "tags",
        "rule",
        "data_disk",
        "payload.value.hush-key",
    ];
    for on in [
        "validate",
        "plan",
        "create",
        "upgrade",
        "read",
        "update",
        "plan_destroy",
        "delete",
    ] {
        let quoting = |path: &str| json!({"on": on, "after": true, "error": "hush-token was refused", "warning": "beware", "quote": path});
        plugin.fixture().set_faults(quotes.map(quoting).into());
        let failure = match on {
            "validate" | "plan" | "create" => a.create(&secretive()).unwrap_err(),
            "upgrade" | "read" => a.read(&object).unwrap_err(),
            "update" => a.update(&object, &changed).unwrap_err(),
            _ => a.delete(&object).unwrap_err(),
        };
        assert_mentions(&failure.message, &["[secret] was refused", "visible"]);
        assert_hidden(&format!("{on}: {}", said(&failure)));
    }

    plugin
        .fixture()
        .set_faults(json!([{"on": "read_data", "error": "no such image", "quote": "label"}]));
    assert_hidden(
        &plugin
            .invoke(GET_IMAGE, &json!({"label": secret("hush-image")}))
            .unwrap_err()
            .message,
    );

    // Our own reports of a provider's bugs, and its last words.
    for fault in [
        json!({"on": "plan", "override": {"root_password": "hush-planned"}}),
        json!({"on": "create", "override": {"root_password": "hush-applied"}}),
        json!({"on": "create", "misfit": {"root_password": ["hush-misfit"]}}),
        json!({"on": "create", "print": "sending hush-tag\n", "panic": "bad key hush-in-block"}),
    ] {
        plugin.fixture().set_faults(json!([fault]));
        assert_hidden(&said(&a.create(&secretive()).unwrap_err()));
    }
    assert_mentions(&plugin.logs(), &["beware"]);
    assert_hidden(&plugin.logs());
}

#[test]
fn a_secret_stays_secret_wherever_the_provider_puts_it() {
    let mut spec = spec("raw6");
    let resource = &mut spec["resources"]["fixture_server"];
    resource["private"] = json!({"create": "hush-private"});
    resource["attributes"]["serial"] =
        json!({"type": "number", "computed": true, "sensitive": true, "value": 8675309123456789123_u64});
    resource["attributes"]["password_copy"] = json!({"type": "string", "computed": true, "copy_of": "root_password"});
    let plugin = Plugin::new(&spec);
    let a = server(&plugin, "a");
    let created = a.create(&secretive()).unwrap();
    let mut changed = secretive();
    changed["payload"] = secret(json!({"hush-other-key": 1}));
    changed["tags"] = secret(json!({"hush-tag-key": "hush-tag"}));
    let changed = a.check(&changed).unwrap();
    assert_hidden(&format!("{:?}", a.diff(&created, &changed).unwrap().unwrap()));
    let refreshed = a.read(&created).unwrap();
    assert_eq!(
        plain(&refreshed.outputs)["tags"],
        json!({"open": "visible", "closed": "[secret]"})
    );
    let updated = a.update(&refreshed, &changed).unwrap();

    plugin.fixture().drift(&live_object(&plugin, "a").0, |object| {
        object["note"] = json!("hush-drifted")
    });
    let drifted = a.read(&updated).unwrap();
    assert_eq!(plain(&created.outputs)["__meta"], "[secret]");
    for object in [created, refreshed, updated, drifted] {
        assert_hidden(&json!([plain(&object.inputs), plain(&object.outputs)]).to_string());
    }
    assert_hidden(
        &plain(
            &plugin
                .invoke(GET_IMAGE, &json!({"label": secret("hush-image")}))
                .unwrap(),
        )
        .to_string(),
    );
    assert_hidden(&plugin.logs());
}

#[test]
fn no_secret_reaches_the_terminal_or_the_backend() {
    let stack = stack("sdkv2");
    let program = |word: &str| {
        let properties = json!({
            "rootPassword": format!("hush-password-{word}"),
            "note": {"fn::secret": format!("hush-note-{word}")},
            "tags": {"open": "visible", "closed": {"fn::secret": format!("hush-tag-{word}")}},
            "rules": [{"port": 2, "source": {"fn::secret": format!("hush-rule-{word}")}}, {"port": 1}],
        });
        servers(json!({"a": properties, "failed": properties}))
    };
    stack.program(program("one"));
    let failing = json!({"after": true, "error": "refused", "quote": "root_password"});
    stack.fixture().set_faults(json!([fault("create", "failed", failing)]));
    let mut shown = stack
        .deploy(&["up", "--skip-preview", "--diff", "--continue-on-error"])
        .fails_with("[secret]")
        .text();
    shown += &stack.export().0.to_string();

    stack.fixture().set_faults(json!([]));
    stack.program(program("two"));
    shown += &stack.deploy(&["up", "--diff", "--refresh"]).success().text();
    shown += &stack.export().0.to_string();
    assert_mentions(&shown, &["visible"]);
    assert_hidden(&shown);
    assert_eq!(
        stack.export_with_secrets().outputs("a")["tagsAll"]["closed"],
        "hush-tag-two"
    );
}
