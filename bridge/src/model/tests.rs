//! How a provider's schema looks in Pulumi, by example.

use causeway_shim::{Parameter, Signature, Step, Type};

use super::{
    Tokens, audit,
    mapping::{self, Rules},
};
use crate::{
    go_bridge::Owner,
    shape::Shape,
    spec::{Category, Flaw, Manifest},
    testing::{block, shape, spec, spec_with},
};

/// A shape such as `{rules: set<{port: number}>}`, with `*` after what is secret.
fn spell(shape: &Shape) -> String {
    match shape {
        Shape::List(element) => format!("list<{}>", spell(element)),
        Shape::Set(element) => format!("set<{}>", spell(element)),
        Shape::One(element) => format!("one<{}>", spell(element)),
        Shape::Map(element) => format!("map<{}>", spell(element)),
        Shape::Object(_) => {
            let fields = shape.fields().iter();
            let fields = fields.map(|it| {
                format!(
                    "{}{}: {}",
                    it.property,
                    if it.is_secret() { "*" } else { "" },
                    spell(&it.shape)
                )
            });
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        other => format!("{other:?}").to_lowercase(),
    }
}

/// The manifest in which the resource `x_vm` has these `attributes`.
fn with_rules(attributes: &str) -> Manifest {
    format!("[resources.x_vm.attributes]\n{attributes}").parse().unwrap()
}

fn resource(schema: &str, manifest: &Manifest) -> Shape {
    let owner = Owner::Resource {
        package: "x",
        short_name: "vm",
        auto_named: Some("name"),
    };
    mapping::of_block(
        &block(schema),
        owner,
        &Rules::of(&manifest.resources["x_vm"].attributes),
    )
}

#[test]
fn attributes_get_pulumis_names_and_forms() {
    for (schema, expected) in [
        (
            r#"{"ip_address": "string", "key sensitive": "bool"}"#,
            "{ipAddress: string, key*: bool}",
        ),
        // A list or a set has a plural name, unless a sibling has that already.
        (
            r#"{"policy": ["set", "string"], "label": ["map", "number"]}"#,
            "{label: map<number>, policies: set<string>}",
        ),
        (
            r#"{"rule": ["list", "bool"], "rules": "string"}"#,
            "{rule: list<bool>, rules: string}",
        ),
        // Only a block that is limited to one item is flattened.
        (r#"{"disk list block one": {}}"#, "{disk: one<{}>}"),
        (
            r#"{"disk list one": {}, "nic set block": {}}"#,
            "{disks: list<{}>, nics: set<{}>}",
        ),
        (
            r#"{"a": {"b_c": "dynamic"}, "d map": {}}"#,
            "{a: {bC: dynamic}, d: map<{}>}",
        ),
        (
            r#"{"a": ["object", {"host_name": ["list", "string"]}]}"#,
            "{a: {hostNames: list<string>}}",
        ),
        // Pulumi keeps some names for itself.
        (
            r#"{"id computed": "string", "urn": "string", "pulumi": "bool"}"#,
            "{id: string, pulumiInfo: bool, xUrn: string}",
        ),
        (r#"{"id required": "string"}"#, "{vmId: string}"),
        (
            r#"{"id computed": "number", "vm_id": "string"}"#,
            "{xVmId: number, vmId: string}",
        ),
        (
            r#"{"ip4": "bool", "ip_4": "bool", "__meta": "bool"}"#,
            "{__meta_: bool, ip4: bool, ip4_: bool}",
        ),
    ] {
        assert_eq!(spell(&resource(schema, &with_rules(""))), expected, "{schema}");
    }
    let settings = mapping::of_block(
        &block(r#"{"version": "string"}"#),
        Owner::Provider { package: "x" },
        &Rules::default(),
    );
    assert_eq!(spell(&settings), "{xVersion: string}");
}

const DISKS: &str =
    r#"{"disk list block one": {"size": "number", "key sensitive": "string"}, "port": ["list", "number"]}"#;

#[test]
fn rules_rename_and_reshape() {
    for (rules, expected) in [
        ("", "{disk: one<{key*: string, size: number}>, ports: list<number>}"),
        (
            "disk.flatten = false\nport.flatten = true",
            "{disks: list<{key*: string, size: number}>, port: one<number>}",
        ),
        (
            "'disk.size'.name = 'gb'\n'disk.key'.secret = false\nport.secret = true",
            "{disk: one<{key: string, gb: number}>, ports*: list<number>}",
        ),
        // `exact` holds for every number within.
        (
            "disk.exact = true",
            "{disk: one<{key*: string, size: exact}>, ports: list<number>}",
        ),
    ] {
        assert_eq!(spell(&resource(DISKS, &with_rules(rules))), expected, "{rules}");
    }
}

#[test]
fn a_secret_or_a_dynamic_value_is_found_at_any_depth() {
    for (schema, has_secret, has_dynamic) in [
        (r#"{"a": "string"}"#, false, false),
        (r#"{"a sensitive": "string"}"#, true, false),
        (r#"{"a list": {"b map": {"c write_only": "string"}}}"#, true, false),
        (r#"{"a list": {"b": ["tuple", ["bool", "dynamic"]]}}"#, false, true),
    ] {
        let shape = shape(schema);
        assert_eq!(
            [shape.fields()[0].has_secret(), shape.has_dynamic()],
            [has_secret, has_dynamic],
            "{schema}"
        );
    }
    // Only a rule can make a part of a tuple secret.
    let pair = resource(
        r#"{"a": ["tuple", [["object", {"b": "string"}]]]}"#,
        &with_rules("'a.b'.secret = true"),
    );
    assert!(pair.fields()[0].has_secret());
}

#[test]
fn a_terraform_path_is_spelt_as_the_user_would() {
    let schema = r#"{"disk list block one": {"size_gb": "number"}, "rule list": {"is_on": "bool"}, "pair": ["tuple", ["bool", ["object", {"host_name": "string"}]]]}"#;
    for (outer, index, inner, expected) in [
        ("rule", 1, "is_on", "rules[1].isOn"),
        ("pair", 1, "host_name", "pair[1].hostName"),
        // A block that is shown as its one item has no index.
        ("disk", 0, "size_gb", "disk.sizeGb"),
    ] {
        let path = [
            Step::Attribute(outer.into()),
            Step::Index(index),
            Step::Attribute(inner.into()),
        ];
        assert_eq!(shape(schema).property_path(&path).to_string(), expected);
    }
}

#[test]
fn a_parameter_with_no_name_goes_by_its_position() {
    assert_eq!(
        [mapping::argument_name("text", 0), mapping::argument_name("", 1)],
        ["text", "arg2"]
    );
}

#[test]
fn an_attribute_has_the_providers_documentation_unless_a_rule_gives_other() {
    let mut block = block(r#"{"size": "number"}"#);
    block.members.get_mut("size").unwrap().description = "Theirs.".into();
    for (rules, expected) in [("", "Theirs."), ("size.docs = 'Ours.'", "Ours.")] {
        let manifest = with_rules(rules);
        let shape = mapping::of_block(&block, Owner::Other, &Rules::of(&manifest.resources["x_vm"].attributes));
        assert_eq!(shape.fields()[0].description, expected);
    }
}

#[test]
fn a_setting_from_the_environment_is_optional_and_says_so() {
    let manifest: Manifest = "config.token = { env = ['A', 'B'], docs = 'Yours.' }".parse().unwrap();
    let shape = mapping::of_block(
        &block(r#"{"token required": "string"}"#),
        Owner::Other,
        &Rules::of(&manifest.config),
    );
    let field = &shape.fields()[0];
    assert_eq!((field.usage.required, field.usage.optional), (false, true));
    assert_eq!(
        field.description,
        "Yours. If it is not set, it is read from `A` or else `B`."
    );
}

/// Asserts that the refusal of `flaws` ends with `expected` or, if that is empty, that there is none.
#[track_caller]
fn assert_refusal(manifest: &Manifest, flaws: Vec<Flaw>, expected: &str, row: &str) {
    let refusal = manifest.refuse(flaws).err();
    let said = refusal.map(|error| error.to_string()).unwrap_or_default();
    assert!(
        said.ends_with(expected) && said.is_empty() == expected.is_empty(),
        "{row}: {said}"
    );
}

#[test]
fn a_rule_that_would_do_nothing_is_a_flaw() {
    let schema = r#"{"name": "string", "size": "number", "key write_only": "string", "grid": ["list", ["list", "bool"]], "disk": {"a": "bool", "b": "bool", "kind": "string"}}"#;
    for (entry, expected) in [
        (
            "attributes = { size.exact = true, name.asset = true, 'disk.a'.name = 'c' }\nid = '{name}/{size}'\nauto_name.digits = 3",
            "",
        ),
        (
            "attributes.sise.exact = true",
            "attributes.sise: there is no attribute `sise`; did you mean `size`?",
        ),
        (
            "attributes.'disk.a'.name = 'b'",
            "name: `b` has that name too; rename either",
        ),
        ("attributes.size.flatten = false", "flatten: this is no list or set"),
        (
            "attributes.grid.flatten = true",
            "flatten: its item may be a list too, which could not be told from it",
        ),
        ("attributes.name.exact = true", "exact: this holds no number"),
        ("attributes.size.asset = true", "asset: this is no string input"),
        ("attributes.name.secret = false\nattributes.key.secret = true", ""),
        (
            "attributes.key.secret = false",
            "secret: a write-only attribute is always secret",
        ),
        ("id = '{key}'", "id: `key` is secret, and Pulumi never encrypts an ID"),
        ("id = '{disk}'", "id: `disk` is no top-level string or number"),
        ("id = '{disk.kind}'", "id: `disk.kind` is no top-level string or number"),
        (
            "auto_name.attribute = 'size'",
            "auto_name.attribute: `size` is no top-level string input",
        ),
    ] {
        let manifest: Manifest = format!("[resources.x_vm]\n{entry}").parse().unwrap();
        let flaws = audit::of_type(&manifest, Category::Resource, "x_vm", &resource(schema, &manifest));
        assert_refusal(&manifest, flaws, expected, entry);
    }
}

#[test]
fn an_entry_that_names_no_type_is_a_flaw() {
    let types = |category| match category {
        Category::Resource => vec!["x_net_wall", "x_vm"],
        Category::DataSource => vec!["x_image"],
        _ => Vec::new(),
    };
    for (text, expected) in [
        (
            "include = ['x_vm', 'flagged']\nmodules.x_net = 'net'\nresources.x_vm = {}",
            "",
        ),
        (
            "exclude = ['x_wm']",
            "exclude.x_wm: the provider has no such type; did you mean `x_vm`?",
        ),
        (
            "resources.x_image = {}",
            "resources.x_image: it belongs under `data_sources`",
        ),
        (
            "modules.x_nett = 'net'",
            "this is the longest prefix of no type; did you mean `x_net`?",
        ),
    ] {
        let manifest: Manifest = text.parse().unwrap();
        let flaws = audit::type_names(&manifest, &["flagged".into()], types);
        assert_refusal(&manifest, flaws, expected, text);
    }
}

#[test]
fn awkward_types_get_tokens_of_their_own() {
    let resources = ["x", "x_3d", "x_foo_bar", "x_foobar", "x_hidden", "x_provider"];
    let others = [(Category::DataSource, "x_3d"), (Category::Ephemeral, "x_key")];
    let functions = ["3d_of", "get_3d", "index", "x"].map(|name| (Category::Function, name));
    let tokens = Tokens::new(
        &spec("y --exclude x_hidden").unwrap(),
        &resources,
        &[&others[..], &functions].concat(),
    );
    let all: Vec<_> = tokens.resources.keys().chain(tokens.functions.keys()).collect();
    let expected = [
        "fooBar:FooBar",
        "foobarV2:FoobarV2",
        "threeD:ThreeD",
        "x:X",
        "yProvider:YProvider",
        "ephemeralKey:ephemeralKey",
        "get3d:get3d",
        "get3dV2:get3dV2",
        "indexV2:indexV2",
        "threeDOf:threeDOf",
        "xV2:xV2",
    ];
    assert_eq!(
        all,
        expected
            .map(|name| format!("y:index/{name}"))
            .iter()
            .collect::<Vec<_>>()
    );
    // The name that `x_provider` would fall back on may be another type's.
    let tokens = Tokens::new(&spec("y").unwrap(), &["x_provider", "x_y_provider"], &[]);
    assert_eq!(
        tokens.by_resource_type()["x_provider"],
        "y:index/providerResource:ProviderResource"
    );
}

#[test]
fn a_manifest_chooses_tokens_and_the_usual_one_lives_on() {
    for (manifest, token, aliases) in [
        ("", "x:index/netWall:NetWall", ""),
        ("modules.x_net = 'net'", "x:net/wall:Wall", "x:index/netWall:NetWall"),
        (
            "modules.x_net_wall = 'net'",
            "x:net/wall:Wall",
            "x:index/netWall:NetWall",
        ),
        (
            "resources.x_net_wall.module = 'net'",
            "x:net/netWall:NetWall",
            "x:index/netWall:NetWall",
        ),
        // An alias may be written as Pulumi shows it.
        (
            "resources.x_net_wall = { name = 'Fence', aliases = ['x:yard:Gate'] }",
            "x:index/fence:Fence",
            "x:index/netWall:NetWall x:yard/gate:Gate x:yard:Gate",
        ),
    ] {
        let tokens = Tokens::new(&spec_with("x", manifest).unwrap(), &["x_net_wall"], &[]);
        assert_eq!(tokens.by_resource_type()["x_net_wall"], token);
        assert_eq!(tokens.aliases_of(token).join(" "), aliases);
        assert!(
            aliases
                .split_whitespace()
                .all(|alias| tokens.resource(alias) == Some("x_net_wall"))
        );
        assert!(tokens.clashes.is_empty());
    }
}

#[test]
fn two_things_with_one_name_are_a_flaw() {
    for (manifest, expected) in [
        (
            "resources.x_a.name = 'B'",
            "resources.x_a: x:index/b:B would stand for `x_a` and for `x_b`",
        ),
        (
            "resources.x_b.name = 'Types'",
            "would stand for `x_b` and for a part of every SDK",
        ),
        (
            "modules.x_net = 'index'",
            "modules.x_net: x:index/a:A would stand for `x_net_a` and for `x_a`",
        ),
        // A type that has an entry of its own is blamed there.
        (
            "modules.x_net = 'net'\nresources.x_net_a.module = 'index'",
            "resources.x_net_a: x:index/a:A would stand for",
        ),
        (
            "modules.x_net = 'b'",
            "modules.x_net: the module `b` and `x_b` would be one file",
        ),
        (
            "resources.x_a.module = 'b'",
            "resources.x_a: the module `b` and `x_b` would be one file",
        ),
        (
            "resources.x_a.aliases = ['x:index/b:B']",
            "this token is in use already",
        ),
    ] {
        let spec = spec_with("x", manifest).unwrap();
        let clashes = Tokens::new(&spec, &["x_a", "x_b", "x_net_a"], &[]).clashes;
        let said = spec.manifest.refuse(clashes).unwrap_err().to_string();
        assert!(said.contains(expected), "{manifest}: {said}");
    }
}

#[test]
fn a_function_takes_its_parameters_by_names_that_stay_apart() {
    let mut parameters = ["host name", "host_name", "pulumi", ""].map(|name| Parameter::new(name, Type::String));
    parameters[1].allows_null = true;
    parameters[1].description = "The second.".into();
    let signature = Signature::new(
        parameters.into(),
        Some(Parameter::new("rest", Type::Number)),
        Type::Bool,
    );
    let mapped = mapping::of_function(&signature, &Rules::of(&Default::default()));
    let expected = "{hostName: string, hostName2: string, pulumi2: string, arg4: string, rest: list<number>}";
    assert_eq!(
        [spell(&mapped.arguments), spell(&mapped.result)],
        [expected, "{result: bool}"]
    );
    let arguments = mapped.arguments.fields();
    let usages: Vec<_> = arguments
        .iter()
        .map(|it| (it.usage.required, it.usage.optional))
        .collect();
    assert_eq!(
        usages,
        [true, true, true, true, false].map(|is_required| (is_required, !is_required))
    );
    assert_eq!(arguments[1].description, "The second.");
}

#[test]
fn a_default_goes_to_new_objects_and_stays_with_them() {
    use crate::{go_bridge::defaults, testing};

    let schema =
        testing::block(r#"{"tier": "string", "rule set": {"port": "number"}, "host map": {"port": "number"}}"#);
    let rules: crate::spec::Manifest =
        "[config]\ntier.default = 'b'\n'rule.port'.default = 80\n'host.port'.default = 2"
            .parse()
            .unwrap();
    let shape = super::mapping::of_block(
        &schema,
        crate::go_bridge::Owner::Other,
        &super::Rules::of(&rules.config),
    );
    for (old, given, checked) in [
        ("null", "{}", r#"{"tier": "b", "__defaults": ["tier"]}"#),
        ("{}", "{}", "{}"),
        (
            r#"{"host": {"a": {"port": 1, "__defaults": ["port"]}, "b": {}}}"#,
            r#"{"host": {"a": {}, "b": {}, "c": {}}}"#,
            r#"{"host": {"a": {"port": 1, "__defaults": ["port"]}, "b": {}, "c": {"port": 2, "__defaults": ["port"]}}}"#,
        ),
        ("null", r#"{"tier": "?"}"#, r#"{"tier": "?"}"#),
        (r#"{"tier": "c"}"#, "{}", r#"{"tier": "b", "__defaults": ["tier"]}"#),
        (
            r#"{"tier": "a", "__defaults": ["tier"]}"#,
            "{}",
            r#"{"tier": "a", "__defaults": ["tier"]}"#,
        ),
        (r#"{"rules": []}"#, r#"{"rules": [{}]}"#, r#"{"rules": [{"port": 80}]}"#),
    ] {
        let (old, mut inputs) = (testing::property(old), testing::property(given));
        defaults::carry_over(&mut inputs, &old, &shape);
        defaults::fill_in_and_list(&mut inputs, &old, &shape);
        assert_eq!(inputs, testing::property(checked), "{given}");
    }
}
