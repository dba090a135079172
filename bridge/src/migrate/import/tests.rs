//! The rules of an imported program, on objects of one made-up schema.

use std::collections::BTreeMap;

use causeway_shim::{RawState, statefile::StateFile};

use super::{
    Converted, Gap, StackName, Surroundings, claims,
    converted::{ImportedProvider, ImportedResource},
    declare,
    names::{Names, words_of},
    selection::{hand_over, select},
    written::written,
};
use crate::{
    migrate::{
        configuration::{
            Configuration,
            tests::{configuration, state},
        },
        program::{DependsOn, yaml},
    },
    pulumi::Property,
    shape::Shape,
    testing::{object, property, shape, value},
    values::{is_provider_made, json_text},
};

const SCHEMA: &str = r#"{
    "id computed": "string", "arn computed": "string", "region computed optional": "string", "name": "string",
    "port computed optional": "number", "on": "bool", "key computed sensitive": "string", "text": "string",
    "vpc_id": "string", "bucket": "string", "ids": ["list", "string"], "tags": ["map", "string"],
    "rule set block": {"port": "number", "note computed optional": "string"}
}"#;

/// An address, the positions that it depends on, its inputs, and the outputs that it has besides.
type Object<'a> = (&'a str, &'a [usize], &'a str, &'a str);

fn file_of(objects: &[Object]) -> StateFile {
    let mut file = state(&objects.iter().map(|object| object.0).collect::<Vec<_>>().join(" "));
    for (instance, (_, needs, ..)) in file.instances.iter_mut().zip(objects) {
        instance.dependencies = needs.to_vec();
    }
    file
}

