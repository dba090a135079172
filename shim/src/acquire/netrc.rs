//! The syntax of `.netrc`. The file holds passwords, so an error gives a line's number and never its text.
//!
//! Terraform takes a backslash, as in `DOMAIN\user`, and the bytes of a password as they stand. The crates for this
//! format do not.

use encoding_rs::Encoding;

use super::address::host_key;

/// It holds a password, so it has no `Debug`.
#[derive(Default, PartialEq)]
pub(super) struct Login {
    pub(super) name: Vec<u8>,
    pub(super) password: Vec<u8>,
}

/// The first entry for `host`. The entry `default` never counts, since a registry could name any host to get it.
pub(super) fn find(file: &[u8], host: &str) -> Result<Option<Login>, String> {
    let decoded = Encoding::for_bom(file).map(|(encoding, _)| encoding.decode(file).0);
    let file = decoded.as_ref().map_or(file, |text| text.as_bytes());
    let (mut reader, mut found) = (Reader { file, rest: file }, None::<Login>);
    while let Some(keyword) = reader.keyword() {
        match (keyword.to_ascii_lowercase().as_slice(), &mut found) {
            (b"machine" | b"default", Some(_)) => break,
            (b"machine", None) => {
                let machine = host_key(&String::from_utf8_lossy(&reader.value()?));
                found = (machine == host).then(Login::default);
            }
            (b"default", None) => {}
            (b"login", Some(login)) => login.name = reader.value()?,
            (b"password", Some(login)) => login.password = reader.value()?,
            (b"login" | b"password" | b"account", _) => _ = reader.value()?,
            (b"macdef", _) => reader.skip_paragraph(),
            _ => return Err(reader.fault("expected `machine`, `login` or `password`; quote a value that has a space")),
        }
    }
    Ok(found)
}

struct Reader<'a> {
    file: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    /// A comment can start only where a keyword is due, so a password may start with `#`.
    fn keyword(&mut self) -> Option<&'a [u8]> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with(b"#") {
            self.take_until(is_line_end);
            self.rest = self.rest.trim_ascii_start();
        }
        Some(self.take_until(u8::is_ascii_whitespace)).filter(|word| !word.is_empty())
    }

    fn value(&mut self) -> Result<Vec<u8>, String> {
        if self.rest.trim_ascii_start().is_empty() {
            return Err(self.fault("the last keyword has no value; add one"));
        }
        self.rest = self.rest.trim_ascii_start();
        Ok(self
            .quoted()
            .unwrap_or_else(|| self.take_until(u8::is_ascii_whitespace).into()))
    }

    /// A value in double quotes, as curl reads it. Any other quote is part of a word.
    fn quoted(&mut self) -> Option<Vec<u8>> {
        let (mut rest, mut value) = (self.rest.strip_prefix(b"\"")?, Vec::new());
        loop {
            match rest {
                [b'"', after @ ..] => {
                    let ends_word = after.first().is_none_or(u8::is_ascii_whitespace);
                    self.rest = ends_word.then_some(after)?;
                    return Some(value);
                }
                [b'\\', byte @ (b'"' | b'\\'), after @ ..] | [byte, after @ ..] if !is_line_end(byte) => {
                    value.push(*byte);
                    rest = after;
                }
                _ => return None,
            }
        }
    }

    /// Passes the rest of this line, and those up to a blank one.
    fn skip_paragraph(&mut self) {
        self.take_until(|byte| *byte == b'\n');
        while let Some(rest) = self.rest.strip_prefix(b"\n") {
            self.rest = rest;
            if self.take_until(|byte| *byte == b'\n').trim_ascii().is_empty() {
                return;
            }
        }
    }

    fn take_until(&mut self, is_end: impl Fn(&u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(is_end).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn fault(&self, reason: &str) -> String {
        let read = &self.file[..self.file.len() - self.rest.len()];
        format!("line {}: {reason}", read.split(|byte| *byte == b'\n').count())
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

#[cfg(test)]
mod tests {
    use super::*;

    const USUAL: &str = r#"#no space after the mark
machine other.test login machine password files.test account x
macdef init
machine files.test login macro

machine Files.Test
  login CORP\me # the domain's account
  password #s3cret
machine files.test login second password second
machine files.test:8443 login "a b" password "c \"d\" \\e"
machine quote.test login "a password b"c
default login anonymous password me@example.test
"#;

    fn login(file: impl AsRef<[u8]>, host: &str) -> Option<String> {
        let Login { name, password } = find(file.as_ref(), host).unwrap()?;
        Some(String::from_utf8([name, password].join(&b':')).unwrap())
    }

    #[test]
    fn the_first_entry_for_the_very_host_and_port_counts() {
        assert_eq!(login(USUAL, "files.test").unwrap(), r"CORP\me:#s3cret");
        assert_eq!(login(USUAL, "files.test:8443").unwrap(), r#"a b:c "d" \e"#);
        assert_eq!(login(USUAL, "quote.test").unwrap(), r#""a:b"c"#);
        for host in ["files.test:1", "a.files.test", "test", "default"] {
            assert_eq!(login(USUAL, host), None);
        }
    }

    #[test]
    fn a_file_means_the_same_however_it_is_saved() {
        let marked = format!("\u{feff}{USUAL}");
        let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in [utf16, marked.into_bytes(), USUAL.replace('\n', "\r\n").into_bytes()] {
            assert_eq!(login(file, "files.test"), login(USUAL, "files.test"));
        }
        let latin1 = find(b"machine a password caf\xe9", "a").unwrap().unwrap();
        assert_eq!(latin1.password, b"caf\xe9");
    }

    #[test]
    fn an_error_names_the_line_and_never_a_password() {
        let error = find(b"machine a\nlogin me\npassword my s3cret", "a").err().unwrap();
        assert!(
            error.starts_with("line 3: expected") && !error.contains("s3cret"),
            "{error}"
        );
        let error = find(b"machine a\nlogin\n", "a").err().unwrap();
        assert!(error.starts_with("line 2: the last keyword has no value"), "{error}");
    }
}
