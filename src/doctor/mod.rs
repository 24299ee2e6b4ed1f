//! Reads a pasted log, rebuilds the traffic in it, and finds the faults.
//!
//! `read` turns text of any known form into events, and `traffic` pairs them. `rules` and `oauth` judge the traffic,
//! `known` searches the rest of the text, and `conclusion` weighs the two. `mask` hides the secrets in what comes out.

mod cleaning;
mod conclusion;
mod findings;
mod host_config;
pub mod known;
pub mod mask;
pub mod oauth;
mod read;
mod rules;
mod traffic;
mod wire;

pub use conclusion::Verdict;
pub use findings::{Fault, Findings};
pub use rules::{Requirement, catalogue};

use std::collections::BTreeMap;

use crate::client::Exchange;
use crate::protocol::json::clip;
use mask::Secrets;
use read::Reader;
use traffic::Traffic;

pub const MAX_LOG_BYTES: usize = 64 * 1024 * 1024;
const MAX_STRAY_NULS: usize = 8;
/// About this much text is dealt with in one step.
const SLICE_BYTES: usize = 48 * 1024;
/// A parsed message takes some twenty times its text, so only a log up to this size has its whole wire kept.
const WHOLE_WIRE_BYTES: usize = 1024 * 1024;
/// Of a longer one, this share is kept at each end.
const SHARE_AT_EACH_END: usize = 80;
const MAX_MASKED_LINE_BYTES: usize = 16 * 1024;
const QUOTED_CHARACTERS: usize = 300;

/// Every rule that a log or a configuration is held to.
pub fn requirements() -> impl Iterator<Item = &'static Requirement> {
    rules::catalogue::ALL.iter().chain(&oauth::REQUIREMENTS).chain(&host_config::REQUIREMENTS)
}

pub struct Report {
    pub verdict: Verdict,
    /// The number of complete JSON-RPC bodies.
    pub messages: usize,
    pub faults: Vec<Fault>,
    /// What is worth knowing but is no fault, such as that the log shows too little.
    pub notes: Vec<String>,
    /// The start of each faulty line, masked.
    pub quotations: BTreeMap<usize, String>,
    /// For each faulty line that is part of an exchange, that exchange's index.
    pub exchanges_at: BTreeMap<usize, usize>,
    /// How many exchanges from the middle of a long log are not on its wire.
    pub left_off_wire: usize,
    /// They hold the log's secrets, so they leave only through `take_wire`.
    rows: Vec<wire::Row>,
    secrets: Secrets,
}

impl Report {
    /// Gives away the exchanges, masked, each with the line on which it starts.
    pub fn take_wire(&mut self) -> impl Iterator<Item = (usize, Exchange)> {
        std::mem::take(&mut self.rows).into_iter().map(|row| (row.line, self.secrets.mask_exchange(&row.exchange)))
    }

    /// Takes in findings that were made apart from the log.
    pub fn include(&mut self, Findings { mut faults, mut notes, .. }: Findings) {
        for sentence in faults.iter_mut().map(|fault| &mut fault.cause).chain(&mut notes) {
            *sentence = self.secrets.mask_quotations(sentence);
        }
        self.faults.extend(faults);
        self.faults.sort_by_key(|fault| fault.line);
        self.notes.extend(notes);
    }

    /// Finds each fault's exchange and line, and masks all that is to be shown.
    fn prepare_to_show(&mut self, text: &str) {
        let mut wanted: BTreeMap<usize, String> = self.faults.iter().map(|it| (it.line, String::new())).collect();
        for (index, row) in
            self.rows.iter().enumerate().filter(|(_, row)| row.has_line(|line| wanted.contains_key(&line)))
        {
            self.exchanges_at.extend(row.telling_lines.iter().chain([&row.line]).map(|line| (*line, index)));
            // A message that the log holds in another encoding shows its secrets only now.
            self.secrets.mask_exchange(&row.exchange);
        }
        for (line, number) in text.lines().zip(1..).take(self.faults.last().map_or(0, |fault| fault.line)) {
            if let Some(quotation) = wanted.get_mut(&number) {
                let start = line[..line.floor_char_boundary(MAX_MASKED_LINE_BYTES)].trim();
                *quotation = clip(&self.secrets.mask(start), QUOTED_CHARACTERS);
            }
        }
        self.quotations = wanted;
        for sentence in self.faults.iter_mut().map(|fault| &mut fault.cause).chain(&mut self.notes) {
            *sentence = self.secrets.mask_quotations(sentence);
        }
    }
}

