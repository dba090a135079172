//! Asking a plugin's binary for its spec.
//!
//! Any other plugin would take our command for the engine's address, and wait for ever. So the binary is first searched
//! for signs of Causeway.

use std::{
    io::{Read, Seek},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result, bail, ensure};

use crate::{
    error::Error,
    shape::RECORD,
    spec::{PackageSpec, printed},
};

/// The plugin starts no provider for its answer, so this is ample.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// How much of a binary is searched at a time. It may be a gigabyte.
const CHUNK: u64 = 1 << 20;

#[derive(Debug, PartialEq)]
enum BuiltOn {
    Causeway,
    /// One from before the command `spec`.
    EarlierCauseway,
    Other,
}

/// The spec of the plugin at `binary`. It is `None` if that is not built on Causeway, and it is then not run.
pub(crate) fn plugin_spec(binary: &Path) -> Result<Option<PackageSpec>> {
    let shown = binary.display();
    match built_on(fs_err::File::open(binary)?)? {
        BuiltOn::Other => Ok(None),
        BuiltOn::EarlierCauseway => bail!(
            "{shown} was built on an earlier Causeway, and cannot tell which provider it runs; build it again on this \
             one, or ask its makers to"
        ),
        BuiltOn::Causeway => {
            let spec = ask(binary).and_then(|answer| printed::read(&answer).map_err(Error::into_unredacted));
            spec.map(Some).with_context(|| format!("`{shown} spec` gave no spec"))
        }
    }
}

fn built_on(mut binary: impl Read) -> Result<BuiltOn> {
    let signs = AhoCorasick::new([printed::MARK, RECORD])?;
    let mut found = BuiltOn::Other;
    let mut window = Vec::new();
    while binary.by_ref().take(CHUNK).read_to_end(&mut window)? > 0 {
        for sign in signs.find_iter(&window) {
            if window[sign.range()] == *printed::MARK.as_bytes() {
                return Ok(BuiltOn::Causeway);
            }
            found = BuiltOn::EarlierCauseway;
        }
        // A sign may lie across two chunks.
        window.drain(..window.len().saturating_sub(printed::MARK.len()));
    }
    Ok(found)
}

/// What `BINARY spec` prints. Its own errors go to the terminal.
fn ask(binary: &Path) -> Result<Vec<u8>> {
    // A pipe would fill while we wait.
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(binary);
    command.arg("spec").stdin(Stdio::null()).stdout(output.try_clone()?);
    let mut child = command.spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > MAX_WAIT {
            child.kill()?;
            child.wait()?;
            bail!("it did not end within {MAX_WAIT:?}; its `main` must call `causeway::serve` first");
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    ensure!(status.success(), "it failed ({status}); its message is above");
    let mut answer = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut answer)?;
    Ok(answer)
}

#[test]
fn a_sign_is_found_wherever_the_chunks_part() {
    for before in [0, CHUNK - 60, CHUNK - 5, CHUNK] {
        let with = |text: &str| built_on(std::io::repeat(0).take(before).chain(text.as_bytes())).unwrap();
        assert_eq!(with(&format!("{RECORD} {}", printed::MARK)), BuiltOn::Causeway);
        assert_eq!(with(RECORD), BuiltOn::EarlierCauseway);
        assert_eq!(with("a causeway"), BuiltOn::Other);
    }
}
