//! Changing a package's flags or manifest under a stack that uses it.

use regress_tests::{Bridge, Fixture, Stack};
use serde_json::{Value, json};

use crate::support::assert_one_says;

fn spec() -> Value {
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let text = json!({"type": "string", "optional": true});
    let fixed = json!({"type": "string", "required": true, "force_new": true});
    json!({"sdk": "framework", "resources": {
        "fixture_disk": {"attributes": {"id": id, "label": text}},
        "fixture_host": {"attributes": {"id": id, "site": fixed}},
        "fixture_server": {
            "attributes": {"id": id, "zone": fixed},
            "moves_from": {"fixture_host": [{"op": "rename", "path": "site", "to": "zone"}]},
        },
        "fixture_stranger": {"attributes": {"id": id, "place": fixed}},
    }})
}

#[test]
fn a_type_that_the_package_leaves_out_can_still_be_imported_refreshed_and_deleted() {
    let stack = Stack::new();
    let host = json!({"type": "fixture:Host", "properties": {"site": "north"}});
    stack.add_fixture("1.0.0", &spec(), &["--include", "fixture_host"]);
    stack.program(json!({"resources": {"host": host}}));
    stack.up();

    stack.add_fixture("1.0.0", &spec(), &["--include", "fixture_host,fixture_disk"]);
    let object = json!({"version": 0, "attributes": {"id": "d1"}}).to_string();
    fs_err::write(stack.folder("fixture/cloud").join("fixture_disk.d1.json"), object).unwrap();
    let import = [
        "import",
        "fixture:index/disk:Disk",
        "disk",
        "d1",
        "--protect=false",
        "--skip-preview",
    ];
    assert_eq!(stack.deploy(&import).success().op("disk"), "import");

    stack.add_fixture("1.0.0", &spec(), &["--include", "fixture_host"]);
    stack.refresh().assert_no_changes();
    stack.up().assert_changes(&[("disk", "delete")]);
    assert_eq!(stack.fixture().cloud().len(), 1);
}

#[test]
fn a_type_that_a_manifest_renames_keeps_its_objects() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    let deploy_as = |name: &str, manifest: &str| {
        stack.write("causeway.toml", manifest);
        stack
            .package_add(&[Fixture::SOURCE, "1.0.0", "--manifest", "causeway.toml"])
            .success();
        stack.program(json!({"resources": {"disk": {"type": format!("fixture:{name}")}}}));
        stack.up()
    };
    deploy_as("Drive", "resources.fixture_disk.name = 'Drive'");
    let made = stack.fixture().cloud();
    deploy_as("Volume", "resources.fixture_disk.name = 'Volume'").assert_no_changes();
    // Another stack may still have the first name.
    let schema = stack.package_schema(&[Fixture::SOURCE, "1.0.0"]);
    let aliases = ["fixture:index/drive:Drive", "fixture:index/volume:Volume"].map(|token| json!({"type": token}));
    assert_eq!(
        schema["resources"]["fixture:index/disk:Disk"]["aliases"],
        json!(aliases)
    );
    deploy_as("Disk", "").assert_no_changes();
    assert_eq!(stack.fixture().cloud(), made);

    // With no SDK to tell of the old names, the object is at least not stranded.
    deploy_as("Drive", "resources.fixture_disk.name = 'Drive'");
    fs_err::remove_dir_all(stack.folder("project/sdks")).unwrap();
    deploy_as("Platter", "resources.fixture_disk.name = 'Platter'");
    stack.destroy();
    assert_eq!(stack.fixture().cloud().len(), 0);
}

#[test]
fn the_go_bridges_state_is_moved_from_the_type_that_it_has_the_outputs_of() {
    let mut stack = Stack::on(Bridge::Go);
    stack.add_fixture("1.0.0", &spec(), &[]);
    stack.program(json!({"resources": {"main": {"type": "fixture:Host", "properties": {"site": "north"}}}}));
    stack.up();
    stack.use_bridge(Bridge::StandIn);
    let alias = json!({"aliases": [{"type": "fixture:index/host:Host"}]});
    let retyped = |token: &str, properties: Value| {
        stack.program(json!({"resources": {"main": {"type": token, "properties": properties, "options": alias}}}));
    };
    retyped("fixture:Stranger", json!({"place": "north"}));
    stack.try_up().fails_with("cannot move");

    // A release that has dropped the old type cannot tell what the state was.
    let mut later = spec();
    later["resources"].as_object_mut().unwrap().remove("fixture_host");
    stack.add_fixture("2.0.0", &later, &[]);
    retyped("fixture:Server", json!({"zone": "north"}));
    stack.try_up().fails_with("does not say which type");

    stack.add_fixture("1.0.0", &spec(), &[]);
    stack.fixture().take_calls();
    let up = stack.up();
    assert_eq!(up.op("main"), "update");
    assert_one_says(&up.messages("info"), &["moved from `fixture_host`"]);
    assert_eq!(stack.fixture().calls_to("ApplyResourceChange"), [] as [Value; 0]);
    assert_eq!(stack.stored().outputs("main")["zone"], "north");
}
