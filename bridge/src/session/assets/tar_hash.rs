//! The hash that Pulumi gives a folder or an archive of members: the SHA-256 of the tar file that Go would write of it.
//!
//! Each byte of each header counts, and tar writers differ in them, so no crate can do this.

use std::{collections::HashSet, io};

use sha2::{Digest, Sha256};

const BLOCK: usize = 512;
/// The sizes of a header's fields for a name, and for the folders before it.
const NAME: usize = 100;
const PREFIX: usize = 155;
/// The largest size that a header's eleven octal digits can state.
const MAX_SIZE: u64 = (1 << 33) - 1;

/// Takes each file's header through [`TarHash::begin`], and then its content as a writer.
#[derive(Default)]
pub(super) struct TarHash {
    digest: Sha256,
    /// The bytes of the last block so far.
    partial: usize,
    names: HashSet<Vec<u8>>,
}

impl TarHash {
    /// Returns false for a name that has come before. Pulumi leaves such a file out.
    pub(super) fn begin(&mut self, name: &[u8], size: u64) -> bool {
        if !self.names.insert(name.to_owned()) {
            return false;
        }
        let kind = if name.ends_with(b"/") { b'5' } else { b'0' };
        let plain = Header {
            name,
            prefix: b"",
            size,
            kind,
        };
        match split(name) {
            Some(at) if size <= MAX_SIZE => self.header(Header {
                name: &name[at + 1..],
                prefix: &name[..at],
                ..plain
            }),
            _ if name.is_ascii() && name.len() <= NAME && size <= MAX_SIZE => self.header(plain),
            _ => self.extended(plain),
        }
        true
    }

    pub(super) fn finish(mut self) -> String {
        self.pad();
        self.add(&[0; 2 * BLOCK]);
        hex::encode(self.digest.finalize())
    }

    /// What a header cannot state goes before it, in a PAX file.
    fn extended(&mut self, file: Header) {
        let mut records = Vec::new();
        if !file.name.is_ascii() || file.name.len() > NAME {
            records.extend(record("path", file.name));
        }
        if file.size > MAX_SIZE {
            records.extend(record("size", file.size.to_string().as_bytes()));
        }
        let (folder, base) = file
            .name
            .split_at(file.name.iter().rposition(is_slash).map_or(0, |at| at + 1));
        let own_name = ascii(&clean(&[folder, b"PaxHeaders.0/", base].concat()));
        self.header(Header {
            name: cut(&own_name),
            prefix: b"",
            size: records.len() as u64,
            kind: PAX,
        });
        self.add(&records);

        let mut name = ascii(file.name);
        // Go ends a name that it has cut at a slash with a zero, and leaves what follows that in the field.
        if name.len() > NAME && name[NAME - 1] == b'/' {
            let end = cut(&name).len();
            name[end] = 0;
        }
        name.truncate(NAME);
        self.header(Header {
            name: &name,
            size: if file.size > MAX_SIZE { 0 } else { file.size },
            ..file
        });
    }

    fn header(
        &mut self,
        Header {
            name,
            prefix,
            size,
            kind,
        }: Header,
    ) {
        let mut block = [0; BLOCK];
        let mut put = |at: usize, field: &[u8]| block[at..at + field.len()].copy_from_slice(field);
        put(0, name);
        // The mode, the owner and the group; the size and the time; and blanks for the checksum.
        let mode = if kind == PAX { 0 } else { 0o600 };
        put(
            100,
            format!("{mode:07o}\0{0:07}\0{0:07}\0{size:011o}\0{0:011}\0        ", 0).as_bytes(),
        );
        put(156, &[kind]);
        put(257, b"ustar\x0000");
        if kind != PAX {
            // The numbers of a device.
            put(329, b"0000000\x000000000\0");
        }
        put(345, prefix);
        let checksum: u32 = block.iter().map(|&byte| u32::from(byte)).sum();
        block[148..155].copy_from_slice(format!("{checksum:06o}\0").as_bytes());
        self.pad();
        self.add(&block);
    }

    fn pad(&mut self) {
        self.add(&[0; BLOCK][..(BLOCK - self.partial) % BLOCK]);
    }

    fn add(&mut self, bytes: &[u8]) {
        self.digest.update(bytes);
        self.partial = (self.partial + bytes.len()) % BLOCK;
    }
}

impl io::Write for TarHash {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The kind of a file that extends the next header.
const PAX: u8 = b'x';

#[derive(Clone, Copy)]
struct Header<'a> {
    name: &'a [u8],
    prefix: &'a [u8],
    size: u64,
    kind: u8,
}

/// The slash at which a long name can be shared out between the header's two fields.
fn split(name: &[u8]) -> Option<usize> {
    if name.len() <= NAME || !name.is_ascii() {
        return None;
    }
    let at = name[..(name.len() - 1).min(PREFIX + 1)].iter().rposition(is_slash)?;
    (at > 0 && name.len() - at - 1 <= NAME).then_some(at)
}

/// A line of a PAX file. It starts with its own length.
fn record(key: &str, value: &[u8]) -> Vec<u8> {
    let rest = [b" ", key.as_bytes(), b"=", value, b"\n"].concat();
    let with_digits_of = |length: usize| rest.len() + length.to_string().len();
    [
        with_digits_of(with_digits_of(rest.len())).to_string().into_bytes(),
        rest,
    ]
    .concat()
}

/// As much of a name as fits its field, less any slashes at the end.
fn cut(name: &[u8]) -> &[u8] {
    let fitting = &name[..name.len().min(NAME)];
    &fitting[..fitting
        .iter()
        .rposition(|byte| !is_slash(byte))
        .map_or(0, |last| last + 1)]
}

fn ascii(name: &[u8]) -> Vec<u8> {
    name.iter().copied().filter(u8::is_ascii).collect()
}

/// A path without its empty steps and its `.` steps.
pub(super) fn clean(path: &[u8]) -> Vec<u8> {
    let steps: Vec<_> = path
        .split(is_slash)
        .filter(|step| !step.is_empty() && *step != b".")
        .collect();
    let root: &[u8] = if path.starts_with(b"/") { b"/" } else { b"" };
    [root, &steps.join(&b'/')].concat()
}

fn is_slash(byte: &u8) -> bool {
    *byte == b'/'
}
