//! A running provider as a Pulumi package. Nothing is mapped for a type until the run touches it.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use causeway_shim::{Address, Integers, Listing, Provider, Resource, Validated, Value};
use parking_lot::Mutex;

use super::{action::MappedAction, invocable::Invocable};
use crate::{
    error::{Error, Result},
    footprint::FootprintType,
    go_bridge::{Owner, PropertyNames, short_name},
    host::resolve_path,
    model::{Rules, Tokens, TypeName, audit, mapping},
    pulumi::Property,
    shape::Shape,
    spec::{Category, PackageSpec, Source, manifest},
    state::{CurrentType, EarlierType, PriorTypes, record},
    text::suggestion,
};

pub(crate) struct RunningPackage {
    pub(crate) spec: PackageSpec,
    /// Whether the package is being added, and not run from its stored parameter.
    pub(crate) is_added: bool,
    pub(crate) provider: Provider,
    /// Where the provider runs, unless that is where we do.
    pub(crate) working_dir: Option<PathBuf>,
    pub(crate) config_shape: Shape,
    pub(crate) tokens: Tokens,
    /// What the provider has said of its numbers. Only a description of the package asks.
    pub(super) integers: OnceLock<Integers>,
    /// The tokens that the package would have with no type left out.
    all_tokens: OnceLock<Tokens>,
    /// By token, the Terraform type of stored resources that the package has no such token for.
    stored_types: Mutex<HashMap<String, String>>,
    /// By Terraform name.
    mapped: Mutex<HashMap<String, Arc<ResourceType>>>,
    /// The answers of [`RunningPackage::type_with`] so far.
    types_by_properties: Mutex<HashMap<PropertyNames, Option<String>>>,
}

pub(crate) struct ResourceType {
    pub(crate) resource: Resource,
    pub(crate) shape: Shape,
    pub(crate) rules: manifest::Type,
    /// What the provider has filled in for the first imported object. It spares each later one a plan.
    pub(crate) defaults: tokio::sync::OnceCell<Value>,
    priors: PriorTypes,
    /// Its package's [folder](RunningPackage::folder).
    folder: PathBuf,
}

/// The query that lists a resource type.
pub(crate) struct Query {
    pub(crate) listing: Listing,
    pub(crate) shape: Shape,
}

impl ResourceType {
    /// Its Terraform name.
    pub(crate) fn name(&self) -> &str {
        self.resource.name()
    }

    pub(crate) fn for_footprint(&self) -> FootprintType<'_> {
        let identity = self.resource.identity_schema();
        FootprintType {
            type_name: self.name(),
            shape: &self.shape,
            identity,
            folder: &self.folder,
            resolve_path,
        }
    }

    pub(crate) fn for_record(&self) -> CurrentType<'_> {
        let version = self.resource.schema().version;
        CurrentType {
            type_name: self.name(),
            version,
            shape: &self.shape,
            priors: Some(&self.priors),
        }
    }
}

impl RunningPackage {
    pub(crate) fn new(
        spec: PackageSpec,
        provider: Provider,
        working_dir: Option<PathBuf>,
        is_added: bool,
    ) -> RunningPackage {
        let resources: Vec<_> = provider.resource_types().collect();
        let tokens = Tokens::new(&spec, &resources, &other_types(&provider));
        let owner = Owner::Provider { package: spec.name() };
        let config_shape = mapping::of_block(&provider.schema().block, owner, &Rules::of(&spec.manifest.config));
        RunningPackage {
            spec,
            is_added,
            provider,
            working_dir,
            config_shape,
            tokens,
            integers: OnceLock::new(),
            all_tokens: OnceLock::new(),
            stored_types: Mutex::default(),
            mapped: Mutex::default(),
            types_by_properties: Mutex::default(),
        }
    }

    /// All that the spec says of one type, and what has been learnt of its integers.
    fn rules(&self, category: Category, name: &str) -> manifest::Type {
        let mut rules = self.spec.rules(category, name);
        if let Some(schema) = validated(category, name) {
            self.add_integers(&schema, &mut rules.attributes);
        }
        rules
    }

    fn hides_id(&self, rules: &manifest::Type) -> bool {
        self.spec.manifest.hide_id && rules.attributes.get("id").is_none_or(|rule| rule.name.is_none())
    }

