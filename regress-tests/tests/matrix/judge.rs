//! Holds what happened under Pulumi to the plan.

use std::fmt::Write;

use regress_tests::{Deployment, Diagnostic, State};
use serde_json::Value;

use crate::case::Twins;
use crate::plan::{BREAKER, Cell, Plan};
use crate::report::{Column, Verdict};
use crate::route::{Cause, Route};
use crate::under_pulumi::{History, Up};

pub fn judge(plan: &Plan, history: &History) -> Column {
    let verdict = |(index, cell)| {
        Trial {
            route: plan.route,
            history,
            cell,
            index,
        }
        .verdict()
    };
    let verdicts = plan.cells.iter().enumerate().map(verdict).collect();
    Column {
        route: plan.route,
        verdicts,
        faults: faults_of_runs(plan, history),
    }
}

fn faults_of_runs(plan: &Plan, history: &History) -> Vec<String> {
    let mut faults = Vec::new();
    for up in [&history.set_up, &history.change].into_iter().chain(&history.retry) {
        let run = &up.deployment;
        if run.status.success() && run.text().contains("error:") {
            faults.push(format!(
                "a run printed an error and succeeded: {:?}",
                run.messages("error")
            ));
        }
        let is_a_cells = |error: &Diagnostic| plan.cells.iter().any(|cell| cell.owns(&error.name));
        let is_expected = |error: &Diagnostic| is_a_cells(error) || error.name == BREAKER;
        if !run.status.success() && !errors(run).any(is_expected) {
            faults.push(format!("a run failed, and no cell did: {}", **run));
        }
        let names = history.set_up.state.names();
        for error in errors(run).filter(|error| !is_expected(error) && names.contains(&error.name)) {
            faults.push(format!("the support {} failed: {}", error.name, error.message));
        }
    }
    if history.retry.is_some() && !errors(&history.change.deployment).any(|error| error.name == BREAKER) {
        faults.push("the resource that was to fail the first run did not".into());
    }
    if !history.preview.status.success() {
        faults.push(format!(
            "the last preview failed: {:?}",
            history.preview.messages("error")
        ));
    }
    faults
}

/// One cell's share of a history.
struct Trial<'a> {
    route: Route,
    history: &'a History,
    cell: &'a Cell,
    /// The cell's place in the plan.
    index: usize,
}

