//! A request's checks, laid out for playback. The picture at any moment follows from this and a cursor.

use strum::IntoStaticStr;

use super::{Check, Layer, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum LayerState {
    Idle,
    Passed,
    Stopped,
    Skipped,
    /// The wire does not show what happened here.
    Unknown,
}

impl LayerState {
    pub fn id(self) -> &'static str {
        self.into()
    }
}

/// A cursor counts the steps played: 0 is before the first, and `end()` is the reply back at the client.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Journey {
    pub steps: Vec<Check>,
    /// No reply has come, so a layer that has made no check may yet make one.
    pub is_unanswered: bool,
}

impl Journey {
    /// The checks as they ran. The SDK's layers interleave, so the message goes back and forth.
    pub fn in_exact_order(checks: Vec<Check>) -> Self {
        Self { steps: checks, is_unanswered: false }
    }

    /// The checks grouped by layer, up to the layer that refused, and then those on the reply.
    pub fn by_layer(checks: Vec<Check>) -> Self {
        let (on_reply, on_request): (Vec<Check>, Vec<Check>) =
            checks.into_iter().partition(|check| check.rule.applies_to_reply());
        let refusal = on_request.iter().find(|check| check.outcome == Outcome::Refused);
        let last_layer = refusal.map_or(Layer::Handler, |check| check.rule.layer());
        let mut steps = vec![];
        for layer in Layer::ALL.into_iter().filter(|layer| *layer <= last_layer) {
            steps.extend(on_request.iter().filter(|check| check.rule.layer() == layer).cloned());
        }
        steps.extend(on_reply);
        Self { steps, is_unanswered: false }
    }

    pub fn is_inferred(&self) -> bool {
        self.steps.iter().any(|check| check.is_inferred)
    }

    pub fn end(&self) -> usize {
        if self.steps.is_empty() { 0 } else { self.steps.len() + 1 }
    }

    pub fn played(&self, cursor: usize) -> &[Check] {
        &self.steps[..cursor.min(self.steps.len())]
    }

    /// Where the message is. `None` is the client.
    pub fn position(&self, cursor: usize) -> Option<Layer> {
        let latest = self.steps.get(cursor.checked_sub(1)?)?;
        Some(latest.rule.layer())
    }

    /// Whether the reply is travelling, and no longer the request.
    pub fn is_returning(&self, cursor: usize) -> bool {
        cursor > self.steps.len() || self.played(cursor).last().is_some_and(|check| check.rule.applies_to_reply())
    }

    pub fn refusal(&self) -> Option<&Check> {
        self.steps.iter().find(|check| check.outcome == Outcome::Refused)
    }

    /// The layer at which the request turned round.
    pub fn furthest(&self) -> Option<Layer> {
        self.steps.iter().rfind(|check| !check.rule.applies_to_reply()).map(|check| check.rule.layer())
    }

    pub fn state(&self, layer: Layer, cursor: usize) -> LayerState {
        let here: Vec<&Check> = self.played(cursor).iter().filter(|check| check.rule.layer() == layer).collect();
        let has_gone_by = cursor >= self.steps.len() || self.is_returning(cursor);
        if here.iter().any(|check| check.outcome == Outcome::Refused) {
            LayerState::Stopped
        } else if here.iter().any(|check| check.outcome == Outcome::Unknown) {
            LayerState::Unknown
        } else if here.iter().any(|check| !check.rule.applies_to_reply()) {
            LayerState::Passed
        } else if self.is_unanswered && self.refusal().is_none() && self.furthest() < Some(layer) {
            LayerState::Idle
        } else if has_gone_by && !self.steps.is_empty() {
            LayerState::Skipped
        } else {
            LayerState::Idle
        }
    }
}
