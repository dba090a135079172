//! What is said of a package as a whole. Each of these decodes every type, and keeps none.

use serde::Serialize;

use crate::{
    error::{Error, Failure, Result},
    generate::{ConverterMapping, PackageSchema},
    model::{NamesRecord, Rules, TypeName},
    pulumi::PluginName,
    session::{Callee, ResourceType, RunningPackage, Session, audit_manifest, earlier_sdk},
    spec::Category,
};

/// The package schema's JSON, for the `plugin` that serves it.
pub(crate) fn package_schema(session: &Session, plugin: &PluginName) -> Result<String, Failure> {
    let package = &session.package;
    let describe = || {
        if package.spec.is_plugin {
            audit_manifest(package)?;
        }
        let mut schema = PackageSchema::new(&package.spec, plugin, &package.described_config());
        let gained = earlier_sdk::gained_resources(package);
        for (token, name) in in_naming_order(package, package.tokens.resources.iter().chain(&gained)) {
            let ResourceType {
                resource,
                shape,
                mut rules,
                ..
            } = package.map_resource(name)?;
            rules.aliases = package.tokens.aliases_of(token).to_vec();
            let query = package.query(name)?.map(|query| query.shape);
            schema.add_resource(token, &resource.schema().block, &shape, &rules, query.as_ref());
        }
        for token in in_naming_order(package, package.tokens.functions.keys()) {
            schema.add_function(token, &package.invocable(token)?.for_schema());
        }
        for token in package.tokens.actions.keys() {
            let mut mapped = package.action(token)?;
            mapped.rules.aliases = package.tokens.aliases_of(token).to_vec();
            schema.add_action(token, &mapped.action.schema().block, &mapped.shape, &mapped.rules);
        }
        to_json(&schema)
    };
    describe().map_err(|error| session.explain(error))
}

/// Where nested types of two owners would have one name, the first here keeps it. Unless types are shared, that is the
/// last by its token, as under the Go bridge.
fn in_naming_order<T>(package: &RunningPackage, owners: impl Iterator<Item = T>) -> Vec<T> {
    let mut owners: Vec<_> = owners.collect();
    if !package.spec.manifest.share_types {
        owners.reverse();
    }
    owners
}

/// The JSON that `pulumi convert` asks for.
pub(crate) fn converter_mapping(session: &Session) -> Result<String, Failure> {
    let package = &session.package;
    let describe = || {
        let mut mapping = ConverterMapping::new(&package.spec, &package.provider.schema().block, &package.config_shape);
        for (token, name) in &package.tokens.resources {
            let ResourceType {
                resource, shape, rules, ..
            } = package.map_resource(name)?;
            mapping.add_resource(
                name,
                token,
                &resource.schema().block,
                &shape,
                &Rules::of(&rules.attributes),
            );
        }
        for token in package.tokens.functions.keys() {
            let invocable = package.invocable(token)?;
            let (name, rules) = (invocable.name, Rules::of(&invocable.rules.attributes));
            match &invocable.callee {
                Callee::DataSource(source) => {
                    mapping.add_data_source(name, token, &source.schema().block, &invocable.result, &rules);
                }
                Callee::Function(function) => mapping.add_function(name, token, function.signature()),
                // The format has no place for one.
                Callee::Ephemeral(_) => {}
            }
        }
        to_json(&mapping)
    };
    describe().map_err(|error| session.explain(error))
}

/// Every name and shape that the package has.
pub(crate) fn names_record(session: &Session) -> Result<NamesRecord, Failure> {
    let package = &session.package;
    let describe = || {
        audit_manifest(package)?;
        let mut names = NamesRecord::new(&package.described_config(), package.spec.manifest.share_types);
        for (token, name) in &package.tokens.resources {
            let shape = package.map_resource(name)?.shape;
            names.add(
                Category::Resource,
                name,
                token,
                package.tokens.aliases_of(token),
                &shape,
            );
        }
        for (token, TypeName { category, name }) in &package.tokens.functions {
            names.add(*category, name, token, &[], &package.invocable(token)?.outline());
        }
        for (token, name) in &package.tokens.actions {
            let aliases = package.tokens.aliases_of(token);
            names.add(Category::Action, name, token, aliases, &package.action(token)?.shape);
        }
        Ok(names)
    };
    describe().map_err(|error| session.explain(error))
}

fn to_json(document: &impl Serialize) -> Result<String> {
    serde_json::to_string(document).map_err(|error| Error::new(error.to_string()))
}
