//! Fixture providers with every kind of type and of name.

use serde_json::{Value, json};

use crate::support::Case;

/// Every nesting mode and kind of type, and names that are inflected, reserved or taken.
pub fn rich_spec() -> Value {
    let members = json!({
        "port": "required int",
        "note": "optional string",
        "state": "computed string",
        "key": "optional sensitive string",
    });
    let block =
        |nesting, min, max| json!({"nesting": nesting, "min_items": min, "max_items": max, "attributes": members});
    let nested = |nesting| json!({"optional": true, "nested": {"nesting": nesting, "attributes": members}});
    let rich = json!({
        "attributes": {
            "name": "required string",
            "description": "optional deprecated string",
            "enabled": "optional computed bool",
            "anything": "optional dynamic",
            "password_wo": "optional write_only string",
            "policy": "optional list:string",
            "address": "computed set:string",
            "index": "optional list:number",
            "status": "optional list:string",
            "tag": "optional list:string",
            "tags": "optional map:string",
            "ipv6_cidr_block": "optional set:string",
            "matrix": {"type": ["list", ["list", "number"]], "optional": true},
            "owner": {"type": ["object", {"first_name": "string", "alias": ["list", "string"]}], "optional": true},
            "history": {"type": ["list", ["object", {"changed_at": "string"}]], "computed": true},
            "single_attr": nested("single"),
            "list_attr": nested("list"),
            "set_attr": nested("set"),
            "map_attr": nested("map"),
        },
        "blocks": {
            "single_block": block("single", 0, 0),
            "list_block": block("list", 0, 0),
            "required_entry": block("set", 1, 0),
            "map_block": block("map", 0, 0),
            "only_list": block("list", 0, 1),
            "only_set": block("set", 1, 1),
            "outer_class": {"nesting": "list", "blocks": {"inner_proxy": block("list", 0, 0)}},
        },
    });
    let plain = json!({"attributes": {"id": "computed string", "label": "optional string"}});
    let mut timed = rich.clone();
    timed["timeouts"] = json!(["create", "delete"]);
    let spec = json!({
        "provider": {
            "attributes": {
                "region": "required string",
                "api_token": "optional sensitive string",
                "retry_code": "optional list:int",
            },
            "blocks": {"assume_role": block("list", 0, 1), "endpoint": block("set", 0, 0)},
        },
        "resources": {
            "SDK_foo_bar": plain,
            "SDK_foobar": plain,
            "SDK_provider": plain,
            "SDK_3d_model": plain,
            "SDK_reserved": {
                "attributes": {"id": "optional computed string", "urn": "computed string", "pulumi": "optional string"},
            },
            "SDK_numbered": {"attributes": {"id": "computed number", "numbered_id": "optional string"}},
        },
        "data_sources": {"SDK_rich": rich, "SDK_plain": plain},
    });
    let mut spec = Case::new("rich", &["raw6"], timed).spec(spec).spec_for("raw6", 0);
    // A data source cannot have a write-only attribute.
    spec["data_sources"]["raw6_rich"]["attributes"]
        .as_object_mut()
        .unwrap()
        .remove("password_wo");
    spec
}

/// Names that are inflected oddly, or that come out alike, wherever a name can stand. The Go bridge copes with these.
pub fn awkward_spec() -> Value {
    let words = "archive alias analysis axis basis bus cache chassis child cookie criterion datum day focus foot half \
                 index information knife matrix media menu mouse news person policy proxy quiz radius series status \
                 tax vertex virus ip_address s3_key ipv4_range x509_cert key_2 _hidden trailing_ double__bar";
    let item = json!({"nesting": "list", "attributes": {"value": "optional string"}});
    let inflected: Value = words.split_whitespace().map(|word| (word, item.clone())).collect();
    let keywords = "class default for func import lambda type version provider urn_ get_thing";
    let keywords: Value = keywords
        .split_whitespace()
        .map(|word| (word, "optional string"))
        .collect();
    let with_id = |id: &str| json!({"attributes": {"id": id, "name": "optional computed string"}});
    let spec = json!({
        "provider": {"attributes": {"id": "optional string", "name": "optional string", "urn": "optional string"}},
        "resources": {
            "SDK": {"attributes": keywords},
            "SDK_a_b": with_id("required string"),
            "SDK_ab": with_id("optional string"),
            "SDK_a-b": with_id("computed string"),
            "SDK_SDK_twice": {"attributes": {"name": "optional list:string", "SDK_twice": "optional string"}},
            "SDK_taken": {"attributes": {"id": "optional computed string", "taken_id": "optional string"}},
            // Both have a type `NestRuleMatch`.
            "SDK_nest": {"blocks": {"rule": {"nesting": "list", "blocks": {"match": item}}}},
            "SDK_nest_rule": {"blocks": {"match": {"nesting": "set", "attributes": {"other": "required bool"}}}},
        },
        "data_sources": {
            "SDK_inflected": {"blocks": inflected},
            "SDK_a_b": with_id("required number"),
            "SDK_ab": {"attributes": {"urn": "optional string"}},
        },
    });
    Case::new("inflected", &["raw6"], json!({"attributes": {}, "blocks": inflected}))
        .spec(spec)
        .spec_for("raw6", 0)
}

/// What the Go bridge fails on, loses or mistypes.
pub fn beyond_spec() -> Value {
    let resource = json!({
        "attributes": {
            "loose": "optional map:dynamic",
            "pair": {"type": ["tuple", ["string", "number"]], "optional": true},
            "ip4": "optional string",
            "ip_4": "optional number",
        },
        "blocks": {"inner": {"nesting": "list", "attributes": {"pulumi": "optional string"}}},
    });
    let spec = json!({"provider": {"attributes": {"version": "optional string"}}});
    Case::new("beyond", &["raw6"], resource).spec(spec).spec_for("raw6", 0)
}
