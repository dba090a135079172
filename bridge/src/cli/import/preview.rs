//! What `pulumi preview` makes of the project's program.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;

use crate::{
    cli::pulumi::{Outcome, Stack},
    pulumi::{STACK_TYPE, Urn},
    steps::Difference,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Preview {
    pub(super) steps: Vec<Step>,
    diagnostics: Vec<Diagnostic>,
    change_summary: BTreeMap<String, usize>,
    #[serde(skip)]
    pub(super) is_success: bool,
    #[serde(skip)]
    messages: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Step {
    pub(super) op: String,
    pub(super) urn: Urn,
    diff_reasons: Vec<String>,
    replace_reasons: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostic {
    message: String,
    severity: String,
}

impl Preview {
    pub(super) fn run(stack: &Stack) -> Result<Preview> {
        let Outcome {
            printed,
            messages,
            is_success,
        } = stack.outcome(&["preview", "--json", "--non-interactive", "--color=never"])?;
        Ok(Preview {
            is_success,
            messages,
            ..printed.unwrap_or_default()
        })
    }

    /// Whether the program runs, and declares no resource.
    pub(super) fn is_blank(&self) -> bool {
        let is_idle = |step: &Step| step.op == "delete" || step.urn.token() == STACK_TYPE;
        self.is_success
            && self.steps.iter().all(is_idle)
            && self.change_summary.get("same").is_none_or(|same| *same < 2)
    }

    pub(super) fn errors(&self) -> impl Iterator<Item = &str> {
        let errors = self
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == "error");
        let others = self.messages.lines().filter(|line| !line.starts_with("warning:"));
        errors.map(|diagnostic| diagnostic.message.trim()).chain(others)
    }
}

impl Step {
    pub(super) fn difference(&self) -> Option<Difference> {
        // An update that only stores has one reason, which is empty.
        let named = |reasons: &[String]| reasons.iter().filter(|reason| !reason.is_empty()).cloned().collect();
        match self.op.as_str() {
            "update" => Some(Difference::Update(named(&self.diff_reasons))),
            "replace" => Some(Difference::Replace(named(&self.replace_reasons))),
            _ => None,
        }
    }
}
