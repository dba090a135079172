//! The SOURCE and CONSTRAINT of a command: which of the project's packages they mean, and what a wrong one may have meant.

use anyhow::{Result, bail};
use causeway_shim::{Address, Constraint};

use crate::{
    host::{ListedPackage, Project, provider_cache},
    migrate::is_from,
    spec::{Source, WantedSource, is_path},
};

/// The registry protocol has no search, so these stand in for one.
const WELL_KNOWN: &str = "1password/onepassword aliyun/alicloud auth0/auth0 azure/azapi bpg/proxmox cloudflare/cloudflare \
    confluentinc/confluent cyrilgdn/postgresql databricks/databricks datadog/datadog digitalocean/digitalocean \
    elastic/elasticstack fastly/fastly gitlabhq/gitlab grafana/grafana hashicorp/archive hashicorp/aws hashicorp/awscc \
    hashicorp/azuread hashicorp/azurerm hashicorp/cloudinit hashicorp/consul hashicorp/dns hashicorp/external \
    hashicorp/google hashicorp/google-beta hashicorp/helm hashicorp/http hashicorp/kubernetes hashicorp/local \
    hashicorp/nomad hashicorp/null hashicorp/random hashicorp/time hashicorp/tls hashicorp/vault hetznercloud/hcloud \
    integrations/github keycloak/keycloak kreuzwerker/docker linode/linode mongodb/mongodbatlas newrelic/newrelic \
    okta/okta oracle/oci ovh/ovh pagerduty/pagerduty scaleway/scaleway snowflakedb/snowflake tailscale/tailscale \
    terraform-provider-openstack/openstack vercel/vercel";

/// The provider of a package, at no release in particular.
pub(super) fn provider_of(wanted: &WantedSource) -> Source {
    match wanted {
        WantedSource::Binary(path) => Source::Local { path: path.clone() },
        WantedSource::Registry(release) => Source::Remote {
            url: release.address.to_string(),
            version: String::new(),
        },
    }
}

/// The project's package that `source` means: the one of that name, or else the one of that provider.
pub(super) fn package_meant(project: &Project, source: &str) -> Result<Option<ListedPackage>> {
    let mut listed = project.listed_packages()?;
    if let Some(position) = listed.iter().position(|it| it.name.eq_ignore_ascii_case(source)) {
        return Ok(Some(listed.swap_remove(position)));
    }
    let binary = Source::Local { path: source.into() };
    let address = (!is_path(source)).then(|| source.parse::<Address>()).transpose()?;
    let mut fitting = Vec::new();
    for package in listed {
        let own = provider_of(&project.read_package(&package)?.source);
        let fits = match &address {
            Some(address) => is_from(&own, address),
            None => own.provider_type() == binary.provider_type(),
        };
        fitting.extend(fits.then_some(package));
    }
    if fitting.len() > 1 {
        let names: Vec<_> = fitting.iter().map(|package| package.name.as_str()).collect();
        bail!(
            "the packages {} are each of {source}; give the name of one in its place",
            names.join(" and ")
        );
    }
    Ok(fitting.pop())
}

/// Adds the nearest address that we know to an error, if the cause may be that `wanted` is misspelt.
pub(super) fn with_nearest_source(error: anyhow::Error, wanted: &Address) -> anyhow::Error {
    let cached = provider_cache()
        .iter()
        .flat_map(|cache| cache.list())
        .collect::<Vec<_>>();
    let known: Vec<Address> = (cached.into_iter().filter(|it| it.complete))
        .map(|it| it.package.address)
        .chain(WELL_KNOWN.split(' ').flat_map(str::parse))
        .collect();
    match nearest_source(wanted, &known) {
        Some(nearest) => anyhow::anyhow!("{error:#}. Did you mean `{nearest}`?"),
        None => error,
    }
}

fn nearest_source(wanted: &Address, known: &[Address]) -> Option<String> {
    if known.contains(wanted) {
        return None;
    }
    let edits = |address: &Address| strsim::damerau_levenshtein(&wanted.name, &address.name);
    let near = known
        .iter()
        .filter(|it| edits(it) <= wanted.name.len().div_ceil(4).min(2));
    let nearest = near.min_by_key(|it| (edits(it), it.host != wanted.host, it.namespace != wanted.namespace))?;
    Some(
        nearest
            .to_string()
            .trim_start_matches("registry.opentofu.org/")
            .to_owned(),
    )
}

/// Refuses a wrong constraint. One in the notation of npm, pip or Cargo is answered with Terraform's.
pub(super) fn check_constraint(text: &str) -> Result<()> {
    let Err(error) = text.parse::<Constraint>() else {
        return Ok(());
    };
    match nearest_constraint(text) {
        Some(nearest) => bail!("`{text}` is not a version constraint; did you mean \"{nearest}\"?"),
        None => Err(error.into()),
    }
}

fn nearest_constraint(text: &str) -> Option<String> {
    let (operator, version) = text.trim().split_at(text.trim().find(|c: char| c.is_ascii_digit())?);
    let fixed = version.trim_end_matches(['x', 'X', '*', '.']);
    let parts = fixed.split('.').count();
    let nearest = match operator.trim() {
        "" if fixed != version => format!("~> {fixed}.0"),
        "^" if parts > 2 => format!("~> {}", fixed.rsplit_once('.')?.0),
        "~" if parts == 2 => format!("~> {fixed}.0"),
        "^" | "~" | "~=" | ">~" => format!("~> {fixed}"),
        "==" | "@" => fixed.to_owned(),
        "=>" => format!(">= {fixed}"),
        "=<" => format!("<= {fixed}"),
        _ => return None,
    };
    nearest.parse::<Constraint>().is_ok().then_some(nearest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_source_has_a_nearest_one() {
        let known: Vec<Address> = WELL_KNOWN.split(' ').map(|it| it.parse().unwrap()).collect();
        for (wrong, nearest) in [
            ("hashicorp/randon", Some("hashicorp/random")),
            ("hashicrop/aws", Some("hashicorp/aws")),
            ("cloudflare", Some("cloudflare/cloudflare")),
            ("hashicorp/random", None),
            ("acme/thing", None),
        ] {
            let found = nearest_source(&wrong.parse().unwrap(), &known);
            assert_eq!(found.as_deref(), nearest, "{wrong}");
        }
    }

    #[test]
    fn a_constraint_of_another_tool_has_a_nearest_one() {
        for (wrong, nearest) in [
            ("^3.9.0", Some("~> 3.9")),
            ("~3.9", Some("~> 3.9.0")),
            ("~=3.9", Some("~> 3.9")),
            ("3.x", Some("~> 3.0")),
            ("3.9.*", Some("~> 3.9.0")),
            ("==3.9.0", Some("3.9.0")),
            ("=> 3", Some(">= 3")),
            ("latest", None),
            ("1.2.3.4", None),
        ] {
            assert_eq!(nearest_constraint(wrong).as_deref(), nearest, "{wrong}");
        }
    }
}
