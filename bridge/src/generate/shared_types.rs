//! `--share-types`: within one resource or function, nested objects of one shape have one type.
//!
//! That type has the name that the shallowest of them would have anyway, or of equally shallow ones the first by
//! Terraform name. It outlasts new members and deeper repeats, which most releases bring, and changes when the shape
//! turns up at an earlier place or its places stop being alike. No rule that sees one release alone can outlast those.

use std::collections::{HashMap, HashSet, VecDeque};

use causeway_shim::Usage;

use crate::shape::{Declared, Field, Shape};

/// An object in a schema, by its address. The same object is never mapped twice.
type Place = *const Shape;

/// The types of one owner's nested objects.
#[derive(Default)]
pub(crate) struct SharedTypes {
    /// Objects of one shape have one number.
    numbers: HashMap<Place, usize>,
    /// By number: the type's name, and the object that it is named after.
    homes: HashMap<usize, (String, Place)>,
    /// By number and position, the fields whose documentation differs from place to place.
    disputed: HashSet<(usize, usize)>,
}

/// A shape as a program sees it, with each object as its number.
#[derive(PartialEq, Eq, Hash)]
enum Form {
    Text,
    Number,
    Bool,
    Any,
    Array(Box<Form>),
    Map(Box<Form>),
    Object(usize),
}

type Outline<'a> = Vec<(&'a str, [bool; 5], &'a Declared, Form)>;

impl SharedTypes {
    /// Names the types within `root`. `taken` holds the
    /// module's names so far: two paths can spell one name, and a shared type that was lost would be lost widely.
    pub(crate) fn of(
        root: &Shape,
        owner: &str,
        name_type: fn(&str, &Field) -> String,
        taken: &mut HashSet<String>,
    ) -> SharedTypes {
        let mut types = SharedTypes::default();
        types.form(root, &mut HashMap::new());
        let mut queue = VecDeque::from([(owner.to_owned(), root)]);
        while let Some((owner, object)) = queue.pop_front() {
            for field in object.fields() {
                let nested = field.shape.innermost();
                let Some(number) = types.number(nested).filter(|it| !types.homes.contains_key(it)) else {
                    continue;
                };
                let (plain, mut count) = (name_type(&owner, field), 1);
                let mut name = plain.clone();
                while !taken.insert(name.clone()) {
                    count += 1;
                    name = format!("{plain}V{count}");
                }
                types.homes.insert(number, (name.clone(), nested));
                queue.push_back((name, nested));
            }
        }
        types
    }

    /// The name of an object's type, and whether this is the object that declares it.
    pub(crate) fn name(&self, object: &Shape) -> Option<(&str, bool)> {
        let (name, home) = self.homes.get(&self.number(object)?)?;
        Some((name, std::ptr::eq(*home, object)))
    }

    /// Whether the places of an object's type disagree on what its field at `position` means.
    pub(crate) fn is_disputed(&self, object: &Shape, position: usize) -> bool {
        self.number(object)
            .is_some_and(|number| self.disputed.contains(&(number, position)))
    }

    fn number(&self, object: &Shape) -> Option<usize> {
        self.numbers.get(&std::ptr::from_ref(object)).copied()
    }

    fn form<'a>(&mut self, shape: &'a Shape, known: &mut HashMap<Outline<'a>, (usize, &'a Shape)>) -> Form {
        match shape {
            Shape::String | Shape::Exact => Form::Text,
            Shape::Number => Form::Number,
            Shape::Bool => Form::Bool,
            Shape::Dynamic | Shape::Cut => Form::Any,
            Shape::Tuple(_) => Form::Array(Box::new(Form::Any)),
            Shape::One(element) => self.form(element, known),
            Shape::List(element) | Shape::Set(element) => Form::Array(Box::new(self.form(element, known))),
            Shape::Map(element) => Form::Map(Box::new(self.form(element, known))),
            Shape::Object(_) => {
                let outline = shape.fields().iter().map(|field| {
                    let Usage {
                        required,
                        optional,
                        computed,
                        deprecated,
                        ..
                    } = field.usage;
                    let flags = [required, optional, computed, deprecated, field.is_secret()];
                    (
                        field.property.as_str(),
                        flags,
                        field.declared(),
                        self.form(&field.shape, known),
                    )
                });
                let (outline, next) = (outline.collect(), known.len());
                let (number, first) = *known.entry(outline).or_insert((next, shape));
                let pairs = first.fields().iter().zip(shape.fields()).enumerate();
                let differing = pairs
                    .filter(|(_, (a, b))| a.description != b.description || a.usage.write_only != b.usage.write_only);
                self.disputed.extend(differing.map(|(position, _)| (number, position)));
                self.numbers.insert(shape, number);
                Form::Object(number)
            }
        }
    }
}
