//! What is refused, and how a bad network is borne.

use regress_tests::Reply;

use super::*;

const THING: &str = "registry.example.test/acme/thing";

#[test]
fn each_link_from_the_key_to_the_archive_is_checked() {
    let (web, good, other) = (Web::start(), light(THING, "1.0.0"), light(THING, "2.0.0"));
    let (plugin, download) = (plugin(&web, &[]), good.download_url(&platform()));
    web.publish(&other);
    let swap = |from: String, to: String| web.put(&to, Reply::Body(web.body(&from).unwrap()));
    let set = |key: &str, value: Value| web.edit(&download, |download| download[key] = value);
    let faults: [(&str, &dyn Fn()); 10] = [
        ("but is listed with zh:", &|| {
            swap(other.archive_url(), good.archive_url())
        }),
        ("not made for them by any key", &|| {
            swap(other.file_url("SHA256SUMS"), good.file_url("SHA256SUMS"))
        }),
        ("is not an OpenPGP signature", &|| {
            web.put(&good.file_url("SHA256SUMS.sig"), json!("signed"))
        }),
        ("not in the publisher's checksum file", &|| {
            set("shasum", json!("0".repeat(64)))
        }),
        ("not in the publisher's checksum file", &|| {
            set("filename", json!(good.file_name(ELSEWHERE)))
        }),
        ("no signature or no key", &|| set("signing_keys", Value::Null)),
        ("protocol 4.0", &|| set("protocols", json!(["4.0"]))),
        ("larger than the limit of 1024 MiB", &|| {
            web.put(&good.archive_url(), Reply::Announce(1 << 40))
        }),
        ("larger than the limit of 16 MiB", &|| {
            web.put(&download, Reply::Announce(1 << 30))
        }),
        ("protocol's JSON", &|| {
            web.put(&download, Reply::Body(b"<html>Log in".as_slice().into()))
        }),
    ];
    for (cause, spoil) in faults {
        web.publish(&good);
        spoil();
        let message = assert_refused(&plugin, &[THING, "1.0.0"], &[&format!("{THING} 1.0.0"), cause]);
        assert!(!message.contains("pre-signed"), "{message}");
    }
    assert_refused(&plugin, &[THING, "> 2"], &["no release fits; the newest is 2.0.0"]);
    assert_refused(&plugin, &[THING, "1.0.1"], &["nearest to what you asked for: 1.0.0"]);
    assert_refused(
        &plugin,
        &["registry.example.test/acme/thnig"],
        &["not in the registry registry.example.test"],
    );
    assert_refused(
        &plugin,
        &["files.example.test/acme/thing"],
        &["has no provider registry"],
    );
    web.publish(&good);
    assert_eq!(plugin.add_package(&[THING, "< 2"]).unwrap(), "1.0.0");
}

#[test]
fn only_the_default_registry_may_have_no_key() {
    let (web, release) = (Web::start(), light(RANDOM, "3.9.0"));
    web.publish(&release);
    web.edit(&release.download_url(&platform()), |download| {
        download["signing_keys"] = json!({"gpg_public_keys": null})
    });
    assert_refused(
        &plugin(&web, &[("OPENTOFU_ENFORCE_GPG_VALIDATION", "true")]),
        &["random"],
        &["no key"],
    );
    let plugin = plugin(&web, &[]);
    plugin.add_package(&["random"]).unwrap();
    assert!(
        plugin.logs().contains("only its checksum is checked"),
        "{}",
        plugin.logs()
    );
}

