//! What a program's variables are called in PCL.

use std::collections::{HashMap, HashSet};

use crate::migrate::program::Program;

/// Keywords of HCL and of the five languages, and what generated code imports or declares. A generator renames only
/// some of these.
const RESERVED: &str = "\
    abstract and any append args arguments as assert async await base base64 bool boolean break byte cap case catch \
    cfg chan char checked class clear close com comparable complex config const continue copy ctx debugger decimal \
    def default defer del delegate delete do double elif else enum err error eval event except explicit export \
    exports extends extern fallthrough false final finally fixed float float64 fmt for foreach from func function \
    global go goto if imag implements implicit import in instanceof int interface internal invoke iota is java json \
    lambda len let lock long main make map max min module namespace native new nil nonlocal not notImplemented null \
    object operator or out override package panic params pass print println private protected public pulumi raise \
    range readonly real recover ref require resolvedOutputs return rune sbyte sealed secret select short sizeof \
    stackalloc static str strictfp string struct super switch synchronized this throw throws toBase64 transient true \
    try type typeof uint ulong unchecked undefined unsafe unsecret ushort using values var virtual void volatile while with \
    yield";

pub(super) struct Names {
    taken: HashSet<String>,
    renamed: HashMap<String, String>,
}

impl Names {
    pub(super) fn new(program: &Program) -> Names {
        let calls = program.calls.iter().map(|call| &call.token);
        let tokens = calls.chain(program.resources.iter().map(|resource| &resource.token));
        // Programs import a package by its name, and in Go each of its modules too.
        let imports = tokens.flat_map(|token| token.split([':', '/']).take(2));
        let packages = program.packages.iter().map(|sdk| sdk.spec.name());
        let reserved: HashSet<_> = RESERVED.split(' ').chain(imports).chain(packages).collect();

        let declared: Vec<_> = (program.secrets.iter().map(|secret| &secret.name))
            .chain(program.calls.iter().map(|call| &call.name))
            .chain(program.groups.iter().map(|group| &group.name))
            .chain(program.resources.iter().map(|resource| &resource.name))
            .collect();
        let all = declared
            .iter()
            .map(|name| name.as_str())
            .chain(reserved.iter().copied());
        let mut names = Names {
            taken: all.map(String::from).collect(),
            renamed: HashMap::new(),
        };
        for name in declared.into_iter().filter(|name| reserved.contains(name.as_str())) {
            let free = names.like(name);
            names.renamed.insert(name.clone(), free);
        }
        names
    }

    pub(super) fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.renamed.get(name).map_or(name, String::as_str)
    }

    /// Takes `name` if it is free, and otherwise the first free one that adds a number to it.
    pub(super) fn like(&mut self, name: &str) -> String {
        let (mut free, mut number) = (name.to_owned(), 1);
        while !self.taken.insert(free.clone()) {
            number += 1;
            free = format!("{name}{number}");
        }
        free
    }
}

/// Whether this is an identifier in every language, unless it is a keyword.
pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
