//! State that describes itself: the outputs, and what we keep beside them to give back the JSON that core would
//! have stored. `docs/state.md` has the format.

use causeway_shim::{RawState, Stored, StoredIdentity, Value, json};

use super::{
    kept::Kept,
    prior_type::{self, PriorTypes},
    read,
};
use crate::{
    error::{Error, Fault, Result},
    go_bridge::{ForeignState, Meta, Versions, delta, meta},
    pulumi::{Property, PropertyPath, StoredProperties},
    shape::{DELTA, META, RECORD, Shape},
    values::{Digits, json_text, members},
};

/// The version of the record that we write. Every earlier one must stay readable.
const RECORD_VERSION: f64 = 1.0;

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

    fn named(name: &Property) -> Option<Status> {
        if *name == Property::Null {
            return Some(Status::Healthy);
        }
        [Status::Tainted, Status::Stale]
            .into_iter()
            .find(|status| status.name() == name.as_str())
    }
}

/// A resource type as the running provider has it.
#[derive(Clone, Copy)]
pub(crate) struct CurrentType<'a> {
    pub(crate) type_name: &'a str,
    pub(crate) version: i64,
    pub(crate) shape: &'a Shape,
    /// Those that were read for this `shape`.
    pub(crate) priors: Option<&'a PriorTypes>,
}

/// What a record says of an object, besides its state.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub(crate) status: Status,
    /// Whether its dynamic values have lists that the Go bridge made of arrays.
    pub(crate) has_go_lists: bool,
    /// The provider's address, where the type's name does not imply it. A move tells the next provider.
    pub(crate) provider: Option<String>,
    /// A random text that the object's create was given. Two creates can leave states that are otherwise equal.
    pub(crate) creation: Option<String>,
    /// A fingerprint of the provider's settings.
    pub(crate) settings: Option<String>,
    /// The package's `--working-dir`, from which the object's relative paths start.
    pub(crate) working_dir: Option<String>,
    /// Whether the object's `id` has changed, and the engine still has the old one.
    pub(crate) has_stale_id: bool,
    /// Whether it came from Terraform with this flag. Pulumi stores no such option, and an export gives it back.
    pub(crate) create_before_destroy: bool,
}

/// Stands for the create of an object that an import or a `get` found.
pub(crate) const FOUND: &str = "found";

impl Notes {
    /// Those in stored outputs. State without our record has none, and a damaged status is left to [`load`].
    pub(crate) fn of(outputs: &Property) -> Notes {
        let record = outputs.get(RECORD);
        let text = |key| record.get(key).as_str().map(String::from);
        Notes {
            status: Status::named(record.get("status")).unwrap_or_default(),
            has_go_lists: !record.get("goLists").is_null(),
            provider: text("provider"),
            creation: text("creation"),
            settings: text("settings"),
            working_dir: text("workingDir"),
            has_stale_id: !record.get("staleId").is_null(),
            create_before_destroy: !record.get("createBeforeDestroy").is_null(),
        }
    }

    fn write(&self, record: &mut Property) {
        let text = |text: Option<&str>| text.map_or(Property::Null, Property::from);
        let flag = |is_set: bool| if is_set { Property::Bool(true) } else { Property::Null };
        record.set("status", text(self.status.name()));
        record.set("goLists", flag(self.has_go_lists));
        record.set("provider", text(self.provider.as_deref()));
        record.set("creation", text(self.creation.as_deref()));
        record.set(
            "settings",
            self.settings
                .as_deref()
                .map_or(Property::Null, |it| Property::from(it).secret()),
        );
        record.set("workingDir", text(self.working_dir.as_deref()));
        record.set("staleId", flag(self.has_stale_id));
        record.set("createBeforeDestroy", flag(self.create_before_destroy));
    }

    /// Whether an import or a `get` found the object, so that no create of ours made it.
    pub(crate) fn is_found(&self) -> bool {
        self.creation.as_deref() == Some(FOUND)
    }
}

/// The type that an object had before an alias gave it another.
pub(crate) struct EarlierType {
    pub(crate) type_name: String,
    pub(crate) provider: Option<String>,
}

