//! The part of the scan that follows a telling name to its value.

use super::names::Name;
use super::scan::{ENDS, LOOK_AHEAD, Scanner};
use super::values::{Quote, bare, gap, is_placeholder, is_plain_word, looks_random, run};

const SCHEMES: [&str; 7] = ["bearer", "basic", "token", "dpop", "apikey", "api-key", "bot"];

/// How a value is given to its name.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    Colon,
    Equals,
    /// `--token VALUE`, `"--token", "VALUE"`, or a HAR file's `"name": …, "value": …`.
    Pair,
    /// `"token", "VALUE"` or `token VALUE`, which may be nothing more than neighbours.
    Loose,
}

impl Scanner<'_> {
    /// Where the value of the name that has just been read starts, and how the two are joined.
    fn joint(&self, name_start: usize) -> Option<(usize, Joint)> {
        let text = self.ahead(self.at);
        let closing = Quote::at(text).map_or(0, Quote::len);
        let after_name = closing + gap(&text[closing..], false);
        let is_flag = self.text[name_start] == b'-';
        let (length, joint) = match &text[after_name..] {
            [b'=', b'=', ..] | [b':', b':', ..] => return None,
            [b'=', b'>', ..] => (2, Joint::Colon),
            [b':', ..] => (1, Joint::Colon),
            [b'=', ..] => (1, Joint::Equals),
            rest => match (value_field(rest), rest.first()) {
                (Some(length), _) => (length, Joint::Pair),
                (None, Some(b',')) if closing > 0 => {
                    (1 + gap(&rest[1..], true), if is_flag { Joint::Pair } else { Joint::Loose })
                }
                _ if closing == 0 && after_name > 0 => (0, if is_flag { Joint::Pair } else { Joint::Loose }),
                _ => return None,
            },
        };
        let spaces = gap(&text[after_name + length..], false);
        // In `TOKEN= other` the token is empty.
        let is_empty = joint == Joint::Equals && after_name == closing && text.get(after_name + length) == Some(&b' ');
        (!is_empty).then_some((self.at + after_name + length + spaces, joint))
    }

    pub fn after_name(&mut self, name_start: usize, name: Name) {
        let Some((mut start, joint)) = self.joint(name_start) else { return };
        let is_name_quoted = Quote::at(self.rest()).is_some();
        // Python writes bytes as b'…'.
        start += usize::from(matches!(self.ahead(start), [b'b', b'\'' | b'"', ..]));
        let quote = Quote::at(self.ahead(start));
        match quote {
            // It closes a string that ends in the name, as in `"Enter your password:"`.
            Some(quote)
                if !is_name_quoted
                    && self.text.get(start + quote.len()).is_none_or(|next| b",:}]) \r\n".contains(next)) =>
            {
                return;
            }
            Some(quote) => start += quote.len(),
            // A number, a literal or a container of JSON.
            None if is_name_quoted
                || self
                    .text
                    .get(start)
                    .is_none_or(|first| b"{[(<-".contains(first) && (*first != b'-' || joint != Joint::Equals)) =>
            {
                return;
            }
            None => {}
        }
        self.advance_to(start);
        match name {
            Name::Authorization if joint != Joint::Loose => self.credentials(quote),
            Name::Cookie if joint != Joint::Loose => self.cookies(name_start, quote),
            _ => self.value(name_start, name, joint, quote, is_name_quoted),
        }
    }

    fn value(&mut self, name_start: usize, name: Name, joint: Joint, quote: Option<Quote>, is_name_quoted: bool) {
        let before = &self.text[name_start.saturating_sub(LOOK_AHEAD)..name_start];
        let line = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii();
        // In a file of settings a value runs to the end, whatever signs it holds.
        let starts_line = matches!(line, b"" | b"export" | b"-")
            || line.ends_with(b"\\n")
            || (self.is_in_string && line.ends_with(b"\""));
        let is_setting = starts_line && (joint == Joint::Colon || self.text[name_start + 1].is_ascii_uppercase());
        let ends: &[u8] = match (is_setting, self.is_in_string) {
            (true, false) => b"",
            (true, true) => b"\"\\",
            (false, _) => ENDS,
        };
        let value = &self.ahead(self.at)[..self.extent(self.ahead(self.at), quote, ends)];
        let after = self.ahead(self.at + value.len());

        let follows_word = matches!(before, [.., letter, b' '] if letter.is_ascii_lowercase()) && !is_name_quoted;
        let precedes_word = matches!(after, [b' ', letter, ..] if letter.is_ascii_alphabetic()) && quote.is_none();
        let is_sentence = joint == Joint::Colon
            && is_plain_word(value)
            && (precedes_word || (follows_word && name != Name::Password));
        let is_code = quote.is_none()
            && ([&b"process.env"[..], b"os.environ", b"os.getenv", b"self.", b"this."]
                .iter()
                .any(|start| value.starts_with(start))
                || value == b"await");
        let is_folder = self.text[name_start..].starts_with(b"PWD=/");
        let is_code_of_oauth = self.text[name_start..].starts_with(b"code=")
            && (before.ends_with(b"&") || before.ends_with(b"?"))
            && !value.iter().all(u8::is_ascii_digit);
        let is_secret = match name {
            _ if is_sentence || is_code || is_folder => false,
            Name::Password | Name::Token if joint != Joint::Loose => true,
            _ => is_code_of_oauth || looks_random(value),
        };
        if is_secret && !is_placeholder(value) {
            self.take(self.at, self.extent(self.rest(), quote, ends));
        }
    }

    /// The value of `Authorization`. Its scheme stays readable.
    fn credentials(&mut self, quote: Option<Quote>) {
        let scheme = &self.ahead(self.at)[..run(self.ahead(self.at), b"-")];
        let spaces = gap(self.ahead(self.at + scheme.len()), false);
        let is_known = SCHEMES.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(scheme));
        let has_scheme = is_known || (spaces > 0 && !looks_random(scheme));
        let start = if has_scheme { self.at + scheme.len() + spaces } else { self.at };
        let ends = if quote.is_some() || self.is_in_string { &b"\"'`\\"[..] } else { b"\"'`\\,)}" };
        let value = &self.ahead(start)[..bare(self.ahead(start), ends)];
        if is_known || !is_plain_word(value) {
            self.take(start, bare(&self.text[start..], ends));
        }
    }

    /// The value of each cookie. In `Set-Cookie`, what follows the first is its attributes.
    fn cookies(&mut self, name_start: usize, quote: Option<Quote>) {
        let is_one = self.text[name_start..].get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"set"));
        let name_length = |scanner: &Self| {
            Some(run(scanner.ahead(scanner.at), b"-_.%")).filter(|length| scanner.rest().get(*length) == Some(&b'='))
        };
        if name_length(self).is_none() {
            return self.value(name_start, Name::Token, Joint::Colon, quote, false);
        }
        while let Some(length) = name_length(self) {
            let mut start = self.at + length + 1;
            let own = Quote::at(self.ahead(start))
                .filter(|own| self.text.get(start + own.len()).is_some_and(u8::is_ascii_alphanumeric));
            start += own.map_or(0, Quote::len);
            self.take(start, bare(&self.text[start..], b"\"'`\\;"));
            let next = self.at + own.and_then(|_| Quote::at(self.rest())).map_or(0, Quote::len);
            if is_one || self.text.get(next) != Some(&b';') {
                return;
            }
            self.advance_to(next + 1 + gap(self.ahead(next + 1), false));
        }
    }
}

/// The length of `, "value":` in a HAR file, or of a line break and `value:` in YAML.
fn value_field(text: &[u8]) -> Option<usize> {
    let quote_at = |at: usize| Quote::at(&text[at..]).map_or(0, Quote::len);
    let mut at = usize::from(text.starts_with(b","));
    at += gap(&text[at..], true);
    at += quote_at(at);
    if at == 0 || !text[at..].starts_with(b"value") {
        return None;
    }
    at += "value".len();
    at += quote_at(at);
    at += gap(&text[at..], false);
    (text.get(at) == Some(&b':')).then_some(at + 1)
}
