//! A package's provider as the `causeway` command runs it: in this process, with no engine, and on the plugin's paths.

use std::{
    collections::HashMap,
    io::Write,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Error, Result, anyhow, ensure};
use causeway_proto::pulumi::{self as wire, log_request::Severity};
use causeway_shim::Value;
use prost::{Message, bytes::Bytes};
use prost_types::Struct;

use super::{bridged::Bridged, config, engine::Engine, find::Wanted, lock, operation::Operation, report::Report};
use crate::{
    VERSION, error, info::ProviderInfo, mapping::Shape, moving::deployment::resources, names::Names,
    property::Property, secrets::remember,
};

/// Clones share one provider.
#[derive(Clone)]
pub(crate) struct Direct {
    pub(super) bridged: Arc<Bridged>,
    /// By URN, the messages that the engine would have shown beside a resource.
    notes: Arc<Mutex<HashMap<String, Vec<String>>>>,
}

impl Direct {
    /// Keeps the secrets of a stack's revealed `state` and of its `config` out of all that providers say from now on.
    pub(crate) fn remember_stack(state: &Value, config: &Property) {
        remember(config);
        for resource in resources(state) {
            remember(&resource.properties("inputs"));
            remember(&resource.properties("outputs"));
        }
    }

    /// Starts the provider, downloaded if need be, and ends it after `work`. Needs [`runtime`](super::runtime).
    /// Messages that concern no resource go to standard error.
    pub(crate) async fn with<T>(info: &ProviderInfo, work: impl AsyncFnOnce(&Direct) -> Result<T>) -> Result<T> {
        let notes = Arc::<Mutex<HashMap<_, Vec<_>>>>::default();
        let heard = notes.clone();
        let engine = Arc::new(Engine::heard_by(move |severity, urn, text| match (urn, severity) {
            ("", Severity::Info) => _ = writeln!(std::io::stderr(), "{text}"),
            ("", _) => _ = writeln!(std::io::stderr(), "warning: {text}"),
            _ => lock(&heard).entry(urn.to_owned()).or_default().push(text),
        }));
        let (name, version) = (info.name(), info.version());
        let mut report = Report::new(engine.clone(), "", Shape::Dynamic);
        let started = Bridged::open(Wanted::Known(Box::new(info.clone())), &engine, &mut report).await;
        let started = report.finish(started).await.map_err(failure);
        let bridged = started.with_context(|| format!("cannot run {name} {version}"))?;
        let direct = Direct {
            bridged: Arc::new(bridged),
            notes,
        };
        let result = work(&direct).await;
        direct.bridged.provider.shut_down().await;
        result
    }

    /// Checks the settings and configures the provider, as the engine does. Returns what that would store.
    pub(crate) async fn configure(&self, settings: &Property) -> Result<Property> {
        let request = wire::CheckRequest {
            news: encode(settings.to_struct()),
            ..Default::default()
        };
        let checked = accepted(config::check(&self.bridged, request).await.map_err(failure)?)?;
        config::configure(&self.bridged, wire::ConfigureRequest { args: checked.clone() })
            .await
            .map_err(failure)?;
        Ok(Property::decode(checked))
    }

    /// Settings in the types that the package schema gives them. A stack's config has them all as text.
    pub(crate) fn typed(&self, inputs: &Property) -> Property {
        let shape = &self.bridged.config_shape;
        let typed = |(key, setting): (&str, &Property)| {
            let typed = match (shape.member(key), setting.as_str()) {
                (Shape::Number, Some(text)) => text.parse().ok().map(Property::Number),
                (Shape::Bool, Some(text)) => Some(Property::Bool(["true", "1"].contains(&text))),
                _ => None,
            };
            let typed = typed.unwrap_or_else(|| setting.clone());
            (key.to_owned(), if setting.is_secret() { typed.secret() } else { typed })
        };
        config::settings(inputs, shape).members().map(typed).collect()
    }

    pub(crate) fn has_settings(&self) -> bool {
        !self.bridged.config_shape.fields().is_empty()
    }

    /// By Terraform type, the token of each resource.
    pub(crate) fn tokens(&self) -> HashMap<&str, &str> {
        self.bridged
            .tokens
            .resources
            .iter()
            .map(|(token, name)| (name.as_str(), token.as_str()))
            .collect()
    }

    /// The package schema's JSON.
    pub(crate) fn schema(&self) -> Result<String> {
        self.bridged
            .package_schema(("causeway", VERSION))
            .map_err(|error| self.explain(error))
    }

    pub(crate) fn names(&self) -> Result<Names> {
        self.bridged.names().map_err(|error| self.explain(error))
    }

    fn explain(&self, error: error::Error) -> Error {
        anyhow!(self.bridged.report("", Shape::Dynamic).lines(error).join("\n"))
    }

    /// What there has been to say of a resource since the last call.
    pub(crate) fn take_notes(&self, urn: &str) -> Vec<String> {
        lock(&self.notes).remove(urn).unwrap_or_default()
    }

    pub(super) fn begin(&self, urn: &str) -> Result<Operation> {
        Operation::begin(self.bridged.clone(), urn).map_err(failure)
    }
}

/// A reply's error, whose text has been rid of secrets.
pub(super) fn failure(status: tonic::Status) -> Error {
    anyhow!("{}", status.message())
}

/// Properties as a request carries them.
pub(super) fn encode(properties: Option<Struct>) -> Bytes {
    properties.unwrap_or_default().encode_to_vec().into()
}

/// The inputs of a check that found no fault.
pub(super) fn accepted(checked: wire::CheckResponse) -> Result<Bytes> {
    let reasons: Vec<_> = checked.failures.into_iter().map(|failure| failure.reason).collect();
    ensure!(reasons.is_empty(), "{}", reasons.join("\n"));
    Ok(encode(checked.inputs))
}
