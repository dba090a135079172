//! Programs and SDKs carry over from the Go bridge, because the package schema and the converter's mapping are the same.

use std::collections::{BTreeMap, BTreeSet};

use regress_tests::plugin::Plugin;
use regress_tests::{Bridge, Fixture, Stack};
use serde_json::{Value, json};

use crate::specs::*;
use crate::support::sorted;

const SMALL: [(&str, &str); 6] = [
    ("random", "3.9.0"),
    ("tls", "4.3.0"),
    ("time", "0.14.0"),
    ("local", "2.9.0"),
    ("archive", "2.8.0"),
    ("null", "3.3.0"),
];

/// The leaves of a document, by their place in it.
type Facts = BTreeMap<String, Value>;

/// A stack on each bridge, both under one plugin name.
struct Pair([Stack; 2]);

impl Pair {
    fn new() -> Self {
        Self([Bridge::StandIn, Bridge::Go].map(Stack::on))
    }

    fn put_fixture(&self, spec: &Value) {
        self.0.iter().for_each(|stack| drop(stack.put_fixture("1.0.0", spec)));
    }

    fn put_published(&self, name: &str, version: &str) {
        self.0.iter().for_each(|stack| drop(stack.put_published(name, version)));
    }

    /// Where the package schemas differ, but for what `docs/differences.md` lists. Ours must pass Pulumi's checker.
    fn schemas(&self, package: &[&str]) -> Vec<String> {
        let [mut ours, mut theirs] = self.0.each_ref().map(|stack| stack.package_schema(package));
        assert_binds(&self.0[0], &ours);
        remove_newer_features(&mut ours, &theirs);
        remove_invented_ids(&mut theirs, &ours);
        remove_second_names(&mut ours, &theirs);
        differences(package, [ours, theirs].map(schema_facts))
    }

    /// Where the mappings differ, for the Terraform provider `name`.
    fn mappings(&self, name: &str, package: &[&str]) -> Vec<String> {
        let [mut ours, theirs] = self
            .0
            .each_ref()
            .map(|stack| mapping_facts(&mapping(stack, name, package)));
        // We also give the names that a reader may guess wrongly. `schemas` holds those to the Go bridge's.
        ours.retain(|place, _| !place.ends_with(" name") || theirs.contains_key(place));
        differences(package, [ours, theirs])
    }
}

