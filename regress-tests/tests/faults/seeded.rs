//! Deployments interrupted at random points. After each, `up` and `destroy` must converge and leak nothing.
//!
//! `CAUSEWAY_SEED=7 cargo test --test faults long_run -- --ignored --nocapture` runs 200 from that seed. A seed fixes
//! a deployment's programs and its fault; what else is under way when the fault strikes is up to the scheduler.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use regress_tests::{Deployment, Fixture, Process, Signal, Stack, State, eventually};
use serde_json::{Value, json};

use crate::{assert_providers_end, fault, live, servers, stack, text};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blow {
    ProviderError,
    CtrlC,
    PluginTerminated,
    ProviderPanic,
    ProviderKilled,
    PluginKilled,
    EverythingKilled,
}

use Blow::*;

/// Consecutive seeds take these in turn, so that a short batch has them all.
const BLOWS: [Blow; 7] = [
    ProviderError,
    CtrlC,
    PluginTerminated,
    ProviderPanic,
    ProviderKilled,
    PluginKilled,
    EverythingKilled,
];

/// A program: each server's size, and its zone, a change of which replaces it.
type Wanted = BTreeMap<&'static str, (u64, u8)>;

#[derive(Debug, Default)]
struct Tally {
    deployments: usize,
    /// Those that the blow made fail; it may also come too late to matter.
    failed: usize,
    /// Objects that the state did not record, each reported as an unknown outcome.
    reported_leaks: usize,
}

#[test]
fn a_short_batch_converges() {
    run(0, BLOWS.len() as u64);
}

#[test]
#[ignore = "interrupts 200 deployments, which takes many minutes"]
fn long_run_converges() {
    run(
        std::env::var("CAUSEWAY_SEED").map_or(1000, |seed| seed.parse().unwrap()),
        200,
    );
}

fn run(first_seed: u64, count: u64) {
    let tallies = &Mutex::new(BTreeMap::<Blow, Tally>::new());
    thread::scope(|scope| {
        for (parity, sdk) in [(0, "sdkv2"), (1, "framework")] {
            scope.spawn(move || {
                let stack = stack(sdk);
                for seed in (first_seed..first_seed + count).filter(|seed| seed % 2 == parity) {
                    let blow = BLOWS[seed as usize % BLOWS.len()];
                    eprintln!("seed {seed}: {blow:?} on {sdk}");
                    let (failed, reported_leaks) = round(&stack, &mut Rng::with_seed(seed), blow);
                    let mut tallies = tallies.lock().unwrap();
                    let tally = tallies.entry(blow).or_default();
                    tally.deployments += 1;
                    tally.failed += usize::from(failed);
                    tally.reported_leaks += reported_leaks;
                }
            });
        }
    });
    tallies
        .lock()
        .unwrap()
        .iter()
        .for_each(|(blow, tally)| eprintln!("{blow:?}: {tally:?}"));
}

/// Returns whether the interrupted deployment failed, and how many objects it left unrecorded.
fn round(stack: &Stack, rng: &mut Rng, blow: Blow) -> (bool, usize) {
    let (before, wanted, (target, on)) = loop {
        let [before, wanted] = [(); 2].map(|()| random_program(rng));
        if let Some(point) = rng.choice(points(&before, &wanted)) {
            break (before, wanted, point);
        }
    };
    write_program(stack, &before, rng);
    stack.up();
    write_program(stack, &wanted, rng);

    let up = interrupt(stack, rng, blow, target, on);
    stack.fixture().set_faults(json!([]));
    assert_providers_end(stack);
    if blow == EverythingKilled {
        // The file backend writes this beside the checkpoint, and not atomically. It does as well without it.
        let _ = fs_err::remove_file(stack.folder("state").join(".pulumi/stacks/test/dev.json.attrs"));
        stack.pulumi(&["cancel"]).success(); // Frees the stack's lock.
    }

    let (mut state, mut leaks) = (stack.export(), 0);
    let applies = stack
        .fixture()
        .take_calls()
        .into_iter()
        .filter(|call| call["action"] == "create");
    let begun: BTreeSet<_> = applies.map(|call| text(&call["planned"]["label"])).collect();
    for (key, object) in stack.fixture().cloud() {
        if !resources(&state).any(|resource| resource["id"] == object["id"]) {
            let name = text(&object["label"]);
            assert!(
                begun.contains(&name) && is_reported(blow, &name, &up, &state),
                "{key} ({name}) leaked: {}",
                *up
            );
            // As the user would, having read that.
            stack.fixture().remove(&key);
            leaks += 1;
        }
    }
    if state.0["deployment"]
        .as_object_mut()
        .unwrap()
        .remove("pending_operations")
        .is_some()
    {
        stack.import(&state);
    }

    stack.up();
    let settings = |object: &Value| {
        (
            text(&object["label"]),
            object["cpu_count"].as_u64(),
            text(&object["zone"]),
        )
    };
    let mut found: Vec<_> = stack.fixture().cloud().values().map(settings).collect();
    found.sort();
    let expected = wanted
        .iter()
        .map(|(name, (size, zone))| (name.to_string(), Some(*size), format!("zone-{zone}")));
    assert_eq!(found, expected.collect::<Vec<_>>(), "after {}", *up);
    stack.destroy();
    assert_eq!(live(stack), [""; 0], "after {}", *up);
    (!up.status.success(), leaks)
}

