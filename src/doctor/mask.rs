//! Masks tokens before anything reads the log, so that none can reach the page, the clipboard or the terminal.

use aho_corasick::{AhoCorasick, MatchKind};
use std::sync::LazyLock;

use crate::course::progress::fingerprint;

/// The ends of names whose values are secret.
const NAMES: [&str; 11] = [
    "authorization",
    "token",
    "secret",
    "password",
    "passwd",
    "api_key",
    "api-key",
    "apikey",
    "cookie",
    "credential",
    "code_verifier",
];
/// The starts of secrets that need no name.
const PREFIXES: [&str; 8] = ["bearer ", "eyj", "sk-", "ghp_", "gho_", "github_pat_", "xoxb-", "xoxp-"];
pub const MASK: &str = "MASKED-";
const MIN_UNNAMED_LENGTH: usize = 16;

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .build(NAMES.iter().chain(&PREFIXES))
        .expect("the patterns are few")
});

/// Equal secrets get equal masks, so that rules which compare values still work.
pub fn secrets(text: &str) -> String {
    let (mut masked, mut copied, mut examined) = (String::with_capacity(text.len()), 0, 0);
    for found in FINDER.find_iter(text) {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let secret = match NAMES.get(found.pattern().as_usize()) {
            _ if found.start() < examined => continue,
            Some(_) if before.ends_with("progress") || before.ends_with("progress_") => continue,
            Some(name) => value_after(after, *name == "cookie"),
            None if before.ends_with(is_token_character) => continue,
            None => {
                let candidate =
                    token_at(if text[found.range()].ends_with(' ') { after } else { &text[found.start()..] });
                examined = found.start() + candidate.len();
                Some(candidate).filter(|candidate| is_unnamed_secret(candidate))
            }
        };
        if let Some(secret) = secret {
            let start = secret.as_ptr() as usize - text.as_ptr() as usize;
            masked += &text[copied..start];
            masked += &format!("{MASK}{}", &fingerprint(secret)[..4]);
            copied = start + secret.len();
            examined = copied;
        }
    }
    masked + &text[copied..]
}

fn is_token_character(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-._~+/".contains(letter)
}

fn token_at(text: &str) -> &str {
    &text[..text.find(|letter| !is_token_character(letter)).unwrap_or(text.len())]
}

fn is_unnamed_secret(candidate: &str) -> bool {
    // Base64 that merely starts like a JWT is content, and `resource_metadata` is part of a challenge.
    let is_whole = !candidate.starts_with("eyJ") || candidate.matches('.').count() == 2;
    is_whole
        && candidate.len() >= MIN_UNNAMED_LENGTH
        && !["resource_metadata", "error_description"].contains(&candidate)
}

/// The value in `name: value`, `name=value`, `"name": "value"` or a HAR file's `"name", "value": "value"`.
fn value_after(text: &str, takes_spaces: bool) -> Option<&str> {
    let padding = ['"', '\'', '\\', ' '];
    let rest = text.trim_start_matches(padding);
    let har_value = rest
        .strip_prefix(',')
        .map(|rest| rest.trim_start().trim_start_matches(padding))
        .and_then(|rest| rest.strip_prefix("value"));
    let assigned = har_value
        .map_or(rest, |rest| rest.trim_start_matches(padding))
        .strip_prefix([':', '='])?
        .trim_start_matches(' ');
    let value = assigned.trim_start_matches(padding);
    let is_quoted = value.len() < assigned.len();
    // An unquoted value after a quoted name is a JSON number, literal or container.
    if !is_quoted && text.starts_with(['"', '\'', '\\']) {
        return None;
    }
    let scheme = value.split_once(' ').filter(|(scheme, _)| {
        ["bearer", "basic", "token", "dpop"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
    });
    let value = scheme.map_or(value, |(_, credentials)| credentials);
    let is_end =
        |letter: char| "\"'\\\r\n".contains(letter) || (!is_quoted && !takes_spaces && " &,;)".contains(letter));
    Some(&value[..value.find(is_end).unwrap_or(value.len())])
        .filter(|value| !value.is_empty() && !value.starts_with(MASK) && !value.starts_with(['{', '[', '$']))
}
