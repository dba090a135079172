use super::MAX_DYNAMIC_DEPTH;
use crate::{
    Type, Value,
    notation::{ty, value},
};

/// Checks rows of a rule, a type, a value, and what it converts to.
#[track_caller]
fn check(rules: &[[&str; 4]]) {
    for [rule, to, given, expected] in rules {
        assert_eq!(value(given).convert(&ty(to)), Ok(value(expected)), "{rule}");
    }
}

#[test]
#[rustfmt::skip]
fn numbers_and_bools_convert_to_and_from_strings() {
    check(&[
        ["null fits any type",     "[list, bool]", "null",      "null"],
        ["so does an unknown",     "number",       "?",         "?"],
        ["a number stays",         "number",       "1.5",       "1.5"],
        ["a bool stays",           "bool",         "true",      "true"],
        ["a number is spelt out",  "string",       "1.50e3",    r#""1500""#],
        ["a bool is a word",       "string",       "false",     r#""false""#],
        ["digits are a number",    "number",       r#""-1.5""#, "-1.5"],
        ["a bool has four texts",  "[list, bool]", r#"["true", "1", "false", "0"]"#, "[true, true, false, false]"],
        ["text is composed",       "string",       "e\u{301}",  "é"],
    ]);
}

#[test]
#[rustfmt::skip]
fn collections_convert_element_by_element() {
    check(&[
        ["a list",                       "[list, string]",          "[1, true, null]", r#"["1", "true", null]"#],
        ["a set merges what is equal",   "[set, number]",           r#"["10", "9", 9]"#,  "[set, 9, 10]"],
        ["but not unknowns",             "[set, number]",           "[?, ?]",             "[set, ?, ?]"],
        ["a set becomes a list",         "[list, number]",          "[set, 2, 1]",        "[1, 2]"],
        ["a tuple has a type for each",  "[tuple, [number, bool]]", r#"["1", "1"]"#,      "[1, true]"],
        ["a map's keys are composed",    "[map, string]",           "{e\u{301}: e\u{301}}", "{é: é}"],
        ["a missing attribute is null",  "[object, {a: bool, b: bool}]", r#"{a: "0"}"#,   "{a: false, b: null}"],
    ]);
}

#[test]
#[rustfmt::skip]
fn a_value_in_a_dynamic_place_gets_the_type_of_its_literal() {
    check(&[
        ["a primitive",            "dynamic", "1",             "[as, number, 1]"],
        ["text is composed",       "dynamic", "e\u{301}",      "[as, string, é]"],
        ["a null has no type",     "dynamic", "null",          "null"],
        ["a list is a tuple",      "dynamic", "[true, null]",  "[as, [tuple, [bool, dynamic]], [true, null]]"],
        ["a map is an object",     "dynamic", "{e\u{301}: 1}", "[as, [object, {é: number}], {é: 1}]"],
        ["a set has one type",     "dynamic", "[set, 1, a]",   r#"[as, [set, string], [set, "1", a]]"#],
        ["a given type is kept",   "dynamic", "[as, [list, bool], []]", "[as, [list, bool], []]"],
        ["even a vague one",       "dynamic", "[as, [set, [list, dynamic]], []]",
            "[as, [set, [list, dynamic]], [set]]"],
        ["it is enforced",         "dynamic", "[as, string, 1]",   r#"[as, string, "1"]"#],
        ["at any depth",           "dynamic", "[[as, string, 1]]", r#"[as, [tuple, [string]], ["1"]]"#],
        ["other places drop it",   "string",  "[as, number, 1]",   r#""1""#],
    ]);
}

#[test]
#[rustfmt::skip]
fn the_dynamic_elements_of_a_collection_get_one_type() {
    check(&[
        ["a string wins",          "[map, dynamic]",  "{a: 1, b: x}", r#"{a: [as, string, "1"], b: [as, string, x]}"#],
        ["in a set too",           "[set, dynamic]",  r#"[1, "1"]"#,  r#"[set, [as, string, "1"]]"#],
        ["a null gets the type",   "[list, dynamic]", "[1, null]",    "[[as, number, 1], [as, number, null]]"],
        ["if there is one",        "[list, dynamic]", "[null, ?]",    "[null, ?]"],
        ["unequal tuples: lists",  "[list, dynamic]", "[[1], []]",
            "[[as, [list, number], [1]], [as, [list, number], []]]"],
        ["unequal objects: maps",  "[list, dynamic]", "[{a: 1}, {}]",
            "[[as, [map, number], {a: 1}], [as, [map, number], {}]]"],
        ["a part of each element", "[list, [object, {a: dynamic, b: bool}]]", "[{a: 1}, {a: x}]",
            r#"[{a: [as, string, "1"], b: null}, {a: [as, string, x], b: null}]"#],
        ["across inner lists",     "[list, [list, dynamic]]", "[[1], [x]]",
            r#"[[[as, string, "1"]], [[as, string, x]]]"#],
        ["a tuple's may differ",   "[tuple, [dynamic, dynamic]]", "[1, x]", "[[as, number, 1], [as, string, x]]"],
    ]);
}

#[test]
fn an_error_has_a_path_and_never_quotes_the_value() {
    let ports = "[list, [object, {port: number}]]";
    #[rustfmt::skip]
    let rules = [
        // Type, value, error.
        (ports,             "[{port: x}]",  "[0].port: expected a number, found a string that is not one"),
        (ports,             "[{prot: 1}]",  "[0].prot: unsupported attribute"),
        (ports,             "{}",           "expected a list, found an object"),
        ("[map, bool]",     "{k: yes}",     r#"["k"]: expected a bool, found a string"#),
        ("bool",            "1",            "expected a bool, found a number"),
        ("string",          "[]",           "expected a string, found a list"),
        ("[tuple, [bool]]", "[true, true]", "expected 1 elements, found 2"),
        ("[list, dynamic]", "[1, []]",      "all elements must have one type"),
        ("[list, dynamic]", "[1, true]",    "all elements must have one type"),
        ("[map, number]",   "{é: 1, e\u{301}: 2}", "two keys are the same text, composed of different Unicode code points"),
    ];
    for (to, given, error) in rules {
        assert_eq!(value(given).convert(&ty(to)).unwrap_err().to_string(), error);
    }
}

#[test]
fn a_dynamic_value_has_a_limit_of_depth() {
    let nested = |depth, innermost| (0..depth).fold(innermost, |inner, _| Value::List(vec![inner]));
    let convert = |value: Value| {
        value
            .convert(&Type::Dynamic)
            .map(drop)
            .map_err(|error| error.to_string())
    };
    let too_deep = Err("a dynamic value may nest at most 256 levels deep".to_owned());
    assert_eq!(convert(nested(MAX_DYNAMIC_DEPTH, value("1"))), Ok(()));
    assert_eq!(convert(nested(MAX_DYNAMIC_DEPTH + 1, value("1"))), too_deep);
    // Nothing below the limit is looked at, which bounds the recursion.
    assert_eq!(convert(nested(MAX_DYNAMIC_DEPTH + 1, value("[as, bool, x]"))), too_deep);
    // The type of a typed part counts too.
    assert_eq!(
        convert(nested(MAX_DYNAMIC_DEPTH - 1, value("[as, [list, [list, bool]], []]"))),
        too_deep
    );
}
