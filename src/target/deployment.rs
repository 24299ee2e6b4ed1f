//! A server file at work: its replicas, the balancer in front of them, and their restarts.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::process::Process;
use super::{Ability, NetworkAccess, NoticeListener, ServedBy, Server, ServerInfo, Setup};
use crate::client::Link;
use crate::protocol::Era;
use crate::sandbox::protocol::{Change, Operation, ProgramOptions, ServingPlan, Terminate};
use crate::sandbox::{Failure, FailureKind, Notice, Sandbox, Source};
use crate::server::pipeline::{self, Front};
use crate::server::transport::{Incoming, Refusal};
use crate::trace::{Rule, Trace};
use crate::transport::Transport;
use crate::transport::http::{self, Request, Response};

const MAX_REPLICAS: u32 = 4;

/// Starts the processes of one file.
struct Supervisor {
    sandbox: Sandbox,
    source: Source,
    options: RefCell<ProgramOptions>,
    on_notice: NoticeListener,
    access: NetworkAccess,
    /// The feature that has moved the file to the official SDK, if one has.
    unmodelled: RefCell<Option<String>>,
}

impl Supervisor {
    async fn start_process(&self) -> Result<Rc<Process>, Failure> {
        loop {
            let options = self.options.borrow().clone();
            let was_official = options.is_official;
            match Process::start(&self.sandbox, &self.source, options, self.on_notice.clone(), self.access.clone())
                .await
            {
                Err(failure) if !was_official && self.moves_to_official_sdk(&failure) => {}
                started => return started.map(Rc::new),
            }
        }
    }

    /// Says whether a process ended over something that the engine lacks. Later ones then get the official SDK.
    fn moves_to_official_sdk(&self, ending: &Failure) -> bool {
        let FailureKind::Unmodelled(feature) = &ending.kind else { return false };
        if !self.is_official() {
            self.options.borrow_mut().is_official = true;
            self.unmodelled.replace(Some(feature.clone()));
            (self.on_notice)(Notice::MovedToOfficialSdk(feature.clone()));
        }
        true
    }

    fn is_official(&self) -> bool {
        self.options.borrow().is_official
    }
}

pub struct Deployment {
    supervisor: Supervisor,
    setup: Setup,
    plan: ServingPlan,
    transport: Transport,
    replicas: RefCell<Vec<Rc<Process>>>,
    restarting: Mutex<()>,
    /// Counts the balancer's picks.
    turn: Cell<usize>,
}

impl Deployment {
    pub(super) async fn start(
        sandbox: &Sandbox,
        source: Source,
        options: ProgramOptions,
        setup: Setup,
        on_notice: NoticeListener,
        access: NetworkAccess,
    ) -> Result<Rc<Self>, Failure> {
        let wanted = options.transport;
        let supervisor = Supervisor {
            sandbox: sandbox.clone(),
            source,
            options: RefCell::new(options),
            on_notice,
            access,
            unmodelled: RefCell::default(),
        };
        let mut replicas = vec![supervisor.start_process().await?];
        let plan = replicas[0].plan.clone();
        let transport = if plan.serves(wanted) { wanted } else { wanted.other() };
        if transport == Transport::Http {
            for _ in 1..setup.replicas.unwrap_or(1).min(MAX_REPLICAS) {
                replicas.push(supervisor.start_process().await?);
            }
        }
        Ok(Rc::new(Self {
            supervisor,
            setup,
            plan,
            transport,
            replicas: RefCell::new(replicas),
            restarting: Mutex::default(),
            turn: Cell::default(),
        }))
    }

    /// A process that has ended is started again. `None` if that fails.
    async fn running_replica(&self, index: usize) -> Option<Rc<Process>> {
        let _in_turn = self.restarting.lock().await;
        let process = self.replicas.borrow()[index].clone();
        let has_ended = process.program.ending().is_some();
        self.must_send_again(&process);
        if !has_ended && process.is_official == self.supervisor.is_official() {
            return Some(process);
        }
        match self.supervisor.start_process().await {
            Ok(restarted) => {
                self.replicas.borrow_mut()[index] = restarted.clone();
                Some(restarted)
            }
            Err(failure) => {
                (self.supervisor.on_notice)(Notice::Broken(failure));
                None
            }
        }
    }

    /// A file may show only in its factory that it needs the official SDK. No handler has run by then.
    fn must_send_again(&self, process: &Process) -> bool {
        !process.is_official && process.program.ending().is_some_and(|end| self.supervisor.moves_to_official_sdk(&end))
    }

    /// Writes a line to standard input, and waits until nothing more will come of it. Output arrives as notices.
    pub async fn write_line(&self, line: String, trace: Trace) {
        while let Some(process) = self.running_replica(0).await {
            process.program.unless_it_exits(process.write_line(&line, &trace)).await;
            if !self.must_send_again(&process) {
                return;
            }
            trace.truncate(0);
        }
    }

