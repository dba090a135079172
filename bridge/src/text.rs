//! Small pieces of messages.

/// `; did you mean ...?` with the name nearest to `wrong`, or nothing if none is near.
pub(crate) fn suggestion<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    nearest(wrong, names)
        .map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}

pub(crate) fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| {
        name.chars()
            .filter(|c| *c != '_')
            .take(100)
            .collect::<String>()
            .to_lowercase()
    };
    let wrong = plain(wrong);
    let similarity = |name: &str| {
        let name = plain(name);
        let edits = strsim::normalized_damerau_levenshtein(&wrong, &name);
        // A renamed property often keeps its old name as a part of the new one.
        let is_part = name.len().min(wrong.len()) > 2 && (name.contains(&wrong) || wrong.contains(&name));
        if is_part { 0.5 + edits / 2.0 } else { edits }
    };
    let near = names
        .into_iter()
        .map(|name| (similarity(name), name))
        .filter(|(similarity, _)| *similarity >= 0.5);
    near.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// The first `most` lines, and a count of the rest.
pub(crate) fn abridged(lines: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let rest = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    lines.take(most).chain(rest).collect()
}

/// `1 resource`, or `2 resources`.
pub(crate) fn counted(resources: usize) -> String {
    format!("{resources} resource{}", if resources == 1 { "" } else { "s" })
}
