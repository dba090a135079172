//! Checks and corrects a generated program. It still has its stand-ins, so no text of a state can be taken for code.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use crate::migrate::program::{Declaration, Expression, Language, Member, STASH};

/// Begins each logical name, and so shows where the code of a resource begins.
pub(super) const DECLARATION: &str = "@resource";
/// Follows a number in a template.
pub(super) const DIGITS: &str = "@digits";
/// Wraps an optional value in TypeScript, where many inputs do not take one. PCL has no cast, so a function that keeps
/// its argument's type holds the place of one. It never gets into a program.
pub(super) const PRESENT: &str = "unsecret";

#[derive(Default)]
pub(super) struct Repairs {
    /// By the stand-ins of their logical names.
    pub(super) resources: HashMap<String, Expected>,
    /// Those stand-ins, by the names of the resources.
    pub(super) logical_names: HashMap<String, String>,
    /// Wrong code, and what takes its place if the generator wrote it.
    pub(super) replacements: Vec<(String, String)>,
}

/// What the code of one resource must have.
pub(super) struct Expected {
    pub(super) logical_name: String,
    /// Under their names in PCL.
    pub(super) options: Vec<&'static str>,
    /// The stand-ins of the paths of `ignoreChanges`, in quotes.
    pub(super) ignored: Vec<String>,
    pub(super) spread: Vec<SpreadList>,
}

/// A list that Java's generator writes as several arguments. For an input of any type, `["a"]` would then be `"a"`.
pub(super) struct SpreadList {
    /// What takes the list, up to its opening bracket.
    method: String,
    /// What makes a list of the arguments.
    maker: &'static str,
}

/// The lists among a resource's inputs and its trigger that would not compile as arguments, or would be no list.
pub(super) fn spread_lists(resource: &Declaration) -> Vec<SpreadList> {
    let mut lists = Vec::new();
    for Member { key, value } in &resource.inputs {
        let Expression::List(items) = value else { continue };
        let maker = if !items.is_empty() && items.iter().all(is_output) {
            "Output.all"
        } else if items.len() < 2 || resource.token == STASH {
            "Arrays.asList"
        } else {
            continue;
        };
        // The indent tells it from a nested property.
        let method = format!("\n{:12}.{key}", "");
        lists.push(SpreadList { method, maker });
    }
    if let Some(Expression::List(_)) = resource.options.replacement_trigger {
        lists.push(SpreadList {
            method: ".replacementTrigger(Output.of".into(),
            maker: "Arrays.asList",
        });
    }
    lists
}

/// Whether an SDK has it as an output, and not as a plain value.
fn is_output(expression: &Expression) -> bool {
    match expression {
        Expression::Reference { .. } | Expression::Secret(_) => true,
        Expression::Template(parts) => parts.iter().any(is_output),
        Expression::Base64(text) => is_output(text),
        // A document is written only for the sake of a reference in it.
        Expression::Json(_) => true,
        _ => false,
    }
}

impl Repairs {
    pub(super) fn apply(&self, generated: &str, language: Language) -> Result<String> {
        let generated = match language {
            Language::Python => generated.into(),
            Language::TypeScript => with_casts(generated)?,
            Language::Go => with_go_types(&with_go_ids(generated))?,
            Language::CSharp => with_typed_outputs(generated).replace("Trigger = new[]", "Trigger = new object?[]"),
            Language::Java => self.with_logical_names(generated),
        };
        let mut pieces = generated.split(DECLARATION);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for code in pieces {
            let stand_in = code.split('"').next().unwrap_or_default();
            let expected = self.resources.get(stand_in).context("it changed a resource's name")?;
            let repaired = expected.repair(code, language);
            text += &repaired.with_context(|| format!("at {}", expected.logical_name))?;
        }
        for (old, new) in &self.replacements {
            text = text.replacen(old, new, 1);
        }
        let (old, new) = match language {
            Language::Python => ("}", ":.0f}"),
            Language::Go => ("%v", "%.0f"),
            Language::Java => ("%s", "%.0f"),
            Language::TypeScript | Language::CSharp => ("}", "}"),
        };
        text = text.replace(&format!("{old}{DIGITS}"), new);
        ensure!(!text.contains(DIGITS), "it wrote a template that we do not know");
        Ok(text)
    }

    /// Java's generator names each resource after its variable, and Pulumi would replace them all.
    fn with_logical_names(&self, generated: &str) -> String {
        let repaired = |line: &str| {
            let (name, _) = line.trim_start().strip_prefix("var ")?.split_once(" = new ")?;
            let new = format!("(\"{DECLARATION}{}\"", self.logical_names.get(name)?);
            Some(line.replacen(&format!("({name:?}"), &new, 1))
        };
        let lines = generated.split_inclusive('\n');
        lines
            .map(|line| repaired(line).unwrap_or_else(|| line.into()))
            .collect()
    }
}

/// Turns each [`PRESENT`] into a cast.
fn with_casts(generated: &str) -> Result<String> {
    let call = format!("pulumi.{PRESENT}(");
    let mut pieces = generated.split(&call);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for code in pieces {
        let (value, rest) = split_at_close(code, '(', ')')?;
        text += &format!("{value}.apply(value => value!){rest}");
    }
    ensure!(!text.contains(&format!("{PRESENT}(")), "it would reveal a secret");
    Ok(text)
}