    /// `replica` counts from 1. Without it the balancer takes turns.
    pub fn http(self: &Rc<Self>, request: Request, trace: Trace, replica: Option<usize>) -> Response {
        let index = self.pick_replica(replica, &trace);
        let deployment = self.clone();
        http::respond(|responder| async move {
            let mut incoming = Incoming::new(request, trace, responder);
            if let Err(refusal) = deployment.serve(&mut incoming, index).await {
                incoming.send_refusal(refusal);
            }
        })
    }

    fn pick_replica(&self, wanted: Option<usize>, trace: &Trace) -> usize {
        let count = self.replicas.borrow().len();
        let turn = match wanted {
            Some(number) => number.saturating_sub(1),
            None => self.turn.replace(self.turn.get() + 1),
        };
        let index = turn % count;
        if count > 1 {
            trace.set_replica(index + 1);
            trace.pass(Rule::Balancer, format!("Your balancer picks replica {} of {count}", index + 1));
        }
        index
    }

    async fn serve(&self, incoming: &mut Incoming, index: usize) -> Result<(), Refusal> {
        if pipeline::before_the_sdk(&self.front(), incoming, self.supervisor.sandbox.now_ms())?.is_break() {
            return Ok(());
        }
        let checks_in_front = incoming.trace.checks().len();
        loop {
            let process = self.running_replica(index).await.ok_or(Refusal::without_body(502))?;
            let outcome = process.program.unless_it_exits(process.serve(incoming)).await;
            if !self.must_send_again(&process) {
                // When a process dies, the client sees the connection close.
                return outcome.unwrap_or(Ok(()));
            }
            incoming.trace.truncate(checks_in_front);
        }
    }

    fn front(&self) -> Front {
        if self.plan.has_own_http {
            // A real port is always guarded.
            let is_real_port = self.supervisor.options.borrow().path.is_some();
            return Front { checks_hostnames: is_real_port, checks_path: false, gate: None };
        }
        // A legacy transport and the official SDK bring their own guards.
        let is_guarded_later = self.plan.is_legacy_only() || self.supervisor.is_official();
        let checks_hostnames = self.setup.has_guards() && !is_guarded_later;
        Front { checks_hostnames, checks_path: true, gate: self.setup.gate() }
    }

    /// Performs an operation on the first process, given that one's handle. If it ends meanwhile, the error says how.
    pub async fn perform<Op: Operation>(&self, operation: impl FnOnce(u32) -> Op) -> Result<Op::Output, Failure> {
        let process = self.replicas.borrow()[0].clone();
        process.program.perform(&operation(process.program.id()), &[]).await
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.supervisor.sandbox
    }
}

impl Server for Deployment {
    fn link(self: Rc<Self>) -> Link {
        match self.transport {
            Transport::Http => Link::Http(Box::new(move |request, trace, replica| self.http(request, trace, replica))),
            Transport::Stdio => Link::Stdio(Box::new(move |line, trace| {
                let deployment = self.clone();
                async move { deployment.write_line(line, trace).await }.boxed_local()
            })),
        }
    }

    fn info(&self) -> ServerInfo {
        use Ability::{Clock, Gate, Replicas, Restart, Signal, Trace};
        let served_by = match self.plan.generation {
            None if self.supervisor.source.is_python() => ServedBy::Python,
            None => ServedBy::OwnCode,
            Some(generation) if self.supervisor.is_official() => {
                ServedBy::OfficialSdk { generation, unmodelled: self.supervisor.unmodelled.borrow().clone() }
            }
            Some(generation) => ServedBy::Engine(generation),
        };
        ServerInfo {
            transport: self.transport,
            era: Some(if self.plan.is_legacy_only() { Era::Legacy } else { Era::Modern }),
            has_own_http: self.plan.has_own_http,
            abilities: match served_by {
                ServedBy::Engine(_) => &[Trace, Restart, Clock, Replicas, Gate, Signal],
                _ => &[Restart, Clock, Replicas, Gate, Signal],
            },
            served_by,
        }
    }

    fn terminate(&self) -> LocalBoxFuture<'_, ()> {
        self.perform(|program| Terminate { program }).map(|_ending| ()).boxed_local()
    }

    fn announce(&self, change: &Change, replica: usize) {
        let replicas = self.replicas.borrow().clone();
        let origin = replica.saturating_sub(1) % replicas.len();
        let number = origin + 1;
        let has_bus = self.setup.bus == Some(true) && !self.plan.has_own_http;
        for (index, process) in replicas.iter().enumerate() {
            if index == origin {
                process.announce(change);
            } else if has_bus {
                for trace in process.listening_traces() {
                    trace.pass(Rule::Bus, format!("Your bus brings a change from replica {number}"));
                }
                process.announce(change);
            } else {
                for trace in process.listening_traces() {
                    let text = format!("A change on replica {number} never arrives: no bus joins the replicas");
                    trace.skip(Rule::Bus, text);
                }
            }
        }
    }
}
