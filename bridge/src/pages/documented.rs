//! A type with the best text that there is for it: a manifest's, or else its page's, or else its schema's.

use super::{
    page::{Entry, List, Page},
    placing::{Placing, entry_of},
    renaming::Names,
};
use crate::{
    model::{Rules, mapping::described},
    shape::{Field, Shape},
};

/// Pages give this block a part of its own, and no entry.
const TIMEOUTS: &str = "timeouts";
const OF_TIMEOUTS: &str = "How long the provider waits for each operation, such as `30m`.";

/// Of one property. A text may be repeated at thousands of places.
const MAX_TEXT_LENGTH: usize = 8000;

pub(crate) struct Documented<'a> {
    page: &'a Page,
    root: &'a Shape,
}

impl<'a> Documented<'a> {
    /// A type that has no page is given an empty one.
    pub(crate) fn new(page: &'a Page, root: &'a Shape) -> Documented<'a> {
        Documented { page, root }
    }

    /// The text about the type as a whole. `of_schema` serves if the page has none.
    pub(crate) fn description(&self, of_schema: &str) -> String {
        let summary = &self.page.summary;
        self.renamed(if summary.is_empty() { of_schema } else { summary })
    }

    /// The same for a resource, with how to import it as `token`.
    pub(crate) fn resource_description(&self, of_schema: &str, token: &str) -> String {
        let mut paragraphs = vec![self.description(of_schema)];
        if !self.page.imports.is_empty() {
            let names = Names::of(self.root);
            paragraphs.push("## Import".to_owned());
            for example in &self.page.imports {
                paragraphs.push(names.renamed(&example.lead, &[self.root]));
                paragraphs.push(example.command(token));
            }
        }
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n\n")
    }

    /// The type's shape, with a text for each field that has one.
    pub(crate) fn shape(&self, rules: &Rules) -> Shape {
        // Most types of a large provider with no pages end here, and are not copied.
        if self.page.lists.is_empty() && !self.root.any(has_text_to_rename) {
            return self.root.clone();
        }
        let mut writer = Writer {
            placing: Placing::new(self.page, self.root),
            names: Names::of(self.root),
            path: Vec::new(),
        };
        writer.shape(self.root, None, rules)
    }

    fn renamed(&self, text: &str) -> String {
        if may_have_names(text) {
            Names::of(self.root).renamed(text, &[self.root])
        } else {
            text.to_owned()
        }
    }
}

fn may_have_names(text: &str) -> bool {
    text.contains(['`', '_'])
}

fn has_text_to_rename(object: &Shape) -> bool {
    object.fields().iter().any(|field| may_have_names(&field.description))
}

struct Writer<'a> {
    placing: Placing<'a>,
    names: Names<'a>,
    /// The Terraform names that lead to the object at hand.
    path: Vec<&'a str>,
}

impl<'a> Writer<'a> {
    /// `entry` is what the page says of the field that has this shape.
    fn shape(&mut self, shape: &'a Shape, entry: Option<&Entry>, rules: &Rules) -> Shape {
        let mut of_element = |element: &'a Shape| Box::new(self.shape(element, entry, rules));
        match shape {
            Shape::List(element) => Shape::List(of_element(element)),
            Shape::Set(element) => Shape::Set(of_element(element)),
            Shape::One(element) => Shape::One(of_element(element)),
            Shape::Map(element) => Shape::Map(of_element(element)),
            Shape::Object(_) => {
                let lists = self.placing.lists(&self.path, shape, entry);
                let fields = shape.fields().iter().map(|it| self.field(it, shape, &lists, rules));
                let auto_named = shape.auto_named().map(|field| field.name.as_str());
                Shape::resource(fields.collect(), auto_named)
            }
            _ => shape.clone(),
        }
    }

    fn field(&mut self, field: &'a Field, object: &'a Shape, lists: &[&List], rules: &Rules) -> Field {
        let entry = entry_of(field, lists);
        let rule = rules.get(&field.name);
        let near = [object, field.shape.innermost()];
        self.path.push(&field.name);
        let description = match self.text_on_page(field, entry) {
            _ if rule.is_some_and(|rule| rule.docs.is_some()) => field.description.clone(),
            Some(text) => described(self.names.renamed(&text, &near), rule),
            None => self.names.renamed(&field.description, &near),
        };
        let shape = self.shape(&field.shape, entry, &rules.below(&field.name));
        self.path.pop();
        Field {
            description,
            shape,
            ..field.clone()
        }
    }

    fn text_on_page(&self, field: &Field, entry: Option<&Entry>) -> Option<String> {
        let nested = field.shape.innermost();
        let Some(entry) = entry else {
            let has_part = self.path == [TIMEOUTS] && !self.placing.lists(&self.path, nested, None).is_empty();
            return has_part.then(|| OF_TIMEOUTS.to_owned());
        };
        let mut text = shortened(&entry.text).to_owned();
        if !matches!(nested, Shape::Object(_)) {
            text.extend(["\n", shortened(&entry.sublist)]);
        }
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_LENGTH)]
}
