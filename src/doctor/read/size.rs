//! The limit on one message. Parsed, each small value takes some 150 bytes, whatever its text takes.

pub const TOO_MANY_VALUES: &str = "A message has over 200,000 values, the most that the doctor judges in one.";
const MAX_VALUES: usize = 200_000;

/// The length of the JSON that `text` starts with, if it has too many values to be parsed.
pub fn length_if_too_large(text: &str) -> Option<usize> {
    // Each value takes at least two bytes.
    let first_part = text.as_bytes().get(..2 * MAX_VALUES)?;
    let mut values = serde_json::Deserializer::from_slice(first_part).into_iter::<serde::de::IgnoredAny>();
    values.next()?.err().filter(serde_json::Error::is_eof)?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let length = if values.next()?.is_ok() { values.byte_offset() } else { super::end_of_line(text, 0) };
    (count_values(&text[..length]) > MAX_VALUES).then_some(length)
}

/// Near enough: a comma or an opening bracket stands before each value.
fn count_values(json: &str) -> usize {
    let (mut count, mut in_string) = (0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
