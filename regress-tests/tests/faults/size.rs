//! Large and deep values: well above real use they work, and past the limits they are refused.

use std::time::Instant;

use regress_tests::plugin::{Object, Plugin};
use serde_json::{Value, json};

use crate::{assert_mentions, live, server, servers, spec};

fn quiet_spec() -> Value {
    let mut spec = spec("raw6");
    spec["omit_values"] = json!(true);
    spec
}

/// Objects and arrays by turns, `depth` levels of them.
fn nested(depth: usize, leaf: Value) -> Value {
    let wrap = |inner, level| {
        if level % 2 == 0 {
            Value::from_iter([("k", inner)])
        } else {
            Value::Array(vec![inner])
        }
    };
    (0..depth).fold(leaf, wrap)
}

/// The bytes of the `Struct` `{"payload": [[[...]]]}`, built from the inside out and so backwards.
fn encoded_nest(depth: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let wrap = |bytes: &mut Vec<u8>, field: u8| {
        let mut head = vec![field << 3 | 2];
        prost::encode_length_delimiter(bytes.len(), &mut head).unwrap();
        bytes.extend(head.iter().rev());
    };
    for _ in 0..depth {
        wrap(&mut bytes, 6); // Value.list_value
        wrap(&mut bytes, 1); // ListValue.values
    }
    wrap(&mut bytes, 6);
    wrap(&mut bytes, 2); // The entry's value, and then its key.
    bytes.extend(b"\x0a\x07payload".iter().rev());
    wrap(&mut bytes, 1); // Struct.fields
    bytes.reverse();
    bytes
}

/// Takes an object through its life, and returns it as the refresh after the update found it, with the diff's paths.
fn live_through(plugin: &Plugin, first: &Value, second: &Value) -> (Object, Vec<String>) {
    let a = server(plugin, "a");
    let created = a.create(first).unwrap();
    let start = Instant::now();
    let paths = a.diff(&created, second).unwrap().expect("a change");
    eprintln!("the diff took {:?}", start.elapsed());
    let refreshed = a.read(&a.update(&created, second).unwrap()).unwrap();
    assert!(a.diff(&refreshed, second).unwrap().is_none());
    a.delete(&refreshed).unwrap();
    assert_eq!(live(plugin), [""; 0]);
    (refreshed, paths)
}

fn a_large_string_costs_at_most_twelve_times_its_size(size: usize) {
    let plugin = Plugin::new(&quiet_spec());
    server(&plugin, "a").check(&json!({"label": "a"})).unwrap();
    let idle = plugin.process().peak_memory();
    let [first, second] = ["x", "y"].map(|letter| json!({"label": "a", "payload": letter.repeat(size)}));
    let (object, _) = live_through(&plugin, &first, &second);
    assert!(object.outputs["payload"] == second["payload"]);
    let cost = plugin.process().peak_memory() - idle;
    eprintln!("{size} bytes cost {cost}");
    // Two of these are the inputs and outputs that are kept in case a delete harms the object.
    assert!(cost <= 12 * size, "{size} bytes cost {cost}");
}

#[test]
fn a_string_of_5_mb_works() {
    a_large_string_costs_at_most_twelve_times_its_size(5_000_000);
}

#[test]
#[ignore = "takes gigabytes of memory in the fixture provider, and long"]
fn a_string_of_50_mb_works() {
    a_large_string_costs_at_most_twelve_times_its_size(50_000_000);
}

fn one_changed_block_of_many_is_the_whole_diff(count: usize) {
    let rule = |port: usize| json!({"port": port, "source": format!("10.0.{}.{}", port / 256, port % 256)});
    let first = json!({"label": "a", "rules": (0..count).map(rule).collect::<Value>()});
    let mut second = json!({"label": "a", "rules": (0..count).rev().map(rule).collect::<Value>()});
    second["rules"][count / 3]["source"] = json!("anywhere");
    let (object, paths) = live_through(&Plugin::new(&quiet_spec()), &first, &second);
    assert_eq!(object.outputs["rules"].as_array().unwrap().len(), count);
    let changed = paths.iter().filter(|path| path.starts_with("rules[")).count();
    assert!((1..=2).contains(&changed), "{paths:?}");
}

