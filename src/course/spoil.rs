//! What an attacker does to a token or to state that has passed through their hands.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD};

const DIGITS_OF_SECONDS: usize = 10;
const DIGITS_OF_MILLISECONDS: usize = 13;

/// Changes one character near the middle.
pub fn tamper(text: &str) -> String {
    let middle = text.chars().count() / 2;
    let other_than = |old| if old == 'A' { 'B' } else { 'A' };
    text.chars().enumerate().map(|(index, old)| if index == middle { other_than(old) } else { old }).collect()
}

/// Drops the last `count` characters.
pub fn chop(text: &str, count: usize) -> String {
    text.chars().take(text.chars().count().saturating_sub(count)).collect()
}

/// Replaces `old` with `new` wherever it can be read without a key: in the open, and inside base64 or hex.
pub fn forge(text: &str, old: &str, new: &str) -> String {
    edit_inside_base64(text, |plain| plain.replace(old, new)).replace(old, new).replace(&hex(old), &hex(new))
}

/// Adds `seconds` to each Unix time, in seconds or milliseconds, that stands in the open or inside base64.
pub fn postdate(text: &str, seconds: u64) -> String {
    let move_times = |plain: &str| -> String {
        let runs = plain.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
        let move_time = |run: &[u8]| {
            let run = String::from_utf8_lossy(run);
            match (run.parse::<u64>(), run.len()) {
                (Ok(time), DIGITS_OF_SECONDS) => time.saturating_add(seconds).to_string(),
                (Ok(time), DIGITS_OF_MILLISECONDS) => time.saturating_add(seconds.saturating_mul(1000)).to_string(),
                _ => run.into_owned(),
            }
        };
        runs.map(move_time).collect()
    };
    move_times(&edit_inside_base64(text, move_times))
}

fn edit_inside_base64(text: &str, edit: impl Fn(&str) -> String) -> String {
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && !"+/-_=".contains(letter);
    let edit_part = |piece: &str| {
        let part = piece.strip_suffix(is_separator).unwrap_or(piece);
        edit_encoded(part, &edit).unwrap_or_else(|| part.into()) + &piece[part.len()..]
    };
    text.split_inclusive(is_separator).map(edit_part).collect()
}

/// The encoding is whichever one gives the part back unchanged.
fn edit_encoded(part: &str, edit: impl Fn(&str) -> String) -> Option<String> {
    [BASE64_URL_SAFE_NO_PAD, BASE64_STANDARD, BASE64_URL_SAFE, BASE64_STANDARD_NO_PAD].iter().find_map(|encoding| {
        let decoded = String::from_utf8(encoding.decode(part).ok()?).ok()?;
        let edited = edit(&decoded);
        (edited != decoded).then(|| encoding.encode(edited))
    })
}

pub fn hex(text: &str) -> String {
    text.bytes().map(|byte| format!("{byte:02x}")).collect()
}
