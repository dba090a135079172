//! The schema cache saves the provider's schema call, and never gives a stale schema or a failed run.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::time::{Duration, SystemTime};

use regress_tests::plugin::Plugin;
use regress_tests::{Home, Output, Process, eventually, tools};
use serde_json::{Value, json};

use crate::{live, server, servers, spec, stack};

/// A later build of the provider, whose servers have a `colour`.
fn coloured() -> Value {
    let mut spec = spec("raw6");
    spec["resources"]["fixture_server"]["attributes"]["colour"] = json!({"type": "string", "optional": true});
    spec
}

fn knows_colour(plugin: &Plugin) -> bool {
    server(plugin, "a")
        .check(&json!({"label": "a", "colour": "red"}))
        .is_ok()
}

#[track_caller]
fn assert_works(plugin: &Plugin) {
    let a = server(plugin, "a");
    let object = a.create(&json!({"label": "a", "cpuCount": 2})).unwrap();
    assert_eq!(object.outputs["cpuCount"], 2);
    a.delete(&object).unwrap();
}

#[test]
fn a_second_start_has_every_kind_of_schema_without_asking() {
    let (mut spec, text) = (spec("framework"), json!({"type": "string", "optional": true}));
    let server_spec = &mut spec["resources"]["fixture_server"];
    server_spec["identity"] = json!({"attributes": {"key": {"type": "string", "required": true, "copy_of": "id"}}});
    server_spec["list"] = json!({"attributes": {"zone": text}});
    spec["ephemeral_resources"] = json!({"fixture_ticket": {"attributes": {"scope": text}}});
    spec["functions"] = json!({"echo": {"parameters": [{"name": "text", "type": "string"}]}});
    let home = Home::new(&spec);
    let fresh = home.open(&[("CAUSEWAY_NO_SCHEMA_CACHE", "1")]).schema();
    assert_eq!((home.take_schema_calls(), home.cached().len()), (1, 0));
    let functions = fresh["functions"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect::<String>();
    assert!(
        ["Image", "Ticket", "echo"].iter().all(|name| functions.contains(name)),
        "{functions}"
    );
    assert!(fresh["resources"]["fixture:index/server:Server"]["listInputs"]["properties"]["zone"].is_object());

    assert_eq!(home.open(&[]).schema(), fresh);
    assert_eq!(home.take_schema_calls(), 1);
    let warm = home.open(&[]);
    assert_eq!(warm.schema(), fresh);
    let a = server(&warm, "a");
    let object = a.create(&json!({"label": "a"})).unwrap();
    a.read(&object).unwrap();
    assert_eq!(
        home.fixture().calls_to("ReadResource")[0]["identity"],
        json!({"key": object.id})
    );
    assert!(home.fixture().calls_to("GetResourceIdentitySchemas").is_empty());
    assert_eq!(home.take_schema_calls(), 0);
}

#[test]
fn on_every_sdk_a_cached_schema_saves_the_schema_calls_and_no_other() {
    for sdk in ["sdkv2", "framework", "framework5", "raw6"] {
        let home = Home::new(&spec(sdk));
        let [mut cold, warm] = [(); 2].map(|()| {
            let (plugin, inputs) = (home.open(&[]), json!({"label": "a", "cpuCount": 3}));
            let a = server(&plugin, "a");
            let created = a.create(&json!({"label": "a"})).unwrap();
            a.diff(&created, &inputs).unwrap();
            a.delete(&a.read(&a.update(&created, &inputs).unwrap()).unwrap())
                .unwrap();
            let mut calls = home.fixture().take_calls();
            calls.iter_mut().for_each(|call| call["pid"] = Value::Null);
            calls
        });
        let saved: Vec<_> = cold.drain(..2).map(|mut call| call["rpc"].take()).collect();
        assert_eq!(saved, ["GetProviderSchema", "GetResourceIdentitySchemas"], "{sdk}");
        assert_eq!(warm, cold, "{sdk}");
    }
}

/// That release declares the schema call optional, and without it knows none of its types.
#[test]
fn a_provider_on_framework_1_4_0_works_from_the_cache() {
    let binary = tools::early_framework_provider();
    for protocol in ["five", "six"] {
        let home = Home::new(&spec("raw6"));
        let log = home.folder("logs").join("provider");
        let variables = [
            ("FRAMEWORK_PROTOCOL", protocol),
            ("TF_LOG", "trace"),
            ("TF_LOG_PATH", log.to_str().unwrap()),
        ];
        for is_cached in [false, true] {
            fs::write(&log, "").unwrap();
            let plugin = home.open_binary(&binary, &variables);
            let note = plugin
                .resource("early:index/note:Note", "a")
                .create(&json!({"text": "hello"}))
                .unwrap();
            assert_eq!(note.outputs["text"], "hello");
            let logged = |call: &str| fs::read_to_string(&log).unwrap().contains(call);
            eventually("the create is logged", || logged("ApplyResourceChange"));
            assert_eq!(logged("GetProviderSchema"), !is_cached, "{protocol}");
        }
    }
}

#[test]
fn a_warning_about_the_schema_is_repeated_and_an_error_is_not_kept() {
    let home = Home::new(&spec("raw6"));
    home.fixture()
        .set_faults(json!([{"on": "schema", "error": "no schema today"}]));
    let failure = home
        .plugin(&[])
        .open_package(&json!({"local": {"path": home.binary()}}))
        .unwrap_err();
    assert!(
        failure.message.contains("no schema today") && home.cached().is_empty(),
        "{failure:?}"
    );
    home.fixture()
        .set_faults(json!([{"on": "schema", "after": true, "warning": "this release is old"}]));
    for _ in 0..2 {
        assert!(home.open(&[]).logs().contains("this release is old"));
    }
    assert_eq!(home.take_schema_calls(), 2);
}

#[test]
fn a_provider_that_needs_its_schema_call_gets_it_at_each_start() {
    let mut spec = spec("raw5");
    spec["schema_optional"] = json!(false);
    // Large enough to be moved out of memory.
    spec["resources"]["fixture_large"] =
        json!({"attributes": {"x".repeat(2 << 20): {"type": "bool", "optional": true}}});
    let home = Home::new(&spec);
    (0..2).for_each(|_| assert_works(&home.open(&[])));
    assert_eq!((home.take_schema_calls(), home.cached().len()), (2, 0));
}

#[test]
fn a_damaged_file_is_replaced() {
    let home = Home::new(&spec("raw6"));
    let expected = home.open(&[]).schema();
    let file = home.cached().remove(0);
    let whole = fs::read(&file).unwrap();
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let (length, name) = (
        whole.len(),
        whole.windows(9).position(|bytes| bytes == b"cpu_count").unwrap(),
    );
    let cut = [0, 20, length / 2, length - 1].map(|kept| whole[..kept].to_vec());
    let changed = [0, name, length - 40, length - 12, length - 1].map(flipped);
    for damaged in cut.into_iter().chain(changed).chain([vec![0; length], whole.repeat(2)]) {
        home.take_schema_calls();
        fs::write(&file, damaged).unwrap();
        assert_eq!(home.open(&[]).schema(), expected);
        assert_eq!(home.take_schema_calls(), 1);
        assert!(fs::read(&file).unwrap() == whole);
    }
}

#[test]
fn a_binary_rewritten_with_its_size_and_time_kept_is_asked_again() {
    let home = Home::new(&spec("raw6"));
    let first = home.open(&[]);
    assert!(!knows_colour(&first));
    let provider = first.process().children()[0].id();
    drop(first);
    eventually("the provider has ended", || !Process::is_running(provider));

    home.set_spec(&coloured());
    // By another process: a fork on another thread could keep our own handle open, and the binary would not run.
    let rewrite = r#"cp -p "$1" "$1.old" && cat "$1.old" >"$1" && touch -r "$1.old" "$1""#;
    Output::of(home.command("sh").args(["-c", rewrite, "sh"]).arg(home.binary())).success();
    assert!(knows_colour(&home.open(&[])));
    assert_eq!(home.cached().len(), 1);
}

#[test]
fn a_script_is_never_cached() {
    let home = Home::new(&spec("raw6"));
    let real = home.binary().with_file_name("real");
    fs::rename(home.binary(), &real).unwrap();
    let script = home.write("script", "#!/bin/sh\nexec \"$(dirname \"$0\")/real\"\n");
    Output::of(home.command("install").arg(script).arg(home.binary())).success();
    assert!(!knows_colour(&home.open(&[])));
    home.set_spec(&coloured());
    assert!(knows_colour(&home.open(&[])));
}

#[test]
fn adding_the_package_again_mends_what_no_key_can_see() {
    let home = Home::new(&spec("raw6"));
    let shells = [&[][..], &[("OTHER_SHELL", "yes")]];
    shells.iter().for_each(|variables| drop(home.open(variables)));
    home.set_spec(&coloured());
    home.plugin(&[])
        .add_package(&[home.binary().to_str().unwrap()])
        .unwrap();
    assert!(shells.iter().all(|variables| knows_colour(&home.open(variables))));
    assert_eq!(home.take_schema_calls(), 4);
}

#[test]
fn a_variable_that_changes_the_schema_is_noticed_and_a_rotated_token_costs_nothing() {
    let mut spec = spec("sdkv2");
    spec["resources"]["fixture_server"]["attributes"]["label"]["env"] = json!("FIXTURE_LABEL");
    let home = Home::new(&spec);
    let is_required = |variables: &[_]| {
        home.open(variables).schema()["resources"]["fixture:index/server:Server"]["requiredInputs"] == json!(["label"])
    };
    assert!(is_required(&[]) && !is_required(&[("FIXTURE_LABEL", "one")]));
    assert_eq!(home.take_schema_calls(), 2);
    assert!(is_required(&[]) && !is_required(&[("FIXTURE_LABEL", "two")]));
    assert_eq!(home.take_schema_calls(), 0);
    for (switch, calls) in [("true", 1), ("false", 1), ("TRUE", 0)] {
        home.open(&[("FIXTURE_PREVIEW", switch)]);
        assert_eq!(home.take_schema_calls(), calls, "{switch}");
    }
}

#[test]
fn starts_at_once_all_succeed_and_leave_one_whole_file() {
    let home = Home::new(&spec("raw6"));
    // All miss the cache, and are then let go together.
    home.fixture().set_faults(json!([{"on": "schema", "wait_for": "go"}]));
    let schemas = std::thread::scope(|scope| {
        let starts = [(); 6].map(|()| scope.spawn(|| home.open(&[]).schema()));
        eventually("all six have asked", || home.fixture().fired().len() == 6);
        home.fixture().release("go");
        starts.map(|start| start.join().unwrap())
    });
    assert_eq!((home.take_schema_calls(), home.cached().len()), (6, 1));
    let warm = home.open(&[]).schema();
    assert!(schemas.iter().all(|schema| *schema == warm));
    assert_eq!(home.take_schema_calls(), 0);
}

#[test]
fn the_folder_may_be_deleted_during_a_run() {
    let home = Home::new(&spec("raw6"));
    let plugins = [home.open(&[]), home.open(&[])];
    fs::remove_dir_all(home.cache()).unwrap();
    plugins.iter().for_each(assert_works);
}

#[test]
fn a_file_overwritten_during_a_run_is_not_believed() {
    let home = Home::new(&spec("raw6"));
    let (plugin, file) = (home.open(&[]), home.cached().remove(0));
    let name = fs::read(&file)
        .unwrap()
        .windows(9)
        .position(|bytes| bytes == b"cpu_count")
        .unwrap();
    File::options()
        .write(true)
        .open(file)
        .unwrap()
        .write_all_at(b"g", name as u64)
        .unwrap();
    home.take_schema_calls();
    std::thread::scope(|scope| {
        for label in ["a", "b", "c"] {
            let plugin = &plugin;
            scope.spawn(move || {
                server(plugin, label)
                    .create(&json!({"label": label, "cpuCount": 2}))
                    .unwrap()
            });
        }
    });
    assert_eq!(home.take_schema_calls(), 1);
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_time() {
    let home = Home::new(&spec("raw6"));
    home.open(&[]);
    let file = home.cached().remove(0);
    // Permissions would not stop root, so the last two obstacles are of kinds that stop anyone.
    fs::remove_file(&file).unwrap();
    fs::set_permissions(home.cache(), fs::Permissions::from_mode(0o555)).unwrap();
    assert_works(&home.open(&[]));
    fs::set_permissions(home.cache(), fs::Permissions::from_mode(0o755)).unwrap();

    _ = fs::remove_file(&file);
    fs::create_dir(&file).unwrap();
    assert_works(&home.open(&[]));
    assert_eq!(home.cached(), [file]);

    fs::remove_dir_all(home.cache()).unwrap();
    fs::write(home.cache(), "").unwrap();
    assert_works(&home.open(&[]));
}

/// A limit on the size of files fails a write half-way, as a full disk does.
#[test]
fn a_disk_that_fills_fails_no_deployment() {
    let stack = stack("raw6");
    let mut spec = spec("raw6");
    spec["resources"]["fixture_large"] =
        json!({"attributes": {"x".repeat(300_000): {"type": "bool", "optional": true}}});
    stack.add_fixture("2.0.0", &spec, &["--include", "fixture_server"]);
    let cache = stack.folder("pulumi-home/causeway/schemas");
    fs::remove_dir_all(&cache).unwrap();
    let plugin = format!("pulumi-home/plugins/resource-causeway-v{}", tools::CAUSEWAY_VERSION);
    let plugin = stack.folder(plugin).join("pulumi-resource-causeway");
    fs::rename(&plugin, plugin.with_file_name("real")).unwrap();
    let script = stack.write(
        "script",
        "#!/bin/sh\nulimit -f 200\nexec \"$(dirname \"$0\")/real\" \"$@\"\n",
    );
    Output::of(stack.command("install").arg(script).arg(plugin)).success();
    stack.program(servers(json!({"a": {}})));
    stack.up();
    assert_eq!(live(&stack), ["a"]);
    assert_eq!(fs::read_dir(cache).into_iter().flatten().count(), 0);
}

#[test]
fn the_oldest_files_go_when_the_folder_is_full() {
    let home = Home::new(&spec("raw6"));
    fs::create_dir_all(home.cache()).unwrap();
    for (name, age) in [("older", 2), ("old", 1)] {
        let file = File::create(home.cache().join(name)).unwrap();
        file.set_len(300 << 20).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60 * age))
            .unwrap();
    }
    home.open(&[]);
    assert!(
        home.cached().len() == 2 && home.cache().join("old").exists(),
        "{:?}",
        home.cached()
    );
}
