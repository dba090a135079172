use super::{apply_errors, plan_errors, replace_paths, take_unstorable};
use crate::notation::{messages, object, path, schema, value};

const OK: &str = "";
const CHANGED: &str = "m: the planned value is neither the configured nor the prior one";
const ADDED: &str = "m: it is set, but was null in config";
const DROPPED: &str = "m: it is null, but was set in config";

/// Checks rows of a rule, the prior, configured and planned values, and the errors, for a member of this description.
#[track_caller]
fn check_plans(member: &str, rules: &[[&str; 5]]) {
    // The provider always fills in `id`, so that no plan equals its config as a whole.
    let block = schema(&format!("{{m: {member}, id: computed}}"));
    for [rule, prior, config, planned, errors] in rules {
        let [prior, config] = [prior, config].map(|text| object(&block, &format!("{{m: {text}}}")));
        let planned = object(&block, &format!("{{m: {planned}, id: ?}}"));
        assert_eq!(
            messages(&plan_errors(&block, &prior, &config, &planned)),
            *errors,
            "{member}: {rule}"
        );
    }
}

#[test]
#[rustfmt::skip]
fn a_plan_follows_config_wherever_the_provider_has_no_say() {
    check_plans("optional", &[
        ["the configured value",        "old",  "new",  "new",   OK],
        ["the prior one, as its equal", "old",  "new",  "old",   OK],
        ["an unknown stays unknown",    "old",  "?",    "?",     OK],
        ["any other value",             "old",  "new",  "other", CHANGED],
        ["a known one made unknown",    "old",  "new",  "?",     CHANGED],
        ["a default",                   "null", "null", "other", ADDED],
        ["a removed value is kept",     "old",  "null", "old",   ADDED],
        ["a new value is dropped",      "null", "new",  "null",  DROPPED],
    ]);
    check_plans("optional+computed", &[
        ["anything, if config is null", "old",  "null", "other", OK],
        ["but config still wins",       "old",  "new",  "other", CHANGED],
    ]);
    check_plans("computed", &[
        ["anything",                    "old",  "null", "?",     OK],
        ["even if config has a value",  "old",  "new",  "other", OK],
    ]);
    check_plans("optional+write_only", &[
        ["it is planned as null",       "null", "new",  "null",  OK],
        ["and as nothing else",         "null", "new",  "other", CHANGED],
    ]);
}

