//! Which outputs of other objects an input was made of. The configuration tells where to look and, with none, the
//! dependencies do. The values must agree in either case.

use std::{borrow::Cow, cmp::Reverse, collections::BTreeMap};

use heck::ToSnakeCase;

use super::{
    coincidence::{GENERATED, LONG, OWN_WORDS, SHORT, is_place, is_trivial, stands_alone},
    converted::Converted,
};
use crate::{
    footprint::TypeWords,
    generate::is_required_output,
    migrate::{
        configuration::{Reference, Referent, Trace},
        program::Language,
    },
    pulumi::{Property, PropertyPath, Segment},
    shape::Shape,
};

/// Pulumi YAML spells any larger number with an exponent.
const MAX_SPELT: f64 = 999_999.0;

/// An output of an imported resource, or a part of one.
#[derive(Clone)]
pub(crate) struct Output<'a> {
    pub(crate) position: usize,
    pub(crate) path: PropertyPath,
    pub(crate) value: &'a Property,
    pub(crate) is_secret: bool,
    /// Whether an SDK's types let it be absent.
    pub(crate) is_optional: bool,
    /// The last Terraform name or key on the way to it.
    name: String,
    shape: &'a Shape,
    /// Whether the provider made it, so that no other object has it by chance.
    is_generated: bool,
}

pub(crate) enum Piece<'a> {
    Text(String),
    Output(Output<'a>),
    /// What a variable of the root module has given.
    Variable {
        name: String,
        text: String,
    },
    /// An output as a JSON string.
    Encoded(Output<'a>),
}

/// An input, as far as the search needs to know it.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'w> {
    /// The instance that has it. A stack output has none.
    pub(crate) owner: Option<usize>,
    /// The Terraform names and the keys on the way to it.
    pub(crate) names: &'w [String],
    pub(crate) trace: Option<&'w Trace>,
}

