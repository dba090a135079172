//! A page's part about importing, as `pulumi import` commands.

use super::blocks::{Block, Kind};

const COMMANDS: [&str; 2] = ["terraform import", "tofu import"];
const USUAL_NAME: &str = "example";

#[derive(Debug)]
pub(super) struct Example {
    /// What the page says just before it, which as a rule is how the ID is made up.
    pub(super) lead: String,
    name: String,
    /// As a shell takes it.
    id: String,
}

impl Example {
    pub(super) fn command(&self, token: &str) -> String {
        format!("```sh\n$ pulumi import {token} {} {}\n```", self.name, self.id)
    }
}

/// The commands in `blocks`, or if there are none the `import` blocks. Many pages show each ID both ways.
pub(super) fn examples(blocks: &[Block]) -> Vec<Example> {
    let commands = examples_by(blocks, of_command);
    if commands.is_empty() {
        examples_by(blocks, of_import_block)
    } else {
        commands
    }
}

fn examples_by(blocks: &[Block], read: fn(&str) -> Option<Example>) -> Vec<Example> {
    let mut examples = Vec::new();
    let mut lead = String::new();
    for block in blocks {
        if block.kind != Kind::Code {
            lead = lead_of(&block.text);
            continue;
        }
        for line in block.text.replace("\\\n", " ").lines().map(str::trim) {
            if let Some(comment) = line.strip_prefix("# ") {
                lead.extend([" ", &lead_of(comment)]);
            } else if let Some(example) = read(line) {
                let lead = std::mem::take(&mut lead).trim().to_owned();
                examples.push(Example { lead, ..example });
            }
        }
        lead.clear();
    }
    examples
}

/// A sentence that is about Terraform itself would mislead.
fn lead_of(text: &str) -> String {
    let text = COMMANDS
        .iter()
        .fold(text.to_owned(), |text, command| text.replace(command, "pulumi import"));
    let is_foreign = ["Terraform", "/terraform/", "terraform.io"]
        .iter()
        .any(|it| text.contains(it));
    if is_foreign { String::new() } else { text }
}

/// Of a line such as `$ terraform import aws_vpc.main vpc-1`.
fn of_command(line: &str) -> Option<Example> {
    let (_, arguments) = COMMANDS.iter().find_map(|command| line.split_once(command))?;
    let mut words = arguments.split_whitespace().skip_while(|word| word.starts_with('-'));
    let address = words.next()?;
    let id = words.collect::<Vec<_>>().join(" ");
    let name = address.split('[').next()?.rsplit('.').next()?;
    let name = name.trim_matches(['"', '\'']);
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    (!id.is_empty()).then(|| Example {
        lead: String::new(),
        name: if is_plain { name } else { USUAL_NAME }.to_owned(),
        id,
    })
}

/// Of a line such as `id = "vpc-1"`.
fn of_import_block(line: &str) -> Option<Example> {
    let value = line.strip_prefix("id")?.trim_start().strip_prefix('=')?;
    let id = value.trim_start().strip_prefix('"')?.strip_suffix('"')?;
    Some(Example {
        lead: String::new(),
        name: USUAL_NAME.to_owned(),
        id: format!("'{}'", id.replace('\'', r"'\''")),
    })
}
