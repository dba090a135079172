//! Waiting for another process to finish with an asset's file.

use std::time::Duration;

use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use crate::{error::Result, pulumi::ASSET_FOLDER, session::report::Report};

/// The other process keeps the file for the whole of a create or an update, which can be slow.
const MAX_WAIT: Duration = Duration::from_secs(60 * 60);
/// Provider instances that share an asset often wait a moment for each other, which is not worth a word.
const QUIET: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(25);

/// The waits of one request.
pub(super) struct Turn {
    cancels: watch::Receiver<()>,
    since: Option<Instant>,
    limit: Duration,
}

impl Turn {
    pub(super) fn new(cancels: watch::Receiver<()>) -> Turn {
        Turn {
            cancels,
            since: None,
            limit: MAX_WAIT,
        }
    }

    /// Waits until it is time to try again for the asset of `property`, or gives the reason to stop trying.
    pub(super) async fn wait(&mut self, property: &str, report: &Report) -> Result<(), String> {
        let waited = self.since.get_or_insert_with(Instant::now).elapsed();
        if waited >= self.limit {
            return Err(format!(
                "another process has kept this asset's file in {} for an hour; end the other `pulumi` in this \
                 project, or let it finish, and run this again",
                ASSET_FOLDER
            ));
        }
        if waited >= QUIET {
            // The request's own report is shown only at its end. The engine is given each text once.
            let mut notice = report.fork();
            notice.inform(format!(
                "{property}: waiting for another process that is using this asset"
            ));
            notice.flush().await;
        }
        tokio::select! {
            () = sleep(RETRY) => Ok(()),
            _ = self.cancels.changed() => Err("cancelled while waiting for this asset; nothing was changed".into()),
        }
    }
}

#[tokio::test]
async fn a_wait_ends_with_a_remedy() {
    let report = Report::new(Default::default(), &Default::default(), crate::shape::Shape::Dynamic);
    let cancels = watch::Sender::default();
    let mut turn = Turn {
        limit: RETRY,
        ..Turn::new(cancels.subscribe())
    };
    assert_eq!(turn.wait("source", &report).await, Ok(()));
    assert!(
        turn.wait("source", &report)
            .await
            .unwrap_err()
            .contains("end the other `pulumi`")
    );
}
