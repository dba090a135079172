//! The comparison on made-up logs: each test spoils a life that agrees, as a fault in Causeway would.

use serde_json::{Value, json};

use super::{Life, Outcome, assert_same_requests};
use crate::cross::case::{Batch, Case};
use crate::cross::known::{DIFFERENCES, Difference};
use crate::cross::requests::{APPLY, CONFIGURE, PLAN, READ, UPGRADE, VALIDATE};
use crate::cross::{Command, Round, StoredObject, parse};

const TYPE: &str = "fixture_disk";

/// The rounds of one case under each client.
struct Logs {
    case: Case,
    tofu: Vec<Round>,
    pulumi: Vec<Round>,
}

impl Logs {
    /// The life of the case `disk` in `yaml`, as far as its create of `state`.
    fn created(yaml: &str, state: &Value) -> Self {
        let case = parse(yaml).unwrap().remove(0);
        let planned = [call(VALIDATE), call(PLAN)];
        let applied = [call(VALIDATE), call(PLAN), apply("create")];
        let tofu = vec![round(&["create"], &planned, &applied).storing(state)];
        let pulumi = vec![round(&["create"], &planned, &applied)];
        Self { case, tofu, pulumi }
    }

    /// Adds a step with no change, in which each client loads a state, and OpenTofu then stores another.
    fn same(mut self, tofu_loads: &Value, pulumi_loads: &Value, stored: &Value) -> Self {
        let diff = |state| [call(VALIDATE), load(state), call(PLAN)];
        self.tofu.push(round(&["same"], &diff(tofu_loads), &[]).storing(stored));
        self.pulumi
            .push(round(&["same"], &diff(pulumi_loads), &diff(pulumi_loads)));
        self
    }

    /// Adds a replacement that the engine begins with the create.
    fn replaced(mut self, old: &Value, new: &Value) -> Self {
        let planned = [
            call(VALIDATE),
            load(old),
            call(PLAN),
            call(PLAN),
            call(VALIDATE),
            call(PLAN),
        ];
        let tofu = [load(old), apply("delete"), call(PLAN), apply("create")];
        self.tofu.push(round(&["replace"], &planned, &tofu).storing(new));
        let up = [&planned[..], &[apply("create"), load(old), apply("delete")]].concat();
        self.pulumi.push(round(
            &["create-replacement", "replace", "delete-replaced"],
            &planned,
            &up,
        ));
        self
    }

    fn destroyed(mut self, tofu_loads: &Value, pulumi_loads: &Value) -> Self {
        self.tofu.push(round(&[], &[], &[load(tofu_loads), apply("delete")]));
        self.pulumi
            .push(round(&[], &[], &[load(pulumi_loads), apply("delete")]));
        self
    }

    fn judge<T>(&self, question: impl FnOnce(&Life) -> T) -> T {
        let batch = Batch {
            sdk: "raw6",
            refresh: false,
            identities: false,
            cases: vec![&self.case],
        };
        question(&Life {
            batch: &batch,
            case: &self.case,
            tofu: &self.tofu,
            pulumi: &self.pulumi,
        })
    }

    #[track_caller]
    fn assert_agrees(&self) {
        let outcome = self.judge(|life| life.compare(DIFFERENCES));
        assert!(matches!(outcome, Outcome::Agrees), "{outcome:?}");
    }

    #[track_caller]
    fn assert_disagrees(&self, when: &str, what: &str) {
        match self.judge(|life| life.compare(DIFFERENCES)) {
            Outcome::Disagrees(finding) => assert!(finding.when == when && finding.what.contains(what), "{finding}"),
            other => panic!("{other:?}"),
        }
    }
}

impl Round {
    fn storing(mut self, state: &Value) -> Self {
        self.stored.insert(
            "disk".into(),
            StoredObject {
                version: 0,
                attributes: state.clone(),
            },
        );
        self
    }
}

fn round(steps: &[&str], preview: &[Value], run: &[Value]) -> Round {
    let command = |calls: &[Value]| Command {
        calls: [&[json!({"rpc": CONFIGURE})], calls].concat(),
        steps: [("disk".into(), steps.iter().map(|step| step.to_string()).collect())].into(),
    };
    Round {
        preview: command(preview),
        run: command(run),
        ..Round::default()
    }
}

fn call(rpc: &str) -> Value {
    json!({"rpc": rpc, "type": TYPE, "config": {}})
}

fn apply(action: &str) -> Value {
    json!({"rpc": APPLY, "type": TYPE, "action": action})
}

fn load(state: &Value) -> Value {
    json!({"rpc": UPGRADE, "type": TYPE, "version": 0, "raw_state": state.to_string()})
}

