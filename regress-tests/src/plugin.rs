//! Causeway's plugin, driven over gRPC as the engine drives it.
//!
//! This reaches what the CLI cannot: inputs that no program can spell, and replies and logs before the engine has
//! masked the secrets that it knows. Values are JSON in the engine's encoding, with `{"$number": "NaN"}` for a double
//! that JSON lacks.

use std::net::SocketAddr;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use causeway_proto::pulumi::engine_server::{Engine, EngineServer};
use causeway_proto::pulumi::parameterize_request::{Args, Parameters};
use causeway_proto::pulumi::resource_provider_client::ResourceProviderClient;
use causeway_proto::pulumi::{self as rpc};
use prost::Message;
use prost::bytes::Bytes;
use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Response, Status};

use crate::{Fixture, Process, Running, Sandbox, eventually, tools};

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";

/// A running plugin that serves the fixture provider, in a [`Sandbox`] whose methods it has.
pub struct Plugin {
    running: Running,
    channel: Channel,
    runtime: Runtime,
    engine: Arc<Logs>,
    engine_address: String,
    sandbox: Sandbox,
}

/// One resource of a [`Plugin`].
pub struct Resource<'a> {
    plugin: &'a Plugin,
    urn: String,
}

/// What the engine would store of a resource.
#[derive(Debug, Clone, PartialEq)]
pub struct Object {
    pub id: String,
    pub inputs: Value,
    pub outputs: Value,
}

/// A failed call.
#[derive(Debug)]
pub struct Failure {
    /// The error and its reasons, or a line `PROPERTY: REASON` for each failure of a check.
    pub message: String,
    /// Whether a check answered with failures, and not with an error.
    pub is_refusal: bool,
    /// The object that came with the error.
    pub stored: Option<Box<Object>>,
}

impl Plugin {
    /// Starts the plugin on a fixture `spec`, and configures it with no settings.
    #[track_caller]
    pub fn new(spec: &Value) -> Self {
        let plugin = Self::start(spec, |_| {});
        plugin.configure(&json!({})).unwrap();
        plugin
    }

