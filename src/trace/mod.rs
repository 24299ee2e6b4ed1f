//! What happened to a request: each check, with its rule and its outcome.

mod journey;
mod rules;

pub use journey::{Journey, LayerState};
pub use rules::{Rule, Sign};

use serde::{Deserialize, Serialize};
use std::cell::{Ref, RefCell};
use std::rc::Rc;
use strum::IntoStaticStr;

use crate::protocol::json::clip;

/// A long-lived stream keeps only its first checks.
const MAX_CHECKS: usize = 200;
const MAX_TEXT_CHARACTERS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Layer {
    Transport,
    JsonRpc,
    Era,
    Validation,
    Handler,
}

impl Layer {
    pub const ALL: [Self; 5] = [Self::Transport, Self::JsonRpc, Self::Era, Self::Validation, Self::Handler];

    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Transport => "Transport",
            Self::JsonRpc => "JSON-RPC",
            Self::Era => "Era",
            Self::Validation => "Validation",
            Self::Handler => "Handler",
        }
    }
}

/// Whose job a check is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, serde::Serialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Owner {
    Sdk,
    /// It does not happen unless you write it or switch it on.
    You,
}

impl Owner {
    pub fn id(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Passed,
    Refused,
    /// Nobody made this check.
    Skipped,
    /// The wire does not show how it went. Only an inferred check has this outcome.
    Unknown,
}

impl Outcome {
    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::Passed => "✓",
            Self::Refused => "✕",
            Self::Skipped => "–",
            Self::Unknown => "?",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub rule: Rule,
    pub outcome: Outcome,
    /// Plain words for the learner, with code between backticks. No logic reads them.
    pub text: String,
    /// What was refused: a JSON Pointer into the request, or the name of a header.
    pub field: Option<String>,
    /// Worked out from the wire, and not recorded by the server.
    pub is_inferred: bool,
}

/// Who dealt with a request, which decides how much of it the trace holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Recorder {
    /// The engine, which records every check.
    Engine,
    /// The official SDK, which records nothing but is known to behave as the engine does.
    OfficialSdk,
    /// Code that records nothing, and may do anything.
    #[default]
    Unknown,
}

#[derive(Default)]
struct Record {
    checks: Vec<Check>,
    recorder: Recorder,
    replica: Option<usize>,
}

/// Clones share one record, so that a check made at any later time joins it.
#[derive(Clone, Default)]
pub struct Trace(Rc<RefCell<Record>>);

impl Trace {
    pub fn pass(&self, rule: Rule, text: impl AsRef<str>) {
        self.record(rule, Outcome::Passed, text.as_ref(), None);
    }

    pub fn skip(&self, rule: Rule, text: impl AsRef<str>) {
        self.record(rule, Outcome::Skipped, text.as_ref(), None);
    }

    pub fn refuse(&self, rule: Rule, text: impl AsRef<str>) {
        self.record(rule, Outcome::Refused, text.as_ref(), None);
    }

    /// `field` is a JSON Pointer into the request, or the name of a header.
    pub fn refuse_field(&self, rule: Rule, field: &str, text: impl AsRef<str>) {
        self.record(rule, Outcome::Refused, text.as_ref(), Some(field));
    }

    fn record(&self, rule: Rule, outcome: Outcome, text: &str, field: Option<&str>) {
        let checks = &mut self.0.borrow_mut().checks;
        if checks.len() < MAX_CHECKS {
            let text = clip(text, MAX_TEXT_CHARACTERS);
            let field = field.filter(|field| !field.is_empty()).map(str::to_owned);
            checks.push(Check { rule, outcome, text, field, is_inferred: false });
        }
    }

    /// Forgets all but the first `count` checks, for a request that is sent on to another server.
    pub fn truncate(&self, count: usize) {
        self.0.borrow_mut().checks.truncate(count);
    }

    pub fn checks(&self) -> Ref<'_, [Check]> {
        Ref::map(self.0.borrow(), |record| record.checks.as_slice())
    }

    pub fn count(&self, rule: Rule) -> usize {
        self.checks().iter().filter(|check| check.rule == rule).count()
    }

    pub fn refusal(&self) -> Option<Check> {
        self.checks().iter().find(|check| check.outcome == Outcome::Refused).cloned()
    }

    pub fn recorder(&self) -> Recorder {
        self.0.borrow().recorder
    }

    pub fn set_recorder(&self, recorder: Recorder) {
        self.0.borrow_mut().recorder = recorder;
    }

    /// The replica that a balancer picked, counted from 1.
    pub fn replica(&self) -> Option<usize> {
        self.0.borrow().replica
    }

    pub fn set_replica(&self, number: usize) {
        self.0.borrow_mut().replica = Some(number);
    }
}
