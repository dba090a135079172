//! From `package add` to `destroy` on both SDKs, with unknowns, secrets, generated names and warnings on the way.

use std::sync::LazyLock;

use serde_json::json;

use crate::support::*;

static LIFE: LazyLock<Life> = LazyLock::new(|| {
    let mut cases = vec![server(), disk(), client(), vault(), noisy()];
    cases.extend(named());
    Life::of(&Project::new(cases))
});

fn server() -> Case {
    let attributes = json!({"size_gb": "required int", "address": "computed use_state_for_unknown string"});
    Case::new("server", BOTH, json!({"attributes": attributes}))
        .inputs(json!({"sizeGb": 1}))
        .inputs(json!({"sizeGb": 2}))
}

fn disk() -> Case {
    Case::new(
        "disk",
        BOTH,
        json!({"attributes": {"zone": "required force_new string"}}),
    )
    .inputs(json!({"zone": "east"}))
    .inputs(json!({"zone": "west"}))
}

#[test]
fn a_resource_is_created_updated_and_destroyed() {
    for name in &both("server") {
        LIFE.created.assert_op(name, "create");
        let object = LIFE.created.object(name);
        assert_eq!(object["id"], LIFE.created.id(name));
        assert_eq!(object["address"], LIFE.created.outputs(name)["address"]);

        LIFE.proposed.assert_op(name, "update");
        assert_eq!(LIFE.changed.actions(name), ["update"]);
        assert_eq!(LIFE.changed.object(name)["size_gb"], 2);
        assert_eq!(LIFE.changed.outputs(name)["sizeGb"], 2);
        assert_eq!(LIFE.changed.id(name), LIFE.created.id(name));
        LIFE.destroyed.assert_gone(name);
    }
}

#[test]
fn a_replacement_leaves_only_the_new_object() {
    for name in &both("disk") {
        LIFE.proposed.assert_op(name, "replace");
        assert_eq!(LIFE.changed.object(name)["zone"], "west");
        assert_eq!(LIFE.changed.object(name)["id"], LIFE.changed.id(name));
        assert_ne!(LIFE.changed.id(name), LIFE.created.id(name));
    }
}

#[test]
fn nothing_changes_until_the_program_does() {
    LIFE.settled.assert_no_changes();
    LIFE.refreshed.assert_no_changes();
    LIFE.resettled.assert_no_changes();
    assert_eq!(LIFE.resettled.steps.len(), LIFE.created.steps.len());
}

#[test]
fn a_preview_plans_and_never_applies() {
    for scene in [&LIFE.planned, &LIFE.settled, &LIFE.proposed] {
        assert!(scene.log.iter().any(|call| call["rpc"] == "PlanResourceChange"));
        assert!(scene.log.iter().all(|call| call["rpc"] != "ApplyResourceChange"));
    }
}

#[test]
fn outputs_carry_a_record_and_inputs_stay_the_users() {
    for name in &both("server") {
        let record = &LIFE.created.outputs(name)["__causeway"];
        assert_eq!((&record["version"], &record["type"]), (&json!(1), &json!(name)));
        assert!(LIFE.created.outputs(name).get("__pulumi_raw_state_delta").is_none());
        assert_eq!(LIFE.created.inputs(name), &json!({"sizeGb": 1}));
    }
}

fn client() -> Case {
    let attributes = json!({"target": "required string", "peers": "optional list:string", "image": "optional string"});
    let image = json!({"attributes": {
        "os_family": "required string",
        "image_ref": {"type": "string", "computed": true, "value": "img-7"},
    }});
    let invoke = json!({"function": "SDK:getImage", "arguments": {"osFamily": "linux"}});
    Case::new("client", BOTH, json!({"attributes": attributes}))
        .spec(json!({"data_sources": {"SDK_image": image}}))
        .program(json!({"variables": {"SDK_image": {"fn::invoke": invoke}}}))
        .inputs(json!({
            "target": "${SDK_server.address}",
            "peers": ["fixed", "${SDK_server.id}"],
            "image": "${SDK_image.imageRef}",
        }))
}

#[test]
fn unknowns_reach_the_plan_in_place_and_are_known_by_the_apply() {
    for (client, server) in both("client").iter().zip(&both("server")) {
        let previewed = &LIFE.planned.step(server).outputs;
        assert!(is_unknown(&previewed["address"]), "{previewed}");
        assert_eq!(previewed["sizeGb"], 1);
        let config = &LIFE.planned.plan(client)["config"];
        assert_eq!(
            (&config["target"], &config["peers"]),
            (&unknown(), &json!(["fixed", unknown()]))
        );

        assert_eq!(
            LIFE.created.object(client)["target"],
            LIFE.created.object(server)["address"]
        );
        // What the provider keeps through an update is known in the preview, so nothing downstream stirs.
        LIFE.proposed.assert_op(client, "same");
    }
}

#[test]
fn a_data_source_is_validated_and_read() {
    for (client, image) in both("client").iter().zip(&both("image")) {
        assert_eq!(
            LIFE.created.call(image, "ValidateDataResourceConfig")["config"]["os_family"],
            "linux"
        );
        assert_eq!(
            LIFE.created.call(image, "ReadDataSource")["config"]["os_family"],
            "linux"
        );
        assert_eq!(LIFE.created.object(client)["image"], "img-7");
    }
}

