//! A program as Pulumi YAML.

use super::declarations::{Declaration, DependsOn, Expression, Member, Options, Program, spell_ignored};
use crate::pulumi::{Property, PropertyPath, Segment};

/// The variable that holds the empty string. With it in the middle, a key is not taken for one of YAML's functions.
const NOTHING: &str = "nothing";
/// YAML allows no longer key without a `?` in front.
const MAX_KEY: usize = 1000;

/// One of the keys at the top of a program, with the lines below it. Each of those starts with two spaces or is empty.
pub(crate) struct Section {
    pub(crate) name: &'static str,
    pub(crate) lines: String,
}

/// A YAML value, whose keys and scalars are written already.
enum Node {
    Scalar(String),
    /// A literal block, with its header.
    Lines(&'static str, String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

#[derive(Default)]
struct Writer {
    needs_nothing: bool,
}

pub(crate) fn write(program: &Program) -> String {
    let sections = sections(program, false).into_iter();
    let texts: Vec<_> = sections
        .map(|Section { name, lines }| format!("{name}:\n{lines}"))
        .collect();
    if texts.is_empty() {
        "resources: {}\n".to_owned()
    } else {
        texts.join("\n")
    }
}

/// The sections that have anything in them, for a program that may already have the variable that holds nothing.
pub(crate) fn sections(program: &Program, has_nothing: bool) -> Vec<Section> {
    let mut writer = Writer::default();
    let mut config = String::new();
    for secret in &program.secrets {
        let declared = map([("type", plain(type_of(&secret.value))), ("secret", plain("true"))]);
        config += &entry(&secret.name, declared);
    }
    let (mut resources, mut module) = (String::new(), "");
    for declaration in &program.resources {
        resources += if resources.is_empty() { "" } else { "\n" };
        if declaration.module != module {
            module = &declaration.module;
            resources += &format!("  # {}\n\n", module.replace(|letter: char| !is_printable(letter), " "));
        }
        resources += &entry(&declaration.name, writer.resource(declaration));
    }
    let output = |Member { key, value }: &Member| entry(&writer.key(key), writer.node(value));
    let outputs = program.outputs.iter().map(output).collect();
    let mut variables = String::new();
    for call in &program.calls {
        let provider = call
            .provider
            .as_deref()
            .map(whole)
            .map(|provider| ("provider", provider));
        let arguments = writer.object(&call.arguments);
        let invoke = map([
            ("function", string(&call.token)),
            ("arguments", arguments),
            ("options", map(provider)),
        ]);
        variables += &entry(&call.name, map([("fn::invoke", invoke)]));
    }
    for group in &program.groups {
        variables += &entry(
            &group.name,
            Node::List(group.resources.iter().map(|name| whole(name)).collect()),
        );
    }
    if writer.needs_nothing && !has_nothing {
        variables += &entry(NOTHING, string(""));
    }
    let all = [
        ("config", config),
        ("variables", variables),
        ("resources", resources),
        ("outputs", outputs),
    ];
    all.into_iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(name, lines)| Section { name, lines })
        .collect()
}

fn type_of(value: &Property) -> &'static str {
    match value {
        Property::Bool(_) => "boolean",
        Property::Number(number) if number.fract() == 0.0 && number.abs() < 2e9 => "integer",
        Property::Number(_) => "number",
        Property::String(_) => "string",
        _ => "object",
    }
}

impl Writer {
    fn resource(&mut self, declaration: &Declaration) -> Node {
        map([
            ("type", string(&declaration.token)),
            ("name", string(&declaration.logical_name)),
            ("properties", self.object(&declaration.inputs)),
            ("options", self.options(&declaration.options)),
        ])
    }

    fn options(&mut self, options: &Options) -> Node {
        let list = |items: Vec<Node>| (!items.is_empty()).then_some(Node::List(items));
        let resources = |names: &[String]| list(names.iter().map(|name| whole(name)).collect());
        let flag = |is_set: bool| is_set.then(|| plain("true"));
        let depends_on = match &options.depends_on {
            DependsOn::Resources(names) => resources(names),
            DependsOn::Group(name) => Some(whole(name)),
        };
        let all = [
            ("provider", options.provider.as_deref().map(whole)),
            ("dependsOn", depends_on),
            ("protect", flag(options.protect)),
            ("retainOnDelete", flag(options.retain_on_delete)),
            ("deleteBeforeReplace", flag(options.delete_before_replace)),
            (
                "ignoreChanges",
                list(
                    options
                        .ignore_changes
                        .iter()
                        .map(|it| string(&spell_ignored(it)))
                        .collect(),
                ),
            ),
            ("replaceWith", resources(&options.replace_with)),
            (
                "replacementTrigger",
                options.replacement_trigger.as_ref().map(|trigger| self.node(trigger)),
            ),
        ];
        map(all.into_iter().filter_map(|(key, option)| Some((key, option?))))
    }

