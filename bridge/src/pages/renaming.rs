//! Terraform's names of properties in a text, as Pulumi's.

use std::collections::HashMap;

use crate::shape::Shape;

/// What follows one of these in a sentence is a value, even if a property is called the same.
const BEFORE_VALUES: [&str; 4] = ["valid values", "possible values", "allowed values", "supported values"];

/// The names within one type.
pub(super) struct Names<'a> {
    root: &'a Shape,
    /// Of any depth. A name whose places differ in what they call it has none.
    properties: HashMap<&'a str, Option<&'a str>>,
}

impl<'a> Names<'a> {
    pub(super) fn of(root: &'a Shape) -> Names<'a> {
        let mut names = Names {
            root,
            properties: HashMap::new(),
        };
        names.collect(root);
        names
    }

    fn collect(&mut self, object: &'a Shape) {
        for field in object.fields() {
            let known = self.properties.entry(&field.name).or_insert(Some(&field.property));
            known.take_if(|property| *property != field.property);
            self.collect(field.shape.innermost());
        }
    }

    /// `near` has the objects whose members the text most likely means.
    pub(super) fn renamed(&self, text: &str, near: &[&'a Shape]) -> String {
        let mut pieces = Vec::new();
        let mut is_among_values = false;
        for (position, piece) in text.split('`').enumerate() {
            let is_code = position % 2 == 1;
            if !is_code {
                is_among_values = ends_among_values(piece, is_among_values);
            }
            pieces.push(match is_code {
                true if is_among_values => piece.to_owned(),
                true => self.in_code(piece, near).unwrap_or_else(|| piece.to_owned()),
                false => self.in_prose(piece, near),
            });
        }
        pieces.join("`")
    }

    /// Code that is a name, a dotted path, or one of those and a value for it.
    fn in_code(&self, code: &str, near: &[&'a Shape]) -> Option<String> {
        let path = code.split('=').next()?.trim_end();
        let mut steps = path.split('.');
        let first = steps.next()?;
        let mut renamed = self.property(first, near)?.to_owned();
        for step in steps {
            let is_index = !step.contains(char::is_alphabetic);
            let property = if is_index { step } else { (*self.properties.get(step)?)? };
            renamed.extend([".", property]);
        }
        Some(renamed + &code[path.len()..])
    }

    /// Outside code, only an underscore tells a name from a word.
    fn in_prose(&self, prose: &str, near: &[&'a Shape]) -> String {
        let mut renamed = String::new();
        for word in prose.split_inclusive(char::is_whitespace) {
            let name = word.trim_matches(|c: char| c.is_whitespace() || "(),.:;*".contains(c));
            match name.contains('_').then(|| self.property(name, near)).flatten() {
                Some(property) => renamed += &word.replacen(name, property, 1),
                None => renamed += word,
            }
        }
        renamed
    }

    /// A single word that is the name of something far away is more likely a value.
    fn property(&self, name: &str, near: &[&'a Shape]) -> Option<&'a str> {
        let within = |object: &'a Shape| object.by_name(name).map(|field| field.property.as_str());
        let nearby = near.iter().copied().find_map(within);
        if nearby.is_some() || !name.contains('_') {
            return nearby;
        }
        within(self.root).or_else(|| *self.properties.get(name)?)
    }
}

/// Whether code that follows `prose` is in a list of values, if code before it `was`.
fn ends_among_values(prose: &str, was: bool) -> bool {
    let last_sentence = prose.rsplit_once(". ").map(|(_, last)| last);
    let last_words = last_sentence.unwrap_or(prose).to_lowercase();
    let goes_on = was && ["", "or", "and"].contains(&last_words.trim_matches([',', ' ']));
    let starts = BEFORE_VALUES.iter().any(|words| last_words.contains(words));
    // "Valid values for `a_b` are" names a property first.
    starts && !last_words.ends_with(" for ") || goes_on && last_sentence.is_none()
}
