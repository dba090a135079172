//! What `pulumi convert` needs to turn Terraform code into a program: each type's schema, token and odd names.
//!
//! The format is the Go bridge's, which the converter reads.

use std::collections::BTreeMap;

use causeway_shim::{Block, Kind, Member, Nesting, Type};
use serde::Serialize;
use serde_json::{Map, Value as Json, json, value::RawValue};

use crate::{
    info::ProviderInfo,
    mapping::{Field, Rule, Shape, below, rule_for, rules},
    naming::{camel_case, plural},
    package::compact,
};

/// The keys under which converters ask for it.
pub(crate) const KEYS: [&str; 2] = ["terraform", "tf"];

/// The format's kinds of type. A set counts as a list, and an object as a map.
const BOOL: u8 = 1;
const NUMBER: u8 = 3;
const STRING: u8 = 4;
const LIST: u8 = 5;
const MAP: u8 = 6;
const DYNAMIC: u8 = 8;

/// By Terraform type. As in the package schema, each entry is written out at once.
type Section = BTreeMap<String, Box<RawValue>>;

/// A package's mapping in the making.
#[derive(Serialize)]
pub(crate) struct Conversion {
    name: String,
    version: String,
    provider: Schemas,
    config: Map<String, Json>,
    #[serde(flatten)]
    names: Types,
}

#[derive(Serialize)]
struct Schemas {
    schema: Json,
    #[serde(flatten)]
    types: Types,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Types {
    resources: Section,
    data_sources: Section,
}

impl Conversion {
    pub(crate) fn new(info: &ProviderInfo, config: &Block, shape: &Shape) -> Conversion {
        Conversion {
            name: info.name().to_owned(),
            version: info.version().to_owned(),
            provider: Schemas {
                schema: members(config),
                types: Types::default(),
            },
            config: odd_names(shape, &rules(&info.manifest.config)),
            names: Types::default(),
        }
    }

    pub(crate) fn add_resource(&mut self, name: &str, token: &str, block: &Block, shape: &Shape, rules: &[Rule]) {
        let mut fields = odd_names(shape, rules);
        if let Some(field) = shape.auto_named() {
            let generated = json!({"name": field.property, "default": {"autonamed": true, "isFunc": true}});
            fields.insert(field.name.clone(), generated);
        }
        insert(&mut self.provider.types.resources, name, &members(block));
        insert(
            &mut self.names.resources,
            name,
            &json!({"tok": token, "fields": fields}),
        );
    }

    pub(crate) fn add_data_source(&mut self, name: &str, token: &str, block: &Block, shape: &Shape, rules: &[Rule]) {
        insert(&mut self.provider.types.data_sources, name, &members(block));
        insert(
            &mut self.names.data_sources,
            name,
            &json!({"tok": token, "fields": odd_names(shape, rules)}),
        );
    }
}

fn members(block: &Block) -> Json {
    block.members.iter().map(|(name, each)| (name, member(each))).collect()
}

fn member(member: &Member) -> Json {
    let (usage, limits) = (member.usage, member.nested().filter(|nested| nested.is_block));
    let flagged = |mut json: Json| {
        let Json::Object(keys) = &mut json else { return json };
        let flags = [
            ("optional", usage.optional),
            ("required", usage.required),
            ("computed", usage.computed),
            ("sensitive", usage.sensitive),
        ];
        keys.extend(
            flags
                .into_iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(flag, _)| (flag.into(), true.into())),
        );
        json["deprecated"] = usage.deprecated.then_some("Deprecated").into();
        json["minItems"] = limits.map(|block| block.min_items).filter(|least| *least > 0).into();
        json["maxItems"] = limits.and_then(|block| block.max_items).into();
        compact(json)
    };
    flagged(match &member.kind {
        Kind::Plain(ty) => plain(ty),
        Kind::Nested(nested) => {
            let objects = |kind| json!({"type": kind, "element": {"resource": members(&nested.body)}});
            match nested.nesting {
                Nesting::Single | Nesting::Group => objects(MAP),
                Nesting::List | Nesting::Set => objects(LIST),
                Nesting::Map => json!({"type": MAP, "element": {"schema": flagged(objects(MAP))}}),
            }
        }
    })
}

fn plain(ty: &Type) -> Json {
    let collection = |kind, element| json!({"type": kind, "element": {"schema": plain(element)}});
    match ty {
        Type::Bool => json!({"type": BOOL}),
        Type::Number => json!({"type": NUMBER}),
        Type::String => json!({"type": STRING}),
        Type::Dynamic => json!({"type": DYNAMIC}),
        Type::List(element) | Type::Set(element) => collection(LIST, element),
        Type::Tuple(_) => collection(LIST, &Type::Dynamic),
        Type::Map(element) => collection(MAP, element),
        Type::Object(attributes) => {
            let optional = attributes.iter().map(|(name, ty)| {
                let mut attribute = plain(ty);
                attribute["optional"] = true.into();
                (name, attribute)
            });
            json!({"type": MAP, "element": {"resource": optional.collect::<Json>()}})
        }
    }
}

/// The fields of an object, at any depth, whose Pulumi names or forms the converter would not arrive at by itself.
fn odd_names(object: &Shape, rules: &[Rule]) -> Map<String, Json> {
    let describe = |field: &Field| {
        let is_array = matches!(field.shape, Shape::List(_) | Shape::Set(_) | Shape::Tuple(_));
        let many = is_array
            .then(|| plural(&field.name))
            .filter(|many| object.by_name(many).is_none());
        let mut odd = within(&field.shape, &below(rules, &field.name));
        if let Some(flatten) = rule_for(rules, &field.name).and_then(|rule| rule.flatten) {
            odd["maxItemsOne"] = flatten.into();
        }
        if field.property != camel_case(many.as_ref().unwrap_or(&field.name)) {
            odd["name"] = field.property.as_str().into();
        }
        (odd != json!({})).then(|| (field.name.clone(), odd))
    };
    object.fields().iter().filter_map(describe).collect()
}

fn within(shape: &Shape, rules: &[Rule]) -> Json {
    compact(match shape {
        Shape::List(element) | Shape::Set(element) | Shape::One(element) | Shape::Map(element) => {
            json!({"element": within(element, rules)})
        }
        _ => json!({"fields": odd_names(shape, rules)}),
    })
}

fn insert(section: &mut Section, name: &str, json: &Json) {
    section.extend(serde_json::value::to_raw_value(json).map(|text| (name.to_owned(), text)));
}
