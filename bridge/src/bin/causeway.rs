//! The `causeway` command.

fn main() -> std::process::ExitCode {
    causeway::command_main()
}
