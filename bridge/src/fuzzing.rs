//! The ways in for `fuzz/`, to parsers that are not public.

use causeway_shim::{RawState, Stored, json};

use crate::{
    model::NamesRecord,
    pulumi::{Property, PropertyPath, Segment, can_spell},
    shape::{RECORD, Shape},
    spec::{ProviderInfo, parameter},
    state::{CurrentType, Notes, record},
    values::to_outputs,
};

/// Reads a property path. Unless the engine has no spelling for a key, what we print of it must read the same.
pub fn property_path(text: &str) {
    let Ok(path) = text.parse::<PropertyPath>() else { return };
    if path
        .0
        .iter()
        .all(|segment| !matches!(segment, Segment::Key(key) if !can_spell(key)))
    {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
}

/// Loads outputs, with a record made of `prior` and `kept` unless `prior` is empty. What loads must survive being
/// written again.
pub fn record(outputs: &str, prior: &str, kept: &str) {
    let Ok(outputs @ serde_json::Value::Object(_)) = serde_json::from_str(outputs) else {
        return;
    };
    let mut outputs = Property::from(outputs);
    let current = CurrentType {
        type_name: "t",
        version: 0,
        shape: &Shape::object(Vec::new()),
        priors: None,
    };
    if !prior.is_empty() {
        let mut record = Property::from_iter([("version", Property::Number(1.0)), ("type", "t".into())]);
        record.set("prior", prior.into());
        record.set("kept", if kept.is_empty() { Property::Null } else { kept.into() });
        outputs.set(RECORD, record);
    }
    let Ok(loaded) = record::load(&outputs, None, current) else {
        return;
    };
    let RawState::Json(value) = &loaded.stored.state else {
        return;
    };
    let text = |stored: &Stored| match &stored.state {
        RawState::Json(value) => json::encode(value).and_then(|text| json::parse(&text)),
        RawState::Flatmap(_) => unreachable!(),
    };
    // State holds no unknown, which only foreign outputs can bring.
    let Ok(first) = text(&loaded.stored) else { return };
    let mut outputs = to_outputs(value, current.shape);
    record::write(&mut outputs, value, &loaded.stored, &Notes::default(), current);
    let again = record::load(&outputs, None, current).expect("we wrote it").stored;
    assert_eq!(
        (text(&again), again.version, &again.private),
        (Ok(first), loaded.stored.version, &loaded.stored.private)
    );
}

/// Reads a manifest, whose parameter must open as it was stored, and a record of names, which must be written alike.
pub fn manifest(text: &str) {
    if let Ok(ProviderInfo(spec)) = ProviderInfo::from_manifest(text) {
        let opened = parameter::read(&parameter::write(&spec)).expect("we wrote it");
        assert_eq!(parameter::write(&opened), parameter::write(&spec));
    }
    if let Ok(names) = NamesRecord::from_text(&format!("# Causeway names, format 1\n{text}")) {
        assert_eq!(NamesRecord::from_text(&names.to_text()), Ok(names));
    }
}
