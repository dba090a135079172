//! The syntax of the CLI config: HCL 1, or its JSON form. The HCL crates read only HCL 2, which has no quoted keys.
//!
//! The file holds tokens, so an error gives a line's number and never its text.

/// Deeper than any setting goes.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Text(String),
    /// A number, `true`, `false` or `null`.
    Word(String),
    List(Vec<Node>),
    Body(Vec<Item>),
}

/// `key = value`. A block `key "label" { .. }` is read as `key = { label = { .. } }`, as JSON spells it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Item {
    pub(super) line: usize,
    pub(super) key: String,
    pub(super) value: Node,
}

pub(super) fn parse(text: &str) -> Result<Vec<Item>, String> {
    let mut reader = Reader { rest: text, line: 1 };
    reader
        .file()
        .map_err(|reason| format!("line {}: {reason}", reader.line))
}

struct Reader<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Reader<'a> {
    fn file(&mut self) -> Result<Vec<Item>, String> {
        let is_json = self.eat("{")?;
        let items = self.body(is_json, 0)?;
        self.skip()?;
        if self.rest.is_empty() {
            Ok(items)
        } else {
            Err("text follows the last `}`; remove it".into())
        }
    }

    fn body(&mut self, braced: bool, depth: usize) -> Result<Vec<Item>, String> {
        let (mut items, opened) = (Vec::new(), self.line);
        loop {
            self.skip()?;
            match (braced, self.rest.is_empty()) {
                (false, true) => return Ok(items),
                (true, true) => return Err(format!("the `{{` of line {opened} is never closed; add a `}}`")),
                (true, false) if self.eat("}")? => return Ok(items),
                _ => items.push(self.item(depth)?),
            }
            self.eat(",")?;
        }
    }

    fn item(&mut self, depth: usize) -> Result<Item, String> {
        let line = self.line;
        let key = if self.rest.starts_with('"') {
            self.string()?
        } else {
            self.word().to_owned()
        };
        if key.is_empty() || depth > MAX_DEPTH {
            return Err("expected `NAME = VALUE` or `NAME { ... }`; check the quotes and brackets".into());
        }
        let value = if self.eat("=")? || self.eat(":")? || self.rest.starts_with('{') {
            self.value(depth)?
        } else {
            match self.item(depth + 1)? {
                labelled @ Item {
                    value: Node::Body(_), ..
                } => Node::Body(vec![labelled]),
                _ => {
                    return Err(format!(
                        "the name on line {line} has no value; add `= VALUE`, or remove it"
                    ));
                }
            }
        };
        Ok(Item { line, key, value })
    }

    fn value(&mut self, depth: usize) -> Result<Node, String> {
        if depth > MAX_DEPTH {
            Err(format!(
                "values are nested more than {MAX_DEPTH} deep; check the brackets"
            ))
        } else if self.eat("{")? {
            self.body(true, depth + 1).map(Node::Body)
        } else if self.eat("[")? {
            let mut elements = Vec::new();
            while !self.eat("]")? {
                elements.push(self.value(depth + 1)?);
                if !self.eat(",")? && !self.rest.starts_with(']') {
                    return Err("expected `,` or `]` in a list".into());
                }
            }
            Ok(Node::List(elements))
        } else if self.eat("<<")? {
            self.heredoc().map(Node::Text)
        } else if self.rest.starts_with('"') {
            self.string().map(Node::Text)
        } else {
            match self.word() {
                word if ["true", "false", "null"].contains(&word) || word.parse::<f64>().is_ok() => {
                    Ok(Node::Word(word.into()))
                }
                _ => Err("expected a value; put text in straight double quotes".into()),
            }
        }
    }

    fn string(&mut self) -> Result<String, String> {
        let mut escaped = false;
        let is_end = |&(_, c): &(usize, char)| {
            let is_end = c == '\n' || (c == '"' && !escaped);
            escaped = c == '\\' && !escaped;
            is_end
        };
        let Some((end, '"')) = self.rest.char_indices().skip(1).find(is_end) else {
            return Err("a string is not closed; add its `\"`".into());
        };
        serde_json::from_str(self.take(end + 1))
            .map_err(|_| "a string holds a tab or an unknown escape; in a path, write `/` or `\\\\` for `\\`".into())
    }

    /// Every setting is a single line, so the space around the text is dropped.
    fn heredoc(&mut self) -> Result<String, String> {
        let marker = self.word().trim_start_matches('-');
        let mut lines = Vec::new();
        while !self.rest.is_empty() && !marker.is_empty() {
            match self.take_line().trim() {
                line if line == marker => return Ok(lines.join("\n").trim().into()),
                line => lines.push(line),
            }
        }
        Err("the text after `<<` is never closed; end it with its marker on a line of its own".into())
    }

    fn word(&mut self) -> &'a str {
        self.take(
            self.rest
                .find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c))
                .unwrap_or(self.rest.len()),
        )
    }

    /// Passes space and comments, and then `token` if that comes next.
    fn eat(&mut self, token: &str) -> Result<bool, String> {
        self.skip()?;
        let found = self.rest.starts_with(token);
        self.take(if found { token.len() } else { 0 });
        Ok(found)
    }

    fn skip(&mut self) -> Result<(), String> {
        loop {
            // Files that were joined have byte order marks in the middle.
            let rest = self
                .rest
                .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.take(self.rest.len() - rest.len());
            if rest.starts_with('#') || rest.starts_with("//") {
                self.take_line();
            } else if let Some(comment) = rest.strip_prefix("/*") {
                self.take(comment.find("*/").ok_or("a comment is never closed; add its `*/`")? + "/**/".len());
            } else {
                return Ok(());
            }
        }
    }

    fn take_line(&mut self) -> &'a str {
        self.take(self.rest.find(['\n', '\r']).map_or(self.rest.len(), |end| end + 1))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }
}
