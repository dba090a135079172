//! Text from servers and archives, none of which is trusted.

/// Each SHA-256 of a checksum file, in the form of a `zh:` hash, with the name of its file.
pub(super) fn checksums(file: &str) -> impl Iterator<Item = (String, &str)> {
    file.lines().filter_map(|line| {
        let (digest, name) = line.trim().split_once(char::is_whitespace)?;
        Some((
            format!("zh:{}", digest.to_lowercase()),
            name.trim_start().trim_start_matches('*'),
        ))
    })
}

/// An archive entry's name in plain form, if on every platform it stays below the folder that it is unpacked in.
pub(super) fn enclosed(name: &str) -> Option<String> {
    let parts: Vec<_> = name
        .split(['/', '\\'])
        .filter(|part| !["", "."].contains(part))
        .collect();
    let escapes = name.starts_with(['/', '\\']) || parts.contains(&"..") || name.contains(':');
    (!escapes && !name.contains(char::is_control)).then(|| parts.join("/"))
}

/// Whether Windows would make a plain file of just this name. It takes some names for devices, whatever their
/// extension, and drops a dot or a space from the end of any.
pub(super) fn suits_windows(name: &str) -> bool {
    let is_device = |part: &str| {
        let stem = part.split('.').next().unwrap_or(part).trim_end().to_uppercase();
        match stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
            Some(number) => number.parse().is_ok_and(|digit: char| "123456789¹²³".contains(digit)),
            None => ["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"].contains(&stem.as_str()),
        }
    };
    let is_unfit = |part: &str| is_device(part) || part.ends_with(['.', ' ']);
    !name.contains(['<', '>', ':', '"', '|', '?', '*']) && !name.split('/').any(is_unfit)
}

/// Whether a server's text is a hash of a kind that we can check.
pub(super) fn is_hash(text: &str) -> bool {
    match text.split_once(':') {
        Some(("zh", hex)) => hex.len() == 64 && hex.chars().all(|c| c.is_ascii_hexdigit()),
        Some(("h1", base64)) => base64.len() == 44 && base64.chars().all(|c| c.is_ascii_graphic()),
        _ => false,
    }
}

/// A server's text, made so that it can neither flood nor steer a terminal.
pub(super) fn printable(text: &str) -> String {
    text.chars()
        .take(500)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_windows_would_change_or_take_for_devices_are_known() {
        for name in [
            "NUL",
            "docs/aux.txt",
            "Com1.tar.gz",
            "lpt²",
            "con .md",
            "a./b",
            ".. /b",
            "a?",
        ] {
            assert!(!suits_windows(name), "{name}");
        }
        for name in [
            "terraform-provider-null_v3.2.4_x5.exe",
            "docs/.keep",
            "com10",
            "auxiliary",
            "com",
        ] {
            assert!(suits_windows(name), "{name}");
        }
    }

    #[test]
    fn checksums_are_read_in_each_form_that_tools_write() {
        let read: Vec<_> = checksums("AB12  a_linux_amd64.zip\r\n\ncd34 *a_darwin_arm64.zip\n").collect();
        assert_eq!(
            read,
            [
                ("zh:ab12".into(), "a_linux_amd64.zip"),
                ("zh:cd34".into(), "a_darwin_arm64.zip")
            ]
        );
    }
}
