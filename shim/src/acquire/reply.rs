//! Reading what a server answers.

use reqwest::{
    StatusCode, Url,
    blocking::Response,
    header::{HeaderMap, HeaderName},
};
use serde::de::DeserializeOwned;

use super::{
    Outcome,
    client::{Failure, receive, redacted_url},
};

const MAX_DOCUMENT: u64 = 16 << 20;

/// The answer to a request, after any redirects.
pub(super) struct Reply {
    pub(super) response: Response,
    /// Where it came from. The response's own URL lacks the password that a relative link must inherit.
    pub(super) url: Url,
}

/// The body of a [`Reply`].
pub(super) struct Document {
    pub(super) body: Vec<u8>,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
}

impl Reply {
    pub(super) fn status(&self) -> StatusCode {
        self.response.status()
    }

    pub(super) fn headers(&self, name: HeaderName) -> impl Iterator<Item = &str> {
        let values = self.response.headers().get_all(name).into_iter();
        values.filter_map(|value| value.to_str().ok())
    }

    pub(super) fn is_refusal(&self) -> bool {
        matches!(self.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
    }

    /// Who answered what, for a message.
    pub(super) fn summary(&self) -> String {
        format!("{} answered {}", redacted_url(&self.url), self.status())
    }

    /// Itself for a 200, and none for a 404.
    pub(super) fn found(self) -> Result<Option<Reply>, Failure> {
        match self.status() {
            StatusCode::OK => Ok(Some(self)),
            StatusCode::NOT_FOUND => Ok(None),
            _ => Err(format!("{}; tell whoever runs that server", self.summary()).into()),
        }
    }

    pub(super) fn read(self) -> Result<Document, Failure> {
        let (url, headers, mut body) = (self.url, self.response.headers().clone(), Vec::new());
        receive(self.response, MAX_DOCUMENT, &mut body, drop)?;
        Ok(Document { body, url, headers })
    }
}

impl Document {
    pub(super) fn json<T: DeserializeOwned>(&self) -> Outcome<T> {
        // serde's own message would quote the reply, which may quote our request.
        let not_json = |error: serde_json::Error| {
            let (url, line, column) = (redacted_url(&self.url), error.line(), error.column());
            format!(
                "{url} did not answer with the protocol's JSON (line {line}, column {column}); check the URL, and that \
                 no login page is in the way"
            )
        };
        Ok(serde_json::from_slice(&self.body).map_err(not_json)?)
    }
}
