//! The plugin that the Pulumi engine runs.

fn main() -> std::process::ExitCode {
    causeway::plugin_main()
}
