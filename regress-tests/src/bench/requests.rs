//! The measures that drive a plugin over gRPC.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::tempdir;

use super::alone::Alone;
use super::figures::{Row, Side};
use super::session::{Session, sandbox, urn};
use super::{AWS, Bench, Subject, camel_cased, timed};
use crate::plugin::encode;
use crate::{Fixture, Moto, Sandbox};

const BRIDGES: [Side; 2] = [Side::Causeway, Side::Go];
const FIREWALL: &str = "fixture:index/firewall:Firewall";

fn sandbox_with(subject: Subject, home: &Path) -> Sandbox {
    let sandbox = sandbox(home);
    sandbox.put_published(subject.name, subject.version);
    sandbox
}

/// Starts a plugin and takes it to its first resource. Returns it with the seconds that this took.
fn reach(bench: &Bench, side: Side, subject: Subject, home: &Path) -> (Session, f64) {
    let (sandbox, program) = (sandbox_with(subject, home), bench.plugin(side));
    timed(|| {
        let session = Session::of(sandbox, &program, subject);
        session.reach(subject);
        session
    })
}

pub(super) fn launch(bench: &mut Bench, subject: Subject) {
    let (name, is_aws) = (subject.name, subject.name == AWS.name);
    let goal = if subject.settings.is_some() { "plan" } else { "check" };
    let warm = Row::time(format!("{name}: launch to first {goal}, schema cached")).headline(is_aws);
    let cold = Row::time(format!("{name}: launch to first {goal}, nothing cached")).headline(is_aws);
    let own = Row::memory(format!("{name}: peak memory of the bridge, schema cached")).headline(is_aws);
    let both = Row::memory(format!("{name}: peak memory of bridge and provider, schema cached")).headline(is_aws);
    let own_cold = Row::memory(format!("{name}: peak memory of the bridge, nothing cached"));
    let both_cold = Row::memory(format!("{name}: peak memory of bridge and provider, nothing cached"));
    let (home, alone) = (tempdir().unwrap(), Alone::prepare(subject));
    // This fills Causeway's cache, and the system's.
    bench
        .chosen(&BRIDGES)
        .into_iter()
        .for_each(|side| drop(reach(bench, side, subject, home.path())));
    bench.by_turns(&[Side::Causeway, Side::Go, Side::Floor], |bench, side| {
        if side == Side::Floor {
            let (seconds, peak) = alone.reach();
            bench.record(&warm, side, seconds);
            return bench.record(&both, side, peak);
        }
        let costs = |home: &Path| {
            let (session, seconds) = reach(bench, side, subject, home);
            let (own, both) = session.peaks();
            [seconds, own, both]
        };
        let cached = costs(home.path());
        // The Go bridge has no cache, so all its starts are alike.
        let uncached = if side == Side::Go {
            cached
        } else {
            costs(tempdir().unwrap().path())
        };
        let rows = [&warm, &own, &both, &cold, &own_cold, &both_cold];
        rows.into_iter()
            .zip(cached.into_iter().chain(uncached))
            .for_each(|(row, cost)| bench.record(row, side, cost));
    });
}

pub(super) fn four_instances(bench: &mut Bench, subject: Subject) {
    let wait = Row::time(format!(
        "{}: four instances at once, launch to first plans, schema cached",
        subject.name
    ));
    let own = Row::memory(format!("{}: four instances, sum of the bridges' peaks", subject.name));
    let both = Row::memory(format!(
        "{}: four instances, sum of the bridges' and providers' peaks",
        subject.name
    ));
    let home = tempdir().unwrap();
    drop(reach(bench, Side::Causeway, subject, home.path()));
    bench.by_turns(&BRIDGES, |bench, side| {
        let (sessions, seconds) = timed(|| {
            std::thread::scope(|scope| {
                let started = [(); 4].map(|()| scope.spawn(|| reach(bench, side, subject, home.path()).0));
                started.map(|thread| thread.join().unwrap())
            })
        });
        let peaks = sessions.each_ref().map(Session::peaks);
        bench.record(&wait, side, seconds);
        bench.record(&own, side, peaks.iter().map(|peaks| peaks.0).sum());
        bench.record(&both, side, peaks.iter().map(|peaks| peaks.1).sum());
    });
}

