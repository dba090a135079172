//! Provider functions, as invokes.

use std::sync::LazyLock;

use regress_tests::Tofu;
use regress_tests::cross::assert_same_requests;
use regress_tests::plugin::{Plugin, plain, secret};
use serde_json::{Value, json};

use crate::support::*;
use crate::{FRAMEWORKS, invoke, serving};

fn functions() -> Value {
    let place = json!(["object", {"host_name": "string", "port": "int"}]);
    json!({
        "join_all": {
            "parameters": [
                {"name": "glue_text", "type": "string"},
                {"name": "width", "type": "int", "allow_null": true},
            ],
            "variadic": {"name": "part", "type": "string"},
        },
        "pass_on": {
            "parameters": [{"name": "anything", "type": "dynamic", "allow_null": true}],
            "variadic": {"name": "others", "type": "dynamic", "allow_null": true},
            "return": {"type": "dynamic", "copy_of": "anything"},
        },
        "locate": {
            "parameters": [{"name": "place", "type": place}, {"name": "ratio", "type": ["list", "number"]}],
            "return": {"type": place, "copy_of": "place"},
        },
        "version": {"return": {"type": "int", "value": 3}},
    })
}

fn token(package: &str, function: &str) -> String {
    format!("{package}:index/{function}:{function}")
}

/// Each call as Pulumi makes it, the same in OpenTofu's language, and its result.
fn calls() -> Vec<(&'static str, Value, &'static str, Value)> {
    let text = |arguments: Value| json!(arguments.to_string());
    let (mixed, place) = (
        json!({"snake_key": [1, "a", true]}),
        json!({"hostName": "db", "port": 5432}),
    );
    vec![
        (
            "joinAll",
            json!({"glueText": "-", "width": 4, "part": ["a", "b"]}),
            r#"join_all("-", 4, "a", "b")"#,
            text(json!({"glue_text": "-", "part": ["a", "b"], "width": 4})),
        ),
        (
            "joinAll",
            json!({"glueText": ""}),
            r#"join_all("", null)"#,
            text(json!({"glue_text": "", "part": [], "width": null})),
        ),
        (
            "passOn",
            json!({"anything": mixed, "others": [0.1, "x", ["y"]]}),
            r#"pass_on({snake_key = [1, "a", true]}, 0.1, "x", ["y"])"#,
            mixed,
        ),
        (
            "locate",
            json!({"place": place, "ratio": [0.5]}),
            r#"locate({host_name = "db", port = 5432}, [0.5])"#,
            place,
        ),
        ("version", json!({}), "version()", json!(3)),
    ]
}

fn case() -> Case {
    let output = |(index, (function, arguments, ..)): (usize, (&str, Value, _, _))| {
        (format!("SDK_{index}"), invoke(&token("SDK", function), arguments))
    };
    let outputs: Value = calls().into_iter().enumerate().map(output).collect();
    Case::new("bystander", FRAMEWORKS, json!({"attributes": {}}))
        .spec(json!({"functions": functions()}))
        .program(json!({"outputs": outputs}))
}

static RUN: LazyLock<Scene> = LazyLock::new(|| Project::new(vec![case()]).up());

