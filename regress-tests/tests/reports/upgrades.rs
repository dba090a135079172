//! State that an earlier release of the provider wrote.

use std::sync::LazyLock;

use regress_tests::{State, Tofu, exact};
use serde_json::{Value, json};

use crate::go_bridge::*;
use crate::support::*;

struct Run {
    created: Scene,
    /// `preview --refresh`, on the second release like all that follow.
    previewed: Scene,
    upgraded: Scene,
    /// `refresh --run-program`.
    refreshed: Scene,
    settled: Scene,
    /// An `up` on the third release, between two states.
    downgraded: (State, Scene, State),
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let mut cases = vec![
        port(),
        protection(),
        lifecycle(),
        once(),
        reset(),
        password(),
        added_list(),
    ];
    cases.extend([markers(), hooks(), workers(), limits()].into_iter().flatten());
    cases.extend(matrix_cases());
    let project = shared_project(cases);
    let created = project.up();
    let mut state = created.state.clone();
    for name in both("unmarked").iter().filter(|name| project.has(name)) {
        state.resource_mut(name)["outputs"]
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !key.starts_with("__"));
    }
    project.import(&state);
    project.release(1, &[]);
    project.step(1);
    let (previewed, upgraded) = (project.run("preview --refresh"), project.up());
    let (refreshed, settled) = (project.run("refresh --skip-preview --run-program"), project.preview());
    project.release(2, &[]);
    let downgraded = (
        project.export_with_secrets(),
        project.try_run("up --skip-preview"),
        project.export_with_secrets(),
    );
    Run {
        created,
        previewed,
        upgraded,
        refreshed,
        settled,
        downgraded,
    }
});

/// Asserts that the move to the second release changed nothing, then or after a refresh.
#[track_caller]
fn assert_no_diff(name: &str) {
    for scene in [&RUN.previewed, &RUN.upgraded, &RUN.settled] {
        scene.assert_op(name, "same");
    }
}

/// Asserts that the move changed no object, and stored its new outputs by an update that applied nothing.
#[track_caller]
fn assert_only_stored(name: &str) {
    // Such an update is Causeway's own way. Another bridge is right to show no change.
    if !is_causeway() {
        return assert_no_diff(name);
    }
    RUN.previewed.assert_op(name, "update");
    assert_eq!(
        (RUN.upgraded.op(name), RUN.upgraded.actions(name)),
        ("update", vec![]),
        "{name}"
    );
    RUN.settled.assert_op(name, "same");
}

fn port() -> Case {
    let upgraders = json!({"0": [{"op": "to_number", "path": "port"}]});
    Case::new("port", BOTH, json!({"attributes": {"port": "required string"}}))
        .inputs(json!({"port": "80"}))
        .release(json!({"version": 1, "upgraders": upgraders, "attributes": {"port": "required int"}}))
        .inputs(json!({"port": 80}))
}

/// Old state is not decoded by the new schema on its way to the upgrader.
#[test]
fn bridge_1667() {
    on_go_bridge([port()], Verdict::Passes);
    for name in &both("port") {
        assert_eq!(
            RUN.upgraded.upgraded_from(name),
            (0, json!({"id": RUN.created.id(name), "port": "80"}))
        );
        assert_only_stored(name);
    }
}

fn protection() -> Case {
    let old = json!({"blocks_creations": "optional bool", "push_restrictions": "optional set:string"});
    let new = json!({"blocks_creations": "optional bool", "push_allowances": "optional set:string"});
    let upgrader = json!([
        {"op": "require", "path": "blocks_creations", "value": true},
        {"op": "rename", "path": "blocks_creations", "to": "restrict_pushes.blocks_creations"},
        {"op": "rename", "path": "push_restrictions", "to": "restrict_pushes.push_allowances"},
        {"op": "wrap", "path": "restrict_pushes"},
    ]);
    let block = json!({"nesting": "list", "force_new": true, "attributes": new});
    Case::new("protection", BOTH, json!({"version": 1, "attributes": old}))
        .inputs(json!({"blocksCreations": true, "pushRestrictions": ["admins"]}))
        .release(json!({"version": 2, "upgraders": {"1": upgrader}, "blocks": {"restrict_pushes": block}}))
        .inputs(json!({"restrictPushes": [{"blocksCreations": true, "pushAllowances": ["admins"]}]}))
}

