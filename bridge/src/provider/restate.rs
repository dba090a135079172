//! Outputs that are out of date though their object is not. Where Diff finds no change, the engine keeps them.

use causeway_shim::Value;

use super::{diff::Compared, operation::Operation};
use crate::{
    convert::{Blanks, as_seen, show},
    error::{Fault, suggestion},
    mapping::{Field, RECORD},
    path::{PropertyPath, Segment},
    property::Property,
    record,
    secrets::{Secrets, mark_paths, mark_sensitive},
};

impl Operation {
    /// Why the stored outputs are not those that `value`, the object that they stand for, would have now.
    pub(super) fn reasons_to_store(&mut self, value: &Value, compared: Compared) -> Vec<String> {
        if let Some(origin) = &self.moved_from {
            return vec![format!("moved from `{origin}`")];
        }
        let outputs = compared.old_outputs;
        let mut reasons: Vec<_> = self
            .newly_secret(&compared)
            .iter()
            .map(|key| format!("{key} is now secret"))
            .collect();
        let outdated = self
            .ty
            .shape
            .fields()
            .iter()
            .filter(|field| self.is_outdated(field, value, outputs));
        reasons.extend(outdated.map(|field| format!("{} has a new value, name or form", field.property)));
        if !record::has_stale_id(outputs) && self.needs_new_id(compared.id, outputs, value) {
            reasons.push("its ID has changed".to_owned());
        }
        reasons
    }

    /// Whether a program would now get something else for an output, as after an upgrade or a change of flags.
    fn is_outdated(&self, field: &Field, value: &Value, outputs: &Property) -> bool {
        let stored = outputs.get(&field.property);
        let is_foreign = outputs.get(RECORD).is_null();
        // Other bridges leave `id` out of the outputs, or put an asset there.
        if is_foreign && (field.name == "id" || stored.any(&|output| matches!(output, Property::Special(_)))) {
            return false;
        }
        let shown = show(value.get(&field.name), &field.shape);
        let differs = |blanks| as_seen(stored, &field.shape, blanks) != as_seen(&shown, &field.shape, blanks);
        if *stored == shown || !differs(Blanks::Count) {
            return false;
        }
        differs(Blanks::AreNull) || record::is_of_other_schema(outputs, value, self.ty.current())
    }

    /// The outputs that are stored in the clear and must be secret from now on. Warns of each.
    pub(super) fn newly_secret(&mut self, compared: &Compared) -> Vec<String> {
        let Compared {
            old_inputs,
            old_outputs: outputs,
            new_inputs,
            ..
        } = *compared;
        let (shape, mut marked) = (&self.ty.shape, outputs.clone());
        let mut secrets = self
            .bridged
            .config
            .get()
            .map_or_else(Secrets::default, |(_, secrets)| secrets.clone());
        secrets.learn(new_inputs, shape);
        mark_paths(&mut marked, &[new_inputs]);
        mark_sensitive(&mut marked, shape);
        secrets.mark_copies(&mut marked, shape, new_inputs);
        let keys = shape.fields().iter().map(|field| &field.property);
        let keys: Vec<_> = keys
            .filter(|key| marked.get(key) != outputs.get(key))
            .cloned()
            .collect();
        // Merely switching from the Go bridge, which leaves copies of secrets in the open, must show no change.
        let is_switch = outputs.get(RECORD).is_null() && old_inputs == new_inputs;
        let reason = if is_switch {
            "this output holds a secret, and is stored in clear text; `pulumi refresh` encrypts it"
        } else {
            "this is secret from now on, but was stored in the clear. The stack's history keeps that value, and Pulumi \
             may print it once more as an old output, so change the secret"
        };
        keys.iter()
            .for_each(|key| self.report.warn(Fault::at(&PropertyPath::root(key), reason)));
        if is_switch { Vec::new() } else { keys }
    }

    /// A path in `ignoreChanges` that a manifest has renamed matches nothing, and so protects nothing.
    pub(super) fn warn_of_stray(&mut self, ignore: &[String]) {
        let (shape, is_tailored) = (&self.ty.shape, self.bridged.info.is_tailored());
        for path in ignore
            .iter()
            .filter(|_| is_tailored)
            .filter_map(|text| text.parse::<PropertyPath>().ok())
        {
            if let Some(Segment::Key(root)) = path.0.first()
                && !["*", "id"].contains(&root.as_str())
                && shape.by_property(root).is_none()
            {
                let near = suggestion(root, shape.fields().iter().map(|field| field.property.as_str()));
                self.report.warn(Fault::new(format!(
                    "`ignoreChanges` lists `{root}`, which is no property{near}"
                )));
            }
        }
    }
}