#[test]
fn arguments_may_be_variadic_null_or_dynamic() {
    for sdk in FRAMEWORKS {
        for (index, (.., call, result)) in calls().into_iter().enumerate() {
            assert_eq!(*RUN.stack_output(&format!("{sdk}_{index}")), result, "{call} on {sdk}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn the_requests_are_opentofus() {
    let output = |(index, (_, _, call, _))| {
        (
            format!("call{index}"),
            json!({"value": format!("${{provider::fixture::{call}}}")}),
        )
    };
    // OpenTofu 1.11 sends a null argument as no bytes at all, which providers refuse. Terraform makes those calls.
    let (with_null, without): (Vec<_>, Vec<_>) = calls().into_iter().partition(|call| call.2.contains("null"));
    let mut log = Vec::new();
    for (client, calls) in [(Tofu::new(), without), (Tofu::terraform(), with_null)] {
        let client = serving(&case(), "framework", client);
        client.config(json!({"output": calls.into_iter().enumerate().map(output).collect::<Value>()}));
        client.tofu(&["plan"]).success();
        log.extend(client.fixture().calls());
    }
    // Pulumi's log has the calls of both protocols.
    for function in functions().as_object().unwrap().keys() {
        assert_same_requests(function, &["CallFunction"], &log, &RUN.log);
    }
}

#[test]
#[ignore = "slow"]
fn the_cli_shows_which_argument_was_refused() {
    let project = Project::new(vec![case()]);
    project
        .fixture()
        .set_faults(json!([{"on": "call", "type": "join_all", "error": "too narrow", "path": "1"}]));
    let failed = project.try_run("preview");
    assert_one_says(&failed.messages("error"), &["joinAll", "width", "too narrow"]);
}

#[test]
fn errors_name_the_argument() {
    for sdk in FRAMEWORKS {
        let plugin = Plugin::new(&json!({"sdk": sdk, "functions": functions()}));
        let refusal = |arguments| {
            plugin
                .invoke(&token("fixture", "joinAll"), &arguments)
                .unwrap_err()
                .message
        };
        for (arguments, facts) in [
            (json!({}), &["glueText", "required"][..]),
            (json!({"glueText": null}), &["glueText"]),
            (json!({"glueText": "-", "width": "wide"}), &["width", "number"]),
            (json!({"glueText": "-", "part": ["a", null]}), &["part[1]", "null"]),
            (json!({"glueText": "-", "part": ["a", {}]}), &["part[1]", "string"]),
            (json!({"glueText": "-", "part": "a"}), &["part"]),
            (json!({"glueText": "-", "height": 1}), &["height"]),
        ] {
            assert_one_says(&[&refusal(arguments)], facts);
        }
        assert!(plugin.fixture().calls_to("CallFunction").is_empty());

        // A provider may also name no argument, or one that is not there.
        for (position, name) in [("0", "glueText"), ("3", "part[1]"), ("", ""), ("99", ""), ("-1", "")] {
            plugin
                .fixture()
                .set_faults(json!([{"on": "call", "error": "not to my taste", "path": position}]));
            assert_one_says(
                &[&refusal(json!({"glueText": "-", "part": ["a", "b"]}))],
                &[name, "not to my taste"],
            );
        }
    }
}

#[test]
fn a_null_may_stand_for_a_dynamic_value() {
    let plugin = Plugin::new(&json!({"sdk": "framework", "functions": functions()}));
    let reply = plugin
        .invoke(&token("fixture", "passOn"), &json!({"others": [null, 1]}))
        .unwrap();
    assert_eq!(reply, json!({"result": null}));
    let arguments = json!([null, null, {"$type": "number", "$value": number(1)}]);
    assert_eq!(plugin.fixture().calls_to("CallFunction")[0]["arguments"], arguments);
}

#[test]
fn a_secret_argument_stays_secret_in_the_result_and_in_errors() {
    let plugin = Plugin::new(&json!({"sdk": "framework", "functions": functions()}));
    let call = || {
        plugin.invoke(
            &token("fixture", "joinAll"),
            &json!({"glueText": "-", "part": [secret("hush-part")]}),
        )
    };
    assert_eq!(plain(&call().unwrap()), json!({"result": "[secret]"}));
    plugin
        .fixture()
        .set_faults(json!([{"on": "call", "error": "too short", "quote": "part"}]));
    let message = call().unwrap_err().message;
    assert!(
        message.contains("part is") && !message.contains("hush-part"),
        "{message}"
    );
}

#[test]
fn a_provider_that_has_none_says_so() {
    let failure = Plugin::new(&json!({"sdk": "sdkv2"}))
        .invoke(&token("fixture", "joinAll"), &json!({}))
        .unwrap_err();
    assert_one_says(&[&failure.message], &["the package fixture 1.0.0 has no", "joinAll"]);
}

/// Those of the Go bridge take an object bare. Ours did take it from `result`, and their parameter can be the same.
#[test]
fn no_sdk_finds_a_result_missing() {
    let mut functions = functions();
    let outcome = json!(["object", {"result": "string"}]);
    functions["judge"] = json!({"return": {"type": outcome, "value": {"result": "fine"}}});
    functions["sort"] =
        json!({"parameters": [{"name": "class", "type": "string"}], "return": {"type": "string", "copy_of": "class"}});
    let plugin = Plugin::start(&json!({"sdk": "framework", "functions": functions}), |_| {});
    let place = json!({"hostName": "db", "port": 5432});
    let locate = |place: Value| plugin.invoke(&token("fixture", "locate"), &json!({"place": place, "ratio": []}));
    let judge = || plugin.invoke(&token("fixture", "judge"), &json!({}));

    let mut parameter = json!({"remote": {"url": "registry.opentofu.org/causeway/fixture", "version": "1.0.0"}});
    plugin.open_package(&parameter).unwrap();
    assert_eq!(
        locate(place.clone()).unwrap(),
        json!({"hostName": "db", "port": 5432, "result": place})
    );
    assert_one_says(&[&judge().unwrap_err().message], &["`judge`", "pulumi install"]);

    parameter["bareResults"] = json!(true);
    plugin.open_package(&parameter).unwrap();
    assert_eq!(locate(place.clone()).unwrap(), place);
    assert_eq!(
        plain(&locate(secret(place)).unwrap()),
        json!({"hostName": "[secret]", "port": "[secret]"})
    );
    assert_eq!(judge().unwrap(), json!({"result": "fine"}));
    for keyword in ["class", "class_"] {
        let sorted = plugin.invoke(&token("fixture", "sort"), &json!({keyword: "a"}));
        assert_eq!(sorted.unwrap(), json!({"result": "a"}));
    }
}
