//! Sends the wire's steps again, as an exported test will, to learn which replies it can expect.

use serde_json::Value;
use std::cell::RefCell;
use std::rc::Rc;

use crate::client::Exchange;
use crate::course::{Audience, Scope, Stage};
use crate::sandbox::{Notice, Sandbox, Source};

/// Far enough to change the second, the hour, the weekday, the month and the year.
const ANOTHER_TIME_MS: f64 = ((403.0 * 24.0 + 7.0) * 3600.0 + 797.0) * 1000.0;

const HOUR_MS: f64 = 3_600_000.0;

/// What one step caused.
#[derive(Clone, Default)]
pub struct Seen {
    /// All that the client sent for it, a handshake included.
    pub sent: Vec<Rc<Exchange>>,
    /// The step's own requests.
    pub rounds: Vec<Rc<Exchange>>,
    pub used_network: bool,
    pub has_crashed: bool,
    /// The server drew a random number during this step.
    pub used_chance: bool,
    pub used_clock: bool,
}

impl Seen {
    pub fn status(&self) -> Option<u16> {
        self.rounds.last()?.status()
    }

    /// The last reply, or null.
    pub fn reply(&self) -> Value {
        self.rounds.last().map(|last| last.reply().clone()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Draw {
    Here,
    /// On another pretend machine, at another time, and then this many hours later.
    Elsewhere {
        hours_later: u32,
    },
}

pub struct Replayer<'a> {
    pub sandbox: &'a Sandbox,
    pub text: &'a str,
    pub setup: Value,
}

impl Replayer<'_> {
    pub async fn start(&self, draw: Draw, audience: Audience) -> Result<Rc<Stage>, String> {
        let mut setup = self.setup.clone();
        setup["predictable"] = (draw != Draw::Here).into();
        self.sandbox.set_clock_offset_ms(match draw {
            Draw::Here => 0.0,
            Draw::Elsewhere { hours_later } => ANOTHER_TIME_MS + f64::from(hours_later) * HOUR_MS,
        });
        let started = Stage::start(self.sandbox, Source::new(self.text), &setup, audience).await;
        started.map_err(super::unrunnable)
    }

    /// Performs the steps in order, on a new server.
    pub async fn replay(&self, steps: &[Value], draw: Draw) -> Result<Vec<Seen>, String> {
        let current = Rc::<RefCell<Seen>>::default();
        let stage = self.start(draw, audience_for(&current)).await?;
        let (mut scope, mut all) = (Scope::new(0, Value::Null), vec![]);
        for step in steps {
            let performance = stage.perform(step, &mut scope, None).await;
            self.sandbox.settle(0).await;
            let mut seen = current.take();
            seen.rounds = performance.map(|performance| performance.rounds.borrow().clone()).unwrap_or_default();
            all.push(seen);
        }
        Ok(all)
    }
}

fn audience_for(current: &Rc<RefCell<Seen>>) -> Audience {
    let (for_exchanges, for_notices) = (current.clone(), current.clone());
    let known = RefCell::new(Vec::<Rc<Exchange>>::new());
    let on_exchange = move |exchange: &Rc<Exchange>| {
        if exchange.sent.is_some() && !known.borrow().iter().any(|known| Rc::ptr_eq(known, exchange)) {
            known.borrow_mut().push(exchange.clone());
            for_exchanges.borrow_mut().sent.push(exchange.clone());
        }
    };
    let on_notice = move |notice: &Notice| match notice {
        Notice::UsedNetwork => for_notices.borrow_mut().used_network = true,
        Notice::UsedChance => for_notices.borrow_mut().used_chance = true,
        Notice::UsedClock => for_notices.borrow_mut().used_clock = true,
        Notice::Broken(_) => for_notices.borrow_mut().has_crashed = true,
        _ => {}
    };
    Audience { on_exchange: Rc::new(on_exchange), on_notice: Rc::new(on_notice), ..Audience::default() }
}
