//! Inputs as a program writes them: with references where other objects gave the values, and with no secret.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    converted::Converted,
    documents::{document, encode_json},
    names::{Names, identifier, resource_words, spellings},
    sources::{Output, Piece, Sources, property_path},
    spot::Spot,
};
use crate::{
    generate::is_required_output,
    migrate::{
        configuration::{Origin, Referent, Trace, spelling},
        program::{Call, ConfigSecret, Expression, Member},
    },
    pulumi::{Property, PropertyPath},
    shape::Shape,
    steps::write_only::WITHHELD,
    values::{literal, to_inputs},
};

/// Writes the expressions of one program, and gathers what they need.
pub(crate) struct Writer<'a> {
    converted: &'a Converted<'a>,
    pub(crate) sources: &'a Sources<'a>,
    /// By position, the program's name for each resource.
    resource_names: &'a [String],
    pub(crate) names: Names,
    /// The project's config.
    config: &'a Property,
    pub(crate) secrets: Vec<ConfigSecret>,
    /// By position among the configuration's ephemeral resources.
    pub(crate) calls: BTreeMap<usize, Call>,
    /// Whether the program has these resources already, and so the usual names of their secrets.
    pub(crate) is_redeclaring: bool,
    found: Found,
}

/// What the expression of one input has turned out to hold.
#[derive(Clone, Default)]
pub(crate) struct Found {
    /// The positions of the resources that it refers to.
    pub(crate) references: BTreeSet<usize>,
    pub(crate) gaps: BTreeSet<Gap>,
    /// Each reference, by the resource's position and the output's path.
    uses: Vec<(usize, PropertyPath)>,
    /// How many secrets it has.
    secrets: usize,
}