#[test]
fn a_set_of_1_000_blocks_works() {
    one_changed_block_of_many_is_the_whole_diff(1_000);
}

#[test]
#[ignore = "takes long in the fixture provider"]
fn a_set_of_10_000_blocks_works() {
    one_changed_block_of_many_is_the_whole_diff(10_000);
}

#[test]
fn a_dynamic_value_200_deep_works_under_the_engine() {
    let stack = regress_tests::Stack::new();
    stack.add_fixture("1.0.0", &quiet_spec(), &[]);
    let payload = nested(200, json!("leaf"));
    let mut program = servers(json!({"a": {"payload": payload}}));
    program["outputs"] = json!({"payload": {"fn::toJSON": "${a.payload}"}});
    stack.program(program);
    stack.up();
    stack
        .deploy(&["up", "--skip-preview", "--refresh", "--expect-no-changes"])
        .success();
    assert_eq!(stack.outputs()["payload"], payload.to_string());
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let plugin = Plugin::new(&quiet_spec());
    let [first, second] = [1, 2].map(|leaf| json!({"label": "a", "payload": nested(250, json!(leaf))}));
    assert!(live_through(&plugin, &first, &second).0.outputs["payload"] == second["payload"]);

    // The engine itself passes some thousands of levels.
    for depth in [257, 10_000] {
        let failure = server(&plugin, "a").check_encoded(encoded_nest(depth)).unwrap_err();
        assert_mentions(&failure.message, &["payload", "256"]);
        assert!(failure.is_refusal, "{failure:?}");
    }

    // Settings come as JSON text.
    let settings = json!({"extras": "[".repeat(1_000_000) + &"]".repeat(1_000_000)});
    assert_mentions(
        &Plugin::start(&quiet_spec(), |_| {})
            .configure(&settings)
            .unwrap_err()
            .message,
        &["extras"],
    );
}

#[test]
fn no_depth_overflows_the_stack() {
    let plugin = Plugin::new(&quiet_spec());
    let failure = server(&plugin, "a").check_encoded(encoded_nest(1_000_000)).unwrap_err();
    assert!(
        server(&plugin, "a").check(&json!({"label": "a"})).is_ok(),
        "the plugin has ended: {}",
        plugin.logs()
    );
    assert_mentions(&failure.message, &["nest|deep"]);
}

#[test]
fn a_reply_past_the_nesting_limit_does_not_lose_the_object() {
    let mut spec = quiet_spec();
    spec["resources"]["fixture_server"]["attributes"]["report"] = json!({"type": "dynamic", "computed": true});
    let plugin = Plugin::new(&spec);
    plugin
        .fixture()
        .set_faults(json!([{"on": "create", "override": {"report": nested(300, json!(1))}}]));
    let a = server(&plugin, "a");
    let object = a
        .create(&json!({"label": "a"}))
        .unwrap_or_else(|failure| *failure.stored.expect(&failure.message));
    a.delete(&object).unwrap();
    assert_eq!(live(&plugin), [""; 0]);
}

#[test]
#[ignore = "sends messages of 260 and 410 MiB"]
fn a_message_past_the_size_limits_is_refused() {
    let plugin = Plugin::new(&quiet_spec());
    for (mebibytes, limit) in [(260, "256 MiB"), (410, "400 MiB|419430400")] {
        let inputs = json!({"label": "a", "note": "x".repeat(mebibytes << 20)});
        assert_mentions(
            &server(&plugin, "a").create(&inputs).map(drop).unwrap_err().message,
            &[limit],
        );
    }
    server(&plugin, "a")
        .create(&json!({"label": "a"}))
        .expect("the plugin still serves");
    assert_eq!(live(&plugin), ["a"]);
}
