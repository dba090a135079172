//! An alias from one resource type to another moves the state.

use std::sync::LazyLock;

use regress_tests::cross::assert_same_requests;
use regress_tests::{Bridge, Stack, Tofu};
use serde_json::{Value, json};

use crate::support::*;
use crate::{FRAMEWORKS, names, serving};

const MOVE: &str = "MoveResourceState";

/// The resource `SDK_WORD` goes from the type of that name to `SDK_new_WORD`, with `inputs`.
fn moving(word: &str, sdks: &'static [&'static str], inputs: Value, adjust: impl Fn(&mut Value, &mut Value)) -> Case {
    let mut old = json!({
        "version": 2,
        "private": {"create": "from-create"},
        "attributes": {
            "size": "required force_new string",
            "note": "optional string",
            "key": {"type": "string", "computed": true, "sensitive": true, "value": "hush-key"},
            "serial": {"type": "number", "computed": true, "value": {"$number": "2961068737224365485"}},
        },
    });
    let rename = |from, to| json!({"op": "rename", "path": from, "to": to});
    let mut new = json!({
        "version": 1,
        "private": {"move": "from-move"},
        "moves_from": {"SELF": [rename("size", "tier"), rename("key", "access_key")]},
        "attributes": {
            "id": "computed use_state_for_unknown string",
            "tier": "required force_new string",
            "note": "optional string",
            "access_key": "computed sensitive use_state_for_unknown string",
            "serial": "computed use_state_for_unknown number",
        },
    });
    adjust(&mut old, &mut new);
    let class = word[..1].to_uppercase() + &word[1..];
    let options = json!({"aliases": [{"type": format!("SDK:index/{word}:{class}")}]});
    Case::new(word, sdks, old)
        .spec(json!({"resources": {format!("SDK_new_{word}"): new}}))
        .inputs(json!({"size": "small"}))
        .step(json!({"type": format!("SDK:New{class}"), "properties": inputs, "options": options}))
}

fn edited() -> Case {
    moving(
        "edited",
        FRAMEWORKS,
        json!({"tier": "small", "note": "moved"}),
        |_, _| {},
    )
}

fn identified() -> Case {
    moving(
        "identified",
        FRAMEWORKS,
        json!({"tier": "small", "note": "moved"}),
        |old, new| {
            old["identity"] = json!({"version": 3, "attributes": {"id": "required string"}});
            new["identity"] = json!({"attributes": {"handle": {"type": "string", "required": true, "copy_of": "id"}}});
        },
    )
}

/// It moves from the SDKv2 package to the Framework's.
fn emigrant() -> [Case; 2] {
    let options = json!({"aliases": [{"type": "sdkv2:index/emigrant:Emigrant"}]});
    let old = Case::new(
        "emigrant",
        SDKV2,
        json!({"attributes": {"size": "required force_new string"}}),
    )
    .inputs(json!({"size": "small"}))
    .step(json!({"type": "framework:Immigrant", "properties": {"tier": "small"}, "options": options}));
    let new = json!({
        "attributes": {"tier": "required force_new string"},
        "moves_from": {"sdkv2_emigrant": [{"op": "rename", "path": "size", "to": "tier"}]},
    });
    [old, Case::new("immigrant", FRAMEWORK, new).absent()]
}

static LIFE: LazyLock<Life> = LazyLock::new(|| {
    let unchanged = moving("unchanged", FRAMEWORKS, json!({"tier": "small"}), |_, _| {});
    let resized = moving("resized", FRAMEWORKS, json!({"tier": "large"}), |_, _| {});
    let sparse = moving("sparse", FRAMEWORKS, json!({"tier": "small"}), |_, _| {});
    let project = Project::new(
        [
            vec![unchanged, edited(), identified(), resized, sparse],
            emigrant().into(),
        ]
        .concat(),
    );
    let forget = |(_, new)| json!({"on": "move", "type": new, "override": {"tier": null}});
    project.fixture().set_faults(types("sparse").map(forget).collect());
    Life::of(&project)
});