/// Where the program does less than the configuration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    /// A function worked the value out from other resources.
    Computed,
    /// It came from a file or a data source.
    Read,
    /// It is write-only, and this key of the config holds a placeholder.
    WriteOnly(String),
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        converted: &'a Converted<'a>,
        sources: &'a Sources<'a>,
        resource_names: &'a [String],
        names: Names,
        config: &'a Property,
    ) -> Writer<'a> {
        let (secrets, calls, found) = Default::default();
        Writer {
            converted,
            sources,
            resource_names,
            names,
            config,
            secrets,
            calls,
            is_redeclaring: false,
            found,
        }
    }

    /// The expression for `input`, and what it holds.
    pub(crate) fn write(&mut self, input: &Property, spot: &Spot) -> (Expression, Found) {
        let expression = self.expression(input, spot);
        (expression, std::mem::take(&mut self.found))
    }

    fn expression(&mut self, input: &Property, spot: &Spot) -> Expression {
        if input.as_str() == Some(WITHHELD) {
            return self.write_only(spot);
        }
        if let Property::Secret(held) = input {
            return self.secret(held, spot);
        }
        // Each resource has types of its own for its nested objects, so those do not pass as a whole.
        if input.as_str().is_none()
            && spot.shape.innermost().fields().is_empty()
            && let Some(output) = self.sources.whole(input, spot.wanted())
        {
            return self.reference(output);
        }
        match input {
            Property::Array(items) => {
                let item = |(index, item)| self.expression(item, &spot.item(index, items.len()));
                Expression::List(items.iter().enumerate().map(item).collect())
            }
            Property::Object(_) if spot.is_secret && !matches!(spot.shape.flattened(), Shape::Object(_)) => {
                self.secret_map(input, spot)
            }
            Property::Object(_) => self.object(input, spot),
            Property::Number(_) if spot.is_in_document => match self.sources.number(input, spot.wanted()) {
                Some(output) => self.reference(output),
                None => self.plain(input, spot),
            },
            Property::String(text) => {
                let (gaps, uses) = (self.found.gaps.clone(), self.found.uses.len());
                let expression = self.string(text, spot);
                // Its parts are judged together, by the trace of the whole.
                self.found.gaps = gaps;
                self.note_gap(input, spot, uses);
                expression.unwrap_or_else(|| self.plain(input, spot))
            }
            _ => self.fixed(input, spot),
        }
    }

    fn object(&mut self, input: &Property, spot: &Spot) -> Expression {
        let present = input.members().filter(|(_, member)| !member.is_null());
        let member = |(key, it): (&str, _)| Member {
            key: key.into(),
            value: self.expression(it, &spot.member(key)),
        };
        Expression::Object(present.map(member).collect())
    }

    /// Its keys may be secret too, so it is opened up only for a reference, and if the configuration writes them out.
    fn secret_map(&mut self, input: &Property, spot: &Spot) -> Expression {
        if !input.has_members() || spot.is_in_document {
            return self.object(input, spot);
        }
        let opened = spot
            .writes_keys_of(input)
            .then(|| self.if_referring(|writer| writer.object(input, spot)));
        opened.flatten().unwrap_or_else(|| self.fixed(input, spot))
    }

    fn secret(&mut self, held: &Property, spot: &Spot) -> Expression {
        let spot = &Spot {
            is_secret: true,
            ..spot.clone()
        };
        let secrets = self.found.secrets;
        let within = self.expression(held, spot);
        if !matches!(within, Expression::List(_) | Expression::Object(_)) && self.found.secrets > secrets {
            within
        } else {
            Expression::Secret(Box::new(within))
        }
    }

    /// `text` with the references in it, if it has any, or if it reads better as a document.
    fn string(&mut self, text: &str, spot: &Spot) -> Option<Expression> {
        let pieces = self.sources.pieces(text, spot.wanted());
        let in_text = pieces.iter().filter(|piece| matches!(piece, Piece::Output(_))).count();
        let document = document(text).filter(|_| pieces.len() > 1 || in_text == 0);
        let can_show_keys = |document: &&Property| !spot.is_secret || spot.writes_keys_of(document);
        if let Some(document) = document.as_ref().filter(can_show_keys) {
            let (found, secrets) = (self.found.clone(), self.secrets.len());
            let structured = self.expression(
                document,
                &Spot {
                    is_in_document: true,
                    ..spot.encoded()
                },
            );
            let in_document = self.found.uses.len() - found.uses.len();
            // JSON escapes some letters, and then only the document shows the reference. YAML alone is sure to encode
            // it just as Terraform did.
            if in_document > in_text || (self.sources.language.is_none() && (in_document > 0 || !spot.is_secret)) {
                return Some(Expression::Json(Box::new(structured)));
            }
            self.found = found;
            self.forget_secrets_from(secrets);
        } else if let Some(document) = document.filter(|_| self.sources.language.is_none()) {
            let pieces = self.with_escaped(pieces, &document, spot);
            return pieces
                .iter()
                .any(|it| !matches!(it, Piece::Text(_)))
                .then(|| self.template(pieces, spot));
        }
        let has_variable = pieces.iter().any(|piece| matches!(piece, Piece::Variable { .. }));
        if in_text > 0 || (has_variable && spot.is_secret) {
            return Some(self.template(pieces, spot));
        }
        let decoded = String::from_utf8(STANDARD.decode(text).ok()?).ok()?;
        let spot = &spot.encoded();
        let encoded = |writer: &mut Self| writer.template(writer.sources.pieces(&decoded, spot.wanted()), spot);
        Some(Expression::Base64(Box::new(self.if_referring(encoded)?)))
    }

    /// Finds in the text of a `document` the outputs that JSON has escaped.
    fn with_escaped(&self, mut pieces: Vec<Piece<'a>>, document: &Property, spot: &Spot) -> Vec<Piece<'a>> {
        for child in document.children() {
            let Some(text) = child.as_str() else {
                pieces = self.with_escaped(pieces, child, spot);
                continue;
            };
            if let [Piece::Output(output)] = &self.sources.pieces(text, spot.encoded().wanted())[..] {
                let encoded = encode_json(child);
                let split = |piece| match piece {
                    Piece::Text(text) => {
                        let parts = text
                            .split(&encoded)
                            .map(|part| [Piece::Encoded(output.clone()), Piece::Text(part.into())]);
                        parts.flatten().skip(1).collect()
                    }
                    other => vec![other],
                };
                pieces = pieces.into_iter().flat_map(split).collect();
            }
        }
        pieces
    }

    /// What `write` gives, if that has a reference. Otherwise it leaves no trace.
    fn if_referring(&mut self, write: impl FnOnce(&mut Self) -> Expression) -> Option<Expression> {
        let (found, secrets) = (self.found.clone(), self.secrets.len());
        let expression = write(self);
        if self.found.uses.len() > found.uses.len() {
            return Some(expression);
        }
        self.found = Found {
            gaps: std::mem::take(&mut self.found.gaps),
            ..found
        };
        self.forget_secrets_from(secrets);
        None
    }

    fn forget_secrets_from(&mut self, first: usize) {
        for secret in self
            .secrets
            .drain(first..)
            .filter(|secret| self.config.get(&secret.name).is_null() && !self.is_redeclaring)
        {
            self.names.give_back(&secret.name);
        }
    }

    fn template(&mut self, pieces: Vec<Piece>, spot: &Spot) -> Expression {
        if let [Piece::Output(only)] = &pieces[..]
            && only.value.as_str().is_some()
        {
            return self.reference(only.clone());
        }
        let part = |piece| match piece {
            Piece::Output(output) => self.reference(output),
            Piece::Encoded(output) => Expression::Json(Box::new(self.reference(output))),
            Piece::Variable { name, text } => {
                let trace = Some(Trace::Variable(name.into()));
                self.plain(&text.as_str().into(), &Spot { trace, ..spot.clone() })
            }
            Piece::Text(text) => self.plain(&text.as_str().into(), spot),
        };
        Expression::Template(pieces.into_iter().map(part).collect())
    }

    fn reference(&mut self, output: Output) -> Expression {
        self.found.references.insert(output.position);
        self.found.uses.push((output.position, output.path.clone()));
        self.found.secrets += usize::from(output.is_secret);
        self.mention(output)
    }

    /// A reference that is no part of an input.
    pub(crate) fn mention(&self, output: Output) -> Expression {
        Expression::Reference {
            name: self.resource_names[output.position].clone(),
            is_number: matches!(output.value.revealed(), Property::Number(_)),
            is_optional: output.is_optional,
            path: output.path,
        }
    }

    /// A value that refers to nothing.
    fn fixed(&mut self, input: &Property, spot: &Spot) -> Expression {
        self.note_gap(input, spot, self.found.uses.len());
        self.plain(input, spot)
    }

    /// Notes what is fixed in a value, whose references are those from `first_use` on.
    fn note_gap(&mut self, input: &Property, spot: &Spot, first_use: usize) {
        let Some(trace) = &spot.trace else { return };
        let spelt = spelling(&literal(input));
        let is_written = spelt.is_some() && trace.alternatives().iter().any(|it| it.text() == spelt);
        if is_written || self.sources.whole(input, spot.wanted()).is_some() {
            return;
        }
        let uses: BTreeSet<_> = self.found.uses[first_use..].iter().collect();
        let is_computed = |part: &Trace| match part {
            Trace::Output(_) => uses.is_empty(),
            other => *other == Trace::Unknown(Origin::Function),
        };
        let is_missed = |reference| {
            let output = self.sources.resolve(reference, spot.owner);
            output.is_some_and(|it| it.value.children().next().is_none() && !uses.contains(&(it.position, it.path)))
        };
        let is_read = trace.any(&mut |part| *part == Trace::Unknown(Origin::Read));
        if trace.sure_references().into_iter().any(is_missed) || (!is_read && trace.any(&mut |part| is_computed(part)))
        {
            self.found.gaps.insert(Gap::Computed);
        }
        self.found.gaps.extend(is_read.then_some(Gap::Read));
    }

    fn plain(&mut self, input: &Property, spot: &Spot) -> Expression {
        match input {
            Property::String(text) if !spot.is_secret || self.is_public(text, spot) => {
                Expression::String(text.to_string())
            }
            Property::Bool(flag) if !spot.is_secret => Expression::Bool(*flag),
            Property::Number(number) if !spot.is_secret => Expression::Number(*number),
            Property::Null => Expression::Null,
            _ => self.config_secret(input, spot),
        }
    }

    /// Whether a part of a secret is mere punctuation. So is what the configuration writes out, if that has no real word
    /// or stands around another resource's secret.
    fn is_public(&self, text: &str, spot: &Spot) -> bool {
        let has_no_word = text
            .split(|letter: char| !letter.is_alphanumeric())
            .all(|word| word.len() < 4);
        let is_secret_output = |trace: &Trace| match trace {
            Trace::Output(reference) => self
                .sources
                .resolve(reference, None)
                .is_some_and(|output| output.is_secret),
            _ => false,
        };
        let is_written_around = |trace: &Trace| {
            trace.any(&mut |part| {
                is_secret_output(part) || (has_no_word && matches!(part, Trace::Output(_) | Trace::Variable(_)))
            }) && trace.any(&mut |part| part.text().is_some_and(|written| written.contains(text)))
        };
        (text.len() < 4 && !text.contains(char::is_alphanumeric)) || spot.trace.as_ref().is_some_and(is_written_around)
    }

    /// All the uses of one variable share a key, so that one edit changes them all, as it did in Terraform.
    fn config_secret(&mut self, value: &Property, spot: &Spot) -> Expression {
        let is_of_variable = |known: &&ConfigSecret| {
            let is_named =
                |part: &Trace| matches!(part, Trace::Variable(name) if known.name.starts_with(&identifier(name)));
            known.value == *value
                && spot
                    .trace
                    .as_ref()
                    .is_some_and(|trace| trace.any(&mut |part| is_named(part)))
        };
        let known = self.secrets.iter().find(is_of_variable).map(|known| known.name.clone());
        let name = known.unwrap_or_else(|| self.add_secret(value, &spot.words()));
        self.found.secrets += 1;
        Expression::Reference {
            name,
            path: PropertyPath::default(),
            is_number: false,
            is_optional: false,
        }
    }

    /// A key that an earlier run has left in the config is used again, if it still has this value.
    fn add_secret(&mut self, value: &Property, words: &str) -> String {
        let mut secret = ConfigSecret {
            name: String::new(),
            value: value.clone(),
        };
        let is_unused = |name: &String| !self.secrets.iter().any(|known| known.name == *name);
        let mut unused = spellings(words).filter(is_unused);
        let earlier = if self.is_redeclaring {
            unused.next()
        } else {
            let mut stored = unused.take_while(|name| self.names.is_taken(name));
            stored.find(|name| self.config.get(name).as_str() == Some(&secret.text()))
        };
        secret.name = earlier.unwrap_or_else(|| self.names.like(words));
        let name = secret.name.clone();
        self.secrets.push(secret);
        name
    }

    /// No state has this value, so the configuration alone must tell it.
    fn write_only(&mut self, spot: &Spot) -> Expression {
        let spot = &Spot {
            is_secret: true,
            ..spot.clone()
        };
        let trace = spot.trace.as_ref().map(Trace::without_null);
        if let Some(expression) = trace.and_then(|trace| self.as_written(&trace, spot)) {
            return expression;
        }
        let placeholder = self.config_secret(&WITHHELD.into(), spot);
        if let Expression::Reference { name, .. } = &placeholder {
            self.found.gaps.insert(Gap::WriteOnly(name.clone()));
        }
        placeholder
    }

    /// The expression that `trace` is, if it has only literals and references.
    fn as_written(&mut self, trace: &Trace, spot: &Spot) -> Option<Expression> {
        if let Some(constant) = trace.constant(spot.shape) {
            return Some(self.expression(&to_inputs(&constant, spot.shape), spot));
        }
        match trace {
            Trace::Output(reference) => match reference.object {
                Referent::Instance(_) => Some(self.reference(self.sources.resolve(reference, spot.owner)?)),
                Referent::Ephemeral(position) => {
                    let shape = &self.converted.functions.get(&position)?.shape;
                    let path = property_path(&reference.path, shape)?;
                    let is_optional = path.0.len() > 1 || !is_required_output(shape.by_property(path.root_key()?)?);
                    if self
                        .sources
                        .language
                        .is_some_and(|language| !language.can_refer(&path, is_optional))
                    {
                        return None;
                    }
                    Some(Expression::Reference {
                        name: self.call(position)?,
                        path,
                        is_number: false,
                        is_optional,
                    })
                }
            },
            Trace::Template(parts) => {
                let parts = parts.iter().map(|part| self.as_written(part, spot));
                Some(Expression::Template(parts.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    /// The name of the call that stands for an ephemeral resource.
    fn call(&mut self, position: usize) -> Option<String> {
        if let Some(call) = self.calls.get(&position) {
            return Some(call.name.clone());
        }
        let function = self.converted.functions.get(&position)?;
        let ephemeral = &self.converted.configuration.ephemerals[position];
        let words = resource_words(&ephemeral.type_name, &ephemeral.name);
        let mut arguments = Vec::new();
        for field in function.shape.fields() {
            let trace = ephemeral.arguments.member(&field.name);
            if !trace.is_null() {
                let whole = Spot::new(None, &words, &function.shape, Some(ephemeral.arguments.clone()));
                let spot = Spot {
                    is_secret: field.is_secret(),
                    ..whole.member(&field.property)
                };
                arguments.push(Member {
                    key: field.property.clone(),
                    value: self.as_written(&trace, &spot)?,
                });
            }
        }
        let name = self.names.like(&words);
        self.calls.insert(
            position,
            Call {
                name: name.clone(),
                token: function.token.clone(),
                arguments,
                provider: None,
            },
        );
        Some(name)
    }
}
