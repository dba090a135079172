//! Learning which numbers are integers, by having the provider validate fractions. Core never asks this.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use causeway_proto::tfplugin as wire;
use tracing::debug;

use super::{Provider, running::Running};
use crate::{
    client::{CAPABILITIES, Codec, check_diagnostics},
    error::{Error, Result},
    schema::{Place, refused_place},
};

/// The most calls for one schema. The framework refuses only one fraction in each top-level block at a time.
const MAX_ROUNDS: usize = 200;

/// The most that the places asked about, times the schema's members, may come to. A provider's work on each grows with
/// the schema, and one of AWS's would take minutes. A limit of time would give each machine another SDK.
const MAX_WORK: usize = 200_000;

/// A schema whose config the provider can validate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Validated {
    /// The provider's own config.
    Settings,
    /// The resource type of this name.
    Resource(String),
    /// The data source of this name.
    DataSource(String),
    /// The ephemeral resource type of this name.
    Ephemeral(String),
    /// The action type of this name.
    Action(String),
}

/// For each schema, the dotted paths of the attributes whose numbers are integers.
pub type Integers = BTreeMap<Validated, Vec<String>>;

struct Questions<'a> {
    provider: &'a Running,
    schema: &'a Validated,
    codec: &'a Codec,
}

#[derive(Default)]
struct Answer {
    /// Indexes among the places that were asked about.
    refused: BTreeSet<usize>,
    /// Whether some attributes exclude each other. SDKv2 looks no further at those.
    has_conflict: bool,
}

impl Provider {
    /// The dotted paths of the attributes of `schema` whose numbers the provider takes only as integers, as far as it
    /// tells. This only validates, so the provider need not be configured.
    ///
    /// The configs are not such as core would send, and could crash a provider. So use one that has no other work.
    pub async fn integers(&self, schema: &Validated) -> Result<Vec<String>> {
        let decoded = match schema {
            Validated::Settings => None,
            Validated::Resource(name) => Some(self.resource(name)?.codec),
            Validated::DataSource(name) => Some(self.data_source(name)?.codec),
            Validated::Ephemeral(name) => Some(self.ephemeral(name)?.codec),
            Validated::Action(name) => Some(self.action(name)?.codec),
        };
        let questions = Questions {
            provider: &self.0,
            schema,
            codec: decoded.as_ref().unwrap_or(&self.0.config),
        };
        let started = Instant::now();
        let block = &questions.codec.schema.block;
        let places = affordable(block.number_places(), block.count_members());
        let found = questions.find_integers(&places).await?;
        debug!(?schema, asked = places.len(), found = found.len(), duration = ?started.elapsed(), "learnt integers");
        let mut paths: Vec<_> = found.iter().map(|place| place.names.join(".")).collect();
        paths.sort();
        Ok(paths)
    }

    /// What [`Provider::cache_integers`] has left in the schema cache for this binary.
    pub fn cached_integers(&self) -> Integers {
        let cached = self.0.cache_key.as_ref().and_then(|key| key.integers().open());
        let decoded = cached.and_then(|(_, bytes)| rmp_serde::from_slice(&bytes).ok());
        decoded.unwrap_or_default()
    }

    /// Keeps `integers` in the schema cache, if there is one that can be written.
    pub fn cache_integers(&self, integers: &Integers) {
        let (Some(key), Ok(bytes)) = (&self.0.cache_key, rmp_serde::to_vec_named(integers)) else {
            return;
        };
        key.integers().write(&bytes);
    }
}

/// As many whole levels of the `places` as [`MAX_WORK`] allows, and always the top one.
fn affordable(mut places: Vec<Place>, members: usize) -> Vec<Place> {
    places.sort_by_key(|place| place.names.len());
    let most = MAX_WORK / members.max(1);
    if let Some(first_left_out) = places.get(most) {
        let depth = first_left_out.names.len().max(2);
        places.retain(|place| place.names.len() < depth);
    }
    places
}

