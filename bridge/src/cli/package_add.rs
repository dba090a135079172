//! The command `pulumi package add`, and the server that it records for the plugin.

use url::Url;

use crate::{host::ListedPackage, pulumi::PluginName};

/// Where this build is published, if it is a release.
const RELEASE_SERVER: Option<&str> = option_env!("CAUSEWAY_RELEASE_SERVER");

/// The arguments of `pulumi` that add a package. `package` is what follows the plugin's name.
pub(super) fn words(plugin: &PluginName, server: Option<&str>, package: &[String]) -> Vec<String> {
    let PluginName { name, version } = plugin;
    let plugin = format!("{name}@{version}").trim_end_matches('@').to_owned();
    let mut words = vec!["package".to_owned(), "add".to_owned(), plugin];
    words.extend(server.map(|url| format!("--server={url}")));
    words.push("--".to_owned());
    words.extend_from_slice(package);
    words
}

/// The server for a package on Causeway that has none: that of the project's others, or else this release's own.
pub(super) fn usual_server(listed: &[ListedPackage]) -> Option<&str> {
    let mut ours = listed.iter().filter(|package| package.plugin.name == "causeway");
    ours.find_map(|package| package.server.as_deref())
        .or(RELEASE_SERVER.filter(|url| !url.is_empty()))
}

/// Refuses a package whose entry Pulumi would strip of its checksums, so that teammates ran the plugin unchecked.
pub(super) fn ensure_no_checksums(package: &ListedPackage) -> anyhow::Result<()> {
    anyhow::ensure!(
        !package.has_checksums,
        "Pulumi would drop the `checksums` of the package {}; take them out of its entry, run this again, and put \
         them back",
        package.name
    );
    Ok(())
}

/// Refuses a server that Pulumi cannot use, or that is unsafe to store. The error never quotes it.
pub(super) fn check_server(text: &str) -> Result<(), &'static str> {
    let url = Url::parse(text).ok();
    let url = url.filter(|url| url.has_host() && ["http", "https", "github", "gitlab"].contains(&url.scheme()));
    let url = url.ok_or("write https://HOST/PATH, or github://api.github.com/OWNER/REPOSITORY")?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err("it is stored in Pulumi.yaml and in the state, so leave out its password, token or query");
    }
    // Pulumi's generators write it into source code as it is.
    if !text.chars().all(|c| c.is_ascii_graphic() && !"\"'`\\#".contains(c)) {
        return Err("percent-encode its spaces, quotes and other special characters");
    }
    Ok(())
}

#[test]
fn a_server_is_a_plain_url_that_pulumi_knows() {
    for good in [
        "https://files.example.test/causeway/v${VERSION}",
        "github://api.github.com/owner/repository",
    ] {
        assert_eq!(check_server(good), Ok(()));
    }
    for (bad, cause) in [
        ("files.example.test/causeway", "write https://"),
        ("file:///srv/causeway", "write https://"),
        ("https://me:hush@files.example.test", "password"),
        ("https://files.example.test?token=hush", "token"),
        ("https://files.example.test/a\"b", "percent-encode"),
        ("https://files.example.test/a\nb", "percent-encode"),
    ] {
        assert!(check_server(bad).unwrap_err().contains(cause), "{bad}");
    }
}
