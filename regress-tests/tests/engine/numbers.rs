//! Numbers that a double cannot hold.

use std::sync::LazyLock;

use regress_tests::exact;
use serde_json::{Value, json};

use crate::support::*;

const ODD: &str = "9007199254740993";
const I64_MAX: &str = "9223372036854775807";
const U64_MAX: &str = "18446744073709551615";
const LONG: &str = "1.234567890123456789012345678901234567891";

/// An attribute, its type and its digits.
type Numbers = &'static [(&'static str, &'static str, &'static str)];

const ON_SDKV2: Numbers = &[
    ("odd", "int", ODD),
    ("signed", "int", I64_MAX),
    ("tenth", "float", "0.1"),
];
const ON_FRAMEWORK: Numbers = &[
    ("odd", "number", ODD),
    ("signed", "int", I64_MAX),
    ("unsigned", "number", U64_MAX),
    ("tenth", "number", "0.1"),
    ("long", "number", LONG),
];

static LIFE: LazyLock<Life> = LazyLock::new(|| {
    let cases = vec![
        ledger("ledger", SDKV2, ON_SDKV2, true),
        // By default, this SDK's upgrade call rounds every number that passes through it.
        ledger("rounding", SDKV2, ON_SDKV2, false),
        ledger("ledger", FRAMEWORK, ON_FRAMEWORK, false),
        nested(),
        typed(),
        follower(),
        resupplied(),
    ];
    Life::of(&Project::new(cases).untyped())
});

/// Has each number twice: as a computed attribute, and as an input whose name ends in `_in`.
fn ledger(name: &str, sdks: &'static [&'static str], numbers: Numbers, use_json_number: bool) -> Case {
    let mut resource = json!({"use_json_number": use_json_number, "attributes": {"label": "optional string"}});
    let mut inputs = json!({"label": "one"});
    for (attribute, ty, digits) in numbers {
        resource["attributes"][attribute] =
            json!({"type": ty, "computed": true, "use_state_for_unknown": true, "value": number(digits)});
        resource["attributes"][format!("{attribute}_in")] = json!({"type": ty, "optional": true});
        inputs[format!("{attribute}In")] = if *digits == "0.1" { json!(0.1) } else { json!(digits) };
    }
    let case = Case::new(name, sdks, resource.clone()).inputs(inputs.clone());
    (resource["version"], inputs["label"]) = (json!(1), json!("two"));
    case.release(resource).inputs(inputs)
}

/// Asserts that each object which the provider was given has the numbers, and that each kind of call was made.
fn assert_exact_on_every_call(name: &str, numbers: Numbers) {
    let mut seen = Vec::new();
    for call in LIFE
        .scenes()
        .iter()
        .flat_map(|scene| &scene.log)
        .filter(|call| call["type"] == name)
    {
        let rpc = call["rpc"].as_str().unwrap();
        seen.push(call["action"].as_str().unwrap_or(rpc));
        let raw_state = call["raw_state"].as_str().map_or(Value::Null, exact::parse);
        // In the log of a plan, `planned` is the provider's reply.
        let planned = if rpc == "ApplyResourceChange" {
            &call["planned"]
        } else {
            &Value::Null
        };
        let objects = [
            &call["config"],
            &call["proposed"],
            planned,
            &call["prior"],
            &call["current"],
            &raw_state,
        ];
        for object in objects.into_iter().filter(|object| !object.is_null()) {
            let exists = object["id"].is_string();
            for (attribute, _, digits) in numbers {
                assert_eq!(
                    exact::print(&object[format!("{attribute}_in")]),
                    *digits,
                    "{attribute}_in in {call}"
                );
                assert!(
                    !exists || exact::print(&object[attribute]) == *digits,
                    "{attribute} in {call}"
                );
            }
        }
    }
    for kind in [
        "create",
        "ReadResource",
        "UpgradeResourceState",
        "PlanResourceChange",
        "update",
        "delete",
    ] {
        assert!(seen.contains(&kind), "{name} got no {kind}");
    }
    LIFE.assert_settles(name);
    LIFE.refreshed.assert_op(name, "same");
    LIFE.proposed.assert_diff(name, &[("label", "update")]);
}

#[test]
fn the_framework_gets_every_digit_on_every_call() {
    assert_exact_on_every_call("framework_ledger", ON_FRAMEWORK);
}

#[test]
fn sdkv2_gets_every_digit_on_every_call() {
    assert_exact_on_every_call("sdkv2_ledger", ON_SDKV2);
}

#[test]
fn digits_that_an_upgrade_call_rounds_are_restored() {
    assert_exact_on_every_call("sdkv2_rounding", ON_SDKV2);
}

