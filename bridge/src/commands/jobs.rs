//! Many calls to a provider at once, counted on the terminal.

use std::io::{IsTerminal, Write, stderr};

use anyhow::{Result, anyhow};
use tokio::task::JoinSet;

/// Terraform's default.
const PARALLELISM: usize = 10;

/// Runs `jobs`, and returns their results in the same order.
pub(super) async fn run_all<T: Send + 'static>(
    doing: &str,
    jobs: impl ExactSizeIterator<Item = impl Future<Output = T> + Send + 'static>,
) -> Result<Vec<T>> {
    let (total, is_watched) = (jobs.len(), stderr().is_terminal());
    let (mut jobs, mut running, mut results) = (jobs.enumerate(), JoinSet::new(), Vec::new());
    loop {
        for (position, job) in jobs.by_ref().take(PARALLELISM - running.len()) {
            let job = Box::pin(job);
            running.spawn(async move { (position, job.await) });
        }
        if is_watched {
            let line = format!("{doing}: {} of {total}", results.len());
            _ = write!(
                stderr(),
                "\r{}\r",
                if running.is_empty() {
                    " ".repeat(line.len())
                } else {
                    line
                }
            );
        }
        let Some(result) = running.join_next().await else { break };
        results.push(result.map_err(|_| anyhow!("Causeway failed through a bug of its own; please report it"))?);
    }
    results.sort_by_key(|(position, _)| *position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
