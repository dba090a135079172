//! Causeway away from its checkout: installed, packaged, and as another repository's dependency.
//!
//! The builds are offline, from the crates that built these tests, into a target folder that the test cache keeps.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use fs_err as fs;
use regress_tests::tools::{self, CAUSEWAY_VERSION};
use regress_tests::{Output, Stack};

use crate::{bare_stack, copy, deploy_a_pet, install_archive, run};

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The target folder, with no build of our own crates from an earlier run. Cargo takes what comes from git or from a
/// package never to change while its version stays.
static TARGET: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = tools::cache_folder().join("outside/target");
    let fingerprints = target.join("debug/.fingerprint");
    fs::create_dir_all(&fingerprints).unwrap();
    for entry in fs::read_dir(fingerprints).unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with("causeway-") {
            fs::remove_dir_all(entry.path()).unwrap();
        }
    }
    target
});

fn cargo(folder: &Path) -> Command {
    let mut cargo = tools::cargo();
    cargo
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", &*TARGET)
        .env("CARGO_NET_OFFLINE", "true");
    cargo
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    cargo
}

/// Lets a command of the sandbox run Cargo as [`cargo`] does.
fn with_cargo(mut command: Command, folder: &Path) -> Command {
    let in_sandbox = command.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap();
    let outside = env::var_os("PATH").unwrap();
    let path = env::join_paths(env::split_paths(in_sandbox).chain(env::split_paths(&outside))).unwrap();
    let home = env::home_dir().unwrap();
    for (name, usual) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        command.env(name, env::var_os(name).unwrap_or(home.join(usual).into()));
    }
    command.envs(env::vars_os().filter(|(name, _)| name == "RUSTUP_TOOLCHAIN"));
    command.envs(
        cargo(folder)
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    command.env("PATH", path);
    command
}

/// A git repository of the checkout's files as they are now, which Cargo has fetched. The same files give the same
/// commit, of which Cargo then keeps one copy.
static URL: LazyLock<String> = LazyLock::new(|| {
    let repository = TARGET.with_file_name("causeway.git");
    let _ = fs::remove_dir_all(&repository);
    Output::of(Command::new("git").args(["init", "--bare"]).arg(&repository)).success();
    for words in [&["add", "--all"][..], &["commit", "--message=Snapshot"]] {
        let mut git = Command::new("git");
        git.current_dir(checkout())
            .env("GIT_DIR", &repository)
            .env("GIT_WORK_TREE", checkout());
        for role in ["AUTHOR", "COMMITTER"] {
            let values = [
                ("NAME", "test"),
                ("EMAIL", "test@example.test"),
                ("DATE", "2000-01-01T00:00:00Z"),
            ];
            git.envs(values.map(|(key, value)| (format!("GIT_{role}_{key}"), value)));
        }
        Output::of(git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(words)).success();
    }
    let url = format!("file://{}", repository.display());
    // Offline, Cargo fetches not even a local repository. Asked for a package that is not there, it does only that.
    let mut fetch = cargo(repository.parent().unwrap());
    Output::of(
        fetch
            .env_remove("CARGO_NET_OFFLINE")
            .args(["install", "--git", &url, "absent"]),
    )
    .fails_with("`absent`");
    url
});

fn add_and_deploy(stack: &Stack) {
    stack.package_add(&["hashicorp/random", "3.9.0"]).success();
    deploy_a_pet(stack, "random");
}

#[test]
#[ignore = "slow"]
fn installed_from_an_archive_it_deploys() {
    let (stack, command) = (bare_stack(), tools::causeway());
    install_archive(
        &stack,
        &tools::causeway_plugin(),
        ("causeway", CAUSEWAY_VERSION),
        &[command.to_str().unwrap()],
    );
    add_and_deploy(&stack);
    let unpacked = stack.folder(format!("pulumi-home/plugins/resource-causeway-v{CAUSEWAY_VERSION}"));
    run(&stack, &unpacked.join("causeway"), &["cache", "list"])
        .success()
        .assert_says("hashicorp/random");
}

