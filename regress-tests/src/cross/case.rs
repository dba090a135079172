//! A case as data, and a batch of cases that share one stack. `docs/testing.md` describes the file format.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use fs_err as fs;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::shape::Shape;
use crate::Fixture;

/// The life of one resource.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// In snake case. The resource's type is `fixture_NAME`.
    #[serde(skip)]
    pub name: String,
    /// Values of the fixture's `sdk`.
    #[serde(default = "usual_sdks")]
    pub sdks: Vec<String>,
    /// Refresh before every step but the first.
    #[serde(default)]
    pub refresh: bool,
    /// Dotted paths in Terraform's names, such as `rule.0.port`.
    #[serde(default)]
    pub ignore_changes: Vec<String>,
    /// A resource in the fixture's format.
    pub schema: Value,
    pub steps: Vec<Step>,
}

/// One deployment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Step {
    /// The schema of a new release of the provider.
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// Attributes that were changed in the cloud before this step, or `"gone"`.
    #[serde(rename = "$drift", skip_serializing_if = "Option::is_none")]
    pub drift: Option<Value>,
    /// In Terraform's names. Any value may be `{"$unknown": VALUE}`, `{"$secret": VALUE}` or `{"$number": DIGITS}`.
    #[serde(flatten)]
    pub config: Map<String, Value>,
}

fn usual_sdks() -> Vec<String> {
    ["sdkv2", "framework", "raw6"].map(String::from).into()
}

/// Reads a YAML map from names to cases.
pub fn parse(yaml: &str) -> Result<Vec<Case>, serde_saphyr::Error> {
    let cases: BTreeMap<String, Case> = serde_saphyr::from_str(yaml)?;
    Ok(cases.into_iter().map(|(name, case)| Case { name, ..case }).collect())
}

/// All the cases in `regress-tests/cases`.
pub fn written() -> Vec<Case> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap();
    let mut cases = BTreeMap::new();
    for file in files.map(|entry| entry.unwrap().path()) {
        let parsed = parse(&fs::read_to_string(&file).unwrap());
        for case in parsed.unwrap_or_else(|error| panic!("{}: {error}", file.display())) {
            if let Some(twin) = cases.insert(case.name.clone(), case) {
                panic!("two cases are named {}", twin.name);
            }
        }
    }
    cases.into_values().collect()
}

impl Case {
    /// Whether any release gives the resource an identity. OpenTofu has none, so Terraform runs such a case.
    pub fn has_identity(&self) -> bool {
        let releases = self.steps.iter().filter_map(|step| step.schema.as_ref());
        releases
            .chain([&self.schema])
            .any(|schema| schema.get("identity").is_some())
    }

    pub(super) fn type_name(&self) -> String {
        format!("fixture_{}", self.name)
    }

    /// Past its last step, a case holds its last config, by then wholly known.
    pub(super) fn config(&self, step: usize) -> Value {
        match self.steps.get(step) {
            Some(step) => step.config.clone().into(),
            None => known(&self.steps.last().expect("a case has steps").config.clone().into()),
        }
    }

    pub(super) fn has_unknowns(&self, step: usize) -> bool {
        let config = self.config(step);
        known(&config) != config
    }

    pub(super) fn changes_schema(&self, step: usize) -> bool {
        self.steps.get(step).is_some_and(|step| step.schema.is_some())
    }

    /// Whether `step` moves to a release with an upgrader that changes `id`.
    pub(super) fn rewrites_id(&self, step: usize) -> bool {
        let schema = self.steps.get(step).and_then(|step| step.schema.as_ref());
        let upgraders = schema.and_then(|schema| schema["upgraders"].as_object());
        let mut ops = upgraders
            .into_iter()
            .flatten()
            .filter_map(|(_, ops)| ops.as_array())
            .flatten();
        ops.any(|op| op["path"] == "id")
    }

    pub(super) fn shape(&self, sdk: &str, step: usize) -> Shape {
        Shape::of_block(&self.resource(sdk, step), sdk)
    }

    /// The version of the resource's schema.
    pub(super) fn version(&self, step: usize) -> u64 {
        self.schema_at(step)["version"].as_u64().unwrap_or(0)
    }

    pub(super) fn has_id(&self, step: usize) -> bool {
        self.schema_at(step)["attributes"].get("id") != Some(&Value::Null)
    }

    /// Whether the fixture makes up the ID, from the object's values.
    pub(super) fn has_generated_id(&self, step: usize) -> bool {
        self.has_id(step) && self.schema_at(step).get("id_from").is_none()
    }

