//! Listing a type's objects, by `causeway discover` and by Pulumi's List call.

use regress_tests::cross::assert_same_requests;
use regress_tests::{Output, Tofu};
use serde_json::{Value, json};

use crate::support::*;
use crate::{FRAMEWORKS, read, serving};

const LIST: &str = "ListResource";

fn listable(word: &str, ignore_limit: bool) -> Case {
    let resource = json!({
        "attributes": {"name": "optional string", "zone_name": "optional string", "size": "optional int"},
        "identity": {"attributes": {"server_id": {"type": "string", "required": true, "copy_of": "id"}}},
        "list": {
            "ignore_limit": ignore_limit,
            "attributes": {"zone_name": "optional string", "size": "optional int"},
            "blocks": {"filter": {"nesting": "list", "attributes": {"key": "optional string"}}},
        },
    });
    let settings =
        json!({"region": "optional string", "api_token": "optional sensitive string", "retries": "optional int"});
    Case::new(word, FRAMEWORKS, resource)
        .spec(json!({"provider": {"attributes": settings}}))
        .absent()
}

/// Display names that repeat, are missing, or are no names for a program.
const NAMES: [Option<&str>; 7] = [
    Some("web"),
    Some("web"),
    Some("Web"),
    None,
    Some("9 lives (eu::1) ${x}"),
    Some("数据"),
    Some("null"),
];

/// A project with no resources, in an account with a server for each of [`NAMES`]. The first two are in the north.
fn account() -> Project {
    let legacy = Case::new("server", SDKV2, json!({"attributes": {}})).absent();
    let unlisted = Case::new("disk", FRAMEWORK, json!({"attributes": {}})).absent();
    let project = Project::new(vec![
        listable("server", false),
        listable("flood", true),
        legacy,
        unlisted,
    ]);
    for sdk in FRAMEWORKS {
        for (index, name) in NAMES.into_iter().enumerate() {
            let (id, zone) = (format!("s{index}"), if index < 2 { "north" } else { "south" });
            let attributes = json!({"id": id, "name": name, "zone_name": zone, "size": index});
            project.put_object(&format!("{sdk}_server"), &id, attributes);
        }
    }
    project
}

fn discover(project: &Project, arguments: &str) -> Output {
    project.causeway(&[&["discover"], &arguments.split(' ').collect::<Vec<_>>()[..]].concat())
}

/// The server that each entry's identity names.
#[track_caller]
fn servers(entries: &Value) -> Vec<String> {
    let server = |entry: &Value| {
        let identity: Value = serde_json::from_str(entry["id"].as_str().unwrap()).unwrap();
        identity
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap()
            .as_str()
            .unwrap()
            .to_owned()
    };
    entries
        .as_array()
        .unwrap_or_else(|| panic!("{entries} is no array"))
        .iter()
        .map(server)
        .collect()
}