/// The old type and the new one of a case, on each protocol.
fn types(word: &str) -> impl Iterator<Item = (String, String)> {
    names(FRAMEWORKS, word)
        .into_iter()
        .zip(names(FRAMEWORKS, &format!("new_{word}")))
}

#[test]
#[ignore = "slow"]
fn a_moved_object_is_read_once_in_a_run() {
    for (_, new) in ["unchanged", "edited", "resized"].into_iter().flat_map(types) {
        assert_eq!(LIFE.changed.calls(&new, "ReadResource").len(), 1, "{new}");
    }
}

#[test]
#[ignore = "slow"]
fn a_move_applies_nothing_and_is_made_once() {
    for (old, new) in types("unchanged") {
        assert_eq!(LIFE.changed.call(&new, MOVE)["source_type"], old);
        assert_eq!(
            [LIFE.changed.actions(&old), LIFE.changed.actions(&new)].concat(),
            [""; 0]
        );
        assert_eq!(LIFE.changed.id(&old), LIFE.created.id(&old));
        let outputs = LIFE.changed.outputs(&old);
        assert!(
            outputs["tier"] == "small" && outputs["size"].is_null() && is_secret(&outputs["accessKey"]),
            "{outputs}"
        );
        // The alias stays in the program.
        LIFE.assert_settles(&old);
        assert!(LIFE.resettled.calls(&new, MOVE).is_empty());

        let delete = LIFE.destroyed.apply(&new);
        assert_eq!(delete["prior"]["serial"], number("2961068737224365485"));
        assert_eq!(
            delete["private"], r#"{"fixture":"ImZyb20tbW92ZSI="}"#,
            "the private state is the move's"
        );
        LIFE.destroyed.assert_gone(&old);
    }
    LIFE.scenes().iter().for_each(|scene| scene.assert_hides("hush-key"));
}

#[test]
#[ignore = "slow"]
fn a_move_may_come_with_an_update() {
    for (old, new) in types("edited") {
        assert_eq!(LIFE.proposed.step(&old).diff["note"], "add");
        assert_eq!(LIFE.changed.actions(&new), ["update"]);
        assert_eq!(LIFE.changed.id(&old), LIFE.created.id(&old));
        LIFE.assert_settles(&old);
    }
}

#[test]
#[ignore = "slow"]
fn a_move_that_comes_with_a_replacement_deletes_the_old_object() {
    for (old, new) in types("resized") {
        LIFE.changed.assert_op(&old, "replace");
        assert!(LIFE.changed.objects(&old).is_empty());
        assert_eq!(LIFE.changed.object(&new)["tier"], "large");
        LIFE.assert_settles(&old);
    }
}

#[test]
#[ignore = "slow"]
fn what_a_mover_leaves_out_is_read_and_replaces_nothing() {
    for (old, new) in types("sparse") {
        assert!(LIFE.changed.call(&new, "ReadResource")["current"]["tier"].is_null());
        LIFE.proposed.assert_op(&old, "update");
        assert_eq!(LIFE.changed.actions(&new), [""; 0]);
        assert_eq!(LIFE.changed.outputs(&old)["tier"], "small");
    }
}

#[test]
#[ignore = "slow"]
fn a_move_may_cross_to_another_package() {
    let (old, new) = ("sdkv2_emigrant", "framework_immigrant");
    LIFE.changed.assert_op(old, "update");
    assert_eq!([LIFE.changed.actions(old), LIFE.changed.actions(new)].concat(), [""; 0]);
    assert_eq!(
        (LIFE.changed.id(old), &LIFE.changed.outputs(old)["tier"]),
        (LIFE.created.id(old), &json!("small"))
    );
    LIFE.assert_settles(old);
    LIFE.destroyed.assert_gone(old);
}

