//! What a provider prints and logs, and a provider that someone else runs.

use regress_tests::plugin::Plugin;
use regress_tests::{Process, Running, Signal, eventually};
use serde_json::json;

use crate::{live, server, servers, spec, stack};

const LOG_LINES: &str = "2026/01/02 03:04:05 [DEBUG] small talk\n2026/01/02 03:04:05 [WARN] disk nearly full\n";

/// Has a provider log [`LOG_LINES`] under these variables, and then end.
fn log_under(variables: &[(&str, &str)]) -> Plugin {
    let plugin = Plugin::start(&spec("sdkv2"), |sandbox| {
        variables.iter().for_each(|(name, value)| sandbox.set_env(name, value));
    });
    plugin.configure(&json!({})).unwrap();
    plugin
        .fixture()
        .set_faults(json!([{"on": "create", "print": LOG_LINES}]));
    server(&plugin, "a").create(&json!({"label": "a"})).unwrap();
    let process = plugin.process();
    process.signal(Signal::INT);
    eventually("the plugin ends", || !Process::is_running(process.id()));
    plugin
}

#[test]
fn tf_log_sets_the_level_and_tf_log_path_the_place() {
    let heard = |log: &str| ["small talk", "disk nearly full"].map(|line| log.contains(line));
    assert_eq!(heard(&log_under(&[]).logs()), [false, false]);
    assert_eq!(heard(&log_under(&[("TF_LOG", "warn")]).logs()), [false, true]);
    assert_eq!(
        heard(&log_under(&[("TF_LOG", "ERROR"), ("TF_LOG_PROVIDER", "DEBUG")]).logs()),
        [true, true]
    );

    let plugin = log_under(&[("TF_LOG", "TRACE"), ("TF_LOG_PATH", "provider.log")]);
    let file = fs_err::read_to_string(plugin.folder("project").join("provider.log")).unwrap();
    assert_eq!((heard(&file), heard(&plugin.logs())), ([true, true], [false, false]));
    assert!(
        file.contains("ApplyResourceChange"),
        "the SDK's own JSON lines are there too: {file}"
    );
}

#[test]
fn causeway_log_tells_of_each_call_and_of_no_value() {
    let plugin = log_under(&[("CAUSEWAY_LOG", "DEBUG"), ("CAUSEWAY_LOG_FILE", "causeway.log")]);
    let log = fs_err::read_to_string(plugin.folder("project").join("causeway.log")).unwrap();
    let of_create: Vec<_> = log
        .lines()
        .filter(|line| line.contains("Create{urn=") && line.contains("::a\""))
        .collect();
    for event in ["ApplyResourceChange", "answered the engine duration="] {
        assert!(of_create.iter().any(|line| line.contains(event)), "{event}: {log}");
    }
    assert!(!log.contains("label") && !log.contains("disk nearly full"), "{log}");

    let plugin = log_under(&[("CAUSEWAY_LOG_FILE", "causeway.log")]);
    assert!(!plugin.folder("project").join("causeway.log").exists());
    let mut stack = regress_tests::Stack::new();
    stack.set_env("CAUSEWAY_LOG", "loud");
    let refused = stack.causeway(&["cache", "list"]);
    assert!(
        !refused.status.success() && refused.text().contains("set it to off, error"),
        "{refused}"
    );
}

/// Has a provider write 8 MiB to each of its four outputs.
fn flood_under(level: &str) {
    let plugin = Plugin::start(&spec("raw6"), |sandbox| sandbox.set_env("TF_LOG", level));
    plugin.configure(&json!({})).unwrap();
    server(&plugin, "a").create(&json!({"label": "a"})).unwrap();
    let before = plugin.process().peak_memory();
    plugin.fixture().set_faults(json!([{"on": "create", "flood": 8 << 20}]));
    server(&plugin, "b").create(&json!({"label": "b"})).unwrap();
    let growth = plugin.process().peak_memory() - before;
    assert!(growth < 12 << 20, "memory grew by {growth} bytes");
}

#[test]
fn a_flood_neither_blocks_nor_fills_memory() {
    flood_under("");
}

#[test]
#[ignore = "logs 32 MiB, which takes long in a debug build"]
fn a_flood_that_is_logged_neither_blocks_nor_fills_memory() {
    flood_under("TRACE");
}

#[test]
fn a_reattached_provider_is_used_and_left_running() {
    reattach_by("TF_REATTACH_PROVIDERS");
}

#[test]
#[ignore = "slow"]
fn the_go_bridges_variable_reattaches_too() {
    reattach_by("PULUMI_BRIDGE_REATTACH_PROVIDERS");
}

fn reattach_by(variable: &str) {
    let mut stack = stack("framework");
    let sockets = stack.folder("debug");
    let mut command = stack.command(stack.put_fixture("1.0.0", &spec("framework")));
    command.env(
        "TF_PLUGIN_MAGIC_COOKIE",
        "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    );
    let provider = Running::start(command.env("PLUGIN_UNIX_SOCKET_DIR", sockets));
    eventually("the provider announces itself", || provider.printed()[0].contains('\n'));
    let running = json!({"registry.terraform.io/causeway/fixture": {
        "Protocol": "grpc", "ProtocolVersion": 6, "Pid": provider.id(), "Test": true,
        "Addr": {"Network": "unix", "String": provider.printed()[0].split('|').nth(3)},
    }});
    stack.set_env(variable, running.to_string());

    stack.fixture().take_calls();
    stack.program(servers(json!({"a": {}})));
    stack.up();
    assert_eq!(live(&stack), ["a"]);
    stack.destroy();
    assert_eq!(live(&stack), [""; 0]);
    assert!(
        stack.fixture().calls().iter().all(|call| call["pid"] == provider.id()),
        "another provider was started"
    );
    assert!(Process::is_running(provider.id()));
}
