//! One running Terraform provider, as a Pulumi package. Nothing is mapped for a type until the run touches it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, atomic::AtomicBool},
};

use causeway_proto::pulumi::{ParameterizeRequest, ParameterizeResponse, parameterize_request::Parameters};
use causeway_shim::{Address, Listing, Provider, Resource, Value};

use super::{engine::Engine, find, invoke::Invocable, launch, leases::Leases, lock, memory::Memory, report::Report};
use crate::{
    error::{Error, Fault, Result, suggestion},
    info::{ProviderInfo, Source},
    mapping::{Owner, Shape},
    naming::{Invoked, Tokens},
    package::PackageSchema,
    record::{Current, Origin},
    secrets::Secrets,
};

pub(super) struct Bridged {
    pub(super) info: ProviderInfo,
    pub(super) provider: Provider,
    pub(super) config_shape: Shape,
    /// The provider's settings, and the secrets among them.
    pub(super) config: OnceLock<(Value, Secrets)>,
    pub(super) cancelled: AtomicBool,
    pub(super) memory: Mutex<Memory>,
    pub(super) leases: Leases,
    engine: Arc<Engine>,
    pub(super) tokens: Tokens,
    types: Mutex<HashMap<String, Arc<ResourceType>>>,
    all_secrets: Arc<Mutex<Secrets>>,
}

pub(super) struct ResourceType {
    pub(super) resource: Resource,
    pub(super) shape: Shape,
}

impl ResourceType {
    pub(super) fn current(&self) -> Current<'_> {
        Current { type_name: self.resource.name(), version: self.resource.schema().version, shape: &self.shape }
    }
}

impl Bridged {
    pub(super) async fn start(
        request: ParameterizeRequest,
        engine: &Arc<Engine>,
        report: &mut Report,
    ) -> Result<(Bridged, ParameterizeResponse)> {
        let parameters = request.parameters.ok_or_else(|| Error::new("the engine named no provider"))?;
        let named = match &parameters {
            Parameters::Value(stored) => Some((stored.name.clone(), stored.version.clone())),
            Parameters::Args(_) => None,
        };
        let (info, launch) = find::provider(parameters, engine).await?;
        let provider = Provider::start(launch::with_log(launch, engine)?, &mut report.warnings).await?;
        let (resources, invoked): (Vec<_>, Vec<_>) =
            (provider.resource_types().collect(), invoked(&provider).collect());
        let bridged = Bridged {
            tokens: Tokens::new(info.name(), &resources, &invoked, |name| info.options.wants(name)),
            config_shape: Shape::of(&provider.schema().block, Owner::Provider { package: info.name() }, &[]),
            info,
            provider,
            config: OnceLock::new(),
            cancelled: AtomicBool::new(false),
            memory: Mutex::default(),
            leases: Leases::default(),
            engine: engine.clone(),
            types: Mutex::default(),
            all_secrets: Arc::default(),
        };
        if let Err(error) = named.as_ref().map_or_else(|| bridged.check_options(report), |_| Ok(())) {
            bridged.provider.shut_down().await;
            return Err(error);
        }
        // The engine insists on what it stored, which for a binary's version the Go bridge derives otherwise.
        let (name, version) = named.unwrap_or((bridged.info.name().into(), bridged.info.source.release().1.into()));
        Ok((bridged, ParameterizeResponse { name, version }))
    }

    /// A flag that matches nothing would do nothing, in silence.
    fn check_options(&self, report: &mut Report) -> Result<()> {
        let (options, provider) = (&self.info.options, &self.provider);
        let types = || provider.resource_types().chain(invoked(provider).map(|(_, name)| name));
        let unknown =
            |flag: &str, name: &str| format!("{flag}: the provider has no type `{name}`{}", suggestion(name, types()));
        // The Go bridge lets these pass, so existing projects may have them.
        for (flag, names) in [("--include", &options.includes), ("--exclude", &options.excludes)] {
            for name in names.iter().filter(|name| types().all(|known| known != *name)) {
                if !types().any(|known| options.wants(known)) {
                    return Err(Error::new(unknown(flag, name)));
                }
                report.warn(Fault::new(unknown(flag, name)));
            }
        }
        if let Some(name) =
            options.delete_first.iter().find(|name| provider.resource_types().all(|known| known != *name))
        {
            return Err(Error::new(unknown("--delete-first", name)));
        }
        if options.docs != Default::default() {
            report.warn(crate::error::Fault::new(
                "--fullDocs, --upstreamRepoPath and --indexDocOutDir do nothing: all documentation comes from the \
                 provider's schema",
            ));
        }
        for asset in &options.assets {
            let flag = format!("--asset {asset}");
            let (name, attribute) =
                asset.split_once('.').ok_or_else(|| Error::new(format!("{flag}: write TYPE.ATTRIBUTE")))?;
            let shape = self.map_resource(name).map_err(|_| Error::new(unknown(&flag, name)))?.shape;
            let paths = shape.fields().iter().filter(|field| field.is_input() && matches!(field.shape, Shape::String));
            let paths = paths.map(|field| field.name.as_str());
            if paths.clone().all(|known| known != attribute) {
                let near = suggestion(attribute, paths);
                return Err(Error::new(format!("{flag}: name a top-level string input of the resource{near}")));
            }
        }
        for exact in &options.exact {
            let flag = format!("--exact {exact}");
            let (name, path) =
                exact.split_once('.').ok_or_else(|| Error::new(format!("{flag}: write TYPE.ATTRIBUTE")))?;
            let resource =
                provider.resource(name).map(|resource| Shape::of(&resource.schema().block, Owner::Other, &[]));
            let functions = invoked(provider).filter(|(_, known)| *known == name);
            let functions = functions.map(|(kind, _)| Ok(Invocable::new(provider, kind, name, &[])?.result));
            let shapes = [resource.map_err(Error::from)].into_iter().chain(functions).flatten();
            let checked = shapes.map(|shape| has_number(&shape, path));
            let checked = checked.reduce(Result::or).ok_or_else(|| Error::new(unknown(&flag, name)))?;
            checked.map_err(|reason| Error::new(format!("{flag}: {reason}")))?;
        }
        Ok(())
    }

