//! What a CLI config (`.tofurc`, `.terraformrc`) says about getting providers. Other settings are passed over.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use super::{
    address::{Address, DEFAULT_HOST, host_key},
    hcl::{self, Item, Node},
    oci::{Logins, Template},
};

/// It holds tokens, so it has no `Debug`.
#[derive(Default, PartialEq)]
pub(super) struct Config {
    /// Those of the `provider_installation` block, if there is one.
    pub(super) methods: Option<Vec<Method>>,
    pub(super) dev_overrides: BTreeMap<Address, PathBuf>,
    /// By host.
    pub(super) tokens: BTreeMap<String, String>,
    /// The name of a credentials helper, and its arguments.
    pub(super) helper: Option<(String, Vec<String>)>,
    pub(super) oci_logins: Logins,
    /// By host, the registry's URL that a `host` block gives in place of discovery.
    pub(super) registries: BTreeMap<String, String>,
    /// As written, with its variables not yet expanded.
    pub(super) plugin_cache: Option<String>,
    pub(super) trusts_plugin_cache: bool,
}

#[derive(Clone, PartialEq)]
pub(super) struct Method {
    pub(super) origin: Origin,
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Origin {
    Registry,
    Folder(PathBuf),
    /// A network mirror, by a URL that ends in `/`.
    Network(String),
    Oci(Template),
}

/// A host, a namespace and a type, any of which may be `*`.
type Pattern = [String; 3];

impl Method {
    pub(super) fn serves(&self, address: &Address) -> bool {
        let parts = [&address.host, &address.namespace, &address.name];
        let matches = |pattern: &Pattern| {
            pattern
                .iter()
                .zip(parts)
                .all(|(want, part)| want == "*" || want == part)
        };
        (self.include.is_empty() || self.include.iter().any(matches)) && !self.exclude.iter().any(matches)
    }
}

impl Config {
    /// Adds a file's settings to those of earlier files.
    pub(super) fn read(&mut self, file: &[u8]) -> Result<(), String> {
        // This obeys a byte order mark, such as PowerShell writes.
        for item in hcl::parse(&encoding_rs::UTF_8.decode(file).0)? {
            match item.key.to_lowercase().as_str() {
                "provider_installation" => self.read_installation(&item)?,
                "credentials" => {
                    for host in item.members()? {
                        if let Some(token) = host.member("token")? {
                            self.tokens.insert(host_key(&host.key), token.text()?.trim().into());
                        }
                    }
                }
                "credentials_helper" => {
                    for helper in item.members()? {
                        self.helper = Some((helper.key.clone(), helper.texts("args")?));
                    }
                }
                "oci_credentials" => self.oci_logins.read_credentials(&item)?,
                "oci_default_credentials" => self.oci_logins.read_defaults(&item)?,
                "host" => {
                    for host in item.members()? {
                        let services = host.member("services")?;
                        if let Some(url) = services.map(|all| all.member("providers.v1")).transpose()?.flatten() {
                            self.registries.insert(host_key(&host.key), url.text()?.into());
                        }
                    }
                }
                "plugin_cache_dir" if !item.text()?.is_empty() => {
                    self.plugin_cache.get_or_insert(item.text()?.into());
                }
                "plugin_cache_may_break_dependency_lock_file" => {
                    self.trusts_plugin_cache |= matches!(&item.value, Node::Word(on) | Node::Text(on) if on == "true");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn read_installation(&mut self, block: &Item) -> Result<(), String> {
        if self.methods.is_some() {
            return Err(block.fault("is given twice in the CLI config; merge the two blocks"));
        }
        let mut methods = Vec::new();
        for item in block.members()?.into_iter().flat_map(Item::repeats) {
            let required = |name: &str| match item.member(name)? {
                Some(member) if !member.text()?.trim().is_empty() => Ok(member.text()?.trim()),
                _ => Err(item.fault(&format!("has no `{name}`; add one"))),
            };
            let origin = match item.key.as_str() {
                "direct" => Origin::Registry,
                "filesystem_mirror" => Origin::Folder(required("path")?.into()),
                "network_mirror" => Origin::Network(format!("{}/", required("url")?.trim_end_matches('/'))),
                "oci_mirror" => Origin::Oci(item.template(required("repository_template")?)?),
                "dev_overrides" => {
                    for entry in item.members()? {
                        let address = entry
                            .key
                            .parse()
                            .map_err(|_| entry.fault("is not [HOST/]NAMESPACE/TYPE"))?;
                        self.dev_overrides.insert(address, entry.text()?.into());
                    }
                    continue;
                }
                _ => {
                    let known = "direct, filesystem_mirror, network_mirror, oci_mirror or dev_overrides";
                    return Err(item.fault(&format!("is not a way to install providers; write {known}")));
                }
            };
            methods.push(Method {
                origin,
                include: item.patterns("include")?,
                exclude: item.patterns("exclude")?,
            });
        }
        self.methods = Some(methods);
        Ok(())
    }
}

/// Replaces `$NAME` and `${NAME}`. One that is unset becomes nothing, as in a shell.
pub(super) fn expand(text: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let bare = piece
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .unwrap_or(piece.len());
        let (name, rest) = piece
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'))
            .unwrap_or(piece.split_at(bare));
        expanded += &if name.is_empty() {
            "$".into()
        } else {
            variable(name).unwrap_or_default()
        };
        expanded += rest;
    }
    expanded
}

impl Item {
    /// The template of an `oci_mirror`, which must tell apart the providers that the block serves.
    fn template(&self, text: &str) -> Result<Template, String> {
        let fault = |reason: String| self.fault(&format!("has a `repository_template` that {reason}"));
        let template = Template::parse(text).map_err(fault)?;
        let include = self.patterns("include")?;
        for (index, variable) in Template::VARIABLES.into_iter().enumerate() {
            let named = include.iter().map(|pattern| &pattern[index]);
            let named: BTreeSet<_> = named.filter(|part| *part != "*").collect();
            if named.len() != 1 && !template.uses(variable) {
                let remedy = format!("add that, or an `include` that names one {variable}");
                return Err(fault(format!("lacks `${{{variable}}}`; {remedy}")));
            }
        }
        Ok(template)
    }

    fn patterns(&self, name: &str) -> Result<Vec<Pattern>, String> {
        let pattern = |text: &String| {
            let lower = text.trim().to_lowercase();
            let parts = match lower.split('/').collect::<Vec<_>>()[..] {
                [namespace, name] => [DEFAULT_HOST, namespace, name],
                [host, namespace, name] => [host, namespace, name],
                _ => [""; 3],
            };
            let is_valid = parts
                .map(|part| if part == "*" { "any" } else { part })
                .join("/")
                .parse::<Address>()
                .is_ok();
            is_valid.then(|| parts.map(host_key)).ok_or_else(|| {
                let form = "write [HOST/]NAMESPACE/TYPE, where a whole part may be *";
                self.fault(&format!(
                    "has `{:.100}` in `{name}`; {form}",
                    text.escape_debug().to_string()
                ))
            })
        };
        self.texts(name)?.iter().map(pattern).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const USUAL: &str = r#"
# Managed by IT, café floor
disable_checkpoint = true
plugin_cache_dir   = "$HOME/.terraform.d/plugin-cache" // shared
credentials "App.Example.com:443" { token = "s3cret" }
credentials_helper "vault" { args = ["--path", "a b"] }
host "example.com" { services = { "providers.v1" = "https://example.com/p/", } }
provider_installation {
  dev_overrides { "me/thing" = "C:\\dev" }
  /* first
     the disk */
  filesystem_mirror {
    path    = "/mirror"
    include = ["example.com/*/*", "HashiCorp/*",]
    exclude = ["hashicorp/aws"]
  }
  network_mirror { url = "https://mirror.example.com/tf" }
  direct { exclude = ["*/*/*"] }
}
"#;

    fn read(file: impl AsRef<[u8]>) -> Result<Config, String> {
        let mut config = Config::default();
        config.read(file.as_ref()).map(|()| config)
    }

    #[test]
    fn the_usual_settings_are_read() {
        let config = read(USUAL).unwrap();
        assert_eq!(config.tokens["app.example.com"], "s3cret");
        assert_eq!(
            config.helper,
            Some(("vault".into(), vec!["--path".into(), "a b".into()]))
        );
        assert_eq!(config.registries["example.com"], "https://example.com/p/");
        assert_eq!(
            config.dev_overrides[&"me/thing".parse().unwrap()],
            PathBuf::from(r"C:\dev")
        );
        let methods = config.methods.unwrap();
        assert!(methods[1].origin == Origin::Network("https://mirror.example.com/tf/".into()));
        let served = |address: &str| {
            methods
                .iter()
                .map(|m| m.serves(&address.parse().unwrap()))
                .collect::<Vec<_>>()
        };
        assert_eq!(served("random"), [true, true, false]);
        assert_eq!(served("example.com/a/b"), [true, true, false]);
        assert_eq!(served("aws"), [false, true, false]);
        assert_eq!(served("registry.terraform.io/hashicorp/random"), [false, true, false]);
    }

    #[test]
    fn a_file_means_the_same_however_it_is_saved() {
        let utf16 = format!("\u{feff}{USUAL}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let latin1 = USUAL.chars().map(|c| c as u8).collect();
        let json = r#"{"plugin_cache_dir": "$HOME\/.terraform.d/plugin-cache",
            "credentials": {"app.example.com": {"token": "s3cret"}},
            "credentials_helper": {"vault": {"args": ["--path", "a b"]}},
            "host": [{"example.com": [{"services": {"providers.v1": "https://example.com/p/"}}]}],
            "provider_installation": [{"dev_overrides": {"me/thing": "C:\\dev"},
              "filesystem_mirror": [{"path": "/mirror", "include": ["example.com/*/*", "hashicorp/*"],
                                     "exclude": ["hashicorp/aws"]}],
              "network_mirror": {"url": "https://mirror.example.com/tf/"}, "direct": [{"exclude": ["*/*/*"]}]}]}"#;
        let texts = [
            json.into(),
            format!("\u{feff}{USUAL}"),
            USUAL.replace('\n', "\r\n"),
            USUAL.replace('\n', "\r"),
            USUAL.replace("  ", "\u{a0}\t"),
            USUAL.replace("direct {", "direct = {"),
            USUAL.replace("\"s3cret\"", "<<-EOT\n  s3cret\n  EOT\n"),
        ];
        for (index, file) in texts
            .map(String::into_bytes)
            .into_iter()
            .chain([utf16, latin1])
            .enumerate()
        {
            assert!(read(file).unwrap() == read(USUAL).unwrap(), "variant {index}");
        }
    }

    #[test]
    fn an_error_names_the_line_and_never_a_token() {
        for (from, to, expected) in [
            ("\"s3cret\"", "s3cret", "line 5: expected a value"),
            ("\"s3cret\"", "“s3cret”", "line 5: expected a value"),
            ("\"s3cret\"", "\"s3cret", "line 5: a string is not closed"),
            ("\"s3cret\"", "[\"s3cret\"]", "line 5: `token` must be text"),
            (
                r"C:\\dev",
                r"C:\dev",
                "line 9: a string holds a tab or an unknown escape",
            ),
            (r"C:\\dev", r"C:\tools", "line 9: `me/thing` holds a control character"),
            ("path  ", "dir", "line 12: `filesystem_mirror` has no `path`"),
            ("hashicorp/aws", "hashicorp/aws*", "has `hashicorp/aws*` in `exclude`"),
            ("direct", "drect", "line 18: `drect` is not a way to install providers"),
            ("}\n}\n", "}\n", "the `{` of line 8 is never closed"),
            (
                "disable_checkpoint = true",
                "provider_installation {}",
                "line 8: `provider_installation` is given twice",
            ),
            ("true", &"[".repeat(100_000), "nested more than 32 deep"),
        ] {
            let error = read(USUAL.replace(from, to)).err().unwrap();
            assert!(error.contains(expected) && !error.contains("s3cret"), "{error}");
        }
    }

    #[test]
    fn an_oci_template_must_tell_apart_the_providers_that_it_serves() {
        let mirror = |template: &str, include: &str| {
            let block = format!("oci_mirror {{ repository_template = {template:?}, include = [{include}] }}");
            read(format!("provider_installation {{ {block} }}")).err()
        };
        assert_eq!(mirror("r.test/${hostname}/${namespace}/${type}", ""), None);
        assert_eq!(mirror("r.test/${type}", r#""acme/*""#), None);
        assert_eq!(mirror("r.test/thing", r#""acme/thing""#), None);
        for (include, lacking) in [("", "${hostname}"), (r#""a/*", "b/*""#, "${namespace}")] {
            let error = mirror("r.test/${type}", include).unwrap();
            assert!(error.contains(&format!("lacks `{lacking}`")), "{error}");
        }
    }

    #[test]
    fn variables_are_expanded() {
        let home = |name: &str| (name == "HOME").then(|| "/me".to_owned());
        assert_eq!(expand("$HOME/a${HOME}b/$UNSET/c$", home), "/me/a/meb//c$");
    }
}
