//! The provider crashes or fails at each call, with all the secrets in its text that it could know by then. None may
//! show, through `pulumi` or through any command.

use std::path::PathBuf;

use base64::{Engine, prelude::BASE64_STANDARD};
use fastrand::Rng;
use fs_err as fs;
use regress_tests::{Fixture, Output, Signal, Stack, tools};
use serde_json::{Value, json};

/// The secrets, by when the provider has them.
const ENVIRONMENT: &[&str] = &["credential", "setting from env"];
const SETTINGS: &[&str] = &["sensitive setting", "nested setting", "secret setting"];
const INPUTS: &[&str] = &["sensitive input", "nested input", "secret input", "secret tag"];
const WRITE_ONLY: &[&str] = &["write-only input"];
const STATE: &[&str] = &["sensitive output", "private"];
const ARGUMENT: &[&str] = &["argument"];
const LEASE: &[&str] = &["ephemeral result"];

type Known = &'static [&'static [&'static str]];
const AT_START: Known = &[ENVIRONMENT];
const CONFIGURED: Known = &[ENVIRONMENT, SETTINGS];
const CHECKED: Known = &[ENVIRONMENT, SETTINGS, INPUTS, WRITE_ONLY];
const STORED: Known = &[ENVIRONMENT, SETTINGS, INPUTS, STATE];
const INVOKED: Known = &[ENVIRONMENT, SETTINGS, INPUTS, WRITE_ONLY, STATE, ARGUMENT];
const ALL: Known = &[ENVIRONMENT, SETTINGS, INPUTS, WRITE_ONLY, STATE, ARGUMENT, LEASE];
/// A command that reads the stack has its secrets before it starts the provider.
const STACK_READ: Known = &[ENVIRONMENT, INPUTS, STATE];

/// Each route, with the calls that it makes and the secrets that the provider has by then.
const CALLS: &[(Route, &str, Known)] = &[
    (Route::Up, "start schema identity_schemas", AT_START),
    (Route::Up, "validate_provider configure", CONFIGURED),
    (Route::Up, "validate", CHECKED),
    (Route::Up, "upgrade upgrade_identity plan update", STORED),
    (Route::Up, "validate_data read_data validate_ephemeral open", INVOKED),
    (Route::Up, "call move import create renew close", ALL),
    (Route::Interrupt, "stop", ALL),
    (Route::Refresh, "read", STORED),
    (Route::Destroy, "plan_destroy delete", STORED),
    (Route::PackageSchema, "start schema identity_schemas", AT_START),
    (Route::PluginSchema, "start schema identity_schemas", AT_START),
    (Route::Import, "start schema identity_schemas", AT_START),
    (
        Route::Import,
        "validate_provider configure upgrade upgrade_identity validate plan",
        STORED,
    ),
    (Route::Export, "start schema identity_schemas", STACK_READ),
    (Route::UpgradeCheck, "start schema identity_schemas", STACK_READ),
    (
        Route::UpgradeCheck,
        "validate_provider configure upgrade upgrade_identity validate plan",
        STORED,
    ),
    (Route::Discover, "start schema identity_schemas", STACK_READ),
    (
        Route::Discover,
        "validate_provider configure validate_list list",
        STORED,
    ),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    Up,
    /// An `up`, with Ctrl-C during a create.
    Interrupt,
    Refresh,
    Destroy,
    PackageSchema,
    /// The `schema` command of a plugin that is one package.
    PluginSchema,
    Import,
    Export,
    UpgradeCheck,
    Discover,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Manner {
    Panic,
    /// It prints, and exits.
    Exit,
    Error,
    Warning,
    /// It prints under `TF_LOG`, and then fails.
    Log,
}

#[derive(Clone, Copy, Debug)]
struct Trial {
    route: Route,
    call: &'static str,
    known: Known,
    manner: Manner,
}

impl Trial {
    fn all() -> Vec<Trial> {
        let mut trials = Vec::new();
        for &(route, calls, known) in CALLS {
            for call in calls.split(' ') {
                let manners = [Manner::Panic, Manner::Exit, Manner::Error, Manner::Warning, Manner::Log];
                let possible = manners.into_iter().filter(|manner| match manner {
                    Manner::Panic | Manner::Exit => true,
                    // These calls have no diagnostics, and a function has no warnings.
                    _ if ["start", "stop"].contains(&call) => false,
                    _ => call != "call" || *manner != Manner::Warning,
                });
                trials.extend(possible.map(|manner| Trial {
                    route,
                    call,
                    known,
                    manner,
                }));
            }
        }
        trials
    }

    /// Whether the user must get to read the provider's text. Otherwise a filter that drops all would pass.
    fn is_heard(self) -> bool {
        match (self.route, self.call) {
            // The run may end first.
            (_, "stop" | "close") => false,
            // An import only tries inputs out, and goes on without.
            (Route::Import, "validate" | "plan") => false,
            _ => true,
        }
    }
}

/// A secret for each name: two random words, with something between them that gets escaped.
struct Secrets(Vec<(&'static str, String)>);

const WORD: usize = 10;

impl Secrets {
    fn new(random: &mut Rng) -> Secrets {
        let mut secret = || {
            let [first, last] = [(); 2].map(|()| (0..WORD).map(|_| random.alphanumeric()).collect::<String>());
            format!(
                "{first}{}{last}",
                random.choice(["-", " ", "\"", "\\", "<&>", "\n", "é", "/+="]).unwrap()
            )
        };
        Secrets(ALL.concat().into_iter().map(|name| (name, secret())).collect())
    }

    fn get(&self, name: &str) -> &str {
        &self.0.iter().find(|(each, _)| *each == name).unwrap().1
    }

    /// A provider's text with each of the `known` secrets as it is, as JSON and as base64.
    fn text(&self, known: Known) -> String {
        let line = |name| {
            let secret = self.get(name);
            format!("{secret} or {} or {}\n", json!(secret), BASE64_STANDARD.encode(secret))
        };
        format!("spilt {}", known.concat().into_iter().map(line).collect::<String>())
    }

    /// The names of those of which `text` has a part.
    fn shown_in(&self, text: &str) -> Vec<&str> {
        let is_shown = |secret: &str| {
            let parts = [
                &secret[..WORD],
                &secret[secret.len() - WORD..],
                &BASE64_STANDARD.encode(secret)[..WORD],
            ];
            parts.iter().any(|part| text.contains(part))
        };
        self.0
            .iter()
            .filter(|(_, secret)| is_shown(secret))
            .map(|(name, _)| *name)
            .collect()
    }
}

const MANIFEST: &str = r#"
provider = { source = "causeway/fixture", version = "1.0.0" }
config.login = { env = ["FIXTURE_LOGIN"] }
"#;

/// A provider with every feature. Stored identities are older than an `identity_version` of 1.
fn spec(secrets: &Secrets, identity_version: u64) -> Value {
    let string = json!({"type": "string", "optional": true});
    let sensitive = json!({"type": "string", "optional": true, "sensitive": true});
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let account = json!({"account": {"nesting": "list", "attributes": {"pin": sensitive}}});
    let made = |name| json!({"type": "string", "computed": true, "sensitive": true, "value": secrets.get(name)});
    let plain = json!({"id": id, "label": string});
    json!({
        "sdk": "framework",
        "provider": {"attributes": {"api_token": sensitive, "login": sensitive, "tenant": string}, "blocks": account},
        "resources": {
            "fixture_vault": {
                "attributes": {
                    "id": id, "label": string, "note": string, "password": sensitive, "key": made("sensitive output"),
                    "seed_wo": {"type": "string", "optional": true, "write_only": true},
                    "tags": {"type": ["map", "string"], "optional": true},
                },
                "blocks": account,
                "private": {"create": secrets.get("private")},
                "identity": {
                    "version": identity_version,
                    "attributes": {"vault_id": {"type": "string", "required": true, "copy_of": "id"}},
                },
                "list": {},
            },
            "fixture_box": {"attributes": plain},
            "fixture_crate": {"attributes": plain, "moves_from": {"fixture_box": []}},
        },
        "data_sources": {"fixture_image": {"attributes": {"label": string, "phrase": string}}},
        "ephemeral_resources": {
            "fixture_pass": {"renew_ms": 1, "attributes": {"label": string, "key": made("ephemeral result")}},
        },
        "functions": {"echo": {
            "parameters": [{"name": "text", "type": "string"}],
            "return": {"type": "string", "copy_of": "text"},
        }},
    })
}

fn vault(secrets: &Secrets, label: &str) -> Value {
    json!({"type": "fixture:Vault", "properties": {
        "label": label,
        "password": secrets.get("sensitive input"),
        "accounts": [{"pin": secrets.get("nested input")}],
        "note": {"fn::secret": secrets.get("secret input")},
        "tags": {"closed": {"fn::secret": secrets.get("secret tag")}},
        "seedWo": secrets.get("write-only input"),
    }})
}

/// Updates the vault, calls one function after another, and then moves, imports and creates resources that have no
/// secret of their own.
fn second_program(secrets: &Secrets) -> Value {
    let call = |function, arguments| json!({"fn::invoke": {"function": function, "arguments": arguments}});
    let last = |kind, options| json!({"type": kind, "properties": {"label": "${echo}"}, "options": options});
    // The YAML host's error quotes a failed call, so the secret is not in there.
    let phrase = json!({"fn::secret": {"fn::readFile": "phrase.txt"}});
    json!({
        "variables": {
            "image": call("fixture:getImage", json!({"label": "${vault.label}", "phrase": phrase})),
            "pass": call("fixture:ephemeralPass", json!({"label": "${image.label}"})),
            "echo": call("fixture:echo", json!({"text": "${pass.label}"})),
        },
        "resources": {
            "vault": vault(secrets, "two"),
            "moved": last("fixture:Crate", json!({"aliases": ["urn:pulumi:dev::test::fixture:index/box:Box::moved"]})),
            "imported": last("fixture:Box", json!({"import": "stray"})),
            "made": last("fixture:Box", json!({"dependsOn": ["${moved}", "${imported}"]})),
        },
    })
}

/// A deployed stack, which each trial gets as it was.
struct Scene {
    stack: Stack,
    secrets: Secrets,
    empty_state: Vec<u8>,
    /// The files of the stack's state and of the cloud.
    deployed: Vec<(PathBuf, Vec<u8>)>,
}

impl Scene {
    fn new(random: &mut Rng) -> Scene {
        let (mut stack, secrets) = (Stack::new(), Secrets::new(random));
        stack.set_env("CAUSEWAY_NO_SCHEMA_CACHE", "true");
        stack.set_env("FIXTURE_SESSION_TOKEN", secrets.get("credential"));
        stack.set_env("FIXTURE_LOGIN", secrets.get("setting from env"));
        stack.put_fixture("1.0.0", &spec(&secrets, 0));
        let manifest = stack.write("causeway.toml", MANIFEST);
        stack.package_add(&["--manifest", manifest.to_str().unwrap()]).success();
        // Pulumi itself masks the secrets of a stack's config, so the sensitive settings are plain there.
        let accounts = json!([{"pin": secrets.get("nested setting")}]);
        stack.configure(json!({"fixture:apiToken": secrets.get("sensitive setting"), "fixture:accounts": accounts}));
        stack
            .pulumi(&[
                "config",
                "set",
                "--secret",
                "fixture:tenant",
                secrets.get("secret setting"),
            ])
            .success();
        let state = Scene::state_file(&stack);
        let empty_state = fs::read(&state).unwrap();

        stack.program(json!({"resources": {"vault": vault(&secrets, "one")}}));
        stack.up();
        stack.causeway(&["state", "export", "terraform.tfstate"]).success();
        let moved = json!({"type": "fixture:Box", "properties": {"label": "two"}});
        stack.program(json!({"resources": {"vault": vault(&secrets, "one"), "moved": moved}}));
        stack.up();
        stack.program(second_program(&secrets));
        stack.write("phrase.txt", secrets.get("argument"));
        stack.put_fixture("1.0.0", &spec(&secrets, 1));

        let cloud = stack.folder("fixture/cloud");
        let stray = json!({"version": 0, "attributes": {"id": "stray", "label": "two"}});
        fs::write(cloud.join("fixture_box.stray.json"), stray.to_string()).unwrap();
        let files = fs::read_dir(cloud)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .chain([state]);
        let deployed = files.map(|file| (file.clone(), fs::read(file).unwrap())).collect();
        Scene {
            stack,
            secrets,
            empty_state,
            deployed,
        }
    }

    fn state_file(stack: &Stack) -> PathBuf {
        stack.folder("state/.pulumi/stacks/test").join("dev.json")
    }

    /// What is wrong with the outcome of a trial, if anything.
    fn flaw(&mut self, trial: Trial) -> Option<String> {
        fs::remove_dir_all(self.stack.folder("fixture/cloud")).unwrap();
        self.stack.folder("fixture/cloud");
        self.deployed
            .iter()
            .for_each(|(file, content)| fs::write(file, content).unwrap());
        self.stack
            .set_env("TF_LOG", if trial.manner == Manner::Log { "debug" } else { "off" });
        self.stack.fixture().set_faults(self.faults(trial));
        self.stack.fixture().take_fired();

        let log = self.stack.write("causeway.log", "");
        self.stack.set_env("CAUSEWAY_LOG", "trace");
        self.stack.set_env("CAUSEWAY_LOG_FILE", &log);
        let output = self.run(trial.route).text();
        let log = fs::read_to_string(log).unwrap();
        assert!(log.contains("starting the provider"), "{log}");
        // A failed step's error is stored too. Pulumi keeps a plain setting there, whatever the schema says.
        let stored = self.stack.stored().0["deployment"]["resources"].take();
        let errors: Value = stored
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| it["initErrors"].clone())
            .collect();
        let shown = self.secrets.shown_in(&format!("{output}{errors}{log}"));
        let flaw = if !self
            .stack
            .fixture()
            .fired()
            .iter()
            .any(|fault| fault["mark"] == "spill")
        {
            "the fault did not fire".to_owned()
        } else if !shown.is_empty() {
            format!("it shows {shown:?}")
        } else if trial.is_heard() && !output.contains("spilt [secret]") {
            "the provider's text is missing".to_owned()
        } else {
            return None;
        };
        Some(format!(
            "{:?}, {:?} on {}: {flaw}:\n{output}",
            trial.route, trial.manner, trial.call
        ))
    }

    fn faults(&self, trial: Trial) -> Value {
        let text = self.secrets.text(trial.known);
        let mut fault = match trial.manner {
            Manner::Panic => json!({"panic": text}),
            Manner::Exit => json!({"print": text, "exit": 3}),
            Manner::Error => json!({"error": text}),
            Manner::Warning => json!({"warning": text}),
            Manner::Log => json!({"print": text, "sleep_ms": 200, "error": "see the log"}),
        };
        fault["on"] = json!(trial.call);
        fault["mark"] = json!("spill");
        if ["validate", "plan", "upgrade", "read", "plan_destroy", "delete"].contains(&trial.call) {
            fault["type"] = json!("fixture_vault");
        }
        match trial.call {
            "stop" => json!([fault, {"on": "create", "block": true}]),
            "renew" => json!([fault, {"on": "call", "sleep_ms": 700}]),
            _ => json!([fault]),
        }
    }

    fn run(&self, route: Route) -> Output {
        let stack = &self.stack;
        match route {
            Route::Up => stack.pulumi(&["up", "--skip-preview"]),
            Route::Interrupt => {
                let up = stack
                    .spawn(&["up", "--skip-preview"])
                    .wait_until(|| !stack.fixture().fired().is_empty());
                up.signal(Signal::INT);
                up.wait()
            }
            Route::Refresh => stack.pulumi(&["refresh", "--skip-preview"]),
            Route::Destroy => stack.pulumi(&["destroy", "--skip-preview"]),
            Route::PackageSchema => stack.pulumi(&[
                "package",
                "get-schema",
                &stack.plugin(),
                "--",
                "--manifest",
                "causeway.toml",
            ]),
            Route::PluginSchema => {
                let plugin = stack.folder("project").join("pulumi-resource-fixture");
                Output::of(stack.command("cp").arg(tools::causeway_plugin()).arg(&plugin)).success();
                Output::of(stack.command(plugin).arg("schema"))
            }
            Route::Import => {
                fs::write(Scene::state_file(stack), &self.empty_state).unwrap();
                stack.causeway(&["state", "import", "terraform.tfstate", "--dry-run"])
            }
            Route::Export => {
                _ = fs::remove_file(stack.folder("project").join("exported.tfstate"));
                stack.causeway(&["state", "export", "exported.tfstate"])
            }
            Route::UpgradeCheck => stack.causeway(&["upgrade-check", Fixture::SOURCE, "1.0.0"]),
            Route::Discover => stack.causeway(&["discover", "fixture_vault"]),
        }
    }
}

/// Runs the trials that `choose` leaves, which it gets in a random order.
fn run_trials(seed: u64, choose: impl FnOnce(&mut Vec<Trial>)) {
    let (mut random, mut trials) = (Rng::with_seed(seed), Trial::all());
    random.shuffle(&mut trials);
    choose(&mut trials);
    let mut scene = Scene::new(&mut random);
    let flaws: Vec<_> = trials.iter().filter_map(|trial| scene.flaw(*trial)).collect();
    assert!(
        flaws.is_empty(),
        "seed {seed}, {} of {} trials:\n{}",
        flaws.len(),
        trials.len(),
        flaws.join("\n\n")
    );
}

/// Keeps the first trial for each `key`.
fn one_for_each<K: PartialEq>(trials: &mut Vec<Trial>, key: impl Fn(&Trial) -> K) {
    let mut seen = Vec::new();
    trials.retain(|trial| {
        let is_new = !seen.contains(&key(trial));
        seen.push(key(trial));
        is_new
    });
}

#[test]
fn no_secret_shows_on_any_route() {
    run_trials(1, |trials| {
        trials.retain(|trial| trial.is_heard());
        one_for_each(trials, |trial| (trial.route, trial.known));
    });
}

#[test]
#[ignore = "slow"]
fn no_secret_shows_at_any_call_of_any_route() {
    run_trials(2, |trials| one_for_each(trials, |trial| (trial.route, trial.call)));
}

#[test]
#[ignore = "a long run"]
fn long_run_shows_no_secret_in_any_manner() {
    run_trials(
        std::env::var("CAUSEWAY_SEED").map_or(1000, |seed| seed.parse().unwrap()),
        |_| {},
    );
}

/// Runs each of `routes` with a panic in `call`.
fn assert_panic_is_filtered(call: &'static str, known: Known, routes: &[Route]) {
    run_trials(3, |trials| {
        *trials = routes
            .iter()
            .map(|&route| Trial {
                route,
                call,
                known,
                manner: Manner::Panic,
            })
            .collect();
    });
}

#[test]
fn a_crash_while_settings_are_checked_shows_none_of_them() {
    let routes = [Route::Up, Route::Import, Route::Discover, Route::UpgradeCheck];
    assert_panic_is_filtered("validate_provider", CONFIGURED, &routes);
}
