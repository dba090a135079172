//! All of a provider's schemas, still encoded: a large provider has thousands, and a run needs a few.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    mem::take,
    sync::{Mutex, PoisonError},
};

use bytes::Bytes;
use causeway_proto::tfplugin as wire;
use prost::Message;

use crate::{
    client::sort_diagnostics,
    error::{Error, Result},
    plugin::Plugin,
    schema_cache::Slot,
};

/// Schemas that no later start could use stay in memory if they are smaller than this.
const WORTH_A_FILE: usize = 1 << 20;

/// What a schema describes. The cache's files go by these numbers.
#[derive(Clone, Copy)]
pub(crate) enum Section {
    Resources,
    DataSources,
    Ephemerals,
    Functions,
    Listings,
    Identities,
}

pub(crate) struct Catalog {
    /// The provider's reply without its maps, and with the warnings of both calls.
    pub(crate) head: wire::SchemaResponse,
    content: Content,
}

enum Content {
    Held(Vec<BTreeMap<String, Bytes>>),
    Filed(Mutex<File>, Vec<Table>),
}

/// What a file in the cache says of itself.
#[derive(Message)]
struct Index {
    #[prost(message, required, tag = "1")]
    head: wire::SchemaResponse,
    #[prost(message, repeated, tag = "2")]
    sections: Vec<Table>,
}

#[derive(Message)]
struct Table {
    #[prost(btree_map = "string, message", tag = "1")]
    spans: BTreeMap<String, Span>,
}

#[derive(PartialEq, Message)]
struct Span {
    #[prost(uint64, tag = "1")]
    offset: u64,
    #[prost(uint64, tag = "2")]
    length: u64,
    #[prost(fixed32, tag = "3")]
    checksum: u32,
}

impl Catalog {
    pub(crate) async fn fetch(plugin: &Plugin) -> Result<Catalog> {
        let mut head = plugin.get_provider_schema(wire::Empty {}).await?;
        sort_diagnostics(head.diagnostics.clone(), &mut Vec::new())?;
        let identities = plugin.get_resource_identity_schemas(wire::Empty {}).await?;
        sort_diagnostics(identities.diagnostics.clone(), &mut Vec::new())?;
        head.diagnostics.extend(identities.diagnostics);
        let sections = vec![
            take(&mut head.resource_schemas),
            take(&mut head.data_source_schemas),
            take(&mut head.ephemeral_resource_schemas),
            take(&mut head.functions),
            take(&mut head.list_resource_schemas),
            identities.identity_schemas,
        ];
        Ok(Catalog {
            head,
            content: Content::Held(sections),
        })
    }

    pub(crate) fn cached(slot: &Slot) -> Option<Catalog> {
        let (file, index) = slot.open()?;
        Catalog::filed(file, &index)
    }

    /// Does what a provider still needs of the schema call that this catalog has spared it.
    ///
    /// terraform-plugin-framework 1.4.0 learns the prefix of its types' names only in that call or in GetMetadata, which
    /// builds no schema. No provider tells its release, so this goes by the capabilities that 1.4.0 declares: SDKv2
    /// plans no destroy, and later frameworks move state.
    pub(crate) async fn prime(&self, plugin: &Plugin) -> Result<()> {
        let can = self.head.server_capabilities.unwrap_or_default();
        if can.plan_destroy && !can.move_resource_state {
            plugin.get_metadata(wire::Empty {}).await?;
        }
        Ok(())
    }

    fn filed(file: File, index: &[u8]) -> Option<Catalog> {
        let Index { head, sections } = Index::decode(index).ok()?;
        (sections.len() == Section::Identities as usize + 1).then(|| Catalog {
            head,
            content: Content::Filed(Mutex::new(file), sections),
        })
    }

    /// Moves the schemas out of memory and into `slot`, if the disk takes them.
    pub(crate) fn stored(self, slot: &Slot) -> Catalog {
        self.write(slot).ok().flatten().unwrap_or(self)
    }

    fn write(&self, slot: &Slot) -> io::Result<Option<Catalog>> {
        let Content::Held(held) = &self.content else {
            return Ok(None);
        };
        let may_skip = self
            .head
            .server_capabilities
            .is_some_and(|can| can.get_provider_schema_optional);
        if !may_skip && held.iter().flat_map(BTreeMap::values).map(Bytes::len).sum::<usize>() < WORTH_A_FILE {
            return Ok(None);
        }
        let mut draft = slot.begin()?;
        let mut file = |(name, schema): (&String, &Bytes)| {
            let (offset, length) = (draft.append(schema)?, schema.len() as u64);
            Ok((
                name.clone(),
                Span {
                    offset,
                    length,
                    checksum: crc32fast::hash(schema),
                },
            ))
        };
        let table = |schemas: &BTreeMap<_, _>| {
            Ok(Table {
                spans: schemas.iter().map(&mut file).collect::<io::Result<_>>()?,
            })
        };
        let sections = held.iter().map(table).collect::<io::Result<_>>()?;
        let index = Index {
            head: self.head.clone(),
            sections,
        }
        .encode_to_vec();
        let finished = draft.finish(&index)?;
        // Any other provider must be asked at each start, so its file gets no name and goes with this process.
        Ok(Catalog::filed(
            if may_skip {
                slot.keep(finished)
            } else {
                finished.into_file()
            },
            &index,
        ))
    }

    /// In order.
    pub(crate) fn names(&self, section: Section) -> Box<dyn Iterator<Item = &str> + Send + Sync + '_> {
        match &self.content {
            Content::Held(sections) => Box::new(sections[section as usize].keys().map(String::as_str)),
            Content::Filed(_, sections) => Box::new(sections[section as usize].spans.keys().map(String::as_str)),
        }
    }

    pub(crate) fn get(&self, section: Section, name: &str) -> Result<Option<Bytes>> {
        match &self.content {
            Content::Held(sections) => Ok(sections[section as usize].get(name).cloned()),
            Content::Filed(file, sections) => {
                let read = |span: &Span| span.read(&mut file.lock().unwrap_or_else(PoisonError::into_inner));
                sections[section as usize]
                    .spans
                    .get(name)
                    .map(read)
                    .transpose()
                    .map_err(|error| {
                        Error::Source(format!(
                            "cannot read `{name}` from the schema cache ({error}); run again"
                        ))
                    })
            }
        }
    }
}

impl Span {
    fn read(&self, file: &mut File) -> io::Result<Bytes> {
        let mut schema = vec![0; self.length as usize];
        file.seek(SeekFrom::Start(self.offset))?;
        file.read_exact(&mut schema)?;
        match crc32fast::hash(&schema) == self.checksum {
            true => Ok(schema.into()),
            false => Err(io::Error::other("its file was overwritten during this run")),
        }
    }
}
