//! A growing set of secrets to look for in messages.
//!
//! An automaton would have to be built anew after each secret, and a run may alternate secrets and warnings tens of
//! thousands of times. In a sorted set, adding and searching both take logarithmic time.

use std::{
    collections::{BTreeSet, HashSet},
    ops::{Bound, Range},
    sync::Arc,
};

use super::{lengths::SHORT, spellings};

/// A message that has this much of the start of a secret is taken to quote it, for as long as the two agree.
const HEAD: usize = 16;
/// How far back from the end of one secret another is looked for. Without a bound, repetitive text is quadratic.
const MAX_OVERLAP: usize = 256;

/// What counts as a quotation of a secret.
#[derive(Clone, Copy)]
pub(super) struct Matching {
    /// A shorter one is ignored.
    pub(super) shortest: usize,
    /// A shorter one counts only as a word of its own.
    pub(super) shortest_in_word: usize,
    /// Whether its start alone counts.
    pub(super) in_part: bool,
}

#[derive(Default)]
pub(super) struct Index {
    seen: HashSet<Arc<str>>,
    /// Those that are not yet spelt out. Most runs have no message, and never pay for that.
    new: Vec<Arc<str>>,
    forms: BTreeSet<Box<[u8]>>,
}

impl Index {
    pub(super) fn extend(&mut self, secrets: impl IntoIterator<Item = Arc<str>>) {
        self.new
            .extend(secrets.into_iter().filter(|secret| self.seen.insert(secret.clone())));
    }

    /// The places where `message` quotes a secret. They may overlap.
    pub(super) fn find(&mut self, message: &[u8], rule: Matching) -> Vec<Range<usize>> {
        for secret in self.new.drain(..) {
            self.forms
                .extend(spellings::of(&secret).into_iter().map(|form| form.into_bytes().into()));
        }
        let (mut found, mut start) = (Vec::new(), 0);
        while start < message.len() && !self.forms.is_empty() {
            let end = start + self.quoted_at(message, start, rule);
            if end > start {
                found.push(start..end);
            }
            start = end.saturating_sub(MAX_OVERLAP).max(start + 1);
        }
        found
    }

    /// The length of the longest quotation that begins at `start`, or 0.
    fn quoted_at(&self, message: &[u8], start: usize, rule: Matching) -> usize {
        let rest = &message[start..];
        let is_in_word = |at: usize| message.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let starts_word = start == 0 || !is_in_word(start - 1);
        // The form that agrees with the text for longest is one of its two neighbours in the order.
        let neighbours = self.last_up_to(rest).into_iter().chain(self.first_after(rest));
        let mut length = neighbours.map(|form| agreement(form, rest)).max().unwrap_or(0);
        let is_cut_short = starts_word && length >= SHORT && rest[length..].starts_with(b"...");
        if rule.in_part && (length >= HEAD || is_cut_short) {
            // Of a long number, Pulumi has only the first digits.
            let is_number = rest[..length].iter().all(u8::is_ascii_digit);
            return length
                + rest[length..]
                    .iter()
                    .take_while(|byte| is_number && byte.is_ascii_digit())
                    .count();
        }
        while length >= rule.shortest {
            let Some(form) = self.last_up_to(&rest[..length]) else {
                break;
            };
            if !rest.starts_with(form) {
                length = agreement(form, rest);
                continue;
            }
            let is_word = starts_word && !is_in_word(start + form.len());
            if form.len() >= rule.shortest && (is_word || form.len() >= rule.shortest_in_word) {
                return form.len();
            }
            length = form.len().saturating_sub(1);
        }
        0
    }

    fn last_up_to(&self, text: &[u8]) -> Option<&[u8]> {
        self.forms
            .range::<[u8], _>((Bound::Unbounded, Bound::Included(text)))
            .next_back()
            .map(|form| &**form)
    }

    fn first_after(&self, text: &[u8]) -> Option<&[u8]> {
        self.forms
            .range::<[u8], _>((Bound::Excluded(text), Bound::Unbounded))
            .next()
            .map(|form| &**form)
    }
}

impl FromIterator<Arc<str>> for Index {
    fn from_iter<I: IntoIterator<Item = Arc<str>>>(secrets: I) -> Index {
        let mut index = Index::default();
        index.extend(secrets);
        index
    }
}

/// For how many bytes two texts agree.
fn agreement(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
