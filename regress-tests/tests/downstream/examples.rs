//! The programs in `examples/`.

use regress_tests::{Stack, tools};
use serde_json::json;

use crate::support::is_secret;
use crate::{bare_stack, install_archive, run};

#[test]
#[ignore = "installs pulumi-random from PyPI"]
fn the_published_python_sdk_runs_on_our_random_plugin() {
    let stack = bare_stack();
    install_archive(
        &stack,
        &tools::example_program("pulumi-resource-random"),
        ("random", tools::PULUMI_RANDOM_VERSION),
        &[],
    );
    stack.write("Pulumi.yaml", "name: test\nruntime: python\n");
    stack.write("program.py", include_str!("../../programs/published_random.py"));
    let deploy = |step| run(&stack, &tools::pulumi_random_python(), &["program.py", step]).json();

    let first = deploy("first");
    assert_eq!(first["changes"], json!({"create": 11}));
    let made = &first["outputs"];
    let text = |name: &str| made[name].as_str().unwrap_or_else(|| panic!("no {name} in {made}"));
    assert!(
        text("pet").starts_with("my-") && text("pet").split('-').count() == 3,
        "{made}"
    );
    let lengths = ["bytes", "id", "password", "string", "uuid", "uuid4", "uuid7"].map(|name| text(name).len());
    assert_eq!(lengths, [16, 8, 20, 12, 36, 36, 36]);
    assert!(matches!(made["integer"].as_i64(), Some(10..=20)) && made["shuffle"].as_array().unwrap().len() == 2);
    let state = stack.stored();
    assert!(
        is_secret(&state.resource("password")["outputs"]["result"]) && !state.0.to_string().contains(text("password"))
    );
    assert!(state.resource("pet")["outputs"]["__causeway"].is_object());
    assert_eq!(deploy("first"), json!({"changes": {"same": 11}, "outputs": made}));

    let second = deploy("second");
    assert_eq!(second["changes"], json!({"replace": 1, "same": 9, "update": 1}));
    let mut expected = made.clone();
    expected["pet"] = second["outputs"]["pet"].clone();
    assert_eq!(second["outputs"], expected);
    assert_eq!(expected["pet"].as_str().unwrap().split('-').count(), 4);
    assert_eq!(stack.stored().outputs("uuid")["keepers"], json!({}));

    assert_eq!(deploy("destroy")["changes"], json!({"delete": 11}));
    assert_eq!(stack.stored().names(), [""; 0]);
}

#[test]
#[ignore = "slow"]
fn the_shim_alone_drives_a_provider() {
    let (stack, binary) = (Stack::new(), tools::published("local", "2.9.0"));
    let drive = |config| {
        run(
            &stack,
            &tools::example_program("drive-provider"),
            &[binary.to_str().unwrap(), "local_file", config],
        )
    };
    let output = drive(r#"{"filename": "note.txt", "content": "hello"}"#).success();
    output.assert_says(r#""content_md5":"5d41402abc4b2a76b9719d911017c592""#);
    assert!(output.stdout.ends_with("planned again: NoOp\ndestroyed\n"), "{output}");
    assert!(!stack.folder("project").join("note.txt").exists());
    drive(r#"{"content": "hello"}"#).fails_with("filename");
}
