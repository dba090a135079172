//! OCI mirrors in a real registry, beside OpenTofu. The server comes from a Linux distribution.

use regress_tests::oci::{Access, PASSWORD, Registry, SERVICE, TOKEN_URL, USER};
use regress_tests::{Identity, Reply};

use super::both::{Both, basic, network_mirror};
use super::*;

const PATH: &str = "tofu/hashicorp/random";

/// A registry that has `release`, and a [`Web`] that is trusted along with it.
fn serve(release: &Release, access: Access) -> (Registry, Web) {
    let identity = Identity::issued();
    let registry = Registry::start(&identity, access);
    registry.push(PATH, release);
    (registry, Web::showing(&identity))
}

fn oci_mirror(registry: &Registry) -> String {
    let template = format!("{}/tofu/${{namespace}}/${{type}}", registry.host);
    format!("oci_mirror {{\n repository_template = \"{template}\"\n include = [\"registry.opentofu.org/*/*\"]\n}}")
}

fn password_block(label: &str, password: &str) -> String {
    format!("oci_credentials \"{label}\" {{\n username = \"{USER}\"\n password = \"{password}\"\n}}\n")
}

fn docker_login(label: &str, password: &str) -> Value {
    json!({"auths": {label: {"auth": basic(USER, password).trim_start_matches("Basic ")}}})
}

/// Installs `docker-credential-NAME`, which knows only `host`.
fn put_helper(sandbox: &Sandbox, name: &str, host: &str, reply: &Value) {
    let script = format!(
        "#!/bin/sh\n[ \"$1 $(cat)\" = 'get https://{host}' ] && echo '{reply}' && exit\n\
         echo credentials not found in native keychain\nexit 1\n"
    );
    put_script(
        sandbox,
        &sandbox.folder("bin").join(format!("docker-credential-{name}")),
        &script,
    );
}

#[test]
fn a_package_is_added_pinned_and_deployed() {
    let (release, mut stack) = (light(RANDOM, "3.9.0"), Stack::new());
    let (registry, web) = serve(&release, Access::Open);
    web.attach(&mut stack);
    install_from(&stack, &oci_mirror(&registry));
    let parameter = add_and_up(&stack);
    assert_eq!(pins(&parameter, "zh:"), archive_hashes(&release));

    // A tag can be moved, and a pin cannot.
    let mut forged = release;
    forged.archives[0].1 = archive(&[("terraform-provider-random", b"forged")]);
    registry.push(PATH, &forged);
    empty_cache(&stack);
    stack.try_up().fails_with("not among those pinned");
}

#[test]
fn the_release_is_the_one_that_opentofu_chooses() {
    let newest = light(RANDOM, "1.10.0+acme.1");
    let (registry, web) = serve(&newest, Access::Open);
    for tag in ["1.9.0", "2.0.0-beta1", "latest", "v3.0.0"] {
        registry.push(PATH, &light(RANDOM, tag));
    }
    let (both, mirror) = (Both::new(&web), oci_mirror(&registry));
    both.configure(&mirror, "");
    both.get(&newest, &[]);

    let elsewhere = mirror.replace("/tofu/", "/none/");
    both.configure(&elsewhere, "");
    both.fail(
        &[],
        "was not found",
        &format!("it is not in {}/none/hashicorp/random", registry.host),
    );

    // What it is not to serve comes from the next method. So does what it lacks, where OpenTofu stops.
    let (older, next) = (light(RANDOM, "1.0.0"), network_mirror(&web.host()));
    web.publish_in_mirror(&web.host(), &older);
    let excluding = mirror.replace("include", "exclude = [\"hashicorp/random\"]\n include");
    both.configure(&format!("{excluding}\n{next}"), "");
    both.get(&older, &[]);
    both.configure(&format!("{elsewhere}\n{next}"), "");
    both.run_causeway(&[]).output.success().assert_says("random 1.0.0");

    let mut foreign = light(RANDOM, "2.0.0");
    foreign.archives.remove(0);
    registry.push(PATH, &foreign);
    both.configure(&mirror, "");
    both.fail(&[], "does not have a package available", "for this platform");
}

