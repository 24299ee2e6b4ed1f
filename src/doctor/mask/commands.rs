//! The part of the scan for secrets that only a command or a driver gives meaning to.

use super::scan::Scanner;
use super::values::{Quote, bare, run};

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
        if word == b"-b" && follows("curl") && self.ahead(value).get(run(self.ahead(value), b"-_.%")) == Some(&b'=') {
            self.advance_to(value);
            self.cookies(start, quote);
            return true;
        }
        let takes_password = PASSWORD_FLAGS.iter().any(|(command, flag)| {
            word.starts_with(flag.as_bytes()) && follows(command) && !(spaces > 0 && PROMPTING.contains(command))
        });
        let shown = &self.ahead(value)[..bare(self.ahead(value), ARGUMENT_ENDS)];
        // Docker publishes a port with the same flag, and JSON may close its string right after it.
        let is_ports = shown.contains(&b':') && shown.iter().all(|byte| byte.is_ascii_digit() || b":.".contains(byte));
        let is_value = shown.first().is_some_and(|first| !b"-,:]}".contains(first)) && shown.len() >= attached.len();
        if takes_password && is_value && !is_ports {
            self.at = start;
            self.take(value, self.extent(&self.text[value..], quote, ARGUMENT_ENDS));
            return true;
        }
        false
    }

    /// curl's `-u user:PASSWORD`. Docker's `-u 1000:1000` is no such thing.
    fn after_user_flag(&mut self) {
        let mut start = self.at + self.ahead(self.at).iter().take_while(|byte| b" =".contains(byte)).count();
        let quote = Quote::at(self.ahead(start));
        start += quote.map_or(0, Quote::len);
        let user = run(self.ahead(start), b"-_.@+");
        if start == self.at || self.text.get(start + user) != Some(&b':') {
            return;
        }
        let is_number = user > 0 && self.text[start..start + user].iter().all(u8::is_ascii_digit);
        let password = start + user + 1;
        if !is_number && !self.text[password..].starts_with(b"//") {
            self.take(password, self.extent(&self.text[password..], quote, ARGUMENT_ENDS));
        }
    }

    /// Go's `user:PASSWORD@tcp(host)` and Oracle's `thin:user/PASSWORD@host`, whose first word has just been read.
    pub(super) fn driver_login(&mut self, word: &[u8]) -> bool {
        let Some(rest) = self.rest().strip_prefix(b":") else { return false };
        let login = &rest[..bare(&rest[..rest.len().min(MAX_LOGIN_BYTES)], ARGUMENT_ENDS)];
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
