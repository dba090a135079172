//! No object is lost and no secret leaks under faults, bad input and size.
//!
//! Tests run under the engine where its behaviour matters. The rest drive the plugin over gRPC, which is quicker, and
//! shows what the plugin says before the engine masks the secrets that it knows.

mod bad_input;
mod collector;
mod crashes;
mod edits;
mod leaks;
mod messages;
mod output;
mod partial;
mod schema_cache;
mod secrets;
mod seeded;
mod settings;
mod signals;
mod size;
mod traces;

use regress_tests::plugin::{Plugin, Resource};
use regress_tests::{Fixture, Process, Sandbox, Stack, eventually};
use serde_json::{Value, json};

/// A provider with the resources `fixture_server` and `fixture_link`, which has no `id`, and one data source.
fn spec(sdk: &str) -> Value {
    let optional = |kind: Value| json!({"type": kind, "optional": true});
    let (string, number) = (optional(json!("string")), optional(json!("number")));
    let label = json!({"type": "string", "required": true});
    let sensitive = json!({"type": "string", "optional": true, "sensitive": true});
    let mut spec = json!({
        "sdk": sdk,
        "provider": {"attributes": {"api_token": sensitive, "max_retries": number, "extra": optional(json!(["list", "string"]))}},
        "resources": {"fixture_server": {
            "attributes": {
                "label": label,
                "cpu_count": number,
                "note": string,
                "zone": {"type": "string", "optional": true, "force_new": true},
                "root_password": sensitive,
                "tags": optional(json!(["map", "string"])),
                "tags_all": {"type": ["map", "string"], "computed": true, "copy_of": "tags"},
                "note_copy": {"type": "string", "computed": true, "copy_of": "note"},
                "load_average": {"type": "number", "computed": true},
            },
            "blocks": {
                "data_disk": {
                    "nesting": "list",
                    "attributes": {"size_gb": number, "mount_flag": optional(json!(["list", "string"]))},
                    "blocks": {"encryption": {"nesting": "list", "max_items": 1, "attributes": {"key_id": string}}},
                },
                "rule": {"nesting": "set", "attributes": {"port": number, "source": string}},
            },
        }},
        "data_sources": {"fixture_image": {"attributes": {
            "label": label,
            "min_size": number,
            "label_copy": {"type": "string", "computed": true, "copy_of": "label"},
        }}},
    });
    if sdk != "sdkv2" {
        let attributes = &mut spec["resources"]["fixture_server"]["attributes"];
        attributes["id"] = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
        attributes["payload"] = optional(json!("dynamic"));
        spec["resources"]["fixture_link"] = json!({"id_from": "label", "attributes": {"label": label}});
    }
    spec
}

const GET_IMAGE: &str = "fixture:index/getImage:getImage";

fn server<'a>(plugin: &'a Plugin, name: &str) -> Resource<'a> {
    plugin.resource("fixture:index/server:Server", name)
}

fn stack(sdk: &str) -> Stack {
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &spec(sdk), &[]);
    stack
}

/// A program of servers, from each one's name to its properties. A server's label is its name.
fn servers(all: Value) -> Value {
    let resource = |(name, properties): (&String, &Value)| {
        let mut properties = properties.clone();
        properties["label"] = json!(name);
        (
            name.clone(),
            json!({"type": "fixture:Server", "properties": properties}),
        )
    };
    json!({"resources": all.as_object().unwrap().iter().map(resource).collect::<Value>()})
}

/// The fault that does `what` on one operation of the object with this label.
fn fault(on: &str, label: &str, mut what: Value) -> Value {
    what["on"] = json!(on);
    what["where"] = json!({"label": label});
    what
}

/// The labels of the live objects, sorted. A duplicate shows twice.
fn live(sandbox: &Sandbox) -> Vec<String> {
    let mut labels: Vec<_> = sandbox
        .fixture()
        .cloud()
        .values()
        .map(|object| text(&object["label"]))
        .collect();
    labels.sort();
    labels
}

/// The `TYPE.KEY` and attributes of the live object with this label.
#[track_caller]
fn live_object(sandbox: &Sandbox, label: &str) -> (String, Value) {
    let found = sandbox
        .fixture()
        .cloud()
        .into_iter()
        .find(|(_, object)| object["label"] == label);
    found.unwrap_or_else(|| panic!("no live object is labelled {label}"))
}

/// Waits until `count` faults have begun, and returns the provider that began the last.
#[track_caller]
fn await_faults(sandbox: &Sandbox, count: usize) -> Process {
    eventually("the faults begin", || sandbox.fixture().fired().len() >= count);
    Fixture::process(sandbox.fixture().fired().last().unwrap()).expect("the provider runs")
}

/// Waits until every provider that has logged a call has ended.
#[track_caller]
fn assert_providers_end(sandbox: &Sandbox) {
    let calls = sandbox.fixture().calls();
    let ids: std::collections::BTreeSet<_> = calls.iter().map(|call| call["pid"].as_u64().unwrap() as u32).collect();
    assert!(!ids.is_empty(), "no provider has run");
    eventually("no provider is left", || !ids.iter().any(|&id| Process::is_running(id)));
}

#[track_caller]
fn assert_no_temporary_files(sandbox: &Sandbox) {
    let left: Vec<_> = fs_err::read_dir(sandbox.folder("tmp"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(left.is_empty(), "left behind: {left:?}");
}

/// Asserts that a message holds all these facts. A fact `a|b` may be worded either way.
#[track_caller]
fn assert_mentions(message: &str, facts: &[&str]) {
    let lacking = lacking(message, facts);
    assert!(lacking.is_empty(), "expected {lacking:?} in: {message}");
}

fn lacking<'a>(message: &str, facts: &[&'a str]) -> Vec<&'a str> {
    facts
        .iter()
        .copied()
        .filter(|fact| !fact.split('|').any(|words| message.contains(words)))
        .collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
