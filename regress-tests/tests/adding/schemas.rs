//! The schema cache of a pinned provider, which counts on any machine.

use super::*;

/// A new machine with the project and the caches of `origin`.
fn restored(origin: &Stack) -> Stack {
    let clone = clone_of(origin, &["Pulumi.yaml", "Main.yaml", "sdks"]);
    clone.causeway(&["install"]).success();
    copy_into(&clone, &origin.provider_cache().join("."), "providers");
    copy_into(&clone, &origin.folder("pulumi-home/causeway"), "pulumi-home");
    clone
}

fn added() -> Stack {
    let stack = machine();
    add(&stack, "SOURCE 1.0.0").success();
    declare(&stack, &["Server"]);
    take_schema_calls(&stack);
    stack
}

#[test]
fn a_restored_cache_counts_unless_a_variable_may_change_the_schema() {
    let mut clone = restored(&added());
    for (name, value) in [
        ("CI", "true"),
        ("GITHUB_RUN_ATTEMPT", "1"),
        ("RUNNER_TOOL_CACHE", "/opt"),
    ] {
        clone.set_env(name, value);
    }
    clone.up();
    assert_eq!((clone.fixture().cloud().len(), take_schema_calls(&clone)), (1, 0));

    // The first starts with the provider's type, and its SDK has the name of the second.
    for name in ["FIXTURE_PREVIEW", "TF_LOG_SDK_PROTO_DATA_DIR"] {
        clone.set_env(name, "");
        for calls in [1, 0] {
            clone.preview();
            assert_eq!(take_schema_calls(&clone), calls, "{name}");
        }
    }
}

#[test]
fn an_install_keeps_the_schemas_of_other_environments() {
    let mut stack = added();
    stack.set_env("FIXTURE_PREVIEW", "true");
    stack.pulumi(&["install"]).success();
    stack.set_env("FIXTURE_PREVIEW", "false");
    stack.pulumi(&["install"]).success();
    assert_eq!(take_schema_calls(&stack), 2);
    stack.set_env("FIXTURE_PREVIEW", "true");
    stack.up();
    assert_eq!(take_schema_calls(&stack), 0);
}

#[test]
fn another_build_of_the_release_is_asked_itself() {
    let (origin, other) = (added(), machine());
    let release = other.folder(format!("mirror/registry.opentofu.org/{}", Fixture::SOURCE));
    fs::remove_dir_all(release.join("1.0.0")).unwrap();
    fs::rename(release.join("2.0.0"), release.join("1.0.0")).unwrap();
    copy_into(&other, &origin.folder("pulumi-home/causeway"), "pulumi-home");
    other.causeway(&["types", Fixture::SOURCE]).success();
    assert_eq!(take_schema_calls(&other), 1);
}

#[test]
fn the_cache_command_lists_and_prunes_schemas() {
    let stack = added();
    add(&stack, "SOURCE 2.0.0 --provider-name two").success();
    let cache = |words: &[&str]| stack.causeway(&[&["cache"], words].concat()).success().stdout;
    let held = || files(&stack.folder("pulumi-home/causeway/schemas")).len();
    let (listed, both) = (cache(&["list"]), held());
    assert_eq!(listed.matches("), schemas cached\n").count(), 2, "{listed}");
    assert!(listed.ends_with("pulumi-home/causeway/schemas\n"), "{listed}");

    assert!(cache(&["prune", "--all", "--dry-run"]).contains("Schemas ("));
    cache(&["prune", Fixture::SOURCE, "2.0.0"]);
    assert_eq!(held() * 2, both);
    take_schema_calls(&stack);
    stack.causeway(&["types", "fixture"]).success();
    assert_eq!(take_schema_calls(&stack), 0);

    cache(&["prune", "--schemas"]);
    assert_eq!(held(), 0);
    let listed = cache(&["list"]);
    assert!(listed.contains("1.0.0") && !listed.contains("chemas"), "{listed}");
}

#[test]
fn a_cache_that_cannot_be_written_is_mentioned_once() {
    let stack = added();
    let folder = stack.folder("pulumi-home/causeway/schemas");
    fs::remove_dir_all(&folder).unwrap();
    // Permissions would not stop root.
    fs::write(&folder, "").unwrap();
    let runs = [stack.preview(), stack.up(), stack.refresh()];
    let warnings: Vec<_> = runs.iter().flat_map(|run| run.messages("warning")).collect();
    let ours = warnings
        .iter()
        .filter(|it| it.contains("cannot write the schema cache"));
    assert_eq!(ours.count(), 1, "{warnings:?}");
    assert_eq!(stack.fixture().cloud().len(), 1);
}