#[test]
fn small_providers_have_the_go_bridges_schemas() {
    let (pair, mut found) = (Pair::new(), Vec::new());
    for (name, version) in SMALL {
        pair.put_published(name, version);
        found.extend(pair.schemas(&[&format!("hashicorp/{name}"), version]));
    }
    found.extend(pair.schemas(&["hashicorp/tls", "", "--provider-name=pki", "--exclude=tls_cert_request"]));
    found.extend(pair.mappings("tls", &["hashicorp/tls"]));
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn awkward_names_and_types_come_out_as_on_the_go_bridge() {
    let (pair, mut found) = (Pair::new(), Vec::new());
    for spec in [rich_spec(), awkward_spec()] {
        pair.put_fixture(&spec);
        found.extend(pair.schemas(&[Fixture::SOURCE]));
        found.extend(pair.mappings("raw6", &[Fixture::SOURCE]));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
#[ignore = "takes minutes, and gigabytes of disk and memory"]
fn long_run_aws_has_the_go_bridges_schema() {
    assert_same_schema("aws", "6.46.0");
}

#[test]
#[ignore = "takes minutes, and gigabytes of disk and memory"]
fn long_run_google_has_the_go_bridges_schema() {
    assert_same_schema("google", "7.33.0");
}

#[test]
#[ignore = "takes minutes, and gigabytes of disk and memory"]
fn long_run_azurerm_has_the_go_bridges_schema() {
    assert_same_schema("azurerm", "4.74.0");
}

#[test]
#[ignore = "slow"]
fn types_of_aws_with_lists_and_write_only_inputs_come_out_as_on_the_go_bridge() {
    let pair = Pair::new();
    pair.put_published("aws", "6.46.0");
    let found = pair.schemas(&[
        "hashicorp/aws",
        "6.46.0",
        "--include=aws_ssm_parameter,aws_vpc,aws_iam_role",
    ]);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn assert_same_schema(name: &str, version: &str) {
    let pair = Pair::new();
    pair.put_published(name, version);
    let found = pair.schemas(&[&format!("hashicorp/{name}"), version]);
    assert!(
        found.is_empty(),
        "{} differences, first:\n{}",
        found.len(),
        found[..found.len().min(50)].join("\n")
    );
}

#[test]
fn what_the_go_bridge_cannot_describe_binds_and_is_mapped() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &beyond_spec());
    let schema = stack.package_schema(&[Fixture::SOURCE]);
    assert_binds(&stack, &schema);
    let inputs = &schema["resources"]["fixture:index/beyond:Beyond"]["inputProperties"];
    assert_eq!(inputs["loose"]["additionalProperties"]["$ref"], "pulumi.json#/Any");
    assert_eq!(inputs["pair"]["items"]["$ref"], "pulumi.json#/Any");
    assert_eq!([&inputs["ip4"]["type"], &inputs["ip4_"]["type"]], ["string", "number"]);

    let mapping = mapping(&stack, "raw6", &[Fixture::SOURCE]);
    assert_eq!(mapping["config"], json!({"version": {"name": "fixtureVersion"}}));
    let fields = &mapping["resources"]["raw6_beyond"]["fields"];
    assert_eq!(fields["ip_4"]["name"], "ip4_");
    assert_eq!(fields["inner"]["element"]["fields"]["pulumi"]["name"], "pulumiInfo");
}

#[test]
fn only_a_terraform_converter_is_offered_a_mapping() {
    let plugin = Plugin::start(&beyond_spec(), |_| {});
    assert_eq!(plugin.mappings("terraform").unwrap(), [""; 0]);
    plugin.configure(&json!({})).unwrap();
    for (key, providers) in [("terraform", &["raw6"][..]), ("tf", &["raw6"]), ("bicep", &[])] {
        assert_eq!(plugin.mappings(key).unwrap(), providers);
    }
}

#[test]
fn a_flag_for_documentation_is_accepted_with_a_warning() {
    let stack = Stack::on(Bridge::StandIn);
    stack.put_published("null", "3.3.0");
    stack
        .package_add(&["hashicorp/null", "--fullDocs", "--indexDocOutDir", "docs"])
        .success()
        .assert_says("do nothing");
}

#[track_caller]
fn assert_binds(stack: &Stack, schema: &Value) {
    stack.write("schema.json", schema.to_string());
    stack.pulumi(&["schema", "check", "schema.json"]).success();
}

fn mapping(stack: &Stack, name: &str, package: &[&str]) -> Value {
    stack
        .pulumi(
            &[
                &["package", "get-mapping", "terraform", &stack.plugin(), name, "--"],
                package,
            ]
            .concat(),
        )
        .json()
}

fn differences(package: &[&str], [ours, theirs]: [Facts; 2]) -> Vec<String> {
    assert!(
        theirs.keys().any(|place| place.starts_with(" resources ")),
        "{package:?} has no resources"
    );
    let places: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
    let show = |fact: Option<&Value>| fact.map_or("nothing".into(), Value::to_string);
    let differing = places
        .into_iter()
        .filter(|place| ours.get(*place) != theirs.get(*place));
    let line = |place| {
        format!(
            "{}{place}: {} here, {} there",
            package[0],
            show(ours.get(place)),
            show(theirs.get(place))
        )
    };
    differing.map(line).collect()
}

/// Removes what the Go bridge 3.133 lacks: lists' queries, actions, functions that are no data sources, and their types.
fn remove_newer_features(ours: &mut Value, theirs: &Value) {
    let functions = ours["functions"].as_object().into_iter().flatten();
    let newer: Vec<_> = functions
        .map(|(token, _)| token.clone())
        .filter(|token| !token.contains("/get"))
        .collect();
    let tokens = ours["resources"].as_object().unwrap().keys();
    let actions: Vec<_> = tokens.filter(|token| token.contains("/action")).cloned().collect();
    let resources = ours["resources"].as_object_mut().unwrap().values_mut();
    let mut removed: Vec<_> = resources
        .filter_map(|resource| resource.as_object_mut()?.remove("listInputs"))
        .collect();
    let mut take = |section: &str, token: &str| match theirs[section].get(token) {
        None => ours.get_mut(section)?.as_object_mut()?.remove(token),
        Some(_) => None,
    };
    removed.extend(newer.iter().filter_map(|token| take("functions", token)));
    removed.extend(actions.iter().filter_map(|token| take("resources", token)));
    while let Some(part) = removed.pop() {
        match part {
            Value::Object(members) => removed.extend(members.into_iter().map(|(_, member)| member)),
            Value::String(text) => removed.extend(text.strip_prefix("#/types/").and_then(|token| take("types", token))),
            _ => {}
        }
    }
}

/// The Go bridge 3.133 declares an `id` for a data source that has none. Its later releases do not.
fn remove_invented_ids(theirs: &mut Value, ours: &Value) {
    for (token, function) in theirs["functions"].as_object_mut().unwrap() {
        if ours["functions"][token]["outputs"]["properties"]["id"].is_null() && token.contains("/get") {
            let outputs = &mut function["outputs"];
            outputs["properties"].as_object_mut().unwrap().remove("id");
            outputs["required"].as_array_mut().unwrap().retain(|name| name != "id");
        }
    }
}

/// Where two types would have one name, the Go bridge loses the one that we give a number.
fn remove_second_names(ours: &mut Value, theirs: &Value) {
    let tokens = ours["types"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(token, _)| token.clone());
    let second: Vec<_> = tokens
        .filter(|token| token.ends_with("V2") && theirs["types"].get(token).is_none())
        .collect();
    for token in second {
        ours["types"].as_object_mut().unwrap().remove(&token);
        let name = token.rsplit(':').next().unwrap();
        let first = token.replace(name, name.trim_end_matches("V2"));
        *ours = serde_json::from_str(&ours.to_string().replace(&token, &first)).unwrap();
    }
}

/// All of a package schema but its prose.
fn schema_facts(mut schema: Value) -> Facts {
    let remove = |object: &mut Value, key: &str| drop(object.as_object_mut().and_then(|members| members.remove(key)));
    remove(&mut schema, "attribution");
    // Java's settings are all empty.
    assert!(
        schema["language"]["java"]
            .as_object()
            .into_iter()
            .flatten()
            .all(|(_, setting)| setting == "")
    );
    remove(&mut schema["language"], "java");
    for section in ["resources", "functions"] {
        let entries = schema
            .get_mut(section)
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten();
        entries.for_each(|(_, entry)| remove(entry, "deprecationMessage"));
    }
    // What we store may say more of the release. That the Go bridge reads it is tested with state.
    remove(&mut schema["parameterization"], "parameter");
    let mut facts = Facts::new();
    walk(&schema, String::new(), &mut facts, &|object, key| {
        // `type` means nothing beside a reference, or on the object that holds properties.
        let is_holder = object["type"] == "object" && object.get("additionalProperties").is_none();
        let has_type = is_holder || object.get("$ref").is_some() || object.get("properties").is_some();
        let is_prose = ["description", "packageDescription", "readme"].contains(&key);
        // A property of such a name is an object, and stays.
        object[key] == json!([]) || object[key].is_string() && (is_prose || key == "type" && has_type)
    });
    facts
}

/// All of a mapping but what is empty, which the converter reads as absent.
fn mapping_facts(mapping: &Value) -> Facts {
    let (mut mapping, mut facts) = (mapping.clone(), Facts::new());
    unwrap_items(&mut mapping);
    walk(&mapping, String::new(), &mut facts, &|object, key| {
        object[key].is_null() || object[key] == ""
    });
    // The Go bridge's plugin calls a set (7) a list (5).
    let sets = facts
        .iter_mut()
        .filter(|(place, fact)| place.ends_with(" type") && **fact == 7);
    sets.for_each(|(_, fact)| *fact = json!(5));
    facts
}

/// The Go bridge puts the plain objects of a list one level deeper than those of a block, where the converter loses them.
fn unwrap_items(mapping: &mut Value) {
    let is_sequence = mapping["type"] == 5 || mapping["type"] == 7;
    let item = &mapping["element"]["schema"];
    if is_sequence && item["type"] == 6 && item["element"]["resource"].is_object() {
        mapping["element"] = item["element"].clone();
    }
    mapping
        .as_object_mut()
        .into_iter()
        .flatten()
        .for_each(|(_, member)| unwrap_items(member));
}

fn walk(value: &Value, place: String, facts: &mut Facts, is_noise: &dyn Fn(&Value, &str) -> bool) {
    match value {
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| !is_noise(value, key)) {
                walk(member, format!("{place} {key}"), facts, is_noise);
            }
        }
        Value::Array(_) => drop(facts.insert(place, sorted(value).into())),
        _ => drop(facts.insert(place, value.clone())),
    }
}
