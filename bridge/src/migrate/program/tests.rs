//! A program as YAML, alone and added to the user's.

use proptest::prelude::*;

use super::{Declaration, Expression, Member, Program, YamlFile, yaml};

fn program(key: &str, text: &str) -> Program {
    let declaration = Declaration {
        name: "new".into(),
        logical_name: "x_it.new".into(),
        token: "x:index:It".into(),
        module: text.into(),
        inputs: vec![Member {
            key: key.into(),
            value: Expression::List(vec![Expression::String(text.into())]),
        }],
        ..Declaration::default()
    };
    Program {
        resources: vec![declaration],
        ..Program::default()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_read_back_as_it_was(text in "(a|no|1|e|[ \n\t\r#:'\"\\\\${}|*.\u{85}\u{2028}é-]){0,8}") {
        let read: serde_json::Value = serde_saphyr::from_str(&yaml::write(&program(&text, &text))).unwrap();
        let escaped = text.replace('$', "$$");
        prop_assert_eq!(&read["resources"]["new"]["properties"], &serde_json::json!({&escaped: [&escaped]}));
    }
}

#[test]
fn a_key_is_never_taken_for_a_function() {
    let text = yaml::write(&program("a FN::b:c", ""));
    assert!(
        text.contains("\"a F${nothing}N::b:c\":") && text.contains("nothing: \"\""),
        "{text}"
    );
}

#[test]
fn what_the_user_wrote_stays_as_it_is() {
    let new = "new:\n  type: x:index:It\n  name: x_it.new\n  properties:\n    k:\n      - \"\"\n";
    let indented = |spaces: usize| {
        new.lines()
            .map(|line| format!("{}{line}\n", " ".repeat(spaces)))
            .collect::<String>()
    };
    for (before, after) in [
        ("", Some(format!("\nresources:\n{}", indented(2)))),
        (
            "resources: {}\n# End.\n",
            Some(format!("resources:\n{}# End.\n", indented(2))),
        ),
        (
            "resources: # Ours.\n    old: {type: t}\n\n# Next.\noutputs: {a: 1}",
            Some(format!(
                "resources: # Ours.\n    old: {{type: t}}\n\n{}\n# Next.\noutputs: {{a: 1}}\n",
                indented(4)
            )),
        ),
        (
            "\u{feff}resources:\r\n",
            Some(format!("\u{feff}resources:\n{}", indented(2)).replace('\n', "\r\n")),
        ),
        ("resources: {old: {}}", None),
        ("{\"resources\": {\"new\": {}}}", None),
    ] {
        assert_eq!(
            YamlFile::read(before.into()).unwrap().with(&program("k", "")),
            after,
            "{before}"
        );
    }
}
