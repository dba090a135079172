//! The CLI config: tokens, the choice among origins, overrides and OpenTofu's own cache.

use regress_tests::Reply;

use super::*;

const HOST: &str = "my-registry.example.test";
const PRIVATE: &str = "my-registry.example.test/acme/thing";

#[test]
fn a_token_comes_from_where_opentofu_looks() {
    let web = Web::start();
    web.publish(&light(PRIVATE, "1.0.0"));
    web.require_token(HOST, "t0ken");
    let plugin = plugin(&web, &[]);
    let works = || {
        plugin.add_package(&[PRIVATE]).unwrap();
        empty_cache(&plugin);
    };
    assert_refused(
        &plugin,
        &[PRIVATE],
        &["401", "no token", "TF_TOKEN_my__registry_example_test"],
    );

    let helper = plugin
        .folder("home/.terraform.d/plugins")
        .join("terraform-credentials-safe");
    put_script(
        &plugin,
        &helper,
        &format!("#!/bin/sh\n[ \"$1|$2|$3\" = 'a; b|get|{HOST}' ] && echo '{{\"token\":\"t0ken\"}}'\n"),
    );
    write_config(&plugin, "credentials_helper \"safe\" { args = [\"a; b\"] }");
    works();
    write_config(&plugin, "credentials_helper \"safe\" {}");
    assert_refused(&plugin, &[PRIVATE], &["terraform-credentials-safe failed"]);

    let expired = format!("credentials \"{HOST}\" {{\n  token = \"expir3d\"\n}}\n");
    write_config(&plugin, &expired);
    assert!(!assert_refused(&plugin, &[PRIVATE], &["401", "the token"]).contains("expir3d"));
    let login = json!({"credentials": {HOST: {"token": "t0ken"}}}).to_string();
    fs::write(plugin.folder("home/.terraform.d").join("credentials.tfrc.json"), login).unwrap();
    works();

    let on_ci = super::plugin(&web, &[("TF_TOKEN_my__registry_example_test", "t0ken\n")]);
    write_config(&on_ci, &expired);
    on_ci.add_package(&[PRIVATE]).unwrap();
}

#[test]
fn a_token_goes_only_to_its_own_host() {
    let (web, release) = (Web::start(), light(PRIVATE, "1.0.0"));
    web.publish(&release);
    // The listing is two hops away on another host, and the archive is on the registry's own.
    let (listing, own) = (
        format!("{HOST}/v1/providers/acme/thing/versions"),
        format!("{HOST}/thing.zip"),
    );
    web.put("cdn.example.test/b", Reply::Body(web.body(&listing).unwrap()));
    web.put("cdn.example.test/a", Reply::Redirect("/b".into()));
    web.put(&listing, Reply::Redirect("https://cdn.example.test/a".into()));
    web.put(&own, Reply::Body(release.archives[0].1.clone()));
    web.edit(&release.download_url(&platform()), |download| {
        download["download_url"] = json!("/thing.zip")
    });

    let plugin = plugin(&web, &[("TF_TOKEN_my__registry_example_test", "t0ken")]);
    plugin.add_package(&[PRIVATE]).unwrap();
    let requests = web.take_requests();
    assert_eq!(requests.len(), 8, "{requests:#?}");
    for request in requests {
        let is_due = request.url.starts_with(HOST) && request.url != own;
        assert_eq!(
            request.authorization.as_deref(),
            is_due.then_some("Bearer t0ken"),
            "{}",
            request.url
        );
    }
}

