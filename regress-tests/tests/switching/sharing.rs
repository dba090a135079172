//! `--share-types`.

use std::collections::BTreeMap;

use regress_tests::plugin::Plugin;
use regress_tests::{Fixture, Stack};
use serde_json::{Value, json};

fn block(nesting: &str, attributes: Value, blocks: Value) -> Value {
    json!({"nesting": nesting, "attributes": attributes, "blocks": blocks})
}

/// A gate, whose `matcher` comes again at several places, and at two in a form that is only nearly the same.
fn spec(edit_matcher: impl Fn(&mut Value)) -> Value {
    let (text, none) = (json!({"type": "string", "optional": true}), json!({}));
    let matcher = |nesting: &str, pattern: Value| {
        let mut matcher = block(
            nesting,
            json!({"pattern": pattern}),
            json!({"option": block("list", json!({"flag": text}), json!({}))}),
        );
        edit_matcher(&mut matcher);
        matcher
    };
    let negation = block(
        "list",
        none.clone(),
        json!({"matcher": matcher("single", text.clone())}),
    );
    let blocks = json!({
        "any": block("list", json!({"note": text}), json!({"not": negation, "test": matcher("set", text.clone())})),
        "matcher": matcher("list", text.clone()),
        "hidden": matcher("list", json!({"type": "string", "optional": true, "sensitive": true})),
        "strict": matcher("list", json!({"type": "string", "required": true})),
    });
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let gate = json!({"attributes": {"id": id}, "blocks": blocks});
    json!({"sdk": "raw6", "resources": {"fixture_gate": gate, "fixture_wall": gate}, "data_sources": {"fixture_gate": gate}})
}

fn schema(spec: &Value, flags: &[&str]) -> Value {
    let plugin = Plugin::start(spec, |_| {});
    plugin
        .add_package(&[&[Fixture::SOURCE, "1.0.0"], flags].concat())
        .unwrap();
    plugin.schema()
}

/// The name of the type at each dotted path of a resource.
fn type_names(schema: &Value, token: &str) -> BTreeMap<String, String> {
    let (mut names, mut open) = (BTreeMap::new(), vec![(String::new(), &schema["resources"][token])]);
    while let Some((path, object)) = open.pop() {
        for (name, property) in object["properties"].as_object().into_iter().flatten() {
            let Some(reference) = property["$ref"].as_str().or(property["items"]["$ref"].as_str()) else {
                continue;
            };
            names.insert(
                format!("{path}{name}"),
                reference.rsplit(':').next().unwrap().to_owned(),
            );
            open.push((
                format!("{path}{name}."),
                &schema["types"][reference.trim_start_matches("#/types/")],
            ));
        }
    }
    names
}

/// A part of a schema with each type in place of the references to it, less the hints for Node.
fn expanded(schema: &Value, part: &Value) -> Value {
    let Value::Object(members) = part else {
        return part.clone();
    };
    let member = |(key, member): (&String, &Value)| match member.as_str().and_then(|to| to.strip_prefix("#/types/")) {
        Some(token) => (key.clone(), expanded(schema, schema["types"].get(token).expect(token))),
        None => (key.clone(), expanded(schema, member)),
    };
    members
        .iter()
        .filter(|(key, _)| *key != "language")
        .map(member)
        .collect()
}

const GATE: &str = "fixture:index/gate:Gate";

#[test]
fn objects_of_one_shape_get_the_name_of_the_shallowest() {
    let [plain, shared] = [&[][..], &["--share-types"]].map(|flags| schema(&spec(|_| {}), flags));
    let names = type_names(&shared, GATE);
    for path in ["matchers", "anies.tests", "anies.nots.matcher"] {
        assert_eq!(names[path], "GateMatcher");
    }
    assert_eq!([&names["hiddens"], &names["stricts"]], ["GateHidden", "GateStrict"]);
    assert_eq!(names["anies.tests.options"], "GateHiddenOption");
    assert_eq!(
        type_names(&shared, "fixture:index/wall:Wall")["anies.tests"],
        "WallMatcher"
    );
    assert_eq!(
        [&plain, &shared].map(|schema| schema["types"].as_object().unwrap().len()),
        [3 * 12, 3 * 6]
    );
    for section in ["resources", "functions"] {
        assert_eq!(expanded(&shared, &shared[section]), expanded(&plain, &plain[section]));
    }
}

