//! The SDKs that Pulumi generates from our schema compile, and programs deploy through them.

use std::path::PathBuf;
use std::process::Command;

use fs_err as fs;
use regress_tests::{Fixture, Output, Stack, tools};
use serde_json::{Value, json};

use crate::specs::{beyond_spec, rich_spec};

/// A stack with the SDK of the rich fixture in `project/sdk`, that folder, and the package's schema.
fn generate(language: &str) -> (Stack, PathBuf, Value) {
    let (stack, mut spec) = (Stack::new(), rich_spec());
    spec["resources"]["raw6_beyond"] = beyond_spec()["resources"]["raw6_beyond"].take();
    stack.put_fixture("2.0.0", &spec);
    stack.configure(json!({"fixture:region": "south"}));
    let mut schema = stack.package_schema(&[Fixture::SOURCE, "--asset=raw6_rich.description"]);
    add_newer_features(&stack, &mut schema);
    let (file, sdk) = (
        stack.write("schema.json", schema.to_string()),
        stack.folder("project/sdk"),
    );
    Output::of(stack.command(tools::sdkgen()).arg(language).arg(file).arg(&sdk)).success();
    stack.write("Pulumi.yaml", format!("name: test\nruntime: {language}\n"));
    (stack, sdk, schema)
}

/// Adds an ephemeral resource, functions, an action and a list to be compiled. Only the Framework can declare them.
fn add_newer_features(stack: &Stack, schema: &mut Value) {
    let attributes = json!({"path": {"type": "string", "optional": true}, "key": {"type": "string", "computed": true}});
    // Go's SDK names a function's own type after this word.
    let block = json!({"attributes": attributes, "blocks": {"result": {"nesting": "list", "attributes": attributes}}});
    let (mut listed, pair) = (block.clone(), json!(["object", {"host_name": "string", "port": "int"}]));
    listed["identity"] = json!({"attributes": {"key": {"type": "string", "required": true}}});
    listed["list"] = block.clone();
    // SDKs write these names into their code.
    let awkward = [
        "class", "type", "range", "string", "opts", "ctx", "args", "rv", "ref", "v", "err", "lambda",
    ];
    let mut parameters = vec![json!({"name": "place", "type": pair})];
    parameters.extend(awkward.map(|name| json!({"name": name, "type": "string", "allow_null": true})));
    let places = json!({"parameters": [{"name": "result", "type": pair}, {"name": "output", "type": pair}, {"name": "args", "type": pair}], "return": {"type": ["list", pair], "value": []}});
    let function = json!({
        "parameters": parameters,
        "variadic": {"name": "rest", "type": "dynamic"},
        "return": {"type": pair, "copy_of": "place"},
    });
    let spec = json!({
        "sdk": "framework",
        "resources": {"fixture_listed": listed},
        "ephemeral_resources": {"fixture_token": block},
        "functions": {"locate": function, "places": places},
        "actions": {"fixture_flush": {"attributes": {"depth": {"type": "int", "optional": true}}}},
    });
    stack.put_fixture("1.0.0", &spec);
    let mut newer = stack.package_schema(&[Fixture::SOURCE, "1.0.0"]);
    assert!(
        newer["resources"]["fixture:index/listed:Listed"]["listInputs"].is_object(),
        "{newer}"
    );
    for section in ["resources", "functions", "types"] {
        schema[section]
            .as_object_mut()
            .unwrap()
            .append(newer[section].as_object_mut().unwrap());
    }
}

