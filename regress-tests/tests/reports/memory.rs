//! What a provider instance costs.

use regress_tests::Home;
use serde_json::{Value, json};

use crate::go_bridge::*;

/// The most memory that any of four instances has needed once it has made an object, beside `unused` other types.
fn peak_of_four(unused: usize) -> usize {
    let text = json!({"type": "string", "optional": true});
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let attributes: Value = (0..10)
        .map(|index| (format!("{}_{index}", "x".repeat(2000)), text.clone()))
        .collect();
    let mut types: Value = (0..unused)
        .map(|at| (format!("fixture_unused_{at}"), json!({"attributes": attributes})))
        .collect();
    types["fixture_queue"] = json!({"attributes": {"id": id, "label": text}});
    let home = Home::new(&json!({"sdk": "raw6", "resources": types}));
    home.plugin(&[])
        .add_package(&[home.binary().to_str().unwrap()])
        .unwrap();
    home.take_schema_calls();

    let instances = ["a", "b", "c", "d"].map(|label| {
        let plugin = home.open(&[]);
        plugin
            .resource("fixture:index/queue:Queue", label)
            .create(&json!({"label": label}))
            .unwrap();
        plugin
    });
    assert_eq!(
        home.take_schema_calls(),
        0,
        "that call is what swells the provider's own process"
    );
    instances
        .iter()
        .map(|plugin| plugin.process().peak_memory())
        .max()
        .unwrap()
}

/// Our share of an instance does not grow with the types that a run leaves alone: here 10 MB of them.
#[test]
fn aws_5860() {
    on_go_bridge(
        [],
        Verdict::NotComparable {
            reason: "it measures a plugin that has filled Causeway's schema cache",
        },
    );
    let (small, large) = (peak_of_four(0), peak_of_four(500));
    assert!(large < small + (3 << 20), "{small} bytes became {large}");
}
