//! The faults and notes that an examination gathers.

use serde::Serialize;
use std::collections::BTreeSet;

use super::rules::Requirement;
use crate::protocol::json::clip;
use crate::trace::{Layer, Rule};

const MAX_FAULTS: usize = 1000;
const MAX_NOTES: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub line: usize,
    /// The id of its row in the table of rules, which gives the layer.
    pub check: Rule,
    pub layer: Layer,
    pub cause: String,
    pub fix: &'static str,
    /// What the specification asks, and where.
    pub rule: &'static str,
    pub spec: String,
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
    pub(super) fn fault(&mut self, line: usize, requirement: &Requirement, cause: impl AsRef<str>) {
        let Requirement { rule, statement, fix, spec, lesson, is_guess } = *requirement;
        if self.faults.len() >= MAX_FAULTS {
            return self.note(format!("Only the first {MAX_FAULTS} faults are listed."));
        }
        let spec = format!("https://modelcontextprotocol.io/specification/{spec}");
        let fault = Fault {
            line,
            check: rule,
            layer: rule.layer(),
            cause: clip(cause.as_ref(), 400),
            fix,
            rule: statement,
            spec,
            lesson,
            guess: is_guess,
        };
        if self.lines.insert(line) || !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    pub(super) fn has_fault_at(&self, line: usize) -> bool {
        self.lines.contains(&line)
    }

    pub(super) fn note(&mut self, note: impl AsRef<str>) {
        let note = clip(note.as_ref(), 500);
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
