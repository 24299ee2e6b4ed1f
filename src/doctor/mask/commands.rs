//! The part of the scan for secrets that only a command or a driver gives meaning to.

use super::scan::Scanner;
use super::values::{Quote, unquoted_len, word_len};

/// Commands, and the one-letter flag after which each takes a password.
const PASSWORD_FLAGS: [(&str, &str); 6] =
    [("mysql", "-p"), ("mariadb", "-p"), ("mongo", "-p"), ("redis-cli", "-a"), ("sshpass", "-p"), (" login", "-p")];
/// These ask for the password, unless it follows the flag without a space.
const PROMPTING: [&str; 2] = ["mysql", "mariadb"];
const ARGUMENT_ENDS: &[u8] = b"\"'`\\";
const MAX_LOGIN_BYTES: usize = 96;

impl Scanner<'_> {
    /// Whether the word from `start` to here is a flag that takes a secret, which is then taken.
    pub(super) fn secret_flag(&mut self, start: usize) -> bool {
        let word = &self.text[start..self.at];
        if word == b"-u" || word == b"--user" {
            self.after_user_flag();
            return true;
        }
        let [b'-', b'a' | b'b' | b'p', attached @ ..] = word else { return false };
        let line = self.before(start).rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        let follows = |command: &str| memchr::memmem::find(line, command.as_bytes()).is_some();
        let spaces = self.ahead(start + 2).iter().take_while(|byte| **byte == b' ').count();
        let quote = Quote::at(self.ahead(start + 2 + spaces));
        let value = start + 2 + spaces + quote.map_or(0, Quote::len);
        if word == b"-b"
            && follows("curl")
            && self.ahead(value).get(word_len(self.ahead(value), b"-_.%")) == Some(&b'=')
        {
            self.advance_to(value);
            self.cookies(start, quote);
            return true;
        }
        let takes_password = PASSWORD_FLAGS.iter().any(|(command, flag)| {
            word.starts_with(flag.as_bytes()) && follows(command) && !(spaces > 0 && PROMPTING.contains(command))
        });
        let shown = &self.ahead(value)[..unquoted_len(self.ahead(value), ARGUMENT_ENDS)];
        // Docker publishes a port with the same flag, and JSON may close its string right after it.
        let is_ports = shown.contains(&b':') && shown.iter().all(|byte| byte.is_ascii_digit() || b":.".contains(byte));
        let is_value = shown.first().is_some_and(|first| !b"-,:]}".contains(first)) && shown.len() >= attached.len();
        if takes_password && is_value && !is_ports {
            self.at = start;
            self.take(value, self.value_len(&self.text[value..], quote, ARGUMENT_ENDS));
            return true;
        }
        false
    }

    /// curl's `-u user:PASSWORD`. Docker's `-u 1000:1000` is no such thing.
    fn after_user_flag(&mut self) {
        let mut start = self.at + self.ahead(self.at).iter().take_while(|byte| b" =".contains(byte)).count();
        let quote = Quote::at(self.ahead(start));
        start += quote.map_or(0, Quote::len);
        let user = word_len(self.ahead(start), b"-_.@+");
        if start == self.at || self.text.get(start + user) != Some(&b':') {
            return;
        }
        let is_number = user > 0 && self.text[start..start + user].iter().all(u8::is_ascii_digit);
        let password = start + user + 1;
        if !is_number && !self.text[password..].starts_with(b"//") {
            self.take(password, self.value_len(&self.text[password..], quote, ARGUMENT_ENDS));
        }
    }

    /// Python's `auth=("user", "PASSWORD")` and `HTTPBasicAuth("user", "PASSWORD")`, whose first word has just been read.
    pub(super) fn login_pair(&mut self, word: &[u8]) -> bool {
        let is_login =
            matches!(word, b"auth" | b"login") || word.ends_with(b"BasicAuth") || word.ends_with(b"DigestAuth");
        let Some((start, quote)) = is_login.then(|| self.second_text_in_brackets()).flatten() else { return false };
        self.advance_to(start);
        self.take(start, self.value_len(self.rest(), Some(quote), ARGUMENT_ENDS));
        true
    }

    /// Where `b` starts in `("a", "b"` or ` = ("a", "b"`, and its quote.
    fn second_text_in_brackets(&self) -> Option<(usize, Quote)> {
        let text = self.ahead(self.at);
        let bracket = text.iter().position(|byte| !b" =".contains(byte)).filter(|at| text[*at] == b'(')?;
        let quote = Quote::at(&text[bracket + 1..])?;
        let first = bracket + 1 + quote.len();
        let closing = first + self.value_len(&text[first..], Some(quote), ARGUMENT_ENDS);
        let after_comma = text.get(closing + quote.len()..)?.strip_prefix(b",")?.trim_ascii_start();
        let second = Quote::at(after_comma)?;
        Some((self.at + text.len() - after_comma.len() + second.len(), second))
    }

    /// Go's `user:PASSWORD@tcp(host)` and Oracle's `thin:user/PASSWORD@host`, whose first word has just been read.
    pub(super) fn driver_login(&mut self, word: &[u8]) -> bool {
        let Some(rest) = self.rest().strip_prefix(b":") else { return false };
        let login = &rest[..unquoted_len(&rest[..rest.len().min(MAX_LOGIN_BYTES)], ARGUMENT_ENDS)];
        let Some(at_sign) = login.iter().rposition(|byte| *byte == b'@') else { return false };
        let password = match login[..at_sign].iter().position(|byte| *byte == b'/') {
            _ if login[at_sign..].starts_with(b"@tcp(") => 0,
            Some(slash) if word == b"thin" => slash + 1,
            _ => return false,
        };
        self.take(self.at + 1 + password, at_sign - password);
        true
    }
}
