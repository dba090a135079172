//! The provider's own settings: CheckConfig, DiffConfig and Configure.

use std::{collections::BTreeSet, mem::take, sync::atomic::Ordering};

use causeway_shim::Value;

use super::check::Checked;
use crate::{
    error::{Error, Failure, Result},
    go_bridge::defaults,
    host::variable,
    pulumi::{Property, Urn},
    secrets::{clear_settings, mark_sensitive},
    session::{Configuration, Report, RunningPackage, Session},
    shape::{Field, Shape},
    state::{SettingHashes, SettingRole},
    steps::hooks,
    values::{
        Digits, GivenSettings, is_long, members, read_settings, setting_named, to_config, to_outputs, typed_settings,
    },
};

/// Validates the settings, and makes those secret that are or hold something sensitive.
pub(crate) async fn check_config(session: &Session, urn: &Urn, mut inputs: Property) -> Result<Checked, Failure> {
    let shape = &session.package.config_shape;
    let mut report = session.report(urn, shape.clone());
    let validated = validate(&session.package, &inputs, &mut report).await;
    mark_secret_settings(&mut inputs, shape);
    let checked = report
        .check_failures(validated)
        .map(|failures| Checked { inputs, failures });
    report.finish(checked).await
}

/// Makes those settings secret that are or hold something sensitive.
pub(crate) fn mark_secret_settings(inputs: &mut Property, shape: &Shape) {
    let given = read_settings(inputs, shape).values;
    if let Property::Object(members) = inputs {
        for (key, input) in members {
            if setting_named(shape, key).is_some_and(|field| holds_secret(field, given.get(&field.property))) {
                *input = take(input).secret();
            }
        }
    }
}

async fn validate(package: &RunningPackage, inputs: &Property, report: &mut Report) -> Result<()> {
    let settings = receive(package, inputs, report)?;
    let config = to_provider_config(package, &settings)?;
    // Here the engine does not say which settings are secret, so the provider may quote none.
    report.secrets.suspect_settings(&settings, &package.config_shape);
    hooks::check_settings(package, &config, report)?;
    // Configure validates again, and shows the warnings.
    Ok(package.provider.validate(config, &mut Vec::new()).await?)
}

/// The keys of the settings that differ. Any change counts, or the engine would configure with the old settings. None
/// replaces the provider, or all its resources would be replaced.
///
/// The engine asks the new provider instance, so its `session` notes a change that objects could notice.
pub(crate) fn diff_config(session: Option<&Session>, old: &Property, new: &Property) -> Vec<String> {
    if let Some(session) = session {
        let shape = &session.package.config_shape;
        let [old, new] = [old, new].map(|inputs| SettingHashes::of_inputs(&read_settings(inputs, shape).values, shape));
        if old
            .differences(&new)
            .values()
            .any(|role| *role != SettingRole::Credential)
        {
            session.has_new_settings.store(true, Ordering::SeqCst);
        }
    }
    let keys: BTreeSet<_> = old.members().chain(new.members()).map(|(key, _)| key).collect();
    // An import stores the number 3, and an SDK sends it as the text `3.0`.
    let shape = session.map_or(&Shape::Dynamic, |session| &session.package.config_shape);
    let [old_typed, new_typed] = [old, new].map(|inputs| typed_settings(inputs, shape));
    let is_respelt = |key: &str| {
        let (old, new) = (old_typed.get(key), new_typed.get(key));
        let may_be_rounded = new.any(&|part| matches!(part, Property::Number(number) if is_long(*number)));
        shape.by_property(key).is_some() && !new.is_null() && old.fingerprint() == new.fingerprint() && !may_be_rounded
    };
    let differs = |key: &&str| {
        !key.starts_with("__") && old.get(key).fingerprint() != new.get(key).fingerprint() && !is_respelt(key)
    };
    keys.into_iter().filter(differs).map(String::from).collect()
}

pub(crate) async fn configure(session: &Session, inputs: &Property) -> Result<(), Failure> {
    let package = &session.package;
    let mut report = session.report(&Urn::default(), package.config_shape.clone());
    let configured = async {
        let settings = receive(package, inputs, &mut report)?;
        clear_settings();
        let config = to_provider_config(package, &settings)?;
        // A provider that the engine loads from state has had no CheckConfig.
        hooks::check_settings(package, &config, &report)?;
        package.provider.validate(config.clone(), &mut report.warnings).await?;
        package.provider.configure(config.clone(), &mut report.warnings).await?;
        let hashes = SettingHashes::of_config(&config, &package.config_shape);
        _ = session.configuration.set(Configuration {
            config,
            secrets: report.secrets.clone(),
            fingerprint: hashes.fingerprint(),
            hashes,
        });
        Ok(())
    };
    let result = configured.await;
    report.finish(result).await
}

/// The provider's one method. Once it is configured, it gives the settings under their Terraform names, each as a secret.
pub(crate) fn terraform_config(session: &Session) -> Option<Property> {
    let set = members(&session.configuration.get()?.config).filter(|(_, value)| !value.is_null());
    let result = set
        .map(|(name, value)| (name, to_outputs(value, &Shape::Dynamic).secret()))
        .collect();
    Some(Property::from_iter([("result", result)]))
}

fn to_provider_config(package: &RunningPackage, settings: &Property) -> Result<Value> {
    let config = to_config(settings, &package.config_shape, None, &Digits::default())?;
    Ok(package.provider.schema().block.coerce(config)?)
}

/// All that the provider is to be given, whose secrets are registered in `report`.
fn receive(package: &RunningPackage, inputs: &Property, report: &mut Report) -> Result<Property> {
    let GivenSettings { values, faults } = read_settings(inputs, &package.config_shape);
    let mut settings = with_environment(package, values);
    defaults::fill_in(&mut settings, &package.config_shape);
    report.register(&settings);
    if faults.is_empty() {
        Ok(settings)
    } else {
        Err(Error::Ours(faults))
    }
}

/// Fills in the settings that the manifest takes from the environment. They never join the inputs, which are stored.
fn with_environment(package: &RunningPackage, mut given: Property) -> Property {
    let shape = &package.config_shape;
    let found = package.spec.manifest.config.iter().filter_map(|(name, rule)| {
        let field = shape
            .by_name(name)
            .filter(|field| given.get(&field.property).is_null())?;
        Some((
            &field.property,
            Property::from(rule.env.iter().find_map(|name| variable(name))?.as_str()),
        ))
    });
    for (key, setting) in read_settings(&found.collect(), shape).values.members() {
        given.set(key, setting.clone());
    }
    given
}

/// Whether a setting has anything secret or sensitive in it. As JSON text, it can only be secret as a whole.
fn holds_secret(field: &Field, setting: &Property) -> bool {
    let mut marked = setting.clone();
    mark_sensitive(&mut marked, &field.shape);
    !setting.is_null() && (field.is_secret() || marked.any(&Property::is_secret))
}
