//! Masks the secrets in what the doctor shows, prints or copies. The log itself is judged as it is.
//!
//! It works on bytes, so that a log which is not valid UTF-8 comes out otherwise unchanged.

mod commands;
mod echoes;
mod joints;
mod named;
mod names;
mod scan;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, Range};

use crate::client::{Exchange, Frame, Outgoing};
use crate::protocol::Headers;
use crate::transport::http::{Head, Request};
use echoes::{MIN_QUOTED_BYTES, TextKind, shared_len, starts_word};
use scan::{Found, LOOK_AHEAD};
use values::digits_len;

pub const MASK: &str = "MASKED-";
const MASK_DIGITS: usize = 4;
/// Follows the mask of a number, which has to stand in quotes.
const OF_NUMBER: &str = " (a number)";
const MAX_REMEMBERED_BYTES: usize = 256 * 1024;
const OPENING_SLOTS: usize = 1 << 18;

/// The secrets of one log. Equal secrets get equal masks, so a reader can still tell two tokens apart.
#[derive(Clone, Default)]
pub struct Secrets {
    numbers: BTreeMap<Vec<u8>, usize>,
    last_number: usize,
    /// Of all the secrets together.
    bytes: usize,
    taken: BTreeSet<usize>,
    /// Whether a known secret may begin with some three bytes, by their hash. Most words are ruled out here.
    openings: Vec<bool>,
}

impl Secrets {
    /// Notes the secrets in a piece of the log.
    pub fn learn(&mut self, text: &[u8]) {
        self.note(text, &scan::find(text));
    }

    pub fn mask_bytes(&mut self, text: &[u8]) -> Vec<u8> {
        self.mask_found(text, scan::find(text), TextKind::Log)
    }

