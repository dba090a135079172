//! From real OpenTofu into a stack, and back.

use std::collections::BTreeMap;

use regress_tests::{Stack, Tofu};
use serde_json::{Value, json};

use crate::{assert_plans_nothing, assert_previews_clean, export_to, files_with, import_from};

const PUBLISHED: [(&str, &str); 3] = [("random", "3.9.0"), ("tls", "4.3.0"), ("local", "2.9.0")];

const ROOT: &str = r#"
provider "fixture" {
  region = "north"
}
provider "fixture" {
  alias   = "south"
  region  = "south"
  token   = "hush-token"
  retries = 3
  zones   = ["a", "b"]
}
resource "random_password" "db" {
  count  = 2
  length = 20
}
resource "tls_private_key" "ca" {
  algorithm = "ED25519"
}
resource "tls_self_signed_cert" "ca" {
  private_key_pem       = tls_private_key.ca.private_key_pem
  validity_period_hours = 1000
  allowed_uses          = ["cert_signing"]
  subject {
    common_name = "example.test"
  }
}
resource "local_file" "notes" {
  for_each = {
    "plain"                 = "text"
    "a \"b\" $${c}::d\\é\n" = "$${HOME} $$ %%{x} \"q\" \\ \u2028 \u0085 \t# no: comment\n"
  }
  filename = "${abspath(path.root)}/note-${md5(each.key)}"
  content  = each.value
}
data "local_file" "plain" {
  filename = local_file.notes["plain"].filename
}
resource "fixture_server" "far" {
  provider = fixture.south
  name     = "far"
  quota    = 2961068737224365485
  labels   = {
    "fn::readFile" = "true", "fn::fileAsset" = "1e3", "$${key}" = "null", "null" = "", "1" = "~"
    "note" = data.local_file.plain.content, "password" = random_password.db[1].result
  }
  extra = { list = [1, "two"], "fn::secret" = false }
  lifecycle {
    create_before_destroy = true
  }
}
module "site" {
  for_each = toset(["eu", "us"])
  source   = "./site"
  name     = each.key
  password = random_password.db[0].result
}
output "password" {
  value     = random_password.db[0].result
  sensitive = true
}
output "pets" {
  value = { for name, site in module.site : name => site.pet }
}
"#;

const SITE: &str = r#"
variable "name" {}
variable "password" {}
resource "random_pet" "name" {
  prefix = var.name
}
module "rack" {
  count    = 2
  source   = "./rack"
  name     = "${random_pet.name.id}-${count.index}"
  password = var.password
}
output "pet" {
  value = random_pet.name.id
}
"#;

const RACK: &str = r#"
terraform {
  required_providers {
    fixture = { source = "causeway/fixture" }
  }
}
variable "name" {}
variable "password" {}
resource "fixture_server" "this" {
  name = var.name
  rule {
    port = 22
    note = "db://admin:${var.password}@host"
  }
  rule {
    port = 80
  }
}
"#;

fn spec() -> Value {
    let optional = |ty: Value| json!({"type": ty, "optional": true});
    let string = optional(json!("string"));
    let kept = |ty: &str| json!({"type": ty, "computed": true, "use_state_for_unknown": true});
    let mut serial = kept("number");
    serial["value"] = json!({"$number": "18446744073709551615"});
    json!({
        "sdk": "framework",
        "provider": {"attributes": {
            "region": string, "retries": optional(json!("int")), "zones": optional(json!(["list", "string"])),
            "token": {"type": "string", "optional": true, "sensitive": true},
        }},
        "resources": {"fixture_server": {
            "version": 2,
            "private": {"create": "kept-by-the-provider"},
            "attributes": {
                "id": kept("string"), "serial": serial, "name": {"type": "string", "required": true},
                "quota": optional(json!("number")), "labels": optional(json!(["map", "string"])),
                "extra": optional(json!("dynamic")),
            },
            "blocks": {"rule": {"nesting": "list", "attributes": {"port": optional(json!("int")), "note": string}}},
        }},
    })
}

/// Each object of a state file's managed resources, with what we promise to carry over.
fn objects(state: &Value) -> BTreeMap<String, Value> {
    let mut objects = BTreeMap::new();
    for resource in state["resources"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|resource| resource["mode"] == "managed")
    {
        for object in resource["instances"].as_array().unwrap() {
            let sorted = |key: &str| {
                let mut all: Vec<_> = object[key]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(Value::to_string)
                    .collect();
                all.retain(|item| !item.starts_with("\"data."));
                all.sort();
                all
            };
            let address = json!([
                resource["module"],
                resource["type"],
                resource["name"],
                object["index_key"]
            ]);
            let kept = json!({
                "provider": resource["provider"], "version": object["schema_version"], "private": object["private"],
                "attributes": object["attributes"], "dependencies": sorted("dependencies"),
                "sensitive": sorted("sensitive_attributes"),
            });
            objects.insert(address.to_string(), kept);
        }
    }
    objects
}

