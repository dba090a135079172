//! The machine that we run on: its environment, the Pulumi project in the working folder, and this process.

mod allocator;
mod arguments;
mod ask_plugin;
mod docs_folder;
mod environment;
mod files;
mod find_plugin;
mod log;
mod paths;
pub(crate) mod pins;
mod project;
mod project_plugins;
mod runtime;
mod schemas;
mod terminal;
mod traces;
mod working_dir;

#[cfg(feature = "cli")]
pub(crate) use terminal::Spinner;

pub(crate) use self::{
    arguments::{TypedPackage, read_manifest},
    ask_plugin::plugin_spec,
    docs_folder::{DocsFolder, read_page},
    environment::{docs_cache, own_folder, provider_cache, pulumi_home, schema_cache, variable},
    files::{beside_binary, is_first_today, link_or_copy, private_file, write_private, write_whole},
    find_plugin::{find_plugin, on_path},
    paths::{real_path, resolve_path},
    project::{ListedPackage, Project, Sdk, stored_spec},
    project_plugins::used_plugins,
    runtime::{STACK_SIZE, runtime},
    schemas::forget_package_schemas,
    terminal::{Printed, run_command, say, terminal_installer},
    traces::{is_tracing, remote_parent},
    working_dir::working_dir,
};
