//! The Pulumi package schema, from which SDKs are made. Its names, types and flags are the Go bridge's.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use causeway_shim::Block;
use serde::Serialize;
use serde_json::{Map, Value as Json, json, value::RawValue};

use crate::{
    info::{ProviderInfo, Source},
    mapping::{Field, Shape},
    naming::{Invoked, capitalized, singular},
};

/// Each entry is written out at once: a large provider has tens of thousands, which as trees would take gigabytes.
type Section = BTreeMap<String, Box<RawValue>>;

/// A package schema in the making.
#[derive(Serialize)]
pub(crate) struct PackageSchema {
    #[serde(flatten)]
    head: Map<String, Json>,
    types: Section,
    resources: Section,
    functions: Section,
    #[serde(skip)]
    name: String,
}

/// What the schema says of a function.
pub(crate) struct FunctionSpec<'a> {
    pub(crate) kind: Invoked,
    pub(crate) arguments: &'a Shape,
    pub(crate) result: &'a Shape,
    pub(crate) description: &'a str,
    pub(crate) deprecated: bool,
}

/// Whose object types are being declared.
#[derive(Clone, Copy)]
struct Scope {
    module: &'static str,
    /// Whether `required` follows the rule for inputs. Node is told of the other rule apart.
    for_inputs: bool,
    /// Whether the other rule applies too.
    both_ways: bool,
}

impl PackageSchema {
    /// Begins the schema of a package that the plugin `base` (a name and a version) serves.
    pub(crate) fn new(info: &ProviderInfo, base: (&str, &str), config: &Shape) -> PackageSchema {
        let name = info.name();
        let mut schema = PackageSchema {
            head: head(info, base),
            types: Section::new(),
            resources: Section::new(),
            functions: Section::new(),
            name: name.to_owned(),
        };
        let variables = schema.properties(config, "", Scope { module: "config", for_inputs: false, both_ways: false });
        let mut settings =
            schema.properties(config, "Provider", Scope { module: "index", for_inputs: true, both_ways: false });
        // No resource takes an `id`, so such a setting is for the stack's config alone.
        settings.remove("id");
        let required_inputs = names(config, |field| is_required_input(field) && field.property != "id");
        let (required, method) = (names(config, is_required_input), format!("pulumi:providers:{name}/terraformConfig"));
        schema.head.insert("config".into(), compact(json!({"variables": variables, "defaults": required})));
        let provider = json!({
            "description": format!("The settings of the {name} provider, for resources that should not use the stack's."),
            "properties": settings,
            "required": required_inputs,
            "inputProperties": settings,
            "requiredInputs": required_inputs,
            "methods": {"terraformConfig": method},
        });
        schema.head.insert("provider".into(), compact(provider));
        let any_map = json!({"type": "object", "additionalProperties": {"$ref": "pulumi.json#/Any"}});
        let terraform_config = json!({
            "description": "The provider's settings under their Terraform names.",
            "inputs": {"type": "object", "properties": {"__self__": {"$ref": "#/provider"}}, "required": ["__self__"]},
            "outputs": {"type": "object", "properties": {"result": any_map}, "required": ["result"]},
        });
        insert(&mut schema.functions, &method, terraform_config);
        schema
    }

    /// `assets` names the attributes whose inputs are typed as assets. `query` is that of a type that can be listed.
    pub(crate) fn add_resource(
        &mut self,
        token: &str,
        block: &Block,
        shape: &Shape,
        assets: &[&str],
        query: Option<&Shape>,
    ) {
        let scope = Scope { module: "index", for_inputs: true, both_ways: true };
        let mut outputs = self.properties(shape, type_name(token), scope);
        // Every Pulumi resource has an `id` of its own.
        outputs.remove("id");
        let mut inputs = inputs(shape, &outputs);
        for field in assets.iter().filter_map(|name| shape.by_name(name)) {
            if let Some(Json::Object(input)) = inputs.get_mut(&field.property) {
                input.remove("type");
                input.insert("$ref".into(), "pulumi.json#/Asset".into());
            }
        }
        let is_named = |field: &Field| auto_named(shape).is_some_and(|named| named.name == field.name);
        let query = query.map(|query| {
            let properties =
                self.properties(query, &format!("List{}", type_name(token)), Scope { both_ways: false, ..scope });
            compact(json!({"type": "object", "properties": properties, "required": names(query, is_required_input)}))
        });
        let resource = json!({
            "description": text(&block.description),
            "deprecationMessage": block.deprecated.then_some("Deprecated"),
            "properties": outputs,
            "required": names(shape, |field| (is_required_output(field) || is_named(field)) && field.property != "id"),
            "inputProperties": inputs,
            "requiredInputs": names(shape, |field| is_required_input(field) && !is_named(field)),
            "stateInputs": {"type": "object", "properties": outputs},
            "listInputs": query,
        });
        insert(&mut self.resources, token, resource);
    }

