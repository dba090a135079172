//! State that describes itself: the outputs, and what we keep beside them to give back the JSON that core would
//! have stored. `docs/state.md` has the format.

mod foreign;
mod kept;
mod meta;
mod prior_type;
mod read;
#[cfg(test)]
mod tests;

use causeway_shim::{RawState, Stored, StoredIdentity, Value, json};

pub(crate) use self::foreign::{fill_blocks, has_go_lists, keep_lists};
use self::kept::Kept;
pub(crate) use self::prior_type::PriorTypes;
use crate::{
    convert::{Digits, members},
    error::{Error, Fault, Result},
    mapping::{DELTA, META, RECORD, Shape},
    path::PropertyPath,
    property::Property,
};

/// The version of the record that we write. Every earlier one must stay readable.
pub(crate) const VERSION: f64 = 1.0;

/// How far the stored state can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Status {
    #[default]
    Healthy,
    /// Its create failed, so the object must be replaced.
    Tainted,
    /// Its update failed, so the object must be read before it is planned.
    Stale,
}

impl Status {
    pub(crate) fn name(self) -> Option<&'static str> {
        match self {
            Status::Healthy => None,
            Status::Tainted => Some("tainted"),
            Status::Stale => Some("stale"),
        }
    }
}

/// A resource type as the running provider has it.
#[derive(Clone, Copy)]
pub(crate) struct Current<'a> {
    pub(crate) type_name: &'a str,
    pub(crate) version: i64,
    pub(crate) shape: &'a Shape,
    /// Those that were read for this `shape`.
    pub(crate) priors: Option<&'a PriorTypes>,
}

/// What a record says of an object, besides its state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notes<'a> {
    pub(crate) status: Status,
    pub(crate) has_go_lists: bool,
    /// The provider's address, where the type's name does not imply it. A move tells the next provider.
    pub(crate) provider: Option<&'a str>,
    /// A random text that the object's create was given. Two creates can leave states that are otherwise equal.
    pub(crate) creation: Option<&'a str>,
    /// A fingerprint of the provider's settings.
    pub(crate) settings: Option<&'a str>,
    /// Whether the object's `id` has changed, and the engine still has the old one.
    pub(crate) has_stale_id: bool,
}

impl From<Status> for Notes<'_> {
    fn from(status: Status) -> Self {
        Notes {
            status,
            ..Notes::default()
        }
    }
}

/// The type that an object had before an alias gave it another.
pub(crate) struct Origin {
    pub(crate) type_name: String,
    pub(crate) provider: Option<String>,
}

pub(crate) struct Loaded {
    pub(crate) moved_from: Option<Origin>,
    pub(crate) stored: Stored,
    pub(crate) status: Status,
    pub(crate) warning: Option<Fault>,
    /// After a failed apply, the object as far as the outputs show it: the provider may refuse its own broken reply.
    pub(crate) visible: Option<Stored>,
}

