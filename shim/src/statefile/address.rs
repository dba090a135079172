//! The addresses in a state file.

use std::{fmt, str::FromStr};

use super::StateError;
use crate::Address;

const BUILT_IN: &str = "terraform.io/builtin/terraform";

/// Which instance of a `count` or a `for_each`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    /// Of a `count`.
    Index(u64),
    /// Of a `for_each`.
    Name(String),
}

/// One dotted part of an address, such as `web["a"]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Part {
    /// What comes before any key.
    pub name: String,
    /// Which instance it is, if there can be several.
    pub key: Option<Key>,
}

/// A resource instance's absolute address, such as `module.net["eu"].aws_subnet.private[0]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceAddress {
    pub(super) module: Vec<Part>,
    pub(super) is_data: bool,
    pub(super) type_name: String,
    pub(super) name: String,
    pub(super) key: Option<Key>,
}

/// A provider configuration's address, such as `provider["registry.opentofu.org/hashicorp/aws"].west`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProviderConfig {
    module: Vec<Part>,
    /// `HOST/NAMESPACE/TYPE`, or before Terraform 0.13 the type alone.
    source: String,
    alias: Option<Part>,
}

impl InstanceAddress {
    /// The resource's type, such as `aws_subnet`.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// Whether this is a data source.
    pub fn is_data(&self) -> bool {
        self.is_data
    }

    /// The module calls that lead to the resource, from the root.
    pub fn module(&self) -> &[Part] {
        &self.module
    }

    /// The resource's name in its module.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which instance of the resource this is, if it can have several.
    pub fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    /// The resource's address in the configuration, which has no keys.
    pub fn resource(&self) -> InstanceAddress {
        InstanceAddress {
            module: unkeyed(&self.module),
            key: None,
            ..self.clone()
        }
    }

    /// Reads what follows the modules. Format 3 has `TYPE.NAME.INDEX`, and in a dependency `TYPE.NAME.*`.
    pub(super) fn within(module: Vec<Part>, parts: &[Part]) -> Option<InstanceAddress> {
        let is_data = parts.len() > 2 && parts[0].name == "data";
        let (ty, name, key) = match &parts[usize::from(is_data)..] {
            [ty, name] => (ty, name, name.key.clone()),
            [ty, name, all] if all.name == "*" => (ty, name, None),
            [ty, name, index] => (ty, name, Some(Key::Index(index.name.parse().ok()?))),
            _ => return None,
        };
        Some(InstanceAddress {
            module,
            is_data,
            type_name: ty.name.clone(),
            name: name.name.clone(),
            key,
        })
    }
}

impl FromStr for InstanceAddress {
    type Err = StateError;

    /// Reads an address that is written just as core would write it.
    fn from_str(text: &str) -> Result<Self, StateError> {
        let parts = parts(text)
            .filter(|parts| parts.iter().all(Part::is_identifier))
            .unwrap_or_default();
        let (module, rest) = split_module(&parts);
        let address = InstanceAddress::within(module, rest).filter(|address| address.to_string() == text);
        address.ok_or_else(|| StateError(format!("{text:?} is not the address of a resource instance")))
    }
}

impl fmt::Display for InstanceAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mode = if self.is_data { "data." } else { "" };
        write!(f, "{}{mode}{}.{}", prefix(&self.module), self.type_name, self.name)?;
        self.key.iter().try_for_each(|key| key.fmt(f))
    }
}

impl ProviderConfig {
    /// The configuration of `source` that `name` stands for. Where that is not a [name](Self::name), it is `None`.
    pub fn named(source: &Address, name: &str) -> Option<ProviderConfig> {
        let parts = parts(name).filter(|parts| parts.iter().all(Part::is_identifier))?;
        let (module, rest) = split_module(&parts);
        let config = ProviderConfig {
            module: unkeyed(&module),
            source: source.to_string(),
            alias: rest.get(1).cloned(),
        };
        (config.name() == name).then_some(config)
    }

    /// The root module's default configuration of `source`.
    pub fn default_of(source: &Address) -> ProviderConfig {
        ProviderConfig {
            module: Vec::new(),
            source: source.to_string(),
            alias: None,
        }
    }

    /// The address as a configuration spells it, such as `aws`, `aws.west` or `module.net.aws`.
    pub fn name(&self) -> String {
        format!("{}{}{}", prefix(&self.module), self.provider_type(), self.suffix())
    }

    /// Whether this is the root module's, and has no alias.
    pub fn is_default(&self) -> bool {
        self.module.is_empty() && self.alias.is_none()
    }

    /// The provider's type, such as `aws`.
    pub fn provider_type(&self) -> &str {
        self.source.rsplit('/').next().unwrap_or_default()
    }

    /// The provider's address in a registry. State from before Terraform 0.13 has none.
    pub fn source(&self) -> Option<Address> {
        self.source.parse().ok().filter(|_| self.source.contains('/'))
    }

    /// The module calls that lead to the `provider` block, from the root.
    pub fn module(&self) -> &[Part] {
        &self.module
    }

    /// The block's `alias`, with the key of its `for_each`.
    pub fn alias(&self) -> Option<&Part> {
        self.alias.as_ref()
    }

    /// Core's own provider, whose one resource type is `terraform_data`.
    pub fn built_in() -> ProviderConfig {
        ProviderConfig {
            module: Vec::new(),
            source: BUILT_IN.to_owned(),
            alias: None,
        }
    }

