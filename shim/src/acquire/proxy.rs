//! Which proxy a request goes through. The rules are those of Go's `net/http`, and so of OpenTofu.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

const SOCKS_PORT: u16 = 1080;

/// It holds passwords, so it has no `Debug`.
#[derive(Clone)]
pub(super) struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    exceptions: Vec<Exception>,
    /// Whether a web server runs us, and so may have set `HTTP_PROXY` from a stranger's `Proxy` header.
    is_cgi: bool,
}

/// An entry of `NO_PROXY`.
#[derive(Clone)]
struct Exception {
    hosts: Hosts,
    /// As written. An empty one is any port.
    port: String,
}

#[derive(Clone)]
enum Hosts {
    All,
    Network(IpNet),
    /// A domain and the names below it.
    Domain(String),
    /// Only the names below a domain.
    Below(String),
}

/// The proxy that a Go program would choose for `url` under our environment.
pub fn proxy_for(url: &Url) -> Option<Url> {
    Proxies::read(|name| std::env::var(name).ok(), drop)
        .for_url(url)
        .cloned()
}

impl Proxies {
    /// `variable` gives the value of an environment variable that is set and not empty.
    pub(super) fn read(variable: impl Fn(&str) -> Option<String>, warn: impl Fn(String)) -> Proxies {
        let either_case = |name: &str| variable(name).or_else(|| variable(&name.to_lowercase()));
        let proxy = |name: &str| {
            let url = proxy_url(&either_case(name)?);
            if url.is_none() {
                let form = "http://[USER:PASSWORD@]HOST:PORT, with any punctuation in the password percent-encoded";
                warn(format!("{name} is not a URL, and is ignored; write {form}"));
            }
            url
        };
        let exceptions = either_case("NO_PROXY").unwrap_or_default().to_lowercase();
        Proxies {
            http: proxy("HTTP_PROXY"),
            https: proxy("HTTPS_PROXY"),
            exceptions: exceptions.split(',').filter_map(Exception::parse).collect(),
            is_cgi: variable("REQUEST_METHOD").is_some(),
        }
    }

    pub(super) fn for_url(&self, url: &Url) -> Option<&Url> {
        let proxy = match url.scheme() {
            "https" => self.https.as_ref()?,
            _ => self.http.as_ref()?,
        };
        let (host, port) = (url.host()?, url.port_or_known_default()?.to_string());
        let is_local = host == Host::Domain("localhost") || address(&host).is_some_and(|address| address.is_loopback());
        let is_excepted = self.exceptions.iter().any(|exception| exception.covers(&host, &port));
        (!is_local && !is_excepted).then_some(proxy)
    }

    /// Refuses a request whose proxy a stranger may have chosen.
    pub(super) fn check(&self, url: &Url) -> Result<(), &'static str> {
        if self.is_cgi && self.http.is_some() && url.scheme() == "http" {
            return Err("HTTP_PROXY is not trusted while REQUEST_METHOD is set, as in a CGI script; unset one of them");
        }
        Ok(())
    }
}

/// A proxy's URL, with the scheme under which reqwest treats it as Go does.
fn proxy_url(text: &str) -> Option<Url> {
    let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
    let scheme = match scheme.to_lowercase().as_str() {
        // Go leaves the look-up of a name to the proxy under both.
        "socks5" | "socks5h" => "socks5h",
        "https" => "https",
        _ => "http",
    };
    let mut url = Url::parse(&format!("{scheme}://{rest}")).ok().filter(Url::has_host)?;
    if url.port_or_known_default().is_none() {
        url.set_port(Some(SOCKS_PORT)).ok()?;
    }
    Some(url)
}

impl Exception {
    fn parse(entry: &str) -> Option<Exception> {
        let entry = entry.trim();
        let (host, port) = split_port(entry).unwrap_or((entry, ""));
        let hosts = if entry == "*" {
            Hosts::All
        } else if let Ok(network) = entry.parse() {
            Hosts::Network(network)
        } else if let Ok(address) = host.parse::<IpAddr>() {
            Hosts::Network(address.to_canonical().into())
        } else if let Some(domain) = host.strip_prefix("*.").or(host.strip_prefix('.')) {
            Hosts::Below(ascii(domain))
        } else if host.is_empty() {
            return None;
        } else {
            Hosts::Domain(ascii(host))
        };
        let port = port.to_owned();
        Some(Exception { hosts, port })
    }

    /// A name is never looked up, so an address covers only a URL that spells one.
    fn covers(&self, host: &Host<&str>, port: &str) -> bool {
        let is_below = |name: &str, domain: &str| name.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'));
        let covers_host = match (&self.hosts, host) {
            (Hosts::All, _) => true,
            (Hosts::Network(network), _) => address(host).is_some_and(|address| network.contains(&address)),
            (Hosts::Domain(domain), Host::Domain(name)) => name == domain || is_below(name, domain),
            (Hosts::Below(domain), Host::Domain(name)) => is_below(name, domain),
            _ => false,
        };
        covers_host && (self.port.is_empty() || self.port == port)
    }
}

/// Splits `HOST:PORT` or `[HOST]:PORT`. The colons of a bare IPv6 address start no port.
fn split_port(entry: &str) -> Option<(&str, &str)> {
    match entry.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once("]:"),
        None => entry.split_once(':').filter(|(_, port)| !port.contains(':')),
    }
}

fn address(host: &Host<&str>) -> Option<IpAddr> {
    match host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some((*address).into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
    }
}

