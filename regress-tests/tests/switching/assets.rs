//! An asset or archive, given for a string, is the path of a file with its content.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use fs_err as fs;
use regress_tests::plugin::{Plugin, secret};
use regress_tests::registry::{self, sha256};
use regress_tests::{Output, Sandbox, Signal, Stack};
use serde_json::{Value, json};

use crate::support::*;

const TOKEN: &str = "fixture:index/blob:Blob";

fn spec() -> Value {
    let attributes = json!({
        "source": "optional string",
        "origin": {"type": "string", "computed": true, "copy_of": "source"},
        "key_file": "optional sensitive string",
        "size": "optional number",
        "page_content": "optional string",
    });
    let provider = json!({"provider": {"attributes": {"ca_file": "optional string"}}});
    Case::new("blob", &[], json!({"attributes": attributes}))
        .spec(provider)
        .spec_for("framework", 0)
}

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

/// An asset as the engine sends it, with a `text`, a `path` or a `uri`. Its hash is right for a text.
fn asset(key: &str, content: &str) -> Value {
    json!({SIGNATURE: "c44067f5952c0a294b673a41bacd8c17", "hash": sha256(content.as_bytes()), key: content})
}

/// An archive with `assets` or a `path`, and the hash of something else.
fn archive(key: &str, content: Value) -> Value {
    json!({SIGNATURE: "0def7320c3a5731c473e5ecbe6d01bc7", "hash": "5".repeat(64), key: content})
}

/// Where the provider finds an asset with this text.
fn path_of(text: &str) -> String {
    format!(".pulumi/assets/{}", sha256(text.as_bytes()))
}

