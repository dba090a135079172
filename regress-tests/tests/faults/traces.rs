//! Traces: whose children our spans are, what they may hold, and collectors that fail.

use std::net::TcpListener;

use regress_tests::plugin::Plugin;
use regress_tests::{Fixture, Process, Signal, Stack, eventually};
use serde_json::{Value, json};
use tonic::transport::Identity;

use crate::collector::{Collector, Span};
use crate::{fault, live, server, servers, spec, stack};

const PLUGIN: &str = "pulumi-resource-causeway";
const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const PROTOCOL: &str = "OTEL_EXPORTER_OTLP_PROTOCOL";

/// Every value and error text of these tests has this in it.
const PRIVATE: &str = "hush-";

/// A stack with secrets in its settings and inputs, where the create of `bad` fails and quotes one.
fn stack_with_secrets() -> Stack {
    let stack = stack("framework");
    stack
        .pulumi(&["config", "set", "--secret", "fixture:apiToken", "hush-setting"])
        .success();
    let inputs = json!({"rootPassword": {"fn::secret": "hush-input"}, "note": "hush-plain"});
    let mut program = servers(json!({"good": inputs, "bad": inputs}));
    program["resources"]["bad"]["options"] = json!({"dependsOn": ["${good}"]});
    stack.program(program);
    let error = json!({"error": "hush-error", "quote": "root_password"});
    stack.fixture().set_faults(json!([fault("create", "bad", error)]));
    stack
}

/// The span of the engine's `call` for a resource.
#[track_caller]
fn of_resource<'a>(spans: &'a [Span], call: &str, name: &str) -> &'a Span {
    let is_its = |span: &Span| {
        span.attributes
            .get("urn")
            .is_some_and(|urn| urn.ends_with(&format!("::{name}")))
    };
    let found = spans.iter().find(|span| span.otlp.name == call && is_its(span));
    found.unwrap_or_else(|| panic!("no {call} of {name} in {spans:#?}"))
}

#[track_caller]
fn child<'a>(spans: &'a [Span], parent: &Span, name: &str) -> &'a Span {
    let is_child = |span: &Span| span.otlp.parent_span_id == parent.otlp.span_id;
    let found = spans.iter().find(|span| span.otlp.name == name && is_child(span));
    found.unwrap_or_else(|| panic!("no {name} under {parent:#?}"))
}

fn assert_nothing_private(collector: &Collector) {
    for export in collector.exports() {
        let bytes = String::from_utf8_lossy(&export.body);
        assert!(!bytes.contains(PRIVATE), "{bytes}");
    }
}

/// Has a plugin create a server under these variables, and then end.
fn create_under(variables: &[(&str, &str)]) -> Plugin {
    let plugin = start_under(variables);
    server(&plugin, "a").create(&json!({"label": "a"})).unwrap();
    end(&plugin, Signal::INT);
    plugin
}

fn start_under(variables: &[(&str, &str)]) -> Plugin {
    let plugin = Plugin::start(&spec("sdkv2"), |sandbox| {
        variables.iter().for_each(|(name, value)| sandbox.set_env(name, value));
    });
    plugin.configure(&json!({})).unwrap();
    plugin
}

fn end(plugin: &Plugin, signal: Signal) {
    let process = plugin.process();
    process.signal(signal);
    eventually("the plugin ends", || !Process::is_running(process.id()));
}

