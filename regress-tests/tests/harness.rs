//! The harness itself, shown to work with no Causeway involved.

use std::io::{Read, Write};
use std::net::TcpStream;

use regress_tests::{Bridge, Moto, Stack, Tofu, exact};
use serde_json::json;

#[test]
fn a_stack_reports_steps_state_and_secrets() {
    let stack = Stack::on(Bridge::Go);
    stack.add_published("random", "3.9.0");
    let program =
        |length| json!({"resources": {"word": {"type": "random:Password", "properties": {"length": length}}}});
    stack.program(program(20));
    stack.up().assert_changes(&[("word", "create")]);

    let password = stack.export_with_secrets().outputs("word")["result"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(password.len(), 20);
    let mut state = stack.export();
    assert!(state.resource("word")["outputs"]["result"]["ciphertext"].is_string());
    state.resource_mut("word")["protect"] = json!(true);
    stack.import(&state);
    stack.deploy(&["destroy", "--skip-preview"]).fails_with("protect");
    stack.refresh().assert_no_changes();

    stack.program(program(21));
    let up = stack.deploy(&["up", "--skip-preview", "--ignore-protect"]).success();
    assert_eq!(up.ops("word"), ["create-replacement", "replace", "delete-replaced"]);
}

#[test]
fn the_proxy_stops_and_records_a_download() {
    let stack = Stack::on(Bridge::Go);
    assert!(
        !stack
            .package_add(&["registry.invalid/hashicorp/random", "3.9.0"])
            .status
            .success()
    );
    assert!(stack.take_network_calls()[0].starts_with("CONNECT registry.invalid:443"));
}

#[test]
fn tofu_moves_between_releases() {
    let tofu = Tofu::new();
    tofu.add_published("random", "3.1.0");
    tofu.config(json!({"resource": {"random_pet": {"pet": {}}}}));
    tofu.apply(&[]);
    assert_eq!(tofu.state()["resources"][0]["instances"][0]["attributes"]["length"], 2);

    tofu.add_published("random", "3.9.0");
    assert_eq!(tofu.plan(&[])["random_pet.pet"], "same");
}

#[test]
fn long_numbers_keep_their_digits() {
    let text = r#"{"a":[0.1,18446744073709551615,18446744073709551616,0.12345678901234567890123]}"#;
    let value = exact::parse(text);
    assert_eq!(value["a"][2], json!({"$number": "18446744073709551616"}));
    assert_eq!(exact::print(&value), text);
}

#[test]
#[ignore = "installs moto from PyPI"]
fn moto_answers_until_it_is_dropped() {
    let moto = Moto::start();
    let address = moto.url().trim_start_matches("http://").to_owned();
    let (mut stream, mut reply) = (TcpStream::connect(&address).unwrap(), String::new());
    stream
        .write_all(b"GET /moto-api/data.json HTTP/1.0\r\nHost: localhost\r\n\r\n")
        .unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains("200 OK"), "{reply}");
    drop(moto);
    assert!(TcpStream::connect(&address).is_err());
}