#[test]
fn an_archive_stays_in_its_folder_and_within_bounds() {
    let (web, binary) = (Web::start(), "terraform-provider-thing");
    let plugin = plugin(&web, &[]);
    let outside = plugin.folder("tmp").join("escaped");
    let with = |name: &str| archive(&[(binary, script().as_bytes()), (name, &[b'x'; 1000])]);
    // The last entry's size, as the archive's directory states it.
    let stating = |size: u32| {
        let mut zip = with("data").to_vec();
        let entry = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
        zip[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        Arc::from(zip)
    };
    for (zip, cause) in [
        (
            with(&format!("{}tmp/escaped", "../".repeat(7))),
            "leads out of its folder",
        ),
        (with(outside.to_str().unwrap()), "leads out of its folder"),
        (with("a\\..\\..\\escaped"), "leads out of its folder"),
        (with("link -> .."), "is a link"),
        (stating(u32::MAX - 1), "more than the limit of 4 GiB"),
        (stating(10), "cannot unpack `data`"),
        (
            archive(&[("README", b"")]),
            "has no file named terraform-provider-thing",
        ),
        (b"no archive".as_slice().into(), "not a sound zip archive"),
    ] {
        web.publish(&release(THING, "1.0.0", zip));
        assert_refused(&plugin, &[THING], &[cause]);
        assert!(!outside.exists());
    }
    web.publish(&release(
        THING,
        "1.0.0",
        archive(&[("docs/", b""), ("docs/a", b"a"), (binary, script().as_bytes())]),
    ));
    plugin.add_package(&[THING]).unwrap();
    assert!(
        plugin
            .provider_cache()
            .join(format!("{THING}/1.0.0/{}/docs/a", platform()))
            .is_file()
    );
}

#[test]
fn pins_hold_against_a_registry_that_signs_another_build() {
    let (web, first) = (Web::start(), light(THING, "1.0.0"));
    let (plugin, unpinned) = (plugin(&web, &[]), json!({"remote": {"url": THING, "version": "1.0.0"}}));
    let pinned = json!({"remote": unpinned["remote"], "hashes": archive_hashes(&first)});
    web.publish(&release(
        THING,
        "1.0.0",
        archive(&[("terraform-provider-thing", script().as_bytes())]),
    ));
    assert!(
        plugin
            .open_package(&pinned)
            .unwrap_err()
            .message
            .contains("not among those pinned")
    );
    assert!(runnable(&plugin.provider_cache()).is_empty());

    // A package from the Go bridge has no pins, and what it fetches must not pass for the pinned one.
    plugin.open_package(&unpinned).unwrap();
    assert!(
        plugin
            .open_package(&pinned)
            .unwrap_err()
            .message
            .contains("has none of the pinned hashes")
    );
    empty_cache(&plugin);
    web.publish(&first);
    plugin.open_package(&pinned).unwrap();
}

#[test]
fn passing_faults_are_tried_again_but_not_for_ever() {
    let (web, release) = (Web::start(), light(THING, "1.0.0"));
    let (plugin, url, zip) = (plugin(&web, &[]), release.archive_url(), release.archives[0].1.clone());
    web.publish(&release);
    web.put(&url, Reply::Status(503));
    assert_refused(&plugin, &[THING], &[&url, "503"]);
    assert_eq!(
        web.take_requests().iter().filter(|request| request.url == url).count(),
        3
    );
    web.put(&url, Reply::Redirect(format!("https://{url}")));
    assert_refused(&plugin, &[THING], &["redirects more than 10 times"]);
    web.put(&url, Reply::Redirect(format!("http://{url}")));
    assert_refused(&plugin, &[THING], &["is not an https: URL"]);

    web.publish(&release);
    web.once(&release.download_url(&platform()), Reply::Status(429));
    web.once(&url, Reply::Cut(zip.clone()));
    plugin.add_package(&[THING]).unwrap();
    assert!(!plugin.logs().contains("pre-signed"), "{}", plugin.logs());

    web.put(&url, Reply::Stall(zip));
    let impatient = super::plugin(
        &web,
        &[("TF_REGISTRY_CLIENT_TIMEOUT", "1"), ("TF_PROVIDER_DOWNLOAD_RETRY", "0")],
    );
    assert_refused(&impatient, &[THING], &["timed out"]);
}

#[test]
fn an_unknown_ca_or_a_refusing_proxy_is_named_without_the_password() {
    let (web, other) = (Web::start(), Web::start());
    let stranger = Plugin::start(&json!({}), |sandbox| {
        web.attach(sandbox);
        other.trust(sandbox);
    });
    let message = assert_refused(
        &stranger,
        &[THING],
        &["cannot trust registry.example.test", "SSL_CERT_FILE"],
    );
    assert!(!message.contains(Web::PROXY_PASSWORD) && web.take_requests().is_empty());

    let proxy = format!("http://user:wr0ng@{}", web.host());
    let plugin = plugin(&web, &[("HTTPS_PROXY", &proxy), ("TF_REGISTRY_DISCOVERY_RETRY", "1")]);
    let message = assert_refused(&plugin, &[THING], &["proxy authorization required", "HTTPS_PROXY"]);
    assert!(!(message + &plugin.logs()).contains("wr0ng"));
}

#[test]
fn pins_hold_against_a_folder_that_another_project_cached() {
    let web = Web::start();
    let (plugin, unpinned) = (plugin(&web, &[]), json!({"remote": {"url": THING, "version": "1.0.0"}}));
    let binary = plugin
        .folder(format!("mirror/{THING}/1.0.0/{}", platform()))
        .join("terraform-provider-thing");
    fs::write(binary, script()).unwrap();
    install_from(
        &plugin,
        &format!("filesystem_mirror {{ path = {:?} }}", plugin.folder("mirror")),
    );
    plugin.open_package(&unpinned).unwrap();
    let pinned = json!({"remote": unpinned["remote"], "hashes": [format!("h1:{}=", "A".repeat(43))]});
    assert!(
        plugin
            .open_package(&pinned)
            .unwrap_err()
            .message
            .contains("has none of the pinned hashes")
    );
}

#[test]
fn a_mirrors_hashes_are_not_passed_over_for_being_malformed() {
    let web = Web::start();
    let plugin = plugin(&web, &[]);
    web.publish_in_mirror("mirror.example.test", &light(THING, "1.0.0"));
    web.edit(&format!("mirror.example.test/{THING}/1.0.0.json"), |release| {
        release["archives"][platform()]["hashes"] = json!(["zh:ab12"])
    });
    install_from(&plugin, "network_mirror { url = \"https://mirror.example.test\" }");
    assert_refused(&plugin, &[THING], &["no valid `h1:` or `zh:`"]);
}
