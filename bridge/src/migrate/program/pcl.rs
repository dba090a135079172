//! A program in PCL, from which `pulumi convert` generates the other languages.
//!
//! The PCL is made for one language, and means nothing without [`Pcl::finish`], which puts the state's text into the
//! generated program and repairs what the generator got wrong.

mod names;
mod repairs;
mod stand_ins;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};

use self::{
    names::{Names, is_identifier},
    repairs::{DECLARATION, DIGITS, Expected, PRESENT, Repairs, spread_lists},
    stand_ins::{Place, StandIns},
};
use super::{
    declarations::{Call, ConfigSecret, Declaration, DependsOn, Expression, Member, Options, Program, STASH},
    language::Language,
};
use crate::{
    host::Sdk,
    pulumi::{Property, PropertyPath, Segment},
    spec::{Source, parameter},
};

pub(crate) struct Pcl {
    pub(crate) text: String,
    language: Language,
    stand_ins: StandIns,
    repairs: Repairs,
}

impl Pcl {
    /// Makes the program of what Pulumi generated from `text`.
    pub(crate) fn finish(&self, generated: &str) -> Result<String> {
        let repaired = self.repairs.apply(generated, self.language);
        let restored = repaired.and_then(|repaired| self.stand_ins.restore(&repaired, self.language));
        restored.context("Pulumi's generator changed its meaning; try a newer Pulumi, or a YAML project")
    }
}

/// Refuses what the language's generator cannot write. The paths of local providers start at `project_folder`.
pub(crate) fn write(program: &Program, language: Language, project_folder: &Path) -> Result<Pcl> {
    let mut writer = Writer {
        program,
        language,
        names: Names::new(program),
        stand_ins: StandIns::default(),
        repairs: Repairs::default(),
    };
    let mut blocks: Vec<_> = program
        .packages
        .iter()
        .map(|sdk| package(sdk, project_folder))
        .collect();
    for secret in &program.secrets {
        blocks.push(writer.secret(secret)?);
    }
    for resource in &program.resources {
        let block = writer.resource(resource);
        blocks.push(block.with_context(|| format!("at {}", resource.logical_name))?);
    }
    // The generators move each of these up to its first use. Before the resources, it would take them out of order.
    for call in &program.calls {
        blocks.push(writer.call(call).with_context(|| format!("at {}", call.name))?);
    }
    for group in program.groups.iter().filter(|_| language.is_scripted()) {
        let resources = writer.resources(&group.resources);
        blocks.push(format!("{} = {resources}\n", writer.names.of(&group.name)));
    }
    // Java throws on a null output, and to Pulumi it is the same as none.
    for output in program.outputs.iter().filter(|output| output.value != Expression::Null) {
        blocks.push((writer.output(output)).with_context(|| format!("at the output {}", output.key))?);
    }
    Ok(Pcl {
        text: blocks.join("\n"),
        language,
        stand_ins: writer.stand_ins,
        repairs: writer.repairs,
    })
}

fn package(sdk: &Sdk, project_folder: &Path) -> String {
    let mut value = sdk.parameter.clone();
    // The plugin is started in a temporary folder. No parameter gets into the program.
    if let Source::Local { path } = &sdk.spec.source {
        let mut spec = sdk.spec.clone();
        let path = project_folder.join(path).to_string_lossy().into_owned();
        spec.source = Source::Local { path };
        value = STANDARD.encode(parameter::write(&spec));
    }
    let parameterization = [
        format!("name = {:?}", sdk.spec.name()),
        format!("version = {:?}", sdk.version),
        format!("value = {value:?}"),
    ];
    let lines = [
        format!("baseProviderName = {:?}", sdk.plugin.name),
        format!("baseProviderVersion = {:?}", sdk.plugin.version),
        block("parameterization", &parameterization),
    ];
    block(&format!("package {:?}", sdk.spec.name()), &lines) + "\n"
}

fn block(head: &str, lines: &[String]) -> String {
    let lines = lines.iter().flat_map(|line| line.lines());
    let body: String = lines.map(|line| format!("  {line}\n")).collect();
    format!("{head} {{\n{body}}}")
}

struct Writer<'a> {
    program: &'a Program,
    language: Language,
    names: Names,
    stand_ins: StandIns,
    repairs: Repairs,
}

