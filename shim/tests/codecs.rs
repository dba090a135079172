//! Whatever one codec writes, it reads back: over generated types and values, from a fixed seed.

use std::{collections::BTreeMap, fmt::Debug, sync::Arc};

use causeway_shim::{Number, Type, Value, json, msgpack};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    test_runner::{Config, RngSeed},
};

/// Any text that is in normal form C, as all of cty's is: these characters compose with none of the others.
const TEXT: &str = "[ -~\\x00\\n\\x7fé日\\u{2028}🦀]{0,6}|value|type|true|1e3|x{30,300}";

/// What a value may hold beyond what state can.
#[derive(Clone, Copy, PartialEq)]
enum Medium {
    /// Unknowns and infinities.
    Wire,
    State,
}

fn types(dynamic: bool) -> BoxedStrategy<Type> {
    let leaves = [Type::String, Type::Number, Type::Bool]
        .into_iter()
        .chain(dynamic.then_some(Type::Dynamic));
    let nest = |inner: BoxedStrategy<Type>| {
        let element = inner.clone().prop_map(Box::new);
        prop_oneof![
            element.clone().prop_map(Type::List),
            element.clone().prop_map(Type::Set),
            element.prop_map(Type::Map),
            vec(inner.clone(), 0..4).prop_map(Type::Tuple),
            btree_map(TEXT, inner, 0..4).prop_map(Type::Object),
        ]
    };
    prop::sample::select(leaves.collect::<Vec<_>>())
        .prop_recursive(4, 24, 3, nest)
        .boxed()
}

fn numbers(medium: Medium) -> impl Strategy<Value = Number> {
    let near_a_limit = (0..=65_u32, -2..=2_i128, any::<bool>())
        .prop_map(|(bits, offset, negative)| ((1 << bits) * if negative { -1 } else { 1 } + offset).to_string());
    let doubles = prop_oneof![
        any::<f64>(),
        (any::<i32>(), 0..20).prop_map(|(whole, halvings)| f64::from(whole) / 2_f64.powi(halvings)),
        prop::sample::select(&[f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN_POSITIVE][..]),
    ];
    let fits = move |double| Number::from_f64(double).filter(|number| medium == Medium::Wire || number.is_finite());
    prop_oneof![
        any::<i64>().prop_map(Number::from),
        near_a_limit.prop_map(|text| text.parse().unwrap()),
        "-?[0-9]{1,200}(\\.[0-9]{1,200})?(e-?[0-9]{1,3})?".prop_map(|text| text.parse().unwrap()),
        doubles.prop_filter_map("not a number in this medium", fits),
    ]
}

/// A type that `declared` allows. All the elements of a collection share one, so it is chosen before any value.
fn instances(declared: &Type) -> BoxedStrategy<Type> {
    let element = |element: &Type| instances(element).prop_map(Box::new);
    match declared {
        Type::Dynamic => prop_oneof![5 => types(false), 1 => Just(Type::Dynamic)].boxed(),
        Type::List(of) => element(of).prop_map(Type::List).boxed(),
        Type::Set(of) => element(of).prop_map(Type::Set).boxed(),
        Type::Map(of) => element(of).prop_map(Type::Map).boxed(),
        Type::Tuple(types) => types
            .iter()
            .map(instances)
            .collect::<Vec<_>>()
            .prop_map(Type::Tuple)
            .boxed(),
        Type::Object(attributes) => named(attributes, |_, ty| instances(ty)).prop_map(Type::Object).boxed(),
        primitive => Just(primitive.clone()).boxed(),
    }
}

