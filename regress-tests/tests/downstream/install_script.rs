//! A release's install script, and the script of the GitHub Action, against a server on loopback.
//!
//! The archives hold a small stand-in for each program, except in the one test that installs the real ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use fs_err as fs;
use regress_tests::tools::{self, CAUSEWAY_VERSION};
use regress_tests::{Output, Reply, Running, Signal, Stack, Web, registry};

use crate::{bare_stack, deploy_a_pet, run};

/// Does what the script relies on: `install` needs the plugin beside the real file.
const COMMAND: &str = r#"#!/bin/sh
[ "$1" = install ] || exec echo VERSION
[ -z "$REFUSE" ] && cp "$(dirname "$(readlink -f "$0")")"/pulumi-resource-causeway* "$PULUMI_HOME"
"#;

/// A machine, and a server that has a release.
struct Site {
    stack: Stack,
    web: Web,
}

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

fn own_platform() -> String {
    registry::platform().replace('_', "-")
}

fn archive_name(version: &str, platform: &str) -> String {
    format!("pulumi-resource-causeway-v{version}-{platform}.tar.gz")
}

impl Site {
    fn empty() -> Site {
        let (mut stack, web) = (bare_stack(), Web::start());
        web.trust(&mut stack);
        Site { stack, web }
    }

    fn with_release(version: &str) -> Site {
        let site = Site::empty();
        site.release(version);
        site
    }

    fn release(&self, version: &str) {
        self.pack(version, &own_platform());
        self.pack(version, "windows-amd64");
        self.publish(version);
    }

    fn dist(&self, version: &str) -> PathBuf {
        self.stack.folder(format!("dist/{version}"))
    }

    /// Where GitHub would serve a release, without the scheme.
    fn address(&self, version: &str) -> String {
        format!("{}/OWNER/REPOSITORY/releases/download/v{version}", self.web.host())
    }

    fn archive_address(&self, version: &str) -> String {
        format!("{}/{}", self.address(version), archive_name(version, &own_platform()))
    }

    /// Runs a line of shell in the project's folder.
    fn shell(&self, line: &str) -> Command {
        let mut shell = self.stack.command("/bin/sh");
        shell.args(["-ec", line, "sh"]);
        shell
    }

