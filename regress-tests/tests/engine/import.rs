//! Objects that were made elsewhere: `pulumi import` and `get`.

use std::sync::LazyLock;

use fs_err as fs;
use serde_json::json;

use crate::support::*;

struct Run {
    imported: Scene,
    code: String,
    /// A preview of the generated code.
    previewed: Scene,
    /// An `up` of a program that only gets the objects, on an empty stack.
    got: Scene,
    /// A preview that gets an object which does not exist.
    missed: Scene,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let project = Project::new(vec![network()]);
    let mut resources = Vec::new();
    for (name, sdk) in both("network").iter().zip(BOTH) {
        let live = json!({
            "id": "net-1", "name": "prod", "mtu": 1500, "arn": "arn:net-1", "old_mode": "classic",
            "cidr": "10.0.0.0/16", "ipam_pool": "pool-1", "tags": {"cost_centre": "7"},
            "route": [{"next_hop": "a", "route_id": "r-1"}, {"next_hop": "b", "route_id": "r-2"}],
        });
        project.put_object(name, "net-1", live);
        resources.push(json!({"type": format!("{sdk}:index/network:Network"), "name": name, "id": "net-1"}));
    }
    let empty = project.export();
    project.write("import.json", json!({"resources": resources}).to_string());
    let imported = project.run("import --skip-preview --file=import.json --out=generated.txt");
    let code = fs::read_to_string(project.folder("project").join("generated.txt")).unwrap();
    project.write("Main.yaml", &code);
    let previewed = project.preview();

    project.import(&empty);
    project.step(0);
    let got = project.up();
    project.step(1);
    Run {
        imported,
        code,
        previewed,
        got,
        missed: project.try_run("preview"),
    }
});

fn network() -> Case {
    let either = |other| json!({"type": "string", "optional": true, "computed": true, "conflicts_with": [other]});
    let route = json!({"next_hop": "required string", "route_id": "computed string"});
    let resource = json!({
        "attributes": {
            "name": "required force_new string",
            "mtu": "optional int",
            "unset": "optional string",
            "arn": "computed string",
            "old_mode": "optional computed deprecated string",
            "cidr": either("ipam_pool"),
            "ipam_pool": either("cidr"),
            "tags": "optional map:string",
        },
        "blocks": {"route": {"nesting": "set", "attributes": route}},
    });
    // The YAML host sends no package reference with a `get`, so the engine cannot make a default provider for one.
    let program = json!({"resources": {"SDK": {"type": "pulumi:providers:SDK"}}, "outputs": {"SELF": "${SELF.arn}"}});
    Case::new("network", BOTH, resource)
        .program(program)
        .step(json!({"get": {"id": "net-1"}}))
        .step(json!({"get": {"id": "net-404"}}))
        .options(json!({"provider": "${SDK}"}))
}

#[test]
fn an_import_stores_the_whole_object_and_changes_nothing() {
    for name in &both("network") {
        RUN.imported.assert_op(name, "import");
        assert_eq!(RUN.imported.call(name, "ImportResourceState")["id"], "net-1");
        assert_eq!(RUN.imported.id(name), "net-1");
        assert_eq!(RUN.imported.outputs(name)["arn"], "arn:net-1");
        assert_eq!(RUN.imported.actions(name), [""; 0]);
    }
}

#[test]
fn generated_code_has_no_computed_deprecated_or_conflicting_inputs() {
    for name in &both("network") {
        let inputs = RUN.imported.inputs(name);
        assert_eq!((&inputs["name"], &inputs["mtu"]), (&json!("prod"), &json!(1500)));
        assert_eq!(
            sorted(&inputs["routes"]),
            [json!({"nextHop": "a"}), json!({"nextHop": "b"})]
        );
        assert!(
            inputs.get("cidr").is_none() || inputs.get("ipamPool").is_none(),
            "{inputs}"
        );
    }
    assert!(RUN.code.contains("cost_centre"), "{}", RUN.code);
    for property in ["arn", "routeId", "oldMode", "unset", "networkId", "__"] {
        assert!(!RUN.code.contains(property), "{property} is in {}", RUN.code);
    }
}

#[test]
fn generated_code_validates_and_previews_clean() {
    for name in &both("network") {
        assert_eq!(
            RUN.previewed.call(name, "ValidateResourceConfig")["config"]["name"],
            "prod"
        );
        RUN.previewed.assert_op(name, "same");
        assert_eq!(RUN.previewed.said(name, "warning"), [""; 0]);
    }
}

#[test]
fn get_reads_an_object_without_managing_it() {
    for name in &both("network") {
        RUN.got.assert_op(name, "read");
        assert_eq!(RUN.got.stack_output(name), "arn:net-1");
        assert_eq!(RUN.got.actions(name), [""; 0]);
    }
}

#[test]
fn get_says_when_there_is_no_such_object() {
    assert!(!RUN.missed.status.success(), "{}", RUN.missed);
    assert_one_says(&RUN.missed.messages("error"), &["net-404", "does not exist"]);
}
