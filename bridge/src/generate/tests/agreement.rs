//! The package schema, the mapping and conversion each say what form a value has, and must never disagree.

use causeway_shim::{Type, Value};
use proptest::{collection::btree_map, prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::{
    go_bridge::{camel_case, plural},
    pulumi::Property,
    values::{Digits, members, to_config, to_outputs},
};

/// Their paths spell one another's: `a.b_c`, `a_b.c`, and `rule` beside `rules`.
const NAMES: [&str; 8] = ["a", "b", "c", "a_b", "b_c", "rule", "rules", "a_rule"];
/// By token. The second's nested types can have the names of the first's.
const RESOURCES: [(&str, &str); 2] = [("x_vm", VM), ("x_vm_a", "x:index/vmA:VmA")];

/// A schema, as [`block`] reads it.
fn schemas() -> impl Strategy<Value = Json> {
    let object = json!(["object", {"b_c": "string", "rule": ["set", "number"]}]);
    let types = [
        json!("string"),
        json!("number"),
        json!(["list", "bool"]),
        json!(["set", object]),
        json!(["map", object]),
        object,
    ];
    let attribute = (select(&["", " required"][..]), select(types.to_vec()));
    let of_members = |member| {
        btree_map(select(&NAMES[..]), member, 1..4).prop_map(|members| {
            let spelt = |(name, (traits, ty)): (&str, (&str, Json))| (format!("{name}{traits}"), ty);
            members.into_iter().map(spelt).collect::<Json>()
        })
    };
    let nestings = [
        "",
        " block",
        " list",
        " set block",
        " list block",
        " list block one",
        " set block one",
        " map",
    ];
    of_members(attribute.clone().boxed()).prop_recursive(3, 24, 3, move |inner| {
        of_members(prop_oneof![attribute.clone(), (select(nestings.to_vec()), inner)].boxed())
    })
}

/// A value with something in every place.
fn full(ty: &Type) -> Value {
    match ty {
        Type::Number => Value::Number(1_i64.into()),
        Type::Bool => Value::Bool(true),
        Type::List(element) => Value::List(vec![full(element)]),
        Type::Set(element) => Value::set(vec![full(element)]),
        Type::Map(element) => Value::from_iter([("a_key", full(element))]),
        Type::Object(attributes) => attributes.iter().map(|(name, ty)| (name, full(ty))).collect(),
        _ => "text".into(),
    }
}

/// One place, as each of the three has it.
#[derive(Clone, Copy)]
struct Place<'a> {
    value: &'a Value,
    output: &'a Property,
    /// Its type in the package schema.
    declared: &'a Json,
    /// Its Terraform schema in the mapping, and the names that the mapping gives within it.
    mapped: &'a Json,
    names: &'a Json,
}

/// Reads the mapping by the converter's rules: 5 is a list, 6 a map or an object, and 7 a set.
fn assert_agree(place: Place, types: &Json) {
    let Place {
        value,
        output,
        declared,
        mapped,
        names,
    } = place;
    let kind = mapped["type"].as_u64().unwrap();
    assert_eq!(kind == 7, matches!(value, Value::Set(_)), "{mapped}");
    let within = |value, output, declared| {
        let place = Place {
            value,
            output,
            declared,
            mapped: &mapped["element"]["schema"],
            names: &names["element"],
        };
        match mapped["element"].get("resource") {
            Some(fields) => assert_objects_agree(
                Place {
                    mapped: fields,
                    ..place
                },
                types,
            ),
            None => {
                let is_lost = kind != 6 && place.mapped["element"]["resource"].is_object();
                assert!(!is_lost, "the converter would not look into the items of {mapped}");
                assert_agree(place, types);
            }
        }
    };
    match (kind, output, declared["type"].as_str()) {
        (1, Property::Bool(_), Some("boolean")) | (3, Property::Number(_), Some("number")) => {}
        (4, Property::String(_), Some("string")) => {}
        (5 | 7, _, _) if mapped["maxItems"] == 1 => within(&value.elements()[0], output, declared),
        (5 | 7, Property::Array(items), Some("array")) => within(&value.elements()[0], &items[0], &declared["items"]),
        (6, Property::Object(_), Some("object")) => {
            within(
                value.get("a_key"),
                output.get("a_key"),
                &declared["additionalProperties"],
            );
        }
        (6, Property::Object(_), None) => {
            assert_objects_agree(
                Place {
                    mapped: &mapped["element"]["resource"],
                    ..place
                },
                types,
            );
        }
        _ => panic!("{output:?} is mapped as {mapped}, and declared as {declared}"),
    }
}

