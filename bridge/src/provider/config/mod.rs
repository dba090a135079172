//! The provider's own settings: CheckConfig, DiffConfig and Configure.

mod python;

use std::{collections::BTreeSet, mem::take};

use causeway_proto::pulumi::{self as wire, diff_response::Changes};
use causeway_shim::Value;
use tonic::Status;

use self::python::Respeller;
use super::{bridged::Bridged, report::Report};
use crate::{
    convert::{Digits, members, show, to_config},
    error::{Error, Result},
    info::ProviderInfo,
    mapping::{Field, Shape},
    property::Property,
    secrets::{clear_settings, mark_sensitive},
    variable,
};

/// What the engine keeps among a provider's inputs for itself.
const ENGINE_KEYS: [&str; 2] = ["version", "pluginDownloadURL"];

pub(super) async fn check(bridged: &Bridged, request: wire::CheckRequest) -> Result<wire::CheckResponse, Status> {
    let mut report = bridged.report(&request.urn, bridged.config_shape.clone());
    let checked = async {
        let mut inputs = Property::decode(request.news);
        let shape = &bridged.config_shape;
        let result = validate(bridged, &inputs, &mut report).await;
        let given = settings(&inputs, shape);
        if let Property::Object(members) = &mut inputs {
            for (key, input) in members {
                if python::field(shape, key).is_some_and(|field| holds_secret(field, given.get(&field.property))) {
                    *input = take(input).secret();
                }
            }
        }
        Ok(wire::CheckResponse {
            failures: report.failures(result)?,
            inputs: inputs.to_struct(),
        })
    };
    let result = checked.await;
    report.finish(result).await
}

async fn validate(bridged: &Bridged, inputs: &Property, report: &mut Report) -> Result<()> {
    let settings = receive(bridged, inputs, report)?;
    let config = config(bridged, &settings)?;
    // Here the engine does not say which settings are secret, so the provider may quote none.
    report.secrets.suspect_settings(&settings, &bridged.config_shape);
    // Configure validates again, and shows the warnings.
    Ok(bridged.provider.validate(config, &mut Vec::new()).await?)
}

/// Any change counts, or the engine would configure with the old settings. None replaces, or all resources would be.
pub(super) fn diff(request: wire::DiffRequest) -> wire::DiffResponse {
    let old = Property::decode(request.old_inputs);
    let new = Property::decode(request.news);
    let keys: BTreeSet<_> = old.members().chain(new.members()).map(|(key, _)| key).collect();
    let differs = |key: &&str| !key.starts_with("__") && old.get(key).fingerprint() != new.get(key).fingerprint();
    let diffs: Vec<_> = keys.into_iter().filter(differs).map(String::from).collect();
    let changes = if diffs.is_empty() {
        Changes::DiffNone
    } else {
        Changes::DiffSome
    };
    wire::DiffResponse {
        changes: changes.into(),
        diffs,
        ..Default::default()
    }
}

pub(super) async fn configure(
    bridged: &Bridged,
    request: wire::ConfigureRequest,
) -> Result<wire::ConfigureResponse, Status> {
    let mut report = bridged.report("", bridged.config_shape.clone());
    let configured = async {
        let settings = receive(bridged, &Property::decode(request.args), &mut report)?;
        clear_settings();
        let config = config(bridged, &settings)?;
        // A provider that the engine loads from state has had no CheckConfig.
        bridged.provider.validate(config.clone(), &mut report.warnings).await?;
        bridged.provider.configure(config.clone(), &mut report.warnings).await?;
        _ = bridged.config.set((config, report.secrets.clone()));
        Ok(wire::ConfigureResponse {
            accept_secrets: true,
            supports_preview: true,
            supports_autonaming_configuration: true,
        })
    };
    let result = configured.await;
    report.finish(result).await
}

