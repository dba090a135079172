//! What of the environment can change a provider's schemas.
//!
//! No two machines set the same variables, and few of those concern the provider. It can read only the ones whose names
//! it has, so its binary tells which to leave out.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    io::{self, BufRead, Read},
};

/// The engine's and our own, which differ from one command to the next.
const OWN_PREFIXES: [&str; 3] = ["CAUSEWAY_", "OTEL_", "PULUMI_"];
/// Those of shells, terminals and tracing, whose names are too plain to look for in a binary.
const SYSTEM_NAMES: &str = "_ CI COLORTERM DISPLAY EDITOR HOME HOSTNAME LANG LOGNAME MAIL OLDPWD PAGER PATH PWD SHELL \
                            SHLVL TERM TMPDIR TRACEPARENT TRACESTATE TZ USER";
const SWITCH_WORDS: [&str; 11] = ["", "0", "1", "f", "t", "false", "true", "no", "yes", "off", "on"];
/// Every provider reads this. A binary that does not name it is compressed, or launches another.
const COOKIE: &str = "TF_PLUGIN_MAGIC_COOKIE";
const CHUNK: u64 = 256 << 10;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Switch {
    name: String,
    /// Its value, if that is a word for on or off. Other values would be tokens that rotate.
    position: Option<&'static str>,
}

/// Which variables are set, as SDKv2 makes a setting optional while its variable is, and whether a switch is on, as for
/// a provider's previews.
pub(super) fn switches(
    variables: impl Iterator<Item = (OsString, OsString)>,
    may_read: impl Fn(&str) -> bool,
) -> BTreeSet<Switch> {
    let to_switch = |(name, value): (OsString, OsString)| {
        let mut name = name.to_string_lossy().into_owned();
        if cfg!(windows) {
            name.make_ascii_uppercase();
        }
        let position = SWITCH_WORDS.into_iter().find(|word| value.eq_ignore_ascii_case(word));
        Switch { name, position }
    };
    let is_idle = |name: &str| {
        OWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || SYSTEM_NAMES.split(' ').any(|it| it == name)
    };
    variables
        .map(to_switch)
        .filter(|switch| !is_idle(&switch.name) && may_read(&switch.name))
        .collect()
}

/// The text in a binary that is spelt like a variable's name, a line for each run. Go puts nothing between its strings,
/// so a run may hold several names.
pub(super) struct Mentions(pub(super) String);

impl Mentions {
    pub(super) fn find(mut binary: impl Read) -> io::Result<Mentions> {
        let mut runs = BTreeSet::new();
        let mut bytes = Vec::new();
        loop {
            let is_last = binary.by_ref().take(CHUNK).read_to_end(&mut bytes)? == 0;
            // The run at the end may go on in the next chunk.
            let whole = match bytes.iter().rposition(|byte| !is_of_name(byte)) {
                Some(last) if !is_last => last + 1,
                _ => bytes.len(),
            };
            add_runs(&bytes[..whole], &mut runs)?;
            bytes.drain(..whole);
            if is_last {
                return Ok(Mentions(Vec::from_iter(runs).join("\n")));
            }
        }
    }

    /// A provider may put its own variables' names together as it runs, so all that start with its type count.
    pub(super) fn may_read(&self, name: &str, provider_type: &str) -> bool {
        let first_word = provider_type.split('-').next().unwrap_or_default();
        let can_tell = name.as_bytes().iter().all(is_of_name) && has_two_words(name.as_bytes());
        !can_tell || name.starts_with(&first_word.to_uppercase()) || self.0.contains(name) || !self.0.contains(COOKIE)
    }
}

/// Goes from one underscore to the next, which is many times quicker than to look at each byte.
fn add_runs(bytes: &[u8], runs: &mut BTreeSet<String>) -> io::Result<()> {
    let mut rest = bytes;
    while !rest.is_empty() {
        rest.skip_until(b'_')?;
        let after = rest.iter().take_while(|byte| is_of_name(byte)).count();
        if after == 0 {
            continue;
        }
        let passed = bytes.len() - rest.len();
        let before = bytes[..passed].iter().rev().take_while(|byte| is_of_name(byte)).count();
        let run = &bytes[passed - before..passed + after];
        if has_two_words(run) {
            runs.insert(String::from_utf8_lossy(run).into_owned());
        }
        rest = &rest[after..];
    }
    Ok(())
}

fn is_of_name(byte: &u8) -> bool {
    matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')
}

/// Whether an underscore has two letters before it, and one after. Machine code has less by chance everywhere.
fn has_two_words(run: &[u8]) -> bool {
    run.windows(4)
        .any(|four| matches!(four, [b'A'..=b'Z', b'A'..=b'Z', b'_', b'A'..=b'Z']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_counts_unless_the_binary_shows_that_it_cannot_be_read() {
        let binary = format!("\x7fELF\0{COOKIE}no such fileARM_BETAHTTP_PROXY\0_\0");
        let mentions = Mentions::find(binary.as_bytes()).unwrap();
        for (name, counts) in [
            ("ARM_BETA", true),
            ("HTTP_PROXY", true),
            ("ARM_GAMMA", false),
            ("GITHUB_RUN_ID", false),
            ("GOOGLE_ENDPOINT_PUBSUB", true),
            ("KUBECONFIG", true),
            ("TF_VAR_region", true),
            ("A_B", true),
        ] {
            assert_eq!(mentions.may_read(name, "google-beta"), counts, "{name}");
        }
        let compressed = Mentions::find(&b"\x7fELF\0UPX_ARM_BETA"[..]).unwrap();
        assert!(compressed.may_read("GITHUB_RUN_ID", "google"));
    }

    #[test]
    fn a_name_is_found_wherever_a_chunk_ends() {
        for start in CHUNK - 30..=CHUNK {
            let binary = [&vec![0; start as usize], COOKIE.as_bytes()].concat();
            assert_eq!(Mentions::find(&binary[..]).unwrap().0, COOKIE, "{start}");
        }
    }

    #[test]
    fn only_a_switch_counts_by_its_value() {
        let of = |variables: &[(&str, &str)]| {
            let variables = variables.iter().map(|(name, value)| (name.into(), value.into()));
            switches(variables, |name| name != "UNREAD")
        };
        assert_eq!(of(&[("TOKEN", "one")]), of(&[("TOKEN", "two")]));
        assert_eq!(of(&[("BETA", "true")]), of(&[("BETA", "TRUE")]));
        assert_eq!(of(&[("SHLVL", "1"), ("PULUMI_CWD", "a"), ("UNREAD", "1")]), of(&[]));
        assert_ne!(of(&[("TOKEN", "one")]), of(&[]));
        assert_ne!(of(&[("BETA", "true")]), of(&[("BETA", "false")]));
    }
}