/// Adds `__meta` and our record to the `outputs` that show `value`, which is kept as `stored`.
///
/// Returns the numbers that they show rounded.
pub(crate) fn write<'a>(
    outputs: &mut Property,
    value: &Value,
    stored: &Stored,
    notes: impl Into<Notes<'a>>,
    current: Current,
) -> Digits {
    let Current { type_name, shape, .. } = current;
    let Notes {
        status,
        has_go_lists,
        provider,
        creation,
        settings,
        has_stale_id,
    } = notes.into();
    let mut kept = Kept::of(value, shape);
    // Whatever the outputs would not give back, for any reason, is kept whole.
    if let RawState::Json(state) = &stored.state {
        for (name, value) in members(state) {
            let field = shape.by_name(name);
            let read = field.and_then(|field| read::attribute(outputs, field, &kept).ok());
            if !read.is_some_and(|read| same_json(&read, value)) {
                kept.keep_raw(
                    name,
                    field.map_or(&Property::Null, |field| outputs.get(&field.property)),
                    value,
                );
            }
        }
    }
    let mut record = Property::from_iter([("version", Property::Number(VERSION)), ("type", type_name.into())]);
    record.set("prior", prior_type::write(shape, value).as_str().into());
    record.set("kept", kept.to_property());
    record.set("status", status.name().map_or(Property::Null, Property::from));
    record.set("provider", provider.map_or(Property::Null, Property::from));
    record.set(
        "identity",
        stored.identity.as_ref().map_or(Property::Null, write_identity),
    );
    record.set(
        foreign::GO_LISTS,
        if has_go_lists {
            Property::Bool(true)
        } else {
            Property::Null
        },
    );
    record.set("creation", creation.map_or(Property::Null, Property::from));
    record.set(
        "settings",
        settings.map_or(Property::Null, |fingerprint| Property::from(fingerprint).secret()),
    );
    record.set(
        "staleId",
        if has_stale_id {
            Property::Bool(true)
        } else {
            Property::Null
        },
    );
    outputs.set(RECORD, record);
    outputs.set(META, meta::write(stored.version, &stored.private));
    kept.digits
}

/// The stored object that `outputs` stand for, under the schema that it had when they were written.
pub(crate) fn load(outputs: &Property, id: Option<&str>, current: Current) -> Result<Loaded> {
    let (version, private) = meta::read(outputs.get(META)).map_err(|reason| damaged(META, &reason))?;
    let record = outputs.get(RECORD);
    let stored = |value, identity| {
        let mut stored = Stored::new(RawState::Json(value), version, private.clone());
        stored.identity = identity;
        stored
    };
    if record.is_null() {
        let (value, warning) = foreign::read(outputs, id, current, version);
        return Ok(Loaded {
            moved_from: None,
            stored: stored(value, None),
            status: Status::Healthy,
            warning,
            visible: None,
        });
    }
    check_version(record)?;
    let text = |key| {
        record
            .get(key)
            .as_str()
            .ok_or_else(|| damaged(RECORD, &format!("it has no `{key}`")))
    };
    let moved_from = Some(text("type")?)
        .filter(|stored| *stored != current.type_name)
        .map(|type_name| Origin {
            type_name: type_name.to_owned(),
            provider: record.get("provider").as_str().map(String::from),
        });
    let identity = read_identity(record.get("identity"))?;
    let mut statuses = [Status::Tainted, Status::Stale].into_iter();
    let status = match record.get("status") {
        Property::Null => Some(Status::Healthy),
        named => statuses.find(|status| status.name() == named.as_str()),
    };
    let status = status.ok_or_else(|| damaged(RECORD, "its `status` is neither `tainted` nor `stale`"))?;
    let prior = match (version == current.version && moved_from.is_none(), current.priors) {
        (true, Some(priors)) => priors.read(text("prior")?, current.shape),
        (true, None) => prior_type::read(text("prior")?, current.shape),
        (false, _) => prior_type::read(text("prior")?, &Shape::Cut),
    };
    let prior = prior.ok_or_else(|| damaged(RECORD, "its `prior` is no type"))?;
    let kept = Kept::from_property(record.get("kept")).ok_or_else(|| damaged(RECORD, "its `kept` cannot be read"))?;
    let visible = (status != Status::Healthy && kept.raw_names().next().is_some()).then(|| {
        let attribute = |field| read::attribute(outputs, field, &kept).unwrap_or_default();
        stored(
            prior
                .fields()
                .iter()
                .map(|field| (&field.name, attribute(field)))
                .collect(),
            identity.clone(),
        )
    });
    Ok(Loaded {
        moved_from,
        stored: stored(read::state(outputs, &prior, &kept)?, identity),
        status,
        warning: None,
        visible,
    })
}

/// It derives from values, and so is secret.
fn write_identity(identity: &StoredIdentity) -> Property {
    let both = [
        ("value", identity.value.clone()),
        ("version", Value::Number(identity.version.into())),
    ];
    Property::from(text(&both.into_iter().collect()).as_str()).secret()
}

