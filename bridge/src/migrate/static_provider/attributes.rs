//! The rules that give a type's attributes the form that a static provider's schema has them in.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::{examples::without_spans, pairing::pair_properties, repository::Repository};
use crate::{
    generate::is_required_output,
    go_bridge::nested_name,
    published::{Owner, Spec},
    pulumi::Token,
    session::is_named_for_content,
    shape::{Field, Shape},
    spec::{Attribute, Category},
};

/// An object of the old schema, as programs give it and as they get it.
struct OldObject<'a> {
    token: &'a str,
    /// What the names of the types within it start with.
    name: &'a str,
    inputs: &'a BTreeMap<String, Spec>,
    outputs: &'a BTreeMap<String, Spec>,
    /// Each is none if the schema does not say.
    required_inputs: Option<BTreeSet<String>>,
    required_outputs: Option<BTreeSet<String>>,
}

pub(super) struct AttributeRules<'a> {
    repository: &'a Repository,
    /// It is none for the provider's settings.
    category: Option<Category>,
    /// It is empty for those.
    type_name: &'a str,
    pub(super) rules: BTreeMap<String, Attribute>,
    /// The top-level strings that the provider requires and the old SDK did not, so that the bridge named them.
    pub(super) generated: Vec<String>,
    /// The property of each top-level attribute.
    pub(super) properties: BTreeMap<String, String>,
}