    /// Starts the plugin once `prepare` has had the sandbox.
    #[track_caller]
    pub fn start(spec: &Value, prepare: impl FnOnce(&mut Sandbox)) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.set_env("PULUMI_HOME", sandbox.folder("pulumi-home"));
        sandbox.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", sandbox.provider_cache());
        sandbox.put_fixture("1.0.0", spec);
        prepare(&mut sandbox);
        let (plugin, engine_address) = Self::launch(sandbox, &tools::causeway_plugin());
        plugin
            .call(plugin.client().handshake(rpc::HandshakeRequest { engine_address }))
            .unwrap();
        plugin
    }

    /// Starts either bridge's `program`. The text is the address of the engine that it was given.
    #[track_caller]
    pub(crate) fn launch(sandbox: Sandbox, program: &Path) -> (Self, String) {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let (engine, _context) = (Arc::<Logs>::default(), runtime.enter());
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())
            .unwrap()
            .with_nodelay(Some(true));
        let engine_address = incoming.local_addr().unwrap().to_string();
        runtime.spawn(Server::builder().serve_with_incoming(EngineServer::from_arc(engine.clone()), incoming));

        let running = Running::start(sandbox.command(program).arg(&engine_address));
        eventually("the plugin prints its port", || running.printed()[0].contains('\n'));
        let address: SocketAddr = format!("127.0.0.1:{}", running.printed()[0].trim()).parse().unwrap();
        let endpoint = Endpoint::from_shared(format!("http://{address}"))
            .unwrap()
            .http2_max_header_list_size(16 << 20);
        let dial = move || async move {
            let stream = tokio::net::TcpStream::connect(address).await?;
            stream.set_nodelay(true).map(|()| stream)
        };
        let channel = endpoint.connect_with_connector_lazy(causeway_proto::batching(dial));
        (
            Self {
                running,
                channel,
                runtime,
                engine,
                engine_address: engine_address.clone(),
                sandbox,
            },
            engine_address,
        )
    }

    /// Names the package, checks the provider's settings and configures it.
    pub fn configure(&self, settings: &Value) -> Result<(), Failure> {
        let parameters = Some(Parameters::Args(Args {
            args: vec![Fixture::SOURCE.into(), "1.0.0".into()],
        }));
        self.call(self.client().parameterize(rpc::ParameterizeRequest { parameters }))?;
        let urn = "urn:pulumi:dev::test::pulumi:providers:fixture::default".into();
        let request = rpc::CheckRequest {
            urn,
            news: encode(settings),
            ..Default::default()
        };
        refuse(&self.call(self.client().check_config(request))?.failures)?;
        self.call(
            self.client()
                .configure(rpc::ConfigureRequest { args: encode(settings) }),
        )
        .map(drop)
    }

    /// Names a package as `pulumi package add` does, and returns its version.
    pub fn add_package(&self, args: &[&str]) -> Result<String, Failure> {
        let parameters = Some(Parameters::Args(Args {
            args: args.iter().map(|arg| arg.to_string()).collect(),
        }));
        self.call(self.client().parameterize(rpc::ParameterizeRequest { parameters }))
            .map(|reply| reply.version)
    }

    /// Names a package by its stored parameter, as a deployment does.
    pub fn open_package(&self, parameter: &Value) -> Result<(), Failure> {
        let stored = rpc::parameterize_request::Value {
            value: parameter.to_string().into(),
            ..Default::default()
        };
        let parameters = Some(Parameters::Value(stored));
        self.call(self.client().parameterize(rpc::ParameterizeRequest { parameters }))
            .map(drop)
    }

    /// The resource `name` of a type, such as `fixture:index/server:Server`.
    pub fn resource(&self, token: &str, name: &str) -> Resource<'_> {
        Resource {
            plugin: self,
            urn: format!("urn:pulumi:dev::test::{token}::{name}"),
        }
    }

    /// Calls a function, such as `fixture:index/getServer:getServer`.
    pub fn invoke(&self, token: &str, arguments: &Value) -> Result<Value, Failure> {
        let reply = self.call(self.client().invoke(rpc::InvokeRequest {
            tok: token.into(),
            args: encode(arguments),
            preview: false,
        }))?;
        refuse(&reply.failures).map(|()| from_struct(reply.r#return))
    }

    /// The providers that it can map for the converter `key`.
    pub fn mappings(&self, key: &str) -> Result<Vec<String>, Failure> {
        Ok(self
            .call(self.client().get_mappings(rpc::MappingsRequest { key: key.into() }))?
            .providers)
    }

    /// What the engine of a later run sends to a plugin that was started by hand.
    pub fn attach(&self) {
        self.call(self.client().attach(rpc::PluginAttach {
            address: self.engine_address.clone(),
        }))
        .unwrap();
    }

    /// What the engine sends on Ctrl-C, and before it ends a plugin.
    pub fn cancel(&self) -> Result<(), Failure> {
        self.call(self.client().cancel(rpc::Empty {})).map(drop)
    }

    /// The plugin's process.
    #[track_caller]
    pub fn process(&self) -> Process {
        Process::descendant(self.running.id()).unwrap_or_else(|| panic!("the plugin has ended: {}", self.logs()))
    }

    /// All that the plugin has logged to the engine, at any level, and printed.
    pub fn logs(&self) -> String {
        format!("{}{}", self.engine.0.lock().unwrap(), self.running.printed().concat())
    }

    pub(crate) fn client(&self) -> ResourceProviderClient<Channel> {
        ResourceProviderClient::new(self.channel.clone()).max_decoding_message_size(400 << 20)
    }

    pub(crate) fn call<T>(&self, call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T, Failure> {
        self.runtime
            .block_on(call)
            .map(Response::into_inner)
            .map_err(Failure::from)
    }
}

impl Deref for Plugin {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Resource<'_> {
    /// Returns the checked inputs.
    pub fn check(&self, inputs: &Value) -> Result<Value, Failure> {
        self.check_encoded(encode(inputs).into())
    }

    /// Checks inputs given as the bytes of a `Struct`, which may nest deeper than this process could.
    pub fn check_encoded(&self, news: Vec<u8>) -> Result<Value, Failure> {
        let request = rpc::CheckRequest {
            urn: self.urn.clone(),
            news: news.into(),
            ..Default::default()
        };
        let reply = self.plugin.call(self.plugin.client().check(request))?;
        refuse(&reply.failures).map(|()| from_struct(reply.inputs))
    }

    /// Checks and creates.
    pub fn create(&self, inputs: &Value) -> Result<Object, Failure> {
        self.create_unchecked(self.check(inputs)?)
    }

    /// Creates from inputs that no check has seen.
    pub fn create_unchecked(&self, inputs: Value) -> Result<Object, Failure> {
        let request = rpc::CreateRequest {
            urn: self.urn.clone(),
            properties: encode(&inputs),
            ..Default::default()
        };
        let reply = self.plugin.call(self.plugin.client().create(request))?;
        Ok(Object {
            id: reply.id,
            inputs,
            outputs: from_struct(reply.properties),
        })
    }

    /// Returns the property paths that differ, or `None` for no change.
    pub fn diff(&self, old: &Object, inputs: &Value) -> Result<Option<Vec<String>>, Failure> {
        let (id, urn, olds, old_inputs) = self.identify(old);
        let request = rpc::DiffRequest {
            id,
            urn,
            olds,
            old_inputs,
            news: encode(inputs),
            ..Default::default()
        };
        let reply = self.plugin.call(self.plugin.client().diff(request))?;
        Ok((reply.changes() != rpc::diff_response::Changes::DiffNone)
            .then(|| reply.detailed_diff.into_keys().collect()))
    }

    /// Updates to inputs that no check has seen.
    pub fn update(&self, old: &Object, inputs: &Value) -> Result<Object, Failure> {
        let (id, urn, olds, old_inputs) = self.identify(old);
        let request = rpc::UpdateRequest {
            id,
            urn,
            olds,
            old_inputs,
            news: encode(inputs),
            ..Default::default()
        };
        let reply = self.plugin.call(self.plugin.client().update(request))?;
        Ok(Object {
            id: old.id.clone(),
            inputs: inputs.clone(),
            outputs: from_struct(reply.properties),
        })
    }

    /// Refreshes.
    pub fn read(&self, old: &Object) -> Result<Object, Failure> {
        let (id, urn, properties, inputs) = self.identify(old);
        let request = rpc::ReadRequest {
            id,
            urn,
            properties,
            inputs,
            timeout: 0.0,
        };
        let reply = self.plugin.call(self.plugin.client().read(request))?;
        let inputs = if reply.inputs.is_some() {
            from_struct(reply.inputs)
        } else {
            old.inputs.clone()
        };
        Ok(Object {
            id: reply.id,
            inputs,
            outputs: from_struct(reply.properties),
        })
    }

    /// Deletes.
    pub fn delete(&self, old: &Object) -> Result<(), Failure> {
        let (id, urn, properties, old_inputs) = self.identify(old);
        let request = rpc::DeleteRequest {
            id,
            urn,
            properties,
            old_inputs,
            timeout: 0.0,
        };
        self.plugin.call(self.plugin.client().delete(request)).map(drop)
    }

    fn identify(&self, old: &Object) -> (String, String, Bytes, Bytes) {
        (
            old.id.clone(),
            self.urn.clone(),
            encode(&old.outputs),
            encode(&old.inputs),
        )
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        let details = rpc::RichStatus::decode(status.details()).unwrap().details;
        let partial = details
            .iter()
            .find(|detail| detail.type_url.ends_with("pulumirpc.ErrorResourceInitFailed"));
        let mut message = status.message().to_owned();
        let stored = partial.map(|detail| {
            let rpc::ErrorResourceInitFailed {
                id,
                properties,
                reasons,
                inputs,
            } = Message::decode(&detail.value[..]).unwrap();
            message.extend(reasons.iter().flat_map(|reason| ["\n", reason]));
            Box::new(Object {
                id,
                inputs: from_struct(inputs),
                outputs: from_struct(properties),
            })
        });
        Self {
            message,
            is_refusal: false,
            stored,
        }
    }
}

pub(crate) fn refuse(failures: &[rpc::CheckFailure]) -> Result<(), Failure> {
    let message: String = failures
        .iter()
        .map(|each| format!("{}: {}\n", each.property, each.reason))
        .collect();
    if failures.is_empty() {
        Ok(())
    } else {
        Err(Failure {
            message,
            is_refusal: true,
            stored: None,
        })
    }
}

/// The engine's side: it keeps what is logged.
#[derive(Default)]
struct Logs(Mutex<String>);

#[tonic::async_trait]
impl Engine for Logs {
    async fn log(self: Arc<Self>, request: Request<rpc::LogRequest>) -> Result<Response<rpc::Empty>, Status> {
        self.0.lock().unwrap().extend([&request.get_ref().message, "\n"]);
        Ok(Response::new(rpc::Empty {}))
    }
}

/// Wraps a value as a secret.
pub fn secret(value: impl Into<Value>) -> Value {
    json!({SIGNATURE: SECRET, "value": value.into()})
}

/// What of a value would be stored in the clear: each secret becomes `"[secret]"`.
pub fn plain(value: &Value) -> Value {
    match value {
        Value::Object(_) if value[SIGNATURE] == SECRET => json!("[secret]"),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), plain(member)))
            .collect(),
        Value::Array(items) => items.iter().map(plain).collect(),
        other => other.clone(),
    }
}

