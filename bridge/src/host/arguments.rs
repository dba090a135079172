//! The arguments of `pulumi package add`, with the manifest file that they name.

use std::{fs::File, io::Read, path::Path};

use crate::{
    error::{Error, Result},
    spec::{Flags, MAX_MANIFEST_SIZE, Manifest, WantedSource, flaws_of_form},
};

/// A package as the user typed it. It becomes a spec once a release is chosen.
pub(crate) struct TypedPackage {
    pub(crate) flags: Flags,
    pub(crate) manifest: Manifest,
    pub(crate) source: WantedSource,
}

impl TypedPackage {
    /// `folder` is the project's, from which a manifest's path starts.
    pub(crate) fn read(words: &[String], folder: &Path) -> Result<TypedPackage> {
        let flags = Flags::read(words)?;
        let manifest = match &flags.manifest {
            Some(file) => read_manifest(&folder.join(file))?,
            None => Manifest::default(),
        };
        manifest.refuse(flaws_of_form(&manifest))?;
        let source = flags.wanted_source(&manifest)?;
        Ok(TypedPackage {
            flags,
            manifest,
            source,
        })
    }
}

pub(crate) fn read_manifest(path: &Path) -> Result<Manifest> {
    let file = path.display().to_string();
    let mut text = String::new();
    // A little past the limit, so that the parser can refuse it and the cut need not fall within a letter.
    let read = File::open(path).and_then(|it| it.take(MAX_MANIFEST_SIZE as u64 + 4).read_to_string(&mut text));
    read.map_err(|error| {
        Error::new(format!(
            "cannot read the manifest {file}: {error}; give a TOML file in UTF-8, by its path from the project"
        ))
    })?;
    Ok(Manifest::parse(Some(file), &text)?)
}
