//! Gathering what an object's state says of where it lies.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use causeway_shim::Value;

use super::{
    address,
    leaf::{FootprintType, Leaf, collect_leaves},
    words::TypeWords,
};
use crate::{
    shape::{Field, Shape},
    state::ObjectName,
    values::{is_blank, scalar_text},
};

#[derive(Debug)]
pub(crate) struct Footprint {
    pub(super) type_name: String,
    pub(super) id: Option<Id>,
    pub(super) identity: Value,
    pub(super) arn: Option<Text>,
    /// By dotted Terraform path, the inputs that have a value.
    pub(super) inputs: BTreeMap<String, Input>,
    /// The texts by which other objects would refer to this one.
    pub(super) handles: Vec<Handle>,
    /// Whether the object seems only to join others, as an attachment does. Its ID is then often made up.
    pub(super) is_link: bool,
    /// Whether it has any output but its ID that is no input, such as an ARN.
    pub(super) has_own_outputs: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Id {
    pub(super) text: Text,
    /// Whether it looks like a hash of the object's content, which two objects may share.
    pub(super) is_checksum: bool,
    /// Whether it looks drawn at random. A counter, an account's number or a region's name does not.
    pub(super) is_random: bool,
    /// Whether it is the time of the create, which says nothing of the object.
    pub(super) is_time: bool,
}

#[derive(Debug)]
pub(super) struct Input {
    pub(super) values: Values,
    /// The identity, or else the ID, is made of this input and the other keys.
    pub(super) is_key: bool,
    /// It is the object's own name.
    pub(super) is_name: bool,
    /// It names another object, or a place such as a region.
    pub(super) is_reference: bool,
    /// It could tell one link from another, as a port does and a description does not.
    pub(super) is_telling: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Values {
    Unknown,
    One(Text),
    Many(BTreeSet<Text>),
}

#[derive(Debug)]
pub(super) struct Handle {
    pub(super) text: Text,
    /// Whether nothing else is likely to have this text, as with an ARN but not with a name.
    pub(super) is_unique: bool,
}

/// The hash of a text in lower case, since many systems ignore case in names. Inputs can be large, and are secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Text(u64);

impl Footprint {
    /// `value` may be planned, or stored under another release. Whatever does not fit the type is passed over.
    pub(crate) fn of(kind: FootprintType, value: &Value, identity: &Value) -> Footprint {
        let words = TypeWords::of(kind.type_name);
        let mut leaves = Vec::new();
        collect_leaves(value, kind.shape, "", &mut leaves);
        let id = ObjectName::of(value, &Value::Null).id;
        let address = address::of(kind, value, identity, id.as_deref(), &leaves);

        let mut inputs = BTreeMap::new();
        for leaf in &leaves {
            let Some(values) = Values::of(leaf, kind) else { continue };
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
            arn: scalar_text(value.get("arn")).map(|arn| Text::of(&arn)),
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
    pub(super) fn is_singleton(&self) -> bool {
        self.id.is_none() && !self.has_own_outputs
    }

    /// Whether the type's name says that the object holds nothing, so that making it again loses nothing.
    pub(crate) fn holds_no_data(&self) -> bool {
        self.words().is_link()
    }

    pub(super) fn words(&self) -> TypeWords<'_> {
        TypeWords::of(&self.type_name)
    }

    /// Whether the remote system chose the ID, so that no other object has it.
    pub(crate) fn has_assigned_id(&self) -> bool {
        self.id.is_some_and(|id| id.is_random && !id.is_checksum) && !self.is_made_of_inputs()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = (&String, &Input)> {
        self.inputs.iter().filter(|(_, input)| input.is_key)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = (&String, &Input)> {
        self.inputs.iter().filter(|(_, input)| input.is_name)
    }

    /// Whether this object has, at `path`, some of what `input` stands for.
    pub(super) fn shares(&self, path: &str, input: &Input) -> bool {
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
    pub(super) fn tells_links_apart(&self) -> bool {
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
    fn of(leaf: &Leaf, kind: FootprintType) -> Option<Values> {
        let text = |element: &Value| Text::of(&scalar_text(element).unwrap_or_default());
        match leaf.value.inner() {
            value if !value.is_wholly_known() => Some(Values::Unknown),
            Value::List(elements) | Value::Set(elements) if !elements.is_empty() => {
                Some(Values::Many(elements.iter().map(text).collect()))
            }
            Value::String(name) if leaf.path == "filename" => {
                Some(Values::One(Text::of(&(kind.resolve_path)(kind.folder, name))))
            }
            value => scalar_text(value).map(|text| Values::One(Text::of(&text))),
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = Text> {
        let (one, many) = match self {
            Values::Unknown => (None, None),
            Values::One(text) => (Some(*text), None),
            Values::Many(texts) => (None, Some(texts)),
        };
        one.into_iter().chain(many.into_iter().flatten().copied())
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
            let Some(text) = scalar_text(value) else { continue };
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