/// Go's generator gives a list or a map of any type one that does not fit its items.
fn with_go_types(generated: &str) -> Result<String> {
    let mut text = String::new();
    for line in generated.split_inclusive('\n') {
        text += &match line.split_once("Trigger := pulumi.") {
            Some((name, kind)) if kind.ends_with("Array{\n") => format!("{name}Trigger := []interface{{}}{{\n"),
            Some((name, kind)) if kind.ends_with("Map{\n") => format!("{name}Trigger := map[string]interface{{}}{{\n"),
            _ => line.replace("IgnoreChanges([]interface{}{", "IgnoreChanges([]string{"),
        };
    }
    let mut pieces = text.split("pulumi.Any{");
    let mut repaired = pieces.next().unwrap_or_default().to_owned();
    for code in pieces {
        let (items, rest) = split_at_close(code, '{', '}')?;
        repaired += &format!("pulumi.Any([]interface{{}}{{{items}}}){rest}");
    }
    Ok(repaired)
}

/// Of several outputs that it joins, Go's generator asserts that an ID is a string, and the program would panic.
fn with_go_ids(generated: &str) -> String {
    let mut text = String::new();
    let mut joined = Vec::new();
    for line in generated.split_inclusive('\n') {
        let call = line.split_once("pulumi.All(");
        if let Some((outputs, _)) = call.and_then(|(_, rest)| rest.split_once(").ApplyT(")) {
            joined = outputs.split(',').collect();
        }
        let mut line = line.to_owned();
        for (index, _) in joined
            .iter()
            .enumerate()
            .filter(|(_, output)| output.ends_with(".ID()"))
        {
            let value = format!("_args[{index}]");
            line = line.replace(&format!("{value}.(string)"), &format!("string({value}.(pulumi.ID))"));
        }
        text += &line;
    }
    text
}

/// The code before and after the bracket that closes one which is open at its start.
fn split_at_close(code: &str, open: char, close: char) -> Result<(&str, &str)> {
    let mut depth = 1;
    let closes = |letter| {
        depth += i32::from(letter == open) - i32::from(letter == close);
        depth == 0
    };
    code.split_once(closes).context("it left a bracket open")
}

/// The generator of C# gives no type to a map or a mixed list in a stack's output.
fn with_typed_outputs(generated: &str) -> String {
    const MAP: &str = "new Dictionary<string, object?>";
    let Some(start) = generated.rfind(&format!("\n    return {MAP}")) else {
        return generated.into();
    };
    let (resources, outputs) = generated.split_at(start);
    let outputs = outputs.replace(" = \n", &format!(" = {MAP}\n"));
    let outputs = outputs.replace("\", \n", &format!("\", {MAP}\n"));
    resources.to_owned() + &outputs.replace("new[]", "new object?[]")
}

impl Expected {
    fn repair(&self, code: &str, language: Language) -> Result<String> {
        let mut code = code.to_owned();
        // A generator passes over an option that it does not know, and says nothing.
        for option in &self.options {
            let start = code.rfind(&start_of_option(option, language));
            let start = start.with_context(|| format!("it left out the option {option}"))?;
            if *option == "ignoreChanges" {
                let end = end_of_empty_list(&code[start..], language);
                let end = end.context("it wrote `ignoreChanges` in a way that we do not know")?;
                code.insert_str(start + end, &self.ignored.join(", "));
            }
        }
        for SpreadList { method, maker } in &self.spread {
            // A method that is named like a keyword ends in an underscore.
            let calls = [format!("{method}("), format!("{method}_(")];
            let start = calls.iter().find_map(|call| Some(code.find(call)? + call.len()));
            let (before, after) = code.split_at(start.context("it left out a list")?);
            let (items, rest) = split_at_close(after, '(', ')')?;
            if !items.starts_with("Arrays.asList(") && !items.starts_with("List.of(") {
                code = format!("{before}{maker}({items})){rest}");
            }
        }
        Ok(code)
    }
}

fn start_of_option(name: &str, language: Language) -> String {
    let (first, rest) = name.split_at(1);
    let capitalized = first.to_uppercase() + rest;
    match language {
        Language::Python => {
            let words = name
                .chars()
                .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
            words.collect::<String>().to_lowercase() + "="
        }
        Language::TypeScript => format!(" {name}: "),
        Language::Go => format!("pulumi.{capitalized}("),
        Language::CSharp => format!(" {capitalized} ="),
        Language::Java => format!(".{name}("),
    }
}

/// Where the first list in `code` is closed, if it is empty.
fn end_of_empty_list(code: &str, language: Language) -> Option<usize> {
    let (open, close) = match language {
        Language::Python | Language::TypeScript => ('[', ']'),
        Language::Go | Language::CSharp => ('{', '}'),
        Language::Java => ('(', ')'),
    };
    let rest = code.split_once(open)?.1.trim_start();
    rest.starts_with(close).then_some(code.len() - rest.len())
}
