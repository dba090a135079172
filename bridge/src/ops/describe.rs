//! What is said of a package as a whole. Each of these decodes every type, and keeps none.

use serde::Serialize;

use crate::{
    error::{Error, Failure, Result},
    generate::{ConverterMapping, FunctionSpec, PackageSchema},
    model::{NamesRecord, Rules, TypeName},
    pages::{Documented, Page},
    pulumi::PluginName,
    session::{Callee, Docs, Invocable, ResourceType, RunningPackage, Session, audit_manifest, earlier_sdk},
    spec::Category,
};

/// The package schema's JSON, for the `plugin` that serves it. It may wait for documentation to be downloaded.
pub(crate) fn package_schema(session: &Session, plugin: &PluginName) -> Result<String, Failure> {
    let package = &session.package;
    let describe = || {
        if package.spec.is_plugin {
            audit_manifest(package)?;
        }
        let docs = Docs::open(package, &session.reporter);
        let page = docs.of_provider()?;
        let settings = package.described_config();
        let settings = Documented::new(&page, &settings).shape(&Rules::of(&package.spec.manifest.config));
        let mut schema = PackageSchema::new(&package.spec, plugin, &settings);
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
            let block = &resource.schema().block;
            let page = docs.of_type(Category::Resource, name)?;
            let documented = Documented::new(&page, &shape);
            let shape = documented.shape(&Rules::of(&rules.attributes));
            let description = || documented.resource_description(&block.description, token);
            rules.docs.get_or_insert_with(description);
            schema.add_resource(token, block, &shape, &rules, query.as_ref());
        }
        for token in in_naming_order(package, package.tokens.functions.keys()) {
            let invocable = package.invocable(token)?;
            let page = docs.of_type(invocable.category, invocable.name)?;
            add_function(&mut schema, token, &invocable, &page);
        }
        for token in package.tokens.actions.keys() {
            let mut mapped = package.action(token)?;
            mapped.rules.aliases = package.tokens.aliases_of(token).to_vec();
            let block = &mapped.action.schema().block;
            let page = docs.of_type(Category::Action, mapped.name)?;
            let documented = Documented::new(&page, &mapped.shape);
            let shape = documented.shape(&Rules::of(&mapped.rules.attributes));
            let description = || documented.description(&block.description);
            mapped.rules.docs.get_or_insert_with(description);
            schema.add_action(token, block, &shape, &mapped.rules);
        }
        to_json(&schema)
    };
    describe().map_err(|error| session.explain(error))
}

fn add_function(schema: &mut PackageSchema, token: &str, invocable: &Invocable, page: &Page) {
    let mut function = invocable.for_schema();
    let outline = invocable.outline();
    let documented = Documented::new(page, &outline);
    let description = invocable.rules.docs.clone();
    let description = description.unwrap_or_else(|| documented.description(function.description));
    function.description = &description;
    // The page of a provider's function says no more of its parameters than its signature does.
    if function.category == Category::Function {
        return schema.add_function(token, &function);
    }
    let shape = documented.shape(&Rules::of(&invocable.rules.attributes));
    let function = FunctionSpec {
        arguments: &shape,
        result: &shape,
        ..function
    };
    schema.add_function(token, &function);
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
