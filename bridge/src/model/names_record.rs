//! A package's recorded names and shapes, by which a provider's upgrade is kept from changing an SDK unseen.
//!
//! The file has a line for each type, and indented below it one for each attribute. Lines that start with `#` are not read.

use std::collections::{BTreeMap, BTreeSet};

use crate::{error::Result, pulumi::Token, shape::Shape, spec::Category, text::nearest};

const HEADING: &str = "# Causeway names, format 1";
const ALIAS: &str = "alias=";
const MAX_DEPTH: usize = 256;

/// By Terraform name; at the top, by a type's table in the manifest.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct NamesRecord(BTreeMap<String, Entry>);

#[derive(Debug, Default, PartialEq)]
struct Entry {
    /// A token or a property's name.
    name: String,
    /// A property's type, as programs see it.
    shape: String,
    /// What else programs and stacks rely on: `required`, `output`, `secret`, `alias=TOKEN` and `share_types`.
    marks: BTreeSet<String>,
    members: NamesRecord,
}

/// How a package differs from its record.
#[derive(Default)]
pub(crate) struct NameChanges {
    /// What would break a program, each with the manifest's lines that undo it, if any can.
    pub(crate) breaking: Vec<String>,
    /// How many types, attributes and aliases are new.
    pub(crate) added: usize,
    /// The resources' tokens that are neither in use nor aliases any more, though their types are there.
    pub(crate) lost_tokens: Vec<String>,
}

impl NamesRecord {
    /// Begins with the provider's settings.
    pub(crate) fn new(config: &Shape, shares_types: bool) -> NamesRecord {
        let marks = shares_types.then(|| "share_types".to_owned()).into_iter().collect();
        NamesRecord(
            [(
                "config".to_owned(),
                Entry {
                    marks,
                    members: NamesRecord::of(config),
                    ..Entry::default()
                },
            )]
            .into(),
        )
    }

    pub(crate) fn add(&mut self, category: Category, type_name: &str, token: &str, aliases: &[String], shape: &Shape) {
        let marks = aliases.iter().map(|alias| format!("{ALIAS}{alias}")).collect();
        let entry = Entry {
            name: token.to_owned(),
            shape: String::new(),
            marks,
            members: NamesRecord::of(shape),
        };
        self.0.insert(format!("{}.{type_name}", category.key()), entry);
    }

    fn of(shape: &Shape) -> NamesRecord {
        let word = |name: &str| name.replace(|c: char| c.is_whitespace() || c == '#', "_");
        let entries = shape.innermost().fields().iter().map(|field| {
            let (name, mut shape) = (word(&field.property), spell(&field.shape));
            if field.is_integer() {
                shape = shape.replace("number", "integer");
            }
            let marks = [
                ("required", field.usage.required),
                ("output", !field.is_input()),
                ("secret", field.is_secret()),
            ];
            let marks = marks
                .into_iter()
                .filter(|(_, holds)| *holds)
                .map(|(mark, _)| mark.to_owned())
                .collect();
            (
                word(&field.name),
                Entry {
                    name,
                    shape,
                    marks,
                    members: NamesRecord::of(&field.shape),
                },
            )
        });
        NamesRecord(entries.collect())
    }

    pub(crate) fn to_text(&self) -> String {
        fn write(names: &NamesRecord, depth: usize, text: &mut String) {
            for (
                key,
                Entry {
                    name,
                    shape,
                    marks,
                    members,
                },
            ) in &names.0
            {
                let words = [key, name, shape]
                    .into_iter()
                    .chain(marks)
                    .filter(|word| !word.is_empty());
                *text += &format!("{}{}\n", "  ".repeat(depth), Vec::from_iter(words.cloned()).join(" "));
                write(members, depth + 1, text);
            }
        }
        let mut text = format!("{HEADING}\n# The plugin's command `names record` writes this file.\n");
        write(self, 0, &mut text);
        text
    }

    pub(crate) fn from_text(text: &str) -> Result<NamesRecord, String> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end).zip(1..);
        let mut lines = lines.filter(|(line, _)| !line.is_empty());
        if lines.next().is_none_or(|(first, _)| first != HEADING) {
            return Err(format!("it does not begin with `{HEADING}`"));
        }
        let (mut all, mut owners) = (NamesRecord::default(), Vec::new());
        for (line, number) in lines.filter(|(line, _)| !line.trim_start().starts_with('#')) {
            let indent = line.len() - line.trim_start_matches(' ').len();
            let words: Vec<_> = line.split_whitespace().collect();
            let is_placed = indent % 2 == 0 && indent / 2 <= owners.len().min(MAX_DEPTH);
            let (key, name, shape, marks) = match words[..] {
                ["config", ref marks @ ..] if indent == 0 => ("config", "", "", marks),
                [key, token, ref marks @ ..] if indent == 0 && token.contains(':') => (key, token, "", marks),
                [key, name, shape, ref marks @ ..] if indent > 0 && is_placed => (key, name, shape, marks),
                _ => return Err(format!("line {number} is damaged")),
            };
            owners.truncate(indent / 2);
            let siblings = owners.iter().fold(&mut all, |names, owner: &&str| {
                &mut names.0.entry((*owner).to_owned()).or_default().members
            });
            let marks = marks.iter().map(|mark| (*mark).to_owned()).collect();
            let entry = Entry {
                name: name.into(),
                shape: shape.into(),
                marks,
                members: NamesRecord::default(),
            };
            siblings.0.insert(key.into(), entry);
            owners.push(key);
        }
        Ok(all)
    }

    /// How these names differ from the `recorded` ones.
    pub(crate) fn since(&self, recorded: &NamesRecord) -> NameChanges {
        let mut changes = NameChanges::default();
        changes.compare(recorded, self, &mut Vec::new());
        changes
    }
}