    fn pack(&self, version: &str, platform: &str) {
        let exe = if platform.starts_with("windows") { ".exe" } else { "" };
        let files = self.stack.folder(format!("files/{version}/{platform}"));
        fs::write(
            files.join(format!("causeway{exe}")),
            COMMAND.replace("VERSION", version),
        )
        .unwrap();
        fs::write(files.join(format!("pulumi-resource-causeway{exe}")), platform).unwrap();
        let mut pack = self.shell(r#"chmod +x "$1"/*; tar -czf "$2" -C "$1" .; sha256sum "$2" >"$2.sha256""#);
        pack.current_dir(self.dist(version));
        Output::of(pack.arg(files).arg(archive_name(version, platform))).success();
    }

    fn make_script(&self, version: &str, url: &str) -> Output {
        let mut make = self.stack.command(in_checkout("install/make.sh"));
        Output::of(make.arg(self.dist(version)).arg(url))
    }

    fn publish(&self, version: &str) {
        self.make_script(version, &format!("https://{}", self.address(version)))
            .success();
        self.serve(version, &self.address(version));
    }

    fn serve(&self, version: &str, address: &str) {
        for file in fs::read_dir(self.dist(version)).unwrap().flatten() {
            let body = Reply::Body(fs::read(file.path()).unwrap().into());
            self.web.put(&format!("{address}/{}", file.file_name().display()), body);
        }
    }

    /// The script as a pipe gives it to the shell.
    fn install(&self, version: &str) -> Command {
        let mut shell = self.stack.command("/bin/sh");
        let script = self.dist(version).join("install.sh");
        shell.args(["-c", r#"exec /bin/sh <"$0""#]).arg(script);
        shell
    }

    fn default_command(&self) -> PathBuf {
        self.stack.folder("home").join(".local/bin/causeway")
    }

    fn version_of(&self, command: &Path) -> String {
        run(&self.stack, command, &["--version"]).success().stdout.trim().into()
    }

    /// Every path that the script could touch, with the contents of the files.
    fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let folders = ["home", "tmp", "pulumi-home"].map(|name| self.stack.folder(name));
        let entries = folders.into_iter().flat_map(walkdir::WalkDir::new).flatten();
        entries
            .map(|entry| (entry.path().into(), fs::read(entry.path()).ok()))
            .collect()
    }

    #[track_caller]
    fn assert_fails_cleanly(&self, command: &mut Command, message: &str) -> Output {
        let before = self.snapshot();
        let output = Output::of(command).fails_with(message);
        assert_eq!(self.snapshot(), before);
        output
    }

    /// Puts a script ahead of the system's program of that name.
    fn put_program(&self, name: &str, line: &str) {
        let mut write = self.shell(r#"printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1""#);
        Output::of(write.arg(self.stack.folder("bin").join(name)).arg(line)).success();
    }

    /// The action's script, in what a runner gives it.
    fn action(&self) -> Command {
        let mut action = self.stack.command(in_checkout("install/action.sh"));
        action.env("GITHUB_SERVER_URL", format!("https://{}", self.web.host()));
        action.env("RUNNER_TEMP", self.stack.folder("runner temp"));
        action.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]);
        action.env("ACTION_REPOSITORY", "OWNER/REPOSITORY");
        action.env("GITHUB_PATH", self.stack.write("path", ""));
        action.env("GITHUB_OUTPUT", self.stack.write("output", ""));
        action
    }

    fn outputs_of(&self, action: &mut Command) -> BTreeMap<String, String> {
        Output::of(action).success();
        let outputs = fs::read_to_string(self.stack.folder("project").join("output")).unwrap();
        let pairs = outputs.lines().map(|line| line.split_once('=').unwrap());
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }
}

#[test]
#[ignore = "slow"]
fn the_real_programs_install_and_deploy() {
    let site = Site::empty();
    let mut pack = site.stack.command(tools::causeway_plugin());
    Output::of(
        pack.arg("archive")
            .arg(site.dist(CAUSEWAY_VERSION))
            .arg(tools::causeway()),
    )
    .success();
    site.publish(CAUSEWAY_VERSION);
    Output::of(&mut site.install(CAUSEWAY_VERSION)).success();

    site.stack.package_add(&["hashicorp/random", "3.9.0"]).success();
    deploy_a_pet(&site.stack, "random");
    run(&site.stack, &site.default_command(), &["install"]).success();
}

#[test]
fn only_the_command_goes_on_path_and_an_upgrade_replaces_it() {
    let site = Site::with_release("1.0.0");
    let command = site.default_command();
    let installed = Output::of(&mut site.install("1.0.0")).success();
    installed.assert_says(".local/bin is not on PATH");
    assert_eq!(site.version_of(&command), "1.0.0");
    let plugin = site.stack.folder("pulumi-home").join("pulumi-resource-causeway");
    assert_eq!(fs::read_to_string(plugin).unwrap(), own_platform());
    run(&site.stack, &command, &["install"]).success();

    site.release("1.1.0-rc.1");
    let bin = command.parent().unwrap();
    for _ in 0..2 {
        let path = format!("{}:/usr/bin:/bin", bin.display());
        let upgraded = Output::of(site.install("1.1.0-rc.1").env("PATH", path)).success();
        assert_eq!(upgraded.stderr, "");
    }
    assert_eq!(site.version_of(&command), "1.1.0-rc.1");
    let listed = Output::of(site.shell("LC_ALL=C ls -A . .causeway").current_dir(bin)).success();
    assert_eq!(listed.stdout, ".:\n.causeway\ncauseway\n\n.causeway:\n1.1.0-rc.1\n");
}

#[test]
fn a_folder_and_a_server_stay_text() {
    let site = Site::with_release("1.0.0");
    let address = format!("{}/it's/$(false)/a&b[1]", site.web.host());
    site.make_script("1.0.0", &format!("https://{address}/")).success();
    site.serve("1.0.0", &address);
    let folder = "-my tools/it's $(false) *";
    Output::of(site.install("1.0.0").env("CAUSEWAY_INSTALL_DIR", folder)).success();
    let command = site.stack.folder("project").join(folder).join("causeway");
    assert_eq!(site.version_of(&command), "1.0.0");
}

#[test]
fn a_failure_changes_nothing() {
    let site = Site::with_release("1.0.0");
    site.release("2.0.0");
    let address = site.archive_address("2.0.0");
    // First with no folder to install in, and then over an earlier release.
    for _ in 0..2 {
        site.web.once(&address, Reply::Body(b"another archive"[..].into()));
        site.assert_fails_cleanly(&mut site.install("2.0.0"), "and not the release's");
        site.web.once(&address, Reply::Status(404));
        site.assert_fails_cleanly(&mut site.install("2.0.0"), "cannot download");
        site.web.once(&address, Reply::Cut([0; 100].into()));
        site.assert_fails_cleanly(&mut site.install("2.0.0"), "cannot download");
        site.assert_fails_cleanly(site.install("2.0.0").env("REFUSE", "1"), "`causeway install` failed");
        Output::of(&mut site.install("1.0.0")).success();
    }
    site.put_program("uname", "echo other");
    site.assert_fails_cleanly(&mut site.install("2.0.0"), "has no archive for other-other");
}

#[test]
fn an_interrupt_changes_nothing() {
    let site = Site::with_release("1.0.0");
    // The shell takes a signal once the program that it waits for has ended.
    site.put_program(
        "tar",
        "until [ -e \"$GO_ON\" ]; do sleep 0.1; done; exec /bin/tar \"$@\"",
    );
    let (before, go_on) = (site.snapshot(), site.stack.folder("project").join("go-on"));
    let running = Running::start(site.install("1.0.0").env("GO_ON", &go_on));
    let unpacking = site.stack.folder("home").join(".local/bin");
    let running = running.wait_until(|| unpacking.exists());
    running.signal(Signal::TERM);
    fs::write(go_on, "").unwrap();
    assert!(!running.wait().status.success());
    assert_eq!(site.snapshot(), before);
}

#[test]
fn a_script_that_is_cut_short_does_nothing() {
    let site = Site::with_release("1.0.0");
    let file = site.dist("1.0.0").join("install.sh");
    let script = fs::read_to_string(&file).unwrap();
    let body = script.find("\n{").unwrap() + 2..script.rfind('}').unwrap() + 1;
    for (end, _) in script.match_indices('\n').filter(|(end, _)| body.contains(end)) {
        fs::write(&file, &script[..end]).unwrap();
        assert!(!Output::of(&mut site.install("1.0.0")).status.success());
    }
    assert!(site.web.take_requests().is_empty());
}

#[test]
fn a_teams_server_is_used_and_its_password_is_not_shown() {
    let site = Site::with_release("1.0.0");
    let address = format!("{}/team", site.web.host());
    let mut install = site.install("1.0.0");
    install.env("CAUSEWAY_DOWNLOAD_URL", format!("https://user:pass-2468@{address}"));
    let missing = site.assert_fails_cleanly(&mut install, &format!("cannot download https://{address}/"));
    site.serve("1.0.0", &address);
    let installed = Output::of(&mut install).success();
    assert!(!(missing.text() + &installed.text()).contains("pass-2468"));
}

#[test]
fn wget_and_shasum_do_as_well() {
    let site = Site::with_release("1.0.0");
    let few = site.stack.folder("few");
    let programs = "wget shasum uname awk sed mktemp dirname mkdir tar gzip ln mv rm cp readlink";
    let link = format!(r#"for name in {programs}; do ln -s "$(which $name)" .; done"#);
    Output::of(site.shell(&link).current_dir(&few)).success();
    // Not every wget reads the variable.
    Output::of(&mut site.shell(r#"echo "ca_certificate = $SSL_CERT_FILE" >~/.wgetrc"#)).success();
    Output::of(site.install("1.0.0").env("PATH", few)).success();
    assert_eq!(site.version_of(&site.default_command()), "1.0.0");
}

#[test]
fn git_bash_gets_the_windows_archive_and_a_copy() {
    let site = Site::with_release("1.0.0");
    site.put_program("uname", r#"[ "$1" = -s ] && echo MINGW64_NT-10.0-26100 || echo x86_64"#);
    site.put_program("cygpath", r#"echo "$3""#);
    Output::of(&mut site.install("1.0.0")).success();
    let command = site.default_command().with_extension("exe");
    assert!(command.is_file() && !command.is_symlink());
    let plugin = site.stack.folder("pulumi-home").join("pulumi-resource-causeway.exe");
    assert_eq!(fs::read_to_string(plugin).unwrap(), "windows-amd64");
}

#[test]
fn other_copies_on_path_are_pointed_out() {
    let site = Site::with_release("1.0.0");
    site.put_program("causeway", "true");
    site.put_program("pulumi-resource-causeway", "true");
    let mut install = site.install("1.0.0");
    let (earlier, bin) = (site.stack.folder("bin"), site.stack.folder("home/.local/bin"));
    install.env("PATH", format!("{}:{}:/usr/bin:/bin", earlier.display(), bin.display()));
    let installed = Output::of(&mut install).success();
    installed.assert_says("causeway comes earlier on PATH");
    installed.assert_says("Pulumi will prefer");
}

#[test]
fn the_script_is_made_of_one_whole_release() {
    let site = Site::with_release("1.0.0");
    let (dist, url) = (site.dist("1.0.0"), format!("https://{}", site.web.host()));
    let checked = Output::of(site.shell("sha256sum --check checksums.txt").current_dir(&dist)).success();
    checked.assert_says("install.sh: OK");
    assert_eq!(checked.stdout.lines().count(), 3);

    site.make_script("1.0.0", "github://HOST/OWNER")
        .fails_with("must be a URL");
    site.make_script("2.0.0", &url).fails_with("has no archive");
    fs::write(dist.join(archive_name("2.0.0", "linux-arm64")), "").unwrap();
    site.make_script("1.0.0", &url).fails_with("keep one release");
    fs::write(dist.join(archive_name("1.0.0", "windows-amd64")), "damaged").unwrap();
    site.make_script("1.0.0", &url).fails_with("does not match");
}

#[test]
fn the_action_installs_its_own_version_and_keys_the_cache_by_the_packages() {
    let site = Site::with_release(CAUSEWAY_VERSION);
    let project = site.stack.folder("project/my infra");
    fs::write(project.join("Pulumi.yaml"), "name: one").unwrap();
    let outputs = || site.outputs_of(site.action().env("INPUT_PROJECT", "my infra"));
    let first = outputs();
    let bin = fs::read_to_string(site.stack.folder("project").join("path")).unwrap();
    assert_eq!(
        site.version_of(&Path::new(bin.trim()).join("causeway")),
        CAUSEWAY_VERSION
    );
    assert_eq!(Path::new(&first["providers"]), site.stack.provider_cache());
    assert_eq!(
        Path::new(&first["schemas"]),
        site.stack.folder("pulumi-home").join("causeway")
    );
    assert!(first["prefix"].starts_with(&format!("causeway-Linux-X64-{CAUSEWAY_VERSION}-")));

    let mut key = first["key"].clone();
    for (file, counts) in [
        ("index.ts", false),
        ("Pulumi.yaml", true),
        ("sdks/random/package.json", true),
        ("sdks/random/node_modules/left.js", false),
    ] {
        fs::create_dir_all(project.join(file).parent().unwrap()).unwrap();
        fs::write(project.join(file), "changed").unwrap();
        let earlier = std::mem::replace(&mut key, outputs()["key"].clone());
        assert_eq!(key != earlier, counts, "{file}");
        assert!(key.starts_with(&first["prefix"]));
    }
}

#[test]
fn the_action_checks_its_inputs() {
    let site = Site::with_release("1.0.0");
    let server = format!("https://{}/team", site.web.host());
    site.serve("1.0.0", &server["https://".len()..]);
    let action = || {
        let mut action = site.action();
        action.envs([("INPUT_VERSION", "v1.0.0"), ("INPUT_SERVER", &server)]);
        action
    };
    for (name, value, message) in [
        ("INPUT_VERSION", "1.0.0\nkey=other", "is no version"),
        ("INPUT_VERSION", "2.0.0", "is not that of Causeway 2.0.0"),
        (
            "INPUT_SERVER",
            &format!("{server}/absent"),
            "cannot download install.sh",
        ),
        ("INPUT_CHECKSUM", "0123", "does not have the SHA-256"),
        ("INPUT_PROJECT", "absent", "has no Pulumi.yaml"),
        ("INPUT_CACHE", "no", "true or false"),
    ] {
        site.assert_fails_cleanly(action().env(name, value), message);
    }

    let checksums = fs::read_to_string(site.dist("1.0.0").join("checksums.txt")).unwrap();
    let checksum = checksums.lines().find_map(|line| line.strip_suffix("  install.sh"));
    let outputs = site.outputs_of(
        action()
            .env("INPUT_CHECKSUM", checksum.unwrap())
            .env("INPUT_CACHE", "false"),
    );
    assert_eq!(outputs, [("version".into(), "1.0.0".into())].into());
}
