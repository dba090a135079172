//! Ephemeral resources: invokes with secret results, renewed while the run lasts and closed at its end.

use std::sync::LazyLock;

use base64::prelude::*;
use regress_tests::cross::assert_same_requests;
use regress_tests::plugin::{Plugin, plain};
use regress_tests::{Signal, State, Tofu, eventually};
use serde_json::{Value, json};

use crate::support::*;
use crate::{FRAMEWORKS, invoke, names, serving};

const OPEN: &str = "OpenEphemeralResource";
const RENEW: &str = "RenewEphemeralResource";
const CLOSE: &str = "CloseEphemeralResource";
const TOKEN: &str = "fixture:index/ephemeralAccessToken:ephemeralAccessToken";

fn ephemeral_resources(prefix: &str) -> Value {
    let computed = |ty, value| json!({"type": ty, "computed": true, "value": value});
    json!({"ephemeral_resources": {
        format!("{prefix}_access_token"): {
            "renew_ms": 100,
            "attributes": {
                "role_name": "required string",
                "max_uses": "optional int",
                "bearer": computed("string", json!("fleeting-token")),
                "expires_in": computed("int", json!(60)),
            },
            "blocks": {"scope": {"nesting": "list", "attributes": {"path": "optional string"}}},
        },
        format!("{prefix}_notice"): {"attributes": {"text": computed("string", json!("exported-notice"))}},
    }})
}

/// A resource that is given a token, and a stack output that is given a notice, which is never renewed.
fn login() -> Case {
    let attributes = json!({"password": "optional write_only string", "revision": "optional int"});
    let inputs = |revision| json!({"password": "${SDK_token.bearer}", "revision": revision});
    let arguments = json!({"roleName": "deploy", "scopes": [{"path": "/db"}]});
    let variables = json!({
        "SDK_token": invoke("SDK:index/ephemeralAccessToken:ephemeralAccessToken", arguments),
        "SDK_notice": invoke("SDK:index/ephemeralNotice:ephemeralNotice", json!({})),
    });
    Case::new("login", FRAMEWORKS, json!({"attributes": attributes}))
        .spec(ephemeral_resources("SDK"))
        .program(json!({"variables": variables, "outputs": {"SDK": "${SDK_notice.text}"}}))
        .inputs(inputs(1))
        .inputs(inputs(2))
}

struct Run {
    previewed: Scene,
    /// The log of a create that lasted for three renewals.
    created: Vec<Value>,
    stored: State,
    revealed: State,
    failed: Scene,
    closed_under_the_apply: Vec<Value>,
    /// The log of an update that Ctrl-C ended.
    interrupted: Vec<Value>,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let project = Project::new(vec![login()]);
    let (fixture, previewed) = (project.fixture(), project.preview());

    fixture.set_faults(json!([{"on": "create", "wait_for": "renewed"}]));
    let is_renewed = |name: &String| of(&fixture.calls(), name, RENEW).len() >= 3;
    let up = project.spawn(&["up", "--skip-preview"]);
    let up = up.wait_until(|| names(FRAMEWORKS, "access_token").iter().all(is_renewed));
    fixture.release("renewed");
    up.wait().success();
    let (created, stored, revealed) = (fixture.take_calls(), project.stored(), project.export_with_secrets());

    project.step(1);
    fixture.set_faults(json!([{"on": "update", "error": "the server is busy", "quote": "password"}]));
    let failed = project.failing_up();

    // One plugin is still applying after Ctrl-C, and the other is idle. Both must go on renewing.
    fixture.set_faults(json!([{"on": "update", "type": "framework5_login", "wait_for": "interrupted"}]));
    fixture.take_fired();
    let renewed = || {
        names(FRAMEWORKS, "access_token")
            .into_iter()
            .map(|name| of(&fixture.calls(), &name, RENEW).len())
    };
    let up = project.spawn(&["up", "--skip-preview"]);
    let up = up.wait_until(|| !fixture.fired().is_empty() && renewed().all(|count| count > 0));
    up.signal(Signal::INT);
    let up = up.wait_until(|| !fixture.calls_to("StopProvider").is_empty());
    let before = renewed().max().unwrap();
    let up = up.wait_until(|| renewed().all(|count| count >= before + 3) || !fixture.calls_to(CLOSE).is_empty());
    let closed_under_the_apply = fixture.calls_to(CLOSE);
    fixture.release("interrupted");
    assert!(!up.wait().status.success());
    Run {
        previewed,
        created,
        stored,
        revealed,
        failed,
        closed_under_the_apply,
        interrupted: fixture.take_calls(),
    }
});

