//! The rules of conversion and of the diff, by example.

use causeway_shim::{Path, Step, Value};

use super::{
    Blanks, ChangeKind, DiffSides, Digits, as_seen, detailed_diff, ignore_within, ignored_paths, read_settings,
    to_config, to_inputs, to_outputs, to_outputs_in_order, typed_settings,
};
use crate::pulumi::Property;
use crate::testing::{block, filled, message, object, property, shape, value};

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
    "rule set block": {"port": "number", "note": "string", "ref computed": "string"}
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
    let too_deep = (0..256).fold(Property::Null, |inner, _| Property::Array(vec![inner]));
    let refused = to_config(
        &[("anything", too_deep)].into_iter().collect(),
        &shape(SCHEMA),
        None,
        &Digits::default(),
    );
    assert_eq!(
        message(refused.unwrap_err()),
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
}

#[test]
fn a_set_is_shown_in_the_order_of_its_inputs() {
    for (state, inputs, expected) in [
        (
            r#"{"group": ["a", "b", "c"]}"#,
            r#"{"groups": ["c", "a"]}"#,
            r#"{"groups": ["c", "a", "b"]}"#,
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
        ("*", "anything disk group is_on password port rule size tags zone"),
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
    let prior = r#"{"size": 1, "anything": {"a": 1, "b": 1}, "rule": [{"port": 1, "note": "one", "ref": "r"}, {"port": 2, "note": "two"}]}"#;
    for (pattern, inputs, expected) in [
        (
            "rules[*].note",
            r#"{"rules": [{"port": 2, "note": "new"}, {"port": 1}]}"#,
            r#"{"rule": [{"port": 2, "note": "two"}, {"port": 1, "note": "one"}]}"#,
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

/// An edit of the inputs. The prior and the planned object are those inputs, with what the provider adds to each.
#[derive(Default)]
struct Edit {
    old: &'static str,
    new: &'static str,
    prior: &'static str,
    planned: &'static str,
    /// The attributes that the provider replaces for.
    replace: &'static str,
}

/// Each path with `+`, `-` or `~` before it, `!` after one that replaces and `^` after one that no input shows. Then
/// what is put in words.
fn described(edit: &Edit) -> String {
    let shape = shape(SCHEMA);
    let [old_inputs, new_inputs] = [edit.old, edit.new].map(|members| property(&format!("{{{members}}}")));
    let side = |inputs, added: &str| {
        let config = to_config(inputs, &shape, None, &Digits::default()).unwrap();
        let Value::Object(mut members) = config else {
            unreachable!()
        };
        let Value::Object(added) = value(&format!("{{{added}}}")) else {
            unreachable!()
        };
        members.extend(added);
        filled(Value::Object(members), &block(SCHEMA).implied_type())
    };
    let (prior, planned) = (&side(&old_inputs, edit.prior), &side(&new_inputs, edit.planned));
    let old_outputs = &to_outputs_in_order(prior, &shape, &old_inputs);
    let replace: Vec<_> = edit
        .replace
        .split_whitespace()
        .map(|name| Path(vec![Step::Attribute(name.into())]))
        .collect();
    let sides = DiffSides {
        shape: &shape,
        prior,
        planned,
        old_outputs,
        old_inputs: &old_inputs,
        new_inputs: &new_inputs,
    };
    let diff = detailed_diff(sides, &replace);
    let paths = diff.changes.iter().map(|(path, change)| {
        let sign = match change.kind {
            ChangeKind::Add => '+',
            ChangeKind::Delete => '-',
            ChangeKind::Update => '~',
        };
        format!(
            "{sign}{path}{}{}",
            if change.replaces { "!" } else { "" },
            if change.is_beyond_inputs { "^" } else { "" }
        )
    });
    paths
        .chain(diff.by_provider.iter().map(|words| format!("({words})")))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn an_edit_is_shown_at_its_exact_path() {
    for (old, new, expected) in [
        (r#""size": 1"#, r#""size": 2"#, "~size"),
        (r#""size": 1"#, r#""isOn": true"#, "+isOn -size"),
        (r#""size": 1"#, r#""size": "?""#, "~size"),
        (
            r#""disk": {"sizeGb": 1, "kind": "a"}"#,
            r#""disk": {"sizeGb": 2, "kind": "a"}"#,
            "~disk.sizeGb",
        ),
        ("", r#""disk": {"sizeGb": 2}"#, "+disk"),
        (
            r#""tags": {"a": "1", "b.c": "1"}"#,
            r#""tags": {"a": "1", "d": "1"}"#,
            r#"-tags["b.c"] +tags.d"#,
        ),
        // The engine could not read this key back, and a path into a secret would give its keys away.
        (r#""tags": {"*": "1"}"#, r#""tags": {"*": "2"}"#, "~tags"),
        (r#""tags": {"a": "1"}"#, r#""tags": {"!": {"a": "2"}}"#, "~tags"),
        // What follows an insertion or a removal has only moved.
        (r#""ports": [1, 2, 3]"#, r#""ports": [1, 9, 2, 3]"#, "+ports[1]"),
        (r#""ports": [1, 2, 3]"#, r#""ports": [2, 3]"#, "-ports[0]"),
        (r#""ports": [1, 2, 3]"#, r#""ports": [1, 9, 3]"#, "~ports[1]"),
        (r#""ports": [1]"#, r#""ports": [1, "?"]"#, "+ports[1]"),
        // A set's elements go by their places in the program.
        (r#""groups": ["c", "a"]"#, r#""groups": ["a", "c", "b"]"#, "+groups[2]"),
        (r#""groups": ["c", "a", "b"]"#, r#""groups": ["b", "a"]"#, "-groups[0]"),
        (
            r#""rules": [{"port": 2}, {"port": 1}]"#,
            r#""rules": [{"port": 2}, {"port": 3}]"#,
            "~rules[1].port",
        ),
    ] {
        assert_eq!(
            described(&Edit {
                old,
                new,
                ..Edit::default()
            }),
            expected,
            "{old} to {new}"
        );
    }
}

#[test]
fn what_the_provider_plans_by_itself_is_put_in_words_or_left_out() {
    let resize = || Edit {
        old: r#""size": 1"#,
        new: r#""size": 2"#,
        ..Edit::default()
    };
    let none = Edit::default;
    for (edit, expected) in [
        // An output that becomes unknown is no news beside an edit, and nor is a blank that becomes null.
        (
            Edit {
                prior: r#""arn": "a""#,
                planned: r#""arn": "?""#,
                ..resize()
            },
            "~size",
        ),
        (
            Edit {
                prior: r#""zone": "", "tags": {}"#,
                ..resize()
            },
            "~size",
        ),
        (
            Edit {
                prior: r#""arn": "a""#,
                planned: r#""arn": "?""#,
                ..none()
            },
            "~arn (arn is computed anew)",
        ),
        (
            Edit {
                prior: r#""zone": "a""#,
                planned: r#""zone": "b""#,
                ..resize()
            },
            r#"~size (zone becomes "b")"#,
        ),
        (
            Edit {
                planned: r#""password": "hush""#,
                ..none()
            },
            "+password (password changes)",
        ),
        // Drift is undone.
        (
            Edit {
                prior: r#""is_on": true"#,
                ..none()
            },
            "-isOn",
        ),
        (
            Edit {
                prior: r#""tags_all": {"a": "1"}"#,
                planned: r#""tags_all": {"a": "2"}"#,
                ..none()
            },
            r#"~tagsAll.a^ (tagsAll.a becomes "2")"#,
        ),
        // The same change, where it only repeats the user's.
        (
            Edit {
                old: r#""tags": {"a": "1"}"#,
                new: r#""tags": {"a": "2"}"#,
                prior: r#""tags_all": {"a": "1"}"#,
                planned: r#""tags_all": {"a": "2"}"#,
                ..none()
            },
            "~tags.a",
        ),
        (
            Edit {
                old: r#""rules": [{"port": 1}]"#,
                new: r#""rules": [{"port": 2}, {"port": 1}]"#,
                prior: r#""rule": [{"port": 1, "ref": "a"}]"#,
                planned: r#""rule": [{"port": 1, "ref": "?"}, {"port": 2, "ref": "?"}]"#,
                ..none()
            },
            "+rules[0]",
        ),
    ] {
        assert_eq!(described(&edit), expected, "{} to {}", edit.prior, edit.planned);
    }
}

#[test]
fn a_replacement_is_laid_to_the_edit_that_forces_it() {
    let edit = |replace| Edit {
        old: r#""size": 1, "disk": {"kind": "a"}"#,
        new: r#""size": 2, "disk": {"kind": "b"}"#,
        prior: r#""id": "i-1", "zone": "a""#,
        planned: r#""id": "?""#,
        replace,
    };
    assert_eq!(described(&edit("disk")), "~disk.kind! ~size");
    // The legacy SDK lists `id` too.
    assert_eq!(described(&edit("id size")), "~disk.kind ~size!");
    assert_eq!(described(&edit("id")), "~disk.kind ~id! ~size (id is computed anew)");
    assert_eq!(described(&edit("is_on")), "~disk.kind ~isOn! ~size");
    // The provider would not make this edit to the old object, but the new one is made with it.
    assert_eq!(
        described(&Edit {
            planned: r#""size": 1"#,
            ..edit("disk")
        }),
        "~disk.kind! ~size"
    );
}