    pub(super) fn report(&self, urn: &str, shape: Shape) -> Report {
        let mut report = Report::new(self.engine.clone(), urn, shape);
        report.secrets = self.config.get().map(|(_, secrets)| secrets.clone()).unwrap_or_default();
        report.all_secrets = self.all_secrets.clone();
        report
    }

    pub(super) fn resource_type(&self, token: &str) -> Result<Arc<ResourceType>> {
        let mut types = lock(&self.types);
        if let Some(known) = types.get(token) {
            return Ok(known.clone());
        }
        let name = self.tokens.resources.get(token).ok_or_else(|| self.no_such(token, self.tokens.resources.keys()))?;
        Ok(types.entry(token.to_owned()).insert_entry(Arc::new(self.map_resource(name)?)).get().clone())
    }

    pub(super) fn map_resource(&self, name: &str) -> Result<ResourceType> {
        let resource = self.provider.resource(name)?;
        let owner = Owner::Resource { package: self.info.name(), short_name: self.tokens.short_name(name) };
        Ok(ResourceType { shape: Shape::of(&resource.schema().block, owner, &self.exact(name)), resource })
    }

    pub(super) fn invocable(&self, token: &str) -> Result<Invocable<'_>> {
        let (kind, name) =
            self.tokens.functions.get(token).ok_or_else(|| self.no_such(token, self.tokens.functions.keys()))?;
        Invocable::new(&self.provider, *kind, name, &self.exact(name))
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
        let Source::Remote { url, .. } = &self.info.source else { return None };
        implied_address(type_name).ok().is_none_or(|implied| implied.to_string() != *url).then_some(url)
    }

    /// The provider of a type that an object had before.
    pub(super) fn address_of(&self, origin: &Origin) -> Result<Address> {
        let is_ours = origin.type_name.split('_').next() == Some(&self.tokens.prefix);
        let own = self.unimplied_address(&origin.type_name).filter(|_| is_ours);
        Ok(origin.provider.as_deref().or(own).map_or_else(|| implied_address(&origin.type_name), str::parse)?)
    }

    fn exact(&self, type_name: &str) -> Vec<&str> {
        attributes_of(type_name, &self.info.options.exact)
    }

    fn no_such<'a>(&self, token: &str, tokens: impl Iterator<Item = &'a String>) -> Error {
        let (name, version) = (self.info.name(), self.info.source.release().1);
        Error::new(format!(
            "the package {name} {version} has no `{token}`, or was added with a flag that leaves it out{}",
            suggestion(token, tokens.map(String::as_str))
        ))
    }

    /// The package schema's JSON, for the plugin `base`: a name and a version.
    pub(super) fn package_schema(&self, base: (&str, &str)) -> Result<String> {
        let mut schema = PackageSchema::new(&self.info, base, &self.config_shape);
        for (token, name) in &self.tokens.resources {
            let ResourceType { resource, shape } = self.map_resource(name)?;
            schema.add_resource(
                token,
                &resource.schema().block,
                &shape,
                &attributes_of(name, &self.info.options.assets),
                self.listing(name)?.as_ref().map(|(_, query)| query),
            );
        }
        for token in self.tokens.functions.keys() {
            schema.add_function(token, &self.invocable(token)?.spec());
        }
        serde_json::to_string(&schema).map_err(|error| Error::new(error.to_string()))
    }
}

/// All that becomes a Pulumi function. Data sources come first, and so keep their tokens.
fn invoked(provider: &Provider) -> impl Iterator<Item = (Invoked, &str)> {
    (provider.data_source_types().map(|name| (Invoked::DataSource, name)))
        .chain(provider.ephemeral_types().map(|name| (Invoked::Ephemeral, name)))
        .chain(provider.function_names().map(|name| (Invoked::Function, name)))
}

fn implied_address(type_name: &str) -> causeway_shim::Result<Address> {
    type_name.split('_').next().unwrap_or_default().parse()
}

/// The attributes of one type among a flag's `TYPE.ATTRIBUTE` values.
fn attributes_of<'a>(type_name: &str, values: &'a [String]) -> Vec<&'a str> {
    values.iter().filter_map(|value| value.strip_prefix(type_name)?.strip_prefix('.')).collect()
}

fn has_number(object: &Shape, path: &str) -> Result<(), String> {
    let mut shape = object;
    for name in path.split('.') {
        let siblings = shape.innermost().fields().iter().map(|field| field.name.as_str());
        let missing = || format!("there is no attribute `{name}`{}", suggestion(name, siblings));
        shape = &shape.innermost().by_name(name).ok_or_else(missing)?.shape;
    }
    shape
        .any(|shape| matches!(shape, Shape::Number))
        .then_some(())
        .ok_or(format!("`{path}` holds no number; drop the flag"))
}
