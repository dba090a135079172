//! `cargo demo`: a real Pulumi stack moves from one release of a Terraform provider to the next.

use std::path::PathBuf;
use std::process::Command;

use regress_tests::{Bridge, Deployment, Output, Stack, tools};
use serde_json::{Value, json};

const SOURCE: &str = "causeway/example";
/// The ID that the example provider gives a zone. The nearest double is 2961068737224365568.
const ZONE_ID: &str = "2961068737224365485";
/// An installed Pulumi 3 older than this is passed over.
const OLDEST_PULUMI_MINOR: u32 = 200;

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("error: {}", panic.payload_as_str().unwrap_or("the demo failed"))
    }));

    println!("Building Causeway and two releases of an example Terraform provider.");
    let releases = ["1.0.0", "2.0.0"].map(|version| (version, tools::example(version)));
    let (pulumi, yaml_host) = installed_pulumi().unwrap_or_else(|| (tools::pulumi(), tools::yaml_host()));
    let stack = Stack::with_cli(Bridge::Causeway, &pulumi, &yaml_host);
    for (version, binary) in releases {
        stack.put_provider(SOURCE, version, &binary);
    }
    println!("Using {} with a temporary, offline stack.", pulumi.display());

    println!("\n1. Create a zone with release 1.0.0, in which `ttl` is a string.");
    deploy(&stack, "1.0.0", json!({"name": "example.com", "ttl": "300"})).assert_changes(&[("zone", "create")]);
    let before = stack.export_with_secrets();

    println!("2. Move to release 2.0.0, which has the number `ttl_seconds` in its place, and add a comment.");
    let update = deploy(
        &stack,
        "2.0.0",
        json!({"name": "example.com", "ttlSeconds": 300, "comment": "upgraded"}),
    );
    update.assert_changes(&[("zone", "update")]);
    assert_eq!(
        update.step("zone").diff.keys().collect::<Vec<_>>(),
        ["comment"],
        "only the comment should differ"
    );
    let after = stack.export_with_secrets();
    assert_eq!(
        after.resource("zone")["id"],
        before.resource("zone")["id"],
        "the zone was replaced"
    );
    for state in [before, after] {
        assert_eq!(state.outputs("zone")["zoneId"], ZONE_ID, "the zone's ID lost digits");
    }
    println!("The provider upgraded its own state: only the comment changed, and nothing was replaced.");
    println!(
        "The 64-bit zone_id is still {ZONE_ID}. As a double it would be {:.0}.",
        ZONE_ID.parse::<f64>().unwrap()
    );

    println!("\n3. Destroy the stack.\n\n$ pulumi destroy");
    let destroy = stack.destroy();
    print!("{}", destroy.stdout);
    destroy.assert_changes(&[("zone", "delete")]);
}

fn deploy(stack: &Stack, version: &str, properties: Value) -> Deployment {
    println!(
        "\n$ pulumi package add {} {SOURCE} {version} -- --exact example_zone.zone_id",
        stack.plugin()
    );
    stack
        .package_add(&[SOURCE, version, "--exact", "example_zone.zone_id"])
        .success();
    stack.program(json!({
        "resources": {"zone": {"type": "example:Zone", "properties": properties}},
        "outputs": {"zoneId": "${zone.zoneId}"},
    }));
    println!("$ pulumi up");
    let up = stack.deploy(&["up", "--skip-preview", "--diff"]).success();
    println!("{}", up.stdout);
    up
}

/// The Pulumi CLI on `PATH` and its YAML host, if both are there and recent enough.
fn installed_pulumi() -> Option<(PathBuf, PathBuf)> {
    let pulumi = tools::on_path("pulumi")?.canonicalize().ok()?;
    let beside = Some(pulumi.with_file_name("pulumi-language-yaml")).filter(|host| host.is_file());
    let yaml_host = beside.or_else(|| tools::on_path("pulumi-language-yaml"))?;
    let version = Output::of(
        Command::new(&pulumi)
            .arg("version")
            .env("PULUMI_SKIP_UPDATE_CHECK", "true"),
    )
    .stdout;
    let minor: u32 = version.split('.').nth(1)?.parse().ok()?;
    (minor >= OLDEST_PULUMI_MINOR).then_some((pulumi, yaml_host))
}
