//! `causeway state untaint`.

use anyhow::{Result, bail};

use super::pulumi::{Stack, ensure_settled};
use crate::{
    pulumi::StackResource,
    shape::RECORD,
    state::{Status, record},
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
    let found = arguments
        .resources
        .iter()
        .map(|wanted| find(before.state.resources(), wanted));
    let mut state = before.state.clone();
    let mut report = String::new();
    for position in found.collect::<Result<Vec<_>>>()? {
        let resource = &mut state.deployment.resources[position];
        let mut record = resource.outputs.json(RECORD);
        record.as_object_mut().map(|record| record.remove("status"));
        resource.outputs.set_json(RECORD, &record);
        resource.init_errors.clear();
        report += &format!("Untainted {}\n", resource.urn);
    }
    arguments.stack.change_state(&before, &state)?;
    Ok(report)
}

/// The position of the one tainted resource that `wanted` names.
fn find(resources: &[StackResource], wanted: &str) -> Result<usize> {
    // One that is marked for deletion has been replaced already.
    let is_named = |it: &StackResource| !it.delete && (it.urn.as_str() == wanted || it.urn.name() == wanted);
    let named: Vec<_> = (0..resources.len()).filter(|at| is_named(&resources[*at])).collect();
    let position = match named[..] {
        [only] => only,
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
    };
    let record = resources[position].outputs.json(RECORD);
    if record["version"]
        .as_f64()
        .is_some_and(|version| version > record::RECORD_VERSION)
    {
        bail!("the state of `{wanted}` was written by a newer Causeway; upgrade this command");
    }
    if record["status"].as_str() != Status::Tainted.name() {
        bail!("`{wanted}` is not tainted; nothing was changed");
    }
    Ok(position)
}
