//! A server file at work: its replicas, and what stands in front of them.

use futures::lock::Mutex;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::http::{Incoming, Refusal, bearer, guards};
use super::replica::{Mounting, Replica};
use crate::sandbox::{Failure, Launch, Notice, Sandbox, Source};
use crate::trace::{Trace, rules};
use crate::transport::Transport;
use crate::transport::http::{self, ENDPOINT, Request, Response};

const MAX_REPLICAS: usize = 4;

/// What surrounds a file that does not mount itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub transport: Transport,
    /// Check Host and Origin.
    pub guards: bool,
    /// Require a token from the pretend issuer.
    pub bearer: bool,
    /// Also require that the token was issued for this server.
    pub audience: bool,
    /// The scopes that the gate requires, separated by spaces.
    pub scope: String,
    /// 0 counts as 1.
    pub replicas: usize,
    /// Carry changes between the replicas.
    pub bus: bool,
    /// The file must start serving by itself, as it must under Node.
    pub standalone: bool,
    /// The time and `Math.random` are the same in every process, so that only real randomness differs.
    pub predictable: bool,
    /// What `process.env` holds, or null.
    pub env: Value,
    /// Run on the official SDK, in place of the engine.
    pub official: bool,
    /// Set when the file serves real clients on its author's machine: the port, and the file's path.
    pub for_real: Option<(u16, String)>,
}

impl Setup {
    pub fn from_json(setup: &Value) -> Self {
        let is_on = |key: &str| setup[key] == true;
        Self {
            transport: if setup["transport"] == "stdio" { Transport::Stdio } else { Transport::Http },
            guards: is_on("guards"),
            bearer: is_on("bearer"),
            audience: is_on("audience"),
            scope: setup["scope"].as_str().unwrap_or_default().into(),
            replicas: setup["replicas"].as_u64().unwrap_or_default() as usize,
            bus: is_on("bus"),
            standalone: is_on("standalone"),
            predictable: is_on("predictable"),
            env: setup["env"].clone(),
            official: is_on("official"),
            for_real: None,
        }
    }

    pub fn port(&self) -> u16 {
        self.for_real.as_ref().map_or(3000, |(port, _)| *port)
    }
}

pub struct Deployment {
    pub sandbox: Sandbox,
    pub setup: Setup,
    pub mounting: Mounting,
    launch: Launch,
    notify: Rc<dyn Fn(Notice)>,
    replicas: RefCell<Vec<Rc<Replica>>>,
    restarting: Mutex<()>,
    turn: Cell<usize>,
}

impl Deployment {
    /// A file that serves only the other transport gets that one: see `setup.transport` afterwards.
    pub async fn start(
        sandbox: &Sandbox,
        source: Source,
        mut setup: Setup,
        notify: impl Fn(Notice) + 'static,
    ) -> Result<Rc<Self>, Failure> {
        let notify: Rc<dyn Fn(Notice)> = Rc::new(notify);
        let launch = Launch {
            source,
            transport: setup.transport,
            official: setup.official,
            guards: setup.guards,
            env: setup.env.clone(),
            standalone: setup.standalone,
            predictable: setup.predictable,
            cluster: sandbox.handle().id,
            path: setup.for_real.as_ref().map(|(_, path)| path.clone()),
        };
        let mut replicas = vec![Replica::start(sandbox, &launch, &setup, notify.clone()).await?];
        let mounting = replicas[0].mounting();
        if !mounting.serves(setup.transport) {
            setup.transport = if setup.transport == Transport::Http { Transport::Stdio } else { Transport::Http };
        }
        while setup.transport == Transport::Http && replicas.len() < setup.replicas.min(MAX_REPLICAS) {
            replicas.push(Replica::start(sandbox, &launch, &setup, notify.clone()).await?);
        }
        let (sandbox, replicas) = (sandbox.clone(), replicas.into());
        Ok(Rc::new(Self {
            sandbox,
            setup,
            mounting,
            launch,
            notify,
            replicas,
            restarting: Mutex::default(),
            turn: Cell::default(),
        }))
    }

    pub fn source(&self) -> &Source {
        &self.launch.source
    }

