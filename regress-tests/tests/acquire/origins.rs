//! `package add` and `up` with an empty cache, from each kind of origin.

use regress_tests::{Bridge, Tofu};

use super::*;

#[test]
fn the_registry_serves_us_and_opentofu_alike() {
    let (web, mut stack, mut tofu) = (Web::start(), Stack::new(), Tofu::new());
    [light(RANDOM, "3.10.0-beta1"), random(), light(RANDOM, "3.1.0")]
        .iter()
        .for_each(|release| web.publish(release));
    web.attach(&mut stack);
    stack
        .package_add(&["hashicorp/random"])
        .success()
        .assert_says(&format!("Downloading {RANDOM} 3.9.0"));
    let parameter = up_with_empty_cache(&stack);
    assert_eq!(pins(&parameter, "zh:"), archive_hashes(&random()));

    web.take_requests();
    stack.package_add(&["hashicorp/random", "~> 3.0"]).success();
    stack.preview().assert_no_changes();
    assert!(web.take_requests().is_empty(), "a cached provider needs no network");

    web.attach(&mut tofu);
    let (said, lock) = tofu_init(&tofu, "direct {}");
    assert!(said.contains("v3.9.0 (signed"), "{said}");
    assert_eq!(pins(&parameter, "h1:").len(), 1);
    assert!(
        pins(&parameter, "").iter().all(|hash| lock.contains(hash)),
        "{parameter} is not within {lock}"
    );
}

#[test]
fn a_schema_that_is_printed_after_a_download_is_only_json() {
    let (web, mut stack) = (Web::start(), Stack::new());
    web.publish(&light(RANDOM, "3.9.0"));
    web.attach(&mut stack);
    assert_eq!(stack.package_schema(&["random"])["version"], "3.9.0");
}

#[test]
fn a_filesystem_mirror_serves_archives_and_folders() {
    let stack = Stack::new();
    let (packed, unpacked) = (stack.folder("packed"), stack.folder("unpacked"));
    pack(&packed, &random());
    install_from(&stack, &format!("filesystem_mirror {{ path = {packed:?} }}"));
    stack.package_add(&["hashicorp/random"]).success();

    // The cache has the layout of an unpacked mirror, against which the pins must hold too.
    fs::rename(stack.provider_cache(), &unpacked).unwrap();
    install_from(&stack, &format!("filesystem_mirror {{ path = {unpacked:?} }}"));
    assert_eq!(pins(&up_with_empty_cache(&stack), "zh:"), archive_hashes(&random()));

    empty_cache(&stack);
    fs::write(
        unpacked.join(format!("{RANDOM}/3.9.0/{}/LICENSE.txt", platform())),
        "other terms",
    )
    .unwrap();
    stack.try_up().fails_with("not among those pinned");
    stack
        .pulumi(&["install"])
        .fails_with("delete the SDK in sdks/ that holds the pins");
    fs::remove_dir_all(stack.folder("project/sdks/random")).unwrap();
    stack.pulumi(&["install"]).success();
    stack.up().assert_no_changes();
}

#[test]
fn the_go_bridge_runs_a_pinned_package_from_our_cache() {
    let (web, mut stack) = (Web::start(), Stack::on(Bridge::StandIn));
    web.publish(&light(RANDOM, "3.9.0"));
    web.attach(&mut stack);
    assert_eq!(pins(&add_and_up(&stack), "zh:").len(), 2);
    web.take_requests();
    stack.use_bridge(Bridge::Go);
    stack.preview().assert_no_changes();
    assert!(web.take_requests().is_empty());
}

#[test]
fn an_install_keeps_the_pinned_release_while_it_fits() {
    let (web, mut stack, first) = (Web::start(), Stack::new(), light(RANDOM, "3.9.0"));
    web.publish(&first);
    web.attach(&mut stack);
    stack.package_add(&["hashicorp/random", "~> 3.9"]).success();
    web.publish(&light(RANDOM, "3.10.0"));
    empty_cache(&stack);
    stack
        .pulumi(&["install"])
        .success()
        .assert_says(&format!("Downloading {RANDOM} 3.9.0"));

    let folder = stack.provider_cache().join(format!("{RANDOM}/3.9.0/{}", platform()));
    install_from(
        &stack,
        &format!("dev_overrides {{ \"hashicorp/random\" = {folder:?} }}"),
    );
    stack.pulumi(&["install"]).success();
    write_config(&stack, "");
    assert_eq!(pins(&up_with_empty_cache(&stack), "zh:"), archive_hashes(&first));
    stack
        .package_add(&["hashicorp/random", ">= 3.10"])
        .success()
        .assert_says(&format!("Downloading {RANDOM} 3.10.0"));
}
