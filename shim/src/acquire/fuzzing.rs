//! What the parsers here must do on any input.

use std::path::{Component, Path};

use super::{
    address::{Address, Constraint, Platform},
    config::{Config, Origin, expand},
    hcl::{Item, Node, parse},
    netrc,
    oci::{Manifest, docker_candidates},
    proxy::Proxies,
    text::{checksums, enclosed, printable},
};

/// Panics unless `file` is refused in a short and harmless line, or means the same when it is written again as JSON.
pub fn cli_config(file: &[u8]) {
    let text = encoding_rs::UTF_8.decode(file).0;
    assert!(text.contains('$') || expand(&text, |_| None) == text);
    let (mut config, mut again) = (Config::default(), Config::default());
    match config.read(file) {
        Ok(()) => {
            again.read(body(&parse(&text).unwrap()).as_bytes()).unwrap();
            assert!(config == again);
            for method in config.methods.iter().flatten() {
                if let Origin::Oci(template) = &method.origin
                    && let Ok(repository) = template.expand(&"a/b".parse().unwrap())
                {
                    assert_eq!(repository.url.path(), format!("/v2/{}/", repository.path));
                }
            }
            _ = config
                .plugin_cache
                .map(|folder| expand(&folder, |name| Some(name.into())));
        }
        Err(reason) => assert!(reason.len() < 4096 && !reason.contains(char::is_control), "{reason:?}"),
    }
}

/// Panics if `text`, taken as any name that becomes a path, could leave its folder or changes when it is read again.
pub fn package_names(text: &str) {
    let stays = |path: &str| {
        Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
    };
    if let Ok(address) = text.parse::<Address>() {
        assert!(stays(&address.to_string()) && address.to_string().parse::<Address>().unwrap() == address);
    }
    if let Ok(platform) = text.parse::<Platform>() {
        assert!(stays(text) && platform.to_string() == text);
    }
    if let Ok(constraint) = text.parse::<Constraint>() {
        assert!(text.parse().ok().is_none_or(|version| constraint.allows(&version)));
    }
    if let Some(name) = enclosed(text) {
        assert!(stays(&name) && enclosed(&name) == Some(name));
    }
    assert!(checksums(text).all(|(hash, name)| !hash.contains(char::is_whitespace) && !name.contains('\n')));
    assert!(!printable(text).contains(char::is_control));
}

/// Panics if `file`, taken as each of the other things that steer a download, proxies loopback or is quoted in an error.
pub fn network_settings(file: &[u8]) {
    let text = String::from_utf8_lossy(file);
    let proxies = Proxies::read(|_| Some(text.to_string()), drop);
    assert!(proxies.for_url(&"https://localhost".parse().unwrap()).is_none());
    _ = proxies.for_url(&"https://a.test".parse().unwrap());
    let errors = [netrc::find(file, "a").err(), docker_candidates(file, "").err()];
    assert!(
        errors
            .iter()
            .flatten()
            .all(|reason| reason.len() < 100 && !reason.contains(char::is_control))
    );
    _ = serde_json::from_slice(file).map(Manifest::targets);
    _ = serde_json::from_slice(file).map(Manifest::archive);
}

fn body(items: &[Item]) -> String {
    let member = |item: &Item| format!("{}:{}", serde_json::json!(item.key), value(&item.value));
    format!("{{{}}}", items.iter().map(member).collect::<Vec<_>>().join(","))
}

fn value(node: &Node) -> String {
    match node {
        Node::Text(text) => serde_json::json!(text).to_string(),
        Node::Word(word) => word.clone(),
        Node::List(elements) => format!("[{}]", elements.iter().map(value).collect::<Vec<_>>().join(",")),
        Node::Body(items) => body(items),
    }
}
