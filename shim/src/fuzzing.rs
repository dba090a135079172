//! Ways in to the private parsers, for the targets in `fuzz/`.

pub use crate::acquire::fuzzing::{cli_config, network_settings, package_names};
use crate::{
    plugin::handshake::{Handshake, Listener},
    schema::Protocol,
};

/// Reads a handshake line, and writes what was understood as such a line again.
pub fn respell_handshake(line: &str) -> Result<String, String> {
    let Handshake { protocol, listener, .. } = line.parse()?;
    let version = if protocol == Protocol::V5 { 5 } else { 6 };
    Ok(match listener {
        Listener::Unix(path) => format!("1|{version}|unix|{}|grpc", path.display()),
        Listener::Tcp(address) => format!("1|{version}|tcp|{address}|grpc"),
    })
}