/// Runs one of `programs/`, which all declare the same, twice.
fn deploy(stack: &Stack, program: &mut Command) {
    let outputs = Output::of(program).json();
    assert_eq!(Output::of(program.arg("--expect-no-changes")).json(), outputs);
    let text = |name: &str| {
        outputs[name]["value"]
            .as_str()
            .unwrap_or_else(|| panic!("no {name} in {outputs}"))
    };
    assert!(
        text("name").starts_with("rich-") && text("label") == text("name"),
        "{outputs}"
    );
    assert!(text("path").starts_with(".pulumi/assets/"), "{outputs}");
    assert_eq!(outputs["key"], json!({"value": "hunter2", "secret": true}));
    assert_eq!(outputs["anything"]["value"], json!({"snake_key": [true]}));
    let objects: Vec<_> = stack.fixture().cloud().into_values().collect();
    assert_eq!(objects.len(), 1);
    assert_eq!(
        (&objects[0]["name"], &objects[0]["only_set"][0]["key"]),
        (&json!(text("name")), &json!("hunter2"))
    );
    let configured = stack.fixture().calls_to("ConfigureProvider");
    assert!(
        configured
            .iter()
            .any(|call| call["config"]["retry_code"] == json!([{"$number": "429"}]))
    );
}

#[test]
#[ignore = "installs Pulumi's library from PyPI"]
fn a_python_program_deploys() {
    let ((stack, sdk, _), python) = (generate("python"), tools::pulumi_python());
    Output::of(stack.command(&python).args(["-m", "compileall", "-q"]).arg(&sdk)).success();
    let (site, offline) = (
        stack.folder("site"),
        ["--no-index", "--no-deps", "--no-build-isolation", "--isolated"],
    );
    let mut pip = stack.command(&python);
    Output::of(
        pip.args(["-m", "pip", "install"])
            .args(offline)
            .arg("--target")
            .arg(&site)
            .arg(sdk),
    )
    .success();
    let program = stack.write("deploy.py", include_str!("../../programs/deploy.py"));
    deploy(&stack, stack.command(python).arg(program).env("PYTHONPATH", site));
}

#[test]
#[ignore = "installs Pulumi's library and TypeScript from npm"]
fn a_node_program_deploys() {
    let ((stack, sdk, _), (node, modules)) = (generate("nodejs"), tools::pulumi_node());
    fs::os::unix::fs::symlink(&modules, stack.folder("project").join("node_modules")).unwrap();
    // The plain form of an ephemeral resource's function would unwrap its secrets.
    let token = fs::read_to_string(sdk.join("ephemeralToken.ts")).unwrap();
    assert!(
        token.contains("function ephemeralTokenOutput(") && !token.contains("function ephemeralToken("),
        "{token}"
    );
    stack.write("deploy.ts", include_str!("../../programs/deploy.ts"));
    let options = json!({"outDir": "out", "rootDir": ".", "skipLibCheck": true});
    let config = json!({"extends": "./sdk/tsconfig.json", "compilerOptions": options, "include": ["deploy.ts"]});
    stack.write("tsconfig.json", config.to_string());
    Output::of(stack.command(&node).arg(modules.join("typescript/bin/tsc"))).success();
    // The SDK reads its version from there.
    fs::copy(
        sdk.join("package.json"),
        stack.folder("project/out/sdk").join("package.json"),
    )
    .unwrap();
    deploy(&stack, stack.command(node).arg("out/deploy.js"));
}

#[test]
#[ignore = "builds Pulumi's generators and its Go library"]
fn the_go_sdk_compiles() {
    let ((_stack, sdk, schema), (go, module)) = (generate("go"), tools::pulumi_go());
    let package = schema["language"]["go"]["importBasePath"].as_str().unwrap();
    let requirements = fs::read_to_string(module.join("go.mod")).unwrap();
    let (_, requirements) = requirements.split_once('\n').unwrap();
    fs::write(
        sdk.join("go.mod"),
        format!("module {}\n{requirements}", package.strip_suffix("/fixture").unwrap()),
    )
    .unwrap();
    fs::copy(module.join("go.sum"), sdk.join("go.sum")).unwrap();
    // Outside the sandbox, it has the user's modules and build cache.
    let mut build = Command::new(go);
    build
        .current_dir(&sdk)
        .env("GOPROXY", "off")
        .args(["build", "-buildvcs=false", package, "./..."]);
    Output::of(&mut build).success();
}
