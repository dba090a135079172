//! Numbers, secrets, dynamic values and timeouts, on their way to the provider and back.

use serde_json::{Value, json};

use crate::LIFE;
use crate::go_bridge::*;
use crate::support::*;

const ZONE_ID: u64 = 2961068737224365485;

pub fn cases() -> Vec<Case> {
    [vec![zone(), login(), group()], generators(), dynamics(), timeouts()].concat()
}

pub fn zone() -> Case {
    let zone_id = json!({"type": "int", "computed": true, "use_state_for_unknown": true, "value": ZONE_ID});
    Case::new(
        "zone",
        BOTH,
        json!({"attributes": {"zone_id": zone_id, "comment": "optional string"}}),
    )
    .inputs(json!({"comment": "old"}))
    .inputs(json!({"comment": "new"}))
}

/// A 64-bit ID goes back with all its digits on read, update and delete.
#[test]
fn gcp_1036() {
    on_go_bridge(
        [zone()],
        Verdict::Fails {
            fault: "it sends the ID back rounded to a double",
            evidence: "framework_zone\n  left: Object {\"$number\": String(\"2961068737224365",
        },
    );
    // The Framework comes first: SDKv2 rounds its own state, so a failure there might not be the bridge's.
    for name in both("zone").iter().rev() {
        let update = LIFE.changed.apply(name);
        let (read, delete) = (LIFE.refreshed.call(name, "ReadResource"), LIFE.destroyed.apply(name));
        for object in [&read["current"], &update["prior"], &update["planned"], &delete["prior"]] {
            assert_eq!(object["zone_id"], number(ZONE_ID), "{name}");
        }
    }
}

fn generators() -> Vec<Case> {
    let computed = |digits| json!({"type": "number", "computed": true, "value": number(digits)});
    let attributes = json!({
        "generated_id": computed("9007199254740993"),
        "largest": computed("18446744073709551615"),
        "ratio": computed("0.1"),
    });
    let takes = json!({"generated_id": "required number", "largest": "required number", "ratio": "required number"});
    let exact = |case: Case| {
        if is_causeway() {
            case.flag("--exact=SELF.generated_id").flag("--exact=SELF.largest")
        } else {
            case
        }
    };
    vec![
        Case::new("rounded", FRAMEWORK, json!({"attributes": attributes})),
        exact(Case::new("generator", FRAMEWORK, json!({"attributes": attributes})))
            .program(json!({"outputs": {"generatedId": "${SELF.generatedId}"}})),
        exact(Case::new("consumer", FRAMEWORK, json!({"attributes": takes}))).inputs(json!({
            "generatedId": "${SDK_generator.generatedId}",
            "largest": "${SDK_generator.largest}",
            "ratio": "${SDK_generator.ratio}",
        })),
    ]
}

/// A large number is never wrong: it keeps every digit, with `--exact` or without.
#[test]
fn pulumi_24608() {
    on_go_bridge(
        generators(),
        Verdict::Fails {
            fault: "a large number reaches the next resource rounded",
            evidence: r#"left: [Object {"$number": String("9007199254740992")}"#,
        },
    );
    if is_causeway() {
        assert_eq!(
            LIFE.created.outputs("framework_rounded")["generatedId"],
            "9007199254740993"
        );
        let notes = LIFE.created.said("framework_rounded", "info");
        assert_one_says(&notes, &["generatedId", "--exact framework_rounded.generated_id"]);
        assert_one_says(&notes, &["--exact framework_rounded.largest"]);
        assert_eq!(LIFE.created.stack_output("generatedId"), "9007199254740993");
    }

    let config = &LIFE.created.apply("framework_consumer")["config"];
    let expected = [number("9007199254740993"), number(u64::MAX), number("0.1")];
    assert_eq!(
        ["generated_id", "largest", "ratio"].map(|attribute| config[attribute].clone()),
        expected
    );
    LIFE.assert_settles("framework_consumer");
}

fn login() -> Case {
    let account = json!({"attributes": {
        "user": "required string",
        "password": {"type": "string", "computed": true, "sensitive": true, "value": "hush-looked-up"},
    }});
    let invoke = json!({"function": "SDK:getAccount", "arguments": {"user": "root"}});
    Case::new("login", BOTH, json!({"attributes": {"note": "optional string"}}))
        .spec(json!({"data_sources": {"SDK_account": account}}))
        .program(json!({
            "variables": {"SDK_account": {"fn::invoke": invoke}},
            "outputs": {"SELF": "${SDK_account.password}"},
        }))
        .inputs(json!({"note": "${SDK_account.password}"}))
}

/// A data source's sensitive result is a secret wherever the program puts it.
#[test]
fn bridge_1051() {
    on_go_bridge(
        [login()],
        Verdict::Fails {
            fault: "a data source's sensitive result is stored in plain text",
            evidence: "assertion failed: is_secret(",
        },
    );
    for name in &both("login") {
        assert_eq!(LIFE.created.object(name)["note"], "hush-looked-up");
        assert!(is_secret(LIFE.created.stack_output(name)));
    }
    LIFE.scenes()
        .iter()
        .for_each(|scene| scene.assert_hides("hush-looked-up"));
}

