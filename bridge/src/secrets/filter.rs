//! The one filter that a provider's text passes. It knows every secret that the process has been given.
//!
//! It also knows *suspects*: values that reach us without Pulumi's marks, and so may be secret.

use std::{
    ffi::OsString,
    ops::Range,
    sync::{Arc, LazyLock},
};

use parking_lot::{Mutex, MutexGuard};

use super::{
    index::{Index, Matching},
    lengths::{DISTINCT, MAX_MESSAGE, SHORT},
};

/// What is shown in the place of a secret.
const HIDDEN: &str = "[secret]";

/// For the values that a message may well be about.
const STRICT: Matching = Matching {
    shortest: 1,
    shortest_in_word: SHORT,
    in_part: true,
};
/// For the secrets of other requests. One resource's `1` or `on` must not riddle the messages of all the rest.
const OTHER_SECRETS: Matching = Matching {
    shortest: SHORT,
    shortest_in_word: DISTINCT,
    in_part: true,
};
/// For the suspects of other requests, few of which are secret.
const OTHER_SUSPECTS: Matching = Matching {
    shortest: DISTINCT,
    shortest_in_word: usize::MAX,
    in_part: false,
};

/// How the names of environment variables that hold credentials end.
const CREDENTIALS: [&str; 5] = ["TOKEN", "SECRET", "PASSWORD", "PASSPHRASE", "_KEY"];

static FILTER: LazyLock<Mutex<Filter>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub(super) struct Filter {
    pub(super) secrets: Index,
    pub(super) suspects: Index,
    /// The provider's settings, until Configure says which of them are secret.
    pub(super) unmarked_settings: Index,
}

/// What a message may be about.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    /// The request that it answers.
    Request,
    /// Any request, as with the provider's log and its last words.
    Process,
}

/// What only the request that shows a message knows.
#[derive(Default)]
pub(super) struct OwnTexts<'a> {
    /// Those to hide however short they are.
    pub(super) hidden: Index,
    /// Those that it has in the open, which clears another request's suspects.
    pub(super) open: &'a [Arc<str>],
}

pub(crate) struct Redacted {
    pub(crate) text: String,
    pub(crate) has_hidden: bool,
}

/// The process's filter.
pub(super) fn shared() -> MutexGuard<'static, Filter> {
    FILTER.lock()
}

/// A provider inherits our environment, and may read credentials from it that are in no setting.
pub(crate) fn hide_credentials(environment: impl Iterator<Item = (OsString, OsString)>) {
    let credentials = environment.filter_map(|(name, value)| {
        let name = name.to_string_lossy().to_uppercase();
        let is_credential = CREDENTIALS.iter().any(|end| name.ends_with(end)) && value.len() >= DISTINCT;
        is_credential.then(|| value.to_string_lossy().into())
    });
    shared().secrets.extend(credentials);
}

impl Filter {
    pub(super) fn redact(&mut self, message: &str, mut own: OwnTexts, subject: Subject) -> Redacted {
        // Looking past the cut finds a secret that starts just before it.
        let text = &message.as_bytes()[..message.len().min(2 * MAX_MESSAGE)];
        let mut found = own.hidden.find(text, STRICT);
        match subject {
            Subject::Request => {
                found.extend(self.secrets.find(text, OTHER_SECRETS));
                let suspects = self.suspects.find(text, OTHER_SUSPECTS).into_iter();
                found.extend(suspects.filter(|place| !is_among(own.open, message.get(place.clone()))));
            }
            Subject::Process => {
                for index in [&mut self.secrets, &mut self.suspects, &mut self.unmarked_settings] {
                    found.extend(index.find(text, STRICT));
                }
            }
        }
        Redacted {
            has_hidden: !found.is_empty(),
            text: hide(message, found),
        }
    }
}

fn is_among(texts: &[Arc<str>], part: Option<&str>) -> bool {
    part.is_some_and(|part| texts.iter().any(|text| text.contains(part)))
}

