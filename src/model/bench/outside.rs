//! The bench on a server outside. Its tools have real effects, so only the list is ever sent unasked.

use std::cell::Cell;
use std::rc::Rc;

use super::{Bench, Workspace};
use crate::client::Exchange;
use crate::course::{Step, progress};
use crate::model::Tracked;
use crate::protocol::json::{Loosely, object};
use crate::target::Target;

const MAX_PAGES: u32 = 100;

pub struct Outside {
    pub target: Rc<dyn Target>,
    /// It starts off, and is never stored.
    pub replays_last_call: Tracked<bool>,
    pages_listed: Cell<u32>,
}

impl Bench {
    pub fn is_inspecting(&self) -> bool {
        self.lesson.peek().slug == progress::INSPECT
    }

    /// `name` tells servers apart, so that each has its own request in the form.
    pub fn open_outside(&'static self, target: Rc<dyn Target>, name: &str) {
        let outside = Outside { target, replays_last_call: Tracked::default(), pages_listed: Cell::default() };
        self.outside.set(Some(Rc::new(outside)));
        self.open(Workspace {
            key: progress::draft_key(progress::INSPECT, &progress::fingerprint(name)),
            ..Workspace::default()
        });
    }

    /// The old process ends first, since the new one may need its port. Returns whether a request is replayed.
    pub fn restart_outside(&'static self, may_replay: bool) -> bool {
        self.stop();
        // A first load only lists the tools.
        let is_first = !may_replay;
        self.load(is_first);
        may_replay && !self.steps_to_replay_outside().is_empty()
    }

    /// A question to the host is not among them, since a model may choose other calls the next time.
    pub(super) fn steps_to_replay_outside(&self) -> Vec<Step> {
        let is_on = self.outside.get().is_some_and(|outside| outside.replays_last_call.get());
        let is_replayed = |step: &&Step| is_on && step.ask.is_none() && step.method.as_deref() != Some("tools/list");
        self.last_steps.borrow().iter().filter(is_replayed).cloned().collect()
    }

    /// The form offers all that a real server has, so a list is followed to its last page.
    pub(super) fn ask_for_next_page(&'static self, page: &Exchange) {
        let Some(outside) = self.outside.get() else { return };
        let pages = if page.request()["params"].has("cursor") { outside.pages_listed.get() + 1 } else { 1 };
        outside.pages_listed.set(pages);
        let cursor = page.reply()["result"]["nextCursor"].clone();
        if cursor.is_string() && cursor != page.request()["params"]["cursor"] && pages < MAX_PAGES {
            let params = Some(object([("cursor", cursor)]));
            self.send_aside(vec![Step { params, literal: Some(true), ..Step::request(page.method()) }]);
        }
    }
}