#[test]
#[ignore = "builds Causeway again"]
fn installed_by_cargo_from_git_it_deploys() {
    let stack = bare_stack();
    let root = stack.folder("cargo");
    let (mut install, server) = (cargo(&root), "https://files.example.test/${VERSION}");
    install.env("CAUSEWAY_RELEASE_SERVER", server);
    Output::of(install.args(["install", "--locked", "--debug", "--root=.", "--git", &URL, "causeway"])).success();
    run(
        &stack,
        &root.join("bin/causeway"),
        &["add", "hashicorp/random", "3.9.0"],
    )
    .success();
    let project = fs::read_to_string(stack.folder("project").join("Pulumi.yaml")).unwrap();
    assert!(project.contains(server), "{project}");
    deploy_a_pet(&stack, "random");
}

#[test]
#[ignore = "builds Causeway again"]
fn a_new_repository_builds_passes_its_test_and_deploys() {
    let mut stack = bare_stack();
    // The tests' own host has no generator for .NET.
    let languages = ["python", "nodejs", "go", "java"];
    languages.iter().for_each(|it| stack.add_language_host(it));
    stack
        .causeway(&["new", "pets", "hashicorp/random", "--git", &URL])
        .success();
    let repository = stack.folder("project/pulumi-pets");
    // Offline, only the releases in our own lock file are sure to be at hand.
    copy(&checkout().join("Cargo.lock"), &repository);
    let test = || {
        Output::of(
            cargo(&repository)
                .arg("test")
                .env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", stack.provider_cache()),
        )
    };
    test().success().assert_says("the_package_is_as_recorded ... ok");
    Output::of(cargo(&repository).args(["fmt", "--check"])).success();

    let plugin = TARGET.join("debug/pulumi-resource-pets");
    install_archive(&stack, &plugin, ("pets", "0.1.0"), &["pulumi-pets/README.md"]);
    deploy_a_pet(&stack, "pets");
    Output::of(with_cargo(stack.command(repository.join("generate-sdks.sh")), &repository).args(languages)).success();
    stack
        .pulumi(&["schema", "check", "pulumi-pets/sdk/schema.json"])
        .success();
    for file in [
        "python/pulumi_pets/pet.py",
        "nodejs/pet.ts",
        "go/pets/pet.go",
        "java/src/main/java/com/pulumi/pets/Pet.java",
    ] {
        assert!(repository.join("sdk").join(file).is_file(), "{file}");
    }

    let record = repository.join("names.txt");
    fs::write(
        &record,
        fs::read_to_string(&record)
            .unwrap()
            .replace("separator separator", "separator glue"),
    )
    .unwrap();
    test().fails_with("resources.random_pet.separator was `glue: string`");
}

#[test]
#[ignore = "builds Causeway again"]
fn the_crates_package_and_build_from_their_packages() {
    // Cargo keeps the packages that it has unpacked, by the target folder's path. Another path makes it take the new.
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("target");
    fs::os::unix::fs::symlink(&*TARGET, &link).unwrap();
    let mut package = cargo(checkout());
    package.env("CARGO_TARGET_DIR", link);
    package.args([
        "package",
        "--locked",
        "--allow-dirty",
        "-p=causeway-proto",
        "-p=causeway-shim",
        "-p=causeway-bridge",
    ]);
    let output = Output::of(&mut package).success();
    assert_eq!(output.stderr.matches("Verifying").count(), 3, "{output}");
    for name in ["causeway-proto", "causeway-shim", "causeway-bridge"] {
        let unpacked = TARGET.join(format!("package/{name}-{CAUSEWAY_VERSION}"));
        assert!(
            ["LICENSE", "README.md"]
                .iter()
                .all(|file| unpacked.join(file).is_file()),
            "{name}"
        );
    }
}
