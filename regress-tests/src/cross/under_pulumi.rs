//! Running a batch under the Pulumi engine.

use serde_json::{Map, Value, json};

use super::case::{Batch, Case, Phase};
use super::shape::{Kind, Shape};
use super::{Command, Failures, Round};
use crate::{Bridge, Deployment, Stack};

/// Takes `cases`, some or all of the batch, through its schedule, as OpenTofu did in the rounds `tofu`.
pub(super) fn run(batch: &Batch, cases: &[&Case], bridge: Bridge, tofu: &[Round]) -> Result<Vec<Round>, Failures> {
    let mut stack = Stack::on(bridge);
    // The YAML host alone would refuse a decimal string for a number.
    stack.set_env("PULUMI_DEBUG_YAML_DISABLE_TYPE_CHECKING", "true");
    // Writing the whole state after each resource takes quadratic time.
    stack.set_env("PULUMI_SKIP_CHECKPOINTS", "true");
    let mut rounds = Vec::new();
    for (index, (phase, step)) in batch.schedule().into_iter().enumerate() {
        let command = |args: &[&str]| -> Result<Command, Failures> {
            let deployment = blame(stack.deploy(args), cases, phase, step)?;
            let steps = |case: &&Case| deployment.ops(&case.name).into_iter().map(String::from).collect();
            let deployed = cases.iter().filter(|_| phase == Phase::Deploy);
            Ok(Command {
                calls: stack.fixture().take_calls(),
                steps: deployed.map(|case| (case.name.clone(), steps(case))).collect(),
            })
        };
        let mut round = Round::default();
        match phase {
            Phase::Refresh => {
                batch.drift(step + 1, &stack.fixture());
                round.run = command(&["refresh", "--skip-preview"])?;
            }
            Phase::Deploy => {
                if let Some((version, spec)) = batch.release(step) {
                    stack.add_fixture(&version, &spec, &[]);
                }
                stack.program(program(batch.sdk, cases, step, |case| {
                    makes_twin(case, step, &tofu[..=index])
                }));
                round.preview = command(&["preview"])?;
                round.run = command(&["up", "--skip-preview", "--continue-on-error"])?;
            }
            Phase::Destroy => round.run = command(&["destroy", "--skip-preview", "--continue-on-error"])?,
        }
        rounds.push(round);
    }
    Ok(rounds)
}

/// Whether OpenTofu, in the last of `rounds`, replaced the object by one to which the fixture gave the same ID.
///
/// That ID is free only once the old object is gone, and the fixture derives computed values from it. So the program
/// asks for OpenTofu's order in such a step, and the two clients go on with equal objects.
fn makes_twin(case: &Case, step: usize, rounds: &[Round]) -> bool {
    let [.., before, now] = rounds else { return false };
    let id = |round: &Round| Some(round.stored.get(&case.name)?.attributes["id"].clone());
    now.preview.action(case) == "replace" && case.has_generated_id(step) && id(before) == id(now)
}

/// Lays a failed deployment's errors on the cases that they concern.
fn blame(deployment: Deployment, cases: &[&Case], phase: Phase, step: usize) -> Result<Deployment, Failures> {
    if deployment.status.success() {
        return Ok(deployment);
    }
    let errors = || {
        deployment
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == "error")
    };
    let error_of = |case: &Case| {
        errors()
            .find(|error| error.name == case.name)
            .map(|error| error.message.clone())
    };
    Err(super::failures(cases, error_of, phase, step, &deployment))
}

fn program(sdk: &str, cases: &[&Case], step: usize, deletes_first: impl Fn(&Case) -> bool) -> Value {
    let zero = format!("${{gate{step}.zero}}");
    let mut resources = Map::new();
    for case in cases {
        let shape = case.shape(sdk, step);
        let ignored: Vec<_> = case
            .ignore_changes
            .iter()
            .map(|path| property_path(&shape, path))
            .collect();
        let mut resource = json!({
            "type": format!("fixture{}", camel_case(&format!(":_{}", case.name))),
            "properties": expression(&shape, false, &case.config(step), &zero),
            "options": {"ignoreChanges": ignored},
        });
        if deletes_first(case) {
            resource["options"]["deleteBeforeReplace"] = json!(true);
        }
        resources.insert(case.name.clone(), resource);
    }
    resources.insert(format!("gate{step}"), json!({"type": "fixture:Gate"}));
    json!({"resources": resources})
}

/// A config value in Pulumi YAML. `zero` is an expression for 0 that is unknown in a preview.
fn expression(shape: &Shape, one_item: bool, value: &Value, zero: &str) -> Value {
    if let Some(later) = value.get("$unknown") {
        return json!({"fn::select": [zero, [expression(shape, one_item, later, zero)]]});
    }
    if let Some(secret) = value.get("$secret") {
        return json!({"fn::secret": expression(shape, one_item, secret, zero)});
    }
    let entry = |(key, entry): (&String, _)| {
        let one_item = shape.member(key).kind == Kind::OneItemBlock;
        (
            property_name(shape, key).replace('$', "$$"),
            expression(shape.entry(key), one_item, entry, zero),
        )
    };
    let item = |(index, item)| expression(shape.item(index), false, item, zero);
    match value {
        Value::Array(items) if one_item => items.iter().enumerate().map(item).next().unwrap_or_default(),
        Value::Array(items) => items.iter().enumerate().map(item).collect(),
        Value::Object(entries) => entries
            .get("$number")
            .cloned()
            .unwrap_or_else(|| entries.iter().map(entry).collect()),
        Value::String(text) => json!(text.replace('$', "$$")),
        other => other.clone(),
    }
}

fn property_path(mut shape: &Shape, path: &str) -> String {
    let (mut text, mut one_item) = (String::new(), false);
    for key in path.split('.') {
        let (written, next) = match (shape, key.parse()) {
            (Shape::Object(_), _) => (format!(".{}", property_name(shape, key)), shape.entry(key)),
            (_, Ok(index)) => (
                if one_item { String::new() } else { format!("[{index}]") },
                shape.item(index),
            ),
            _ => (format!("[{key:?}]"), shape.entry(key)),
        };
        text += &written;
        one_item = shape.member(key).kind == Kind::OneItemBlock;
        shape = next;
    }
    text.split_off(1)
}

/// Pulumi's name for a key. Only regular plurals are known here, so cases avoid the others.
fn property_name(owner: &Shape, key: &str) -> String {
    let Shape::Object(_) = owner else { return key.into() };
    let member = owner.member(key);
    let is_array = matches!(member.shape, Shape::List(_)) && member.kind != Kind::OneItemBlock;
    camel_case(key) + if is_array && !key.ends_with('s') { "s" } else { "" }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}