fn of<'a>(log: &'a [Value], name: &str, rpc: &str) -> Vec<&'a Value> {
    log.iter()
        .filter(|call| call["type"] == name && call["rpc"] == rpc)
        .collect()
}

/// What the fixture keeps in a call's private bytes.
fn lease(call: &Value) -> Value {
    let private: Value = serde_json::from_str(call["private"].as_str().unwrap()).unwrap();
    serde_json::from_slice(&BASE64_STANDARD.decode(private["fixture"].as_str().unwrap()).unwrap()).unwrap()
}

fn renewals(call: &Value) -> usize {
    lease(call)["renewals"].as_u64().unwrap() as usize
}

/// Asserts that a type was opened once, renewed with the latest private bytes each time, and closed with the last.
#[track_caller]
fn assert_closed(log: &[Value], name: &str) {
    assert_eq!(of(log, name, OPEN).len(), 1, "{name}");
    let renewed: Vec<_> = of(log, name, RENEW).into_iter().map(renewals).collect();
    assert_eq!(renewed, (0..renewed.len()).collect::<Vec<_>>(), "{name}");
    assert_eq!(
        of(log, name, CLOSE).into_iter().map(renewals).collect::<Vec<_>>(),
        [renewed.len()],
        "{name}"
    );
    assert_eq!(log.iter().rfind(|call| call["type"] == name).unwrap()["rpc"], CLOSE);
}

#[test]
#[ignore = "slow"]
fn it_is_renewed_while_the_run_lasts_and_closed_at_its_end() {
    for sdk in FRAMEWORKS {
        let (token, notice) = (format!("{sdk}_access_token"), format!("{sdk}_notice"));
        for log in [&RUN.previewed.log, &RUN.created] {
            assert_closed(log, &token);
            assert_closed(log, &notice);
            assert!(of(log, &notice, RENEW).is_empty());
        }
        assert!(of(&RUN.created, &token, RENEW).len() >= 3);
    }
}

#[test]
#[ignore = "slow"]
fn it_is_closed_after_a_failure_and_after_ctrl_c() {
    for log in [&RUN.failed.log, &RUN.interrupted] {
        names(FRAMEWORKS, "access_token")
            .iter()
            .for_each(|name| assert_closed(log, name));
        // The update does not wait for a notice, so the run may end before one is opened.
        for name in &names(FRAMEWORKS, "notice") {
            assert_eq!(of(log, name, CLOSE).len(), of(log, name, OPEN).len(), "{name}");
        }
    }
    assert_eq!(RUN.closed_under_the_apply, [Value::Null; 0]);
    RUN.failed.assert_says("the server is busy");
    RUN.failed.assert_hides("fleeting-token");
}

#[test]
#[ignore = "slow"]
fn passed_to_a_write_only_attribute_it_is_stored_nowhere() {
    for name in &names(FRAMEWORKS, "login") {
        assert_eq!(
            of(&RUN.created, name, "ApplyResourceChange")[0]["config"]["password"],
            "fleeting-token"
        );
    }
    assert!(
        !RUN.revealed.0.to_string().contains("fleeting-token"),
        "{:#}",
        RUN.revealed.0
    );
}

#[test]
#[ignore = "slow"]
fn passed_elsewhere_it_is_stored_encrypted() {
    for sdk in FRAMEWORKS {
        assert!(is_secret(&RUN.stored.resource("test-dev")["outputs"][sdk]));
        assert_eq!(RUN.revealed.outputs("test-dev")[sdk], "exported-notice");
    }
}

#[test]
#[ignore = "slow"]
fn the_requests_are_opentofus() {
    for sdk in FRAMEWORKS {
        let (tofu, token) = (serving(&login(), sdk, Tofu::new()), format!("{sdk}_access_token"));
        let password = format!("${{ephemeral.{token}.it.bearer}}");
        tofu.config(json!({
            "ephemeral": {&token: {"it": {"provider": "fixture", "role_name": "deploy", "scope": [{"path": "/db"}]}}},
            "resource": {format!("{sdk}_login"): {"it": {"provider": "fixture", "password": password, "revision": 1}}},
        }));
        tofu.apply(&[]);
        let log = tofu.fixture().calls();
        assert_same_requests(&token, &["ValidateEphemeralResourceConfig", OPEN], &log, &RUN.created);
        assert_same_requests(&format!("{sdk}_login"), &["ApplyResourceChange"], &log, &RUN.created);
    }
}

