//! Reads a pasted log, rebuilds the traffic in it, and finds the faults.
//!
//! `read` turns text of any known form into events, `traffic` pairs them, and `rules` judges them.
//! `mask` hides the secrets in what comes out.

mod findings;
pub mod mask;
mod read;
mod rules;
mod traffic;

pub use findings::{Fault, Findings};
pub use rules::catalogue::ALL as REQUIREMENTS;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::client::Exchange;
use mask::Secrets;
use read::Reader;
use traffic::Traffic;

pub const MAX_LOG_BYTES: usize = 64 * 1024 * 1024;
const MAX_STRAY_NULS: usize = 8;
/// About this much text is dealt with in one step.
const SLICE_BYTES: usize = 48 * 1024;

pub struct Report {
    /// The number of complete JSON-RPC bodies.
    pub messages: usize,
    pub faults: Vec<Fault>,
    /// What is worth knowing but is no fault, such as that the log shows too little.
    pub notes: Vec<String>,
    /// They hold the log's secrets, so they leave only through `take_wire`.
    exchanges: Vec<Rc<Exchange>>,
    /// The line on which each exchange starts.
    starts: Vec<usize>,
    secrets: Secrets,
    /// For each faulty line that joined an earlier exchange, that exchange's index.
    owners: BTreeMap<usize, usize>,
}

impl Report {
    /// The index of the exchange that holds a line's message.
    pub fn exchange_at(&self, line: usize) -> usize {
        let nearest = self.starts.partition_point(|start| *start <= line).saturating_sub(1);
        self.owners.get(&line).copied().unwrap_or(nearest)
    }

    /// Gives away the exchanges, masked, each with the line on which it starts.
    pub fn take_wire(&mut self) -> impl Iterator<Item = (usize, Exchange)> {
        let exchanges = std::mem::take(&mut self.exchanges).into_iter();
        self.starts.iter().copied().zip(exchanges.map(|exchange| self.secrets.mask_exchange(&exchange)))
    }

    fn mask_findings(&mut self) {
        // A message that the log holds in another encoding shows its secrets only now.
        let quoted: BTreeSet<usize> = self.faults.iter().map(|fault| self.exchange_at(fault.line)).collect();
        for exchange in quoted.into_iter().filter_map(|index| self.exchanges.get(index)) {
            self.secrets.mask_exchange(exchange);
        }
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
    raw: String,
    /// How much of `raw` has been cleaned and handed to the reader.
    cleaned: usize,
    reader: Reader,
    traffic: Traffic,
    secrets: Secrets,
}

impl Examination {
    /// Takes UTF-8 or, with a byte-order mark, UTF-16.
    pub fn new(bytes: &[u8]) -> Result<Self, String> {
        check_size_and_kind(bytes)?;
        let mut raw = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        if raw.trim().is_empty() {
            return Err("The log is empty.".into());
        } else if !raw.contains('\n') {
            raw = raw.replace('\r', "\n");
        }
        Ok(Self {
            raw,
            cleaned: 0,
            reader: Reader::default(),
            traffic: Traffic::default(),
            secrets: Secrets::default(),
        })
    }

    /// Also masks secrets that the log itself no longer marks.
    pub fn knowing(self, secrets: Secrets) -> Self {
        Self { secrets, ..self }
    }

    /// Does a little of the work. Returns the fraction that is done, or `None` when all of it is.
    pub fn step(&mut self) -> Option<f64> {
        let rest = &self.raw[self.cleaned..];
        if !rest.is_empty() {
            let line_end = rest.bytes().skip(4 * SLICE_BYTES).position(|byte| byte == b'\n');
            let slice = &rest[..line_end.map_or(rest.len(), |at| 4 * SLICE_BYTES + at + 1)];
            let plain = if slice.contains('\u{1b}') { &strip_ansi_escapes::strip_str(slice) } else { slice };
            // A log that was copied from a web page has no-break spaces.
            let clean = plain.replace('\0', "").replace('\u{a0}', " ");
            self.secrets.learn(clean.as_bytes());
            self.reader.append(&clean);
            self.cleaned += slice.len();
            return Some(0.2 * self.cleaned as f64 / self.raw.len() as f64);
        }
        let done = self.reader.read(SLICE_BYTES, &mut |event| self.traffic.take(event))?;
        Some(0.2 + 0.8 * done)
    }

    /// An error means that nothing in the text looks like MCP.
    pub fn finish(mut self) -> Result<Report, String> {
        while self.step().is_some() {}
        let mut report = self.traffic.finish(self.reader.is_host_log(), self.secrets)?;
        report.mask_findings();
        Ok(report)
    }
}
