//! Getting a provider, from a registry and a mirror on loopback.

use std::path::PathBuf;

use fs_err as fs;
use regress_tests::registry::platform;
use regress_tests::{Process, Reply, Signal, Stack, Tofu, Web, eventually, tools};
use serde_json::json;

use crate::go_bridge::{Verdict, bridge, is_causeway, on_go_bridge};
use crate::random::{RANDOM, add_and_up, archive_hashes, install_from, pins, random, runnable, tofu_init};

/// Installs that share an empty cache, one of them killed mid-download, must not run or leave half a binary.
#[test]
fn bridge_3425() {
    on_go_bridge([], Verdict::Passes);
    let (web, release, mut stacks) = (Web::start(), random(), [(); 4].map(|()| Stack::on(bridge())));
    web.publish(&release);
    web.once(&release.archive_url(), Reply::Stall(release.archives[0].1.clone()));
    let cache = stacks[0].provider_cache();
    for stack in &mut stacks {
        web.attach(stack);
        stack.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", &cache);
        stack.set_env("TF_REGISTRY_CLIENT_TIMEOUT", "1200");
        let plugin = stack.plugin();
        let (source, version) = plugin.split_once('@').unwrap();
        let package = json!({"source": source, "version": version, "parameters": ["hashicorp/random"]});
        stack.write(
            "Pulumi.yaml",
            json!({"name": "test", "runtime": "yaml", "packages": {"random": package}}).to_string(),
        );
    }
    let mut requests = Vec::new();
    let mut times_asked = |url: &str| {
        requests.extend(web.take_requests());
        requests.iter().filter(|request| request.url == url).count()
    };
    let partial = cache.join(format!("{RANDOM}/3.9.0/{}.partial/archive", platform()));
    let doomed = stacks[0]
        .spawn(&["install"])
        .wait_until(|| times_asked(&release.archive_url()) == 1);
    let others: Vec<_> = stacks[1..].iter().map(|stack| stack.spawn(&["install"])).collect();
    if is_causeway() {
        eventually("a part is written", || {
            partial.metadata().is_ok_and(|file| file.len() > 0)
        });
        for other in &others {
            eventually("an install waits", || {
                other.printed().concat().contains("Waiting for another")
            });
        }
    } else {
        // The Go bridge waits in silence, after it has fetched the signature.
        eventually("every install has found the release", || {
            times_asked(&release.file_url("SHA256SUMS.sig")) == stacks.len()
        });
    }
    assert_eq!(runnable(&cache), [] as [PathBuf; 0]);

    Process::descendant(doomed.id())
        .unwrap()
        .children()
        .into_iter()
        .for_each(|child| child.signal(Signal::KILL));
    assert!(!doomed.wait().status.success());
    others.into_iter().for_each(|other| drop(other.wait().success()));
    assert_eq!(
        times_asked(&release.archive_url()),
        2,
        "the one that was killed, and one for all the others"
    );
    if is_causeway() {
        assert!(!partial.parent().unwrap().exists());
    }
    let binary = cache.join(format!(
        "{RANDOM}/3.9.0/{}/terraform-provider-random_v3.9.0_x5",
        platform()
    ));
    assert!(fs::read(binary).unwrap() == fs::read(tools::published("random", "3.9.0")).unwrap());
}

/// Behind a proxy that refuses the registry, the mirror in `.terraformrc` must serve, with no discovery document.
#[test]
fn ptp_106() {
    on_go_bridge(
        [],
        Verdict::Fails {
            fault: "it ignores the mirror, and asks the registry",
            evidence: "https://registry.opentofu.org/.well-known/terraform.json",
        },
    );
    let (web, mut stack, mut tofu) = (Web::start(), Stack::on(bridge()), Tofu::new());
    let base = format!("{}/artifactory/providers", web.host());
    web.publish_in_mirror(&base, &random());
    web.trust(&mut stack);
    stack.set_env("TF_REGISTRY_DISCOVERY_RETRY", "0");
    if is_causeway() {
        stack
            .package_add(&["hashicorp/random"])
            .fails_with("name a mirror in the CLI config");
        assert!(stack.take_network_calls()[0].starts_with("CONNECT registry.opentofu.org:443"));
    }

    let methods = format!(
        "network_mirror {{ url = \"https://{base}/\", include = [\"hashicorp/*\"] }}
         direct {{ exclude = [\"registry.opentofu.org/hashicorp/*\"] }}"
    );
    install_from(&stack, &methods);
    let parameter = add_and_up(&stack);
    if is_causeway() {
        assert_eq!(pins(&parameter, "zh:"), archive_hashes(&random()));
    }
    assert_eq!(stack.take_network_calls(), [""; 0]);
    assert!(
        web.take_requests()
            .iter()
            .all(|request| request.url.starts_with(&format!("{base}/{RANDOM}/")))
    );

    web.trust(&mut tofu);
    assert!(tofu_init(&tofu, &methods).0.contains("v3.9.0 (verified checksum)"));
}
