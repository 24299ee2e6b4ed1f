//! Sends the last steps again to a new server, so that the wire is true of the code.

use std::rc::Rc;

use super::feed::{Feed, FeedMode};
use super::resend_list::{self, ObsoleteSteps};
use super::running::Loading;
use super::{Bench, Event, Health, Listing};
use crate::client::{Ends, Exchange};
use crate::course::{Pair, Role, Step, Varied};
use crate::platform;
use crate::transport::Transport;

/// A replay that takes longer than this is shown as it goes.
const HOLD_MS: u32 = 120;

impl Bench {
    /// Sends the last steps to a new server, which then takes the place of the running one.
    pub(super) async fn replay(&'static self, pair: Rc<Pair>, feed: &Rc<Feed>, is_first: bool) {
        self.loading.set(Loading::Replaying);
        self.health.set(Health::Running);
        let steps = self.plan_replay(&pair, feed, is_first);
        let mut performing = std::pin::pin!(self.perform(pair.clone(), &steps, feed));
        let finished_in_time = platform::within(HOLD_MS, performing.as_mut()).await;
        self.end_loading();
        if pair.breakage().is_some() && self.pair.get().is_some() {
            return;
        }
        self.set_pair(Some(pair));

        let selected = self.wire.current();
        let was_reading_tools = !is_first && selected.is_some_and(|row| row.is_replay && row.label == "tools/list");
        let held = feed.held.take();
        if !held.is_empty() || self.is_playground() {
            // The playground's wire can be shared, so it holds only what this code and these switches gave.
            self.wire.replace_replay(&held, !self.is_playground());
        }
        feed.mode.set(FeedMode::Replaying);
        self.is_animated.set(is_first);
        let is_listing = |exchange: &&Rc<Exchange>| exchange.method() == "tools/list";
        if let Some(latest) =
            held.iter().rfind(|exchange| exchange.sent.is_some() && exchange.ends().from != Ends::SERVER)
            && !is_listing(&latest)
        {
            self.wire.select_exchange(latest);
        }

        let last = match finished_in_time {
            Some(last) => last,
            None => performing.await,
        };
        feed.mode.set(FeedMode::Live);
        self.emit(&Event::Replayed);
        self.wire.end_replay();
        self.resend_list.borrow_mut().end_replay();
        // Someone who is reading the list of tools goes on reading it.
        let listing = if was_reading_tools { held.iter().find(is_listing) } else { None };
        if let Some(exchange) = listing.or(last.as_ref()) {
            self.wire.select_exchange(exchange);
        }
    }

    /// The steps to replay. The feed is told how to treat them.
    fn plan_replay(&self, pair: &Pair, feed: &Feed, is_first: bool) -> Vec<Step> {
        if !is_first && !self.replays_on_edit.get() && !self.is_inspecting() {
            return vec![];
        }
        let from_wire = self.resend_list.borrow().steps().to_vec();
        let is_opening = from_wire.is_empty();
        let mut steps = match (self.is_inspecting(), is_opening) {
            (true, _) if is_first => vec![],
            (true, _) => self.steps_to_replay_outside(),
            (false, true) => self.last_steps.borrow().clone(),
            (false, false) => from_wire,
        };
        let shows_link = is_first && is_opening && self.workspace.peek().is_shared;
        if self.is_playground() {
            self.resend_list.borrow_mut().begin_replay(&steps);
            if !shows_link {
                feed.obsolete_steps.set(if is_opening { ObsoleteSteps::Skip } else { ObsoleteSteps::SkipAllButLast });
            }
        }
        steps.retain(|step| {
            let reason = resend_list::why_bytes_are_stale(step, pair.transport());
            reason.inspect(|reason| self.print(&format!("(A raw request was not sent again: {reason}.)"))).is_none()
        });
        // The form's prompts and resources follow the code too, while the learner is sending for them.
        let typed = steps.last().filter(|last| last.literal == Some(true)).and_then(|last| last.method.clone());
        for method in Listing::methods_behind(&typed.unwrap_or_default()) {
            if steps.iter().all(|step| step.method.as_deref() != Some(method)) {
                steps.insert(0, Step::request(method));
            }
        }
        if self.wants_tools_listed(pair, &steps) {
            steps.insert(0, Step::request("tools/list"));
            feed.hides_listing.set(shows_link);
        }
        // A replay never opens a form.
        for step in &mut steps {
            step.answers.get_or_insert(Varied::Fixed(vec![]));
        }
        // Steps that move the clock start from the present each time.
        if steps.iter().any(|step| step.advance.is_some()) {
            self.sandbox.set_clock_ahead_ms(0.0);
        }
        steps
    }

    /// Whether a replay starts with a `tools/list` of its own, which fills the form.
    fn wants_tools_listed(&self, pair: &Pair, steps: &[Step]) -> bool {
        let workspace = self.workspace.peek();
        let lists_already = steps.iter().any(|step| step.method.as_deref() == Some("tools/list") || step.ask.is_some());
        // On stdio an extra request would fix the era, and a raw lab may not list tools yet.
        let would_disturb =
            pair.transport() == Transport::Stdio && steps.iter().any(departs_from_usual) && !self.is_inspecting();
        if !matches!(workspace.role, Role::Server | Role::Party) || lists_already || would_disturb {
            return false;
        }
        // In a task it would only be noise, unless the task is about a plain call.
        let setup = self.setup.peek();
        let is_plain_server =
            pair.server.info().has_usual_transport() && setup.gate().is_none() && !setup.has_replicas();
        workspace.task.is_none() || (is_plain_server && steps.first().is_some_and(|first| first.call.is_some()))
    }
}

fn departs_from_usual(step: &Step) -> bool {
    let picks_era = step.era.is_some() || step.version.is_some() || step.handshake.is_some();
    let is_written_out = step.raw.is_some() || step.bytes.is_some();
    picks_era || is_written_out || step.patch.is_some() || step.remove.is_some()
}
