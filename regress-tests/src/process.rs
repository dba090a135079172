//! Running a command and keeping what it printed.

use std::fmt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

#[cfg(unix)]
pub use rustix::process::Signal;
use serde_json::Value;
use tempfile::NamedTempFile;

/// A command that takes longer has hung.
const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

/// A finished command. It displays as the command line, the exit status and all that was printed.
#[derive(Debug, Clone)]
pub struct Output {
    command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs `command` to its end, whatever its exit status.
    pub fn of(command: &mut Command) -> Self {
        Running::start(command).wait()
    }

    /// Standard output followed by standard error.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Asserts that the command succeeded.
    #[track_caller]
    pub fn success(self) -> Self {
        assert!(self.status.success(), "{self}");
        self
    }

    /// Asserts that the command failed and printed `expected`.
    #[track_caller]
    pub fn fails_with(self, expected: &str) -> Self {
        assert!(!self.status.success(), "expected a failure from {self}");
        self.assert_says(expected);
        self
    }

    /// Asserts that the command printed `expected`.
    #[track_caller]
    pub fn assert_says(&self, expected: &str) {
        assert!(self.text().contains(expected), "expected {expected:?} from {self}");
    }

    /// The standard output of a command that must have succeeded, as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status.success(), "{self}");
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("expected JSON ({error}) from {self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` ({}):\n{}", self.command, self.status, self.text())
    }
}

/// A command under way. Dropping it kills the process.
pub struct Running {
    command: String,
    child: Child,
    // Files and not pipes, which an orphaned grandchild could hold open for ever.
    captured: [NamedTempFile; 2],
}

impl Running {
    /// Starts `command` with no input and its outputs captured.
    pub fn start(command: &mut Command) -> Self {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let captured = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let [stdout, stderr] = captured.each_ref().map(|file| file.as_file().try_clone().unwrap());
        let child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn();
        Self {
            child: child.unwrap_or_else(|error| panic!("cannot start `{line}`: {error}")),
            command: line,
            captured,
        }
    }

    /// The process ID.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Signals this process alone. [`Signal::INT`] is Ctrl-C.
    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
    }

    /// Its standard output and standard error so far.
    pub fn printed(&self) -> [String; 2] {
        self.captured.each_ref().map(|file| {
            // The process shares the file's offset, so it is opened anew.
            String::from_utf8_lossy(&fs_err::read(file.path()).unwrap()).into_owned()
        })
    }

    /// Waits until `ready` holds. Panics if the command ends first.
    #[track_caller]
    pub fn wait_until(mut self, mut ready: impl FnMut() -> bool) -> Self {
        if let Some(output) = self.poll(&mut ready) {
            panic!("ended too early: {output}");
        }
        self
    }

    /// Waits for the command to end, whatever its exit status.
    pub fn wait(mut self) -> Output {
        self.poll(&mut || false).expect("only the command's end stops the wait")
    }

    fn poll(&mut self, ready: &mut dyn FnMut() -> bool) -> Option<Output> {
        let start = Instant::now();
        while !ready() {
            if self.child.try_wait().unwrap().is_some() {
                return Some(self.end());
            }
            assert!(start.elapsed() < TIME_LIMIT, "timed out: {}", self.end());
            std::thread::sleep(Duration::from_millis(5));
        }
        None
    }

    fn end(&mut self) -> Output {
        self.child.kill().unwrap();
        let status = self.child.wait().unwrap();
        let [stdout, stderr] = self.printed();
        Output {
            command: self.command.clone(),
            status,
            stdout,
            stderr,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A process that a test has started, perhaps through others, as the engine starts a plugin and that a provider.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Process(u32);

impl Process {
    /// The process `id`, provided that it runs and descends from this one: a test must signal no other.
    pub fn descendant(id: u32) -> Option<Self> {
        let mut ancestors = std::iter::successors(parent_of(id), |&id| parent_of(id));
        ancestors.any(|id| id == std::process::id()).then_some(Self(id))
    }

    /// The process that started it, unless that is the test itself.
    pub fn parent(self) -> Option<Self> {
        Self::descendant(parent_of(self.0)?)
    }

    /// The processes that it has started.
    pub fn children(self) -> Vec<Self> {
        let child = |line: &str| {
            let (id, parent) = line.trim().split_once(' ')?;
            (parent.trim().parse() == Ok(self.0)).then_some(Self(id.parse().ok()?))
        };
        ps(&["-A", "-o", "pid=", "-o", "ppid="])
            .lines()
            .filter_map(child)
            .collect()
    }

    /// Signals it, unless it has ended meanwhile.
    #[cfg(unix)]
    pub fn signal(self, signal: Signal) {
        let _ = rustix::process::kill_process(rustix::process::Pid::from_raw(self.0 as i32).unwrap(), signal);
    }

    /// Whether the process `id` runs. One that has ended and waits to be collected does not.
    pub fn is_running(id: u32) -> bool {
        parent_of(id).is_some()
    }

    /// The process ID.
    pub fn id(self) -> u32 {
        self.0
    }

    /// The most memory that it has had resident, in bytes. Needs Linux.
    pub fn peak_memory(self) -> usize {
        let status = fs_err::read_to_string(format!("/proc/{}/status", self.0)).unwrap();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))
            .unwrap();
        peak.trim().parse::<usize>().unwrap() * 1024
    }
}

fn parent_of(id: u32) -> Option<u32> {
    let listed = ps(&["-o", "stat=", "-o", "ppid=", "-p", &id.to_string()]);
    let (state, parent) = listed.trim().split_once(' ')?;
    parent.trim().parse().ok().filter(|_| !state.starts_with('Z'))
}

fn ps(args: &[&str]) -> String {
    String::from_utf8(Command::new("ps").args(args).output().expect("`ps` is needed").stdout).unwrap()
}

/// Waits for something that should follow at once, and panics with `what` if half a minute passes without it.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
