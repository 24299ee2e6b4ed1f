//! The faults and notes that an examination gathers.

use serde::Serialize;
use std::collections::BTreeSet;

use super::known::{Failure, Sighting, Weight};
use super::rules::Requirement;
use crate::protocol::json::clip;
use crate::trace::Layer;

const MAX_FAULTS: usize = 1000;
const MAX_NOTES: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub line: usize,
    /// The id of its row in the table of rules, or of a known failure.
    pub check: &'static str,
    pub layer: Layer,
    pub cause: String,
    pub fix: &'static str,
    /// What the specification asks, and where. A known failure has its message, and a page that shows that.
    pub rule: &'static str,
    pub spec: String,
    pub known: bool,
    /// The slug of the lesson that teaches it.
    pub lesson: &'static str,
    /// Only the wording of some text shows it.
    pub guess: bool,
}

#[derive(Default)]
pub struct Findings {
    pub(super) faults: Vec<Fault>,
    pub(super) notes: Vec<String>,
    lines: BTreeSet<usize>,
}

impl Findings {
    pub fn fault(&mut self, line: usize, requirement: &Requirement, cause: impl AsRef<str>) {
        let Requirement { rule, statement, fix, spec, lesson, is_guess: guess } = *requirement;
        let base = if spec.starts_with("https://") { "" } else { "https://modelcontextprotocol.io/specification/" };
        let (check, layer, cause, spec) = (rule.id(), rule.layer(), clip(cause.as_ref(), 400), format!("{base}{spec}"));
        self.add(Fault { line, check, layer, cause, fix, rule: statement, spec, known: false, lesson, guess });
    }

    pub(super) fn known_failure(&mut self, sighting: &Sighting) {
        let Failure { id, layer, fix, message, source, lesson, weight, .. } = sighting.failure;
        let server = sighting.server.as_ref().map(|name| format!("`{name}`: ")).unwrap_or_default();
        let (line, cause, spec, guess) =
            (sighting.line, server + &sighting.cause(), source.clone(), *weight != Weight::Cause);
        self.add(Fault { line, check: id, layer: *layer, cause, fix, rule: message, spec, known: true, lesson, guess });
    }

    fn add(&mut self, fault: Fault) {
        if self.faults.len() >= MAX_FAULTS {
            self.note(format!("Only the first {MAX_FAULTS} faults are listed."));
        } else if self.lines.insert(fault.line) || !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    pub(super) fn has_fault_at(&self, line: usize) -> bool {
        self.lines.contains(&line)
    }

    pub fn note(&mut self, note: impl AsRef<str>) {
        let note = clip(note.as_ref(), 500);
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
