//! What a test may expect of one step.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::course::Step;
use crate::project::replay::Seen;
use crate::protocol::json::Loosely;

const NEEDS_MORE: &str = "the wire showed another reply, which needs something that this test lacks: \
    an earlier reply, a cleared request or one of the bench's switches";

/// How a step ended on the wire.
#[derive(Clone, Deserialize, Serialize)]
pub struct Outcome {
    pub status: Option<u16>,
    pub reply: Value,
}

/// A step from the wire.
#[derive(Clone)]
pub struct OnWire {
    pub step: Step,
    pub outcome: Option<Outcome>,
}

/// A step, and what it showed when it was sent again.
pub struct Case {
    pub on_wire: OnWire,
    pub here: Seen,
    /// On another pretend machine, at one or more other times.
    pub elsewhere: Vec<Seen>,
    pub is_left_to_chance: bool,
}

impl Case {
    /// The part of the reply at this JSON Pointer, if it will be the same next time. Null stands for one that is absent.
    pub fn steady(&self, pointer: &str) -> Option<Value> {
        let here = part(&self.here.reply(), pointer);
        let is_the_same = self.elsewhere.iter().all(|seen| part(&seen.reply(), pointer) == here);
        let is_listing = self.here.rounds.last().is_some_and(|last| last.method().ends_with("/list"));
        (is_the_same && (is_listing || !self.is_left_to_chance)).then_some(here)
    }

    /// Why nothing can be expected of it. Such a step is still sent, because later ones may depend on it.
    pub fn doubt(&self) -> Option<&'static str> {
        let reply = self.here.reply();
        let here = kind(self.here.status(), &reply);
        let is_chance_error = self.is_left_to_chance && reply.has("error");
        if self.elsewhere.iter().any(|seen| kind(seen.status(), &seen.reply()) != here) || is_chance_error {
            return Some("its outcome depends on the time, on chance or on the machine");
        }
        let shown = self.on_wire.outcome.as_ref()?;
        let is_as_shown = here == kind(shown.status, &shown.reply)
            && self.steady("/result").is_none_or(|result| result == shown.reply["result"]);
        (!is_as_shown).then_some(NEEDS_MORE)
    }
}

fn part(reply: &Value, pointer: &str) -> Value {
    reply.pointer(pointer).cloned().unwrap_or_default()
}

/// All that is left of an outcome when its content is ignored.
fn kind(status: Option<u16>, reply: &Value) -> (Option<u16>, bool, Value, Value) {
    (status, reply.has("result"), part(reply, "/result/isError"), part(reply, "/error/code"))
}
