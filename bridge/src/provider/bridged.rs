//! One running Terraform provider, as a Pulumi package. Nothing is mapped for a type until the run touches it.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, OnceLock, atomic::AtomicBool},
};

use causeway_proto::pulumi::{ParameterizeRequest, ParameterizeResponse, parameterize_request::Parameters};
use causeway_shim::{Address, Listing, Provider, Resource, Value};
use prost::bytes::Bytes;

use super::{
    config, earlier_sdk,
    engine::Engine,
    find::{self, Wanted},
    invoke::Invocable,
    launch,
    leases::Leases,
    ledger::Ledger,
    lock,
    memory::Memory,
    peers::Membership,
    report::Report,
    settings::Settings,
};
use crate::{
    audit,
    error::{Error, Result, suggestion},
    footprint::Kind,
    info::{ProviderInfo, Source},
    manifest::{Category, Type},
    mapping::{Owner, Shape, rules},
    names::Names,
    naming::{Invoked, Tokens},
    package::PackageSchema,
    property::Property,
    record::{self, Current, Origin, PriorTypes},
    secrets::Secrets,
};

pub(super) struct Bridged {
    pub(super) info: ProviderInfo,
    /// Whether the package is being added, and not run from its stored parameter.
    pub(super) is_added: bool,
    pub(super) provider: Provider,
    pub(super) config_shape: Shape,
    /// The provider's settings, and the secrets among them.
    pub(super) config: OnceLock<(Value, Secrets)>,
    settings: OnceLock<Settings>,
    /// Whether the engine has shown us earlier settings that objects would notice the lack of.
    pub(super) has_new_settings: AtomicBool,
    pub(super) cancelled: AtomicBool,
    pub(super) memory: Mutex<Memory>,
    pub(super) ledger: Mutex<Ledger>,
    pub(super) membership: Mutex<Option<Arc<Membership>>>,
    pub(super) leases: Leases,
    engine: Arc<Engine>,
    pub(super) tokens: Tokens,
    /// The tokens that the package would have with no type left out.
    all_tokens: OnceLock<Tokens>,
    /// By token, the Terraform type of stored resources that the package has no such token for.
    strays: Mutex<HashMap<String, String>>,
    /// By Terraform name.
    types: Mutex<HashMap<String, Arc<ResourceType>>>,
}

pub(super) struct ResourceType {
    pub(super) resource: Resource,
    pub(super) shape: Shape,
    pub(super) rules: Type,
    priors: PriorTypes,
}

impl ResourceType {
    pub(super) fn kind(&self) -> Kind<'_> {
        Kind {
            type_name: self.resource.name(),
            shape: &self.shape,
            identity: self.resource.identity_schema(),
        }
    }

    pub(super) fn current(&self) -> Current<'_> {
        Current {
            type_name: self.resource.name(),
            version: self.resource.schema().version,
            shape: &self.shape,
            priors: Some(&self.priors),
        }
    }
}

impl Bridged {
    pub(super) async fn start(
        request: ParameterizeRequest,
        engine: &Arc<Engine>,
        report: &mut Report,
    ) -> Result<(Bridged, ParameterizeResponse)> {
        match request
            .parameters
            .ok_or_else(|| Error::new("the engine named no provider"))?
        {
            Parameters::Args(typed) => {
                let bridged = Bridged::open(Wanted::Typed(typed.args), engine, report).await?;
                let (name, version) = (bridged.info.name().into(), bridged.info.version().into());
                Ok((bridged, ParameterizeResponse { name, version }))
            }
            Parameters::Value(stored) => {
                let wanted = Wanted::Known(Box::new(ProviderInfo::from_parameter(&stored.value)?));
                // The engine insists on what it stored, which for a binary's version the Go bridge derives otherwise.
                let response = ParameterizeResponse {
                    name: stored.name,
                    version: stored.version,
                };
                Ok((Bridged::open(wanted, engine, report).await?, response))
            }
        }
    }

