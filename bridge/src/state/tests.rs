//! Outputs and record must give back the stored JSON, with no schema at hand.

use causeway_shim::{RawState, Stored, Type, Usage, Value, json};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::select,
    test_runner::RngSeed,
};

use super::record::{CurrentType, Notes, Status, load, write};
use crate::{
    error::Error,
    go_bridge::{camel_case, plural},
    pulumi::{Packed, Property, SIGNATURE, UNKNOWNS},
    shape::{Field, RECORD, Shape},
    values::{to_outputs, to_outputs_in_order},
};

/// No two of these show as the same double.
const NUMBERS: [&str; 8] = [
    "0",
    "-7",
    "0.1",
    "9007199254740993",
    "9223372036854775807",
    "18446744073709551615",
    "1234567890.123456789012345678901234567891",
    "1e400",
];
/// Each of these shows as one of the above does.
const TWINS: [&str; 3] = ["9007199254740992", "0.10000000000000000001", "2e400"];

/// A later release, which shares nothing with the one that wrote the state.
const LATER: CurrentType = CurrentType {
    type_name: "x_thing",
    version: 9,
    shape: &Shape::Cut,
    priors: None,
};

fn field(name: &str, shape: Shape) -> Field {
    let is_array = matches!(shape, Shape::List(_) | Shape::Set(_));
    let property = camel_case(&if is_array { plural(name) } else { name.to_owned() });
    let mut usage = Usage::default();
    usage.sensitive = name == "key";
    Field {
        name: name.into(),
        property,
        shape,
        usage,
        description: String::new(),
        declared: None,
    }
}

fn object(member: impl Strategy<Value = Shape>) -> impl Strategy<Value = Shape> {
    let names = select(&["id", "key", "ip_v6", "s3_policy", "index", "rule_2", "_hidden"][..]);
    btree_map(names, member, 0..5).prop_map(|all| Shape::object(all.into_iter().map(|(k, v)| field(k, v)).collect()))
}

fn schema() -> impl Strategy<Value = Shape> {
    let leaf = select(vec![
        Shape::String,
        Shape::Number,
        Shape::Exact,
        Shape::Bool,
        Shape::Dynamic,
    ]);
    object(leaf.prop_recursive(4, 24, 4, |inner| {
        let collection = select(vec![Shape::List as fn(_) -> _, Shape::Set, Shape::Map]);
        prop_oneof![
            3 => (collection, inner.clone()).prop_map(|(collection, element)| collection(Box::new(element))),
            3 => object(inner.clone()),
            2 => object(inner.clone()).prop_map(|block| Shape::One(Box::new(block))),
            1 => vec(inner, 0..3).prop_map(Shape::Tuple),
        ]
    }))
}

/// A value of a shape. An `awkward` one may hold what outputs cannot express.
fn value(shape: &Shape, awkward: bool) -> BoxedStrategy<Value> {
    let or_null = |shape: &Shape| match shape {
        Shape::One(_) if !awkward => value(shape, awkward),
        _ => prop_oneof![1 => Just(Value::Null), 4 => value(shape, awkward)].boxed(),
    };
    let choose =
        |usual: &[&'static str], more: &[&'static str]| select([usual, if awkward { more } else { &[] }].concat());
    match shape {
        Shape::String => choose(&["", "a", "é\"\n", "1"], &UNKNOWNS[..1])
            .prop_map(Value::from)
            .boxed(),
        Shape::Number | Shape::Exact => choose(&NUMBERS, &TWINS)
            .prop_map(|n| Value::Number(n.parse().unwrap()))
            .boxed(),
        Shape::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Shape::List(element) => vec(or_null(element), 0..3).prop_map(Value::List).boxed(),
        Shape::Set(element) => vec(or_null(element), 0..4).prop_map(Value::set).boxed(),
        Shape::One(element) => vec(value(element, awkward), 0..2 + usize::from(awkward))
            .prop_map(Value::List)
            .boxed(),
        Shape::Map(element) => {
            let keys = choose(&["a", "B_c", "x.y", ""], &[SIGNATURE]);
            btree_map(keys, or_null(element), 0..3)
                .prop_map(Value::from_iter)
                .boxed()
        }
        Shape::Tuple(shapes) => shapes
            .iter()
            .map(or_null)
            .collect::<Vec<_>>()
            .prop_map(Value::List)
            .boxed(),
        Shape::Object(_) => {
            let members = shape
                .fields()
                .iter()
                .map(|field| (Just(field.name.clone()), or_null(&field.shape)));
            members.collect::<Vec<_>>().prop_map(Value::from_iter).boxed()
        }
        Shape::Dynamic | Shape::Cut => {
            let samples = choose(
                &[
                    r#"{"value":9007199254740993,"type":"number"}"#,
                    r#"{"value":["b","a"],"type":["list","string"]}"#,
                    r#"{"value":[2,18446744073709551615],"type":["set","number"]}"#,
                    r#"{"value":{"a_b":null},"type":["map","bool"]}"#,
                    r#"{"value":[1,{"k":"v"}],"type":["tuple",["number",["object",{"k":"string"}]]]}"#,
                ],
                &[
                    r#"{"value":["b","a"],"type":["tuple",["string","string"]]}"#,
                    r#"{"value":null,"type":"string"}"#,
                ],
            );
            samples
                .prop_map(|text| json::decode(text, &Type::Dynamic).unwrap())
                .boxed()
        }
    }
}