impl<'a> AttributeRules<'a> {
    /// `shape` is the one that the type has under no manifest.
    pub(super) fn of(
        repository: &'a Repository,
        category: Option<Category>,
        type_name: &'a str,
        token: &str,
        owner: &Owner,
        shape: &Shape,
    ) -> AttributeRules<'a> {
        let mut found = AttributeRules {
            repository,
            category,
            type_name,
            rules: BTreeMap::new(),
            generated: Vec::new(),
            properties: BTreeMap::new(),
        };
        let old = OldObject {
            token,
            name: Token::parse(token).map_or("Provider", |token| token.name),
            inputs: owner.inputs().properties,
            outputs: owner.outputs().properties,
            required_inputs: Some(owner.inputs().required.clone()),
            required_outputs: category.map(|_| owner.outputs().required.clone()),
        };
        found.object("", &old, shape);
        found
    }

    /// `prefix` is the object's dotted path, with a dot at its end.
    fn object(&mut self, prefix: &str, old: &OldObject, shape: &Shape) {
        let properties = old
            .inputs
            .keys()
            .chain(old.outputs.keys())
            .map(String::as_str)
            .collect();
        for (name, property) in pair_properties(self.repository, self.type_name, old.token, properties, shape) {
            let spec = old.inputs.get(property).or(old.outputs.get(property));
            let (Some(field), Some(spec)) = (shape.by_name(name), spec) else {
                continue;
            };
            let path = format!("{prefix}{name}");
            let mut rule = self.form(field, property, spec, old.outputs.get(property));
            if prefix.is_empty() {
                self.top_level(&mut rule, field, property, spec, old);
            }
            self.requirements(&mut rule, field, property, old);
            if let Some(nested) = self
                .nested(spec)
                .filter(|_| matches!(field.shape.innermost(), Shape::Object(_)))
            {
                let usual = nested_name(old.name, &as_ruled(field, property, spec));
                rule.type_name = (nested.name != usual).then(|| nested.name.to_owned());
                self.object(&format!("{path}."), &nested, field.shape.innermost());
            }
            if rule != Attribute::default() {
                self.rules.insert(path, rule);
            }
        }
    }

    /// What its name, its type and its documentation take.
    fn form(&self, field: &Field, property: &str, spec: &Spec, output: Option<&Spec>) -> Attribute {
        let mut rule = Attribute::default();
        rule.flatten = match (&field.shape, spec.items.is_some()) {
            (Shape::One(_), true) => Some(false),
            (Shape::List(_) | Shape::Set(_), false) => Some(true),
            _ => None,
        };
        // A property's usual name depends on whether it is flattened.
        rule.name = (field.property != property || rule.flatten.is_some()).then(|| property.to_owned());
        let is_secret = spec.secret || output.is_some_and(|output| output.secret);
        // A release may have made it sensitive since, and no rule of ours takes that back.
        rule.secret = (is_secret && !field.is_secret()).then_some(true);

        let alternatives = spec.innermost().alternatives();
        let is_enum = |spec: &Spec| {
            self.repository
                .schema
                .named(spec)
                .is_some_and(|it| !it.values.is_empty())
        };
        let enum_spec = alternatives.iter().find(|it| is_enum(it));
        rule.enum_name = enum_spec.and_then(Spec::token).map(enum_key);
        rule.enum_only = is_enum(spec.innermost()) && output.is_none_or(|output| is_enum(output.innermost()));
        if matches!(field.shape.innermost(), Shape::Number) {
            let kind = enum_spec
                .and_then(|it| self.repository.schema.named(it))
                .unwrap_or(spec.innermost());
            rule.exact = kind.kind == "string";
            rule.integer = (kind.kind == "integer").then_some(true);
        }
        let takes_default =
            field.is_input() && matches!(self.category, None | Some(Category::Resource | Category::DataSource));
        let is_scalar = |value: &&Json| !value.is_null() && !value.is_array() && !value.is_object();
        rule.default = spec
            .default_value()
            .filter(is_scalar)
            .filter(|_| takes_default)
            .cloned();
        rule.csharp_name = spec.csharp_name().map(String::from);
        let docs = without_spans(&spec.description);
        rule.docs = Some(docs).filter(|docs| !docs.is_empty() && docs != field.description.trim());
        rule
    }

    fn top_level(&mut self, rule: &mut Attribute, field: &Field, property: &str, spec: &Spec, old: &OldObject) {
        self.properties.insert(field.name.clone(), property.to_owned());
        if self.category.is_none() {
            rule.env = spec.environment().into_iter().map(String::from).collect();
        }
        // Unless it is named, `hide_id` would take it away.
        if field.name == "id" && self.category.is_some() && old.inputs.contains_key(property) {
            rule.name = Some(property.to_owned());
        }
        if self.category != Some(Category::Resource) {
            return;
        }
        if spec.is_asset() && field.is_string_input() {
            rule.asset_content = is_named_for_content(&field.name);
            rule.asset = !rule.asset_content;
        }
        let was_required = old.required_inputs.as_ref().is_some_and(|all| all.contains(property));
        if field.usage.required && field.is_string_input() && !was_required && rule.default.is_none() {
            self.generated.push(field.name.clone());
        }
    }

    fn requirements(&self, rule: &mut Attribute, field: &Field, property: &str, old: &OldObject) {
        let is_filled_in = rule.default.is_some() || !rule.env.is_empty();
        let was_required = old.required_inputs.as_ref().map(|all| all.contains(property));
        let is_required = field.usage.required && !is_filled_in;
        if field.is_input() && old.inputs.contains_key(property) {
            rule.required = was_required.filter(|was| *was != is_required);
        }
        let was_there = old.required_outputs.as_ref().map(|all| all.contains(property));
        let is_changed = rule.required.is_some() || is_filled_in;
        if old.outputs.contains_key(property) {
            rule.required_output = was_there.filter(|was| is_changed || *was != is_required_output(field));
        }
    }

    /// The object within a property. Its `required` is that of inputs in a resource, and of outputs in a function.
    fn nested<'b>(&self, spec: &'b Spec) -> Option<OldObject<'b>>
    where
        'a: 'b,
    {
        let token = spec.innermost().token()?;
        let named = self.repository.schema.types.get(token)?;
        let [inputs, outputs] = ["requiredInputs", "requiredOutputs"].map(|key| named.required_in_node(key));
        // Node is told that nothing is required of a way in which the type is never used.
        let is_function = self.category.is_some_and(|it| !it.is_pulumi_resource());
        let is_told = |required: &BTreeSet<String>| !required.is_empty() || named.object().required.is_empty();
        Some(OldObject {
            token,
            name: Token::parse(token)?.name,
            inputs: named.object().properties,
            outputs: named.object().properties,
            required_inputs: Some(inputs).filter(|it| !is_function || is_told(it)),
            required_outputs: Some(outputs).filter(|it| is_function || is_told(it)),
        })
    }
}

/// The field as far as the name of its type depends on it, once the rules are obeyed.
fn as_ruled(field: &Field, property: &str, spec: &Spec) -> Field {
    let object = Box::new(Shape::Cut);
    let shape = if spec.items.is_some() {
        Shape::List(object)
    } else {
        *object
    };
    Field::new(&field.name, property, shape, field.usage)
}

/// An enum's key in the manifest. Two modules may have one of the same name.
pub(super) fn enum_key(token: &str) -> String {
    match Token::parse(token) {
        Some(Token {
            module: "index", name, ..
        }) => name.to_owned(),
        Some(Token { module, name, .. }) => format!("{module}_{name}"),
        None => token.to_owned(),
    }
}
