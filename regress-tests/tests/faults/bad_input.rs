//! Inputs that are wrong, and where the user is told to look.

use regress_tests::plugin::Plugin;
use serde_json::{Value, json};

use crate::{GET_IMAGE, assert_mentions, fault, lacking, live, live_object, server, servers, spec, stack};

fn labelled(mut inputs: Value) -> Value {
    inputs["label"] = json!("a");
    inputs
}

/// Asserts that Check answers each input with failures that hold its facts, and reports all that it does not.
#[track_caller]
fn assert_refused(plugin: &Plugin, cases: &[(Value, &[&str])]) {
    let wrong = |(inputs, facts): &(Value, &[&str])| match server(plugin, "a").check(&labelled(inputs.clone())) {
        Err(failure) if failure.is_refusal && lacking(&failure.message, facts).is_empty() => None,
        other => Some(format!("{inputs}: expected a refusal with {facts:?}, got {other:?}\n")),
    };
    let wrong: String = cases.iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_misspelt_or_mistyped_property_is_refused_with_its_path() {
    let plugin = Plugin::new(&spec("raw6"));
    assert_refused(
        &plugin,
        &[
            (json!({"cpuCont": 1}), &["cpuCont", "cpuCount"]),
            (json!({"cpu_count": 1}), &["cpu_count", "cpuCount"]),
            (json!({"dataDisk": [{}]}), &["dataDisk", "dataDisks"]),
            (
                json!({"dataDisks": [{}, {"sizeGB": 1}]}),
                &["dataDisks[1].sizeGB", "sizeGb"],
            ),
            (
                json!({"dataDisks": [{"encryption": {"keyID": "k"}}]}),
                &["dataDisks[0].encryption.keyID", "keyId"],
            ),
            (
                json!({"rules": [{"port": 2}, {"port": 1, "sauce": "x"}]}),
                &["rules[1].sauce", "source"],
            ),
            (json!({"__cpuCount": 1}), &["__cpuCount"]),
            (json!({"cpuCount": "many"}), &["cpuCount", "number"]),
            (json!({"cpuCount": true}), &["cpuCount", "number"]),
            (json!({"note": {"a": 1}}), &["note", "string"]),
            (json!({"note": ["a"]}), &["note", "string"]),
            (json!({"tags": ["a"]}), &["tags", "map|object"]),
            (
                json!({"tags": {"cost_centre.eu": []}}),
                &["tags[\"cost_centre.eu\"]", "string"],
            ),
            (json!({"dataDisks": {"sizeGb": 1}}), &["dataDisks", "list|array"]),
            (json!({"dataDisks": ["big"]}), &["dataDisks[0]", "object"]),
            (json!({"dataDisks": [{}, null]}), &["dataDisks[1]", "null"]),
            (
                json!({"dataDisks": [{"mountFlags": ["ro", {}]}]}),
                &["dataDisks[0].mountFlags[1]", "string"],
            ),
            (
                json!({"dataDisks": [{"encryption": [{}, {}]}]}),
                &["dataDisks[0].encryption"],
            ),
            (
                json!({"dataDisks": [{"encryption": {"keyId": []}}]}),
                &["dataDisks[0].encryption.keyId", "string"],
            ),
            (
                json!({"rules": [{"port": 9}, {"port": "http"}, {"port": 1}]}),
                &["rules[1].port", "number"],
            ),
            (
                json!({"cpuCont": 1, "rules": [{"prot": 1}]}),
                &["cpuCont", "rules[0].prot"],
            ),
            (json!({"note": [], "rules": [{"port": []}]}), &["note", "rules[0].port"]),
        ],
    );
    // These two are for the provider's SDK to refuse.
    let sdk = Plugin::new(&spec("sdkv2"));
    assert_refused(&sdk, &[(json!({"loadAverage": 1}), &["loadAverage"])]);
    assert_mentions(
        &server(&sdk, "a").check(&json!({})).unwrap_err().message,
        &["label", "required"],
    );
    assert_mentions(
        &plugin
            .invoke(GET_IMAGE, &labelled(json!({"minSise": 1})))
            .unwrap_err()
            .message,
        &["minSise"],
    );
    assert_mentions(
        &plugin
            .invoke(GET_IMAGE, &labelled(json!({"minSize": []})))
            .unwrap_err()
            .message,
        &["minSize"],
    );

    for (settings, facts) in [
        (json!({"maxRetrys": "1"}), &["maxRetrys", "maxRetries"]),
        (json!({"maxRetries": "often"}), &["maxRetries", "number"]),
        (json!({"extras": "[[]]"}), &["extras[0]", "string"]),
    ] {
        assert_mentions(
            &Plugin::start(&spec("raw6"), |_| {})
                .configure(&settings)
                .unwrap_err()
                .message,
            facts,
        );
    }
}

#[test]
fn nan_and_infinities_are_refused_before_anything_is_made() {
    let plugin = Plugin::new(&spec("raw6"));
    for spelling in ["NaN", "inf", "-inf"] {
        let number = json!({"$number": spelling});
        let cases: [(Value, &[&str]); 5] = [
            (json!({"cpuCount": number}), &["cpuCount", "finite|NaN"]),
            (json!({"cpuCount": spelling}), &["cpuCount"]),
            (json!({"note": number}), &["note", "finite|NaN"]),
            (json!({"rules": [{"port": number}]}), &["rules[0].port", "finite|NaN"]),
            (json!({"payload": {"a": [1, number]}}), &["payload.a[1]", "finite|NaN"]),
        ];
        assert_refused(&plugin, &cases);
        for (inputs, facts) in cases {
            assert_mentions(
                &server(&plugin, "a")
                    .create_unchecked(labelled(inputs))
                    .unwrap_err()
                    .message,
                facts,
            );
        }
    }
    assert_refused(
        &plugin,
        &[
            (json!({"cpuCount": "Inf"}), &["cpuCount"]),
            (json!({"cpuCount": "1e999999999"}), &["cpuCount"]),
        ],
    );
    assert_eq!(live(&plugin), [""; 0]);
}

#[test]
fn the_providers_diagnostics_carry_pulumi_paths() {
    let plugin = Plugin::new(&spec("raw5"));
    let inputs = json!({"tags": {"cost_centre": "x"}, "dataDisks": [{}, {"mountFlags": ["ro"], "encryption": {}}]});
    for (path, spelt) in [
        ("cpu_count", "cpuCount"),
        ("tags.cost_centre", "tags.cost_centre|tags[\"cost_centre\"]"),
        ("data_disk.1.mount_flag.0", "dataDisks[1].mountFlags[0]"),
        ("data_disk.1.encryption.0.key_id", "dataDisks[1].encryption.keyId"),
    ] {
        for on in ["validate", "plan", "create"] {
            plugin
                .fixture()
                .set_faults(json!([{"on": on, "error": "not allowed here", "path": path}]));
            let failure = server(&plugin, "a").create(&labelled(inputs.clone())).unwrap_err();
            assert_mentions(&failure.message, &[spelt, "not allowed here"]);
            assert_eq!(failure.is_refusal, on == "validate", "{on}: {failure:?}");
        }
    }
}

#[test]
fn the_engine_shows_paths_in_failures_and_warnings() {
    let stack = stack("framework");
    // The YAML host checks literals against the schema, but cannot see into a dynamic output.
    stack.program(servers(
        json!({"a": {"payload": [{}, {"sizeGB": 1}]}, "b": {"dataDisks": "${a.payload}"}}),
    ));
    let warning = json!({"warning": "payloads are going away", "path": "cpu_count"});
    stack.fixture().set_faults(json!([fault("validate", "a", warning)]));
    let up = stack.try_up().fails_with("dataDisks[1].sizeGB");
    let warning = up
        .diagnostics
        .iter()
        .find(|each| each.name == "a" && each.severity == "warning");
    assert_mentions(
        &warning.unwrap_or_else(|| panic!("{}", *up)).message,
        &["cpuCount", "payloads are going away"],
    );
    assert_eq!(live(&stack), ["a"]);
}

#[test]
fn a_dynamic_attribute_may_change_its_type_between_runs() {
    let plugin = Plugin::new(&spec("framework"));
    let a = server(&plugin, "a");
    let mut object = a.create(&json!({"label": "a"})).unwrap();
    let payloads = json!(["1", 1, true, [1, "two"], {"snake_key": [null, {}]}, {"snake_key": 1.5}, [], {}, ""]);
    for payload in payloads.as_array().unwrap() {
        let inputs = a.check(&json!({"label": "a", "payload": payload})).unwrap();
        let paths = a
            .diff(&object, &inputs)
            .unwrap()
            .unwrap_or_else(|| panic!("{payload} made no change"));
        assert!(
            paths.iter().any(|path| path.starts_with("payload")),
            "{payload}: {paths:?}"
        );
        object = a.read(&a.update(&object, &inputs).unwrap()).unwrap();
        assert_eq!(&object.outputs["payload"], payload);
        assert_eq!(a.diff(&object, &inputs).unwrap(), None, "{payload}");
        assert_eq!(
            live_object(&plugin, "a").1["payload"]["value"].is_string(),
            payload.is_string()
        );
    }
}
