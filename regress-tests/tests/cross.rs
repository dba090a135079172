//! A provider cannot tell Causeway from OpenTofu. `docs/testing.md` says how to run and add cases.

use std::env;

use regress_tests::Bridge;
use regress_tests::cross::{self, Case, Finding, Report};

#[test]
fn written_on_sdkv2() {
    written("sdkv2");
}

#[test]
fn written_on_framework() {
    written("framework");
}

#[test]
fn written_on_raw_protocol_5() {
    written("raw5");
}

#[test]
fn written_on_raw_protocol_6() {
    written("raw6");
}

#[test]
#[ignore = "slow"]
fn written_on_framework_protocol_5() {
    written("framework5");
}

#[test]
#[ignore = "slow"]
fn written_identities_on_sdkv2() {
    run_written("sdkv2", true);
}

#[test]
#[ignore = "slow"]
fn written_identities_on_framework() {
    run_written("framework", true);
}

#[test]
fn generated_small_batch() {
    // Each of these seeds meets a known difference in an unusual way.
    let unusual = [210, 214, 336, 373, 517, 533, 759, 769, 875, 916, 1017, 1027];
    let (compared, disagreements) = generated((0..35).chain(unusual));
    assert_none("disagree", &disagreements);
    assert!(
        compared >= 42,
        "OpenTofu accepted only {compared} of 47 generated cases"
    );
}

#[test]
#[ignore = "compares 1,000 cases, which takes minutes"]
fn generated_long_run() {
    let mut seed = env::var("CROSS_SEED").map_or(0, |seed| seed.parse().expect("CROSS_SEED is a number"));
    let (mut total, mut disagreements) = (0, Vec::new());
    while total < 1000 {
        let (compared, found) = generated(seed..seed + 200);
        assert!(
            compared >= 150,
            "OpenTofu accepted only {compared} of 200 generated cases"
        );
        found.iter().for_each(|finding| println!("Disagrees: {finding}"));
        disagreements.extend(found);
        (total, seed) = (total + compared, seed + 200);
        println!("{total} cases compared, {} disagree", disagreements.len());
    }
    assert_none("disagree", &disagreements);
}

/// The Go bridge sends a list block that was left out as null, where OpenTofu sends an empty list.
#[test]
fn a_real_difference_is_found() {
    let yaml = "
        omitted_block:
          schema: {blocks: {rule: {nesting: list, attributes: {port: {optional}}}}}
          steps: [{}]";
    let report = cross::run(&cross::parse(yaml).unwrap(), "framework", Bridge::Go);
    let [finding] = report.disagreements.as_slice() else {
        panic!("{report:?}")
    };
    let expected = "ValidateResourceConfig.config.rule differs\n  OpenTofu: []\n  Pulumi:   null";
    assert!(
        finding.to_string().starts_with("omitted_block, in step 1: ") && finding.what.contains(expected),
        "{finding}"
    );
}

fn written(sdk: &str) {
    run_written(sdk, false);
}

fn run_written(sdk: &str, identities: bool) {
    let mut cases = cross::written();
    assert!(cases.len() >= 150, "only {} cases were read", cases.len());
    if let Ok(part) = env::var("CROSS_CASE") {
        cases.retain(|case| case.name.contains(&part));
        assert!(!cases.is_empty(), "no case's name contains {part}");
    }
    cases.retain(|case| case.has_identity() == identities);
    let report = cross::run(&cases, sdk, Bridge::Causeway);
    print_parted(&report);
    assert_none("fail under OpenTofu", &report.invalid);
    assert_none("disagree", &report.disagreements);
    assert!(
        report.needless.is_empty(),
        "the examples of these known differences agree without them: {:?}. Remove each, or name a case that needs it",
        report.needless
    );
    assert!(
        report.compared > 0 || env::var_os("CROSS_CASE").is_some(),
        "no case is meant for {sdk}"
    );
}

/// How many of these seeds' cases were compared, and the disagreements. A few trip an SDK up under OpenTofu itself.
fn generated(seeds: impl Iterator<Item = u64>) -> (usize, Vec<Finding>) {
    let cases: &[Case] = &seeds.map(cross::generate).collect::<Vec<_>>();
    let reports = std::thread::scope(|scope| {
        let runs = ["sdkv2", "framework", "raw6"].map(|sdk| scope.spawn(|| cross::run(cases, sdk, Bridge::Causeway)));
        runs.map(|run| run.join().unwrap())
    });
    reports.iter().for_each(print_parted);
    for finding in reports.iter().flat_map(|report| &report.invalid) {
        println!("Left out, as it fails under OpenTofu: {finding}");
    }
    (
        reports.iter().map(|report| report.compared).sum(),
        reports.into_iter().flat_map(|r| r.disagreements).collect(),
    )
}

fn print_parted(report: &Report) {
    for name in &report.parted {
        println!("Compared only until `up` rightly took another action: {name}");
    }
}

#[track_caller]
fn assert_none(verb: &str, findings: &[Finding]) {
    let listed: Vec<_> = findings.iter().map(Finding::to_string).collect();
    assert!(
        findings.is_empty(),
        "{} cases {verb}:\n\n{}",
        findings.len(),
        listed.join("\n")
    );
}