    /// Whether the engine is serving, so that requests leave a trace.
    pub fn is_traced(&self) -> bool {
        !self.setup.official && self.mounting.generation.is_some()
    }

    /// A process that has ended is started again, as a supervisor would.
    async fn running(&self, index: usize) -> Option<Rc<Replica>> {
        let _in_turn = self.restarting.lock().await;
        if self.replicas.borrow()[index].program.ending().is_some() {
            let restarted = Replica::start(&self.sandbox, &self.launch, &self.setup, self.notify.clone()).await.ok()?;
            self.replicas.borrow_mut()[index] = restarted;
        }
        Some(self.replicas.borrow()[index].clone())
    }

    /// Writes a line to standard input, and waits until nothing more will come of it. Output arrives as notices.
    pub async fn write(&self, line: String, trace: Trace) {
        if let Some(replica) = self.running(0).await {
            replica.program.unless_it_exits(replica.write(line, trace)).await;
        }
    }

    /// `replica` counts from 1. Without it the balancer takes turns.
    pub fn http(self: &Rc<Self>, request: Request, trace: Trace, replica: Option<usize>) -> Response {
        let count = self.replicas.borrow().len();
        let index =
            replica.map_or_else(|| self.turn.replace(self.turn.get() + 1), |number| number.saturating_sub(1)) % count;
        if count > 1 {
            trace.pass(rules::BALANCER, format!("Replica {}, of {count}, is your balancer's pick", index + 1));
        }
        let deployment = self.clone();
        http::respond(|responder| async move {
            let mut incoming =
                Incoming { request, trace, responder, auth_info: Value::Null, origin: None, is_parsed: false };
            let outcome = deployment.serve(&mut incoming, index).await;
            incoming.finish(outcome);
        })
    }

    async fn serve(&self, incoming: &mut Incoming, index: usize) -> Result<(), Refusal> {
        let (setup, is_own) = (&self.setup, self.mounting.own_http);
        // A legacy transport and the official SDK bring their own guards. A real port is always guarded.
        let is_guarded_later = setup.official || self.mounting.is_legacy_only();
        if if is_own { setup.for_real.is_some() } else { setup.guards && !is_guarded_later } {
            guards::check_hostnames(incoming)?;
        }
        if !is_own {
            if setup.bearer && bearer::serve_metadata(incoming, setup) {
                return Ok(());
            }
            if incoming.request.path_without_query() != ENDPOINT {
                incoming.trace.refuse(rules::PATH, "", "Nothing is mounted at this path: the endpoint is `/mcp`");
                return Err(Refusal::bare(404));
            }
            if setup.bearer {
                incoming.auth_info = bearer::check(incoming, setup, self.sandbox.now())?;
            }
        }
        let replica = self.running(index).await.ok_or(Refusal::bare(502))?;
        // When a process dies, the client sees the connection close.
        replica.program.unless_it_exits(replica.serve(incoming)).await.unwrap_or(Ok(()))
    }

    /// Performs one of the sandbox's operations on the first process. If that ends meanwhile, the error says how.
    pub async fn ask(&self, operation: &str, details: Value) -> Result<Value, Failure> {
        let replica = self.replicas.borrow()[0].clone();
        let answer = replica.program.unless_it_exits(replica.program.ask(operation, details)).await;
        replica.program.ending().map(Err).or(answer).unwrap_or(Ok(Value::Null))
    }

    /// Publishes a change on one replica, counted from 1, as a call of `handler.notify` there would.
    pub fn announce(&self, change: &Value, origin: usize) {
        let replicas = self.replicas.borrow().clone();
        let origin = origin.saturating_sub(1) % replicas.len();
        for (index, replica) in replicas.iter().enumerate() {
            let is_carried = self.setup.bus && !self.mounting.own_http;
            replica.each_listener(|trace| match is_carried {
                _ if index == origin => {}
                true => trace.pass(rules::BUS, format!("Your bus brings a change from replica {}", origin + 1)),
                false => trace.skip(
                    rules::BUS,
                    format!("A change on replica {} never arrives: no bus joins the replicas", origin + 1),
                ),
            });
            if index == origin || is_carried {
                replica.announce(change);
            }
        }
    }
}
