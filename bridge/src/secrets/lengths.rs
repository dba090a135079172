//! The lengths at which a text is treated differently.

/// A shorter secret would be found inside all sorts of text, so it counts only where it stands alone.
pub(super) const SHORT: usize = 4;
/// This much of a long secret is enough to know a copy by.
pub(super) const LONG: usize = 256;
/// Text of this length is unlikely to turn up in a message by chance.
pub(super) const DISTINCT: usize = 8;
/// A provider's message is cut here. That is short of where a line of its log is cut, which may be within a secret.
pub(super) const MAX_MESSAGE: usize = 60 << 10;
