//! Undoes what saving or copying has done to a log. Most logs need none of it, and are not copied again.

use regex::{Captures, Regex};
use std::borrow::Cow;

/// Takes UTF-8 or, with a byte-order mark, UTF-16.
pub fn plain_text(bytes: &[u8]) -> String {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    let count = |text: &str, byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    if count(&text, b'\r') > 2 * count(&text, b'\n') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if text.contains('\u{1b}') {
        text = text.split_inclusive('\n').map(without_colours).collect();
    }
    // A log that was copied from a web page has no-break spaces.
    for (oddity, replacement) in [('\0', ""), ('\u{a0}', " ")] {
        if text.contains(oddity) {
            text = text.replace(oddity, replacement);
        }
    }
    match without_lone_surrogates(&text) {
        Cow::Owned(mended) => mended,
        Cow::Borrowed(_) => text,
    }
}

fn without_colours(line: &str) -> Cow<'_, str> {
    if line.contains('\u{1b}') { strip_ansi_escapes::strip_str(line).into() } else { line.into() }
}

/// JavaScript writes half of an emoji as an escape that no Rust string can hold.
fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    const ESCAPE_LENGTH: usize = 6;
    let pair_or_half = Regex::new(r"(?i-u)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\ud[89a-f][0-9a-f]{2}");
    let mend = |found: &Captures| if found[0].len() == ESCAPE_LENGTH { r"\ufffd".into() } else { found[0].to_owned() };
    pair_or_half.expect("the pattern is sound").replace_all(text, mend)
}