    fn add_integers(&self, schema: &Validated, attributes: &mut BTreeMap<String, manifest::Attribute>) {
        let paths = self.integers.get().and_then(|all| all.get(schema));
        for path in paths.into_iter().flatten() {
            let rule = attributes.entry(path.clone()).or_default();
            rule.integer.get_or_insert(true);
        }
    }

    /// The provider's settings as SDKs have them.
    pub(crate) fn described_config(&self) -> Shape {
        let mut attributes = self.spec.manifest.config.clone();
        self.add_integers(&Validated::Settings, &mut attributes);
        let owner = Owner::Provider {
            package: self.spec.name(),
        };
        mapping::of_block(&self.provider.schema().block, owner, &Rules::of(&attributes))
    }

    /// Where the provider's relative paths start. It is empty for our own working folder.
    pub(crate) fn folder(&self) -> &Path {
        self.working_dir.as_deref().unwrap_or(Path::new(""))
    }

    /// `--include` and `--exclude` limit the SDK. A stack may have, or be importing, any of the provider's types.
    pub(crate) fn resource_type(&self, token: &str) -> Result<Arc<ResourceType>> {
        let name = self.tokens.resource(token).map(String::from);
        let name = name.or_else(|| self.stored_types.lock().get(token).cloned());
        let name = name.or_else(|| self.all_tokens().resource(token).map(String::from));
        let known = self.tokens.resources.keys().chain(self.tokens.actions.keys());
        self.resource_named(&name.ok_or_else(|| self.no_such(token, known))?)
    }

    fn all_tokens(&self) -> &Tokens {
        let name_all = || Tokens::of_all_resources(&self.spec, &self.provider.resource_types().collect::<Vec<_>>());
        self.all_tokens.get_or_init(name_all)
    }

    /// Lets a stored resource be refreshed and deleted, whatever has become of its token since.
    pub(crate) fn note_stored(&self, token: &str, outputs: &Property) {
        if self.tokens.resource(token).is_none()
            && let Some(name) = record::type_name(outputs)
        {
            self.stored_types.lock().insert(token.to_owned(), name.to_owned());
        }
    }

    pub(crate) fn resource_named(&self, name: &str) -> Result<Arc<ResourceType>> {
        if let Some(known) = self.mapped.lock().get(name) {
            return Ok(known.clone());
        }
        // With no lock held: this may wait for the provider, whose answer needs the thread that runs other requests.
        let mapped = self.map_resource(name)?;
        self.audit_on_use(Category::Resource, name, || mapped.shape.clone())?;
        Ok(self
            .mapped
            .lock()
            .entry(name.to_owned())
            .or_insert(Arc::new(mapped))
            .clone())
    }

    /// Maps a type anew and does not keep it, for callers that go through them all.
    pub(crate) fn map_resource(&self, name: &str) -> Result<ResourceType> {
        let resource = self.provider.resource(name)?;
        let rules = self.rules(Category::Resource, name);
        let owner = Owner::Resource {
            package: self.spec.name(),
            short_name: short_name(name, &self.tokens.prefix),
            auto_named: rules.auto_name.target(),
        };
        let hidden = self
            .hides_id(&rules)
            .then(|| mapping::without_id_input(&resource.schema().block));
        let block = hidden.as_ref().unwrap_or(&resource.schema().block);
        let shape = mapping::of_block(block, owner, &Rules::of(&rules.attributes));
        Ok(ResourceType {
            resource,
            shape,
            rules,
            defaults: Default::default(),
            priors: PriorTypes::default(),
            folder: self.folder().to_owned(),
        })
    }

    /// A plugin's own manifest may never have been checked, and to do it all at the start would decode every type.
    fn audit_on_use(&self, category: Category, name: &str, shape: impl FnOnce() -> Shape) -> Result<()> {
        let manifest = &self.spec.manifest;
        if self.spec.is_plugin {
            manifest.refuse(audit::of_type(manifest, category, name, &shape()))?;
        }
        Ok(())
    }