pub(crate) struct Sources<'a> {
    converted: &'a Converted<'a>,
    /// It is YAML if there is none.
    pub(crate) language: Option<Language>,
    /// By position, the outputs by which an object is known. With a configuration they are not needed.
    identifying: Vec<Vec<Output<'a>>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(converted: &'a Converted<'a>, language: Option<Language>) -> Sources<'a> {
        let mut sources = Sources {
            converted,
            language,
            identifying: Vec::new(),
        };
        if converted.configuration.is_empty() {
            let positions = 0..converted.resources.len();
            sources.identifying = positions
                .map(|position| sources.identifying_outputs(position))
                .collect();
        }
        sources
    }

    /// The output that `reference` names, if it has a value, a program can spell its path, and it comes before `owner`.
    pub(crate) fn resolve(&self, reference: &Reference, owner: Option<usize>) -> Option<Output<'a>> {
        let Referent::Instance(position) = reference.object else {
            return None;
        };
        if owner.is_some_and(|owner| owner <= position) {
            return None;
        }
        let resource = &self.converted.resources[position];
        let mut output = Output {
            position,
            path: PropertyPath::default(),
            value: &resource.outputs,
            is_secret: false,
            is_optional: false,
            name: String::new(),
            shape: &resource.shape,
            is_generated: false,
        };
        for segment in property_path(&reference.path, &resource.shape)?.0 {
            output = self.child(&output, segment)?;
        }
        Some(output)
    }

    /// The output that a list, a map, a number or a bool is as a whole. Only a configuration can tell.
    pub(crate) fn whole(&self, input: &Property, wanted: Wanted) -> Option<Output<'a>> {
        let trace = wanted.trace?.without_null();
        let mut equal = Vec::new();
        for alternative in trace.alternatives() {
            let Trace::Output(reference) = alternative else {
                return None;
            };
            equal.extend(
                self.resolve(reference, wanted.owner)
                    .filter(|output| is_equal(output.value, input)),
            );
        }
        equal.into_iter().min_by_key(|output| self.preference(output, wanted))
    }

    /// The output that a number within a JSON document is.
    pub(crate) fn number(&self, input: &Property, wanted: Wanted) -> Option<Output<'a>> {
        let equal = self
            .named_by(wanted.trace?, wanted)
            .into_iter()
            .filter(|output| is_equal(output.value, input));
        equal.min_by_key(|output| self.preference(output, wanted))
    }

    /// `text` in pieces, of which some may be outputs.
    pub(crate) fn pieces(&self, text: &str, wanted: Wanted) -> Vec<Piece<'a>> {
        if let Some(output) = self.whole(&text.into(), wanted) {
            return vec![Piece::Output(output)];
        }
        let Some(trace) = wanted.trace else {
            return self.search(text, self.of_dependencies(text, wanted), wanted);
        };
        let named = self.named_by(trace, wanted);
        let search = |text: &str| self.search(text, named.iter(), wanted);
        let by_template = trace.alternatives().iter().find_map(|alternative| match alternative {
            Trace::Template(parts) => self.follow(text, parts, wanted, search),
            Trace::Output(_) => self.follow(text, std::slice::from_ref(alternative), wanted, search),
            _ => None,
        });
        by_template.unwrap_or_else(|| search(text))
    }

    /// Reads `text` as a template's `parts`. What those leave open is for `search`.
    fn follow(
        &self,
        mut text: &str,
        parts: &[Trace],
        wanted: Wanted,
        search: impl Fn(&str) -> Vec<Piece<'a>>,
    ) -> Option<Vec<Piece<'a>>> {
        let mut pieces = Vec::new();
        let mut open = Vec::new();
        let fill = |text: &str, open: &[&Trace]| match open {
            [Trace::Variable(name)] => vec![Piece::Variable {
                name: name.to_string(),
                text: text.to_owned(),
            }],
            _ => search(text),
        };
        for part in parts {
            let output = if let Trace::Output(reference) = part {
                self.resolve(reference, wanted.owner)
            } else {
                None
            };
            let Some(known) = output
                .as_ref()
                .map_or(part.text(), |output| Some(output.text()?.into_owned()))
            else {
                open.push(part);
                continue;
            };
            let (before, after) = if open.is_empty() {
                ("", text.strip_prefix(&known)?)
            } else {
                text.split_once(&known)?
            };
            pieces.extend(fill(before, &open));
            pieces.push(output.map_or(Piece::Text(known), Piece::Output));
            text = after;
            open.clear();
        }
        pieces.extend(fill(text, &open));
        (!open.is_empty() || text.is_empty()).then_some(pieces)
    }

    /// Finds the `candidates` in `text`, the longest first.
    fn search<'c>(&self, text: &str, candidates: impl Iterator<Item = &'c Output<'a>>, wanted: Wanted) -> Vec<Piece<'a>>
    where
        'a: 'c,
    {
        let mut found = Vec::new();
        for output in candidates {
            let Some(value) = output.text().filter(|value| text.contains(&**value)) else {
                continue;
            };
            let places = text.match_indices(&*value).map(|(start, _)| start..start + value.len());
            found.extend(
                places
                    .filter(|place| stands_alone(text, place, output.is_secret))
                    .map(|place| (place, output)),
            );
        }
        found.sort_by_cached_key(|(place, output)| (Reverse(place.len()), self.preference(output, wanted)));
        let mut taken = BTreeMap::new();
        for (place, output) in found {
            let before = taken.range(..place.end).next_back();
            if before.is_none_or(|(_, (end, _))| *end <= place.start) {
                taken.insert(place.start, (place.end, output));
            }
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (start, (end, output)) in taken {
            pieces.extend((done < start).then(|| Piece::Text(text[done..start].to_owned())));
            pieces.push(Piece::Output(output.clone()));
            done = end;
        }
        pieces.extend((done < text.len()).then(|| Piece::Text(text[done..].to_owned())));
        pieces
    }

    /// The strings and numbers that a function may have taken from what `trace` refers to.
    fn named_by(&self, trace: &Trace, wanted: Wanted) -> Vec<Output<'a>> {
        let mut found = Vec::new();
        for output in trace
            .references()
            .into_iter()
            .filter_map(|reference| self.resolve(reference, wanted.owner))
        {
            let Some(text) = output.text() else {
                self.add_strings_within(&output, &mut found);
                continue;
            };
            // A word that is also written out there may be either.
            let is_written = || trace.any(&mut |part| part.text().is_some_and(|literal| literal.contains(&*text)));
            let is_telling = !is_trivial(&text) || (output.value.as_str().is_none() && text.len() >= SHORT);
            if is_telling && (output.is_generated || !is_written()) {
                found.push(output);
            }
        }
        found
    }

    fn add_strings_within(&self, output: &Output<'a>, found: &mut Vec<Output<'a>>) {
        let items = (0..output.value.items().len()).map(Segment::Index);
        let members = output.value.members().map(|(key, _)| Segment::from(key));
        for child in items.chain(members).filter_map(|segment| self.child(output, segment)) {
            match child.value.as_str() {
                Some(text) if child.is_generated || (text.len() >= LONG && !is_place(&child.name)) => found.push(child),
                Some(_) => {}
                None => self.add_strings_within(&child, found),
            }
        }
    }

    /// With no configuration, the outputs that `text` can hold by more than chance.
    fn of_dependencies<'s>(&'s self, text: &'s str, wanted: Wanted<'s>) -> impl Iterator<Item = &'s Output<'a>> {
        let instances = &self.converted.file.instances;
        let needs = wanted.owner.map(|owner| &instances[owner].dependencies);
        let all = needs.is_none().then_some(0..instances.len());
        let positions = needs.into_iter().flatten().copied().chain(all.into_iter().flatten());
        let is_about_own = wanted
            .names
            .first()
            .is_some_and(|name| OWN_WORDS.contains(&name.as_str()));
        // A name that the user chose may be that of several things.
        let is_its_name = move |output: &Output| {
            output.value.as_str() == Some(text)
                && (self.is_called_for(output, wanted) || (text.len() >= LONG && !is_about_own))
        };
        let outputs = positions.flat_map(|position| self.identifying.get(position).into_iter().flatten());
        outputs.filter(move |output| output.is_generated || is_its_name(output))
    }

    fn identifying_outputs(&self, position: usize) -> Vec<Output<'a>> {
        let whole = Reference {
            object: Referent::Instance(position),
            path: Vec::new(),
        };
        let Some(whole) = self
            .resolve(&whole, None)
            .filter(|_| !self.converted.file.instances[position].is_deposed)
        else {
            return Vec::new();
        };
        let outputs = whole
            .value
            .members()
            .filter_map(|(key, _)| self.child(&whole, key.into()));
        let is_name = |output: &Output| ["id", "name"].contains(&output.name.as_str());
        let has_text = |output: &Output| output.value.as_str().is_some_and(|text| !is_trivial(text));
        outputs
            .filter(|output| output.is_generated || (is_name(output) && has_text(output)))
            .collect()
    }

    fn child(&self, parent: &Output<'a>, segment: Segment) -> Option<Output<'a>> {
        let resource = &self.converted.resources[parent.position];
        let value = match &segment {
            Segment::Index(index) => parent.value.item(*index),
            // A program has no one way to spell these.
            Segment::Key(key) if key.contains(['"', '\\', '$']) || key.contains(char::is_control) => return None,
            Segment::Key(key) if parent.path.0.is_empty() && resource.shape.by_property(key).is_none() => return None,
            Segment::Key(key) => parent.value.get(key),
        };
        let (name, shape, is_optional) = match &segment {
            Segment::Index(index) => (parent.name.clone(), parent.shape.element(*index), false),
            Segment::Key(key) => match parent.shape.flattened().by_property(key) {
                Some(field) => (
                    field.name.clone(),
                    &field.shape,
                    !is_required_output(field) && field.property != "id",
                ),
                None => (key.clone(), parent.shape.member(key), true),
            },
        };
        let is_optional = is_optional || parent.is_optional;
        let path = PropertyPath([&parent.path.0[..], &[segment]].concat());
        // A program's `id` is the engine's, which a manifest may have chosen.
        if value.is_null() || (path == PropertyPath::root("id") && value.as_str() != Some(&resource.id)) {
            return None;
        }
        if self
            .language
            .is_some_and(|language| !language.can_refer(&path, is_optional))
        {
            return None;
        }
        let is_secret = parent.is_secret || value.is_secret();
        let is_generated = value.as_str().is_some_and(|text| {
            let is_text = |other: &Property| other.as_str() == Some(text);
            let is_chosen = resource.inputs.any(&is_text) && !resource.is_stash();
            let is_setting = self.converted.providers[resource.provider].inputs.any(&is_text);
            let is_of_kind = is_secret || GENERATED.contains(&name.rsplit('_').next().unwrap_or_default());
            is_of_kind && text.len() > SHORT && !is_trivial(text) && !is_chosen && !is_setting && !is_place(&name)
        });
        Some(Output {
            position: parent.position,
            path,
            value,
            is_secret,
            is_optional,
            name,
            shape,
            is_generated,
        })
    }

    /// Whether the input is named after the output's type, as `bucket` and `vpc_id` are.
    fn is_called_for(&self, output: &Output, wanted: Wanted) -> bool {
        let noun = TypeWords::of(self.converted.file.instances[output.position].address.type_name()).noun();
        let name = wanted.names.last().map(|name| name.to_snake_case()).unwrap_or_default();
        name.split('_')
            .any(|word| word == noun || word.strip_suffix('s') == Some(noun))
    }

    /// Of equal outputs, the least is the likeliest source.
    fn preference(&self, output: &Output, wanted: Wanted) -> impl Ord + use<> {
        let key_of = |position: usize| self.converted.file.instances[position].address.key();
        let has_own_key = wanted
            .owner
            .is_some_and(|owner| key_of(owner) == key_of(output.position));
        let is_own = ["id", "arn"].contains(&output.name.as_str());
        let is_called_for = wanted.trace.is_none() && self.is_called_for(output, wanted);
        (
            !is_called_for,
            !is_own,
            wanted.trace.is_some() && !has_own_key,
            output.position,
        )
    }
}

