//! The floor: a provider of protocol 5 with no bridge, sent the fewest calls, all of them encoded beforehand.

use causeway_proto::tfplugin::{self as wire, NestingMode, diagnostic::Severity};
use causeway_proto::tfplugin5::{Attribute, provider_client::ProviderClient};
use prost::Message;
use prost::bytes::Bytes;
use rmp::encode;
use serde_json::Value;
use tokio::runtime::Runtime;
use tonic::transport::{Channel, Endpoint};

use super::{Subject, members, timed, with_go_defaults};
use crate::{Process, Running, Sandbox, eventually, tools};

const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

pub(super) struct Alone {
    subject: Subject,
    runtime: Runtime,
    sandbox: Sandbox,
    needs_schema_call: bool,
    settings: Option<wire::DynamicValue>,
    config: Option<wire::DynamicValue>,
}

impl Alone {
    pub(super) fn prepare(subject: Subject) -> Self {
        let mut sandbox = Sandbox::new();
        with_go_defaults(&mut sandbox);
        sandbox.set_env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE);
        sandbox.set_env("PLUGIN_PROTOCOL_VERSIONS", "5");
        // As under Causeway.
        sandbox.set_env("TF_LOG_SDK", "off");
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let mut alone = Self {
            subject,
            runtime,
            sandbox,
            needs_schema_call: true,
            settings: None,
            config: None,
        };
        let (_running, mut client) = alone.start();
        let schemas = alone
            .runtime
            .block_on(client.get_schema(wire::Empty {}))
            .unwrap()
            .into_inner();
        alone.needs_schema_call = !schemas
            .server_capabilities
            .unwrap_or_default()
            .get_provider_schema_optional;
        alone.settings = subject.settings.map(|settings| object(&schemas.provider, settings));
        alone.config = Some(object(&schemas.resource_schemas[subject.resource], subject.inputs));
        alone
    }

    /// Goes as far as [`Session::reach`](super::session::Session::reach). Returns the seconds and the peak memory.
    pub(super) fn reach(&self) -> (f64, f64) {
        let (running, seconds) = timed(|| {
            let (running, client) = self.start();
            self.runtime.block_on(self.calls(client)).unwrap();
            running
        });
        (seconds, Process::descendant(running.id()).unwrap().peak_memory() as f64)
    }

    fn start(&self) -> (Running, ProviderClient<Channel>) {
        let binary = tools::published(self.subject.name, self.subject.version);
        let running = Running::start(&mut self.sandbox.command(binary));
        eventually("the provider announces itself", || running.printed()[0].contains('\n'));
        let socket = format!("unix://{}", running.printed()[0].split('|').nth(3).unwrap());
        let channel = self
            .runtime
            .block_on(Endpoint::from_shared(socket).unwrap().connect())
            .unwrap();
        (
            running,
            ProviderClient::new(channel).max_decoding_message_size(usize::MAX),
        )
    }

    async fn calls(&self, mut client: ProviderClient<Channel>) -> Result<(), tonic::Status> {
        let (type_name, mut said) = (self.subject.resource.to_owned(), Vec::new());
        if self.needs_schema_call {
            client.get_schema(wire::Empty {}).await?;
        }
        if self.settings.is_some() {
            let request = wire::ValidateProviderRequest {
                config: self.settings.clone(),
            };
            said.extend(client.prepare_provider_config(request).await?.into_inner().diagnostics);
            let request = wire::ConfigureRequest {
                config: self.settings.clone(),
                ..Default::default()
            };
            said.extend(client.configure(request).await?.into_inner().diagnostics);
        }
        let config = || self.config.clone();
        let request = wire::ValidateResourceRequest {
            type_name: type_name.clone(),
            config: config(),
            ..Default::default()
        };
        said.extend(
            client
                .validate_resource_type_config(request)
                .await?
                .into_inner()
                .diagnostics,
        );
        if self.settings.is_some() {
            let prior_state = Some(wire::DynamicValue {
                msgpack: vec![rmp::Marker::Null.into()].into(),
                json: Bytes::new(),
            });
            let (proposed_new_state, config) = (config(), config());
            let request = wire::PlanRequest {
                type_name,
                prior_state,
                proposed_new_state,
                config,
                ..Default::default()
            };
            said.extend(client.plan_resource_change(request).await?.into_inner().diagnostics);
        }
        assert!(said.iter().all(|each| each.severity() == Severity::Warning), "{said:?}");
        Ok(())
    }
}

/// An object of `schema` that has the strings and flags of `given`, and nothing else.
fn object(schema: &Bytes, given: &str) -> wire::DynamicValue {
    let (block, given) = (
        wire::Schema::decode(schema.clone()).unwrap().block.unwrap(),
        members(given),
    );
    let mut out = Vec::new();
    encode::write_map_len(&mut out, (block.attributes.len() + block.block_types.len()) as u32).unwrap();
    for attribute in block.attributes {
        let name = Attribute::decode(attribute).unwrap().name;
        encode::write_str(&mut out, &name).unwrap();
        match given.get(&name) {
            Some(Value::Bool(flag)) => encode::write_bool(&mut out, *flag).unwrap(),
            Some(text) => encode::write_str(&mut out, text.as_str().unwrap()).unwrap(),
            None => encode::write_nil(&mut out).unwrap(),
        }
    }
    for nested in block.block_types {
        encode::write_str(&mut out, &nested.type_name).unwrap();
        let is_array = matches!(nested.nesting(), NestingMode::List | NestingMode::Set);
        out.push(
            if is_array {
                rmp::Marker::FixArray(0)
            } else {
                rmp::Marker::Null
            }
            .into(),
        );
    }
    wire::DynamicValue {
        msgpack: out.into(),
        json: Bytes::new(),
    }
}