impl NameChanges {
    fn compare<'a>(&mut self, old: &'a NamesRecord, new: &NamesRecord, path: &mut Vec<&'a str>) {
        let added: Vec<_> = new
            .0
            .keys()
            .filter(|key| !old.0.contains_key(*key))
            .map(String::as_str)
            .collect();
        self.added += added.len();
        for (key, was) in &old.0 {
            path.push(key);
            let place = path.join(".");
            match new.0.get(key) {
                None => {
                    let successor = nearest(key, added.iter().copied());
                    let successor = successor
                        .map(|successor| format!(", and `{successor}` is new"))
                        .unwrap_or_default();
                    self.breaking
                        .push(format!("{place} was `{}`. It is gone{successor}.", was.summary()));
                }
                Some(is) => {
                    if (&was.name, &was.shape) != (&is.name, &is.shape) {
                        let remedy = match keep(was, is) {
                            Some(lines) => format!("To keep it, put this in the manifest:\n\n{}\n{lines}", table(path)),
                            None => "No manifest can undo that.".to_owned(),
                        };
                        let (was, is) = (was.summary(), is.summary());
                        self.breaking
                            .push(format!("{place} was `{was}`, and is now `{is}`. {remedy}"));
                    }
                    self.compare_marks(was, is, path);
                    self.compare(&was.members, &is.members, path);
                }
            }
            path.pop();
        }
    }

    fn compare_marks(&mut self, was: &Entry, is: &Entry, path: &[&str]) {
        let place = path.join(".");
        for mark in was.marks.symmetric_difference(&is.marks) {
            match (mark.starts_with(ALIAS), is.marks.contains(mark)) {
                (true, is_new) => self.added += usize::from(is_new),
                (false, true) => self.breaking.push(format!("{place} is now `{mark}`.")),
                (false, false) => self.breaking.push(format!("{place} is no longer `{mark}`.")),
            }
        }
        let is_resource = [Category::Resource, Category::Action]
            .iter()
            .any(|it| place.starts_with(it.key()));
        if path.len() == 1 && is_resource {
            let old = was
                .marks
                .iter()
                .filter_map(|mark| mark.strip_prefix(ALIAS))
                .chain([was.name.as_str()]);
            for token in old.filter(|token| *token != is.name && !is.marks.contains(&format!("{ALIAS}{token}"))) {
                self.lost_tokens.push(format!(
                    "Objects stored as {token} would be replaced. Keep that token, or add it to the `aliases` of {place}."
                ));
            }
        }
    }
}

impl Entry {
    fn summary(&self) -> String {
        if self.shape.is_empty() {
            self.name.clone()
        } else {
            format!("{}: {}", self.name, self.shape)
        }
    }
}

/// The keys that give an entry its old form back.
fn keep(was: &Entry, is: &Entry) -> Option<String> {
    if was.shape.is_empty() {
        let Token { package, module, name } = Token::parse(&was.name)?;
        Token::parse(&is.name).filter(|now| now.package == package)?;
        return Some(format!("name = {name:?}\nmodule = {module:?}\n"));
    }
    let forms = [
        (Some(is.shape.clone()), ""),
        (is.shape.strip_suffix("[]").map(String::from), "flatten = true\n"),
        // Only a block can be flattened unasked.
        (
            (is.shape == "object").then(|| "object[]".to_owned()),
            "flatten = false\n",
        ),
    ];
    let forms = forms.into_iter().filter_map(|(shape, flatten)| Some((shape?, flatten)));
    let mut forms = forms.flat_map(|(shape, flatten)| {
        [
            (shape.clone(), flatten, ""),
            (shape.replace("number", "string"), flatten, "exact = true\n"),
            (shape.replace("number", "integer"), flatten, "integer = true\n"),
            (shape.replace("integer", "number"), flatten, "integer = false\n"),
        ]
    });
    let (_, flatten, numbers) = forms.find(|(shape, ..)| *shape == was.shape)?;
    Some(format!("name = {:?}\n{flatten}{numbers}", was.name))
}

/// The heading of the manifest's table for `path`.
fn table(path: &[&str]) -> String {
    match path {
        ["config", attribute @ ..] => format!("[config.{:?}]", attribute.join(".")),
        [owner, attribute @ ..] if !attribute.is_empty() => format!("[{owner}.attributes.{:?}]", attribute.join(".")),
        _ => format!("[{}]", path.concat()),
    }
}

