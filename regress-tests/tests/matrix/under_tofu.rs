//! Runs a plan under OpenTofu, by the nearest equivalent of its route.

use regress_tests::{Output, Tofu};
use serde_json::json;

use crate::cloud::{Cloud, Objects, Provider};
use crate::plan::{BREAKER, Cell, Plan, Stage, TRIGGER};
use crate::report::{Column, Verdict};
use crate::resource::Resource;
use crate::route::{Cause, Twist};

pub fn run(plan: &Plan) -> Column {
    let mut run = Run::new(plan);
    run.configure(Stage::Before, plan.subjects(Stage::Before), plan.breaker(false));
    run.apply(&[]).success();
    run.check_objects("at first", |cell| cell.before.objects.clone());

    let flags = run.prepare_change();
    let apply = if plan.route.twist == Twist::LateDelete {
        run.configure(Stage::After, plan.subjects(Stage::After), plan.breaker(true));
        run.apply(&flags).fails_with(&format!("with local_file.{BREAKER},"))
    } else {
        run.configure(Stage::After, plan.subjects(Stage::After), None);
        run.apply(&flags)
    };
    run.check_created(&apply);
    let last_apply = if plan.route.twist == Twist::LateDelete {
        run.configure(Stage::After, plan.subjects(Stage::After), plan.breaker(false));
        run.apply(&[])
    } else {
        apply
    };
    run.check_objects("in the end", |cell| cell.after.objects.clone());

    let faults = if last_apply.status.success() {
        Vec::new()
    } else {
        vec![last_apply.stderr]
    };
    Column {
        route: plan.route,
        verdicts: run.verdicts,
        faults,
    }
}

struct Run<'a> {
    plan: &'a Plan,
    providers: Vec<Provider>,
    cloud: Cloud,
    tofu: Tofu,
    /// In the order of the plan's cells.
    verdicts: Vec<Verdict>,
}

impl<'a> Run<'a> {
    fn new(plan: &'a Plan) -> Self {
        let tofu = Tofu::new();
        let providers = Provider::of(&plan.types());
        for provider in &providers {
            tofu.require(&provider.put(&tofu, provider.version), provider.version);
        }
        let verdicts = plan.cells.iter().map(|cell| Verdict::new(cell.case)).collect();
        Self {
            plan,
            providers,
            cloud: Cloud::new(&tofu),
            tofu,
            verdicts,
        }
    }

    /// Does what the route needs besides the new config, and returns the flags for `tofu apply`.
    fn prepare_change(&mut self) -> Vec<String> {
        if self.plan.route.twist == Twist::NewRelease {
            for provider in &self.providers {
                self.tofu
                    .require(&provider.put(&self.tofu, provider.next_version), provider.next_version);
            }
        }
        match self.plan.route.cause {
            Cause::Flag | Cause::ReplaceOnChanges => {
                let subjects = self.plan.subjects(Stage::After);
                return subjects
                    .iter()
                    .map(|subject| format!("-replace={}", subject.address()))
                    .collect();
            }
            Cause::StateTaint | Cause::RecordTaint => self.taint_subjects(),
            // OpenTofu does not order one resource's delete and another's create, so in one run the two would race.
            Cause::Rename | Cause::Shift => {
                self.configure(Stage::Before, Vec::new(), None);
                self.apply(&[]).success();
                self.check_objects("with its resources removed", |_| Objects::default());
            }
            Cause::Input | Cause::Dependency | Cause::ReplaceWith => {}
        }
        Vec::new()
    }

    /// Does what `tofu taint` would, which takes one address at a time.
    fn taint_subjects(&self) {
        let mut state = self.tofu.state();
        for resource in state["resources"].as_array_mut().unwrap() {
            if self
                .plan
                .cells
                .iter()
                .any(|cell| cell.owns(resource["name"].as_str().unwrap()))
            {
                resource["instances"][0]["status"] = json!("tainted");
            }
        }
        self.tofu
            .write("terraform.tfstate", regress_tests::exact::print(&state));
    }

    fn configure(&self, stage: Stage, subjects: Vec<&Resource>, breaker: Option<Resource>) {
        let route = self.plan.route;
        let has_new_provider = route.twist == Twist::NewProvider && stage == Stage::After;
        let mut config = json!({});
        for provider in &self.providers {
            let default = self.cloud.settings(provider.name);
            let mut explicit = default.clone();
            explicit["alias"] = json!("explicit");
            config["provider"][provider.name] = if has_new_provider {
                json!([default, explicit])
            } else {
                default
            };
        }

        let supports = self.plan.supports(stage);
        let supports: Vec<_> = supports.iter().collect();
        for support in &supports {
            config["resource"][&support.type_name][&support.name] = support.for_tofu(&supports);
        }
        for subject in &subjects {
            let mut body = subject.for_tofu(&supports);
            if has_new_provider {
                body["provider"] = json!(format!("{}.explicit", subject.provider()));
            }
            if route.cause == Cause::ReplaceWith {
                body["lifecycle"]["replace_triggered_by"] = json!([format!("local_file.{TRIGGER}")]);
            }
            // OpenTofu has a late delete only where it is told that the objects can coexist.
            if breaker.is_some()
                && self
                    .plan
                    .cells
                    .iter()
                    .any(|cell| cell.can_coexist && cell.owns(&subject.name))
            {
                body["lifecycle"]["create_before_destroy"] = json!(true);
            }
            config["resource"][&subject.type_name][&subject.name] = body;
        }
        if let Some(breaker) = breaker {
            let mut body = breaker.for_tofu(&[]);
            body["depends_on"] = subjects.iter().map(|subject| subject.address()).collect();
            config["resource"][&breaker.type_name][&breaker.name] = body;
        }
        self.tofu.config(config);
    }

    fn apply(&self, flags: &[String]) -> Output {
        // Most of a call is spent waiting.
        let mut args = vec!["apply", "-auto-approve", "-parallelism=64"];
        args.extend(flags.iter().map(String::as_str));
        self.tofu.tofu(&args)
    }

    /// A cell that was only updated would prove nothing.
    fn check_created(&mut self, apply: &Output) {
        for (cell, verdict) in self.plan.cells.iter().zip(&mut self.verdicts) {
            for resource in &cell.after.resources {
                let was_created = apply
                    .stdout
                    .contains(&format!("{}: Creation complete", resource.address()));
                verdict.require(was_created, format!("{} was not created anew", resource.name));
            }
        }
    }

    fn check_objects(&mut self, when: &str, expected: impl Fn(&Cell) -> Objects) {
        let found = self.cloud.probe(&self.plan.cells);
        for (index, cell) in self.plan.cells.iter().enumerate() {
            self.verdicts[index].require_objects(when, &found[index], &expected(cell));
        }
    }
}
