//! The part of the scan that follows a telling name to its value.

use super::joints::Joint;
use super::names::Name;
use super::scan::{ENDS, Found, LOOK_AHEAD, Scanner};
use super::values::{Quote, digits_len, gap_len, is_placeholder, is_plain_word, looks_random, unquoted_len, word_len};

const MIN_PIN_DIGITS: usize = 4;
const SCHEMES: [&str; 7] = ["bearer", "basic", "token", "dpop", "apikey", "api-key", "bot"];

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
    pub fn after_name(&mut self, name_start: usize, name: Name) {
        let Some((after_joint, joint)) = self.joint(name_start) else { return };
        let is_name_quoted = Quote::at(self.rest()).is_some();
        if name == Name::Password && joint == Joint::Colon && self.number(after_joint) {
            return;
        }
        if name == Name::Password && joint == Joint::Equals && self.in_braces(after_joint) {
            return;
        }
        let Some((start, quote)) = self.opening(after_joint, joint, is_name_quoted) else { return };
        let is_list = self.text[after_joint] == b'[';
        self.advance_to(start);
        match name {
            Name::Authorization if joint != Joint::Loose => self.credentials(quote),
            Name::Cookie if joint != Joint::Loose => self.cookies(name_start, quote),
            _ => self.value(Assignment { name_start, name, is_name_quoted, joint, quote }),
        }
        while is_list && let Some((start, quote)) = self.next_item() {
            self.advance_to(start);
            self.value(Assignment { name_start, name, is_name_quoted, joint, quote: Some(quote) });
        }
    }

    /// Takes the value of `"password": 84736251`.
    fn number(&mut self, start: usize) -> bool {
        let Some(quote) = Quote::at(self.rest()) else { return false };
        let digits = digits_len(self.ahead(start));
        let is_whole = self.text.get(start + digits).is_none_or(|next| b",} \r\n\\".contains(next));
        if digits < MIN_PIN_DIGITS || !is_whole {
            return false;
        }
        self.found.push(Found::Number(start..start + digits, self.rest()[..quote.len()].into()));
        self.advance_to(start + digits);
        true
    }

    /// Takes the value of ODBC's `;Pwd={…}`.
    fn in_braces(&mut self, start: usize) -> bool {
        let Some(inside) = self.ahead(start).strip_prefix(b"{") else { return false };
        let length = unquoted_len(inside, b"\"\\{}");
        let is_closed = inside.get(length) == Some(&b'}');
        // In `f"password={password}"` the braces hold a variable.
        let is_variable = inside[..length].iter().all(|byte| byte.is_ascii_lowercase() || b"_.".contains(byte));
        if is_closed && !is_variable {
            self.take(start + 1, length);
        }
        is_closed && !is_variable
    }

    /// Where the next text of a list starts, if the scanner stands at the end of one.
    fn next_item(&self) -> Option<(usize, Quote)> {
        let comma = self.at + Quote::at(self.rest())?.len();
        let at = comma + 1 + gap_len(self.ahead(comma).strip_prefix(b",")?, true);
        Quote::at(self.ahead(at)).map(|quote| (at + quote.len(), quote))
    }

    /// Where the text of a value starts, and the quote that opens it. `None` if what stands there is not text.
    fn opening(&self, mut at: usize, joint: Joint, is_name_quoted: bool) -> Option<(usize, Option<Quote>)> {
        // Go keeps each header in a list, and Python writes bytes as b'…'.
        match self.ahead(at) {
            [b'b', rest @ ..] if Quote::at(rest).is_some() => at += 1,
            [b'[', rest @ ..] if Quote::at(&rest[gap_len(rest, true)..]).is_some() => at += 1 + gap_len(rest, true),
            [b'[', rest @ ..] if !is_name_quoted && looks_random(&rest[..unquoted_len(rest, ENDS)]) => at += 1,
            _ => {}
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
            // A key in base64url may begin like a flag.
            b'-' if joint == Joint::Colon && looks_random(&self.ahead(at)[..unquoted_len(self.ahead(at), ENDS)]) => {
                false
            }
            // The next flag, or a remark.
            b'-' | b'(' => joint != Joint::Equals,
            _ => false,
        };
        (!is_no_text).then_some((at, None))
    }

    fn value(&mut self, assignment: Assignment) {
        let Assignment { name_start, name, joint, quote, .. } = assignment;
        // A key may go on over many lines, so it is left to the part of the scan that follows those.
        if self.is_at_private_key() {
            return;
        }
        let is_setting = self.is_setting(assignment);
        let ends: &[u8] = match (is_setting, self.is_in_string) {
            (true, false) => b"",
            (true, true) => b"\"\\",
            (false, _) => ENDS,
        };
        let value = &self.ahead(self.at)[..self.value_len(self.ahead(self.at), quote, ends)];
        if is_setting && let Some(length) = self.phrase(assignment) {
            return self.take(self.at, length);
        }
        let is_working_folder = self.text[name_start..].starts_with(b"PWD=/");
        if is_working_folder
            || is_placeholder(value)
            || self.is_sentence(assignment, value)
            || (quote.is_none() && is_source_code(self.before(name_start), value))
            || is_key_file(value)
        {
            return;
        }
        let is_surely_named = matches!(name, Name::Password | Name::Token) && joint != Joint::Loose;
        // As in `.netrc`, or SQL's `PASSWORD '…'`.
        let is_likely_password = name == Name::Password && !assignment.is_name_quoted && is_letters_and_digits(value);
        if is_surely_named || is_likely_password || looks_random(value) || self.is_oauth_code(name_start, value) {
            self.take(self.at, self.value_len(self.rest(), quote, ends));
        }
    }

    pub fn before(&self, name_start: usize) -> &[u8] {
        &self.text[name_start.saturating_sub(LOOK_AHEAD)..name_start]
    }

    /// A line of a `.env` or YAML file, whose value may hold `&`, `;` and the like.
    fn is_setting(&self, Assignment { name_start, name, joint, .. }: Assignment) -> bool {
        let line = self.before(name_start).rsplit(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii();
        let starts_line = matches!(line, b"" | b"export" | b"-")
            || line.ends_with(b"\\n")
            || (self.is_in_string && line.ends_with(b"\""));
        let is_in_capitals = self.text[name_start + 1].is_ascii_uppercase();
        // In a form, as in `password=a&user=b`, another field follows.
        let is_alone = !self.ahead(self.at)[..unquoted_len(self.ahead(self.at), b"\"\\")].contains(&b'=');
        starts_line && (joint == Joint::Colon || is_in_capitals || (name == Name::Password && is_alone))
    }

    /// The length of a password of several words that fills its line: `DB_PASSWORD=correct horse battery`.
    fn phrase(&self, Assignment { name_start, name, joint, quote, .. }: Assignment) -> Option<usize> {
        let is_for_phrases = joint == Joint::Equals
            || [&b"passphrase"[..], b"mnemonic"].iter().any(|start| self.text[name_start..].starts_with(start));
        let line = self.ahead(self.at).split(|byte| b"\r\n\"\\".contains(byte)).next()?.trim_ascii_end();
        // An application password comes in groups of four.
        let is_word = |word: &[u8]| is_plain_word(word) || (word.len() == 4 && word_len(word, b"") == 4);
        let is_words = line.contains(&b' ') && line.split(|byte| *byte == b' ').all(is_word);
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
        let scheme = &self.ahead(self.at)[..word_len(self.ahead(self.at), b"-")];
        let spaces = gap_len(self.ahead(self.at + scheme.len()), false);
        let is_known = SCHEMES.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(scheme));
        let has_scheme = is_known || (spaces > 0 && !looks_random(scheme));
        let start = if has_scheme { self.at + scheme.len() + spaces } else { self.at };
        let ends = if quote.is_some() || self.is_in_string { &b"\"'`\\"[..] } else { b"\"'`\\,)}" };
        let value = &self.ahead(start)[..unquoted_len(self.ahead(start), ends)];
        if is_known || !is_plain_word(value) {
            self.take(start, unquoted_len(&self.text[start..], ends));
        }
    }

    /// The value of each cookie. In `Set-Cookie`, what follows the first is its attributes.
    pub fn cookies(&mut self, name_start: usize, quote: Option<Quote>) {
        let is_set_cookie = self.text[name_start..].get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"set"));
        let name_length = |scanner: &Self| {
            Some(word_len(scanner.ahead(scanner.at), b"-_.%"))
                .filter(|length| scanner.rest().get(*length) == Some(&b'='))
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
            self.take(start, unquoted_len(&self.text[start..], b"\"'`\\;"));
            let next = self.at + own.and_then(|_| Quote::at(self.rest())).map_or(0, Quote::len);
            if is_set_cookie || self.text.get(next) != Some(&b';') {
                return;
            }
            self.advance_to(next + 1 + gap_len(self.ahead(next + 1), false));
        }
    }
}

/// `token = os.environ[…]` in a traceback.
fn is_source_code(before_name: &[u8], value: &[u8]) -> bool {
    let starts = ["process.env", "os.environ", "os.getenv", "self.", "this.", "z.string("];
    let is_declared = ["const ", "let ", "var "].iter().any(|word| before_name.ends_with(word.as_bytes()));
    (is_declared && !looks_random(value))
        || value == b"await"
        || starts.iter().any(|start| value.starts_with(start.as_bytes()))
}

/// Where a key is kept is no secret, and may be the fault.
fn is_key_file(value: &[u8]) -> bool {
    matches!(value, [b'/', ..] | [b'.' | b'~', b'/', ..])
        && [".json", ".pem", ".key"].iter().any(|ending| value.ends_with(ending.as_bytes()))
}

fn is_letters_and_digits(value: &[u8]) -> bool {
    value.len() >= 6 && value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic)
}
