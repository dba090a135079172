//! `causeway state untaint`.

use anyhow::{Result, bail};

use super::pulumi::{Stack, ensure_settled};
use crate::{
    pulumi::StackResource,
    state::record::{self, UntaintError},
    text::suggestion,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The resources, by their names in the program or by their URNs
    #[arg(required = true, value_name = "NAME_OR_URN")]
    resources: Vec<String>,
    #[command(flatten)]
    stack: Stack,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let before = arguments.stack.export()?;
    ensure_settled(&before.state)?;
    let mut state = before.state.clone();
    let mut report = String::new();
    for wanted in &arguments.resources {
        let position = find(before.state.resources(), wanted)?;
        let mut resource = before.state.resources()[position].clone();
        match record::untaint(&mut resource.outputs) {
            Ok(()) => resource.init_errors.clear(),
            Err(UntaintError::NewerRecord) => {
                bail!("the state of `{wanted}` was written by a newer Causeway; upgrade this command")
            }
            Err(UntaintError::NotTainted) => bail!("`{wanted}` is not tainted; nothing was changed"),
        }
        report += &format!("Untainted {}\n", resource.urn);
        state.deployment.resources[position] = resource;
    }
    arguments.stack.change_state(&before, &state)?;
    Ok(report)
}

/// The position of the one resource that `wanted` names.
fn find(resources: &[StackResource], wanted: &str) -> Result<usize> {
    // One that is marked for deletion has been replaced already.
    let is_named = |it: &StackResource| !it.delete && (it.urn.as_str() == wanted || it.urn.name() == wanted);
    let named: Vec<_> = (0..resources.len()).filter(|at| is_named(&resources[*at])).collect();
    match named[..] {
        [only] => Ok(only),
        [] => bail!(
            "the stack has no resource `{wanted}`{}",
            suggestion(wanted, resources.iter().map(|it| it.urn.name()))
        ),
        _ => {
            let urns: Vec<_> = named.iter().map(|at| resources[*at].urn.as_str()).collect();
            bail!(
                "several resources are named `{wanted}`; give one of their URNs:\n{}",
                urns.join("\n")
            )
        }
    }
}
