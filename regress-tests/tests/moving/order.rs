//! `pulumi destroy` straight after an import, with no program. Names run against the order, which only the
//! dependencies can then give.

use serde_json::{Value, json};

use crate::{FIXTURE, import, node, nodes, stack_with, state};

fn comes_after(later: &Value, earlier: &Value, all: &[Value]) -> bool {
    let needs = later["dependencies"].as_array().into_iter().flatten();
    let mut needs = needs.map(|urn| all.iter().find(|resource| resource["urn"] == *urn).unwrap());
    needs.any(|need| need == earlier || comes_after(need, earlier, all))
}

/// Imports `state` and destroys it, and asserts that the first of each pair went before the second.
#[track_caller]
fn assert_destroy_order(state: &Value, pairs: &[(&str, &str)]) {
    let stack = stack_with("sdkv2", nodes());
    import(&stack, state, &["--no-preview"]).success();
    fs_err::remove_file(stack.folder("project").join("Main.yaml")).unwrap();
    // A right order may come by chance, so the stored dependencies are checked too.
    let stored = stack.stored();
    let resources = stored.0["deployment"]["resources"].as_array().unwrap();
    let by_id = |id: &str| resources.iter().find(|resource| resource["id"] == id).unwrap();
    stack.fixture().take_calls();
    stack.destroy();
    let ledger: Vec<_> = stack
        .fixture()
        .calls_to("ApplyResourceChange")
        .iter()
        .map(|it| it["prior"]["id"].clone())
        .collect();
    let position = |id: &str| {
        ledger
            .iter()
            .position(|deleted| deleted == id)
            .unwrap_or_else(|| panic!("{id} is left"))
    };
    for (first, second) in pairs {
        assert!(
            position(first) < position(second),
            "{first} must go before {second} in {ledger:?}"
        );
        assert!(
            comes_after(by_id(first), by_id(second), resources),
            "{first} does not depend on {second}"
        );
    }
    assert_eq!(stack.stored().names(), [] as [String; 0]);
}

#[test]
fn absolute_dependencies_order_a_destroy() {
    let needs = |all: &[&str]| json!({"dependencies": all});
    let keyed = |key: Value, all: &[&str]| json!({"index_key": key, "dependencies": all});
    let lookup = json!({
        "mode": "data", "type": "fixture_lookup", "name": "a", "provider": FIXTURE,
        "instances": [{"attributes": {}, "dependencies": ["module.app.module.db.fixture_node.disk"]}],
    });
    let resources = [
        lookup,
        node(
            "",
            "a_dns",
            &[("dns", needs(&["data.fixture_lookup.a", "fixture_node.removed"]))],
        ),
        node(
            r#"module.app["x"].module.db[0]"#,
            "disk",
            &[("x-disk", needs(&["module.app.fixture_node.zone"]))],
        ),
        node(
            r#"module.app["y"].module.db[0]"#,
            "disk",
            &[("y-disk", needs(&["module.app.fixture_node.zone"]))],
        ),
        node(
            r#"module.app["x"]"#,
            "zone",
            &[("x-zone", needs(&["fixture_node.net"]))],
        ),
        node(
            r#"module.app["y"]"#,
            "zone",
            &[("y-zone", needs(&["fixture_node.net"]))],
        ),
        node(
            "",
            "net",
            &[("net-0", keyed(json!(0), &[])), ("net-1", keyed(json!(1), &[]))],
        ),
    ];
    let through_data = [("dns", "x-disk"), ("dns", "y-disk")];
    let nested = [("x-disk", "x-zone"), ("y-disk", "y-zone")];
    let counted = [
        ("x-zone", "net-0"),
        ("x-zone", "net-1"),
        ("y-zone", "net-0"),
        ("y-zone", "net-1"),
    ];
    assert_destroy_order(&state(resources), &[&through_data[..], &nested, &counted].concat());
}

/// Each module has a `fixture_node.base`, and a dependency must find its own.
const RELATIVE: [(&str, &str); 6] = [
    ("top", "app-web"),
    ("top", "db-base"),
    ("top", "root-base"),
    ("app-web", "app-base-0"),
    ("app-web", "app-base-1"),
    ("app-base-1", "db-base"),
];

#[test]
#[ignore = "slow"]
fn the_relative_dependencies_of_terraform_0_12_order_a_destroy() {
    let needs = |key: Value, all: &[&str]| json!({"index_key": key, "depends_on": all});
    let mut resources = [
        node(
            "",
            "a_top",
            &[("top", needs(Value::Null, &["module.app", "fixture_node.base"]))],
        ),
        node("", "base", &[("root-base", json!({}))]),
        node(
            "module.app",
            "a_web",
            &[("app-web", needs(Value::Null, &["fixture_node.base"]))],
        ),
        node(
            "module.app",
            "base",
            &[
                ("app-base-0", needs(json!(0), &[])),
                ("app-base-1", needs(json!(1), &["module.db.id"])),
            ],
        ),
        node("module.app.module.db", "base", &[("db-base", json!({}))]),
    ];
    resources
        .iter_mut()
        .for_each(|resource| resource["provider"] = json!("provider.fixture"));
    let mut state = state(resources);
    state["terraform_version"] = json!("0.12.6");
    assert_destroy_order(&state, &RELATIVE);
}

#[test]
#[ignore = "slow"]
fn the_relative_dependencies_of_format_3_order_a_destroy() {
    let node = |id: &str, needs: &[&str]| {
        json!({
            "type": "fixture_node", "depends_on": needs, "provider": "provider.fixture",
            "primary": {"id": id, "attributes": {"id": id, "name": id}},
        })
    };
    let modules = json!([
        {"path": ["root"], "resources": {
            "fixture_node.a_top": node("top", &["module.app", "fixture_node.base", "local.name"]),
            "fixture_node.base": node("root-base", &[]),
        }},
        {"path": ["root", "app"], "resources": {
            "fixture_node.a_web": node("app-web", &["fixture_node.base.*"]),
            "fixture_node.base.0": node("app-base-0", &[]),
            "fixture_node.base.1": node("app-base-1", &["module.db"]),
        }},
        {"path": ["root", "app", "db"], "resources": {"fixture_node.base": node("db-base", &[])}},
    ]);
    assert_destroy_order(
        &json!({"version": 3, "terraform_version": "0.11.14", "modules": modules}),
        &RELATIVE,
    );
}
