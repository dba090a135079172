//! The package's object types: one for each nested object, of which a large provider has tens of thousands.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap, HashSet},
    ops::Not,
};

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{
    json::{Section, compact, documentation, with_marks},
    shared_types::SharedTypes,
};
use crate::{
    go_bridge::nested_name,
    shape::{Declared, Field, Shape},
    spec::manifest::{Enum, Manifest},
};

#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct ObjectTypes {
    declared: Section,
    #[serde(skip)]
    package: String,
    /// By name.
    #[serde(skip)]
    enums: HashMap<String, EnumType>,
    /// The names given so far in each module, if types are shared.
    #[serde(skip)]
    taken: Option<HashMap<String, HashSet<String>>>,
}

struct EnumType {
    token: String,
    /// The type of its values.
    kind: &'static str,
}

/// Whose object types are being declared.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) module: &'a str,
    /// Whether `required` follows the rule for inputs. Node is told of the other rule apart.
    pub(crate) for_inputs: bool,
    /// Whether the other rule applies too.
    pub(crate) both_ways: bool,
    /// The name of a field's type, from that of its owner.
    pub(crate) name_type: fn(&str, &Field) -> String,
}

impl<'a> Scope<'a> {
    /// For what a program both gives and gets.
    pub(crate) fn of(module: &'a str) -> Scope<'a> {
        Scope {
            module,
            for_inputs: true,
            both_ways: true,
            name_type: nested_name,
        }
    }
}

type Properties<'a> = BTreeMap<&'a str, PropertySpec<'a>>;

/// A property, or with no more than its type an element of one.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PropertySpec<'a> {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(rename = "$ref", skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<PropertySpec<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_properties: Option<Box<PropertySpec<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    one_of: Vec<PropertySpec<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Not::not")]
    secret: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    deprecation_message: Option<&'static str>,
}

#[derive(Serialize)]
struct ObjectType<'a> {
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    properties: Properties<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    required: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<Language<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Language<'a> {
    Nodejs(OtherRule<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum OtherRule<'a> {
    RequiredInputs(Vec<&'a str>),
    RequiredOutputs(Vec<&'a str>),
}

impl ObjectTypes {
    /// Begins with the manifest's enums.
    pub(crate) fn new(package: &str, manifest: &Manifest) -> ObjectTypes {
        let mut types = ObjectTypes {
            declared: Section::default(),
            package: package.to_owned(),
            enums: HashMap::new(),
            taken: manifest.share_types.then(HashMap::new),
        };
        for (name, declared) in &manifest.enums {
            types.declare_enum(name, declared);
        }
        types
    }

    fn declare_enum(&mut self, name: &str, declared: &Enum) {
        let Some(kind) = declared.kind() else { return };
        let scope = Scope::of(declared.module.as_deref().unwrap_or("index"));
        let token = self.token(scope, declared.name.as_deref().unwrap_or(name));
        let describe = |docs: &Option<String>| json!(docs.as_deref().and_then(documentation));
        let values = declared.values.iter();
        let values =
            values.map(|it| compact(json!({"name": it.name, "value": it.value, "description": describe(&it.docs)})));
        let ty = json!({"type": kind, "enum": values.collect::<Json>(), "description": describe(&declared.docs)});
        self.declared.insert(&token, &compact(ty));
        self.enums.insert(name.to_owned(), EnumType { token, kind });
    }

    /// The type of what lies within a field's collections, if the provider's schema does not decide it.
    fn declared_type(&self, field: &Field) -> Option<PropertySpec<'static>> {
        let declared = field.declared();
        let Some(EnumType { token, kind }) = declared.enum_name.as_ref().and_then(|name| self.enums.get(name)) else {
            return field.is_integer().then(|| plain("integer"));
        };
        let named = PropertySpec {
            kind: Some(kind),
            ..reference(["#/types/", token].concat())
        };
        if declared.enum_only {
            return Some(named);
        }
        Some(PropertySpec {
            one_of: vec![plain(kind), named],
            ..plain(kind)
        })
    }

    /// Describes an object's fields, and declares their types under names that start with `owner`.
    pub(crate) fn declare_within<'a>(&mut self, object: &'a Shape, owner: &str, scope: Scope) -> Properties<'a> {
        let taken = self
            .taken
            .as_mut()
            .map(|modules| modules.entry(scope.module.to_owned()).or_default());
        let shared = taken.map(|taken| SharedTypes::of(object, owner, scope.name_type, taken));
        self.properties(object, owner, scope, shared.as_ref())
    }

    fn properties<'a>(
        &mut self,
        object: &'a Shape,
        owner: &str,
        scope: Scope,
        shared: Option<&SharedTypes>,
    ) -> Properties<'a> {
        let property = |(position, field): (usize, &'a Field)| {
            let is_disputed = shared.is_some_and(|shared| shared.is_disputed(object, position));
            // A shared type may be an input elsewhere.
            let both_ways = scope.both_ways && (scope.for_inputs || field.is_input() || shared.is_some());
            let object = field.shape.innermost();
            let token = matches!(object, Shape::Object(_)).then(|| {
                let scope = Scope { both_ways, ..scope };
                match shared.and_then(|shared| shared.name(object)) {
                    Some((name, false)) => self.token(scope, name),
                    Some((name, true)) => self.declare(object, name, scope, shared),
                    None => self.declare(object, &(scope.name_type)(owner, field), scope, shared),
                }
            });
            let innermost = token.map(|token| reference(["#/types/", &token].concat()));
            let text = documentation(&field.description).filter(|_| !is_disputed);
            // Of a shared type's places, some may be write-only and others only sensitive.
            let mut usage = field.usage;
            usage.sensitive = field.is_secret();
            usage.write_only &= !is_disputed;
            let property = PropertySpec {
                description: with_marks(text, usage),
                language: field.declared.as_deref().and_then(language_settings),
                secret: field.is_secret(),
                deprecation_message: field.usage.deprecated.then_some("Deprecated"),
                ..type_of(&field.shape, innermost.or_else(|| self.declared_type(field)))
            };
            (field.property.as_str(), property)
        };
        // Of two fields whose types would have one name, the later keeps it, as under the Go bridge.
        object.fields().iter().enumerate().rev().map(property).collect()
    }

    fn token(&self, scope: Scope, name: &str) -> String {
        [&self.package, ":", scope.module, "/", name, ":", name].concat()
    }

    /// Returns the type's token. Two paths can spell one name, so it gains a number if another type has that.
    fn declare(&mut self, object: &Shape, name: &str, scope: Scope, shared: Option<&SharedTypes>) -> String {
        let (inputs, outputs) = (
            properties_where(object, is_required_input),
            properties_where(object, is_required_output),
        );
        let (required, other) = if scope.for_inputs {
            (inputs, outputs)
        } else {
            (outputs, inputs)
        };
        let other = Some(if scope.both_ways { other } else { Vec::new() }).filter(|other| *other != required);
        let rule = if scope.for_inputs {
            OtherRule::RequiredOutputs
        } else {
            OtherRule::RequiredInputs
        };
        let properties = self.properties(object, name, scope, shared);
        let ty = ObjectType {
            kind: "object",
            properties,
            required,
            language: other.map(rule).map(Language::Nodejs),
        };
        let (mut token, mut count) = (self.token(scope, name), 1);
        while let Some(holder) = self.declared.get(&token) {
            if undocumented(serde_json::from_str(holder).unwrap_or_default()) == undocumented(json!(ty)) {
                return token;
            }
            count += 1;
            token = self.token(scope, &format!("{name}V{count}"));
        }
        self.declared.insert(&token, &ty);
        token
    }
}

