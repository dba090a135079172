//! Names that HCL and Pulumi YAML both take as they are.

use std::collections::HashSet;

/// Gives out each name only once.
#[derive(Default)]
pub(crate) struct Identifiers {
    taken: HashSet<String>,
    clashes: usize,
}

impl Identifiers {
    pub(crate) fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    /// The words of `name` joined by underscores, and a number if that is taken.
    pub(crate) fn like(&mut self, name: &str) -> String {
        let words = name
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .filter(|word| !word.is_empty());
        let mut base = words.collect::<Vec<_>>().join("_");
        base.truncate(200);
        let is_keyword = ["null", "true", "false", "for"].contains(&base.to_lowercase().as_str());
        if is_keyword || !base.starts_with(|c: char| c.is_ascii_alphabetic()) {
            base.insert(0, '_');
        }
        let mut identifier = base.clone();
        while !self.taken.insert(identifier.clone()) {
            self.clashes += 1;
            identifier = format!("{base}_{}", self.clashes + 1);
        }
        identifier
    }
}

#[test]
fn names_that_come_out_alike_are_numbered() {
    let mut identifiers = Identifiers::default();
    let names = [r#"a.b["x y"]"#, "a_b_x_y", "a_b_x_y_2", "9", "é", "null"].map(|name| identifiers.like(name));
    assert_eq!(names, ["a_b_x_y", "a_b_x_y_2", "a_b_x_y_2_3", "_9", "_", "_null"]);
}
