//! From a page's file to its Markdown.

/// The OpenTofu registry stops at a quarter of this.
pub(crate) const MAX_PAGE_SIZE: usize = 4 << 20;

const FENCE: &str = "---";

/// What follows the front matter. An error gives the line, the cause and the remedy.
pub(super) fn markdown(file: &[u8]) -> Result<&str, String> {
    if file.len() > MAX_PAGE_SIZE {
        let limit = MAX_PAGE_SIZE >> 20;
        return Err(format!("it is larger than the limit of {limit} MiB; shorten it"));
    }
    let not_text = |offset| {
        format!(
            "line {} is not UTF-8 text; save the page as UTF-8",
            line_at(file, offset)
        )
    };
    let text = str::from_utf8(file).map_err(|error| not_text(error.valid_up_to()))?;
    // UTF-16 with no byte order mark can pass for UTF-8.
    if let Some(offset) = text.find('\0') {
        return Err(not_text(offset));
    }
    let text = text.trim_start_matches('\u{feff}').trim_start();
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
    let line = line_at(file, file.len() - text.len());
    Err(format!(
        "the front matter that starts on line {line} has no end; close it with a line of `{FENCE}`"
    ))
}

fn line_at(file: &[u8], offset: usize) -> usize {
    1 + file.iter().take(offset).filter(|byte| **byte == b'\n').count()
}
