//! Asking a provider's origins in turn: its registry and the mirrors of it.

use std::{
    cell::{OnceCell, RefCell, RefMut},
    collections::{BTreeSet, HashMap},
};

use reqwest::Url;
use semver::Version;

use super::{
    Notice, Outcome,
    address::{Address, Constraint, DEFAULT_HOST, Package},
    client::redacted_url,
    config::{Config, Origin},
    http::{Http, Web},
    mirror,
    oci::Repository,
    oci_mirror::OciMirror,
    offer::Offer,
    registry, settings,
};

pub(super) struct Origins {
    /// A fault in it matters only once a provider is missing from the cache.
    config: Result<Config, String>,
    /// Made for the first request, since reading the system's certificates takes time.
    http: OnceCell<Http>,
    /// By host.
    registries: RefCell<HashMap<String, Url>>,
    /// Each keeps its login.
    oci_mirrors: RefCell<HashMap<Repository, OciMirror>>,
    pub(super) notify: Box<dyn Fn(Notice) + Send>,
}

impl Origins {
    pub(super) fn new(notify: Box<dyn Fn(Notice) + Send>) -> Origins {
        let config = settings::load().map_err(|error| error.to_string());
        Origins {
            config,
            http: OnceCell::new(),
            registries: RefCell::default(),
            oci_mirrors: RefCell::default(),
            notify,
        }
    }

    pub(super) fn config(&self) -> Outcome<&Config> {
        Ok(self.config.as_ref().map_err(String::as_str)?)
    }

    pub(super) fn web(&self) -> Outcome<Web<'_>> {
        let http = match self.http.get() {
            Some(http) => http,
            None => Http::new(&self.notify).map(|http| self.http.get_or_init(|| http))?,
        };
        Ok(Web {
            http,
            config: self.config()?,
            notify: &self.notify,
        })
    }

    /// The newest release that fits, of those that all origins have between them.
    pub(super) fn newest(&self, address: &Address, constraint: &Constraint) -> Outcome<Version> {
        let mut versions = BTreeSet::new();
        for origin in settings::origins(self.config()?, address) {
            versions.extend(match origin {
                Origin::Registry => registry::versions(&self.web()?, &self.registry(address)?, address)?,
                Origin::Network(url) => mirror::network_versions(&self.web()?, &mirror::base_url(&url)?, address)?,
                Origin::Folder(root) => mirror::folder_packages(&root, address)?
                    .into_iter()
                    .map(|(held, _)| held.version)
                    .collect(),
                Origin::Oci(template) => self.oci_mirror(&template.expand(address)?).versions(&self.web()?)?,
            });
        }
        if let Some(version) = versions.iter().rfind(|version| constraint.allows(version)) {
            return Ok(version.clone());
        }
        let Some(newest) = versions.last() else {
            return Err(self.not_found(address, "check the address")?.into());
        };
        let mut nearest = constraint.nearest(&versions);
        nearest.remove(newest);
        let nearest: Vec<_> = nearest.into_iter().map(Version::to_string).collect();
        let mut reason = format!("no release fits; the newest is {newest}");
        if !nearest.is_empty() {
            reason += &format!(", and nearest to what you asked for: {}", nearest.join(", "));
        }
        Err(reason.into())
    }

    /// The package from the first origin that has it. `hash_all_platforms` may read the release's other packages.
    pub(super) fn offer(&self, package: &Package, hash_all_platforms: bool) -> Outcome<Offer> {
        for origin in settings::origins(self.config()?, &package.address) {
            let offer = match origin {
                Origin::Registry => registry::offer(&self.web()?, &self.registry(&package.address)?, package)?,
                Origin::Network(url) => mirror::network_offer(&self.web()?, &mirror::base_url(&url)?, package)?,
                Origin::Folder(root) => mirror::folder_offer(&root, package, hash_all_platforms)?,
                Origin::Oci(template) => {
                    let mut mirror = self.oci_mirror(&template.expand(&package.address)?);
                    mirror.offer(&self.web()?, package, hash_all_platforms)?
                }
            };
            if let Some(offer) = offer {
                return Ok(offer);
            }
        }
        Err(self
            .not_found(&package.address, "choose a release that is there for this platform")?
            .into())
    }

    pub(super) fn oci_mirror(&self, repository: &Repository) -> RefMut<'_, OciMirror> {
        RefMut::map(self.oci_mirrors.borrow_mut(), |mirrors| {
            mirrors.entry(repository.clone()).or_insert_with_key(OciMirror::new)
        })
    }

    fn registry(&self, address: &Address) -> Outcome<Url> {
        if let Some(base) = self.registries.borrow().get(&address.host) {
            return Ok(base.clone());
        }
        let base = registry::discover(&self.web()?, &address.host)?;
        self.registries.borrow_mut().insert(address.host.clone(), base.clone());
        Ok(base)
    }

    fn not_found(&self, address: &Address, remedy: &str) -> Outcome<String> {
        let origins = settings::origins(self.config()?, address);
        let name = |origin: &Origin| match origin {
            Origin::Folder(root) => root.display().to_string(),
            Origin::Network(url) => mirror::base_url(url).map(|url| redacted_url(&url)).unwrap_or_default(),
            Origin::Oci(template) => template
                .expand(address)
                .map(|name| name.to_string())
                .unwrap_or_default(),
            Origin::Registry => format!("the registry {}", address.host),
        };
        let mut reason = match origins.iter().map(name).collect::<Vec<_>>().join(" or ") {
            names if names.is_empty() => {
                "the `provider_installation` block of the CLI config has no method for it; add one, or an \
                 `include` with its host"
                    .to_owned()
            }
            names => format!("it is not in {names}; {remedy}"),
        };
        let is_oci = |origin: &Origin| matches!(origin, Origin::Oci(_));
        if origins.iter().any(is_oci) {
            reason += ". An OCI mirror has a tag for each release, such as 1.2.3, with no `v`";
        } else if address.host == DEFAULT_HOST && !origins.contains(&Origin::Registry) {
            let Address { namespace, name, .. } = address;
            reason += &format!(
                ". A mirror files it under HOST/NAMESPACE/TYPE, and one made for Terraform has it as \
                 registry.terraform.io/{namespace}/{name}"
            );
        }
        Ok(reason)
    }
}
