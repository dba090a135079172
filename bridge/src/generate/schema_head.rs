//! What a package schema says of the package as a whole.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value as Json, json};

use super::json::{compact, documentation};
use crate::{
    pulumi::PluginName,
    spec::{PackageSpec, Source, parameter},
};

/// `plugin` serves the package.
pub(crate) fn of(spec: &PackageSpec, plugin: &PluginName) -> Map<String, Json> {
    let (name, version, provider) = (spec.name(), spec.version(), spec.source.provider_type());
    let major = version.split('.').next().filter(|major| !["0", "1"].contains(major));
    let major = major.map(|major| format!("v{major}/")).unwrap_or_default();
    // A plugin of its own is not the provider's publisher's.
    let url = if let (Source::Remote { url, .. }, false) = (&spec.source, spec.is_plugin) {
        url.as_str()
    } else {
        ""
    };
    let publisher = url.rsplit('/').nth(1);
    // The public registries take a provider from this repository alone. Of any other, nothing is known.
    let is_public = url.starts_with("registry.opentofu.org/") || url.starts_with("registry.terraform.io/");
    let repository = publisher
        .filter(|_| is_public)
        .map(|it| format!("https://github.com/{it}/terraform-provider-{provider}"));
    let package = &spec.manifest.package;
    let description = package.description.as_deref().and_then(documentation);
    let description = description.unwrap_or(format!("The Terraform provider {provider}, as a Pulumi package.").into());
    let go_package = match (
        spec.is_plugin,
        package
            .repository
            .as_deref()
            .and_then(|url| url.strip_prefix("https://")),
    ) {
        (false, _) => format!("github.com/pulumi/pulumi-terraform-provider/sdks/go/{name}/{major}{name}"),
        (true, Some(repository)) => format!("{}/sdk/{major}go/{name}", repository.trim_end_matches('/')),
        (true, None) => format!("example.com/pulumi-{name}/sdk/{major}go/{name}"),
    };
    let parameterization = (!spec.is_plugin).then(|| {
        let parameter = BASE64_STANDARD.encode(parameter::write(spec));
        json!({"baseProvider": {"name": plugin.name, "version": plugin.version}, "parameter": parameter})
    });
    let mut language = json!({
        "csharp": {"compatibility": "tfbridge20", "liftSingleValueMethodReturns": true, "respectSchemaVersion": true},
        "go": {
            "importBasePath": go_package,
            "liftSingleValueMethodReturns": true,
            "generateExtraInputTypes": true,
            "respectSchemaVersion": true,
        },
        "nodejs": {
            "packageDescription": description,
            "compatibility": "tfbridge20",
            "disableUnionOutputTypes": true,
            "liftSingleValueMethodReturns": true,
            "respectSchemaVersion": true,
        },
        "python": {"compatibility": "tfbridge20", "respectSchemaVersion": true, "pyproject": {"enabled": true}},
    });
    // It puts the code at the top of the SDK, and a plugin's import path leads to a folder of the package's name.
    if !spec.is_plugin {
        language["go"]["rootPackageName"] = name.into();
    }
    if !spec.is_plugin && plugin.name == "causeway" {
        let readme = readme(&description, &plugin.version);
        language["nodejs"]["readme"] = readme.as_str().into();
        language["python"]["readme"] = readme.into();
    }
    for (name, settings) in &spec.manifest.language {
        settings
            .iter()
            .for_each(|(key, setting)| language[name][key] = setting.clone());
    }
    let guessed = json!({"publisher": publisher, "repository": repository});
    let ours = json!({
        "name": name,
        "version": version,
        "description": description,
        "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
        "parameterization": parameterization,
        "language": language,
    });
    let given = json!({
        "displayName": package.display_name,
        "keywords": package.keywords,
        "publisher": package.publisher,
        "homepage": package.homepage,
        "repository": package.repository,
        "license": package.license,
        "logoUrl": package.logo_url,
        "pluginDownloadURL": package.download_url,
    });
    let members = |json| {
        if let Json::Object(members) = compact(json) {
            members
        } else {
            Map::new()
        }
    };
    [guessed, given, ours].into_iter().flat_map(members).collect()
}

/// Pulumi's own message for a missing plugin names no cure.
fn readme(description: &str, version: &str) -> String {
    format!(
        "{description}\n\nPulumi generated this SDK, which runs on the plugin Causeway {version}. If `pulumi install` \
         says that the package causeway@{version} is not found, install that release of Causeway, run \
         `causeway install`, and try again.\n"
    )
}
