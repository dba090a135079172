//! The order of a replacement, and what a delete spares, by the calls that the provider receives.

use regress_tests::plugin::Plugin;
use serde_json::{Value, json};

use crate::{
    support::{BOTH, Case, FRAMEWORK, Project, assert_one_says, both},
    urn,
};

/// A type whose objects are known by their `name`, of which the fixture refuses a second.
fn named() -> Value {
    json!({"id_from": "name", "attributes": {
        "name": "required force_new string",
        "path": "optional force_new string",
        "note": "optional string",
    }})
}

#[test]
fn a_fixed_name_goes_first_and_objects_that_can_coexist_cost_no_call() {
    let role = Case::new("role", BOTH, named());
    let on_changes = json!({"replaceOnChanges": ["note"]});
    let assigned = json!({"attributes": {"size": "required force_new int"}});
    let project = Project::new(vec![
        role.inputs(json!({"name": "app", "path": "/"}))
            .inputs(json!({"name": "app", "path": "/new/"})),
        Case::new("forced", BOTH, named())
            .inputs(json!({"name": "job", "note": "a"}))
            .inputs(json!({"name": "job", "note": "b"}))
            .options(on_changes.clone()),
        Case::new("generated", BOTH, named())
            .inputs(json!({"note": "a"}))
            .inputs(json!({"note": "b"}))
            .options(on_changes),
        Case::new("renamed", BOTH, named())
            .inputs(json!({"name": "a"}))
            .inputs(json!({"name": "b"})),
        Case::new("disk", BOTH, assigned)
            .inputs(json!({"size": 1}))
            .inputs(json!({"size": 2})),
        Case::new("edited", BOTH, named())
            .inputs(json!({"name": "a"}))
            .inputs(json!({"name": "a", "note": "b"})),
    ]);
    project.up();
    project.step(1);
    let (preview, up) = (project.preview(), project.up());
    for name in [both("role"), both("forced")].concat() {
        assert_one_says(
            &preview.said(&name, "info"),
            &["deleted first", "`name`", "deleteBeforeReplace"],
        );
        assert_eq!(up.actions(&name), ["delete", "create"], "{name}");
        up.object(&name);
    }
    for name in [both("generated"), both("renamed"), both("disk")].concat() {
        assert_eq!(up.actions(&name), ["create", "delete"], "{name}");
        assert_eq!(up.calls(&name, "ReadResource").len(), 0, "{name}");
        up.object(&name);
    }
    for name in [both("disk"), both("edited")].concat() {
        assert_eq!(preview.said(&name, "info"), [""; 0], "{name}");
    }
}

#[test]
fn a_create_that_collides_where_we_are_not_asked_leaves_the_object_and_gives_the_remedy() {
    let case = Case::new("role", FRAMEWORK, named()).inputs(json!({"name": "app"}));
    let project =
        Project::new(vec![case.inputs(json!({"name": "app"})).step(
            json!({"properties": {"name": "app"}, "options": {"deleteBeforeReplace": true}}),
        )]);
    project.up();
    let replace = format!(
        "up --skip-preview --replace {}",
        urn("framework:index/role:Role", "framework_role")
    );
    let failed = project.try_run(&replace);
    assert!(!failed.status.success());
    assert_one_says(
        &failed.said("framework_role", "error"),
        &["already exists", "`deleteBeforeReplace: true`"],
    );
    assert_eq!(failed.object("framework_role")["name"], "app");
    project.step(2);
    assert_eq!(project.run(&replace).actions("framework_role"), ["delete", "create"]);
}

#[test]
fn what_refers_to_a_deleted_object_by_name_is_read_before_it_is_found_unchanged() {
    let child = json!({"id_from": "label", "attributes": {"label": "required string", "role": "required string"}});
    let project = Project::new(vec![
        Case::new("role", FRAMEWORK, named())
            .inputs(json!({"name": "app"}))
            .inputs(json!({"name": "app", "path": "/"})),
        Case::new("policy", FRAMEWORK, child)
            .inputs(json!({"label": "read", "role": "app"}))
            .options(json!({"dependsOn": ["${SDK_role}"]})),
    ]);
    project.up();
    // As the cloud would when it deletes the role.
    project.fixture().remove("framework_policy.read");
    project.step(1);
    let up = project.up();
    assert_eq!(up.actions("framework_policy"), ["create"]);
    assert_eq!(up.object("framework_policy")["role"], "app");
}

