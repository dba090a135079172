//! The Pulumi package schema, from which SDKs are made. Its names, types and flags are the Go bridge's.

use causeway_shim::Block;
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::{
    examples::with_examples,
    json::{Section, compact},
    schema_head,
    schema_types::{ObjectTypes, Scope, is_required_input, is_required_output, properties_where},
};
use crate::{
    go_bridge::nested_name_in_function,
    model::mapping::{RESULT, TRIGGERS},
    pulumi::{PluginName, Token},
    shape::{Field, Shape},
    spec::{Category, PackageSpec, manifest},
};

/// A package schema in the making.
#[derive(Serialize)]
pub(crate) struct PackageSchema {
    #[serde(flatten)]
    head: Map<String, Json>,
    types: ObjectTypes,
    resources: Section,
    functions: Section,
}

/// What the schema says of a function.
pub(crate) struct FunctionSpec<'a> {
    pub(crate) category: Category,
    pub(crate) arguments: &'a Shape,
    pub(crate) result: &'a Shape,
    pub(crate) description: &'a str,
    pub(crate) examples: &'a [manifest::Example],
    pub(crate) deprecated: bool,
    pub(crate) sdk_aliases: &'a [String],
}

impl PackageSchema {
    /// Begins the schema of a package that `plugin` serves.
    pub(crate) fn new(spec: &PackageSpec, plugin: &PluginName, config: &Shape) -> PackageSchema {
        let name = spec.name();
        let mut schema = PackageSchema {
            head: schema_head::of(spec, plugin),
            types: ObjectTypes::new(name, &spec.manifest),
            resources: Section::default(),
            functions: Section::default(),
        };
        let variables = schema.properties(
            config,
            "",
            Scope {
                for_inputs: false,
                both_ways: false,
                ..Scope::of("config")
            },
        );
        let mut settings = schema.properties(
            config,
            "Provider",
            Scope {
                both_ways: false,
                ..Scope::of("index")
            },
        );
        // No resource takes an `id`, so such a setting is for the stack's config alone.
        settings.remove("id");
        let required_inputs = properties_where(config, |field| is_required_input(field) && field.property != "id");
        let required = properties_where(config, is_required_input);
        let method = terraform_config_token(name);
        schema.head.insert(
            "config".into(),
            compact(json!({"variables": variables, "defaults": required})),
        );
        let provider = json!({
            "description": format!("The settings of the {name} provider, for resources that should not use the stack's."),
            "properties": without_unions(settings.clone()),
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
        schema.functions.insert(&method, &compact(terraform_config));
        schema
    }

    /// `query` is that of a type that can be listed.
    pub(crate) fn add_resource(
        &mut self,
        token: &str,
        block: &Block,
        shape: &Shape,
        rules: &manifest::Type,
        query: Option<&Shape>,
    ) {
        let Some(parts) = Token::parse(token) else { return };
        let resource = self.resource(parts, block, shape, rules, query);
        self.resources.insert(token, &compact(resource));
        for old in rules.sdk_aliases.iter().filter_map(|alias| Token::parse(alias)) {
            let mut resource = self.resource(old, block, shape, rules, None);
            // A program may go back to the old name, as in a revert, and that must not replace its object.
            let others = rules.aliases.iter().map(String::as_str).chain([token]);
            let others = others.filter(|other| *other != old.to_string());
            resource["aliases"] = others.map(|other| json!({"type": other})).collect();
            resource["deprecationMessage"] = renamed(parts);
            self.resources.insert(&old.to_string(), &compact(resource));
        }
    }

    fn resource(
        &mut self,
        Token { module, name, .. }: Token,
        block: &Block,
        shape: &Shape,
        rules: &manifest::Type,
        query: Option<&Shape>,
    ) -> Json {
        let scope = Scope::of(module);
        let mut outputs = self.properties(shape, name, scope);
        // Every Pulumi resource has an `id` of its own.
        outputs.remove("id");
        let mut inputs = inputs(shape, &outputs);
        let assets = rules
            .attributes
            .iter()
            .filter(|(_, rule)| rule.asset || rule.asset_content);
        for field in assets.filter_map(|(name, _)| shape.by_name(name)) {
            if let Some(Json::Object(input)) = inputs.get_mut(&field.property) {
                input.remove("type");
                input.insert("$ref".into(), "pulumi.json#/Asset".into());
            }
        }
        let is_named = |field: &Field| shape.auto_named().is_some_and(|named| named.name == field.name);
        let query = query.map(|query| {
            let properties =
                self.properties(query, &format!("List{name}"), Scope { both_ways: false, ..scope });
            compact(json!({"type": "object", "properties": properties, "required": properties_where(query, is_required_input)}))
        });
        json!({
            "description": with_examples(rules.docs.as_ref().unwrap_or(&block.description), &rules.examples),
            "aliases": aliases(rules),
            "deprecationMessage": block.deprecated.then_some("Deprecated"),
            "properties": without_unions(outputs.clone()),
            "required": properties_where(shape, |field| (is_required_output(field) || is_named(field)) && field.property != "id"),
            "inputProperties": inputs,
            "requiredInputs": properties_where(shape, |field| is_required_input(field) && !is_named(field)),
            "stateInputs": {"type": "object", "properties": outputs},
            "listInputs": query,
        })
    }

    /// An action's resource has no outputs, so that an input which becomes secret leaves no copy in the clear.
    pub(crate) fn add_action(&mut self, token: &str, block: &Block, shape: &Shape, rules: &manifest::Type) {
        let Some(Token { module, name, .. }) = Token::parse(token) else {
            return;
        };
        let scope = Scope {
            both_ways: false,
            ..Scope::of(module)
        };
        let mut inputs = self.properties(shape, name, scope);
        let triggers = json!({"$ref": "pulumi.json#/Any", "description": "The action runs again when this changes."});
        inputs.insert(TRIGGERS.into(), triggers);
        let own = rules.docs.as_ref().unwrap_or(&block.description);
        let description =
            format!("{own}\n\nThis action runs when its resource is created, and when `{TRIGGERS}` changes.");
        let resource = json!({
            "description": with_examples(description.trim_start(), &rules.examples),
            "aliases": aliases(rules),
            "deprecationMessage": block.deprecated.then_some("Deprecated"),
            "inputProperties": inputs,
            "requiredInputs": properties_where(shape, is_required_input),
        });
        self.resources.insert(token, &compact(resource));
    }

    pub(crate) fn add_function(&mut self, token: &str, function: &FunctionSpec) {
        let Some(parts) = Token::parse(token) else { return };
        let spec = self.function(parts, function);
        self.functions.insert(token, &compact(spec));
        for old in function.sdk_aliases.iter().filter_map(|alias| Token::parse(alias)) {
            let mut spec = self.function(old, function);
            spec["deprecationMessage"] = renamed(parts);
            self.functions.insert(&old.to_string(), &compact(spec));
        }
    }

    fn function(&mut self, token: Token, function: &FunctionSpec) -> Json {
        let mut spec = match function.category {
            Category::Function => self.positional_function(token, function),
            _ => self.reading_function(token, function),
        };
        spec["description"] = json!(with_examples(function.description, function.examples));
        spec["deprecationMessage"] = function.deprecated.then_some("Deprecated").into();
        spec
    }

    /// A data source or an ephemeral resource, whose result repeats its arguments.
    fn reading_function(&mut self, Token { module, name, .. }: Token, function: &FunctionSpec) -> Json {
        let FunctionSpec { arguments, result, .. } = function;
        let is_ephemeral = function.category == Category::Ephemeral;
        let scope = Scope {
            for_inputs: false,
            ..Scope::of(module)
        };
        // Go's SDK has a `NAMEResult` of its own, which the type of a `result` must not be called.
        let suffix = if is_ephemeral { "Data" } else { "" };
        let mut outputs = self.properties(result, &format!("{name}{suffix}"), scope);
        let inputs = inputs(arguments, &outputs);
        if is_ephemeral {
            outputs.values_mut().for_each(|output| output["secret"] = true.into());
        }
        json!({
            "inputs": argument_list(arguments, inputs),
            "outputs": {"type": "object", "properties": without_unions(outputs), "required": properties_where(result, is_required_output)},
            // An SDK's plain form of a function hands over a secret as an ordinary value.
            "plain": is_ephemeral.then_some(false),
        })
    }

    /// A provider's function, which SDKs call with one argument after another and which gives its value bare.
    fn positional_function(&mut self, token: Token, function: &FunctionSpec) -> Json {
        let Token { module, name, .. } = token;
        let FunctionSpec { arguments, result, .. } = function;
        let of_inputs = Scope {
            name_type: nested_name_in_function,
            ..Scope::of(module)
        };
        let of_outputs = Scope {
            for_inputs: false,
            ..of_inputs
        };
        let outputs = match result.by_name(RESULT).map(|field| &field.shape) {
            Some(object @ Shape::Object(_)) => json!({
                "type": "object",
                "properties": self.properties(object, &format!("{name}Result"), of_outputs),
                "required": properties_where(object, is_required_output),
            }),
            _ => self
                .properties(result, name, of_outputs)
                .into_values()
                .next()
                .unwrap_or_default(),
        };
        let inputs = self.properties(arguments, name, of_inputs);
        // Node's SDK looks for the type of a parameter among those of outputs. No SDK has code for an overlay.
        if arguments
            .fields()
            .iter()
            .any(|it| matches!(it.shape.innermost(), Shape::Object(_)))
        {
            let overlay = json!({"isOverlay": true, "outputs": {"type": "object", "properties": inputs}});
            let name = &format!("{name}ArgumentTypes");
            self.functions.insert(&Token { name, ..token }.to_string(), &overlay);
        }
        let in_order = (0..inputs.len()).filter_map(|position| arguments.by_name(&position.to_string()));
        json!({
            "multiArgumentInputs": in_order.map(|field| field.property.as_str()).collect::<Json>(),
            "inputs": argument_list(arguments, inputs),
            "outputs": outputs,
        })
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

/// The token of the provider's one method.
pub(crate) fn terraform_config_token(package: &str) -> String {
    format!("pulumi:providers:{package}/terraformConfig")
}

/// An output has the plain type alone, since the provider may return a value that an enum lacks.
fn without_unions(mut outputs: Map<String, Json>) -> Map<String, Json> {
    fn strip(ty: &mut Json) {
        let Json::Object(members) = ty else { return };
        members.remove("oneOf");
        for key in ["items", "additionalProperties"] {
            members.get_mut(key).into_iter().for_each(strip);
        }
    }
    outputs.values_mut().for_each(strip);
    outputs
}

/// What SDKs say of an old name for the type that has `token`.
fn renamed(token: Token) -> Json {
    format!("Use {} instead.", token.shortened()).into()
}

fn aliases(rules: &manifest::Type) -> Json {
    rules.aliases.iter().map(|alias| json!({"type": alias})).collect()
}

/// The `inputs` of a function, if it has any.
fn argument_list(arguments: &Shape, inputs: Map<String, Json>) -> Option<Json> {
    let required = properties_where(arguments, is_required_input);
    (!inputs.is_empty()).then(|| compact(json!({"type": "object", "properties": inputs, "required": required})))
}

fn inputs(object: &Shape, all: &Map<String, Json>) -> Map<String, Json> {
    properties_where(object, Field::is_input)
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), all.get(name)?.clone())))
        .collect()
}