#[test]
fn a_password_comes_from_where_opentofu_looks() {
    let release = light(RANDOM, "1.0.0");
    let (registry, web) = serve(&release, Access::Password);
    let (both, mirror, host) = (Both::new(&web), oci_mirror(&registry), registry.host.as_str());
    let works = |blocks: &str| {
        both.configure(&mirror, blocks);
        both.get(&release, &[]);
    };
    let fails = |blocks: &str, theirs: &str, ours: &str| {
        both.configure(&mirror, blocks);
        let said = both.fail(&[], theirs, ours);
        assert!(!said.contains(PASSWORD) && !said.contains("wr0ng"), "{said}");
    };
    let write = |folder: &str, name: &str, config: Value| {
        fs::write(both.tofu.folder(folder).join(name), config.to_string()).unwrap();
    };
    let (team, defaults) = (format!("{host}/tofu"), |setting| {
        format!("oci_default_credentials {{ {setting} }}")
    });

    fails("", "credential not found", &format!("docker login {host}"));
    fails(
        &password_block(&format!("{host}/to"), PASSWORD),
        "credential not found",
        "docker login",
    );
    fails(
        &password_block(host, "wr0ng"),
        "401",
        "the credentials from the block `oci_credentials",
    );
    works(&(password_block(host, "wr0ng") + &password_block(&team, PASSWORD)));

    write("home/.docker", "config.json", docker_login(&team, PASSWORD));
    works(&password_block(host, "wr0ng"));
    fails(&password_block(&team, "wr0ng"), "401", "401");
    fails(
        &defaults("discover_ambient_credentials = false"),
        "credential not found",
        "docker login",
    );
    write("home/.config/containers", "auth.json", docker_login(&team, "wr0ng"));
    fails("", "401", "containers/auth.json");
    write("settings", "mine.json", docker_login(host, PASSWORD));
    works(&defaults("docker_style_config_files = [\"mine.json\"]"));
    fs::remove_dir_all(both.tofu.folder("home")).unwrap();

    let login = json!({"Username": USER, "Secret": PASSWORD});
    put_helper(&both.tofu, "safe", host, &login);
    put_helper(&both.tofu, "empty", "other.test", &login);
    works(&format!(
        "oci_credentials \"{host}\" {{ docker_credentials_helper = \"safe\" }}"
    ));
    write(
        "home/.docker",
        "config.json",
        json!({"auths": {host: {}}, "credsStore": "safe"}),
    );
    works("");
    fails(
        &defaults("docker_credentials_helper = \"empty\""),
        "credential not found",
        "docker login",
    );
    write(
        "home/.docker",
        "config.json",
        json!({"credHelpers": {host: "safe"}, "credsStore": "gone"}),
    );
    works("");
    write("home/.docker", "config.json", json!({"credsStore": "gone"}));
    fails("", "docker-credential-gone", "docker-credential-gone, which");
}

#[test]
fn a_token_is_fetched_as_opentofu_fetches_it() {
    let release = light(RANDOM, "1.0.0");
    let (registry, web) = serve(&release, Access::Token);
    let (both, mirror, token) = (Both::new(&web), oci_mirror(&registry), registry.token(PATH, &["pull"]));
    let scope = format!("scope=repository%3A{}%3Apull", PATH.replace('/', "%2F"));
    let assert_asks = |authorization: Option<String>| {
        let [theirs, ours] = both.get(&release, &[]);
        assert_eq!(ours.requests.len(), 1);
        // OpenTofu first gets a token with no scope, to see that the host is a registry.
        for request in [theirs.requests.last().unwrap(), &ours.requests[0]] {
            let mut fields: Vec<_> = request.form.split('&').collect();
            fields.sort();
            assert_eq!(fields, [&scope, &format!("service={SERVICE}")]);
            assert_eq!(request.authorization, authorization);
        }
    };
    web.put(TOKEN_URL, json!({"token": token}));
    both.configure(&mirror, "");
    assert_asks(None);
    web.put(TOKEN_URL, json!({"access_token": token}));
    both.configure(&mirror, &password_block(&registry.host, PASSWORD));
    assert_asks(Some(basic(USER, PASSWORD)));

    let tokens = |access: &str| {
        let host = &registry.host;
        format!("oci_credentials \"{host}\" {{\n access_token = \"{access}\"\n refresh_token = \"r3fresh\"\n}}")
    };
    both.configure(&mirror, &tokens(&token));
    assert!(
        both.get(&release, &[])
            .iter()
            .all(|attempt| attempt.requests.is_empty())
    );

    // OpenTofu takes neither of these to the token service.
    let login = json!({"Username": "<token>", "Secret": "r3fresh"});
    put_helper(&both.tofu, "cloud", &registry.host, &login);
    for blocks in [
        &tokens("expir3d"),
        "oci_default_credentials { docker_credentials_helper = \"cloud\" }",
    ] {
        both.configure(&mirror, blocks);
        let attempt = both.run_causeway(&[]);
        attempt.output.success();
        let form = &attempt.requests[0].form;
        assert!(form.starts_with("grant_type=refresh_token&refresh_token=r3fresh&") && form.ends_with(&scope));
    }

    both.configure(&mirror, &password_block(&registry.host, PASSWORD));
    web.put(TOKEN_URL, Reply::Status(401));
    both.fail(&[], "401", "https://auth.example.test/token answered 401");
    let other = registry.token("other", &["pull"]);
    web.put(TOKEN_URL, json!({"token": other}));
    assert!(!both.fail(&[], "401", "are valid and may read it").contains(&other));
}
