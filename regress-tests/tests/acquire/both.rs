//! OpenTofu and Causeway, which get a provider from the same servers by the same config and variables.

use regress_tests::{Request, Tofu};

use super::*;

pub struct Both<'a> {
    pub tofu: Tofu,
    web: &'a Web,
    /// What each command line starts with.
    pub launcher: Vec<String>,
}

/// How one of them fared.
pub struct Attempt {
    pub output: Output,
    /// Those that the [`Web`] got.
    pub requests: Vec<Request>,
}

impl<'a> Both<'a> {
    /// They trust `web`, and have it as their proxy. Each wants `random`.
    pub fn new(web: &'a Web) -> Self {
        Self::with(Tofu::new(), web)
    }

    pub fn with(mut tofu: Tofu, web: &'a Web) -> Self {
        web.attach(&mut tofu);
        tofu.set_env("TF_REGISTRY_DISCOVERY_RETRY", "0");
        tofu.set_env("TF_PROVIDER_DOWNLOAD_RETRY", "0");
        let config = tofu.folder("settings").join("tofurc");
        tofu.set_env("TF_CLI_CONFIG_FILE", config);
        tofu.config(json!({"terraform": {"required_providers": {"random": {"source": RANDOM}}}}));
        let launcher = vec!["env".into()];
        Self { tofu, web, launcher }
    }

    /// Writes their CLI config: how to install, and the other `blocks`.
    pub fn configure(&self, method: &str, blocks: &str) {
        let config = format!("provider_installation {{\n{method}\n}}\n{blocks}\n");
        fs::write(self.tofu.folder("settings").join("tofurc"), config).unwrap();
    }

    /// Asserts that each gets the very files of `release`. OpenTofu's attempt comes first.
    #[track_caller]
    pub fn get(&self, release: &Release, variables: &[(&str, &str)]) -> [Attempt; 2] {
        let theirs = self.run_tofu(variables);
        assert!(theirs.output.status.success(), "under {variables:?}: {}", theirs.output);
        let ours = self.run_causeway(variables);
        assert!(ours.output.status.success(), "under {variables:?}: {}", ours.output);

        let project = self.tofu.folder("project");
        let mirrored = project.join(format!("out/{RANDOM}/{}", release.file_name(&platform())));
        assert!(fs::read(mirrored).unwrap() == *release.archives[0].1);
        let listed = fs::read(project.join(format!("out/{RANDOM}/{}.json", release.version))).unwrap();
        let listed: Value = serde_json::from_slice(&listed).unwrap();
        let contents = &pins(&listed["archives"][platform()], "h1:")[0];
        let lock = fs::read_to_string(project.join(".terraform.lock.hcl")).unwrap();
        assert!(lock.contains(contents) && lock.contains(&release.version), "{lock}");
        [theirs, ours]
    }

    /// Asserts that each fails, and says why in its own words. Returns what Causeway said.
    #[track_caller]
    pub fn fail(&self, variables: &[(&str, &str)], theirs: &str, ours: &str) -> String {
        let output = self.run_tofu(variables).output;
        // OpenTofu wraps its lines.
        let said = Vec::from_iter(output.text().split_whitespace()).join(" ");
        assert!(
            !output.status.success() && said.contains(theirs),
            "expected {theirs:?} from {output}"
        );
        self.run_causeway(variables).output.fails_with(ours).text()
    }

    pub fn run_causeway(&self, variables: &[(&str, &str)]) -> Attempt {
        fs::remove_dir_all(self.tofu.folder("project/out")).unwrap();
        self.run(&tools::causeway(), &["mirror", "out", "--provider", RANDOM], variables)
    }

    fn run_tofu(&self, variables: &[(&str, &str)]) -> Attempt {
        fs::remove_dir_all(self.tofu.folder("project/.terraform")).unwrap();
        fs::remove_file(self.tofu.write(".terraform.lock.hcl", "")).unwrap();
        self.run(self.tofu.program(), &["init"], variables)
    }

    fn run(&self, program: &Path, args: &[&str], variables: &[(&str, &str)]) -> Attempt {
        let mut command = self.tofu.command(&self.launcher[0]);
        command.args(&self.launcher[1..]).arg(program).args(args);
        self.web.take_requests();
        let output = Output::of(command.envs(variables.iter().copied()));
        let requests = self.web.take_requests();
        Attempt { output, requests }
    }
}

pub fn network_mirror(host: &str) -> String {
    format!("network_mirror {{ url = \"https://{host}/\" }}")
}

/// The `Authorization` of a name and password.
pub fn basic(name: &str, password: &str) -> String {
    let pair = base64::engine::general_purpose::STANDARD.encode(format!("{name}:{password}"));
    format!("Basic {pair}")
}