#[test]
fn harm_that_cannot_be_repaired_fails_the_run() {
    let parent = json!({"id_prefix": "net-2026-", "attributes": {"size": "required force_new int"}});
    let child = json!({"attributes": {"network": "required string", "serial": "computed string"}});
    let project = Project::new(vec![
        Case::new("net", FRAMEWORK, parent)
            .inputs(json!({"size": 1}))
            .inputs(json!({"size": 2})),
        Case::new("host", FRAMEWORK, child)
            .inputs(json!({"network": "${SDK_net.id}"}))
            .options(json!({"ignoreChanges": ["network"]})),
    ]);
    project.up();
    project.step(1);
    project
        .fixture()
        .set_faults(json!([{"on": "delete", "wait_for": "go"}]));
    let running = project
        .spawn(&["up", "--skip-preview"])
        .wait_until(|| !project.fixture().fired().is_empty());
    project.fixture().remove(&project.key("framework_host"));
    project.fixture().release("go");
    running
        .wait()
        .fails_with("object of 'framework_host'")
        .assert_says("pulumi up --refresh");
    let mended = project.run("up --skip-preview --refresh");
    assert_eq!(
        mended.object("framework_host")["network"],
        mended.object("framework_net")["id"]
    );
}

fn with_identity() -> Value {
    json!({"identity": {"attributes": {"id": {"type": "string", "required": true}}}, "attributes": {"size": "optional int"}})
}

#[test]
fn a_resource_that_becomes_a_get_keeps_its_object() {
    let project = Project::new(vec![
        Case::new("disk", FRAMEWORK, with_identity()).inputs(json!({"size": 1})),
    ]);
    let identity = json!({"id": project.up().id("framework_disk")}).to_string();
    project.program(json!({"resources": {
        "reader": {"type": "pulumi:providers:framework"},
        "framework_disk": {"type": "framework:Disk", "get": {"id": identity}, "options": {"provider": "${reader}"}},
    }}));
    let up = project.up();
    assert!(up.ops("framework_disk").contains(&"delete-replaced"), "{up}");
    assert_eq!(up.actions("framework_disk"), [""; 0]);
    assert_eq!(project.destroy().objects("framework_disk").len(), 1);
}

#[test]
fn a_destroy_that_runs_the_program_deletes_what_that_also_reads() {
    let project = Project::new(vec![Case::new("disk", FRAMEWORK, with_identity())]);
    project.program(json!({"resources": {
        "own": {"type": "pulumi:providers:framework"},
        "disk": {"type": "framework:Disk", "options": {"provider": "${own}"}},
        "view": {"type": "framework:Disk", "get": {"id": "${disk.id}"}, "options": {"provider": "${own}"}},
    }}));
    project.up();
    assert_eq!(
        project
            .run("destroy --skip-preview --run-program")
            .objects("framework_disk")
            .len(),
        0
    );
}

#[test]
fn an_import_that_is_respelt_along_with_a_new_release_keeps_its_object() {
    let importing = |text: &str| json!({"properties": {"size": 1}, "options": {"import": text}});
    let case = Case::new("disk", FRAMEWORK, with_identity()).release(with_identity());
    let project = Project::new(vec![
        case.step(importing(r#"{"id":"k"}"#)).step(importing(r#"{"id": "k"}"#)),
    ]);
    project.put_object("framework_disk", "k", json!({"id": "k", "size": 1}));
    project.up();
    project.release(1, &[]);
    project.step(1);
    let up = project.up();
    assert_one_says(
        &up.said("framework_disk", "warning"),
        &["`import` option", "not deleted"],
    );
    assert_eq!(up.object("framework_disk")["id"], "k");
}

#[test]
fn a_refresh_with_no_diff_of_its_own_does_not_answer_for_a_dependent() {
    let child = json!({"attributes": {"role": "required force_new string"}});
    let mut project = Project::new(vec![
        Case::new("role", FRAMEWORK, named())
            .inputs(json!({"name": "app"}))
            .inputs(json!({"name": "app", "path": "/"})),
        Case::new("user", FRAMEWORK, child).inputs(json!({"role": "${SDK_role.name}"})),
    ]);
    project.set_env("PULUMI_ENABLE_LEGACY_REFRESH_DIFF", "true");
    project.up();
    project.step(1);
    assert_eq!(
        project.run("up --skip-preview --refresh").actions("framework_user"),
        ["delete", "create"]
    );
}

#[test]
fn a_plugin_that_is_attached_to_again_forgets_the_last_run() {
    let id = json!({"type": "string", "computed": true});
    let plugin = Plugin::new(&json!({"sdk": "framework", "resources": {"fixture_disk": {"attributes": {"id": id}}}}));
    let disk = plugin.resource("fixture:index/disk:Disk", "disk");
    plugin.cancel().unwrap();
    assert!(disk.create(&json!({})).unwrap_err().message.contains("cancelled"));
    plugin.attach();
    plugin.configure(&json!({})).unwrap();
    let made = disk.create(&json!({})).unwrap();
    assert_eq!(plugin.fixture().cloud().len(), 1);
    disk.delete(&made).unwrap();
    assert_eq!(plugin.fixture().cloud().len(), 0);
}