    pub(super) async fn open(wanted: Wanted, engine: &Arc<Engine>, report: &mut Report) -> Result<Bridged> {
        let is_added = matches!(wanted, Wanted::Typed(_));
        let (mut info, launch) = find::provider(wanted, engine).await?;
        config::suspect_environment(&info, report);
        let launch = launch::with_schema_cache(launch, is_added);
        let provider = Provider::start(launch::with_log(launch, engine)?, &mut report.warnings).await?;
        let (resources, invoked): (Vec<_>, Vec<_>) =
            (provider.resource_types().collect(), invoked(&provider).collect());
        if is_added {
            earlier_sdk::keep_as_aliases(&mut info, &resources);
        }
        let mut tokens = Tokens::new(info.name(), &resources, &invoked, |name| info.options.wants(name));
        let (clashes, settings) = (tokens.follow(info.name(), &info.manifest), rules(&info.manifest.config));
        let bridged = Bridged {
            tokens,
            config_shape: Shape::of(
                &provider.schema().block,
                Owner::Provider { package: info.name() },
                &settings,
            ),
            info,
            is_added,
            provider,
            config: OnceLock::new(),
            settings: OnceLock::new(),
            has_new_settings: AtomicBool::new(false),
            cancelled: AtomicBool::new(false),
            memory: Mutex::default(),
            ledger: Mutex::default(),
            membership: Mutex::default(),
            leases: Leases::default(),
            engine: engine.clone(),
            all_tokens: OnceLock::new(),
            strays: Mutex::default(),
            types: Mutex::default(),
        };
        let manifest = &bridged.info.manifest;
        let checked = match is_added {
            true => bridged.check_manifest().and_then(|()| bridged.check_flags(report)),
            // A stored parameter was checked when it was added.
            false if bridged.info.is_plugin => manifest.refuse(bridged.evident_flaws()).map_err(Error::from),
            false => Ok(()),
        };
        if let Err(error) = checked.and_then(|()| Ok(manifest.refuse(clashes)?)) {
            bridged.provider.shut_down().await;
            return Err(error);
        }
        Ok(bridged)
    }

    pub(super) fn report(&self, urn: &str, shape: Shape) -> Report {
        let mut report = Report::new(self.engine.clone(), urn, shape);
        report.secrets = self
            .config
            .get()
            .map(|(_, secrets)| secrets.clone())
            .unwrap_or_default();
        report
    }

    /// Hashes of the settings that the provider is configured with.
    pub(super) fn settings(&self) -> &Settings {
        static NONE: LazyLock<Settings> = LazyLock::new(Settings::default);
        let Some((config, _)) = self.config.get() else {
            return &NONE;
        };
        self.settings
            .get_or_init(|| Settings::of_config(config, &self.config_shape))
    }

    pub(super) fn resource_of(&self, urn: &str) -> Result<Arc<ResourceType>> {
        self.resource_type(token_in(urn))
    }

    /// `--include` and `--exclude` limit the SDK. A stack may have, or be importing, any of the provider's types.
    pub(super) fn resource_type(&self, token: &str) -> Result<Arc<ResourceType>> {
        let left_out = || {
            let all = self.all_tokens.get_or_init(|| {
                let resources: Vec<_> = self.provider.resource_types().collect();
                let mut all = Tokens::new(self.info.name(), &resources, &[], |_| true);
                all.follow(self.info.name(), &self.info.manifest);
                all
            });
            all.resource(token).map(String::from)
        };
        let name = self.tokens.resource(token).map(String::from);
        let name = name
            .or_else(|| lock(&self.strays).get(token).cloned())
            .or_else(left_out);
        self.resource_named(&name.ok_or_else(|| self.no_such(token, self.tokens.resources.keys()))?)
    }

    /// Lets a stored resource be refreshed and deleted, whatever has become of its token since.
    pub(super) fn note_stored(&self, urn: &str, outputs: &Bytes) {
        let token = token_in(urn);
        if self.tokens.resource(token).is_none()
            && let Some(name) = record::type_name(&Property::decode(outputs.clone()))
        {
            lock(&self.strays).insert(token.to_owned(), name.to_owned());
        }
    }

    pub(super) fn resource_named(&self, name: &str) -> Result<Arc<ResourceType>> {
        if let Some(known) = lock(&self.types).get(name) {
            return Ok(known.clone());
        }
        // With no lock held: this may wait for the provider, whose answer needs the thread that runs other requests.
        let mapped = self.map_resource(name)?;
        self.check_on_use(Category::Resource, name, || mapped.shape.clone())?;
        Ok(lock(&self.types)
            .entry(name.to_owned())
            .or_insert(Arc::new(mapped))
            .clone())
    }

    /// A plugin's own manifest may never have been checked, and to do it all at the start would decode every type.
    fn check_on_use(&self, category: Category, name: &str, shape: impl FnOnce() -> Shape) -> Result<()> {
        let flaws = self
            .info
            .is_plugin
            .then(|| audit::of_type(&self.info.manifest, category, name, &shape()));
        Ok(self.info.manifest.refuse(flaws.unwrap_or_default())?)
    }

    pub(super) fn map_resource(&self, name: &str) -> Result<ResourceType> {
        let resource = self.provider.resource(name)?;
        let (of_type, short_name) = (self.info.rules(Category::Resource, name), self.tokens.short_name(name));
        let owner = Owner::Resource {
            package: self.info.name(),
            short_name,
            auto_named: of_type.auto_name.target(),
        };
        let shape = Shape::of(&resource.schema().block, owner, &rules(&of_type.attributes));
        Ok(ResourceType {
            resource,
            shape,
            rules: of_type,
            priors: PriorTypes::default(),
        })
    }

