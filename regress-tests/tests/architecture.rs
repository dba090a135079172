//! Holds the source of the shim and the bridge to the structure that `docs/architecture.md` describes.
//!
//! The rules follow paths. They do not see a method call, since that would take the type of its receiver.

mod architecture {
    mod examples;
    mod file;
    pub mod rules;
    pub mod source;
}

use std::path::Path;

use architecture::{
    rules::{self, Layer},
    source::Source,
};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn source(folder: &str) -> Source {
    Source::read(&Path::new(ROOT).join(folder).join("src"))
}

fn layers(folder: &str) -> Vec<Layer> {
    let manual = fs_err::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    rules::layers(&manual, folder)
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn shim_modules_use_only_those_above_them() {
    assert_none(rules::uses_of_later_layers(&source("shim"), &layers("shim")));
}

#[test]
fn shim_files_form_no_cycle() {
    assert_none(rules::cycles(&source("shim")));
}

#[test]
fn shim_modules_without_a_star_do_no_io() {
    assert_none(rules::io_in_pure_layers(&source("shim"), &layers("shim")));
}

#[test]
fn bridge_modules_use_only_those_above_them() {
    assert_none(rules::uses_of_later_layers(&source("bridge"), &layers("bridge")));
}

#[test]
fn bridge_files_form_no_cycle() {
    assert_none(rules::cycles(&source("bridge")));
}

#[test]
fn bridge_types_have_their_methods_in_their_own_file() {
    assert_none(rules::impls_outside_their_types_file(&source("bridge")));
}

#[test]
fn bridge_modules_without_a_star_do_no_io() {
    assert_none(rules::io_in_pure_layers(&source("bridge"), &layers("bridge")));
}
