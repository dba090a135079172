//! What a provider logs and prints. All of it must be read, or the provider blocks; little of it is kept.

use std::{collections::VecDeque, str::FromStr, sync::Arc};

use causeway_proto::plugin::{StdioData, stdio_data::Channel};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};

/// A longer line is cut here.
pub(super) const MAX_LINE: usize = 64 << 10;
/// How many lines are kept to explain an exit, and how much of each.
const KEPT_LINES: usize = 40;
const KEPT_CHARS: usize = 1000;

/// How much a line of a provider's log matters. These are the levels of `TF_LOG`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum LogLevel {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
}

impl FromStr for LogLevel {
    type Err = ();

    fn from_str(name: &str) -> Result<LogLevel, ()> {
        use LogLevel::{Debug, Error, Info, Trace, Warn};
        let levels = [
            ("trace", Trace),
            ("debug", Debug),
            ("info", Info),
            ("warn", Warn),
            ("error", Error),
        ];
        levels
            .into_iter()
            .find(|(known, _)| name.eq_ignore_ascii_case(known))
            .map(|(_, level)| level)
            .ok_or(())
    }
}

pub(super) type Log = Arc<dyn Fn(LogLevel, &str) + Send + Sync>;

/// Where all of one provider's outputs end up.
#[derive(Clone)]
pub(super) struct Output {
    log: Option<Log>,
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    lines: VecDeque<String>,
    panicked: bool,
    /// The latest log line, if it is a plain error: that is how `log.Fatal` ends a provider.
    fatal: Option<String>,
}

impl Output {
    pub(super) fn new(log: Option<Log>) -> Output {
        Output {
            log,
            kept: Arc::default(),
        }
    }

    /// A splitter for one more stream.
    pub(super) fn lines(&self) -> Lines {
        Lines {
            output: self.clone(),
            partial: Vec::new(),
            entry: None,
        }
    }

    pub(super) fn streams(&self) -> Streams {
        Streams {
            stdout: self.lines(),
            stderr: self.lines(),
        }
    }

    pub(super) async fn drain(&self, mut stream: impl AsyncRead + Unpin) {
        let (mut lines, mut buffer) = (self.lines(), vec![0; 16 << 10]);
        while let Ok(length @ 1..) = stream.read(&mut buffer).await {
            lines.feed(&buffer[..length]);
        }
    }

    /// What the provider printed last, to be appended to a sentence about its end.
    pub(super) fn last_output(&self) -> String {
        let kept = self.kept.lock();
        let lines: String = kept
            .lines
            .iter()
            .chain(&kept.fatal)
            .flat_map(|line| ["\n    ", line])
            .collect();
        if lines.is_empty() {
            lines
        } else {
            format!(". Its last output was:{lines}")
        }
    }

    fn line(&self, line: &str, entry: &mut Option<LogLevel>) {
        // Go's runtime announces a crash in these words, and in no other way.
        let is_panic = line.starts_with("panic: ") || line.starts_with("fatal error: ");
        let mut kept = self.kept.lock();
        let own_level = level(line).filter(|_| !is_panic);
        if own_level.is_some() || is_panic {
            *entry = own_level.filter(|_| !line.starts_with('{') && !kept.panicked);
            kept.fatal = (*entry == Some(LogLevel::Error)).then(|| shortened(line, KEPT_CHARS));
        }
        let level = own_level.or(*entry);
        if let Some(log) = &self.log {
            log(level.unwrap_or(LogLevel::Debug), line);
        }
        // Log entries are not kept: they are many, and hold secrets that we cannot recognise.
        if level.is_some() || line.is_empty() {
            return;
        }
        // The start of a Go panic explains it, so that is the part to keep.
        if is_panic && !kept.panicked {
            *kept = Kept {
                panicked: true,
                ..Kept::default()
            };
        }
        if kept.lines.len() == KEPT_LINES {
            if kept.panicked {
                return;
            }
            kept.lines.pop_front();
        }
        kept.lines.push_back(shortened(line, KEPT_CHARS));
    }
}

