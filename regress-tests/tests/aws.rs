//! Everyday work with the published aws provider, against moto on loopback.
//!
//! Run with `cargo test --test aws -- --ignored`.

use regress_tests::{Deployment, Moto, Stack, Tofu};
use serde_json::{Value, json};

const OLD: &str = "4.61.0";
const NEW: &str = "6.46.0";
const TYPES: &str =
    "aws_vpc,aws_security_group,aws_s3_bucket,aws_s3_object,aws_iam_role,aws_iam_role_policy,aws_dynamodb_table";
const NAMES: [&str; 7] = ["vpc", "web", "bucket", "object", "role", "policy", "table"];

/// Adds a release of the provider, in place of any other, with its settings.
fn use_release(stack: &Stack, moto: &Moto, version: &str) {
    stack.put_published("aws", version);
    stack
        .package_add(&["hashicorp/aws", version, "--include", TYPES])
        .success();
    configure(stack, moto, "platform");
}

fn configure(stack: &Stack, moto: &Moto, owner: &str) {
    let mut config = moto.stack_config();
    config["aws:defaultTags"] = json!([{"tags": {"owner": owner}}]);
    stack.configure(config);
}

fn policy(statement: Value) -> String {
    json!({"Version": "2012-10-17", "Statement": [statement]}).to_string()
}

fn trust_policy() -> String {
    policy(json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}))
}

fn access_policy(action: &str) -> String {
    policy(json!({"Effect": "Allow", "Action": action, "Resource": "*"}))
}

fn program() -> Value {
    let rule = |port| json!({"protocol": "tcp", "fromPort": port, "toPort": port, "cidrBlocks": ["10.0.0.0/8"]});
    json!({"resources": {
        "vpc": {"type": "aws:Vpc", "properties": {"cidrBlock": "10.0.0.0/16", "tags": {"Name": "main"}}},
        "web": {"type": "aws:SecurityGroup", "properties": {
            "name": "web",
            "vpcId": "${vpc.id}",
            "ingresses": [rule(443), rule(22), rule(80)],
            "egresses": [{"protocol": "-1", "fromPort": 0, "toPort": 0, "cidrBlocks": ["0.0.0.0/0"]}],
        }},
        "bucket": {"type": "aws:S3Bucket", "properties": {
            "bucket": "assets",
            "tags": {"tier": "gold", "billing": {"fn::secret": "hush-account"}},
        }},
        "object": {"type": "aws:S3Object", "properties": {"bucket": "${bucket.bucket}", "key": "a.txt", "content": "one"}},
        "role": {"type": "aws:IamRole", "properties": {"name": "worker", "assumeRolePolicy": trust_policy()}},
        "policy": {"type": "aws:IamRolePolicy", "properties": {
            "name": "read", "role": "${role.name}", "policy": access_policy("s3:GetObject"),
        }},
        "table": {"type": "aws:DynamodbTable", "properties": {
            "name": "orders",
            "billingMode": "PAY_PER_REQUEST",
            "hashKey": "pk",
            "attributes": [{"name": "pk", "type": "S"}, {"name": "customer", "type": "S"}],
            "globalSecondaryIndices": [{"name": "by-customer", "hashKey": "customer", "projectionType": "ALL"}],
        }},
    }})
}

/// The same as [`program`], for OpenTofu.
fn tofu_config(moto: &Moto) -> Value {
    let rule = |protocol, port, range| {
        json!({
            "protocol": protocol, "from_port": port, "to_port": port, "cidr_blocks": [range],
            "description": null, "ipv6_cidr_blocks": null, "prefix_list_ids": null, "security_groups": null, "self": null,
        })
    };
    let mut provider = moto.provider_block();
    provider["default_tags"] = json!({"tags": {"owner": "platform"}});
    json!({"provider": {"aws": provider}, "resource": {
        "aws_vpc": {"vpc": {"cidr_block": "10.0.0.0/16", "tags": {"Name": "main"}}},
        "aws_security_group": {"web": {
            "name": "web",
            "vpc_id": "${aws_vpc.vpc.id}",
            "ingress": ([443, 22, 80].map(|port| rule("tcp", port, "10.0.0.0/8"))),
            "egress": [rule("-1", 0, "0.0.0.0/0")],
        }},
        "aws_s3_bucket": {"bucket": {"bucket": "assets", "tags": {"tier": "gold", "billing": "hush-account"}}},
        "aws_s3_object": {"object": {"bucket": "${aws_s3_bucket.bucket.bucket}", "key": "a.txt", "content": "one"}},
        "aws_iam_role": {"role": {"name": "worker", "assume_role_policy": trust_policy()}},
        "aws_iam_role_policy": {"policy": {
            "name": "read", "role": "${aws_iam_role.role.name}", "policy": access_policy("s3:GetObject"),
        }},
        "aws_dynamodb_table": {"table": {
            "name": "orders",
            "billing_mode": "PAY_PER_REQUEST",
            "hash_key": "pk",
            "attribute": [{"name": "pk", "type": "S"}, {"name": "customer", "type": "S"}],
            "global_secondary_index": [{"name": "by-customer", "hash_key": "customer", "projection_type": "ALL"}],
        }},
    }})
}

