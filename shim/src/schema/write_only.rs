//! Write-only attributes, which are in config alone.

use std::mem::take;

use super::Block;
use crate::value::{Step, Value, ValueError};

impl Block {
    pub(crate) fn has_write_only(&self) -> bool {
        self.members
            .values()
            .any(|it| it.usage.write_only || it.nested().is_some_and(|it| it.body.has_write_only()))
    }

    /// Makes each write-only attribute of `object` null, and says which were not.
    pub(crate) fn take_write_only(&self, object: &mut Value) -> Vec<ValueError> {
        let (Value::Object(members), mut faults) = (object, Vec::new()) else {
            return Vec::new();
        };
        for (name, member) in &self.members {
            let (Some(value), mut found) = (members.get_mut(name), Vec::new()) else {
                continue;
            };
            if member.usage.write_only {
                found.extend((!take(value).is_null()).then(|| ValueError::new("it is write-only, and not null")));
            } else if let Some(nested) = member.nested().filter(|nested| nested.body.has_write_only()) {
                nested.edit_objects(value, |object| found.extend(nested.body.take_write_only(object)));
            }
            faults.extend(
                found
                    .into_iter()
                    .map(|fault| fault.under(Step::Attribute(name.clone()))),
            );
        }
        faults
    }
}
