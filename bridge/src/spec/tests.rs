//! The three ways to give a spec.

use super::{
    PackageSpec, ProviderInfo, Source,
    manifest::{Category, Manifest},
    parameter,
};
use crate::testing::spec;

/// These are stored in SDKs and stacks. Add to them, and never change one.
#[test]
fn stored_parameters_open() {
    for (arguments, stored) in [
        (
            "./bin/terraform-provider-x",
            r#"{"local":{"path":"./bin/terraform-provider-x"}}"#,
        ),
        (
            "random --include b,a --exclude c --provider-name r --exact a.n --delete-first b --refresh-first",
            r#"{"remote":{"url":"registry.opentofu.org/hashicorp/random","version":"3.9.0"},"includes":["b","a"],"excludes":["c"],"providerName":"r","exact":["a.n"],"deleteFirst":["b"],"refreshFirst":true}"#,
        ),
        (
            "./terraform-provider-x --share-types",
            r#"{"local":{"path":"./terraform-provider-x"},"shareTypes":true}"#,
        ),
        (
            "./terraform-provider-x --working-dir ../infra/",
            r#"{"local":{"path":"./terraform-provider-x"},"workingDir":"../infra/"}"#,
        ),
    ] {
        let given = spec(arguments).unwrap();
        assert_eq!(parameter::read(stored.as_bytes()).unwrap(), given);
        assert_eq!(parameter::write(&given), stored.as_bytes());
    }
    let pinned = r#"{"remote":{"url":"registry.opentofu.org/hashicorp/random","version":"3.9.0"},"hashes":["h1:q80=","zh:ab12"]}"#;
    let given = PackageSpec {
        hashes: vec!["h1:q80=".into(), "zh:ab12".into()],
        ..spec("random").unwrap()
    };
    assert_eq!(parameter::read(pinned.as_bytes()).unwrap(), given);
    assert_eq!(parameter::write(&given), pinned.as_bytes());
}

#[test]
fn the_go_bridges_other_arguments_change_nothing() {
    let more = "random  --fullDocs --fullDocs=false --indexDocOutDir d --upstreamRepoPath=r --include= \
                --provider-name a --provider-name= --working-dir=";
    assert_eq!(
        parameter::write(&spec(more).unwrap()),
        parameter::write(&spec("random").unwrap())
    );
    assert_eq!(
        spec("--fullDocs random --include a --include b")
            .unwrap()
            .manifest
            .include,
        ["a", "b"]
    );
}

#[test]
fn flags_a_manifest_and_rust_give_the_same_rules() {
    let text = "provider = { source = 'random', version = '3.9.0' }
        resources.a = { delete_first = true, attributes = { n.exact = true, file.asset = true } }";
    let mut manifest = Manifest::default();
    (manifest.provider.source, manifest.provider.version) = (Some("random".into()), Some("3.9.0".into()));
    let entry = manifest.resources.entry("a".into()).or_default();
    entry.delete_first = true;
    entry.attributes.entry("n".into()).or_default().exact = true;
    entry.attributes.entry("file".into()).or_default().asset = true;
    let (built, flagged) = (
        ProviderInfo::new(manifest.clone()).unwrap(),
        spec("random --delete-first a --exact a.n --asset a.file"),
    );
    assert_eq!(ProviderInfo::from_manifest(text).unwrap(), built);
    assert_eq!(
        flagged.unwrap().rules(Category::Resource, "a"),
        built.0.rules(Category::Resource, "a")
    );

    manifest.package.logo_url = Some("logo.png".into());
    assert_eq!(toml::to_string(&manifest).unwrap().parse(), Ok(manifest.clone()));
    manifest.provider.version = None;
    assert!(
        ProviderInfo::new(manifest)
            .unwrap_err()
            .to_string()
            .starts_with("the manifest: provider: give `source`")
    );
}

#[test]
fn a_binary_is_known_by_its_file_name() {
    let release = |path: &str| {
        let source = Source::Local { path: path.into() };
        format!("{} {}", source.provider_type(), source.version())
    };
    assert_eq!(release("./terraform-provider-aws_v6.46.0_x5.exe"), "aws 6.46.0");
    assert_eq!(
        release("/terraform-provider-x/terraform-provider-my_vault"),
        "my_vault 0.0.0"
    );
    for bad in [
        "./aws",
        "./terraform-provider-x 1.0",
        "random latest",
        "x --include a --exclude a",
        "a/pulumi",
    ] {
        assert!(spec(bad).is_err(), "{bad}");
    }
}
