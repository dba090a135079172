//! The ephemeral resources that a run has opened. Pulumi does not say when one is no longer needed, so each is
//! renewed until the run ends.

use std::time::{Duration, SystemTime};

use causeway_shim::Lease;
use tokio::sync::watch;

use super::report::Report;
use crate::error::Fault;

/// A provider that always names a time in the past must not keep us both busy.
const MIN_WAIT: Duration = Duration::from_millis(100);

/// Says whether the run has ended, to one task for each open resource.
#[derive(Default)]
pub(super) struct Leases(watch::Sender<bool>);

impl Leases {
    /// Keeps one open. `report` knows the secrets that the provider could quote about it.
    pub(super) fn keep(&self, mut lease: Lease, name: &str, mut report: Report) {
        let (mut ended, name) = (self.0.subscribe(), name.to_owned());
        let tell = async move |report: &mut Report, result: causeway_shim::Result<()>, failed: &str| {
            if let Err(error) = result {
                let reasons = report.lines(error.into()).join("; ");
                report.warn(Fault::new(format!("the ephemeral resource `{name}` {failed}: {reasons}")));
            }
            _ = report.finish(Ok(())).await;
        };
        tokio::spawn(async move {
            while let Some(due) = lease.renew_at() {
                let wait = due.duration_since(SystemTime::now()).unwrap_or_default().max(MIN_WAIT);
                if tokio::time::timeout(wait, ended.wait_for(|ended| *ended)).await.is_ok() {
                    break;
                }
                let renewed = lease.renew(&mut report.warnings).await;
                tell(&mut report, renewed, "could not be renewed, and may expire before the run ends").await;
            }
            _ = ended.wait_for(|ended| *ended).await;
            let closed = lease.close(&mut report.warnings).await;
            tell(&mut report, closed, "could not be closed, so what it gave may still be valid").await;
        });
    }

    /// Closes all, and from now on any other as soon as it is opened.
    pub(super) async fn close(&self) {
        self.0.send_replace(true);
        self.0.closed().await;
    }
}
