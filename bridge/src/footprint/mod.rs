//! Where an object lies in the remote system, as far as its state tells.
//!
//! No schema says whether two objects can coexist, or whether deleting one harms another. A [`Footprint`] gathers the
//! evidence: the identity, the inputs that the ID is made of, the object's own name, and what it refers to.

mod address;
mod file;
mod order;
mod overlap;
#[cfg(test)]
mod tests;
mod words;

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use causeway_shim::{Schema, Value};

use self::words::TypeWords;
pub(crate) use self::{
    order::{Collision, Replacement},
    overlap::Relation,
};
use crate::{
    convert::{is_blank, members},
    mapping::{Field, Shape},
};

/// IDs that providers give to every object of a type, and ours for an object with none.
pub(crate) const CONSTANT_IDS: [&str; 4] = ["none", "static", "-", "missing ID"];

/// A resource type, as far as footprints need it.
#[derive(Clone, Copy)]
pub(crate) struct Kind<'a> {
    pub(crate) type_name: &'a str,
    pub(crate) shape: &'a Shape,
    pub(crate) identity: Option<&'a Schema>,
}

#[derive(Debug)]
pub(crate) struct Footprint {
    type_name: String,
    id: Option<Id>,
    identity: Value,
    arn: Option<Text>,
    /// By dotted Terraform path, the inputs that have a value.
    inputs: BTreeMap<String, Input>,
    /// The texts by which other objects would refer to this one.
    handles: Vec<Handle>,
    /// Whether the object seems only to join others, as an attachment does. Its ID is then often made up.
    is_link: bool,
    /// Whether it has any output but its ID that is no input, such as an ARN.
    has_own_outputs: bool,
}

#[derive(Clone, Copy, Debug)]
struct Id {
    text: Text,
    /// Whether it looks like a hash of the object's content, which two objects may share.
    is_checksum: bool,
    /// Whether it looks drawn at random. A counter, an account's number or a region's name does not.
    is_random: bool,
    /// Whether it is the time of the create, which says nothing of the object.
    is_time: bool,
}

#[derive(Debug)]
struct Input {
    values: Values,
    /// The identity, or else the ID, is made of this input and the other keys.
    is_key: bool,
    /// It is the object's own name.
    is_name: bool,
    /// It names another object, or a place such as a region.
    is_reference: bool,
    /// It could tell one link from another, as a port does and a description does not.
    is_telling: bool,
}

#[derive(Debug, PartialEq)]
enum Values {
    Unknown,
    One(Text),
    Many(BTreeSet<Text>),
}

#[derive(Debug)]
struct Handle {
    text: Text,
    /// Whether nothing else is likely to have this text, as with an ARN but not with a name.
    is_unique: bool,
}

/// The hash of a text in lower case, since many systems ignore case in names. Inputs can be large, and are secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Text(u64);

/// An input as it is found in an object.
struct Leaf<'a> {
    path: String,
    field: &'a Field,
    value: &'a Value,
    /// The object that has the field.
    owner: &'a Shape,
}

impl Footprint {
    /// `value` may be planned, or stored under another release. Whatever does not fit the type is passed over.
    pub(crate) fn of(kind: Kind, value: &Value, identity: &Value) -> Footprint {
        let words = TypeWords::of(kind.type_name);
        let mut leaves = Vec::new();
        collect_leaves(value, kind.shape, "", &mut leaves);
        let id = telling_id(value);
        let address = address::of(kind, value, identity, id.as_deref(), &leaves);

        let mut inputs = BTreeMap::new();
        for leaf in &leaves {
            let Some(values) = Values::of(leaf) else { continue };
            let is_name = matches!(leaf.field.shape, Shape::String)
                && (words.is_own_name(leaf) || address.last_part.as_ref() == Some(&leaf.path));
            let input = Input {
                values,
                is_key: address.keys.contains(&leaf.path),
                is_name,
                is_reference: !is_name && words.is_reference(&leaf.field.name),
                is_telling: is_telling(leaf),
            };
            inputs.insert(leaf.path.clone(), input);
        }
        inputs.extend(manifest_keys(value, kind.shape));

        let is_assigned = |field: &Field| !field.is_input() && field.name != "id" && !is_blank(value.get(&field.name));
        let has_own_outputs = kind.shape.fields().iter().any(is_assigned);
        let has_reference = inputs.values().any(|input| input.is_reference);
        let mut footprint = Footprint {
            type_name: kind.type_name.to_owned(),
            id: id.as_deref().map(Id::of),
            identity: identity.clone(),
            arn: scalar(value.get("arn")).map(|arn| Text::of(&arn)),
            inputs,
            handles: Vec::new(),
            is_link: words.is_link() || (!has_own_outputs && has_reference),
            has_own_outputs,
        };
        footprint.handles = footprint.find_handles();
        footprint
    }

