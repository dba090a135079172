//! Either bridge's plugin under the same requests, and what its processes cost.

use std::collections::HashMap;
use std::path::Path;

use causeway_proto::pulumi::parameterize_request::{self, Parameters};
use causeway_proto::pulumi::{self as rpc, diff_response::Changes};
use fs_err as fs;
use prost::Message;
use prost::bytes::Bytes;
use serde_json::{Value, json};

use super::{Subject, camel_cased, with_go_defaults};
use crate::plugin::{Plugin, encode, refuse};
use crate::{Process, Sandbox, Signal};

/// A sandbox whose Pulumi home, and so whose schema cache, is `home`.
pub(super) fn sandbox(home: &Path) -> Sandbox {
    let mut sandbox = Sandbox::new();
    with_go_defaults(&mut sandbox);
    sandbox.set_env("PULUMI_HOME", home);
    sandbox.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", sandbox.provider_cache());
    sandbox
}

/// A plugin that serves one package. Dropping it ends its provider too.
pub(super) struct Session(Plugin);

/// What the engine stores of a resource, ready to be sent.
pub(super) struct Stored {
    id: String,
    inputs: Bytes,
    outputs: Bytes,
}

impl Session {
    /// Starts `program` and names the package, as a deployment does. The provider must be in the sandbox's cache.
    pub(super) fn open(sandbox: Sandbox, program: &Path, source: &str, version: &str) -> Self {
        Self::pinned(sandbox, program, source, version, &[])
    }

    /// The same, for a package with `hashes`.
    pub(super) fn pinned(sandbox: Sandbox, program: &Path, source: &str, version: &str, hashes: &[String]) -> Self {
        let parameter = if hashes.is_empty() {
            json!({})
        } else {
            json!({"hashes": hashes})
        };
        Self::with_keys(sandbox, program, source, version, parameter)
    }

    /// The same, for a package whose `parameter` has these keys besides its source.
    pub(super) fn with_keys(
        sandbox: Sandbox,
        program: &Path,
        source: &str,
        version: &str,
        mut parameter: Value,
    ) -> Self {
        let (plugin, engine_address) = Plugin::launch(sandbox, program);
        // Like the engine, go on without it if the plugin has no such call.
        _ = plugin.call(plugin.client().handshake(rpc::HandshakeRequest { engine_address }));
        parameter["remote"] = json!({"url": format!("registry.opentofu.org/{source}"), "version": version});
        let (name, value) = (source.rsplit('/').next().unwrap().into(), parameter.to_string().into());
        let parameters = Some(Parameters::Value(parameterize_request::Value {
            name,
            version: version.into(),
            value,
        }));
        plugin
            .call(plugin.client().parameterize(rpc::ParameterizeRequest { parameters }))
            .unwrap();
        Self(plugin)
    }

    pub(super) fn of(sandbox: Sandbox, program: &Path, subject: Subject) -> Self {
        Self::open(
            sandbox,
            program,
            &format!("hashicorp/{}", subject.name),
            subject.version,
        )
    }

    /// Takes a subject's resource as far as it goes offline: to its plan, or else through its check.
    pub(super) fn reach(&self, subject: Subject) {
        subject
            .settings
            .inspect(|settings| self.configure(subject.name, &camel_cased(settings)));
        let urn = urn(subject.token, "first");
        let inputs = self.check(&urn, encode(&camel_cased(subject.inputs)), None);
        if subject.settings.is_some() {
            self.create(&urn, inputs, true);
        }
    }

    pub(super) fn configure(&self, package: &str, settings: &Value) {
        let urn = urn(&format!("pulumi:providers:{package}"), "default");
        let request = rpc::CheckRequest {
            urn,
            news: encode(settings),
            ..Default::default()
        };
        refuse(&self.0.call(self.0.client().check_config(request)).unwrap().failures).unwrap();
        self.0
            .call(
                self.0
                    .client()
                    .configure(rpc::ConfigureRequest { args: encode(settings) }),
            )
            .unwrap();
    }

