//! Names that collide, or that Pulumi reserves.

use regress_tests::Stack;
use serde_json::{Value, json};

use crate::go_bridge::*;

/// Colliding and reserved names give a schema that the CLI binds and runs, and a later release keeps them.
#[test]
fn ptp_67() {
    on_go_bridge(
        [],
        Verdict::Fails {
            fault: "a nested attribute named `pulumi` makes the package schema invalid",
            evidence: "pulumi is a reserved",
        },
    );
    let text = json!({"type": "string", "optional": true});
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let nested = json!({"nesting": "list", "attributes": {"pulumi": text, "urn": text}});
    let resource = json!({
        "attributes": {"id": id, "urn": text, "pulumi": text, "foo_bar": text},
        "blocks": {"detail": nested},
    });
    let mut spec = json!({
        "sdk": "framework",
        "resources": {"fixture_foo_bar": resource, "fixture_foobar": resource, "fixture_provider": resource},
    });
    let classes = [
        ("fixture_foo_bar", "FooBar"),
        ("fixture_foobar", "FoobarV2"),
        ("fixture_provider", "FixtureProvider"),
    ];
    let properties = json!({"fixtureUrn": "u", "pulumiInfo": "p", "fooBar": "f"});
    let declare = |(name, class)| {
        (
            name,
            json!({"type": format!("fixture:{class}"), "properties": properties}),
        )
    };

    let stack = Stack::on(bridge());
    stack.add_fixture("1.0.0", &spec, &[]);
    stack.program(json!({"resources": classes.map(declare).into_iter().collect::<Value>()}));
    stack.up();
    let (state, cloud) = (stack.stored(), stack.fixture().cloud());
    for (name, _) in classes {
        let object = &cloud[&format!("{name}.{}", state.resource(name)["id"].as_str().unwrap())];
        assert_eq!([&object["urn"], &object["pulumi"], &object["foo_bar"]], ["u", "p", "f"]);
    }

    spec["resources"]["fixture_aardvark"] = resource;
    spec["resources"]["fixture_foo_bar"]["attributes"]["added"] = text;
    stack.add_fixture("2.0.0", &spec, &[]);
    let preview = stack.preview();
    classes
        .iter()
        .for_each(|(name, _)| assert_eq!(preview.op(name), "same"));
}