impl Questions<'_> {
    async fn find_integers<'a>(&self, places: &'a [Place]) -> Result<Vec<&'a Place>> {
        let mut open: Vec<_> = places.iter().collect();
        let mut found: Vec<&Place> = Vec::new();
        for round in 1..=MAX_ROUNDS {
            if open.is_empty() {
                break;
            }
            let answer = self.ask(&open).await?;
            let refused: Vec<_> = answer.refused.iter().map(|index| open[*index]).collect();
            if refused.is_empty() {
                if answer.has_conflict {
                    found.extend(self.one_by_one(&open).await?);
                }
                break;
            }
            found.extend(&refused);
            if round == MAX_ROUNDS {
                // The framework picks a block's refusal at random, and every machine must get the same SDK.
                found.retain(|place| refused.iter().all(|last| last.names[0] != place.names[0]));
            }
            let unanswered = open
                .iter()
                .enumerate()
                .filter(|(index, _)| !answer.refused.contains(index));
            open = unanswered.map(|(_, place)| *place).collect();
        }
        Ok(found)
    }

    async fn one_by_one<'a>(&self, places: &[&'a Place]) -> Result<Vec<&'a Place>> {
        let mut found = Vec::new();
        for place in places.iter().filter(|place| place.is_input).take(MAX_ROUNDS) {
            if !self.ask(&[place]).await?.refused.is_empty() {
                found.push(*place);
            }
        }
        Ok(found)
    }

    async fn ask(&self, places: &[&Place]) -> Result<Answer> {
        let config = self.codec.encode(&self.codec.schema.block.with_fractions(places))?;
        let Err(refusal) = check_diagnostics(self.validate(config).await?, &mut Vec::new()) else {
            return Ok(Answer::default());
        };
        let Error::Diagnostics(errors) = &refusal else {
            return Err(refusal);
        };
        let refused = errors.iter().filter_map(refused_place);
        Ok(Answer {
            refused: refused.filter(|index| *index < places.len()).collect(),
            has_conflict: refusal.is_attribute_conflict(),
        })
    }

    async fn validate(&self, config: Option<wire::DynamicValue>) -> Result<Vec<wire::Diagnostic>> {
        let plugin = &self.provider.plugin;
        Ok(match self.schema.clone() {
            Validated::Settings => {
                let request = wire::ValidateProviderRequest { config };
                plugin.validate_provider_config(request).await?.diagnostics
            }
            Validated::Resource(type_name) => {
                let request = wire::ValidateResourceRequest {
                    type_name,
                    config,
                    client_capabilities: CAPABILITIES,
                };
                plugin.validate_resource_config(request).await?.diagnostics
            }
            Validated::DataSource(type_name) => {
                let request = wire::ValidateDataSourceRequest { type_name, config };
                plugin.validate_data_resource_config(request).await?.diagnostics
            }
            Validated::Ephemeral(type_name) => {
                let request = wire::ValidateDataSourceRequest { type_name, config };
                plugin.validate_ephemeral_resource_config(request).await?.diagnostics
            }
            Validated::Action(action_type) => {
                let request = wire::ValidateActionRequest { action_type, config };
                plugin.validate_action_config(request).await?.diagnostics
            }
        })
    }
}

#[test]
fn a_huge_schema_is_asked_about_down_to_some_level() {
    for (by_level, members, asked) in [
        ([5, 100, 200], 600, 305),
        ([5, 10, 500], 10_000, 15),
        ([50, 10, 5], 10_000, 50),
    ] {
        let level = |(depth, count): (usize, usize)| {
            let names = vec![String::new(); depth + 1];
            vec![Place { names, is_input: true }; count]
        };
        let places = by_level.into_iter().enumerate().rev().flat_map(level).collect();
        assert_eq!(affordable(places, members).len(), asked);
    }
}
