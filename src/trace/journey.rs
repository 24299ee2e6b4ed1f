//! A trace laid out for playback. The picture at any moment follows from this and a cursor.

use super::{Check, Layer, Outcome, Trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayerState {
    Idle,
    Passed,
    Stopped,
    Skipped,
}

impl LayerState {
    pub fn id(self) -> &'static str {
        ["idle", "passed", "stopped", "skipped"][self as usize]
    }
}

/// A cursor counts the steps played: 0 is before the first, and `end()` is the reply back at the client.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Journey {
    pub steps: Vec<Check>,
}

impl Journey {
    /// The SDK's checks interleave. Unless `exact`, they are grouped by layer, up to the one that refused.
    pub fn of(trace: &Trace, exact: bool) -> Self {
        let checks = trace.checks();
        if exact {
            return Self { steps: checks.clone() };
        }
        let refusal = checks.iter().find(|check| check.outcome == Outcome::Refused && !check.rule.returning);
        let last = refusal.map_or(Layer::Handler, |check| check.rule.layer);
        let outward = Layer::ALL
            .into_iter()
            .filter(|layer| *layer <= last)
            .flat_map(|layer| checks.iter().filter(move |check| check.rule.layer == layer && !check.rule.returning));
        Self { steps: outward.chain(checks.iter().filter(|check| check.rule.returning)).cloned().collect() }
    }

    pub fn end(&self) -> usize {
        if self.steps.is_empty() { 0 } else { self.steps.len() + 1 }
    }

    pub fn played(&self, cursor: usize) -> &[Check] {
        &self.steps[..cursor.min(self.steps.len())]
    }

    /// Where the message is. `None` is the client.
    pub fn position(&self, cursor: usize) -> Option<Layer> {
        Some(self.steps.get(cursor.checked_sub(1)?)?.rule.layer)
    }

    /// Whether the reply is travelling, and no longer the request.
    pub fn is_returning(&self, cursor: usize) -> bool {
        cursor > self.steps.len() || self.played(cursor).last().is_some_and(|check| check.rule.returning)
    }

    pub fn refusal(&self) -> Option<&Check> {
        self.steps.iter().find(|check| check.outcome == Outcome::Refused)
    }

    /// The layer at which the request turned round.
    pub fn furthest(&self) -> Option<Layer> {
        self.steps.iter().rfind(|check| !check.rule.returning).map(|check| check.rule.layer)
    }

    pub fn state(&self, layer: Layer, cursor: usize) -> LayerState {
        let mut here = self.played(cursor).iter().filter(|check| check.rule.layer == layer);
        if here.clone().any(|check| check.outcome == Outcome::Refused) {
            LayerState::Stopped
        } else if here.any(|check| !check.rule.returning) {
            LayerState::Passed
        } else if !self.steps.is_empty() && (cursor >= self.steps.len() || self.is_returning(cursor)) {
            LayerState::Skipped
        } else {
            LayerState::Idle
        }
    }
}
