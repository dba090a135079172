//! A stack that runs a list of cases.

use std::ops::{Deref, DerefMut};

use fs_err as fs;
use regress_tests::{Bridge, Stack, exact};
use serde_json::{Value, json};

use super::case::merge;
use super::{Case, Scene};

/// A [`Stack`], whose methods it has, with a package for each SDK that its cases name.
pub struct Project {
    stack: Stack,
    cases: Vec<Case>,
}

impl Project {
    /// An empty stack, with the first release and the first step of each case.
    pub fn new(cases: Vec<Case>) -> Self {
        Self::on(Bridge::Causeway, cases)
    }

    /// The same on the given bridge.
    pub fn on(bridge: Bridge, cases: Vec<Case>) -> Self {
        let stack = Stack::on(bridge);
        let project = Self { stack, cases };
        project.release(0, &[]);
        project.step(0);
        let faults = project.each().flat_map(|(case, sdk)| case.faults_for(sdk));
        project.fixture().set_faults(faults.collect());
        project
    }

    /// Lets the program pass what the package schema forbids, as one in JavaScript or Python can.
    pub fn untyped(mut self) -> Self {
        self.stack.set_env("PULUMI_DEBUG_YAML_DISABLE_TYPE_CHECKING", "true");
        self
    }

    /// Moves every package to a release, counted from 0, with `flags` beside those of the cases.
    pub fn release(&self, release: usize, flags: &[&str]) {
        // The cache has one address for the fixture, so the minor version tells the SDKs apart.
        for (minor, sdk) in ["sdkv2", "framework", "raw6", "framework5"].into_iter().enumerate() {
            let (mut spec, mut all_flags) = (Value::Null, vec![format!("--provider-name={sdk}")]);
            for case in self.cases.iter().filter(|case| case.sdks.contains(&sdk)) {
                merge(&mut spec, case.spec_for(sdk, release));
                all_flags.extend(case.flags_for(sdk));
            }
            all_flags.extend(flags.iter().map(|flag| flag.replace("SDK", sdk)));
            if !spec.is_null() {
                let flags: Vec<_> = all_flags.iter().map(String::as_str).collect();
                self.add_fixture(&format!("{}.{minor}.0", release + 1), &spec, &flags);
            }
        }
    }

    /// Moves the program to a step, counted from 0.
    pub fn step(&self, step: usize) {
        let mut program = json!({});
        self.each()
            .for_each(|(case, sdk)| merge(&mut program, case.program_for(sdk, step)));
        self.program(program);
    }

    /// Applies each case's drift to its live object.
    pub fn drift(&self) {
        for (case, sdk) in self.each() {
            if let Some(change) = case.drift {
                self.fixture().drift(&self.key(&case.name(sdk)), change);
            }
        }
    }

    /// Whether one of the cases has this full name.
    pub fn has(&self, name: &str) -> bool {
        self.each().any(|(case, sdk)| case.name(sdk) == name)
    }

    /// The `TYPE.KEY` of a case's live object.
    pub fn key(&self, name: &str) -> String {
        let key = self
            .fixture()
            .cloud()
            .into_keys()
            .find(|key| key.starts_with(&format!("{name}.")));
        key.unwrap_or_else(|| panic!("{name} has no live object"))
    }

    /// Makes a live object that no stack knows of.
    pub fn put_object(&self, name: &str, key: &str, attributes: Value) {
        let file = self.folder("fixture/cloud").join(format!("{name}.{key}.json"));
        fs::write(file, exact::print(&json!({"version": 0, "attributes": attributes}))).unwrap();
    }

    /// Runs a command that deploys, such as `"up --skip-preview --refresh"`, which may fail.
    pub fn try_run(&self, command: &str) -> Scene {
        self.fixture().take_calls();
        Scene::after(self.deploy(&command.split(' ').collect::<Vec<_>>()), &self.stack)
    }

    /// Runs a command that deploys and must succeed.
    #[track_caller]
    pub fn run(&self, command: &str) -> Scene {
        let scene = self.try_run(command);
        assert!(scene.status.success(), "{scene}");
        scene
    }

    #[track_caller]
    pub fn preview(&self) -> Scene {
        self.run("preview --diff")
    }

    #[track_caller]
    pub fn up(&self) -> Scene {
        self.run("up --skip-preview")
    }

    /// An `up` in which some resources fail, and the rest go on.
    #[track_caller]
    pub fn failing_up(&self) -> Scene {
        let scene = self.try_run("up --skip-preview --continue-on-error");
        assert!(!scene.status.success(), "expected a failure from {scene}");
        scene
    }

    #[track_caller]
    pub fn refresh(&self) -> Scene {
        self.run("refresh --skip-preview")
    }

    #[track_caller]
    pub fn destroy(&self) -> Scene {
        self.run("destroy --skip-preview")
    }

    fn each(&self) -> impl Iterator<Item = (&Case, &'static str)> {
        self.cases
            .iter()
            .flat_map(|case| case.sdks.iter().map(move |sdk| (case, *sdk)))
    }
}

impl Deref for Project {
    type Target = Stack;

    fn deref(&self) -> &Stack {
        &self.stack
    }
}

impl DerefMut for Project {
    fn deref_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }
}

/// The usual sequence of commands, in the order of these fields. All of them succeed.
pub struct Life {
    /// A preview of the first step.
    pub planned: Scene,
    pub created: Scene,
    /// A preview with nothing changed.
    pub settled: Scene,
    /// A refresh after the cases' drift.
    pub refreshed: Scene,
    /// A preview of the second step, on the second release.
    pub proposed: Scene,
    pub changed: Scene,
    /// A preview with nothing changed.
    pub resettled: Scene,
    pub destroyed: Scene,
}

impl Life {
    pub fn of(project: &Project) -> Self {
        let (planned, created, settled) = (project.preview(), project.up(), project.preview());
        project.drift();
        let refreshed = project.refresh();
        if project.cases.iter().any(|case| case.has_release(1)) {
            project.release(1, &[]);
        }
        project.step(1);
        let (proposed, changed, resettled) = (project.preview(), project.up(), project.preview());
        Self {
            planned,
            created,
            settled,
            refreshed,
            proposed,
            changed,
            resettled,
            destroyed: project.destroy(),
        }
    }

    pub fn scenes(&self) -> [&Scene; 8] {
        let Self {
            planned,
            created,
            settled,
            refreshed,
            proposed,
            changed,
            resettled,
            destroyed,
        } = self;
        [
            planned, created, settled, refreshed, proposed, changed, resettled, destroyed,
        ]
    }

    /// Asserts that a resource showed no change in either preview that follows an `up`.
    #[track_caller]
    pub fn assert_settles(&self, name: &str) {
        self.settled.assert_op(name, "same");
        self.resettled.assert_op(name, "same");
    }
}
