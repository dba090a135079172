//! `causeway state untaint`.

use anyhow::{Result, bail};
use causeway_shim::{Step, Value};

use super::pulumi::{Stack, ensure_settled};
use crate::{
    error::suggestion,
    mapping::RECORD,
    moving::deployment,
    record::{Status, VERSION},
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
    ensure_settled(&before)?;
    let mut state = before.clone();
    let mut report = String::new();
    let resources = state.get("deployment").get("resources").elements();
    let found = arguments
        .resources
        .iter()
        .map(|wanted| find(resources, wanted))
        .collect::<Result<Vec<_>>>()?;
    for index in found {
        let resource = [key("deployment"), key("resources"), Step::Index(index)];
        report += &format!("Untainted {}\n", state.at(&resource).map_or("", urn));
        for (within, name) in [(vec![], "initErrors"), (vec![key("outputs"), key(RECORD)], "status")] {
            if let Some(Value::Object(members)) = state.at_mut(&[&resource[..], &within].concat()) {
                members.remove(name);
            }
        }
    }
    arguments.stack.change_state(&before, &state)?;
    Ok(report)
}

/// The index of the one tainted resource that `wanted` names.
fn find(resources: &[Value], wanted: &str) -> Result<usize> {
    let name = |resource| deployment::name(urn(resource));
    // One that is marked for deletion has been replaced already.
    let live = resources
        .iter()
        .enumerate()
        .filter(|(_, resource)| *resource.get("delete") != Value::Bool(true));
    let named: Vec<_> = live
        .filter(|(_, resource)| urn(resource) == wanted || name(resource) == wanted)
        .collect();
    let tainted = Status::Tainted.name().map(Value::from).unwrap_or_default();
    match named[..] {
        [] => bail!(
            "the stack has no resource `{wanted}`{}",
            suggestion(wanted, resources.iter().map(name))
        ),
        [(_, resource)] if matches!(record(resource).get("version"), Value::Number(n) if n.to_f64() > VERSION) => {
            bail!("the state of `{wanted}` was written by a newer Causeway; upgrade this command")
        }
        [(index, resource)] if *record(resource).get("status") == tainted => Ok(index),
        [_] => bail!("`{wanted}` is not tainted; nothing was changed"),
        _ => {
            let urns: Vec<_> = named.iter().map(|(_, resource)| urn(resource)).collect();
            bail!(
                "several resources are named `{wanted}`; give one of their URNs:\n{}",
                urns.join("\n")
            )
        }
    }
}

fn record(resource: &Value) -> &Value {
    resource.get("outputs").get(RECORD)
}

fn urn(resource: &Value) -> &str {
    if let Value::String(urn) = resource.get("urn") {
        urn
    } else {
        ""
    }
}

fn key(name: &str) -> Step {
    Step::Key(name.to_owned())
}