    pub(crate) fn add_function(&mut self, token: &str, function: &FunctionSpec) {
        let FunctionSpec { kind, arguments, result, .. } = function;
        let scope = Scope { module: "index", for_inputs: false, both_ways: true };
        let mut outputs = self.properties(result, type_name(token), scope);
        let inputs = match kind {
            Invoked::Function => {
                // An argument may be called `result` too, and its types need other names.
                let owner = format!("{}Input", type_name(token));
                self.properties(arguments, &owner, Scope { for_inputs: true, both_ways: false, ..scope })
            }
            _ => inputs(arguments, &outputs),
        };
        let mut required = names(result, is_required_output);
        match kind {
            // No result has it, but programs written for the Go bridge may mention it.
            Invoked::DataSource if !outputs.contains_key("id") => {
                outputs.insert("id".into(), json!({"type": "string"}));
                required.push("id");
            }
            Invoked::Ephemeral => outputs.values_mut().for_each(|output| output["secret"] = true.into()),
            _ => {}
        }
        let arguments =
            json!({"type": "object", "properties": inputs, "required": names(arguments, is_required_input)});
        let function = json!({
            "description": text(function.description),
            "deprecationMessage": function.deprecated.then_some("Deprecated"),
            "inputs": (!inputs.is_empty()).then(|| compact(arguments)),
            "outputs": {"type": "object", "properties": outputs, "required": required},
            // An SDK's plain form of a function hands over a secret as an ordinary value.
            "plain": (*kind == Invoked::Ephemeral).then_some(false),
        });
        insert(&mut self.functions, token, function);
    }

    /// Describes an object's fields, and declares their types under names that start with `owner`.
    fn properties(&mut self, object: &Shape, owner: &str, scope: Scope) -> Map<String, Json> {
        let property = |field: &Field| {
            let is_array = matches!(field.shape, Shape::List(_) | Shape::Set(_));
            let name = if is_array { singular(&field.property) } else { field.property.clone() };
            let (underscores, word) = name.split_at(name.len() - name.trim_start_matches('_').len());
            let name = if owner.is_empty() {
                field.property.clone()
            } else {
                format!("{owner}{underscores}{}", capitalized(word))
            };
            let both_ways = scope.both_ways && (scope.for_inputs || field.is_input());
            let mut property = self.reference(&field.shape, &name, Scope { both_ways, ..scope });
            property["description"] = text(&field.description).into();
            property["secret"] = field.is_secret().then_some(true).into();
            property["deprecationMessage"] = field.usage.deprecated.then_some("Deprecated").into();
            (field.property.clone(), compact(property))
        };
        object.fields().iter().map(property).collect()
    }

    fn reference(&mut self, shape: &Shape, name: &str, scope: Scope) -> Json {
        let any = json!({"$ref": "pulumi.json#/Any"});
        match shape {
            Shape::String | Shape::Exact => json!({"type": "string"}),
            Shape::Number => json!({"type": "number"}),
            Shape::Bool => json!({"type": "boolean"}),
            Shape::Dynamic | Shape::Cut => any,
            Shape::Tuple(_) => json!({"type": "array", "items": any}),
            Shape::One(element) => self.reference(element, name, scope),
            Shape::List(element) | Shape::Set(element) => {
                json!({"type": "array", "items": self.reference(element, name, scope)})
            }
            Shape::Map(element) => {
                json!({"type": "object", "additionalProperties": self.reference(element, name, scope)})
            }
            Shape::Object(_) => {
                let token = format!("{}:{}/{name}:{name}", self.name, scope.module);
                let (inputs, outputs) = (names(shape, is_required_input), names(shape, is_required_output));
                let (required, other, key) = match scope.for_inputs {
                    true => (inputs, outputs, "requiredOutputs"),
                    false => (outputs, inputs, "requiredInputs"),
                };
                let other = if scope.both_ways { other } else { Vec::new() };
                let object = json!({
                    "type": "object",
                    "properties": self.properties(shape, name, scope),
                    "language": (other != required).then(|| json!({"nodejs": {key: other}})),
                    "required": required,
                });
                insert(&mut self.types, &token, object);
                json!({"$ref": format!("#/types/{token}")})
            }
        }
    }
}

