//! One estate on moto, under OpenTofu and in its imported program. The same edit must leave the same cloud.

use std::{path::Path, time::Instant};

use fs_err as fs;
use regress_tests::{Moto, Stack, Tofu};
use serde_json::{Value, json};

use crate::{program::Program, state_file};

const RESOURCES: usize = 40;
const PROVIDERS: [(&str, &str); 4] = [
    ("aws", "6.46.0"),
    ("random", "3.9.0"),
    ("time", "0.14.0"),
    ("local", "2.9.0"),
];
const FILES: [&str; 4] = ["main.tf", "network/main.tf", "network/subnet/main.tf", "store/main.tf"];

/// One ordinary edit, in both forms.
struct Edit {
    name: &'static str,
    /// A file of the configuration, a text in it, and what takes its place.
    in_terraform: [&'static str; 3],
    in_pulumi: fn(&mut Program),
}

const EDITS: [Edit; 10] = [
    Edit {
        name: "add a route",
        in_terraform: [
            "network/main.tf",
            "module \"subnet\" {",
            "resource \"aws_route\" \"partner\" {\nroute_table_id = aws_route_table.this.id\n\
             destination_cidr_block = \"192.168.0.0/16\"\ngateway_id = aws_internet_gateway.this.id\n}\nmodule \"subnet\" {",
        ],
        in_pulumi: |program| {
            let mut route = program.resource("module.network.aws_route.out").clone();
            route["name"] = json!("partner");
            route["properties"]["destinationCidrBlock"] = json!("192.168.0.0/16");
            program.0["resources"]["partner"] = route;
        },
    },
    Edit {
        name: "move a subnet to another range",
        in_terraform: ["main.tf", "10.0.2.0/24", "10.0.20.0/24"],
        in_pulumi: |program| {
            program.inputs(r#"module.network.module.subnet["b"].aws_subnet.this[0]"#)["cidrBlock"] =
                json!("10.0.20.0/24");
        },
    },
    Edit {
        name: "describe a security group anew",
        in_terraform: ["main.tf", "The web servers", "The shop"],
        in_pulumi: |program| program.inputs("aws_security_group.web")["description"] = json!("The shop"),
    },
    Edit {
        name: "change a page",
        in_terraform: ["main.tf", "Welcome", "Closed today"],
        in_pulumi: |program| program.inputs("module.store.aws_s3_object.page")["content"] = json!("Closed today"),
    },
    Edit {
        name: "lengthen a password",
        in_terraform: ["main.tf", "length = 16", "length = 24"],
        in_pulumi: |program| program.inputs("random_password.db")["length"] = json!(24),
    },
    Edit {
        name: "rename a bucket",
        in_terraform: ["main.tf", "\"first\"", "\"second\""],
        in_pulumi: |program| program.inputs("random_id.suffix")["keepers"]["generation"] = json!("second"),
    },
    Edit {
        name: "open a port",
        in_terraform: ["main.tf", "[80, 443]", "[80, 443, 8080]"],
        in_pulumi: |program| {
            let rules = program.inputs("aws_security_group.web")["ingresses"]
                .as_array_mut()
                .unwrap();
            rules.push(json!({"fromPort": 8080, "toPort": 8080, "protocol": "tcp", "cidrBlocks": ["10.0.0.0/16"]}));
        },
    },
    Edit {
        name: "drop a topic",
        in_terraform: ["main.tf", "\"refunds\", ", ""],
        in_pulumi: |program| {
            program.remove(r#"aws_sns_topic.events["refunds"]"#);
            program.remove(r#"aws_ssm_parameter.topic["refunds"]"#);
        },
    },
    Edit {
        name: "keep logs longer, whose ignored tag has drifted",
        in_terraform: ["main.tf", "retention_in_days = 7", "retention_in_days = 30"],
        in_pulumi: |program| {
            for index in 0..4 {
                program.inputs(&format!("aws_cloudwatch_log_group.app[{index}]"))["retentionInDays"] = json!(30);
            }
        },
    },
    Edit {
        name: "raise a revision that triggers a release",
        in_terraform: ["main.tf", "revision-1", "revision-2"],
        in_pulumi: |program| program.inputs("terraform_data.revision")["input"] = json!("revision-2"),
    },
];

/// What the account holds, in an order that does not depend on IDs. The first answer gives each ID a name.
const QUESTIONS: [&str; 10] = [
    "{it[kind + 'Id']: tag(it, 'Name') for kind, all in [('Vpc', ec2.describe_vpcs()['Vpcs']), \
     ('Subnet', ec2.describe_subnets()['Subnets']), ('Group', ec2.describe_security_groups()['SecurityGroups']), \
     ('InternetGateway', ec2.describe_internet_gateways()['InternetGateways'])] for it in all if tag(it, 'Name')}",
    "sorted([tag(it, 'Name'), it['CidrBlock'], it['AvailabilityZone'], it['MapPublicIpOnLaunch'], it['VpcId']] \
     for it in ec2.describe_subnets()['Subnets'] if tag(it, 'Name'))",
    "[[sorted([route['DestinationCidrBlock'], route['GatewayId']] for route in it['Routes']), \
     sorted(str([tag(subnet, 'Name') for subnet in ec2.describe_subnets()['Subnets'] if subnet['SubnetId'] == link['SubnetId']]) \
     for link in it['Associations'])] for it in ec2.describe_route_tables()['RouteTables'] if tag(it, 'Name')]",
    "[[it['GroupName'][:4], it['Description'], it['VpcId'], sorted(rule['FromPort'] for rule in it['IpPermissions'])] \
     for it in ec2.describe_security_groups()['SecurityGroups'] if tag(it, 'Name')]",
    "[[name, [json.loads(it['Policy']) for it in found(s3.get_bucket_policy, Bucket=name)], \
     [it['PublicAccessBlockConfiguration'] for it in found(s3.get_public_access_block, Bucket=name)], \
     [[it['Body'].read(), it['ContentType']] for it in found(s3.get_object, Bucket=name, Key='index.html')]] \
     for name in [it['Name'] for it in s3.list_buckets()['Buckets']]]",
    "[iam.get_policy_version(PolicyArn=arn, VersionId=iam.get_policy(PolicyArn=arn)['Policy']['DefaultVersionId'])\
     ['PolicyVersion']['Document'] for arn in [it['PolicyArn'] for it in iam.list_attached_role_policies(RoleName='app')['AttachedPolicies']]]",
    "[sorted(it['TopicArn'] for it in client('sns', region).list_topics()['Topics']) for region in ['us-east-1', 'us-west-2']]",
    "[{it['Name']: json.loads(it['Value']) if it['Value'][0] == '{' else it['Value'] for it in client('ssm', region)\
     .get_parameters_by_path(Path='/shop', Recursive=True, WithDecryption=True)['Parameters']} for region in ['us-east-1', 'us-west-2']]",
    "{it['logGroupName']: it['retentionInDays'] for it in logs.describe_log_groups()['logGroups']}",
    "logs.list_tags_log_group(logGroupName='/shop/app-0')['tags']",
];

/// The estate, as OpenTofu has applied it to an account of its own.
struct Estate {
    moto: Moto,
    tofu: Tofu,
    /// The random values that it has had, by the name of the file that holds each.
    first_values: Vec<(&'static str, String)>,
}

impl Estate {
    fn apply() -> Estate {
        let (moto, tofu) = (Moto::start(), Tofu::new());
        tofu.folder("project/network/subnet");
        tofu.folder("project/store");
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/moving/estate");
        FILES
            .iter()
            .for_each(|file| _ = tofu.write(file, fs::read(sources.join(file)).unwrap()));
        let mut west = moto.provider_block();
        (west["alias"], west["region"]) = (json!("west"), json!("us-west-2"));
        tofu.write(
            "providers.tf.json",
            json!({"provider": {"aws": [moto.provider_block(), west]}}).to_string(),
        );
        PROVIDERS
            .iter()
            .for_each(|(name, version)| _ = tofu.put_published(name, version));
        tofu.require("hashicorp/aws", PROVIDERS[0].1);
        tofu.apply(&[]);
        // As after any later run, the state then has what one resource has added to another.
        tofu.apply(&["-refresh-only"]);
        let mut estate = Estate {
            moto,
            tofu,
            first_values: Vec::new(),
        };
        estate.first_values = estate.random_values();
        estate
    }

    fn import(&self, has_configuration: bool) -> Stack {
        let stack = Stack::new();
        PROVIDERS
            .iter()
            .for_each(|(name, version)| _ = stack.put_published(name, version));
        let file = state_file(&self.tofu);
        let mut words = vec!["state", "import", file.to_str().unwrap()];
        if !has_configuration {
            let mut config = self.moto.stack_config();
            for (key, setting) in config.as_object().unwrap().clone() {
                config[key.replace("aws:", "aws.west:")] = setting;
            }
            config["aws.west:region"] = json!("us-west-2");
            stack.configure(config);
            words.push("--no-config");
        }
        let start = Instant::now();
        let imported = stack.causeway(&words).success();
        println!(
            "The import took {:.1?}; with the configuration: {has_configuration}",
            start.elapsed()
        );
        imported.assert_says(&format!("Imported {RESOURCES} resources"));
        imported.assert_says("Preview: no changes.");
        stack
    }

    fn random_values(&self) -> Vec<(&'static str, String)> {
        let read =
            |name| fs::read_to_string(self.tofu.folder("project/out").join(name)).unwrap_or("a lost file".into());
        ["password", "suffix", "release"].map(|name| (name, read(name))).into()
    }

    /// The cloud, with a name for each ID and each random value that is current. One that is stale stays as it is.
    fn cloud(&self) -> Value {
        let answers = self.moto.ask(&QUESTIONS);
        let mut text = json!(answers[1..]).to_string();
        for (id, name) in answers[0].as_object().unwrap() {
            text = text.replace(id, name.as_str().unwrap());
        }
        for ((name, value), (_, first)) in self.random_values().iter().zip(&self.first_values) {
            let length = if *name == "password" { value.len() } else { 0 };
            text = text.replace(
                value,
                &format!("the {name} of length {length}, changed: {}", value != first),
            );
        }
        serde_json::from_str(&text).unwrap()
    }

    fn drift(&self) {
        let tags = json!({"logGroupName": "/shop/app-0", "tags": {"Owner": "somebody"}});
        self.moto.call("logs", "tag_log_group", tags);
    }

    /// Each run of OpenTofu refreshes.
    fn edit_in_terraform(&self, edits: &[Edit]) {
        for [file, old, new] in edits.iter().map(|edit| edit.in_terraform) {
            let text = fs::read_to_string(self.tofu.folder("project").join(file)).unwrap();
            assert_eq!(text.matches(old).count(), 1, "{old}");
            self.tofu.write(file, text.replace(old, new));
        }
        self.tofu.apply(&[]);
        self.tofu.apply(&[]);
    }
}

/// Returns what the run after the refresh has changed, which should be nothing.
fn edit_in_pulumi(stack: &Stack, edits: &[Edit]) -> Vec<String> {
    Program::edit(stack, |program| edits.iter().for_each(|edit| (edit.in_pulumi)(program)));
    stack.up();
    stack.refresh();
    let changed = stack.up().steps.into_iter().filter(|step| step.op != "same");
    changed.map(|step| step.name).collect()
}

fn edits_before_drift() -> usize {
    EDITS.iter().position(|edit| edit.name.contains("drifted")).unwrap()
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte, and takes minutes"]
fn ten_edits_at_once_leave_the_cloud_as_opentofu_does() {
    let (own, moved) = (Estate::apply(), Estate::apply());
    let stack = moved.import(true);
    let text = Program::text(&stack);
    for id in moved.moto.ask(&QUESTIONS[..1])[0].as_object().unwrap().keys() {
        assert!(!text.contains(id), "{id} is a literal in:\n{text}");
    }
    let mut program = Program::of(&stack);
    assert_eq!(
        *program.inputs("module.network.aws_route_table.this"),
        json!({"vpcId": "${networkVpc.vpcId}", "tags": {"Name": "shop-routes"}})
    );
    assert_eq!(program.0["outputs"]["page"], "s3://${storeS3Bucket.bucket}/index.html");
    assert_eq!(text.matches("dependsOn").count(), 4, "{text}");

    let before = own.cloud();
    own.drift();
    moved.drift();
    own.edit_in_terraform(&EDITS);
    assert_eq!(edit_in_pulumi(&stack, &EDITS), [] as [String; 0]);
    let (expected, found) = (own.cloud(), moved.cloud());
    assert_eq!(found, expected, "{found:#}\nunder OpenTofu: {expected:#}");
    let mut answers = before.as_array().unwrap().iter().zip(expected.as_array().unwrap());
    assert!(answers.all(|(before, after)| before != after), "{expected:#}");
}

/// Prints how the edits fare from the state alone, and asserts that all hold with the configuration.
#[test]
#[ignore = "takes twenty minutes"]
fn long_run_of_ten_edits_one_by_one() {
    let estates = [Estate::apply(), Estate::apply(), Estate::apply()];
    let [own, with, without] = &estates;
    let stacks = [with.import(true), without.import(false)];
    let mut wrong_from_state = Vec::new();
    for (number, edit) in EDITS.chunks(1).enumerate() {
        if number == edits_before_drift() {
            estates.iter().for_each(Estate::drift);
        }
        own.edit_in_terraform(edit);
        let (name, expected) = (edit[0].name, own.cloud());
        assert_eq!(edit_in_pulumi(&stacks[0], edit), [] as [String; 0], "{name}");
        assert_eq!(with.cloud(), expected, "{name}");

        let changed_again = edit_in_pulumi(&stacks[1], edit);
        let found = without.cloud();
        let is_new_fault = |at: &usize| found[at] != expected[at] && !wrong_from_state.contains(at);
        let faults: Vec<_> = (0..QUESTIONS.len()).filter(is_new_fault).collect();
        println!(
            "{name}: from the state alone it holds: {}; changed again: {changed_again:?}",
            faults.is_empty()
        );
        faults
            .iter()
            .for_each(|at| println!("  {}\n  and not {}", found[at], expected[at]));
        wrong_from_state.extend(faults);
    }
}
