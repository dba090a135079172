//! The provider's settings, in the forms in which SDKs and stack config send them.

use regress_tests::plugin::{Failure, Plugin, secret};
use regress_tests::{Fixture, Output, Stack, tools};
use serde_json::{Value, json};

use crate::assert_mentions;
use crate::secrets::assert_hidden;

fn spec() -> Value {
    let optional = |kind: Value| json!({"type": kind, "optional": true});
    let string = optional(json!("string"));
    json!({"sdk": "raw6", "provider": {
        "attributes": {
            "region": string,
            "max_retries": optional(json!("number")),
            "insecure": optional(json!("bool")),
            "zones": optional(json!(["list", "string"])),
            "extra": optional(json!("dynamic")),
            "roles": optional(json!(["map", ["object", {"role_arn": "string"}]])),
        },
        "blocks": {"ignore_tags": {
            "nesting": "list",
            "attributes": {"key_prefix": optional(json!(["list", "string"])), "lambda": string},
            "blocks": {"sign_in": {"nesting": "list", "max_items": 1, "attributes": {
                "api_token": {"type": "string", "optional": true, "sensitive": true},
            }}},
        }},
    }})
}

/// The config that the provider gets for these settings.
fn configured(settings: Value) -> Result<Value, Failure> {
    let plugin = Plugin::start(&spec(), |_| {});
    plugin.configure(&settings)?;
    Ok(plugin.fixture().calls_to("ConfigureProvider")[0]["config"].take())
}

#[test]
fn pythons_spelling_holds_at_every_depth_but_not_for_the_users_keys() {
    let tags = json!([{"key_prefixes": ["x"], "lambda_": "url", "sign_in": {"api_token": "t"}}]);
    let roles = json!({"role_arn": {"role_arn": "a"}, "roleArn": {"roleArn": "b"}});
    let settings = json!({
        "ignoreTags": secret(tags.to_string()), "roles": roles, "extra": r#"{"max_retries":true}"#, "max_retries": "3",
    });
    let config = configured(settings).unwrap();
    assert_eq!(
        config["ignore_tags"],
        json!([{"key_prefix": ["x"], "lambda": "url", "sign_in": [{"api_token": "t"}]}])
    );
    assert_eq!(
        config["roles"],
        json!({"role_arn": {"role_arn": "a"}, "roleArn": {"role_arn": "b"}})
    );
    assert_eq!(config["extra"]["$value"], json!({"max_retries": true}));
    assert_eq!(config["max_retries"], json!({"$number": "3"}));
}

#[test]
fn a_setting_in_both_spellings_is_refused() {
    let failure = configured(json!({"ignoreTags": [{"keyPrefixes": ["a"], "key_prefixes": ["b"]}]})).unwrap_err();
    assert!(failure.is_refusal);
    assert_mentions(
        &failure.message,
        &["ignoreTags[0].keyPrefixes", "twice", "`key_prefixes`", "remove"],
    );
}

#[test]
fn a_sensitive_setting_is_secret_in_pythons_spelling_too() {
    let plugin = Plugin::start(&spec(), |_| {});
    plugin
        .fixture()
        .set_faults(json!([{"on": "configure", "error": "hush-token is refused"}]));
    let settings = json!({"ignoreTags": r#"[{"sign_in": {"api_token": "hush-token"}}]"#});
    let message = plugin.configure(&settings).unwrap_err().message;
    assert_mentions(&message, &["is refused"]);
    assert_hidden(&message);
}

#[test]
fn null_or_empty_text_unsets_any_setting_but_a_string() {
    for text in ["null", ""] {
        let settings =
            json!({"region": text, "maxRetries": text, "insecure": secret(text), "zones": text, "ignoreTags": text});
        let expected = json!({
            "region": text, "max_retries": null, "insecure": null, "zones": null, "extra": null, "roles": null,
            "ignore_tags": [],
        });
        assert_eq!(configured(settings).unwrap(), expected);
    }
}

#[test]
#[ignore = "installs Pulumi's library from PyPI"]
fn a_python_program_gives_settings_as_dictionaries_and_outputs_of_none() {
    let (stack, python) = (Stack::new(), tools::pulumi_python());
    stack.put_fixture("1.0.0", &spec());
    let schema = stack.write("schema.json", stack.package_schema(&[Fixture::SOURCE]).to_string());
    let (sdk, site) = (stack.folder("project/sdk"), stack.folder("site"));
    Output::of(stack.command(tools::sdkgen()).arg("python").arg(schema).arg(&sdk)).success();
    let offline = ["--no-index", "--no-deps", "--no-build-isolation", "--isolated"];
    let mut pip = stack.command(&python);
    Output::of(
        pip.args(["-m", "pip", "install"])
            .args(offline)
            .arg("--target")
            .arg(&site)
            .arg(sdk),
    )
    .success();

    stack.write("Pulumi.yaml", "name: test\nruntime: python\n");
    let program = stack.write("settings.py", include_str!("../../programs/settings.py"));
    Output::of(stack.command(python).arg(program).env("PYTHONPATH", site)).success();
    let config = &stack.fixture().calls_to("ConfigureProvider")[0]["config"];
    assert_eq!(
        config["ignore_tags"],
        json!([{"key_prefix": ["x"], "lambda": "url", "sign_in": [{"api_token": "t"}]}])
    );
    assert_eq!(
        (&config["max_retries"], &config["insecure"]),
        (&Value::Null, &Value::Null)
    );
}
