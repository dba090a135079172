//! The life of a resource on the real engine, with nothing in the test that Linux, macOS or Windows lacks.

use std::process::Command;

use fs_err as fs;
use regress_tests::registry::{Release, archive, platform};
use regress_tests::{Fixture, Output, Stack, eventually, tools};
use serde_json::{Value, json};

#[test]
fn a_provider_is_installed_and_its_resource_lives_and_ends() {
    let mut stack = Stack::new();
    use_mirror(&mut stack);
    stack.causeway(&["add", Fixture::SOURCE, "1.0.0"]).success();
    stack
        .causeway(&["types", "fixture"])
        .success()
        .assert_says("fixture:Server");

    for (size, operation) in [(1, "create"), (2, "update")] {
        stack.program(json!({"resources": {"web": {"type": "fixture:Server", "properties": {"size": size}}}}));
        assert_eq!(stack.up().op("web"), operation);
        let objects: Vec<_> = stack.fixture().cloud().into_values().collect();
        assert_eq!(objects.len(), 1);
        assert_eq!(objects[0]["size"], size);
    }
    stack.refresh();
    stack.preview().assert_no_changes();
    stack.destroy().assert_changes(&[("web", "delete")]);
    assert!(stack.fixture().cloud().is_empty());

    for call in stack.fixture().calls_to("ApplyResourceChange") {
        eventually("the provider has ended", || !is_running_provider(&call["pid"]));
    }
    let pruned = stack.causeway(&["cache", "prune", Fixture::SOURCE]).success();
    pruned.assert_says("1 package");
}

/// Has the fixture come as an archive from a folder, since only on Linux can a variable make a CA trusted.
fn use_mirror(stack: &mut Stack) {
    let attributes = json!({
        "id": {"type": "string", "computed": true, "use_state_for_unknown": true},
        "size": {"type": "int", "required": true},
    });
    let spec = json!({"sdk": "framework", "resources": {"fixture_server": {"attributes": attributes}}}).to_string();
    let binary = fs::read(tools::fixture()).unwrap();
    let name = tools::executable("terraform-provider-fixture_v1.0.0");
    let release = Release {
        address: format!("registry.opentofu.org/{}", Fixture::SOURCE),
        version: "1.0.0".into(),
        archives: Vec::new(),
    };
    let folder = stack.folder(format!("mirror/{}", release.address));
    let files = archive(&[(&name, &binary), ("fixture.json", spec.as_bytes())]);
    fs::write(folder.join(release.file_name(&platform())), files).unwrap();

    let path = json!(stack.folder("mirror"));
    let config = format!("provider_installation {{\n  filesystem_mirror {{\n    path = {path}\n  }}\n}}\n");
    let config = stack.write("tofurc", config);
    stack.set_env("TF_CLI_CONFIG_FILE", config);
}

fn is_running_provider(id: &Value) -> bool {
    let listed = if cfg!(windows) {
        Output::of(Command::new("tasklist").args(["/FI", &format!("PID eq {id}")])).success()
    } else {
        Output::of(Command::new("ps").args(["-ww", "-o", "args=", "-p", &id.to_string()]))
    };
    listed.stdout.contains("terraform-provider")
}
