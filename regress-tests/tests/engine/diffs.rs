//! What a preview says has changed, and why.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::*;

struct Run {
    created: Scene,
    /// An `up` with another token, and with one resource changed so that the token is used.
    rotated: Scene,
    /// A preview of the third step, on the second release.
    proposed: Scene,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let mut cases = vec![machine(), flattened(), moved(), authorized()];
    cases.extend(firewalls());
    cases.extend(defaulted());
    let project = Project::new(cases);
    let use_token = |token| project.configure(json!({"sdkv2:apiToken": token, "framework:apiToken": token}));
    use_token("old-token");
    let created = project.up();
    use_token("new-token");
    project.step(1);
    let rotated = project.up();
    project.release(1, &[]);
    project.step(2);
    Run {
        created,
        rotated,
        proposed: project.preview(),
    }
});

/// A case whose inputs change at the third step.
fn edit(name: &str, sdks: &'static [&'static str], resource: Value, [old, new]: [Value; 2]) -> Case {
    Case::new(name, sdks, resource)
        .inputs(old.clone())
        .inputs(old)
        .inputs(new)
}

fn machine() -> Case {
    let resource = json!({
        "attributes": {
            "old_note": "optional string",
            "new_note": "optional string",
            "open_ports": "optional list:int",
            "tags": "optional map:string",
            "updated_at": "computed recompute string",
        },
        "blocks": {
            "data_disk": {"nesting": "list", "attributes": {"size_gb": "required int", "kind": "optional string"}},
        },
    });
    let disks = |size| json!([{"sizeGb": 1, "kind": "ssd"}, {"sizeGb": size, "kind": "hdd"}]);
    let old = json!({
        "oldNote": "x",
        "openPorts": [22, 80, 443],
        "dataDisks": disks(2),
        "tags": {"cost_centre": "1", "gone": "x", "kept": "x"},
    });
    let new = json!({
        "newNote": "x",
        "openPorts": [22, 81, 443],
        "dataDisks": disks(3),
        "tags": {"cost_centre": "2", "a.b/c": "x", "kept": "x"},
    });
    edit("machine", BOTH, resource, [old, new])
}