/// Attributes that the new schema lacks still reach the upgrader, which reads them.
#[test]
fn github_586() {
    on_go_bridge([protection()], Verdict::Passes);
    for name in &both("protection") {
        let old = json!({"id": RUN.created.id(name), "blocks_creations": true, "push_restrictions": ["admins"]});
        assert_eq!(RUN.upgraded.upgraded_from(name), (1, old));
        assert_only_stored(name);
    }
}

fn lifecycle() -> Case {
    let rule = |size| {
        let filter = json!({"nesting": "list", "max_items": 1, "attributes": {"size": size}});
        json!({"rule": {"nesting": "list", "attributes": {"prefix": "required string"}, "blocks": {"filter": filter}}})
    };
    let upgraders = json!({"0": [{"op": "to_number", "path": "rule.filter.size"}]});
    Case::new("lifecycle", SDKV2, json!({"blocks": rule("optional string")}))
        // What the real provider's Read left there.
        .fault(json!({"on": "create", "override": {"rule.filter.size": ""}}))
        .inputs(json!({"rules": [{"prefix": "logs", "filter": {}}]}))
        .release(json!({"version": 1, "upgraders": upgraders, "blocks": rule("optional int")}))
}

/// A stored `""` reaches the upgrader untouched, though the attribute is now a number.
#[test]
fn aws_5222() {
    on_go_bridge([lifecycle()], Verdict::Passes);
    let name = "sdkv2_lifecycle";
    let (version, state) = RUN.upgraded.upgraded_from(name);
    assert_eq!(
        (version, &state["rule"]),
        (0, &json!([{"prefix": "logs", "filter": [{"size": ""}]}]))
    );
    assert_only_stored(name);
}

fn markers() -> Vec<Case> {
    let upgraders = json!({"0": [{"op": "rename", "path": "old_label", "to": "label"}]});
    let case = |name| {
        Case::new(name, BOTH, json!({"attributes": {"old_label": "required string"}}))
            .inputs(json!({"oldLabel": "a"}))
            .release(json!({"version": 1, "upgraders": upgraders, "attributes": {"label": "required string"}}))
            .inputs(json!({"label": "a"}))
    };
    vec![case("marked"), case("unmarked")]
}

/// The upgrader from version 0 runs, also for state that has no version marker.
#[test]
fn bridge_2039() {
    on_go_bridge(
        markers(),
        Verdict::Fails {
            fault: "from state with no hidden fields, the upgrader gets version 0 but not the old attribute",
            evidence: "sdkv2_unmarked\n  left: (0, Null)",
        },
    );
    for name in both("marked").iter().chain(&both("unmarked")) {
        let (version, state) = RUN.upgraded.upgraded_from(name);
        assert_eq!((version, &state["old_label"]), (0, &json!("a")), "{name}");
        assert_only_stored(name);
    }
}

fn hooks() -> Vec<Case> {
    let attributes = json!({"url": "required string"});
    let upgraders = json!({"0": [{"op": "replace", "path": "id", "from": "webhooks", "to": "webHooks"}]});
    let case = |name| {
        Case::new(name, BOTH, json!({"id_prefix": "/webhooks/", "attributes": attributes}))
            .inputs(json!({"url": "a"}))
            .release(json!({"version": 1, "upgraders": upgraders, "attributes": attributes}))
    };
    vec![case("read_hook"), case("updated_hook").inputs(json!({"url": "b"}))]
}

/// Once the upgrader has rewritten `id`, every call gets that and not the ID that Pulumi stored.
#[test]
fn bridge_923() {
    on_go_bridge(hooks(), Verdict::Passes);
    let new_id = |name| RUN.created.id(name).replace("webhooks", "webHooks");
    let (read, updated) = (both("read_hook"), both("updated_hook"));
    for (read, updated) in read.iter().zip(&updated) {
        assert_eq!(RUN.upgraded.apply(updated)["prior"]["id"], new_id(updated));
        for name in [read, updated] {
            assert_eq!(RUN.refreshed.call(name, "ReadResource")["current"]["id"], new_id(name));
            assert_eq!(RUN.settled.plan(name)["prior"]["id"], new_id(name));
            RUN.settled.assert_op(name, "same");
        }
    }
}

