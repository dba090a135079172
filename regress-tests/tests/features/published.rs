//! The features on published providers, with aws against moto on loopback.

use regress_tests::{Moto, Stack};
use serde_json::{Value, json};

use crate::support::is_secret;
use crate::{invoke, read};

fn random_password() -> Value {
    invoke(
        "random:index/ephemeralPassword:ephemeralPassword",
        json!({"length": 31, "special": false}),
    )
}

#[test]
#[ignore = "slow"]
fn randoms_ephemeral_password_and_times_functions() {
    let stack = Stack::new();
    stack.add_published("random", "3.9.0");
    stack.add_published("time", "0.14.0");
    let parse = |text| invoke("time:index/rfc3339Parse:rfc3339Parse", json!({"timestamp": text}));
    stack.program(json!({
        "variables": {
            "password": random_password(),
            "date": parse("2024-02-29T12:00:00Z"),
            "span": invoke("time:index/durationParse:durationParse", json!({"duration": "1h30m"})),
            "epoch": invoke("time:index/unixTimestampParse:unixTimestampParse", json!({"unixTimestamp": 86400})),
        },
        "outputs": {
            "password": "${password.result}",
            "facts": [
                "${date.weekdayName}", "${date.unix}",
                "${span.minutes}", "${epoch.rfc3339}",
            ],
        },
    }));
    let up = stack.up();
    let outputs = stack.outputs();
    assert_eq!(
        outputs["facts"],
        json!(["Thursday", 1709208000, 90, "1970-01-02T00:00:00Z"])
    );
    let password = outputs["password"].as_str().unwrap();
    assert!(
        password.len() == 31 && password.chars().all(|c| c.is_ascii_alphanumeric()),
        "{password}"
    );
    assert!(is_secret(&stack.stored().resource("test-dev")["outputs"]["password"]) && !up.text().contains(password));

    stack.program(json!({"outputs": {"date": parse("yesterday")}}));
    stack
        .deploy(&["preview"])
        .fails_with("not a valid RFC3339 timestamp")
        .assert_says("timestamp: ");
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn aws_writes_only_imports_by_identity_and_discovers() {
    let (moto, stack) = (Moto::start(), Stack::new());
    stack.put_published("aws", "6.46.0");
    stack
        .package_add(&[
            "hashicorp/aws",
            "6.46.0",
            "--include=aws_ssm_parameter,aws_iam_role,aws_s3_bucket",
        ])
        .success();
    stack.add_published("random", "3.9.0");
    stack.configure(moto.stack_config());

    // Discovery comes first, on a stack that has never been deployed.
    let trust = json!({"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}},
    ]});
    let roles = ["auditor", "builder", "courier"];
    for role in roles {
        moto.call(
            "iam",
            "create_role",
            json!({"RoleName": role, "AssumeRolePolicyDocument": trust.to_string()}),
        );
    }
    stack
        .causeway(&["discover", "aws_iam_role", "--out", "roles.json"])
        .success();
    let import = stack
        .deploy(&["import", "--skip-preview", "--file=roles.json", "--out=roles.txt"])
        .success();
    import.assert_changes(&roles.map(|role| (role, "import")));

    moto.call("s3", "create_bucket", json!({"Bucket": "assets"}));
    let identity = r#"{"bucket": "assets"}"#;
    stack
        .deploy(&[
            "import",
            "--skip-preview",
            "aws:index/s3Bucket:S3Bucket",
            "assets",
            identity,
            "--out=bucket.txt",
        ])
        .success();
    assert_eq!(stack.stored().resource("assets")["id"], "assets");

    let code = |file| serde_saphyr::from_str::<Value>(&read(&stack, file)).unwrap();
    let mut program = code("roles.txt");
    program["resources"]["assets"] = code("bucket.txt")["resources"]["assets"].take();
    stack.program(program.clone());
    let preview = stack.preview();
    preview.assert_no_changes();
    assert_eq!(preview.steps.len(), 4);

    // Each run makes a new password, which is written only when the version rises.
    program["variables"] = json!({"password": random_password()});
    let mut written = Vec::new();
    for (version, op) in [(1, "create"), (1, "same"), (2, "update")] {
        program["resources"]["parameter"] = json!({"type": "aws:SsmParameter", "properties": {
            "name": "/db/password", "type": "SecureString", "valueWo": "${password.result}", "valueWoVersion": version,
        }});
        stack.program(program.clone());
        assert_eq!(stack.up().op("parameter"), op);
        let reply = moto.call(
            "ssm",
            "get_parameter",
            json!({"Name": "/db/password", "WithDecryption": true}),
        );
        let value = reply["Parameter"]["Value"].as_str().unwrap().to_owned();
        assert_eq!(value.len(), 31);
        assert!(!stack.export_with_secrets().0.to_string().contains(&value));
        written.push(value);
    }
    assert!(written[0] == written[1] && written[1] != written[2]);
    stack.refresh().assert_no_changes();
    assert!(!stack.export_with_secrets().0.to_string().contains(&written[2]));
}