fn undocumented(mut object_type: Json) -> Json {
    let properties = object_type.get_mut("properties").and_then(Json::as_object_mut);
    for (_, property) in properties.into_iter().flatten() {
        property["description"] = Json::Null;
    }
    object_type
}

/// No generator reads the key `causeway`. It tells `schema diff` what the plugin fills in.
fn language_settings(declared: &Declared) -> Option<Json> {
    let csharp = compact(json!({"name": declared.csharp_name}));
    let ours = compact(json!({"default": declared.default, "environment": declared.env}));
    Some(compact(json!({"csharp": csharp, "causeway": ours}))).filter(|all| *all != json!({}))
}

fn plain(kind: &'static str) -> PropertySpec<'static> {
    PropertySpec {
        kind: Some(kind),
        ..PropertySpec::default()
    }
}

fn reference(to: String) -> PropertySpec<'static> {
    PropertySpec {
        reference: Some(to),
        ..PropertySpec::default()
    }
}

/// `innermost` is the type of what lies within all the collections, where the shape does not tell it.
fn type_of(shape: &Shape, innermost: Option<PropertySpec<'static>>) -> PropertySpec<'static> {
    match (shape, innermost) {
        (Shape::One(element), innermost) => type_of(element, innermost),
        (Shape::List(element) | Shape::Set(element), innermost) => PropertySpec {
            items: Some(Box::new(type_of(element, innermost))),
            ..plain("array")
        },
        (Shape::Map(element), innermost) => PropertySpec {
            additional_properties: Some(Box::new(type_of(element, innermost))),
            ..plain("object")
        },
        (_, Some(innermost)) => innermost,
        (Shape::String | Shape::Exact, None) => plain("string"),
        (Shape::Number, None) => plain("number"),
        (Shape::Bool, None) => plain("boolean"),
        (Shape::Tuple(_), None) => type_of(&Shape::List(Box::new(Shape::Dynamic)), None),
        (Shape::Dynamic | Shape::Cut | Shape::Object(_), None) => reference("pulumi.json#/Any".into()),
    }
}

pub(crate) fn is_required_input(field: &Field) -> bool {
    field.usage.required
}

pub(crate) fn is_required_output(field: &Field) -> bool {
    let declared = field.declared().required_output;
    declared.unwrap_or(field.usage.required || field.usage.computed)
}

pub(crate) fn properties_where(object: &Shape, test: impl Fn(&Field) -> bool) -> Vec<&str> {
    object
        .fields()
        .iter()
        .filter(|field| test(field))
        .map(|field| field.property.as_str())
        .collect()
}
