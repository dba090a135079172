//! The code that these give to `finish` has the form that Pulumi's generators write.

use super::{
    super::{Group, Language::*},
    *,
};
use crate::{
    pulumi::PluginName,
    spec::{Manifest, PackageSpec},
};

const HARD: &str = "\"'\\${a}%`\n\u{1}\u{2028}é😀~0~";

fn text(text: &str) -> Expression {
    Expression::String(text.into())
}

fn member(key: &str, value: Expression) -> Member {
    Member { key: key.into(), value }
}

fn reference(path: &str, is_number: bool, is_optional: bool) -> Expression {
    Expression::Reference {
        name: "other".into(),
        path: path.parse().unwrap(),
        is_number,
        is_optional,
    }
}

/// A program of the resource `web`, whose logical name has the stand-in `~0~`.
fn with_resource(change: impl FnOnce(&mut Declaration)) -> Program {
    let mut web = Declaration {
        name: "web".into(),
        logical_name: "x_server.web".into(),
        token: "x:index/server:Server".into(),
        ..Declaration::default()
    };
    change(&mut web);
    Program {
        resources: vec![web],
        ..Program::default()
    }
}

fn with_input(value: Expression) -> Program {
    with_resource(|web| web.inputs = vec![member("note", value)])
}

fn pcl(program: &Program, language: Language) -> Pcl {
    write(program, language, Path::new("/project")).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part} in\n{text}");
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, reason: &str) {
    assert_has(&format!("{:#}", result.err().expect(reason)), reason);
}

