//! `pulumi import`, and the IDs by which objects are known.

use std::sync::LazyLock;

use fs_err as fs;
use regress_tests::Tofu;
use serde_json::{Value, json};

use crate::LIFE;
use crate::go_bridge::*;
use crate::support::*;

struct Run {
    /// On a stack that was never deployed.
    imported: Scene,
    code: String,
    /// A preview of the generated code.
    previewed: Scene,
    destroyed: Scene,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let project = shared_project([vec![database(), bucket(), cache()], id_cases()].concat());
    let login = json!([{"user": "root", "password": "hush-imported"}]);
    let mut objects = vec![
        (
            "framework",
            "numeric_id",
            "NumericId",
            "42",
            json!({"id": 42, "key": "a"}),
        ),
        ("framework", "no_id", "NoId", "a", json!({"key": "a"})),
        ("framework", "null_id", "NullId", "a", json!({"key": "a"})),
        (
            "framework",
            "chosen_id",
            "ChosenId",
            "mine",
            json!({"id": "mine", "key": "a"}),
        ),
    ];
    for sdk in BOTH {
        objects.push((sdk, "database", "Database", "db", json!({"id": "db", "login": login})));
        objects.push((
            sdk,
            "bucket",
            "Bucket",
            "b",
            json!({"id": "b", "region": "east", "tier": "cold"}),
        ));
        objects.push((sdk, "cache", "Cache", "c", json!({"id": "c", "region": "east"})));
    }
    objects.retain(|(sdk, case, ..)| project.has(&format!("{sdk}_{case}")));
    let resources = objects.into_iter().map(|(sdk, case, class, id, attributes)| {
        let (name, module) = (format!("{sdk}_{case}"), class[..1].to_lowercase() + &class[1..]);
        project.put_object(&name, id, attributes);
        json!({"type": format!("{sdk}:index/{module}:{class}"), "name": name, "id": id})
    });
    project.write(
        "import.json",
        json!({"resources": resources.collect::<Value>()}).to_string(),
    );
    let imported = project.run("import --skip-preview --protect=false --file=import.json --out=generated.txt");
    let code = fs::read_to_string(project.folder("project").join("generated.txt")).unwrap();
    project.write("Main.yaml", &code);
    // Only the tests that read this preview are to fail with it.
    let previewed = project.try_run("preview --diff");
    Run {
        imported,
        code,
        previewed,
        destroyed: project.destroy(),
    }
});

fn database() -> Case {
    let attributes = json!({"user": "required string", "password": "required sensitive string"});
    Case::new(
        "database",
        BOTH,
        json!({"blocks": {"login": {"nesting": "list", "attributes": attributes}}}),
    )
}

/// A sensitive value that an import reads, even inside a block, is secret in the inputs and the outputs.
#[test]
fn bridge_501() {
    on_go_bridge([database()], Verdict::Passes);
    for name in &both("database") {
        for properties in [RUN.imported.inputs(name), RUN.imported.outputs(name)] {
            let logins = &properties["logins"];
            assert!(is_secret(logins) || is_secret(&logins[0]["password"]), "{properties}");
        }
        assert_eq!(
            RUN.destroyed.apply(name)["prior"]["login"][0]["password"],
            "hush-imported"
        );
    }
    RUN.imported.assert_hides("hush-imported");
}

fn bucket() -> Case {
    let tier = json!({"type": "string", "optional": true, "computed": true, "default": "hot"});
    Case::new(
        "bucket",
        BOTH,
        json!({"attributes": {"region": "required string", "tier": tier}}),
    )
}

fn cache() -> Case {
    let flush = json!({"type": "bool", "optional": true, "default": true, "unread": true});
    Case::new(
        "cache",
        BOTH,
        json!({"attributes": {"region": "required string", "flush": flush}}),
    )
}

