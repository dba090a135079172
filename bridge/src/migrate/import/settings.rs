//! A provider's settings, which no state holds. They come from the stack's config, and else from the configuration.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, bail, ensure};
use causeway_shim::statefile::ProviderConfig;
use uuid::Uuid;

use super::{converted::ImportedProvider, outcomes::PLACES};
use crate::{
    host::{Sdk, say},
    migrate::{
        configuration::Arguments,
        stack::{RevealedStack, check_and_configure},
    },
    pulumi::{Property, StackResource, Urn},
    secrets::{hide_in_messages, mark_sensitive},
    session::Session,
    shape::{Field, Shape},
    values::{json_text, literal, read_settings, to_inputs, typed_settings},
};

/// Words of settings that are secret, whether or not their schema says so.
const SECRET_WORDS: [&str; 5] = ["credentials", "key", "password", "secret", "token"];

/// One provider configuration, and where its settings may be found.
pub(crate) struct WantedProvider<'a> {
    pub(crate) urn: Urn,
    pub(crate) sdk: &'a Sdk,
    pub(crate) config: &'a ProviderConfig,
    pub(crate) block: Option<&'a Arguments>,
    pub(crate) has_configuration: bool,
    pub(crate) stack: &'a RevealedStack,
    /// Whether it may take from the environment what neither the stack nor the configuration tells.
    pub(crate) allows_no_settings: bool,
}

impl WantedProvider<'_> {
    pub(crate) async fn configure(&self, session: &Session) -> Result<ImportedProvider> {
        let (name, shape, is_default) = (
            self.config.name(),
            &session.package.config_shape,
            self.config.is_default(),
        );
        let existing = existing_provider(self.stack, &self.urn);
        let mut settings = match (self.in_stack_config(), existing) {
            (given, Some(existing)) if !given.has_members() => existing.settings(),
            (given, _) => given,
        };
        let written = self.written_settings(&read_settings(&settings, shape).values, shape)?;
        hide_in_messages(&written);
        written
            .members()
            .for_each(|(key, setting)| settings.set(key, setting.clone()));

        let remedy = format!(
            "a state holds no settings, so give each with `pulumi config set {}:NAME VALUE`",
            self.namespace()
        );
        // A default provider with no block had none under Terraform either.
        let is_known = self.block.is_some() || (is_default && self.has_configuration);
        if !settings.has_members() && !is_known && !shape.fields().is_empty() {
            let lack = format!("the provider {name} has no settings but the environment's; {remedy}");
            // In another region or account it would take its objects for gone, or delete their namesakes.
            ensure!(
                is_default || self.allows_no_settings,
                "{lack}, or give --allow-no-settings"
            );
            say(&format!("warning: {lack}"));
        }
        let inputs = check_and_configure(session, &settings).await;
        let inputs = inputs.with_context(|| format!("cannot configure the provider {name} ({remedy})"))?;

        let typed = typed_settings(&inputs, shape);
        let new_config = written
            .members()
            .filter(|_| is_default)
            .map(|(key, _)| (key, inputs.get(key).clone()));
        Ok(ImportedProvider {
            urn: self.urn.clone(),
            id: provider_id(existing),
            sdk: Some(self.sdk.clone()),
            is_default,
            outdated: existing.map_or(Vec::new(), |it| {
                differences(&typed_settings(&it.settings(), shape), &typed)
            }),
            new_config: new_config.collect(),
            shape: shape.clone(),
            inputs: if is_default { inputs } else { typed },
        })
    }

    /// What comes before the colon in the keys of its settings.
    fn namespace(&self) -> String {
        if self.config.is_default() {
            self.sdk.spec.name().to_owned()
        } else {
            self.config.name()
        }
    }

    /// With `--path`, Pulumi splits a key such as `aws.west:region` at its dots, and stores an object `aws`.
    fn in_stack_config(&self) -> Property {
        let namespace = self.namespace();
        let given = self.stack.config.get(&namespace).members();
        let mut settings: Property = given.map(|(key, setting)| (key, setting.clone())).collect();
        let Some((first, rest)) = namespace.split_once('.') else {
            return settings;
        };
        let stored = self.stack.config.get(self.urn.project()).get(first);
        let object = serde_json::from_str::<serde_json::Value>(stored.as_str().unwrap_or_default());
        let object = Property::from(object.unwrap_or_default());
        let (within, last) = rest.rsplit_once('.').unwrap_or(("", rest));
        let owner = within.split_terminator('.').fold(&object, |owner, key| owner.get(key));
        for (key, setting) in owner.members() {
            if let Some(name) = key.strip_prefix(last).and_then(|rest| rest.strip_prefix(':')) {
                settings.set(name, as_text(setting, stored.is_secret()));
            }
        }
        settings
    }

    /// The literal settings of its `provider` block that are not `given`, as text.
    fn written_settings(&self, given: &Property, shape: &Shape) -> Result<Property> {
        let (mut written, mut lacking) = (Property::empty_object(), Vec::new());
        let Some(block) = self.block else { return Ok(written) };
        let names = block.names().filter(|name| !["alias", "version"].contains(name));
        for field in names.filter_map(|name| shape.by_name(name)) {
            let (key, place) = (
                format!("{}:{}", self.namespace(), field.property),
                block.place_of(&field.name),
            );
            let constant = block.trace.member(&field.name).constant(&field.shape);
            match (
                constant.map(|value| to_inputs(&value, &field.shape)),
                given.get(&field.property),
            ) {
                (Some(Property::Null), _) => {}
                (Some(setting), Property::Null) => {
                    written.set(&field.property, as_text(&setting, is_secret(field, &setting)))
                }
                (None, Property::Null) => lacking.push(format!("{place}: pulumi config set {key} VALUE")),
                (Some(Property::String(own)), other)
                    if PLACES.contains(&field.property.as_str()) && other.as_str() != Some(&own) =>
                {
                    bail!(
                        "{place}: the stack's config has another `{key}`, with which the provider would not find these \
                     objects; correct it, or give --no-config"
                    )
                }
                _ => {}
            }
        }
        ensure!(
            lacking.is_empty() || self.allows_no_settings,
            "the configuration works out settings of the provider {} that are not in the stack's config. Set each, \
             with --secret for a secret, or give --allow-no-settings if the environment has them:\n{}",
            self.config.name(),
            lacking.join("\n")
        );
        Ok(written)
    }
}

