//! `customTimeouts`. Core enforces no deadline: a timeout is config, which the provider obeys.
//!
//! We lend the option's value to the `timeouts` block for one call. Were it stored, the next plan would undo it.

use causeway_shim::{Object, Step, Value};

use super::context::Context;
use crate::error::{Fault, Result};

/// Where the legacy SDK keeps timeouts in its private JSON, in nanoseconds. It looks nowhere else to read or delete.
const LEGACY_KEY: &str = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

/// The object's own `timeouts`, if we have put others in their place.
#[derive(Default)]
pub(crate) struct OwnTimeouts(Option<Value>);

impl OwnTimeouts {
    pub(crate) fn restore(self, object: &mut Value) {
        if let (Some(own), Some(timeouts)) = (self.0, object.at_mut(&[Step::Attribute("timeouts".into())])) {
            *timeouts = own;
        }
    }
}

/// [`lend`] for a config, which must first be made whole to have a place for the timeout.
pub(crate) fn lend_to_config(
    cx: &mut Context,
    config: Value,
    call: &str,
    seconds: f64,
) -> Result<(Value, OwnTimeouts)> {
    let mut object = Object::new(if seconds > 0.0 {
        cx.ty.resource.schema().block.coerce(config)?
    } else {
        config
    });
    let own = lend(cx, &mut object, call, seconds);
    Ok((object.value, own))
}

/// Gives `call` (`create`, `read`, `update` or `delete`) a timeout, unless `seconds` is 0.
pub(crate) fn lend(cx: &mut Context, object: &mut Object, call: &str, seconds: f64) -> OwnTimeouts {
    if seconds.is_nan() || seconds <= 0.0 {
        return OwnTimeouts::default();
    }
    let block = cx.ty.shape.by_name("timeouts").map(|field| &field.shape);
    let declared = block.and_then(|block| Some((block, block.by_name(call).or(block.by_name("default"))?)));
    let (Some((block, field)), Some(timeouts)) = (declared, object.value.at_mut(&[Step::Attribute("timeouts".into())]))
    else {
        let reason = format!("customTimeouts.{call} has no effect: the provider gives this type no such timeout");
        cx.report.warn(Fault::new(reason));
        return OwnTimeouts::default();
    };
    let duration = Value::from(format!("{seconds}s").as_str());
    let member = |name: &str| {
        if name == field.name {
            duration.clone()
        } else {
            timeouts.get(name).clone()
        }
    };
    let lent = block
        .fields()
        .iter()
        .map(|other| (&other.name, member(&other.name)))
        .collect();
    let own = OwnTimeouts(Some(std::mem::replace(timeouts, lent)));
    if let Ok(mut private) = serde_json::from_slice::<serde_json::Value>(&object.private)
        && let Some(serde_json::Value::Object(timeouts)) = private.get_mut(LEGACY_KEY)
    {
        timeouts.insert(call.to_owned(), ((seconds * 1e9) as i64).into());
        object.private = private.to_string().into();
    }
    own
}