fn read_identity(identity: &Property) -> Result<Option<StoredIdentity>> {
    let read = || {
        let both = json::parse(identity.as_str()?).ok()?;
        let (value @ Value::Object(_), Value::Number(version)) = (both.get("value"), both.get("version")) else {
            return None;
        };
        Some(StoredIdentity {
            value: value.clone(),
            version: version.to_i64().filter(|version| *version >= 0)?,
        })
    };
    (!identity.is_null())
        .then(|| read().ok_or_else(|| damaged(RECORD, "its `identity` cannot be read")))
        .transpose()
}

fn check_version(record: &Property) -> Result<()> {
    match record.get("version").revealed() {
        Property::Number(version) if *version == VERSION => Ok(()),
        Property::Number(version) if *version > VERSION => Err(Error::new(format!(
            "the state was written by a newer Causeway (record version {version}, but this one reads up to \
             {VERSION}); upgrade the plugin"
        ))),
        _ => Err(damaged(RECORD, "it has no valid `version`")),
    }
}

fn damaged(key: &str, reason: &str) -> Error {
    let remedy = "restore it from an earlier export of the stack, or remove the resource with `pulumi state delete` \
                  and import it again";
    Fault::at(
        &PropertyPath::root(key),
        format!("this output is damaged in the stack's state ({reason}); {remedy}"),
    )
    .into()
}

/// The property that a top-level attribute was when `outputs` were written, if they have our record.
pub(crate) fn property_of(outputs: &Property, name: &str) -> Option<String> {
    let prior = prior_type::read(outputs.get(RECORD).get("prior").as_str()?, &Shape::Cut)?;
    Some(prior.by_name(name)?.property.clone())
}

/// The Terraform type that `outputs` were written for, if they have our record.
pub(crate) fn type_name(outputs: &Property) -> Option<&str> {
    outputs.get(RECORD).get("type").as_str()
}

/// Stands for the create of an object that an import or a `get` found.
pub(crate) const FOUND: &str = "found";

/// See [`Notes::creation`].
pub(crate) fn creation(outputs: &Property) -> Option<&str> {
    outputs.get(RECORD).get("creation").as_str()
}

/// See [`Notes::settings`].
pub(crate) fn settings(outputs: &Property) -> Option<&str> {
    outputs.get(RECORD).get("settings").as_str()
}

/// See [`Notes::has_stale_id`].
pub(crate) fn has_stale_id(outputs: &Property) -> bool {
    !outputs.get(RECORD).get("staleId").is_null()
}

/// Whether we wrote `outputs` under another schema than the one that `value`, their upgrade, has.
pub(crate) fn is_of_other_schema(outputs: &Property, value: &Value, current: Current) -> bool {
    let Some(prior) = outputs.get(RECORD).get("prior").as_str() else {
        return false;
    };
    let version = meta::read(outputs.get(META)).map_or(0, |(version, _)| version);
    version != current.version || prior != prior_type::write(current.shape, value)
}

/// Whether some bridge wrote these properties, and so they are outputs.
pub(crate) fn is_stored(properties: &Property) -> bool {
    [RECORD, META, DELTA].iter().any(|key| !properties.get(key).is_null())
}

/// The large numbers in stored outputs, which need no provider to be read.
pub(crate) fn digits(outputs: &Property, current: Current) -> Digits {
    match load(outputs, None, current).map(|loaded| loaded.stored.state) {
        Ok(RawState::Json(value)) => Digits::large(&value, current.shape),
        _ => Digits::default(),
    }
}

/// Whether two values are written alike.
fn same_json(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(a) | Value::Set(a), Value::List(b) | Value::Set(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_json(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && same_json(a.1, b.1))
        }
        _ => a == b,
    }
}

/// JSON text. The shim has made sure that nothing in a stored object lacks it.
fn text(value: &Value) -> String {
    json::encode(value).unwrap_or_else(|_| "null".to_owned())
}
