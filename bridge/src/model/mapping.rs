//! From a Terraform schema and the rules for it to a [`Shape`].

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use causeway_shim::{Block, Kind, Member, Nesting, Signature, Type, Usage};

use crate::{
    go_bridge::{Owner, camel_case, capitalized, property_name},
    shape::{DELTA, Declared, Field, META, RECORD, Shape},
    spec::Attribute,
};

/// The output that holds what a provider's function returns.
pub(crate) const RESULT: &str = "result";

/// The input of an action's resource that makes it run again when it changes.
pub(crate) const TRIGGERS: &str = "triggers";

/// Pulumi's generators write a parameter's name into code as it is. These are JavaScript's keywords, and names that
/// the code around it uses in Node or Go.
const KEYWORDS: &str = "arguments await break case catch class const continue debugger default delete do else enum \
                        eval export extends false finally for function if implements import in instanceof interface \
                        let new null package private protected public return static super switch this throw true try \
                        typeof var void while with yield err opts output ref result rv utilities";

/// What a spec says of the attributes within one place of a schema.
#[derive(Default)]
pub(crate) struct Rules<'a>(Vec<Rule<'a>>);

#[derive(Clone, Copy)]
struct Rule<'a> {
    /// Dotted, in Terraform's names. It is empty for an attribute that this place lies in.
    path: &'a str,
    attribute: &'a Attribute,
}

impl<'a> Rules<'a> {
    pub(crate) fn of(attributes: &'a BTreeMap<String, Attribute>) -> Rules<'a> {
        Rules(
            attributes
                .iter()
                .map(|(path, attribute)| Rule { path, attribute })
                .collect(),
        )
    }

    /// The rule for the member `name` itself.
    pub(crate) fn get(&self, name: &str) -> Option<&'a Attribute> {
        self.0
            .iter()
            .find(|rule| rule.path == name && !name.is_empty())
            .map(|rule| rule.attribute)
    }

    /// The rules within the member `name`.
    pub(crate) fn below(&self, name: &str) -> Rules<'a> {
        let descend = |rule: &Rule<'a>| {
            let (first, rest) = rule.path.split_once('.').unwrap_or((rule.path, ""));
            (first == name || rule.path.is_empty()).then_some(Rule { path: rest, ..*rule })
        };
        Rules(self.0.iter().filter_map(descend).collect())
    }

    fn is_exact(&self) -> bool {
        self.0.iter().any(|rule| rule.path.is_empty() && rule.attribute.exact)
    }
}

/// A function's two objects.
pub(crate) struct FunctionShapes {
    pub(crate) arguments: Shape,
    pub(crate) result: Shape,
}

/// Maps a schema. A rule that fits nothing in it is ignored.
pub(crate) fn of_block(block: &Block, owner: Owner, rules: &Rules) -> Shape {
    let fields = block
        .members
        .iter()
        .map(|(name, member)| field_of_member(name, member, rules));
    let auto_named = if let Owner::Resource { auto_named, .. } = owner {
        auto_named
    } else {
        None
    };
    Shape::resource(named(fields.collect(), owner, rules), auto_named)
}

/// Maps a schema that no rule can name, such as that of an identity or a query.
pub(crate) fn of_plain_block(block: &Block) -> Shape {
    of_block(block, Owner::Other, &Rules::default())
}

fn field_of_member(name: &str, member: &Member, rules: &Rules) -> Field {
    let rule = rules.get(name);
    let may_flatten = rule.is_none_or(|rule| rule.flatten != Some(false));
    let shape = match &member.kind {
        Kind::Plain(ty) => {
            // The wire does not say which members of a plain object may be left out, so all may.
            let mut optional = Usage::default();
            optional.optional = true;
            of_type(ty, optional, &rules.below(name))
        }
        Kind::Nested(nested) => {
            let object = Box::new(of_block(&nested.body, Owner::Other, &rules.below(name)));
            match nested.nesting {
                Nesting::Single | Nesting::Group => *object,
                Nesting::Map => Shape::Map(object),
                _ if nested.is_block && nested.max_items == Some(1) && may_flatten => Shape::One(object),
                Nesting::List => Shape::List(object),
                Nesting::Set => Shape::Set(object),
            }
        }
    };
    let field = Field {
        description: member.description.clone(),
        ..Field::new(name, "", shape, member.usage)
    };
    obey(field, rule)
}

/// Maps the config of an action. An argument with a name that its resource needs gets another.
pub(crate) fn of_action(block: &Block, rules: &Rules) -> Shape {
    let mut fields = of_block(block, Owner::Other, rules).fields().to_vec();
    for field in &mut fields {
        if [TRIGGERS, "id", "urn"].contains(&field.property.as_str()) {
            field.property = format!("action{}", capitalized(&field.property));
            while block.members.keys().any(|name| camel_case(name) == field.property) {
                field.property.push('_');
            }
        }
    }
    Shape::object(fields)
}

