//! What a page says, before it is held to a schema.

use std::collections::{BTreeMap, HashMap};

use super::{
    blocks::{Block, Kind, blocks},
    body::markdown,
    entry::Item,
    import::{self, Example},
};

/// Of a heading or a lead. What comes before a list names its object in a few words, if at all.
const MAX_TITLE_WORDS: usize = 40;
const MAX_TITLE_LENGTH: usize = 1000;
/// More than a page within the limit of size has, unless they say nothing.
const MAX_LISTS: usize = 50_000;

#[derive(Debug, Default)]
pub(crate) struct Page {
    /// What stands between its title and its first section.
    pub(super) summary: String,
    pub(super) lists: Vec<List>,
    pub(super) imports: Vec<Example>,
}

/// A list of arguments or attributes, all of one object.
#[derive(Debug, Default)]
pub(super) struct List {
    /// The words that introduce it.
    pub(super) lead: String,
    /// Those that it stands under, the nearest last.
    pub(super) headings: Vec<String>,
    pub(super) standing: Standing,
    /// Whether it is in the part about outputs.
    pub(super) is_of_outputs: bool,
    pub(super) entries: BTreeMap<String, Entry>,
}

/// What a list's place on the page says of its object.
#[derive(Debug, Default, PartialEq)]
pub(super) enum Standing {
    /// It opens a part such as "Argument Reference", and so is likely the type's own.
    Opening,
    #[default]
    Unknown,
    /// It lies within an item, or its items are written as paths.
    Nested,
    /// A generated page gives the dotted path.
    At(String),
}

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) text: String,
    /// The list within its item, as Markdown. Unless the entry is an object, that tells of its values.
    pub(super) sublist: String,
    /// The place on the page that it links to.
    pub(super) anchor: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Summary,
    Arguments,
    Attributes,
    Examples,
    Import,
    Other,
}

impl Page {
    /// An error gives the line, the cause and the remedy.
    pub(crate) fn parse(file: &[u8]) -> Result<Page, String> {
        let mut reader = Reader::default();
        for block in blocks(&markdown(file)?) {
            reader.read(block);
        }
        Ok(Page {
            summary: summary(&reader.summary),
            lists: reader.lists,
            imports: import::examples(&reader.import),
        })
    }
}

struct Heading {
    level: usize,
    text: String,
    part: Part,
}

/// Where an entry has been put.
struct Filed {
    list: usize,
    name: String,
}

#[derive(Default)]
struct Reader {
    summary: Vec<Block>,
    import: Vec<Block>,
    lists: Vec<List>,
    has_title: bool,
    /// Those that the next block stands under, without the title.
    headings: Vec<Heading>,
    lead: String,
    /// Whether the next list is the first under a heading such as "Argument Reference".
    is_opening: bool,
    /// Since the last heading or lead, the list of each object by its path from there.
    open_lists: HashMap<String, usize>,
    /// By depth, the items that the next one may lie within.
    outer_items: Vec<Option<Filed>>,
}

impl Reader {
    fn part(&self) -> Part {
        self.headings.last().map_or(Part::Summary, |heading| heading.part)
    }

    fn read(&mut self, block: Block) {
        match (block.kind, self.part()) {
            (Kind::Heading { level }, _) => self.enter(level, &block.text),
            (_, Part::Summary) => self.summary.push(block),
            (_, Part::Import) => self.import.push(block),
            (_, Part::Examples) | (Kind::Code, _) => {}
            (Kind::Paragraph, _) if block.is_note() => {}
            (Kind::Paragraph, _) => self.begin_lists(title(&block.text)),
            (Kind::Item { .. }, _) if self.lists.len() >= MAX_LISTS => {}
            (Kind::Item { depth }, _) => self.add_item(depth, block),
        }
    }

    fn enter(&mut self, level: usize, text: &str) {
        let named_part = part_named(level, text);
        let is_first = !std::mem::replace(&mut self.has_title, true);
        if is_first && (level == 1 || named_part.is_none()) {
            return;
        }
        self.headings.retain(|outer| outer.level < level);
        let outer_part = self.headings.last().map(|outer| outer.part);
        self.headings.push(Heading {
            level,
            text: title(text),
            part: named_part.or(outer_part).unwrap_or(Part::Other),
        });
        self.is_opening = outer_part.is_none() && named_part.is_some();
        self.begin_lists(String::new());
    }