/// A domain as a URL holds it, in Punycode.
fn ascii(domain: &str) -> String {
    match Host::parse(domain) {
        Ok(Host::Domain(encoded)) if !domain.is_ascii() => encoded,
        _ => domain.into(),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    fn lookup<'a>(variables: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
        |wanted| {
            variables
                .iter()
                .find(|(name, _)| *name == wanted)
                .map(|(_, value)| (*value).into())
        }
    }

    fn proxy_for(url: &str, variables: &[(&str, &str)]) -> Option<String> {
        let proxies = Proxies::read(lookup(variables), |warning| panic!("{warning}"));
        proxies.for_url(&url.parse().unwrap()).map(Url::to_string)
    }

    #[test]
    fn each_form_of_no_proxy_covers_what_it_does_in_go() {
        for (no_proxy, direct, proxied) in [
            (
                "",
                "localhost localhost:1 127.9.9.9 [::1] [::ffff:127.0.0.1]",
                "a.localhost 0.0.0.0",
            ),
            ("a.test, *", "b.test 10.0.0.1 [fd00::1]", ""),
            (
                "corp.test",
                "corp.test a.b.corp.test:8443",
                "xcorp.test corp.test.x corp.test.",
            ),
            (".corp.test", "a.corp.test", "corp.test"),
            ("*.corp.test", "a.b.corp.test", "corp.test"),
            ("corp.test:443", "corp.test a.corp.test:443", "corp.test:8443"),
            ("*.corp.test:8443", "a.corp.test:8443", "a.corp.test corp.test:8443"),
            ("corp.test:", "corp.test:8443", ""),
            (" A.Test\t,,b.test ", "a.test B.TEST", "c.test"),
            ("bücher.test", "xn--bcher-kva.test a.bücher.test", "bucher.test"),
            ("10.0.0.1", "10.0.0.1:1 [::ffff:10.0.0.1]", "10.0.0.10"),
            ("10.0.0.1:8443", "10.0.0.1:8443", "10.0.0.1"),
            ("10.1.2.3/16", "10.1.255.1", "10.2.0.1 a.test"),
            ("fd00::1,[fd00::2]:443", "[fd00:0::1]:1 [fd00::2]", "[fd00::2]:1"),
            ("fd00::/8", "[fd12::1]", "[fe00::1] 10.0.0.1"),
            // Go makes nothing of these.
            ("a.test b.test,c.test;d.test", "", "a.test b.test c.test d.test"),
            ("*corp.test,a.*,*:443,:443,https://a.test", "", "xcorp.test a.test"),
            (".0.0.1,10.*,10.0.0.0/8:443,[fd00::1]", "", "10.0.0.1 [fd00::1]"),
        ] {
            let variables = [("HTTPS_PROXY", "proxy.test"), ("NO_PROXY", no_proxy)];
            for (hosts, is_proxied) in [(direct, false), (proxied, true)] {
                for host in hosts.split_whitespace() {
                    let proxy = proxy_for(&format!("https://{host}"), &variables);
                    assert_eq!(proxy.is_some(), is_proxied, "{host} under {no_proxy:?}");
                }
            }
        }
    }

    #[test]
    fn each_scheme_has_its_own_variable_and_upper_case_wins() {
        let all = [
            ("http_proxy", "a"),
            ("https_proxy", "b"),
            ("HTTPS_PROXY", "c"),
            ("no_proxy", "x.test"),
        ];
        assert_eq!(proxy_for("http://y.test", &all).unwrap(), "http://a/");
        assert_eq!(proxy_for("https://y.test", &all).unwrap(), "http://c/");
        assert_eq!(proxy_for("https://x.test", &all), None);
        assert_eq!(
            proxy_for("https://y.test", &[("HTTP_PROXY", "a"), ("ALL_PROXY", "b")]),
            None
        );
    }

    #[test]
    fn a_proxy_is_read_in_each_form() {
        for (written, meant) in [
            ("proxy:3128", "http://proxy:3128/"),
            ("me:p@ss@proxy:3128", "http://me:p%40ss@proxy:3128/"),
            ("[fd00::1]:3128", "http://[fd00::1]:3128/"),
            ("HTTPS://proxy", "https://proxy/"),
            ("socks5://me:pw@proxy", "socks5h://me:pw@proxy:1080"),
            ("socks5h://proxy:80", "socks5h://proxy:80"),
            ("tcp://proxy:3128", "http://proxy:3128/"),
        ] {
            assert_eq!(proxy_for("https://a.test", &[("HTTPS_PROXY", written)]).unwrap(), meant);
        }
    }

    #[test]
    fn a_proxy_that_is_no_url_is_ignored_with_a_warning_that_does_not_quote_it() {
        let warnings = RefCell::new(String::new());
        let variables = [("HTTPS_PROXY", "http://me:hunter2#@proxy")];
        let proxies = Proxies::read(lookup(&variables), |warning| *warnings.borrow_mut() += &warning);
        assert!(proxies.for_url(&"https://a.test".parse().unwrap()).is_none());
        let warnings = warnings.into_inner();
        assert!(warnings.contains("HTTPS_PROXY") && !warnings.contains("hunter2"));
    }

    #[test]
    fn a_cgi_script_does_not_trust_http_proxy() {
        let proxies = Proxies::read(lookup(&[("HTTP_PROXY", "a"), ("REQUEST_METHOD", "GET")]), drop);
        assert!(proxies.check(&"http://a.test".parse().unwrap()).is_err());
        assert!(proxies.check(&"https://a.test".parse().unwrap()).is_ok());
    }
}
