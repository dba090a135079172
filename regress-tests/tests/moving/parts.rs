//! Imports into a project that has a program already, or is to have none.

use fs_err as fs;
use regress_tests::Stack;
use serde_json::json;

use crate::{
    applied::{Move, spec},
    assert_previews_clean,
    program::Program,
};

#[test]
#[ignore = "slow"]
fn with_no_program_nothing_is_deleted() {
    let moved = Move::of(r#"resource "fixture_server" "a" { name = "a" }"#);
    moved.stack.program(json!({"resources": {}}));
    moved
        .try_import(&["--no-program"])
        .success()
        .assert_says("they are protected");
    moved.stack.try_up().fails_with("protected");
    assert!(moved.server("a").is_object());

    // A later run writes the program after all.
    moved.try_import(&[]).success();
    moved.stack.up();
    assert_previews_clean(&moved.stack, 1);
    moved.stack.destroy();
    assert!(moved.server("a").is_null());
}

#[test]
#[ignore = "slow"]
fn a_part_moves_with_what_it_needs_and_the_next_joins_its_program() {
    let pet = "resource \"random_pet\" \"name\" {}\n";
    let first = "resource \"fixture_server\" \"first\" { name = random_pet.name.id }\n";
    let rest = "resource \"random_id\" \"later\" { byte_length = 2 }\n";
    let moved = Move::of(&[pet, first, rest].concat());
    moved
        .try_import(&["--target", "fixture_server.frist"])
        .fails_with("did you mean `fixture_server.first`?");
    let imported = moved.import(&["--target", "fixture_server.first"]);
    assert_eq!(
        moved.stack.stored().names(),
        ["random_pet.name", "fixture_server.first"]
    );

    let blocks = imported
        .stdout
        .split_inclusive('\n')
        .skip_while(|line| !line.starts_with("removed"));
    let blocks: String = blocks.take_while(|line| !line.trim().is_empty()).collect();
    moved.tofu.write("main.tf", blocks + rest);
    moved.tofu.apply(&[]);
    assert_eq!(moved.tofu.state()["resources"].as_array().unwrap().len(), 1);
    assert_eq!(moved.stack.fixture().cloud().len(), 1);

    // As after a Ctrl-C while a package is added.
    let project = moved.stack.folder("project").join("Pulumi.yaml");
    fs::write(&project, "name: test\nruntime: yaml\n").unwrap();

    let edited = format!("# Ours.\n{}", Program::text(&moved.stack));
    moved.stack.write("Main.yaml", &edited);
    moved
        .import(&[])
        .assert_says("Added to the package random only the types in use: random_pet, random_id.");
    assert!(Program::text(&moved.stack).starts_with(&edited));
    assert_previews_clean(&moved.stack, 3);

    // The summary's way to widen a package.
    let project = fs::read_to_string(project).unwrap();
    moved
        .stack
        .write("Pulumi.yaml", project.replace("random_id", "random_id,random_uuid"));
    moved.stack.pulumi(&["install"]).success();
    Program::edit(&moved.stack, |program| {
        program.0["resources"]["new"] = json!({"type": "random:Uuid"})
    });
    assert_eq!(moved.stack.up().op("new"), "create");
}

#[test]
#[ignore = "slow"]
fn parts_keep_apart_from_each_other_and_from_the_users_own_resources() {
    let moved = Move::of(
        r#"
        resource "local_file" "same" {
          count    = 2
          filename = "${abspath(path.root)}/${count.index}"
          content  = "Its ID is the hash of this."
        }
        resource "random_pet" "server" {}
        resource "terraform_data" "once" {
          triggers_replace = random_pet.server.id
          lifecycle { ignore_changes = [triggers_replace] }
        }"#,
    );
    moved.stack.add_published("random", "3.9.0");
    moved.stack.write(
        "Main.json",
        json!({"resources": {"serverPet": {"type": "random:Pet"}}}).to_string(),
    );
    moved.stack.up();
    for target in ["local_file.same[0]", "local_file.same[1]", "terraform_data.once"] {
        moved.import(&["--target", target]);
    }
    assert_previews_clean(&moved.stack, 4);
    let program = fs::read_to_string(moved.stack.folder("project").join("Main.json")).unwrap();
    assert!(
        !program.contains("${serverPetV2.id}") && program.contains("triggersReplace"),
        "{program}"
    );
}

#[test]
#[ignore = "slow"]
fn a_second_workspace_is_held_to_the_program_that_the_first_has_written() {
    let moved = Move::of(
        r#"resource "fixture_server" "a" {
          name  = terraform.workspace
          token = "hush-${terraform.workspace}"
        }"#,
    );
    moved.import(&[]);
    moved.tofu.tofu(&["workspace", "new", "prod"]).success();
    moved.tofu.apply(&[]);
    moved
        .stack
        .pulumi(&["stack", "init", "prod", "--secrets-provider=hashivault://test"])
        .success();
    let file = moved
        .tofu
        .folder("project/terraform.tfstate.d/prod")
        .join("terraform.tfstate");
    let imported = moved.stack.causeway(&["state", "import", file.to_str().unwrap()]);
    assert_eq!(imported.status.code(), Some(4), "{imported}");
    imported.assert_says("REPLACEMENT of fixture_server, for name");

    Program::edit(&moved.stack, |program| {
        program.inputs("fixture_server.a")["name"] = json!("${pulumi.stack}")
    });
    assert_previews_clean(&moved.stack, 1);
}

#[test]
#[ignore = "slow"]
fn objects_of_one_id_in_two_regions_both_import() {
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &spec(), &[]);
    for region in ["north", "south"] {
        let object = json!({"attributes": {"id": "app", "name": "app", "region": region}});
        let resource = json!({
            "mode": "managed", "type": "fixture_server", "name": region, "provider": "provider. fixture",
            "instances": [object],
        });
        crate::import(&stack, &crate::state([resource]), &[])
            .success()
            .assert_says("Imported 1 resource");
    }
    assert_previews_clean(&stack, 2);
}
