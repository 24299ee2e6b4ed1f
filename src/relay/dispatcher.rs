//! Carries out one client's orders.

use futures::FutureExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use tokio::sync::mpsc;

use super::{Destination, ProcessEnd, Relay, Traffic, Transcriber, Transcript, fetch, process};
use crate::platform::{self, BackgroundTask};
use crate::target::outside::Connection;
use crate::target::outside::protocol::{Order, Report, RunEvent};
use crate::transport::transcript::Entry;

/// Beyond this many unread reports, the server waits, as it would on a full pipe.
const MAX_UNREAD_REPORTS: usize = 4;
/// A page needs one run for its bench, and a few for a check.
const MAX_RUNS: usize = 32;

/// Dropping it stops its runs.
pub struct Dispatcher {
    pub transcript: Rc<Transcript>,
    relay: Rc<Relay>,
    reports: mpsc::Sender<Report>,
    runs: RefCell<BTreeMap<u32, Run>>,
    recorded_run: Cell<Option<u32>>,
}

struct Run {
    outlet: Outlet,
    process: Option<(UnboundedSender<String>, ProcessEnd)>,
    fetches: BTreeMap<u32, BackgroundTask>,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.outlet.transcriber.take();
        self.outlet.relay.stopping.borrow_mut().extend(self.process.take().map(|(_, ending)| ending));
    }
}

/// Where one run's events go.
#[derive(Clone)]
pub(super) struct Outlet {
    pub relay: Rc<Relay>,
    run: u32,
    reports: mpsc::Sender<Report>,
    transcript: Rc<Transcript>,
    /// `None` for a run that is not recorded, or has been stopped.
    transcriber: Rc<RefCell<Option<Transcriber>>>,
}

impl Outlet {
    pub async fn report(&self, event: RunEvent) {
        self.reports.send(Report::Run(self.run, event)).await.ok();
    }

    pub fn record(&self, traffic: Traffic) {
        if let Some(transcriber) = &mut *self.transcriber.borrow_mut() {
            self.transcript.extend(transcriber.take(traffic, std::time::SystemTime::now()));
        }
    }

    pub async fn end(&self, reason: String) {
        self.record(Traffic::Entry(Entry::Exit(reason.clone())));
        self.report(RunEvent::Ended(reason)).await;
    }
}

impl Dispatcher {
    pub fn new(relay: &Rc<Relay>) -> (Self, mpsc::Receiver<Report>) {
        let (reports, receiver) = mpsc::channel(MAX_UNREAD_REPORTS);
        let (transcript, relay) = (Rc::default(), relay.clone());
        (Self { transcript, relay, reports, runs: RefCell::default(), recorded_run: Cell::default() }, receiver)
    }

    /// For a client in this program, which needs no socket.
    pub fn connect(relay: &Rc<Relay>) -> (Rc<Connection>, Rc<Transcript>) {
        let (dispatcher, mut reports) = Self::new(relay);
        let transcript = dispatcher.transcript.clone();
        let connection = Connection::new(relay.kind(), move |order| dispatcher.obey(order));
        let weak = Rc::downgrade(&connection);
        platform::spawn(async move {
            while let Some(report) = reports.recv().await {
                if let (Report::Run(run, event), Some(connection)) = (report, weak.upgrade()) {
                    connection.receive(run, event);
                }
            }
        });
        (connection, transcript)
    }

    pub fn obey(&self, order: Order) {
        let mut runs = self.runs.borrow_mut();
        match order {
            Order::Start { run, is_recorded } => {
                if is_recorded && let Some(earlier) = self.recorded_run.replace(Some(run)) {
                    runs.remove(&earlier);
                    self.transcript.take();
                }
                if runs.len() >= MAX_RUNS {
                    runs.pop_first();
                }
                runs.insert(run, self.start(run, is_recorded));
            }
            Order::Write { run, line } => {
                runs.get(&run).and_then(|run| run.process.as_ref()?.0.unbounded_send(line).ok());
            }
            Order::Fetch { run, fetch, request } => {
                if let (Some(run), Destination::Url(address)) = (runs.get_mut(&run), &self.relay.destination) {
                    let fetching = fetch::serve(address.clone(), fetch, request, run.outlet.clone());
                    run.fetches.insert(fetch, BackgroundTask::start(fetching));
                }
            }
            Order::HangUp { run, fetch } => {
                if let Some(run) = runs.get_mut(&run)
                    && run.fetches.remove(&fetch).is_some_and(|task| !task.has_ended())
                {
                    run.outlet.record(Traffic::Entry(Entry::End(fetch)));
                }
            }
            Order::Stop { run } => _ = runs.remove(&run),
        }
    }

    fn start(&self, run: u32, is_recorded: bool) -> Run {
        let outlet = Outlet {
            relay: self.relay.clone(),
            run,
            reports: self.reports.clone(),
            transcript: self.transcript.clone(),
            transcriber: Rc::new(RefCell::new(is_recorded.then(|| Transcriber::new(run, None)))),
        };
        outlet.record(Traffic::Entry(Entry::Start(self.relay.name())));
        let Destination::Command(launch) = self.relay.destination.clone() else {
            return Run { outlet, process: None, fetches: BTreeMap::new() };
        };
        let (lines, queued) = unbounded();
        let (earlier_ones, own_outlet) = (self.relay.stops_so_far(), outlet.clone());
        let serving = tokio::task::spawn_local(async move {
            earlier_ones.await;
            process::serve(launch, queued, own_outlet).await;
        });
        Run { outlet, process: Some((lines, serving.map(drop).boxed_local().shared())), fetches: BTreeMap::new() }
    }
}
