//! From a page's file to its Markdown.

/// The OpenTofu registry stops at a quarter of this.
pub(crate) const MAX_PAGE_SIZE: usize = 4 << 20;

const FENCE: &str = "---";

/// What follows the front matter, with `\n` at the end of each line. An error gives the line, the cause and the remedy.
pub(super) fn markdown(file: &[u8]) -> Result<String, String> {
    let text = text_of(file)?.replace("\r\n", "\n").replace('\r', "\n");
    without_front_matter(&text).map(String::from)
}

fn text_of(file: &[u8]) -> Result<&str, String> {
    if file.len() > MAX_PAGE_SIZE {
        let limit = MAX_PAGE_SIZE >> 20;
        return Err(format!("it is larger than the limit of {limit} MiB; shorten it"));
    }
    let not_text = |offset, cause| format!("line {} {cause}; save the page as UTF-8 text", line_at(file, offset));
    let text = str::from_utf8(file).map_err(|error| not_text(error.valid_up_to(), "is not UTF-8"))?;
    // UTF-16 with no byte order mark can pass for UTF-8.
    match text.find('\0') {
        Some(offset) => Err(not_text(offset, "has a NUL byte")),
        None => Ok(text.trim_start_matches('\u{feff}')),
    }
}

fn without_front_matter(whole: &str) -> Result<&str, String> {
    let text = whole.trim_start();
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == FENCE) else {
        return Ok(text);
    };
    let mut length = opening.len();
    for line in lines {
        length += line.len();
        if line.trim_end() == FENCE {
            return Ok(&text[length..]);
        }
    }
    let line = line_at(whole.as_bytes(), whole.len() - text.len());
    Err(format!(
        "the front matter that starts on line {line} has no end; close it with a line of `{FENCE}`"
    ))
}

fn line_at(file: &[u8], offset: usize) -> usize {
    1 + file.iter().take(offset).filter(|byte| **byte == b'\n').count()
}
