//! Reading a provider's releases from a repository of an OCI registry.

use std::path::Path;

use reqwest::{Url, header::LINK};
use semver::Version;
use serde::Deserialize;

use super::{
    Notice, Outcome,
    address::Package,
    contents::Hashes,
    http::Web,
    oci::{self, Digest, MANIFEST_TYPES, Manifest, Repository, Target},
    oci_session::Session,
    offer::{Location, Offer},
    registry::resolve,
    reply::Document,
};

/// A page has a hundred tags or more, and no provider has a thousand releases.
const MAX_PAGES: usize = 100;

pub(super) struct OciMirror {
    session: Session,
}

#[derive(Deserialize)]
struct Tags {
    tags: Option<Vec<String>>,
}

impl OciMirror {
    pub(super) fn new(repository: &Repository) -> OciMirror {
        OciMirror {
            session: Session::new(repository.clone()),
        }
    }

    pub(super) fn versions(&mut self, web: &Web) -> Outcome<Vec<Version>> {
        let (mut url, mut versions) = (self.url("tags/list")?, Vec::new());
        for _ in 0..MAX_PAGES {
            let Some(page) = self.document(web, &url, "application/json")? else {
                return Ok(versions);
            };
            let tags = page.json::<Tags>()?.tags.unwrap_or_default();
            versions.extend(tags.iter().filter_map(|tag| oci::version(tag)));
            match next_page(&page) {
                Some(next) => url = resolve(&page.url, next)?,
                None => return Ok(versions),
            }
        }
        let repository = &self.session.repository;
        Err(
            format!("{repository} has more than {MAX_PAGES} pages of tags; keep only the provider's releases in it")
                .into(),
        )
    }

    /// With `hash_all_platforms`, the manifests of the other platforms are read too, so that they can be pinned.
    pub(super) fn offer(&mut self, web: &Web, package: &Package, hash_all_platforms: bool) -> Outcome<Option<Offer>> {
        let (tag, repository) = (oci::tag(&package.version), self.session.repository.clone());
        let faulty = |fault: String| format!("{repository}:{tag} {fault}; push it again in the layout of a provider");
        let url = self.url(&format!("manifests/{tag}"))?;
        let Some(index) = self.document(web, &url, MANIFEST_TYPES)? else {
            return Ok(None);
        };
        let targets = index.json::<Manifest>()?.targets().map_err(faulty)?;
        let (own, others): (Vec<_>, Vec<_>) = targets.iter().partition(|target| target.platform == package.platform);
        let archive = match own[..] {
            [] => return Ok(None),
            [target] => self.archive(web, target)?.map_err(faulty)?,
            _ => Err(faulty(format!("lists {} more than once", package.platform)))?,
        };
        let mut release = Hashes::new();
        for target in others.into_iter().filter(|_| hash_all_platforms) {
            // A mirror may have been given only the platforms that are in use.
            match self.archive(web, target)? {
                Ok(archive) => _ = release.insert(archive.archive_hash()),
                Err(fault) => {
                    let warning = format!("{} is not pinned: {repository}:{tag} {fault}", target.platform);
                    (web.notify)(Notice::Warning(warning));
                }
            }
        }
        Ok(Some(Offer {
            expected: [archive.archive_hash()].into(),
            location: Location::Blob(repository, archive),
            release,
        }))
    }

    /// Saves an archive as `path`. `label` is what the progress calls it.
    pub(super) fn download(&mut self, web: &Web, archive: &Digest, path: &Path, label: &str) -> Outcome<()> {
        let url = self.url(&format!("blobs/{archive}"))?;
        web.save(&url, path, label, || self.session.open(web, &url, "*/*"))
    }

    /// The digest of a platform's archive, or else what is wrong with the release. The outer error is the network's.
    fn archive(&mut self, web: &Web, target: &Target) -> Outcome<Result<Digest, String>> {
        let digest = match target.manifest() {
            Ok(digest) => digest,
            fault => return Ok(fault),
        };
        let url = self.url(&format!("manifests/{digest}"))?;
        Ok(match self.document(web, &url, MANIFEST_TYPES)? {
            Some(manifest) if digest.is_of(&manifest.body) => manifest.json::<Manifest>()?.archive(),
            Some(_) => Err(format!("has a manifest that does not match its digest {digest}")),
            None => Err(format!("lists the manifest {digest}, which is not there")),
        })
    }

    fn document(&mut self, web: &Web, url: &Url, accept: &'static str) -> Outcome<Option<Document>> {
        web.document(url, || self.session.open(web, url, accept))
    }

    fn url(&self, path: &str) -> Outcome<Url> {
        resolve(&self.session.repository.url, path)
    }
}

/// The target of `Link: <URL>; rel="next"`.
fn next_page(page: &Document) -> Option<&str> {
    let headers = page
        .headers
        .get_all(LINK)
        .into_iter()
        .filter_map(|header| header.to_str().ok());
    let mut links = headers
        .flat_map(|header| header.split('<'))
        .filter_map(|link| link.split_once('>'));
    let (url, _) = links.find(|(_, parameters)| parameters.contains("next"))?;
    Some(url)
}
