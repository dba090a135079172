//! A pinned package never runs unchecked, whoever cached it and whatever has been damaged.

use super::*;

const BINARY: &str = "terraform-provider-random_v3.9.0";
const READING: &str = "against its pins";

/// A plugin whose cache has `light` random, from its registry.
struct Scene {
    web: Web,
    plugin: Plugin,
    /// The package's folder in the cache.
    folder: PathBuf,
    /// Every hash of the release.
    hashes: Vec<String>,
}

impl Scene {
    fn new() -> Scene {
        let web = Web::start();
        web.publish(&light(RANDOM, "3.9.0"));
        let plugin = plugin(&web, &[]);
        plugin.add_package(&[RANDOM]).unwrap();
        let folder = plugin.provider_cache().join(format!("{RANDOM}/3.9.0/{}", platform()));
        let receipt: Value = serde_json::from_slice(&fs::read(folder.with_extension("hashes")).unwrap()).unwrap();
        web.take_requests();
        Scene {
            web,
            plugin,
            folder,
            hashes: serde_json::from_value(receipt["release"].clone()).unwrap(),
        }
    }

    /// Opens the package with the pins that start with `kind`.
    fn open(&self, kind: &str) -> Result<(), String> {
        let pins: Vec<_> = self.hashes.iter().filter(|hash| hash.starts_with(kind)).collect();
        let parameter = json!({"remote": {"url": RANDOM, "version": "3.9.0"}, "hashes": pins});
        self.plugin.open_package(&parameter).map_err(|failure| failure.message)
    }

    /// Leaves the package as another program would have cached it.
    fn forget(&self) {
        ["hashes", "checked"]
            .iter()
            .for_each(|kind| _ = fs::remove_file(self.folder.with_extension(kind)));
    }

    /// Puts another build in the cache, which leaves a trace if it is run.
    fn alter(&self) {
        fs::write(
            self.folder.join(BINARY),
            script().replace("exec", "touch altered; exec"),
        )
        .unwrap();
    }

    fn has_run_altered(&self) -> bool {
        self.plugin.folder("project").join("altered").exists()
    }

    fn has_asked(&self) -> bool {
        !self.web.take_requests().is_empty()
    }

    fn readings(&self) -> usize {
        self.plugin.logs().matches(READING).count()
    }
}

#[test]
fn a_true_copy_is_read_once_and_needs_no_network() {
    let scene = Scene::new();
    scene.open("").unwrap();
    assert_eq!(scene.readings(), 0, "our own download is known already");

    // As the first release of Causeway left it, only its receipt shows which archive it came from.
    _ = fs::remove_file(scene.folder.with_extension("checked"));
    (0..2).for_each(|_| scene.open("zh:").unwrap());
    assert_eq!(scene.readings(), 1);

    scene.forget();
    (0..2).for_each(|_| scene.open("").unwrap());
    assert_eq!(scene.readings(), 2);

    // No note can be written beside the package.
    scene.forget();
    fs::create_dir(scene.folder.with_extension("checked")).unwrap();
    (0..2).for_each(|_| scene.open("").unwrap());
    assert_eq!(scene.readings(), 3);
    assert!(!scene.has_asked());
}

#[test]
fn another_build_is_replaced_or_refused_and_never_run() {
    let scene = Scene::new();
    let damage = || fs::write(scene.folder.with_extension("hashes"), "{\"own").unwrap();
    let spoilers: [&dyn Fn(); 3] = [&|| {}, &|| scene.forget(), &damage];
    for spoil in spoilers {
        scene.alter();
        spoil();
        assert!(scene.open("h1:").unwrap_err().contains("causeway cache prune"));
        scene.open("").unwrap();
        assert!(scene.has_asked());
    }
    // The pins that an add takes from the receipt hold for that very run.
    scene.alter();
    scene.plugin.add_package(&[RANDOM]).unwrap();

    scene.alter();
    scene
        .web
        .put(&light(RANDOM, "3.9.0").archive_url(), regress_tests::Reply::Status(404));
    assert!(
        scene
            .open("")
            .unwrap_err()
            .contains("cannot be shown to be the pinned one")
    );
    assert!(!scene.has_run_altered());

    scene.web.take_requests();
    scene.open("no pins").unwrap();
    assert!(scene.has_run_altered() && !scene.has_asked());
}

#[test]
fn a_copy_that_only_its_archive_could_vouch_for_is_fetched_once_more() {
    let scene = Scene::new();
    scene.forget();
    for is_fetched in [true, false] {
        scene.open("zh:").unwrap();
        assert_eq!(scene.has_asked(), is_fetched);
    }
}

#[test]
fn an_unreadable_sdk_stops_an_add_until_it_is_restored_or_deleted() {
    let (web, mut stack) = (Web::start(), Stack::new());
    web.publish(&light(RANDOM, "3.9.0"));
    web.attach(&mut stack);
    stack.package_add(&["hashicorp/random"]).success();
    let sdk = stack.folder("project/sdks/random").join("random-3.9.0.yaml");
    let whole = fs::read_to_string(&sdk).unwrap();
    let value = whole.find("value:").unwrap();
    for damaged in [
        &format!("<<<<<<< ours\n[{whole}"),
        "",
        &whole[..value],
        &whole[..value + 30],
    ] {
        fs::write(&sdk, damaged).unwrap();
        stack
            .pulumi(&["install"])
            .fails_with("random-3.9.0.yaml")
            .assert_says("delete that SDK's folder");
    }
    fs::remove_dir_all(sdk.parent().unwrap()).unwrap();
    stack.pulumi(&["install"]).success();
    assert_eq!(fs::read_to_string(&sdk).unwrap(), whole);
}

#[test]
fn a_java_sdks_pins_hold_when_the_package_is_added_again() {
    let web = Web::start();
    web.publish(&light(RANDOM, "3.9.0"));
    let plugin = plugin(&web, &[]);
    let pins = format!(
        r#"{{"remote":{{"url":"{RANDOM}","version":"3.9.0"}},"hashes":["zh:{}"]}}"#,
        "0".repeat(64)
    );
    let parameter = base64::engine::general_purpose::STANDARD.encode(pins);
    plugin.write("Pulumi.yaml", "name: test\nruntime: java\n");
    let source = plugin
        .folder("project/sdks/random/src/main/java/com/pulumi/random")
        .join("Utilities.java");
    fs::write(
        source,
        format!("registerPackage(\"causeway\", \"0.1.0\", \"\", \"random\", \"{parameter}\");"),
    )
    .unwrap();
    assert_refused(&plugin, &[RANDOM], &["not among those pinned"]);
}
