//! `causeway mirror` and `causeway cache`.

use regress_tests::{Reply, Tofu};

use super::*;

#[test]
fn a_mirror_of_the_project_serves_with_no_server() {
    let (web, mut stack, offline) = (Web::start(), Stack::new(), Stack::new());
    web.publish(&random());
    web.attach(&mut stack);
    stack
        .causeway(&["mirror", "out"])
        .fails_with("no provider from a registry");
    stack.package_add(&["hashicorp/random", "~> 3.0"]).success();
    web.publish(&light(RANDOM, "3.10.0"));

    // The pins of this platform's `package add` hold for another.
    let (folder, mut forged) = (offline.folder("mirror"), random());
    let command = [
        "mirror",
        folder.to_str().unwrap(),
        "--platform",
        &format!("{ELSEWHERE},{}", platform()),
    ];
    forged.archives[1].1 = archive(&[("terraform-provider-random", b"forged")]);
    web.publish(&forged);
    stack
        .causeway(&command)
        .fails_with("not among those pinned")
        .assert_says(ELSEWHERE);
    web.publish(&random());
    let report = stack.causeway(&command).success().stdout;
    assert!(!report.contains("3.10.0"), "{report}");
    drop(web);

    write_config(&offline, &report[report.find("provider_installation").unwrap()..]);
    assert_eq!(pins(&add_and_up(&offline), "zh:"), archive_hashes(&random()));

    // Behind any web server it is a network mirror, and OpenTofu agrees with its hashes.
    let (web, mut tofu) = (Web::start(), Tofu::new());
    for file in fs::read_dir(folder.join(RANDOM)).unwrap().map(Result::unwrap) {
        let url = format!("{}/{RANDOM}/{}", web.host(), file.file_name().display());
        web.put(&url, Reply::Body(fs::read(file.path()).unwrap().into()));
    }
    web.trust(&mut tofu);
    let (said, _) = tofu_init(
        &tofu,
        &format!("network_mirror {{ url = \"https://{}/\" }}", web.host()),
    );
    assert!(said.contains("v3.9.0 (verified checksum)"), "{said}");
}

