//! Which package takes over the objects of a provider that a state file names.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use base64::{Engine, engine::general_purpose::STANDARD};
use causeway_shim::{Address, Locked, statefile::ProviderConfig};
use semver::Version;

use crate::{
    error::Error,
    host::Sdk,
    pulumi::PluginName,
    spec::{Manifest, PackageSpec, Source, parameter},
};

/// Where a release was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ReleaseOrigin {
    Flag,
    Project,
    LockFile,
}

impl ReleaseOrigin {
    pub(crate) fn name(self) -> &'static str {
        match self {
            ReleaseOrigin::Flag => "--provider",
            ReleaseOrigin::Project => "the project's packages",
            ReleaseOrigin::LockFile => ".terraform.lock.hcl",
        }
    }
}

pub(crate) struct PackageChoice {
    pub(crate) sdk: Sdk,
    pub(crate) origin: ReleaseOrigin,
    /// What the import has added to the package's own flags.
    pub(crate) added_types: Vec<String>,
    pub(crate) has_new_working_dir: bool,
}

impl PackageChoice {
    fn new(sdk: Sdk, origin: ReleaseOrigin) -> PackageChoice {
        PackageChoice {
            sdk,
            origin,
            added_types: Vec::new(),
            has_new_working_dir: false,
        }
    }

    /// The flags that `pulumi package add` must be given, besides any that the project has.
    pub(crate) fn added_flags(&self) -> Vec<String> {
        let include = (!self.added_types.is_empty()).then(|| ["--include".into(), self.added_types.join(",")]);
        let folder = self.sdk.spec.working_dir.as_deref().unwrap_or(".");
        let working_dir = self
            .has_new_working_dir
            .then(|| ["--working-dir".into(), folder.into()]);
        include.into_iter().chain(working_dir).flatten().collect()
    }
}

/// The packages to choose from, the best first.
pub(crate) struct Packages {
    pub(crate) all: Vec<PackageChoice>,
    /// The providers that the project lists.
    listed: Vec<Address>,
}

impl Packages {
    pub(crate) fn new(
        flags: &[(Address, Version)],
        project: Vec<Sdk>,
        listed: Vec<Address>,
        locked: &[Locked],
    ) -> Result<Packages> {
        let mut all = Vec::new();
        for (address, version) in flags {
            // The project's own flags still hold, since they decide the tokens.
            let own: Vec<_> = project
                .iter()
                .filter(|sdk| is_from(&sdk.spec.source, address))
                .collect();
            for like in own.iter().map(|sdk| Some(*sdk)).chain(own.is_empty().then_some(None)) {
                let sdk = match like {
                    Some(sdk) if sdk.version == version.to_string() => sdk.clone(),
                    _ => released(address, version, &[], like)?,
                };
                all.push(PackageChoice::new(sdk, ReleaseOrigin::Flag));
            }
        }
        for sdk in project {
            let mut choice = PackageChoice::new(sdk, ReleaseOrigin::Project);
            let spec = &choice.sdk.spec;
            // An import that was interrupted may have left an SDK that the project's file does not list.
            if is_as_imported(spec) && !listed.iter().any(|address| is_from(&spec.source, address)) {
                choice.has_new_working_dir = spec.working_dir.is_some();
                choice.added_types = spec.manifest.include.clone();
            }
            all.push(choice);
        }
        // A provider whose type cannot name a package is as good as not there.
        let locked = locked
            .iter()
            .filter_map(|it| released(&it.address, &it.version, &it.hashes, None).ok());
        all.extend(locked.map(|sdk| PackageChoice::new(sdk, ReleaseOrigin::LockFile)));
        Ok(Packages { all, listed })
    }

    /// Has Pulumi download the plugin from `server`, for each package that the project lacks.
    pub(crate) fn set_server(&mut self, server: Option<&str>) {
        for package in 0..self.all.len() {
            if self.in_project(self.all[package].sdk.spec.name()).is_none() {
                self.all[package].sdk.server = server.map(String::from);
            }
        }
    }