    pub(super) fn invocable(&self, token: &str) -> Result<Invocable<'_>> {
        let token = self.tokens.current(token);
        let (kind, name) = self
            .tokens
            .functions
            .get(token)
            .ok_or_else(|| self.no_such(token, self.tokens.functions.keys()))?;
        let invocable = Invocable::new(&self.provider, *kind, name, self.info.rules((*kind).into(), name))?;
        self.check_on_use((*kind).into(), name, || invocable.outline())?;
        Ok(invocable)
    }

    /// The query that lists a resource type, with its shape.
    pub(super) fn listing(&self, name: &str) -> Result<Option<(Listing, Shape)>> {
        let with_shape = |listing: Listing| {
            let shape = Shape::of(&listing.schema().block, Owner::Other, &[]);
            (listing, shape)
        };
        Ok(self.provider.listing(name)?.map(with_shape))
    }

    /// The provider's address, unless it is the one that core takes a type of this name to come from.
    pub(super) fn unimplied_address(&self, type_name: &str) -> Option<&str> {
        let Source::Remote { url, .. } = &self.info.source else {
            return None;
        };
        implied_address(type_name)
            .ok()
            .is_none_or(|implied| implied.to_string() != *url)
            .then_some(url)
    }

    /// The provider of a type that an object had before.
    pub(super) fn address_of(&self, origin: &Origin) -> Result<Address> {
        let is_ours = origin.type_name.split('_').next() == Some(&self.tokens.prefix);
        let own = self.unimplied_address(&origin.type_name).filter(|_| is_ours);
        Ok(origin
            .provider
            .as_deref()
            .or(own)
            .map_or_else(|| implied_address(&origin.type_name), str::parse)?)
    }

    fn no_such<'a>(&self, token: &str, tokens: impl Iterator<Item = &'a String>) -> Error {
        let (name, version) = (self.info.name(), self.info.version());
        Error::new(format!(
            "the package {name} {version} has no `{token}`, or was added with a flag that leaves it out{}",
            suggestion(token, tokens.map(String::as_str))
        ))
    }

    /// The package schema's JSON, for the plugin `base`: a name and a version.
    pub(super) fn package_schema(&self, base: (&str, &str)) -> Result<String> {
        if self.info.is_plugin {
            self.check_manifest()?;
        }
        let mut schema = PackageSchema::new(&self.info, base, &self.config_shape);
        let gained = earlier_sdk::gained_resources(self);
        for (token, name) in self
            .tokens
            .resources
            .iter()
            .chain(gained.iter().map(|(token, name)| (token, name)))
        {
            let ResourceType {
                resource,
                shape,
                mut rules,
                ..
            } = self.map_resource(name)?;
            rules.aliases = self.tokens.aliases_of(token).to_vec();
            schema.add_resource(
                token,
                &resource.schema().block,
                &shape,
                &rules,
                self.listing(name)?.as_ref().map(|(_, query)| query),
            );
        }
        for token in self.tokens.functions.keys() {
            schema.add_function(token, &self.invocable(token)?.spec());
        }
        serde_json::to_string(&schema).map_err(|error| Error::new(error.to_string()))
    }

    /// Every name and shape that the package has.
    pub(super) fn names(&self) -> Result<Names> {
        self.check_manifest()?;
        let mut names = Names::new(&self.config_shape, self.info.options.share_types);
        for (token, name) in &self.tokens.resources {
            names.add(
                Category::Resource,
                name,
                token,
                self.tokens.aliases_of(token),
                &self.map_resource(name)?.shape,
            );
        }
        for (token, (kind, name)) in &self.tokens.functions {
            names.add((*kind).into(), name, token, &[], &self.invocable(token)?.outline());
        }
        Ok(names)
    }
}

/// All that becomes a Pulumi function. Data sources come first, and so keep their tokens.
pub(super) fn invoked(provider: &Provider) -> impl Iterator<Item = (Invoked, &str)> {
    (provider.data_source_types().map(|name| (Invoked::DataSource, name)))
        .chain(provider.ephemeral_types().map(|name| (Invoked::Ephemeral, name)))
        .chain(provider.function_names().map(|name| (Invoked::Function, name)))
}

/// A URN is `urn:pulumi:STACK::PROJECT::PARENT_TYPE$TYPE::NAME`.
pub(super) fn token_in(urn: &str) -> &str {
    urn.split("::")
        .nth(2)
        .and_then(|types| types.rsplit('$').next())
        .unwrap_or_default()
}

fn implied_address(type_name: &str) -> causeway_shim::Result<Address> {
    type_name.split('_').next().unwrap_or_default().parse()
}