#[test]
fn a_mirror_takes_releases_from_sdks_the_project_file_and_the_state() {
    let (web, mut stack) = (Web::start(), Stack::new());
    ["1.0.0", "2.0.0", "3.0.0", "3.9.0", "4.0.0"]
        .iter()
        .for_each(|version| web.publish(&light(RANDOM, version)));
    web.attach(&mut stack);
    stack.package_add(&["random", "3.9.0"]).success();
    up_with_empty_cache(&stack);
    fs::remove_dir_all(stack.folder("project/sdks")).unwrap();

    let plugin = |version: &str| {
        let parameter = json!({"remote": {"url": RANDOM, "version": version}}).to_string();
        let value = base64::engine::general_purpose::STANDARD.encode(parameter);
        json!({"name": "terraform-provider", "parameterization": {"name": "random", "value": value}})
    };
    fs::write(
        stack.folder("project/sdks/node").join("package.json"),
        json!({"pulumi": plugin("1.0.0")}).to_string(),
    )
    .unwrap();
    fs::write(
        stack.folder("project/sdks/python/pkg").join("pulumi-plugin.json"),
        plugin("2.0.0").to_string(),
    )
    .unwrap();
    let packages =
        "packages:\n  aws: aws@7.0.0\n  r:\n    source: causeway@0.1.0\n    parameters: [random, '~> 3.0.0']\n";
    stack.write("Pulumi.yaml", format!("name: test\nruntime: yaml\n{packages}"));
    let mirrored = |flags: &[&str]| {
        stack.causeway(&[&["mirror", "out"], flags].concat()).success();
        let index = fs::read(stack.folder("project/out").join(RANDOM).join("index.json")).unwrap();
        let index: Value = serde_json::from_slice(&index).unwrap();
        index["versions"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(mirrored(&[]), "1.0.0 2.0.0 3.0.0");
    assert_eq!(mirrored(&["--stack", "dev"]), "1.0.0 2.0.0 3.0.0 3.9.0");
    assert_eq!(
        mirrored(&["--provider", "random@>= 4"]),
        "1.0.0 2.0.0 3.0.0 3.9.0 4.0.0"
    );
    stack
        .causeway(&["mirror", "out", "--platform=plan9_mips"])
        .fails_with("for this platform");

    // An origin that has only a folder is mirrored as a folder.
    install_from(
        &stack,
        &format!("filesystem_mirror {{ path = {:?} }}", stack.provider_cache()),
    );
    stack.causeway(&["mirror", "copy", "--provider=random"]).success();
    assert_eq!(
        runnable(&stack.folder(format!("project/copy/{RANDOM}/3.9.0/{}", platform()))).len(),
        1
    );
}

#[test]
fn a_prune_removes_only_what_it_was_asked_to() {
    let stack = Stack::new();
    let (cache, binary) = (stack.provider_cache(), stack.write("binary", "x"));
    for (source, version) in [
        ("a/x", "1.0.0"),
        ("a/x", "1.9.0"),
        ("a/x", "1.10.0"),
        ("a/x", "2.0.0-rc1"),
        ("b/x", "1.0.0"),
    ] {
        stack.put_provider(source, version, &binary);
    }
    let stray = stack
        .folder("providers/registry.opentofu.org/a/x/1.0.0/my_notes")
        .join("todo");
    fs::write(&stray, "mine").unwrap();
    let killed = stack.folder(format!(
        "providers/registry.opentofu.org/b/x/2.0.0/{}.partial",
        platform()
    ));
    let held = || {
        let list = stack.causeway(&["cache", "list"]).success().stdout;
        let names = list
            .lines()
            .filter_map(|line| line.split_once("registry.opentofu.org/")?.1.split_once(" ("));
        names.map(|(name, _)| name).collect::<Vec<_>>().join(", ")
    };
    let prune = |args: &[&str]| stack.causeway(&[&["cache", "prune"], args].concat());

    prune(&[]).fails_with("required");
    prune(&["--keep=1"]).fails_with("required");
    prune(&["a/x", "--all"]).fails_with("cannot be used with");
    prune(&[""]).fails_with("not a provider's address");
    prune(&["a/x", ""]).fails_with("not a version constraint");
    prune(&["../a/x"]).fails_with("not a provider's address");
    prune(&["x"]).fails_with("nothing in");
    prune(&["--all", "--dry-run"]).success().assert_says("unfinished");
    assert_eq!(
        held(),
        "a/x 1.0.0, a/x 1.9.0, a/x 1.10.0, a/x 2.0.0-rc1, b/x 1.0.0, b/x 2.0.0"
    );
    prune(&["a/x", "1"]).success().assert_says("1 package");
    prune(&["--all", "--keep=1"]).success();
    assert_eq!(held(), "a/x 1.10.0, a/x 2.0.0-rc1, b/x 1.0.0, b/x 2.0.0");

    // What a link leads to is someone else's.
    let theirs = stack.folder("theirs").join("b");
    prune(&["b/x", "2.0.0"]).success();
    fs::rename(cache.join("registry.opentofu.org/b"), &theirs).unwrap();
    fs::os::unix::fs::symlink(&theirs, cache.join("registry.opentofu.org/b")).unwrap();
    let linked = stack
        .folder("providers/registry.opentofu.org/a/x/3.0.0")
        .join(platform());
    fs::os::unix::fs::symlink(theirs.join("x/1.0.0").join(platform()), linked).unwrap();
    prune(&["--all"])
        .fails_with("a link leads out of the cache")
        .assert_says("3 of 4 removed");
    assert_eq!(held(), "b/x 1.0.0");
    assert!(stray.exists() && binary.exists() && !killed.exists());
}

#[test]
fn a_mirror_that_was_made_by_hand_keeps_its_releases() {
    let (web, mut stack) = (Web::start(), Stack::new());
    web.publish(&light(RANDOM, "3.0.0"));
    web.attach(&mut stack);
    let out = stack.folder("project/out");
    pack(&out, &light("registry.opentofu.org/HashiCorp/random", "1.0.0"));
    let index = stack.folder(format!("project/out/{RANDOM}")).join("index.json");
    fs::write(&index, json!({"versions": {"2.0.0": {}}}).to_string()).unwrap();
    stack.causeway(&["mirror", "out", "--provider=random"]).success();
    let index: Value = serde_json::from_slice(&fs::read(index).unwrap()).unwrap();
    assert!(
        index["versions"]["2.0.0"].is_object() && index["versions"]["3.0.0"].is_object(),
        "{index}"
    );

    // An archive that has changed since it was listed is not listed anew.
    pack(
        &out,
        &release(RANDOM, "3.0.0", archive(&[("terraform-provider-random", b"altered")])),
    );
    stack
        .causeway(&["mirror", "out", "--provider=random"])
        .fails_with("but is listed with");

    install_from(&stack, &format!("filesystem_mirror {{ path = {out:?} }}"));
    stack.causeway(&["mirror", "copy", "--provider=random@1.0.0"]).success();
}

#[test]
fn with_no_pulumi_home_the_accounts_home_folder_counts_as_it_does_for_pulumi() {
    let mut stack = regress_tests::Stack::new();
    stack.set_env("PULUMI_HOME", "");
    stack.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", "");
    let elsewhere = stack.folder("elsewhere");
    stack.set_env("HOME", elsewhere);
    let account = regress_tests::Output::of(stack.command("sh").args(["-c", "eval echo ~$(id -un)"]))
        .success()
        .stdout;
    let listed = stack.causeway(&["cache", "list"]).success().stdout;
    assert!(
        listed.contains(&format!(" in {}/.pulumi/dynamic_tf_plugins\n", account.trim())),
        "{listed}"
    );
}