fn plugin(faults: Value) -> Plugin {
    let case = Case::new("unused", FRAMEWORK, json!({"attributes": {}})).spec(ephemeral_resources("fixture"));
    let mut spec = case.spec_for("framework", 0);
    spec["resources"] = json!({});
    let plugin = Plugin::new(&spec);
    plugin.fixture().set_faults(faults);
    plugin
}

#[test]
fn every_result_is_secret() {
    let result = plugin(json!([])).invoke(TOKEN, &json!({"roleName": "deploy"})).unwrap();
    for name in ["bearer", "expiresIn", "roleName"] {
        assert_eq!(plain(&result)[name], "[secret]", "{result}");
    }
    assert_eq!(
        [&result["bearer"]["value"], &result["expiresIn"]["value"]],
        [&json!("fleeting-token"), &json!(60)]
    );
}

#[test]
fn what_is_refused_is_named_and_not_left_open() {
    let plugin = plugin(json!([
        {"on": "validate_ephemeral", "where": {"max_uses": 0}, "error": "must be positive", "path": "max_uses"},
        {"on": "open", "where": {"role_name": "root"}, "error": "access denied"},
    ]));
    for (arguments, facts) in [
        (json!({}), &["roleName", "required"][..]),
        (
            json!({"roleName": "deploy", "maxUses": 0}),
            &["maxUses", "must be positive"],
        ),
        (json!({"roleName": "root"}), &["access denied"]),
    ] {
        assert_one_says(&[&plugin.invoke(TOKEN, &arguments).unwrap_err().message], facts);
    }
    plugin.cancel().unwrap();
    assert_eq!([OPEN, CLOSE].map(|rpc| plugin.fixture().calls_to(rpc).len()), [1, 0]);
}

#[test]
fn a_failed_renewal_or_close_is_told_and_the_rest_are_closed() {
    let plugin = plugin(json!([{"on": "renew", "error": "lease expired"}, {"on": "close", "error": "cannot revoke"}]));
    for role in ["one", "two"] {
        plugin.invoke(TOKEN, &json!({"roleName": role})).unwrap();
    }
    eventually("the user is told of the renewal", || {
        plugin.logs().contains("lease expired")
    });
    plugin.cancel().unwrap();
    assert_eq!(plugin.fixture().calls_to(CLOSE).len(), 2);
    eventually("the user is told of the close", || {
        plugin.logs().contains("cannot revoke")
    });
}

#[test]
fn the_newest_is_closed_first() {
    let plugin = plugin(json!([]));
    for _ in 0..3 {
        plugin
            .invoke("fixture:index/ephemeralNotice:ephemeralNotice", &json!({}))
            .unwrap();
    }
    plugin.cancel().unwrap();
    let closed: Vec<_> = plugin
        .fixture()
        .calls_to(CLOSE)
        .iter()
        .map(|call| lease(call)["lease"].take())
        .collect();
    assert_eq!(closed, [3, 2, 1]);
}

#[test]
fn a_close_waits_for_a_slow_renewal_but_not_for_one_that_hangs() {
    let (slow, hung) = (
        json!({"on": "renew", "sleep_ms": 200}),
        json!({"on": "renew", "wait_for": "nothing"}),
    );
    for (fault, is_awaited) in [(slow, true), (hung, false)] {
        let plugin = plugin(json!([fault]));
        plugin.invoke(TOKEN, &json!({"roleName": "deploy"})).unwrap();
        eventually("a renewal has begun", || !plugin.fixture().fired().is_empty());
        plugin.cancel().unwrap();
        let granted = if is_awaited {
            plugin.fixture().calls_to(RENEW).len()
        } else {
            0
        };
        assert_eq!(
            plugin
                .fixture()
                .calls_to(CLOSE)
                .iter()
                .map(renewals)
                .collect::<Vec<_>>(),
            [granted]
        );
    }
}

#[test]
fn a_provider_that_has_none_says_so() {
    let failure = Plugin::new(&json!({"sdk": "sdkv2"}))
        .invoke(TOKEN, &json!({}))
        .unwrap_err();
    assert_one_says(&[&failure.message], &["the package fixture 1.0.0 has no", TOKEN]);
}
