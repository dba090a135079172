//! What is made of a static provider's files, by example.

use super::{GoSource, examples::take_apart};

#[test]
fn go_source_gives_its_literals_and_the_places_of_its_code() {
    let text = r#"package x
// ComputeID: not here, nor /* there */
var note = `ComputeID: "no"`
var info = Info{Resources: map[string]*R{
    "x_wall": {
        Tok: makeResource(netMod, "Firewall"), DeleteBeforeReplace: true,
        Fields: map[string]*S{"max_size": {Name: "li\"mit"}, "name": tfbridge.AutoName("name", 63, "-")},
        ComputeID: func() { return '"' },
    },
}}
func f() { info.SetAutonaming(63, "_"); r.PreCheckCallback = g }"#;
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let mut source = GoSource::default();
        source.add_file("r.go", &text);
        assert!(source.relates("x_wall", "Firewall") && source.relates("max_size", r#"li\"mit"#));
        assert!(!source.relates("x_wall", "name"));
        assert_eq!(source.chosen_name("x_wall", "max_size"), Some(r#"li\"mit"#));
        assert_eq!(source.chosen_name("x_gate", "max_size"), None);
        assert_eq!(Vec::from_iter(&source.delete_first), ["x_wall"]);
        let autonaming = source.autonaming.unwrap();
        assert_eq!(
            (autonaming.max_length, autonaming.separator),
            (Some(63), Some("_".into()))
        );
        let places: Vec<_> = source
            .unseen
            .iter()
            .map(|line| line.rsplit_once(": ").unwrap().0)
            .collect();
        let expected = [
            "r.go:7: `AutoName` of `name`",
            "r.go:8: `ComputeID` of `x_wall`",
            "r.go:11: `PreCheckCallback`",
        ];
        assert_eq!(places, expected);
    }
    for unseen in [r#"DefaultInfo{Config: "region"}"#, "p.SetAutonaming(longest, dash)"] {
        let mut source = GoSource::default();
        source.add_file("r.go", unseen);
        assert_eq!(source.unseen.len(), 1, "{unseen}");
    }
    for cut in ["/", "/*", "//", "\"é", "`", "}}}", "'\\"] {
        let mut source = GoSource::default();
        source.add_file("r.go", cut);
        assert!(source.unseen.is_empty());
    }
}

#[test]
fn examples_are_taken_out_of_the_text() {
    let found = take_apart(
        "Set <span pulumi-lang-go=\"`a`\" pulumi-lang-python=\"`a`\">`a`</span>.\n\n## Example Usage\n\n### Small\n\nSo:\n\
         <!--Start PulumiCodeChooser -->\n```python\n## a\n```\n```go\nb\n```\n<!--End PulumiCodeChooser -->\n\n\
         ## Import\n\n```sh\n$ pulumi import\n```\n",
    );
    assert_eq!(found.text, "Set `a`.\n\n## Import\n\n```sh\n$ pulumi import\n```");
    assert_eq!(
        serde_json::json!(found.examples),
        serde_json::json!([{"title": "Small", "docs": "So:", "code": {"go": "b", "python": "## a"}}])
    );
}