fn random_program(rng: &mut Rng) -> Wanted {
    let mut wanted = Wanted::from(NAMES.map(|name| (name, (rng.u64(1..=3), rng.u8(..2)))));
    wanted.retain(|_, _| rng.u8(..4) > 0);
    wanted
}

/// The provider's operations that the move between two programs is sure to reach. Applies count twice.
fn points(before: &Wanted, wanted: &Wanted) -> Vec<(&'static str, &'static str)> {
    let operations = |name| match (before.get(name), wanted.get(name)) {
        (None, Some(_)) => &["validate", "plan", "create", "create"][..],
        (Some(_), None) => &["upgrade", "delete", "delete"],
        (Some(old), Some(new)) if old.1 != new.1 => &["plan", "create", "create", "delete", "delete"],
        (Some(old), Some(new)) if old != new => &["upgrade", "plan", "update", "update"],
        _ => &[],
    };
    NAMES
        .into_iter()
        .flat_map(|name| operations(name).iter().map(move |&on| (name, on)))
        .collect()
}

fn write_program(stack: &Stack, wanted: &Wanted, rng: &mut Rng) {
    let properties = |(&name, (size, zone))| (name, json!({"cpuCount": size, "zone": format!("zone-{zone}")}));
    let mut program = servers(
        wanted
            .iter()
            .map(|(name, &settings)| properties((name, settings)))
            .collect(),
    );
    for (index, name) in wanted.keys().enumerate() {
        let earlier: Value = wanted
            .keys()
            .take(index)
            .filter(|_| rng.u8(..4) == 0)
            .map(|it| format!("${{{it}}}"))
            .collect();
        program["resources"][name]["options"] = json!({"dependsOn": earlier, "deleteBeforeReplace": rng.bool()});
    }
    stack.program(program);
}

/// Runs `up`, and deals the blow when the provider reaches the operation `on` of `target`, or shortly after.
fn interrupt(stack: &Stack, rng: &mut Rng, blow: Blow, target: &str, on: &str) -> Deployment {
    let (after, gate) = (rng.bool(), format!("gate-{}", rng.u64(..)));
    let mut what = match blow {
        ProviderError => json!({"error": "bad luck"}),
        ProviderPanic => json!({"panic": "bad luck"}),
        CtrlC | PluginTerminated if rng.bool() => json!({"block": true}),
        _ => json!({"wait_for": gate}),
    };
    what["after"] = json!(after);
    // Slow applies, so that the blow finds others half done.
    let slow =
        ["create", "update", "delete"].map(|on| json!({"on": on, "after": rng.bool(), "sleep_ms": rng.u64(..60)}));
    let delay = Duration::from_millis(rng.u64(..60));
    let fixture = stack.fixture();
    fixture.take_calls();
    fixture.take_fired();
    what["mark"] = json!("blow");
    fixture.set_faults([fault(on, target, what)].into_iter().chain(slow).collect());

    thread::scope(|scope| {
        let up = scope.spawn(|| stack.deploy(&["up", "--skip-preview"]));
        let struck = || fixture.fired().into_iter().find(|line| line["mark"] == "blow");
        eventually("the fault begins", || struck().is_some() || up.is_finished());
        let Some(line) = struck() else {
            panic!("{on} of {target} was never reached: {}", *up.join().unwrap())
        };
        if !matches!(blow, ProviderError | ProviderPanic) {
            let provider = Fixture::process(&line).unwrap();
            let plugin = provider.parent().unwrap();
            let engine = plugin.parent().unwrap();
            let (victims, signal): (Vec<Process>, _) = match blow {
                CtrlC => (vec![engine], Signal::INT),
                PluginTerminated => (vec![plugin], Signal::TERM),
                ProviderKilled => (vec![provider], Signal::KILL),
                PluginKilled => (vec![plugin], Signal::KILL),
                _ => ([vec![engine], engine.children()].concat(), Signal::KILL),
            };
            // Half of the time the held call goes on first, and the blow falls wherever the deployment has got to.
            if rng.bool() {
                fixture.release(&gate);
            }
            thread::sleep(delay);
            victims.iter().for_each(|victim| victim.signal(signal));
            fixture.release(&gate);
        }
        up.join().unwrap()
    })
}

/// Whether the user was told that the create of `name` may have made something.
fn is_reported(blow: Blow, name: &str, up: &Deployment, state: &State) -> bool {
    let errors = || {
        up.diagnostics
            .iter()
            .filter(|each| each.name == name && each.severity == "error")
    };
    let pending = state.0["deployment"]["pending_operations"]
        .as_array()
        .into_iter()
        .flatten();
    let is_pending = pending
        .into_iter()
        .any(|operation| operation["resource"]["inputs"]["label"] == name);
    match blow {
        ProviderError | CtrlC | PluginTerminated => false,
        ProviderPanic | ProviderKilled => errors().any(|each| each.message.contains("outcome is unknown")),
        PluginKilled => is_pending || errors().next().is_some(),
        EverythingKilled => is_pending,
    }
}

fn resources(state: &State) -> impl Iterator<Item = &Value> {
    state.0["deployment"]["resources"].as_array().into_iter().flatten()
}