/// Defaults do not stop an import, and its code then shows no diff that OpenTofu would not.
#[test]
fn bridge_2272() {
    on_go_bridge(
        [bucket(), cache()],
        Verdict::Fails {
            fault: "the code that an import generates sets `id`, which SDKv2 refuses",
            evidence: "Invalid or unknown key. Examine values at 'sdkv2_",
        },
    );
    assert!(RUN.previewed.status.success(), "{}", RUN.previewed);
    for sdk in BOTH {
        let (bucket, name) = (format!("{sdk}_bucket"), format!("{sdk}_cache"));
        assert_eq!(RUN.imported.inputs(&bucket)["tier"], "cold", "{}", RUN.code);
        RUN.previewed.assert_op(&bucket, "same");

        let tofu = Tofu::new();
        let live = json!({"version": 0, "attributes": {"id": "c", "region": "east"}});
        fs::write(
            tofu.folder("fixture/cloud").join(format!("{name}.c.json")),
            live.to_string(),
        )
        .unwrap();
        tofu.config(json!({
            "import": [{"to": format!("{name}.it"), "id": "c", "provider": "fixture"}],
            "resource": {&name: {"it": {"provider": "fixture", "region": "east"}}},
        }));
        tofu.add_fixture("1.0.0", &cache().spec_for(sdk, 0));
        RUN.previewed.assert_op(&name, &tofu.plan(&[])[&format!("{name}.it")]);
        assert!(
            RUN.previewed.step(&name).diff.keys().all(|path| path == "flush"),
            "{}",
            RUN.previewed
        );
    }
}

/// An import into an empty stack uses the parameterized plugin, not one named after the provider.
#[test]
fn ptp_43() {
    on_go_bridge([bucket()], Verdict::Passes);
    let provider = RUN.imported.state.resource("sdkv2_bucket")["provider"]
        .as_str()
        .unwrap();
    let provider = RUN.imported.inputs(provider.rsplit("::").nth(1).unwrap());
    let plugin_name = if is_causeway() {
        "causeway"
    } else {
        "terraform-provider"
    };
    assert_eq!(provider["__internal"]["name"], plugin_name);
    assert!(provider["__internal"]["parameterization"].is_string(), "{provider}");
}

pub fn id_cases() -> Vec<Case> {
    let case = |name, id: Value, keyed: bool| {
        let mut resource = json!({"attributes": {"id": id, "key": "required string"}});
        resource["id_from"] = json!(if keyed { "key" } else { "" });
        Case::new(name, FRAMEWORK, resource)
    };
    let key = || json!({"key": "a"});
    vec![
        case("numeric_id", json!("computed int"), false).inputs(key()),
        case("no_id", Value::Null, true).inputs(key()),
        case(
            "null_id",
            json!({"type": "string", "computed": true, "value": null}),
            true,
        )
        .inputs(key()),
        case("chosen_id", json!("required string"), false).inputs(json!({"key": "a", "chosenIdId": "mine"})),
    ]
}

/// Whatever `id` is, the Pulumi ID is stable, the real value can be reached, and the provider sees no placeholder.
#[test]
fn ptp_60() {
    on_go_bridge(
        id_cases(),
        Verdict::Fails {
            fault: "a numeric `id` becomes the ID `missing ID`",
            evidence: "left: \"missing ID\"\n right: \"42\"",
        },
    );
    assert!(RUN.previewed.status.success(), "{}", RUN.previewed);
    let numeric = &LIFE.created.object("framework_numeric_id")["id"];
    assert_eq!(&LIFE.created.outputs("framework_numeric_id")["numericIdId"], numeric);
    assert_eq!(LIFE.created.outputs("framework_chosen_id")["chosenIdId"], "mine");
    assert_eq!(RUN.imported.id("framework_numeric_id"), "42");
    for (name, id) in [
        ("framework_numeric_id", numeric.to_string().as_str()),
        ("framework_no_id", "missing ID"),
        ("framework_null_id", "missing ID"),
        ("framework_chosen_id", "mine"),
    ] {
        assert_eq!(
            [LIFE.created.id(name), LIFE.refreshed.id(name), LIFE.changed.id(name)],
            [id; 3]
        );
        LIFE.assert_settles(name);
        LIFE.destroyed.assert_gone(name);

        assert_ne!(RUN.imported.id(name), "");
        RUN.previewed.assert_op(name, "same");
        RUN.destroyed.assert_gone(name);
    }
    let scenes = LIFE
        .scenes()
        .into_iter()
        .chain([&RUN.imported, &RUN.previewed, &RUN.destroyed]);
    scenes
        .flat_map(|scene| &scene.log)
        .for_each(|call| assert!(!call.to_string().contains("missing ID"), "{call}"));
}
