//! `causeway state import` in projects whose programs Pulumi generates.

use fs_err as fs;
use regress_tests::{Output, Stack, Tofu};
use serde_json::{Value, json};

use crate::{assert_previews_clean, files_with, state_file};

const RESOURCES: usize = 6;

const ROOT: &str = r#"
resource "random_pet" "name" {
  prefix = "before"
}
resource "random_password" "db" {
  length = 20
}
resource "fixture_server" "notes" {
  for_each = toset(["a \"b\" $${c} %%{d} {e} `f` \\ é\n"])
  name     = "notes"
  note     = each.key
  labels   = { (each.key) = "$ %v '\t", camelKey = "kept" }
}
provider "fixture" {
  alias   = "far"
  retries = 3
  zones   = ["a"]
}
resource "terraform_data" "revision" {
  input = "one"
}
resource "fixture_server" "far" {
  provider = fixture.far
  name     = "far"
  lifecycle {
    replace_triggered_by = [terraform_data.revision]
  }
}
module "site" {
  source   = "./site"
  pet      = random_pet.name.id
  password = random_password.db.result
}
output "pet-name" {
  value = random_pet.name.id
}
"#;

const SITE: &str = r#"
terraform {
  required_providers {
    fixture = { source = "causeway/fixture" }
  }
}
variable "pet" {}
variable "password" {}
resource "fixture_server" "db" {
  name = "db"
  port = 5432
  note = var.password
}
resource "fixture_server" "web" {
  name = "web"
  note = "${var.pet}:${fixture_server.db.port}"
}
"#;

fn spec() -> Value {
    let optional = |ty: Value| json!({"type": ty, "optional": true});
    let attributes = json!({
        "id": {"type": "string", "computed": true, "use_state_for_unknown": true},
        "name": {"type": "string", "required": true},
        "note": optional(json!("string")),
        "port": optional(json!("int")),
        "labels": optional(json!(["map", "string"])),
    });
    let provider =
        json!({"attributes": {"retries": optional(json!("int")), "zones": optional(json!(["list", "string"]))}});
    json!({"sdk": "framework", "provider": provider, "resources": {"fixture_server": {"id_from": "name", "attributes": attributes}}})
}

/// What OpenTofu has applied, and a project with no packages and no program that shares its cloud.
fn applied(runtime: &str) -> (Tofu, Stack) {
    let (tofu, mut stack) = (Tofu::new(), Stack::in_language(runtime));
    tofu.add_published("random", "3.9.0");
    tofu.add_fixture("1.0.0", &spec());
    tofu.write("main.tf", ROOT);
    fs::write(tofu.folder("project/site").join("main.tf"), SITE).unwrap();
    tofu.tofu(&["get"]).success();
    tofu.apply(&[]);
    stack.set_env("FIXTURE_DIR", tofu.folder("fixture"));
    stack.put_published("random", "3.9.0");
    stack.put_fixture("1.0.0", &spec());
    (tofu, stack)
}

fn import(tofu: &Tofu, stack: &Stack, flags: &[&str]) -> Output {
    let file = state_file(tofu);
    stack.causeway(&[&["state", "import", file.to_str().unwrap()], flags].concat())
}

/// The note of the server that is made from the pet's name.
fn web_note(stack: &Stack) -> String {
    let web = stack.fixture().cloud().into_values().find(|it| it["name"] == "web");
    web.unwrap()["note"].as_str().unwrap().into()
}

fn imports_and_follows_an_edit(runtime: &str, entry: &str) {
    let (tofu, stack) = applied(runtime);
    let before = stack.fixture().cloud();
    // As `pulumi new` leaves one.
    stack.write(entry, "\n");
    import(&tofu, &stack, &[]).success().assert_says("Preview: no changes.");
    assert_previews_clean(&stack, RESOURCES);
    assert_eq!(stack.fixture().cloud(), before);
    let db = before.values().find(|it| it["name"] == "db").unwrap();
    let leaks = files_with(stack.folder("project"), db["note"].as_str().unwrap());
    assert!(leaks.is_empty(), "{leaks:?}");

    let program = fs::read_to_string(stack.folder("project").join(entry)).unwrap();
    assert!(program.contains(" module.site\n"), "{program}");
    assert_eq!(program.matches("\"before\"").count(), 1, "{program}");
    stack.write(entry, program.replace("\"before\"", "\"after\""));
    stack.up();
    let pet = stack.outputs()["pet-name"].as_str().unwrap().to_owned();
    assert!(pet.starts_with("after-"), "{pet}");
    assert_eq!(web_note(&stack), format!("{pet}:5432"));
    assert_previews_clean(&stack, RESOURCES);
}

#[test]
#[ignore = "slow"]
fn a_python_program_previews_clean_and_follows_an_edit() {
    imports_and_follows_an_edit("python", "__main__.py");
}

#[test]
#[ignore = "slow"]
fn a_typescript_program_previews_clean_and_follows_an_edit() {
    imports_and_follows_an_edit("nodejs", "index.ts");
}

#[test]
#[ignore = "slow"]
fn a_go_program_compiles() {
    let (tofu, stack) = applied("go");
    import(&tofu, &stack, &["--no-preview"]).success();
    let program = fs::read_to_string(stack.folder("project").join("main.go")).unwrap();
    assert_eq!(program.matches("fixture.NewServer(").count(), 4, "{program}");
    stack.compile_go().success();
}
