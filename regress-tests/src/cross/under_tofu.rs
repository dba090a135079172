//! Running a batch under OpenTofu, or under Terraform if it has identities.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::case::{Batch, Case, Phase};
use super::shape::{Kind, Shape};
use super::{Failures, Round, StoredObject};
use crate::{Output, Tofu, exact};

/// Takes `cases`, some or all of the batch, through its schedule.
pub(super) fn run(batch: &Batch, cases: &[&Case]) -> Result<Vec<Round>, Failures> {
    run_together(batch, cases).map_err(|suspects| {
        if suspects.len() == 1
            || !suspects
                .iter()
                .any(|suspect| suspect.what.contains("Plugin did not respond"))
        {
            return suspects;
        }
        // A crash takes down every case that was in flight, so only a case that fails alone is to blame.
        let alone = suspects
            .iter()
            .find_map(|suspect| run_together(batch, &[&suspect.case]).err());
        alone.unwrap_or_else(|| panic!("the provider crashed, yet each case passes alone: {suspects:#?}"))
    })
}

fn run_together(batch: &Batch, cases: &[&Case]) -> Result<Vec<Round>, Failures> {
    let tofu = if batch.identities {
        Tofu::terraform()
    } else {
        Tofu::new()
    };
    let mut rounds = Vec::new();
    for (phase, step) in batch.schedule() {
        let command = |args: &[&str]| blame(tofu.tofu(args), cases, phase, step);
        let mut round = Round::default();
        match phase {
            Phase::Refresh => {
                batch.drift(step + 1, &tofu.fixture());
                command(&["apply", "-auto-approve", "-refresh-only"])?;
            }
            Phase::Deploy => {
                if let Some((version, spec)) = batch.release(step) {
                    tofu.add_fixture(&version, &spec);
                }
                write_module(&tofu, batch.sdk, cases, step);
                let plan = command(&["plan", "-json", "-refresh=false", "-out=saved.tfplan"])?;
                round.preview.calls = tofu.fixture().take_calls();
                round.preview.steps = actions(&plan, cases);
                command(&["apply", "saved.tfplan"])?;
            }
            Phase::Destroy => drop(command(&["destroy", "-auto-approve", "-refresh=false"])?),
        }
        round.run.calls = tofu.fixture().take_calls();
        round.stored = stored_objects(&tofu.state());
        rounds.push(round);
    }
    Ok(rounds)
}

/// Each case's action in a plan, as its only step.
fn actions(plan: &Output, cases: &[&Case]) -> BTreeMap<String, Vec<String>> {
    let unchanged = cases.iter().map(|case| (case.name.clone(), vec!["same".into()]));
    let mut actions: BTreeMap<_, _> = unchanged.collect();
    for event in events(plan).filter(|event| event["type"] == "planned_change") {
        let text = |pointer| event.pointer(pointer).unwrap().as_str().unwrap().to_owned();
        actions.insert(text("/change/resource/resource_name"), vec![text("/change/action")]);
    }
    actions
}

/// The objects of a state file, by the names of their resources.
fn stored_objects(state: &Value) -> BTreeMap<String, StoredObject> {
    let object = |resource: &Value| {
        let instance = resource["instances"].get(0)?;
        let object = StoredObject {
            version: instance["schema_version"].as_u64().unwrap(),
            attributes: instance["attributes"].clone(),
        };
        Some((resource["name"].as_str().unwrap().to_owned(), object))
    };
    state["resources"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(object)
        .collect()
}

fn events(output: &Output) -> impl Iterator<Item = Value> {
    output.stdout.lines().filter_map(|line| serde_json::from_str(line).ok())
}

/// Lays a failed command's errors on the cases that they name.
fn blame(output: Output, cases: &[&Case], phase: Phase, step: usize) -> Result<Output, Failures> {
    if output.status.success() {
        return Ok(output);
    }
    let from_json = events(&output).filter(|event| event["@level"] == "error").map(|event| {
        let error = &event["diagnostic"];
        format!(
            "{} in {}: {}",
            error["summary"], error["range"]["filename"], error["detail"]
        )
    });
    let errors: Vec<_> = from_json
        .chain(output.stderr.split("\nError: ").map(String::from))
        .collect();
    let names = |error: &str, case: &Case| {
        error
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == case.type_name())
    };
    let error_of = |case: &Case| errors.iter().find(|error| names(error, case)).cloned();
    Err(super::failures(cases, error_of, phase, step, &output))
}

/// Each case has a file named after its type, so that every error names the case.
fn write_module(tofu: &Tofu, sdk: &str, cases: &[&Case], step: usize) {
    tofu.config(json!({"resource": {"fixture_gate": {format!("gate{step}"): {}}}}));
    let writer = Writer {
        zero: format!("fixture_gate.gate{step}.zero"),
    };
    for case in cases {
        let shape = case.shape(sdk, step);
        let mut body = writer.body(&shape, &case.config(step));
        let ignored: Vec<_> = case.ignore_changes.iter().map(|path| traversal(&shape, path)).collect();
        body["lifecycle"] = json!({"ignore_changes": ignored});
        let file = json!({"resource": {case.type_name(): {&case.name: body}}});
        tofu.write(&format!("{}.tf.json", case.type_name()), format!("{file:#}"));
    }
}

