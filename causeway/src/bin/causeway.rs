//! The `causeway` command.

fn main() -> std::process::ExitCode {
    causeway_bridge::command_main()
}
