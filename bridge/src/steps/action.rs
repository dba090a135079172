//! Running an action, for its resource or by hand.

use std::time::Duration;

use causeway_shim::Value;

use crate::{
    error::{Error, Result},
    pulumi::Property,
    session::{DeployedAssets, MappedAction, Report, Session},
    values::{Digits, to_config},
};

/// How far to take an action.
#[derive(Clone, Copy)]
pub(crate) enum ActionStep {
    Validate,
    Plan,
    /// Plan it and then invoke it, within any time limit.
    Run(Option<Duration>),
}

/// `arguments` have their write-only values, and no triggers.
pub(crate) async fn take_action(
    session: &Session,
    mapped: &MappedAction<'_>,
    arguments: &Property,
    step: ActionStep,
    report: &mut Report,
) -> Result<()> {
    let MappedAction { action, shape, .. } = mapped;
    let config = to_config(arguments, shape, Some(mapped.name), &Digits::default())?;
    let deployed = DeployedAssets::default();
    let _files = session.assets.lend(arguments, shape, &deployed, report).await?;
    match step {
        ActionStep::Validate => Ok(action.validate(config, &mut report.warnings).await?),
        ActionStep::Plan => Ok(action.plan(config, &mut report.warnings).await?),
        ActionStep::Run(limit) => {
            action.plan(config.clone(), &mut report.warnings).await?;
            if session.cancelled.is_cancelled() {
                return Err(Error::new("cancelled before the action began"));
            }
            let invoked = invoke(session, mapped, config, report);
            let result = tokio::time::timeout(limit.unwrap_or(Duration::MAX), invoked).await;
            let late = "the action did not end within its `customTimeouts`, and was stopped; a part of it may be done";
            result.unwrap_or_else(|_| Err(Error::new(late)))
        }
    }
}

async fn invoke(session: &Session, mapped: &MappedAction<'_>, config: Value, report: &mut Report) -> Result<()> {
    let followed = async {
        let mut invocation = mapped.action.invoke(config).await?;
        while let Some(progress) = invocation.next_progress(&mut report.warnings).await? {
            report.show_progress(&progress).await;
        }
        Ok(())
    };
    let cancelled = "the action was cancelled; a part of it may be done";
    followed.await.map_err(|error| match error {
        // A provider that is stopped may drop its last event.
        causeway_shim::Error::Call { .. } if session.cancelled.is_cancelled() => Error::new(cancelled),
        causeway_shim::Error::Exited { .. } | causeway_shim::Error::Call { .. } => {
            Error::from(error).with_hint("the provider gave no answer, so look whether the action was done")
        }
        _ if session.cancelled.is_cancelled() => Error::from(error).with_hint(cancelled),
        _ => error.into(),
    })
}
