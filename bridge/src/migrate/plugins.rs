//! The packages of a stack's providers, including those that are plugins of their own and so have no parameter.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};

use super::stack::package_of;
use crate::{
    host::{Project, find_plugin, plugin_spec, say},
    pulumi::{PluginName, StackResource},
    shape::RECORD,
    spec::PackageSpec,
};

/// What is at hand under a plugin's name.
#[derive(Clone)]
enum Installed {
    Nothing,
    /// The path of a plugin that is not built on Causeway.
    Other(String),
    Ours(Box<PackageSpec>),
}

/// Looks at each plugin once.
pub(crate) struct Plugins {
    project: Option<Project>,
    known: BTreeMap<PluginName, Installed>,
}

impl Plugins {
    pub(crate) fn new(project: Option<Project>) -> Plugins {
        Plugins {
            project,
            known: BTreeMap::new(),
        }
    }

    /// The package of a provider resource, if it is a bridged one. If we have written any of the resources that it
    /// `manages`, it is an error that it should have none.
    pub(crate) fn package_of<'a>(
        &mut self,
        provider: &StackResource,
        mut manages: impl Iterator<Item = &'a StackResource>,
    ) -> Result<Option<PackageSpec>> {
        let Some(plugin) = provider.plugin() else {
            return package_of(provider);
        };
        let ours = manages.find(|resource| !resource.outputs.json(RECORD).is_null());
        let Some(ours) = ours.map(|resource| resource.urn.name()) else {
            return self.package_named(&plugin);
        };
        match self.look_up(&plugin)? {
            Installed::Ours(spec) => Ok(Some(*spec)),
            Installed::Nothing => bail!(
                "the resource '{ours}' is of the plugin {plugin}, which is built on Causeway and is not installed; \
                 run `pulumi plugin install resource {plugin}`"
            ),
            Installed::Other(path) => bail!(
                "the resource '{ours}' was deployed by a plugin {plugin} that is built on Causeway, and {path} is not \
                 that plugin's own binary; put that in its place"
            ),
        }
    }

    /// The package of a plugin, if that is at hand and built on Causeway.
    pub(crate) fn package_named(&mut self, plugin: &PluginName) -> Result<Option<PackageSpec>> {
        let is_new = !self.known.contains_key(plugin);
        match self.look_up(plugin)? {
            Installed::Ours(spec) => return Ok(Some(*spec)),
            Installed::Nothing if is_new => say(&format!(
                "warning: the plugin {plugin} is not installed, and is left out. If it is built on Causeway, run \
                 `pulumi plugin install resource {plugin}`, and then this again"
            )),
            Installed::Nothing | Installed::Other(_) => {}
        }
        Ok(None)
    }

    fn look_up(&mut self, plugin: &PluginName) -> Result<Installed> {
        if let Some(known) = self.known.get(plugin) {
            return Ok(known.clone());
        }
        let installed = inspect(plugin, self.project.as_ref());
        let installed = installed.with_context(|| format!("cannot use the plugin {plugin}"))?;
        self.known.insert(plugin.clone(), installed.clone());
        Ok(installed)
    }
}

fn inspect(plugin: &PluginName, project: Option<&Project>) -> Result<Installed> {
    let Some(binary) = find_plugin(plugin, project)? else {
        return Ok(Installed::Nothing);
    };
    let path = binary.display().to_string();
    let Some(spec) = plugin_spec(&binary)? else {
        return Ok(Installed::Other(path));
    };
    ensure!(
        spec.name() == plugin.name,
        "{path} is the plugin of the package {}; put the right one in its place",
        spec.name()
    );
    if spec.lacks_hooks {
        say(&format!(
            "warning: the plugin {plugin} has hooks, which only it can run. This goes by the provider's own values as \
             they are stored, so first run `pulumi refresh` if an earlier release of the plugin stored any"
        ));
    }
    Ok(Installed::Ours(Box::new(spec)))
}