pub(crate) fn existing_provider<'a>(stack: &'a RevealedStack, urn: &Urn) -> Option<&'a StackResource> {
    stack
        .state
        .resources()
        .iter()
        .find(|resource| resource.urn == *urn && !resource.delete)
}

pub(crate) fn provider_id(existing: Option<&StackResource>) -> String {
    existing.map_or_else(|| Uuid::new_v4().to_string(), |existing| existing.id.clone())
}

/// A setting as the stack's config gives it.
fn as_text(setting: &Property, is_secret: bool) -> Property {
    let text = Property::from(
        setting
            .as_str()
            .map_or_else(|| json_text(&literal(setting)), String::from)
            .as_str(),
    );
    if is_secret { text.secret() } else { text }
}

fn is_secret(field: &Field, setting: &Property) -> bool {
    let mut marked = setting.clone();
    mark_sensitive(&mut marked, &field.shape);
    let has_secret_word = field.name.split('_').any(|word| SECRET_WORDS.contains(&word));
    field.is_secret() || marked.any(&Property::is_secret) || (has_secret_word && setting.as_str().is_some())
}

/// Secrets are left aside, since short-lived credentials differ in every run.
fn differences(old: &Property, new: &Property) -> Vec<String> {
    let differs = |key: &&str| !old.get(key).is_secret() && !new.get(key).is_secret() && old.get(key) != new.get(key);
    let keys: BTreeSet<_> = old.members().chain(new.members()).map(|(key, _)| key).collect();
    keys.into_iter().filter(differs).map(String::from).collect()
}
