//! Markdown as a flat run of blocks, each with text that can stand by itself in an SDK.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// What starts a paragraph that the registry shows as a note or a warning.
const CALLOUTS: [&str; 3] = ["->", "~>", "!>"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Heading {
        level: usize,
    },
    Paragraph,
    Code,
    /// Of a list. `depth` is 0 unless that list is within an item.
    Item {
        depth: usize,
    },
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) kind: Kind,
    /// Markdown, unless it is code.
    pub(super) text: String,
    /// The last place on the same page that it links to.
    pub(super) anchor: Option<String>,
}

impl Block {
    pub(super) fn is_note(&self) -> bool {
        self.text.starts_with('>')
    }
}

/// Tables, images and blocks of HTML are left out.
pub(super) fn blocks(markdown: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        reader.read(event);
    }
    for block in reader.blocks.iter_mut().filter(|block| block.kind != Kind::Code) {
        let paragraphs: Vec<_> = block.text.trim().split("\n\n").map(callout_as_quote).collect();
        block.text = paragraphs.join("\n\n");
    }
    reader.blocks
}

fn callout_as_quote(paragraph: &str) -> String {
    match CALLOUTS.iter().find_map(|mark| paragraph.strip_prefix(mark)) {
        Some(note) => format!("> {}", note.trim_start()),
        None => paragraph.to_owned(),
    }
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// The positions of the blocks that have not ended, of which the last takes the text.
    open: Vec<usize>,
    list_depth: usize,
    quote_depth: usize,
    /// How many tables and images the text lies in.
    hidden_depth: usize,
    /// What ends the link that is open.
    link_ending: String,
}

impl Reader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => self.write(&text),
            Event::Code(code) if code.contains('`') => self.write(&format!("`` {code} ``")),
            Event::Code(code) => self.write(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.write(" "),
            Event::InlineHtml(html) => self.write(html_as_text(&html)),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { level, .. } => self.begin(Kind::Heading { level: level as usize }),
            Tag::CodeBlock(_) => self.begin(Kind::Code),
            Tag::Item => {
                self.begin(Kind::Item { depth: self.list_depth });
                self.list_depth += 1;
            }
            Tag::Paragraph => {
                if self.list_depth == 0 {
                    self.begin(Kind::Paragraph);
                }
                self.write(if self.quote_depth == 0 { "\n\n" } else { "\n\n> " });
            }
            Tag::BlockQuote(_) => self.quote_depth += 1,
            Tag::Table(_) | Tag::Image { .. } => self.hidden_depth += 1,
            Tag::Emphasis => self.write("*"),
            Tag::Strong => self.write("**"),
            Tag::Link { dest_url, .. } => self.start_link(&dest_url),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) | TagEnd::CodeBlock => _ = self.open.pop(),
            TagEnd::Paragraph if self.list_depth == 0 => _ = self.open.pop(),
            TagEnd::Item => {
                self.open.pop();
                self.list_depth = self.list_depth.saturating_sub(1);
            }
            TagEnd::BlockQuote(_) => self.quote_depth = self.quote_depth.saturating_sub(1),
            TagEnd::Table | TagEnd::Image => self.hidden_depth = self.hidden_depth.saturating_sub(1),
            TagEnd::Emphasis => self.write("*"),
            TagEnd::Strong => self.write("**"),
            TagEnd::Link => {
                let ending = std::mem::take(&mut self.link_ending);
                self.write(&ending);
            }
            _ => {}
        }
    }

    /// A link within the provider's site would lead nowhere from an SDK, so only its text stays.
    fn start_link(&mut self, url: &str) {
        if url.starts_with("https://") || url.starts_with("http://") {
            self.write("[");
            self.link_ending = format!("]({})", url.replace(' ', "%20"));
        } else if let (Some(anchor), Some(block)) = (url.strip_prefix('#'), self.current()) {
            block.anchor = Some(anchor.to_owned());
        }
    }

    fn begin(&mut self, kind: Kind) {
        self.open.push(self.blocks.len());
        self.blocks.push(Block {
            kind,
            text: String::new(),
            anchor: None,
        });
    }

    fn current(&mut self) -> Option<&mut Block> {
        self.blocks.get_mut(*self.open.last()?)
    }

    fn write(&mut self, text: &str) {
        if self.hidden_depth == 0
            && let Some(block) = self.current()
        {
            block.text.push_str(text);
        }
    }
}

/// Most of what parses as a tag is a placeholder, such as `<region>`.
fn html_as_text(html: &str) -> &str {
    let name = html.trim_start_matches(['<', '/']).split([' ', '/', '>']).next();
    match name.unwrap_or_default() {
        "br" | "p" | "li" => " ",
        "a" | "b" | "i" | "em" | "strong" | "span" | "sup" | "ul" | "img" => "",
        "code" => "`",
        _ if html.starts_with("<!--") => "",
        _ => html,
    }
}
