//! Actions, as resources that run them and by `causeway invoke`.

use regress_tests::cross::assert_same_requests;
use regress_tests::plugin::Plugin;
use regress_tests::{Fixture, Output, Running, Signal, Stack, Tofu, tools};
use serde_json::{Value, json};

use crate::FRAMEWORKS;
use crate::support::*;

const INVOKE: &str = "InvokeAction";
const TOKEN: &str = "fixture:index/actionFlush:ActionFlush";

fn spec(sdk: &str) -> Value {
    let text = json!({"type": "string", "optional": true});
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let label = json!({"type": "string", "required": true, "force_new": true});
    json!({
        "sdk": sdk,
        "provider": {"attributes": {"region": text}},
        "resources": {"fixture_cache": {"attributes": {"id": id, "label": label, "zone": text}}},
        "actions": {"fixture_flush": {
            "attributes": {
                "cache_id": {"type": "string", "required": true},
                "depth": {"type": "int", "optional": true},
                "token": {"type": "string", "optional": true, "write_only": true},
                "triggers": text,
            },
            "blocks": {"path": {"nesting": "list", "attributes": {"glob": text}}},
        }},
    })
}

fn stack(sdk: &str) -> Stack {
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &spec(sdk), &[]);
    stack
}

/// A cache, and an action that follows its ID and `round`.
fn declare(stack: &Stack, label: &str, round: u8, depth: Value) {
    let properties = json!({
        "cacheId": "${cache.id}", "depth": depth, "token": "hush-token", "paths": [{"glob": "/*"}],
        "actionTriggers": "its own", "triggers": ["${cache.id}", round],
    });
    stack.program(json!({"resources": {
        "cache": {"type": "fixture:Cache", "properties": {"label": label}},
        "flush": {"type": "fixture:ActionFlush", "properties": properties},
    }}));
}

/// The config of each action that has run since the last call.
fn take_runs(stack: &Stack) -> Vec<Value> {
    let calls = stack.fixture().take_calls().into_iter();
    calls
        .filter(|call| call["rpc"] == INVOKE)
        .map(|call| call["config"].clone())
        .collect()
}

fn lives(sdk: &str) {
    let stack = stack(sdk);
    declare(&stack, "a", 1, json!(1));
    assert_eq!(stack.preview().op("flush"), "create");
    assert_eq!(
        stack.fixture().calls_to("PlanAction")[0]["config"]["cache_id"],
        unknown()
    );
    assert!(take_runs(&stack).is_empty());

    let up = stack.up();
    assert_one_says(&up.messages("info"), &["working on", "its own", "[secret]"]);
    let runs = take_runs(&stack);
    assert_eq!((runs.len(), &runs[0]["token"]), (1, &json!("hush-token")));
    assert!(!format!("{}{}", up.text(), stack.export_with_secrets().0).contains("hush-token"));

    stack.refresh().assert_no_changes();
    stack.up().assert_no_changes();
    declare(&stack, "a", 1, json!(2));
    let edited = stack.up();
    edited.assert_changes(&[("flush", "update")]);
    assert_one_says(&edited.messages("info"), &["do not run", "`triggers`"]);
    assert!(take_runs(&stack).is_empty());

    // A failure fails the run, and the trigger stays due until the action succeeds.
    declare(&stack, "b", 1, json!({"fn::secret": 2}));
    let preview = stack.preview();
    preview.assert_says("~ triggers: [");
    assert_one_says(&preview.messages("warning"), &["depth: this is secret from now on"]);
    let fault = json!({"on": "invoke", "error": "too deep", "path": "depth", "quote": "token"});
    stack.fixture().set_faults(json!([fault]));
    let failed = stack.try_up().fails_with("depth: too deep");
    assert!(!failed.text().contains("hush-token"));
    stack.fixture().set_faults(json!([]));
    stack.up();
    stack.up().assert_no_changes();
    let runs = take_runs(&stack);
    let cache = stack.fixture().cloud().into_values().next().unwrap();
    assert_eq!((runs.len(), &runs[1]["cache_id"]), (2, &cache["id"]));

    let exported = stack.causeway(&["state", "export"]).success();
    exported.assert_says("it is an action");
    assert_eq!(exported.json()["resources"].as_array().unwrap().len(), 1);
    let mut later = spec(sdk);
    later["actions"] = json!({});
    stack.put_fixture("2.0.0", &later);
    for (release, outcome) in [("1.0.0", "2 the same"), ("2.0.0", "1 failing")] {
        stack
            .causeway(&["upgrade-check", Fixture::SOURCE, release])
            .assert_says(outcome);
    }
    stack.destroy();
    assert!(take_runs(&stack).is_empty() && stack.fixture().cloud().is_empty());
}

