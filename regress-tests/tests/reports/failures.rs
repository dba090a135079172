//! Operations that fail half-way, and processes that are killed.

use std::process::Command;
use std::time::{Duration, Instant};

use regress_tests::Output;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::go_bridge::*;
use crate::support::*;

/// State that comes with an error is saved, so that the next `up` makes no duplicate and `destroy` leaves nothing.
#[test]
fn gcp_2700() {
    on_go_bridge(
        [],
        Verdict::Fails {
            fault: "it drops the state that a failed update returns",
            evidence: "the stored nodes of sdkv2_updated\n  left: Number(1)",
        },
    );
    let case = |name| Case::new(name, BOTH, json!({"attributes": {"nodes": "required int"}}));
    let nodes = |count| json!({"nodes": count});
    let project = own_project(vec![
        case("updated").inputs(nodes(1)).inputs(nodes(2)),
        case("retried").absent().inputs(nodes(3)),
        case("abandoned").absent().absent().inputs(nodes(4)),
    ]);
    let fail =
        |action, count| json!({"on": action, "where": nodes(count), "after": true, "error": "nodes are not ready"});
    let assert_saved = |scene: &Scene, name: &str, count| {
        assert_one_says(&scene.said(name, "error"), &["nodes are not ready"]);
        assert_eq!(scene.object(name)["id"], scene.id(name));
        assert_eq!(scene.outputs(name)["nodes"], count, "the stored nodes of {name}");
    };
    project.up();

    project
        .fixture()
        .set_faults(json!([fail("update", 2), fail("create", 3)]));
    project.step(1);
    let failed = project.failing_up();
    both("updated").iter().for_each(|name| assert_saved(&failed, name, 2));
    both("retried").iter().for_each(|name| assert_saved(&failed, name, 3));

    project.fixture().set_faults(json!([fail("create", 4)]));
    project.step(2);
    let next = project.failing_up();
    both("abandoned").iter().for_each(|name| assert_saved(&next, name, 4));
    for name in &both("retried") {
        assert_eq!(next.actions(name), ["delete", "create"]);
    }
    for name in both("updated").iter().chain(&both("retried")) {
        assert_eq!(next.object(name)["id"], next.id(name));
        assert_eq!(next.state.resource(name)["initErrors"], Value::Null, "{name}");
    }

    let destroyed = project.destroy();
    ["updated", "retried", "abandoned"]
        .into_iter()
        .flat_map(both)
        .for_each(|name| destroyed.assert_gone(&name));
}

/// No provider is left running after `package add`, nor after the plugin is killed with no chance to clean up.
#[test]
fn bridge_3349() {
    on_go_bridge([], Verdict::Passes);
    let project = own_project(vec![Case::new("slow", FRAMEWORK, json!({}))]);
    let fixture = project.fixture();
    let pid = |line: &Value| Pid::from_raw(line["pid"].as_i64().unwrap().try_into().unwrap()).unwrap();
    assert_ends(pid(&fixture.calls_to("GetProviderSchema")[0]));

    fixture.set_faults(json!([{"on": "create", "block": true}]));
    let up = project
        .spawn(&["up", "--skip-preview"])
        .wait_until(|| !fixture.fired().is_empty());
    let provider = pid(&fixture.fired()[0]);
    let plugin = Pid::from_raw(process_field(provider, "ppid").parse().unwrap()).unwrap();
    let plugin_name = if is_causeway() {
        "causeway"
    } else {
        "terraform-provider"
    };
    assert!(process_field(plugin, "args").contains(&format!("pulumi-resource-{plugin_name}")));
    kill_process(plugin, Signal::KILL).unwrap();
    assert_ends(provider);
    assert!(!up.wait().status.success());
}

/// A column of `ps`; empty if there is no such process.
fn process_field(pid: Pid, field: &str) -> String {
    Output::of(Command::new("ps").args(["-o", &format!("{field}="), "-p", &pid.to_string()]))
        .stdout
        .trim()
        .into()
}

#[track_caller]
fn assert_ends(provider: Pid) {
    let start = Instant::now();
    // An orphan stays a zombie where nothing reaps it.
    while process_field(provider, "stat").starts_with(|state| state != 'Z') {
        if start.elapsed() > Duration::from_secs(60) {
            kill_process(provider, Signal::KILL).unwrap();
            panic!("the provider was left running");
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
