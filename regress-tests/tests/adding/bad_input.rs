//! An add that is refused, fails or is interrupted leaves the project as it was.

use regress_tests::{Running, Signal, tools};

use super::*;

#[test]
fn a_wrong_word_is_answered_with_the_nearest_right_one() {
    let stack = machine();
    let empty = files(&stack.folder("project"));
    add(&stack, "hashicorp/randon").fails_with("Did you mean `hashicorp/random`");
    add(&stack, "SOURCE --include fixture_net,fixture_sever").fails_with("did you mean `fixture_server`");
    assert_eq!(files(&stack.folder("project")), empty);

    add(&stack, "SOURCE 1.0.0 --include fixture_server").success();
    let other = stack.put_provider("other/fixture", "1.0.0", &tools::fixture());
    fs::write(other.with_file_name("fixture.json"), spec(1).to_string()).unwrap();
    let before = files(&stack.folder("project"));
    for (words, remedy) in [
        ("fixtrue", "Did you mean `causeway/fixture`"),
        ("fixture ^2.0.0", "did you mean \"~> 2.0\""),
        ("fixture 2.0.1", "2.0.0"),
        ("fixture --includ fixture_net", "'--include'"),
        ("fixture --include fixture_ent", "did you mean `fixture_net`"),
        ("fixture --exclude fixture_ent", "did you mean `fixture_net`"),
        ("fixture --delete-first fixture_ent", "did you mean `fixture_net`"),
        ("fixture --without shared-types", "did you mean `share-types`"),
        ("fixture -- --include fixture_net", "no `--`"),
        ("fixture 2.0.0 --stack absent", "absent"),
        (
            "fixture --server https://me:hush@files.example.test",
            "leave out its password",
        ),
        ("other/fixture", "--provider-name"),
    ] {
        let refused = add(&stack, words).fails_with(remedy);
        assert!(!refused.text().contains("hush"), "{refused}");
        assert_eq!(files(&stack.folder("project")), before, "{words}");
    }
}

/// Has `pulumi package add` do all its work, and then run `ending`.
fn after_pulumi(stack: &Stack, ending: &str) {
    let script = format!(
        "#!/bin/sh\n{:?} \"$@\" || exit\n[ \"$1\" = package ] || exit 0\n{ending}\n",
        tools::pulumi()
    );
    let file = stack.folder("tmp").join("script");
    fs::write(&file, script).unwrap();
    Output::of(
        stack
            .command("install")
            .arg(file)
            .arg(stack.folder("bin").join("pulumi")),
    )
    .success();
}

/// Starts an add, and waits until Pulumi has done its work and `harm`. It does `late` once the file `waiting` is gone.
fn begin(stack: &Stack, words: &[&str], harm: &str, late: &str) -> Running {
    let mark = stack.folder("tmp").join("waiting");
    _ = fs::remove_file(&mark);
    after_pulumi(
        stack,
        &format!("{harm}; touch {mark:?}; while [ -e {mark:?} ]; do sleep 0.05; done; sleep 0.2; {late}"),
    );
    Running::start(stack.command(tools::causeway()).arg("add").args(words)).wait_until(|| mark.exists())
}

#[test]
fn a_late_failure_or_an_interrupt_is_undone() {
    let stack = machine();
    stack.write("requirements.txt", "pulumi\n");
    let of_workspace = stack.write("../pyproject.toml", "[project]\n");
    let empty = files(&stack.folder("project"));
    after_pulumi(
        &stack,
        "echo ./sdks/fixture | tee -a requirements.txt ../pyproject.toml; touch uv.lock; echo pip has failed >&2; exit 1",
    );
    add(&stack, "SOURCE 1.0.0")
        .fails_with("pip has failed")
        .assert_says("are as they were");
    assert_eq!(files(&stack.folder("project")), empty);
    assert_eq!(fs::read_to_string(of_workspace).unwrap(), "[project]\n");

    after_pulumi(&stack, "");
    add(&stack, "SOURCE 1.0.0").success();
    let before = files(&stack.folder("project"));
    for signal in [Signal::INT, Signal::TERM] {
        let running = begin(&stack, &["fixture", "2.0.0"], "true", "echo late >>requirements.txt");
        assert_ne!(files(&stack.folder("project")), before);
        add(&stack, "fixture").fails_with("another `causeway add` is changing this project");
        running.signal(signal);
        // What Pulumi still does after the signal is undone too.
        fs::remove_file(stack.folder("tmp").join("waiting")).unwrap();
        running
            .wait()
            .fails_with("interrupted. The project's files are as they were");
        assert_eq!(files(&stack.folder("project")), before);
    }
}

#[test]
fn pins_that_a_killed_add_has_deleted_come_back() {
    let stack = machine();
    add(&stack, "SOURCE >=1,<2").success();
    let pinned = parameter(&stack);
    stack.put_fixture("1.1.0", &spec(2));
    let running = begin(&stack, &["fixture"], "rm -r sdks/fixture", "true");
    running.signal(Signal::KILL);
    running.wait();
    after_pulumi(&stack, "");
    fs::remove_file(stack.folder("tmp").join("waiting")).unwrap();

    add(&stack, "fixture").success().assert_says("Put sdks/fixture back");
    assert_eq!(parameter(&stack), pinned);
}

#[test]
fn what_only_the_old_entry_or_sdk_has_is_never_dropped() {
    let stack = machine();
    add(&stack, "SOURCE 1.0.0 --include fixture_net").success();
    let file = stack.folder("project").join("Pulumi.yaml");
    let mut project = read_yaml(&file);
    project["packages"]["fixture"]["checksums"] = json!({"linux-amd64": "00"});
    for (project, remedy) in [
        (project, "put them back"),
        (json!({"name": "test", "runtime": "yaml"}), "does not list it"),
    ] {
        fs::write(&file, project.to_string()).unwrap();
        let before = files(&stack.folder("project"));
        add(&stack, "SOURCE --include fixture_disk").fails_with(remedy);
        assert_eq!(files(&stack.folder("project")), before);
    }
}