#[test]
fn a_release_that_adds_members_places_and_resources_keeps_every_name() {
    let before = type_names(&schema(&spec(|_| {}), &["--share-types"]), GATE);
    let mut next = spec(|matcher| matcher["attributes"]["added"] = json!({"type": "bool", "optional": true}));
    let gate = &mut next["resources"]["fixture_gate"];
    gate["blocks"]["all"] = block("list", json!({}), json!({"first": gate["blocks"]["matcher"]}));
    next["resources"]["fixture_arch"] = gate.clone();
    let mut after = type_names(&schema(&next, &["--share-types"]), GATE);
    assert_eq!(after["alls.firsts"], "GateMatcher");
    after.retain(|path, _| !path.starts_with("alls"));
    assert_eq!(after, before);
}

#[test]
fn a_name_changes_when_its_shape_appears_earlier_or_its_places_part() {
    let name_of_tests = |spec: &Value| type_names(&schema(spec, &["--share-types"]), GATE)["anies.tests"].clone();
    let mut next = spec(|_| {});
    let blocks = &mut next["resources"]["fixture_gate"]["blocks"];
    blocks["earlier"] = blocks["matcher"].clone();
    assert_eq!(name_of_tests(&next), "GateEarlier");
    let mut next = spec(|_| {});
    next["resources"]["fixture_gate"]["blocks"]["matcher"]["attributes"]["added"] =
        json!({"type": "bool", "optional": true});
    assert_eq!(name_of_tests(&next), "GateAnyTest");
}

#[test]
fn documentation_that_holds_for_one_place_alone_is_left_out() {
    let plugin = Plugin::start(&spec(|_| {}), |_| {});
    let documented = |block| format!("[resources.fixture_gate.attributes.\"{block}.pattern\"]\ndocs = \"A glob.\"\n");
    let manifest = plugin.write("causeway.toml", documented("matcher") + &documented("strict"));
    plugin
        .add_package(&[
            Fixture::SOURCE,
            "1.0.0",
            "--share-types",
            "--manifest",
            manifest.to_str().unwrap(),
        ])
        .unwrap();
    let schema = plugin.schema();
    let docs = |name| &schema["types"][format!("fixture:index/{name}:{name}")]["properties"]["pattern"]["description"];
    assert_eq!(
        [docs("GateMatcher"), docs("GateStrict")],
        [&Value::Null, &json!("A glob.")]
    );
}

#[test]
fn two_shapes_whose_paths_spell_one_name_stay_apart() {
    let mut spec = spec(|_| {});
    let other = block(
        "single",
        json!({"size": {"type": "number", "optional": true}}),
        json!({}),
    );
    spec["resources"]["fixture_gate_any"] = json!({"blocks": {"not": other}});
    let schema = schema(&spec, &["--share-types"]);
    assert_eq!(type_names(&schema, GATE)["anies.nots"], "GateAnyNot");
    assert_eq!(
        type_names(&schema, "fixture:index/gateAny:GateAny")["not"],
        "GateAnyNotV2"
    );
}

#[test]
fn each_module_has_names_of_its_own() {
    let plugin = Plugin::start(&spec(|_| {}), |_| {});
    let manifest = plugin.write(
        "causeway.toml",
        "[resources.fixture_wall]\nmodule = \"yard\"\nname = \"Gate\"\n",
    );
    plugin
        .add_package(&[
            Fixture::SOURCE,
            "1.0.0",
            "--share-types",
            "--manifest",
            manifest.to_str().unwrap(),
        ])
        .unwrap();
    let schema = plugin.schema();
    for token in [GATE, "fixture:yard/gate:Gate"] {
        assert_eq!(type_names(&schema, token)["matchers"], "GateMatcher");
    }
}

#[test]
fn a_stack_takes_up_the_flag_with_no_change() {
    let (stack, spec) = (Stack::new(), spec(|_| {}));
    let matcher = json!({"pattern": "a*", "options": [{"flag": "i"}]});
    let properties = json!({"matchers": [matcher], "anies": [{"tests": [matcher], "nots": [{"matcher": matcher}]}]});
    stack.add_fixture("1.0.0", &spec, &[]);
    stack.program(json!({"resources": {"gate": {"type": "fixture:Gate", "properties": properties}}}));
    stack.up();
    stack.add_fixture("1.0.0", &spec, &["--share-types"]);
    assert_eq!(stack.preview().op("gate"), "same");
}
