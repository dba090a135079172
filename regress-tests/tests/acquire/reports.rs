//! What users have reported of the Go bridge.

use regress_tests::{Process, Reply, Signal, Tofu};

use super::*;

/// Installs that share an empty cache, one of them killed mid-download, must not run or leave half a binary.
#[test]
fn bridge_3425() {
    let (web, release, mut stacks) = (Web::start(), random(), [(); 4].map(|()| Stack::new()));
    web.publish(&release);
    web.once(&release.archive_url(), Reply::Stall(release.archives[0].1.clone()));
    let cache = stacks[0].provider_cache();
    for stack in &mut stacks {
        web.attach(stack);
        stack.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", &cache);
        stack.set_env("TF_REGISTRY_CLIENT_TIMEOUT", "1200");
        let package =
            json!({"source": "causeway", "version": tools::CAUSEWAY_VERSION, "parameters": ["hashicorp/random"]});
        stack.write(
            "Pulumi.yaml",
            json!({"name": "test", "runtime": "yaml", "packages": {"random": package}}).to_string(),
        );
    }
    let partial = cache.join(format!("{RANDOM}/3.9.0/{}.partial/archive", platform()));
    let doomed = stacks[0]
        .spawn(&["install"])
        .wait_until(|| partial.metadata().is_ok_and(|file| file.len() > 0));
    let others: Vec<_> = stacks[1..].iter().map(|stack| stack.spawn(&["install"])).collect();
    for other in &others {
        regress_tests::eventually("an install waits", || {
            other.printed().concat().contains("Waiting for another")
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
    let downloads = web
        .take_requests()
        .into_iter()
        .filter(|request| request.url == release.archive_url());
    assert_eq!(
        downloads.count(),
        2,
        "the one that was killed, and one for all the others"
    );
    assert!(!partial.parent().unwrap().exists());
    let binary = cache.join(format!(
        "{RANDOM}/3.9.0/{}/terraform-provider-random_v3.9.0_x5",
        platform()
    ));
    assert!(fs::read(binary).unwrap() == fs::read(tools::published("random", "3.9.0")).unwrap());
}

/// Behind a proxy that refuses the registry, the mirror in `.terraformrc` must serve, with no discovery document.
#[test]
fn ptp_106() {
    let (web, mut stack, mut tofu) = (Web::start(), Stack::new(), Tofu::new());
    let base = format!("{}/artifactory/providers", web.host());
    web.publish_in_mirror(&base, &random());
    web.trust(&mut stack);
    stack.set_env("TF_REGISTRY_DISCOVERY_RETRY", "0");
    stack
        .package_add(&["hashicorp/random"])
        .fails_with("name a mirror in the CLI config");
    assert!(stack.take_network_calls()[0].starts_with("CONNECT registry.opentofu.org:443"));

    let methods = format!(
        "network_mirror {{ url = \"https://{base}/\", include = [\"hashicorp/*\"] }}
         direct {{ exclude = [\"registry.opentofu.org/hashicorp/*\"] }}"
    );
    install_from(&stack, &methods);
    assert_eq!(pins(&add_and_up(&stack), "zh:"), archive_hashes(&random()));
    assert_eq!(stack.take_network_calls(), [""; 0]);
    assert!(
        web.take_requests()
            .iter()
            .all(|request| request.url.starts_with(&format!("{base}/{RANDOM}/")))
    );

    web.trust(&mut tofu);
    assert!(
        origins::tofu_init(&tofu, &methods)
            .0
            .contains("v3.9.0 (verified checksum)")
    );
}
