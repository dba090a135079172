//! How one Terraform schema looks in Pulumi. The package schema and every conversion follow the same [`Shape`].

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use causeway_shim::{Block, Kind, Nesting, Signature, Step, Type, Usage};

use crate::{
    error::suggestion,
    manifest::Attribute,
    naming::{camel_case, plural},
    path::{PropertyPath, Segment},
};

/// The outputs that hold what bridges keep beside an object.
pub(crate) const META: &str = "__meta";
pub(crate) const RECORD: &str = "__causeway";
pub(crate) const DELTA: &str = "__pulumi_raw_state_delta";

/// The output that holds what a provider's function returns.
pub(crate) const RESULT: &str = "result";

/// What is said of the attribute at a dotted Terraform path. The empty path is that of an attribute around.
pub(crate) type Rule<'a> = (&'a str, &'a Attribute);

pub(crate) fn rules(attributes: &BTreeMap<String, Attribute>) -> Vec<Rule<'_>> {
    attributes
        .iter()
        .map(|(path, attribute)| (path.as_str(), attribute))
        .collect()
}

/// A Terraform type, with all that decides its Pulumi form.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    String,
    Number,
    /// A number that Pulumi sees as a string.
    Exact,
    Bool,
    Dynamic,
    List(Box<Shape>),
    Set(Box<Shape>),
    /// A list or set of at most one item. Pulumi sees that item, or nothing.
    One(Box<Shape>),
    Map(Box<Shape>),
    Tuple(Vec<Shape>),
    Object(Arc<Fields>),
    /// In a prior type: an object whose members were not recorded, because the state held none.
    Cut,
}

/// An attribute or block.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// Its Terraform name.
    pub(crate) name: String,
    /// Its Pulumi name.
    pub(crate) property: String,
    pub(crate) shape: Shape,
    pub(crate) usage: Usage,
    pub(crate) description: String,
}

impl Field {
    pub(crate) fn is_input(&self) -> bool {
        self.usage.required || self.usage.optional
    }

    pub(crate) fn is_string_input(&self) -> bool {
        self.is_input() && matches!(self.shape, Shape::String)
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.usage.sensitive || self.usage.write_only
    }

    /// Whether it, or any field within it, is secret.
    pub(crate) fn has_secret(&self) -> bool {
        self.is_secret() || self.shape.has_secret()
    }

    /// Obeys the rule for this field, but for what concerns its name and its numbers.
    fn ruled(mut self, rule: Option<&Attribute>) -> Field {
        let Some(rule) = rule else { return self };
        if let (Some(true), Shape::List(item) | Shape::Set(item)) = (rule.flatten, &self.shape)
            // One list within another could not be told from the other.
            && !matches!(**item, Shape::List(_) | Shape::Set(_) | Shape::Tuple(_) | Shape::Dynamic)
        {
            self.shape = Shape::One(item.clone());
        }
        self.usage.sensitive = rule.secret.unwrap_or(self.usage.sensitive);
        self.description = rule.docs.clone().unwrap_or(self.description);
        if !rule.env.is_empty() {
            (self.usage.required, self.usage.optional) = (false, true);
            let default = format!("If it is not set, it is read from `{}`.", rule.env.join("` or else `"));
            self.description = format!("{} {default}", self.description).trim_start().to_owned();
        }
        self
    }
}

/// An object's fields, in the order of their Terraform names.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    all: Vec<Field>,
    by_property: Vec<usize>,
    /// In a resource, the Terraform name of the input that is generated when a program gives none.
    auto_named: Option<String>,
    /// Of any depth. Each request asks, and a type may have tens of thousands of fields.
    has_secret: bool,
    has_dynamic: bool,
}

/// Whose schema is mapped. Pulumi reserves other top-level names for each.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Resource {
        package: &'a str,
        short_name: &'a str,
        auto_named: Option<&'a str>,
    },
    Provider {
        package: &'a str,
    },
    Other,
}