fn assert_objects_agree(place: Place, types: &Json) {
    let object = match place.declared["$ref"].as_str() {
        Some(reference) => &types[reference.trim_start_matches("#/types/")],
        None => place.declared,
    };
    let properties: Vec<_> = place.output.members().map(|(key, _)| key).collect();
    assert_eq!(keys(&object["properties"]), properties);
    assert_eq!(properties.len(), keys(place.mapped).len());
    for (name, value) in members(place.value) {
        let (mapped, names) = (&place.mapped[name], &place.names["fields"][name]);
        let is_array = [5, 7].contains(&mapped["type"].as_u64().unwrap()) && mapped["maxItems"] != 1;
        let property = names["name"].as_str().map_or_else(|| camel_case(name), String::from);
        // A reader that knows the schema may guess a plural, whatever the siblings are.
        assert!(names["name"].is_string() || !is_array || plural(name) == name, "{name}");
        let is_required = object["required"]
            .as_array()
            .is_some_and(|all| all.contains(&json!(property)));
        assert_eq!(is_required, mapped["required"] == true, "{name}");
        let (output, declared) = (place.output.get(&property), &object["properties"][&property]);
        assert_agree(
            Place {
                value,
                output,
                declared,
                mapped,
                names,
            },
            types,
        );
    }
}

/// Returns the package schema.
fn assert_package_agrees(arguments: &str, schemas: [&Json; 2]) -> Json {
    let spec = spec(arguments).unwrap();
    let blocks = schemas.map(|schema| block(&schema.to_string()));
    let shapes = blocks.each_ref().map(mapping::of_plain_block);
    let mut package = begin(&spec, "{}");
    let mut mapping = ConverterMapping::new(&spec, &Default::default(), &shape("{}"));
    for (at, (name, token)) in RESOURCES.into_iter().enumerate() {
        package.add_resource(token, &blocks[at], &shapes[at], &Default::default(), None);
        mapping.add_resource(name, token, &blocks[at], &shapes[at], &Rules::default());
    }
    let (package, mapping) = (to_json(&package), to_json(&mapping));
    for (at, (name, token)) in RESOURCES.into_iter().enumerate() {
        let ty = blocks[at].implied_type();
        let value = full(&ty);
        let output = to_outputs(&value, &shapes[at]);
        let place = Place {
            value: &value,
            output: &output,
            declared: &package["resources"][token],
            mapped: &mapping["provider"]["resources"][name],
            names: &mapping["resources"][name],
        };
        assert_objects_agree(place, &package["types"]);
        let config = to_config(&output, &shapes[at], Some(name), &Digits::default()).unwrap();
        assert_eq!(config.convert(&ty).unwrap(), value);
    }
    package
}

#[test]
fn two_types_with_one_name_are_two_only_if_they_differ() {
    let of_vm = json!({"a block": {"b block": {"c list block one": {"a": "bool"}}}});
    for (inner, count) in [("c list block one", 3), ("c list block", 4)] {
        let package = assert_package_agrees("x", [&of_vm, &json!({"b block": {inner: {"a": "bool"}}})]);
        assert_eq!(keys(&package["types"]).len(), count, "{}", package["types"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_schemas_are_declared_and_mapped_as_they_are_converted(first in schemas(), second in schemas()) {
        assert_package_agrees("x", [&first, &second]);
        assert_package_agrees("x --share-types", [&first, &second]);
    }
}
