//! Where the objects live: moto, PostgreSQL and a folder. Probes ask these, and never a state.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use fs_err as fs;
use regress_tests::{Moto, Postgres, Sandbox, tools};
use serde_json::{Value, json};

use crate::case::{CATALOG, Probe, plain_text};
use crate::plan::Cell;

/// A published provider.
#[derive(Clone, Copy)]
pub struct Provider {
    pub name: &'static str,
    pub version: &'static str,
    /// A second number for the same binary, which makes it a new release to both engines.
    pub next_version: &'static str,
}

/// The largest is last, since OpenTofu hashes all that it has whenever it gains one.
const PROVIDERS: [Provider; 3] = [
    Provider {
        name: "local",
        version: "2.9.0",
        next_version: "2.9.1",
    },
    Provider {
        name: "postgresql",
        version: "1.26.0",
        next_version: "1.26.1",
    },
    Provider {
        name: "aws",
        version: "6.46.0",
        next_version: "6.46.1",
    },
];

impl Provider {
    /// The providers of these Terraform types.
    pub fn of(types: &BTreeSet<String>) -> Vec<Self> {
        PROVIDERS
            .into_iter()
            .filter(|provider| types.iter().any(|name| provider.has(name)))
            .collect()
    }

    pub fn has(self, type_name: &str) -> bool {
        type_name.starts_with(self.name)
    }

    /// Puts the binary in a sandbox's provider cache as `version`, and returns its source address.
    pub fn put(self, sandbox: &Sandbox, version: &str) -> String {
        let source = format!("hashicorp/{}", self.name);
        sandbox.put_provider(&source, version, &tools::published(self.name, self.version));
        source
    }
}

/// The values of a case's objects, sorted. An object that is lost is missing, and one that is left behind is extra.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Objects(Vec<String>);

impl Objects {
    /// A value that is a list stands for an object with a part for each item.
    pub fn of(values: &[Value]) -> Self {
        let parts = values
            .iter()
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        Self::sorted(parts.map(plain_text).collect())
    }

    /// These objects beside those.
    pub fn and(&self, others: &Self) -> Self {
        Self::sorted([self.0.as_slice(), others.0.as_slice()].concat())
    }

    fn sorted(mut values: Vec<String>) -> Self {
        values.sort();
        Self(values)
    }
}

impl fmt::Display for Objects {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}]", self.0.join(", "))
    }
}

/// Each server starts when it is first needed.
pub struct Cloud {
    pub moto: LazyCell<Moto>,
    pub postgres: LazyCell<Postgres>,
    folder: PathBuf,
}

impl Cloud {
    /// An empty cloud whose files are in the sandbox's project.
    pub fn new(sandbox: &Sandbox) -> Self {
        let start_postgres = || {
            let postgres = Postgres::start();
            postgres.query(&CATALOG.sql);
            postgres
        };
        Self {
            moto: LazyCell::new(Moto::start),
            postgres: LazyCell::new(start_postgres),
            folder: sandbox.folder("project"),
        }
    }

    /// A provider's settings, in Terraform's names.
    pub fn settings(&self, provider: &str) -> Value {
        match provider {
            "aws" => self.moto.provider_block(),
            "postgresql" => self.postgres.provider_block(),
            _ => json!({}),
        }
    }

    /// What each cell's probe finds, in the order of the cells.
    pub fn probe(&self, cells: &[Cell]) -> Vec<Objects> {
        let probes = || cells.iter().map(|cell| &cell.case.probe);
        let mut moto_answers = self.ask_moto(probes()).into_iter();
        let answer = |probe: &Probe| match probe {
            Probe::Aws(_) => Objects::of(&[moto_answers.next().unwrap()]),
            Probe::Sql(query) => Objects::sorted(self.postgres.query(query)),
            Probe::Contents(folder) => self.describe_files(folder, |file| fs::read_to_string(file).unwrap()),
            Probe::Names(folder) => self.describe_files(folder, |file| file.file_name().unwrap().display().to_string()),
        };
        probes().map(answer).collect()
    }

    /// Answers the probes that are for moto all at once, since Python is slow to start.
    fn ask_moto<'a>(&self, probes: impl Iterator<Item = &'a Probe>) -> Vec<Value> {
        let question = |probe: &'a Probe| match probe {
            Probe::Aws(question) => Some(question.as_str()),
            _ => None,
        };
        let questions: Vec<_> = probes.filter_map(question).collect();
        if questions.is_empty() {
            Vec::new()
        } else {
            self.moto.ask(&questions)
        }
    }

    fn describe_files(&self, folder: &str, describe: impl Fn(&Path) -> String) -> Objects {
        let entries = fs::read_dir(self.folder.join(folder)).into_iter().flatten();
        Objects::sorted(entries.map(|entry| describe(&entry.unwrap().path())).collect())
    }
}
