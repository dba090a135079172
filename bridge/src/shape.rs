//! How one Terraform schema looks in Pulumi. The package schema and every conversion follow the same [`Shape`].

use std::sync::{Arc, LazyLock};

use causeway_shim::{Step, Usage};

use crate::{
    pulumi::{PropertyPath, Segment},
    text::suggestion,
};

/// The outputs that hold what bridges keep beside an object.
pub(crate) const META: &str = "__meta";
pub(crate) const RECORD: &str = "__causeway";
pub(crate) const DELTA: &str = "__pulumi_raw_state_delta";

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
    /// Few fields have any.
    pub(crate) declared: Option<Arc<Declared>>,
}

/// What a package's maker adds to a field that the provider's schema cannot say. Stored state has none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Declared {
    /// Whether its numbers are integers, if that is known.
    pub(crate) integer: Option<bool>,
    pub(crate) enum_name: Option<String>,
    pub(crate) enum_only: bool,
    pub(crate) default: Option<serde_json::Value>,
    pub(crate) env: Vec<String>,
    pub(crate) required_output: Option<bool>,
    pub(crate) type_name: Option<String>,
    pub(crate) csharp_name: Option<String>,
}

impl Field {
    /// A field with no documentation.
    pub(crate) fn new(name: impl Into<String>, property: impl Into<String>, shape: Shape, usage: Usage) -> Field {
        Field {
            name: name.into(),
            property: property.into(),
            shape,
            usage,
            description: String::new(),
            declared: None,
        }
    }

    pub(crate) fn declared(&self) -> &Declared {
        static NOTHING: LazyLock<Declared> = LazyLock::new(Declared::default);
        self.declared.as_deref().unwrap_or(&NOTHING)
    }

    /// Whether SDKs type its numbers as integers.
    pub(crate) fn is_integer(&self) -> bool {
        self.declared().integer == Some(true) && matches!(self.shape.innermost(), Shape::Number)
    }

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
    has_default: bool,
}

pub(crate) struct Located<'a> {
    pub(crate) path: PropertyPath,
    pub(crate) shape: &'a Shape,
}

impl Shape {
    pub(crate) fn object(all: Vec<Field>) -> Shape {
        Shape::resource(all, None)
    }

    /// A resource's object, with the Terraform name of the input that is generated when a program gives none.
    pub(crate) fn resource(mut all: Vec<Field>, auto_named: Option<&str>) -> Shape {
        all.sort_by(|a, b| a.name.cmp(&b.name));
        let mut by_property: Vec<_> = (0..all.len()).collect();
        by_property.sort_by_key(|index| &all[*index].property);
        let has_secret = all.iter().any(Field::has_secret);
        let has_dynamic = all.iter().any(|field| field.shape.has_dynamic());
        let has_default = all
            .iter()
            .any(|it| it.declared().default.is_some() || it.shape.has_default());
        let auto_named = auto_named.map(String::from);
        Shape::Object(Arc::new(Fields {
            all,
            by_property,
            auto_named,
            has_secret,
            has_dynamic,
            has_default,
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

    pub(crate) fn has_secret(&self) -> bool {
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

    pub(crate) fn has_default(&self) -> bool {
        matches!(self.innermost(), Shape::Object(fields) if fields.has_default)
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

    /// The property at a dotted path of Terraform names, as far as this shape has it.
    pub(crate) fn locate(&self, dotted: &str) -> Located<'_> {
        let mut found = Located {
            path: PropertyPath::default(),
            shape: self,
        };
        for name in dotted.split('.') {
            let Some(field) = found.shape.innermost().by_name(name) else {
                break;
            };
            found.path.0.push(field.property.as_str().into());
            found.shape = &field.shape;
        }
        found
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
