//! With default settings, no run loses an object, hands a program a wrong value or misleads about what it will do.

#[expect(unused_imports, reason = "these tests use a part")]
#[path = "../support/mod.rs"]
mod support;

mod deletes;
mod files;
mod messages;
mod packages;
mod postgres;
mod released;
mod values;
mod working_dir;

/// The URN of a resource of the test stack.
fn urn(token: &str, name: &str) -> String {
    format!("urn:pulumi:dev::test::{token}::{name}")
}