/// The log with its secrets masked, and otherwise unchanged. UTF-16 becomes UTF-8.
pub fn masked_log(bytes: &[u8], mut known: Secrets) -> Result<Vec<u8>, String> {
    check_size_and_kind(bytes)?;
    Ok(match encoding_rs::Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != encoding_rs::UTF_8) {
        Some((encoding, _)) => known.mask(&encoding.decode(bytes).0).into(),
        None => known.mask_bytes(bytes),
    })
}

fn check_size_and_kind(bytes: &[u8]) -> Result<(), String> {
    let nuls = bytes.iter().take(4096).filter(|byte| **byte == 0).count();
    if bytes.len() > MAX_LOG_BYTES {
        Err("This log is over 64 MiB, the most that the doctor reads. Cut it down to the part around the failure."
            .into())
    } else if nuls > MAX_STRAY_NULS && encoding_rs::Encoding::for_bom(bytes).is_none() {
        Err("This is not text, or it is UTF-16 with no byte-order mark. Save the log as UTF-8.".into())
    } else {
        Ok(())
    }
}

/// Works in small steps, so that a page can stay responsive.
pub struct Examination {
    /// How much of the text has been searched for secrets.
    searched: usize,
    reader: Reader,
    traffic: Traffic,
    secrets: Secrets,
    is_live: bool,
}

impl Examination {
    /// Takes UTF-8 or, with a byte-order mark, UTF-16.
    pub fn new(bytes: &[u8]) -> Result<Self, String> {
        check_size_and_kind(bytes)?;
        let text = cleaning::plain_text(bytes);
        if text.trim().is_empty() {
            return Err("The log is empty.".into());
        }
        let wire_bytes = if text.len() <= WHOLE_WIRE_BYTES { usize::MAX } else { text.len() / SHARE_AT_EACH_END };
        Ok(Self {
            reader: Reader::new(text),
            searched: 0,
            traffic: Traffic::new(wire_bytes),
            secrets: Secrets::default(),
            is_live: false,
        })
    }

    /// Also masks secrets that the log itself no longer marks.
    pub fn knowing(self, secrets: Secrets) -> Self {
        Self { secrets, ..self }
    }

    /// The log is the whole of a conversation that is still going on, so it gets no notes on what it lacks.
    pub fn while_live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// Does a little of the work. Returns the fraction that is done, or `None` when all of it is.
    pub fn step(&mut self) -> Option<f64> {
        let text = self.reader.text().as_bytes();
        let rest = &text[self.searched..];
        if !rest.is_empty() {
            let line_end = rest.iter().skip(4 * SLICE_BYTES).position(|byte| *byte == b'\n');
            let slice = &rest[..line_end.map_or(rest.len(), |at| 4 * SLICE_BYTES + at + 1)];
            self.secrets.learn(slice);
            self.searched += slice.len();
            return Some(0.2 * self.searched as f64 / text.len() as f64);
        }
        let done = self.reader.read(SLICE_BYTES, &mut |event| self.traffic.take(event))?;
        Some(0.2 + 0.8 * done)
    }

    /// An error means that nothing in the text looks like MCP, or like a failure.
    pub fn finish(mut self) -> Result<Report, String> {
        while self.step().is_some() {}
        let mut of_config = Findings::default();
        let config_lines = host_config::check(self.reader.text(), &mut of_config);
        let is_config = config_lines.is_some();
        let mut evidence = self.traffic.finish();
        if let Some(lines) = config_lines {
            evidence.disregard(lines);
            evidence.findings.faults.extend(of_config.faults);
        }
        let verdict = evidence.conclude(self.reader.is_host_log(), is_config)?;
        if !self.is_live {
            evidence.add_notes(verdict, is_config);
        }
        let mut report = Report {
            verdict,
            messages: evidence.messages,
            faults: evidence.findings.faults,
            notes: evidence.findings.notes,
            quotations: BTreeMap::new(),
            exchanges_at: BTreeMap::new(),
            left_off_wire: evidence.wire.left_out,
            rows: evidence.wire.into_rows(),
            secrets: self.secrets,
        };
        report.prepare_to_show(self.reader.text());
        Ok(report)
    }
}