/// The start of `message`, with [`HIDDEN`] for each run of `places`.
fn hide(message: &str, mut places: Vec<Range<usize>>) -> String {
    let shown = &message[..message.floor_char_boundary(MAX_MESSAGE)];
    places.sort_unstable_by_key(|place| place.start);
    let (mut redacted, mut done) = (String::new(), 0);
    for place in places.iter().take_while(|place| place.start < shown.len()) {
        let start = shown.floor_char_boundary(place.start);
        if start > done || redacted.is_empty() {
            redacted.push_str(&shown[done..start]);
            redacted.push_str(HIDDEN);
        }
        done = done.max(shown.ceil_char_boundary(place.end));
    }
    redacted.push_str(&shown[done..]);
    if shown.len() < message.len() {
        redacted.push_str(" [...]");
    }
    redacted
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use base64::{Engine, prelude::BASE64_STANDARD};
    use proptest::prelude::*;

    use super::*;

    fn knowing(secrets: &[&str]) -> Filter {
        Filter {
            secrets: secrets.iter().copied().map(Arc::from).collect(),
            ..Filter::default()
        }
    }

    /// `message` as the request that has these secrets shows it.
    fn shown_by_owner(secrets: &[&str], message: &str) -> String {
        let short = secrets.iter().copied().filter(|secret| secret.len() < DISTINCT);
        let own = OwnTexts {
            hidden: short.map(Arc::from).collect(),
            open: &[],
        };
        knowing(secrets).redact(message, own, Subject::Request).text
    }

    #[test]
    fn a_message_loses_a_secret_in_any_spelling() {
        let shown = |message| shown_by_owner(&["a\"b<c\nsecond line", "e", "abcd", "cdef"], message);
        assert_eq!(shown(r#"got "a\"b<c\nsecond line" here"#), r#"got "[secret]" here"#);
        assert_eq!(
            shown(r#"{"k":"a\"b\u003cc"} at second line"#),
            r#"{"k":"[secret]"} at [secret]"#
        );
        assert_eq!(shown(r#"twice: a\\\"b<c\\nsecond line"#), "twice: [secret]");
        assert_eq!(
            shown(r#"cut: a\"b<c\nsecond li..., seco..."#),
            "cut: [secret]..., [secret]..."
        );
        assert_eq!(shown("é 'e' is not abcdef"), "é '[secret]' is not [secret]");
    }

    #[test]
    fn an_encoded_or_decoded_copy_is_hidden() {
        let shown = |message: &str| shown_by_owner(&["p@ss word/+1", r#"{"key":"aW5uZXIgdGV4dA=="}"#], message);
        assert_eq!(
            shown("?a=p%40ss+word%2F%2B1 /p@ss%20word%2F+1"),
            "?a=[secret] /[secret]"
        );
        assert_eq!(shown("db://u:p%40ss%20word%2F+1@host"), "db://u:[secret]@host");
        assert_eq!(shown(&BASE64_STANDARD.encode("p@ss word/+1")), "[secret]");
        for user in ["a:", "ab:", "abc:"] {
            let header = shown(&BASE64_STANDARD.encode(format!("{user}p@ss word/+1")));
            assert!(header.contains(HIDDEN) && header.len() <= HIDDEN.len() + 12, "{header}");
        }
        assert_eq!(shown("key: inner text"), "key: [secret]");
    }

    #[test]
    fn a_long_number_is_hidden_with_the_digits_that_pulumi_rounded() {
        assert_eq!(
            shown_by_owner(&["8675309123456789000"], "serial 8675309123456789123."),
            "serial [secret]."
        );
    }

    #[test]
    fn short_secrets_of_other_requests_leave_a_message_readable() {
        let mut filter = knowing(&["1", "is", "port", "long-enough"]);
        let message = "1 port is unsupported: xlong-enoughx";
        let mut shown = |subject| filter.redact(message, OwnTexts::default(), subject).text;
        assert_eq!(shown(Subject::Request), "1 [secret] is unsupported: x[secret]x");
        assert_eq!(
            shown(Subject::Process),
            "[secret] [secret] [secret] unsup[secret]ed: x[secret]x"
        );
    }

    #[test]
    fn a_suspect_shows_only_to_a_request_that_has_it_in_the_open() {
        let mut filter = Filter {
            suspects: ["s3:GetObject", "hush-word"].map(Arc::from).into_iter().collect(),
            ..knowing(&[])
        };
        let own = OwnTexts {
            open: &[r#"{"Action":"s3:GetObject"}"#.into()],
            ..OwnTexts::default()
        };
        assert_eq!(
            filter.redact("s3:GetObject, hush-word", own, Subject::Request).text,
            "s3:GetObject, [secret]"
        );
    }

    #[test]
    fn no_part_of_a_secret_shows_at_the_cut() {
        let long = "0123456789".repeat(MAX_MESSAGE);
        assert_eq!(shown_by_owner(&[&long], &format!("got {long}")), "got [secret] [...]");
        let message = format!("{}hush-at-the-cut", " ".repeat(MAX_MESSAGE - 6));
        assert_eq!(
            shown_by_owner(&["hush-at-the-cut"], &message).trim_start(),
            "[secret] [...]"
        );
    }

    #[test]
    fn a_message_costs_little_more_among_many_secrets() {
        let secret = |number: usize| format!("postgres://admin:{number:08}@db.example.test");
        let quickest_round = |known: usize| {
            let mut filter = Filter {
                secrets: (0..known).map(|it| secret(it).into()).collect(),
                ..knowing(&[])
            };
            let mut round = |round: usize| {
                let start = Instant::now();
                for secret in (0..20).map(|step| secret(known + round * 20 + step)) {
                    filter.secrets.extend([secret.as_str().into()]);
                    let shown = filter
                        .redact(&format!("{secret} is weak"), OwnTexts::default(), Subject::Request)
                        .text;
                    assert_eq!(shown, "[secret] is weak");
                }
                start.elapsed()
            };
            (0..10).map(&mut round).min().unwrap_or(Duration::MAX)
        };
        let [few, many] = [100, 20_000].map(quickest_round);
        assert!(many < few * 10, "{few:?} among 100 secrets, and {many:?} among 20,000");
    }

    proptest! {
        #[test]
        fn no_secret_is_left_whatever_the_others_are(
            secrets in prop::collection::vec("[xyé -]{4,20}", 1..8),
            filler in "[xyé -]{0,9}",
        ) {
            let secrets: Vec<_> = secrets.iter().map(String::as_str).collect();
            let shown = shown_by_owner(&secrets, &secrets.join(&filler));
            prop_assert!(!secrets.iter().any(|secret| shown.contains(secret)), "{shown}");
        }
    }
}