    /// Whether this is [core's own](Self::built_in).
    pub fn is_built_in(&self) -> bool {
        ["terraform", BUILT_IN].contains(&self.source.as_str())
    }

    /// Reads `provider["SOURCE"].ALIAS`, the older `provider.TYPE.ALIAS`, or the oldest `TYPE.ALIAS`.
    pub(super) fn parse(text: &str) -> Option<ProviderConfig> {
        let parts = parts(text)?;
        let (module, rest) = split_module(&parts);
        let (source, rest) = match rest {
            [
                Part {
                    name,
                    key: Some(Key::Name(source)),
                },
                rest @ ..,
            ] if name == "provider" => (source, rest),
            [word, ty, rest @ ..] if word.name == "provider" => (&ty.name, rest),
            [ty, rest @ ..] => (&ty.name, rest),
            [] => return None,
        };
        let config = ProviderConfig {
            module: unkeyed(&module),
            source: source.clone(),
            alias: rest.first().cloned(),
        };
        (rest.len() < 2 && config.provider_type().parse::<Address>().is_ok()).then_some(config)
    }

    /// Whether the configuration has `for_each`, which a file notes on each instance.
    pub(super) fn is_keyed(&self) -> bool {
        self.alias.as_ref().is_some_and(|alias| alias.key.is_some())
    }

    /// Whether the two differ at most in their keys.
    pub(super) fn is_sibling(&self, other: &ProviderConfig) -> bool {
        let [a, b] = [self, other].map(|it| (&it.module, &it.source, it.alias.as_ref().map(|alias| &alias.name)));
        a == b
    }

    fn suffix(&self) -> String {
        self.alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default()
    }
}

impl fmt::Display for ProviderConfig {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}provider{}{}",
            prefix(&self.module),
            Key::Name(self.source.clone()),
            self.suffix()
        )
    }
}

impl Part {
    pub(super) fn plain(name: &str) -> Part {
        Part {
            name: name.to_owned(),
            key: None,
        }
    }

    fn is_identifier(&self) -> bool {
        self.name.starts_with(|c: char| c.is_alphabetic() || c == '_') && self.name.chars().all(is_name_letter)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.key.iter().try_for_each(|key| key.fmt(f))
    }
}

impl fmt::Display for Key {
    /// A name is quoted as in HCL.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match self {
            Key::Index(index) => return write!(f, "[{index}]"),
            Key::Name(name) => name.replace("${", "$${").replace("%{", "%%{"),
        };
        f.write_str("[\"")?;
        name.chars().try_for_each(|letter| match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", letter.escape_default()),
            _ if letter.is_control() => write!(f, "\\u{:04x}", u32::from(letter)),
            _ => write!(f, "{letter}"),
        })?;
        f.write_str("\"]")
    }
}

/// The modules of an address, each with a dot after it.
pub(super) fn prefix(module: &[Part]) -> String {
    module.iter().map(|call| format!("module.{call}.")).collect()
}

pub(super) fn unkeyed(module: &[Part]) -> Vec<Part> {
    module.iter().map(|call| Part::plain(&call.name)).collect()
}

/// The module calls with which an address starts, and the rest of it.
pub(super) fn split_module(mut parts: &[Part]) -> (Vec<Part>, &[Part]) {
    let mut module = Vec::new();
    while let [word, call, rest @ ..] = parts
        && *word == Part::plain("module")
    {
        module.push(call.clone());
        parts = rest;
    }
    (module, parts)
}

/// More than any address has. Work on an address grows with the square of this.
const MAX_PARTS: usize = 128;

/// Splits an address at the dots that lie outside its keys. Core reads it as HCL, which allows spaces between its parts.
pub(super) fn parts(mut rest: &str) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    while parts.len() < MAX_PARTS {
        let name;
        (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let name = name.trim();
        if name != "*" && !is_name(name) {
            return None;
        }
        let key = if rest.starts_with('[') {
            Some(take_key(&mut rest)?)
        } else {
            None
        };
        parts.push(Part {
            name: name.to_owned(),
            key,
        });
        rest = rest.trim_start();
        if rest.is_empty() {
            return Some(parts);
        }
        rest = rest.strip_prefix('.')?;
    }
    None
}

/// Whether this can name a module or a resource. Terraform 0.11 let a name start with a digit.
pub(super) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_name_letter)
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric()
        || "_-".contains(letter)
        || !(letter.is_ascii() || letter.is_control() || letter.is_whitespace())
}

fn take_key(rest: &mut &str) -> Option<Key> {
    let within = rest.strip_prefix('[')?.trim_start();
    let Some(quoted) = within.strip_prefix('"') else {
        let index;
        (index, *rest) = within.split_once(']')?;
        return index.trim_end().parse().ok().map(Key::Index);
    };
    let (mut letters, mut name) = (quoted.chars(), String::new());
    loop {
        name.push(match letters.next()? {
            '"' => break,
            '\\' => match letters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                width @ ('u' | 'U') => {
                    let digits: String = letters.by_ref().take(if width == 'u' { 4 } else { 8 }).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                itself => itself,
            },
            letter => letter,
        });
    }
    *rest = letters.as_str().trim_start().strip_prefix(']')?;
    Some(Key::Name(name.replace("$${", "${").replace("%%{", "%{")))
}