/// Each kind of schema change, at the same and a raised version, with inputs changed and not.
/// Gives the type's name, the case and its two configs for OpenTofu.
fn matrix() -> Vec<(String, Case, [Value; 2])> {
    let attribute = |name: &str, words| json!({"attributes": {name: words}});
    let block = |limit| {
        json!({
            "blocks": {"rule": {"nesting": "list", "max_items": limit, "attributes": {"key": "optional string"}}},
        })
    };
    let (one, list, rule) = (
        json!({"rule": {"key": "a"}}),
        json!({"rules": [{"key": "a"}]}),
        json!({"rule": [{"key": "a"}]}),
    );
    let (renamed, retyped) = (
        [json!({"old": "a"}), json!({"new": "a"})],
        [json!({"port": "80"}), json!({"port": 80})],
    );
    let changes = [
        (
            "rename",
            [attribute("old", "optional string"), attribute("new", "optional string")],
            json!([{"op": "rename", "path": "old", "to": "new"}]),
            (renamed.clone(), renamed),
        ),
        (
            "retype",
            [attribute("port", "optional string"), attribute("port", "optional int")],
            json!([{"op": "to_number", "path": "port"}]),
            (retyped.clone(), retyped),
        ),
        (
            "limit",
            [block(0), block(1)],
            json!([]),
            ([list.clone(), one.clone()], [rule.clone(), rule.clone()]),
        ),
        (
            "unlimit",
            [block(1), block(0)],
            json!([]),
            ([one, list], [rule.clone(), rule]),
        ),
    ];
    let mut matrix = Vec::new();
    for (change, releases, upgrader, (inputs, configs)) in changes {
        for (version, label) in [(0, "kept"), (0, "edited"), (1, "kept"), (1, "edited")] {
            let (mut releases, mut inputs, mut configs) = (releases.clone(), inputs.clone(), configs.clone());
            for (index, label) in ["kept", label].into_iter().enumerate() {
                releases[index]["attributes"]["label"] = json!("required string");
                (inputs[index]["label"], configs[index]["label"]) = (json!(label), json!(label));
            }
            let ([old, mut new], [first, second]) = (releases, inputs);
            (new["version"], new["upgraders"]) = (json!(version), json!({"0": upgrader}));
            let name = format!("{change}_v{version}_{label}");
            let case = Case::new(&name, SDKV2, old).inputs(first).release(new).inputs(second);
            matrix.push((format!("sdkv2_{name}"), case, configs));
        }
    }
    matrix
}

fn matrix_cases() -> Vec<Case> {
    matrix().into_iter().map(|(_, case, _)| case).collect()
}

/// The upgrader gets the same version and raw state as it does from OpenTofu, and the same plan follows.
#[test]
fn bridge_1998() {
    on_go_bridge(
        matrix_cases(),
        Verdict::Fails {
            fault: "at an equal version it sends a removed attribute, which OpenTofu drops",
            evidence: "sdkv2_rename_v0_kept\n  left: (0, Object {",
        },
    );
    let (tofu, matrix) = (Tofu::new(), matrix());
    let move_to = |release: usize| {
        let (mut spec, mut config) = (json!({"sdk": "sdkv2"}), json!({}));
        for (name, case, configs) in &matrix {
            spec["resources"][name] = case.spec_for("sdkv2", release)["resources"][name].take();
            config["resource"][name]["it"] = configs[release].clone();
            config["resource"][name]["it"]["provider"] = json!("fixture");
        }
        tofu.config(config);
        tofu.add_fixture(&format!("{}.0.0", release + 1), &spec);
    };
    move_to(0);
    tofu.apply(&[]);
    move_to(1);
    tofu.fixture().take_calls();
    let plan = tofu.plan(&["-refresh=false"]);
    let calls = tofu.fixture().calls_to("UpgradeResourceState");
    for (name, ..) in &matrix {
        let call = calls.iter().find(|call| call["type"] == *name).unwrap();
        let theirs = (
            call["version"].as_u64().unwrap(),
            exact::parse(call["raw_state"].as_str().unwrap()),
        );
        assert_eq!(RUN.upgraded.upgraded_from(name), theirs, "{name}");
        let only_stored = RUN.upgraded.op(name) == "update" && RUN.upgraded.actions(name).is_empty();
        assert_eq!(
            if only_stored { "same" } else { RUN.upgraded.op(name) },
            plan[&format!("{name}.it")],
            "{name}"
        );
    }
}

