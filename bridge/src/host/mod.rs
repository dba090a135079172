//! The machine that we run on: its environment, the Pulumi project in the working folder, and this process.

mod arguments;
mod environment;
mod files;
mod log;
mod paths;
pub(crate) mod pins;
mod project;
mod runtime;
mod schemas;
mod terminal;

pub(crate) use self::{
    arguments::{TypedPackage, read_manifest},
    environment::{provider_cache, pulumi_home, variable},
    files::{beside_binary, link_or_copy, private_file, write_private, write_whole},
    paths::resolve_path,
    project::{Project, Sdk, stored_spec},
    runtime::runtime,
    schemas::forget_package_schemas,
    terminal::{Printed, run_command, say, terminal_installer},
};
