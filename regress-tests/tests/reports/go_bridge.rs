//! The same tests on the Go bridge, and the check of the verdict that each one records.
//!
//! One case that fails would stop a stack that many share. So on the Go bridge each test runs in a process of its own,
//! where the shared runs hold only that test's cases.

use std::env;
use std::process::Command;
use std::sync::OnceLock;

use regress_tests::{Bridge, Output, Running};
use serde::{Deserialize, Serialize};

use crate::support::{Case, Project, Scene};

/// Set in the process of a test that is to run on the Go bridge.
const SWITCH: &str = "REPORT_ON_GO_BRIDGE";
/// Starts the line on which that process gives its test's verdict.
const VERDICT_LINE: &str = "Recorded verdict: ";
/// How many tests the long run has under way.
const AT_ONCE: usize = 4;

static OWN_CASES: OnceLock<Vec<Case>> = OnceLock::new();

/// How the Go bridge fares in a test. Assertions under [`is_causeway`] do not count.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Verdict<Text = &'static str> {
    Passes,
    /// It has the `fault`, and the test's failure says `evidence`. A failure for any other reason is a wrong verdict.
    Fails {
        fault: Text,
        evidence: Text,
    },
    /// The test rests on something that only Causeway has, so its failure would prove nothing.
    NotComparable {
        reason: Text,
    },
}

/// Records a test's verdict, and which `cases` of the shared runs it reads. Every test begins with this.
pub fn on_go_bridge(cases: impl IntoIterator<Item = Case>, verdict: Verdict) {
    if is_causeway() {
        return;
    }
    println!("\n{VERDICT_LINE}{}", serde_json::to_string(&verdict).unwrap());
    if let Verdict::NotComparable { reason } = verdict {
        panic!("this test cannot run on the Go bridge: {reason}");
    }
    let is_alone = OWN_CASES.set(cases.into_iter().collect()).is_ok();
    assert!(is_alone, "with {SWITCH} set, run one test at a time");
}

/// Guards an assertion about Causeway's own flags, wording or stored state, which no other bridge can be held to.
pub fn is_causeway() -> bool {
    env::var_os(SWITCH).is_none()
}

/// Asserts an update with this detailed diff. The Go bridge gives the engine none, and is held only to the update.
#[track_caller]
pub fn assert_updates(scene: &Scene, name: &str, diff: &[(&str, &str)]) {
    scene.assert_op(name, "update");
    if is_causeway() {
        scene.assert_diff(name, diff);
    }
}

/// The bridge under test.
pub fn bridge() -> Bridge {
    if is_causeway() { Bridge::Causeway } else { Bridge::Go }
}

/// A project that one test has to itself.
pub fn own_project(cases: Vec<Case>) -> Project {
    Project::on(bridge(), cases)
}

/// A project for the `cases` of many tests. On the Go bridge it has only those of the test that is running.
pub fn shared_project(cases: Vec<Case>) -> Project {
    own_project(OWN_CASES.get().cloned().unwrap_or(cases))
}

#[test]
#[ignore = "runs each test in a stack of its own, which takes minutes"]
fn long_run_on_the_go_bridge() {
    let (mut passes, mut fails, mut not_comparable) = (0, 0, 0);
    let mut wrong = Vec::new();
    let tests = report_tests();
    for (test, output) in tests.iter().zip(tests.chunks(AT_ONCE).flat_map(run_on_go_bridge)) {
        let verdict = recorded_verdict(&output).unwrap_or_else(|| panic!("{test} records no verdict: {output}"));
        if !is_borne_out(&verdict, output.status.success(), &output.stderr) {
            println!("{test} wrongly records {verdict:?}. See {output}");
            wrong.push(test);
            continue;
        }
        match verdict {
            Verdict::Passes => {
                passes += 1;
                println!("{test}: passes");
            }
            Verdict::Fails { fault, .. } => {
                fails += 1;
                println!("{test}: fails: {fault}");
            }
            Verdict::NotComparable { reason } => {
                not_comparable += 1;
                println!("{test}: not comparable: {reason}");
            }
        }
    }
    assert!(wrong.is_empty(), "these verdicts are wrong: {wrong:?}");

    let tally = format!("The Go bridge fails {fails} and passes {passes}. Not comparable: {not_comparable}.");
    println!("{tally}");
    let manual = include_str!("../../../docs/testing.md");
    assert!(manual.contains(&tally), "docs/testing.md has another tally");
}

fn run_on_go_bridge(tests: &[String]) -> Vec<Output> {
    let start = |test: &String| Running::start(this_program().args([test, "--exact", "--nocapture"]).env(SWITCH, "1"));
    let running: Vec<_> = tests.iter().map(start).collect();
    running.into_iter().map(Running::wait).collect()
}

fn this_program() -> Command {
    Command::new(env::current_exe().unwrap())
}

/// The names of all the tests but those of this file.
fn report_tests() -> Vec<String> {
    let list = Output::of(this_program().arg("--list")).success().stdout;
    let names = list.lines().filter_map(|line| line.strip_suffix(": test"));
    let reports = names.filter(|name| !name.starts_with("go_bridge::"));
    reports.map(String::from).collect()
}

fn recorded_verdict(output: &Output) -> Option<Verdict<String>> {
    let json = output.stdout.lines().find_map(|line| line.strip_prefix(VERDICT_LINE))?;
    Some(serde_json::from_str(json).unwrap())
}

fn is_borne_out(verdict: &Verdict<impl AsRef<str>>, passed: bool, failure: &str) -> bool {
    match verdict {
        Verdict::Passes => passed,
        Verdict::Fails { evidence, .. } => !passed && failure.contains(evidence.as_ref()),
        Verdict::NotComparable { .. } => true,
    }
}

#[test]
fn a_verdict_holds_only_with_its_evidence() {
    let fails = Verdict::Fails {
        fault: "it rounds",
        evidence: "365600",
    };
    assert!(is_borne_out(&fails, false, "left: 2961068737224365600"));
    assert!(!is_borne_out(&fails, false, "unknown flag: --exact"));
    assert!(!is_borne_out(&fails, true, ""));
    assert!(!is_borne_out(
        &Verdict::<&str>::Passes,
        false,
        "left: 2961068737224365600"
    ));
}