fn properties<'a>(program: &'a mut Value, name: &str) -> &'a mut Value {
    &mut program["resources"][name]["properties"]
}

fn paths<'a>(deployment: &'a Deployment, name: &str) -> Vec<&'a str> {
    deployment.step(name).diff.keys().map(String::as_str).collect()
}

#[track_caller]
fn assert_every_change_has_a_reason(deployment: &Deployment) {
    for step in deployment
        .steps
        .iter()
        .filter(|step| step.op == "update" || step.op == "replace")
    {
        // The engine has no way to show a change within an output that has no input.
        let in_words = format!(
            "resource '{}': planned by the provider, not by your inputs: ",
            step.name
        );
        assert!(
            !step.diff.is_empty() || deployment.text().contains(&in_words),
            "{} shows no reason in {}",
            step.name,
            **deployment
        );
    }
}

#[track_caller]
fn assert_secret_tag_is_hidden(stack: &Stack, deployment: &Deployment) {
    assert!(!deployment.text().contains("hush"), "{}", **deployment);
    let state = stack.export();
    assert!(!state.0.to_string().contains("hush"), "{:#}", state.resource("bucket"));
}

#[track_caller]
fn assert_account_is_empty(moto: &Moto) {
    let named = |key: &str, value: &str| json!({"Filters": [{"Name": key, "Values": [value]}]});
    for (service, operation, arguments, list) in [
        ("ec2", "describe_vpcs", named("is-default", "false"), "Vpcs"),
        (
            "ec2",
            "describe_security_groups",
            named("group-name", "web*"),
            "SecurityGroups",
        ),
        ("s3", "list_buckets", json!({}), "Buckets"),
        ("iam", "list_roles", json!({}), "Roles"),
        ("dynamodb", "list_tables", json!({}), "TableNames"),
    ] {
        assert_eq!(moto.call(service, operation, arguments)[list], json!([]), "{list}");
    }
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte, and takes minutes"]
fn a_stack_is_created_edited_refreshed_replaced_and_destroyed() {
    let (moto, stack, mut program) = (Moto::start(), Stack::new(), program());
    use_release(&stack, &moto, NEW);
    stack.program(program.clone());
    let up = stack.deploy(&["up", "--diff"]).success();
    up.assert_changes(&NAMES.map(|name| (name, "create")));
    assert_secret_tag_is_hidden(&stack, &up);
    let tags = json!({"billing": "hush-account", "owner": "platform", "tier": "gold"});
    assert_eq!(stack.export_with_secrets().outputs("bucket")["tagsAll"], tags);
    // The table's index omits nested blocks. Were they sent as null, no later plan would succeed.
    stack.preview().assert_no_changes();

    // Edit: the rules are reordered, and one of them changes.
    let rules = properties(&mut program, "web")["ingresses"].as_array_mut().unwrap();
    rules.reverse();
    rules[1]["cidrBlocks"] = json!(["10.1.0.0/16"]);
    properties(&mut program, "object")["content"] = json!("two");
    properties(&mut program, "policy")["policy"] = json!(access_policy("s3:ListBucket"));
    properties(&mut program, "table")["tags"] = json!({"tier": "gold"});
    properties(&mut program, "bucket")["tags"]["billing"] = json!({"fn::secret": "hush-other-account"});
    stack.program(program.clone());
    let up = stack.deploy(&["up", "--skip-preview", "--diff"]).success();
    up.assert_changes(&["web", "object", "policy", "table", "bucket"].map(|name| (name, "update")));
    assert_every_change_has_a_reason(&up);
    assert_secret_tag_is_hidden(&stack, &up);
    assert_eq!(paths(&up, "web"), ["ingresses[1].cidrBlocks[0]"], "{}", *up);
    stack.preview().assert_no_changes();

    // Drift: a tag is changed, a rule added and the object deleted.
    let id = |name| stack.export().resource(name)["id"].clone();
    moto.call(
        "ec2",
        "create_tags",
        json!({"Resources": [id("vpc")], "Tags": [{"Key": "Name", "Value": "renamed"}]}),
    );
    let rule =
        json!({"GroupId": id("web"), "IpProtocol": "tcp", "FromPort": 23, "ToPort": 23, "CidrIp": "10.9.0.0/16"});
    moto.call("ec2", "authorize_security_group_ingress", rule);
    moto.call("s3", "delete_object", json!({"Bucket": "assets", "Key": "a.txt"}));
    let refresh = stack.deploy(&["refresh", "--skip-preview", "--diff"]).success();
    refresh.assert_changes(&[("vpc", "update"), ("web", "update"), ("object", "delete")]);
    assert_secret_tag_is_hidden(&stack, &refresh);
    let up = stack.up();
    up.assert_changes(&[("vpc", "update"), ("web", "update"), ("object", "create")]);
    assert!(paths(&up, "vpc").contains(&"tags.Name"), "{}", *up);
    assert_eq!(paths(&up, "web").len(), 1, "{}", *up);

    // Replacement of the network and what is in it, and a change that only the provider's settings make.
    let old_vpc = id("vpc");
    properties(&mut program, "vpc")["cidrBlock"] = json!("10.2.0.0/16");
    stack.program(program);
    configure(&stack, &moto, "security");
    let up = stack.deploy(&["up", "--diff"]).success();
    let retagged = ["bucket", "object", "role", "table"].map(|name| (name, "update"));
    up.assert_changes(&[&[("vpc", "replace"), ("web", "replace")], &retagged[..]].concat());
    assert_every_change_has_a_reason(&up);
    let said = up.text();
    let mut of_table = said.lines().filter(|line| line.contains("resource 'table'"));
    assert!(
        of_table.any(|line| line.ends_with(r#"tagsAll.owner becomes "security""#)),
        "{said}"
    );
    assert_secret_tag_is_hidden(&stack, &up);
    assert_eq!(up.ops("vpc"), ["create-replacement", "replace", "delete-replaced"]);
    assert_ne!(id("vpc"), old_vpc);
    stack.refresh().assert_no_changes();
    stack.preview().assert_no_changes();

    stack.destroy();
    assert_account_is_empty(&moto);
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte, and takes minutes"]
fn imported_resources_give_code_that_previews_clean() {
    // OpenTofu makes the objects, so that the stack knows nothing but their IDs.
    let (moto, tofu, stack) = (Moto::start(), Tofu::new(), Stack::new());
    tofu.config(tofu_config(&moto));
    tofu.add_published("aws", NEW);
    tofu.apply(&[]);
    use_release(&stack, &moto, NEW);

    // With no resource of the package in the program or the state, the engine has to be told where it comes from.
    let package = stack.package_schema(&["hashicorp/aws", NEW, "--include", TYPES])["parameterization"].take();
    let plugin = &package["baseProvider"];
    let origin =
        json!({"pluginName": plugin["name"], "pluginVersion": plugin["version"], "value": package["parameter"]});
    let (program, state) = (program(), tofu.state());
    let import = |resource: &Value| {
        let name = resource["name"].as_str().unwrap();
        let kind = program["resources"][name]["type"]
            .as_str()
            .unwrap()
            .trim_start_matches("aws:");
        let token = format!("aws:index/{}{}:{kind}", kind[..1].to_lowercase(), &kind[1..]);
        let id = &resource["instances"][0]["attributes"]["id"];
        json!({"type": token, "name": name, "id": id, "version": NEW, "parameterization": origin})
    };
    let imports: Value = state["resources"].as_array().unwrap().iter().map(import).collect();
    stack.write("imports.json", json!({"resources": imports}).to_string());
    let import = stack.deploy(&[
        "import",
        "--skip-preview",
        "--protect=false",
        "--file=imports.json",
        "--out=code.txt",
    ]);
    import.success().assert_changes(&NAMES.map(|name| (name, "import")));

    let code = fs_err::read_to_string(stack.folder("project").join("code.txt")).unwrap();
    stack.write("Main.yaml", &code);
    let preview = stack.preview();
    preview.assert_no_changes();
    assert_eq!(preview.steps.len(), NAMES.len(), "{code}");
    assert!(!preview.text().contains("deprecated"), "{}", *preview);
    for computed in ["arn:", "ownerId:", "uniqueId:"] {
        assert!(
            !code.lines().any(|line| line.trim_start().starts_with(computed)),
            "{computed} in {code}"
        );
    }
    assert_eq!(stack.export().outputs("web")["egresses"][0]["fromPort"], 0);
    // Left out, these would preview clean too, but the code would not make the same objects again.
    for setting in ["ingresses:", "egresses:", "0.0.0.0/0", "by-customer", "tier: gold"] {
        assert!(code.contains(setting), "no {setting} in {code}");
    }
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte, and takes minutes"]
fn a_state_file_moves_into_a_stack_and_back() {
    let (moto, tofu, stack) = (Moto::start(), Tofu::new(), Stack::new());
    tofu.config(tofu_config(&moto));
    tofu.add_published("aws", NEW);
    tofu.apply(&[]);
    use_release(&stack, &moto, NEW);
    let file = tofu.folder("project").join("terraform.tfstate");
    let import = stack
        .causeway(&["state", "import", file.to_str().unwrap(), "--program=Main.yaml"])
        .success();
    let preview = stack.deploy(&["preview", "--diff", "--expect-no-changes"]).success();
    assert_eq!(preview.steps.len(), NAMES.len(), "{import}");

    fs_err::remove_file(&file).unwrap();
    stack.causeway(&["state", "export", file.to_str().unwrap()]).success();
    tofu.tofu(&["plan", "-detailed-exitcode"])
        .success()
        .assert_says("No changes.");
    // With no program: the VPC cannot go before its security group, nor the role before its policy.
    fs_err::remove_file(stack.folder("project").join("Main.yaml")).unwrap();
    stack.destroy();
    assert_account_is_empty(&moto);
}

#[test]
#[ignore = "needs moto and two providers, one of over a gigabyte, and takes minutes"]
fn a_move_to_a_later_release_changes_what_opentofu_changes() {
    let (tofu_moto, tofu) = (Moto::start(), Tofu::new());
    tofu.config(tofu_config(&tofu_moto));
    tofu.add_published("aws", OLD);
    tofu.apply(&[]);
    tofu.add_published("aws", NEW);
    // Pulumi does not refresh before it plans.
    let plan = tofu.plan(&["-refresh=false"]);
    let by_name = plan
        .iter()
        .map(|(address, action)| (address.split_once('.').unwrap().1, action.as_str()));
    let expected: Vec<_> = by_name.filter(|(_, action)| *action != "same").collect();

    let (moto, stack) = (Moto::start(), Stack::new());
    use_release(&stack, &moto, OLD);
    stack.program(program());
    stack.up();
    stack.preview().assert_no_changes();

    stack.put_published("aws", NEW);
    let check = stack.causeway(&["upgrade-check", "hashicorp/aws", NEW, "--json"]);
    let forecasts =
        serde_json::from_str::<Value>(&check.stdout).unwrap_or_else(|_| panic!("{check}"))["resources"].take();

    // The later release knows this setting by another name only.
    use_release(&stack, &moto, NEW);
    let mut config = moto.stack_config();
    config["aws:s3ForcePathStyle"] = config.as_object_mut().unwrap().remove("aws:s3UsePathStyle").unwrap();
    stack.configure(config);
    stack
        .deploy(&["preview"])
        .fails_with("s3ForcePathStyle")
        .assert_says("s3UsePathStyle");
    stack
        .causeway(&["upgrade-check", "hashicorp/aws", NEW])
        .fails_with("s3ForcePathStyle")
        .assert_says("7 failing");

    configure(&stack, &moto, "platform");
    let up = stack.deploy(&["up", "--skip-preview", "--diff"]).success();
    up.assert_changes(&expected);
    for name in NAMES {
        let forecast = forecasts
            .as_array()
            .unwrap()
            .iter()
            .find(|forecast| forecast["name"] == name)
            .unwrap();
        assert_eq!(
            json!([forecast["outcome"], forecast["changes"]]),
            json!([up.op(name), paths(&up, name)]),
            "{check}"
        );
    }
    assert!(!check.text().contains("hush"), "{check}");
    assert_every_change_has_a_reason(&up);
    assert_secret_tag_is_hidden(&stack, &up);
    stack.refresh();
    stack.preview().assert_no_changes();
    stack.destroy();
    assert_account_is_empty(&moto);
}
