//! Ctrl-C and signals, and what is left behind afterwards.

use std::os::unix::fs::PermissionsExt;
use std::thread;

use regress_tests::plugin::Plugin;
use regress_tests::{Fixture, Process, Signal, eventually};
use serde_json::json;

use crate::{
    assert_no_temporary_files, assert_providers_end, await_faults, fault, live, live_object, server, servers, spec,
    stack,
};

#[test]
fn ctrl_c_reaches_the_provider_and_what_it_returns_is_saved() {
    let stack = stack("framework");
    stack.program(servers(json!({"old": {"cpuCount": 1}})));
    stack.up();
    assert_providers_end(&stack);
    assert_no_temporary_files(&stack);

    stack.program(servers(json!({"old": {"cpuCount": 2}, "new": {}})));
    let blocked = json!({"after": true, "block": true});
    stack.fixture().set_faults(json!([
        fault("update", "old", blocked.clone()),
        fault("create", "new", blocked)
    ]));
    let up = stack
        .spawn(&["up", "--skip-preview"])
        .wait_until(|| stack.fixture().fired().len() == 2);
    up.signal(Signal::INT);
    up.wait().fails_with("stopped");
    assert_providers_end(&stack);
    assert_no_temporary_files(&stack);

    let state = stack.export();
    assert!(state.0["deployment"]["pending_operations"].is_null(), "{:#}", state.0);
    assert_eq!(state.resource("old")["outputs"]["cpuCount"], 2);
    assert_eq!(state.resource("new")["id"], live_object(&stack, "new").1["id"]);

    stack.fixture().set_faults(json!([]));
    assert_eq!(stack.up().op("new"), "replace");
    assert_eq!(live(&stack), ["new", "old"]);
}

#[test]
fn an_idle_provider_ends_with_the_plugin() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let plugin = Plugin::new(&spec("sdkv2"));
        let entries = fs_err::read_dir(plugin.folder("tmp")).unwrap();
        let mut modes =
            Vec::from_iter(entries.map(|entry| entry.unwrap().metadata().unwrap().permissions().mode() & 0o777));
        modes.sort();
        assert_eq!(
            modes,
            [0o600, 0o700],
            "the file for the run's other plugins, and the folder for the socket"
        );
        assert!(Fixture::process(plugin.fixture().calls().last().unwrap()).is_some());

        end(&plugin, signal);
        if signal != Signal::KILL {
            assert_no_temporary_files(&plugin);
        }
    }
}

#[test]
fn an_interrupted_plugin_still_delivers_the_reply_to_an_apply() {
    for signal in [Signal::INT, Signal::TERM] {
        let plugin = Plugin::new(&spec("framework"));
        plugin
            .fixture()
            .set_faults(json!([{"on": "create", "after": true, "block": true}]));
        let failure = thread::scope(|scope| {
            let create = scope.spawn(|| server(&plugin, "a").create(&json!({"label": "a"})));
            await_faults(&plugin, 1);
            end(&plugin, signal);
            create.join().unwrap().unwrap_err()
        });
        let stored = failure
            .stored
            .unwrap_or_else(|| panic!("{signal:?} lost the object: {}", failure.message));
        assert_eq!(stored.id, live_object(&plugin, "a").1["id"]);
        assert_no_temporary_files(&plugin);
    }
}

#[test]
fn a_provider_that_is_deaf_to_stop_ends_with_the_plugin() {
    // Side by side, since each may wait out the provider's grace.
    thread::scope(|scope| {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            scope.spawn(move || {
                let plugin = Plugin::new(&spec("framework"));
                plugin
                    .fixture()
                    .set_faults(json!([{"on": "create", "sleep_ms": 60_000}]));
                thread::scope(|scope| {
                    let create = scope.spawn(|| server(&plugin, "a").create(&json!({"label": "a"})));
                    await_faults(&plugin, 1);
                    if signal != Signal::KILL {
                        // The first signal asks the provider to stop, and waits for its reply.
                        plugin.process().signal(signal);
                        eventually("it is asked to stop", || {
                            !plugin.fixture().calls_to("StopProvider").is_empty()
                        });
                    }
                    end(&plugin, signal);
                    let message = create.join().unwrap().unwrap_err().message;
                    assert!(
                        signal == Signal::KILL || message.contains("outcome is unknown"),
                        "{signal:?}: {message}"
                    );
                });
            });
        }
    });
}

#[test]
fn the_plugin_and_its_provider_end_when_the_engine_is_killed() {
    let stack = stack("framework");
    stack.program(servers(json!({"a": {}})));
    stack.fixture().set_faults(json!([{"on": "create", "block": true}]));
    let up = stack.spawn(&["up", "--skip-preview"]);
    let plugin = await_faults(&stack, 1).parent().unwrap();
    let others = Process::descendant(up.id())
        .unwrap()
        .children()
        .into_iter()
        .filter(|&child| child != plugin);
    up.signal(Signal::KILL);
    // The language host would stay for minutes.
    others.for_each(|other| other.signal(Signal::KILL));
    eventually("the plugin ends", || !Process::is_running(plugin.id()));
    assert_providers_end(&stack);
}

/// Signals the plugin alone, and not its process group, so that only the plugin can end the provider.
#[track_caller]
fn end(plugin: &Plugin, signal: Signal) {
    let process = plugin.process();
    process.signal(signal);
    eventually(&format!("{signal:?} ends the plugin"), || {
        !Process::is_running(process.id())
    });
    assert_providers_end(plugin);
}
