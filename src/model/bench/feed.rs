//! Takes what a server and its client say to the wire, the console and the health line.

use std::cell::Cell;
use std::rc::Rc;

use super::resend_list::ObsoleteSteps;
use super::{Bench, Event, Health, Listing};
use crate::client::{Ends, Exchange, ExchangeSet};
use crate::course::{Observer, Role};
use crate::protocol::json::{Loosely, clip};
use crate::protocol::message;
use crate::sandbox::Notice;

const MAX_CONSOLE_LINES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum FeedMode {
    /// Exchanges are kept back, until the new file has shown that it works.
    Holding,
    /// They join the rows of the replay.
    Replaying,
    Live,
}

/// How the exchanges of one server reach the wire.
pub struct Feed {
    pub mode: Cell<FeedMode>,
    pub held: ExchangeSet,
    /// The next `tools/list` only fills the form, and stays off the wire.
    pub hides_listing: Cell<bool>,
    pub obsolete_steps: Cell<ObsoleteSteps>,
}

impl Feed {
    pub fn new(mode: FeedMode) -> Rc<Self> {
        Rc::new(Self {
            mode: mode.into(),
            held: ExchangeSet::default(),
            hides_listing: Cell::default(),
            obsolete_steps: Cell::default(),
        })
    }
}

impl Bench {
    pub(super) fn observer(&'static self, feed: &Rc<Feed>) -> Observer {
        let feed = feed.clone();
        Observer {
            on_exchange: Rc::new(move |exchange| self.on_exchange(&feed, exchange)),
            on_notice: Rc::new(move |notice| self.on_notice(notice)),
            new_answerer: Rc::new(move || self.answerer()),
        }
    }

    /// Called each time that an exchange changes.
    fn on_exchange(&'static self, feed: &Feed, exchange: &Rc<Exchange>) {
        let is_listing = exchange.method() == "tools/list";
        let has_ended = exchange.ending().is_some();
        let is_sent = exchange.sent.is_some();
        if Listing::is_answered_by(exchange) {
            let before = self.listing.get();
            self.listing.update(|listing| listing.add_page(exchange));
            self.emit(&Event::Listed { before: &before });
            self.ask_for_next_page(exchange);
        }
        if is_sent && exchange.is_mcp() && !has_ended && exchange.head().is_none() && exchange.received().is_empty() {
            self.history.borrow_mut().note(exchange);
        }
        if is_listing && feed.hides_listing.get() {
            return feed.hides_listing.set(!has_ended);
        }
        match feed.mode.get() {
            FeedMode::Holding => _ = feed.held.add(exchange),
            FeedMode::Replaying => self.wire.continue_replay(exchange),
            FeedMode::Live => {
                let has_row = self.wire.refresh(exchange);
                // A request that ends with no row was cleared from the wire while it was open.
                if has_row || (is_sent && has_ended) {
                    return;
                }
                self.wire.record(exchange, "");
                // Notifications, answers and the server's own requests on the way are not what the learner is following.
                if is_sent
                    && exchange.ends().from != Ends::SERVER
                    && exchange.request().has("id") == exchange.request().has("method")
                {
                    self.animate(exchange);
                }
            }
        }
    }

    fn on_notice(&self, notice: &Notice) {
        match notice {
            // A raw server may send its replies this way, and they are on the wire.
            Notice::Logged(text) if message::holds_message(text) => {}
            Notice::Stdout(text) | Notice::Logged(text) | Notice::Stderr(text) => self.print(text),
            // Its line is not one of the file in the editor.
            Notice::Threw(failure) if self.workspace.peek().role != Role::Server => {
                self.print(&format!("The server threw: {}", failure.message));
            }
            Notice::Threw(failure) => self.health.set(Health::Threw(failure.clone())),
            Notice::Broken(failure) => self.fail(failure.clone()),
            Notice::MovedToOfficialSdk(_) => self.pair.notify(),
            Notice::UsedChance | Notice::UsedClock | Notice::UsedNetwork => {}
        }
    }

    pub fn print(&self, text: &str) {
        self.console.update(|lines| {
            lines.push(clip(text.trim_end(), 1000));
            lines.drain(..lines.len().saturating_sub(MAX_CONSOLE_LINES));
        });
    }
}
