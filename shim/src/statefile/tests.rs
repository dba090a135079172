use proptest::prelude::*;
use serde_json::json;

use super::{address::Key, *};
use crate::{Locked, RawState, Step};

/// A file of format 4 from `(ADDRESS, more members of its object)`.
fn file(objects: &[(&str, serde_json::Value)]) -> serde_json::Value {
    let resource = |(address, more): &(&str, serde_json::Value)| {
        let (address, mut object): (InstanceAddress, _) = (address.parse().unwrap(), more.clone());
        object["attributes"] = json!({});
        match &address.key {
            Some(Key::Index(index)) => object["index_key"] = json!(index),
            Some(Key::Name(name)) => object["index_key"] = json!(name),
            None => {}
        }
        let source = if address.type_name == "terraform_data" {
            "terraform.io/builtin/terraform"
        } else {
            "a.b/c/x"
        };
        json!({
            "module": address::prefix(&address.module).trim_end_matches('.'), "type": address.type_name,
            "mode": if address.is_data { "data" } else { "managed" }, "name": address.name,
            "provider": format!("provider[{source:?}]"), "instances": [object],
        })
    };
    json!({"version": 4, "terraform_version": "1.12.0", "resources": objects.iter().map(resource).collect::<Vec<_>>()})
}

fn read(file: &serde_json::Value) -> Result<StateFile, StateError> {
    StateFile::read(file.to_string().as_bytes())
}

/// Each instance in order, as `ADDRESS < DEPENDENCY DEPENDENCY`.
fn graph(file: &serde_json::Value) -> Vec<String> {
    let all = read(file).unwrap().instances;
    let name = |it: &Instance| format!("{}{}", it.address, if it.is_deposed { "!" } else { "" });
    let needs = |it: &Instance| {
        it.dependencies
            .iter()
            .map(|at| format!(" {}", name(&all[*at])))
            .collect::<String>()
    };
    all.iter().map(|it| format!("{} <{}", name(it), needs(it))).collect()
}

#[test]
fn a_dependency_stays_within_its_module_instance_and_passes_through_what_is_left_out() {
    let needs = |all: &[&str]| json!({"dependencies": all});
    let file = file(&[
        (
            "x.top",
            needs(&["terraform_data.gate", "x.top", "module.m.ephemeral.x.e"]),
        ),
        ("terraform_data.gate", needs(&["data.x.d"])),
        ("data.x.d", needs(&["module.m.x.a"])),
        ("module.m[0].module.n.x.b", needs(&["module. m .x.a"])),
        ("module.m[0].x.a", json!({})),
        ("module.m[1].x.a", json!({})),
    ]);
    let expected = [
        "module.m[0].x.a <",
        "module.m[0].module.n.x.b < module.m[0].x.a",
        "module.m[1].x.a <",
        "terraform_data.gate < module.m[0].x.a module.m[1].x.a",
        "x.top < terraform_data.gate",
    ];
    assert_eq!(graph(&file), expected);
    assert_eq!(read(&file).unwrap().left_out.len(), 1);
}

#[test]
fn depends_on_is_absolute_only_after_terraform_0() {
    let mut file = file(&[
        ("x.a", json!({})),
        ("module.m.x.a", json!({})),
        ("module.m.x.b[0]", json!({})),
        ("module.m.x.b[1]", json!({})),
        ("module.m.x.c", json!({"depends_on": ["x.a", "x.b[1]"]})),
    ]);
    assert_eq!(graph(&file)[4], "module.m.x.c < x.a module.m.x.b[1]");
    file["terraform_version"] = json!("0.12.31");
    assert_eq!(graph(&file)[4], "module.m.x.c < module.m.x.a module.m.x.b[1]");
}

#[test]
fn a_deposed_object_may_have_depended_the_other_way() {
    let with = |old: &[&str]| {
        let deposed = json!({"deposed": "00000001", "dependencies": old});
        graph(&file(&[
            ("x.b", json!({"dependencies": ["x.a"]})),
            ("x.a", json!({})),
            ("x.a", deposed),
        ]))
    };
    assert_eq!(with(&[]), ["x.a <", "x.a! <", "x.b < x.a x.a!"]);
    assert_eq!(with(&["x.b"]), ["x.a <", "x.b < x.a", "x.a! < x.b"]);
}