    fn find_handles(&self) -> Vec<Handle> {
        // The ID of a bucket's policy is the bucket's name, and what has that name refers to the bucket.
        if self.is_made_of_inputs() && self.keys().all(|(_, key)| key.is_reference) {
            return Vec::new();
        }
        let id = self.id.map(|id| Handle {
            text: id.text,
            is_unique: self.has_assigned_id(),
        });
        let arn = self.arn.map(|text| Handle { text, is_unique: true });
        let names = self.names().flat_map(|(_, name)| name.values.texts());
        names
            .map(|text| Handle { text, is_unique: false })
            .chain(id)
            .chain(arn)
            .collect()
    }

    /// Whether the user's inputs say which object this is, and the remote system has no part in that.
    pub(crate) fn is_made_of_inputs(&self) -> bool {
        self.keys().next().is_some()
    }

    /// Whether a second create with the same inputs is likely to give this very object again, and not another.
    pub(crate) fn follows_from_inputs(&self) -> bool {
        self.is_made_of_inputs() || self.is_link || self.names().next().is_some() || self.is_singleton()
    }

    /// With nothing to find it by, there is one such object in an account.
    fn is_singleton(&self) -> bool {
        self.id.is_none() && !self.has_own_outputs
    }

    /// Whether the type's name says that the object holds nothing, so that making it again loses nothing.
    pub(crate) fn holds_no_data(&self) -> bool {
        self.words().is_link()
    }

    fn words(&self) -> TypeWords<'_> {
        TypeWords::of(&self.type_name)
    }

    /// Whether the remote system chose the ID, so that no other object has it.
    pub(crate) fn has_assigned_id(&self) -> bool {
        self.id.is_some_and(|id| id.is_random && !id.is_checksum) && !self.is_made_of_inputs()
    }

    fn keys(&self) -> impl Iterator<Item = (&String, &Input)> {
        self.inputs.iter().filter(|(_, input)| input.is_key)
    }

    fn names(&self) -> impl Iterator<Item = (&String, &Input)> {
        self.inputs.iter().filter(|(_, input)| input.is_name)
    }

    /// Whether this object has, at `path`, some of what `input` stands for.
    fn shares(&self, path: &str, input: &Input) -> bool {
        match (&input.values, self.inputs.get(path).map(|own| &own.values)) {
            (Values::One(theirs), Some(Values::One(own))) => theirs == own,
            (Values::Many(theirs), Some(Values::Many(own))) => !theirs.is_disjoint(own),
            // An empty list often means all, as of the tables in a grant.
            (Values::Many(_), None) => true,
            _ => false,
        }
    }
}

impl Input {
    /// Whether two links that differ here are two. A description or a mode does not make another.
    fn tells_links_apart(&self) -> bool {
        self.is_reference || self.is_telling || matches!(self.values, Values::Many(_))
    }
}

impl Id {
    fn of(id: &str) -> Id {
        let digits = id.bytes().filter(u8::is_ascii_digit).count();
        Id {
            text: Text::of(id),
            is_checksum: id.len() >= 40 && id.bytes().all(|digit| digit.is_ascii_hexdigit()),
            is_random: id.len() >= 8 && digits >= 2 && digits < id.len(),
            is_time: matches!(
                id.as_bytes(),
                [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', ..]
            ),
        }
    }
}

impl Text {
    fn of(text: &str) -> Text {
        let mut hasher = DefaultHasher::new();
        text.to_lowercase().hash(&mut hasher);
        Text(hasher.finish())
    }
}

impl Values {
    fn of(leaf: &Leaf) -> Option<Values> {
        let text = |element: &Value| Text::of(&scalar(element).unwrap_or_default());
        match leaf.value.inner() {
            value if !value.is_wholly_known() => Some(Values::Unknown),
            Value::List(elements) | Value::Set(elements) if !elements.is_empty() => {
                Some(Values::Many(elements.iter().map(text).collect()))
            }
            Value::String(name) if leaf.path == "filename" => Some(Values::One(Text::of(&file::resolve(name)))),
            value => scalar(value).map(|text| Values::One(Text::of(&text))),
        }
    }