#[test]
fn each_expression_has_its_form() {
    use Expression::{Base64, Bool, List, Null, Number, Object, Secret, Template};
    let keys = ["aB", "for", "a.b"].map(|key| member(key, Null));
    let cases = [
        (List(vec![Null, Bool(true), Number(-1.5)]), "[null, true, -1.5]"),
        (text(HARD), r#""~1~""#),
        (Object(keys.into()), r#"{aB = null, "for" = null, "~1~" = null}"#),
        (reference(r#"a[0].b["c d"]"#, false, false), r#"other.a[0].b["~1~"]"#),
        (Template(vec![text("a"), text("b")]), r#""~1~""#),
        (
            Template(vec![reference("id", false, false), text("a")]),
            r#""${other.id}~1~""#,
        ),
        (
            Template(vec![reference("port", true, false)]),
            r#""~1~${other.port}@digits""#,
        ),
        (Secret(Base64(text("a").into()).into()), r#"secret(toBase64("~1~"))"#),
    ];
    for (value, expected) in cases {
        assert_has(&pcl(&with_input(value), Python).text, &format!("  note = {expected}\n"));
    }
}

#[test]
fn a_whole_program_has_each_kind_of_block() {
    let mut program = with_resource(|web| {
        web.options = Options {
            provider: Some("x".into()),
            depends_on: DependsOn::Group("all".into()),
            protect: true,
            retain_on_delete: true,
            delete_before_replace: true,
            ignore_changes: vec![PropertyPath::root("*")],
            replace_with: vec!["other".into()],
            replacement_trigger: Some(Expression::Number(1.0)),
        }
    });
    program.resources.push(Declaration {
        name: "x".into(),
        token: "pulumi:providers:x".into(),
        ..Declaration::default()
    });
    program.secrets.push(ConfigSecret {
        name: "config".into(),
        value: "hush".into(),
    });
    program.calls.push(Call {
        name: "lease".into(),
        token: "x:index/lease:lease".into(),
        arguments: Vec::new(),
        provider: Some("x".into()),
    });
    program.groups.push(Group {
        name: "all".into(),
        resources: vec!["a".into(), "b".into()],
    });
    program.outputs.push(member("web", Expression::Bool(true)));
    let expected = r#"config "config2" "string" {
  __logicalName = "config"
  secret = true
}

// ~2~
resource "web" "x:index/server:Server" {
  __logicalName = "@resource~0~"
  options {
    provider = x2
    dependsOn = all
    protect = true
    retainOnDelete = true
    deleteBeforeReplace = true
    replaceWith = [other]
    ignoreChanges = []
    replacementTrigger = 1
  }
}

// ~4~
resource "x2" "pulumi:providers:x" {
  __logicalName = "@resource~3~"
}

lease = invoke("x:index/lease:lease", {}, { provider = x2 })

all = [a, b]

output "web2" {
  value = true
  __logicalName = "~5~"
}
"#;
    assert_eq!(pcl(&program, Python).text, expected);
    assert_has(&pcl(&program, Go).text, "dependsOn = [a, b]");
}

#[test]
fn a_local_provider_is_found_from_any_folder() {
    let spec = |path: &str| PackageSpec::new(Source::Local { path: path.into() }, Manifest::default());
    let sdk = Sdk {
        plugin: PluginName::causeway(),
        version: "1.2.3".into(),
        parameter: String::new(),
        spec: spec("bin/terraform-provider-x"),
        server: None,
    };
    let moved = format!("/project{}bin/terraform-provider-x", std::path::MAIN_SEPARATOR);
    let moved = STANDARD.encode(parameter::write(&spec(&moved)));
    let expected = format!("    name = \"x\"\n    version = \"1.2.3\"\n    value = \"{moved}\"\n");
    assert_has(&package(&sdk, Path::new("/project")), &expected);
}

#[test]
fn text_is_escaped_for_its_place() {
    use Place::{Comment, String, Template};
    let cases = [
        (
            Python,
            String,
            r#""~0~""#,
            r#""\"'\\${a}%`\n\u0001\u2028é\U0001f600~0~""#,
        ),
        (
            Python,
            String,
            r"'~0~'",
            r#"'\"\'\\${a}%`\n\u0001\u2028é\U0001f600~0~'"#,
        ),
        (
            Python,
            Template,
            r#"f"~0~""#,
            r#"f"\"'\\${{a}}%`\n\u0001\u2028é\U0001f600~0~""#,
        ),
        (
            TypeScript,
            Template,
            "`~0~`",
            r#"`\"'\\\${a}%\`\n\u0001\u2028é\ud83d\ude00~0~`"#,
        ),
        (
            Go,
            Template,
            r#"Sprintf("~0~"#,
            r#"Sprintf("\"'\\${a}%%`\n\u0001\u2028é\U0001f600~0~"#,
        ),
        (
            CSharp,
            Template,
            r#"$"~0~"#,
            r#"$"\"'\\${{a}}%`\n\u0001\u2028é\ud83d\ude00~0~"#,
        ),
        (
            Java,
            Comment,
            "// ~0~",
            "\n// \"'\\\\${a}%`\\n\\u0001\\u2028\\u00e9\\ud83d\\ude00~0~\n",
        ),
    ];
    for (language, place, generated, expected) in cases {
        let mut stand_ins = StandIns::default();
        stand_ins.hide(place, HARD);
        assert_eq!(stand_ins.restore(generated, language).unwrap(), expected);
    }
}

#[test]
fn only_a_change_of_module_has_a_comment() {
    let mut stand_ins = StandIns::default();
    let lines = ["", "module.a", "module.a", ""].map(|it| format!("# {}\nx\n", stand_ins.hide(Place::Comment, it)));
    let restored = stand_ins.restore(&lines.concat(), Python).unwrap();
    assert_eq!(restored, "x\n\n# module.a\nx\nx\n\n# The root module\nx\n");
}

#[test]
fn what_a_generator_gets_wrong_is_repaired() {
    let ignoring = || {
        let paths = ["*", r#"a[*].b["c.d"]"#].map(|path| path.parse().unwrap());
        with_resource(|web| web.options.ignore_changes = paths.into())
    };
    let number = || with_input(Expression::Template(vec![reference("port", true, false)]));
    let list = |item| with_input(Expression::List(vec![item]));
    let exporting = || Program {
        outputs: vec![member("a-b", Expression::Bool(true))],
        ..with_resource(|_| {})
    };
    let mut stash = with_resource(|web| web.inputs = vec![member("input", Expression::Null)]);
    stash.resources[0].token = STASH.into();
    let cases = [
        (
            Go,
            with_resource(|_| {}),
            "pulumi.All(a.Name, a.ID()).ApplyT(\n_args[0].(string)\n_args[1].(string)",
            "\n_args[0].(string)\nstring(_args[1].(pulumi.ID))",
        ),
        (
            Python,
            ignoring(),
            "ignore_changes=[]",
            r#"ignore_changes=["*", "a[*].b[\"c.d\"]"]"#,
        ),
        (
            Go,
            ignoring(),
            "pulumi.IgnoreChanges([]interface{}{})",
            r#"IgnoreChanges([]string{"*", "#,
        ),
        (
            Python,
            stash,
            r#"input="~1~", ignore_changes=[]"#,
            r#"input="", ignore_changes=["input"]"#,
        ),
        (Python, number(), r#"f"~1~{port}@digits""#, r#"f"{port:.0f}""#),
        (
            Go,
            number(),
            r#"Sprintf("~1~%v@digits", port)"#,
            r#"Sprintf("%.0f", port)"#,
        ),
        (
            Go,
            list(text("a")),
            r#"pulumi.Any{"~1~"},"#,
            r#"pulumi.Any([]interface{}{"a"}),"#,
        ),
        (
            Java,
            list(text("a")),
            "\n            .note(\"~1~\")",
            r#".note(Arrays.asList("a"))"#,
        ),
        (
            Java,
            list(reference("id", false, false)),
            "\n            .note(other.id())",
            "(Output.all(other.id()))",
        ),
        (
            TypeScript,
            with_input(reference("a", false, true)),
            "pulumi.unsecret(f(a)),",
            " f(a).apply(value => value!),",
        ),
        (
            TypeScript,
            exporting(),
            "export const output = true",
            r#"exports["a-b"] = true"#,
        ),
        (
            Java,
            exporting(),
            r#"ctx.export("output", true)"#,
            r#"ctx.export("a-b", true)"#,
        ),
    ];
    for (language, program, code, expected) in cases {
        let name = if language == Java { "web" } else { "@resource~0~" };
        let finished = pcl(&program, language).finish(&format!("var web = new Server(\"{name}\", {code}"));
        let finished = finished.unwrap();
        assert_has(&finished, "Server(\"x_server.web\", ");
        assert_has(&finished, expected);
    }
}

#[test]
fn what_a_generator_drops_or_moves_is_an_error() {
    let mut program = with_input(text("a"));
    program.resources[0].options.retain_on_delete = true;
    let pcl = pcl(&program, Python);
    let whole = r#"Server("@resource~0~", note="~1~", retain_on_delete=True)"#;
    pcl.finish(whole).unwrap();
    let cases = [
        ("retain_on_delete=True", "", "left out the option retainOnDelete"),
        ("@resource~0~", "web", "left out 1 of the program's strings"),
        (r#""~1~""#, "a.~1~", "a line that we do not know"),
    ];
    for (old, new, reason) in cases {
        assert_fails(pcl.finish(&whole.replace(old, new)), reason);
    }
}

#[test]
fn what_a_generator_would_change_is_refused() {
    use Expression::{List, Null, Number, Object};
    let object_secret = Program {
        secrets: vec![ConfigSecret {
            name: "login".into(),
            value: Property::empty_object(),
        }],
        ..Program::default()
    };
    let cases = [
        (
            Go,
            with_input(reference("note", false, true)),
            "cannot refer to note of other",
        ),
        (
            CSharp,
            with_input(reference("tags.a", false, false)),
            "cannot refer to tags.a",
        ),
        (
            Python,
            with_input(reference("spec.resources", false, false)),
            "cannot refer to",
        ),
        (Java, with_input(List(vec![List(vec![])])), "flatten"),
        (
            TypeScript,
            with_input(Object(vec![member("__proto__", Null)])),
            "__proto__",
        ),
        (Python, with_input(Number(f64::INFINITY)), "no number inf"),
        (Go, object_secret, "the secret login"),
    ];
    for (language, program, reason) in cases {
        assert_fails(write(&program, language, Path::new("/")), reason);
    }
}