fn schema_and_value(awkward: bool) -> impl Strategy<Value = (Shape, Value)> {
    schema().prop_flat_map(move |shape| (Just(shape.clone()), value(&shape, awkward)))
}

/// The state that the engine hands back. Every array of the inputs is reversed, and sets follow that order.
fn state(shape: &Shape, value: &Value, status: Status) -> Property {
    fn reversed(property: &Property) -> Property {
        match property.revealed() {
            Property::Array(items) => Property::Array(items.iter().rev().map(reversed).collect()),
            Property::Object(_) => property
                .members()
                .map(|(key, member)| (key, reversed(member)))
                .collect(),
            other => other.clone(),
        }
    }
    let mut outputs = to_outputs_in_order(value, shape, &reversed(&to_outputs(value, shape)));
    let stored = Stored::new(RawState::Json(value.clone()), 3, &b"\xffprivate"[..]);
    write(
        &mut outputs,
        value,
        &stored,
        &Notes {
            status,
            ..Notes::default()
        },
        CurrentType {
            shape,
            version: 3,
            ..LATER
        },
    );
    Packed::of(&outputs).unpack()
}

/// JSON text in which even a dynamic value's two keys are sorted.
fn sorted_json(value: &Value) -> String {
    json::encode(&json::parse(&json::encode(value).unwrap()).unwrap()).unwrap()
}