#[test]
fn an_action_runs_once_for_each_trigger() {
    lives("framework");
}

#[test]
#[ignore = "slow"]
fn an_action_runs_once_for_each_trigger_on_protocol_5() {
    lives("framework5");
}

#[test]
#[ignore = "slow"]
fn a_trigger_whose_source_is_deleted_first_counts_by_its_value() {
    let stack = stack("framework");
    for (label, runs) in [("a", 1), ("b", 0)] {
        let options = json!({"deleteBeforeReplace": true});
        stack.program(json!({"resources": {
            "cache": {"type": "fixture:Cache", "properties": {"label": label, "zone": "north"}, "options": options},
            "flush": {"type": "fixture:ActionFlush", "properties": {"cacheId": "c", "triggers": "${cache.zone}"}},
        }}));
        stack.up();
        assert_eq!(take_runs(&stack).len(), runs);
    }
}

#[test]
#[ignore = "slow"]
fn the_requests_are_terraforms() {
    for sdk in FRAMEWORKS {
        let (stack, terraform) = (stack(sdk), Tofu::terraform());
        terraform.add_fixture("1.0.0", &spec(sdk));
        for label in ["a", "a", "b"] {
            let trigger = json!({"events": ["after_create"], "actions": ["action.fixture_flush.flush"]});
            let config = json!({
                "cache_id": label, "depth": 3, "token": "hush-token", "path": [{"glob": "/*"}],
            });
            terraform.config(json!({
                "resource": {"fixture_cache": {"cache": {"label": label, "lifecycle": {"action_trigger": trigger}}}},
                "action": {"fixture_flush": {"flush": {"config": config}}},
            }));
            terraform.apply(&[]);
            let properties = json!({
                "cacheId": label, "depth": 3, "token": "hush-token", "paths": [{"glob": "/*"}], "triggers": label,
            });
            stack.program(json!({"resources": {"flush": {"type": "fixture:ActionFlush", "properties": properties}}}));
            stack.preview();
            stack.up();
        }
        let rpcs = ["ValidateActionConfig", "PlanAction", INVOKE];
        let [theirs, ours] = [terraform.fixture(), stack.fixture()].map(|fixture| fixture.calls());
        assert_same_requests("fixture_flush", &rpcs, &theirs, &ours);
        assert_eq!(take_runs(&stack).len(), 2);
    }
}

#[test]
#[ignore = "slow"]
fn a_wrong_argument_fails_the_preview() {
    let stack = stack("framework");
    declare(&stack, "a", 1, json!(1.5));
    stack.deploy(&["preview"]).fails_with("depth");
    declare(&stack, "a", 1, json!(1));
    let fault = json!({"on": "plan_action", "error": "no such path", "path": "path.0.glob"});
    stack.fixture().set_faults(json!([fault]));
    stack.deploy(&["preview"]).fails_with("paths[0].glob: no such path");
    assert!(take_runs(&stack).is_empty());
}

#[test]
#[ignore = "slow"]
fn ctrl_c_or_a_time_limit_stops_it_and_progress_comes_first() {
    let stack = stack("framework");
    stack.fixture().set_faults(json!([{"on": "invoke", "block": true}]));
    let mut flush = json!({"type": "fixture:ActionFlush", "properties": {"cacheId": "c"}});
    stack.program(json!({"resources": {"flush": flush}}));
    let mut by_hand = stack.command(tools::causeway());
    by_hand.args(["invoke", "fixture_flush", "cache_id=c"]);
    let starts: [&mut dyn FnMut() -> Running; 2] =
        [&mut || stack.spawn(&["up", "--yes", "--skip-preview"]), &mut || {
            Running::start(&mut by_hand)
        }];
    for start in starts {
        let running = start();
        regress_tests::eventually("its progress is shown", || {
            running.printed().concat().contains("working on")
        });
        running.signal(Signal::INT);
        running.wait().fails_with("the action was cancelled");
    }
    flush["options"] = json!({"customTimeouts": {"create": "1s"}});
    stack.program(json!({"resources": {"flush": flush}}));
    stack.try_up().fails_with("did not end within its `customTimeouts`");
    assert!(!stack.export().names().contains(&"flush".to_owned()));
}

