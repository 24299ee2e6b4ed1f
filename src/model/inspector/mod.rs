//! The page's end of `mcp-workbook inspect`: what the relay has, and what the doctor says of it.

mod tapped;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::bench::Event;
use super::{Bench, Tracked};
use crate::course::Tool;
use crate::platform::{self, BackgroundTask};
use crate::target::outside::protocol::{About, Diagnosis, Kind, Order, Report};
use crate::target::outside::{Connection, OutsideTarget};
use tapped::TappedTraffic;

/// An editor or a compiler writes several files at once.
const CHANGES_SETTLE_MS: u32 = 60;
/// A change this soon after a replay may be the replayed tool's own doing.
const OWN_DOING_MS: f64 = 100.0;

#[derive(Clone, Default, PartialEq)]
pub enum Reach {
    #[default]
    Connecting,
    Connected(About),
    /// `inspect` has ended, or never served this page.
    Gone,
}

pub struct Inspector {
    bench: &'static Bench,
    send: Rc<dyn Fn(Order)>,
    pub reach: Tracked<Reach>,
    connection: RefCell<Option<Rc<Connection>>>,
    pub diagnosis: Tracked<Diagnosis>,
    /// The project's file that changed last. It is set again at each change.
    pub last_change: Tracked<Option<String>>,
    settling: RefCell<Option<BackgroundTask>>,
    /// When the last replay ended. Infinite while it runs.
    replayed_at_ms: Cell<f64>,
    /// How many changes in a row have come during a replay.
    changes_in_replays: Cell<u32>,
    tapped: TappedTraffic,
}

impl Inspector {
    pub fn new(bench: &'static Bench, send: impl Fn(Order) + 'static) -> &'static Self {
        let inspector: &Self = Box::leak(Box::new(Self {
            bench,
            send: Rc::new(send),
            reach: Tracked::default(),
            connection: RefCell::default(),
            diagnosis: Tracked::default(),
            last_change: Tracked::default(),
            settling: RefCell::default(),
            replayed_at_ms: Cell::default(),
            changes_in_replays: Cell::default(),
            tapped: TappedTraffic::default(),
        }));
        bench.on_event(move |event| {
            if matches!(event, Event::Replayed) {
                inspector.replayed_at_ms.update(|at| at.min(platform::now()));
            }
        });
        inspector
    }

    /// `None` unless there is a server to send to.
    pub fn connection(&self) -> Option<Rc<Connection>> {
        self.reach.track();
        self.connection.borrow().clone().filter(|connection| connection.kind != Kind::Log)
    }

    pub fn receive(&'static self, report: Report) {
        match report {
            Report::About(about) => {
                let send = self.send.clone();
                self.connection.replace(Some(Connection::new(about.kind.clone(), move |order| send(order))));
                self.reach.set(Reach::Connected(about));
                self.open_bench();
            }
            Report::Run(run, event) => {
                if let Some(connection) = self.connection() {
                    connection.receive(run, event);
                }
            }
            Report::FileChanged(path) => self.follow_change(path),
            Report::Diagnosis(diagnosis) => self.diagnosis.set(diagnosis),
            Report::Logged(lines) => self.tapped.take(&lines, self.bench),
        }
    }

    pub fn lose_connection(&self) {
        if self.bench.is_inspecting() {
            self.bench.stop();
            self.bench.fail("The page is not connected to `mcp-workbook inspect`.".to_owned().into());
        }
        self.connection.take();
        self.reach.set(Reach::Gone);
    }

    /// Does nothing on another page, or before the relay has said what it has.
    pub fn open_bench(&self) {
        let (true, Reach::Connected(about)) = (self.bench.is_inspecting(), self.reach.peek().clone()) else { return };
        match self.connection.borrow().clone().filter(|_| about.kind != Kind::Log) {
            Some(connection) => {
                let target = OutsideTarget { connection, era: None, is_recorded: true };
                self.bench.open_outside(Rc::new(target), &about.name);
            }
            None => {
                self.bench.lesson.update(|lesson| Rc::make_mut(lesson).hides.push(Tool::Bytes));
                self.tapped.show(self.bench);
                self.bench.is_warm.set(true);
            }
        }
    }

    pub fn restart(&self) {
        if self.bench.outside.peek().is_some() && self.connection.borrow().is_some() {
            // A tool that writes source files would otherwise be called for ever.
            let is_looping = self.changes_in_replays.get() > 1;
            let replays = self.bench.restart_outside(!is_looping);
            self.replayed_at_ms.set(if replays { f64::INFINITY } else { 0.0 });
            if is_looping {
                self.changes_in_replays.set(0);
                self.bench.notices.tell("Files keep changing while the call is replayed, so it was not sent again.");
            }
        }
    }

    fn follow_change(&'static self, path: String) {
        if self.settling.borrow().as_ref().is_none_or(BackgroundTask::has_ended) {
            let is_in_replay = platform::now() < self.replayed_at_ms.get() + OWN_DOING_MS;
            self.changes_in_replays.update(|count| if is_in_replay { count + 1 } else { 0 });
        }
        self.settling.replace(Some(BackgroundTask::start(async move {
            platform::sleep(CHANGES_SETTLE_MS).await;
            self.last_change.set(Some(path));
            self.restart();
        })));
    }
}