fn traversal(mut shape: &Shape, path: &str) -> String {
    let mut text = String::new();
    for key in path.split('.') {
        let (written, next) = match (shape, key.parse()) {
            (Shape::Object(_), _) => (format!(".{key}"), shape.entry(key)),
            (_, Ok(index)) => (format!("[{index}]"), shape.item(index)),
            _ => (format!("[{key:?}]"), shape.entry(key)),
        };
        text += &written;
        shape = next;
    }
    text.split_off(1)
}

/// Writes a config in Terraform's JSON syntax.
struct Writer {
    /// An expression for 0 that is unknown while planning.
    zero: String,
}

impl Writer {
    fn body(&self, shape: &Shape, config: &Value) -> Value {
        let mut body = json!({});
        for (name, value) in unwrap_secret(config)
            .as_object()
            .expect("a block is a map, and is not itself unknown")
        {
            let (member, value) = (shape.member(name), unwrap_secret(value));
            if matches!(member.kind, Kind::Attribute | Kind::Field) {
                body[name] = match &member.shape {
                    // The SDKs add this block themselves.
                    Shape::Plain if name == "timeouts" => value.clone(),
                    shape => json!(format!("${{{}}}", self.expression(shape, value))),
                };
            } else if let Some(later) = value.get("$unknown") {
                body["dynamic"][name] = self.dynamic_blocks(&member.shape, later);
            } else {
                let blocks = self.blocks(&member.shape, value).into_iter();
                body[name] = blocks
                    .map(|(label, body)| label.map_or(body.clone(), |l| json!({l: body})))
                    .collect();
                if body[name] == json!([]) {
                    body.as_object_mut().unwrap().remove(name);
                }
            }
        }
        body
    }

    /// The label, if it is in a map, and the body of each block.
    fn blocks<'a>(&self, shape: &Shape, value: &'a Value) -> Vec<(Option<&'a str>, Value)> {
        match (shape, value) {
            (_, Value::Null) => Vec::new(),
            (_, Value::Array(items)) => items
                .iter()
                .map(|item| (None, self.body(shape.item(0), item)))
                .collect(),
            (Shape::Map(element), Value::Object(items)) => items
                .iter()
                .map(|(label, item)| (Some(label.as_str()), self.body(element, item)))
                .collect(),
            _ => vec![(None, self.body(shape, value))],
        }
    }

    /// Blocks whose number is unknown: each is repeated once, for each item of an unknown list.
    fn dynamic_blocks(&self, shape: &Shape, value: &Value) -> Value {
        let repeat = |list: &str, label: Option<&str>, content: Value| {
            let mut block = json!({"for_each": format!("${{[{list}][{}]}}", self.zero), "content": content});
            if matches!(shape, Shape::Map(_)) {
                block["labels"] = json!([label.unwrap_or_default()]);
            }
            block
        };
        let blocks = self.blocks(shape, value);
        if blocks.is_empty() {
            // Though never used, the content must name the required attributes.
            let element = if let Shape::Map(element) = shape {
                element
            } else {
                shape.item(0)
            };
            let attributes = element.members().filter(|(_, member)| member.kind == Kind::Attribute);
            return repeat("[]", None, attributes.map(|(name, _)| (name, Value::Null)).collect());
        }
        blocks
            .into_iter()
            .map(|(label, body)| repeat("[1]", label, body))
            .collect()
    }

    /// An expression in the native syntax.
    fn expression(&self, shape: &Shape, value: &Value) -> String {
        let value = unwrap_secret(value);
        if let Some(later) = value.get("$unknown") {
            return format!("[{}][{}]", self.expression(shape, later), self.zero);
        }
        match value {
            Value::Array(items) => {
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| self.expression(shape.item(index), item));
                format!("[{}]", items.collect::<Vec<_>>().join(", "))
            }
            Value::Object(entries) if !entries.contains_key("$number") => {
                let mut entries = entries.clone();
                for (name, _) in shape.members().filter(|(_, member)| member.kind == Kind::Field) {
                    entries.entry(name).or_insert(Value::Null);
                }
                let entry = |(key, entry): (&String, _)| {
                    format!(
                        "{} = {}",
                        literal(&json!(key)),
                        self.expression(shape.entry(key), entry)
                    )
                };
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            _ => literal(value),
        }
    }
}

fn literal(value: &Value) -> String {
    exact::print(value).replace("${", "$${").replace("%{", "%%{")
}

/// A provider is never told what is secret, so OpenTofu need not be.
fn unwrap_secret(value: &Value) -> &Value {
    value.get("$secret").unwrap_or(value)
}
