//! Running an action by hand. Nothing is stored.

use std::pin::pin;

use anyhow::{Result, bail};

use super::{
    stack::RevealedStack,
    typed::{TypedInput, read_inputs, with_type},
};
use crate::{
    host::{Sdk, say},
    pulumi::Urn,
    server::Signals,
    session::Session,
    spec::Category,
    steps::{ActionStep, take_action},
};

/// Runs the action in the first of the project's `packages` that has it.
pub(crate) async fn run(
    wanted: &str,
    arguments: &[TypedInput<'_>],
    packages: Vec<Sdk>,
    stack: &RevealedStack,
) -> Result<()> {
    let work = async |session: &Session, _: &Sdk, token: &str| until_interrupted(session, token, arguments).await;
    with_type(Category::Action, wanted, packages, stack, work).await
}

/// On a signal the provider is asked to stop, and gets to say how far it came.
async fn until_interrupted(session: &Session, token: &str, arguments: &[TypedInput<'_>]) -> Result<()> {
    let mut signals = Signals::new()?;
    let mut invoked = pin!(invoke(session, token, arguments));
    tokio::select! {
        result = &mut invoked => return result,
        () = signals.next() => say("Stopping the action. Interrupt again to end it by force."),
    }
    session.cancelled.cancel();
    let stopped = async { tokio::join!(invoked, session.package.provider.stop()).0 };
    tokio::select! {
        result = stopped => result,
        () = signals.next() => bail!("interrupted; a part of the action may be done"),
    }
}

async fn invoke(session: &Session, token: &str, arguments: &[TypedInput<'_>]) -> Result<()> {
    let mapped = session.package.action(token).map_err(|error| session.explain(error))?;
    let arguments = read_inputs(arguments, &mapped.shape, "")?;
    let mut report = session.report(&Urn::default(), mapped.shape.clone());
    report.register(&arguments);
    let mut result = take_action(session, &mapped, &arguments, ActionStep::Validate, &mut report).await;
    if result.is_ok() {
        result = take_action(session, &mapped, &arguments, ActionStep::Run(None), &mut report).await;
    }
    Ok(report.finish(result).await?)
}
