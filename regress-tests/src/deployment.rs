//! What a `pulumi preview`, `up`, `refresh`, `destroy` or `import` did, read from the engine's events.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde_json::Value;

use crate::Output;

/// A finished deployment. It has the fields and methods of the command's [`Output`].
#[derive(Debug)]
pub struct Deployment {
    output: Output,
    /// In the order begun, without those of the stack itself and of provider resources.
    pub steps: Vec<Step>,
    /// Without debug messages.
    pub diagnostics: Vec<Diagnostic>,
}

/// One step of the engine on one resource.
#[derive(Debug, Clone)]
pub struct Step {
    /// The resource's name in the program.
    pub name: String,
    /// `same`, `create`, `update`, `delete`, `read` or `import`. A replacement is three steps: `create-replacement`,
    /// `replace` and `delete-replaced`. A refresh gives what it found: `same`, `update` or `delete`.
    pub op: String,
    /// The detailed diff, from property path to `add`, `delete` or `update`, perhaps with `-replace`.
    pub diff: BTreeMap<String, String>,
    /// The resource's outputs after the step, with secrets masked.
    pub outputs: Value,
}

/// A message that the user was shown.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    /// The resource that it concerns, or empty.
    pub name: String,
    /// `info`, `info#err`, `warning` or `error`.
    pub severity: String,
    pub message: String,
}

impl Deployment {
    pub(crate) fn new(output: Output, event_log: &str) -> Self {
        let (mut steps, mut diagnostics) = (Vec::<Step>::new(), Vec::new());
        // An engine that was killed may leave half a line.
        for event in event_log
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        {
            if let Some(step) = Step::parse(&event["resourcePreEvent"]["metadata"]) {
                steps.push(step);
            } else if let Some(done) = Step::parse(&event["resOutputsEvent"]["metadata"]) {
                let begun = |step: &&mut Step| step.name == done.name && (step.op == done.op || step.op == "refresh");
                match steps.iter_mut().rev().find(begun) {
                    Some(step) if step.op == "refresh" => *step = done,
                    Some(step) => step.outputs = done.outputs,
                    None => {}
                }
            } else if let Some(event) = event
                .get("diagnosticEvent")
                .filter(|event| event["severity"] != "debug")
            {
                let (severity, message) = (text(&event["severity"]), text(&event["message"]));
                diagnostics.push(Diagnostic {
                    name: resource_name(event),
                    severity,
                    message,
                });
            }
        }
        Self {
            output,
            steps,
            diagnostics,
        }
    }

    /// Asserts that the deployment succeeded.
    #[track_caller]
    pub fn success(self) -> Self {
        Self {
            output: self.output.success(),
            ..self
        }
    }

    /// Asserts that the deployment failed and printed `expected`.
    #[track_caller]
    pub fn fails_with(self, expected: &str) -> Self {
        Self {
            output: self.output.fails_with(expected),
            ..self
        }
    }

    /// The step that sums up what happened to a resource: its last, or the `replace` of a replacement.
    #[track_caller]
    pub fn step(&self, name: &str) -> &Step {
        let step = self.main_steps().rfind(|step| step.name == name);
        step.unwrap_or_else(|| panic!("no step for {name} in {}", self.output))
    }

    /// The operation of [`step`](Self::step).
    #[track_caller]
    pub fn op(&self, name: &str) -> &str {
        &self.step(name).op
    }

    /// The operations of all of a resource's steps, in order.
    pub fn ops(&self, name: &str) -> Vec<&str> {
        self.steps
            .iter()
            .filter(|step| step.name == name)
            .map(|step| step.op.as_str())
            .collect()
    }

    /// Asserts that exactly these resources changed, with these operations, in any order.
    #[track_caller]
    pub fn assert_changes(&self, expected: &[(&str, &str)]) {
        let changed = self.main_steps().filter(|step| step.op != "same" && step.op != "read");
        let changes: BTreeMap<_, _> = changed.map(|step| (step.name.as_str(), step.op.as_str())).collect();
        assert_eq!(changes, expected.iter().copied().collect(), "{}", self.output);
    }

    /// Asserts that no resource changed.
    #[track_caller]
    pub fn assert_no_changes(&self) {
        self.assert_changes(&[]);
    }

    /// The messages of one severity, such as `warning` or `error`.
    pub fn messages(&self, severity: &str) -> Vec<&str> {
        self.diagnostics
            .iter()
            .filter(|d| d.severity == severity)
            .map(|d| d.message.as_str())
            .collect()
    }

    fn main_steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.steps
            .iter()
            .filter(|step| step.op != "create-replacement" && step.op != "delete-replaced")
    }
}

impl Deref for Deployment {
    type Target = Output;

    fn deref(&self) -> &Output {
        &self.output
    }
}

impl Step {
    fn parse(metadata: &Value) -> Option<Self> {
        if metadata["type"].as_str()?.starts_with("pulumi:") {
            return None;
        }
        let diff = metadata["detailedDiff"].as_object().into_iter().flatten();
        Some(Self {
            name: resource_name(metadata),
            op: text(&metadata["op"]),
            diff: diff
                .map(|(path, change)| (path.clone(), text(&change["diffKind"])))
                .collect(),
            outputs: metadata["new"]["outputs"].clone(),
        })
    }
}

/// The last part of an object's `urn`.
pub(crate) fn resource_name(object: &Value) -> String {
    text(&object["urn"]).rsplit("::").next().unwrap_or_default().into()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
