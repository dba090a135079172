//! A plugin of one package, and the record that keeps a provider's upgrade from changing it.

use fs_err as fs;
use regress_tests::Stack;
use serde_json::{Value, json};

use crate::{copy, fixture_manifest, install_archive, install_named, run, spec};

/// Release 2 lets `rule` repeat, limits `tag` to one, and brings a type and an attribute that displace older names.
fn release(major: u8) -> Value {
    let block = |limited| json!({"nesting": "list", "max_items": u8::from(limited), "attributes": {"key": {"type": "string", "optional": true}}});
    let list = json!({"type": ["list", "string"], "optional": true});
    let mut spec = json!({"sdk": "raw6", "resources": {"fixture_foobar": {
        "attributes": {"id": {"type": "string", "computed": true}, "zone": list},
        "blocks": {"rule": block(major == 1), "tag": block(major == 2)},
    }}});
    if major == 2 {
        spec["resources"]["fixture_foobar"]["attributes"]["zones"] = list;
        spec["resources"]["fixture_foo_bar"] = json!({});
    }
    spec
}

#[test]
fn an_upgrade_that_renames_or_reshapes_is_told_and_can_be_undone() {
    let stack = Stack::new();
    (1..=2).for_each(|major| drop(stack.put_fixture(&format!("{major}.0.0"), &release(major))));
    let plugin = install_named(&stack, "acme", &fixture_manifest("1.0.0"));
    let names = |command| run(&stack, &plugin, &["names", command]);
    names("check").fails_with("make it with `names record`");
    names("record").success();
    names("check").success();
    let before = run(&stack, &plugin, &["schema"]).json();

    let manifest = plugin.with_file_name("causeway.toml");
    let mut text = fs::read_to_string(&manifest)
        .unwrap()
        .replace(&fixture_manifest("1.0.0"), "");
    text += &run(&stack, &plugin, &["pin", "~> 2.0"]).success().stdout;
    fs::write(&manifest, &text).unwrap();
    let told =
        names("check").fails_with("resources.fixture_foobar.rule was `rule: object`, and is now `rules: object[]`");
    told.assert_says("was `acme:index/foobar:Foobar`, and is now `acme:index/foobarV2:FoobarV2`");

    names("record").fails_with("Objects stored as acme:index/foobar:Foobar would be replaced");

    text.extend(
        told.stderr
            .lines()
            .filter(|line| line.starts_with('[') || line.contains(" = "))
            .map(|line| format!("{line}\n")),
    );
    fs::write(&manifest, &text).unwrap();
    // The newcomers have had the old names, and must be given others.
    names("check").fails_with("would stand for `fixture_foobar` and for `fixture_foo_bar`");
    text += "[resources.fixture_foo_bar]\nname = \"NewFooBar\"\n";
    fs::write(&manifest, &text).unwrap();
    names("check").fails_with("`zones` has that name too");
    fs::write(
        &manifest,
        text + "[resources.fixture_foobar.attributes.zones]\nname = \"moreZones\"",
    )
    .unwrap();
    names("check").fails_with("nothing has changed form, but names.txt lacks 3 of the package's names");
    names("record").success();
    names("check").success();

    let mut after = run(&stack, &plugin, &["schema"]).json();
    let inputs = "/resources/acme:index~1foobar:Foobar/inputProperties";
    after
        .pointer_mut(inputs)
        .unwrap()
        .as_object_mut()
        .unwrap()
        .remove("moreZones")
        .unwrap();
    assert_eq!(
        (after.pointer(inputs), &after["types"]),
        (before.pointer(inputs), &before["types"])
    );
    assert!(after["parameterization"].is_null());
}

#[test]
#[ignore = "slow"]
fn a_provider_shipped_beside_the_plugin_goes_into_its_archive() {
    let stack = Stack::new();
    let plugin = install_named(&stack, "pets", "provider.binary = 'bin/terraform-provider-random'");
    let built = stack.folder("built");
    fs::rename(plugin.parent().unwrap(), &built).unwrap();
    copy(
        &regress_tests::tools::published("random", "3.9.0"),
        &stack.folder("built/bin").join("terraform-provider-random"),
    );
    install_archive(&stack, &built.join("pulumi-resource-pets"), ("pets", "1.0.0"), &[]);
    fs::remove_dir_all(built).unwrap();
    crate::deploy_a_pet(&stack, "pets");
}

#[test]
#[ignore = "slow"]
fn a_plugin_refuses_a_type_whose_entry_is_wrong_and_serves_an_old_token() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec());
    stack.configure(json!({"acme:apiKey": "k"}));
    install_named(&stack, "acme", &fixture_manifest("1.0.0"));
    stack.program(json!({"resources": {"old": {"type": "acme:Old"}}}));
    stack.up();

    // A destroy runs no program, and so asks for no schema.
    let renamed =
        fixture_manifest("1.0.0") + "[resources.fixture_old]\nname = 'New'\naliases = ['acme:index/old:Old']\n";
    install_named(&stack, "acme", &format!("{renamed}attributes.di.secret = true"));
    stack
        .deploy(&["destroy", "--skip-preview"])
        .fails_with("causeway.toml, line 7: resources.fixture_old.attributes.di");
    assert_eq!(stack.fixture().cloud().len(), 1);
    // No other type's schema is decoded, and so the flaw in its entry goes unseen.
    install_named(
        &stack,
        "acme",
        &format!("{renamed}[resources.fixture_net.attributes.nmae]"),
    );
    assert_eq!(stack.destroy().op("old"), "delete");
    assert!(stack.fixture().cloud().is_empty());
}
