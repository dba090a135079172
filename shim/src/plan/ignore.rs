//! Terraform's `ignore_changes`.

use crate::value::{Path, Step, Value};

/// Gives `config` the prior state's value at each path. A path that either side lacks is left alone, except that a
/// map's key is also added or removed.
pub(crate) fn ignore_changes(config: &mut Value, prior: &Value, paths: &[Path]) {
    for path in paths {
        let (place, key) = match path.split_last() {
            Some((Step::Key(key), map)) => (map, Some(key)),
            _ => (&path[..], None),
        };
        let (Some(config), Some(prior)) = (config.at_mut(place), prior.at(place)) else {
            continue;
        };
        let Some(key) = key else {
            *config = prior.clone();
            continue;
        };
        match (&mut *config, prior.child(crate::value::Key::Name(key))) {
            (Value::Object(map), Some(kept)) => _ = map.insert(key.clone(), kept.clone()),
            (Value::Object(map), None) => _ = map.remove(key),
            (Value::Null, Some(kept)) => *config = Value::from_iter([(key, kept.clone())]),
            _ => {}
        }
    }
}
