//! The Pulumi package schema, from which SDKs are made. Its names, types and flags are the Go bridge's.

mod head;
mod sharing;
mod types;

use std::{borrow::Cow, collections::BTreeMap};

use causeway_shim::Block;
use serde::Serialize;
use serde_json::{Map, Value as Json, json, value::RawValue};

use self::{
    head::head,
    types::{Scope, Types},
};
use crate::{
    info::ProviderInfo,
    manifest::Type,
    mapping::{Field, Shape},
    naming::Invoked,
};

/// Each entry is written out at once: a large provider has tens of thousands, which as trees would take gigabytes.
type Section = BTreeMap<String, Box<RawValue>>;

/// A package schema in the making.
#[derive(Serialize)]
pub(crate) struct PackageSchema {
    #[serde(flatten)]
    head: Map<String, Json>,
    types: Types,
    resources: Section,
    functions: Section,
}

/// What the schema says of a function.
pub(crate) struct FunctionSpec<'a> {
    pub(crate) kind: Invoked,
    pub(crate) arguments: &'a Shape,
    pub(crate) result: &'a Shape,
    pub(crate) description: &'a str,
    pub(crate) deprecated: bool,
}

impl PackageSchema {
    /// Begins the schema of a package that the plugin `base` (a name and a version) serves.
    pub(crate) fn new(info: &ProviderInfo, base: (&str, &str), config: &Shape) -> PackageSchema {
        let name = info.name();
        let mut schema = PackageSchema {
            head: head(info, base),
            types: Types::new(name, info.options.share_types),
            resources: Section::new(),
            functions: Section::new(),
        };
        let variables = schema.properties(
            config,
            "",
            Scope {
                module: "config",
                for_inputs: false,
                both_ways: false,
            },
        );
        let mut settings = schema.properties(
            config,
            "Provider",
            Scope {
                module: "index",
                for_inputs: true,
                both_ways: false,
            },
        );
        // No resource takes an `id`, so such a setting is for the stack's config alone.
        settings.remove("id");
        let required_inputs = names(config, |field| is_required_input(field) && field.property != "id");
        let (required, method) = (
            names(config, is_required_input),
            format!("pulumi:providers:{name}/terraformConfig"),
        );
        schema.head.insert(
            "config".into(),
            compact(json!({"variables": variables, "defaults": required})),
        );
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

    /// `query` is that of a type that can be listed.
    pub(crate) fn add_resource(
        &mut self,
        token: &str,
        block: &Block,
        shape: &Shape,
        rules: &Type,
        query: Option<&Shape>,
    ) {
        let scope = Scope {
            module: module(token),
            for_inputs: true,
            both_ways: true,
        };
        let mut outputs = self.properties(shape, type_name(token), scope);
        // Every Pulumi resource has an `id` of its own.
        outputs.remove("id");
        let mut inputs = inputs(shape, &outputs);
        let assets = rules.attributes.iter().filter(|(_, rule)| rule.asset);
        for field in assets.filter_map(|(name, _)| shape.by_name(name)) {
            if let Some(Json::Object(input)) = inputs.get_mut(&field.property) {
                input.remove("type");
                input.insert("$ref".into(), "pulumi.json#/Asset".into());
            }
        }
        let is_named = |field: &Field| shape.auto_named().is_some_and(|named| named.name == field.name);
        let query = query.map(|query| {
            let properties = self.properties(
                query,
                &format!("List{}", type_name(token)),
                Scope {
                    both_ways: false,
                    ..scope
                },
            );
            compact(json!({"type": "object", "properties": properties, "required": names(query, is_required_input)}))
        });
        let resource = json!({
            "description": text(rules.docs.as_ref().unwrap_or(&block.description)),
            "aliases": rules.aliases.iter().map(|alias| json!({"type": alias})).collect::<Json>(),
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
        let FunctionSpec {
            kind,
            arguments,
            result,
            ..
        } = function;
        let scope = Scope {
            module: module(token),
            for_inputs: false,
            both_ways: true,
        };
        // Go's SDK has a `NAMEResult` of its own, which the type of a `result` must not be called.
        let suffix = match kind {
            Invoked::DataSource => "",
            Invoked::Ephemeral => "Data",
            Invoked::Function => "Return",
        };
        let mut outputs = self.properties(result, &format!("{}{suffix}", type_name(token)), scope);
        let inputs = match kind {
            Invoked::Function => {
                // An argument may be called `result` too, and its types need other names.
                let owner = format!("{}Input", type_name(token));
                self.properties(
                    arguments,
                    &owner,
                    Scope {
                        for_inputs: true,
                        both_ways: false,
                        ..scope
                    },
                )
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
        let properties = self.types.declare_within(object, owner, scope);
        properties
            .into_iter()
            .map(|(name, property)| (name.to_owned(), json!(property)))
            .collect()
    }
}

fn is_required_input(field: &Field) -> bool {
    field.usage.required
}

fn is_required_output(field: &Field) -> bool {
    field.usage.required || field.usage.computed
}

fn names(object: &Shape, test: impl Fn(&Field) -> bool) -> Vec<&str> {
    object
        .fields()
        .iter()
        .filter(|field| test(field))
        .map(|field| field.property.as_str())
        .collect()
}

fn inputs(object: &Shape, all: &Map<String, Json>) -> Map<String, Json> {
    names(object, Field::is_input)
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), all.get(name)?.clone())))
        .collect()
}

fn module(token: &str) -> &str {
    token.split([':', '/']).nth(1).unwrap_or("index")
}

fn type_name(token: &str) -> &str {
    token.rsplit(':').next().unwrap_or(token)
}

/// A provider's documentation. Pulumi would act on a shortcode in it.
fn text(description: &str) -> Option<Cow<'_, str>> {
    match description {
        "" => None,
        _ if description.contains("{{%") => Some(description.replace("{{%", "{{ %").into()),
        _ => Some(description.into()),
    }
}

/// An object without its null and empty members.
pub(crate) fn compact(mut json: Json) -> Json {
    if let Json::Object(members) = &mut json {
        members.retain(|_, v| {
            !(v.is_null() || v.as_array().is_some_and(Vec::is_empty) || v.as_object().is_some_and(Map::is_empty))
        });
    }
    json
}

fn insert(section: &mut Section, token: &str, json: Json) {
    section.extend(serde_json::value::to_raw_value(&compact(json)).map(|text| (token.to_owned(), text)));
}
