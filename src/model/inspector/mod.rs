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
/// A change this soon after a call may be the tool's own doing.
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
    /// When the last replay or grading ended. Infinite while it runs.
    calls_end_ms: Cell<f64>,
    /// How many changes in a row have come during one.
    changes_during_calls: Cell<u32>,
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
            calls_end_ms: Cell::default(),
            changes_during_calls: Cell::default(),
            tapped: TappedTraffic::default(),
        }));
        bench.on_event(move |event| {
            if matches!(event, Event::Replayed) && bench.is_inspecting() {
                inspector.calls_end_ms.update(|at| at.min(platform::now()));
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
            self.bench.fail(
                "The page is not connected. Run mcp-workbook inspect, and open the new address that it prints."
                    .to_owned()
                    .into(),
            );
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
        self.restart_bench(true);
    }

    fn restart_bench(&self, may_replay: bool) {
        if self.bench.outside.peek().is_some() && self.connection.borrow().is_some() {
            let replays = self.bench.restart_outside(may_replay);
            self.calls_end_ms.set(if replays { f64::INFINITY } else { 0.0 });
        }
    }

    /// For work that calls the server's tools, and that a change of its files sets off again.
    pub async fn while_calling(&self, work: impl Future<Output = ()>) {
        self.calls_end_ms.set(f64::INFINITY);
        work.await;
        self.calls_end_ms.set(platform::now());
    }

    fn follow_change(&'static self, path: String) {
        if self.settling.borrow().as_ref().is_none_or(BackgroundTask::has_ended) {
            let is_during_calls = platform::now() < self.calls_end_ms.get() + OWN_DOING_MS;
            self.changes_during_calls.update(|count| if is_during_calls { count + 1 } else { 0 });
        }
        self.settling.replace(Some(BackgroundTask::start(async move {
            platform::sleep(CHANGES_SETTLE_MS).await;
            // A tool that writes source files would otherwise be called for ever.
            let is_looping = self.changes_during_calls.get() > 1;
            if is_looping {
                self.bench.notices.tell("Files keep changing while tools are being called, so nothing is sent again.");
            } else {
                self.last_change.set(Some(path));
            }
            self.restart_bench(!is_looping);
        })));
    }
}
