//! Comparing what the provider received from each client.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::case::{Batch, Case, Phase};
use super::known::{self, Sides};
use super::{Finding, Round};
use crate::exact;

/// The first difference in a case's life. Later ones would only follow from it.
pub(super) fn case(batch: &Batch, case: &Case, tofu: &[Round], pulumi: &[Round]) -> Option<Finding> {
    let (mut load, mut identity_load) = (None, None);
    for ((phase, step), (tofu, pulumi)) in batch.schedule().into_iter().zip(tofu.iter().zip(pulumi)) {
        let action = |actions: &BTreeMap<String, String>| actions.get(&case.name).cloned().unwrap_or_default();
        let mut sides = Sides {
            case,
            phase,
            step,
            load: &mut load,
            identity_load: &mut identity_load,
            action: action(&tofu.planned),
            preview_action: action(&pulumi.planned),
            up_action: action(&pulumi.applied),
            tofu: requests(case, tofu),
            pulumi: requests(case, pulumi),
            parted: false,
        };
        known::DIFFERENCES.iter().for_each(|(_, allow)| allow(&mut sides));

        let actions = [("preview", &sides.preview_action), ("up", &sides.up_action)];
        let wrong_action = actions.iter().find(|(_, action)| **action != sides.action);
        let wrong_action = wrong_action.map(|(command, action)| {
            format!(
                "the action differs\n  OpenTofu: {}\n  Pulumi:   {action}, in its {command}\n",
                sides.action
            )
        });
        let what: String = wrong_action
            .into_iter()
            .chain(difference(&sides.tofu, &sides.pulumi))
            .collect();
        if !what.is_empty() {
            return Some(Finding::new(case, phase, step, what));
        }
        if sides.parted {
            break;
        }
        if phase == Phase::Refresh || sides.tofu.iter().any(|request| request["rpc"] == "ApplyResourceChange") {
            (load, identity_load) = (None, None);
        }
    }
    None
}

/// The requests about a case's resource, and those that configure the provider.
fn requests(case: &Case, round: &Round) -> Vec<Value> {
    let type_name = case.type_name();
    let concerns_case = |call: &&Value| call["type"] == type_name.as_str() || call["rpc"] == "ConfigureProvider";
    round.calls.iter().filter(concerns_case).map(request).collect()
}

/// A call without what the provider replied.
fn request(call: &Value) -> Value {
    let mut request = call.as_object().unwrap().clone();
    let is_plan = call["rpc"] == "PlanResourceChange";
    request.retain(|key, _| !(key == "pid" || is_plan && (key == "planned" || key == "requires_replace")));
    for key in ["raw_state", "raw_identity"] {
        if let Some(text) = call[key].as_str() {
            request[key] = spelt_out(exact::parse(text));
        }
    }
    Value::Object(request)
}

/// Asserts that two logs of the fixture have calls to each of `rpcs` about the type or function `name`, and the same
/// ones, order and repeats aside. This compares what no [`Case`] can express.
#[track_caller]
pub fn assert_same_requests(name: &str, rpcs: &[&str], tofu: &[Value], pulumi: &[Value]) {
    for rpc in rpcs {
        let is_compared = |call: &&Value| call["type"] == name && call["rpc"] == *rpc;
        let [mut tofu, pulumi] =
            [tofu, pulumi].map(|log| log.iter().filter(is_compared).map(request).collect::<Vec<_>>());
        known::withdraw_deferral(&mut tofu);
        assert!(!tofu.is_empty(), "OpenTofu sent no {rpc} for {name}");
        if let Some(difference) = difference(&tofu, &pulumi) {
            panic!("for {name}, {difference}");
        }
    }
}

/// State JSON with no exponents. OpenTofu writes `1e-7` in the state from which it has dropped an attribute.
fn spelt_out(json: Value) -> Value {
    match json {
        Value::Array(items) => items.into_iter().map(spelt_out).collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(key, member)| (key, spelt_out(member)))
            .collect(),
        Value::Number(number) if number.to_string().contains('e') => {
            json!({"$number": number.as_f64().unwrap().to_string()})
        }
        other => other,
    }
}

/// Describes the first RPC for which the two sets of distinct requests are not the same.
fn difference(tofu: &[Value], pulumi: &[Value]) -> Option<String> {
    let rpcs = tofu
        .iter()
        .chain(pulumi)
        .map(|request| request["rpc"].as_str().unwrap());
    let mut rpcs: Vec<_> = rpcs.collect::<BTreeSet<_>>().into_iter().collect();
    // A cause comes before its effects, and what is common to all cases must not hide what is this one's.
    let order = ["Upgrade", "Read", "Validate", "Plan", "Apply", "Configure"];
    rpcs.sort_by_key(|rpc| order.iter().position(|prefix| rpc.starts_with(prefix)));
    rpcs.into_iter().find_map(|rpc| {
        let [tofu, pulumi] = [tofu, pulumi].map(|side| side.iter().filter(|r| r["rpc"] == rpc).collect::<Vec<_>>());
        let missing: Vec<_> = tofu.iter().filter(|request| !pulumi.contains(request)).collect();
        let extra: Vec<_> = pulumi.iter().filter(|request| !tofu.contains(request)).collect();
        let pairs = missing.iter().flat_map(|a| extra.iter().map(move |b| (a, b)));
        let nearest = pairs
            .map(|(a, b)| differing_paths(rpc.into(), a, b))
            .min_by_key(Vec::len);
        match (nearest, missing.first(), extra.first()) {
            (Some(paths), ..) => Some(paths[..paths.len().min(3)].concat()),
            (_, Some(request), _) => Some(format!("{rpc} was sent only by OpenTofu\n  {request}\n")),
            (_, _, Some(request)) => Some(format!("{rpc} was sent only by Pulumi\n  {request}\n")),
            _ => None,
        }
    })
}

fn differing_paths(path: String, tofu: &Value, pulumi: &Value) -> Vec<String> {
    let is_marker = |value: &Value| value.get("$unknown").or(value.get("$number")).is_some();
    let absent = json!("(absent)");
    match (tofu, pulumi) {
        _ if tofu == pulumi => Vec::new(),
        (Value::Object(a), Value::Object(b)) if !is_marker(tofu) && !is_marker(pulumi) => {
            let keys: BTreeSet<_> = a.keys().chain(b.keys()).collect();
            let compare = |key: &String| {
                differing_paths(
                    format!("{path}.{key}"),
                    a.get(key).unwrap_or(&absent),
                    b.get(key).unwrap_or(&absent),
                )
            };
            keys.into_iter().flat_map(compare).collect()
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => (0..a.len())
            .flat_map(|index| differing_paths(format!("{path}[{index}]"), &a[index], &b[index]))
            .collect(),
        _ => vec![format!("{path} differs\n  OpenTofu: {tofu}\n  Pulumi:   {pulumi}\n")],
    }
}
