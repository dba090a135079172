//! The rules of conversion, by example.

mod diff;

use causeway_shim::{Path, Value};

use super::{
    Blanks, Digits, as_seen, ignore_within, ignored_paths, is_long, json_text, read_settings, scalar_text, to_config,
    to_inputs, to_outputs, to_outputs_in_order, typed_settings,
};
use crate::pulumi::{Property, SIGNATURE};
use crate::shape::Shape;
use crate::testing::{message, object, property, shape, value};

const SCHEMA: &str = r#"{
    "id computed": "string",
    "arn computed": "string",
    "size": "number",
    "is_on": "bool",
    "zone optional computed": "string",
    "password sensitive": "string",
    "anything": "dynamic",
    "tags": ["map", "string"],
    "tags_all computed": ["map", "string"],
    "port": ["list", "number"],
    "group": ["set", "string"],
    "disk list block one": {"size_gb": "number", "kind": "string"},
    "rule set block": {"port": "number", "note": "string", "ref computed": "string"},
    "route set block": {
        "name": "string",
        "serial": "number",
        "is_up": "bool",
        "ref computed": "string",
        "label": ["map", "string"],
        "gate map": {"is_up": "bool", "ref computed": "string"},
        "hop list block": {"host": "string", "note": "string", "ref computed": "string"},
        "peer set block": {"host": "string", "note": "string"},
        "log list block one": {"host": "string", "max_age": "number"}
    }
}"#;

fn config(inputs: &str, prior: &str) -> Result<Value, String> {
    let digits = Digits::large(&object(SCHEMA, prior), &shape(SCHEMA));
    to_config(&property(inputs), &shape(SCHEMA), Some("x_vm"), &digits).map_err(message)
}

