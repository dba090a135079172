//! The calls that the engine's steps lead to, in number and order.
//!
//! Each client validates, upgrades and plans as often as its own design has it, so OpenTofu is no measure of those
//! counts. But the engine makes fixed requests for each step, and each request takes fixed calls to the provider.

use serde_json::Value;

use super::case::{Case, Phase};
use super::requests::{APPLY, CONFIGURE, PLAN, READ, UPGRADE, UPGRADE_IDENTITY, VALIDATE, rpc};
use super::{Command, Round};

#[derive(Clone, Copy)]
enum Expected {
    /// These calls, in this order.
    Always(&'static [&'static str]),
    /// All of these or none.
    Perhaps(&'static [&'static str]),
}

use Expected::{Always, Perhaps};

const CHECK: Expected = Always(&[VALIDATE]);
const REFRESH: Expected = Always(&[UPGRADE, READ]);
const DIFF: Expected = Always(&[UPGRADE, PLAN]);

/// Describes how Pulumi's calls about `case` in one round depart from what the engine asked for.
pub(super) fn fault(case: &Case, phase: Phase, step: usize, round: &Round) -> Option<String> {
    let of_deployment = |command: &Command, applies| deployment(command.steps(case), case.has_id(step), applies);
    let (name, expected) = match phase {
        Phase::Deploy => ("up", of_deployment(&round.run, true)),
        // The diff follows only a read that finds a change.
        Phase::Refresh => ("refresh", vec![REFRESH, Perhaps(&[UPGRADE, PLAN])]),
        Phase::Destroy if case.rewrites_id(step) => ("destroy", [vec![REFRESH], delete(false)].concat()),
        Phase::Destroy => ("destroy", delete(false)),
    };
    let in_preview = match phase {
        Phase::Deploy => fault_in("preview", case, &round.preview, &of_deployment(&round.preview, false)),
        Phase::Refresh | Phase::Destroy => None,
    };
    in_preview.or_else(|| fault_in(name, case, &round.run, &expected))
}

/// The calls for the engine's `steps` on one resource, in an `up` that `applies` or else in a preview.
fn deployment(steps: &[String], has_id: bool, applies: bool) -> Vec<Expected> {
    let mut calls = Vec::new();
    if steps.iter().any(|step| step == "refresh") {
        calls.push(REFRESH);
    }
    calls.push(CHECK);
    if steps != ["create"] {
        calls.push(DIFF);
    }
    if steps.iter().any(|step| step == "replace") {
        // That diff plans the new object too, and the engine then checks the inputs afresh.
        calls.extend([Always(&[PLAN]), CHECK]);
    }
    for step in steps {
        match (step.as_str(), applies) {
            ("create" | "create-replacement", false) => calls.push(Always(&[PLAN])),
            ("create" | "create-replacement", true) => calls.push(Always(&[PLAN, APPLY])),
            ("update", false) => calls.push(Always(&[UPGRADE, PLAN])),
            // An update that only stores applies nothing. OpenTofu's log shows which kind this is.
            ("update", true) => calls.extend([Always(&[UPGRADE, PLAN]), Perhaps(&[APPLY])]),
            ("delete-replaced", true) => calls.extend(delete(!has_id)),
            _ => {}
        }
    }
    calls
}

/// A delete `is_guarded` if nothing tells the old object from its successor. The provider decides whether it is planned.
fn delete(is_guarded: bool) -> Vec<Expected> {
    let mut calls = vec![Always(&[UPGRADE])];
    if is_guarded {
        // Both are read, and the successor is planned to see whether it has the old object.
        calls.push(Perhaps(&[UPGRADE, READ, READ, UPGRADE, PLAN]));
    }
    calls.extend([Perhaps(&[PLAN]), Always(&[APPLY])]);
    if is_guarded {
        calls.push(Perhaps(&[READ]));
    }
    calls
}

fn fault_in(name: &str, case: &Case, command: &Command, expected: &[Expected]) -> Option<String> {
    let type_name = case.type_name();
    let is_own = |call: &&Value| call["type"] == type_name.as_str();
    for (position, call) in command.calls.iter().enumerate().filter(|(_, call)| is_own(call)) {
        let configures = |other: &&Value| other["rpc"] == CONFIGURE && other["pid"] == call["pid"];
        let times = command.calls[..position].iter().filter(configures).count();
        if times != 1 {
            return Some(format!(
                "in Pulumi's {name}, the provider was configured {times} times before {}\n",
                rpc(call)
            ));
        }
    }

    let sent: Vec<_> = command.calls.iter().filter(is_own).map(rpc).collect();
    let sent = without_identity_upgrades(&sent);
    (!fits(&sent, expected)).then(|| {
        format!(
            "the calls in Pulumi's {name} do not follow the engine's steps\n  Expected: {}\n  Sent:     {}\n",
            describe(expected),
            sent.join(", ")
        )
    })
}

/// Leaves out the one upgrade of an identity that may follow each upgrade of a state.
fn without_identity_upgrades<'a>(sent: &[&'a str]) -> Vec<&'a str> {
    let follows_upgrade = |position: usize| sent[..position].ends_with(&[UPGRADE]);
    let kept = (0..sent.len()).filter(|&position| sent[position] != UPGRADE_IDENTITY || !follows_upgrade(position));
    kept.map(|position| sent[position]).collect()
}

fn fits(sent: &[&str], expected: &[Expected]) -> bool {
    let Some((first, later)) = expected.split_first() else {
        return sent.is_empty();
    };
    let fits_after = |calls: &[&str]| sent.starts_with(calls) && fits(&sent[calls.len()..], later);
    match first {
        Always(calls) => fits_after(calls),
        Perhaps(calls) => fits_after(calls) || fits(sent, later),
    }
}

fn describe(expected: &[Expected]) -> String {
    let part = |part: &Expected| match part {
        Always(calls) => calls.join(", "),
        Perhaps(calls) => format!("[{}]", calls.join(", ")),
    };
    expected.iter().map(part).collect::<Vec<_>>().join(", ")
}
