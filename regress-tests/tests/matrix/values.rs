//! The values that reach an object or a diff, where only a published provider shows the difficulty.

use fs_err as fs;
use regress_tests::Moto;
use serde_json::{Value, json};

use crate::project::Project;

#[test]
#[ignore = "needs PostgreSQL"]
fn an_id_that_an_update_changes_reaches_a_dependent_by_the_second_up() {
    let project = Project::new(["postgresql_role", "local_file"]);
    let name_the_role = |name: &str| {
        project.stack.program(json!({"resources": {
            "role": {"type": "postgresql:Role", "properties": {"name": name}},
            "note": {"type": "local:File", "properties": {"filename": "role.txt", "content": "${role.id}"}},
        }}));
    };
    let noted_id = || fs::read_to_string(project.stack.folder("project").join("role.txt")).unwrap();
    name_the_role("app_old");
    project.stack.up();
    assert_eq!(noted_id(), "app_old");

    name_the_role("app_new");
    project.stack.up();
    project.stack.up();
    assert_eq!(
        project
            .cloud
            .postgres
            .query("SELECT rolname FROM pg_roles WHERE rolname LIKE 'app%'"),
        ["app_new"]
    );
    assert_eq!(noted_id(), "app_new");
    project.stack.preview().assert_no_changes();
}

/// A load balancer and two target groups. The provider would wait half a minute for the first.
struct Balancer {
    arn: Value,
    blue: Value,
    green: Value,
}

impl Balancer {
    fn create(moto: &Moto) -> Self {
        let subnets = "[subnet['SubnetId'] for subnet in ec2.describe_subnets()['Subnets'][:2]]";
        let balancer =
            format!("elbv2.create_load_balancer(Name='web', Subnets={subnets})['LoadBalancers'][0]['LoadBalancerArn']");
        let group = |name| {
            format!(
                "elbv2.create_target_group(Name='{name}', TargetType='lambda')['TargetGroups'][0]['TargetGroupArn']"
            )
        };
        let [arn, blue, green] = moto
            .ask(&[&balancer, &group("blue"), &group("green")])
            .try_into()
            .unwrap();
        Self { arn, blue, green }
    }

    /// The weights of blue and green on its listener.
    fn weights(&self, moto: &Moto) -> Value {
        let reply = moto.call("elbv2", "describe_listeners", json!({"LoadBalancerArn": self.arn}));
        let groups = reply["Listeners"][0]["DefaultActions"][0]["ForwardConfig"]["TargetGroups"]
            .as_array()
            .unwrap();
        let weight = |arn: &Value| &groups.iter().find(|group| group["TargetGroupArn"] == *arn).unwrap()["Weight"];
        json!([weight(&self.blue), weight(&self.green)])
    }
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn ignore_changes_keeps_drift_inside_a_set() {
    let project = Project::new(["aws_lb_listener"]);
    let moto = &*project.cloud.moto;
    let balancer = Balancer::create(moto);
    let listen_on = |port: u16| {
        let groups = json!([{"arn": balancer.blue, "weight": 90}, {"arn": balancer.green, "weight": 10}]);
        project.stack.program(json!({"resources": {"listener": {
            "type": "aws:LbListener",
            "properties": {
                "loadBalancerArn": balancer.arn,
                "port": port,
                "protocol": "HTTP",
                "defaultActions": [{"type": "forward", "forward": {"targetGroups": groups}}],
            },
            "options": {"ignoreChanges": ["defaultActions[*].forward.targetGroups[*].weight"]},
        }}}));
    };
    listen_on(80);
    project.stack.up();
    assert_eq!(balancer.weights(moto), json!([90, 10]));

    let listener = project.stack.stored().resource("listener")["id"].clone();
    let groups =
        json!([{"TargetGroupArn": balancer.blue, "Weight": 20}, {"TargetGroupArn": balancer.green, "Weight": 80}]);
    let actions = json!([{"Type": "forward", "ForwardConfig": {"TargetGroups": groups}}]);
    moto.call(
        "elbv2",
        "modify_listener",
        json!({"ListenerArn": listener, "DefaultActions": actions}),
    );
    project.stack.refresh();
    let up = project.stack.up();
    assert_eq!(balancer.weights(moto), json!([20, 80]), "{}", *up);

    // An update of something else keeps the drift too.
    listen_on(8080);
    project.stack.up().assert_changes(&[("listener", "update")]);
    assert_eq!(balancer.weights(moto), json!([20, 80]));
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn a_generated_name_that_the_provider_refuses_is_left_to_the_provider() {
    let project = Project::new(["aws_sns_topic"]);
    let topic = json!({"type": "aws:SnsTopic", "properties": {"fifoTopic": true}});
    project.stack.program(json!({"resources": {"topic": topic}}));
    project.stack.up();
    let suffixes = project
        .cloud
        .moto
        .ask(&["[t['TopicArn'][-5:] for t in sns.list_topics()['Topics']]"]);
    assert_eq!(suffixes, [json!([".fifo"])]);
    project.stack.preview().assert_no_changes();
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn a_replacement_shows_every_changed_input_and_the_new_generated_name() {
    let project = Project::new(["aws_dynamodb_table"]);
    let key_by = |key: &str| {
        let attributes = json!([{"name": key, "type": "S"}]);
        let properties = json!({"billingMode": "PAY_PER_REQUEST", "hashKey": key, "attributes": attributes});
        project
            .stack
            .program(json!({"resources": {"table": {"type": "aws:DynamodbTable", "properties": properties}}}));
    };
    key_by("order");
    project.stack.up();

    key_by("customer");
    let preview = project.stack.preview();
    assert_eq!(preview.op("table"), "replace");
    for property in ["hashKey", "attributes", "name"] {
        let is_shown = preview.step("table").diff.keys().any(|path| path.starts_with(property));
        assert!(is_shown, "no {property} in {}", *preview);
    }
}
