//! What is said of a package as a whole. Each of these decodes every type, and keeps none.

use serde::Serialize;

use crate::{
    error::{Error, Failure, Result},
    generate::{ConverterMapping, PackageSchema},
    model::{NamesRecord, Rules, TypeName},
    pulumi::PluginName,
    session::{Callee, Invocable, ResourceType, Session, audit_manifest, earlier_sdk},
    spec::Category,
};

/// The package schema's JSON, for the `plugin` that serves it.
pub(crate) fn package_schema(session: &Session, plugin: &PluginName) -> Result<String, Failure> {
    let package = &session.package;
    let describe = || {
        if package.spec.is_plugin {
            audit_manifest(package)?;
        }
        let mut schema = PackageSchema::new(&package.spec, plugin, &package.config_shape);
        for (token, name) in package
            .tokens
            .resources
            .iter()
            .chain(&earlier_sdk::gained_resources(package))
        {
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
        for token in package.tokens.functions.keys() {
            schema.add_function(token, &package.invocable(token)?.for_schema());
        }
        to_json(&schema)
    };
    describe().map_err(|error| session.explain(error))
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
            if let Invocable {
                name,
                callee: Callee::DataSource(source),
                result,
                rules,
                ..
            } = package.invocable(token)?
            {
                mapping.add_data_source(
                    name,
                    token,
                    &source.schema().block,
                    &result,
                    &Rules::of(&rules.attributes),
                );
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
        let mut names = NamesRecord::new(&package.config_shape, package.spec.manifest.share_types);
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
        Ok(names)
    };
    describe().map_err(|error| session.explain(error))
}

fn to_json(document: &impl Serialize) -> Result<String> {
    serde_json::to_string(document).map_err(|error| Error::new(error.to_string()))
}
