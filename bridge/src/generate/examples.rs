//! A manifest's examples, in the form from which Pulumi's generators give each SDK those of its own language.

use super::json::documentation;
use crate::spec::{EXAMPLE_LANGUAGES, manifest::Example};

pub(crate) const EXAMPLES_HEADING: &str = "## Example Usage";
pub(crate) const CODE_START: &str = "<!--Start PulumiCodeChooser -->";
pub(crate) const CODE_END: &str = "<!--End PulumiCodeChooser -->";

/// The documentation of a resource or function.
pub(super) fn with_examples(description: &str, examples: &[Example]) -> Option<String> {
    let mut paragraphs = Vec::from_iter(documentation(description).map(String::from));
    if !examples.is_empty() {
        paragraphs.push(EXAMPLES_HEADING.to_owned());
    }
    for example in examples {
        let title = example.title.as_deref().and_then(documentation);
        paragraphs.extend(title.map(|title| format!("### {title}")));
        paragraphs.extend(example.docs.as_deref().and_then(documentation).map(String::from));
        let fenced = |language: &str| {
            let code = documentation(example.code.get(language)?.trim_end())?;
            Some(format!("```{language}\n{code}\n```\n"))
        };
        let code: String = EXAMPLE_LANGUAGES.into_iter().filter_map(fenced).collect();
        paragraphs.extend((!code.is_empty()).then(|| format!("{CODE_START}\n{code}{CODE_END}")));
    }
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}
