//! What `pulumi convert` and Pulumi HCL need to read Terraform code: each type's schema, token and odd names.
//!
//! The format is the Go bridge's, which both read.

use causeway_shim::{Block, Kind, Member, Nesting, Parameter, Signature, Type};
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::json::{Section, compact};
use crate::{
    go_bridge::{camel_case, plural},
    model::Rules,
    shape::{Field, Shape},
    spec::PackageSpec,
};

/// The keys under which converters ask for it.
pub(crate) const CONVERTER_KEYS: [&str; 2] = ["terraform", "tf"];

/// The format's kinds of type. An object counts as a map.
const BOOL: u8 = 1;
const NUMBER: u8 = 3;
const STRING: u8 = 4;
const LIST: u8 = 5;
const MAP: u8 = 6;
const SET: u8 = 7;
const DYNAMIC: u8 = 8;

/// A package's mapping in the making.
#[derive(Serialize)]
pub(crate) struct ConverterMapping {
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
    functions: Section,
}

impl ConverterMapping {
    pub(crate) fn new(spec: &PackageSpec, config: &Block, shape: &Shape) -> ConverterMapping {
        ConverterMapping {
            name: spec.name().to_owned(),
            version: spec.version().to_owned(),
            provider: Schemas {
                schema: members(config),
                types: Types::default(),
            },
            config: odd_names(shape, &Rules::of(&spec.manifest.config)),
            names: Types::default(),
        }
    }

    pub(crate) fn add_resource(&mut self, name: &str, token: &str, block: &Block, shape: &Shape, rules: &Rules) {
        let mut fields = odd_names(shape, rules);
        if let Some(field) = shape.auto_named() {
            let generated = json!({"name": field.property, "default": {"autonamed": true, "isFunc": true}});
            fields.insert(field.name.clone(), generated);
        }
        self.provider.types.resources.insert(name, &members(block));
        self.names
            .resources
            .insert(name, &json!({"tok": token, "fields": fields}));
    }

    pub(crate) fn add_data_source(&mut self, name: &str, token: &str, block: &Block, shape: &Shape, rules: &Rules) {
        self.provider.types.data_sources.insert(name, &members(block));
        self.names
            .data_sources
            .insert(name, &json!({"tok": token, "fields": odd_names(shape, rules)}));
    }

    pub(crate) fn add_function(&mut self, name: &str, token: &str, signature: &Signature) {
        let parameter =
            |it: &Parameter| json!({"name": it.name, "type": type_json(&it.ty), "allowNullValue": it.allows_null});
        let function = json!({
            "parameters": signature.parameters.iter().map(parameter).collect::<Json>(),
            "variadicParameter": signature.variadic.as_ref().map(parameter),
            "return": type_json(&signature.returns),
        });
        self.provider.types.functions.insert(name, &compact(function));
        self.names.functions.insert(name, &json!({"tok": token}));
    }
}

/// A type as Terraform spells it.
fn type_json(ty: &Type) -> Json {
    let text = causeway_shim::json::encode(&ty.describe()).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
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
                Nesting::List => objects(LIST),
                Nesting::Set => objects(SET),
                Nesting::Map => json!({"type": MAP, "element": {"schema": flagged(objects(MAP))}}),
            }
        }
    })
}

fn plain(ty: &Type) -> Json {
    let collection = |kind, element| json!({"type": kind, "element": {"schema": plain(element)}});
    let sequence = |kind, element| match element {
        // The converter follows a schema only into items in this form. In any other it would rename the keys of maps.
        &Type::Object(_) => json!({"type": kind, "element": plain(element)["element"].take()}),
        _ => collection(kind, element),
    };
    match ty {
        Type::Bool => json!({"type": BOOL}),
        Type::Number => json!({"type": NUMBER}),
        Type::String => json!({"type": STRING}),
        Type::Dynamic => json!({"type": DYNAMIC}),
        Type::List(element) => sequence(LIST, element),
        Type::Set(element) => sequence(SET, element),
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

/// The fields of an object, at any depth, whose Pulumi names or forms a reader might not arrive at by itself.
fn odd_names(object: &Shape, rules: &Rules) -> Map<String, Json> {
    let describe = |field: &Field| {
        let is_array = matches!(field.shape, Shape::List(_) | Shape::Set(_) | Shape::Tuple(_));
        // Readers differ on plurals: Pulumi HCL looks at the siblings, and the converter does not.
        let is_plain = field.property == camel_case(&field.name) && !(is_array && plural(&field.name) != field.name);
        let mut odd = within(&field.shape, &rules.below(&field.name));
        if let Some(flatten) = rules.get(&field.name).and_then(|rule| rule.flatten) {
            odd["maxItemsOne"] = flatten.into();
        }
        if !is_plain {
            odd["name"] = field.property.as_str().into();
        }
        (odd != json!({})).then(|| (field.name.clone(), odd))
    };
    object.fields().iter().filter_map(describe).collect()
}

fn within(shape: &Shape, rules: &Rules) -> Json {
    compact(match shape {
        Shape::List(element) | Shape::Set(element) | Shape::One(element) | Shape::Map(element) => {
            json!({"element": within(element, rules)})
        }
        _ => json!({"fields": odd_names(shape, rules)}),
    })
}
