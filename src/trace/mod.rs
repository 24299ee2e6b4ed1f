//! What happened to a request: each check, its layer, its owner and its outcome.

mod journey;
pub mod rules;

pub use journey::{Journey, LayerState};

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::rc::Rc;

/// A long-lived stream keeps only its first checks.
const MAX_CHECKS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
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
        ["transport", "jsonrpc", "era", "validation", "handler"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Transport", "JSON-RPC", "Era", "Validation", "Handler"][self as usize]
    }
}

/// `You` means that it does not happen unless you write it or switch it on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Sdk,
    You,
}

impl Owner {
    pub fn id(self) -> &'static str {
        ["sdk", "you"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Refused,
    /// Nobody made this check.
    Skipped,
}

impl Outcome {
    pub fn id(self) -> &'static str {
        ["passed", "refused", "skipped"][self as usize]
    }

    pub fn mark(self) -> &'static str {
        ["✓", "✕", "–"][self as usize]
    }
}

#[derive(Debug, PartialEq)]
pub struct Rule {
    pub id: &'static str,
    pub layer: Layer,
    pub owner: Owner,
    /// Applied to the reply, on its way back.
    pub returning: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub rule: &'static Rule,
    pub outcome: Outcome,
    /// Plain words, with code between backticks.
    pub text: Cow<'static, str>,
    /// A JSON Pointer into the request, or the name of a header.
    pub field: Option<String>,
}

/// Clones share one record, so that a check made at any later time joins it.
#[derive(Clone, Default)]
pub struct Trace(Rc<RefCell<Vec<Check>>>);

impl Trace {
    pub fn pass(&self, rule: &'static Rule, text: impl Into<Cow<'static, str>>) {
        self.record(rule, Outcome::Passed, text.into(), "");
    }

    pub fn skip(&self, rule: &'static Rule, text: impl Into<Cow<'static, str>>) {
        self.record(rule, Outcome::Skipped, text.into(), "");
    }

    /// `field` is empty when no one field is at fault.
    pub fn refuse(&self, rule: &'static Rule, field: &str, text: impl Into<Cow<'static, str>>) {
        self.record(rule, Outcome::Refused, text.into(), field);
    }

    fn record(&self, rule: &'static Rule, outcome: Outcome, mut text: Cow<'static, str>, field: &str) {
        let mut checks = self.0.borrow_mut();
        if text.len() > 400 {
            text = crate::protocol::json::clip(&text, 400).into();
        }
        if checks.len() < MAX_CHECKS {
            checks.push(Check { rule, outcome, text, field: (!field.is_empty()).then(|| field.into()) });
        }
    }

    pub fn checks(&self) -> Ref<'_, Vec<Check>> {
        self.0.borrow()
    }

    pub fn count(&self, rule: &Rule) -> usize {
        self.checks().iter().filter(|check| check.rule.id == rule.id).count()
    }

    pub fn refusal(&self) -> Option<Check> {
        self.checks().iter().find(|check| check.outcome == Outcome::Refused).cloned()
    }
}
