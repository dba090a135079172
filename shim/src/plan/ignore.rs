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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::{path, value};

    #[test]
    fn config_takes_the_prior_value_at_each_path() {
        #[rustfmt::skip]
        let rules = [
            // Rule, paths, prior, config, result.
            ("an attribute",            "a",     "{a: 1, b: 1}",  "{a: 2, b: 2}",  "{a: 1, b: 2}"),
            ("several",                 "a b",   "{a: 1, b: 1}",  "{a: 2, b: 2}",  "{a: 1, b: 1}"),
            ("the whole object",        "",      "{a: 1, b: 1}",  "{a: 2, b: 2}",  "{a: 1, b: 1}"),
            ("one that was null",       "a",     "{a: null}",     "{a: 2}",        "{a: null}"),
            ("one that is unknown",     "a",     "{a: 1}",        "{a: ?}",        "{a: 1}"),
            ("within a list",           "l.0.a", "{l: [{a: 1}]}", "{l: [{a: 2}]}", "{l: [{a: 1}]}"),
            ("a new element stays",     "l.1 a", "{l: [1], a: 1}", "{l: [2, 2], a: 2}", "{l: [2, 2], a: 1}"),
            ("a removed one stays out", "l.1",   "{l: [1, 1]}",   "{l: [2]}",      "{l: [2]}"),
            ("no path enters a set",    "s.0",   "{s: [set, 1]}", "{s: [set, 2]}", "{s: [set, 2]}"),
            ("a map's key",             "m.'k'", "{m: {k: 1, j: 1}}", "{m: {k: 2, j: 2}}", "{m: {k: 1, j: 2}}"),
            ("a removed key returns",   "m.'k'", "{m: {k: 1}}",   "{m: {j: 2}}",   "{m: {k: 1, j: 2}}"),
            ("even to a null map",      "m.'k'", "{m: {k: 1, j: 1}}", "{m: null}", "{m: {k: 1}}"),
            ("but not an unknown one",  "m.'k'", "{m: {k: 1}}",   "{m: ?}",        "{m: ?}"),
            ("an added key goes",       "m.'k'", "{m: null}",     "{m: {k: 2}}",   "{m: {}}"),
            ("a key that neither has",  "m.'k'", "{m: {}}",       "{m: null}",     "{m: null}"),
        ];
        for (rule, paths, prior, config, result) in rules {
            let mut config = value(config);
            ignore_changes(&mut config, &value(prior), &Vec::from_iter(paths.split(' ').map(path)));
            assert_eq!(config, value(result), "{rule}");
        }
    }
}
