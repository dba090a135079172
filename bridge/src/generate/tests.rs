//! The package schema, by example.

mod agreement;

use causeway_shim::{Kind, Parameter, Signature, Type};
use serde_json::{Value as Json, json};

use super::{ConverterMapping, FunctionSpec, PackageSchema};
use crate::{
    go_bridge::Owner,
    model::mapping::{self, Rules},
    pulumi::PluginName,
    shape::{Field, Shape},
    spec::{PackageSpec, ProviderInfo, manifest::Category},
    testing::{block, shape, spec, spec_with},
};

const VM: &str = "x:index/vm:Vm";

fn begin(spec: &PackageSpec, settings: &str) -> PackageSchema {
    PackageSchema::new(
        spec,
        &PluginName {
            name: "causeway".into(),
            version: "1.2.3".into(),
        },
        &shape(settings),
    )
}

fn to_json(document: &impl serde::Serialize) -> Json {
    serde_json::from_str(&serde_json::to_string(document).unwrap()).unwrap()
}

/// The package whose one resource has this schema.
fn with_resource(arguments: &str, schema: &str) -> Json {
    let (spec, block) = (spec(arguments).unwrap(), block(schema));
    let rules = spec.rules(Category::Resource, "x_vm");
    let owner = Owner::Resource {
        package: "x",
        short_name: "vm",
        auto_named: Some("name"),
    };
    let mut package = begin(&spec, "{}");
    package.add_resource(
        VM,
        &block,
        &mapping::of_block(&block, owner, &Rules::of(&rules.attributes)),
        &rules,
        None,
    );
    to_json(&package)
}

fn keys(object: &Json) -> Vec<&str> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
        .collect()
}

