//! The steps behind the rows of the wire. A share link, an export and a comparison take them from here.

use serde_json::Value;
use std::rc::{Rc, Weak};

use crate::client::Exchange;
use crate::course::{Step, Varied};
use crate::protocol::json::Loosely;

#[derive(Default)]
pub struct History {
    entries: Vec<Entry>,
    last_name: u32,
    last_id: EntryId,
    /// The step whose code is running at this instant. Steps overlap while one waits, say for the learner's answer.
    pub running: Option<EntryId>,
}

pub type EntryId = u32;

struct Entry {
    id: EntryId,
    step: Step,
    /// How far the server's clock was ahead when it was sent.
    clock_ms: f64,
    /// The last that it sent: a handshake, its request, or a retry of that.
    exchange: Option<Weak<Exchange>>,
}

/// A step, and the exchange that shows how it ended.
pub struct Shown {
    pub step: Step,
    pub exchange: Option<Rc<Exchange>>,
}

impl History {
    pub fn begin(&mut self, step: &Step, clock_ms: f64) -> EntryId {
        // Nothing holds the exchanges of rows that have gone.
        let is_gone = |entry: &Entry| entry.exchange.as_ref().is_some_and(|exchange| exchange.strong_count() == 0);
        // A step that sends nothing shares the fate of the one before it.
        let mut is_kept = false;
        self.entries.retain(|entry| {
            is_kept = if entry.step.sends() { !is_gone(entry) } else { is_kept };
            is_kept
        });
        let mut step = step.clone();
        let advance = if let Some(Varied::Fixed(seconds)) = step.advance.take() { seconds } else { 0.0 };
        self.last_id += 1;
        self.entries.push(Entry { id: self.last_id, step, clock_ms: clock_ms + advance * 1000.0, exchange: None });
        self.last_id
    }

    /// Notes an exchange that has just been sent. Answers and cancellations are not a step's own.
    pub fn note(&mut self, exchange: &Rc<Exchange>) {
        let is_aside = exchange.method() == "notifications/cancelled" || exchange.request().has("result");
        let entry =
            self.entry(self.running).filter(|entry| entry.step.sends() && (entry.exchange.is_none() || !is_aside));
        if let Some(entry) = entry {
            entry.exchange = Some(Rc::downgrade(exchange));
        }
    }

    /// With no id, the latest.
    fn entry(&mut self, id: Option<EntryId>) -> Option<&mut Entry> {
        self.entries.iter_mut().rfind(|entry| id.is_none_or(|id| entry.id == id))
    }

    pub fn note_answer(&mut self, asker: Option<EntryId>, answer: &Value) {
        if let Some(Entry { step, .. }) = self.entry(asker) {
            match &mut step.answers {
                Some(Varied::Fixed(answers)) => answers.push(answer.clone()),
                _ => step.answers = Some(Varied::Fixed(vec![answer.clone()])),
            }
        }
    }

    /// Returns the step that is cancelled.
    pub fn note_cancellation(&mut self, exchange: &Rc<Exchange>, clock_ms: f64) -> Option<EntryId> {
        let is_its =
            |entry: &&mut Entry| entry.exchange.as_ref().is_some_and(|own| own.as_ptr() == Rc::as_ptr(exchange));
        let Entry { step, id, .. } = self.entries.iter_mut().find(is_its)?;
        let id = *id;
        if step.name.is_none() {
            self.last_name += 1;
            step.name = Some(format!("cancelled-{}", self.last_name));
        }
        step.open = Some(true);
        let cancel = Step { cancel: step.name.clone(), ..Step::default() };
        self.begin(&cancel, clock_ms);
        Some(id)
    }

    /// The steps whose rows are shown, with the clock moving as it did. `clock_ms` is where it stands now.
    pub fn steps(&self, is_shown: impl Fn(&Rc<Exchange>) -> bool, clock_ms: f64) -> Vec<Shown> {
        let mut steps = Vec::<Shown>::new();
        let mut clock = 0.0;
        let mut advance_to = |step: &mut Step, ms: f64| {
            if ms > clock {
                step.advance = Some(Varied::Fixed(((ms - clock) / 1000.0).floor()));
                clock = ms;
            }
        };
        // A step that sends nothing goes with the one before it.
        let mut is_included = false;
        for entry in &self.entries {
            if entry.step.sends() {
                is_included =
                    entry.exchange.as_ref().and_then(Weak::upgrade).is_some_and(|exchange| is_shown(&exchange));
            }
            let lacks_subject =
                entry.step.cancel.is_some() && steps.iter().all(|shown| shown.step.name != entry.step.cancel);
            if is_included && !lacks_subject {
                let mut step = entry.step.clone();
                advance_to(&mut step, entry.clock_ms);
                steps.push(Shown { step, exchange: entry.exchange.as_ref().and_then(Weak::upgrade) });
            }
        }
        let mut last = Step::default();
        advance_to(&mut last, clock_ms);
        steps.extend(last.advance.is_some().then_some(Shown { step: last, exchange: None }));
        steps
    }
}
