use super::{pattern, proposed_new};
use crate::notation::{object, schema};

/// Checks rows of a rule, the prior value, the config and the proposed value, for a member of this description.
#[track_caller]
fn check(member: &str, rules: &[[&str; 4]]) {
    let block = schema(&format!("{{m: {member}}}"));
    for [rule, values @ ..] in rules {
        let [prior, config, proposed] = values.map(|text| object(&block, &format!("{{m: {text}}}")));
        assert_eq!(proposed_new(&block, &prior, &config), proposed, "{member}: {rule}");
    }
}

#[test]
#[rustfmt::skip]
fn config_wins_except_where_it_leaves_a_computed_attribute_null() {
    check("optional", &[
        ["config wins",               "old", "new",  "new"],
        ["null removes the value",    "old", "null", "null"],
    ]);
    check("computed", &[
        ["the prior value stays",     "old",  "null", "old"],
        ["none is made up",           "null", "null", "null"],
    ]);
    check("optional+computed", &[
        ["config wins",               "old", "new",  "new"],
        ["even an unknown",           "old", "?",    "?"],
        ["null keeps the prior one",  "old", "null", "old"],
    ]);
}

#[test]
fn a_create_has_no_prior_state_and_a_destroy_proposes_null() {
    let block = schema("{name: required, id: computed}");
    let [null, config, prior] = ["null", "{name: a}", "{name: a, id: 1}"].map(|text| object(&block, text));
    assert_eq!(proposed_new(&block, &null, &config), config);
    assert_eq!(proposed_new(&block, &prior, &null), null);
}

#[test]
#[rustfmt::skip]
fn nested_objects_are_paired_by_their_place() {
    check("[single+block, {a: optional, id: computed}]", &[
        ["it is merged",     "{a: 1, id: 7}", "{a: 2}", "{a: 2, id: 7}"],
        ["it is added",      "null",          "{a: 2}", "{a: 2}"],
        ["it is removed",    "{id: 7}",       "null",   "null"],
        ["it is unknown",    "{id: 7}",       "?",      "?"],
    ]);
    check("[list+block, {a: optional, id: computed}]", &[
        ["by index",         "[{a: 1, id: 7}, {a: 2, id: 8}]", "[{a: 2}]",         "[{a: 2, id: 7}]"],
        ["one is added",     "[{a: 1, id: 7}]",                "[{a: 1}, {a: 2}]", "[{a: 1, id: 7}, {a: 2}]"],
    ]);
    check("[map+optional, {a: optional, id: computed}]", &[
        ["by key",           "{x: {id: 7}, y: {id: 8}}", "{y: {a: 1}, z: {}}", "{y: {a: 1, id: 8}, z: {}}"],
        ["a null element",   "{x: {id: 7}}",             "{x: null}",          "{x: null}"],
    ]);
}

#[test]
#[rustfmt::skip]
fn a_computed_nested_attribute_is_removed_only_if_config_once_set_it() {
    check("[single+optional+computed, {a: optional, id: computed}]", &[
        ["the provider made it",           "{id: 7}",       "null",   "{id: 7}"],
        ["only config can have set `a`",   "{a: 1, id: 7}", "null",   "null"],
        ["config still sets it",           "{a: 1, id: 7}", "{a: 2}", "{a: 2, id: 7}"],
    ]);
    check("[list+optional+computed, {a: optional, id: computed}]", &[
        ["the provider made all",          "[{id: 7}]",         "null", "[{id: 7}]"],
        ["one element is enough",          "[{id: 7}, {a: 1}]", "null", "null"],
    ]);
    check("[single+optional+computed, {n: [single+optional+computed, {a: optional, id: computed}]}]", &[
        ["the provider made it all",       "{n: {id: 7}}", "null", "{n: {id: 7}}"],
        ["`a` counts at any depth",        "{n: {a: 1}}",  "null", "null"],
    ]);
    check("[single+optional+computed, {n: [single+optional, {id: computed}]}]", &[
        ["only config can have set `n`",   "{n: {id: 7}}", "null", "null"],
    ]);
    check("[single+computed, {a: optional}]", &[
        ["config cannot have set it",      "{a: 1}", "null", "{a: 1}"],
    ]);
}

