//! Weighs all that a log has shown: which faults to name, and what the verdict is.

use serde::Serialize;
use std::ops::RangeInclusive;

use super::known::{Origin, Outcome, Sighting, Weight};
use super::wire::KeptWire;
use super::{Fault, Findings};
use crate::trace::Rule;

const FULLER_LOG: &str = "To get a fuller log: in VS Code, set the server's output channel to Debug or Trace; \
    in Python, call logging.basicConfig(level=logging.DEBUG); with curl, add -v and keep the command; \
    for any host on stdio, start the server as mcp-workbook tap --log FILE -- YOUR_COMMAND.";
const MAX_NOTES_OF_A_KIND: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Faults,
    /// No fault was found, and the log shows that the conversation worked.
    Healthy,
    CannotTell,
}

pub struct Evidence {
    pub findings: Findings,
    pub sightings: Outcome,
    pub wire: KeptWire,
    pub messages: usize,
    /// The line and method of each request that the log leaves open.
    pub unanswered: Vec<(usize, String)>,
    pub has_gaps: bool,
    pub is_two_sided: bool,
}

impl Evidence {
    /// The words of a configuration are not those of a log, though an error may be pasted beside it.
    pub fn disregard(&mut self, lines: RangeInclusive<usize>) {
        self.findings = Findings::default();
        let mut faults = std::mem::take(&mut self.sightings.faults);
        faults.retain(|known| !lines.contains(&known.line));
        self.sightings = Outcome { faults, ..Outcome::default() };
    }

    /// An error means that nothing in the text looks like MCP, or like a failure.
    pub fn conclude(&mut self, is_host_log: bool, is_config: bool) -> Result<Verdict, String> {
        self.name_known_failures();
        let Self { findings, sightings, .. } = self;
        let says_something = !findings.faults.is_empty() || !findings.notes.is_empty() || sightings.trouble.is_some();
        if self.wire.is_empty()
            && !is_host_log
            && !is_config
            && !self.has_gaps
            && !sightings.has_success
            && !says_something
        {
            return Err(format!("Nothing here looks like MCP traffic, a host's log or an error. {FULLER_LOG}"));
        }
        findings.faults.sort_by_key(|fault| fault.line);
        let ends_in_doubt = sightings.trouble.or(sightings.unproven_start).is_some() || !self.unanswered.is_empty();
        Ok(match findings.faults.is_empty() {
            false => Verdict::Faults,
            true if sightings.has_success && !ends_in_doubt => Verdict::Healthy,
            true => Verdict::CannotTell,
        })
    }

    /// A broken rule explains what follows from it, so a known failure is named only if it adds a cause.
    fn name_known_failures(&mut self) {
        // A host's complaint about JSON is taken for stray output, unless the table knows it better.
        let is_known_better = |fault: &Fault| {
            let mut causes = self.sightings.faults.iter().filter(|known| known.failure.weight != Weight::Symptom);
            fault.check == Rule::Framing.id()
                && causes.any(|known| {
                    known.line == fault.line && known.origin == Origin::Log && known.failure.restates.is_none()
                })
        };
        self.findings.faults.retain(|fault| !is_known_better(fault));
        let of_rules = self.findings.faults.clone();
        let adds_nothing = |known: &&Sighting| {
            of_rules.iter().any(|fault| {
                let follows_from_it = known.origin == Origin::Traffic && fault.line < known.line;
                let says_the_same = known.failure.restates.as_deref() == Some(fault.check);
                let is_explained = known.failure.weight != Weight::Cause || follows_from_it || says_the_same;
                fault.line == known.line || (is_explained && !known.is_apart_from_rules)
            })
        };
        for known in self.sightings.faults.iter().filter(|known| !adds_nothing(known)) {
            self.findings.known_failure(known);
        }
    }

    /// On what the log leaves open.
    pub fn add_notes(&mut self, verdict: Verdict, is_config: bool) {
        let findings = &mut self.findings;
        let is_explained = findings.faults.iter().any(|fault| fault.known);
        for known in self.sightings.overcome.iter().take(MAX_NOTES_OF_A_KIND) {
            findings.note(format!("Line {}, though requests succeed after it: {}", known.line, known.cause()));
        }
        for (line, method) in self.unanswered.iter().filter(|_| !is_explained).take(MAX_NOTES_OF_A_KIND) {
            findings.note(format!("Line {line}: the log ends with no reply to `{method}`."));
        }
        if let (Verdict::CannotTell, Some(line), false) = (verdict, self.sightings.trouble, is_config) {
            findings.note(format!(
                "Line {line} tells of trouble that the doctor does not know, and nothing succeeds after it."
            ));
        }
        if let (Verdict::CannotTell, Some(line), true) =
            (verdict, self.sightings.unproven_start, self.sightings.has_success)
        {
            findings.note(format!("Line {line} begins a connection, and no request succeeds on it."));
        }
        let lack = match () {
            _ if is_config && !is_explained => {
                return findings.note("A configuration does not show whether the server works. The host's log does.");
            }
            _ if is_explained => return,
            _ if self.messages == 0 => "This log holds no whole message, so most faults cannot show in it.",
            _ if self.has_gaps => "Some messages are cut off, summarised or left out, and were not judged.",
            _ if !self.is_two_sided => "This log shows only one side, so nothing could be held to its counterpart.",
            _ if verdict == Verdict::CannotTell && !self.sightings.has_success => "No request in this log succeeds.",
            _ => return,
        };
        findings.notes.push(format!("{lack} {FULLER_LOG}"));
    }
}
