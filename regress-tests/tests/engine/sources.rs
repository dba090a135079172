//! How the plugin and the provider are found.

use fs_err as fs;
use regress_tests::tools::{self, CAUSEWAY_VERSION, GO_BRIDGE_VERSION};
use regress_tests::{Bridge, Stack};
use serde_json::json;

use crate::support::masked;

#[test]
fn install_puts_the_plugin_where_pulumi_finds_it() {
    // Making a stack has installed it once already.
    let stack = Stack::new();
    let folder = format!("plugins/resource-causeway-v{CAUSEWAY_VERSION}");
    stack.causeway(&["install"]).success().assert_says(&folder);
    let plugins = stack.pulumi(&["plugin", "ls", "--json"]).json();
    assert_eq!(
        (&plugins[0]["name"], &plugins[0]["version"]),
        (&json!("causeway"), &json!(CAUSEWAY_VERSION))
    );
}

#[test]
fn a_local_binary_is_a_source_until_it_goes_missing() {
    let stack = Stack::new();
    let source = "./bin/terraform-provider-random_v3.9.0";
    stack
        .package_add(&[source])
        .fails_with(source)
        .assert_says("no such file");

    let binary = stack.folder("project/bin").join("terraform-provider-random_v3.9.0");
    fs::os::unix::fs::symlink(tools::published("random", "3.9.0"), &binary).unwrap();
    stack.package_add(&[source]).success();
    stack.program(json!({"resources": {"pet": {"type": "random:Pet"}}}));
    stack.up().assert_changes(&[("pet", "create")]);
    let created = stack.stored();
    assert_eq!(created.resource("default_3_9_0")["type"], "pulumi:providers:random");

    fs::remove_file(binary).unwrap();
    stack
        .deploy(&["destroy", "--skip-preview"])
        .fails_with(source)
        .assert_says("no such file");
    assert_eq!(masked(stack.stored().resource("pet")), masked(created.resource("pet")));
}

#[test]
fn a_provider_on_protocol_4_is_refused_with_the_remedy() {
    let stack = Stack::new();
    stack.put_published("random", "1.3.1");
    stack
        .package_add(&["hashicorp/random", "1.3.1"])
        .fails_with("protocol 4")
        .assert_says("newer release");
}

#[test]
fn under_the_go_bridges_file_name_it_takes_over_that_bridges_stack() {
    let mut stack = Stack::on(Bridge::Go);
    stack.add_published("time", "0.14.0");
    let program = |days| json!({"resources": {"due": {"type": "time:Offset", "properties": {"offsetDays": days}}}});
    stack.program(program(1));
    stack.up();
    // A package with functions has one more key in our parameter.
    let (before, package) = (stack.stored(), ["hashicorp/time", "0.14.0", "--include=time_offset"]);
    let parameterization = stack.package_schema(&package)["parameterization"].take();
    assert_eq!(
        parameterization["baseProvider"],
        json!({"name": "terraform-provider", "version": GO_BRIDGE_VERSION})
    );

    stack.use_bridge(Bridge::StandIn);
    assert_eq!(stack.package_schema(&package)["parameterization"], parameterization);
    stack.preview().assert_no_changes();
    stack.program(program(2));
    stack.up().assert_changes(&[("due", "update")]);
    let outputs = stack.stored().outputs("due");
    assert_eq!(outputs["baseRfc3339"], before.outputs("due")["baseRfc3339"]);
    assert_eq!(outputs["__causeway"]["type"], "time_offset");
    assert!(outputs.get("__pulumi_raw_state_delta").is_none(), "{outputs}");
}