impl Shape {
    /// Maps a schema. A rule that fits nothing in it is ignored.
    pub(crate) fn of(block: &Block, owner: Owner, rules: &[Rule]) -> Shape {
        let fields = block.members.iter().map(|(name, member)| {
            let (rule, within) = (rule_for(rules, name), below(rules, name));
            let may_flatten = rule.is_none_or(|rule| rule.flatten != Some(false));
            let shape = match &member.kind {
                Kind::Plain(ty) => Shape::of_type(ty, &within),
                Kind::Nested(nested) => {
                    let object = Box::new(Shape::of(&nested.body, Owner::Other, &within));
                    match nested.nesting {
                        Nesting::Single | Nesting::Group => *object,
                        Nesting::Map => Shape::Map(object),
                        _ if nested.is_block && nested.max_items == Some(1) && may_flatten => Shape::One(object),
                        Nesting::List => Shape::List(object),
                        Nesting::Set => Shape::Set(object),
                    }
                }
            };
            let (name, description) = (name.clone(), member.description.clone());
            Field {
                name,
                property: String::new(),
                shape,
                usage: member.usage,
                description,
            }
            .ruled(rule)
        });
        let auto_named = if let Owner::Resource { auto_named, .. } = owner {
            auto_named
        } else {
            None
        };
        Shape::with_fields(named(fields.collect(), owner, rules), auto_named)
    }

