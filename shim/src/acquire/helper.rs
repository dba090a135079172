//! Running a credentials helper. What it prints may hold a secret, so no error quotes it.

use std::{
    io::{self, Read, Write},
    process::{Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde::de::DeserializeOwned;

const MAX_OUTPUT: u64 = 1 << 20;

pub(super) struct Answer {
    status: ExitStatus,
    pub(super) output: Vec<u8>,
}

/// `input` must be short enough for a pipe to hold. An error is the end of a sentence about the helper.
pub(super) fn run(mut command: Command, input: &str, timeout: Duration) -> Result<Answer, String> {
    let cannot_run = |error: io::Error| format!("cannot be run ({error})");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut helper = command.spawn().map_err(cannot_run)?;
    if let Some(mut stdin) = helper.stdin.take() {
        // A helper may answer without reading.
        _ = stdin.write_all(input.as_bytes());
    }
    let (start, stdout) = (Instant::now(), helper.stdout.take());
    let read = move || {
        let mut output = Vec::new();
        stdout?.take(MAX_OUTPUT).read_to_end(&mut output).ok()?;
        Some(output)
    };
    let reader = thread::Builder::new().spawn(read).map_err(cannot_run)?;
    let status = loop {
        match helper.try_wait().map_err(cannot_run)? {
            Some(status) if reader.is_finished() => break status,
            _ if start.elapsed() < timeout => thread::sleep(Duration::from_millis(10)),
            _ => {
                _ = helper.kill().and_then(|()| helper.wait());
                return Err(format!("gave no answer in {} seconds", timeout.as_secs()));
            }
        }
    };
    let output = reader.join().ok().flatten().unwrap_or_default();
    Ok(Answer { status, output })
}

impl Answer {
    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, String> {
        if !self.status.success() {
            return Err(format!("failed ({})", self.status));
        }
        serde_json::from_slice(&self.output).map_err(|_| "gave no JSON".into())
    }
}
