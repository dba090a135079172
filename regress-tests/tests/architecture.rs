//! Modules depend one way, in the order in which `docs/architecture.md` lists them.

use std::path::Path;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn each_module_uses_only_those_above_it() {
    let manual = fs_err::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    for folder in ["shim", "bridge"] {
        let section = manual
            .split("\n## ")
            .find(|section| section.starts_with(folder))
            .unwrap();
        let cells = section
            .lines()
            .filter_map(|row| row.strip_prefix("| ")?.split('|').next());
        let order: Vec<_> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
        for entry in fs_err::read_dir(format!("{ROOT}/{folder}/src")).unwrap() {
            let path = entry.unwrap().path();
            let module = path.file_stem().unwrap().to_str().unwrap();
            if !["bin", "fuzzing", "lib"].contains(&module) {
                let place = order.iter().position(|listed| *listed == module);
                let below = &order[place.unwrap_or_else(|| panic!("the manual lacks {folder}'s `{module}`")) + 1..];
                let wrong: Vec<_> = used(&path)
                    .into_iter()
                    .filter(|name| below.contains(&name.as_str()))
                    .collect();
                assert!(
                    wrong.is_empty(),
                    "{folder}'s `{module}` uses {wrong:?}, which the manual lists below it"
                );
            }
        }
    }
}

#[test]
fn every_form_of_use_is_seen() {
    assert_eq!(
        after_crate("use crate::{a::{x, y}, b,\n c::z}; crate::d::f(e)"),
        ["a", "b", "c", "d"]
    );
}

fn used(path: &Path) -> Vec<String> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| used(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") => after_crate(&fs_err::read_to_string(path).unwrap()),
        Err(_) => Vec::new(),
    }
}

/// The first name of each path that starts with `crate::`.
fn after_crate(source: &str) -> Vec<String> {
    let name = |text: &str| {
        text.trim_start()
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let mut names = Vec::new();
    for rest in source.split("crate::").skip(1) {
        if !rest.starts_with('{') {
            names.push(name(rest));
            continue;
        }
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names
}