    /// Maps a function: its arguments, whose Terraform names are their positions, and an object that holds its result.
    pub(crate) fn of_function(signature: &Signature, rules: &[Rule]) -> (Shape, Shape) {
        let (mut arguments, mut taken) = (Vec::new(), HashSet::new());
        for (position, parameter) in signature.parameters.iter().chain(&signature.variadic).enumerate() {
            let is_variadic = position == signature.parameters.len();
            let own = argument_name(&parameter.name, position);
            let (rule, shape) = (
                rule_for(rules, &own),
                Shape::of_type(&parameter.ty, &below(rules, &own)),
            );
            let shape = if is_variadic {
                Shape::List(Box::new(shape))
            } else {
                shape
            };
            let own = camel_case(&own.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            let mut names = std::iter::once(own.clone()).chain((2..).map(|count| format!("{own}{count}")));
            let property = names
                .find(|name| name != "pulumi" && taken.insert(name.clone()))
                .unwrap_or_default();
            let mut usage = Usage::default();
            usage.optional = is_variadic || parameter.allows_null;
            usage.required = !usage.optional;
            let description = parameter.description.clone();
            let property = rule.and_then(|rule| rule.name.clone()).unwrap_or(property);
            arguments.push(
                Field {
                    name: position.to_string(),
                    property,
                    shape,
                    usage,
                    description,
                }
                .ruled(rule),
            );
        }
        let (shape, mut usage) = (
            Shape::of_type(&signature.returns, &below(rules, RESULT)),
            Usage::default(),
        );
        usage.computed = true;
        let rule = rule_for(rules, RESULT);
        let property = rule.and_then(|rule| rule.name.clone()).unwrap_or(RESULT.into());
        let result = Field {
            name: RESULT.into(),
            property,
            shape,
            usage,
            description: String::new(),
        }
        .ruled(rule);
        (Shape::object(arguments), Shape::object(vec![result]))
    }

    fn of_type(ty: &Type, rules: &[Rule]) -> Shape {
        let of = |ty| Shape::of_type(ty, rules);
        match ty {
            Type::String => Shape::String,
            Type::Number if rules.iter().any(|(path, rule)| path.is_empty() && rule.exact) => Shape::Exact,
            Type::Number => Shape::Number,
            Type::Bool => Shape::Bool,
            Type::Dynamic => Shape::Dynamic,
            Type::List(element) => Shape::List(Box::new(of(element))),
            Type::Set(element) => Shape::Set(Box::new(of(element))),
            Type::Map(element) => Shape::Map(Box::new(of(element))),
            Type::Tuple(elements) => Shape::Tuple(elements.iter().map(of).collect()),
            Type::Object(attributes) => {
                // The wire does not say which members of a plain object may be left out, so all may.
                let mut usage = Usage::default();
                usage.optional = true;
                let field = |(name, ty): (&String, _)| {
                    let shape = Shape::of_type(ty, &below(rules, name));
                    Field {
                        name: name.clone(),
                        property: String::new(),
                        shape,
                        usage,
                        description: String::new(),
                    }
                    .ruled(rule_for(rules, name))
                };
                Shape::object(named(attributes.iter().map(field).collect(), Owner::Other, rules))
            }
        }
    }

    pub(crate) fn object(all: Vec<Field>) -> Shape {
        Shape::with_fields(all, None)
    }

    fn with_fields(mut all: Vec<Field>, auto_named: Option<&str>) -> Shape {
        all.sort_by(|a, b| a.name.cmp(&b.name));
        let mut by_property: Vec<_> = (0..all.len()).collect();
        by_property.sort_by_key(|index| &all[*index].property);
        let has_secret = all.iter().any(Field::has_secret);
        let has_dynamic = all.iter().any(|field| field.shape.has_dynamic());
        let auto_named = auto_named.map(String::from);
        Shape::Object(Arc::new(Fields {
            all,
            by_property,
            auto_named,
            has_secret,
            has_dynamic,
        }))
    }

    /// The field of a resource that gets a generated name when a program gives none.
    pub(crate) fn auto_named(&self) -> Option<&Field> {
        let Shape::Object(fields) = self else { return None };
        self.by_name(fields.auto_named.as_ref()?)
            .filter(|field| field.is_string_input())
    }

    /// An object's fields. Any other shape has none.
    pub(crate) fn fields(&self) -> &[Field] {
        if let Shape::Object(fields) = self {
            &fields.all
        } else {
            &[]
        }
    }

    pub(crate) fn by_name(&self, name: &str) -> Option<&Field> {
        self.fields()
            .get(self.fields().binary_search_by_key(&name, |field| &field.name).ok()?)
    }

    pub(crate) fn by_property(&self, property: &str) -> Option<&Field> {
        let Shape::Object(fields) = self else { return None };
        let found = fields
            .by_property
            .binary_search_by_key(&property, |index| &fields.all[*index].property);
        Some(&fields.all[fields.by_property[found.ok()?]])
    }

    /// The shape of a collection's element. Where there is no telling, it is dynamic.
    pub(crate) fn element(&self, index: usize) -> &Shape {
        match self {
            Shape::List(element) | Shape::Set(element) | Shape::One(element) | Shape::Map(element) => element,
            Shape::Tuple(elements) => elements.get(index).unwrap_or(&Shape::Dynamic),
            _ => &Shape::Dynamic,
        }
    }

    /// The shape of what Pulumi sees here: a one-item list is its item.
    pub(crate) fn flattened(&self) -> &Shape {
        if let Shape::One(element) = self { element } else { self }
    }

    /// The shape of the member `key` of a property of this shape.
    pub(crate) fn member(&self, key: &str) -> &Shape {
        let shape = self.flattened();
        shape.by_property(key).map_or(shape.element(0), |field| &field.shape)
    }

    /// The shape within any number of collections.
    pub(crate) fn innermost(&self) -> &Shape {
        match self {
            Shape::List(element) | Shape::Set(element) | Shape::One(element) | Shape::Map(element) => {
                element.innermost()
            }
            shape => shape,
        }
    }

    fn has_secret(&self) -> bool {
        match self.innermost() {
            Shape::Object(fields) => fields.has_secret,
            Shape::Tuple(elements) => elements.iter().any(Shape::has_secret),
            _ => false,
        }
    }

    pub(crate) fn has_dynamic(&self) -> bool {
        match self.innermost() {
            Shape::Object(fields) => fields.has_dynamic,
            Shape::Tuple(elements) => elements.iter().any(Shape::has_dynamic),
            shape => matches!(shape, Shape::Dynamic),
        }
    }

    /// Whether `test` holds for this shape or any in it.
    pub(crate) fn any(&self, test: fn(&Shape) -> bool) -> bool {
        match self.innermost() {
            Shape::Tuple(elements) => elements.iter().any(|element| element.any(test)),
            shape => test(shape) || shape.fields().iter().any(|field| field.shape.any(test)),
        }
    }

    /// A Terraform path as the user spells it.
    pub(crate) fn property_path(&self, path: &[Step]) -> PropertyPath {
        let (mut shape, mut segments) = (self, Vec::new());
        for step in path {
            match step {
                Step::Index(index) => {
                    segments.extend((!matches!(shape, Shape::One(_))).then_some(Segment::Index(*index)));
                    shape = shape.element(*index);
                }
                Step::Attribute(name) | Step::Key(name) => {
                    let field = shape.flattened().by_name(name);
                    segments.push(field.map_or(name, |field| &field.property).as_str().into());
                    shape = field.map_or(shape.element(0), |field| &field.shape);
                }
            }
        }
        PropertyPath(segments)
    }

    /// Why this object has no input called `key`.
    pub(crate) fn no_such_property(&self, key: &str) -> String {
        let inputs = self.fields().iter().filter(|field| field.is_input());
        match suggestion(key, inputs.map(|field| field.property.as_str())) {
            none if none.is_empty() => "there is no such property; remove it".to_owned(),
            suggestion => format!("there is no such property{suggestion}"),
        }
    }
}

/// What rules call a function's parameter.
pub(crate) fn argument_name(own: &str, position: usize) -> String {
    if own.is_empty() {
        format!("arg{}", position + 1)
    } else {
        own.to_owned()
    }
}

pub(crate) fn rule_for<'a>(rules: &[Rule<'a>], name: &str) -> Option<&'a Attribute> {
    rules
        .iter()
        .find(|(path, _)| *path == name && !name.is_empty())
        .map(|(_, rule)| *rule)
}

