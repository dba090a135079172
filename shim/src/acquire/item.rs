//! Reading an item of the CLI config as the kind of setting that it must be. No error quotes a value.

use super::hcl::{Item, Node};

impl Item {
    pub(super) fn fault(&self, reason: &str) -> String {
        format!(
            "line {}: `{:.100}` {reason}",
            self.line,
            self.key.escape_debug().to_string()
        )
    }

    /// JSON writes a repeated block as a list.
    pub(super) fn repeats(&self) -> Vec<Item> {
        match &self.value {
            Node::List(each) => each
                .iter()
                .map(|value| Item {
                    line: self.line,
                    key: self.key.clone(),
                    value: value.clone(),
                })
                .collect(),
            _ => vec![self.clone()],
        }
    }

    pub(super) fn members(&self) -> Result<Vec<&Item>, String> {
        let bodies = if let Node::List(bodies) = &self.value {
            bodies
        } else {
            std::slice::from_ref(&self.value)
        };
        let mut members = Vec::new();
        for body in bodies {
            match body {
                Node::Body(items) => members.extend(items),
                Node::Word(word) if word == "null" => {}
                _ => return Err(self.fault("must be a block; write it with `{ ... }`")),
            }
        }
        Ok(members)
    }

    pub(super) fn member(&self, name: &str) -> Result<Option<&Item>, String> {
        Ok(self
            .members()?
            .into_iter()
            .rfind(|member| member.key.eq_ignore_ascii_case(name)))
    }

    pub(super) fn text(&self) -> Result<&str, String> {
        match &self.value {
            // The `\t` of "C:\tools" is a tab.
            Node::Text(text) if text.trim().contains(char::is_control) => {
                Err(self.fault("holds a control character; in a path, write `/` or `\\\\` for `\\`"))
            }
            Node::Text(text) => Ok(text),
            _ => Err(self.fault("must be text; put it in double quotes")),
        }
    }

    pub(super) fn texts(&self, name: &str) -> Result<Vec<String>, String> {
        let lists = self
            .members()?
            .into_iter()
            .filter(|member| member.key.eq_ignore_ascii_case(name));
        lists
            .flat_map(Item::repeats)
            .map(|element| element.text().map(String::from))
            .collect()
    }

    /// The text of the member `name`, if there is one.
    pub(super) fn text_of(&self, name: &str) -> Result<Option<&str>, String> {
        self.member(name)?.map(Item::text).transpose()
    }

    pub(super) fn flag(&self) -> Result<bool, String> {
        match &self.value {
            Node::Word(word) | Node::Text(word) if word == "true" => Ok(true),
            Node::Word(word) | Node::Text(word) if word == "false" => Ok(false),
            _ => Err(self.fault("must be true or false; write one of those")),
        }
    }
}