/// The field that gets a generated name when a program gives none.
pub(crate) fn auto_named(resource: &Shape) -> Option<&Field> {
    resource.by_name("name").filter(|field| field.is_input() && matches!(field.shape, Shape::String))
}

fn head(info: &ProviderInfo, base: (&str, &str)) -> Map<String, Json> {
    let (name, (provider, version)) = (info.name(), info.source.release());
    let major = version.split('.').next().filter(|major| !["0", "1"].contains(major));
    let major = major.map(|major| format!("v{major}/")).unwrap_or_default();
    let publisher = if let Source::Remote { url, .. } = &info.source { url.rsplit('/').nth(1) } else { None };
    // The public registries take a provider from this repository alone. Of any other, nothing is known.
    let is_public = matches!(&info.source, Source::Remote { url, .. }
        if url.starts_with("registry.opentofu.org/") || url.starts_with("registry.terraform.io/"));
    let repository =
        publisher.filter(|_| is_public).map(|it| format!("https://github.com/{it}/terraform-provider-{provider}"));
    let description = format!("The Terraform provider {provider}, as a Pulumi package.");
    let head = json!({
        "name": name,
        "version": version,
        "description": description,
        "publisher": publisher,
        "repository": repository,
        "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
        "parameterization": {
            "baseProvider": {"name": base.0, "version": base.1},
            "parameter": BASE64_STANDARD.encode(info.to_parameter()),
        },
        "language": {
            "csharp": {"compatibility": "tfbridge20", "liftSingleValueMethodReturns": true, "respectSchemaVersion": true},
            "go": {
                "importBasePath": format!("github.com/pulumi/pulumi-terraform-provider/sdks/go/{name}/{major}{name}"),
                "rootPackageName": name,
                "liftSingleValueMethodReturns": true,
                "generateExtraInputTypes": true,
                "respectSchemaVersion": true,
            },
            "nodejs": {
                "packageDescription": description,
                "compatibility": "tfbridge20",
                "disableUnionOutputTypes": true,
                "liftSingleValueMethodReturns": true,
                "respectSchemaVersion": true,
            },
            "python": {"compatibility": "tfbridge20", "respectSchemaVersion": true, "pyproject": {"enabled": true}},
        },
    });
    if let Json::Object(head) = compact(head) { head } else { Map::new() }
}

fn is_required_input(field: &Field) -> bool {
    field.usage.required
}

fn is_required_output(field: &Field) -> bool {
    field.usage.required || field.usage.computed
}

fn names(object: &Shape, test: impl Fn(&Field) -> bool) -> Vec<&str> {
    object.fields().iter().filter(|field| test(field)).map(|field| field.property.as_str()).collect()
}

fn inputs(object: &Shape, all: &Map<String, Json>) -> Map<String, Json> {
    names(object, Field::is_input)
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), all.get(name)?.clone())))
        .collect()
}

fn type_name(token: &str) -> &str {
    token.rsplit(':').next().unwrap_or(token)
}

/// A provider's documentation. Pulumi would act on a shortcode in it.
fn text(description: &str) -> Option<String> {
    (!description.is_empty()).then(|| description.replace("{{%", "{{ %"))
}

/// An object without its null and empty members.
pub(crate) fn compact(mut json: Json) -> Json {
    if let Json::Object(members) = &mut json {
        members.retain(|_, v| !(v.is_null() || v.as_array().is_some_and(Vec::is_empty) || *v == json!({})));
    }
    json
}

fn insert(section: &mut Section, token: &str, json: Json) {
    section.extend(serde_json::value::to_raw_value(&compact(json)).map(|text| (token.to_owned(), text)));
}
