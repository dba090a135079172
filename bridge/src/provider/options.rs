//! Holding flags and a manifest to the provider's schema. One that matches nothing would do nothing, in silence.

use std::collections::BTreeSet;

use super::{
    bridged::{Bridged, invoked},
    invoke::Invocable,
    report::Report,
};
use crate::{
    audit,
    error::{Error, Fault, Result, suggestion},
    manifest::{Category, Flaw, MAX_FLAWS, Type},
    mapping::{Owner, Shape},
};

impl Bridged {
    /// The names of the provider's types of one category, sorted.
    fn type_names(&self, category: Category) -> Vec<&str> {
        match category {
            Category::Resource => self.provider.resource_types().collect(),
            _ => invoked(&self.provider)
                .filter(|(kind, _)| category == (*kind).into())
                .map(|(_, name)| name)
                .collect(),
        }
    }

    /// Those of the manifest's flaws that can be found with no type's schema decoded.
    pub(super) fn evident_flaws(&self) -> Vec<Flaw> {
        let manifest = &self.info.manifest;
        let mut flaws = audit::type_names(manifest, |category| self.type_names(category));
        flaws.extend(audit::attributes(&["config"], &manifest.config, &self.config_shape));
        flaws
    }

    /// Checks the whole manifest, and so decodes each type that it names.
    pub(super) fn check_manifest(&self) -> Result<()> {
        let (manifest, mut flaws) = (&self.info.manifest, self.evident_flaws());
        for name in self
            .provider
            .resource_types()
            .filter(|name| manifest.resources.contains_key(*name))
        {
            flaws.extend(audit::of_type(
                manifest,
                Category::Resource,
                name,
                &self.map_resource(name)?.shape,
            ));
        }
        for (kind, name) in invoked(&self.provider) {
            if manifest.types(kind.into()).contains_key(name) && flaws.len() < MAX_FLAWS {
                let invocable = Invocable::new(&self.provider, kind, name, self.info.rules(kind.into(), name))?;
                flaws.extend(audit::of_type(manifest, kind.into(), name, &invocable.outline()));
            }
        }
        flaws.extend(self.unused_auto_name()?);
        Ok(manifest.refuse(flaws)?)
    }

    fn unused_auto_name(&self) -> Result<Option<Flaw>> {
        let Some(wanted) = &self.info.manifest.auto_name.attribute else {
            return Ok(None);
        };
        let mut inputs = BTreeSet::new();
        for name in self.provider.resource_types() {
            let shape = self.map_resource(name)?.shape;
            inputs.extend(
                shape
                    .fields()
                    .iter()
                    .filter(|field| field.is_string_input())
                    .map(|field| field.name.clone()),
            );
            if inputs.contains(wanted) {
                return Ok(None);
            }
        }
        let near = suggestion(wanted, inputs.iter().map(String::as_str));
        Ok(Some(Flaw::new(
            &["auto_name", "attribute"],
            format!("no resource has such a string input{near}"),
        )))
    }

    pub(super) fn check_flags(&self, report: &mut Report) -> Result<()> {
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
        if let Some(name) = options
            .delete_first
            .iter()
            .find(|name| provider.resource_types().all(|known| known != *name))
        {
            return Err(Error::new(unknown("--delete-first", name)));
        }
        if options.docs != Default::default() {
            report.warn(Fault::new(
                "--fullDocs, --upstreamRepoPath and --indexDocOutDir do nothing: all documentation comes from the \
                 provider's schema",
            ));
        }
        for asset in &options.assets {
            let flag = format!("--asset {asset}");
            let (name, attribute) = asset
                .split_once('.')
                .ok_or_else(|| Error::new(format!("{flag}: write TYPE.ATTRIBUTE")))?;
            let shape = self
                .map_resource(name)
                .map_err(|_| Error::new(unknown(&flag, name)))?
                .shape;
            let paths = shape
                .fields()
                .iter()
                .filter(|field| field.is_string_input())
                .map(|field| field.name.as_str());
            if paths.clone().all(|known| known != attribute) {
                let near = suggestion(attribute, paths);
                return Err(Error::new(format!(
                    "{flag}: name a top-level string input of the resource{near}"
                )));
            }
        }
        for exact in &options.exact {
            let flag = format!("--exact {exact}");
            let (name, path) = exact
                .split_once('.')
                .ok_or_else(|| Error::new(format!("{flag}: write TYPE.ATTRIBUTE")))?;
            let resource = provider
                .resource(name)
                .map(|resource| Shape::of(&resource.schema().block, Owner::Other, &[]));
            let functions = invoked(provider).filter(|(_, known)| *known == name);
            let functions =
                functions.map(|(kind, _)| Ok(Invocable::new(provider, kind, name, Type::default())?.outline()));
            let shapes = [resource.map_err(Error::from)].into_iter().chain(functions).flatten();
            let checked = shapes.map(|shape| has_number(&shape, path));
            let checked = checked
                .reduce(Result::or)
                .ok_or_else(|| Error::new(unknown(&flag, name)))?;
            checked.map_err(|reason| Error::new(format!("{flag}: {reason}")))?;
        }
        Ok(())
    }
}

fn has_number(object: &Shape, path: &str) -> Result<(), String> {
    let has_one = audit::field(object, path)?
        .shape
        .any(|shape| matches!(shape, Shape::Number));
    has_one
        .then_some(())
        .ok_or(format!("`{path}` holds no number; drop the flag"))
}