fn loaded(outputs: &Property, current: CurrentType) -> String {
    match load(outputs, None, current).map(|loaded| loaded.stored.state) {
        Ok(RawState::Json(value)) => sorted_json(&value),
        Err(Error::Ours(faults)) => faults[0].to_string(),
        other => panic!("{other:?}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn ordinary_state_comes_back_with_no_second_copy((shape, value) in schema_and_value(false)) {
        let outputs = state(&shape, &value, Status::Healthy);
        prop_assert_eq!(loaded(&outputs, LATER), sorted_json(&value));
        prop_assert!(!outputs.get(RECORD).get("kept").as_str().unwrap_or_default().contains("\"raw\""));
    }

    #[test]
    fn awkward_state_comes_back_too((shape, value) in schema_and_value(true)) {
        let outputs = state(&shape, &value, Status::Healthy);
        prop_assert_eq!(loaded(&outputs, LATER), sorted_json(&value));
        let kept = outputs.get(RECORD).get("kept");
        prop_assert!(kept.is_null() || kept.is_secret());
    }
}

/// Users have stored outputs like these. Add a file for each new version of the record, and never change one.
const SAMPLE_V1: &str = include_str!("samples/v1.json");
const SAMPLE_JSON: &str = r#"{"any":{"type":["list","string"],"value":["a"]},"block":[{"n":7}],"id":"i-1","ids":[9007199254740993,9007199254740992],"ip_v6":null,"key":"hunter2","rule":[{"n":1},{"n":2961068737224365485}],"serial":18446744073709551615,"unused":[]}"#;

fn sample_shape() -> Shape {
    let block = || Box::new(Shape::object(vec![field("n", Shape::Number)]));
    Shape::object(vec![
        field("any", Shape::Dynamic),
        field("block", Shape::One(block())),
        field("id", Shape::String),
        field("ids", Shape::List(Box::new(Shape::Number))),
        field("ip_v6", Shape::Map(Box::new(Shape::String))),
        field("key", Shape::String),
        field("rule", Shape::Set(block())),
        field("serial", Shape::Exact),
        field("unused", Shape::One(block())),
    ])
}

fn parse(text: &str) -> Property {
    serde_json::from_str::<serde_json::Value>(text).unwrap().into()
}

#[test]
fn the_optional_keys_of_version_1_open_and_are_written_alike() {
    let outputs = parse(include_str!("samples/v1-identity.json"));
    let loaded = load(&outputs, None, LATER).unwrap();
    let (identity, origin) = (loaded.stored.identity.as_ref().unwrap(), loaded.moved_from.unwrap());
    assert_eq!(
        json::encode(&identity.value).unwrap(),
        r#"{"region":null,"serial":18446744073709551615}"#
    );
    assert_eq!((identity.version, origin.type_name.as_str()), (2, "x_old"));

    let (shape, value) = (
        Shape::object(vec![field("id", Shape::String)]),
        json::parse(r#"{"id":"i-1"}"#).unwrap(),
    );
    let notes = Notes {
        status: Status::Healthy,
        has_go_lists: true,
        provider: origin.provider,
        ..Notes::default()
    };
    let mut written = to_outputs(&value, &shape);
    write(
        &mut written,
        &value,
        &loaded.stored,
        &notes,
        CurrentType {
            type_name: "x_old",
            version: 0,
            shape: &shape,
            priors: None,
        },
    );
    assert_eq!(written, outputs);
}

#[test]
fn version_1_opens_whole() {
    let outputs = parse(SAMPLE_V1);
    assert_eq!(loaded(&outputs, LATER), SAMPLE_JSON);
    let loaded = load(&outputs, None, LATER).unwrap();
    assert_eq!(
        (loaded.stored.version, &loaded.stored.private[..], loaded.status),
        (3, &b"\xffprivate"[..], Status::Tainted)
    );
}

#[test]
fn version_1_is_what_we_write() {
    let mut value = json::parse(SAMPLE_JSON).unwrap();
    let Value::Object(members) = &mut value else {
        unreachable!()
    };
    members.insert(
        "any".into(),
        json::decode(&json::encode(&members["any"]).unwrap(), &Type::Dynamic).unwrap(),
    );
    let sample = parse(include_str!("samples/v1-digits.json"));
    let mut written = state(&sample_shape(), &value, Status::Tainted);
    // The sample leaves out the blocks that are empty, which reads the same.
    if let Property::Object(outputs) = &mut written {
        outputs.retain(|_, output| !output.is_null());
    }
    assert_eq!(written, sample);
    assert_eq!(loaded(&sample, LATER), SAMPLE_JSON);
}

#[test]
fn the_notes_of_version_1_open_and_are_written_alike() {
    assert_notes_are_written_alike(include_str!("samples/v1-notes.json"));
    assert_notes_are_written_alike(include_str!("samples/v1-working-dir.json"));
}

fn assert_notes_are_written_alike(sample: &str) {
    let outputs = parse(sample);
    let notes = Notes::of(&outputs);
    let (shape, value) = (
        Shape::object(vec![field("id", Shape::String)]),
        json::parse(r#"{"id":"i-1"}"#).unwrap(),
    );
    let current = CurrentType {
        type_name: "x_thing",
        version: 0,
        shape: &shape,
        priors: None,
    };
    let mut written = to_outputs(&value, &shape);
    write(
        &mut written,
        &value,
        &load(&outputs, None, current).unwrap().stored,
        &notes,
        current,
    );
    assert_eq!(written, outputs);
}

#[test]
fn an_edit_is_obeyed_or_refused_by_name() {
    let shape = sample_shape();
    let edited = |key: &str, edit: &str, current| {
        let mut outputs = parse(SAMPLE_V1);
        outputs.set(key, parse(edit));
        loaded(&outputs, current)
    };
    let same = CurrentType {
        shape: &shape,
        version: 3,
        ..LATER
    };
    for (key, edit, current, expected) in [
        ("ipV6", r#"{"a":"b"}"#, LATER, r#""ip_v6":{"a":"b"}"#),
        ("block", "null", LATER, r#""block":[]"#),
        (
            "any",
            r#"["b"]"#,
            LATER,
            r#"{"type":["tuple",["string"]],"value":["b"]}"#,
        ),
        (
            "rules",
            r#"[{"n":2961068737224365485},{"n":3}]"#,
            LATER,
            r#""rule":[{"n":2961068737224365485},{"n":3}]"#,
        ),
        ("rules", r#"[{"n":5}]"#, LATER, r#""rule":[{"n":5}]"#),
        ("ids", r#"["9007199254740993"]"#, LATER, r#""ids":[9007199254740993]"#),
        ("unused", r#"{"n":1}"#, same, r#""unused":[{"n":1}]"#),
        ("unused", r#"{"n":1}"#, LATER, "unused: this output"),
        ("ids", "[9007199254740992]", LATER, "ids[0]: this output"),
        ("rules", r#"[{"n":true}]"#, LATER, "rules[0].n: this output"),
        ("blok", "1", LATER, "did you mean `block`?"),
        (RECORD, r#"{"version":2}"#, LATER, "newer Causeway"),
        (
            RECORD,
            r#"{"version":1,"type":"x_thing","prior":"[]"}"#,
            LATER,
            "__causeway: this output is damaged",
        ),
        (
            "__meta",
            r#""{\"schema_version\":\"x\"}""#,
            LATER,
            "__meta: this output is damaged",
        ),
    ] {
        let result = edited(key, edit, current);
        assert!(result.contains(expected), "{key} = {edit}: {result}");
    }
}

#[test]
fn the_go_bridges_delta_is_applied_and_yields_to_edits() {
    let shape = sample_shape();
    let delta = r#"{"obj":{"renamed":{"rules":"old_rule"},"ps":{"block":{"plu":{"i":{"obj":{}}}},"ipV6":{"replace":{"raw":null}},
        "any":{"replace":{"raw":{"value":["a"],"type":["list","string"]}}},"rules":{"arr":{"el":{"0":{"obj":{}}}}}}}}"#;
    let mut outputs = parse(r#"{"any":["a"],"block":{"fooBar":1},"rules":[{"n":""}]}"#);
    outputs.set("__pulumi_raw_state_delta", parse(delta));
    let expected = r#"{"any":{"type":["list","string"],"value":["a"]},"block":[{"foo_bar":1}],"ip_v6":null,"old_rule":[{"n":""}]}"#;
    assert_eq!(loaded(&outputs, LATER), expected);
    outputs.set("ipV6", parse(r#"{"A":"b"}"#));
    outputs.set("any", parse("true"));
    let edited = loaded(
        &outputs,
        CurrentType {
            shape: &shape,
            version: 0,
            ..LATER
        },
    );
    assert!(
        edited.contains(r#""ip_v6":{"A":"b"}"#) && edited.contains(r#"{"type":"bool","value":true}"#),
        "{edited}"
    );
}

#[test]
fn a_map_with_the_keys_of_a_dynamic_value_stays_a_map_when_the_schema_has_moved_on() {
    let delta = r#"{"obj":{"ps":{"labels":{"replace":{"raw":{"type":"string","value":null}}}}}}"#;
    let mut outputs = parse(r#"{"labels":{"type":"string"}}"#);
    outputs.set("__pulumi_raw_state_delta", parse(delta));
    assert_eq!(loaded(&outputs, LATER), r#"{"labels":{"type":"string","value":null}}"#);
}
