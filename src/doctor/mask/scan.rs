//! Finds the secrets in a text, in one pass.
//!
//! A secret never takes in a quotation mark that closes it or a line break, so masking leaves JSON and line numbers whole.
//! Whether something is a secret is decided on a bounded look ahead, and what is taken is not read again, so the time is linear.

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use std::ops::Range;

use super::names::{self, SECRET_PATHS};
use super::values::{self, Quote, gap_len, is_placeholder, looks_random, unquoted_len, word_len};

pub(super) const LOOK_AHEAD: usize = 256;
const MIN_KEY_BYTES: usize = 16;
const MIN_UNNAMED_BYTES: usize = 12;
/// A private key whose last line is missing is taken to end within this.
const MAX_PRIVATE_KEY_BYTES: usize = 8 * 1024;
/// How base64 begins when it holds JSON, an event stream or a form.
const BASE64_OPENINGS: [&str; 9] =
    ["eyJ", "ewo", "ew0K", "eyAi", "W3si", "ZXZlbnQ6", "ZGF0YTo", "Z3JhbnRfdHlwZT", "YWNjZXNzX3Rva2Vu"];
/// What ends a value in a query, a connection string or a call.
pub(super) const ENDS: &[u8] = b"\"'`\\&;,)]}<";

/// What can follow a name that has a value. The last two begin a colour code and a no-break space.
const AFTER_A_NAME: &[u8] = b":=>\"'\\ \t\r\n\x1b\xc2";

pub enum Found {
    Secret(Range<usize>),
    /// A number in JSON, and the quotation mark that its mask needs to keep the JSON valid.
    Number(Range<usize>, Vec<u8>),
    /// A body in base64, as a HAR file keeps one.
    Encoded(Range<usize>, Encoded),
}

pub struct Encoded {
    pub decoded: Vec<u8>,
    encoding: &'static GeneralPurpose,
}

impl Encoded {
    pub fn encode(&self, bytes: &[u8]) -> Vec<u8> {
        self.encoding.encode(bytes).into()
    }
}

/// In order, and without overlap.
pub fn find(text: &[u8]) -> Vec<Found> {
    Scanner::scan(text, true)
}

/// The same for a body that was in base64. Nothing in it is decoded again.
pub fn find_in_decoded(text: &[u8]) -> Vec<Found> {
    Scanner::scan(text, false)
}

pub(super) struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Between double quotes, counted from the start of the line.
    pub is_in_string: bool,
    private_key_until: usize,
    decodes: bool,
    pub found: Vec<Found>,
}