/// The provider's one method. It gives the settings under their Terraform names, each as a secret.
pub(super) fn terraform_config(bridged: &Bridged, token: &str) -> Result<wire::CallResponse, Status> {
    if token != format!("pulumi:providers:{}/terraformConfig", bridged.info.name()) {
        return Err(Status::unimplemented(format!("the package has no method `{token}`")));
    }
    let (config, _) = bridged
        .config
        .get()
        .ok_or(Status::failed_precondition("the provider is not configured"))?;
    let set = members(config).filter(|(_, value)| !value.is_null());
    let result = set
        .map(|(name, value)| (name, show(value, &Shape::Dynamic).secret()))
        .collect();
    Ok(wire::CallResponse {
        r#return: Property::from_iter([("result", result)]).to_struct(),
    })
}

fn config(bridged: &Bridged, settings: &Property) -> Result<Value> {
    Ok(bridged
        .provider
        .schema()
        .block
        .coerce(to_config(settings, &bridged.config_shape, None, &Digits::default())?)?)
}

/// All that the provider is to be given, whose secrets `report` learns.
fn receive(bridged: &Bridged, inputs: &Property, report: &mut Report) -> Result<Property> {
    let (shape, mut respeller) = (&bridged.config_shape, Respeller::default());
    let given = respeller.respell(&decoded(inputs, shape), shape);
    let settings = with_environment(bridged, given);
    report.learn(&settings);
    if respeller.faults.is_empty() {
        Ok(settings)
    } else {
        Err(Error::Ours(respeller.faults))
    }
}

/// The user's settings, under their Pulumi names.
pub(super) fn settings(inputs: &Property, shape: &Shape) -> Property {
    Respeller::default().respell(&decoded(inputs, shape), shape)
}

/// Stack config and some SDKs send all but strings as JSON text.
fn decoded(inputs: &Property, shape: &Shape) -> Property {
    let decode = |key: &str, input: &Property| {
        let decoded = match (&python::field(shape, key)?.shape, input.as_str()?) {
            (Shape::String, _) | (Shape::Dynamic, "") => return None,
            // Python sends `null` for an output of None, and an unset variable often becomes empty text.
            (_, "null" | "") => Property::Null,
            // A number is converted from its text later, with all its digits.
            (Shape::Number | Shape::Exact, _) => return None,
            (Shape::Bool, text) => text.to_lowercase().as_str().into(),
            (_, text) => Property::from(serde_json::from_str::<serde_json::Value>(text).ok()?),
        };
        Some(if input.is_secret() { decoded.secret() } else { decoded })
    };
    let own = inputs.members().filter(|(key, _)| !ENGINE_KEYS.contains(key));
    own.map(|(key, input)| (key, decode(key, input).unwrap_or_else(|| input.clone())))
        .collect()
}

/// A provider inherits the variables that the manifest takes settings from, before its schema says which are sensitive.
pub(super) fn suspect_environment(info: &ProviderInfo, report: &mut Report) {
    let names = info.manifest.config.values().flat_map(|rule| &rule.env);
    let values = names
        .filter_map(|name| variable(name))
        .map(|value| value.as_str().into());
    report
        .secrets
        .suspect_settings(&Property::Array(values.collect()), &Shape::Dynamic);
}

/// Fills in the settings that the manifest takes from the environment. They never join the inputs, which are stored.
fn with_environment(bridged: &Bridged, mut given: Property) -> Property {
    let shape = &bridged.config_shape;
    let defaults = bridged.info.manifest.config.iter().filter_map(|(name, rule)| {
        let field = shape
            .by_name(name)
            .filter(|field| given.get(&field.property).is_null())?;
        Some((
            &field.property,
            Property::from(rule.env.iter().find_map(|name| variable(name))?.as_str()),
        ))
    });
    for (key, default) in settings(&defaults.collect(), shape).members() {
        given.set(key, default.clone());
    }
    given
}

/// Whether a setting has anything secret or sensitive in it. As JSON text, it can only be secret as a whole.
fn holds_secret(field: &Field, setting: &Property) -> bool {
    let mut marked = setting.clone();
    mark_sensitive(&mut marked, &field.shape);
    !setting.is_null() && (field.is_secret() || marked.any(&Property::is_secret))
}
