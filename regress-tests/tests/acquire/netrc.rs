//! `.netrc`, which Terraform reads for an archive and OpenTofu does not.

use regress_tests::{Reply, Tofu};

use super::both::{Both, basic};
use super::*;

const FILES: &str = "files.example.test";

fn write_netrc(sandbox: &Sandbox, text: &str) {
    fs::write(sandbox.folder("home").join(".netrc"), text).unwrap();
}

#[test]
fn a_login_goes_with_the_archive_alone_as_from_terraform() {
    let (web, release) = (Web::start(), light(RANDOM, "1.0.0"));
    let (due, moved) = (basic(r"CORP\me", "s3cret"), "cdn.example.test/a.zip");
    web.publish(&release);
    web.require(&release.archive_url(), &due);
    web.put(&release.archive_url(), Reply::Redirect("/next".into()));
    web.put(&format!("{FILES}/next"), Reply::Redirect(format!("https://{moved}")));
    web.put(moved, Reply::Body(release.archives[0].1.clone()));
    let both = Both::with(Tofu::terraform(), &web);
    both.configure("direct {}", "");
    let netrc = format!(
        "machine registry.opentofu.org login a password b\nmachine cdn.example.test login c password d\n\
         machine {FILES}\n  login CORP\\me\n  password s3cret\n"
    );
    let assert_logins = |variables: &[(&str, &str)]| {
        for attempt in both.get(&release, variables) {
            for request in attempt.requests {
                let is_due = request.url == release.archive_url() || request.url.ends_with("/next");
                assert_eq!(
                    request.authorization.as_ref(),
                    is_due.then_some(&due),
                    "{}",
                    request.url
                );
            }
        }
    };
    both.fail(&[], "401", "add one for `machine files.example.test`");
    write_netrc(&both.tofu, &netrc);
    assert_logins(&[]);

    write_netrc(&both.tofu, &netrc.replace("s3cret", "expir3d"));
    assert!(!both.fail(&[], "401", "check the login for").contains("expir3d"));
    assert_logins(&[("NETRC", both.tofu.write("other", netrc).to_str().unwrap())]);
}

#[test]
fn a_stale_login_or_a_broken_file_bars_no_public_archive() {
    let (web, release) = (Web::start(), light(RANDOM, "1.0.0"));
    web.publish(&release);
    let plugin = plugin(&web, &[]);
    web.once(&release.archive_url(), Reply::Status(400));
    write_netrc(&plugin, &format!("machine {FILES} login me password s3cret"));
    plugin.add_package(&["random"]).unwrap();

    empty_cache(&plugin);
    write_netrc(&plugin, &format!("machine {FILES}\nlogin me password my s3cret"));
    plugin.add_package(&["random"]).unwrap();
    let logs = plugin.logs();
    assert!(logs.contains(".netrc: line 2") && !logs.contains("s3cret"), "{logs}");
}

#[test]
fn a_login_is_not_sent_in_the_clear_or_by_default() {
    let (web, release) = (Web::start(), light(RANDOM, "1.0.0"));
    web.publish(&release);
    let plugin = plugin(&web, &[("HTTP_PROXY", &web.proxy("http"))]);
    write_netrc(&plugin, "default login me password s3cret");
    plugin.add_package(&["random"]).unwrap();

    empty_cache(&plugin);
    write_netrc(&plugin, &format!("machine {FILES} login me password s3cret"));
    web.edit(&release.download_url(&platform()), |download| {
        download["download_url"] = json!(format!("http://{}", release.archive_url()))
    });
    plugin.add_package(&["random"]).unwrap();
    assert!(
        web.take_requests()
            .iter()
            .all(|request| request.authorization.is_none())
    );
}
