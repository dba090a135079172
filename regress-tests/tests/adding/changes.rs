//! Adding a package, and changing one thing about it.

use regress_tests::Bridge;

use super::*;

#[test]
fn one_command_takes_a_new_machine_to_a_package_that_deploys() {
    let stack = machine();
    let added = add(&stack, "SOURCE").success();
    for fact in [
        "Installed the plugin",
        "Added fixture 2.0.0, with all its types.",
        "run `causeway install`",
    ] {
        added.assert_says(fact);
    }
    assert!(!added.text().contains("warning"), "{added}");
    assert_eq!(
        entry(&stack, "fixture")["parameters"],
        json!([Fixture::SOURCE, "2.0.0", "--share-types"])
    );
    declare(&stack, &["Server"]);
    stack.up();
    assert_eq!(stack.fixture().cloud().len(), 1);
    assert_eq!(take_schema_calls(&stack), 1);
}

#[test]
fn a_package_is_widened_and_upgraded_with_all_else_kept() {
    let stack = machine();
    add(
        &stack,
        "SOURCE ~>1.0 --include fixture_server --refresh-first --without share-types",
    )
    .success();
    let mut expected = parameter(&stack);
    assert!(
        expected["hashes"][0].is_string() && expected["shareTypes"].is_null(),
        "{expected}"
    );
    declare(&stack, &["Server"]);
    stack.up();

    // A newer release that fits does not move the pinned one.
    stack.put_fixture("1.1.0", &spec(2));
    add(&stack, "fixture --include fixture_disk")
        .success()
        .assert_says("Updated fixture 1.0.0");
    expected["includes"] = json!(["fixture_server", "fixture_disk"]);
    assert_eq!(parameter(&stack), expected);
    declare(&stack, &["Server", "Disk"]);
    stack.up();
    let objects = stack.fixture().cloud();
    assert_eq!(objects.len(), 2);

    let upgraded = add(&stack, "fixture 2.0.0").success();
    upgraded.assert_says("With fixture 2.0.0: 1 the same, 0 to update, 1 to replace, 0 failing.");
    upgraded.assert_says("Moved fixture from 1.0.0 to 2.0.0");
    assert_eq!(stack.fixture().cloud(), objects);
    let words = [
        Fixture::SOURCE,
        "2.0.0",
        "--include=fixture_server,fixture_disk",
        "--refresh-first",
    ];
    assert_eq!(entry(&stack, "fixture")["parameters"], json!(words));
    assert_ne!(parameter(&stack)["hashes"], expected["hashes"]);
    let preview = stack.preview();
    assert!(preview.ops("server").contains(&"replace") && preview.op("disk") == "same");

    let back = add(&stack, "fixture@1.0.0 --no-check").success();
    assert!(!back.text().contains("With fixture"), "{back}");
    assert_eq!(parameter(&stack), expected);
    stack.preview().assert_no_changes();
}

#[test]
fn a_whole_package_is_narrowed_only_when_asked() {
    let stack = machine();
    stack.causeway(&["install"]).success();
    stack
        .package_add(&[Fixture::SOURCE, "1.0.0", "--exclude", "fixture_net"])
        .success();
    add(&stack, "fixture --include fixture_net")
        .success()
        .assert_says("with all its types.");
    assert_eq!(
        entry(&stack, "fixture")["parameters"],
        json!([Fixture::SOURCE, "1.0.0"])
    );
    add(&stack, "SOURCE --without include --include fixture_net").success();
    assert_eq!(parameter(&stack)["includes"], json!(["fixture_net"]));
    add(&stack, "fixture --without include=fixture_net --include fixture_disk").success();
    assert_eq!(parameter(&stack)["includes"], json!(["fixture_disk"]));
}

#[test]
fn two_packages_of_one_provider_go_by_their_names() {
    let stack = machine();
    add(&stack, "SOURCE 1.0.0 --provider-name one --include fixture_net").success();
    add(&stack, "SOURCE 2.0.0 --provider-name two --include fixture_net").success();
    add(&stack, "SOURCE --include fixture_disk").fails_with("one and two are each of");
    let first = entry(&stack, "one");
    add(&stack, "two --include fixture_disk")
        .success()
        .assert_says("two 2.0.0, with fixture_net, fixture_disk.");
    assert_eq!(entry(&stack, "one"), first);
}

#[test]
fn a_manifest_stays_the_place_for_what_it_says() {
    let stack = machine();
    let write = |version: &str| {
        let provider = format!("provider = {{ source = {:?}, version = {version:?} }}", Fixture::SOURCE);
        stack.write(
            "causeway.toml",
            format!("name = \"cloud\"\ninclude = [\"fixture_net\"]\n{provider}\n"),
        );
    };
    write("1.0.0");
    add(&stack, "--manifest causeway.toml").success();
    add(&stack, "cloud 2.0.0").fails_with("causeway.toml names the provider and its release");
    write("2.0.0");
    let moved = add(&stack, "cloud --include fixture_disk").success();
    moved.assert_says("Moved cloud from 1.0.0 to 2.0.0, with fixture_disk, fixture_net.");
}

#[test]
fn a_package_of_the_go_bridge_stays_on_it() {
    let stack = Stack::on(Bridge::Go);
    stack.put_fixture("1.0.0", &spec(1));
    stack
        .package_add(&[Fixture::SOURCE, "~> 1.0", "--include", "fixture_net"])
        .success();
    let before = entry(&stack, "fixture");
    // It has no pins to keep it on its release.
    stack.put_fixture("1.1.0", &spec(2));
    add(&stack, "fixture --include fixture_disk")
        .success()
        .assert_says("Updated fixture 1.0.0");
    let after = entry(&stack, "fixture");
    assert_eq!(
        (&after["source"], &after["version"]),
        (&before["source"], &before["version"])
    );
    declare(&stack, &["Net", "Disk"]);
    stack.up();
    assert_eq!(stack.fixture().cloud().len(), 2);
}

#[test]
fn types_are_listed_by_the_names_that_a_program_uses() {
    let stack = machine();
    let types = |words: &[&str]| stack.causeway(&[&["types"], words].concat());
    let disks = "KIND         TERRAFORM     PULUMI\n\
                 resource     fixture_disk  fixture:Disk\n\
                 data source  fixture_disk  fixture:getDisk\n";
    assert_eq!(types(&[Fixture::SOURCE, "DISK"]).success().stdout, disks);
    types(&[Fixture::SOURCE, "fixture_dsik"]).fails_with("did you mean `fixture_disk`");
    types(&["causeway/fixtrue"]).fails_with("Did you mean `causeway/fixture`");

    add(&stack, "SOURCE --provider-name cloud --include fixture_net").success();
    let listed = types(&["cloud"]).success().stdout;
    let line = |name: &str| listed.lines().find(|line| line.contains(name)).unwrap();
    assert!(line("fixture_net").ends_with("cloud:Net"), "{listed}");
    assert!(line("fixture_server").ends_with("(not in the package)"), "{listed}");
}
