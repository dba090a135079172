//! Small libraries that break each rule, and others that only seem to.

use super::{rules, source::Source};

const MANUAL: &str = "
## other

| `high` * | |

## sample (`sample`)

| Module | Job |
|---|---|
| `low`, `middle/` | Knows nothing of `high` * |
| `high` * | |

| File | Job |
|---|---|
| `extra` | |
";

/// A library of three layers, where `low.rs` has this text.
fn layered(low: &str) -> Source {
    Source::parse(&[
        ("lib.rs", "mod low; mod middle; mod high; pub use high::Top;"),
        ("low.rs", low),
        ("middle.rs", "use crate::low::Bottom; pub use std::fs as files;"),
        ("high/mod.rs", "mod top; pub use top::Top;"),
        ("high/top.rs", "pub struct Top(tokio::fs::File);"),
    ])
}

/// The cycles of a library in which `a/b.rs` uses `a/c.rs`, which has this text.
fn cycles(c: &str) -> Vec<String> {
    rules::cycles(&Source::parse(&[
        ("lib.rs", "mod a; pub use a::B as Renamed;"),
        (
            "a/mod.rs",
            "mod b; mod c; pub use self::b::{B, b}; pub(crate) use c::*; pub struct A;",
        ),
        (
            "a/b.rs",
            "use super::C; pub struct B(C); pub fn b() {} pub fn serialize() {}",
        ),
        ("a/c.rs", &format!("pub struct C; {c}")),
    ]))
}

#[test]
fn a_use_of_a_later_layer_is_found() {
    let layers = rules::layers(MANUAL, "sample");
    let faults = |low| rules::uses_of_later_layers(&layered(low), &layers);
    for low in [
        "use crate::high;",
        "use super::high::Top;",
        "use crate::Top;",
        "pub use crate::{high::{Top}};",
        "fn f() { assert!(crate::high::Top::is_up()) }",
    ] {
        assert_eq!(
            faults(low),
            ["low.rs:1 uses `high`, which is listed below `low`"],
            "{low}"
        );
    }
    assert_eq!(
        faults("use crate::middle;"),
        ["low.rs:1 uses `middle`, which is listed below `low`"]
    );
    assert!(faults("/// See [`crate::high`].\nconst HIGH: &str = \"crate::high\";").is_empty());
}

#[test]
fn a_module_that_the_first_table_lacks_is_found() {
    let source = Source::parse(&[
        ("lib.rs", "mod extra; mod fuzzing;"),
        ("extra.rs", ""),
        ("fuzzing.rs", ""),
    ]);
    let faults = rules::uses_of_later_layers(&source, &rules::layers(MANUAL, "sample"));
    assert_eq!(faults, ["the table lacks `extra`"]);
}

#[test]
fn a_cycle_is_found_however_the_use_is_written() {
    for c in [
        "use super::b::B;",
        "use super::B;",
        "use super::b;",
        "use crate::Renamed;",
        "use self::super::{b::{B as Other}};",
        "pub use super::B;",
        "use super::*; fn f(_: B) {}",
        "use crate::a; fn f() { a::b() }",
        "fn f() { use crate::a::B; }",
        "fn f() { super::B::new(); }",
        "fn f() -> Vec<Option<crate::a::B>> {}",
        "fn f() { println!(\"{}\", [super::b()]) }",
        "macro_rules! m { () => { $crate::a::b::made_by_a_macro() } }",
        "mod inner { use super::super::B; }",
        "struct S(#[serde(with = \"super::b\")] u8);",
        "#[cfg(not(test))] use super::B;",
        "#[cfg(any(test, unix))] use super::B;",
    ] {
        assert_eq!(cycles(c), ["a/b.rs:1 -> a/c.rs:1 -> a/b.rs"], "{c}");
    }
}

#[test]
fn tests_and_re_exports_make_no_cycle() {
    for c in [
        "use super::A;",
        "use super::*; fn f(b: u8) { b; vec![b]; }",
        "use super::*; fn f() { vec![x.b, S { b: 1 }]; }",
        "pub(in crate::a) fn f(_: self::C) {}",
        "#[cfg(test)] mod tests { use crate::a::B; }",
        "#[cfg(all(unix, test))] use super::B;",
        "#[test] fn f() { super::b() }",
        "#[tokio::test(flavor = \"multi_thread\")] async fn f() { super::b() }",
        "impl C { #[cfg(test)] fn f(_: super::B) {} }",
        "fn f() { #[cfg(test)] super::b(); }",
    ] {
        assert_eq!(cycles(c), [""; 0], "{c}");
    }
}

#[test]
fn a_mod_rs_uses_what_its_own_code_names() {
    let cycles = |root: &str| {
        rules::cycles(&Source::parse(&[
            ("lib.rs", "mod a;"),
            ("a/mod.rs", &format!("mod b; mod c; #[cfg(test)] mod tests; {root}")),
            ("a/b.rs", "pub struct B(super::c::C);"),
            ("a/c.rs", "\npub struct C(super::A);"),
            ("a/tests.rs", "use super::A; pub struct T;"),
        ]))
    };
    assert!(cycles("pub use b::B; pub struct A;").is_empty());
    for root in [
        "pub use b::B; pub struct A(B);",
        "use b::B; pub struct A;",
        "pub struct A(b::B);",
    ] {
        assert_eq!(cycles(root), ["a/b.rs:1 -> a/c.rs:2 -> a/mod.rs:1 -> a/b.rs"], "{root}");
    }
}

#[test]
fn an_impl_outside_its_types_file_is_found() {
    let faults = |low| rules::impls_outside_their_types_file(&layered(low));
    assert_eq!(
        faults("use crate::Top; impl<'a> Top<'a> {}"),
        ["low.rs:1 has `impl Top`, which belongs in high/top.rs"]
    );
    assert_eq!(
        faults("impl crate::Top {}"),
        ["low.rs:1 has `impl crate::Top`, which belongs in high/top.rs"]
    );
    for low in [
        "struct Top; impl Top {}",
        "impl Clone for crate::Top {}",
        "#[cfg(test)] impl crate::Top {}",
    ] {
        assert_eq!(faults(low), [""; 0], "{low}");
    }
}

#[test]
fn io_is_found_unless_the_module_has_a_star() {
    let layers = rules::layers(MANUAL, "sample");
    let faults = |low| rules::io_in_pure_layers(&layered(low), &layers);
    let in_middle = "middle.rs:1 names `std::fs`";
    for (low, io) in [
        ("use std::{fmt, fs::File};", "std::fs"),
        ("use fs_err as fs;", "fs_err"),
        ("use crate::middle::files;", "std::fs"),
        ("fn f() { format!(\"{:?}\", std::env::args()); }", "std::env"),
        ("use std as s; fn f() { s::process::exit(1) }", "std::process"),
        ("fn f(_: ::std::net::TcpStream) {}", "std::net"),
        ("#[tokio::main] async fn f() {}", "tokio"),
        ("impl From<tonic::Status> for Error {}", "tonic"),
    ] {
        assert_eq!(faults(low), [&format!("low.rs:1 names `{io}`"), in_middle], "{low}");
    }
    for low in [
        "use std::{fmt, path::Path};",
        "const VERSION: &str = env!(\"CARGO_PKG_VERSION\");",
        "use tonic_types::Status;",
        "#[cfg(test)] mod tests { use std::fs; }",
        "#![cfg(test)] use std::fs;",
    ] {
        assert_eq!(faults(low), [in_middle], "{low}");
    }
}
