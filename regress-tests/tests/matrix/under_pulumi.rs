//! Runs a plan under Pulumi with Causeway, and records what happens.

use regress_tests::{Deployment, State};
use serde_json::{Value, json};

use crate::case::Twins;
use crate::cloud::Objects;
use crate::plan::{Plan, Stage, TRIGGER};
use crate::project::Project;
use crate::resource::Resource;
use crate::route::{Cause, Twist};

/// Most of a call is spent waiting.
const PARALLEL: &str = "--parallel=64";

/// One `pulumi up`, and how it left things.
pub struct Up {
    pub deployment: Deployment,
    pub state: State,
    /// In the order of the plan's cells.
    pub objects: Vec<Objects>,
}

/// All that happened on a route.
pub struct History {
    pub set_up: Up,
    /// The run that replaces.
    pub change: Up,
    /// The next run, if the change left its deletes for later.
    pub retry: Option<Up>,
    /// A last preview. It refreshes, so that it also finds an object that only the state has.
    pub preview: Deployment,
}

impl History {
    pub fn last_up(&self) -> &Up {
        self.retry.as_ref().unwrap_or(&self.change)
    }
}

pub fn run(plan: &Plan) -> History {
    let run = Run {
        plan,
        project: Project::new(plan.types()),
    };
    run.write_program(Stage::Before, plan.breaker(false));
    let set_up = run.observe(run.up(&[]).success());

    let flags = run.prepare_change(&set_up.state);
    run.write_program(Stage::After, plan.breaker(true));
    let change = run.observe(run.up(&flags));

    let retry = plan.breaker(false).map(|mended| {
        run.write_program(Stage::After, Some(mended));
        run.observe(run.up(&[]))
    });
    let preview = run.project.stack.deploy(&["preview", "--refresh", PARALLEL]);
    History {
        set_up,
        change,
        retry,
        preview,
    }
}

struct Run<'a> {
    plan: &'a Plan,
    project: Project,
}

impl Run<'_> {
    /// Does what the route needs besides the new program, and returns the flags for `pulumi up`.
    fn prepare_change(&self, state: &State) -> Vec<String> {
        let stack = &self.project.stack;
        if self.plan.route.twist == Twist::NewRelease {
            for provider in &self.project.providers {
                self.project.add_package(*provider, provider.next_version);
            }
        }
        let subjects = self.plan.subjects(Stage::Before);
        let urn = |subject: &Resource| state.resource(&subject.name)["urn"].as_str().unwrap();
        match self.plan.route.cause {
            Cause::Flag => {
                return subjects
                    .iter()
                    .map(|subject| format!("--replace={}", urn(subject)))
                    .collect();
            }
            Cause::Rename => {
                // A failed create ends an ordinary run before its deletes. This run goes on, for the sake of the
                // other cells, and so has to be kept from deleting the old resource.
                let colliding = self.plan.cells.iter().filter(|cell| cell.case.twins == Twins::Collide);
                return colliding
                    .map(|cell| format!("--exclude={}", urn(&cell.before.resources[0])))
                    .collect();
            }
            Cause::StateTaint => {
                let mut args = vec!["state", "taint", "--yes"];
                args.extend(subjects.iter().map(|subject| urn(subject)));
                stack.pulumi(&args).success();
            }
            Cause::RecordTaint => {
                let mut state = state.clone();
                for subject in subjects {
                    state.resource_mut(&subject.name)["outputs"]["__causeway"]["status"] = json!("tainted");
                }
                stack.import(&state);
            }
            Cause::Input | Cause::Dependency | Cause::ReplaceOnChanges | Cause::ReplaceWith | Cause::Shift => {}
        }
        Vec::new()
    }

    fn write_program(&self, stage: Stage, breaker: Option<Resource>) {
        let mut resources = json!({});
        for support in self.plan.supports(stage) {
            resources[&support.name] = support.for_pulumi();
        }
        let subjects = self.plan.subjects(stage);
        for subject in &subjects {
            resources[&subject.name] = subject.for_pulumi();
            resources[&subject.name]["options"] = self.options(stage, subject);
        }
        if self.has_new_provider(stage) {
            for provider in &self.project.providers {
                resources[format!("explicit_{}", provider.name)] = self.project.explicit_provider(provider.name);
            }
        }
        if let Some(breaker) = breaker {
            resources[&breaker.name] = breaker.for_pulumi();
            // The engine holds back the deletes of all that a failed resource depended on. It depends on them no
            // longer when it fails, or a cell that collides would have it skipped.
            if stage == Stage::Before {
                let all: Value = subjects.iter().map(|subject| reference(&subject.name)).collect();
                resources[&breaker.name]["options"] = json!({"dependsOn": all});
            }
        }
        self.project.stack.program(json!({"resources": resources}));
    }

    fn options(&self, stage: Stage, subject: &Resource) -> Value {
        let mut options = match self.plan.route.cause {
            Cause::ReplaceOnChanges => json!({"replaceOnChanges": ["*"]}),
            // The YAML host does not order resources by `replaceWith` alone.
            Cause::ReplaceWith => json!({"replaceWith": [reference(TRIGGER)], "dependsOn": [reference(TRIGGER)]}),
            _ => json!({}),
        };
        if self.has_new_provider(stage) {
            options["provider"] = reference(&format!("explicit_{}", subject.provider()));
        }
        options
    }

    fn has_new_provider(&self, stage: Stage) -> bool {
        self.plan.route.twist == Twist::NewProvider && stage == Stage::After
    }

    fn up(&self, flags: &[String]) -> Deployment {
        let mut args = vec!["up", "--skip-preview", "--continue-on-error", PARALLEL];
        args.extend(flags.iter().map(String::as_str));
        self.project.stack.deploy(&args)
    }

    fn observe(&self, deployment: Deployment) -> Up {
        Up {
            deployment,
            state: self.project.stack.stored(),
            objects: self.project.cloud.probe(&self.plan.cells),
        }
    }
}

fn reference(name: &str) -> Value {
    format!("${{{name}}}").into()
}
