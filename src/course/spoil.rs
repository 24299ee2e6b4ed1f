//! What an attacker does to a token or to state that has passed through their hands.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD};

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
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && !"+/-_=".contains(letter);
    let forge_part = |piece: &str| {
        let part = piece.strip_suffix(is_separator).unwrap_or(piece);
        forge_encoded(part, old, new).unwrap_or_else(|| part.into()) + &piece[part.len()..]
    };
    let forged: String = text.split_inclusive(is_separator).map(forge_part).collect();
    forged.replace(old, new).replace(&hex(old), &hex(new))
}

/// The encoding is whichever one gives the part back unchanged.
fn forge_encoded(part: &str, old: &str, new: &str) -> Option<String> {
    [BASE64_URL_SAFE_NO_PAD, BASE64_STANDARD, BASE64_URL_SAFE, BASE64_STANDARD_NO_PAD].iter().find_map(|encoding| {
        let decoded = String::from_utf8(encoding.decode(part).ok()?).ok()?;
        decoded.contains(old).then(|| encoding.encode(decoded.replace(old, new)))
    })
}

fn hex(text: &str) -> String {
    text.bytes().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forging_reaches_into_each_encoding_and_leaves_the_signature() {
        let state = |order: &str| format!(r#"{{"order":"{order}"}}"#);
        let encodings: [fn(String) -> String; 4] = [
            |state| state,
            |state| hex(&state),
            |state| BASE64_STANDARD.encode(state),
            |state| format!("v1.{}.c2lnbmVk", BASE64_URL_SAFE_NO_PAD.encode(state)),
        ];
        for encode in encodings {
            assert_eq!(forge(&encode(state("A-17")), "A-17", "B-99"), encode(state("B-99")));
        }
    }
}
