//! Where a value ends, and whether it looks like a secret.

use super::MASK;

pub const ESCAPE: u8 = 0x1b;
pub const MAX_COLOUR_CODE_BYTES: usize = 32;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
const MIN_RANDOM_BYTES: usize = 12;
const MAX_WORD_BYTES: usize = 15;
/// Values that say a secret is missing, or only what type it has. They are what a reader needs to see.
const NOT_SECRETS: [&str; 17] = [
    "bearer",
    "empty",
    "expired",
    "false",
    "include",
    "invalid",
    "missing",
    "nil",
    "none",
    "null",
    "omit",
    "redacted",
    "required",
    "same-origin",
    "string",
    "true",
    "undefined",
];

/// A quotation mark. JSON inside JSON puts backslashes before it.
#[derive(Clone, Copy)]
pub struct Quote {
    mark: u8,
    backslashes: usize,
}

impl Quote {
    pub fn at(text: &[u8]) -> Option<Self> {
        let backslashes = text.iter().take(16).take_while(|byte| **byte == b'\\').count();
        let mark = *text.get(backslashes).filter(|mark| b"\"'`".contains(mark))?;
        Some(Self { mark, backslashes })
    }

    pub fn len(self) -> usize {
        self.backslashes + 1
    }

    /// The length of what it encloses. It ends at the line's end too, and where a JSON string around it ends.
    pub fn inside(self, text: &[u8], is_in_string: bool) -> usize {
        // A level of nesting doubles each backslash and adds one. Within `\"…\"`, `\\\"` is a quote in the text.
        let period = 2 * self.len();
        let mut backslashes = 0;
        for (at, &byte) in text.iter().enumerate() {
            if byte == self.mark && backslashes % period != period - 1 {
                return at - backslashes % period;
            } else if matches!(byte, b'\n' | b'\r') || (byte == b'"' && is_in_string && self.mark != b'"') {
                return at - backslashes;
            }
            backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        }
        text.len()
    }
}

/// The length of the colour code that `text` starts with.
pub fn colour_code(text: &[u8]) -> Option<usize> {
    let parameters = text.strip_prefix(&[ESCAPE, b'['])?;
    Some(3 + parameters.iter().take(MAX_COLOUR_CODE_BYTES).position(u8::is_ascii_alphabetic)?)
}

/// The length of the spaces and colour codes that `text` starts with, and of line breaks too if they are wanted.
pub fn gap_len(text: &[u8], spans_lines: bool) -> usize {
    let escaped_letters: &[u8] = if spans_lines { b"tnr" } else { b"t" };
    let mut at = 0;
    loop {
        at += match text.get(at) {
            Some(b' ' | b'\t') => 1,
            Some(b'\n' | b'\r') if spans_lines => 1,
            Some(b'\\') => match text[at..].iter().position(|byte| *byte != b'\\') {
                Some(backslashes) if escaped_letters.contains(&text[at + backslashes]) => backslashes + 1,
                _ => return at,
            },
            _ if text[at..].starts_with(NO_BREAK_SPACE) => NO_BREAK_SPACE.len(),
            _ => match colour_code(&text[at..]) {
                Some(length) => length,
                None => return at,
            },
        };
    }
}

/// The length of a value without quotes, which ends at white space or at one of `ends`.
pub fn unquoted_len(text: &[u8], ends: &[u8]) -> usize {
    let is_end = |at: &usize| text[*at] <= b' ' || ends.contains(&text[*at]) || text[*at..].starts_with(NO_BREAK_SPACE);
    (0..text.len()).find(is_end).unwrap_or(text.len())
}

/// The length of the letters, digits and `others` that `text` starts with.
pub fn word_len(text: &[u8], others: &[u8]) -> usize {
    text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !others.contains(byte)).unwrap_or(text.len())
}

pub fn digits_len(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// `expired` or `Expired`.
pub fn is_plain_word(value: &[u8]) -> bool {
    let word = value.strip_suffix(b".").or(value.strip_suffix(b":")).unwrap_or(value);
    let [first, rest @ ..] = word else { return false };
    word.len() <= MAX_WORD_BYTES && first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase)
}

/// Long, with no spaces, and not words joined by `_` or `-`, nor a path or an address.
pub fn looks_random(value: &[u8]) -> bool {
    let is_word = |part: &[u8]| {
        let is_capitals = part.len() <= MAX_WORD_BYTES && part.iter().all(u8::is_ascii_uppercase);
        let humps = part.iter().filter(|byte| byte.is_ascii_uppercase()).count();
        let is_camel_case = part.iter().all(u8::is_ascii_alphabetic)
            && humps * 4 <= part.len()
            && part.len() <= MAX_WORD_BYTES * (humps + 1);
        part.len() <= 3 || is_capitals || is_camel_case || (part.len() <= 10 && part.iter().all(u8::is_ascii_digit))
    };
    value.len() >= MIN_RANDOM_BYTES
        && word_len(value, b"-_.~+/=%*|!") == value.len()
        && !value.starts_with(b"/")
        && !value.split(|byte| !byte.is_ascii_alphanumeric()).all(is_word)
}

/// Nothing, a variable that was not filled in, or something that has been masked already.
pub fn is_placeholder(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| {
        let is_capitals = name.iter().all(|byte| byte.is_ascii_uppercase() || *byte == b'_');
        name.starts_with(b"{") || name.starts_with(b"(") || (is_capitals && (name.contains(&b'_') || name.len() <= 8))
    };
    let is_enclosed = |open: &[u8], close: &[u8]| value.starts_with(open) && value.ends_with(close);
    !value.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
        || value.starts_with(MASK.as_bytes())
        || value.strip_prefix(b"$").is_some_and(is_variable)
        || is_enclosed(b"<", b">")
        || is_enclosed(b"{{", b"}}")
        || value.eq_ignore_ascii_case(b"[redacted]")
        || NOT_SECRETS.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(value))
}