impl<'a> Output<'a> {
    /// What it is within a string, if every language spells it so.
    fn text(&self) -> Option<Cow<'a, str>> {
        match self.value.revealed() {
            Property::String(text) => Some(Cow::Borrowed(text)),
            Property::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_SPELT => {
                Some(number.to_string().into())
            }
            _ => None,
        }
    }
}

/// The path of Terraform names, keys and indexes as a program spells it.
pub(crate) fn property_path(steps: &[String], mut shape: &Shape) -> Option<PropertyPath> {
    let mut path = PropertyPath::default();
    for step in steps {
        let index = step.parse().ok();
        shape = match (shape, index) {
            (Shape::Object(_), _) => {
                let field = shape.by_name(step)?;
                path.0.push(field.property.as_str().into());
                &field.shape
            }
            (Shape::One(only), _) => only,
            (Shape::List(_) | Shape::Tuple(_) | Shape::Dynamic, Some(index)) => {
                path.0.push(Segment::Index(index));
                shape.element(index)
            }
            (Shape::Map(_) | Shape::Dynamic, _) => {
                path.0.push(step.as_str().into());
                shape.element(0)
            }
            _ => return None,
        };
    }
    Some(path)
}

fn is_equal(a: &Property, b: &Property) -> bool {
    match (a.revealed(), b.revealed()) {
        (Property::String(a), Property::String(b)) => a == b,
        (Property::Array(a), Property::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b)),
        // An output has a null where an input has nothing.
        (Property::Object(_), Property::Object(_)) => {
            let mut keys = a.members().chain(b.members().filter(|(key, _)| a.get(key).is_null()));
            keys.all(|(key, _)| is_equal(a.get(key), b.get(key)))
        }
        _ => a.fingerprint() == b.fingerprint(),
    }
}
