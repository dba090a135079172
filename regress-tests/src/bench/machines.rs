//! The first start of a pinned provider on a new machine, as in CI.

use std::path::Path;

use fs_err as fs;
use serde_json::Value;

use super::figures::{Row, Side};
use super::session::{Session, sandbox};
use super::{AWS, Bench, TEN_AWS_TYPES, timed, with_go_defaults};
use crate::registry::platform;
use crate::{Bridge, Output, Stack};

const SOURCE: &str = "hashicorp/aws";

/// A machine with Causeway's plugin and empty caches. A mirror offers it the provider.
fn machine(bench: &Bench) -> Stack {
    // A stack on Causeway would get the tests' own build.
    let mut stack = Stack::on(Bridge::Go);
    with_go_defaults(&mut stack);
    bench.causeway(&stack, &["install"]);
    stack.put_published(AWS.name, AWS.version);
    stack.move_providers_to_a_mirror();
    stack
}

fn copy(from: &Path, machine: &Stack, folder: &str) {
    Output::of(
        machine
            .command("cp")
            .arg("-R")
            .arg(from.join("."))
            .arg(machine.folder(folder)),
    )
    .success();
}

/// The seconds to the first plan, and the memory of bridge and provider, in a job with variables of its own.
fn costs(bench: &Bench, side: Side, machine: &Stack, hashes: &[String]) -> [f64; 2] {
    // What has just been copied would be written out during the measure.
    Output::of(&mut machine.command("sync")).success();
    let mut sandbox = sandbox(&machine.folder("pulumi-home"));
    sandbox.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", machine.provider_cache());
    for (name, value) in [
        ("CI", "true"),
        ("GITHUB_RUN_ATTEMPT", "1"),
        ("RUNNER_TOOL_CACHE", "/opt"),
    ] {
        sandbox.set_env(name, value);
    }
    let (session, seconds) = timed(|| {
        let session = Session::pinned(sandbox, &bench.plugin(side), SOURCE, AWS.version, hashes);
        session.reach(AWS);
        session
    });
    [seconds, session.peaks().1]
}

pub(super) fn first_plan(bench: &mut Bench) {
    let rows = |when: &str| {
        [
            Row::time(format!("aws: launch to first plan {when}")),
            Row::memory(format!("aws: peak memory of bridge and provider {when}")),
        ]
    };
    let installed = rows("on a new machine, after `pulumi install`");
    let restored = rows("on a new machine, with restored caches");
    let origin = machine(bench);
    bench.causeway(&origin, &["add", SOURCE, AWS.version, TEN_AWS_TYPES]);
    let receipt = format!("registry.opentofu.org/{SOURCE}/{}/{}.hashes", AWS.version, platform());
    let receipt: Value = serde_json::from_slice(&fs::read(origin.provider_cache().join(receipt)).unwrap()).unwrap();
    let hashes: Vec<String> = serde_json::from_value(receipt["release"].clone()).unwrap();

    bench.by_turns(&[Side::Causeway, Side::Go], |bench, side| {
        let restoring = machine(bench);
        copy(&origin.provider_cache(), &restoring, "providers");
        copy(
            &origin.folder("pulumi-home/causeway"),
            &restoring,
            "pulumi-home/causeway",
        );
        let hashes = if side == Side::Go { &[] } else { &hashes[..] };
        let from_caches = costs(bench, side, &restoring, hashes);
        drop(restoring);
        // The Go bridge keeps nothing but the provider, so all its starts are alike.
        let mut after_install = from_caches;
        if side == Side::Causeway {
            let installing = machine(bench);
            copy(&origin.folder("project"), &installing, "project");
            installing.pulumi(&["install"]).success();
            after_install = costs(bench, side, &installing, hashes);
        }
        let samples = after_install.into_iter().chain(from_caches);
        for (row, sample) in installed.iter().chain(&restored).zip(samples) {
            bench.record(row, side, sample);
        }
    });
}
