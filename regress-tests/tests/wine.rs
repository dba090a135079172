//! The Windows binaries under Wine: a download, a create, and each way in which a plugin ends.

#![cfg(target_os = "linux")]

use regress_tests::plugin::Plugin;
use regress_tests::registry::{Release, archive};
use regress_tests::{Ending, Fixture, Web, Wine, eventually, tools};
use serde_json::json;

const PLUGIN: &str = "pulumi-resource-causeway";
const PROVIDER: &str = "terraform-provider-fixture";
const SERVER: &str = "fixture:index/server:Server";

#[test]
#[ignore = "needs Wine and MinGW, and builds everything for Windows"]
fn long_run_of_the_windows_binaries() {
    let web = Web::start();
    let wine = Wine::trusting(&web);
    let release = release();
    web.publish(&release);
    wine.causeway(&["install"]).success();

    refuse_another_ca(&wine);

    let plugin = start(&wine, &web);
    let archive = release.file_url(&release.file_name("windows_amd64"));
    assert!(web.take_requests().iter().any(|request| request.url == archive));
    let server = plugin.resource(SERVER, "web").create(&json!({"size": 2})).unwrap();
    let cloud = plugin.fixture().cloud();
    assert_eq!(cloud[&format!("fixture_server.{}", server.id)]["size"], 2);
    interrupt_a_create(&wine, &plugin);

    for ending in [Ending::Kill, Ending::Abandon] {
        let plugin = start(&wine, &web);
        wine.end(&plugin, ending);
        assert_all_end(&wine, &format!("{ending:?}"));
    }
    assert!(web.take_requests().is_empty(), "the cache was not used");

    wine.causeway(&["cache", "list"]).assert_says("1.0.0 (windows_amd64)");
    let pruned = wine.causeway(&["cache", "prune", Fixture::SOURCE]).success();
    pruned.assert_says("1 package");
}

fn release() -> Release {
    let attributes = json!({
        "id": {"type": "string", "computed": true},
        "size": {"type": "int", "required": true},
    });
    let spec = json!({"sdk": "framework", "resources": {"fixture_server": {"attributes": attributes}}}).to_string();
    let binary = fs_err::read(tools::windows_fixture()).unwrap();
    let name = format!("{PROVIDER}_v1.0.0.exe");
    let files = archive(&[(&name, &binary), ("fixture.json", spec.as_bytes())]);
    Release {
        address: format!("registry.opentofu.org/{}", Fixture::SOURCE),
        version: "1.0.0".into(),
        archives: vec![("windows_amd64".into(), files)],
    }
}

fn refuse_another_ca(wine: &Wine) {
    let stranger = Web::start();
    let plugin = wine.plugin(&stranger);
    let message = plugin.configure(&json!({})).unwrap_err().message;
    assert!(message.contains("cannot trust registry.opentofu.org"), "{message}");
    wine.end(&plugin, Ending::Interrupt);
    assert_all_end(wine, "Interrupt");
}

/// A plugin whose provider runs.
fn start(wine: &Wine, web: &Web) -> Plugin {
    let plugin = wine.plugin(web);
    plugin.configure(&json!({})).unwrap();
    assert!(wine.runs(PLUGIN) && wine.runs(PROVIDER));
    plugin
}

/// The provider must be stopped, and the object that it has made reach the engine.
fn interrupt_a_create(wine: &Wine, plugin: &Plugin) {
    let fixture = plugin.fixture();
    fixture.set_faults(json!([{"on": "create", "after": true, "block": true}]));
    let failure = std::thread::scope(|scope| {
        let create = scope.spawn(|| plugin.resource(SERVER, "late").create(&json!({"size": 3})));
        eventually("the create is under way", || !fixture.fired().is_empty());
        wine.end(plugin, Ending::Interrupt);
        create.join().unwrap().unwrap_err()
    });
    assert!(failure.message.contains("stopped"), "{}", failure.message);
    assert_eq!(failure.stored.unwrap().outputs["size"], 3);
    assert_all_end(wine, "Interrupt");
    eventually("the plugin has succeeded", || plugin.logs().contains("status 0."));
}

fn assert_all_end(wine: &Wine, ending: &str) {
    for program in [PLUGIN, PROVIDER] {
        eventually(&format!("{program} ends after {ending}"), || !wine.runs(program));
    }
}
