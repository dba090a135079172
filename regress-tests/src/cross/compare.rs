//! Comparing the life of one case under each client.

use serde_json::Value;

use super::case::{Batch, Case, Phase};
use super::known::{self, Difference, Sides};
use super::requests::{APPLY, CONFIGURE, READ, UPGRADE_IDENTITY, difference, request};
use super::{Finding, Round, order};

#[cfg(test)]
mod tests;

/// The RPCs that reach the cloud. Both clients must send as many of them, in the same order.
const COUNTED: [&str; 2] = [APPLY, READ];

/// What both clients did with one case, in a round for each phase of its batch.
pub(super) struct Life<'a> {
    pub batch: &'a Batch<'a>,
    pub case: &'a Case,
    pub tofu: &'a [Round],
    pub pulumi: &'a [Round],
}

#[derive(Debug)]
pub(super) enum Outcome {
    Agrees,
    /// The clients agree up to a step that rightly leaves them with different objects.
    Parts,
    /// The first difference. Later ones would only follow from it.
    Disagrees(Box<Finding>),
}

impl Life<'_> {
    /// Compares each phase, excusing only the `allowed` differences.
    pub fn compare<'d>(&self, allowed: impl IntoIterator<Item = &'d Difference> + Clone) -> Outcome {
        // The round in which Pulumi last stored the resource's outputs.
        let mut last_stored = None;
        for (round, (phase, step)) in self.batch.schedule().into_iter().enumerate() {
            let mut sides = self.sides(round, phase, step, last_stored);
            if phase == Phase::Refresh || sides.up_action != "same" {
                last_stored = Some(round);
            }
            for known in allowed.clone() {
                (known.allow)(&mut sides);
            }
            let faults = [
                difference_in_action(&sides),
                difference(&sides.tofu, &sides.pulumi, &COUNTED),
                order::fault(self.case, phase, step, &self.pulumi[round]),
            ];
            let what: String = faults.into_iter().flatten().collect();
            if !what.is_empty() {
                return Outcome::Disagrees(Box::new(Finding::new(self.case, phase, step, what)));
            }
            if sides.parted {
                return Outcome::Parts;
            }
        }
        Outcome::Agrees
    }

    /// The names of those `known` differences that give this case as their example, though it can do without them.
    pub fn needless(&self, known: &[Difference]) -> Vec<&'static str> {
        let is_example = |each: &&Difference| each.example == self.case.name && each.sdk == self.batch.sdk;
        let is_needless = |each: &&Difference| {
            let others = known.iter().filter(|other| other.name != each.name);
            !matches!(self.compare(others), Outcome::Disagrees(_))
        };
        let needless = known.iter().filter(is_example).filter(is_needless);
        needless.map(|each| each.name).collect()
    }

    fn sides(&self, round: usize, phase: Phase, step: usize, last_stored: Option<usize>) -> Sides<'_> {
        let (case, tofu, pulumi) = (self.case, &self.tofu[round], &self.pulumi[round]);
        let stored_in = |round: usize| self.tofu[round].stored.get(&case.name);
        let rounds_since = last_stored.map_or(&[][..], |last| &self.tofu[last + 1..round]);
        let mut requests_since = rounds_since.iter().flat_map(|round| requests(case, round));
        Sides {
            case,
            sdk: self.batch.sdk,
            phase,
            step,
            tofu_state: round.checked_sub(1).and_then(stored_in),
            pulumi_state: last_stored.and_then(stored_in),
            unstored_identity_upgrade: requests_since.find(|request| request["rpc"] == UPGRADE_IDENTITY),
            action: tofu.preview.action(case),
            preview_action: pulumi.preview.action(case),
            up_action: pulumi.run.action(case),
            is_created_first: pulumi
                .run
                .steps(case)
                .first()
                .is_some_and(|op| op == "create-replacement"),
            tofu: requests(case, tofu),
            pulumi: requests(case, pulumi),
            parted: false,
        }
    }
}

fn difference_in_action(sides: &Sides) -> Option<String> {
    let actions = [("preview", sides.preview_action), ("up", sides.up_action)];
    let (command, action) = actions.into_iter().find(|(_, action)| *action != sides.action)?;
    Some(format!(
        "the action differs\n  OpenTofu: {}\n  Pulumi:   {action}, in its {command}\n",
        sides.action
    ))
}

/// The requests about a case's resource, and those that configure the provider.
fn requests(case: &Case, round: &Round) -> Vec<Value> {
    let type_name = case.type_name();
    let concerns_case = |call: &&Value| call["type"] == type_name.as_str() || call["rpc"] == CONFIGURE;
    let calls = round.preview.calls.iter().chain(&round.run.calls);
    calls.filter(concerns_case).map(request).collect()
}

/// Asserts that two logs of the fixture have calls to each of `rpcs` about the type or function `name`, and the same
/// ones. Applies and actions must also agree in number and order. This compares what no [`Case`] can express.
#[track_caller]
pub fn assert_same_requests(name: &str, rpcs: &[&str], tofu: &[Value], pulumi: &[Value]) {
    for rpc in rpcs {
        let is_compared = |call: &&Value| call["type"] == name && call["rpc"] == *rpc;
        let [mut tofu, mut pulumi] =
            [tofu, pulumi].map(|log| log.iter().filter(is_compared).map(request).collect::<Vec<_>>());
        known::withdraw_deferral(&mut tofu);
        known::withdraw_deferral(&mut pulumi);
        assert!(!tofu.is_empty(), "OpenTofu sent no {rpc} for {name}");
        if let Some(difference) = difference(&tofu, &pulumi, &[APPLY, "InvokeAction"]) {
            panic!("for {name}, {difference}");
        }
    }
}
