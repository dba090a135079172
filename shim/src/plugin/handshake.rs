//! How a provider tells us where it listens.

use std::{collections::BTreeMap, net::SocketAddr, path::PathBuf, str::FromStr};

use serde::Deserialize;

use super::output::shortened;
use crate::{acquire::Address, schema::Protocol};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Handshake {
    pub(crate) protocol: Protocol,
    pub(crate) listener: Listener,
    /// In base64, if the provider serves TLS.
    pub(crate) certificate: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Listener {
    Unix(PathBuf),
    Tcp(SocketAddr),
}

/// Reads the first line that a provider prints: `1|PROTOCOL|NETWORK|ADDRESS|grpc|CERTIFICATE`.
impl FromStr for Handshake {
    type Err = String;

    fn from_str(line: &str) -> Result<Handshake, String> {
        match line.trim().split('|').collect::<Vec<_>>()[..] {
            ["1", version, network, address, ref rest @ ..] => {
                // Some old providers put other, shorter things in this field.
                let certificate = rest
                    .get(1)
                    .filter(|field| field.len() > 50)
                    .map(|&field| field.to_owned());
                let handshake = Handshake::new(version, rest.first().unwrap_or(&"netrpc"), network, address)?;
                Ok(Handshake {
                    certificate,
                    ..handshake
                })
            }
            _ => Err(format!(
                "its first line of output is not a plugin's handshake, so it may not be a Terraform provider: \"{}\"",
                excerpt(line.trim())
            )),
        }
    }
}

impl Handshake {
    fn new(version: &str, transport: &str, network: &str, address: &str) -> Result<Handshake, String> {
        // A provider that has no version in common with us announces one of its own anyway.
        let protocol = match (version, transport) {
            ("5", "grpc") => Protocol::V5,
            ("6", "grpc") => Protocol::V6,
            ("1" | "2" | "3" | "4", _) => {
                return Err(format!(
                    "it speaks plugin protocol {version}, from before Terraform 0.12, and only protocols 5 and 6 are \
                     supported; use a newer release of the provider"
                ));
            }
            _ => {
                let spoken = excerpt(&format!("{version} over {transport}"));
                return Err(format!("it speaks plugin protocol {spoken}, not 5 or 6 over grpc"));
            }
        };
        let listener = match (network, address.parse()) {
            ("unix", _) => Listener::Unix(address.into()),
            ("tcp", Ok(address)) => Listener::Tcp(address),
            _ => {
                let socket = excerpt(&format!("{network} {address}"));
                return Err(format!("it listens on {socket}, which is no socket address"));
            }
        };
        Ok(Handshake {
            protocol,
            listener,
            certificate: None,
        })
    }

    /// Finds a provider in the value of `TF_REATTACH_PROVIDERS`.
    pub(super) fn reattach(providers: &str, wanted: &Address) -> Result<Option<Handshake>, String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Running {
            protocol: String,
            protocol_version: Option<u32>,
            addr: Socket,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Socket {
            network: String,
            string: String,
        }
        let providers: BTreeMap<String, Running> =
            serde_json::from_str(providers).map_err(|error| error.to_string())?;
        // Providers print Terraform's registry as their host, whichever one they were installed from.
        let is_wanted = |key: &str| {
            key.parse()
                .is_ok_and(|key: Address| (&key.namespace, &key.name) == (&wanted.namespace, &wanted.name))
        };
        let found = providers.iter().find(|(key, _)| is_wanted(key)).map(|(_, running)| {
            let version = running.protocol_version.unwrap_or(5).to_string();
            Handshake::new(&version, &running.protocol, &running.addr.network, &running.addr.string)
        });
        found.transpose()
    }
}

/// A provider's own words, short enough and safe to print.
fn excerpt(text: &str) -> String {
    // Whoever looks for secrets in this knows the escapes of JSON, which has none for an apostrophe.
    shortened(text, 200)
        .split('\'')
        .map(|part| part.escape_debug().to_string())
        .collect::<Vec<_>>()
        .join("'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handshake_gives_the_protocol_and_the_socket() {
        let expected = Handshake {
            protocol: Protocol::V6,
            listener: Listener::Unix("/tmp/p".into()),
            certificate: None,
        };
        assert_eq!("1|6|unix|/tmp/p|grpc|\r\n".parse(), Ok(expected));
    }

    #[test]
    fn anything_else_is_explained() {
        for (line, cause) in [
            ("1|4|unix|/tmp/p", "protocol 4, from before Terraform 0.12"),
            ("1|7|unix|/tmp/p|grpc", "protocol 7 over grpc"),
            ("1|5|tcp|nowhere|grpc", "no socket address"),
            ("1|\x1b[2J|unix|p|grpc", r"protocol \u{1b}[2J over grpc"),
            ("Usage: ls", "not a plugin's handshake"),
        ] {
            assert!(line.parse::<Handshake>().unwrap_err().contains(cause), "{line}");
        }
    }
}
