//! When a piece of text is an echo: a known secret that comes again, with nothing to name it.

use super::values::{MAX_COLOUR_CODE_BYTES, is_plain_word};

/// A secret of this length is masked wherever it stands in a log.
const MIN_ECHO_BYTES: usize = 8;
/// In a diagnosis, which quotes values without their names, a shorter one is too.
pub const MIN_QUOTED_BYTES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    Log,
    Diagnosis,
}

impl TextKind {
    pub fn min_echo_bytes(self) -> usize {
        match self {
            Self::Log => MIN_ECHO_BYTES,
            Self::Diagnosis => MIN_QUOTED_BYTES,
        }
    }

    /// Whether the first `length` bytes of `secret` are an echo, when `rest` follows them.
    pub fn is_echo(self, secret: &[u8], length: usize, rest: &[u8]) -> bool {
        let is_whole = length == secret.len() && !rest.first().is_some_and(u8::is_ascii_alphanumeric);
        let is_cut = rest.starts_with("…".as_bytes()) || rest.starts_with(b"...");
        // A password such as `postgres` is also a word of the log, which must stay readable.
        let is_distinct = self == Self::Diagnosis || !is_plain_word(secret);
        (is_whole || is_cut) && length >= self.min_echo_bytes() && is_distinct
    }
}

/// Whether a word can start after `before`. The letters of `\n`, `%3D` or a colour code belong to no word.
pub fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\'] => false,
        [] | [.., b'\\', _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [code @ .., b'm'] => {
            let mut backwards = code.iter().rev().take(MAX_COLOUR_CODE_BYTES);
            backwards.find(|byte| !byte.is_ascii_digit() && **byte != b';') == Some(&b'[')
        }
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// The length of the start that the two have in common.
pub fn shared_len(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}
