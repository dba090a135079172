//! Verdicts, and the table of them.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::case::Case;
use crate::cloud::Objects;
use crate::route::Route;

/// How one cell ended.
pub struct Verdict {
    pub case: &'static Case,
    /// The create failed on the old object, on a route where it may.
    pub collided: bool,
    /// Empty if the cell is right.
    pub faults: Vec<String>,
    /// What happened, to show beside the faults.
    pub evidence: String,
}

impl Verdict {
    pub fn new(case: &'static Case) -> Self {
        Self {
            case,
            collided: false,
            faults: Vec::new(),
            evidence: String::new(),
        }
    }

    /// Records `fault` unless `holds`.
    pub fn require(&mut self, holds: bool, fault: impl Into<String>) {
        if !holds {
            self.faults.push(fault.into());
        }
    }

    pub fn require_objects(&mut self, when: &str, found: &Objects, expected: &Objects) {
        self.require(
            found == expected,
            format!("{when}, the cloud has {found} and should have {expected}"),
        );
    }

    fn mark(&self) -> &'static str {
        match (self.faults.is_empty(), self.collided) {
            (true, false) => "ok",
            (true, true) => "c",
            (false, _) => "WRONG",
        }
    }
}

/// How one route ended.
pub struct Column {
    pub route: Route,
    pub verdicts: Vec<Verdict>,
    /// Faults of the run that are no one cell's.
    pub faults: Vec<String>,
}

impl Column {
    /// A route that panicked, and has printed why.
    pub fn unfinished(route: Route) -> Self {
        Self {
            route,
            verdicts: Vec::new(),
            faults: vec!["it did not finish".into()],
        }
    }

    /// Each fault with its evidence, or nothing.
    pub fn describe_faults(&self) -> String {
        let mut text = String::new();
        for fault in &self.faults {
            writeln!(text, "### {}: the run\n{fault}\n", self.route.name).unwrap();
        }
        for verdict in self.verdicts.iter().filter(|verdict| !verdict.faults.is_empty()) {
            writeln!(
                text,
                "### {}: {} ({})",
                self.route.name, verdict.case.name, verdict.case.type_name
            )
            .unwrap();
            for fault in &verdict.faults {
                writeln!(text, "- {fault}").unwrap();
            }
            writeln!(text, "{}", verdict.evidence).unwrap();
        }
        text
    }

    pub fn is_right(&self) -> bool {
        self.faults.is_empty() && self.verdicts.iter().all(|verdict| verdict.faults.is_empty())
    }
}

/// A row for each case and a column for each route, then the totals.
pub fn table(cases: &[&Case], columns: &[Column]) -> String {
    let name_width = cases.iter().map(|case| case.name.len()).max().unwrap_or_default();
    let row = |name: &str, entry: &dyn Fn(&Column) -> &'static str| {
        let padded = |column| format!(" {:1$}", entry(column), column.route.name.len().max("WRONG".len()));
        format!(
            "{name:name_width$}{}\n",
            columns.iter().map(padded).collect::<String>().trim_end()
        )
    };
    let mut table = row("", &|column| column.route.name);
    for case in cases {
        table += &row(&case.name, &|column| {
            column
                .verdicts
                .iter()
                .find(|verdict| verdict.case.name == case.name)
                .map_or("-", Verdict::mark)
        });
    }
    table + &totals(columns)
}

fn totals(columns: &[Column]) -> String {
    let verdicts: Vec<_> = columns.iter().flat_map(|column| &column.verdicts).collect();
    let types: BTreeSet<_> = verdicts.iter().map(|verdict| &verdict.case.type_name).collect();
    let count = |mark| verdicts.iter().filter(|verdict| verdict.mark() == mark).count();
    format!(
        "{} types, {} routes, {} cells: {} replaced (ok), {} collided and left intact (c), {} wrong. {} routes have \
         a fault of the whole run",
        types.len(),
        columns.len(),
        verdicts.len(),
        count("ok"),
        count("c"),
        count("WRONG"),
        columns.iter().filter(|column| !column.faults.is_empty()).count(),
    )
}
