//! Reads a pasted log, rebuilds the traffic in it, and finds the faults.
//!
//! `read` turns text of any known form into events, `traffic` pairs them, and `rules` judges them.

mod findings;
pub mod mask;
mod read;
mod rules;
mod traffic;

pub use findings::{Fault, Findings};

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::client::Exchange;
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
    /// Each with the line on which it starts.
    pub exchanges: Vec<(usize, Rc<Exchange>)>,
    /// For each faulty line that joined an earlier exchange, that exchange's index.
    pub owners: BTreeMap<usize, usize>,
}

/// Works in small steps, so that a page can stay responsive.
pub struct Examination {
    raw: String,
    /// How much of `raw` has been cleaned and handed to the reader.
    cleaned: usize,
    reader: Reader,
    traffic: Traffic,
}

impl Examination {
    /// Takes UTF-8 or, with a byte-order mark, UTF-16.
    pub fn new(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > MAX_LOG_BYTES {
            return Err(
                "This log is over 64 MiB, the most that the doctor reads. Cut it down to the part around the failure."
                    .into(),
            );
        }
        let mut raw = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        if raw.bytes().take(4096).filter(|byte| *byte == 0).count() > MAX_STRAY_NULS {
            return Err("This is not text, or it is UTF-16 with no byte-order mark. Save the log as UTF-8.".into());
        } else if raw.trim().is_empty() {
            return Err("The log is empty.".into());
        } else if !raw.contains('\n') {
            raw = raw.replace('\r', "\n");
        }
        Ok(Self { raw, cleaned: 0, reader: Reader::default(), traffic: Traffic::default() })
    }

    /// Does a little of the work. Returns the fraction that is done, or `None` when all of it is.
    pub fn step(&mut self) -> Option<f64> {
        let rest = &self.raw[self.cleaned..];
        if !rest.is_empty() {
            let line_end = rest.bytes().skip(4 * SLICE_BYTES).position(|byte| byte == b'\n');
            let slice = &rest[..line_end.map_or(rest.len(), |at| 4 * SLICE_BYTES + at + 1)];
            let plain = if slice.contains('\u{1b}') { &strip_ansi_escapes::strip_str(slice) } else { slice };
            // A log that was copied from a web page has no-break spaces.
            self.reader.append(&mask::secrets(&plain.replace('\0', "").replace('\u{a0}', " ")));
            self.cleaned += slice.len();
            return Some(0.2 * self.cleaned as f64 / self.raw.len() as f64);
        }
        let done = self.reader.read(SLICE_BYTES, &mut |event| self.traffic.take(event))?;
        Some(0.2 + 0.8 * done)
    }

    /// An error means that nothing in the text looks like MCP.
    pub fn finish(mut self) -> Result<Report, String> {
        while self.step().is_some() {}
        self.traffic.finish(self.reader.is_host_log())
    }
}