impl Writer<'_> {
    fn secret(&mut self, secret: &ConfigSecret) -> Result<String> {
        let mut value = &secret.value;
        while let Property::Secret(inner) = value {
            value = inner;
        }
        let kind = match value {
            Property::String(_) => " \"string\"",
            Property::Number(_) => " \"number\"",
            Property::Bool(_) => " \"bool\"",
            // Go's generator would read it as no secret, Java's as a string, and that of C# as raw JSON.
            _ if !self.language.is_scripted() => bail!("the secret {} is not a string, number or bool", secret.name),
            _ => "",
        };
        if kind.is_empty() && self.language == Language::TypeScript {
            // Its generator takes one with no type for optional.
            let call = |verb| format!("config.{verb}SecretObject<any>({:?})", secret.name);
            self.repairs.replacements.push((call("get"), call("require")));
        }
        let lines = [format!("__logicalName = {:?}", secret.name), "secret = true".into()];
        Ok(block(&format!("config {:?}{kind}", self.names.of(&secret.name)), &lines) + "\n")
    }

    fn call(&mut self, call: &Call) -> Result<String> {
        let arguments = self.object(&call.arguments)?;
        let options = match &call.provider {
            Some(provider) => format!(", {{ provider = {} }}", self.names.of(provider)),
            None => String::new(),
        };
        let name = self.names.of(&call.name);
        Ok(format!("{name} = invoke({:?}, {arguments}{options})\n", call.token))
    }

    fn resource(&mut self, resource: &Declaration) -> Result<String> {
        let name = self.names.of(&resource.name).to_owned();
        let logical_name = self.stand_ins.hide(Place::String, &resource.logical_name);
        let mut lines = vec![format!("__logicalName = \"{DECLARATION}{logical_name}\"")];
        let mut ignored: Vec<_> = resource.options.ignore_changes.iter().map(spell).collect();
        for Member { key, value } in &resource.inputs {
            ensure!(is_identifier(key), "PCL cannot name the input {key:?}");
            if resource.token == STASH && *value == Expression::Null {
                // A stash needs its input, and SDKs do not send a null. This way the stored null stays.
                lines.push(format!("{key} = {}", self.string("")));
                ignored.push(key.clone());
            } else {
                lines.push(format!("{key} = {}", self.expression(value)?));
            }
        }

        let mut options = self.options(&resource.options)?;
        if !ignored.is_empty() {
            // PCL has no wildcard, so a repair fills in the paths.
            options.push(("ignoreChanges", "[]".into()));
        }
        let mut variable = String::new();
        if let Some(trigger) = &resource.options.replacement_trigger {
            let mut value = self.expression(trigger)?;
            // In the option itself, these generators give a list or a map no type.
            let needs_type = matches!(self.language, Language::Go | Language::CSharp);
            if needs_type && matches!(trigger, Expression::List(_) | Expression::Object(_)) {
                let name = self.names.like(&format!("{name}Trigger"));
                variable = format!("{name} = {value}\n");
                value = name;
            }
            options.push(("replacementTrigger", value));
        }
        let settings: Vec<_> = options
            .iter()
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        if !settings.is_empty() {
            lines.push(block("options", &settings));
        }

        let expected = Expected {
            logical_name: resource.logical_name.clone(),
            options: options.into_iter().map(|(name, _)| name).collect(),
            ignored: ignored.iter().map(|path| self.string(path)).collect(),
            spread: if self.language == Language::Java {
                spread_lists(resource)
            } else {
                Vec::new()
            },
        };
        self.repairs.logical_names.insert(name.clone(), logical_name.clone());
        self.repairs.resources.insert(logical_name, expected);
        // Each has the comment, since a generator moves a resource up to its first use.
        let comment = self.stand_ins.hide(Place::Comment, &resource.module);
        let block = block(&format!("resource {name:?} {:?}", resource.token), &lines);
        Ok(format!("{variable}// {comment}\n{block}\n"))
    }

    /// The name and value of each option that is a flag or names resources.
    fn options(&mut self, options: &Options) -> Result<Vec<(&'static str, String)>> {
        let mut all = Vec::new();
        if let Some(provider) = &options.provider {
            all.push(("provider", self.names.of(provider).to_owned()));
        }
        match &options.depends_on {
            DependsOn::Resources(resources) if resources.is_empty() => {}
            DependsOn::Resources(resources) => all.push(("dependsOn", self.resources(resources))),
            DependsOn::Group(name) if self.language.is_scripted() => {
                all.push(("dependsOn", self.names.of(name).into()))
            }
            // The other generators give a list of resources a type that `dependsOn` does not take.
            DependsOn::Group(name) => {
                let group = self.program.groups.iter().find(|group| group.name == *name);
                let group = group.with_context(|| format!("there is no group {name}"))?;
                all.push(("dependsOn", self.resources(&group.resources)));
            }
        }
        let flags = [
            ("protect", options.protect),
            ("retainOnDelete", options.retain_on_delete),
            ("deleteBeforeReplace", options.delete_before_replace),
        ];
        all.extend(
            flags
                .iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(name, _)| (*name, "true".into())),
        );
        if !options.replace_with.is_empty() {
            all.push(("replaceWith", self.resources(&options.replace_with)));
        }
        Ok(all)
    }

    fn output(&mut self, Member { key, value }: &Member) -> Result<String> {
        let mut lines = vec![format!("value = {}", self.expression(value)?)];
        let name = self.names.like(if is_identifier(key) { key } else { "output" });
        // The generators of TypeScript and Java take no notice of a logical name.
        match self.language {
            Language::TypeScript | Language::Java if name == *key => {}
            Language::TypeScript => {
                let new = format!("exports[{}] =", self.string(key));
                self.repairs.replacements.push((format!("export const {name} ="), new));
            }
            Language::Java => {
                let new = format!("ctx.export({},", self.string(key));
                self.repairs.replacements.push((format!("ctx.export({name:?},"), new));
            }
            _ => lines.push(format!("__logicalName = {}", self.string(key))),
        }
        Ok(block(&format!("output {name:?}"), &lines) + "\n")
    }

    fn resources(&self, names: &[String]) -> String {
        let names: Vec<_> = names.iter().map(|name| self.names.of(name)).collect();
        format!("[{}]", names.join(", "))
    }

    fn expression(&mut self, expression: &Expression) -> Result<String> {
        Ok(match expression {
            Expression::Null => "null".into(),
            Expression::Bool(value) => value.to_string(),
            Expression::Number(number) if number.is_finite() => number.to_string(),
            Expression::Number(number) => bail!("PCL has no number {number}"),
            Expression::String(text) => self.string(text),
            Expression::List(items) => {
                ensure!(
                    self.language != Language::Java || !items.iter().any(|item| matches!(item, Expression::List(_))),
                    "Pulumi's generator would flatten a list of lists"
                );
                let items: Result<Vec<_>> = items.iter().map(|item| self.expression(item)).collect();
                format!("[{}]", items?.join(", "))
            }
            Expression::Object(members) => self.object(members)?,
            Expression::Reference {
                name,
                path,
                is_optional,
                ..
            } => {
                let reference = self.reference(name, path, *is_optional)?;
                if *is_optional && self.language == Language::TypeScript {
                    format!("{PRESENT}({reference})")
                } else {
                    reference
                }
            }
            Expression::Template(parts) => self.template(parts)?,
            Expression::Secret(value) => format!("secret({})", self.expression(value)?),
            Expression::Json(document) => format!("toJSON({})", self.expression(document)?),
            Expression::Base64(text) => format!("toBase64({})", self.expression(text)?),
        })
    }

    fn string(&mut self, text: &str) -> String {
        format!("\"{}\"", self.stand_ins.hide(Place::String, text))
    }

    fn object(&mut self, members: &[Member]) -> Result<String> {
        let mut entries = Vec::new();
        for Member { key, value } in members {
            // In an object literal it sets the prototype, and Pulumi's library would not send it.
            ensure!(
                self.language != Language::TypeScript || key != "__proto__",
                "a map in TypeScript cannot have the key `__proto__`"
            );
            let key = match key.as_str() {
                "for" | "null" | "true" | "false" => format!("{key:?}"),
                // It may be a property, which the generator must know.
                _ if is_identifier(key) => key.clone(),
                _ => self.string(key),
            };
            entries.push(format!("{key} = {}", self.expression(value)?));
        }
        Ok(format!("{{{}}}", entries.join(", ")))
    }

    fn reference(&mut self, name: &str, path: &PropertyPath, is_optional: bool) -> Result<String> {
        ensure!(
            self.language.can_refer(path, is_optional),
            "Pulumi's generator cannot refer to {path} of {name}"
        );
        let mut text = self.names.of(name).to_owned();
        for segment in &path.0 {
            text += &match segment {
                Segment::Key(key) if is_identifier(key) => format!(".{key}"),
                Segment::Key(key) => format!("[{}]", self.string(key)),
                Segment::Index(index) => format!("[{index}]"),
            };
        }
        Ok(text)
    }

    fn template(&mut self, parts: &[Expression]) -> Result<String> {
        let texts = parts.iter().map(|part| match part {
            Expression::String(text) => Some(text.as_str()),
            _ => None,
        });
        if let Some(text) = texts.collect::<Option<String>>() {
            return Ok(self.string(&text));
        }
        let mut template = String::new();
        if parts.len() == 1 {
            // HCL would take the reference for the whole value.
            template += &self.stand_ins.hide(Place::Template, "");
        }
        for part in parts {
            template += &match part {
                Expression::String(text) => self.stand_ins.hide(Place::Template, text),
                Expression::Reference {
                    name,
                    path,
                    is_number,
                    is_optional,
                } => {
                    let mark = if *is_number { DIGITS } else { "" };
                    format!("${{{}}}{mark}", self.reference(name, path, *is_optional)?)
                }
                _ => bail!("a template holds something else than strings and references"),
            };
        }
        Ok(format!("\"{template}\""))
    }
}

/// A path of `ignoreChanges`, with its wildcards as the engine documents them.
fn spell(path: &PropertyPath) -> String {
    let text = path.to_string().replace("[\"*\"]", "[*]");
    if text == "[*]" { "*".into() } else { text }
}