/// The first `most` letters of a line. The dots tell whoever looks for secrets that it may end within one.
pub(super) fn shortened(line: &str, most: usize) -> String {
    match line.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

/// The level of a log line: JSON from hclog, or Go's plain `log` with a prefix such as `[DEBUG]`.
fn level(line: &str) -> Option<LogLevel> {
    if line.starts_with("{\"@") {
        let level = line
            .split_once(r#""@level":""#)
            .and_then(|(_, rest)| rest.split('"').next()?.parse().ok());
        return level.or(Some(LogLevel::Debug));
    }
    let (timestamp, rest) = line.split_once('[')?;
    if timestamp.len() > 40 {
        None
    } else {
        rest.split_once(']')?.0.parse().ok()
    }
}

/// go-plugin's two streams, whose chunks come mixed. A secret that the other's chunk cut in two would not be recognised.
pub(super) struct Streams {
    stdout: Lines,
    stderr: Lines,
}

impl Streams {
    pub(super) fn feed(&mut self, chunk: &StdioData) {
        match chunk.channel() {
            Channel::Stderr => self.stderr.feed(&chunk.data),
            Channel::Stdout | Channel::Invalid => self.stdout.feed(&chunk.data),
        }
    }
}

/// Cuts one stream into lines, in bounded memory.
pub(super) struct Lines {
    output: Output,
    partial: Vec<u8>,
    /// The level of the plain log entry that later lines may belong to.
    entry: Option<LogLevel>,
}

impl Lines {
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.partial
                .extend(&piece[..piece.len().min(MAX_LINE - self.partial.len())]);
            if piece.ends_with(b"\n") {
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        if !self.partial.is_empty() {
            self.output
                .line(String::from_utf8_lossy(&self.partial).trim_end(), &mut self.entry);
            self.partial.clear();
        }
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_output_is_the_start_of_a_panic_and_no_log_line() {
        let output = Output::new(None);
        let mut lines = output.lines();
        lines.feed(b"chatter\npan");
        lines.feed(b"ic: boom\n{\"@level\":\"debug\",\"@message\":\"token\"}\n2026/01/02 03:04:05 [DEBUG] token\n");
        lines.feed("frame\n".repeat(1000).as_bytes());
        assert_eq!(
            output.last_output(),
            format!(". Its last output was:\n    panic: boom{}", "\n    frame".repeat(39))
        );
    }

    #[test]
    fn of_a_log_only_a_final_error_is_kept() {
        let output = Output::new(None);
        output
            .lines()
            .feed(b"[ERROR] passing\n[DEBUG] request:\nAuthorization: token\n[ERROR] licence expired\n");
        assert_eq!(
            output.last_output(),
            ". Its last output was:\n    [ERROR] licence expired"
        );
        output.lines().feed(b"[DEBUG] token\npanic: [ERROR] boom\nframe\n");
        assert_eq!(
            output.last_output(),
            ". Its last output was:\n    panic: [ERROR] boom\n    frame"
        );
    }

    #[test]
    fn an_endless_line_takes_bounded_memory() {
        let mut lines = Output::new(None).lines();
        (0..100).for_each(|_| lines.feed(&[b'x'; 50_000]));
        assert_eq!(lines.partial.len(), MAX_LINE);
    }

    #[test]
    fn a_line_stays_whole_though_the_other_stream_comes_between_its_chunks() {
        let output = Output::new(None);
        let mut streams = output.streams();
        for (channel, text) in [
            (Channel::Stdout, "hu"),
            (Channel::Stderr, "other\n"),
            (Channel::Stdout, "sh\n"),
        ] {
            streams.feed(&StdioData {
                channel: channel.into(),
                data: text.into(),
            });
        }
        assert!(output.last_output().ends_with("other\n    hush"));
    }
}