/// What is left of `rules` within the member `name`.
pub(crate) fn below<'a>(rules: &[Rule<'a>], name: &str) -> Vec<Rule<'a>> {
    let rest = |(path, rule): &Rule<'a>| match path.split_once('.').unwrap_or((path, "")) {
        (first, rest) if first == name || path.is_empty() => Some((rest, *rule)),
        _ => None,
    };
    rules.iter().filter_map(rest).collect()
}

/// Gives each field its Pulumi name. They must be in the order of their Terraform names.
fn named(mut fields: Vec<Field>, owner: Owner, rules: &[Rule]) -> Vec<Field> {
    let mut taken = HashSet::with_capacity(fields.len());
    for index in 0..fields.len() {
        let field = &fields[index];
        let is_own_id = matches!(field.shape, Shape::String) && !field.is_input();
        let candidates = match (field.name.as_str(), owner) {
            (
                "id",
                Owner::Resource {
                    package,
                    short_name: short,
                    ..
                },
            ) if !is_own_id => {
                vec![
                    format!("{short}_id"),
                    format!("{package}_{short}_id"),
                    "resource_id".into(),
                    format!("{package}_id"),
                ]
            }
            ("urn", Owner::Resource { package, .. }) | ("version", Owner::Provider { package }) => {
                vec![format!("{package}_{}", field.name)]
            }
            ("pulumi", _) => vec!["pulumi_info".into()],
            (name, _) if matches!(field.shape, Shape::List(_) | Shape::Set(_)) => vec![plural(name), name.into()],
            (name, _) => vec![name.into()],
        };
        let mut candidates = candidates.into_iter().map(|candidate| candidate.replace('-', "_"));
        let is_sibling = |name: &String| fields.binary_search_by_key(&name, |field| &field.name).is_ok();
        let free = candidates.find(|candidate| *candidate == field.name || !is_sibling(candidate));
        let mut property = camel_case(&free.unwrap_or_else(|| format!("{}_", field.name)));
        // Two names can come out alike, as `ip_4` and `ip4` do, and neither may be lost.
        while [META, RECORD, DELTA].contains(&property.as_str()) || !taken.insert(property.clone()) {
            property.push('_');
        }
        fields[index].property = rule_for(rules, &field.name)
            .and_then(|rule| rule.name.clone())
            .unwrap_or(property);
    }
    fields
}
