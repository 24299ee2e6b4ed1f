//! The steps behind the rows of the wire. A share link, an export and a comparison take them from here.

use serde_json::Value;
use std::rc::{Rc, Weak};

use crate::client::Exchange;
use crate::protocol::json::{Loosely, object};

const SENDING: [&str; 7] = ["call", "method", "notify", "raw", "verb", "bytes", "yours"];

#[derive(Default)]
pub struct History {
    entries: Vec<Entry>,
    last_name: u32,
}

struct Entry {
    step: Value,
    /// How far the server's clock was ahead when it was sent.
    clock_ms: f64,
    /// Its request or, until that has gone, its handshake.
    exchange: Option<Weak<Exchange>>,
    has_its_request: bool,
}

impl Entry {
    fn sends(&self) -> bool {
        SENDING.iter().any(|key| self.step.has(key))
    }
}

impl History {
    pub fn begin(&mut self, step: &Value, clock_ms: f64) {
        // Nothing holds the exchanges of rows that have gone.
        let is_gone = |entry: &Entry| entry.exchange.as_ref().is_some_and(|exchange| exchange.strong_count() == 0);
        let mut is_kept = false;
        self.entries.retain(|entry| {
            is_kept = if entry.sends() { !is_gone(entry) } else { is_kept };
            is_kept
        });
        let mut step = step.clone();
        let advance = step.remove("advance").and_then(|seconds| seconds.as_f64()).unwrap_or_default();
        self.entries.push(Entry {
            step,
            clock_ms: clock_ms + advance * 1000.0,
            exchange: None,
            has_its_request: false,
        });
    }

    /// Hears of an exchange that has just been sent.
    pub fn note(&mut self, exchange: &Rc<Exchange>) {
        let Some(entry) = self.entries.last_mut().filter(|entry| entry.sends() && !entry.has_its_request) else {
            return;
        };
        let is_handshake = ["initialize", "notifications/initialized"].contains(&exchange.method());
        entry.has_its_request = !is_handshake || entry.step["method"] == exchange.method() || entry.step.has("bytes");
        entry.exchange = Some(Rc::downgrade(exchange));
    }

    pub fn note_answer(&mut self, answer: &Value) {
        if let Some(Entry { step, .. }) = self.entries.iter_mut().rfind(|entry| entry.sends()) {
            step["answers"] = [step["answers"].items(), std::slice::from_ref(answer)].concat().into();
        }
    }

    pub fn note_cancellation(&mut self, exchange: &Rc<Exchange>, clock_ms: f64) {
        let is_its =
            |entry: &&mut Entry| entry.exchange.as_ref().is_some_and(|own| own.as_ptr() == Rc::as_ptr(exchange));
        let Some(Entry { step, .. }) = self.entries.iter_mut().find(is_its) else { return };
        if !step.has("name") {
            self.last_name += 1;
            step["name"] = format!("cancelled-{}", self.last_name).into();
        }
        step["open"] = true.into();
        let cancel = object([("cancel", step["name"].clone())]);
        self.begin(&cancel, clock_ms);
    }

    /// The steps whose rows are shown, with the clock moving as it did. `clock_ms` is where it stands now.
    pub fn steps(&self, is_shown: impl Fn(&Rc<Exchange>) -> bool, clock_ms: f64) -> Vec<Value> {
        let (mut steps, mut clock) = (Vec::<Value>::new(), 0.0);
        let mut advance_to = |step: &mut Value, ms: f64| {
            if ms > clock {
                step["advance"] = (((ms - clock) / 1000.0) as u64).into();
                clock = ms;
            }
        };
        // A step that sends nothing goes with the one before it.
        let mut is_included = false;
        for entry in &self.entries {
            if entry.sends() {
                is_included =
                    entry.exchange.as_ref().and_then(Weak::upgrade).is_some_and(|exchange| is_shown(&exchange));
            }
            let lacks_subject =
                entry.step.get("cancel").is_some_and(|name| steps.iter().all(|step| step["name"] != *name));
            if is_included && !lacks_subject {
                let mut step = entry.step.clone();
                advance_to(&mut step, entry.clock_ms);
                steps.push(step);
            }
        }
        let mut last = object([]);
        advance_to(&mut last, clock_ms);
        steps.extend(last.has("advance").then_some(last));
        steps
    }
}
