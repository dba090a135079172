//! A provider's settings reach its objects: its region, and its default tags.

use regress_tests::Deployment;
use serde_json::{Value, json};

use crate::project::Project;

/// A project with one log group, deployed under these default tags and with these of its own.
fn tagged_log_group(default_tags: Value, own_tags: Value) -> Project {
    let project = Project::new(["aws_cloudwatch_log_group"]);
    project.configure(json!({"aws:defaultTags": [{"tags": default_tags}]}));
    set_own_tags(&project, own_tags);
    project.stack.up();
    project
}

fn set_own_tags(project: &Project, tags: Value) {
    let mut logs = json!({"type": "aws:CloudwatchLogGroup", "properties": {"name": "app"}});
    if tags != json!({}) {
        logs["properties"]["tags"] = tags;
    }
    project.stack.program(json!({"resources": {"logs": logs}}));
}

fn tags_in_the_cloud(project: &Project) -> Value {
    project
        .cloud
        .moto
        .call("logs", "list_tags_log_group", json!({"logGroupName": "app"}))["tags"]
        .take()
}

/// The lines of a `--diff` that show something as removed.
fn removals(deployment: &Deployment) -> Vec<&str> {
    deployment
        .stdout
        .lines()
        .filter(|line| line.trim_start().starts_with("- "))
        .collect()
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn a_default_tag_leaves_the_objects_when_its_setting_is_removed() {
    // With no tag left at all, the provider plans no change unless it has read the object first.
    let project = tagged_log_group(json!({"owner": "platform"}), json!({}));
    assert_eq!(tags_in_the_cloud(&project), json!({"owner": "platform"}));

    project.configure(json!({}));
    let up = project.stack.up();
    assert_eq!(tags_in_the_cloud(&project), json!({}), "{}", *up);
    project.stack.preview().assert_no_changes();
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn a_changed_default_tag_shows_its_new_value_and_no_removal() {
    let project = tagged_log_group(json!({"owner": "platform", "team": "core"}), json!({"tier": "gold"}));
    project.configure(json!({"aws:defaultTags": [{"tags": {"owner": "security", "team": "core"}}]}));
    let preview = project.stack.preview();
    preview.assert_changes(&[("logs", "update")]);
    assert_eq!(removals(&preview), [""; 0], "{}", *preview);

    // The provider resource's own diff has the new value too, so look only at what is said of the log group.
    let (_, of_the_group) = preview.stdout.split_once("CloudwatchLogGroup").unwrap();
    let messages = preview.messages("info").concat();
    assert!(
        of_the_group.contains("security") || messages.contains("security"),
        "{}",
        *preview
    );
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn an_edit_of_tags_is_not_put_down_to_the_provider() {
    let project = tagged_log_group(json!({"owner": "platform"}), json!({"tier": "gold"}));
    set_own_tags(&project, json!({"tier": "silver"}));
    let preview = project.stack.preview();
    assert!(preview.step("logs").diff.contains_key("tags.tier"), "{}", *preview);
    assert!(!preview.text().contains("planned by the provider"), "{}", *preview);
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn equal_names_in_two_regions_are_two_objects() {
    let project = Project::new(["aws_cloudwatch_event_rule", "aws_cloudwatch_log_group"]);
    // The ID of each is its name. A second create of the log group would fail, and one of the rule would not.
    let mut resources = json!({
        "logs": {"type": "aws:CloudwatchLogGroup", "properties": {"name": "app"}},
        "rule": {"type": "aws:CloudwatchEventRule", "properties": {"name": "app", "scheduleExpression": "rate(1 day)"}},
    });
    let names_in = |region: &str| {
        let logs =
            format!("[g['logGroupName'] for g in client('logs', '{region}').describe_log_groups()['logGroups']]");
        let rules = format!("[r['Name'] for r in client('events', '{region}').list_rules()['Rules']]");
        json!(project.cloud.moto.ask(&[&logs, &rules]))
    };
    project.stack.program(json!({"resources": resources}));
    project.stack.up();
    assert_eq!(names_in("us-east-1"), json!([["app"], ["app"]]));

    resources["west"] = project.explicit_provider("aws");
    resources["west"]["properties"]["region"] = json!("us-west-2");
    resources["logs"]["options"] = json!({"provider": "${west}"});
    resources["rule"]["options"] = json!({"provider": "${west}"});
    project.stack.program(json!({"resources": resources}));
    let up = project
        .stack
        .deploy(&["up", "--skip-preview", "--replace=**::logs", "--replace=**::rule"])
        .success();
    up.assert_changes(&[("logs", "replace"), ("rule", "replace")]);
    assert_eq!(names_in("us-east-1"), json!([[], []]), "{}", *up);
    assert_eq!(names_in("us-west-2"), json!([["app"], ["app"]]), "{}", *up);
}