pub(crate) struct Loaded {
    pub(crate) moved_from: Option<EarlierType>,
    pub(crate) stored: Stored,
    pub(crate) status: Status,
    pub(crate) warning: Option<Fault>,
    /// After a failed apply, the object as far as the outputs show it: the provider may refuse its own broken reply.
    pub(crate) visible: Option<Stored>,
}

/// Adds `__meta` and our record to the `outputs` that show `value`, which is kept as `stored`.
///
/// Returns the numbers that they show rounded.
pub(crate) fn write(
    outputs: &mut Property,
    value: &Value,
    stored: &Stored,
    notes: &Notes,
    current: CurrentType,
) -> Digits {
    let CurrentType { type_name, shape, .. } = current;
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
    let mut record = Property::from_iter([
        ("version", Property::Number(RECORD_VERSION)),
        ("type", type_name.into()),
    ]);
    record.set("prior", prior_type::write(shape, value).as_str().into());
    record.set("kept", kept.to_property());
    record.set(
        "identity",
        stored.identity.as_ref().map_or(Property::Null, write_identity),
    );
    notes.write(&mut record);
    outputs.set(RECORD, record);
    outputs.set(META, meta::write(stored.version, &stored.private));
    kept.digits
}

/// The stored object that `outputs` stand for, under the schema that it had when they were written.
pub(crate) fn load(outputs: &Property, id: Option<&str>, current: CurrentType) -> Result<Loaded> {
    let Meta { version, private } = meta::read(outputs.get(META)).map_err(|reason| damaged(META, reason))?;
    let record = outputs.get(RECORD);
    let stored = |value, identity| {
        let mut stored = Stored::new(RawState::Json(value), version, private.clone());
        stored.identity = identity;
        stored
    };
    if record.is_null() {
        let versions = Versions {
            stored: version,
            current: current.version,
        };
        let ForeignState { value, warning } = delta::read(outputs, id, current.shape, versions);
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
        .map(|type_name| EarlierType {
            type_name: type_name.to_owned(),
            provider: record.get("provider").as_str().map(String::from),
        });
    let identity = read_identity(record.get("identity"))?;
    let status = Status::named(record.get("status"));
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
    Property::from(json_text(&both.into_iter().collect()).as_str()).secret()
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
        Property::Number(version) if *version == RECORD_VERSION => Ok(()),
        Property::Number(version) if *version > RECORD_VERSION => Err(Error::new(format!(
            "the state was written by a newer Causeway (record version {version}, but this one reads up to \
             {RECORD_VERSION}); upgrade the plugin"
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

/// The identity in stored outputs, if they have one that can be read.
pub(crate) fn identity(outputs: &Property) -> Option<StoredIdentity> {
    read_identity(outputs.get(RECORD).get("identity")).ok()?
}

/// Whether we wrote `outputs` under another schema than the one that `value`, their upgrade, has.
pub(crate) fn is_of_other_schema(outputs: &Property, value: &Value, current: CurrentType) -> bool {
    let Some(prior) = outputs.get(RECORD).get("prior").as_str() else {
        return false;
    };
    let version = meta::read(outputs.get(META)).map_or(0, |meta| meta.version);
    version != current.version || prior != prior_type::write(current.shape, value)
}

/// Why a taint cannot be cleared.
pub(crate) enum UntaintError {
    NewerRecord,
    NotTainted,
}

/// Clears the taint in outputs as a stack stores them. That needs none of their secrets.
pub(crate) fn untaint(outputs: &mut StoredProperties) -> Result<(), UntaintError> {
    let mut record = outputs.json(RECORD);
    if record["version"]
        .as_f64()
        .is_some_and(|version| version > RECORD_VERSION)
    {
        return Err(UntaintError::NewerRecord);
    }
    let status = record
        .as_object_mut()
        .and_then(|record| record.remove("status"))
        .unwrap_or_default();
    if status.as_str() != Status::Tainted.name() {
        return Err(UntaintError::NotTainted);
    }
    outputs.set_json(RECORD, &record);
    Ok(())
}

/// Whether some bridge wrote these properties, and so they are outputs.
pub(crate) fn is_stored(properties: &Property) -> bool {
    [RECORD, META, DELTA].iter().any(|key| !properties.get(key).is_null())
}

/// The large numbers in stored outputs, which need no provider to be read.
pub(crate) fn digits(outputs: &Property, current: CurrentType) -> Digits {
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
