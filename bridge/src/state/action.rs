//! The state of a resource that runs an action. It has no object, so its record only says what it is.

use crate::{pulumi::Property, shape::RECORD};

const ACTION: &str = "action";

/// The outputs of an action of this Terraform type that has run.
pub(crate) fn outputs(type_name: &str) -> Property {
    let record = Property::from_iter([("version", Property::Number(1.0)), (ACTION, type_name.into())]);
    Property::from_iter([(RECORD, record)])
}

/// Whether stored `outputs` are those of an action.
pub(crate) fn has_run(outputs: &Property) -> bool {
    !outputs.get(RECORD).get(ACTION).is_null()
}

#[test]
fn the_stored_form_stays_readable() {
    let stored = crate::testing::property(r#"{"__causeway": {"version": 1, "action": "x_run"}}"#);
    assert!(has_run(&stored));
    assert_eq!(outputs("x_run"), stored);
}