/// A secret given to an ordinary attribute is in no plain state or diff, nor in the error when its type is wrong.
#[test]
fn bridge_1028() {
    on_go_bridge(
        [],
        Verdict::Fails {
            fault: "the error for a wrong type prints the secret",
            evidence: r#"got resource.PropertyValue{V:"hush-three"}"#,
        },
    );
    let attributes = json!({"note": "optional string", "size": "optional int", "words": "optional list:string"});
    let inputs = |text| json!({"note": {"fn::secret": text}, "words": ["open", {"fn::secret": text}]});
    let case = Case::new("diary", BOTH, json!({"attributes": attributes}))
        .inputs(inputs("hush-one"))
        .inputs(inputs("hush-two"))
        .inputs(json!({"size": {"fn::secret": "hush-three"}}));
    let project = own_project(vec![case]).untyped();
    let created = project.up();
    project.step(1);
    let changed = project.run("up --diff");
    project.step(2);
    let refused = project.failing_up();
    [&created, &changed, &refused]
        .iter()
        .for_each(|scene| scene.assert_hides("hush"));
    both("diary")
        .iter()
        .for_each(|name| assert_eq!(changed.object(name)["words"], json!(["open", "hush-two"])));
    assert_one_says(&refused.messages("error"), &["size", "number"]);
}

fn group() -> Case {
    let ingress = json!({"type": ["set", ["object", {"port": "int", "description": "string"}]], "optional": true});
    Case::new("group", BOTH, json!({"attributes": {"ingress": ingress}})).inputs(json!({"ingresses": [{"port": 22}]}))
}

/// A member of an attribute-style block may be left out, and is sent as null.
#[test]
fn bridge_3466() {
    on_go_bridge([group()], Verdict::Passes);
    for name in &both("group") {
        assert_eq!(
            LIFE.created.apply(name)["config"]["ingress"],
            json!([{"port": number(22), "description": null}])
        );
        LIFE.assert_settles(name);
    }
}

/// A case's name, its input, and what the provider gets for it.
fn dynamic_values() -> [(&'static str, Value, Value); 5] {
    let typed = |ty, value| json!({"$type": ty, "$value": value});
    let object = |key: &str, value| typed(json!(["object", {key: "string"}]), json!({key: value}));
    let mixed = typed(
        json!(["tuple", ["string", "number", "bool"]]),
        json!(["a", number(1), true]),
    );
    [
        ("unset_any", json!({}), Value::Null),
        ("string_any", json!({"value": "1"}), typed(json!("string"), json!("1"))),
        ("mixed_any", json!({"value": ["a", 1, true]}), mixed),
        (
            "object_any",
            json!({"value": {"camelKey": "a"}}),
            object("camelKey", "a"),
        ),
        (
            "secret_any",
            json!({"value": {"snake_key": {"fn::secret": "hush-any"}}}),
            object("snake_key", "hush-any"),
        ),
    ]
}

fn dynamics() -> Vec<Case> {
    let resource = json!({"attributes": {"value": "optional dynamic"}});
    dynamic_values()
        .map(|(name, inputs, _)| Case::new(name, FRAMEWORK, resource.clone()).inputs(inputs))
        .into()
}

/// An unset dynamic attribute is null, and a set one keeps its type through state.
#[test]
fn bridge_3067() {
    on_go_bridge(dynamics(), Verdict::Passes);
    for (case, _, sent) in dynamic_values() {
        let name = &format!("framework_{case}");
        assert_eq!(LIFE.created.apply(name)["config"]["value"], sent);
        assert_eq!(LIFE.settled.plan(name)["prior"]["value"], sent);
        LIFE.assert_settles(name);
    }
    LIFE.scenes().iter().for_each(|scene| scene.assert_hides("hush-any"));
}

fn timeouts() -> Vec<Case> {
    let resource = json!({"timeouts": ["create", "read", "update"], "attributes": {"size": "required int"}});
    vec![
        Case::new("by_block", BOTH, resource.clone())
            .inputs(json!({"size": 1, "timeouts": {"create": "45m"}}))
            .inputs(json!({"size": 2, "timeouts": {"create": "45m"}})),
        Case::new("by_option", BOTH, resource)
            .inputs(json!({"size": 1}))
            .inputs(json!({"size": 2}))
            .options(json!({"customTimeouts": {"create": "45m"}})),
    ]
}

/// One timeout may be set alone, in the block or by `customTimeouts`, and the state is still saved.
#[test]
fn bridge_3242() {
    on_go_bridge(
        timeouts(),
        Verdict::Fails {
            fault: "with one timeout set, the create fails after the object is made",
            evidence: "recovered raw state does not byte-for-byte match",
        },
    );
    for name in both("by_block").iter().chain(&both("by_option")) {
        let timeouts = &LIFE.created.apply(name)["config"]["timeouts"];
        assert_eq!(
            (seconds(&timeouts["create"]), &timeouts["read"]),
            (45 * 60, &Value::Null),
            "{name}"
        );
        assert_eq!(LIFE.changed.apply(name)["config"]["timeouts"]["read"], Value::Null);
        assert_eq!(LIFE.changed.outputs(name)["size"], 2);
        LIFE.assert_settles(name);
    }
}
