//! The provider's configuration.

use serde_json::{Value, json};

use crate::go_bridge::*;
use crate::support::*;
use crate::{LIFE, values};

/// Config is typed alike whether it comes as values, JSON text or secret JSON text, and unknowns do no harm.
#[test]
fn bridge_1032() {
    on_go_bridge([], Verdict::Passes);
    let policy = r#"{"allow":[1]}"#;
    let values = json!({"insecure": true, "regions": ["a", "b"], "assumeRole": {"roleName": "admin"}});
    let encoded = |wrap: fn(String) -> Value| {
        let mut settings = values.clone();
        settings
            .as_object_mut()
            .unwrap()
            .values_mut()
            .for_each(|value| *value = wrap(value.to_string()));
        settings
    };
    let late = json!({
        "insecure": "${SDK_early.on}",
        "regions": "${SDK_early.regions}",
        "assumeRole": "${SDK_early.roles[0]}",
    });
    let forms = [
        ("values", values.clone()),
        ("text", encoded(|text| json!(text))),
        ("secret", encoded(|text| json!({"fn::secret": text}))),
        ("late", late),
    ];

    let computed = |ty, value| json!({"type": ty, "computed": true, "value": value});
    let early = json!({"attributes": {
        "on": computed(json!("bool"), json!(true)),
        "regions": computed(json!(["list", "string"]), json!(["a", "b"])),
        "roles": computed(json!(["list", ["object", {"role_name": "string"}]]), json!([{"role_name": "admin"}])),
    }});
    let provider = json!({
        "attributes": {"insecure": "optional bool", "regions": "optional list:string", "policy": "optional string"},
        "blocks": {"assume_role": {"nesting": "list", "max_items": 1, "attributes": {"role_name": "required string"}}},
    });
    let mut cases = vec![Case::new("early", SDKV2, early).spec(json!({"provider": provider}))];
    for (form, mut settings) in forms {
        settings["policy"] = json!(policy);
        let case = Case::new(form, SDKV2, json!({"attributes": {"label": "optional string"}}))
            .program(json!({"resources": {"SELF_provider": {"type": "pulumi:providers:SDK", "properties": settings}}}))
            .step(json!({"options": {"provider": "${SELF_provider}"}}));
        cases.push(case);
    }
    let project = own_project(cases).untyped();
    // For `early`, which has the default provider.
    project.configure(json!({
        "sdkv2:insecure": true,
        "sdkv2:regions": values["regions"],
        "sdkv2:assumeRole": values["assumeRole"],
        "sdkv2:policy": policy,
    }));

    project.preview().assert_op("sdkv2_late", "create");
    let up = project.up();
    let typed =
        json!({"insecure": true, "regions": ["a", "b"], "assume_role": [{"role_name": "admin"}], "policy": policy});
    for name in [
        "sdkv2_early",
        "sdkv2_values",
        "sdkv2_text",
        "sdkv2_secret",
        "sdkv2_late",
    ] {
        assert_eq!(up.configuration_for(up.apply(name))["config"], typed, "{name}");
    }
}

/// The provider gets a Terraform version that it can parse, and if it panics the user reads why.
#[test]
fn bridge_3514() {
    on_go_bridge(
        [values::zone()],
        Verdict::Fails {
            fault: "it gives the provider its own name as the Terraform version",
            evidence: "pulumi-terraform-bridge is no version",
        },
    );
    for name in &both("zone") {
        let version = LIFE.created.configuration_for(LIFE.created.apply(name))["terraform_version"]
            .as_str()
            .unwrap();
        let number = |part: &str| part.parse().unwrap_or_else(|_| panic!("{version} is no version"));
        let parts: Vec<u32> = version.split('.').map(number).collect();
        assert!(parts.len() == 3 && parts[0] >= 1, "{version}");
    }

    let project = own_project(vec![Case::new("doomed", FRAMEWORK, json!({}))]);
    project
        .fixture()
        .set_faults(json!([{"on": "configure", "panic": "cannot parse the version"}]));
    assert_one_says(
        &project.failing_up().messages("error"),
        &["panic: cannot parse the version"],
    );
}