#[test]
fn inputs_get_their_terraform_names_and_forms() {
    for (inputs, expected) in [
        (
            r#"{"isOn": true, "ports": [1, 2]}"#,
            r#"{"is_on": true, "port": [1, 2]}"#,
        ),
        // A block that is limited to one item is given as that item.
        (r#"{"disk": {"sizeGb": 8}}"#, r#"{"disk": [{"size_gb": 8}]}"#),
        // The keys of maps and of dynamic values are the user's own.
        (r#"{"tags": {"costCenter": "a"}}"#, r#"{"tags": {"costCenter": "a"}}"#),
        (r#"{"anything": {"isOn": [null]}}"#, r#"{"anything": {"isOn": [null]}}"#),
        (
            r#"{"password": {"!": "hush"}, "disk": "?"}"#,
            r#"{"password": "hush", "disk": "?"}"#,
        ),
        (r#"{"__defaults": [], "__internal": {}}"#, "{}"),
        // A double is read as its shortest decimal.
        (r#"{"size": 0.1}"#, r#"{"size": 0.1}"#),
        (r#"{"size": 9007199254740991}"#, r#"{"size": 9007199254740991}"#),
        (r#"{"size": 1e20}"#, r#"{"size": 100000000000000000000}"#),
    ] {
        assert_eq!(config(inputs, "{}"), Ok(value(expected)), "{inputs}");
    }
}

#[test]
fn an_asset_stands_for_the_path_of_its_file() {
    let hash = "ab".repeat(32);
    let fields = [(SIGNATURE, "c44067f5952c0a294b673a41bacd8c17"), ("hash", &hash)];
    let asset = Property::Special(prost_types::Struct {
        fields: fields.map(|(key, text)| (key.to_owned(), text.into())).into(),
    });
    let given_for = |key: &str, type_name| {
        let inputs = [(key, asset.clone())].into_iter().collect();
        to_config(&inputs, &shape(SCHEMA), type_name, &Digits::default()).map_err(message)
    };
    let path = value(&format!(r#"{{"zone": ".pulumi/assets/{hash}"}}"#));
    assert_eq!(given_for("zone", Some("x_vm")), Ok(path));
    let misfit = given_for("size", Some("x_vm")).unwrap_err();
    assert!(misfit.ends_with("give a plain value here"), "{misfit}");
    // A provider may read a setting's file after the asset's is gone.
    let setting = given_for("zone", None).unwrap_err();
    assert!(setting.starts_with("zone: a setting cannot be an asset"), "{setting}");
}

#[test]
fn a_double_may_have_been_rounded_if_it_has_more_than_fifteen_digits() {
    for (double, expected) in [
        (0.1, false),
        (0.123456789012345, false),
        (0.1234567890123456, true),
        (999_999_999_999_999.0, false),
        (-1e15, true),
    ] {
        assert_eq!(is_long(double), expected, "{double}");
    }
}

#[test]
fn digits_that_a_double_cannot_hold_are_kept_by_place() {
    let schema = r#"{"size": "number", "port": ["list", "number"], "disk map": {"size": "number"}}"#;
    for (state, rounded, spelt_out) in [
        (r#"{"size": 0.1}"#, "{}", "{}"),
        (
            r#"{"size": 0.10000000000000000001}"#,
            r#"{"size":["0.10000000000000000001"]}"#,
            "{}",
        ),
        // A place has no keys or indexes.
        (
            r#"{"disk": {"a": {"size": 9007199254740993}}}"#,
            "{}",
            r#"{"disk.size":["9007199254740993"]}"#,
        ),
        // A number that shows the same is kept too, so that it is not taken for the long one.
        (
            r#"{"port": [0.1, 0.2, 0.10000000000000000001]}"#,
            r#"{"port":["0.10000000000000000001","0.1"]}"#,
            "{}",
        ),
    ] {
        let (state, shape) = (object(schema, state), shape(schema));
        for (digits, expected) in [
            (Digits::of(&state, &shape), rounded),
            (Digits::spelt_out(&state, &shape), spelt_out),
        ] {
            assert_eq!(serde_json::to_string(&digits).unwrap(), expected);
            assert_eq!(digits.is_empty(), expected == "{}");
        }
    }
    let stored: Digits = serde_json::from_str(r#"{"disk.size": ["0.10000000000000000001", "-1e-400"]}"#).unwrap();
    assert_eq!(stored.places().collect::<Vec<_>>(), ["disk.size"]);
    let found = |double| stored.find(&["disk", "size"], double).len();
    // Zero has no sign once Pulumi has stored it.
    assert_eq!([0.1, 0.2, 0.0].map(found), [1, 0, 1]);
}

#[test]
fn a_long_input_takes_the_priors_digits_or_is_refused() {
    let (rounded, exact) = (r#"{"size": 9007199254740992}"#, r#"{"size": 9007199254740993}"#);
    assert_eq!(config(rounded, exact), Ok(value(exact)));
    assert!(config(rounded, "{}").unwrap_err().ends_with("with `--exact x_vm.size`"));
    // The digits belong to one place, and two that look alike tell nothing.
    assert!(
        config(r#"{"ports": [9007199254740992]}"#, exact)
            .unwrap_err()
            .starts_with("ports[0]: this number")
    );
    assert!(
        config(
            r#"{"ports": [9007199254740992]}"#,
            r#"{"port": [9007199254740992, 9007199254740993]}"#
        )
        .is_err()
    );
    assert!(
        !config(r#"{"anything": 9007199254740992}"#, "{}")
            .unwrap_err()
            .contains("--exact")
    );
}

#[test]
fn a_wrong_input_is_named_as_the_user_spells_it() {
    for (inputs, expected) in [
        (
            r#"{"disk": {"sizeGB": 1}}"#,
            "disk.sizeGB: there is no such property; did you mean `sizeGb`?",
        ),
        (
            r#"{"rules": [{}, {"xyzzy": 1}]}"#,
            "rules[1].xyzzy: there is no such property; remove it",
        ),
    ] {
        assert_eq!(config(inputs, "{}"), Err(expected.to_owned()));
    }
    let nested = |levels| {
        let arrays = (0..levels).fold(Property::Null, |inner, _| Property::Array(vec![inner]));
        let inputs = [("anything", arrays)].into_iter().collect();
        to_config(&inputs, &shape(SCHEMA), None, &Digits::default())
    };
    assert!(nested(255).is_ok());
    assert_eq!(
        message(nested(256).unwrap_err()),
        "anything: it is nested more than 256 levels deep; flatten it"
    );
}

#[test]
fn values_become_outputs() {
    for (state, expected) in [
        (
            r#"{"is_on": false, "port": [], "size": null}"#,
            r#"{"isOn": false, "ports": []}"#,
        ),
        (r#"{"disk": [{"size_gb": 8}]}"#, r#"{"disk": {"sizeGb": 8}}"#),
        (r#"{"disk": []}"#, "{}"),
        (
            r#"{"password": "hush", "arn": "?"}"#,
            r#"{"password": {"!": "hush"}, "arn": "?"}"#,
        ),
        (
            r#"{"tags": {"a_b": "c"}, "anything": [{"a_b": 1}]}"#,
            r#"{"tags": {"a_b": "c"}, "anything": [{"a_b": 1}]}"#,
        ),
        // A whole number is never rounded, and a fraction is.
        (r#"{"size": 9007199254740993}"#, r#"{"size": "9007199254740993"}"#),
        (r#"{"size": 9007199254740992}"#, r#"{"size": "9007199254740992"}"#),
        (r#"{"size": 100000000000000000000}"#, r#"{"size": 1e20}"#),
        (r#"{"size": 0.10000000000000000001}"#, r#"{"size": 0.1}"#),
        // Pulumi would take these for an unknown and for a special value.
        (r#"{"zone": "04da6b54-80e4-46f7-96ec-b56ff0331ba9"}"#, "{}"),
        (
            r#"{"tags": {"4dabf18193072939515e22adb298388d": "x"}}"#,
            r#"{"tags": {}}"#,
        ),
    ] {
        assert_eq!(
            to_outputs(&object(SCHEMA, state), &shape(SCHEMA)),
            property(expected),
            "{state}"
        );
    }
    let long = object(SCHEMA, r#"{"size": 9007199254740993}"#);
    assert_eq!(
        to_inputs(&long, &shape(SCHEMA)),
        property(r#"{"size": 9007199254740992}"#)
    );
    // An exact number is a string however short it is.
    assert_eq!(to_outputs(&value("8"), &Shape::Exact), property(r#""8""#));
}

#[test]
fn only_a_number_or_a_string_with_something_in_it_has_a_plain_text() {
    for (json, expected) in [
        (r#""a""#, Some("a")),
        ("9007199254740993", Some("9007199254740993")),
        (r#""""#, None),
        ("true", None),
        (r#"["a"]"#, None),
    ] {
        assert_eq!(scalar_text(&value(json)).as_deref(), expected, "{json}");
        assert_eq!(json_text(&value(json)), json);
    }
}

#[test]
fn a_set_is_shown_in_the_order_of_its_inputs() {
    for (state, inputs, expected) in [
        (
            r#"{"group": ["a", "b", "c"]}"#,
            r#"{"groups": ["c", "a"]}"#,
            r#"{"groups": ["c", "a", "b"]}"#,
        ),
        (
            r#"{"group": ["a", "b"]}"#,
            r#"{"groups": ["b"]}"#,
            r#"{"groups": ["b", "a"]}"#,
        ),
        // One that the provider has rewritten takes the place that is left.
        (
            r#"{"group": ["a", "z"]}"#,
            r#"{"groups": ["Z", "a"]}"#,
            r#"{"groups": ["z", "a"]}"#,
        ),
        (
            r#"{"rule": [{"port": 1, "ref": "a"}, {"port": 2, "ref": "b"}]}"#,
            r#"{"rules": [{"port": "2"}, {"port": 1}]}"#,
            r#"{"rules": [{"port": 2, "ref": "b"}, {"port": 1, "ref": "a"}]}"#,
        ),
        // The item that says more chooses first.
        (
            r#"{"rule": [{"port": 1, "note": "a"}, {"port": 1, "note": "b"}]}"#,
            r#"{"rules": [{"port": 1}, {"port": 1, "note": "a"}]}"#,
            r#"{"rules": [{"port": 1, "note": "b"}, {"port": 1, "note": "a"}]}"#,
        ),
    ] {
        let outputs = to_outputs_in_order(&object(SCHEMA, state), &shape(SCHEMA), &property(inputs));
        assert_eq!(outputs, property(expected), "{inputs}");
    }
}

#[test]
fn any_part_of_an_item_tells_which_element_is_its_own() {
    for (items, elements) in [
        (
            [r#""isUp": false"#, r#""isUp": true"#],
            [r#""is_up": false"#, r#""is_up": true"#],
        ),
        (
            [r#""label": {"k": "a"}"#, r#""label": {"k": "b"}"#],
            [r#""label": {"k": "a"}"#, r#""label": {"k": "b"}"#],
        ),
        (
            [r#""log": {"host": "a"}"#, r#""log": {"host": "b"}"#],
            [r#""log": [{"host": "a"}]"#, r#""log": [{"host": "b"}]"#],
        ),
        // What the provider has filled in does not hide an element.
        (
            [r#""peers": [{"host": "a"}]"#, r#""peers": [{"host": "b"}]"#],
            [
                r#""peer": [{"host": "a", "note": "n"}]"#,
                r#""peer": [{"host": "b", "note": "n"}]"#,
            ],
        ),
        // The item that says more chooses first, at any depth.
        (
            [r#""hops": [{"host": "a", "note": "a"}]"#, r#""hops": [{"host": "a"}]"#],
            [
                r#""hop": [{"host": "a", "note": "a"}]"#,
                r#""hop": [{"host": "a", "note": "b"}]"#,
            ],
        ),
        // A long number may have been rounded, so the rest decides.
        (
            [
                r#""name": "a", "serial": 9007199254740992"#,
                r#""name": "b", "serial": 9007199254740992"#,
            ],
            [
                r#""name": "a", "serial": 9007199254740993"#,
                r#""name": "b", "serial": 9007199254740993"#,
            ],
        ),
    ] {
        let [first, second] = elements;
        let state = format!(r#"{{"route": [{{{first}, "ref": "0"}}, {{{second}, "ref": "1"}}]}}"#);
        for order in [[0, 1], [1, 0]] {
            let [first, second] = order.map(|index| items[index]);
            let inputs = format!(r#"{{"routes": [{{{first}}}, {{{second}}}]}}"#);
            let outputs = to_outputs_in_order(&object(SCHEMA, &state), &shape(SCHEMA), &property(&inputs));
            let shown = [0, 1].map(|index| outputs.get("routes").item(index).get("ref").as_str().unwrap());
            assert_eq!(shown, order.map(|index| index.to_string()), "{inputs}");
        }
    }
}

#[test]
fn a_long_set_is_shown_in_the_order_of_its_inputs_too() {
    let names: Vec<_> = (10..70).rev().map(|number| number.to_string()).collect();
    let state = object(SCHEMA, &format!(r#"{{"group": {names:?}}}"#));
    let inputs = property(&format!(r#"{{"groups": {names:?}}}"#));
    assert_eq!(to_outputs_in_order(&state, &shape(SCHEMA), &inputs), inputs);
}

#[test]
fn a_program_cannot_tell_some_outputs_apart() {
    for (a, b, same_at_all, same_but_for_blanks) in [
        (r#"{"groups": ["a", "b"]}"#, r#"{"groups": ["b", "a"]}"#, true, true),
        (r#"{"ports": [1, 2]}"#, r#"{"ports": [2, 1]}"#, false, false),
        (r#"{"zone": {"!": "a"}, "strange": 1}"#, r#"{"zone": "a"}"#, true, true),
        (
            r#"{"tags": {"a": null, "b": "c"}}"#,
            r#"{"tags": {"b": "c"}}"#,
            true,
            true,
        ),
        (
            r#"{"ports": [], "isOn": false, "size": 0, "zone": "", "tags": {}}"#,
            "{}",
            false,
            true,
        ),
        (r#"{"size": "5"}"#, r#"{"size": 5}"#, false, false),
        // Outputs spell a long number out, where other bridges gave a double.
        (
            r#"{"size": "9007199254740992"}"#,
            r#"{"size": 9007199254740992}"#,
            true,
            true,
        ),
        (
            r#"{"routes": [{"hops": [{"note": ""}]}]}"#,
            r#"{"routes": [{"hops": [{}]}]}"#,
            false,
            true,
        ),
    ] {
        let is_same =
            |blanks| as_seen(&property(a), &shape(SCHEMA), blanks) == as_seen(&property(b), &shape(SCHEMA), blanks);
        assert_eq!(
            [is_same(Blanks::Count), is_same(Blanks::AreNull)],
            [same_at_all, same_but_for_blanks],
            "{a}"
        );
    }
}

#[test]
fn ignore_changes_becomes_terraform_paths() {
    let prior = object(SCHEMA, r#"{"tags": {"a": "1"}, "port": [1, 2], "disk": [{}]}"#);
    for (pattern, expected) in [
        ("isOn", "is_on"),
        ("disk.sizeGb", "disk[0].size_gb"),
        ("tags.c", r#"tags["c"]"#),
        ("tags.*", r#"tags["a"] tags["b"]"#),
        ("ports[1]", "port[1]"),
        ("ports[*]", "port[0] port[1]"),
        ("*", "anything disk group is_on password port route rule size tags zone"),
        // Config has no place for an output, and Terraform no path into a set.
        ("arn", ""),
        ("rules[0].port", ""),
    ] {
        let paths = ignored_paths(
            &[pattern.into()],
            &shape(SCHEMA),
            &prior,
            &value(r#"{"tags": {"b": "2"}}"#),
        );
        assert_eq!(
            paths.iter().map(Path::to_string).collect::<Vec<_>>().join(" "),
            expected,
            "{pattern}"
        );
    }
}

#[test]
fn ignore_changes_holds_within_sets_and_dynamic_values() {
    let prior = r#"{"size": 1, "anything": {"a": 1, "b": 1}, "rule": [{"port": 1, "note": "one", "ref": "r"}, {"port": 2, "note": "two"}],
        "route": [{"name": "a", "log": [{"host": "old", "max_age": 1}], "hop": [{"host": "old", "ref": "r"}], "gate": {"k": {"is_up": true, "ref": "r"}}}]}"#;
    for (pattern, inputs, expected) in [
        (
            "rules[*].note",
            r#"{"rules": [{"port": 2, "note": "new"}, {"port": 1}]}"#,
            r#"{"rule": [{"port": 2, "note": "two"}, {"port": 1, "note": "one"}]}"#,
        ),
        // What is ignored has no say in which element an item is.
        (
            "rules[*].note",
            r#"{"rules": [{"port": 2, "note": "one"}, {"port": 1, "note": "two"}]}"#,
            r#"{"rule": [{"port": 2, "note": "two"}, {"port": 1, "note": "one"}]}"#,
        ),
        // A new item has nothing to keep.
        (
            "routes[*].log.maxAge",
            r#"{"routes": [{"name": "b", "log": {"maxAge": 2}}, {"name": "a", "log": {"maxAge": 2}}]}"#,
            r#"{"route": [{"name": "b", "log": [{"max_age": 2}]}, {"name": "a", "log": [{"max_age": 1}]}]}"#,
        ),
        // Config has no place for an output, at any depth.
        (
            "rules[*].ref",
            r#"{"rules": [{"port": 1}]}"#,
            r#"{"rule": [{"port": 1}]}"#,
        ),
        (
            "routes[*].hops",
            r#"{"routes": [{}]}"#,
            r#"{"route": [{"hop": [{"host": "old", "note": null}]}]}"#,
        ),
        (
            "routes[*].gate",
            r#"{"routes": [{}]}"#,
            r#"{"route": [{"gate": {"k": {"is_up": true}}}]}"#,
        ),
        (
            "rules[0]",
            r#"{"rules": [{"port": 9}]}"#,
            r#"{"rule": [{"port": 1, "note": "one"}]}"#,
        ),
        (
            "anything.a",
            r#"{"anything": {"b": 2}}"#,
            r#"{"anything": {"a": 1, "b": 2}}"#,
        ),
        (
            "anything.c",
            r#"{"anything": {"c": 2, "d": null}}"#,
            r#"{"anything": {"d": null}}"#,
        ),
        // The plan sees to all other paths.
        ("size", r#"{"size": 2}"#, r#"{"size": 2}"#),
    ] {
        let mut config = config(inputs, "{}").unwrap();
        ignore_within(
            &mut config,
            &property(inputs),
            &object(SCHEMA, prior),
            &shape(SCHEMA),
            &[pattern.into()],
        );
        assert_eq!(config, value(expected), "{pattern}");
    }
}

#[test]
fn settings_may_come_as_text_and_in_pythons_spelling() {
    for (inputs, expected) in [
        (
            r#"{"version": "1.0.0", "zone": "[a]", "size": "12"}"#,
            r#"{"zone": "[a]", "size": "12"}"#,
        ),
        (
            r#"{"ports": "[1]", "isOn": "True", "size": ""}"#,
            r#"{"ports": [1], "isOn": "true"}"#,
        ),
        (
            r#"{"disk": {"!": "{\"size_gb\": 1}"}}"#,
            r#"{"disk": {"!": {"sizeGb": 1}}}"#,
        ),
        (
            r#"{"is_on": true, "tags": "{\"is_on\": \"a\"}"}"#,
            r#"{"isOn": true, "tags": {"is_on": "a"}}"#,
        ),
        (
            r#"{"routes": [{"gate": {"is_up": {"is_up": true}}}]}"#,
            r#"{"routes": [{"gate": {"is_up": {"isUp": true}}}]}"#,
        ),
        (
            r#"{"rules": [{"port": 1}], "anything": ""}"#,
            r#"{"rules": [{"port": 1}], "anything": ""}"#,
        ),
    ] {
        assert_eq!(
            read_settings(&property(inputs), &shape(SCHEMA)).values,
            property(expected),
            "{inputs}"
        );
    }
    let twice = read_settings(&property(r#"{"isOn": true, "is_on": false}"#), &shape(SCHEMA));
    assert_eq!(
        twice.faults[0].to_string(),
        "isOn: it is given twice, also as `is_on`; remove one of the two"
    );
    let typed = typed_settings(&property(r#"{"size": {"!": "12"}, "isOn": "1"}"#), &shape(SCHEMA));
    assert_eq!(typed, property(r#"{"size": {"!": 12}, "isOn": true}"#));
}
