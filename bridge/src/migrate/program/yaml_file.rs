//! A YAML program that a project has already, and adding to it. All that the user wrote stays as it is.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::{
    declarations::Program,
    yaml::{Section, sections},
};

pub(crate) struct YamlFile {
    text: String,
    parsed: Json,
}

impl YamlFile {
    pub(crate) fn read(text: String) -> Option<YamlFile> {
        Some(YamlFile {
            parsed: parse(&text)?,
            text,
        })
    }

    /// By the name in its URN, the key of each resource.
    pub(crate) fn declared(&self) -> HashMap<String, String> {
        let resources = self.parsed["resources"].as_object().into_iter().flatten();
        resources
            .map(|(key, it)| (it["name"].as_str().unwrap_or(key).replace("$$", "$"), key.clone()))
            .collect()
    }

    pub(crate) fn keys(&self, section: &str) -> Vec<String> {
        self.parsed[section]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.clone())
            .collect()
    }

    /// The text with `program` in it too, unless the file is laid out in a way that cannot be added to.
    pub(crate) fn with(&self, program: &Program) -> Option<String> {
        let (mark, plain) = self
            .text
            .split_at(self.text.len() - self.text.trim_start_matches('\u{feff}').len());
        let mut lines: Vec<String> = plain.lines().map(String::from).collect();
        let mut expected = if self.parsed.is_null() {
            Json::Object(Default::default())
        } else {
            self.parsed.clone()
        };
        for section in sections(program, !self.parsed["variables"]["nothing"].is_null()) {
            let added = parse(&section.lines)?;
            let members = expected.as_object_mut()?.entry(section.name).or_insert(Json::Null);
            if added.as_object()?.keys().any(|key| members.get(key).is_some()) {
                return None;
            }
            let known = members.as_object().into_iter().flatten();
            let all = known
                .chain(added.as_object()?)
                .map(|(key, member)| (key.clone(), member.clone()));
            *members = Json::Object(all.collect());
            add_section(&mut lines, &section);
        }
        // JSON has no comment to lose, and no end of a section to add to.
        if serde_json::from_str::<Json>(plain).is_ok() {
            return Some(format!("{expected:#}\n"));
        }
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let text = format!("{mark}{}{line_end}", lines.join(line_end));
        (parse(&text)? == expected).then_some(text)
    }
}

fn parse(text: &str) -> Option<Json> {
    serde_saphyr::from_str(text.trim_start_matches('\u{feff}')).ok()
}

/// Puts the section's lines after the last one under its name, indented as those are.
fn add_section(lines: &mut Vec<String>, section: &Section) {
    let head = format!("{}:", section.name);
    let start = lines
        .iter()
        .position(|line| line.starts_with(&head))
        .unwrap_or_else(|| {
            lines.extend([String::new(), head.clone()]);
            lines.len() - 1
        });
    if lines[start][head.len()..].trim() == "{}" {
        lines[start] = head;
    }
    let is_next_key = |line: &&String| line.starts_with(|letter: char| !letter.is_whitespace() && letter != '#');
    let body: Vec<_> = lines[start + 1..]
        .iter()
        .take_while(|line| !is_next_key(line))
        .collect();
    let is_content = |line: &&String| !line.trim().is_empty() && !line.starts_with('#');
    let first = body
        .iter()
        .find(|line| is_content(line) && !line.trim().starts_with('#'));
    let indent = first.map_or(2, |line| line.len() - line.trim_start().len());
    let end = body.iter().rposition(is_content).map_or(0, |last| last + 1);

    let indented = |line: &str| {
        line.strip_prefix("  ")
            .map_or(String::new(), |rest| " ".repeat(indent) + rest)
    };
    let gap = (end > 0 && section.name == "resources").then(String::new);
    let at = start + 1 + end;
    lines.splice(at..at, gap.into_iter().chain(section.lines.lines().map(indented)));
}