#[test]
fn each_terraform_type_has_a_pulumi_type() {
    let any = json!({"$ref": "pulumi.json#/Any"});
    let nested = json!({"$ref": "#/types/x:index/VmData:VmData"});
    for (flags, member, expected) in [
        ("x", r#""data": "string""#, json!({"type": "string"})),
        (
            "x",
            r#""data sensitive": "bool""#,
            json!({"type": "boolean", "secret": true, "description": "**Sensitive:** it is kept as a secret."}),
        ),
        (
            "x",
            r#""data deprecated": "number""#,
            json!({"type": "number", "deprecationMessage": "Deprecated"}),
        ),
        ("x", r#""data": "dynamic""#, any.clone()),
        (
            "x",
            r#""data": ["map", "bool"]"#,
            json!({"type": "object", "additionalProperties": {"type": "boolean"}}),
        ),
        (
            "x",
            r#""data": ["map", ["set", "dynamic"]]"#,
            json!({"type": "object", "additionalProperties": {"type": "array", "items": any}}),
        ),
        (
            "x",
            r#""data": ["tuple", ["string"]]"#,
            json!({"type": "array", "items": any}),
        ),
        ("x", r#""data list block one": {}"#, nested),
        ("x --exact x_vm.data", r#""data": "number""#, json!({"type": "string"})),
        (
            "x --asset x_vm.data",
            r#""data": "string""#,
            json!({"$ref": "pulumi.json#/Asset"}),
        ),
    ] {
        let package = with_resource(flags, &format!("{{{member}}}"));
        assert_eq!(
            package["resources"][VM]["inputProperties"]["data"], expected,
            "{member}"
        );
    }
}

#[test]
fn usage_decides_what_is_an_input_and_what_is_required() {
    let schema = r#"{"id computed": "string", "name required": "string", "given required": "bool", "free": "bool", "filled optional computed": "bool", "made computed": "bool"}"#;
    let resource = &with_resource("x", schema)["resources"][VM];
    assert_eq!(keys(&resource["inputProperties"]), ["filled", "free", "given", "name"]);
    assert_eq!(
        keys(&resource["properties"]),
        ["filled", "free", "given", "made", "name"]
    );
    // The name is generated, so a program need not give it and always gets it.
    assert_eq!(resource["requiredInputs"], json!(["given"]));
    assert_eq!(resource["required"], json!(["filled", "given", "made", "name"]));
    assert_eq!(
        with_resource("x", r#"{"name": "string"}"#)["resources"][VM]["required"],
        json!(["name"])
    );
}

#[test]
fn a_nested_type_is_named_after_its_place() {
    let schema = r#"{"policy list": {"match": {"a required": "bool", "b computed": "bool"}}, "rule": {"a required": "bool", "b computed": "bool"}}"#;
    let types = &with_resource("x", schema)["types"];
    assert_eq!(
        keys(types),
        [
            "x:index/VmPolicy:VmPolicy",
            "x:index/VmPolicyMatch:VmPolicyMatch",
            "x:index/VmRule:VmRule"
        ]
    );
    let rule = &types["x:index/VmRule:VmRule"];
    assert_eq!(
        (&rule["required"], &rule["language"]),
        (&json!(["a"]), &json!({"nodejs": {"requiredOutputs": ["a", "b"]}}))
    );
    assert_eq!(types["x:index/VmPolicy:VmPolicy"]["language"], Json::Null);

    // Shared, objects of one shape have the name of the shallowest.
    let shared = &with_resource("x --share-types", schema)["types"];
    assert_eq!(keys(shared), ["x:index/VmPolicy:VmPolicy", "x:index/VmRule:VmRule"]);
    assert_eq!(
        shared["x:index/VmPolicy:VmPolicy"]["properties"]["match"]["$ref"],
        "#/types/x:index/VmRule:VmRule"
    );
    // Two paths that spell one name are told apart.
    let alike = &with_resource(
        "x --share-types",
        r#"{"a": {"b": {"c": "bool"}}, "a_b": {"d": "bool"}}"#,
    )["types"];
    assert_eq!(
        keys(alike),
        ["x:index/VmA:VmA", "x:index/VmAB:VmAB", "x:index/VmABV2:VmABV2"]
    );
}

#[test]
fn a_shared_type_has_only_the_documentation_that_its_places_agree_on() {
    let place = |name: &str, docs: &str| {
        let documented = Field {
            description: docs.into(),
            ..Field::new("port", "port", Shape::Number, Default::default())
        };
        Field::new(name, name, Shape::object(vec![documented]), Default::default())
    };
    for (flags, other_docs, expected) in [
        ("x", "Out.", json!("In.")),
        ("x --share-types", "In.", json!("In.")),
        ("x --share-types", "Out.", Json::Null),
    ] {
        let mut package = begin(&spec(flags).unwrap(), "{}");
        let shape = Shape::object(vec![place("a", "In."), place("b", other_docs)]);
        package.add_resource(VM, &block("{}"), &shape, &Default::default(), None);
        let port = &to_json(&package)["types"]["x:index/VmA:VmA"]["properties"]["port"];
        assert_eq!(port["description"], expected, "{flags} {other_docs}");
    }
}

#[test]
fn a_property_says_that_it_is_write_only_sensitive_or_deprecated() {
    let schema = r#"{"a write_only sensitive": "string", "b sensitive": "string", "c deprecated": "string"}"#;
    let inputs = &with_resource("x", schema)["resources"][VM]["inputProperties"];
    for (property, key, mark) in [
        ("a", "description", "**Write-only:**"),
        ("b", "description", "**Sensitive:**"),
        ("c", "deprecationMessage", "Deprecated"),
    ] {
        assert!(inputs[property][key].as_str().unwrap().starts_with(mark), "{inputs}");
    }
}

/// The package whose one function takes and gives this schema.
fn with_function(arguments: &str, category: Category, schema: &str) -> Json {
    let (mut package, shape) = (begin(&spec(arguments).unwrap(), "{}"), shape(schema));
    let function = FunctionSpec {
        category,
        arguments: &shape,
        result: &shape,
        description: "",
        examples: &[],
        deprecated: false,
        sdk_aliases: &[],
    };
    package.add_function("x:index/f:f", &function);
    to_json(&package)
}

#[test]
fn what_a_nested_type_requires_depends_on_which_way_it_goes() {
    let schema = r#"{"given": {"a required": "bool", "b computed": "bool"}, "found computed": {"c required": "bool", "d computed": "bool"}}"#;
    let source = with_function("x", Category::DataSource, schema);
    let shared = with_function("x --share-types", Category::DataSource, schema);
    let mut listed = begin(&spec("x").unwrap(), "{}");
    listed.add_resource(
        VM,
        &block("{}"),
        &shape("{}"),
        &Default::default(),
        Some(&shape(schema)),
    );
    let listed = to_json(&listed);
    for (package, name, required, in_node) in [
        (&source, "fGiven", json!(["a", "b"]), json!({"requiredInputs": ["a"]})),
        (&source, "fFound", json!(["c", "d"]), json!({"requiredInputs": []})),
        // A shared type may be an input elsewhere.
        (&shared, "fFound", json!(["c", "d"]), json!({"requiredInputs": ["c"]})),
        // A query only goes in.
        (&listed, "ListVmGiven", json!(["a"]), json!({"requiredOutputs": []})),
    ] {
        let nested = &package["types"][format!("x:index/{name}:{name}")];
        assert_eq!(
            [&nested["required"], &nested["language"]["nodejs"]],
            [&required, &in_node],
            "{name}"
        );
    }
}

#[test]
fn a_data_source_with_an_id_of_its_own_keeps_it() {
    let package = with_function("x", Category::DataSource, r#"{"id": "number"}"#);
    let outputs = &package["functions"]["x:index/f:f"]["outputs"];
    assert_eq!(
        [&outputs["properties"]["id"], &outputs["required"]],
        [&json!({"type": "number"}), &json!([])]
    );
}

#[test]
fn each_kind_of_function_has_its_own_outputs() {
    let shape = shape(r#"{"name required": "string", "found computed": {}}"#);
    for (category, outputs, required, nested, is_secret) in [
        (
            Category::DataSource,
            "found name",
            json!(["found", "name"]),
            "fFound",
            false,
        ),
        (
            Category::Ephemeral,
            "found name",
            json!(["found", "name"]),
            "fDataFound",
            true,
        ),
    ] {
        let mut package = begin(&spec("x").unwrap(), "{}");
        let function = FunctionSpec {
            category,
            arguments: &shape,
            result: &shape,
            description: "{{% a",
            examples: &[],
            deprecated: false,
            sdk_aliases: &[],
        };
        package.add_function("x:index/f:f", &function);
        let function = &to_json(&package)["functions"]["x:index/f:f"];
        let properties = &function["outputs"]["properties"];
        assert_eq!(
            (keys(properties).join(" ").as_str(), &function["outputs"]["required"]),
            (outputs, &required)
        );
        assert_eq!(
            properties["found"]["$ref"],
            format!("#/types/x:index/{nested}:{nested}")
        );
        assert_eq!(
            [properties["name"]["secret"] == true, function["plain"] == false],
            [is_secret; 2]
        );
        assert_eq!(function["inputs"]["required"], json!(["name"]));
        // Pulumi would act on a shortcode.
        assert_eq!(function["description"], "{{ % a");
    }
}

fn signature(parameters: &[(&str, &str)], returns: &str) -> Signature {
    let ty = |text: &str| Type::from_description(&causeway_shim::json::parse(text).unwrap()).unwrap();
    let parameter = |(name, text): &(&str, &str)| {
        let mut parameter = Parameter::new(name.trim_end_matches('?'), ty(text));
        parameter.allows_null = name.ends_with('?');
        parameter
    };
    let rest = Parameter::new("rest", Type::Dynamic);
    Signature::new(parameters.iter().map(parameter).collect(), Some(rest), ty(returns))
}

#[test]
fn a_providers_function_takes_arguments_by_position_and_gives_its_value_bare() {
    let place = r#"["object", {"port": "number", "rule": ["list", ["object", {"on": "bool"}]]}]"#;
    let reference = |name: &str| json!({"$ref": format!("#/types/x:index/{name}:{name}")});
    let rules = json!({"type": "array", "items": reference("fResultRules")});
    for (returns, outputs) in [
        (r#""string""#.to_owned(), json!({"type": "string"})),
        (
            format!(r#"["list", {place}]"#),
            json!({"type": "array", "items": reference("fResult")}),
        ),
        (
            place.to_owned(),
            json!({"type": "object", "properties": {"port": {"type": "number"}, "rules": rules}, "required": ["port", "rules"]}),
        ),
    ] {
        let signature = signature(
            &[("z?", r#""bool""#), ("to_place", place), ("a?", r#""bool""#)],
            &returns,
        );
        let shapes = mapping::of_function(&signature, &Rules::default());
        let function = FunctionSpec {
            category: Category::Function,
            arguments: &shapes.arguments,
            result: &shapes.result,
            description: "",
            examples: &[],
            deprecated: false,
            sdk_aliases: &[],
        };
        let mut package = begin(&spec("x").unwrap(), "{}");
        package.add_function("x:index/f:f", &function);
        let function = &to_json(&package)["functions"]["x:index/f:f"];
        assert_eq!(function["outputs"], outputs);
        assert_eq!(function["multiArgumentInputs"], json!(["z", "toPlace", "a", "rest"]));
        // An argument can be left out only if all after it are.
        assert_eq!(function["inputs"]["required"], json!(["z", "toPlace"]));
        assert_eq!(function["inputs"]["properties"]["toPlace"], reference("fToPlace"));
    }
}

#[test]
fn the_mapping_has_each_functions_signature() {
    let mut mapping = ConverterMapping::new(&spec("x").unwrap(), &Default::default(), &shape("{}"));
    mapping.add_function(
        "f",
        "x:index/f:f",
        &signature(&[("a?", r#"["set", "bool"]"#)], r#""number""#),
    );
    let mapping = to_json(&mapping);
    assert_eq!(mapping["functions"]["f"], json!({"tok": "x:index/f:f"}));
    let expected = json!({
        "parameters": [{"name": "a", "type": ["set", "bool"], "allowNullValue": true}],
        "variadicParameter": {"name": "rest", "type": "dynamic", "allowNullValue": false},
        "return": "number",
    });
    assert_eq!(mapping["provider"]["functions"]["f"], expected);
}

#[test]
fn the_head_says_where_the_package_comes_from() {
    let added = to_json(&begin(
        &spec("acme/x").unwrap(),
        r#"{"id required": "string", "region required": "string"}"#,
    ));
    assert_eq!([&added["version"], &added["publisher"]], ["3.9.0", "acme"]);
    assert_eq!(added["repository"], "https://github.com/acme/terraform-provider-x");
    assert_eq!(
        added["parameterization"]["baseProvider"],
        json!({"name": "causeway", "version": "1.2.3"})
    );
    assert!(
        added["language"]["go"]["importBasePath"]
            .as_str()
            .unwrap()
            .ends_with("/sdks/go/x/v3/x")
    );
    let method = "pulumi:providers:x/terraformConfig";
    assert_eq!(added["provider"]["methods"]["terraformConfig"], method);
    assert_eq!(keys(&added["functions"]), [method]);
    // No resource takes an `id`, so that setting is for the stack's config alone.
    assert_eq!(
        [&added["config"]["defaults"], &added["provider"]["requiredInputs"]],
        [&json!(["id", "region"]), &json!(["region"])]
    );

    let private = to_json(&begin(
        &spec_with("example.test/acme/x", "language.go.rootPackageName = 'y'").unwrap(),
        "{}",
    ));
    assert_eq!(
        [&private["repository"], &private["language"]["go"]["rootPackageName"]],
        [&Json::Null, &json!("y")]
    );

    let manifest =
        "provider = { source = 'acme/xy', version = '1.0.0' }\npackage.repository = 'https://example.test/r/'";
    let plugin = to_json(&begin(&ProviderInfo::from_manifest(manifest).unwrap().0, "{}"));
    assert_eq!([&plugin["parameterization"], &plugin["publisher"]], [&Json::Null; 2]);
    assert_eq!(plugin["language"]["go"]["importBasePath"], "example.test/r/sdk/go/xy");
}

#[test]
fn the_converter_is_told_only_the_names_that_it_could_not_guess() {
    let spec = spec_with(
        "x",
        "[resources.x_vm.attributes]\nport.flatten = true\n'disk.size'.name = 'gb'",
    )
    .unwrap();
    let block = block(
        r#"{"name": "string", "port required": ["list", "number"], "zone": ["set", "bool"], "disk list block one": {"size": "number"}}"#,
    );
    let rules = Rules::of(&spec.manifest.resources["x_vm"].attributes);
    let owner = Owner::Resource {
        package: "x",
        short_name: "vm",
        auto_named: Some("name"),
    };
    let mut mapping = ConverterMapping::new(&spec, &Default::default(), &shape("{}"));
    mapping.add_resource("x_vm", VM, &block, &mapping::of_block(&block, owner, &rules), &rules);
    let mapping = to_json(&mapping);
    let fields = json!({
        "disk": {"element": {"fields": {"size": {"name": "gb"}}}},
        "name": {"name": "name", "default": {"autonamed": true, "isFunc": true}},
        "port": {"maxItemsOne": true},
        "zone": {"name": "zones"},
    });
    assert_eq!(mapping["resources"]["x_vm"], json!({"tok": VM, "fields": fields}));
    let schema = &mapping["provider"]["resources"]["x_vm"];
    assert_eq!(
        schema["port"],
        json!({"type": 5, "required": true, "element": {"schema": {"type": 3}}})
    );
    let size = json!({"size": {"type": 3, "optional": true}});
    assert_eq!(
        schema["disk"],
        json!({"type": 5, "optional": true, "maxItems": 1, "element": {"resource": size}})
    );
}

#[test]
fn the_converter_is_told_of_data_sources_and_of_how_many_blocks_they_need() {
    let mut block = block(r#"{"filter required set block": {}}"#);
    if let Kind::Nested(filter) = &mut block.members.get_mut("filter").unwrap().kind {
        filter.min_items = 1;
    }
    let (token, shape) = ("x:index/getVm:getVm", mapping::of_plain_block(&block));
    let mut mapping = ConverterMapping::new(&spec("x").unwrap(), &Default::default(), &Shape::object(Vec::new()));
    mapping.add_data_source("x_vm", token, &block, &shape, &Rules::default());
    let mapping = to_json(&mapping);
    assert_eq!(
        mapping["dataSources"]["x_vm"],
        json!({"tok": token, "fields": {"filter": {"name": "filters"}}})
    );
    assert_eq!(mapping["provider"]["dataSources"]["x_vm"]["filter"]["minItems"], 1);
}