#[test]
fn a_long_whole_number_is_its_digits_and_a_long_fraction_the_nearest_double() {
    for (name, numbers) in [("sdkv2_ledger", ON_SDKV2), ("framework_ledger", ON_FRAMEWORK)] {
        for (attribute, _, digits) in numbers {
            let (expected, severity) = match digits.parse::<f64>() {
                Ok(fraction) if digits.contains('.') => (json!(fraction), "warning"),
                _ => (json!(digits), "info"),
            };
            assert_eq!(LIFE.created.outputs(name)[attribute], expected, "{name}.{attribute}");
            let (messages, remedy) = (
                LIFE.created.said(name, severity),
                format!("--exact {name}.{attribute}`"),
            );
            let count = messages.iter().filter(|message| message.contains(&remedy)).count();
            assert_eq!(count, usize::from(*digits != "0.1"), "{attribute} in {messages:#?}");
        }
    }
    assert!(is_secret(
        &LIFE.created.outputs("framework_ledger")["__causeway"]["kept"]
    ));
}

fn nested() -> Case {
    let serial = json!({"type": "number", "computed": true, "use_state_for_unknown": true, "value": number(U64_MAX)});
    // Both are the same double.
    let twins = json!([number("9007199254740992"), number(ODD)]);
    let resource = json!({
        "attributes": {"twins": {"type": ["set", "number"], "computed": true, "value": twins}},
        "blocks": {"line_item": {"nesting": "list", "attributes": {"label": "required string", "serial_no": serial}}},
    });
    Case::new("nested", FRAMEWORK, resource).inputs(json!({"lineItems": [{"label": "a"}, {"label": "b"}]}))
}

#[test]
fn digits_are_kept_inside_blocks_and_sets() {
    let name = "framework_nested";
    LIFE.assert_settles(name);
    let prior = &LIFE.destroyed.apply(name)["prior"];
    assert_eq!(prior["line_item"][1]["serial_no"], number(U64_MAX));
    assert_eq!(sorted(&prior["twins"]), [number("9007199254740992"), number(ODD)]);
    assert_eq!(LIFE.created.outputs(name)["lineItems"][1]["serialNo"], U64_MAX);
    let notes = LIFE.created.said(name, "info");
    let remedy = "--exact framework_nested.line_item.serial_no";
    assert_eq!(
        notes.iter().filter(|note| note.contains(remedy)).count(),
        1,
        "{notes:#?}"
    );
}

fn typed() -> Case {
    let serial = json!({"type": "int", "computed": true, "use_state_for_unknown": true, "value": number(I64_MAX)});
    let resource = json!({
        "attributes": {"serial": serial},
        "blocks": {"peer": {"nesting": "list", "attributes": {"account_no": "required int"}}},
    });
    Case::new("typed", BOTH, resource)
        .flag("--exact=SELF.serial")
        .flag("--exact=SELF.peer.account_no")
        .inputs(json!({"peers": [{"accountNo": ODD}]}))
}

fn follower() -> Case {
    Case::new("follower", BOTH, json!({"attributes": {"leader": "required int"}}))
        .flag("--exact=SELF.leader")
        .inputs(json!({"leader": "${SDK_typed.serial}"}))
}

#[test]
fn an_exact_attribute_is_a_string_of_all_its_digits() {
    for (typed, follower) in both("typed").iter().zip(&both("follower")) {
        let outputs = LIFE.created.outputs(typed);
        assert_eq!(
            (&outputs["serial"], &outputs["peers"]),
            (&json!(I64_MAX), &json!([{"accountNo": ODD}]))
        );
        assert_eq!(LIFE.created.apply(follower)["config"]["leader"], number(I64_MAX));
        // The upgrader still gets a number.
        assert_eq!(LIFE.settled.upgraded_from(typed).1["serial"], json!(i64::MAX));
        for name in [typed, follower] {
            assert_eq!(LIFE.created.said(name, "warning"), [""; 0]);
            LIFE.assert_settles(name);
        }
    }
}

fn resupplied() -> Case {
    Case::new(
        "resupplied",
        BOTH,
        json!({"attributes": {"account": "required int", "label": "optional string"}}),
    )
    .inputs(json!({"account": ODD}))
    .inputs(json!({"account": 9007199254740992_u64, "label": "new"}))
}

#[test]
fn a_rounded_input_takes_the_digits_of_the_prior_state() {
    for name in &both("resupplied") {
        LIFE.proposed.assert_diff(name, &[("label", "add")]);
        assert_eq!(LIFE.changed.apply(name)["config"]["account"], number(ODD));
    }
}

#[test]
fn exact_can_be_turned_on_for_a_resource_that_exists() {
    let serial = json!({"type": "number", "computed": true, "value": number(U64_MAX)});
    let project = Project::new(vec![Case::new(
        "meter",
        FRAMEWORK,
        json!({"attributes": {"serial": serial}}),
    )]);
    project.up();
    project.release(0, &["--exact", "SDK_meter.serial"]);
    let up = project.run("up --skip-preview --refresh --run-program");
    assert_eq!(up.actions("framework_meter"), [""; 0]);
    assert_eq!(up.outputs("framework_meter")["serial"], U64_MAX);
}