fn once() -> Case {
    let attributes = json!({"label": "required string", "path": {"type": "string", "computed": true, "value": "/a"}});
    // Run twice on the same state, this would show.
    let upgraders = json!({"0": [{"op": "replace", "path": "path", "from": "/a", "to": "/v1/a"}]});
    Case::new("once", BOTH, json!({"attributes": attributes}))
        .inputs(json!({"label": "a"}))
        .release(json!({"version": 1, "upgraders": upgraders, "attributes": attributes}))
}

/// An `up` with unchanged inputs stores the upgraded state, and no call upgrades what was upgraded before.
#[test]
fn bridge_3008() {
    on_go_bridge([once()], Verdict::Passes);
    for name in &both("once") {
        assert_only_stored(name);
        RUN.refreshed.assert_op(name, "same");
        let stored = |scene: &Scene| {
            let (version, mut state) = scene.upgraded_from(name);
            (version, state["path"].take())
        };
        assert_eq!(stored(&RUN.upgraded), (0, json!("/a")));
        assert_eq!(RUN.refreshed.call(name, "ReadResource")["current"]["path"], "/v1/a");
        assert_eq!(stored(&RUN.settled), (1, json!("/v1/a")));
    }
}

fn reset() -> Case {
    let at = |version| json!({"version": version, "attributes": {"label": "optional string"}});
    // This SDK would take the newer state without a word.
    Case::new("reset", SDKV2, at(2)).release(at(2)).release(at(1))
}

/// State from a newer schema version is refused, and left as it is.
#[test]
fn bridge_3009() {
    on_go_bridge([reset()], Verdict::Passes);
    let (name, (before, up, after)) = ("sdkv2_reset", &RUN.downgraded);
    assert!(!up.status.success(), "{up}");
    if is_causeway() {
        assert_one_says(&up.said(name, "error"), &["newer release", "version 2", "version 1"]);
    }
    assert!(up.calls(name, "UpgradeResourceState").is_empty());
    assert_eq!(after.resource(name), before.resource(name));
}

fn workers() -> Vec<Case> {
    let single = |attributes| json!({"optional": true, "nested": {"nesting": "single", "attributes": attributes}});
    let attributes = |words| json!({"assets": single(json!({"config": single(json!({"run_worker_first": words}))}))});
    let upgraders = json!({"0": [{"op": "to_dynamic", "path": "assets.config.run_worker_first"}]});
    let case = |name, config| {
        Case::new(name, FRAMEWORK, json!({"attributes": attributes("optional bool")}))
            .inputs(json!({"assets": {"config": config}}))
            .release(json!({"version": 1, "upgraders": upgraders, "attributes": attributes("optional dynamic")}))
    };
    vec![
        case("bare_worker", json!({})),
        case("worker", json!({"runWorkerFirst": true})),
    ]
}

/// A value that has since become dynamic is sent as the old schema wrote it, with no type wrapper.
#[test]
fn cloudflare_1497() {
    on_go_bridge(workers(), Verdict::Passes);
    for (name, value) in [
        ("framework_bare_worker", Value::Null),
        ("framework_worker", json!(true)),
    ] {
        assert_eq!(
            RUN.upgraded.upgraded_from(name).1["assets"],
            json!({"config": {"run_worker_first": value}})
        );
        assert_no_diff(name);
    }
}