#[test]
#[rustfmt::skip]
fn an_element_of_a_set_is_paired_with_one_that_it_could_have_produced() {
    check("[set+block, {a: optional, z: optional+computed, id: computed}]", &[
        ["the same config",           "[{a: 1, id: 7}, {a: 2, id: 8}]", "[{a: 2}]", "[{a: 2, id: 8}]"],
        ["a changed one is new",      "[{a: 1, id: 7}]",       "[{a: 2}]",       "[{a: 2}]"],
        ["so is one that lost `a`",   "[{a: 1, id: 7}]",       "[{}]",           "[{}]"],
        ["so is an unknown one",      "[{a: 1, id: 7}]",       "[{a: ?}]",       "[{a: ?}]"],
        ["`z` may be the provider's", "[{a: 1, z: 5, id: 7}]", "[{a: 1}]",       "[{a: 1, z: 5, id: 7}]"],
        ["but may not differ",        "[{a: 1, z: 5, id: 7}]", "[{a: 1, z: 6}]", "[{a: 1, z: 6}]"],
        ["a partner is used once",    "[{z: 5, id: 7}]",       "[{z: 5}, {}]",   "[{z: 5, id: 7}, {}]"],
    ]);
    check("[set+block, {id: computed, s: set+optional+computed}]", &[
        ["an inner set is equal",     "[{id: 7, s: [1]}]", "[{s: [1]}]", "[{id: 7, s: [1]}]"],
        ["or there is no partner",    "[{id: 7, s: [1]}]", "[{}]",       "[{}]"],
    ]);
    check("[set+block, {n: [set+block, {a: optional, id: computed}]}]", &[
        ["nor for a set of blocks",   "[{n: [{a: 1, id: 7}]}]", "[{n: [{a: 1}]}]", "[{n: [{a: 1}]}]"],
    ]);
    check("[set+block, {id: computed, n: [single+block, {a: optional, id: computed}]}]", &[
        ["an inner block fits",       "[{id: 7, n: {a: 1, id: 8}}]", "[{n: {a: 1}}]", "[{id: 7, n: {a: 1, id: 8}}]"],
        ["it differs",                "[{id: 7, n: {a: 1}}]",        "[{n: {a: 2}}]", "[{n: {a: 2}}]"],
        ["it was removed",            "[{id: 7, n: {id: 8}}]",       "[{}]",          "[{}]"],
        ["it may have been added",    "[{id: 7}]",                   "[{n: {a: 1}}]", "[{id: 7, n: {a: 1}}]"],
    ]);
    check("[set+block, {id: computed, n: [list+block, {a: optional, id: computed}]}]", &[
        ["an inner list fits",        "[{id: 7, n: [{id: 8}]}]", "[{n: [{}]}]",     "[{id: 7, n: [{id: 8}]}]"],
        ["it differs",                "[{id: 7, n: [{a: 1}]}]",  "[{n: [{a: 2}]}]", "[{n: [{a: 2}]}]"],
        ["it has shrunk",             "[{id: 7, n: [{}]}]",      "[{n: []}]",       "[{n: []}]"],
        ["it may have grown",         "[{id: 7, n: []}]",        "[{n: [{}]}]",     "[{id: 7, n: [{}]}]"],
    ]);
}

/// Above 64 elements, partners are found through an index of what config knows.
#[test]
fn a_large_set_keeps_its_computed_values_too() {
    let member = "[set+block, {id: computed, n: [list+block, {a: required, id: computed}]}]";
    let set = |element: &str| {
        let elements = (0..100).map(|number| element.replace('N', &number.to_string()));
        format!("[{}]", Vec::from_iter(elements).join(", "))
    };
    let prior = set("{id: N, n: [{a: N, id: N}]}");
    check(
        member,
        &[["nothing has changed", &prior, &set("{n: [{a: N}]}"), &prior]],
    );
}

/// A pattern that knew less would give the same pairs, but only after comparing each element with every other.
#[test]
fn the_index_knows_all_that_a_partner_must_have() {
    #[rustfmt::skip]
    let rules = [
        // Rule, the member `m`, its config, its pattern.
        ("a configured value",       "optional+computed",            "1",    "1"),
        ("a null that stays null",   "optional",                     "null", "null"),
        ("the provider may fill in", "optional+computed",            "null", "?"),
        ("within a list too",        "[list+block, {id: computed}]", "[{}]", "[{id: ?}]"),
        ("an inner set is equal",    "[set+block, {id: computed}]",  "[{}]", "[{}]"),
    ];
    for (rule, member, config, expected) in rules {
        let block = schema(&format!("{{m: {member}}}"));
        let [config, expected] = [config, expected].map(|text| object(&block, &format!("{{m: {text}}}")));
        assert_eq!(pattern(&block, &config), expected, "{rule}");
    }
}
