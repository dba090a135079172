//! The name of a resource type or a function.

use std::fmt;

/// The parts of a token. `aws:s3/bucket:Bucket` has the package `aws`, the module `s3` and the name `Bucket`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Token<'a> {
    pub(crate) package: &'a str,
    pub(crate) module: &'a str,
    pub(crate) name: &'a str,
}

impl<'a> Token<'a> {
    /// Reads a token in full, or as Pulumi shows it, without the part of its module after the slash.
    pub(crate) fn parse(text: &'a str) -> Option<Token<'a>> {
        let [package, module, name] = text.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let module = module.split_once('/').map_or(module, |(module, _)| module);
        Some(Token { package, module, name })
    }

    /// The token as YAML programs shorten it.
    pub(crate) fn shortened(self) -> String {
        match self.module {
            "index" => format!("{}:{}", self.package, self.name),
            module => format!("{}:{module}:{}", self.package, self.name),
        }
    }
}

/// The token in full. What follows the slash is the file that an SDK puts the type in.
impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Token { package, module, name } = self;
        let mut letters = name.chars();
        let first = letters
            .next()
            .map(|first| first.to_ascii_lowercase().to_string())
            .unwrap_or_default();
        write!(f, "{package}:{module}/{first}{}:{name}", letters.as_str())
    }
}

#[test]
fn a_token_has_a_full_and_a_short_form() {
    for (given, full, short) in [
        ("aws:s3/bucket:Bucket", "aws:s3/bucket:Bucket", "aws:s3:Bucket"),
        ("aws:s3:BucketV2", "aws:s3/bucketV2:BucketV2", "aws:s3:BucketV2"),
        ("random:index/pet:Pet", "random:index/pet:Pet", "random:Pet"),
    ] {
        let token = Token::parse(given).unwrap();
        assert_eq!([token.to_string(), token.shortened()], [full, short]);
    }
    assert_eq!(Token::parse("random:Pet"), None);
}
