//! The files through which a test watches and steers the fixture provider. `fixtures/README.md` has their formats.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fs_err as fs;
use serde_json::Value;

use crate::exact;
use crate::process::Process;

/// The fixture provider's log, cloud and faults.
pub struct Fixture {
    /// The value of `FIXTURE_DIR`.
    pub folder: PathBuf,
}

impl Fixture {
    /// The provider's address in the cache.
    pub const SOURCE: &str = "causeway/fixture";

    /// The calls that the provider has received, in order.
    pub fn calls(&self) -> Vec<Value> {
        self.lines("calls.jsonl")
    }

    /// The calls to one RPC, such as `UpgradeResourceState`.
    pub fn calls_to(&self, rpc: &str) -> Vec<Value> {
        self.calls().into_iter().filter(|call| call["rpc"] == rpc).collect()
    }

    /// Returns the calls and clears the log.
    pub fn take_calls(&self) -> Vec<Value> {
        let calls = self.calls();
        fs::write(self.folder.join("calls.jsonl"), "").unwrap();
        calls
    }

    /// The attributes of each live object, by `TYPE.KEY`, with [`exact`] numbers.
    pub fn cloud(&self) -> BTreeMap<String, Value> {
        let files = fs::read_dir(self.folder.join("cloud")).into_iter().flatten();
        let names =
            files.filter_map(|file| Some(file.unwrap().file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        names
            .map(|name| (name.clone(), self.object(&name)["attributes"].take()))
            .collect()
    }

    /// Changes the attributes of the live object `TYPE.KEY` behind the client's back.
    pub fn drift(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut object = self.object(name);
        change(&mut object["attributes"]);
        fs::write(self.object_file(name), exact::print(&object)).unwrap();
    }

    /// Deletes the live object `TYPE.KEY` behind the client's back.
    pub fn remove(&self, name: &str) {
        fs::remove_file(self.object_file(name)).unwrap();
    }

    /// Replaces the list of faults.
    pub fn set_faults(&self, faults: Value) {
        // Renamed into place, since a running provider reads it at each call.
        let aside = self.folder.join("faults.tmp");
        fs::write(&aside, faults.to_string()).unwrap();
        fs::rename(aside, self.folder.join("faults.json")).unwrap();
    }

    /// The faults that have begun, for [`Running::wait_until`](crate::Running::wait_until).
    pub fn fired(&self) -> Vec<Value> {
        self.lines("fired.jsonl")
    }

    /// Returns the faults that have begun and clears their log.
    pub fn take_fired(&self) -> Vec<Value> {
        let fired = self.fired();
        fs::write(self.folder.join("fired.jsonl"), "").unwrap();
        fired
    }

    /// Lets the calls go on that a fault holds with `wait_for`.
    pub fn release(&self, name: &str) {
        fs::write(self.folder.join(name), "").unwrap();
    }

    /// The provider process that wrote a line of [`calls`](Self::calls) or [`fired`](Self::fired), if it still runs.
    pub fn process(line: &Value) -> Option<Process> {
        Process::descendant(line["pid"].as_u64()?.try_into().ok()?)
    }

    fn object(&self, name: &str) -> Value {
        exact::parse(&fs::read_to_string(self.object_file(name)).unwrap())
    }

    fn object_file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("cloud/{name}.json"))
    }

    /// The complete lines of a log that a provider may still be writing.
    fn lines(&self, name: &str) -> Vec<Value> {
        let log = fs::read(self.folder.join(name)).unwrap_or_default();
        let complete = log
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|line| line.ends_with(b"\n"));
        complete.map(|line| serde_json::from_slice(line).unwrap()).collect()
    }
}
