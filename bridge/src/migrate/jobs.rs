//! Many calls to a provider at once, counted on the terminal.

use anyhow::{Result, anyhow};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use tokio_util::task::AbortOnDropHandle;

/// Terraform's default.
const PARALLELISM: usize = 10;

/// Runs `jobs`, and returns their results in the same order.
pub(crate) async fn run_all<T: Send + 'static>(
    doing: &str,
    jobs: impl ExactSizeIterator<Item = impl Future<Output = T> + Send + 'static>,
) -> Result<Vec<T>> {
    let style = ProgressStyle::with_template("{msg}: {pos} of {len}")?;
    let progress = ProgressBar::new(jobs.len() as u64)
        .with_style(style)
        .with_message(doing.to_owned());
    // The runtime's own thread has the stack that deep values need, and there a panic fails only its job.
    let spawn = |(position, job)| {
        AbortOnDropHandle::new(tokio::spawn(Box::pin(job))).map(move |result| result.map(|it| (position, it)))
    };
    let running = stream::iter(jobs.enumerate()).map(spawn).buffer_unordered(PARALLELISM);
    let results = running.inspect(|_| progress.inc(1)).try_collect::<Vec<_>>().await;
    progress.finish_and_clear();

    let mut results = results.map_err(|_| anyhow!("Causeway failed through a bug of its own; please report it"))?;
    results.sort_by_key(|(position, _)| *position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