#[test]
#[ignore = "slow"]
fn two_commands_bring_in_every_object_of_a_type() {
    for (sdk, kind) in [
        ("framework", "framework:index/server:Server"),
        ("framework5", "framework5_server"),
    ] {
        let project = account();
        project.configure(json!({format!("{sdk}:region"): "moon", format!("{sdk}:retries"): 3}));
        project
            .pulumi(&["config", "set", "--secret", &format!("{sdk}:apiToken"), "hush-token"])
            .success();
        let output = discover(&project, &format!("{kind} --out found.json")).success();
        let settings = json!({"region": "moon", "api_token": "hush-token", "retries": number(3)});
        assert_eq!(project.fixture().calls_to("ConfigureProvider")[0]["config"], settings);
        assert!(!(output.text() + &read(&project, "found.json")).contains("hush-token"));

        let imported = project.run("import --file=found.json --out=code.txt");
        let mut ids: Vec<_> = imported.state.names().iter().map(|name| imported.id(name)).collect();
        ids.sort();
        assert_eq!(ids, ["s0", "s1", "s2", "s3", "s4", "s5", "s6"]);
        assert_eq!(imported.id("web"), "s0");
        project.write("Main.yaml", read(&project, "code.txt"));
        let previewed = project.preview();
        previewed.assert_no_changes();
        assert_eq!(previewed.steps.len(), NAMES.len());

        // A second search leaves out what the stack has, which counts toward no limit, and takes
        // no name that is in use.
        project.put_object(&format!("{sdk}_server"), "t1", json!({"id": "t1", "name": "web"}));
        project.put_object(&format!("{sdk}_server"), "t2", json!({"id": "t2"}));
        let later = discover(&project, &format!("{kind} --limit 1")).json()["resources"].take();
        assert_eq!(servers(&later), ["t1"]);
        assert!(
            !imported.state.names().iter().any(|name| later[0]["name"] == *name),
            "{later}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn filters_and_limits_reach_the_provider_as_from_terraform() {
    let project = account();
    let found = |arguments: &str| servers(&discover(&project, arguments).json()["resources"]);
    for sdk in FRAMEWORKS {
        let name = format!("{sdk}_server");
        project.fixture().take_calls();
        assert_eq!(
            found(&format!("{name} --filter zoneName=south --limit 2")),
            ["s2", "s3"]
        );
        let log = project.fixture().take_calls();

        let terraform = serving(&listable("server", false), sdk, Tofu::terraform());
        let query =
            format!("list {name} it {{\n provider = fixture\n limit = 2\n config {{ zone_name = \"south\" }}\n}}");
        terraform.write("main.tfquery.hcl", query);
        terraform.config(json!({"provider": {"fixture": {}}}));
        terraform.tofu(&["query"]).success();
        assert_same_requests(
            &name,
            &["ValidateListResourceConfig", LIST],
            &terraform.fixture().calls(),
            &log,
        );
    }
    assert_eq!(
        found("framework_server --filter zone_name=north --filter size=1"),
        ["s1"]
    );
    assert_eq!(found("framework_server --filter zoneName=west"), [""; 0]);

    // More than Terraform's default limit, from a provider that obeys limits and from one that does not.
    for (name, index) in ["framework_server", "framework_flood"]
        .into_iter()
        .flat_map(|name| (100..250).map(move |index| (name, index)))
    {
        project.put_object(name, &format!("m{index}"), json!({"id": format!("m{index}")}));
    }
    assert_eq!(found("framework_server").len(), 150 + NAMES.len());
    assert_eq!(found("framework_flood --limit 3"), ["m100", "m101", "m102"]);
}

#[test]
#[ignore = "slow"]
fn a_failure_names_its_cause_and_writes_no_file() {
    let project = account();
    project.fixture().set_faults(json!([
        {"on": "validate_list", "where": {"size": 0}, "error": "must be positive", "path": "size"},
        {"on": "list", "where": {"zone_name": "south"}, "after": true, "error": "rate exceeded"},
        {"on": "list", "where": {"zone_name": "north"}, "after": true, "warning": "one zone is slow"},
    ]));
    for (arguments, facts) in [
        ("sdkv2_server", &["sdkv2_server", "cannot list"][..]),
        ("framework_disk", &["framework_disk", "cannot list"]),
        ("framework_sever", &["framework_sever", "framework_server"]),
        (
            "other:index/server:Server",
            &["no package", "other:index/server:Server"],
        ),
        (
            "framework_server --filter colour=red",
            &["--filter colour", "no such property"],
        ),
        ("framework_server --filter size=big", &["size", "number"]),
        ("framework_server --filter size", &["--filter", "NAME=VALUE"]),
        ("framework_server --filter size=0", &["size", "must be positive"]),
        ("framework_server --filter zoneName=south", &["rate exceeded"]),
        ("framework_server --stack nowhere", &["nowhere"]),
    ] {
        let failed = discover(&project, &format!("{arguments} --out found.json")).fails_with(facts[0]);
        assert_one_says(&[&failed.stderr], facts);
        assert!(
            !project.folder("project").join("found.json").exists(),
            "after {arguments}"
        );
    }
    project.write("found.json", "from before");
    discover(&project, "framework_server --out found.json").fails_with("found.json exists");
    assert_eq!(read(&project, "found.json"), "from before");

    let warned = discover(&project, "framework_server --filter zoneName=north");
    assert_eq!(servers(&warned.json()["resources"]), ["s0", "s1"]);
    warned.assert_says("one zone is slow");
}

#[test]
#[ignore = "slow"]
fn pulumis_own_list_command_is_served() {
    let project = account();
    for (sdk, version) in [("framework", "1.1.0"), ("framework5", "1.3.0")] {
        let package = format!("{} causeway/fixture {version} --provider-name={sdk}", project.plugin());
        let list = |flags: &[&str]| {
            let command = [
                "do",
                "--package",
                &package,
                "--output=json",
                &format!("{sdk}:index/server:Server"),
                "list",
            ];
            project.pulumi(&[&command, flags].concat()).json()
        };
        let all = list(&["--all"]);
        assert_eq!(
            (servers(&all).len(), &all[0]["name"]),
            (NAMES.len(), &json!("web")),
            "{all}"
        );
        assert_eq!(servers(&list(&["--zone-name=south", "--count=2"])), ["s2", "s3"]);
    }
}
