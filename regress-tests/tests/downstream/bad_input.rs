//! Manifests that are wrong, and manifests as people save them.

use fs_err as fs;
use regress_tests::plugin::Plugin;
use regress_tests::registry::{Release, archive, platform};
use regress_tests::{Fixture, Web};

use crate::{fixture_manifest, spec};

/// The package's version, or why it was not added.
fn add(plugin: &Plugin, manifest: impl AsRef<[u8]>) -> Result<String, String> {
    plugin.write("m.toml", manifest);
    plugin
        .add_package(&["--manifest", "m.toml"])
        .map_err(|failure| failure.message)
}

#[test]
fn each_wrong_entry_is_named_with_its_line_and_the_nearest_name() {
    let plugin = Plugin::start(&spec(), |_| {});
    let wall = |rest: &str| format!("[resources.fixture_net_wall]\n{rest}");
    for (text, expected) in [
        (
            "[resources.fixture_net_wal]".into(),
            "2: resources.fixture_net_wal: the provider has no such type; did you mean `fixture_net_wall`?",
        ),
        (
            "[resources.fixture_net_pass]".into(),
            "2: resources.fixture_net_pass: it belongs under `ephemeral_resources`",
        ),
        (
            "include = [\n'echo',\n'fixture_olt']".into(),
            "4: include.fixture_olt: the provider has no such type; did you mean `fixture_old`?",
        ),
        (
            "modules.fixture_nett = 'net'".into(),
            "2: modules.fixture_nett: this is the longest prefix of no type; did you mean `fixture_net`?",
        ),
        (
            "config.regoin.env = ['R']".into(),
            "2: config.regoin: there is no attribute `regoin`; did you mean `region`?",
        ),
        (
            "config.region.env = ['hunter 2']".into(),
            "2: config.region.env: list the names of environment variables",
        ),
        (
            "functions.echo.attributes.sometext = {}".into(),
            "2: functions.echo.attributes.sometext: there is no attribute `sometext`; did you mean `some_text`?",
        ),
        (
            "data_sources.fixture_net_wall.delete_first = true".into(),
            "2: data_sources.fixture_net_wall.delete_first: this is for resources only",
        ),
        (
            "language.pyton = {}".into(),
            "2: language.pyton: the languages are csharp, go, java, nodejs, python; did you mean `python`?",
        ),
        ("version = '1.0'".into(), "2: version: write one exact version"),
        (
            "\nrefresh-first = true".into(),
            "3: there is no key `refresh-first` here; did you mean `refresh_first`?",
        ),
        ("config.api_key = 'hunter2'".into(), "2: write a table here"),
        (
            "auto_name.attribute = 'nmae'".into(),
            "2: auto_name.attribute: no resource has such a string input; did you mean `name`?",
        ),
        (
            "modules.fixture_net = 'types'".into(),
            "2: modules.fixture_net: every SDK has a part of that name",
        ),
        (
            "modules.fixture_net = 'old'".into(),
            "2: modules.fixture_net: the module `old` and `fixture_old` would be one file",
        ),
        ("name = acme".into(), "2: string values must be quoted"),
        (
            wall("attributes.\"rule.prot\".exact = true"),
            "3: resources.fixture_net_wall.attributes.\"rule.prot\": there is no attribute `prot`; did you mean `port`?",
        ),
        (
            wall("attributes.rule.port.exact = true"),
            "3: there is no key `port` here",
        ),
        (
            wall("attributes.zone.exact = true"),
            "3: resources.fixture_net_wall.attributes.zone.exact: this holds no number",
        ),
        (
            wall("attributes.zone.flatten = true"),
            "3: resources.fixture_net_wall.attributes.zone.flatten: this is no list",
        ),
        (
            wall("attributes.pin.asset = true"),
            "3: resources.fixture_net_wall.attributes.pin.asset: this is no string input",
        ),
        (
            wall("attributes.zone.name = 'label'"),
            "3: resources.fixture_net_wall.attributes.zone.name: `label` has that name too",
        ),
        (
            wall("attributes.zone.name = 'urn'"),
            "3: resources.fixture_net_wall.attributes.zone.name: Pulumi keeps this name",
        ),
        (
            wall("name = '../Wall'"),
            "3: resources.fixture_net_wall.name: write a capital letter, then letters and digits",
        ),
        (
            wall("name = 'NetWork'"),
            "2: resources.fixture_net_wall: fixture:index/netWork:NetWork would stand for `fixture_net_wall` and for `fixture_network`",
        ),
        (
            wall("aliases = ['fixture:index/old:Old']"),
            "3: resources.fixture_net_wall.aliases.\"fixture:index/old:Old\": this token is in use",
        ),
        (
            wall("id = '{zone}/{hint}'"),
            "3: resources.fixture_net_wall.id: `hint` is secret",
        ),
        (
            wall("id = '{zone'"),
            "3: resources.fixture_net_wall.id: write text with attributes in braces",
        ),
        (
            wall("auto_name.attribute = 'lable'"),
            "3: resources.fixture_net_wall.auto_name.attribute: there is no attribute `lable`; did you mean `label`?",
        ),
    ] {
        let message = add(&plugin, fixture_manifest("1.0.0") + &text).unwrap_err();
        assert!(
            message.starts_with(&format!("m.toml, line {expected}")),
            "{text}\n{message}"
        );
        assert!(!message.contains("hunter"), "{message}");
    }
    let two = wall("attributes.x = {}\n[data_sources.y]");
    assert_eq!(
        add(&plugin, fixture_manifest("1.0.0") + &two)
            .unwrap_err()
            .lines()
            .count(),
        2
    );
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved_or_says_why_not() {
    let plugin = Plugin::start(&spec(), |_| {});
    let text = fixture_manifest("1.0.0") + "version = '2.0.0'\n";
    assert_eq!(
        add(&plugin, format!("\u{feff}\r\n{}", text.replace('\n', " \r\n\r\n"))).unwrap(),
        "2.0.0"
    );

    let wide: Vec<_> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let long = format!("{text}language.go.x = '{}'", "x".repeat(200_000));
    let deep = format!("{text}language.go.x = {}", "[".repeat(100_000));
    for (manifest, expected) in [
        (wide, "give a TOML file in UTF-8"),
        (Vec::new(), "m.toml: provider: name one here, or in the command"),
        (long.into(), "over 128 KiB"),
        (deep.into(), "m.toml, line 3"),
        (vec![b'\n'; 33 << 20], "larger than 32 MiB"),
    ] {
        let message = add(&plugin, manifest).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
    plugin.write("m.toml", text);
    let twice = plugin
        .add_package(&[Fixture::SOURCE, "--manifest=m.toml"])
        .unwrap_err()
        .message;
    assert!(
        twice.starts_with("m.toml, line 1: provider: the command names one too"),
        "{twice}"
    );
    assert!(
        plugin
            .add_package(&["--manifest=none.toml"])
            .unwrap_err()
            .message
            .contains("none.toml")
    );
}

#[test]
fn a_binary_is_found_from_its_manifest() {
    let plugin = Plugin::start(&spec(), |_| {});
    let (folder, binary) = (plugin.folder("project/tools"), plugin.put_fixture("3.0.0", &spec()));
    fs::os::unix::fs::symlink(binary.parent().unwrap(), folder.join("bin")).unwrap();
    fs::write(
        folder.join("m.toml"),
        "provider.binary = 'bin/terraform-provider-fixture_v3.0.0'",
    )
    .unwrap();
    assert_eq!(plugin.add_package(&["--manifest", "tools/m.toml"]).unwrap(), "3.0.0");
}

#[test]
fn a_download_must_have_a_hash_that_the_manifest_pins() {
    let web = Web::start();
    let archives = vec![(platform(), archive(&[("terraform-provider-thing_v1.0.0", b"altered")]))];
    web.publish(&Release {
        address: "registry.opentofu.org/acme/thing".into(),
        version: "1.0.0".into(),
        archives,
    });
    let plugin = Plugin::start(&spec(), |sandbox| web.attach(sandbox));
    let manifest = format!(
        "[provider]\nsource = 'acme/thing'\nversion = '1.0.0'\nhashes = ['zh:{}']",
        "0".repeat(64)
    );
    let message = add(&plugin, manifest).unwrap_err();
    assert!(message.contains("not among those pinned"), "{message}");
}

/// Pulumi records the path as typed, and reads it from the project later.
#[test]
fn a_manifests_path_starts_from_the_project() {
    let stack = regress_tests::Stack::new();
    stack.put_published("random", "3.9.0");
    stack.write("m.toml", "name = 'pets'\ninclude = ['random_pet']\n");
    let schema = |path: &str| {
        let mut pulumi = stack.command(regress_tests::tools::pulumi());
        pulumi
            .current_dir(stack.folder("project/below"))
            .args(["package", "get-schema", &stack.plugin()]);
        regress_tests::Output::of(pulumi.args(["hashicorp/random", "--", "--manifest", path]))
    };
    assert_eq!(schema("m.toml").success().json()["name"], "pets");
    schema("../m.toml").fails_with("by its path from the project");
}
