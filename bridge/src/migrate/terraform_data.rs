//! `terraform_data`, which no provider manages, as the engine's own resource that holds a value.
//!
//! A stash's `input` follows its input, as `output` does in Terraform. Its `replacementTrigger` stands for
//! `triggers_replace`.

use causeway_shim::{Path, RawState, Step, Stored, Type, Usage, Value, json, statefile::Instance};

use crate::{
    pulumi::Property,
    shape::{Field, Shape},
    state::MISSING_ID,
    values::{json_text, literal, members, scalar_text, to_outputs},
};

pub(crate) const TYPE_NAME: &str = "terraform_data";
/// The key of `triggers_replace` in the trigger, which also holds what `replace_triggered_by` names.
pub(crate) const TRIGGERS: &str = "triggersReplace";
/// The output that keeps the attributes with their types and digits. The engine drops it at the first change.
const ORIGINAL: &str = "__terraform";

const CREATE_BEFORE_DESTROY: &str = "create_before_destroy";

pub(crate) struct Stash {
    pub(crate) id: String,
    pub(crate) inputs: Property,
    pub(crate) outputs: Property,
    pub(crate) triggers: Property,
}

/// Its attributes as the stash's properties.
pub(crate) fn shape() -> Shape {
    let mut usage = Usage::default();
    usage.required = true;
    let field = |name, property| Field::new(name, property, Shape::Dynamic, usage);
    Shape::object(vec![
        field("id", "id"),
        field("input", "input"),
        field("output", "input"),
    ])
}

pub(crate) fn to_stash(instance: &Instance) -> Stash {
    let attributes = if let RawState::Json(attributes) = &instance.stored.state {
        attributes
    } else {
        &Value::Null
    };
    let property = |name: &str| {
        let value = shown(attributes.get(name));
        let is_sensitive = instance.sensitive.iter().any(|path| path.to_string().starts_with(name));
        if is_sensitive && !value.is_null() {
            value.secret()
        } else {
            value
        }
    };
    // An SDK would drop a null, and a stash must have an input.
    let input = Some(property("input"))
        .filter(|input| !input.is_null())
        .unwrap_or("".into());
    let id = scalar_text(attributes.get("id")).unwrap_or_else(|| MISSING_ID.to_owned());
    let flag = (CREATE_BEFORE_DESTROY, Value::Bool(instance.create_before_destroy));
    let original: Value = members(attributes)
        .map(|(name, value)| (name, value.clone()))
        .chain([flag])
        .collect();
    let outputs = [
        ("id", id.as_str().into()),
        ("input", input.clone()),
        ("output", input.clone()),
        (ORIGINAL, Property::from(json_text(&original).as_str()).secret()),
    ];
    Stash {
        inputs: Property::from_iter([("input", input)]),
        outputs: outputs.into_iter().collect(),
        triggers: property("triggers_replace"),
        id,
    }
}

impl Stash {
    /// What core would have stored.
    pub(crate) fn stored(&self) -> Stored {
        let original = self.original();
        let attribute = |name: &str, now: &Property| {
            if shown(original.get(name)).fingerprint() == now.fingerprint() {
                original.get(name).clone()
            } else if now.is_null() || now.as_str() == Some("") {
                Value::Null
            } else {
                literal(now).convert(&Type::Dynamic).unwrap_or_default()
            }
        };
        let input = attribute("input", self.inputs.get("input"));
        let attributes = [
            ("id", self.id.as_str().into()),
            ("input", input.clone()),
            ("output", input),
            ("triggers_replace", attribute("triggers_replace", &self.triggers)),
        ];
        Stored::new(RawState::Json(attributes.into_iter().collect()), 0, "")
    }

    pub(crate) fn sensitive_paths(&self) -> Vec<Path> {
        let values = [
            ("input", self.inputs.get("input")),
            ("triggers_replace", &self.triggers),
        ];
        let secret = values.into_iter().filter(|(_, value)| value.any(&Property::is_secret));
        secret
            .map(|(name, _)| Path(vec![Step::Attribute(name.to_owned())]))
            .collect()
    }

    pub(crate) fn has_create_before_destroy(&self) -> bool {
        *self.original().get(CREATE_BEFORE_DESTROY) == Value::Bool(true)
    }

    fn original(&self) -> Value {
        json::parse(self.outputs.get(ORIGINAL).as_str().unwrap_or("null")).unwrap_or_default()
    }
}

/// A dynamic value of a state file, without the null members that an SDK would drop.
fn shown(dynamic: &Value) -> Property {
    fn without_nulls(property: &Property) -> Property {
        match property {
            Property::Array(items) => Property::Array(items.iter().map(without_nulls).collect()),
            Property::Object(_) => {
                let present = property.members().filter(|(_, member)| !member.is_null());
                present.map(|(key, member)| (key, without_nulls(member))).collect()
            }
            scalar => scalar.clone(),
        }
    }
    without_nulls(&to_outputs(dynamic.get("value"), &Shape::Dynamic))
}
