//! OCI mirrors that do what the real registry cannot be made to: page, redirect, lose things and lie.

use regress_tests::Reply;
use regress_tests::registry::sha256;

use super::both::basic;
use super::*;

const BASE: &str = "oci.example.test/v2/random";
const CONFIG: &str = r#"
provider_installation {
  oci_mirror {
    repository_template = "oci.example.test/${type}"
    include             = ["hashicorp/*"]
  }
}
oci_credentials "oci.example.test" {
  username = "me"
  password = "s3cret"
}
"#;

fn mirror_of(web: &Web, release: &Release) -> Plugin {
    web.publish_in_oci(BASE, release);
    let plugin = plugin(web, &[]);
    write_config(&plugin, CONFIG);
    plugin
}

fn challenge(text: &str) -> Reply {
    Reply::With(401, format!("WWW-Authenticate: {text}"), [].into())
}

fn blob_url(release: &Release) -> String {
    format!("{BASE}/blobs/sha256:{}", sha256(&release.archives[0].1))
}

/// Where the manifest of the platform at `place` in release 1.0.0 is.
fn manifest_url(web: &Web, place: usize) -> String {
    let index: Value = serde_json::from_slice(&web.body(&format!("{BASE}/manifests/1.0.0")).unwrap()).unwrap();
    format!(
        "{BASE}/manifests/{}",
        index["manifests"][place]["digest"].as_str().unwrap()
    )
}

#[test]
fn tags_are_read_from_every_page_up_to_a_limit() {
    let (web, list) = (Web::start(), format!("{BASE}/tags/list"));
    let plugin = mirror_of(&web, &light(RANDOM, "2.0.0"));
    let link = "Link: </v2/random/tags/list?last=1.0.0>; rel=\"next\"";
    let first = Reply::With(200, link.into(), br#"{"tags": ["1.0.0"]}"#[..].into());
    web.once(&list, first.clone());
    assert_eq!(plugin.add_package(&["random"]).unwrap(), "2.0.0");
    assert_eq!(web.take_requests()[1].form, "last=1.0.0");

    empty_cache(&plugin);
    web.put(&list, first);
    assert_refused(&plugin, &["random"], &["more than 100 pages"]);
}

#[test]
fn a_login_stays_with_the_registry() {
    let (web, release, moved) = (Web::start(), light(RANDOM, "1.0.0"), "cdn.example.test/blob");
    let (plugin, list) = (mirror_of(&web, &release), format!("{BASE}/tags/list"));
    web.put(&blob_url(&release), Reply::Redirect(format!("https://{moved}")));
    web.put(moved, Reply::Body(release.archives[0].1.clone()));
    web.once(&list, challenge("Basic realm=\"\""));
    plugin.add_package(&["random"]).unwrap();
    for request in &web.take_requests()[1..] {
        let due = (request.url != moved).then(|| basic("me", "s3cret"));
        assert_eq!(request.authorization, due, "{}", request.url);
    }

    empty_cache(&plugin);
    web.put(moved, challenge("Bearer realm=\"https://cdn.example.test/token\""));
    assert_refused(&plugin, &["random"], &["cdn.example.test/blob answered 401"]);
    web.once(&list, challenge("Bearer realm=\"http://oci.example.test/token\""));
    assert_refused(&plugin, &["random"], &["not an https: URL"]);
    assert!(
        web.take_requests()
            .iter()
            .all(|request| request.authorization.is_none())
    );
}

#[test]
fn a_token_that_expires_is_renewed_and_a_broken_download_tried_again() {
    let (web, release) = (Web::start(), light(RANDOM, "1.0.0"));
    let (plugin, service) = (mirror_of(&web, &release), "auth.example.test/token");
    let log_in = challenge(&format!("Bearer realm=\"https://{service}\""));
    web.put(service, json!({"token": "second"}));
    web.once(service, json!({"token": "first"}).into());
    web.once(&format!("{BASE}/tags/list"), log_in.clone());
    web.once(&blob_url(&release), log_in);
    web.once(&blob_url(&release), Reply::Cut(release.archives[0].1.clone()));
    plugin.add_package(&["random"]).unwrap();
    let requests = web.take_requests();
    assert_eq!(requests[1].form, "scope=repository%3Arandom%3Apull");
    assert_eq!(requests.last().unwrap().authorization.as_deref(), Some("Bearer second"));
}

#[test]
fn what_does_not_match_its_digest_or_is_no_provider_is_refused() {
    let (web, release) = (Web::start(), light(RANDOM, "1.0.0"));
    let plugin = mirror_of(&web, &release);
    let (index, manifest) = (format!("{BASE}/manifests/1.0.0"), manifest_url(&web, 0));
    let refused = |fact: &str| {
        assert_refused(&plugin, &["random"], &["oci.example.test/random", fact]);
        web.publish_in_oci(BASE, &release);
    };
    web.put(&blob_url(&release), Reply::Body(release.archives[1].1.clone()));
    refused("but is listed with");
    web.edit(&manifest, |manifest| manifest["layers"][0]["size"] = json!(1));
    refused("does not match its digest");
    web.put(&index, Reply::Body(web.body(&manifest).unwrap()));
    refused("provider-target where an index");
    web.edit(&index, |index| index["artifactType"] = Value::Null);
    refused("has no artifact type");
    web.edit(&index, |index| index["manifests"][1] = index["manifests"][0].clone());
    refused("more than once");
    web.put(&blob_url(&release), Reply::Announce(2 << 30));
    assert_refused(&plugin, &["random"], &["larger than the limit"]);
}

#[test]
fn a_platform_that_the_mirror_lacks_goes_unpinned_with_a_warning() {
    let web = Web::start();
    let plugin = mirror_of(&web, &light(RANDOM, "1.0.0"));
    web.put(&manifest_url(&web, 1), Reply::Status(404));
    plugin.add_package(&["random"]).unwrap();
    assert!(plugin.logs().contains(&format!("{ELSEWHERE} is not pinned")));
}
