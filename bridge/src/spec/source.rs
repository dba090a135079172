//! Where a package's provider comes from.

use std::fmt;

use semver::Version;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    /// A release in a registry. `url` is its address.
    Remote { url: String, version: String },
    /// A binary, by the path that the user typed.
    Local { path: String },
}

impl Source {
    /// The provider's type, such as `aws`. It is empty for a binary that is not named like a provider.
    pub(crate) fn provider_type(&self) -> &str {
        match self {
            Source::Remote { url, .. } => url.rsplit('/').next().unwrap_or(url),
            Source::Local { path } => FileName::of(path).provider_type,
        }
    }

    pub(crate) fn version(&self) -> &str {
        match self {
            Source::Remote { version, .. } => version,
            Source::Local { path } => FileName::of(path).version,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Source::Remote { url, version } => write!(f, "{url} {version}"),
            Source::Local { path } => f.write_str(path),
        }
    }
}

/// Whether what the user typed as a source is a binary, and not an address. A project's files travel, so every system
/// gives the same answer.
pub(crate) fn is_path(source: &str) -> bool {
    let has_drive = matches!(source.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic());
    source.starts_with(['.', '/', '\\']) || has_drive
}

/// What a binary's name, `terraform-provider-TYPE[_vVERSION]`, says.
struct FileName<'a> {
    provider_type: &'a str,
    version: &'a str,
}

impl FileName<'_> {
    fn of(path: &str) -> FileName<'_> {
        let path = path.trim_end_matches(".exe").trim_end_matches(".EXE");
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let name = file.rsplit_once("terraform-provider-").map_or("", |(_, name)| name);
        if let Some((provider_type, rest)) = name.rsplit_once("_v") {
            // HashiCorp's own end in the protocol, as in `_v3.9.0_x5`.
            let version = rest.split('_').next().unwrap_or(rest);
            if version.parse::<Version>().is_ok() {
                return FileName { provider_type, version };
            }
        }
        FileName {
            provider_type: name,
            version: "0.0.0",
        }
    }
}

#[test]
fn a_path_of_any_system_is_a_binary() {
    for folder in [
        "./",
        "/opt/",
        r".\",
        r"..\bin\",
        r"C:\bin\",
        "c:/bin/",
        r"\bin\",
        r"\\server\share\",
    ] {
        let path = format!("{folder}terraform-provider-thing_v1.2.3.exe");
        assert!(is_path(&path), "{path}");
        let source = Source::Local { path };
        assert_eq!((source.provider_type(), source.version()), ("thing", "1.2.3"));
    }
    for address in ["aws", "hashicorp/aws", "c:8443/team/thing"] {
        assert!(!is_path(address), "{address}");
    }
}