#[test]
fn under_the_engines_flag_our_spans_are_children_of_its_own() {
    let stack = stack_with_secrets();
    let file = stack.folder("project").join("trace.json");
    let flag = format!("--otel-traces=file://{}", file.display());
    stack.pulumi(&["up", "--skip-preview", &flag]).fails_with("hush-error");

    let (mut ours, mut engines) = (Vec::new(), Vec::new());
    let list = |value: &Value| value.as_array().unwrap().clone();
    for line in fs_err::read_to_string(file).unwrap().lines() {
        for of_resource in list(&serde_json::from_str::<Value>(line).unwrap()["resourceSpans"]) {
            for scope in list(&of_resource["scopeSpans"]) {
                if scope["scope"]["name"] == "causeway" {
                    assert!(!of_resource.to_string().contains(PRIVATE), "{of_resource}");
                    ours.extend(list(&scope["spans"]));
                } else {
                    engines.extend(list(&scope["spans"]));
                }
            }
        }
    }
    let parent = |span: &Value| {
        let found = ours
            .iter()
            .chain(&engines)
            .find(|it| it["spanId"] == span["parentSpanId"]);
        found.unwrap_or_else(|| panic!("{span} has no parent"))
    };
    let root = engines.iter().find(|span| span["name"] == "pulumi").unwrap();
    let applies: Vec<_> = ours
        .iter()
        .filter(|span| span["name"] == "ApplyResourceChange")
        .collect();
    assert_eq!(applies.len(), 2);
    for apply in applies {
        assert_eq!(parent(apply)["name"], "Create");
        assert_eq!(parent(parent(apply))["name"], "pulumirpc.ResourceProvider/Create");
        assert_eq!(apply["traceId"], root["traceId"]);
    }
    for call in [
        "Handshake",
        "Parameterize",
        "CheckConfig",
        "Configure",
        "Check",
        "Cancel",
    ] {
        let span = ours.iter().find(|span| span["name"] == call).expect(call);
        assert_eq!(parent(span)["name"], format!("pulumirpc.ResourceProvider/{call}"));
    }
}

#[test]
fn a_collector_gets_each_call_with_its_outcome_and_no_value() {
    let (mut stack, collector) = (stack_with_secrets(), Collector::http("200 OK"));
    stack.set_env(ENDPOINT, collector.url() + "/base");
    stack.set_env("OTEL_EXPORTER_OTLP_HEADERS", "x-team=a%20b");
    stack.set_env("TRACEPARENT", format!("00-{}-{}-01", "07".repeat(16), "09".repeat(8)));
    // The log's events must stay out of the spans.
    stack.set_env("CAUSEWAY_LOG", "trace");
    stack.pulumi(&["up", "--skip-preview"]).fails_with("hush-error");

    let spans = collector.spans();
    for (name, outcomes) in [("good", ["Ok", "Ok"]), ("bad", ["Unknown", "Diagnostics"])] {
        let create = of_resource(&spans, "Create", name);
        let apply = child(&spans, create, "ApplyResourceChange");
        assert_eq!([create, apply].map(|span| &span.attributes["outcome"]), outcomes);
        assert_eq!([create.has_failed, apply.has_failed], [name == "bad"; 2]);
        assert_eq!(
            [create, apply].map(|span| span.otlp.kind().as_str_name()),
            ["SPAN_KIND_SERVER", "SPAN_KIND_CLIENT"]
        );
        assert_eq!(apply.attributes["type"], "fixture_server");
        let process = spans
            .iter()
            .find(|it| it.otlp.span_id == create.otlp.parent_span_id)
            .unwrap();
        assert_eq!(
            (&*process.otlp.name, &*process.otlp.parent_span_id),
            (PLUGIN, &[9; 8][..])
        );
        child(&spans, child(&spans, process, "Parameterize"), "StartProvider");
    }
    for span in &spans {
        assert!(
            span.service == PLUGIN && span.otlp.trace_id == [7; 16] && span.otlp.events.is_empty(),
            "{span:?}"
        );
    }
    let head = &collector.exports()[0].head;
    assert!(
        head.starts_with("POST /base/v1/traces ") && head.contains("x-team: a b"),
        "{head}"
    );
    assert_nothing_private(&collector);
}

#[test]
fn a_command_is_one_trace_if_it_runs_a_provider() {
    let (mut stack, collector) = (stack("framework"), Collector::http("200 OK"));
    stack.program(servers(json!({"a": {"note": "hush-plain"}})));
    stack.up();
    stack.set_env(ENDPOINT, collector.url());
    stack.causeway(&["cache", "list"]).success();
    assert!(collector.exports().is_empty());

    stack.causeway(&["upgrade-check", Fixture::SOURCE, "1.0.0"]).success();
    let mut spans = collector.spans();
    spans.retain(|span| span.service == "causeway");
    let process = spans.iter().find(|span| span.otlp.name == "causeway").unwrap();
    child(&spans, process, "PlanResourceChange");
    assert!(spans.iter().all(|span| span.otlp.trace_id == process.otlp.trace_id));
    assert_nothing_private(&collector);
}