#[test]
#[ignore = "slow"]
fn a_configuration_moves_into_a_stack_and_back_unchanged() {
    let (tofu, mut stack) = (Tofu::new(), Stack::new());
    tofu.folder("project/site/rack");
    tofu.add_fixture("1.0.0", &spec());
    for (name, version) in PUBLISHED {
        tofu.add_published(name, version);
        stack.put_published(name, version);
    }
    for (file, text) in [("main.tf", ROOT), ("site/main.tf", SITE), ("site/rack/main.tf", RACK)] {
        tofu.write(file, text);
    }
    tofu.tofu(&["get"]).success();
    tofu.apply(&[]);
    let (original, cloud) = (tofu.state(), tofu.fixture().cloud());
    let password = original["outputs"]["password"]["value"].as_str().unwrap();

    // The project has one of the packages, and the lock file has the others.
    stack.set_env("FIXTURE_DIR", &tofu.fixture().folder);
    stack.add_fixture("1.0.0", &spec(), &[]);
    stack.configure(json!({
        "fixture:region": "north",
        "fixture.south:region": "south", "fixture.south:retries": 3, "fixture.south:zones": ["a", "b"],
    }));
    stack
        .pulumi(&["config", "set", "--secret", "fixture.south:token", "hush-token"])
        .success();
    stack.fixture().take_calls();
    let imported = import_from(&tofu, &stack);
    imported.assert_says("fixture.south: registry.opentofu.org/causeway/fixture 1.0.0, from the project's packages");
    imported.assert_says("random: registry.opentofu.org/hashicorp/random 3.9.0, from .terraform.lock.hcl");
    imported.assert_says("Imported 13 resources into dev.");
    for untouched in ["ReadResource", "ApplyResourceChange", "ImportResourceState"] {
        assert_eq!(stack.fixture().calls_to(untouched), [] as [Value; 0]);
    }
    let regions: Vec<_> = stack
        .fixture()
        .calls_to("ConfigureProvider")
        .iter()
        .map(|it| it["config"]["region"].clone())
        .collect();
    // The preview configures both again.
    assert_eq!(regions[..2], ["north", "south"]);
    // JSON would escape some of a password's letters.
    let longest = password
        .split(|c: char| "<>&".contains(c))
        .max_by_key(|part| part.len())
        .unwrap();
    for secret in [longest, "hush-token", "PRIVATE KEY"] {
        assert!(!imported.text().contains(secret), "{imported}");
        for folder in ["project", "state", "tmp", "home", "pulumi-home/workspaces"] {
            assert_eq!(
                files_with(stack.folder(folder), secret),
                [] as [std::path::PathBuf; 0],
                "{secret}"
            );
        }
    }

    assert_previews_clean(&stack, 13);
    let again = import_from(&tofu, &stack);
    again.assert_says("In the stack already: 13\nImported 0 resources");
    stack.up().assert_no_changes();
    let state = stack.export_with_secrets();
    assert_eq!(state.outputs("random_password.db[0]")["result"], password);
    assert_eq!(
        stack.outputs(),
        json!({"password": password, "pets": original["outputs"]["pets"]["value"]})
    );
    let rack = state.resource(r#"module.site["us"].module.rack[1].fixture_server.this"#);
    let mut needs: Vec<_> = rack["dependencies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it.as_str().unwrap())
        .collect();
    needs.iter_mut().for_each(|urn| *urn = urn.rsplit("::").next().unwrap());
    needs.sort_unstable();
    assert_eq!(
        needs,
        [r#"module.site["us"].random_pet.name"#, "random_password.db[0]",]
    );

    export_to(&stack, &tofu).assert_says("Exported 13 resources");
    let (before, after) = (objects(&original), objects(&tofu.state()));
    assert!(before.keys().eq(after.keys()), "{:#?}", after.keys());
    before
        .iter()
        .for_each(|(address, object)| assert_eq!(after[address], *object, "{address}"));
    assert_plans_nothing(&tofu);
    assert_eq!(tofu.fixture().cloud(), cloud);
}

#[test]
#[ignore = "slow"]
fn an_identity_moves_from_terraform_and_back() {
    let identity = json!({"version": 3, "attributes": {"name": {"type": "string", "required": true}}});
    let mut resources = crate::nodes();
    resources["fixture_node"]["identity"] = identity;
    let (terraform, mut stack) = (Tofu::terraform(), crate::stack_with("sdkv2", resources.clone()));
    terraform.add_fixture("1.0.0", &json!({"sdk": "sdkv2", "resources": resources}));
    terraform.config(json!({"resource": {"fixture_node": {"a": {"name": "first"}}}}));
    terraform.apply(&[]);
    stack.set_env("FIXTURE_DIR", &terraform.fixture().folder);
    import_from(&terraform, &stack);
    stack.fixture().take_calls();
    assert_previews_clean(&stack, 1);
    assert_eq!(
        stack.fixture().calls_to("PlanResourceChange")[0]["identity"],
        json!({"name": "first"})
    );

    export_to(&stack, &terraform);
    let object = &terraform.state()["resources"][0]["instances"][0];
    assert_eq!(
        (&object["identity"], &object["identity_schema_version"]),
        (&json!({"name": "first"}), &json!(3))
    );
    assert_plans_nothing(&terraform);
}