impl Trial<'_> {
    fn verdict(&self) -> Verdict {
        let mut verdict = Verdict::new(self.cell.case);
        verdict.require_objects(
            "at first",
            &self.history.set_up.objects[self.index],
            &self.cell.before.objects,
        );
        let errors = self.errors(&self.history.change);
        match self.route.remedy_for_collision() {
            Some(remedy) if !errors.is_empty() && self.cell.case.twins == Twins::Collide => {
                verdict.collided = true;
                verdict.require(
                    errors.contains(remedy),
                    format!("the error does not mention `{remedy}`"),
                );
                self.check_intact(&mut verdict);
            }
            _ => {
                verdict.require(errors.is_empty(), "it failed");
                self.check_replaced(&mut verdict);
                self.check_order(&mut verdict);
                self.check_settled(&mut verdict);
            }
        }
        if let Some(retry) = &self.history.retry {
            verdict.require(self.errors(retry).is_empty(), "it failed in the second run");
        }
        verdict.evidence = self.evidence();
        verdict
    }

    /// After a collision, the cloud and the state still have the old object.
    fn check_intact(&self, verdict: &mut Verdict) {
        let last = self.history.last_up();
        verdict.require_objects(
            "after the collision",
            &last.objects[self.index],
            &self.cell.before.objects,
        );
        let ids = |state| {
            self.stored(state)
                .iter()
                .map(|resource| &resource["id"])
                .collect::<Vec<_>>()
        };
        verdict.require(
            ids(&last.state) == ids(&self.history.set_up.state),
            "the state has not just the old object",
        );
    }

    fn check_replaced(&self, verdict: &mut Verdict) {
        let last = self.history.last_up();
        verdict.require_objects("in the end", &last.objects[self.index], &self.cell.after.objects);
        let is_stored_once = self.stored(&last.state).len() == self.cell.after.resources.len();
        verdict.require(is_stored_once, "the state has not just the new object");

        // A cell that was only updated would prove nothing.
        let wanted = if self.route.cause == Cause::Rename {
            "create"
        } else {
            "create-replacement"
        };
        for resource in &self.cell.after.resources {
            let ops = self.history.change.deployment.ops(&resource.name);
            verdict.require(ops.contains(&wanted), format!("{} was not created anew", resource.name));
        }
    }

    /// Objects that can coexist are created first.
    fn check_order(&self, verdict: &mut Verdict) {
        let change = &self.history.change;
        let is_deleted_first = |name: &str| change.deployment.ops(name).first() == Some(&"delete-replaced");
        // A tainted object goes first by design, and the engine deletes dependents ahead of a support that does.
        let must_go_first = self.route.cause == Cause::RecordTaint
            || self
                .cell
                .before
                .supports
                .iter()
                .any(|support| is_deleted_first(&support.name));
        if !self.cell.can_coexist || must_go_first {
            return;
        }
        if is_deleted_first(&self.cell.case.name) {
            verdict.require(false, "it was deleted first, though the objects can coexist");
        } else if self.history.retry.is_some() {
            // This shows that the delete was left for later, and that the probe sees an object that is left behind.
            let both = self.cell.before.objects.and(&self.cell.after.objects);
            verdict.require_objects("between the runs", &change.objects[self.index], &both);
        }
    }

    fn check_settled(&self, verdict: &mut Verdict) {
        for resource in &self.cell.after.resources {
            let ops = self.history.preview.ops(&resource.name);
            // The first step is the refresh, which may find new outputs.
            let is_clean = matches!(ops[..], [_, "same"]);
            verdict.require(is_clean, format!("the next preview has {ops:?} for {}", resource.name));
        }
    }

    /// The text of the cell's errors in a run.
    fn errors(&self, up: &Up) -> String {
        let own = errors(&up.deployment).filter(|error| self.cell.owns(&error.name));
        own.map(|error| error.message.as_str()).collect()
    }

    /// The cell's resources in a state, with any that wait to be deleted.
    fn stored<'a>(&self, state: &'a State) -> Vec<&'a Value> {
        let name = |resource: &'a Value| resource["urn"].as_str().unwrap().rsplit("::").next().unwrap();
        let all = state.0["deployment"]["resources"].as_array().unwrap();
        all.iter().filter(|resource| self.cell.owns(name(resource))).collect()
    }

    fn evidence(&self) -> String {
        let mut text = self.describe_state("before", &self.history.set_up.state);
        text += &self.describe_run("up", &self.history.change.deployment);
        if let Some(retry) = &self.history.retry {
            text += &self.describe_run("second up", &retry.deployment);
        }
        text += &self.describe_state("after", &self.history.last_up().state);
        text + &self.describe_run("preview", &self.history.preview)
    }

    fn describe_run(&self, title: &str, run: &Deployment) -> String {
        let steps = run.steps.iter().filter(|step| self.cell.owns(&step.name));
        let steps: Vec<_> = steps
            .map(|step| format!("{} {} {:?}", step.op, step.name, step.diff.keys()))
            .collect();
        let mut text = format!("  {title}: {}\n", steps.join(", ").replace(" []", ""));
        for said in run.diagnostics.iter().filter(|said| self.cell.owns(&said.name)) {
            writeln!(
                text,
                "    {}: {}",
                said.severity,
                said.message.trim().replace('\n', " ")
            )
            .unwrap();
        }
        text
    }

    fn describe_state(&self, title: &str, state: &State) -> String {
        let mut text = String::new();
        for resource in self.stored(state) {
            let mut outputs = resource["outputs"].as_object().cloned().unwrap_or_default();
            outputs.retain(|name, _| !name.starts_with("__"));
            writeln!(text, "  {title}: {} {}", resource["id"], Value::from(outputs)).unwrap();
        }
        text
    }
}

fn errors(run: &Deployment) -> impl Iterator<Item = &Diagnostic> {
    run.diagnostics.iter().filter(|said| said.severity == "error")
}