#[test]
fn format_3_has_its_own_spellings() {
    let object = json!({"id": "i", "meta": {"schema_version": "2", "k": 1}, "tainted": true});
    let file = json!({"version": 3, "modules": [
        {"path": ["root", "m"], "depends_on": ["x_y.1st.0"], "resources": {
            "x_y.b.1": {"provider": "x.west", "primary": object, "deposed": [{"id": "old"}]},
        }},
        {"path": ["root"], "outputs": {"o": {"sensitive": true, "value": "v"}}, "resources": {
            "x_y.1st": {"primary": {"id": "j"}}, "data.x_y.d": {"primary": {"id": "k"}}, "x_y.none": {"primary": null},
        }},
    ]});
    assert_eq!(
        graph(&file),
        [
            "x_y.1st <",
            "module.m.x_y.b[1] < x_y.1st",
            "module.m.x_y.b[1]! < x_y.1st"
        ]
    );
    let state = read(&file).unwrap();
    let Instance {
        provider,
        stored,
        is_tainted,
        ..
    } = &state.instances[1];
    assert_eq!(
        (provider.name().as_str(), provider.source(), *is_tainted),
        ("x.west", None, true)
    );
    assert_eq!(
        *stored,
        Stored::new(RawState::Flatmap([("id".into(), "i".into())].into()), 2, r#"{"k":1}"#)
    );
    assert_eq!(state.outputs["o"], ("v".into(), true));
}

#[test]
fn a_long_list_for_a_large_module_is_refused_before_it_is_multiplied() {
    let names = || (0..50_000).map(|index| format!("x.r{index}"));
    let resources: serde_json::Map<_, _> = names().map(|name| (name, json!({"primary": {"id": "i"}}))).collect();
    let module = json!({"path": ["root", "m"], "depends_on": names().collect::<Vec<_>>(), "resources": resources});
    let error = read(&json!({"version": 3, "modules": [module]})).unwrap_err().0;
    assert!(error.contains("more than 5000000"), "{error}");
}

#[test]
fn what_is_written_is_read_back() {
    let text = r#"{"version": 4, "lineage": "l", "terraform_version": "1.12.0",
      "outputs": {"o": {"value": [false, null]}, "f": {"value": false}},
      "resources": [{"module": "module.m[\"k\"]", "mode": "managed", "type": "x", "name": "a", "instances": [
        {"index_key": "p", "provider": "module.m.provider[\"a.b/c/x\"].by[\"eu\"]", "schema_version": 2,
         "attributes": {"n": 18446744073709551615.5}, "private": "/wA=", "status": "tainted", "skip_destroy": true,
         "identity": {"id": 1}, "identity_schema_version": 0, "create_before_destroy": true,
         "sensitive_attributes": [[{"type": "get_attr", "value": "n"}, {"type": "index", "value": {"value": 1}},
            {"type": "index", "value": {"value": "k"}}, {"type": "index", "value": {"value": {"in": "a set"}}}]]},
        {"index_key": "p", "provider": "module.m.provider[\"a.b/c/x\"].by[\"us\"]",
         "deposed": "0a0b0c0d", "attributes_flat": {"id": "1"}}
      ]}]}"#;
    let state = StateFile::read(text.as_bytes()).unwrap();
    let first = &state.instances[0];
    assert_eq!(
        (first.provider.name().as_str(), &first.stored.private[..]),
        (r#"module.m.x.by["eu"]"#, &b"\xff\0"[..])
    );
    assert_eq!(
        first.sensitive,
        [Path(vec![
            Step::Attribute("n".into()),
            Step::Index(1),
            Step::Key("k".into())
        ])]
    );
    let written = state.write().unwrap();
    assert!(written.contains(r#"{"n":18446744073709551615.5}"#), "{written}");
    assert_eq!(StateFile::read(written.as_bytes()).unwrap(), state);
    let split = StateFile::read(text.replace(r#"by[\"us\"]"#, "other").as_bytes()).unwrap();
    assert!(split.write().unwrap_err().0.contains("different providers"));
}

#[test]
fn damage_is_named_and_no_value_quoted() {
    let with = |more| file(&[("x.a", more)]);
    let many = |name: &str, needs: &[&str]| -> Vec<_> {
        (0..2300)
            .map(|index| (format!("x.{name}[{index}]"), json!({"dependencies": needs})))
            .collect()
    };
    let dense = [many("a", &[]), many("b", &["x.a"])].concat();
    for (file, cause) in [
        (with(json!({"private": "hush!"})), "x.a: `private` is not base64"),
        (with(json!({"status": "hush"})), "`status` is neither"),
        (
            with(json!({"schema_version": -1})),
            "`schema_version` is not a whole number",
        ),
        (
            with(json!({"dependencies": "x.b"})),
            "`dependencies` is a string, not a list",
        ),
        (
            with(json!({"dependencies": ["x"]})),
            "the dependency \"x\" is not an address",
        ),
        (
            file(&[("x.a", json!({})), ("x.a", json!({}))]),
            "x.a is in the state twice",
        ),
        (
            json!({"version": 3, "backend": {"config": {"key": "hush"}}}),
            "only a backend's settings",
        ),
        (json!({"version": 3, "resources": []}), "no `modules`"),
        (json!(["hush"]), "no format `version`"),
        (
            file(
                &dense
                    .iter()
                    .map(|(name, more)| (name.as_str(), more.clone()))
                    .collect::<Vec<_>>(),
            ),
            "more than 5000000",
        ),
    ] {
        let error = read(&file).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("hush"), "{error}");
    }
    assert!(
        StateFile::read(b"{\"version\": 4, \"lineage\": \"caf\xe9\"}")
            .unwrap_err()
            .0
            .contains("not UTF-8")
    );
}

#[test]
fn a_lock_file_gives_releases_and_hashes() {
    let hash = format!("zh:{}", "ab".repeat(32));
    let text = format!(
        "\u{feff}# A comment.\r\n\r\nprovider \"registry.terraform.io/hashicorp/aws\" {{\r\n  version     = \"4.61.0\"\r\n  \
         constraints = \"~> 4.0\"\r\n  hashes = [\r\n    \"{hash}\",\r\n    \"h9:later\",\r\n  ]\r\n}}\r\n"
    );
    let [
        Locked {
            address,
            version,
            hashes,
        },
    ] = &Locked::read(text.as_bytes()).unwrap()[..]
    else {
        panic!()
    };
    assert_eq!(
        format!("{address} {version} {hashes:?}"),
        format!("registry.terraform.io/hashicorp/aws 4.61.0 [{hash:?}]")
    );
    assert!(
        Locked::read(b"provider \"a/b\" {}")
            .unwrap_err()
            .to_string()
            .contains("line 1")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_key_survives_its_address(letters in prop::collection::vec(prop::sample::select(&KEY_LETTERS[..]), 0..8)) {
        let key = Some(Key::Name(letters.into_iter().collect()));
        let address = InstanceAddress { key, .."module.m.x.a".parse().unwrap() };
        prop_assert_eq!(address.to_string().parse(), Ok(address));
    }
}

const KEY_LETTERS: [char; 12] = ['$', '%', '{', '"', '\\', '\n', '\0', '.', '[', ']', 'u', 'é'];
