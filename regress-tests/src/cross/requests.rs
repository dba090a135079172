//! The requests in the fixture's log, and how two lists of them differ.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::exact;

pub(super) const CONFIGURE: &str = "ConfigureProvider";
pub(super) const VALIDATE: &str = "ValidateResourceConfig";
pub(super) const UPGRADE: &str = "UpgradeResourceState";
pub(super) const UPGRADE_IDENTITY: &str = "UpgradeResourceIdentity";
pub(super) const READ: &str = "ReadResource";
pub(super) const PLAN: &str = "PlanResourceChange";
pub(super) const APPLY: &str = "ApplyResourceChange";

/// A call without what the provider replied.
pub(super) fn request(call: &Value) -> Value {
    let mut request = call.as_object().unwrap().clone();
    let is_plan = call["rpc"] == PLAN;
    request.retain(|key, _| !(key == "pid" || is_plan && (key == "planned" || key == "requires_replace")));
    for key in ["raw_state", "raw_identity"] {
        if let Some(text) = call[key].as_str() {
            request[key] = spelt_out(exact::parse(text));
        }
    }
    Value::Object(request)
}

/// State JSON with no exponents. OpenTofu writes `1e-7` in the state from which it has dropped an attribute.
pub(super) fn spelt_out(json: Value) -> Value {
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

/// Describes how the requests differ: in what they say or, for the RPCs that are `counted`, in number or order.
pub(super) fn difference(tofu: &[Value], pulumi: &[Value], counted: &[&str]) -> Option<String> {
    difference_in_content(tofu, pulumi).or_else(|| difference_in_sequence(tofu, pulumi, counted))
}

fn difference_in_sequence(tofu: &[Value], pulumi: &[Value], rpcs: &[&str]) -> Option<String> {
    let is_counted = |request: &&Value| rpcs.iter().any(|rpc| request["rpc"] == *rpc);
    let tofu: Vec<_> = tofu.iter().filter(is_counted).collect();
    let pulumi: Vec<_> = pulumi.iter().filter(is_counted).collect();
    (tofu != pulumi).then(|| {
        format!(
            "the number or order of requests differs\n  OpenTofu: {}\n  Pulumi:   {}\n",
            summary(&tofu),
            summary(&pulumi)
        )
    })
}

/// Such as `ReadResource, ApplyResourceChange (update)`.
fn summary(requests: &[&Value]) -> String {
    let name = |request: &&Value| match request["action"].as_str() {
        Some(action) => format!("{} ({action})", rpc(request)),
        None => rpc(request).to_owned(),
    };
    requests.iter().map(name).collect::<Vec<_>>().join(", ")
}

pub(super) fn rpc(request: &Value) -> &str {
    request["rpc"].as_str().unwrap()
}

/// Describes the first RPC for which the two sets of distinct requests are not the same.
fn difference_in_content(tofu: &[Value], pulumi: &[Value]) -> Option<String> {
    let rpcs = tofu.iter().chain(pulumi).map(rpc);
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