pub(crate) fn encode(object: &Value) -> Bytes {
    to_struct(object).encode_to_vec().into()
}

fn to_struct(object: &Value) -> Struct {
    let members = object.as_object().into_iter().flatten();
    Struct {
        fields: members.map(|(key, member)| (key.clone(), to_wire(member))).collect(),
    }
}

fn to_wire(value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(*flag),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap()),
        Value::String(text) => Kind::StringValue(text.clone()),
        Value::Array(items) => Kind::ListValue(ListValue {
            values: items.iter().map(to_wire).collect(),
        }),
        Value::Object(_) => match value["$number"].as_str() {
            Some(number) => Kind::NumberValue(number.parse().unwrap()),
            None => Kind::StructValue(to_struct(value)),
        },
    };
    prost_types::Value { kind: Some(kind) }
}

fn from_struct(object: Option<Struct>) -> Value {
    object
        .unwrap_or_default()
        .fields
        .into_iter()
        .map(|(key, member)| (key, from_wire(member)))
        .collect()
}

fn from_wire(value: prost_types::Value) -> Value {
    match value.kind {
        None | Some(Kind::NullValue(_)) => Value::Null,
        Some(Kind::BoolValue(flag)) => flag.into(),
        Some(Kind::NumberValue(number)) if !number.is_finite() => json!({"$number": number.to_string()}),
        Some(Kind::NumberValue(number)) if number == (number as i64) as f64 => (number as i64).into(),
        Some(Kind::NumberValue(number)) => number.into(),
        Some(Kind::StringValue(text)) => text.into(),
        Some(Kind::ListValue(list)) => list.values.into_iter().map(from_wire).collect(),
        Some(Kind::StructValue(object)) => from_struct(Some(object)),
    }
}