    fn schema_at(&self, step: usize) -> &Value {
        let latest = self
            .steps
            .iter()
            .take(step + 1)
            .filter_map(|step| step.schema.as_ref())
            .next_back();
        latest.unwrap_or(&self.schema)
    }

    /// The fixture's spec of the resource, with shorthands spelt out.
    fn resource(&self, sdk: &str, step: usize) -> Value {
        let mut resource = self.schema_at(step).clone();
        match resource["attributes"].get("id") {
            Some(Value::Null) => drop(resource["attributes"].as_object_mut().unwrap().remove("id")),
            None if sdk != "sdkv2" => {
                resource["attributes"]["id"] = json!({"computed": true, "use_state_for_unknown": true});
            }
            _ => {}
        }
        // The fixture makes an ID of an object's values, and equal IDs would make two cases' objects look like one.
        let prefix = resource["id_prefix"].as_str().unwrap_or("id-");
        let case = BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.name) as u32;
        resource["id_prefix"] = json!(format!("{prefix}{case:08x}"));
        spell_out(&mut resource);
        resource
    }
}

/// A key with no value is a flag that is on, and an attribute with no type is a string.
fn spell_out(node: &mut Value) {
    for (key, value) in node.as_object_mut().expect("a schema is a map") {
        match (key.as_str(), value) {
            ("attributes", Value::Object(attributes)) => attributes.values_mut().for_each(|attribute| {
                spell_out(attribute);
                if attribute.get("type").or(attribute.get("nested")).is_none() {
                    attribute["type"] = json!("string");
                }
            }),
            ("blocks", Value::Object(blocks)) => blocks.values_mut().for_each(spell_out),
            ("nested" | "identity", nested) => spell_out(nested),
            ("value" | "update_value", _) => {}
            (_, flag @ Value::Null) => *flag = json!(true),
            _ => {}
        }
    }
}

/// `config` without its `$unknown` markers.
pub(super) fn known(config: &Value) -> Value {
    match config {
        Value::Array(items) => items.iter().map(known).collect(),
        Value::Object(members) => match members.get("$unknown") {
            Some(value) => known(value),
            None => members
                .iter()
                .map(|(key, member)| (key.clone(), known(member)))
                .collect(),
        },
        other => other.clone(),
    }
}

/// A part of a run, after which the provider's log is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Refresh,
    /// A plan and its apply, or a preview and an up.
    Deploy,
    Destroy,
}

/// Cases that go through their steps together, as one resource each.
pub(super) struct Batch<'a> {
    pub sdk: &'a str,
    pub refresh: bool,
    /// Terraform stands in for OpenTofu.
    pub identities: bool,
    pub cases: Vec<&'a Case>,
}

impl Batch<'_> {
    /// Each phase in order, with the step whose schema and config are in force.
    pub fn schedule(&self) -> Vec<(Phase, usize)> {
        let steps = self.cases.iter().map(|case| case.steps.len()).max().unwrap_or(1);
        let after = |step| {
            self.refresh
                .then_some((Phase::Refresh, step))
                .filter(|_| step + 1 < steps)
        };
        let phases = (0..steps)
            .flat_map(|step| [Some((Phase::Deploy, step)), after(step)])
            .flatten();
        phases.chain([(Phase::Destroy, steps - 1)]).collect()
    }

    /// The version and spec of the provider's release, if `step` has a new one.
    pub fn release(&self, step: usize) -> Option<(String, Value)> {
        (step == 0 || self.cases.iter().any(|case| case.changes_schema(step))).then(|| {
            let resources = self
                .cases
                .iter()
                .map(|case| (case.type_name(), case.resource(self.sdk, step)));
            let mut resources: Value = resources.collect();
            // Each step makes a new gate. Its `zero` is unknown while planning, and so is whatever that indexes.
            resources["fixture_gate"] = json!({"attributes": {"zero": {"type": "int", "computed": true, "value": 0}}});
            (
                format!("{}.0.0", step + 1),
                json!({"sdk": self.sdk, "resources": resources}),
            )
        })
    }

    /// Changes the cloud as the cases say has happened before `step`.
    pub fn drift(&self, step: usize, fixture: &Fixture) {
        for object in fixture.cloud().keys() {
            let case = self
                .cases
                .iter()
                .find(|case| object.starts_with(&format!("{}.", case.type_name())));
            match case.and_then(|case| case.steps.get(step)?.drift.as_ref()) {
                Some(Value::Object(changes)) => {
                    fixture.drift(object, |attributes| {
                        attributes.as_object_mut().unwrap().extend(changes.clone())
                    });
                }
                Some(gone) if gone == "gone" => fixture.remove(object),
                other => assert_eq!(other, None, "a drift is a map or `gone`"),
            }
        }
    }
}