    /// Gives a package these types. One that the project lacks gets no others, which keeps its SDK small.
    pub(crate) fn include<'a>(&mut self, package: usize, types: impl Iterator<Item = &'a str>) {
        let is_new = self.in_project(self.all[package].sdk.spec.name()).is_none();
        let PackageChoice { sdk, added_types, .. } = &mut self.all[package];
        for name in types.collect::<BTreeSet<_>>() {
            if !sdk.spec.includes(name) || (is_new && sdk.spec.manifest.include.is_empty()) {
                sdk.spec.manifest.include.push(name.to_owned());
                added_types.push(name.to_owned());
            }
        }
        if !added_types.is_empty() {
            sdk.parameter = STANDARD.encode(parameter::write(&sdk.spec));
        }
    }

    pub(crate) fn set_working_dir(&mut self, package: usize, folder: Option<String>) {
        let PackageChoice {
            sdk,
            has_new_working_dir,
            ..
        } = &mut self.all[package];
        if sdk.spec.working_dir != folder {
            sdk.spec.working_dir = folder;
            sdk.parameter = STANDARD.encode(parameter::write(&sdk.spec));
            *has_new_working_dir = true;
        }
    }

    /// The project's own release of a package, if that is another.
    pub(crate) fn other_release(&self, sdk: &Sdk) -> Option<&str> {
        self.in_project(sdk.spec.name())
            .map(|own| own.version.as_str())
            .filter(|version| *version != sdk.version)
    }

    pub(crate) fn in_project(&self, name: &str) -> Option<&Sdk> {
        let of_project = self.all.iter().filter(|choice| choice.origin == ReleaseOrigin::Project);
        of_project.map(|choice| &choice.sdk).find(|sdk| sdk.spec.name() == name)
    }

    /// The position of the package for a resource of the type `type_name`.
    pub(crate) fn choose(&self, provider: &ProviderConfig, type_name: &str) -> Result<usize> {
        let (address, ty) = (provider.source(), provider.provider_type());
        let fits = |PackageChoice { sdk, origin, .. }: &PackageChoice| match &address {
            Some(address) if *origin != ReleaseOrigin::Flag => is_from(&sdk.spec.source, address),
            _ => sdk.spec.source.provider_type() == ty,
        };
        let source = address
            .as_ref()
            .map_or_else(|| format!("NAMESPACE/{ty}"), Address::to_string);
        let best = self.all.iter().find(|choice| fits(choice)).map(|choice| choice.origin);
        let is_listed = |listed: &Address| address.as_ref().map_or(listed.name == ty, |it| is_same(listed, it));
        if best.is_none_or(|origin| origin == ReleaseOrigin::LockFile) && self.listed.iter().any(is_listed) {
            bail!("the project lists a package for {ty}, and has no SDK for it; run `pulumi install`");
        }
        let is_usable = |choice: &PackageChoice| {
            let is_excluded = choice.sdk.spec.manifest.exclude.iter().any(|name| name == type_name);
            fits(choice) && !is_excluded && (choice.origin != ReleaseOrigin::LockFile || best == Some(choice.origin))
        };
        let has_type = self
            .all
            .iter()
            .position(|choice| is_usable(choice) && choice.sdk.spec.includes(type_name));
        match (has_type.or_else(|| self.all.iter().position(is_usable)), best) {
            (Some(position), _) => Ok(position),
            (None, Some(_)) => {
                bail!("the package for {ty} leaves out `{type_name}`; add it again without that type in --exclude")
            }
            (None, None) => bail!(
                "no release of the provider {ty} is known; run `causeway add {source} VERSION`, \
                 name the folder that has the configuration and its .terraform.lock.hcl with --config, or \
                 give --provider {source}@VERSION"
            ),
        }
    }
}

/// Whether a package has no other flags than an import gives.
fn is_as_imported(spec: &PackageSpec) -> bool {
    let mut manifest = Manifest::default();
    manifest.include.clone_from(&spec.manifest.include);
    let plain = PackageSpec {
        manifest,
        type_flags: Default::default(),
        ..spec.clone()
    };
    matches!(spec.source, Source::Remote { .. }) && *spec == plain
}

