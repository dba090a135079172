//! State that someone has edited by hand, or that is damaged.

use regress_tests::plugin::{Failure, Object, Plugin, Resource, secret};
use serde_json::{Value, json};

use crate::{assert_mentions, lacking, live, server, servers, spec, stack};

fn inputs() -> Value {
    json!({
        "label": "a",
        "cpuCount": 1,
        "tags": {"team": "red"},
        "payload": {"size": 1},
        "dataDisks": [{"sizeGb": 10, "encryption": {"keyId": "k1"}}],
    })
}

/// Each call that loads state, with the provider's call and the argument in which that state must arrive.
const CALLS: [(&str, &str, &str); 4] = [
    ("Diff", "PlanResourceChange", "prior"),
    ("Read", "ReadResource", "current"),
    ("Update", "ApplyResourceChange", "prior"),
    ("Delete", "ApplyResourceChange", "prior"),
];

fn call(name: &str, resource: &Resource, object: &Object) -> Result<(), Failure> {
    let changed = json!({"label": "a", "cpuCount": 99});
    match name {
        "Diff" => resource.diff(object, &changed).map(drop),
        "Read" => resource.read(object).map(drop),
        "Update" => resource.update(object, &changed).map(drop),
        _ => resource.delete(object),
    }
}

/// Sets the output at a JSON pointer. Null removes it.
fn edited(object: &Object, pointer: &str, value: &Value) -> Object {
    let (mut object, (parent, key)) = (object.clone(), pointer.rsplit_once('/').unwrap());
    let parent = object.outputs.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    if value.is_null() {
        parent.remove(key)
    } else {
        parent.insert(key.into(), value.clone())
    };
    object
}

#[test]
fn an_edit_that_fits_is_obeyed_by_every_call() {
    let plugin = Plugin::new(&spec("raw6"));
    let a = server(&plugin, "a");
    for (output, value, attribute, received) in [
        ("/cpuCount", json!(7), "/cpu_count", json!({"$number": "7"})),
        ("/cpuCount", json!(null), "/cpu_count", json!(null)),
        ("/note", json!("was null"), "/note", json!("was null")),
        ("/note", secret("hidden"), "/note", json!("hidden")),
        (
            "/tags/cost_centre",
            json!("new"),
            "/tags",
            json!({"team": "red", "cost_centre": "new"}),
        ),
        (
            "/dataDisks/0/encryption/keyId",
            json!("k2"),
            "/data_disk/0/encryption/0/key_id",
            json!("k2"),
        ),
        (
            "/dataDisks/0/encryption",
            json!(null),
            "/data_disk/0/encryption",
            json!([]),
        ),
        (
            "/dataDisks/0/mountFlags",
            json!(["ro"]),
            "/data_disk/0/mount_flag",
            json!(["ro"]),
        ),
        (
            "/rules",
            json!([{"source": "was empty"}]),
            "/rule/0/source",
            json!("was empty"),
        ),
        (
            "/payload",
            json!("retyped"),
            "/payload",
            json!({"$type": "string", "$value": "retyped"}),
        ),
    ] {
        let object = edited(&a.create(&inputs()).unwrap(), output, &value);
        for (name, rpc, argument) in CALLS {
            plugin.fixture().take_calls();
            call(name, &a, &object).unwrap_or_else(|failure| panic!("{name} with {output} = {value}: {failure:?}"));
            let state = &plugin.fixture().calls_to(rpc)[0][argument];
            assert_eq!(
                state.pointer(attribute),
                Some(&received),
                "{name} with {output} = {value}"
            );
        }
    }
}

#[test]
fn an_edit_that_does_not_fit_or_a_damaged_record_is_refused_by_every_call() {
    const REMEDY: &str = "pulumi stack export|pulumi state edit|earlier export";
    let plugin = Plugin::new(&spec("raw6"));
    let a = server(&plugin, "a");
    let object = a.create(&inputs()).unwrap();
    let cases: [(&str, Value, &[&str]); 14] = [
        ("/cpuCount", json!("many"), &["cpuCount", "number", REMEDY]),
        ("/cpuCont", json!(2), &["cpuCont", REMEDY]),
        ("/tags", json!("red"), &["tags", REMEDY]),
        ("/dataDisks", json!({"sizeGb": 10}), &["dataDisks", REMEDY]),
        ("/dataDisks/0/sizeGb", json!([]), &["dataDisks[0].sizeGb", REMEDY]),
        (
            "/dataDisks/0/encryption/keyID",
            json!("k2"),
            &["dataDisks[0].encryption.keyID", REMEDY],
        ),
        ("/__causeway", json!("garbage"), &["__causeway", REMEDY]),
        ("/__causeway/version", json!(null), &["__causeway", REMEDY]),
        ("/__causeway/prior", json!(7), &["__causeway", REMEDY]),
        ("/__causeway/kept", secret(7), &["__causeway", REMEDY]),
        ("/__causeway/status", json!("haunted"), &["__causeway", REMEDY]),
        (
            "/__causeway",
            json!({"version": 2, "shape": "new"}),
            &["newer", "Causeway"],
        ),
        ("/__meta", json!("{"), &["__meta", REMEDY]),
        (
            "/__meta",
            json!(r#"{"schema_version":"9"}"#),
            &["newer release of the provider"],
        ),
    ];
    let mut wrong = String::new();
    for (output, value, facts) in cases {
        for (name, ..) in CALLS {
            match call(name, &a, &edited(&object, output, &value)) {
                Err(failure) if failure.stored.is_none() && lacking(&failure.message, facts).is_empty() => {}
                other => {
                    wrong += &format!("{name} with {output} = {value}: expected {facts:?}, got {other:?}\n");
                    break;
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    assert_eq!(plugin.fixture().calls_to("ApplyResourceChange").len(), 1);
}

#[test]
fn the_engine_obeys_an_edit_and_leaves_an_unreadable_record_as_it_is() {
    let stack = stack("sdkv2");
    stack.program(servers(json!({"edited": {"cpuCount": 1}, "damaged": {}, "future": {}})));
    stack.up();
    let mut state = stack.export_with_secrets();
    state.resource_mut("edited")["outputs"]["cpuCount"] = json!(5);
    stack.import(&state);
    let preview = stack.preview();
    preview.assert_changes(&[("edited", "update")]);
    assert_eq!(preview.step("edited").diff["cpuCount"], "update");

    state.resource_mut("damaged")["outputs"]["__causeway"]["prior"] = json!(7);
    state.resource_mut("future")["outputs"]["__causeway"]["version"] = json!(2);
    state.resource_mut("future")["outputs"]["__causeway"]["status"] = json!("tainted");
    stack.import(&state);
    assert_mentions(
        &stack.deploy(&["refresh", "--skip-preview"]).messages("error").concat(),
        &["__causeway", "newer"],
    );
    stack.causeway(&["state", "untaint", "future"]).fails_with("newer");
    stack
        .deploy(&["destroy", "--skip-preview", "--continue-on-error"])
        .fails_with("newer");
    let after = stack.export_with_secrets();
    for name in ["damaged", "future"] {
        assert_eq!(after.resource(name)["outputs"], state.resource(name)["outputs"]);
    }
    assert_eq!(live(&stack), ["damaged", "future"]);
}