    fn node(&mut self, expression: &Expression) -> Node {
        let mut call = |function: &str, argument| Node::Map(vec![(function.to_owned(), self.node(argument))]);
        match expression {
            Expression::Null => plain("null"),
            Expression::Bool(flag) => plain(&flag.to_string()),
            Expression::Number(number) => plain(&number.to_string()),
            Expression::String(text) => string(text),
            Expression::Reference { name, path, .. } => scalar(&reference(name, path)),
            Expression::Template(parts) if parts.iter().any(|part| matches!(part, Expression::Json(_))) => call(
                "fn::join",
                &Expression::List(vec![Expression::String(String::new()), Expression::List(parts.clone())]),
            ),
            Expression::Template(parts) => scalar(&interpolated(parts)),
            Expression::Secret(held) => call("fn::secret", held),
            Expression::Json(document) => call("fn::toJSON", document),
            Expression::Base64(text) => call("fn::toBase64", text),
            Expression::List(items) => Node::List(items.iter().map(|item| self.node(item)).collect()),
            Expression::Object(members) => self.object(members),
        }
    }

    fn object(&mut self, members: &[Member]) -> Node {
        Node::Map(
            members
                .iter()
                .map(|member| (self.key(&member.key), self.node(&member.value)))
                .collect(),
        )
    }

    fn key(&mut self, key: &str) -> String {
        let mut text = escaped(key);
        // The host looks for this anywhere in a key, in any letter case.
        while let Some(start) = text.to_ascii_lowercase().find("fn::") {
            text.insert_str(start + 1, &format!("${{{NOTHING}}}"));
            self.needs_nothing = true;
        }
        if is_plain(&text) && !text.starts_with('$') {
            text
        } else {
            quoted(&text)
        }
    }
}

/// The text of a template, whose parts are strings, references or further templates.
fn interpolated(parts: &[Expression]) -> String {
    let part = |part: &Expression| match part {
        Expression::String(text) => escaped(text),
        Expression::Reference { name, path, .. } => reference(name, path),
        Expression::Template(within) => interpolated(within),
        _ => String::new(),
    };
    parts.iter().map(part).collect()
}

fn reference(name: &str, path: &PropertyPath) -> String {
    format!("${{{}}}", PropertyPath([&[Segment::from(name)], &path.0[..]].concat()))
}

fn whole(name: &str) -> Node {
    scalar(&reference(name, &PropertyPath::default()))
}

/// An object of ours, without its empty members.
fn map<'a>(members: impl IntoIterator<Item = (&'a str, Node)>) -> Node {
    let filled = members
        .into_iter()
        .filter(|(_, node)| !matches!(node, Node::Map(members) if members.is_empty()));
    Node::Map(filled.map(|(key, node)| (key.to_owned(), node)).collect())
}

fn plain(text: &str) -> Node {
    Node::Scalar(text.to_owned())
}

fn string(text: &str) -> Node {
    scalar(&escaped(text))
}

/// Text in which Pulumi finds no `${reference}`.
fn escaped(text: &str) -> String {
    text.replace('$', "$$")
}

/// The most readable form that YAML reads back as this string.
fn scalar(text: &str) -> Node {
    let body = text.strip_suffix('\n').unwrap_or(text);
    let is_block = text.contains('\n')
        && text.starts_with(|letter: char| letter.is_ascii_graphic())
        && !body.ends_with(char::is_whitespace)
        && body
            .split('\n')
            .all(|line| line.chars().all(is_printable) && !line.ends_with(' '));
    if is_block {
        Node::Lines(if text.ends_with('\n') { "|" } else { "|-" }, body.to_owned())
    } else if is_plain(text) {
        plain(text)
    } else {
        Node::Scalar(quoted(text))
    }
}

fn is_plain(text: &str) -> bool {
    let keywords = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '$')
        && text
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "_-./:@${}[]*".contains(letter))
        && !text.ends_with(':')
        && !keywords.contains(&text.to_lowercase().as_str())
}

fn is_printable(letter: char) -> bool {
    !letter.is_control() && !matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) && text.chars().all(is_printable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(letter.escape_default()),
            _ if is_printable(letter) => quoted.push(letter),
            _ => quoted.push_str(&format!("\\u{:04x}", u32::from(letter))),
        }
    }
    quoted + "\""
}

/// The lines of one member of a section.
fn entry(key: &str, node: Node) -> String {
    let mut text = String::new();
    print(&Node::Map(vec![(key.to_owned(), node)]), 1, &mut text);
    format!("{}\n", text.trim_start_matches('\n'))
}

/// Writes what follows a key's colon or an item's dash.
fn print(node: &Node, depth: usize, out: &mut String) {
    let (line, follows_dash) = (format!("\n{}", "  ".repeat(depth)), out.ends_with('-'));
    match node {
        Node::Scalar(text) => *out += &format!(" {text}"),
        Node::Lines(header, text) => {
            *out += &format!(" {header}");
            text.split('\n').for_each(|own| {
                *out += &if own.is_empty() {
                    "\n".to_owned()
                } else {
                    format!("{line}{own}")
                }
            });
        }
        Node::List(items) if items.is_empty() => *out += " []",
        Node::Map(members) if members.is_empty() => *out += " {}",
        Node::List(items) => {
            for item in items {
                *out += &format!("{line}-");
                print(item, depth + 1, out);
            }
        }
        Node::Map(members) => {
            for (position, (key, member)) in members.iter().enumerate() {
                *out += if follows_dash && position == 0 { " " } else { &line };
                *out += &if key.len() > MAX_KEY {
                    format!("? {key}{line}:")
                } else {
                    format!("{key}:")
                };
                print(member, depth + 1, out);
            }
        }
    }
}