    pub(crate) fn invocable(&self, token: &str) -> Result<Invocable<'_>> {
        let token = self.tokens.current(token);
        let found = self.tokens.functions.get(token);
        let TypeName { category, name } = found.ok_or_else(|| self.no_such(token, self.tokens.functions.keys()))?;
        let rules = self.rules(*category, name);
        let hides_id = self.hides_id(&rules);
        let invocable = Invocable::new(&self.provider, *category, name, rules, hides_id)?;
        self.audit_on_use(*category, name, || invocable.outline())?;
        Ok(invocable)
    }

    pub(crate) fn is_action(&self, token: &str) -> bool {
        self.tokens.actions.contains_key(self.tokens.current(token))
    }

    pub(crate) fn action(&self, token: &str) -> Result<MappedAction<'_>> {
        let name = self.tokens.actions.get(self.tokens.current(token));
        let name = name.ok_or_else(|| self.no_such(token, self.tokens.actions.keys()))?;
        let action = MappedAction::new(&self.provider, name, self.rules(Category::Action, name))?;
        self.audit_on_use(Category::Action, name, || action.shape.clone())?;
        Ok(action)
    }

    pub(crate) fn query(&self, type_name: &str) -> Result<Option<Query>> {
        let listing = self.provider.listing(type_name)?;
        Ok(listing.map(|listing| Query {
            shape: mapping::of_plain_block(&listing.schema().block),
            listing,
        }))
    }

    /// The provider's one resource type that has exactly these properties.
    pub(crate) fn type_with(&self, properties: PropertyNames) -> Option<String> {
        if let Some(known) = self.types_by_properties.lock().get(&properties) {
            return known.clone();
        }
        let fits = |name: &&str| {
            self.map_resource(name)
                .is_ok_and(|ty| PropertyNames::of_type(&ty.shape) == properties)
        };
        let fitting: Vec<_> = self.provider.resource_types().filter(fits).collect();
        let only = if let [only] = fitting[..] {
            Some(only.to_owned())
        } else {
            None
        };
        self.types_by_properties.lock().insert(properties, only.clone());
        only
    }

    /// The provider's address, unless it is the one that core takes a type of this name to come from.
    pub(crate) fn unimplied_address(&self, type_name: &str) -> Option<&str> {
        let Source::Remote { url, .. } = &self.spec.source else {
            return None;
        };
        implied_address(type_name)
            .ok()
            .is_none_or(|implied| implied.to_string() != *url)
            .then_some(url)
    }

    /// The provider of a type that an object had before.
    pub(crate) fn address_of(&self, earlier: &EarlierType) -> Result<Address> {
        let is_ours = earlier.type_name.split('_').next() == Some(&self.tokens.prefix);
        let own = self.unimplied_address(&earlier.type_name).filter(|_| is_ours);
        Ok(earlier
            .provider
            .as_deref()
            .or(own)
            .map_or_else(|| implied_address(&earlier.type_name), str::parse)?)
    }

    fn no_such<'a>(&self, token: &str, tokens: impl Iterator<Item = &'a String>) -> Error {
        let (name, version) = (self.spec.name(), self.spec.version());
        Error::new(format!(
            "the package {name} {version} has no `{token}`, or was added with a flag that leaves it out{}",
            suggestion(token, tokens.map(String::as_str))
        ))
    }
}

/// The names of a provider's types of one category, sorted.
pub(crate) fn types_of(provider: &Provider, category: Category) -> Vec<&str> {
    match category {
        Category::Resource => provider.resource_types().collect(),
        Category::DataSource => provider.data_source_types().collect(),
        Category::Ephemeral => provider.ephemeral_types().collect(),
        Category::Function => provider.function_names().collect(),
        Category::Action => provider.action_types().collect(),
    }
}

/// A provider's function has no config to validate.
pub(super) fn validated(category: Category, name: &str) -> Option<Validated> {
    let name = name.to_owned();
    match category {
        Category::Resource => Some(Validated::Resource(name)),
        Category::DataSource => Some(Validated::DataSource(name)),
        Category::Ephemeral => Some(Validated::Ephemeral(name)),
        Category::Action => Some(Validated::Action(name)),
        Category::Function => None,
    }
}

/// All but the resource types. Data sources come first, and so keep their tokens.
pub(crate) fn other_types(provider: &Provider) -> Vec<(Category, &str)> {
    let with_names = |category| {
        types_of(provider, category)
            .into_iter()
            .map(move |name| (category, name))
    };
    [
        Category::DataSource,
        Category::Ephemeral,
        Category::Function,
        Category::Action,
    ]
    .into_iter()
    .flat_map(with_names)
    .collect()
}

fn implied_address(type_name: &str) -> causeway_shim::Result<Address> {
    type_name.split('_').next().unwrap_or_default().parse()
}
