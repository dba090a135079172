//! Telling a state file from what people mistake for one, and choosing the reader for its format.

use super::{StateError, StateFile, dependencies, members::text, v3, v4};
use crate::{Value, json};

const PULL: &str = "`tofu state pull` or `terraform state pull` prints the state";

impl StateFile {
    /// The size of the largest file that is read, in bytes.
    pub const MAX_SIZE: usize = 512 << 20;

    /// Reads a file of format 3 or 4.
    pub fn read(file: &[u8]) -> Result<StateFile, StateError> {
        let root = parse(file).map_err(StateError)?;
        let mut state = StateFile::default();
        let entries = match root.get("version") {
            Value::Number(version) if version.to_i64() == Some(4) => v4::read(&root, &mut state),
            Value::Number(version) if version.to_i64() == Some(3) => v3::read(&root, &mut state),
            Value::Number(version) => {
                let remedy = match version.to_i64() {
                    Some(1 | 2) => "run `terraform refresh` with Terraform 0.11, which writes format 3",
                    _ => "look for a newer Causeway",
                };
                return Err(StateError(format!(
                    "it has the format version {}, and only 3 and 4 are known; {remedy}",
                    version.to_f64()
                )));
            }
            _ => {
                return Err(StateError(format!(
                    "it has no format `version`, so it is not a state; {PULL}"
                )));
            }
        };
        let damaged = |reason| StateError(format!("it is damaged: {reason}; restore it from a backup"));
        state.lineage = text(&root, "lineage").map_err(damaged)?.to_owned();
        dependencies::order(entries.map_err(damaged)?, &mut state)?;
        Ok(state)
    }
}

fn parse(file: &[u8]) -> Result<Value, String> {
    if file.len() > StateFile::MAX_SIZE {
        let limit = StateFile::MAX_SIZE >> 20;
        return Err(format!(
            "it is larger than {limit} MiB; split it with `tofu state mv -state-out=FILE`"
        ));
    }
    if file.starts_with(b"PK\x03\x04") {
        return Err(format!(
            "it is a saved plan or another zip archive, and not a state; {PULL}"
        ));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(file);
    if text.trim().is_empty() {
        return Err(format!("it is empty; {PULL}"));
    }
    let root = json::parse(&text).map_err(|error| {
        if json::is_truncated(&text) {
            format!("it is truncated ({error}); copy it again, or restore it from a backup")
        } else {
            format!("it is not a state ({error}); {PULL}")
        }
    })?;
    // The decoder has replaced the bad bytes, which could be part of a password.
    if is_malformed {
        return Err(format!("it is not UTF-8 text; {PULL}"));
    }
    refuse_other_kinds(&root)?;
    Ok(root)
}

/// Explains the JSON documents that people mistake for a state.
fn refuse_other_kinds(root: &Value) -> Result<(), String> {
    let has = |key| !root.get(key).is_null();
    if has("encryption_version") {
        return Err("it is encrypted; `tofu state pull` prints it decrypted".to_owned());
    }
    if has("planned_values") {
        return Err(format!(
            "it is a plan, as `show -json` prints one, and not a state; {PULL}"
        ));
    }
    if has("format_version") {
        return Err(format!(
            "it is the output of `show -json`, which lacks the providers' private data; {PULL}"
        ));
    }
    if has("deployment") {
        return Err("it is a Pulumi state; give it to `pulumi stack import`".to_owned());
    }
    if has("backend") && root.get("modules").elements().iter().all(v3::is_empty) {
        return Err(format!("it holds only a backend's settings; {PULL}"));
    }
    Ok(())
}