fn password() -> Case {
    let switch = json!({"type": "bool", "optional": true, "default": true, "force_new": true});
    let result = "computed sensitive use_state_for_unknown string";
    let upgraders = json!({"1": [{"op": "copy", "path": "number", "to": "numeric"}]});
    let attributes = json!({"number": switch, "numeric": switch, "result": result});
    Case::new(
        "password",
        BOTH,
        json!({"version": 1, "attributes": {"number": switch, "result": result}}),
    )
    .release(json!({"version": 2, "upgraders": upgraders, "attributes": attributes}))
}

/// A new attribute that forces replacement, and that the upgrader fills, does not regenerate a password.
#[test]
fn random_258() {
    on_go_bridge([password()], Verdict::Passes);
    for name in &both("password") {
        assert_only_stored(name);
        assert_eq!(
            RUN.downgraded.0.outputs(name)["result"],
            RUN.created.object(name)["result"]
        );
    }
}

fn limits() -> Vec<Case> {
    let resource = |limit| {
        json!({
            "blocks": {"prop": {"nesting": "list", "max_items": limit, "attributes": {"key": "required string"}}},
        })
    };
    let (one, list) = (json!({"prop": {"key": "a"}}), json!({"props": [{"key": "a"}]}));
    vec![
        Case::new("gains_limit", SDKV2, resource(0))
            .inputs(list.clone())
            .release(resource(1))
            .inputs(one.clone()),
        Case::new("loses_limit", SDKV2, resource(1))
            .inputs(one)
            .release(resource(0))
            .inputs(list),
    ]
}

/// A block may gain or lose its limit of one item, with the version unchanged.
#[test]
fn bridge_2914() {
    on_go_bridge(limits(), Verdict::Passes);
    assert_only_stored("sdkv2_gains_limit");
    assert_only_stored("sdkv2_loses_limit");
    assert_eq!(RUN.refreshed.outputs("sdkv2_gains_limit")["prop"], json!({"key": "a"}));
    assert_eq!(
        RUN.refreshed.outputs("sdkv2_loses_limit")["props"],
        json!([{"key": "a"}])
    );
}

fn added_list() -> Case {
    let addresses = json!({"type": ["list", "string"], "computed": true, "value": ["10.0.0.1"]});
    Case::new("added_list", BOTH, json!({"attributes": {"label": "optional string"}}))
        .release(json!({"attributes": {"label": "optional string", "addresses": addresses}}))
        // Only Read fills it.
        .fault(json!({"on": "update", "override": {"addresses": null}}))
}

/// A computed list that a release adds stops showing as unknown once it has been read.
#[test]
fn bridge_3633() {
    on_go_bridge([added_list()], Verdict::Passes);
    for name in &both("added_list") {
        assert_eq!(RUN.upgraded.outputs(name)["addresses"], Value::Null);
        assert_eq!(RUN.refreshed.outputs(name)["addresses"], json!(["10.0.0.1"]));
        RUN.settled.assert_op(name, "same");
    }
}

/// An output added by hand, of which the hidden record knows nothing, wins on every call.
#[test]
fn bridge_3225() {
    on_go_bridge([], Verdict::Passes);
    let resource = json!({"attributes": {"labels": "optional computed unread map:string", "size": "optional int"}});
    let case = Case::new("edited", BOTH, resource).fault(json!({"on": "create", "override": {"labels": null}}));
    let project = own_project(vec![case]);
    let (mut state, labels) = (project.up().state, json!({"cost_centre": "7", "teamName": "ops"}));
    both("edited")
        .iter()
        .for_each(|name| state.resource_mut(name)["outputs"]["labels"] = labels.clone());
    project.import(&state);
    let (previewed, refreshed, destroyed) = (project.preview(), project.refresh(), project.destroy());
    for name in &both("edited") {
        // The report is of a panic. Which copy wins is each bridge's own rule.
        if is_causeway() {
            assert_eq!(previewed.plan(name)["prior"]["labels"], labels);
            assert_eq!(refreshed.call(name, "ReadResource")["current"]["labels"], labels);
            assert_eq!(destroyed.apply(name)["prior"]["labels"], labels);
        }
        destroyed.assert_gone(name);
    }
}
