//! The plugin that the Pulumi engine runs.

fn main() -> std::process::ExitCode {
    causeway_bridge::plugin_main()
}