#[test]
#[rustfmt::skip]
fn a_plan_has_the_nested_objects_of_config() {
    let changed_at = |path: &str| CHANGED.replacen('m', path, 1);
    let two_for_one = "m: the plan has 2 element(s) where config has 1";
    let one_for_two = "m: the plan has 1 element(s) where config has 2";
    check_plans("[single+block, {a: optional, id: computed}]", &[
        ["its members are checked",  "null",   "{a: 1}", "{a: 1, id: ?}", OK],
        ["by their own rules",       "null",   "{a: 1}", "{a: 2}",        &changed_at("m.a")],
        ["it is not added",          "null",   "null",   "{}",            ADDED],
        ["nor dropped",              "null",   "{}",     "null",          DROPPED],
        ["nor made unknown",         "null",   "{}",     "?",             CHANGED],
        ["nor made known",           "null",   "?",      "{}",            CHANGED],
    ]);
    check_plans("[list+block, {a: optional}]", &[
        ["elements go by index",     "[{a: 0}]", "[{a: 1}]",         "[{a: 0}]",         OK],
        ["and so do errors",         "[{a: 0}]", "[{a: 1}, {a: 1}]", "[{a: 1}, {a: 0}]", &changed_at("m[1].a")],
        ["the prior count is wrong", "[{}, {}]", "[{}]",             "[{}, {}]",         two_for_one],
    ]);
    check_plans("[list+optional, {a: optional}]", &[
        ["unless it is no block",    "[{}, {}]", "[{}]",             "[{}, {}]",         OK],
    ]);
    check_plans("[map+block, {a: optional}]", &[
        ["a key is not renamed",     "null", "{x: {}}", "{y: {}}", r#"m["y"]: it is set, but was null in config"#],
    ]);
    check_plans("[set+block, {a: optional}]", &[
        ["blocks are not checked",   "null", "[{a: 1}]",         "[{a: 2}, {a: 3}]", OK],
    ]);
    check_plans("[set+optional, {a: optional}]", &[
        ["only the count is",        "null", "[{a: 1}]",         "[{a: 2}]",         OK],
        ["too many",                 "null", "[{a: 1}]",         "[{a: 1}, {a: 2}]", two_for_one],
        ["too few",                  "null", "[{a: 1}, {a: 2}]", "[{a: 1}]",         one_for_two],
        ["planned ones may merge",   "null", "[{a: 1}]",         "[{a: 1}, {a: ?}]", OK],
        ["but cannot split",         "null", "[{a: 1}, {a: 2}]", "[{a: ?}]",         one_for_two],
        ["configured ones may too",  "null", "[{a: 1}, {a: ?}]", "[{a: 1}]",         OK],
    ]);
}

#[test]
fn a_plan_for_a_destroy_is_null_and_every_error_is_reported() {
    let block = schema("{a: optional, b: optional}");
    let errors = |config, planned| {
        let [prior, config, planned] = ["{}", config, planned].map(|text| object(&block, text));
        messages(&plan_errors(&block, &prior, &config, &planned))
    };
    assert_eq!(errors("null", "null"), OK);
    assert_eq!(errors("null", "{}"), "it is set, but was null in config");
    assert_eq!(
        errors("{a: 1}", "{b: 1}"),
        "a: it is null, but was set in config; b: it is set, but was null in config"
    );
}

#[test]
fn an_apply_keeps_all_that_its_plan_knew() {
    let differs = "the value is not the planned one";
    #[rustfmt::skip]
    let rules = [
        // Rule, planned, new state, errors.
        ("a known value stays",        "1",           "1",           OK),
        ("it may not change",          "1",           "2",           differs),
        ("nor go",                     "1",           "null",        "it is null, but was set in the plan"),
        ("a null stays null",          "null",        "1",           "it is set, but was null in the plan"),
        ("an unknown is free",         "[?, ?]",      "[null, [1]]", OK),
        ("each error has its path",    "[1, {a: 1}]", "[2, {a: 2}]", &format!(r#"[0]: {differs}; [1]["a"]: {differs}"#)),
        ("a list keeps its length",    "[?]",         "[1, 2]",      differs),
        ("a map keeps its keys",       "{a: ?}",      "{b: 1}",      &format!(r#"["a"]: {differs}"#)),
        ("a set has no order",         "[set, 2, ?]", "[set, 1, 2]", OK),
        ("its unknowns may merge",     "[set, 1, ?]", "[set, 1]",    OK),
        ("but may not split",          "[set, ?]",    "[set, 1, 2]", differs),
        ("it keeps what was known",    "[set, 1, ?]", "[set, 2, 3]", differs),
        ("and gains nothing else",     "[set, [1, ?], [1, ?]]", "[set, [1, 1], [2, 1]]", differs),
        ("a dynamic value is opened",  "[as, [list, number], [?]]", "[as, [list, number], [1]]", OK),
    ];
    for (rule, planned, new, errors) in rules {
        assert_eq!(messages(&apply_errors(&value(planned), &value(new))), errors, "{rule}");
    }
}

#[test]
fn what_state_cannot_hold_becomes_null() {
    for (before, after, errors) in [
        ("{a: [1, x, null]}", "{a: [1, x, null]}", OK),
        ("?", "null", "the value is still unknown, which state cannot hold"),
        (
            "[1, inf]",
            "[1, null]",
            "[1]: the value is infinite, which state cannot hold",
        ),
        (
            "[[?], 1]",
            "[[null], 1]",
            "[0][0]: the value is still unknown, which state cannot hold",
        ),
    ] {
        let mut stored = value(before);
        assert_eq!(messages(&take_unstorable(&mut stored)), errors, "{before}");
        assert_eq!(stored, value(after), "{before}");
    }
}

#[test]
fn a_path_requires_replacement_only_if_its_value_changes() {
    let block = schema(
        "{a: optional, m: optional+map, w: optional+write_only,
          one: [single+block, {a: optional, w: optional+write_only}],
          many: [list+block, {a: optional, w: optional+write_only}]}",
    );
    #[rustfmt::skip]
    let rules = [
        // Rule, the provider's path, prior, planned, whether the object is replaced.
        ("it changes",              "a",        "{a: 1}",       "{a: 2}",       true),
        ("it may change",           "a",        "{a: 1}",       "{a: ?}",       true),
        ("it stays",                "a",        "{a: 1}",       "{a: 1}",       false),
        ("it is added",             "m.'k'",    "{m: {}}",      "{m: {k: 1}}",  true),
        ("absent is as null",       "many.0.a", "{many: []}",   "{many: [{}]}", false),
        ("write-only is believed",  "w",        "{}",           "{}",           true),
        ("within a block too",      "one.w",    "{one: {}}",    "{one: {}}",    true),
        ("and within a list",       "many.0.w", "{many: [{}]}", "{many: [{}]}", true),
        ("but not its neighbour",   "one.a",    "{one: {}}",    "{one: {}}",    false),
        ("nor the block around it", "many",     "{many: [{}]}", "{many: [{}]}", false),
    ];
    for (rule, at, prior, planned, is_replaced) in rules {
        let paths = replace_paths(&block, &object(&block, prior), &object(&block, planned), vec![path(at)]);
        assert_eq!(paths, Ok(Vec::from_iter(is_replaced.then(|| path(at)))), "{rule}");
    }
    let empty = object(&block, "{}");
    let error = replace_paths(&block, &empty, &empty, vec![path("many.0")]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "many[0]: it requires replacement, but does not exist"
    );
}