/// A create, a replacement and a destroy.
fn replacement() -> Logs {
    let yaml = "disk: {schema: {attributes: {zone: {required, force_new}}}, steps: [{zone: a}, {zone: b}]}";
    let (old, new) = (json!({"id": "1", "zone": "a"}), json!({"id": "2", "zone": "b"}));
    Logs::created(yaml, &old).replaced(&old, &new).destroyed(&new, &new)
}

#[test]
fn a_replacement_may_create_first() {
    replacement().assert_agrees();
}

#[test]
fn an_apply_sent_twice_is_found() {
    for (round, when) in ["step 1", "step 2", "the destroy"].into_iter().enumerate() {
        let mut logs = replacement();
        let calls = &mut logs.pulumi[round].run.calls;
        calls.push(calls.last().unwrap().clone());
        logs.assert_disagrees(when, "the number or order of requests differs");
    }
}

#[test]
fn calls_out_of_number_or_order_are_found() {
    // The first `up` sent a configure, a validation, a plan and an apply.
    type Spoil = fn(&mut Round);
    let faults: [(Spoil, &str); 7] = [
        (|round| round.run.calls.swap(2, 3), "calls in Pulumi's up"),
        (|round| drop(round.run.calls.remove(1)), "calls in Pulumi's up"),
        (|round| round.run.calls.insert(2, call(PLAN)), "calls in Pulumi's up"),
        (
            |round| round.preview.calls.extend(round.run.calls.pop()),
            "calls in Pulumi's preview",
        ),
        (
            |round| round.run.calls.push(call(READ)),
            "ReadResource was sent only by Pulumi",
        ),
        (|round| round.run.calls.swap(0, 1), "configured 0 times"),
        (
            |round| round.run.calls.insert(0, json!({"rpc": CONFIGURE})),
            "configured 2 times",
        ),
    ];
    for (spoil, what) in faults {
        let mut logs = replacement();
        spoil(&mut logs.pulumi[0]);
        logs.assert_disagrees("step 1", what);
    }
}

#[test]
fn the_applies_of_a_replacement_follow_the_engine() {
    let mut logs = replacement();
    logs.pulumi[1].run.steps.get_mut("disk").unwrap().reverse();
    logs.assert_disagrees("step 2", "the number or order of requests differs");
}

#[test]
fn the_comparison_goes_on_after_a_replacement() {
    let mut logs = replacement();
    logs.pulumi[2].run.calls[1] = load(&json!({"id": "2-2", "zone": "b"}));
    logs.assert_disagrees("the destroy", "raw_state.id differs");
}

/// Two new releases at one version, which leave Pulumi with the first state. The last of them lacks `old`.
fn two_releases(pulumi_loads: &Value) -> Logs {
    let yaml = "
        disk:
          schema: {attributes: {old: {optional}, note: {optional}}}
          steps:
            - {}
            - {$schema: {attributes: {old: {optional}, note: {optional}, new: {optional}}}}
            - {$schema: {attributes: {note: {optional}, new: {optional}}}}";
    let first = json!({"id": "1", "old": null, "note": null});
    let second = json!({"id": "1", "old": null, "note": null, "new": null});
    let third = json!({"id": "1", "note": null, "new": null});
    let logs = Logs::created(yaml, &first).same(&first, &first, &second);
    logs.same(&third, pulumi_loads, &third).destroyed(&third, pulumi_loads)
}

#[test]
fn an_unstored_state_loses_only_what_the_release_lacks() {
    two_releases(&json!({"id": "1", "note": null})).assert_agrees();
    two_releases(&json!({"id": "1"})).assert_disagrees("step 3", "raw_state.note differs");
    two_releases(&json!({"id": "1", "note": null, "old": null})).assert_disagrees("step 3", "raw_state.old differs");
}

#[test]
fn a_difference_that_its_example_does_without_is_needless() {
    let on_disk = |known: &Difference| Difference {
        example: "disk",
        sdk: "raw6",
        ..*known
    };
    let is_tried = |known: &&Difference| ["creates-first", "refresh-plans"].contains(&known.name);
    let known: Vec<_> = DIFFERENCES.iter().filter(is_tried).map(on_disk).collect();
    assert_eq!(replacement().judge(|life| life.needless(&known)), ["refresh-plans"]);
}

#[test]
#[should_panic(expected = "the number or order of requests differs")]
fn an_apply_sent_twice_is_found_outside_a_case() {
    assert_same_requests(TYPE, &[APPLY], &[apply("create")], &[apply("create"), apply("create")]);
}