#[test]
fn a_providers_status_and_last_words_stay_out() {
    let collector = Collector::grpc(None);
    let plugin = start_under(&[(ENDPOINT, &collector.url()), (PROTOCOL, "grpc")]);
    let faults = [
        fault(
            "create",
            "refused",
            json!({"status": "PERMISSION_DENIED", "print": "hush-printed"}),
        ),
        fault("create", "crash", json!({"panic": "hush-panic"})),
    ];
    plugin.fixture().set_faults(json!(faults));
    server(&plugin, "refused")
        .create(&json!({"label": "refused"}))
        .unwrap_err();
    let crash = server(&plugin, "crash").create(&json!({"label": "crash"})).unwrap_err();
    assert!(crash.message.contains("hush-panic"), "{crash:?}");
    end(&plugin, Signal::TERM);

    let spans = collector.spans();
    let apply = |name| child(&spans, of_resource(&spans, "Create", name), "ApplyResourceChange");
    assert_eq!(apply("refused").attributes["outcome"], "PermissionDenied");
    assert!(apply("crash").has_failed);
    assert_nothing_private(&collector);
}

#[test]
fn grpc_with_tls_takes_the_headers_and_the_service_name() {
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let collector = Collector::grpc(Some(Identity::from_pem(
        own.cert.pem(),
        own.signing_key.serialize_pem(),
    )));
    let trusted = tempfile::NamedTempFile::new().unwrap();
    fs_err::write(trusted.path(), own.cert.pem()).unwrap();
    create_under(&[
        (ENDPOINT, &format!("127.0.0.1:{}", collector.port)),
        (PROTOCOL, "grpc"),
        ("SSL_CERT_FILE", trusted.path().to_str().unwrap()),
        ("OTEL_EXPORTER_OTLP_TRACES_HEADERS", "x-team=blue"),
        ("OTEL_SERVICE_NAME", "deployments"),
    ]);
    assert_eq!(of_resource(&collector.spans(), "Create", "a").service, "deployments");
    assert!(collector.exports()[0].head.contains(r#""x-team": "blue""#));
}

#[test]
fn a_collector_that_fails_or_never_answers_fails_nothing() {
    let refusing = Collector::http("503 Service Unavailable");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    for url in [refusing.url(), format!("http://{}", silent.local_addr().unwrap())] {
        for protocol in ["grpc", "http/protobuf"] {
            // A plugin that waited for this timeout would not be seen to end.
            let hour = ("OTEL_EXPORTER_OTLP_TIMEOUT", "3600000");
            let plugin = create_under(&[(ENDPOINT, &url), (PROTOCOL, protocol), hour]);
            assert_eq!(live(&plugin), ["a"]);
            assert!(!plugin.logs().contains("bug"), "{}", plugin.logs());
        }
    }
    let plugin = start_under(&[(ENDPOINT, &refusing.url()), ("CAUSEWAY_LOG", "warn")]);
    eventually("the log tells of it", || plugin.logs().contains("did not take a batch"));
}

#[test]
fn a_wrong_variable_is_a_warning() {
    let plugin = create_under(&[(ENDPOINT, "user:hush-password@")]);
    let logs = plugin.logs();
    assert!(
        logs.contains("sends no traces: OTEL_EXPORTER_OTLP_ENDPOINT") && !logs.contains(PRIVATE),
        "{logs}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn when_off_there_is_no_thread_and_no_export() {
    let collector = Collector::http("200 OK");
    let url = collector.url();
    let has_thread = |variables: &[(&str, &str)]| {
        let plugin = start_under(variables);
        let threads = fs_err::read_dir(format!("/proc/{}/task", plugin.process().id())).unwrap();
        let mut names = threads
            .flatten()
            .flat_map(|thread| fs_err::read(thread.path().join("comm")));
        let has_thread = names.any(|name| name.starts_with(b"OpenTelemetry"));
        end(&plugin, Signal::INT);
        has_thread
    };
    assert!(!has_thread(&[]));
    assert!(!has_thread(&[(ENDPOINT, &url), ("OTEL_SDK_DISABLED", "true")]));
    assert!(!has_thread(&[(ENDPOINT, &url), ("OTEL_TRACES_EXPORTER", "none")]));
    assert!(collector.exports().is_empty());
    assert!(has_thread(&[(ENDPOINT, &url)]));
    assert!(!collector.exports().is_empty());
}
