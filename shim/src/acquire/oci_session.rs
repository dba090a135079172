//! Requests to one OCI repository, with the login that its registry asks for.
//!
//! OCI client crates make HTTP clients of their own, which would know neither our proxies nor whom we trust.

use http_auth::ChallengeParser;
use reqwest::{
    StatusCode, Url,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue, WWW_AUTHENTICATE},
};
use serde::Deserialize;
use url::form_urlencoded;

use super::{
    Outcome,
    client::{Failure, host, redacted_url},
    docker::{self, Found},
    http::{Request, Web, basic, bearer, require_tls},
    oci::{Repository, Secret},
    reply::Reply,
};

pub(super) struct Session {
    pub(super) repository: Repository,
    /// The user's, which are looked for once, and only when the registry asks.
    credentials: Option<Found>,
    has_looked: bool,
    /// What the last login gave.
    authorization: Option<HeaderValue>,
}

/// How a registry wants us to log in.
enum Challenge {
    Basic,
    Bearer(TokenService),
}

/// Where to get a token, which may be on another host, and what to ask it for.
struct TokenService {
    url: Url,
    service: Option<String>,
    scope: Option<String>,
}

#[derive(Deserialize)]
struct Grant {
    access_token: Option<String>,
    token: Option<String>,
}

impl Session {
    pub(super) fn new(repository: Repository) -> Session {
        Session {
            repository,
            credentials: None,
            has_looked: false,
            authorization: None,
        }
    }

    /// The reply to a GET, or none for a 404.
    pub(super) fn open(&mut self, web: &Web, url: &Url, accept: &'static str) -> Result<Option<Reply>, Failure> {
        let mut reply = self.send(web, url, accept)?;
        let mut is_fresh = false;
        while !is_fresh && let Some(challenge) = self.challenge(&reply) {
            if !std::mem::replace(&mut self.has_looked, true) {
                self.credentials = docker::credentials(web, &self.repository)?;
            }
            // A stored token may have expired, and then the next round gets another.
            self.authorization = self.take_access_token();
            if self.authorization.is_none() {
                self.authorization = self.log_in(web, &challenge)?;
                is_fresh = true;
            }
            reply = self.send(web, url, accept)?;
        }
        self.unless_refused(reply)?.found()
    }

    fn send(&self, web: &Web, url: &Url, accept: &'static str) -> Result<Reply, Failure> {
        require_tls(url)?;
        let host = host(&self.repository.url);
        let request = Request {
            headers: HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static(accept))]),
            ..Request::authorized(&host, self.authorization.as_ref())
        };
        web.send(url, &request)
    }

    /// Only the registry may say where the user's credentials go, and not a host that it redirects to.
    fn challenge(&self, reply: &Reply) -> Option<Challenge> {
        if reply.status() != StatusCode::UNAUTHORIZED || host(&reply.url) != host(&self.repository.url) {
            return None;
        }
        reply.headers(WWW_AUTHENTICATE).find_map(Challenge::parse)
    }

    fn take_access_token(&mut self) -> Option<HeaderValue> {
        match &mut self.credentials.as_mut()?.secret {
            Secret::Tokens { access, .. } => bearer(&access.take()?),
            Secret::Password { .. } => None,
        }
    }

    fn log_in(&self, web: &Web, challenge: &Challenge) -> Result<Option<HeaderValue>, Failure> {
        let secret = self.credentials.as_ref().map(|found| &found.secret);
        let password = match secret {
            Some(Secret::Password { name, password }) => basic(name, password),
            _ => None,
        };
        let Challenge::Bearer(service) = challenge else {
            return Ok(password);
        };
        require_tls(&service.url)?;
        let own_scope = format!("repository:{}:pull", self.repository.path);
        let scope = service.scope.as_ref().unwrap_or(&own_scope);
        let reply = match secret {
            Some(Secret::Tokens { refresh, .. }) => service.ask_with_token(web, scope, refresh)?,
            _ => service.ask_with_password(web, scope, password.as_ref())?,
        };
        // OAuth refuses a token with a 400.
        if reply.status() == StatusCode::BAD_REQUEST {
            return Err(self.refusal(&reply).into());
        }
        let no_token = || {
            format!(
                "{} gave no token; tell whoever runs that server",
                redacted_url(&service.url)
            )
        };
        let document = self.unless_refused(reply)?.found()?.ok_or_else(no_token)?.read()?;
        let Grant { access_token, token } = document.json()?;
        let token = access_token.into_iter().chain(token).find(|token| !token.is_empty());
        Ok(Some(token.and_then(|token| bearer(&token)).ok_or_else(no_token)?))
    }

    fn unless_refused(&self, reply: Reply) -> Outcome<Reply> {
        if reply.is_refusal() {
            return Err(self.refusal(&reply).into());
        }
        Ok(reply)
    }

    /// Many registries refuse a repository that does not exist, so as not to tell which do.
    fn refusal(&self, reply: &Reply) -> String {
        let (repository, host) = (&self.repository, &self.repository.host);
        let remedy = match &self.credentials {
            Some(Found { place, .. }) => format!("that the credentials from {place} are valid and may read it"),
            None => format!("run `docker login {host}` or add an `oci_credentials \"{host}\"` block to the CLI config"),
        };
        format!("{}; check that {repository} exists, and {remedy}", reply.summary())
    }
}

impl Challenge {
    fn parse(header: &str) -> Option<Challenge> {
        ChallengeParser::new(header)
            .map_while(Result::ok)
            .find_map(|challenge| {
                let parameter = |wanted: &str| {
                    let found = challenge
                        .params
                        .iter()
                        .find(|(name, _)| name.eq_ignore_ascii_case(wanted));
                    found
                        .map(|(_, value)| value.to_unescaped())
                        .filter(|value| !value.is_empty())
                };
                match challenge.scheme.to_ascii_lowercase().as_str() {
                    "basic" => Some(Challenge::Basic),
                    "bearer" => Some(Challenge::Bearer(TokenService {
                        url: parameter("realm")?.parse().ok()?,
                        service: parameter("service"),
                        scope: parameter("scope"),
                    })),
                    _ => None,
                }
            })
    }
}

impl TokenService {
    /// With no password it gives a token for what is public.
    fn ask_with_password(&self, web: &Web, scope: &str, password: Option<&HeaderValue>) -> Result<Reply, Failure> {
        let (mut url, host) = (self.url.clone(), host(&self.url));
        url.query_pairs_mut()
            .extend_pairs(self.service.iter().map(|service| ("service", service)))
            .extend_pairs(scope.split(' ').map(|scope| ("scope", scope)));
        web.send(&url, &Request::authorized(&host, password))
    }

    fn ask_with_token(&self, web: &Web, scope: &str, refresh_token: &str) -> Result<Reply, Failure> {
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "refresh_token")
            .append_pair("refresh_token", refresh_token)
            .append_pair("client_id", "causeway")
            .append_pair("service", self.service.as_deref().unwrap_or_default())
            .append_pair("scope", scope)
            .finish();
        let form_type = HeaderValue::from_static("application/x-www-form-urlencoded");
        let request = Request {
            headers: HeaderMap::from_iter([(CONTENT_TYPE, form_type)]),
            body: Some(&form),
            ..Request::default()
        };
        web.send(&self.url, &request)
    }
}
