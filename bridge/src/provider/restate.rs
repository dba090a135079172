//! Outputs that are out of date though their object is not. Where Diff finds no change, the engine keeps them.

use std::mem::discriminant;

use causeway_shim::Value;

use super::{operation::Operation, report::abridged};
use crate::{
    convert::{is_blank, literal, show, show_in_order},
    diff::{Change, Diff},
    error::{Fault, suggestion},
    mapping::{Field, RECORD, Shape},
    path::{PropertyPath, Segment},
    property::Property,
    secrets::{Secrets, mark_paths, mark_sensitive},
};

impl Operation {
    /// An update, which applies nothing, for each output that has since become secret or exact, or been reshaped by the manifest.
    pub(super) fn restated(
        &mut self,
        value: &Value,
        outputs: &Property,
        old_inputs: &Property,
        new_inputs: &Property,
    ) -> Diff {
        let (shape, mut marked) = (&self.ty.shape, outputs.clone());
        let mut secrets = self.bridged.config.get().map_or_else(Secrets::default, |(_, secrets)| secrets.clone());
        secrets.learn(new_inputs, shape);
        mark_paths(&mut marked, &[new_inputs]);
        if self.ty.rules.attributes.values().any(|rule| rule.secret == Some(true)) {
            mark_sensitive(&mut marked, shape);
        }
        secrets.mark_copies(&mut marked, shape, new_inputs);
        // Merely switching from the Go bridge, which leaves copies of secrets in the open, must show no change.
        let is_switch = outputs.get(RECORD).is_null() && old_inputs == new_inputs;
        let is_reshaped = |field: &Field| {
            let mut ruled =
                self.ty.rules.attributes.iter().filter(|(path, _)| path.split('.').next() == Some(&field.name));
            let output = outputs.get(&field.property);
            ruled.any(|(_, rule)| rule.name.is_some() || rule.flatten.is_some() || rule.secret.is_some())
                && !holds(output, &show_in_order(value.get(&field.name), &field.shape, output))
        };
        let mut restated = Diff::default();
        for field in shape.fields() {
            let (key, output) = (&field.property, outputs.get(&field.property));
            let path = || PropertyPath::root(key);
            let why = match marked.get(key) != output {
                true if is_switch => {
                    let reason =
                        "this output holds a secret, and is stored in clear text; `pulumi refresh` encrypts it";
                    self.report.warn(Fault::at(&path(), reason));
                    continue;
                }
                true => "is now secret",
                false if shows_rounded(output, &field.shape) => "is now exact",
                false if field.name != "id" && is_reshaped(field) => "has a new name or form",
                false => continue,
            };
            restated.changes.insert(path(), Change::update(false));
            self.report.inform(format!("{key} {why}, so it is stored anew; the object itself does not change"));
        }
        restated
    }

    /// A path in `ignoreChanges` that a manifest has renamed matches nothing, and so protects nothing.
    pub(super) fn warn_of_stray(&mut self, ignore: &[String]) {
        let (shape, is_tailored) = (&self.ty.shape, self.bridged.info.is_tailored());
        for path in ignore.iter().filter(|_| is_tailored).filter_map(|text| text.parse::<PropertyPath>().ok()) {
            if let Some(Segment::Key(root)) = path.0.first()
                && !["*", "id"].contains(&root.as_str())
                && shape.by_property(root).is_none()
            {
                let near = suggestion(root, shape.fields().iter().map(|field| field.property.as_str()));
                self.report.warn(Fault::new(format!("`ignoreChanges` lists `{root}`, which is no property{near}")));
            }
        }
    }

    /// The Go bridge's state does not name its type, so all that shows an alias from another is outputs that we lack.
    pub(super) fn warn_of_unseen_move(&mut self, outputs: &Property) {
        let is_strange = |(key, output): (&str, &Property)| {
            !key.starts_with("__") && key != "id" && !output.is_null() && self.ty.shape.by_property(key).is_none()
        };
        if outputs.get(RECORD).is_null() && outputs.members().any(is_strange) {
            self.report.warn(Fault::new(
                "this object would be replaced, and its state has outputs that its type lacks. If you have changed its \
                 type, stop: go back to the old type, run `pulumi refresh`, and only then add the alias",
            ));
        }
    }

    /// Warns, once for each type, where a new release has renamed or retyped outputs: a program that reads them by
    /// their new names gets nothing. An update would store them, but OpenTofu would show none.
    pub(super) fn warn_of_renames(&mut self, outputs: &Property, upgraded: &Value) {
        let shape = &self.ty.shape;
        let shown = |key: &str| shape.by_property(key).map(|field| hollow(upgraded.get(&field.name), &field.shape));
        let differs =
            |key: &str| discriminant(outputs.get(key).revealed()) != discriminant(&shown(key).unwrap_or_default());
        let is_lost =
            |(key, old): (&str, _)| !key.starts_with("__") && key != "id" && differs(key) && !is_blank(&literal(old));
        if !outputs.members().any(is_lost) {
            return;
        }
        let is_new =
            |field: &&Field| field.name != "id" && differs(&field.property) && !is_blank(upgraded.get(&field.name));
        let new: Vec<_> = shape.fields().iter().filter(is_new).map(|field| format!("`{}`", field.property)).collect();
        if !new.is_empty() && self.report.is_new((self.ty.resource.name(), &new)) {
            self.report.warn(Fault::new(format!(
                "this release of the provider has changed the outputs of {}, and the state has them as they were. If \
                 your program reads {}, run `pulumi refresh --run-program` before `pulumi up`",
                self.ty.resource.name(),
                abridged(new.into_iter(), 12).join(", ")
            )));
        }
    }
}

/// A value as Pulumi sees it, with nothing in it if it is a collection.
fn hollow(value: &Value, shape: &Shape) -> Property {
    match (value.inner(), shape) {
        (_, Shape::One(element)) => value.elements().first().map_or(Property::Null, |only| hollow(only, element)),
        (Value::List(_) | Value::Set(_), _) => show(&Value::List(Vec::new()), shape),
        (Value::Object(_), _) => show(&Value::Object(Default::default()), shape),
        _ => show(value, shape),
    }
}

/// Whether a stored output has all that is `shown` now, in the same places. Bridges differ in the blanks that they store.
fn holds(stored: &Property, shown: &Property) -> bool {
    match shown.revealed() {
        Property::Object(_) => shown.members().all(|(key, member)| holds(stored.get(key), member)),
        Property::Array(items) => items.iter().enumerate().all(|(index, item)| holds(stored.item(index), item)),
        leaf => stored.revealed() == leaf || is_blank(&literal(leaf)),
    }
}

/// Whether an output has a number where `--exact` now promises a string.
fn shows_rounded(output: &Property, shape: &Shape) -> bool {
    matches!((output.revealed(), shape), (Property::Number(_), Shape::Exact))
        || output.items().iter().enumerate().any(|(index, item)| shows_rounded(item, shape.element(index)))
        || output.members().any(|(key, member)| shows_rounded(member, shape.member(key)))
}