impl<'a> Scanner<'a> {
    fn scan(text: &'a [u8], decodes: bool) -> Vec<Found> {
        let mut scanner = Self { text, at: 0, is_in_string: false, private_key_until: 0, decodes, found: vec![] };
        while let Some(byte) = text.get(scanner.at) {
            if byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_') {
                scanner.word();
            } else if !matches!(*byte, b'"' | b'\\' | b'\n' | values::ESCAPE) {
                scanner.at += 1;
            } else if let Some(length) = values::colour_code(scanner.rest()) {
                scanner.at += length;
            } else {
                // The letter of an escape such as `\n` is no part of the next word.
                let is_escape = matches!(scanner.rest(), [b'\\', b'n' | b'r' | b't', ..]);
                scanner.advance_to(scanner.at + if is_escape { 2 } else { 1 });
            }
        }
        scanner.found
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    pub fn ahead(&self, from: usize) -> &'a [u8] {
        &self.text[from..self.text.len().min(from + LOOK_AHEAD)]
    }

    /// Whether `to` lies in a string, going by the quotes between here and there.
    fn is_in_string_at(&self, to: usize) -> bool {
        (self.at..to).fold(self.is_in_string, |is_in_string, at| match self.text[at] {
            b'\n' => false,
            b'"' if self.text[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0 => !is_in_string,
            _ => is_in_string,
        })
    }

    pub fn advance_to(&mut self, to: usize) {
        self.is_in_string = self.is_in_string_at(to);
        self.at = to;
    }

    pub fn take(&mut self, start: usize, length: usize) {
        self.advance_to(start + length);
        if !is_placeholder(&self.text[start..self.at]) {
            self.found.push(Found::Secret(start..self.at));
        }
    }

    fn word(&mut self) {
        let start = self.at;
        let length = word_len(self.rest(), b"-_");
        let may_be_private_key = self.text[start] == b'-' || start < self.private_key_until;
        // A key or an encoded body is long, unless a sign cuts its first word short.
        let may_be_unnamed =
            length >= MIN_UNNAMED_BYTES || matches!(self.text.get(start + length), Some(b'.' | b'+' | b'/' | b'='));
        if (may_be_private_key && self.private_key()) || (may_be_unnamed && self.unnamed_secret()) {
            return;
        }
        self.at += length;
        self.after_word(start);
    }

    /// The word from `start` to here may say that a secret follows.
    fn after_word(&mut self, start: usize) {
        let word = &self.text[start..self.at];
        if self.rest().starts_with(b"://") {
            self.address();
        } else if word.eq_ignore_ascii_case(b"bearer") || word == b"Basic" {
            self.after_scheme(word == b"Basic");
        } else if !self.secret_flag(start)
            && !self.driver_login(word)
            && !self.login_pair(word)
            && self.rest().first().is_some_and(|next| AFTER_A_NAME.contains(next))
            && let Some(name) = names::classify(word)
        {
            self.after_name(start, name);
        }
    }

    pub fn is_at_private_key(&self) -> bool {
        let marker = &self.ahead(self.at)[..word_len(self.ahead(self.at), b"- ")];
        marker.starts_with(b"-----BEGIN") && memchr::memmem::find(marker, b"PRIVATE KEY").is_some()
    }

    fn private_key(&mut self) -> bool {
        if self.rest().starts_with(b"-----") {
            self.private_key_until = if self.is_at_private_key() { self.at + MAX_PRIVATE_KEY_BYTES } else { 0 };
            return false;
        }
        if self.at >= self.private_key_until || self.rest()[0] == b'-' || self.rest()[0] == b'_' {
            return false;
        }
        let length = word_len(self.rest(), b"+/=");
        let after = self.ahead(self.at + length);
        let is_last_line =
            after[after.iter().take_while(|byte| b"\\nr\r\n ".contains(byte)).count()..].starts_with(b"-----END");
        if length >= MIN_KEY_BYTES || is_last_line {
            self.take(self.at, length);
        }
        length >= MIN_KEY_BYTES || is_last_line
    }

    fn unnamed_secret(&mut self) -> bool {
        if BASE64_OPENINGS.iter().any(|opening| self.rest().starts_with(opening.as_bytes())) {
            self.body_in_base64();
            return true;
        }
        let Some(prefix) = names::key_prefix(self.rest()) else { return false };
        let body = self.ahead(self.at + prefix);
        let body = &body[..word_len(body, b"-_.")];
        let is_key = prefix + body.len() >= MIN_KEY_BYTES
            && (looks_random(body) || body.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()));
        if is_key {
            let length = word_len(self.rest(), b"-_.");
            self.take(self.at, length - usize::from(self.rest()[length - 1] == b'.'));
        }
        is_key
    }

    /// With a signature it is a JWT. Without one it is a body, which may hold a secret.
    fn body_in_base64(&mut self) {
        let start = self.at;
        let length = word_len(self.rest(), b"-_+/=.");
        let encoded = &self.rest()[..length];
        let encoded = encoded.strip_suffix(b".").unwrap_or(encoded);
        if encoded.starts_with(b"eyJ") && encoded.iter().filter(|byte| **byte == b'.').count() >= 2 {
            return self.take(start, encoded.len());
        }
        self.at += encoded.len();
        let decode =
            |encoding: &'static GeneralPurpose| Some(Encoded { decoded: encoding.decode(encoded).ok()?, encoding });
        if self.decodes
            && let Some(content) = decode(&BASE64_STANDARD).or_else(|| decode(&BASE64_URL_SAFE_NO_PAD))
        {
            self.found.push(Found::Encoded(start..self.at, content));
        }
    }

    /// `scheme://user:PASSWORD@host`, `scheme://TOKEN@host`, or a hook whose path is its key.
    fn address(&mut self) {
        let start = self.at + "://".len();
        // A login may be longer than the look ahead. It holds no `/`, so no other address reads it again.
        let login_len = unquoted_len(&self.text[start..], b"\"'`\\<>/");
        let address = &self.text[start..start + login_len.max(unquoted_len(self.ahead(start), b"\"'`\\<>"))];
        if let Some(known) = SECRET_PATHS.iter().find(|known| address.starts_with(known.as_bytes())) {
            return self.take(start + known.len(), word_len(&self.text[start + known.len()..], b"-_/:=%+"));
        }
        let host_end = address.iter().position(|byte| b"/?#".contains(byte)).unwrap_or(address.len());
        let colon = address[..host_end].iter().position(|byte| *byte == b':');
        // A password may hold an unescaped `/`, so the `@` can lie beyond what looks like the host.
        let is_port = colon.is_some_and(|colon| address[colon + 1..host_end].iter().all(u8::is_ascii_digit));
        // Or it holds an `@` as well, and then what follows that is seldom a domain or has a port.
        let has_host = address[..host_end]
            .iter()
            .rposition(|byte| *byte == b'@')
            .is_some_and(|at_sign| address[at_sign..host_end].iter().any(|byte| b".:".contains(byte)));
        let reach =
            if colon.is_none() || is_port || address.starts_with(b"[") || has_host { host_end } else { address.len() };
        let Some(at_sign) = address[..reach].iter().rposition(|byte| *byte == b'@') else { return };
        match colon.filter(|colon| *colon < at_sign) {
            Some(colon) => self.take(start + colon + 1, at_sign - colon - 1),
            None if looks_random(&address[..at_sign]) => self.take(start, at_sign),
            None => {}
        }
    }

    /// `Bearer` also begins a challenge, and both schemes are words of English.
    fn after_scheme(&mut self, is_basic: bool) {
        let start = self.at + gap_len(self.ahead(self.at), false);
        let value = &self.ahead(start)[..unquoted_len(self.ahead(start), ENDS)];
        let is_parameter = value
            .iter()
            .position(|byte| *byte == b'=')
            .is_some_and(|equals| value[..equals].iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'_'));
        let is_secret = match is_basic {
            true => BASE64_STANDARD.decode(value).is_ok_and(|decoded| decoded.is_ascii() && decoded.contains(&b':')),
            false => {
                !is_parameter && (looks_random(value) || (value.len() >= 6 && value.iter().any(u8::is_ascii_digit)))
            }
        };
        if is_secret && start > self.at {
            self.take(start, unquoted_len(&self.text[start..], ENDS));
        }
    }

    pub fn value_len(&self, text: &[u8], quote: Option<Quote>, ends: &[u8]) -> usize {
        quote.map_or_else(|| unquoted_len(text, ends), |quote| quote.inside(text, self.is_in_string))
    }
}