/// The files that are lent, and the locks on them.
fn lent(sandbox: &Sandbox) -> Vec<PathBuf> {
    fs::read_dir(sandbox.folder("project/.pulumi/assets"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

/// Each member of a zip file, with its mode and text.
fn unzip(file: Vec<u8>) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let count = archive.len();
    let member = |index| {
        let mut member = archive.by_index(index).unwrap();
        let mut text = format!("{:o} ", member.unix_mode().unwrap() & 0o777);
        member.read_to_string(&mut text).unwrap();
        (String::from_utf8(member.name_raw().into()).unwrap(), text)
    };
    (0..count).map(member).collect()
}

#[test]
fn a_provider_reads_the_content_and_only_a_change_of_it_is_a_diff() {
    let stack = Stack::new();
    stack.put_published("local", "2.9.0");
    stack
        .package_add(&["hashicorp/local", "--asset", "local_file.sauce"])
        .fails_with("did you mean `source`");
    stack
        .package_add(&["hashicorp/local", "--asset", "local_file.source"])
        .success();
    let project = stack.folder("project");
    stack.folder("project/site/bin");
    stack.write("site/index.html", "home");
    fs::set_permissions(stack.write("site/bin/run", "go"), PermissionsExt::from_mode(0o700)).unwrap();
    Output::of(stack.command("tar").args(["-czf", "bin.tgz", "-C", "site/bin", "."])).success();
    let program = |file: &str| {
        stack.write(file, "from a file");
        let members = json!({
            "note": {"fn::stringAsset": "hi"},
            "www": {"fn::fileArchive": "./site"},
            "tools": {"fn::fileArchive": "./bin.tgz"},
        });
        let sources = json!({
            "text": {"fn::stringAsset": "from a string"},
            "empty": {"fn::stringAsset": ""},
            "file": {"fn::fileAsset": file},
            "twin": {"fn::fileAsset": file},
            "folder": {"fn::fileArchive": "./site"},
            "mixed": {"fn::assetArchive": members},
        });
        let copy = |(name, source): (&String, &Value)| {
            let properties = json!({"filename": format!("out/{name}"), "source": source});
            (
                name.clone(),
                json!({"type": "local:File", "properties": properties, "options": {"deleteBeforeReplace": true}}),
            )
        };
        stack.program(json!({"resources": sources.as_object().unwrap().iter().map(copy).collect::<Value>()}));
    };
    let copied = |name: &str| fs::read(project.join("out").join(name)).unwrap();
    program("a.txt");
    stack.up();
    assert_eq!(
        ["text", "empty", "file", "twin"].map(copied),
        ["from a string", "", "from a file", "from a file"].map(Vec::from)
    );
    let members =
        json!({"note": "644 hi", "tools/run": "755 go", "www/bin/run": "755 go", "www/index.html": "644 home"});
    assert_eq!(json!(unzip(copied("mixed"))), members);
    assert_eq!(lent(&stack), [""; 0].map(PathBuf::from));
    let state = stack.stored();
    let hash = state.resource("text")["inputs"]["source"]["hash"].as_str().unwrap();
    assert_eq!(state.outputs("text")["source"], format!(".pulumi/assets/{hash}"));

    // The same content from another place is no change.
    program("b.txt");
    stack.write("site/index.html", "away");
    stack.refresh().assert_no_changes();
    stack
        .up()
        .assert_changes(&[("folder", "replace"), ("mixed", "replace")]);
    assert_eq!(
        json!(unzip(copied("folder"))),
        json!({"bin/run": "755 go", "index.html": "644 away"})
    );
    fs::remove_dir_all(project.join("site")).unwrap();
    stack.destroy();
    assert_eq!(fs::read_dir(project.join("out")).unwrap().count(), 0);
}

#[test]
fn a_diff_plans_with_the_file_though_it_gets_only_the_hash() {
    let plugin = Plugin::new(&spec());
    let blob = plugin.resource(TOKEN, "blob");
    let object = blob.create(&json!({"source": asset("text", "hello")})).unwrap();
    plugin.fixture().set_faults(json!([{"on": "plan", "wait_for": "go"}]));
    let mut withheld = object.inputs.clone();
    withheld["source"]["text"] = json!("");
    std::thread::scope(|scope| {
        let diff = scope.spawn(|| blob.diff(&object, &withheld));
        regress_tests::eventually("the plan begins", || !plugin.fixture().fired().is_empty());
        let text = fs::read_to_string(
            plugin
                .folder("project")
                .join(object.outputs["source"].as_str().unwrap()),
        );
        plugin.fixture().release("go");
        assert_eq!((text.unwrap().as_str(), diff.join().unwrap().unwrap()), ("hello", None));
    });
}

#[test]
fn a_secret_asset_is_private_and_stays_secret() {
    let plugin = Plugin::new(&spec());
    let (blob, inputs) = (
        plugin.resource(TOKEN, "blob"),
        json!({"source": secret(asset("text", "hunter2"))}),
    );
    let outputs = blob.create(&inputs).unwrap().outputs;
    let path = json!(path_of("hunter2"));
    assert_eq!(
        [&outputs["source"], &outputs["origin"]],
        [&secret(path.clone()), &secret(path)]
    );
    plugin
        .fixture()
        .set_faults(json!([{"on": "create", "error": "cannot parse hunter2"}]));
    // The large one is cut within a letter.
    for text in ["hunter2".to_owned(), format!("hunter2\n{}", "€".repeat(400_000))] {
        let message = blob
            .create(&json!({"source": secret(asset("text", &text))}))
            .unwrap_err()
            .message;
        assert!(message.contains("cannot parse [secret]"), "{message}");
    }
    assert_eq!(lent(&plugin), [""; 0].map(PathBuf::from));
}

#[cfg(target_os = "linux")]
#[test]
fn a_secret_asset_does_not_outlive_a_killed_plugin() {
    let plugin = Plugin::new(&spec());
    plugin.fixture().set_faults(json!([{"on": "create", "block": true}]));
    let file = plugin.folder("project").join(path_of("hunter2"));
    std::thread::scope(|scope| {
        // The attribute is sensitive.
        scope.spawn(|| {
            plugin
                .resource(TOKEN, "blob")
                .create(&json!({"keyFile": asset("text", "hunter2")}))
                .unwrap_err()
        });
        regress_tests::eventually("the create begins", || !plugin.fixture().fired().is_empty());
        let (text, metadata) = (fs::read_to_string(&file), fs::metadata(&file));
        plugin.process().signal(Signal::KILL);
        assert_eq!(
            (text.unwrap().as_str(), metadata.unwrap().permissions().mode() & 0o777),
            ("hunter2", 0o600)
        );
    });
    regress_tests::eventually("the content is gone", || {
        lent(&plugin)
            .iter()
            .all(|file| fs::read(file).unwrap_or_default().is_empty())
    });
}

#[test]
fn a_function_takes_an_asset() {
    let mut stack = Stack::new();
    stack.set_env("PULUMI_DEBUG_YAML_DISABLE_TYPE_CHECKING", "true");
    stack.add_published("local", "2.9.0");
    let call = json!({"function": "local:getFile", "arguments": {"filename": {"fn::stringAsset": "hello"}}, "return": "content"});
    stack.program(json!({"outputs": {"read": {"fn::invoke": call}}}));
    stack.up();
    assert_eq!(stack.outputs()["read"], "hello");
}

#[test]
fn an_asset_that_cannot_be_lent_is_refused() {
    let plugin = Plugin::start(&spec(), |_| {});
    let message = plugin
        .configure(&json!({"caFile": asset("text", "x")}))
        .unwrap_err()
        .message;
    assert_one_says(&[&message], &["caFile", "a setting cannot be an asset"]);
    plugin.configure(&json!({})).unwrap();
    fs::os::unix::fs::symlink(plugin.folder("built"), plugin.folder("project").join("result")).unwrap();
    let member = |name: &str| json!({"source": archive("assets", json!({name: asset("text", "x")}))});
    for (inputs, facts) in [
        (member("a/../../x"), ["source", "`a/../../x` names no file inside"]),
        (member("."), ["source", "names no file inside"]),
        (
            json!({"source": archive("path", json!("result"))}),
            ["source", "is a link to a folder"],
        ),
        (
            json!({"source": archive("path", json!("./result/"))}),
            ["source", "is a link to a folder"],
        ),
        (
            json!({"size": asset("text", "1")}),
            ["size", "only for the path of a file"],
        ),
        (
            json!({"pageContent": asset("text", "x")}),
            ["pageContent", "takes the content itself"],
        ),
        (
            json!({"source": asset("path", "missing.txt")}),
            ["source", "missing.txt"],
        ),
        (
            json!({"source": asset("uri", "http://127.0.0.1:1/x")}),
            ["source", "give it as a file"],
        ),
    ] {
        assert_one_says(
            &[&plugin.resource(TOKEN, "blob").create(&inputs).unwrap_err().message],
            &facts,
        );
    }
    assert!(plugin.fixture().cloud().is_empty() && lent(&plugin).is_empty());
}

/// A program of one `local:File` for each source.
fn copies(stack: &Stack, sources: &Value, options: &Value) {
    let copy = |(name, source): (&String, &Value)| {
        let properties = json!({"filename": format!("out/{name}"), "source": source});
        (
            name.clone(),
            json!({"type": "local:File", "properties": properties, "options": options}),
        )
    };
    stack.program(json!({"resources": sources.as_object().unwrap().iter().map(copy).collect::<Value>()}));
}

#[test]
fn every_kind_of_content_has_the_hash_that_the_engine_gave_it() {
    let stack = Stack::new();
    stack.put_published("local", "2.9.0");
    stack
        .package_add(&["hashicorp/local", "--asset", "local_file.source"])
        .success();
    let project = stack.folder("project");
    // Names that a tar header holds whole, in two parts, or not at all; and some that sort otherwise as paths.
    let long = |length: usize| "n".repeat(length);
    let mut names = Vec::from(["a/b", "a.b", "a-b", "é/ü", ".pulumi/left-out", "a/.pulumi"].map(String::from));
    names.extend([100, 101, 200].map(long));
    names.extend([86, 87, 98, 99, 100, 155, 156].map(|length| format!("{}/{}", "d".repeat(length), long(100))));
    names.extend((85..101).map(|length| format!("{}/é", "e".repeat(length))));
    names.push(format!("{}/{}", "f".repeat(99), long(101)));
    for (size, name) in names.iter().enumerate() {
        let file = project.join("site").join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "x".repeat(size * 128)).unwrap();
    }
    fs::os::unix::fs::symlink("a.b", project.join("site/link")).unwrap();
    fs::os::unix::fs::symlink("a", project.join("site/folder-link")).unwrap();
    for packed in ["a.tar", "a b.tar.gz"] {
        Output::of(stack.command("tar").args(["-caf", packed, "-C", "site", "./a", "é"])).success();
    }
    fs::write(
        project.join("a.jar"),
        registry::archive(&[("dir/", b""), ("dir/./one", b"1"), ("two", b"2")]),
    )
    .unwrap();
    // A name twice, of which Go reads the first and we the last.
    let mut odd = registry::archive(&[("twin1", b"1"), ("twin2", b"2")]).to_vec();
    while let Some(at) = odd.windows(5).position(|bytes| bytes == b"twin2") {
        odd[at + 4] = b'1';
    }
    fs::write(project.join("odd.zip"), odd).unwrap();
    stack.write("50% é.txt", "decoded");
    stack.folder("project/bare");

    let file = |path: &str| json!({"fn::fileArchive": path});
    let members = |members: Value| json!({"fn::assetArchive": members});
    let (text, url) = (
        json!({"fn::stringAsset": "hi"}),
        format!("file://{}", project.display()),
    );
    let sources = json!({
        "folder": file("./site/"),
        "bare": file("bare"),
        "tar": file("a.tar"),
        "jar": file("a.jar"),
        "url": {"fn::remoteAsset": format!("{url}/50%25%20%C3%A9.txt")},
        "packedUrl": {"fn::remoteArchive": format!("{url}/a%20b.tar.gz")},
        "odd": members(json!({"lib": file("odd.zip"), "note": text})),
        "mixed": members(json!({
            ".": file("site"),
            "./a.b": text,
            "a-b": text,
            "/rooted": members(json!({"./x//y": text, "tar": file("a.tar")})),
            "empty": {"fn::stringAsset": ""},
            "gz/": file("a b.tar.gz"),
        })),
    });
    copies(&stack, &sources, &json!({}));
    stack.up();
    assert_eq!(fs::read_to_string(project.join("out/url")).unwrap(), "decoded");
    assert_eq!(unzip(fs::read(project.join("out/packedUrl")).unwrap()).len(), 3);
    stack.preview().assert_no_changes();
}

#[test]
fn content_that_has_changed_since_it_was_hashed_is_refused() {
    let plugin = Plugin::new(&spec());
    let blob = plugin.resource(TOKEN, "blob");
    let mut file = asset("path", "site/page");
    file["hash"] = json!(sha256(b"old"));
    plugin.folder("project/site");
    plugin.write("site/page", "old");
    let checked = blob.check(&json!({"source": file})).unwrap();
    plugin.write("site/page", "new");
    Output::of(plugin.command("tar").args(["-czf", "site.tgz", "site"])).success();
    fs::write(
        plugin.folder("project").join("site.zip"),
        registry::archive(&[("page", b"new")]),
    )
    .unwrap();

    let mut sources = vec![checked["source"].clone()];
    sources.extend(["site", "site.tgz", "site.zip"].map(|path| archive("path", json!(path))));
    sources.push(archive("assets", json!({"page": file})));
    sources.push(archive("assets", json!({"lib": archive("path", json!("site.zip"))})));
    for source in sources {
        let message = blob.create_unchecked(json!({"source": source})).unwrap_err().message;
        assert_one_says(&[&message], &["source", "has changed since Pulumi hashed it"]);
    }
    assert!(plugin.fixture().cloud().is_empty() && lent(&plugin).is_empty());
}

/// Takes the lock of an asset with this text, as another run would.
fn hold(plugin: &Plugin, text: &str) -> std::fs::File {
    plugin.folder("project/.pulumi/assets");
    let lock = std::fs::File::create(plugin.folder("project").join(path_of(text) + ".lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn a_wait_for_an_asset_is_announced_while_it_lasts() {
    let plugin = Plugin::new(&spec());
    std::thread::scope(|scope| {
        let lock = hold(&plugin, "hello");
        let create = scope.spawn(|| {
            plugin
                .resource(TOKEN, "blob")
                .create(&json!({"source": asset("text", "hello")}))
        });
        regress_tests::eventually("it says so", || {
            plugin.logs().contains("'blob': source: waiting for another")
        });
        assert!(plugin.fixture().cloud().is_empty());
        drop(lock);
        create.join().unwrap().unwrap();
    });
}

#[test]
fn a_wait_for_an_asset_ends_when_the_run_is_cancelled() {
    let plugin = Plugin::new(&spec());
    std::thread::scope(|scope| {
        let _lock = hold(&plugin, "hello");
        let create = scope.spawn(|| {
            plugin
                .resource(TOKEN, "blob")
                .create(&json!({"source": asset("text", "hello")}))
        });
        regress_tests::eventually("it waits", || plugin.logs().contains("waiting for another"));
        plugin.cancel().unwrap();
        regress_tests::eventually("it gives up", || create.is_finished());
        assert_one_says(
            &[&create.join().unwrap().unwrap_err().message],
            &["source", "cancelled while waiting"],
        );
    });
}

#[test]
fn an_ignored_change_fails_no_run_and_is_never_deployed_under_the_old_hash() {
    let stack = Stack::new();
    stack.put_published("local", "2.9.0");
    stack
        .package_add(&["hashicorp/local", "--asset", "local_file.source"])
        .success();
    let options = json!({"ignoreChanges": ["source"], "deleteBeforeReplace": true});
    let program = |file: &str| copies(&stack, &json!({"page": {"fn::fileAsset": file}}), &options);
    let deployed = || fs::read_to_string(stack.folder("project/out").join("page")).unwrap();
    let first = stack.write("first.txt", "old");
    program("first.txt");
    stack.up();
    stack.write("first.txt", "new");
    stack.up().assert_no_changes();
    fs::rename(&first, first.with_file_name("second.txt")).unwrap();
    program("second.txt");
    stack.up().assert_no_changes();
    assert_eq!(deployed(), "old");

    // For a replacement the engine takes the program's inputs.
    let urn = stack.stored().resource("page")["urn"].as_str().unwrap().to_owned();
    stack.pulumi(&["up", "--skip-preview", "--replace", &urn]).success();
    assert_eq!(
        (deployed().as_str(), &stack.stored().outputs("page")["source"]),
        ("new", &json!(path_of("new")))
    );
}

#[test]
fn an_update_of_something_else_gets_no_file_for_an_asset_that_has_changed() {
    let plugin = Plugin::new(&spec());
    let blob = plugin.resource(TOKEN, "blob");
    let mut file = asset("path", "page");
    file["hash"] = json!(sha256(b"old"));
    plugin.write("page", "old");
    let object = blob.create(&json!({"source": file})).unwrap();
    plugin.write("page", "new");
    plugin.fixture().set_faults(json!([{"on": "update", "wait_for": "go"}]));
    std::thread::scope(|scope| {
        let update = scope.spawn(|| blob.update(&object, &json!({"source": file, "size": 1})));
        regress_tests::eventually("the update begins", || !plugin.fixture().fired().is_empty());
        let files = lent(&plugin);
        plugin.fixture().release("go");
        assert_eq!(
            (files.len(), &update.join().unwrap().unwrap().outputs["size"]),
            (0, &json!(1))
        );
    });
    file["hash"] = json!(sha256(b"newer"));
    assert!(
        blob.update(&object, &json!({"source": file}))
            .unwrap_err()
            .message
            .contains("has changed since")
    );
}
