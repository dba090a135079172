//! Cross-tests: a provider must not be able to tell Causeway from OpenTofu.
//!
//! Each [`Case`] runs under both, against the recording fixture provider, and the two logs are compared.

mod case;
mod compare;
mod generate;
mod known;
mod order;
mod requests;
mod shape;
mod under_pulumi;
mod under_tofu;

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use crate::{Bridge, Output};
use case::{Batch, Phase};
pub use case::{Case, Step, parse, written};
pub use compare::assert_same_requests;
use compare::{Life, Outcome};
pub use generate::generate;

/// The outcome of [`run`].
#[derive(Debug, Default)]
pub struct Report {
    /// How many cases OpenTofu ran to their end, and so were compared.
    pub compared: usize,
    /// The cases that OpenTofu itself refused, which prove nothing.
    pub invalid: Vec<Finding>,
    /// The first difference in each case that has one.
    pub disagreements: Vec<Finding>,
    /// The cases that were compared only up to a step that rightly left the clients with different objects.
    pub parted: Vec<String>,
    /// The known differences whose example ran, and agreed without them.
    pub needless: Vec<&'static str>,
}

/// Something wrong with one case.
#[derive(Debug, Clone)]
pub struct Finding {
    pub case: Case,
    /// Such as `step 2` or `the refresh after step 1`.
    pub when: String,
    pub what: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, case) = (&self.case.name, serde_json::to_string(&self.case).unwrap());
        writeln!(
            f,
            "{name}, in {}: {}\n  To paste in a case file: {name}: {case}",
            self.when,
            self.what.trim_end()
        )
    }
}

impl Finding {
    fn new(case: &Case, phase: Phase, step: usize, what: String) -> Self {
        let when = match phase {
            Phase::Refresh => format!("the refresh after step {}", step + 1),
            Phase::Deploy => format!("step {}", step + 1),
            Phase::Destroy => "the destroy".into(),
        };
        Self {
            case: case.clone(),
            when,
            what,
        }
    }
}

/// Runs those of `cases` that are meant for `sdk` under OpenTofu, and under Pulumi with `bridge`.
pub fn run(cases: &[Case], sdk: &str, bridge: Bridge) -> Report {
    let mut report = Report::default();
    for (refresh, identities) in [(false, false), (true, false), (false, true), (true, true)] {
        let belongs = |case: &&Case| case.refresh == refresh && case.sdks.iter().any(|name| name == sdk);
        let cases = cases
            .iter()
            .filter(belongs)
            .filter(|case| case.has_identity() == identities)
            .collect();
        let batch = Batch {
            sdk,
            refresh,
            identities,
            cases,
        };
        let mut cases = batch.cases.clone();
        let tofu = without_failures(&mut cases, &mut report.invalid, |cases| under_tofu::run(&batch, cases));
        report.compared += cases.len();
        let pulumi = without_failures(&mut cases, &mut report.disagreements, |cases| {
            under_pulumi::run(&batch, cases, bridge, &tofu)
        });
        for case in cases {
            let life = Life {
                batch: &batch,
                case,
                tofu: &tofu,
                pulumi: &pulumi,
            };
            match life.compare(known::DIFFERENCES) {
                Outcome::Agrees => {}
                Outcome::Parts => report.parted.push(case.name.clone()),
                Outcome::Disagrees(finding) => report.disagreements.push(*finding),
            }
            report.needless.extend(life.needless(known::DIFFERENCES));
        }
    }
    report
}

/// What one client did in one phase.
#[derive(Default)]
struct Round {
    /// `tofu plan` or `pulumi preview`. A refresh and a destroy have none.
    preview: Command,
    /// The command that changes the state.
    run: Command,
    /// Each case's object in OpenTofu's state afterwards.
    stored: BTreeMap<String, StoredObject>,
}

/// What one command did.
#[derive(Default)]
struct Command {
    /// The provider's log.
    calls: Vec<Value>,
    /// In a deployment, each case's action in OpenTofu's plan, or its steps in the engine.
    steps: BTreeMap<String, Vec<String>>,
}

impl Command {
    fn steps(&self, case: &Case) -> &[String] {
        self.steps.get(&case.name).map_or(&[], Vec::as_slice)
    }

    /// The step that sums up the others; empty if there are none.
    fn action(&self, case: &Case) -> &str {
        let steps = self.steps(case);
        let replace = steps.iter().find(|step| *step == "replace");
        replace.or(steps.last()).map_or("", String::as_str)
    }
}

/// An object as OpenTofu stores it.
#[derive(PartialEq)]
struct StoredObject {
    version: u64,
    attributes: Value,
}

/// The cases that made a command fail.
type Failures = Vec<Finding>;

/// One failing resource stops a whole command, so the run starts again without it.
fn without_failures(
    cases: &mut Vec<&Case>,
    findings: &mut Vec<Finding>,
    run: impl Fn(&[&Case]) -> Result<Vec<Round>, Failures>,
) -> Vec<Round> {
    while !cases.is_empty() {
        match run(cases) {
            Ok(rounds) => return rounds,
            Err(failures) => {
                cases.retain(|case| failures.iter().all(|failure| failure.case.name != case.name));
                findings.extend(failures);
            }
        }
    }
    Vec::new()
}

/// The cases that have an error. If none has, the fault is not a case's, and the run cannot go on.
fn failures(
    cases: &[&Case],
    error_of: impl Fn(&Case) -> Option<String>,
    phase: Phase,
    step: usize,
    output: &Output,
) -> Failures {
    let failure = |case: &&Case| Some(Finding::new(case, phase, step, format!("failed: {}", error_of(case)?)));
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(!failures.is_empty(), "{output}");
    failures
}
