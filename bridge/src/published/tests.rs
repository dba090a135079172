//! What breaks a program, by example.

use super::{PublishedSchema, compare};

const OLD: &str = r##"{
    "name": "x",
    "language": {"nodejs": {"packageName": "@acme/x"}},
    "config": {"variables": {"wait": {"type": "integer", "default": 180, "defaultInfo": {"environment": ["X_WAIT"]}}}},
    "resources": {"x:net/wall:Wall": {
        "description": "A wall.",
        "aliases": [{"type": "x:index/old:Old"}],
        "inputProperties": {
            "port": {"type": "integer"},
            "size": {"$ref": "#/types/x:net/Size:Size"},
            "code": {"$ref": "pulumi.json#/Archive"}
        },
        "requiredInputs": ["port"],
        "properties": {"key": {"type": "string", "secret": true}, "url": {"type": "string"}},
        "required": ["url"]
    }},
    "functions": {"x:index/parse:parse": {"multiArgumentInputs": ["a", "b"], "outputs": {"type": "boolean"}}},
    "types": {
        "x:net/Size:Size": {"type": "string", "enum": [{"value": "s", "name": "Small"}]},
        "x:net/Rule:Rule": {"type": "object", "properties": {"from": {"type": "number"}}}
    }
}"##;

/// The differences that one edit makes. A breaking one starts with `!`.
fn after(from: &str, to: &str) -> String {
    assert!(OLD.contains(from), "{from}");
    let [old, new] = [OLD, &OLD.replacen(from, to, 1)].map(|text| PublishedSchema::parse(text).unwrap());
    let lines = compare(&old, &new).into_iter();
    let lines = lines.map(|it| format!("{}{it}", if it.is_breaking { "!" } else { "" }));
    lines
        .collect::<Vec<_>>()
        .join("; ")
        .replace("resource x:net:Wall", "Wall")
}

#[test]
fn each_change_is_named_and_judged() {
    let plugin_fills_in = r#""language": {"causeway": {"default": 180.0, "environment": ["X_WAIT"]}}"#;
    for (from, to, differences) in [
        ("x:net/Rule:Rule", "x:net/rule:Rule", ""),
        (
            r#""default": 180, "defaultInfo": {"environment": ["X_WAIT"]}"#,
            plugin_fills_in,
            "",
        ),
        ("180", "60", "!config wait: the default was 180, and is now 60"),
        (
            "X_WAIT",
            "WAIT",
            "!config wait: the list of variables was [X_WAIT], and is now [WAIT]",
        ),
        (
            "@acme/x",
            "@acme/y",
            r#"!language.nodejs.packageName was "@acme/x", and is now "@acme/y""#,
        ),
        (
            "net/wall:Wall",
            "net/w:Wall",
            "!Wall no longer takes over what is stored as x:net/wall:Wall",
        ),
        (
            "index/old:Old",
            "index/o:O",
            "!Wall no longer takes over what is stored as x:index/old:Old",
        ),
        (
            "net/wall:Wall",
            "net/fence:Fence",
            "!Wall is gone; resource x:net:Fence is new",
        ),
        ("A wall.", "", "Wall has lost its documentation"),
        (
            r#""port": {"type": "integer"}"#,
            r#""port": {"type": "number"}"#,
            "!Wall: input port was integer, and is now number",
        ),
        (
            r#""port": {"#,
            r#""ports": {"#,
            "!Wall: input port is gone; Wall: input ports is new",
        ),
        (r#"["port"]"#, "[]", "Wall: input port is no longer required"),
        (
            r#"["port"]"#,
            r#"["port", "size"]"#,
            "!Wall: input size is now required",
        ),
        (r#"["url"]"#, "[]", "!Wall: output url is no longer required"),
        (
            r#""secret": true"#,
            r#""secret": false"#,
            "!Wall: output key is no longer secret",
        ),
        ("#/Archive", "#/Asset", "Wall: input code was Archive, and is now Asset"),
        (
            r##"{"$ref": "#/types/x:net/Size:Size"}"##,
            r##"{"oneOf": [{"type": "string"}, {"$ref": "#/types/x:net/Size:Size"}]}"##,
            "Wall: input size was x:net:Size, and is now string | x:net:Size",
        ),
        (
            r#"["a", "b"]"#,
            r#"["b", "a"]"#,
            "!function x:parse takes its arguments in another order",
        ),
        (
            "boolean",
            "string",
            "!function x:parse: the result was boolean, and is now string",
        ),
        (
            r#""multiArgumentInputs""#,
            r#""inputs": {"properties": {"a": {"type": "string"}}}, "multiArgumentInputs""#,
            "function x:parse: input a is new; !function x:parse now takes arguments",
        ),
        (
            r#""secret": true"#,
            r#""secret": true, "replaceOnChanges": true"#,
            "!Wall: output key has another `replaceOnChanges`",
        ),
        ("Small", "S", r#"!type x:net:Size has another name for "s""#),
        (
            r#""enum": ["#,
            r#""enum": [{"value": "m"}, "#,
            r#"type x:net:Size has the new value "m""#,
        ),
        (
            r#"{"from": {"#,
            r#"{"to": {"#,
            "!type x:net:Rule: from is gone; type x:net:Rule: to is new",
        ),
    ] {
        assert_eq!(after(from, to), differences);
    }
}

#[test]
fn only_a_package_schema_is_read() {
    assert!(PublishedSchema::parse(&format!("\u{feff}{}", OLD.replace('\n', "\r\n"))).is_ok());
    let error = |text| PublishedSchema::parse(text).err().unwrap();
    assert_eq!(error("{}"), "it has no `name`");
    assert!(error("{\n\"name\": 3}").contains("line 2"));
}