/// Whether a package is made of the provider at `address`. A binary has only its type to go by.
pub(crate) fn is_from(source: &Source, address: &Address) -> bool {
    match source {
        Source::Remote { url, .. } => url.parse().is_ok_and(|own| is_same(&own, address)),
        Source::Local { .. } => source.provider_type() == address.name,
    }
}

/// The two public registries serve the same providers.
fn is_same(a: &Address, b: &Address) -> bool {
    let is_public = |it: &Address| ["registry.opentofu.org", "registry.terraform.io"].contains(&it.host.as_str());
    (&a.namespace, &a.name) == (&b.namespace, &b.name) && (a.host == b.host || (is_public(a) && is_public(b)))
}

/// The package that `pulumi package add` would make of a release, with the plugin and flags of one `like` it.
fn released(address: &Address, version: &Version, hashes: &[String], like: Option<&Sdk>) -> Result<Sdk> {
    let source = Source::Remote {
        url: address.to_string(),
        version: version.to_string(),
    };
    let mut spec = match like {
        Some(like) => PackageSpec {
            source,
            ..like.spec.clone()
        },
        None => PackageSpec::new(source, Manifest::default())
            .checked()
            .map_err(Error::into_unredacted)?,
    };
    spec.hashes = hashes.to_vec();
    Ok(Sdk {
        plugin: like.map_or_else(PluginName::causeway, |like| like.plugin.clone()),
        version: version.to_string(),
        parameter: STANDARD.encode(parameter::write(&spec)),
        spec,
        server: like.and_then(|like| like.server.clone()),
    })
}

#[test]
fn a_flag_goes_before_the_project_and_that_before_the_lock_file() {
    let address = |text: &str| text.parse::<Address>().unwrap();
    let sdk = |arguments: &str| {
        let spec = crate::testing::spec(arguments).unwrap();
        Sdk {
            plugin: Default::default(),
            version: "2.0.0".into(),
            parameter: String::new(),
            spec,
            server: None,
        }
    };
    let lock = ["a/x", "a/y", "a/z"].map(|source| format!("provider \"{source}\" {{ version = \"1.0.0\" }}\n"));
    let locked = Locked::read(lock.concat().as_bytes()).unwrap();
    let choose = |flags: &[_], source: &str, type_name: &str| {
        let project = vec![
            sdk("a/x --include x_one --exclude x_four"),
            sdk("a/x --include x_two --exclude x_four --provider-name two"),
        ];
        let packages = Packages::new(flags, project, vec![address("a/x"), address("a/z")], &locked).unwrap();
        let chosen = packages.choose(&ProviderConfig::default_of(&address(source)), type_name);
        let spell = |PackageChoice { sdk, origin, .. }: &PackageChoice| {
            format!("{} {} {origin:?}", sdk.spec.name(), sdk.version)
        };
        chosen.map_or_else(|error| error.to_string(), |position| spell(&packages.all[position]))
    };
    assert_eq!(choose(&[], "registry.terraform.io/a/x", "x_two"), "two 2.0.0 Project");
    assert_eq!(
        choose(&[(address("a/x"), Version::new(3, 0, 0))], "a/x", "x_two"),
        "two 3.0.0 Flag"
    );
    assert_eq!(
        choose(&[(address("a/x"), Version::new(2, 0, 0))], "former/x", "x_one"),
        "x 2.0.0 Flag"
    );
    assert_eq!(choose(&[], "a/y", "y_one"), "y 1.0.0 LockFile");
    assert_eq!(choose(&[], "a/x", "x_three"), "x 2.0.0 Project");
    assert!(choose(&[], "a/x", "x_four").contains("leaves out `x_four`"));
    assert!(choose(&[], "a/z", "z_one").contains("run `pulumi install`"));
    assert!(choose(&[], "example.test/a/x", "x_one").contains("no release of the provider x"));
}