    fn texts(&self) -> impl Iterator<Item = Text> {
        let (one, many) = match self {
            Values::Unknown => (None, None),
            Values::One(text) => (Some(*text), None),
            Values::Many(texts) => (None, Some(texts)),
        };
        one.into_iter().chain(many.into_iter().flatten().copied())
    }
}

/// Finds the inputs that could address an object: strings, numbers and their lists, also within single blocks.
fn collect_leaves<'a>(object: &'a Value, shape: &'a Shape, prefix: &str, leaves: &mut Vec<Leaf<'a>>) {
    // Every legacy resource has an `id` that only claims to be an input.
    let is_own_id = |field: &Field| prefix.is_empty() && field.name == "id" && field.usage.computed;
    let inputs = shape
        .fields()
        .iter()
        .filter(|field| field.is_input() && !is_own_id(field));
    for field in inputs.filter(|field| field.name != "timeouts") {
        let path = format!("{prefix}{}", field.name);
        let value = object.get(&field.name);
        match field.shape.flattened() {
            _ if value.is_null() => {}
            block @ Shape::Object(_) => {
                let only = value.elements().first().unwrap_or(value);
                collect_leaves(only, block, &format!("{path}."), leaves);
            }
            Shape::Bool | Shape::Map(_) | Shape::Dynamic => {}
            blocks if !blocks.innermost().fields().is_empty() => {}
            _ => leaves.push(Leaf {
                path,
                field,
                value,
                owner: shape,
            }),
        }
    }
}

/// What a Kubernetes manifest goes by. A provider takes one whole, as an input with no fixed type.
fn manifest_keys(object: &Value, shape: &Shape) -> Vec<(String, Input)> {
    let mut keys = Vec::new();
    for field in shape
        .fields()
        .iter()
        .filter(|field| field.usage.required && matches!(field.shape, Shape::Dynamic))
    {
        for path in ["kind", "metadata.name", "metadata.namespace"] {
            let value = path
                .split('.')
                .fold(object.get(&field.name), |value, name| value.get(name));
            let Some(text) = scalar(value) else { continue };
            let values = Values::One(Text::of(&text));
            let input = Input {
                values,
                is_key: true,
                is_name: false,
                is_reference: false,
                is_telling: true,
            };
            keys.push((format!("{}.{path}", field.name), input));
        }
    }
    keys
}

fn is_telling(leaf: &Leaf) -> bool {
    let is_document = matches!(leaf.value, Value::String(text) if text.trim_start().starts_with('{'));
    let is_number = matches!(leaf.value, Value::Number(_));
    (leaf.field.usage.required && !is_document) || is_number
}

/// The text of a number or of a string that is not empty.
fn scalar(value: &Value) -> Option<String> {
    match value.inner() {
        Value::String(text) if !text.is_empty() => Some(text.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// An object's ID, unless every object of its type has that one.
pub(crate) fn telling_id(object: &Value) -> Option<String> {
    scalar(object.get("id")).filter(|id| !CONSTANT_IDS.contains(&id.as_str()))
}

/// Whether two identities name one object. `None` if either is missing or not yet known.
pub(crate) fn identities_agree(a: &Value, b: &Value) -> Option<bool> {
    // A release or a setting may leave out a member, such as the account, that another gives.
    let pairs = members(a).map(|(name, own)| (own, b.get(name)));
    let mut shared = pairs
        .filter(|(own, other)| !is_blank(own) && !is_blank(other))
        .peekable();
    let is_known = a.is_wholly_known() && b.is_wholly_known() && shared.peek().is_some();
    is_known.then(|| shared.all(|(own, other)| own == other))
}
