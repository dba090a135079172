//! Moving state between Terraform and Pulumi, and between releases of a provider. `docs/migrating.md` has the rules.

pub(crate) mod changes;
pub(crate) mod deployment;
pub(crate) mod discovery;
pub(crate) mod export;
pub(crate) mod fates;
pub(crate) mod import;
pub(crate) mod packages;
pub(crate) mod program;
pub(crate) mod sensitive;

use std::collections::HashSet;

/// Gives out names that HCL and Pulumi YAML both take as they are, each only once.
#[derive(Default)]
struct Identifiers(HashSet<String>, usize);

impl Identifiers {
    /// The words of `name` joined by underscores, and a number if that is taken.
    fn like(&mut self, name: &str) -> String {
        let words = name
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .filter(|word| !word.is_empty());
        let mut base = words.collect::<Vec<_>>().join("_");
        base.truncate(200);
        if !base.starts_with(|c: char| c.is_ascii_alphabetic()) {
            base.insert(0, '_');
        }
        let mut identifier = base.clone();
        while !self.0.insert(identifier.clone()) {
            self.1 += 1;
            identifier = format!("{base}_{}", self.1 + 1);
        }
        identifier
    }
}

#[test]
fn names_that_come_out_alike_are_numbered() {
    let mut identifiers = Identifiers::default();
    let names = [r#"a.b["x y"]"#, "a_b_x_y", "a_b_x_y_2", "9", "é"].map(|name| identifiers.like(name));
    assert_eq!(names, ["a_b_x_y", "a_b_x_y_2", "a_b_x_y_2_3", "_9", "_"]);
}
