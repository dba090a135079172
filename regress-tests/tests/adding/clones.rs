//! Where a teammate's Pulumi gets the plugin.

use regress_tests::registry::platform;
use regress_tests::tools::{self, CAUSEWAY_VERSION};
use regress_tests::{Reply, Tofu, Web};

use super::*;

const SERVER: &str = "https://files.example.test/causeway";

#[test]
#[ignore = "slow"]
fn a_clone_needs_only_pulumi_install() {
    let (origin, web) = (machine(), Web::start());
    add(&origin, &format!("SOURCE 1.0.0 --server {SERVER}")).success();
    add(&origin, "fixture --exclude fixture_net").success();
    declare(&origin, &["Server"]);
    let dist = origin.folder("dist");
    Output::of(origin.command(tools::causeway_plugin()).arg("archive").arg(&dist)).success();
    let name = format!(
        "pulumi-resource-causeway-v{CAUSEWAY_VERSION}-{}.tar.gz",
        platform().replace('_', "-")
    );
    let archive = fs::read(dist.join(&name)).unwrap();
    web.put(
        &format!("files.example.test/causeway/{name}"),
        Reply::Body(archive.into()),
    );

    for committed in [&["Pulumi.yaml", "Main.yaml", "sdks"][..], &["Pulumi.yaml", "Main.yaml"]] {
        let mut clone = clone_of(&origin, committed);
        web.attach(&mut clone);
        clone.set_env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "false");
        clone.pulumi(&["install"]).success();
        assert_eq!(take_schema_calls(&clone), 1);
        clone.up();
        assert_eq!((clone.fixture().cloud().len(), take_schema_calls(&clone)), (1, 0));
        assert_eq!(parameter(&clone), parameter(&origin));
    }
}

#[test]
fn a_server_is_kept_passed_on_and_changes_no_object() {
    let stack = machine();
    add(&stack, "SOURCE 1.0.0").success();
    declare(&stack, &["Server"]);
    stack.up();
    let objects = stack.fixture().cloud();

    let added = add(&stack, &format!("fixture --server {SERVER}")).success();
    assert!(!added.text().contains("causeway install"), "{added}");
    add(&stack, "fixture --refresh-first").success();
    add(&stack, "SOURCE 1.0.0 --provider-name other").success();
    for package in ["fixture", "other"] {
        assert_eq!(entry(&stack, package)["pluginDownloadURL"], SERVER);
    }
    assert_eq!(stack.up().op("server"), "same");
    assert_eq!(stack.fixture().cloud(), objects);
    stack.destroy();
    assert!(stack.fixture().cloud().is_empty());
}

#[test]
fn an_import_keeps_the_server_and_previews_clean() {
    let (tofu, mut stack) = (Tofu::new(), machine());
    tofu.add_fixture("1.0.0", &spec(1));
    tofu.add_published("random", "3.9.0");
    tofu.config(json!({
        "provider": {"fixture": [{}, {"alias": "far"}]},
        "resource": {
            "fixture_disk": {"near": {"label": "near"}, "far": {"label": "far", "provider": "fixture.far"}},
            "random_pet": {"name": {}},
        },
    }));
    tofu.apply(&[]);
    stack.set_env("FIXTURE_DIR", &tofu.fixture().folder);
    stack.put_published("random", "3.9.0");
    add(&stack, &format!("SOURCE 1.0.0 --include fixture_net --server {SERVER}")).success();

    let state = tofu.folder("project").join("terraform.tfstate");
    let words = [
        "state",
        "import",
        state.to_str().unwrap(),
        "--provider=hashicorp/random@3.9.0",
    ];
    stack.causeway(&words).success().assert_says("Preview: no changes.");
    for package in ["fixture", "random"] {
        assert_eq!(entry(&stack, package)["pluginDownloadURL"], SERVER);
    }
    let providers = || {
        let resources = stack.stored().0["deployment"]["resources"].take();
        let all = resources.as_array().unwrap().iter();
        let stored = all.filter(|it| it["type"].as_str().unwrap().starts_with("pulumi:providers:"));
        BTreeMap::from_iter(stored.map(|it| (it["urn"].to_string(), it["inputs"]["__internal"].clone())))
    };
    let imported = providers();
    stack.up().assert_no_changes();
    assert_eq!(providers(), imported);
}

#[test]
#[ignore = "slow"]
fn an_sdk_says_what_to_run_where_there_is_no_server() {
    for (runtime, readme) in [("python", "pulumi_fixture/README.md"), ("nodejs", "README.md")] {
        let stack = Stack::in_language(runtime);
        stack.put_fixture("1.0.0", &spec(1));
        add(&stack, "SOURCE --include fixture_net --without docs").success();
        let readme = fs::read_to_string(stack.folder("project/sdks/fixture").join(readme)).unwrap();
        assert!(readme.contains("run `causeway install`"), "{readme}");
        add(&stack, "fixture --include fixture_disk")
            .success()
            .assert_says("Updated fixture 1.0.0");
    }
}