fn spell(shape: &Shape) -> String {
    match shape {
        Shape::String | Shape::Exact => "string".into(),
        Shape::Number => "number".into(),
        Shape::Bool => "boolean".into(),
        Shape::Dynamic | Shape::Cut => "any".into(),
        Shape::Tuple(_) => "any[]".into(),
        Shape::Object(_) => "object".into(),
        Shape::One(element) => spell(element),
        Shape::List(element) | Shape::Set(element) => format!("{}[]", spell(element)),
        Shape::Map(element) => format!("map<{}>", spell(element)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::shape;

    /// Repositories hold such files. Never change it.
    const FORMAT_1: &str = "# Causeway names, format 1
# The plugin's command `names record` writes this file.
config
  region region string
resources.x_wall x:net/wall:Wall alias=x:index/old:Old
  port port string required secret
  rule rules object[]
    tag tags map<string>
";

    #[test]
    fn a_stored_record_opens_however_it_was_saved() {
        let names = NamesRecord::from_text(FORMAT_1).unwrap();
        assert_eq!(names.to_text(), FORMAT_1);
        assert_eq!(
            names.0["resources.x_wall"].members.0["rule"].members.0["tag"].shape,
            "map<string>"
        );
        assert_eq!(
            NamesRecord::from_text(&format!("\u{feff}{}", FORMAT_1.replace('\n', " \r\n\r\n"))).unwrap(),
            names
        );
        for (from, to, error) in [
            ("    tag", "      tag", "line 8"),
            ("  port", "<<<<<<<", "line 6"),
            ("1", "2", "begin"),
        ] {
            assert!(
                NamesRecord::from_text(&FORMAT_1.replace(from, to))
                    .unwrap_err()
                    .contains(error),
                "{to}"
            );
        }
    }

    #[test]
    fn a_record_has_each_name_with_its_type_and_marks() {
        let mut names = NamesRecord::new(&shape(r#"{"config": "bool"}"#), true);
        let wall = shape(
            r#"{"a#b computed": "dynamic", "key required sensitive": "string", "rule set": {"limit": ["map", "number"]}}"#,
        );
        names.add(Category::Resource, "x_wall", "x:a:B", &["x:a:Old".into()], &wall);
        let text = names.to_text();
        let expected = [
            "config share_types",
            "  config config boolean",
            "resources.x_wall x:a:B alias=x:a:Old",
            "  a_b a_b any output",
            "  key key string required secret",
            "  rule rules object[]",
            "    limit limit map<number>",
        ];
        assert_eq!(text.lines().skip(2).collect::<Vec<_>>(), expected);
        assert_eq!(NamesRecord::from_text(&text).unwrap(), names);
    }

    #[test]
    fn new_names_are_counted_and_a_resources_token_is_not_to_be_lost() {
        for (from, to, added, lost) in [
            ("config\n", "config\n  zone zone string\n", 1, ""),
            (":Old", ":Old alias=x:a:B", 1, ""),
            (" alias=x:index/old:Old", "", 0, "x:index/old:Old"),
            ("x:net/wall:Wall", "x:a:B", 0, "x:net/wall:Wall"),
            ("x:net/wall:Wall", "x:a:B alias=x:net/wall:Wall", 1, ""),
            // An attribute's name is no token.
            ("port port", "port gate", 0, ""),
        ] {
            let [old, new] = [FORMAT_1, &FORMAT_1.replace(from, to)].map(|text| NamesRecord::from_text(text).unwrap());
            let changes = new.since(&old);
            assert_eq!(changes.added, added, "{to}");
            let said = changes.lost_tokens.concat();
            assert!(
                said.contains(lost) && said.is_empty() == lost.is_empty(),
                "{to}: {said}"
            );
        }
    }

    #[test]
    fn a_change_comes_with_the_lines_that_undo_it() {
        for (from, to, expected) in [
            (
                "net/wall:Wall",
                "index/wallV2:WallV2",
                "[resources.x_wall]\nname = \"Wall\"\nmodule = \"net\"\n",
            ),
            (
                "rules object[]",
                "rule object",
                ".attributes.\"rule\"]\nname = \"rules\"\nflatten = false\n",
            ),
            (
                "port string",
                "ports number[]",
                "name = \"port\"\nflatten = true\nexact = true\n",
            ),
            (
                "region string",
                "region_ string",
                "[config.\"region\"]\nname = \"region\"\n",
            ),
            (
                "map<string>",
                "any",
                "x_wall.rule.tag was `tags: map<string>`, and is now `tags: any`. No manifest can undo that.",
            ),
            (" secret", "", "resources.x_wall.port is no longer `secret`."),
            (
                "port port",
                "port_id portId",
                "was `port: string`. It is gone, and `port_id` is new.",
            ),
        ] {
            let [old, new] = [FORMAT_1, &FORMAT_1.replace(from, to)].map(|text| NamesRecord::from_text(text).unwrap());
            let breaking = new.since(&old).breaking;
            assert!(breaking.len() == 1 && breaking[0].ends_with(expected), "{breaking:?}");
        }
    }
}
