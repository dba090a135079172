//! A server that shows a self-signed CA's certificate as its own. Only on Linux does `SSL_CERT_FILE` name the store.

use rcgen::{CertificateParams, ExtendedKeyUsagePurpose, IsCa, SanType, date_time_ymd};
use regress_tests::Identity;

use super::both::{Both, network_mirror};
use super::*;

fn with_mirror(identity: &Identity, check: impl FnOnce(&Both, &Release)) {
    let (web, release) = (Web::showing(identity), light(RANDOM, "1.0.0"));
    web.publish_in_mirror(&web.host(), &release);
    let both = Both::new(&web);
    both.configure(&network_mirror(&web.host()), "");
    check(&both, &release);
}

#[test]
fn one_that_is_in_the_store_is_trusted() {
    let changes: [fn(&mut CertificateParams); 3] = [
        |_| (),
        |it| it.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth],
        |it| it.is_ca = IsCa::ExplicitNoCa,
    ];
    for change in changes {
        with_mirror(&Identity::self_signed(change), |both, release| {
            drop(both.get(release, &[]))
        });
    }
}

#[test]
fn one_that_is_not_in_the_store_is_refused_though_its_twin_is() {
    let mut identity = Identity::self_signed(|_| ());
    identity.ca = Identity::self_signed(|_| ()).ca;
    with_mirror(&identity, |both, _| {
        drop(both.fail(&[], "unknown authority", "UnknownIssuer"))
    });
}

#[test]
fn its_name_dates_and_purpose_are_still_checked() {
    let refused = |change: fn(&mut CertificateParams), theirs, ours| {
        with_mirror(&Identity::self_signed(change), |both, _| {
            assert!(both.fail(&[], theirs, ours).contains("cannot trust localhost"))
        })
    };
    refused(
        |it| it.subject_alt_names = vec![SanType::DnsName("other.test".try_into().unwrap())],
        "valid for other.test",
        "not valid for name",
    );
    refused(
        |it| it.not_after = date_time_ymd(2001, 1, 1),
        "is after 2001",
        "Expired",
    );
    refused(
        |it| it.not_before = date_time_ymd(4001, 1, 1),
        "is before 4001",
        "NotValidYet",
    );
    refused(
        |it| it.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth],
        "incompatible key usage",
        "InvalidPurpose",
    );
}