    /// Returns the checked inputs.
    pub(super) fn check(&self, urn: &str, news: Bytes, old: Option<&Stored>) -> Bytes {
        let (olds, old_outputs) = old
            .map(|old| (old.inputs.clone(), old.outputs.clone()))
            .unwrap_or_default();
        let random_seed = vec![7; 32].into();
        let request = rpc::CheckRequest {
            urn: urn.into(),
            news,
            olds,
            old_outputs,
            random_seed,
            autonaming: None,
        };
        let reply = self.0.call(self.0.client().check(request)).unwrap();
        refuse(&reply.failures).unwrap();
        bytes(reply.inputs)
    }

    pub(super) fn create(&self, urn: &str, inputs: Bytes, preview: bool) -> Stored {
        let request = rpc::CreateRequest {
            urn: urn.into(),
            properties: inputs.clone(),
            preview,
            timeout: 0.0,
        };
        let reply = self.0.call(self.0.client().create(request)).unwrap();
        Stored {
            id: reply.id,
            inputs,
            outputs: bytes(reply.properties),
        }
    }

    /// Imports an object for a program that gives it these `inputs`.
    pub(super) fn import(&self, urn: &str, id: &str, inputs: Bytes) -> Stored {
        let request = rpc::ReadRequest {
            urn: urn.into(),
            id: id.into(),
            ..Default::default()
        };
        let reply = self.0.call(self.0.client().read(request)).unwrap();
        Stored {
            id: reply.id,
            inputs,
            outputs: bytes(reply.properties),
        }
    }

    /// Whether there is a change.
    pub(super) fn diff(&self, urn: &str, old: &Stored, news: Bytes) -> bool {
        let (id, olds, old_inputs) = (old.id.clone(), old.outputs.clone(), old.inputs.clone());
        let request = rpc::DiffRequest {
            id,
            urn: urn.into(),
            olds,
            old_inputs,
            news,
            ..Default::default()
        };
        self.0.call(self.0.client().diff(request)).unwrap().changes() == Changes::DiffSome
    }

    pub(super) fn schema(&self) -> String {
        self.0.call(self.0.client().get_schema(rpc::Empty {})).unwrap().schema
    }

    pub(super) fn process(&self) -> Process {
        self.0.process()
    }

    /// The peak memory of the plugin, and that plus its provider's.
    pub(super) fn peaks(&self) -> (f64, f64) {
        let (own, providers) = (self.process().peak_memory(), self.process().children());
        assert_eq!(providers.len(), 1, "the plugin should run one provider");
        (own as f64, (own + providers[0].peak_memory()) as f64)
    }

    /// The seconds for which the plugin's own threads run during `work`.
    pub(super) fn cpu_during(&self, work: impl FnOnce()) -> f64 {
        let threads = format!("/proc/{}/task", self.process().id());
        // `stat` counts in hundredths of a second only.
        let of_thread = |thread: fs::DirEntry| {
            let stat = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.file_name(), stat.split(' ').next()?.parse::<f64>().ok()?))
        };
        let nanoseconds = || {
            fs::read_dir(&threads)
                .unwrap()
                .flatten()
                .filter_map(of_thread)
                .collect::<HashMap<_, _>>()
        };
        let before = nanoseconds();
        work();
        // Thread by thread, so that an idle one that ends meanwhile takes nothing off.
        nanoseconds()
            .iter()
            .map(|(thread, after)| after - before.get(thread).unwrap_or(&0.0))
            .sum::<f64>()
            / 1e9
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // The Go bridge's provider would outlive it.
        self.process()
            .children()
            .into_iter()
            .for_each(|provider| provider.signal(Signal::KILL));
    }
}

pub(super) fn urn(token: &str, name: &str) -> String {
    format!("urn:pulumi:dev::test::{token}::{name}")
}

fn bytes(object: Option<prost_types::Struct>) -> Bytes {
    object.unwrap().encode_to_vec().into()
}
