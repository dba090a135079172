//! The rules of the diff, by example.

use causeway_shim::{Path, Step, Value};

use super::SCHEMA;
use crate::testing::{block, filled, property, shape, value};
use crate::values::{ChangeKind, DiffSides, Digits, detailed_diff, to_config, to_outputs_in_order};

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
        (r#""anything": [[1]]"#, r#""anything": [[1], [1, 2]]"#, "+anything[1]"),
        // A set's elements go by their places in the program.
        (r#""groups": ["c", "a"]"#, r#""groups": ["a", "c", "b"]"#, "+groups[2]"),
        (r#""groups": ["c", "a", "b"]"#, r#""groups": ["b", "a"]"#, "-groups[0]"),
        // An unknown input is not taken for whichever element has gone.
        (
            r#""groups": ["a", "b"]"#,
            r#""groups": ["b", "?"]"#,
            "-groups[0] +groups[1]",
        ),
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
        (
            Edit {
                prior: r#""tags_all": {"a": "1", "b": "1"}"#,
                planned: r#""tags_all": {"a": "1"}"#,
                ..none()
            },
            "-tagsAll.b^ (tagsAll.b is removed)",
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
                new: r#""tags": {"a": "1"}"#,
                planned: r#""tags_all": {"a": "1"}"#,
                ..none()
            },
            "+tags",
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
        // An unknown output does not make one element pass for another.
        (
            Edit {
                old: r#""rules": [{"port": 1}, {"port": 2}]"#,
                new: r#""rules": [{"port": 3}, {"port": 2}]"#,
                prior: r#""rule": [{"port": 1, "ref": "a"}, {"port": 2, "ref": "b"}]"#,
                planned: r#""rule": [{"port": 2, "ref": "?"}, {"port": 3, "ref": "?"}]"#,
                ..none()
            },
            "~rules[0].port",
        ),
        // Nor does it hide the removal of the element whose place it takes.
        (
            Edit {
                prior: r#""group": ["a", "b", "c"]"#,
                planned: r#""group": ["c", "?"]"#,
                ..none()
            },
            "-groups[1]^ (groups[1] is removed)",
        ),
        // An element that has moved is the same, whatever blanks the legacy SDK has put in it.
        (
            Edit {
                old: r#""routes": [{"name": "a"}, {"hops": [{}], "peers": [{}]}]"#,
                new: r#""routes": [{"hops": [{}], "peers": [{}]}]"#,
                prior: r#""route": [{"name": "a"}, {"name": "", "hop": [{"note": ""}], "peer": [{"note": ""}]}]"#,
                ..none()
            },
            "-routes[0]",
        ),
        // An element that the provider adds comes after those of the program.
        (
            Edit {
                old: r#""groups": ["b"]"#,
                new: r#""groups": ["b"]"#,
                planned: r#""group": ["a", "b"]"#,
                ..none()
            },
            r#"+groups[1] (groups[1] becomes "a")"#,
        ),
        // An empty collection is how Terraform leaves blocks out.
        (
            Edit {
                old: r#""rules": [{"port": 1}]"#,
                planned: r#""rule": []"#,
                ..none()
            },
            "-rules",
        ),
        // A block that is shown as its one item has no index, even if the object has two.
        (
            Edit {
                old: r#""disk": {"kind": "a"}"#,
                new: r#""disk": {"kind": "a"}"#,
                prior: r#""disk": [{"kind": "a"}, {"kind": "b"}]"#,
                ..none()
            },
            "~disk",
        ),
        // A change that no path within shows is laid to the whole property.
        (
            Edit {
                old: r#""anything": {}"#,
                new: r#""anything": {}"#,
                prior: r#""anything": {"a": null}"#,
                ..none()
            },
            "~anything",
        ),
    ] {
        assert_eq!(described(&edit), expected, "{} to {}", edit.prior, edit.planned);
    }
}

#[test]
fn a_replacement_is_laid_to_the_edit_that_forces_it() {
    let edit = |replace| Edit {
        old: r#""size": 1, "disk": {"kind": "a"}, "ports": [1]"#,
        new: r#""size": 2, "disk": {"kind": "b"}, "ports": [1]"#,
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