/// random's importer takes any text as the value, and its types have no identity.
#[test]
#[ignore = "slow"]
fn an_identity_that_is_taken_as_an_id_and_an_id_that_becomes_secret_are_warned_of() {
    let stack = Stack::new();
    stack.add_published("random", "3.9.0");
    let pet = |prefix| json!({"resources": {"pet": {"type": "random:Pet", "properties": {"prefix": prefix}}}});
    stack.program(pet(json!("hushed")));
    assert!(!stack.up().text().contains("never encrypts"));
    stack.program(pet(json!({"fn::secret": "hushed"})));
    stack
        .up()
        .assert_says("a secret in this object's ID, which Pulumi never encrypts");

    let imported = stack
        .pulumi(&["import", "random:index/string:String", "s", r#"{"id":"a"}"#, "--yes"])
        .success();
    imported.assert_says("no identity");
    imported.assert_says("taken this text as an ID");
}

#[test]
#[ignore = "slow"]
fn locals_action_runs_a_command() {
    let stack = Stack::new();
    stack.add_published("local", "2.9.0");
    let arguments = ["-c", "echo ran >>runs.txt; echo all done"];
    for (round, runs) in [(1, "ran\n"), (1, "ran\n"), (2, "ran\nran\n")] {
        let properties = json!({"command": "sh", "arguments": arguments, "triggers": round});
        stack.program(json!({"resources": {"script": {"type": "local:ActionCommand", "properties": properties}}}));
        stack.preview();
        stack.up();
        assert_eq!(read(&stack, "runs.txt"), runs);
    }
    let by_hand = [
        "invoke",
        "local_command",
        "command=sh",
        &format!("arguments={}", json!(arguments)),
    ];
    stack.causeway(&by_hand).success().assert_says("all done");
    assert_eq!(read(&stack, "runs.txt"), "ran\nran\nran\n");
}

#[test]
#[ignore = "needs a provider of over a gigabyte, and Pulumi's libraries"]
fn the_functions_of_time_and_aws_work_in_each_language() {
    let moto = Moto::start();
    let (date, arn) = ("2024-02-29T12:00:00Z", "arn:aws:iam::123456789012:role/path/builder");
    for runtime in ["yaml", "python", "nodejs"] {
        let stack = if runtime == "yaml" {
            Stack::new()
        } else {
            Stack::in_language(runtime)
        };
        stack.put_published("aws", "6.46.0");
        stack.put_published("time", "0.14.0");
        stack.causeway(&["add", "time", "--without=docs"]).success();
        stack
            .causeway(&["add", "aws", "--include=arn_parse,trim_iam_role_path", "--without=docs"])
            .success();
        stack.configure(moto.stack_config());
        match runtime {
            "python" => drop(stack.write("__main__.py", include_str!("../../programs/functions.py"))),
            "nodejs" => drop(stack.write("index.ts", include_str!("../../programs/functions.ts"))),
            _ => stack.program(json!({
                "variables": {
                    "date": invoke("time:rfc3339Parse", json!({"timestamp": date})),
                    "role": invoke("aws:trimIamRolePath", json!({"arn": arn})),
                    "parts": invoke("aws:arnParse", json!({"arn": "${role}"})),
                },
                "outputs": {"day": "${date.weekdayName}", "role": "${role}", "resource": "${parts.resource}"},
            })),
        }
        stack.preview();
        stack.up();
        let expected =
            json!({"day": "Thursday", "role": "arn:aws:iam::123456789012:role/builder", "resource": "role/builder"});
        assert_eq!(stack.outputs(), expected, "{runtime}");
    }
}