/// Maps a function. The Terraform names of its arguments are their positions.
pub(crate) fn of_function(signature: &Signature, rules: &Rules) -> FunctionShapes {
    let mut arguments = Vec::new();
    let mut taken = HashSet::new();
    let mut required = Usage::default();
    required.required = true;
    // SDKs take the arguments by position, so only the last ones can be left out.
    let last_required = signature.parameters.iter().rposition(|it| !it.allows_null);
    for (position, parameter) in signature.parameters.iter().chain(&signature.variadic).enumerate() {
        let is_variadic = position == signature.parameters.len();
        let name = argument_name(&parameter.name, position);
        let rule = rules.get(&name);
        let shape = of_type(&parameter.ty, required, &rules.below(&name));
        let shape = if is_variadic {
            Shape::List(Box::new(shape))
        } else {
            shape
        };

        let mut plain = camel_case(&name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        if KEYWORDS.split(' ').any(|keyword| keyword == plain) {
            plain.push('_');
        }
        let mut candidates = std::iter::once(plain.clone()).chain((2..).map(|count| format!("{plain}{count}")));
        let free = candidates
            .find(|name| name != "pulumi" && taken.insert(name.clone()))
            .unwrap_or_default();
        let property = rule.and_then(|rule| rule.name.clone()).unwrap_or(free);

        let mut usage = Usage::default();
        usage.optional = Some(position) > last_required;
        usage.required = !usage.optional;
        let description = parameter.description.clone();
        arguments.push(obey(
            Field {
                description,
                ..Field::new(position.to_string(), property, shape, usage)
            },
            rule,
        ));
    }

    let mut usage = Usage::default();
    usage.computed = true;
    let rule = rules.get(RESULT);
    let property = rule.and_then(|rule| rule.name.as_deref()).unwrap_or(RESULT);
    let result = Field::new(
        RESULT,
        property,
        of_type(&signature.returns, required, &rules.below(RESULT)),
        usage,
    );
    FunctionShapes {
        arguments: Shape::object(arguments),
        result: Shape::object(vec![obey(result, rule)]),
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

/// `usage` is that of each member of an object.
fn of_type(ty: &Type, usage: Usage, rules: &Rules) -> Shape {
    let of = |ty| of_type(ty, usage, rules);
    match ty {
        Type::String => Shape::String,
        Type::Number if rules.is_exact() => Shape::Exact,
        Type::Number => Shape::Number,
        Type::Bool => Shape::Bool,
        Type::Dynamic => Shape::Dynamic,
        Type::List(element) => Shape::List(Box::new(of(element))),
        Type::Set(element) => Shape::Set(Box::new(of(element))),
        Type::Map(element) => Shape::Map(Box::new(of(element))),
        Type::Tuple(elements) => Shape::Tuple(elements.iter().map(of).collect()),
        Type::Object(attributes) => {
            let field = |(name, ty): (&String, _)| {
                obey(
                    Field::new(name, "", of_type(ty, usage, &rules.below(name)), usage),
                    rules.get(name),
                )
            };
            Shape::object(named(attributes.iter().map(field).collect(), Owner::Other, rules))
        }
    }
}

/// Obeys the rule for a field, apart from what concerns its name and its numbers.
fn obey(mut field: Field, rule: Option<&Attribute>) -> Field {
    let Some(rule) = rule else { return field };
    if let (Some(true), Shape::List(item) | Shape::Set(item)) = (rule.flatten, &field.shape)
        // One list within another could not be told from the other.
        && !matches!(**item, Shape::List(_) | Shape::Set(_) | Shape::Tuple(_) | Shape::Dynamic)
    {
        field.shape = Shape::One(item.clone());
    }
    field.usage.sensitive = rule.secret.unwrap_or(field.usage.sensitive);
    field.description = described(rule.docs.clone().unwrap_or(field.description), Some(rule));
    let declared = Declared {
        integer: rule.integer,
        enum_name: rule.enum_name.clone(),
        enum_only: rule.enum_only,
        default: rule.default.clone(),
        env: rule.env.clone(),
        required_output: rule.required_output,
        type_name: rule.type_name.clone(),
        csharp_name: rule.csharp_name.clone(),
    };
    field.declared = (declared != Declared::default()).then(|| Arc::new(declared));

    let is_filled_in = !rule.env.is_empty() || rule.default.is_some();
    if let Some(required) = rule.required.or(is_filled_in.then_some(false))
        && field.is_input()
    {
        // Its output is there as surely as before.
        if field.usage.required && !required {
            let declared = Arc::make_mut(field.declared.get_or_insert_default());
            declared.required_output.get_or_insert(rule.env.is_empty());
        }
        field.usage.required = required;
        field.usage.optional = !required;
    }
    field
}

/// A schema with its `id` as an output alone, if that is the one that Terraform's older SDK adds.
pub(crate) fn without_id_input(block: &Block) -> Block {
    let mut block = block.clone();
    if let Some(id) = block.members.get_mut("id")
        && id.usage.computed
        && matches!(id.kind, Kind::Plain(Type::String))
    {
        id.usage.optional = false;
    }
    block
}

/// A field's text, with what its rule adds to that. The plugin fills in a value, and no SDK does, so only this tells.
pub(crate) fn described(mut text: String, rule: Option<&Attribute>) -> String {
    let Some(rule) = rule else { return text };
    if !rule.env.is_empty() {
        text += &format!(" If it is not set, it is read from `{}`.", rule.env.join("` or else `"));
    }
    if let Some(default) = &rule.default {
        text += &format!(" In this package, the default is `{default}`.");
    }
    text.trim_start().to_owned()
}

/// Gives each field its Pulumi name. They must be in the order of their Terraform names.
fn named(mut fields: Vec<Field>, owner: Owner, rules: &Rules) -> Vec<Field> {
    let mut taken = HashSet::with_capacity(fields.len());
    for index in 0..fields.len() {
        let mut property = property_name(&fields[index], &fields, owner);
        // Two names can come out alike, as `ip_4` and `ip4` do, and neither may be lost.
        while [META, RECORD, DELTA].contains(&property.as_str()) || !taken.insert(property.clone()) {
            property.push('_');
        }
        let chosen = rules.get(&fields[index].name).and_then(|rule| rule.name.clone());
        fields[index].property = chosen.unwrap_or(property);
    }
    fields
}