fn converted<'a>(objects: &[Object], file: &'a StateFile, configuration: &'a Configuration) -> Converted<'a> {
    let name = StackName {
        project: "p".into(),
        stack: "s".into(),
    };
    let resource = |(address, _, inputs, outputs): &Object| {
        let (inputs, mut outputs) = (property(inputs), property(outputs));
        inputs
            .members()
            .for_each(|(key, input)| outputs.set(key, input.clone()));
        ImportedResource {
            urn: name.urn("x:index:It", address),
            id: outputs.get("id").as_str().unwrap_or_default().to_owned(),
            inputs,
            outputs,
            provider: 0,
            shape: shape(SCHEMA),
            ignore_changes: Vec::new(),
            triggers: Property::Null,
            difference: None,
            warnings: Vec::new(),
        }
    };
    let provider = ImportedProvider {
        urn: name.urn("pulumi:providers:x", "default"),
        id: String::new(),
        sdk: None,
        is_default: true,
        outdated: Vec::new(),
        new_config: Property::Null,
        shape: Shape::Dynamic,
        inputs: property(r#"{"region": "north-1"}"#),
    };
    Converted::new(
        file,
        configuration,
        vec![provider],
        BTreeMap::new(),
        objects.iter().map(resource).collect(),
    )
}

const VPC: Object = (
    "x_vpc.main",
    &[],
    r#"{"name": "app", "on": true}"#,
    r#"{"id": "vpc-0a1b2c", "arn": "arn:vpc/vpc-0a1b2c", "region": "north-1", "port": 80, "key": {"!": "hush<key"}}"#,
);
const BUCKET: Object = (
    "x_bucket.logs",
    &[],
    r#"{"name": "logs"}"#,
    r#"{"id": "logs", "port": 9000}"#,
);

/// The program's inputs for an object that depends on [`VPC`] and [`BUCKET`], as JSON with `'`, and its gaps.
fn wired(inputs: &str, arguments: Option<&str>) -> (String, Vec<Gap>) {
    let objects = [VPC, BUCKET, ("x_it.a", &[0, 1], inputs, "{}")];
    let file = file_of(&objects);
    let text = |arguments| {
        let others = "resource \"x_vpc\" \"main\" {}\nresource \"x_bucket\" \"logs\" {}\nvariable \"v\" {}";
        format!("{others}\nresource \"x_it\" \"a\" {{\n{arguments}\n}}")
    };
    let read = arguments.map(|arguments| configuration(&[("a.tf", &text(arguments))], &file).unwrap());
    let (configuration, surroundings) = (read.unwrap_or_default(), Surroundings::default());
    let mut declared = declare(&converted(&objects, &file, &configuration), &surroundings);
    let text = yaml::write(&declared.program);
    assert!(!text.contains("hush"), "{text}");
    let program: serde_json::Value = serde_saphyr::from_str(&text).unwrap();
    let gaps = std::mem::take(&mut declared.links[2].gaps)
        .into_values()
        .flatten()
        .collect();
    (
        program["resources"]["aIt"]["properties"].to_string().replace('"', "'"),
        gaps,
    )
}

#[test]
fn with_no_configuration_only_what_is_no_coincidence_is_wired() {
    for (inputs, expected) in [
        (r#"{"vpcId": "vpc-0a1b2c"}"#, "{'vpcId':'${vpc.id}'}"),
        (
            r#"{"ids": ["vpc-0a1b2c", "vpc-0a1b2cd"]}"#,
            "{'ids':['${vpc.id}','vpc-0a1b2cd']}",
        ),
        (r#"{"text": "$ arn:vpc/vpc-0a1b2c/*"}"#, "{'text':'$$ ${vpc.arn}/*'}"),
        (
            r#"{"text": "aWQ9dnBjLTBhMWIyYw=="}"#,
            "{'text':{'fn::toBase64':'id=${vpc.id}'}}",
        ),
        (r#"{"bucket": "logs"}"#, "{'bucket':'${logsBucket.id}'}"),
        (r#"{"name": "app", "text": "logs"}"#, "{'name':'app','text':'logs'}"),
        (
            r#"{"on": true, "port": 80, "region": "north-1"}"#,
            "{'on':true,'port':80,'region':'north-1'}",
        ),
        (r#"{"text": {"!": "hush<key"}}"#, "{'text':'${vpc.key}'}"),
        // What surrounds a secret may be another.
        (
            r#"{"text": {"!": "hush-user:hush<key"}}"#,
            "{'text':'${aItText}${vpc.key}'}",
        ),
        (
            r#"{"text": {"!": "{\"hush\":\"hush\\u003ckey\"}"}}"#,
            "{'text':{'fn::join':['',['${aItText}',{'fn::toJSON':'${vpc.key}'},'}']]}}",
        ),
        (r#"{"tags": {"!": {"hush": "vpc-0a1b2c"}}}"#, "{'tags':'${aItTags}'}"),
        (r#"{"tags": {"!": {"hush": "hush"}}}"#, "{'tags':'${aItTags}'}"),
    ] {
        assert_eq!(wired(inputs, None).0, expected, "{inputs}");
    }
}

#[test]
fn a_configuration_tells_which_of_equal_values_is_meant() {
    for (arguments, inputs, expected, gaps) in [
        (
            "name = x_vpc.main.name",
            r#"{"name": "app"}"#,
            "{'name':'${vpc.name}'}",
            &[][..],
        ),
        (
            "vpc_id = \"vpc-0a1b2c\"",
            r#"{"vpcId": "vpc-0a1b2c"}"#,
            "{'vpcId':'vpc-0a1b2c'}",
            &[],
        ),
        (
            "bucket = x_bucket.logs.name",
            r#"{"bucket": "logs"}"#,
            "{'bucket':'${logsBucket.name}'}",
            &[],
        ),
        (
            "port = x_vpc.main.port",
            r#"{"port": 80}"#,
            "{'port':'${vpc.port}'}",
            &[],
        ),
        (
            "on = var.v ? x_vpc.main.on : true",
            r#"{"on": true}"#,
            "{'on':true}",
            &[],
        ),
        (
            "text = \"app-${var.v}-${x_vpc.main.name}:${x_vpc.main.port}\"",
            r#"{"text": "app-dev-app:80"}"#,
            "{'text':'app-dev-${vpc.name}:${vpc.port}'}",
            &[],
        ),
        (
            "text = \"db://ann:${x_vpc.main.key}@${var.v}\"",
            r#"{"text": {"!": "db://ann:hush<key@hush-host"}}"#,
            "{'text':'db://ann:${vpc.key}@${v}'}",
            &[],
        ),
        (
            "text = upper(x_vpc.main.id)",
            r#"{"text": "VPC-0A1B2C"}"#,
            "{'text':'VPC-0A1B2C'}",
            &[Gap::Computed],
        ),
        (
            "text = \"${x_vpc.main.id}/${md5(x_vpc.main.id)}\"",
            r#"{"text": "vpc-0a1b2c/9e10"}"#,
            "{'text':'${vpc.id}/9e10'}",
            &[Gap::Computed],
        ),
        (
            "text = templatefile(\"a\", { id = x_vpc.main.id })",
            r#"{"text": "id=vpc-0a1b2c"}"#,
            "{'text':'id=${vpc.id}'}",
            &[Gap::Read],
        ),
        (
            "text = jsonencode({ k = x_vpc.main.key })",
            r#"{"text": {"!": "{\"k\":\"hush\\u003ckey\"}"}}"#,
            "{'text':{'fn::toJSON':{'k':'${vpc.key}'}}}",
            &[],
        ),
        (
            "tags = { id = x_vpc.main.id, own = var.v }",
            r#"{"tags": {"!": {"id": "vpc-0a1b2c", "own": "hush"}}}"#,
            "{'tags':{'fn::secret':{'id':'${vpc.id}','own':'${v}'}}}",
            &[],
        ),
        (
            "tags = merge(var.v, { id = x_vpc.main.id })",
            r#"{"tags": {"!": {"id": "vpc-0a1b2c", "hush": "hush"}}}"#,
            "{'tags':'${aItTags}'}",
            &[Gap::Computed],
        ),
        (
            "text = jsonencode({ port = x_vpc.main.port + 0, id = x_vpc.main.id })",
            r#"{"text": "{\"id\":\"vpc-0a1b2c\",\"port\":80}"}"#,
            "{'text':{'fn::toJSON':{'id':'${vpc.id}','port':80}}}",
            &[Gap::Computed],
        ),
        // A number of two digits may be there by chance, so it is reported.
        (
            "text = format(\"%s:%d\", x_vpc.main.id, x_vpc.main.port)",
            r#"{"text": "vpc-0a1b2c:80"}"#,
            "{'text':'${vpc.id}:80'}",
            &[Gap::Computed],
        ),
        (
            "text = format(\"%s:%d\", x_vpc.main.id, x_bucket.logs.port)",
            r#"{"text": "vpc-0a1b2c:9000"}"#,
            "{'text':'${vpc.id}:${logsBucket.port}'}",
            &[],
        ),
        (
            "text = jsonencode({ port = x_bucket.logs.port })",
            r#"{"text": "{\"port\":9000}"}"#,
            "{'text':{'fn::toJSON':{'port':'${logsBucket.port}'}}}",
            &[],
        ),
        (
            "name = var.v\ntext = \"to ${var.v}\"",
            r#"{"name": {"!": "hush"}, "text": {"!": "to hush"}}"#,
            "{'name':'${v}','text':'to ${v}'}",
            &[],
        ),
        (
            "text = file(\"a\")",
            r#"{"text": "read"}"#,
            "{'text':'read'}",
            &[Gap::Read],
        ),
    ] {
        assert_eq!(
            wired(inputs, Some(arguments)),
            (expected.to_owned(), gaps.to_vec()),
            "{arguments}"
        );
    }
}

#[test]
fn only_the_arguments_that_the_configuration_sets_are_inputs() {
    let stored = object(
        SCHEMA,
        r#"{"id": "i", "name": "app", "port": 80, "region": "north", "tags": {},
            "rule": [{"port": 1, "note": "made"}, {"port": 2, "note": "own"}]}"#,
    );
    let rules = "rule { port = 1 }\nrule {\nport = 2\nnote = \"own\"\n}\n";
    let kept = r#""rule":[{"note":null,"port":1},{"note":"own","port":2}]"#;
    for (arguments, expected, doubtful, disputed) in [
        ("name = \"app\"", r#"{"name":"app",RULES}"#, "", ""),
        (
            "name = var.v\nport = \"80\"\ntags = merge({}, {})",
            r#"{"name":"app","port":80,RULES}"#,
            "",
            "",
        ),
        (
            "name = var.v\nport = var.v ? 443 : null",
            r#"{"name":"app",RULES}"#,
            "",
            "",
        ),
        (
            "name = var.v\nport = var.v ? 80 : null",
            r#"{"name":"app","port":80,RULES}"#,
            "",
            "",
        ),
        (
            "name = var.v\nport = var.v ? var.v : null",
            r#"{"name":"app","port":80,RULES}"#,
            "port",
            "",
        ),
        ("name = \"App\"", r#"{"name":"App",RULES}"#, "", "name"),
        ("tags = { a = 1 }", r#"{RULES,"tags":{"a":"1"}}"#, "", "name tags"),
    ] {
        let text = format!("variable \"v\" {{}}\nresource \"x_it\" \"a\" {{\n{rules}{arguments}\n}}");
        let read = configuration(&[("a.tf", &text)], &state("x_it.a")).unwrap();
        let found = written(
            &stored,
            &shape(SCHEMA),
            &read.resource(0).unwrap().arguments.trace,
            Vec::new(),
        );
        let set = crate::values::members(&found.draft.config).filter(|(_, member)| !member.is_null());
        let set = set.map(|(name, member)| (name, member.clone())).collect();
        assert_eq!(json_text(&set), expected.replace("RULES", kept), "{arguments}");
        let names = [found.draft.doubtful, found.disputed].map(|names| Vec::from_iter(names).join(" "));
        assert_eq!(names, [doubtful, disputed], "{arguments}");
    }
}

#[test]
fn what_a_provider_makes_anew_is_known_by_its_form() {
    let stored = value(
        r#"{"name": "web-2026", "name_prefix": "web-", "bucket": "own", "bucket_prefix": "", "etag": "9e10",
            "source_hash": "9e10", "since": "2026-01-01T00:00:00Z", "zone": "north-1a"}"#,
    );
    let shape = shape(
        r#"{"name optional computed": "string", "bucket optional computed": "string", "etag optional computed": "string",
            "source_hash": "string", "since optional computed": "string", "zone optional computed": "string"}"#,
    );
    let made = shape.fields().iter().filter(|field| is_provider_made(field, &stored));
    assert_eq!(
        made.map(|field| &*field.name).collect::<Vec<_>>(),
        ["etag", "name", "since"]
    );
}

#[test]
fn a_part_that_another_resource_attaches_is_not_an_input() {
    let table = r#"{"id": "t-1", "route": [{"to": "0.0.0.0/0", "via": "g-1", "note": ""}], "zones": ["north"]}"#;
    let shape =
        shape(r#"{"route optional computed": ["list", "dynamic"], "zones optional computed": ["list", "string"]}"#);
    for (address, other, expected) in [
        (
            "x_route.a",
            r#"{"table": "t-1", "destination": "0.0.0.0/0", "gateway": "g-1"}"#,
            [true, false],
        ),
        (
            "x_route.a",
            r#"{"table": "t-2", "destination": "0.0.0.0/0", "gateway": "g-1"}"#,
            [false, false],
        ),
        ("x_server.a", r#"{"table": "t-1", "zone": "north"}"#, [false, false]),
        ("x_table_zone.a", r#"{"table": "t-1", "zone": "north"}"#, [false, true]),
    ] {
        let mut file = file_of(&[("x_table.a", &[], "", ""), (address, &[0], "", "")]);
        file.instances[0].stored.state = RawState::Json(value(table));
        file.instances[1].stored.state = RawState::Json(value(other));
        let claims = claims(&file.instances);
        let covered = shape
            .fields()
            .iter()
            .map(|field| claims[0].cover(field, value(table).get(&field.name)));
        assert_eq!(covered.collect::<Vec<_>>(), expected, "{address} {other}");
    }
}

#[test]
fn only_the_order_that_nothing_else_implies_is_written() {
    let depends_on = |objects: &[Object], text: Option<&str>| {
        let file = file_of(objects);
        let configuration = text
            .map(|text| configuration(&[("a.tf", text)], &file).unwrap())
            .unwrap_or_default();
        let declared = declare(&converted(objects, &file, &configuration), &Surroundings::default());
        declared.links.last().unwrap().depends_on.clone()
    };
    let first = ("x_it.a[0]", &[][..], "{}", r#"{"id": "first-0001"}"#);
    let second = ("x_it.a[1]", &[][..], "{}", r#"{"id": "second-0002"}"#);
    let plain = ("x_it.b", &[0, 1][..], "{}", "{}");
    let user = ("x_it.b", &[0, 1][..], r#"{"text": "first-0001"}"#, "{}");
    assert_eq!(depends_on(&[first, second, plain], None), [0, 1]);
    assert_eq!(
        depends_on(&[first, second, plain, ("x_it.c", &[0, 1, 2], "{}", "{}")], None),
        [2]
    );
    assert_eq!(depends_on(&[first, second, user], None), [0; 0]);
    let explicit = "resource \"x_it\" \"a\" { count = 2 }\n\
                    resource \"x_it\" \"b\" {\ntext = x_it.a[0].id\ndepends_on = [x_it.a]\n}";
    assert_eq!(depends_on(&[first, second, user], Some(explicit)), [1]);
}

#[test]
fn a_long_list_of_dependencies_is_written_once() {
    let addresses: Vec<_> = (0..400)
        .map(|at| format!("x_it.{}[{}]", ["a", "b"][at / 200], at % 200))
        .collect();
    let all: Vec<_> = (0..200).collect();
    let objects: Vec<Object> = (0..400)
        .map(|at| (&*addresses[at], &all[..at / 200 * 200], "{}", "{}"))
        .collect();
    let (file, none) = (file_of(&objects), Configuration::default());
    let program = declare(&converted(&objects, &file, &none), &Surroundings::default()).program;
    assert!(matches!(&program.resources[399].options.depends_on, DependsOn::Group(name) if name == "beforeBIt"));
    assert!(yaml::write(&program).lines().count() < 400 * 8);
}

#[test]
fn names_read_as_speech_and_stay_apart() {
    let mut names = Names::new(["web_server"]);
    let addresses = [
        r#"module.net["eu-1"].aws_subnet.private[0]"#,
        "aws_vpc.this",
        "aws_vpc.main",
        "x_server.web",
        r#"x_9.this["é"]"#,
    ];
    let found = addresses.map(|address| names.like(&words_of(&address.parse().unwrap())));
    assert_eq!(found, ["netEu1PrivateSubnet0", "vpc", "vpcV2", "webServerV2", "the9"]);
}

#[test]
fn a_target_brings_what_it_needs_and_terraform_is_told_to_forget_that() {
    let file = file_of(&[
        ("x_it.base", &[], "", ""),
        (r#"module.site["it's"].x_it.a"#, &[0], "", ""),
        (r#"module.site["us"].x_it.a"#, &[0], "", ""),
        ("module.sites.x_it.a", &[], "", ""),
    ]);
    let moved = |target: &str| {
        let selected = select(&file.instances, &[target.to_owned()]).unwrap();
        let text = hand_over(&file.instances, &selected);
        let lines = text
            .lines()
            .filter(|line| ["  from", "tofu", "  module"].iter().any(|it| line.starts_with(it)));
        lines.map(|line| line.trim().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(moved("module.site"), ["from = module.site", "from = x_it.base"]);
    assert_eq!(
        moved(r#"module.site["it's"]"#),
        [
            "from = x_it.base",
            r#"tofu state rm 'module.site["it'\''s"].x_it.a'"#,
            "module.site.x_it.a"
        ]
    );
}