#[test]
#[ignore = "slow"]
fn the_requests_are_opentofus_and_with_an_identity_terraforms() {
    let runs = [
        ("edited", edited(), Tofu::new as fn() -> Tofu),
        ("identified", identified(), Tofu::terraform),
    ];
    for (word, case, client) in runs {
        for (sdk, (old, new)) in FRAMEWORKS.iter().zip(types(word)) {
            let tofu = serving(&case, sdk, client());
            tofu.config(json!({"resource": {&old: {"it": {"provider": "fixture", "size": "small"}}}}));
            tofu.apply(&[]);
            tofu.config(json!({
                "resource": {&new: {"it": {"provider": "fixture", "tier": "small", "note": "moved"}}},
                "moved": [{"from": format!("{old}.it"), "to": format!("{new}.it")}],
            }));
            tofu.apply(&[]);
            let mut log = tofu.fixture().calls();
            // OpenTofu 1.11 sends the type's first word where the protocol, and Terraform, have an address.
            for call in log
                .iter_mut()
                .filter(|call| word == "edited" && call["source_provider"] == *sdk)
            {
                call["source_provider"] = json!("registry.opentofu.org/causeway/fixture");
            }
            assert_same_requests(
                &new,
                &[MOVE, "ReadResource", "PlanResourceChange", "ApplyResourceChange"],
                &log,
                &LIFE.changed.log,
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_provider_that_cannot_move_it_says_so_and_nothing_changes() {
    let no_mover = |_: &mut Value, new: &mut Value| drop(new.as_object_mut().unwrap().remove("moves_from"));
    let inputs = || json!({"tier": "small"});
    let legacy = moving("legacy", SDKV2, inputs(), |old, new| {
        *old = json!({"attributes": {"size": "required string"}});
        *new = json!({"attributes": {"tier": "required string"}});
    });
    let project = Project::new(vec![moving("stuck", FRAMEWORKS, inputs(), no_mover), legacy]);
    let created = project.up();
    project.step(1);
    let stuck = types("stuck").map(|(old, new)| (old, new, "Unable to Move Resource State"));
    let cases: Vec<_> = stuck
        .chain([("sdkv2_legacy".into(), "sdkv2_new_legacy".into(), "cannot move")])
        .collect();
    for (old, new, cause) in &cases {
        // An error in one diff ends the run, so each resource has its own.
        let failed = project.try_run(&format!("up --skip-preview --target=**::{old}"));
        assert!(!failed.status.success(), "{failed}");
        assert_one_says(&failed.messages("error"), &[old, new, cause, "alias"]);
        assert!(failed.log.iter().all(|call| call["rpc"] != "ApplyResourceChange"));
    }
    project.step(0);
    let restored = project.up();
    restored.assert_no_changes();
    cases
        .iter()
        .for_each(|(old, ..)| assert_eq!(restored.id(old), created.id(old)));
}

#[test]
#[ignore = "slow"]
fn the_go_bridges_state_is_moved_before_and_after_a_refresh() {
    let case = moving("cluster", FRAMEWORK, json!({}), |old, _| old["version"] = json!(0));
    let spec = case
        .spec_for("framework", 0)
        .to_string()
        .replace("framework_", "fixture_");
    let mut stack = Stack::on(Bridge::Go);
    stack.add_fixture("1.0.0", &serde_json::from_str(&spec).unwrap(), &[]);
    let old = json!({"resources": {"it": {"type": "fixture:Cluster", "properties": {"size": "small"}}}});
    let options = json!({"aliases": [{"type": "fixture:index/cluster:Cluster"}]});
    let new = json!({"type": "fixture:NewCluster", "properties": {"tier": "small"}, "options": options});
    let new = json!({"resources": {"it": new}});
    stack.program(old.clone());
    stack.up();
    stack.use_bridge(Bridge::StandIn);
    stack.program(new.clone());
    assert_one_says(&stack.preview().messages("info"), &["moved from `fixture_cluster`"]);

    stack.program(old);
    stack.refresh();
    stack.program(new);
    stack.preview().assert_changes(&[("it", "update")]);
}