fn vault() -> Case {
    let attributes = json!({
        "label": "optional string",
        "password": "optional sensitive string",
        "token": {"type": "string", "computed": true, "sensitive": true, "value": "hush-token"},
        "tags": "optional map:string",
        "tags_all": {"type": ["map", "string"], "computed": true, "copy_of": "tags"},
        "members": "optional set:string",
    });
    let inputs = |tag| {
        json!({
            "label": "plain",
            "password": "hush-password",
            "tags": {"team": "ops", "key": {"fn::secret": tag}},
            "members": ["zed", {"fn::secret": "hush-member"}, "amy"],
        })
    };
    Case::new(
        "vault",
        BOTH,
        json!({"attributes": attributes, "private": {"create": "hush-private"}}),
    )
    .inputs(inputs("hush-tag"))
    .inputs(inputs("hush-new-tag"))
}

#[test]
fn secrets_reach_the_provider_and_nothing_else() {
    LIFE.scenes().iter().for_each(|scene| scene.assert_hides("hush"));
    for name in &both("vault") {
        let object = LIFE.changed.object(name);
        assert_eq!(
            (&object["password"], &object["tags"]["key"]),
            (&json!("hush-password"), &json!("hush-new-tag"))
        );
        for scene in [&LIFE.created, &LIFE.refreshed, &LIFE.changed] {
            let outputs = scene.outputs(name);
            assert!(
                is_secret(&outputs["password"]) && is_secret(&outputs["token"]),
                "{outputs}"
            );
            assert_eq!(outputs["label"], "plain");
        }
    }
}

#[test]
fn private_bytes_are_stored_as_a_secret_and_given_back() {
    let name = "framework_vault";
    assert!(is_secret(&LIFE.created.outputs(name)["__meta"]));
    // The Framework stores each key's JSON in base64.
    let private = json!(r#"{"fixture":"Imh1c2gtcHJpdmF0ZSI="}"#);
    assert_eq!(LIFE.refreshed.call(name, "ReadResource")["private"], private);
    assert_eq!(LIFE.changed.apply(name)["private"], private);
    assert_eq!(LIFE.destroyed.apply(name)["private"], private);
}

fn named() -> [Case; 4] {
    let resource = json!({"attributes": {
        "name": "required force_new string", "size": "optional int", "zone": "optional force_new string",
    }});
    let prefixed = json!({"attributes": {
        "name": {"type": "string", "optional": true, "computed": true, "conflicts_with": ["name_prefix"]},
        "name_prefix": {"type": "string", "optional": true, "conflicts_with": ["name"]},
    }});
    [
        Case::new("unnamed", BOTH, resource.clone())
            .inputs(json!({"size": 1}))
            .inputs(json!({"size": 2})),
        Case::new("renamed", BOTH, resource.clone())
            .inputs(json!({"zone": "east"}))
            .inputs(json!({"zone": "west"})),
        Case::new("named", BOTH, resource).inputs(json!({"name": "mine"})),
        Case::new("prefixed", SDKV2, prefixed).inputs(json!({"namePrefix": "web-"})),
    ]
}

#[test]
fn a_name_is_generated_and_lasts_as_long_as_the_object() {
    for name in &both("unnamed") {
        let generated = LIFE.created.object(name)["name"].as_str().unwrap();
        let suffix = generated.strip_prefix(&format!("{name}-")).unwrap();
        assert!(
            suffix.len() == 7 && suffix.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f')),
            "{generated}"
        );
        LIFE.changed.assert_op(name, "update");
        assert_eq!(LIFE.changed.object(name)["name"], generated);
    }
    for name in &both("renamed") {
        assert_ne!(LIFE.changed.object(name)["name"], LIFE.created.object(name)["name"]);
    }
}

#[test]
fn no_name_is_generated_over_the_users_name_or_prefix() {
    for name in &both("named") {
        assert_eq!(LIFE.created.object(name)["name"], "mine");
    }
    let config = &LIFE.created.apply("sdkv2_prefixed")["config"];
    assert_eq!(
        (&config["name"], &config["name_prefix"]),
        (&json!(null), &json!("web-"))
    );
}

#[test]
fn the_stacks_naming_pattern_is_followed() {
    let resource = json!({"attributes": {"name": "required string"}});
    let project = Project::new(vec![Case::new("queue", FRAMEWORK, resource)]);
    project.configure(json!({"pulumi:autonaming": {"pattern": "${stack}-${name}"}}));
    assert_eq!(
        project.preview().plan("framework_queue")["config"]["name"],
        "dev-framework_queue"
    );
}

fn noisy() -> Case {
    let resource = json!({"attributes": {"disk_size": "optional int", "old_knob": "optional deprecated string"}});
    let case = Case::new("noisy", BOTH, resource)
        .inputs(json!({"diskSize": 1, "oldKnob": "on"}))
        .inputs(json!({"diskSize": 2}));
    ["validate", "plan", "create", "read", "update", "delete"]
        .iter()
        .fold(case, |case, call| {
            case.fault(json!({"on": call, "warning": format!("heed this {call}"), "path": "disk_size"}))
        })
}

#[test]
fn warnings_reach_the_user_with_the_resource_and_the_property() {
    for name in &both("noisy") {
        for (scene, call) in [
            (&LIFE.planned, "validate"),
            (&LIFE.planned, "plan"),
            (&LIFE.created, "create"),
            (&LIFE.refreshed, "read"),
            (&LIFE.changed, "update"),
            (&LIFE.destroyed, "delete"),
        ] {
            assert_one_says(
                &scene.said(name, "warning"),
                &[&format!("heed this {call}"), "diskSize"],
            );
        }
        assert_one_says(&LIFE.planned.said(name, "warning"), &["deprecated", "oldKnob"]);
    }
}

#[test]
fn a_warning_is_shown_once_however_often_the_provider_is_asked() {
    for name in &both("noisy") {
        let warnings = LIFE.changed.said(name, "warning");
        for text in ["heed this validate", "heed this plan"] {
            assert_eq!(
                warnings.iter().filter(|warning| warning.contains(text)).count(),
                1,
                "{warnings:#?}"
            );
        }
    }
}
