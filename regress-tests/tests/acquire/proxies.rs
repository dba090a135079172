//! Each request takes the route that it takes from OpenTofu.

use regress_tests::Route::{self, *};

use super::both::{Both, network_mirror};
use super::*;

/// Go counts it as no loopback address and so would proxy it, yet a connection to it ends on loopback.
const ADDRESS: &str = "0.0.0.0";

/// Asserts that both install from a mirror at `host` by `route` alone. `PORT` in a value stands for the server's.
#[track_caller]
fn assert_route(both: &Both, web: &Web, host: &str, variables: &[(&str, &str)], route: Route) {
    let (release, host) = (light(RANDOM, "1.0.0"), format!("{host}:{}", web.port()));
    web.publish_in_mirror(&host, &release);
    both.configure(&network_mirror(&host), "");
    let values = variables
        .iter()
        .map(|(_, value)| value.replace("PORT", &web.port().to_string()));
    let values: Vec<_> = values.collect();
    let variables: Vec<_> = variables
        .iter()
        .zip(&values)
        .map(|((name, _), value)| (*name, &**value))
        .collect();
    for attempt in both.get(&release, &variables) {
        let routes: Vec<_> = attempt.requests.iter().map(|request| request.route).collect();
        assert_eq!(routes, [route; 3], "to {host} under {variables:?}: {}", attempt.output);
    }
}

#[test]
fn no_proxy_covers_addresses_as_for_opentofu() {
    let web = Web::start();
    let both = Both::new(&web);
    for (host, no_proxy, route) in [
        ("localhost", "", Direct),
        ("127.0.0.1", "", Direct),
        (ADDRESS, "", HttpProxy),
        (ADDRESS, "*", Direct),
        (ADDRESS, "example.test, *", Direct),
        (ADDRESS, "0.0.0.0", Direct),
        (ADDRESS, "0.0.0.1", HttpProxy),
        (ADDRESS, "::ffff:0.0.0.0", Direct),
        (ADDRESS, "0.0.0.0:PORT", Direct),
        (ADDRESS, "0.0.0.0:443", HttpProxy),
        (ADDRESS, "0.1.2.3/8", Direct),
        (ADDRESS, "0.1.0.0/16,::/0", HttpProxy),
        (ADDRESS, ".0.0.0,0.*", HttpProxy),
    ] {
        assert_route(&both, &web, host, &[("NO_PROXY", no_proxy)], route);
    }
}

/// To be reached directly, a name must lead to loopback. So each command sees an `/etc/hosts` of its own.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs user namespaces, which some systems keep from plain users"]
fn no_proxy_covers_names_as_for_opentofu() {
    let (domain, below, beside) = ("corp.example.test", "mirror.corp.example.test", "xcorp.example.test");
    let web = Web::start();
    let mut both = Both::new(&web);
    both.tofu
        .write("hosts", format!("127.0.0.1 localhost {domain} {below} {beside}\n"));
    let script = "mount --bind hosts /etc/hosts && exec \"$@\"";
    both.launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
        .map(String::from)
        .into();
    for (host, no_proxy, route) in [
        (below, "*", Direct),
        (domain, "corp.example.test", Direct),
        (below, "corp.example.test", Direct),
        (beside, "corp.example.test", HttpProxy),
        (below, ".corp.example.test", Direct),
        (domain, ".corp.example.test", HttpProxy),
        (below, "*.corp.example.test", Direct),
        (domain, "*.corp.example.test", HttpProxy),
        (beside, "*corp.example.test", HttpProxy),
        (below, "mirror.corp.example.test:PORT", Direct),
        (below, "mirror.corp.example.test:443", HttpProxy),
        (below, "*.example.test:PORT", Direct),
        (below, " other.test ,, CORP.Example.Test ", Direct),
        (below, "other.test corp.example.test", HttpProxy),
        (below, "127.0.0.1,127.0.0.0/8", HttpProxy),
    ] {
        assert_route(&both, &web, host, &[("NO_PROXY", no_proxy)], route);
    }
}

#[test]
fn the_variables_rank_as_for_opentofu() {
    let web = Web::start();
    let (both, proxy, socks) = (Both::new(&web), web.proxy("http"), web.proxy("socks5"));
    let cases: [(&[(&str, &str)], _); 6] = [
        (&[("HTTPS_PROXY", ""), ("https_proxy", &proxy)], HttpProxy),
        (&[("https_proxy", &socks)], HttpProxy),
        (
            &[("HTTPS_PROXY", ""), ("HTTP_PROXY", &proxy), ("ALL_PROXY", &proxy)],
            Direct,
        ),
        (&[("NO_PROXY", ""), ("no_proxy", "*")], Direct),
        (&[("NO_PROXY", "other.test"), ("no_proxy", "*")], HttpProxy),
        (&[("REQUEST_METHOD", "GET")], HttpProxy),
    ];
    for (variables, route) in cases {
        assert_route(&both, &web, ADDRESS, variables, route);
    }
}

#[test]
fn each_kind_of_proxy_serves_as_for_opentofu() {
    let web = Web::start();
    let both = Both::new(&web);
    for (proxy, route) in [
        (web.proxy("http").replace("http://", ""), HttpProxy),
        (web.proxy("http").replace('-', "%2D"), HttpProxy),
        (web.proxy("tcp"), HttpProxy),
        (web.proxy("https"), HttpsProxy),
        (web.proxy("socks5"), SocksProxy),
        (web.proxy("socks5h"), SocksProxy),
    ] {
        assert_route(&both, &web, "mirror.example.test", &[("HTTPS_PROXY", &proxy)], route);
    }
    let wrong = web.proxy("socks5").replace(Web::PROXY_PASSWORD, "wr0ng");
    let said = both.fail(
        &[("HTTPS_PROXY", &wrong)],
        "authentication failed",
        "through the proxy 127.0.0.1",
    );
    assert!(!said.contains("wr0ng"), "{said}");
}

#[test]
fn an_archive_in_the_clear_goes_by_http_proxy() {
    let (web, release) = (Web::start(), light(RANDOM, "1.0.0"));
    web.publish(&release);
    web.edit(&release.download_url(&platform()), |download| {
        download["download_url"] = json!(format!("http://{}", release.archive_url()))
    });
    let both = Both::new(&web);
    both.configure("direct {}", "");
    for (scheme, route) in [("http", HttpProxy), ("https", HttpsProxy), ("socks5", SocksProxy)] {
        for attempt in both.get(&release, &[("HTTP_PROXY", &web.proxy(scheme))]) {
            let last = attempt.requests.last().unwrap();
            assert_eq!((&last.url, last.route), (&release.archive_url(), route));
        }
    }
}