    pub fn mask(&mut self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask_bytes(text.as_bytes())).into_owned()
    }

    /// Masks only the secrets that it already knows. Live traffic needs that, since a masked cursor or state would not work.
    pub fn mask_known(&self, text: &str) -> String {
        let mut masked = Vec::with_capacity(text.len());
        self.copy_without_echoes(text.as_bytes(), 0..text.len(), TextKind::Log, &mut masked);
        String::from_utf8_lossy_owned(masked)
    }

    /// Bounds the memory for a stream that has no end. It goes back to knowing only `lasting`.
    pub fn forget_if_crowded(&mut self, lasting: &Self) {
        if self.bytes > lasting.bytes + MAX_REMEMBERED_BYTES || self.taken.len() > MAX_REMEMBERED_BYTES / 64 {
            *self = Self { last_number: self.last_number, ..lasting.clone() };
        }
    }

    /// For a sentence that quotes the log, perhaps only the start of a value.
    pub fn mask_quotations(&mut self, sentence: &str) -> String {
        let text = sentence.as_bytes();
        String::from_utf8_lossy(&self.mask_found(text, scan::find(text), TextKind::Diagnosis)).into_owned()
    }

    /// Puts the secrets back into masked text that a person has gone on editing.
    pub fn unmask(&self, text: &str) -> String {
        let by_number: BTreeMap<usize, &Vec<u8>> =
            self.numbers.iter().map(|(secret, number)| (*number, secret)).collect();
        let mut pieces = text.split(MASK);
        let mut original = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match mask_number(piece.as_bytes()).and_then(|number| by_number.get(&number)) {
                Some(secret) => {
                    let rest = without_number_quotes(&mut original, &piece[digits_len(piece.as_bytes())..]);
                    original += &format!("{}{rest}", String::from_utf8_lossy(secret));
                }
                None => original += &format!("{MASK}{piece}"),
            }
        }
        original
    }

    /// A copy that is safe to show.
    pub fn mask_exchange(&mut self, exchange: &Exchange) -> Exchange {
        let sent = exchange.sent.as_ref().map(|Outgoing { http, body }| {
            let http = http.as_ref().map(|request| Request {
                path: self.mask(&request.path),
                headers: self.mask_headers(&request.headers),
                ..request.clone()
            });
            Outgoing { http, body: self.mask_frame(body) }
        });
        let masked = Exchange::new(sent);
        if let Some(Head { status, headers }) = &*exchange.head() {
            masked.set_head(Head { status: *status, headers: self.mask_headers(headers) });
        }
        exchange.received().iter().for_each(|frame| masked.receive(self.mask_frame(frame)));
        exchange.ending().into_iter().for_each(|ending| masked.end(ending));
        masked
    }

    fn mask_frame(&mut self, frame: &Frame) -> Frame {
        let text = self.mask(&frame.text);
        if text == frame.text { frame.clone() } else { Frame { moment: frame.moment, ..Frame::new(text) } }
    }

    pub fn mask_headers(&mut self, Headers(headers): &Headers) -> Headers {
        let mask_header = |(name, value): &(String, String)| {
            let line = self.mask(&format!("{name}: {value}"));
            (name.clone(), line.split_once(": ").unwrap_or_default().1.into())
        };
        Headers(headers.iter().map(mask_header).collect())
    }

    fn note(&mut self, text: &[u8], found: &[Found]) {
        // A log that was masked before keeps its numbers.
        let taken = memchr::memmem::find_iter(text, MASK).filter_map(|at| mask_number(&text[at + MASK.len()..]));
        self.taken.extend(taken);
        for found in found {
            match found {
                Found::Secret(range) | Found::Number(range, _) => self.add(&text[range.clone()]),
                Found::Encoded(_, body) => self.note(&body.decoded, &scan::find_in_decoded(&body.decoded)),
            }
        }
    }

    pub fn add(&mut self, secret: &[u8]) {
        if self.numbers.contains_key(secret) {
            return;
        }
        self.last_number = (self.last_number + 1..).find(|number| !self.taken.contains(number)).unwrap_or_default();
        self.numbers.insert(secret.into(), self.last_number);
        self.bytes += secret.len();
        self.openings.resize(OPENING_SLOTS, false);
        if let Some(slot) = opening_slot(secret) {
            self.openings[slot] = true;
        }
    }

    fn mask_found(&mut self, text: &[u8], found: Vec<Found>, kind: TextKind) -> Vec<u8> {
        self.note(text, &found);
        let mut masked = Vec::with_capacity(text.len());
        let mut copied = 0;
        for found in found {
            let (Found::Secret(range) | Found::Number(range, _) | Found::Encoded(range, _)) = &found;
            self.copy_without_echoes(text, copied..range.start, kind, &mut masked);
            match &found {
                Found::Secret(_) => masked.extend(mask_numbered(self.numbers[&text[range.clone()]])),
                Found::Number(_, quote) => {
                    let mask = mask_numbered(self.numbers[&text[range.clone()]]);
                    masked.extend([quote, &mask[..], OF_NUMBER.as_bytes(), quote].concat());
                }
                Found::Encoded(_, body) => {
                    let inside = scan::find_in_decoded(&body.decoded);
                    masked.extend(body.encode(&self.mask_found(&body.decoded, inside, kind)));
                }
            }
            copied = range.end;
        }
        self.copy_without_echoes(text, copied..text.len(), kind, &mut masked);
        masked
    }

    fn copy_without_echoes(
        &self,
        text: &[u8],
        Range { start, end }: Range<usize>,
        kind: TextKind,
        masked: &mut Vec<u8>,
    ) {
        let mut copied = start;
        let mut at = start;
        while at < end && !self.numbers.is_empty() {
            let echo = if starts_word(&text[..at]) { self.echo_at(&text[at..end], kind) } else { None };
            match echo {
                Some((length, number)) => {
                    masked.extend(&text[copied..at]);
                    masked.extend(mask_numbered(number));
                    at += length;
                    copied = at;
                }
                None => at += 1,
            }
        }
        masked.extend(&text[copied..end]);
    }

    /// The length and number of the known secret that `text` starts with: whole, or cut off by an ellipsis.
    fn echo_at(&self, text: &[u8], kind: TextKind) -> Option<(usize, usize)> {
        if !self.openings[opening_slot(text)?] {
            return None;
        }
        let mut start = &text[..text.len().min(LOOK_AHEAD)];
        if self.neighbours(start).any(|(secret, _)| shared_len(secret, start) == LOOK_AHEAD) {
            // So much of a secret is masked however it goes on, which also means that it is compared only once.
            return self.neighbours(text).map(|(secret, number)| (shared_len(secret, text), *number)).max();
        }
        while start.len() >= kind.min_echo_bytes() {
            let echo = self.neighbours(start).find_map(|(secret, number)| {
                let length = shared_len(secret, start);
                kind.is_echo(secret, length, &text[length..]).then_some((length, *number))
            });
            if echo.is_some() {
                return echo;
            }
            // A shorter secret may hide behind a longer one that begins the same.
            let (before, _) = self.last_up_to(start)?;
            start = &start[..shared_len(before, start).min(before.len().saturating_sub(1))];
        }
        None
    }

    /// The secrets on either side of `text` in alphabetical order, which are those that share most with its start.
    fn neighbours(&self, text: &[u8]) -> impl Iterator<Item = (&Vec<u8>, &usize)> {
        let after = self.numbers.range::<[u8], _>((Bound::Excluded(text), Bound::Unbounded)).next();
        self.last_up_to(text).into_iter().chain(after)
    }

    fn last_up_to(&self, text: &[u8]) -> Option<(&Vec<u8>, &usize)> {
        self.numbers.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()
    }
}

pub fn holds_secret(text: &str) -> bool {
    !scan::find(text.as_bytes()).is_empty()
}

fn mask_numbered(number: usize) -> Vec<u8> {
    format!("{MASK}{number:0MASK_DIGITS$}").into()
}

/// Takes the quotes off the text on either side of a number's mask, and gives what is left after it.
fn without_number_quotes<'a>(before: &mut String, after: &'a str) -> &'a str {
    let Some(rest) = after.strip_prefix(OF_NUMBER) else { return after };
    let (quote, rest) = rest.split_at(values::Quote::at(rest.as_bytes()).map_or(0, values::Quote::len));
    before.truncate(before.strip_suffix(quote).unwrap_or(before).len());
    rest
}

fn mask_number(after_mask: &[u8]) -> Option<usize> {
    let digits = Some(&after_mask[..digits_len(after_mask)]).filter(|digits| digits.len() >= MASK_DIGITS)?;
    std::str::from_utf8(digits).ok()?.parse().ok()
}

fn opening_slot(text: &[u8]) -> Option<usize> {
    let opening = text.get(..MIN_QUOTED_BYTES)?;
    Some(opening.iter().fold(0, |hash, byte| hash * 61 + usize::from(*byte)) % OPENING_SLOTS)
}