#[test]
fn releases_are_pooled_and_the_first_origin_that_has_one_serves_it() {
    let (web, ported) = (Web::start(), "registry.example.test:8443/acme/thing");
    let plugin = plugin(&web, &[("TF_TOKEN_mirror_example_test", "t0ken")]);
    let folder = plugin.folder("mirror");
    pack(&folder, &light(RANDOM, "1.0.0"));
    pack(&folder, &light(PRIVATE, "1.0.0"));
    for release in [light(RANDOM, "1.0.0"), light(RANDOM, "2.0.0"), light(ported, "1.0.0")] {
        web.publish_in_mirror("mirror.example.test", &release);
    }
    let methods = format!(
        "filesystem_mirror {{ path = {folder:?} exclude = [\"{HOST}/*/*\"] }}
         network_mirror {{ url = \"https://mirror.example.test\" exclude = [\"{HOST}/acme/thing\"] }}"
    );
    install_from(&plugin, &methods);
    assert_eq!(plugin.add_package(&["random"]).unwrap(), "2.0.0");
    assert_eq!(web.take_requests()[0].authorization.as_deref(), Some("Bearer t0ken"));
    assert_eq!(plugin.add_package(&["random", "< 2"]).unwrap(), "1.0.0");
    assert!(
        web.take_requests()
            .iter()
            .all(|request| request.url.ends_with("index.json"))
    );
    plugin.add_package(&[ported]).unwrap();
    assert_refused(&plugin, &[PRIVATE], &["has no method for it"]);
    assert_refused(
        &plugin,
        &["tls"],
        &["mirror.example.test", "registry.terraform.io/hashicorp/tls"],
    );

    install_from(&plugin, "network_mirror { url = \"http://mirror.example.test\" }");
    assert_refused(&plugin, &["tls"], &["not an https: URL"]);
    install_from(&plugin, "filesystem_mirror { path = \"gone\" }");
    assert_refused(&plugin, &["tls"], &["gone", "correct the `filesystem_mirror`"]);
}

#[test]
fn with_no_methods_the_usual_folder_and_host_blocks_are_obeyed() {
    let web = Web::start();
    let plugin = plugin(&web, &[]);
    pack(&plugin.folder("home/.terraform.d/plugins"), &light(RANDOM, "1.0.0"));
    assert_eq!(plugin.add_package(&["random"]).unwrap(), "1.0.0");
    assert!(web.take_requests().is_empty());

    web.publish(&light(PRIVATE, "1.0.0"));
    write_config(&plugin, "not read {");
    let block = format!(
        "host \"alias.example.test\" {{ services = {{ \"providers.v1\" = \"https://{HOST}/v1/providers\" }} }}"
    );
    fs::write(plugin.folder("home").join(".tofurc"), block).unwrap();
    plugin.add_package(&["alias.example.test/acme/thing"]).unwrap();
    assert!(
        web.take_requests()
            .iter()
            .all(|request| !request.url.contains("well-known"))
    );
}

#[test]
fn a_broken_config_stops_a_download_but_not_a_cached_provider() {
    let web = Web::start();
    let plugin = plugin(&web, &[]);
    write_config(&plugin, "\nprovider_installation {\n");
    assert_refused(
        &plugin,
        &["random"],
        &[".terraformrc", "the `{` of line 2 is never closed"],
    );
    plugin.put_published("random", "3.9.0");
    plugin.add_package(&["random"]).unwrap();
    assert!(plugin.logs().contains("never closed"));
    let lost = super::plugin(&web, &[("TF_CLI_CONFIG_FILE", "lost.tfrc")]);
    assert_refused(&lost, &["random"], &["TF_CLI_CONFIG_FILE names lost.tfrc"]);
    assert!(web.take_requests().is_empty());
}

#[test]
fn a_dev_override_stands_for_every_release() {
    let web = Web::start();
    let plugin = plugin(&web, &[]);
    let folder = plugin.folder("go/bin");
    install_from(
        &plugin,
        &format!("dev_overrides {{\n \"acme/thing\" = {folder:?}\n }}\n direct {{}}"),
    );
    assert_refused(&plugin, &["acme/thing"], &["has no terraform-provider-thing"]);
    put_script(&plugin, &folder.join("terraform-provider-thing"), &script());
    assert_eq!(plugin.add_package(&["acme/thing"]).unwrap(), "0.0.0");
    let remote = json!({"url": "registry.opentofu.org/acme/thing", "version": "1.2.3"});
    plugin
        .open_package(&json!({"remote": remote, "hashes": ["zh:00"]}))
        .unwrap();
    assert!(plugin.logs().contains("dev_overrides") && web.take_requests().is_empty());
}

#[test]
fn opentofus_cache_serves_what_a_pin_vouches_for() {
    let (web, release) = (Web::start(), light(RANDOM, "3.9.0"));
    let plugin = plugin(&web, &[]);
    web.publish(&release);
    plugin.add_package(&["random"]).unwrap();
    let shared = plugin.folder("home/shared");
    fs::rename(plugin.provider_cache(), &shared).unwrap();
    let package = shared.join(format!("{RANDOM}/3.9.0/{}", platform()));
    let receipt: Value = serde_json::from_slice(&fs::read(package.with_extension("hashes")).unwrap()).unwrap();
    let unpinned = json!({"remote": {"url": RANDOM, "version": "3.9.0"}});
    let pinned = json!({"remote": unpinned["remote"], "hashes": receipt["release"]});
    let downloads = |parameter: &Value| {
        web.take_requests();
        empty_cache(&plugin);
        plugin.open_package(parameter).unwrap();
        !web.take_requests().is_empty()
    };
    write_config(&plugin, "plugin_cache_dir = \"$HOME/shared\"");
    assert!(!downloads(&pinned) && downloads(&unpinned));
    fs::write(package.join("extra"), "").unwrap();
    write_config(
        &plugin,
        "plugin_cache_dir = \"$HOME/shared\"\nplugin_cache_may_break_dependency_lock_file = true",
    );
    assert!(downloads(&pinned) && !downloads(&unpinned));
}

#[test]
fn a_helper_that_never_answers_is_given_up() {
    let web = Web::start();
    let plugin = plugin(&web, &[("TF_REGISTRY_CLIENT_TIMEOUT", "1")]);
    let helper = plugin
        .folder("home/.terraform.d/plugins")
        .join("terraform-credentials-stuck");
    put_script(&plugin, &helper, "#!/bin/sh\nexec sleep 60\n");
    write_config(&plugin, "credentials_helper \"stuck\" {}");
    assert_refused(
        &plugin,
        &[PRIVATE],
        &["terraform-credentials-stuck gave no answer in 10 seconds"],
    );
}

#[test]
fn the_password_in_a_mirrors_url_serves_for_its_own_archives() {
    let (web, elsewhere) = (Web::start(), light(RANDOM, "2.0.0"));
    let plugin = plugin(&web, &[]);
    web.publish_in_mirror("mirror.example.test", &light(RANDOM, "1.0.0"));
    web.publish_in_mirror("mirror.example.test", &elsewhere);
    web.publish(&elsewhere);
    web.edit(&format!("mirror.example.test/{RANDOM}/2.0.0.json"), |release| {
        release["archives"][platform()]["url"] = json!(format!("//{}", elsewhere.archive_url()))
    });
    install_from(
        &plugin,
        "network_mirror { url = \"https://me:pa55@mirror.example.test\" }",
    );
    plugin.add_package(&["random", "1.0.0"]).unwrap();
    plugin.add_package(&["random", "2.0.0"]).unwrap();
    for request in web.take_requests() {
        let is_due = request.url.starts_with("mirror.example.test");
        assert_eq!(
            request.authorization.as_deref(),
            is_due.then_some("Basic bWU6cGE1NQ=="),
            "{}",
            request.url
        );
    }
    assert!(!plugin.logs().contains("pa55"));
}
