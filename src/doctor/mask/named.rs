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

/// A telling name and the start of its value, at which the scanner stands.
#[derive(Clone, Copy)]
struct Assignment {
    name_start: usize,
    name: Name,
    is_name_quoted: bool,
    joint: Joint,
    quote: Option<Quote>,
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
        let Some((after_joint, joint)) = self.joint(name_start) else { return };
        let is_name_quoted = Quote::at(self.rest()).is_some();
        let Some((start, quote)) = self.opening(after_joint, joint, is_name_quoted) else { return };
        self.advance_to(start);
        match name {
            Name::Authorization if joint != Joint::Loose => self.credentials(quote),
            Name::Cookie if joint != Joint::Loose => self.cookies(name_start, quote),
            _ => self.value(Assignment { name_start, name, is_name_quoted, joint, quote }),
        }
    }

    /// Where the text of a value starts, and the quote that opens it. `None` if what stands there is not text.
    fn opening(&self, mut at: usize, joint: Joint, is_name_quoted: bool) -> Option<(usize, Option<Quote>)> {
        // Go keeps each header in a list, and Python writes bytes as b'…'.
        if matches!(self.ahead(at), [b'[' | b'b', rest @ ..] if Quote::at(rest).is_some()) {
            at += 1;
        }
        if let Some(quote) = Quote::at(self.ahead(at)) {
            // As in `"Enter your password:"}`.
            let closes_a_string = self.text.get(at + quote.len()).is_none_or(|next| b",:}]) \r\n".contains(next));
            return (is_name_quoted || !closes_a_string).then_some((at + quote.len(), Some(quote)));
        }
        let is_no_text = match self.text.get(at)? {
            // In JSON that is a number, a literal or a container.
            _ if is_name_quoted => true,
            b'{' | b'[' | b'<' => true,
            // The next flag, or a remark.
            b'-' | b'(' => joint != Joint::Equals,
            _ => false,
        };
        (!is_no_text).then_some((at, None))
    }

    fn value(&mut self, assignment: Assignment) {
        let Assignment { name_start, name, joint, quote, .. } = assignment;
        let is_setting = self.is_setting(assignment);
        let ends: &[u8] = match (is_setting, self.is_in_string) {
            (true, false) => b"",
            (true, true) => b"\"\\",
            (false, _) => ENDS,
        };
        let value = &self.ahead(self.at)[..self.extent(self.ahead(self.at), quote, ends)];
        if let Some(length) = self.phrase(assignment).filter(|_| is_setting) {
            return self.take(self.at, length);
        }
        let is_working_folder = self.text[name_start..].starts_with(b"PWD=/");
        if is_working_folder
            || is_placeholder(value)
            || self.is_sentence(assignment, value)
            || (quote.is_none() && is_source_code(value))
        {
            return;
        }
        let is_surely_named = matches!(name, Name::Password | Name::Token) && joint != Joint::Loose;
        if is_surely_named || looks_random(value) || self.is_oauth_code(name_start, value) {
            self.take(self.at, self.extent(self.rest(), quote, ends));
        }
    }

    fn before(&self, name_start: usize) -> &[u8] {
        &self.text[name_start.saturating_sub(LOOK_AHEAD)..name_start]
    }

    /// A line of a `.env` or YAML file, whose value may hold `&`, `;` and the like.
    fn is_setting(&self, Assignment { name_start, joint, .. }: Assignment) -> bool {
        let line = self.before(name_start).rsplit(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii();
        let starts_line = matches!(line, b"" | b"export" | b"-")
            || line.ends_with(b"\\n")
            || (self.is_in_string && line.ends_with(b"\""));
        starts_line && (joint == Joint::Colon || self.text[name_start + 1].is_ascii_uppercase())
    }

    /// The length of a password of several words that fills its line: `DB_PASSWORD=correct horse battery`.
    fn phrase(&self, Assignment { name_start, name, joint, quote, .. }: Assignment) -> Option<usize> {
        let is_for_phrases = joint == Joint::Equals || self.text[name_start..].starts_with(b"passphrase");
        let line = self.ahead(self.at).split(|byte| b"\r\n\"\\".contains(byte)).next()?.trim_ascii_end();
        let is_words = line.contains(&b' ') && line.split(|byte| *byte == b' ').all(is_plain_word);
        (name == Name::Password && is_for_phrases && quote.is_none() && is_words).then_some(line.len())
    }

    /// `Invalid token: expired`, or `Missing API_KEY: set it first`.
    fn is_sentence(
        &self,
        Assignment { name_start, name, is_name_quoted, joint, quote }: Assignment,
        value: &[u8],
    ) -> bool {
        let follows_word =
            matches!(self.before(name_start), [.., letter, b' '] if letter.is_ascii_lowercase()) && !is_name_quoted;
        let precedes_word = matches!(self.ahead(self.at + value.len()), [b' ', letter, ..] if letter.is_ascii_alphabetic())
            && quote.is_none();
        joint == Joint::Colon && is_plain_word(value) && (precedes_word || (follows_word && name != Name::Password))
    }

    /// `?code=…` or `&code=…`, unless it is a number, such as a status.
    fn is_oauth_code(&self, name_start: usize, value: &[u8]) -> bool {
        let is_in_query = matches!(self.before(name_start), [.., b'?' | b'&']);
        is_in_query && self.text[name_start..].starts_with(b"code=") && !value.iter().all(u8::is_ascii_digit)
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
            return self.value(Assignment {
                name_start,
                name: Name::Token,
                is_name_quoted: false,
                joint: Joint::Colon,
                quote,
            });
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

/// `token = os.environ[…]` in a traceback.
fn is_source_code(value: &[u8]) -> bool {
    let starts = ["process.env", "os.environ", "os.getenv", "self.", "this."];
    value == b"await" || starts.iter().any(|start| value.starts_with(start.as_bytes()))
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