    fn begin_lists(&mut self, lead: String) {
        self.lead = lead;
        self.open_lists = HashMap::new();
        self.outer_items.clear();
    }

    fn add_item(&mut self, depth: usize, block: Block) {
        self.outer_items.resize_with(depth, || None);
        let outer = self.outer_items.last().and_then(Option::as_ref);
        let outer_entry = outer.and_then(|outer| self.lists.get_mut(outer.list)?.entries.get_mut(&outer.name));
        if let Some(entry) = outer_entry {
            entry.sublist += &format!("\n- {}", block.text);
        }
        let Some(item) = Item::read(&block.text) else {
            return self.outer_items.push(None);
        };
        let outer_name = outer.map(|outer| title(&outer.name));
        let parents: Vec<_> = outer_name.as_deref().into_iter().chain(item.parents).collect();
        let list = self.list_of(parents.join("."));
        let name = item.name.to_owned();
        self.lists[list].entries.entry(name.clone()).or_insert(Entry {
            text: item.text,
            sublist: String::new(),
            anchor: block.anchor,
        });
        self.outer_items.push(Some(Filed { list, name }));
    }

    /// The position of the list that takes items with these dotted parents.
    fn list_of(&mut self, parents: String) -> usize {
        if let Some(position) = self.open_lists.get(&parents) {
            return *position;
        }
        let heading = self.headings.last().map_or("", |heading| &heading.text);
        let standing = match heading.strip_prefix("Nested Schema for ") {
            _ if !parents.is_empty() => Standing::Nested,
            Some(path) => Standing::At(path.trim_matches('`').to_owned()),
            None if std::mem::take(&mut self.is_opening) => Standing::Opening,
            None => Standing::Unknown,
        };
        self.lists.push(List {
            lead: title(if parents.is_empty() { &self.lead } else { &parents }),
            headings: self.headings.iter().map(|heading| heading.text.clone()).collect(),
            standing,
            is_of_outputs: self.part() == Part::Attributes,
            entries: BTreeMap::new(),
        });
        self.open_lists.insert(parents, self.lists.len() - 1);
        self.lists.len() - 1
    }
}

/// The part that a heading starts. Below the second level a heading may be a block's name, and must say more.
fn part_named(level: usize, heading: &str) -> Option<Part> {
    let heading = heading.to_lowercase();
    let mut words = heading.split([' ', ':', '*']).filter(|word| !word.is_empty());
    let first = words.next()?;
    if level > 2
        && !matches!(
            (first, words.next()),
            (_, Some("reference" | "usage")) | ("import", None)
        )
    {
        return None;
    }
    match first {
        "argument" | "arguments" | "schema" => Some(Part::Arguments),
        "attribute" | "attributes" => Some(Part::Attributes),
        "example" | "examples" => Some(Part::Examples),
        "import" | "imports" | "importing" => Some(Part::Import),
        _ => None,
    }
}

/// The start of a text. Each list has a copy, so it must be short whatever the page.
fn title(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_TITLE_LENGTH)];
    let words: Vec<_> = start.split_whitespace().take(MAX_TITLE_WORDS).collect();
    words.join(" ")
}

/// Examples are in HCL, so they go, with the paragraphs that announce them.
fn summary(blocks: &[Block]) -> String {
    let mut summary = String::new();
    let mut is_in_list = false;
    for (position, block) in blocks.iter().enumerate() {
        let is_before_code = blocks.get(position + 1).is_some_and(|next| next.kind == Kind::Code);
        let start = match block.kind {
            Kind::Paragraph if is_before_code && block.text.ends_with(':') => continue,
            Kind::Paragraph if !block.text.is_empty() => "\n\n",
            Kind::Item { .. } if is_in_list => "\n- ",
            Kind::Item { .. } => "\n\n- ",
            _ => continue,
        };
        is_in_list = block.kind != Kind::Paragraph;
        summary.extend([start, &block.text]);
    }
    summary.trim().to_owned()
}
