//! The measures that time a whole `pulumi` or `tofu` command.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::figures::{Row, Side};
use super::{AWS, Bench, Subject, TEN_AWS_TYPES, camel_cased, members, timed, with_go_defaults};
use crate::sandbox::duplicate;
use crate::{Bridge, Output, Stack, Tofu, tools};

const ALL: [Side; 3] = [Side::Causeway, Side::Go, Side::Floor];

/// A provider that does next to nothing, so that the rest shows.
const RANDOM: Subject = Subject {
    name: "random",
    version: "3.9.0",
    resource: "random_string",
    token: "random:index/string:String",
    settings: Some("{}"),
    inputs: r#"{"length": 12}"#,
};

/// An empty stack with the subject's provider in its cache, and the name of its plugin.
fn stack(bench: &Bench, side: Side, subject: Subject) -> (Stack, String) {
    // A stack on Causeway would get the tests' own build.
    let mut stack = Stack::on(Bridge::Go);
    with_go_defaults(&mut stack);
    stack.put_published(subject.name, subject.version);
    if side == Side::Go {
        let plugin = stack.plugin();
        return (stack, plugin);
    }
    let folder = stack.folder(format!(
        "pulumi-home/plugins/resource-causeway-v{}",
        tools::CAUSEWAY_VERSION
    ));
    duplicate(&bench.plugin(side), &folder.join("pulumi-resource-causeway"));
    (stack, format!("causeway@{}", tools::CAUSEWAY_VERSION))
}

fn add(stack: &Stack, plugin: &str, subject: Subject, flags: &[&str]) {
    let source = format!("hashicorp/{}", subject.name);
    stack
        .pulumi(&[&["package", "add", plugin, "--", &source, subject.version], flags].concat())
        .success();
}

/// Each row of Causeway's stands beside the Go bridge's `pulumi package add` of the whole provider.
pub(super) fn package_add(bench: &mut Bench, subject: Subject) {
    let (name, is_aws) = (subject.name, subject.name == AWS.name);
    let plain = Row::time(format!("{name}: `pulumi package add` of the whole provider"));
    let whole = Row::time(format!("{name}: `causeway add` of the whole provider")).headline(is_aws);
    let ten = Row::time(format!("{name}: `causeway add` of ten types")).headline(true);
    let source = format!("hashicorp/{name}");
    bench.by_turns(&[Side::Causeway, Side::Go], |bench, side| {
        let (project, plugin) = stack(bench, side, subject);
        let ((), by_pulumi) = timed(|| add(&project, &plugin, subject, &[]));
        bench.record(&plain, side, by_pulumi);
        for (row, flag) in [(&whole, None)]
            .into_iter()
            .chain(is_aws.then_some((&ten, Some(TEN_AWS_TYPES))))
        {
            let mut seconds = by_pulumi;
            if side == Side::Causeway {
                let (project, _) = stack(bench, side, subject);
                let words = Vec::from_iter(["add", &source, subject.version].into_iter().chain(flag));
                seconds = timed(|| bench.causeway(&project, &words)).1;
            }
            bench.record(row, side, seconds);
        }
    });
}

/// The same resources under one of the bridges, or under OpenTofu.
enum Project {
    Pulumi(Stack),
    Tofu(Tofu),
}

impl Project {
    /// The package holds the one type alone, or else the YAML host's loading of the schema would hide all the rest.
    fn new(bench: &Bench, side: Side, subject: Subject, count: usize) -> Self {
        let many = |resource: Value| {
            (0..count)
                .map(|index| (format!("r{index}"), resource.clone()))
                .collect::<Value>()
        };
        let settings = subject.settings.unwrap();
        if side == Side::Floor {
            let mut tofu = Tofu::new();
            with_go_defaults(&mut tofu);
            tofu.add_published(subject.name, subject.version);
            let resources = json!({subject.resource: many(members(subject.inputs).into())});
            tofu.config(json!({"provider": {subject.name: members(settings)}, "resource": resources}));
            return Self::Tofu(tofu);
        }
        let (stack, plugin) = stack(bench, side, subject);
        add(&stack, &plugin, subject, &["--include", subject.resource]);
        let Value::Object(settings) = camel_cased(settings) else {
            unreachable!()
        };
        stack.configure(
            settings
                .into_iter()
                .map(|(key, value)| (format!("{}:{key}", subject.name), value))
                .collect(),
        );
        let resource = json!({"type": subject.token, "properties": camel_cased(subject.inputs)});
        stack.program(json!({"resources": many(resource)}));
        Self::Pulumi(stack)
    }

    /// The seconds that one command takes. Each form comes with what it must print.
    fn time(&self, pulumi: (&[&str], &str), tofu: (&[&str], &str)) -> f64 {
        let ((output, expected), seconds): ((Output, _), _) = timed(|| match self {
            Self::Pulumi(stack) => (stack.pulumi(pulumi.0), pulumi.1),
            Self::Tofu(project) => (project.tofu(tofu.0), tofu.1),
        });
        output.success().assert_says(expected);
        seconds
    }
}

fn grouped(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", count / 1000, count % 1000)
    }
}

pub(super) fn preview_queues(bench: &mut Bench, count: usize) {
    let row = Row::time(format!(
        "aws: `pulumi preview` of {} new SQS queues, in a package of that one type",
        grouped(count)
    ));
    let prepare = |side| (side, Project::new(bench, side, AWS, count));
    let projects: BTreeMap<_, _> = bench.chosen(&ALL).into_iter().map(prepare).collect();
    bench.by_turns(&ALL, |bench, side| {
        // Pulumi counts the stack too.
        let (to_create, to_add) = (format!("{} to create", count + 1), format!("{count} to add"));
        bench.record(
            &row,
            side,
            projects[&side].time((&["preview"], &to_create), (&["plan"], &to_add)),
        );
    });
}

pub(super) fn deploy(bench: &mut Bench, count: usize) {
    let up = Row::time(format!(
        "random: `pulumi up --skip-preview` of {} new resources",
        grouped(count)
    ));
    let preview = Row::time(format!(
        "random: `pulumi preview` of {} unchanged resources",
        grouped(count)
    ));
    bench.by_turns(&ALL, |bench, side| {
        let project = Project::new(bench, side, RANDOM, count);
        let (created, added) = (format!("{} created", count + 1), format!("{count} added"));
        let seconds = project.time(
            (&["up", "--skip-preview"], &created),
            (&["apply", "-auto-approve"], &added),
        );
        bench.record(&up, side, seconds);
        let unchanged = format!("{} unchanged", count + 1);
        let seconds = project.time((&["preview"], &unchanged), (&["plan", "-refresh=false"], "No changes"));
        bench.record(&preview, side, seconds);
    });
}
