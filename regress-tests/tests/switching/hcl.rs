//! What Pulumi HCL asks of the plugin `terraform-provider`. It is not published as a package, so these tests take its part.

use base64::Engine;
use regress_tests::plugin::Plugin;
use regress_tests::{Bridge, Fixture, Stack};
use serde_json::{Value, json};

fn spec() -> Value {
    let text = json!({"type": "string", "optional": true});
    let leaf = json!({"nesting": "list", "attributes": {"note": text}});
    let mut one = leaf.clone();
    one["max_items"] = json!(1);
    let mut one_of_set = one.clone();
    one_of_set["nesting"] = json!("set");
    let holding = |name: &str, block: &Value| json!({"nesting": "list", "blocks": {name: block}});
    json!({
        "sdk": "raw6",
        "resources": {
            "fixture_res": {
                "attributes": {"id": {"type": "string", "computed": true}},
                "blocks": {"block": holding("nested", &holding("inner", &one)), "filter": one_of_set},
            },
            "fixture_res_block": {"blocks": {"nested": holding("inner", &leaf)}},
        },
        "data_sources": {"fixture_zone": {"attributes": {"note": text}}},
    })
}

#[test]
fn the_schema_and_the_mapping_say_what_the_provider_does() {
    let stack = Stack::on(Bridge::StandIn);
    stack.put_fixture("1.0.0", &spec());
    let schema = stack.package_schema(&[Fixture::SOURCE]);
    let of_zone = &schema["functions"]["fixture:index/getZone:getZone"]["outputs"]["properties"];
    assert_eq!(*of_zone, json!({"note": {"type": "string"}}));
    // The type that was right before two could have one name keeps it.
    let properties = |name: &str| &schema["types"][format!("fixture:index/{name}:{name}")]["properties"];
    assert_eq!(properties("ResBlockNested")["inners"]["type"], "array");
    assert!(properties("ResBlockNestedV2")["inner"]["$ref"].is_string());
    let of_res = &properties("ResBlock")["nesteds"]["items"]["$ref"];
    assert_eq!(of_res, "#/types/fixture:index/ResBlockNestedV2:ResBlockNestedV2");

    let words = [
        "package",
        "get-mapping",
        "terraform",
        &stack.plugin(),
        "fixture",
        "--",
        Fixture::SOURCE,
    ];
    let mapping = stack.pulumi(&words).json();
    let set = 7;
    assert_eq!(mapping["provider"]["resources"]["fixture_res"]["filter"]["type"], set);
}

/// It reads a block that is null as `[]`, and one that is absent as null. An unchanged resource's come from the state.
#[test]
fn a_block_that_is_left_out_is_stored_as_null() {
    let stack = Stack::on(Bridge::StandIn);
    stack.add_fixture("1.0.0", &spec(), &[]);
    let properties = json!({"blocks": [{"nesteds": [{}]}]});
    stack.program(json!({"resources": {"res": {"type": "fixture:Res", "properties": properties}}}));
    stack.up();
    let outputs = stack.export().resource("res")["outputs"].clone();
    assert_eq!(outputs["blocks"], json!([{"nesteds": [{"inner": null}]}]));
    assert_eq!(outputs.get("filter"), Some(&Value::Null));
    stack.refresh().assert_no_changes();
    stack.preview().assert_no_changes();
}

#[test]
fn the_pins_in_its_sdk_hold_when_the_package_is_added_again() {
    let plugin = Plugin::start(&spec(), |sandbox| {
        sandbox.put_fixture("1.1.0", &spec());
        sandbox.write("Pulumi.yaml", "name: test\nruntime: hcl\n");
    });
    assert_eq!(plugin.add_package(&[Fixture::SOURCE]).unwrap(), "1.1.0");
    let remote = json!({"url": format!("registry.opentofu.org/{}", Fixture::SOURCE), "version": "1.0.0"});
    let parameter = json!({"remote": remote, "hashes": [format!("h1:{}=", "A".repeat(43))]});
    let value = base64::engine::general_purpose::STANDARD.encode(parameter.to_string());
    let descriptor = json!({
        "Name": "terraform-provider", "Kind": "resource", "Version": "1.1.0", "PluginDownloadURL": "",
        "Parameterization": {"Name": "fixture", "Version": "1.0.0", "Value": value},
    });
    plugin.folder("project/sdks/fixture");
    for (text, cause) in [
        (descriptor.to_string(), "fixture 1.0.0"),
        (String::new(), "hcl.sdk.json"),
    ] {
        plugin.write("sdks/fixture/hcl.sdk.json", text);
        let refusal = plugin.add_package(&[Fixture::SOURCE]).unwrap_err().message;
        assert!(refusal.contains(cause), "{refusal}");
    }
}
