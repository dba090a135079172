//! A small configuration on the fixture and the light published providers, ready to be imported.

use fs_err as fs;
use regress_tests::{Output, Stack, Tofu};
use serde_json::{Value, json};

use crate::state_file;

const PUBLISHED: [(&str, &str); 3] = [("random", "3.9.0"), ("time", "0.14.0"), ("local", "2.9.0")];

pub fn spec() -> Value {
    let string = json!({"type": "string", "optional": true});
    let filled = json!({"type": "string", "optional": true, "computed": true});
    let endpoints = json!({"nesting": "list", "attributes": {"s3": string}});
    json!({
        "sdk": "framework",
        "provider": {"attributes": {"region": string, "access_key": string}, "blocks": {"endpoint": endpoints}},
        "resources": {"fixture_server": {
            "id_from": "name",
            "timeouts": ["create"],
            "attributes": {
                "id": {"type": "string", "computed": true, "use_state_for_unknown": true},
                "name": {"type": "string", "required": true, "force_new": true},
                "region": {"type": "string", "optional": true, "force_new": true},
                "peer": string, "zone": filled, "labels": {"type": ["map", "string"], "optional": true},
                "token": {"type": "string", "optional": true, "sensitive": true},
                "value_wo": {"type": "string", "optional": true, "write_only": true},
                "value_wo_version": {"type": "int", "optional": true},
            },
        }},
    })
}

/// A configuration that OpenTofu has applied, and an empty project that shares its cloud.
pub struct Move {
    pub tofu: Tofu,
    pub stack: Stack,
}

impl Move {
    pub fn of(configuration: &str) -> Move {
        let (tofu, mut stack) = (Tofu::new(), Stack::new());
        for (name, version) in PUBLISHED {
            tofu.put_published(name, version);
            stack.put_published(name, version);
        }
        tofu.add_fixture("1.0.0", &spec());
        tofu.write("main.tf", configuration);
        tofu.require(regress_tests::Fixture::SOURCE, "1.0.0");
        tofu.apply(&[]);
        stack.set_env("FIXTURE_DIR", &tofu.fixture().folder);
        stack.put_fixture("1.0.0", &spec());
        Move { tofu, stack }
    }

    pub fn try_import(&self, flags: &[&str]) -> Output {
        self.stack
            .causeway(&[&["state", "import", state_file(&self.tofu).to_str().unwrap()], flags].concat())
    }

    #[track_caller]
    pub fn import(&self, flags: &[&str]) -> Output {
        let imported = self.try_import(flags).success();
        imported.assert_says("Preview: no changes.");
        imported
    }

    pub fn server(&self, name: &str) -> Value {
        let found = self
            .stack
            .fixture()
            .cloud()
            .into_values()
            .find(|object| object["name"] == name);
        found.unwrap_or_default()
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.tofu.folder("project").join(name)).unwrap()
    }
}
