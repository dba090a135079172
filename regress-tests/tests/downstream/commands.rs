//! `causeway new`, and what both programs have for people: help, a version and completions.

use fs_err as fs;
use regress_tests::registry::{Release, archive, platform, sha256};
use regress_tests::{Output, Stack, Web, tools};

use crate::run;

#[test]
fn both_programs_have_examples_a_version_and_completions() {
    let stack = Stack::new();
    for (program, typed, completed) in [
        (tools::causeway(), "upg", "upgrade-check\n"),
        (tools::causeway_plugin(), "ar", "archive\n"),
    ] {
        run(&stack, &program, &["--help"])
            .success()
            .assert_says("\nExamples:\n  ");
        run(&stack, &program, &["--version"])
            .success()
            .assert_says(tools::CAUSEWAY_VERSION);
        run(&stack, &program, &["shcema"]).fails_with("--help");
        let name = program.file_name().unwrap().to_str().unwrap();
        stack.write(
            "completions",
            run(&stack, &program, &["completions", "bash"]).success().stdout,
        );
        let press_tab = r#". ./completions; COMP_WORDS=("$0" "$1"); COMP_CWORD=1
            function=$(complete -p "$0" | sed 's/.*-F \([^ ]*\).*/\1/'); "$function" "$0" "$1" "$0"; echo "${COMPREPLY[@]}""#;
        assert_eq!(
            run(&stack, "bash".as_ref(), &["-c", press_tab, name, typed])
                .success()
                .stdout,
            completed
        );
    }
}

#[test]
fn a_new_repository_pins_the_release_and_records_its_names() {
    let (web, mut stack) = (Web::start(), Stack::new());
    let script = format!("#!/bin/sh\nexec '{}'\n", tools::published("random", "3.9.0").display());
    let zip = archive(&[("terraform-provider-random_v3.9.0", script.as_bytes())]);
    let (address, archives) = (
        "registry.opentofu.org/hashicorp/random".into(),
        vec![(platform(), zip.clone())],
    );
    web.publish(&Release {
        address,
        version: "3.9.0".into(),
        archives,
    });
    web.attach(&mut stack);
    stack
        .causeway(&[
            "new",
            "pets",
            "hashicorp/random",
            "--git",
            "https://example.test/\"@NAME@",
        ])
        .success();

    let read = |file| fs::read_to_string(stack.folder("project/pulumi-pets").join(file)).unwrap();
    let manifest = read("causeway.toml");
    assert!(
        manifest.contains("version = \"3.9.0\"") && manifest.contains(&format!("\"zh:{}\"", sha256(&zip))),
        "{manifest}"
    );
    assert!(read("names.txt").contains("\nresources.random_pet pets:index/pet:Pet\n  id id string output\n"));
    assert!(
        read("Cargo.toml").contains("causeway = { git = 'https://example.test/\"@NAME@', default-features = false }")
    );
    stack
        .causeway(&["new", "pets", "hashicorp/random"])
        .fails_with("pulumi-pets exists");
    assert_eq!(read("causeway.toml"), manifest);
}

#[test]
fn a_repository_that_cannot_be_made_leaves_nothing() {
    let stack = Stack::new();
    let entries = || fs::read_dir(stack.folder("project")).unwrap().count();
    let before = entries();
    stack
        .causeway(&["new", "../up", "hashicorp/random"])
        .fails_with("cannot be a package's name");
    stack
        .causeway(&["new", "pets", "./terraform-provider-none"])
        .fails_with("terraform-provider-none");
    stack
        .causeway(&["new", "pets", "./terraform-provider-none", "1.0.0"])
        .fails_with("takes no version");
    Output::of(
        stack
            .command(tools::causeway_plugin())
            .args(["archive", "dist", "NONE"]),
    )
    .fails_with("NONE is no file");
    assert_eq!(entries(), before);
}