#[test]
fn one_that_is_run_by_hand_has_the_stacks_settings_and_stores_nothing() {
    let mut stack = stack("framework5");
    stack.configure(json!({"fixture:region": "moon"}));
    stack.set_env("FLUSH_TOKEN", "hush-token");
    let invoke = |words: &str| -> Output { stack.causeway(&words.split(' ').collect::<Vec<_>>()) };
    for (words, remedy) in [
        ("invoke fixture_flsuh", "did you mean `fixture_flush`"),
        ("invoke fixture_cache", "has the action `fixture_cache`"),
        ("invoke fixture_flush", "cacheId"),
        ("invoke fixture_flush cacheid=c", "did you mean `cacheId`"),
        ("invoke fixture_flush cache_id=c paths=/*", "write it as JSON"),
        (
            "invoke fixture_flush cache_id=c --secret token=hush-token",
            "that is set",
        ),
    ] {
        assert!(!invoke(words).fails_with(remedy).text().contains("hush-token"));
    }
    assert!(take_runs(&stack).is_empty());

    let ran =
        invoke(r#"invoke fixture:ActionFlush --secret cache_id=FLUSH_TOKEN depth=2 paths=[{"glob":"/*"}]"#).success();
    ran.assert_says("working on");
    assert!(!ran.text().contains("hush-token"), "{ran}");
    assert_eq!(
        stack.fixture().calls_to("ConfigureProvider")[0]["config"]["region"],
        "moon"
    );
    let expected = json!({
        "cache_id": "hush-token", "depth": number(2), "path": [{"glob": "/*"}], "token": null, "triggers": null,
    });
    assert_eq!(take_runs(&stack), [expected]);
}

#[test]
fn an_action_with_no_result_has_not_succeeded() {
    let plugin = Plugin::new(&spec("framework"));
    for (fault, cause) in [
        (json!({"on": "invoke", "status": "ABORTED"}), "ended with no result"),
        (json!({"on": "invoke", "exit": 3}), "look whether the action was done"),
    ] {
        plugin.fixture().set_faults(json!([fault]));
        let failure = plugin
            .resource(TOKEN, "flush")
            .create(&json!({"cacheId": "c"}))
            .unwrap_err();
        assert!(
            failure.message.contains(cause) && failure.stored.is_none(),
            "{failure:?}"
        );
    }
}

#[test]
fn an_alias_cannot_turn_an_object_into_an_action() {
    let plugin = Plugin::new(&spec("framework"));
    let (cache, flush) = (
        plugin.resource("fixture:index/cache:Cache", "it"),
        plugin.resource(TOKEN, "it"),
    );
    let (of_cache, of_flush) = (json!({"label": "a"}), json!({"cacheId": "c"}));
    let (object, run) = (cache.create(&of_cache).unwrap(), flush.create(&of_flush).unwrap());
    for refused in [flush.diff(&object, &of_flush), cache.diff(&run, &of_cache)] {
        assert_one_says(&[&refused.unwrap_err().message], &["remove the alias"]);
    }
    assert_one_says(&[&flush.read(&object).unwrap_err().message], &["no object to import"]);
    // In a later run with `--replace`, the old object is still deleted.
    plugin.cancel().unwrap();
    plugin.attach();
    plugin.configure(&json!({})).unwrap();
    flush.delete(&object).unwrap();
    assert!(plugin.fixture().cloud().is_empty());
}

#[test]
fn a_provider_that_has_none_says_so() {
    let plugin = Plugin::new(&json!({"sdk": "sdkv2"}));
    let failure = plugin.resource(TOKEN, "flush").check(&json!({})).unwrap_err();
    assert_one_says(
        &[&failure.message],
        &["the package fixture 1.0.0 has no", "ActionFlush"],
    );
}