/// Values of type `actual`, as they are held in a place of type `declared`.
fn values(declared: &Type, actual: &Type, medium: Medium) -> BoxedStrategy<Value> {
    let absent = if medium == Medium::Wire {
        vec![Value::Null, Value::Unknown]
    } else {
        vec![Value::Null]
    };
    let absent = prop::sample::select(absent);
    let present = match (declared, actual) {
        (Type::Dynamic, Type::Dynamic) => return absent.boxed(),
        (Type::Dynamic, _) => {
            let ty = Arc::new(actual.clone());
            return values(actual, actual, medium)
                .prop_map(move |v| Value::Dynamic(ty.clone(), Box::new(v)))
                .boxed();
        }
        (Type::String, _) => TEXT.prop_map(|text| Value::from(text.as_str())).boxed(),
        (Type::Number, _) => numbers(medium).prop_map(Value::Number).boxed(),
        (Type::Bool, _) => any::<bool>().prop_map(Value::Bool).boxed(),
        (Type::List(d), Type::List(a)) => vec(values(d, a, medium), 0..4).prop_map(Value::List).boxed(),
        (Type::Set(d), Type::Set(a)) => vec(values(d, a, medium), 0..4).prop_map(Value::set).boxed(),
        (Type::Map(d), Type::Map(a)) => btree_map(TEXT, values(d, a, medium), 0..4)
            .prop_map(Value::Object)
            .boxed(),
        (Type::Tuple(d), Type::Tuple(a)) => d
            .iter()
            .zip(a)
            .map(|(d, a)| values(d, a, medium))
            .collect::<Vec<_>>()
            .prop_map(Value::List)
            .boxed(),
        (Type::Object(d), Type::Object(a)) => named(d, |name, d| values(d, &a[name], medium))
            .prop_map(Value::Object)
            .boxed(),
        _ => unreachable!("{actual:?} is no instance of {declared:?}"),
    };
    prop_oneof![6 => present, 1 => absent].boxed()
}

fn named<T: Debug + 'static>(
    attributes: &BTreeMap<String, Type>,
    each: impl Fn(&str, &Type) -> BoxedStrategy<T>,
) -> BoxedStrategy<BTreeMap<String, T>> {
    let members: Vec<_> = attributes
        .iter()
        .map(|(name, ty)| (Just(name.clone()), each(name, ty)))
        .collect();
    members.prop_map(BTreeMap::from_iter).boxed()
}

fn typed_values(medium: Medium) -> impl Strategy<Value = (Type, Value)> {
    types(true)
        .prop_flat_map(|declared| (instances(&declared), Just(declared)))
        .prop_flat_map(move |(actual, declared)| (Just(declared.clone()), values(&declared, &actual, medium)))
}

fn config() -> Config {
    Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn msgpack_round_trips((ty, value) in typed_values(Medium::Wire)) {
        prop_assert_eq!(msgpack::decode(&msgpack::encode(&value), &ty), Ok(value));
    }

    #[test]
    fn state_json_round_trips((ty, value) in typed_values(Medium::State)) {
        prop_assert_eq!(json::decode(&json::encode(&value)?, &ty), Ok(value));
    }

    /// This is the way of state whose schema is gone.
    #[test]
    fn state_json_survives_being_read_with_no_type((ty, value) in typed_values(Medium::State)) {
        let untyped = json::parse(&json::encode(&value)?)?;
        prop_assert_eq!(json::decode(&json::encode(&untyped)?, &ty), Ok(value));
    }

    #[test]
    fn an_unknown_is_never_stored((_, value) in typed_values(Medium::Wire)) {
        prop_assert!(value.is_wholly_known() || json::encode(&value).is_err());
    }

    #[test]
    fn type_json_round_trips(ty in types(true)) {
        prop_assert_eq!(Type::from_description(&json::parse(&json::encode(&ty.describe())?)?), Ok(ty));
    }
}

#[test]
fn a_dynamic_value_is_held_to_its_type_even_inside_one_that_has_none() {
    let error = msgpack::decode(b"\x91\x92\xc4\x06\"bool\"\x07", &Type::Dynamic).unwrap_err();
    assert_eq!(error.to_string(), "expected a bool, found a number");
}

#[test]
fn a_dynamic_value_is_refused_before_it_is_too_deep_to_read_back() {
    let nested = |depth| json::parse(&format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth)));
    let deepest = nested(256).unwrap().convert(&Type::Dynamic).unwrap();
    assert!(msgpack::decode(&msgpack::encode(&deepest), &Type::Dynamic).unwrap() == deepest);
    assert!(json::decode(&json::encode(&deepest).unwrap(), &Type::Dynamic).unwrap() == deepest);

    for depth in [257, 640] {
        let error = nested(depth).unwrap().convert(&Type::Dynamic).err().unwrap();
        assert_eq!(error.to_string(), "a dynamic value may nest at most 256 levels deep");
    }
    for error in [
        nested(100_000).err(),
        msgpack::decode(&[0x91; 100_000], &Type::Dynamic).err(),
    ] {
        assert_eq!(error.unwrap().to_string(), "nested more than 640 levels deep");
    }
}
