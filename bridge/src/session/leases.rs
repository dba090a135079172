//! The ephemeral resources that a run has opened. Pulumi does not say when one is no longer needed, so each is
//! renewed until the run ends.

use std::time::{Duration, SystemTime};

use causeway_shim::Lease;
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::report::Report;
use crate::error::Fault;

/// A provider that always names a time in the past must not keep us both busy.
const MIN_WAIT: Duration = Duration::from_millis(100);

/// How long one close may hold up the next. The engine gives us only seconds for all.
const MAX_TURN: Duration = Duration::from_millis(250);

/// How long a close waits for a renewal that is under way, whose private bytes it should have.
const MAX_LAST_RENEWAL: Duration = Duration::from_secs(1);

/// In the order of opening, what tells the task of each resource that the run has ended.
#[derive(Default)]
pub(crate) struct Leases(Mutex<Vec<watch::Sender<bool>>>);

impl Leases {
    /// Keeps one open. `report` knows the secrets that the provider could quote about it.
    pub(crate) fn keep(&self, mut lease: Lease, name: &str, mut report: Report) {
        let (end, mut ended) = watch::channel(false);
        let name = name.to_owned();
        self.0.lock().push(end);
        let tell = async move |report: &mut Report, result: causeway_shim::Result<()>, failed: &str| {
            if let Err(error) = result {
                let reasons = report.one_line(error);
                report.warn(Fault::new(format!(
                    "the ephemeral resource `{name}` {failed}: {reasons}"
                )));
            }
            report.flush().await;
        };
        tokio::spawn(async move {
            while let Some(due) = lease.renew_at() {
                let wait = due.duration_since(SystemTime::now()).unwrap_or_default().max(MIN_WAIT);
                if timeout(wait, ended.wait_for(|ended| *ended)).await.is_ok() {
                    break;
                }
                let overdue = async {
                    _ = ended.wait_for(|ended| *ended).await;
                    sleep(MAX_LAST_RENEWAL).await;
                };
                let renewed = tokio::select! {
                    renewed = lease.renew(&mut report.warnings) => renewed,
                    () = overdue => break,
                };
                tell(
                    &mut report,
                    renewed,
                    "could not be renewed, and may expire before the run ends",
                )
                .await;
            }
            _ = ended.wait_for(|ended| *ended).await;
            let closed = lease.close(&mut report.warnings).await;
            tell(
                &mut report,
                closed,
                "could not be closed, so what it gave may still be valid",
            )
            .await;
        });
    }

    /// Closes all, the newest first, since it may rest on an older one.
    pub(crate) async fn close(&self) {
        let all = self.0.lock().clone();
        for end in all.iter().rev() {
            end.send_replace(true);
            _ = timeout(MAX_TURN, end.closed()).await;
        }
        for end in all {
            end.closed().await;
        }
    }
}
