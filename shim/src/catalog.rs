//! All of a provider's schemas, still encoded: a large provider has thousands, and a run needs a few.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    mem::take,
};

use bytes::Bytes;
use causeway_proto::tfplugin as wire;
use parking_lot::Mutex;
use prost::Message;
use serde::{Deserialize, Serialize};

use crate::{
    client::check_diagnostics,
    error::{Error, Result},
    plugin::Plugin,
    schema_cache::{CacheEntry, PartialFile},
};

/// Schemas that no later start could use stay in memory if they are smaller than this.
const MIN_TEMPORARY_FILE: usize = 1 << 20;

/// What a schema describes. The cache's files go by these numbers.
#[derive(Clone, Copy)]
pub(crate) enum Section {
    Resources,
    DataSources,
    Ephemerals,
    Functions,
    Listings,
    Actions,
    Identities,
}

const SECTIONS: usize = Section::Identities as usize + 1;

/// For each [`Section`], something by the name of each type.
type Sections<T> = [BTreeMap<String, T>; SECTIONS];

pub(crate) struct Catalog {
    /// The provider's reply without its maps, and with the warnings of both calls.
    pub(crate) head: wire::SchemaResponse,
    content: Content,
    /// Why the next start will have to ask the provider again, though it need not.
    pub(crate) cache_fault: Option<io::Error>,
}

enum Content {
    InMemory(Sections<Bytes>),
    InFile(Mutex<File>, Sections<Span>),
}

/// Where each record lies in a file of the cache.
///
/// The records are the provider's own protobuf, so that writing the file decodes none of them.
#[derive(Serialize, Deserialize)]
struct Index {
    head: Span,
    sections: Sections<Span>,
}

/// The place of one record.
#[derive(Serialize, Deserialize)]
struct Span {
    offset: u64,
    length: u64,
    checksum: u32,
}

impl Catalog {
    pub(crate) async fn fetch(plugin: &Plugin) -> Result<Catalog> {
        let mut head = plugin.get_provider_schema(wire::Empty {}).await?;
        check_diagnostics(head.diagnostics.clone(), &mut Vec::new())?;
        let identities = plugin.get_resource_identity_schemas(wire::Empty {}).await?;
        check_diagnostics(identities.diagnostics.clone(), &mut Vec::new())?;
        head.diagnostics.extend(identities.diagnostics);
        let sections = [
            take(&mut head.resource_schemas),
            take(&mut head.data_source_schemas),
            take(&mut head.ephemeral_resource_schemas),
            take(&mut head.functions),
            take(&mut head.list_resource_schemas),
            take(&mut head.action_schemas),
            identities.identity_schemas,
        ];
        Ok(Catalog {
            head,
            content: Content::InMemory(sections),
            cache_fault: None,
        })
    }

    pub(crate) fn cached(entry: &CacheEntry) -> Option<Catalog> {
        let (file, index) = entry.open()?;
        Catalog::from_file(file, &index)
    }

    /// Makes up for the schema call, which a start from the cache skips.
    ///
    /// terraform-plugin-framework 1.4.0 learns the prefix of its types' names only in that call or in GetMetadata,
    /// which builds no schema. No provider tells its release, so this goes by the capabilities that 1.4.0 declares:
    /// SDKv2 plans no destroy, and later frameworks move state.
    pub(crate) async fn initialize_provider(&self, plugin: &Plugin) -> Result<()> {
        let can = self.head.server_capabilities.unwrap_or_default();
        if can.plan_destroy && !can.move_resource_state {
            plugin.get_metadata(wire::Empty {}).await?;
        }
        Ok(())
    }

    /// Reads the index and the head. Each schema is read only when it is asked for.
    fn from_file(mut file: File, index: &[u8]) -> Option<Catalog> {
        let index: Index = rmp_serde::from_slice(index).ok()?;
        let head = index.head.read(&mut file).ok()?;
        Some(Catalog {
            head: wire::SchemaResponse::decode(head).ok()?,
            content: Content::InFile(Mutex::new(file), index.sections),
            cache_fault: None,
        })
    }

    /// Moves the schemas out of memory and into `entry`, if the disk takes them.
    pub(crate) fn stored(self, entry: &CacheEntry) -> Catalog {
        match self.write(entry) {
            Ok(written) => written.unwrap_or(self),
            Err(error) => Catalog {
                cache_fault: self.may_skip_call().then_some(error),
                ..self
            },
        }
    }

    fn may_skip_call(&self) -> bool {
        let can = self.head.server_capabilities.unwrap_or_default();
        can.get_provider_schema_optional
    }

    fn write(&self, entry: &CacheEntry) -> io::Result<Option<Catalog>> {
        let Content::InMemory(sections) = &self.content else {
            return Ok(None);
        };
        let may_skip = self.may_skip_call();
        if !may_skip
            && sections
                .iter()
                .flat_map(BTreeMap::values)
                .map(Bytes::len)
                .sum::<usize>()
                < MIN_TEMPORARY_FILE
        {
            return Ok(None);
        }
        let mut partial = entry.begin()?;
        let mut index = Index {
            head: Span::write(&mut partial, &self.head.encode_to_vec())?,
            sections: Sections::default(),
        };
        for (schemas, spans) in sections.iter().zip(&mut index.sections) {
            for (name, schema) in schemas {
                spans.insert(name.clone(), Span::write(&mut partial, schema)?);
            }
        }
        let index = rmp_serde::to_vec_named(&index).map_err(io::Error::other)?;
        let finished = partial.finish(&index)?;
        // Any other provider must be asked at each start, so its file gets no name and goes with this process.
        let file = if may_skip {
            entry.keep(finished)?
        } else {
            finished.into_file()
        };
        Ok(Catalog::from_file(file, &index))
    }

    /// The names in a section, sorted.
    pub(crate) fn names(&self, section: Section) -> Box<dyn Iterator<Item = &str> + Send + Sync + '_> {
        match &self.content {
            Content::InMemory(sections) => Box::new(sections[section as usize].keys().map(String::as_str)),
            Content::InFile(_, sections) => Box::new(sections[section as usize].keys().map(String::as_str)),
        }
    }

    pub(crate) fn get(&self, section: Section, name: &str) -> Result<Option<Bytes>> {
        match &self.content {
            Content::InMemory(sections) => Ok(sections[section as usize].get(name).cloned()),
            Content::InFile(file, sections) => {
                let Some(span) = sections[section as usize].get(name) else {
                    return Ok(None);
                };
                let schema = span.read(&mut file.lock()).map_err(|error| {
                    Error::Source(format!(
                        "cannot read `{name}` from the schema cache ({error}); run again"
                    ))
                })?;
                Ok(Some(schema))
            }
        }
    }
}

impl Span {
    fn write(partial: &mut PartialFile, record: &[u8]) -> io::Result<Span> {
        Ok(Span {
            offset: partial.append(record)?,
            length: record.len() as u64,
            checksum: crc32fast::hash(record),
        })
    }

    fn read(&self, file: &mut File) -> io::Result<Bytes> {
        let mut record = vec![0; self.length as usize];
        file.seek(SeekFrom::Start(self.offset))?;
        file.read_exact(&mut record)?;
        if crc32fast::hash(&record) != self.checksum {
            return Err(io::Error::other("its file was overwritten during this run"));
        }
        Ok(record.into())
    }
}