#[test]
fn a_diff_has_the_exact_paths_and_no_others() {
    for name in &both("machine") {
        let expected = [
            ("dataDisks[1].sizeGb", "update"),
            ("newNote", "add"),
            ("oldNote", "delete"),
            ("openPorts[1]", "update"),
            ("tags.cost_centre", "update"),
            ("tags.gone", "delete"),
            (r#"tags["a.b/c"]"#, "add"),
        ];
        RUN.proposed.assert_diff(name, &expected);
    }
}

fn flattened() -> Case {
    let block = json!({"nesting": "list", "max_items": 1, "attributes": {"max_age": "optional int"}});
    let resource = json!({"blocks": {"cache_policy": block, "log_policy": block}});
    let inputs = [
        json!({"cachePolicy": {"maxAge": 1}}),
        json!({"cachePolicy": {"maxAge": 2}, "logPolicy": {"maxAge": 1}}),
    ];
    edit("flattened", SDKV2, resource, inputs)
}

#[test]
fn a_block_of_one_item_has_no_index_in_its_path() {
    RUN.proposed.assert_diff(
        "sdkv2_flattened",
        &[("cachePolicy.maxAge", "update"), ("logPolicy", "add")],
    );
}

fn moved() -> Case {
    let resource = json!({"attributes": {"zone": "required force_new string", "label": "optional string"}});
    edit(
        "moved",
        BOTH,
        resource,
        [
            json!({"zone": "east", "label": "a"}),
            json!({"zone": "west", "label": "b"}),
        ],
    )
}

#[test]
fn only_the_cause_of_a_replacement_is_marked_so() {
    for name in &both("moved") {
        RUN.proposed.assert_op(name, "replace");
        RUN.proposed
            .assert_diff(name, &[("label", "update"), ("zone", "update-replace")]);
    }
}

fn firewalls() -> [Case; 4] {
    let resource = json!({
        "attributes": {"zones": "optional set:string"},
        "blocks": {"rule": {"nesting": "set", "attributes": {"port": "required int", "note": "optional string"}}},
    });
    let inputs = |ports: &[u16], zones: &[&str]| {
        let rules: Vec<_> = ports.iter().map(|port| json!({"port": port, "note": "open"})).collect();
        json!({"rules": rules, "zones": zones})
    };
    let case = |name, new| {
        edit(
            name,
            BOTH,
            resource.clone(),
            [inputs(&[443, 22, 80], &["c", "a", "b"]), new],
        )
    };
    [
        case("one_changed", inputs(&[443, 2222, 80], &["c", "a", "b"])),
        case("one_added", inputs(&[8080, 443, 22, 80], &["c", "z", "a", "b"])),
        case("one_removed", inputs(&[22, 80], &["c", "b"])),
        case("reordered", inputs(&[80, 443, 22], &["b", "c", "a"])),
    ]
}

#[test]
fn set_outputs_follow_the_order_of_the_inputs() {
    for name in &both("reordered") {
        let (inputs, outputs) = (RUN.created.inputs(name), RUN.created.outputs(name));
        assert_eq!(
            (&outputs["rules"], &outputs["zones"]),
            (&inputs["rules"], &inputs["zones"])
        );
    }
}

#[test]
fn a_changed_set_element_is_shown_alone() {
    both("one_changed")
        .iter()
        .for_each(|name| RUN.proposed.assert_diff(name, &[("rules[1].port", "update")]));
}

#[test]
fn an_added_or_removed_set_element_does_not_shift_the_others() {
    for (added, removed) in both("one_added").iter().zip(&both("one_removed")) {
        RUN.proposed
            .assert_diff(added, &[("rules[0]", "add"), ("zones[1]", "add")]);
        RUN.proposed
            .assert_diff(removed, &[("rules[0]", "delete"), ("zones[1]", "delete")]);
    }
}

#[test]
fn reordering_a_set_is_no_change() {
    both("reordered")
        .iter()
        .for_each(|name| RUN.proposed.assert_op(name, "same"));
}

fn defaulted() -> [Case; 3] {
    let tier = |default, force_new| {
        let attribute = json!({"type": "string", "optional": true, "default": default, "force_new": force_new});
        json!({"attributes": {"storage_tier": attribute}})
    };
    let engine = json!({"attributes": {"engine_build": "computed string", "label": "optional string"}});
    // From the third step on, as when the provider finds that a computed value must be worked out again.
    let recompute =
        json!({"on": "plan", "where": {"label": "A"}, "override": {"engine_build": unknown(), "label": "a"}});
    [
        Case::new("new_default", BOTH, tier("hot", false)).release(tier("cold", false)),
        Case::new("new_forcing_default", BOTH, tier("hot", true)).release(tier("cold", true)),
        edit(
            "recomputed",
            BOTH,
            engine,
            [json!({"label": "a"}), json!({"label": "A"})],
        )
        .fault(recompute),
    ]
}

#[test]
fn a_change_that_only_the_provider_plans_has_a_path_and_an_explanation() {
    for (case, op, path, kind) in [
        ("new_default", "update", "storageTier", "update"),
        ("new_forcing_default", "replace", "storageTier", "update-replace"),
        ("recomputed", "update", "engineBuild", "update"),
    ] {
        for name in &both(case) {
            RUN.proposed.assert_op(name, op);
            RUN.proposed.assert_diff(name, &[(path, kind)]);
            assert_one_says(&RUN.proposed.said(name, "info"), &["provider", path]);
        }
    }
}

#[test]
fn a_change_that_the_user_made_needs_no_explanation() {
    for name in both("machine").iter().chain(&both("moved")) {
        assert_eq!(RUN.proposed.said(name, "info"), [""; 0]);
    }
}

fn authorized() -> Case {
    Case::new("authorized", BOTH, json!({"attributes": {"size": "required int"}}))
        .spec(json!({"provider": {"attributes": {"api_token": "optional sensitive string"}}}))
        .inputs(json!({"size": 1}))
        .inputs(json!({"size": 2}))
}

#[test]
fn rotated_credentials_take_effect_and_replace_nothing() {
    RUN.rotated
        .assert_changes(&[("sdkv2_authorized", "update"), ("framework_authorized", "update")]);
    for name in &both("authorized") {
        for (scene, token) in [(&RUN.created, "old-token"), (&RUN.rotated, "new-token")] {
            assert_eq!(scene.configuration_for(scene.apply(name))["config"]["api_token"], token);
        }
    }
}