/// What `--integers` adds to GetSchema, in a package as `causeway add` makes it.
pub(super) fn learn_integers(bench: &mut Bench, subject: Subject) {
    let (name, source) = (subject.name, format!("hashicorp/{}", subject.name));
    let first = Row::time(format!("{name}: what `--integers` adds to the first GetSchema"));
    let later = Row::time(format!("{name}: GetSchema with `--integers`, once they are cached"));
    bench.by_turns(&[Side::Causeway], |bench, side| {
        let home = tempdir().unwrap();
        let [without, asking, cached] = [false, true, true].map(|has_integers| {
            let (sandbox, keys) = (
                sandbox_with(subject, home.path()),
                json!({"shareTypes": true, "integers": has_integers}),
            );
            let session = Session::with_keys(sandbox, &bench.plugin(side), &source, subject.version, keys);
            let (schema, seconds) = timed(|| session.schema());
            assert_eq!(schema.contains(r#""type":"integer""#), has_integers);
            seconds
        });
        bench.record(&first, side, asking - without);
        bench.record(&later, side, cached);
    });
}

pub(super) fn get_schema(bench: &mut Bench, subject: Subject) {
    let wait = Row::time(format!("{}: GetSchema", subject.name)).headline(subject.name == AWS.name);
    let own = Row::memory(format!("{}: peak memory of the bridge in GetSchema", subject.name));
    let home = tempdir().unwrap();
    bench.by_turns(&BRIDGES, |bench, side| {
        let session = Session::of(sandbox_with(subject, home.path()), &bench.plugin(side), subject);
        let (schema, seconds) = timed(|| session.schema());
        assert!(schema.contains(subject.token));
        bench.record(&wait, side, seconds);
        bench.record(&own, side, session.peaks().0);
    });
}

/// What a preview does for each resource that has not changed.
///
/// Causeway turns off the tracing of the provider's SDK. If `is_quiet`, that is done for the Go bridge too.
pub(super) fn check_and_diff(bench: &mut Bench, is_quiet: bool) {
    const REPEATS: u32 = 192;
    let label = "aws: the bridge's CPU for one Check and Diff of an SQS queue";
    let row = if is_quiet {
        Row::time(format!("{label}, both with `TF_LOG_SDK=off`"))
    } else {
        Row::time(label).headline(true)
    };
    let crowded = Row::time(format!("{}, 16 at a time", row.label));
    let (moto, home, urn) = (Moto::start(), tempdir().unwrap(), urn(AWS.token, "jobs"));
    let tags = json!({"team": "platform", "tier": "gold"});
    let queue = json!({"QueueName": "jobs", "Attributes": {"MaximumMessageSize": "2048"}, "tags": tags});
    moto.call("sqs", "create_queue", queue);
    // The provider takes an ID of this form only. Its calls go to moto all the same.
    let id = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs";
    let inputs = encode(&json!({"name": "jobs", "maxMessageSize": 2048, "tags": tags}));
    let prepare = |side| {
        let mut sandbox = sandbox_with(AWS, home.path());
        sandbox.set_env("AWS_ENDPOINT_URL", moto.url());
        if is_quiet {
            sandbox.set_env("TF_LOG_SDK", "off");
        }
        let session = Session::of(sandbox, &bench.plugin(side), AWS);
        session.configure(AWS.name, &camel_cased(AWS.settings.unwrap()));
        // A create would wait half a minute for the queue to settle.
        let stored = session.import(&urn, id, inputs.clone());
        (side, (session, stored))
    };
    let sessions: BTreeMap<_, _> = bench.chosen(&BRIDGES).into_iter().map(prepare).collect();
    bench.by_turns(&BRIDGES, |bench, side| {
        let (session, stored) = &sessions[&side];
        let repeat = |times| {
            for _ in 0..times {
                let checked = session.check(&urn, inputs.clone(), Some(stored));
                assert!(!session.diff(&urn, stored, checked), "{side:?} finds a change");
            }
        };
        for (row, at_once) in [(&row, 1), (&crowded, 16)] {
            let seconds = session.cpu_during(|| {
                std::thread::scope(|scope| (0..at_once).for_each(|_| drop(scope.spawn(|| repeat(REPEATS / at_once)))));
            });
            bench.record(row, side, seconds / f64::from(REPEATS));
        }
    });
}

fn firewall(bench: &Bench, side: Side, home: &Path) -> Session {
    let optional = |kind| json!({"type": kind, "optional": true});
    let spec = json!({"sdk": "raw6", "resources": {"fixture_firewall": {
        "attributes": {"id": {"type": "string", "computed": true, "use_state_for_unknown": true}},
        "blocks": {"rule": {"nesting": "set", "attributes": {"port": optional("number"), "source": optional("string")}}},
    }}});
    let mut sandbox = sandbox(home);
    sandbox.set_env("FIXTURE_DIR", "");
    sandbox.put_fixture("1.0.0", &spec);
    let session = Session::open(sandbox, &bench.plugin(side), Fixture::SOURCE, "1.0.0");
    session.configure("fixture", &json!({}));
    session
}

fn rules(count: usize) -> Value {
    let rule = |port: usize| json!({"port": port, "source": format!("10.0.{}.{}", port / 256, port % 256)});
    json!({"rules": (0..count).map(rule).collect::<Value>()})
}

/// One block of a set changes. The Go bridge's time grows as the square, so it gets the smaller set only.
pub(super) fn large_set(bench: &mut Bench) {
    let (home, urn) = (tempdir().unwrap(), urn(FIREWALL, "edge"));
    for (count, name, sides) in [(1_000, "1,000", &BRIDGES[..]), (10_000, "10,000", &[Side::Causeway])] {
        let row =
            Row::time(format!("fixture: the bridge's CPU to diff a set of {name} blocks")).headline(sides.len() > 1);
        let mut changed = rules(count);
        changed["rules"][count / 3]["source"] = json!("anywhere");
        let prepare = |side| {
            let session = firewall(bench, side, home.path());
            let stored = session.create(&urn, encode(&rules(count)), false);
            (side, (session, stored))
        };
        let sessions: BTreeMap<_, _> = bench.chosen(sides).into_iter().map(prepare).collect();
        bench.by_turns(sides, |bench, side| {
            let (session, stored) = &sessions[&side];
            let seconds = session.cpu_during(|| assert!(session.diff(&urn, stored, encode(&changed))));
            bench.record(&row, side, seconds);
        });
    }
}

/// Checks and diffs, each pair on a resource of its own.
pub(super) fn many_operations(bench: &mut Bench) {
    let (home, inputs) = (tempdir().unwrap(), encode(&rules(2)));
    bench.by_turns(&[Side::Causeway], |bench, side| {
        let session = firewall(bench, side, home.path());
        let stored = session.create(&urn(FIREWALL, "first"), inputs.clone(), false);
        for (operations, name) in [
            (0..1_000, "1,000"),
            (1_000..10_000, "10,000"),
            (10_000..100_000, "100,000"),
        ] {
            for urn in operations.step_by(2).map(|index| urn(FIREWALL, &index.to_string())) {
                let checked = session.check(&urn, inputs.clone(), Some(&stored));
                assert!(!session.diff(&urn, &stored, checked));
            }
            let row = Row::memory(format!("fixture: peak memory of the bridge after {name} operations"));
            bench.record(&row, side, session.peaks().0);
        }
    });
}
