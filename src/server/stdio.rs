//! The stdio transport: one process, one instance, and one era for as long as it lives.

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use serde_json::Value;
use std::rc::Rc;

use super::connection::{Connection, Delivery, Factory, Outlet};
use super::subscriptions::{self, LISTEN, Subscriptions};
use super::{Mounting, era, jsonrpc};
use crate::platform::{self, Task};
use crate::protocol::json::Loosely;
use crate::protocol::{Era, Kind, Message, RpcError, envelope, message};
use crate::sandbox::Notice;
use crate::trace::{Trace, rules};

pub const MAX_LINE_BYTES: usize = 10 * 1024 * 1024;
const MODERN_ONLY: &str = "This process serves the modern era only";

struct Line {
    text: String,
    trace: Trace,
    /// Dropped when nothing more will come of the line.
    handled: oneshot::Sender<()>,
}

pub struct StdioServer {
    queue: mpsc::UnboundedSender<Line>,
    pub subscriptions: Rc<Subscriptions>,
    _pump: Task,
}

impl StdioServer {
    pub fn new(factory: Factory, mounting: Mounting) -> Self {
        let (queue, mut lines) = mpsc::unbounded::<Line>();
        let notify = factory.notify.clone();
        let stdout: Outlet = Rc::new(move |message| {
            notify(Notice::Stdout(format!("{message}\n")));
            true
        });
        let subscriptions = Rc::<Subscriptions>::default();
        let mut process = Process {
            factory,
            mounting,
            stdout,
            subscriptions: subscriptions.clone(),
            instance: None,
            is_pinned: false,
        };
        let pump = Task::start(async move {
            while let Some(line) = lines.next().await {
                if line.text.len() > MAX_LINE_BYTES {
                    return line.trace.refuse(
                        rules::LINE,
                        "",
                        "The line is over 10 MiB, so the SDK closes the transport for good",
                    );
                }
                process.take(line).await;
            }
        });
        Self { queue, subscriptions, _pump: pump }
    }

    /// Queues a line at once. The future ends when any reply has been written, so silence can be told from slowness.
    pub fn write(&self, text: String, trace: Trace) -> oneshot::Receiver<()> {
        let (handled, done) = oneshot::channel();
        self.queue.unbounded_send(Line { text, trace, handled }).ok();
        done
    }
}

struct Process {
    factory: Factory,
    mounting: Mounting,
    stdout: Outlet,
    subscriptions: Rc<Subscriptions>,
    instance: Option<Rc<Connection>>,
    /// False while the client has only probed with `server/discover`.
    is_pinned: bool,
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(instance) = &self.instance {
            instance.close();
        }
    }
}

impl Process {
    async fn take(&mut self, Line { text, trace, handled }: Line) {
        trace.pass(rules::LINE, "One line is one message");
        let Some(message) = jsonrpc::parse(&text, &trace).and_then(|json| jsonrpc::read(json, &trace)) else {
            return trace.skip(rules::FRAMING, "On stdio the SDK drops what it cannot read, and sends no error");
        };
        let (id, is_request) = (message.id().clone(), message.is_request());
        let outcome = match self.instance_for(&message, &trace).await {
            Ok(Some(instance)) => self.deliver(&instance, message, trace, handled),
            other => other.map(drop),
        };
        if let Some(error) = outcome.err().filter(|_| is_request) {
            (self.stdout)(message::reply(&id, Err(error)));
        }
    }

    async fn instance_for(&mut self, message: &Message, trace: &Trace) -> Result<Option<Rc<Connection>>, RpcError> {
        if let Some(instance) = self.instance.clone().filter(|_| self.is_pinned) {
            if instance.era == Era::Modern
                && message.is_request()
                && envelope::is_handshake(message.method(), message.params())
            {
                return Err(era::refuse_legacy(
                    message,
                    None,
                    "This process is already modern, and keeps its era",
                    trace,
                ));
            }
            trace.pass(
                rules::ERA,
                format!("This process is {}, and keeps the era of its first request", instance.era.name()),
            );
            return Ok(Some(instance));
        }
        let era = match self.mounting.is_legacy_only() {
            true => Era::Legacy,
            false if message.kind.is_reply() => return Ok(None),
            false => era::of(message),
        };
        if self.mounting.is_legacy_only() {
            trace.pass(rules::ERA, "Legacy: a server that is connected to its transport directly knows no other era");
        } else if era == Era::Legacy && self.mounting.rejects_legacy {
            return Err(era::refuse_legacy(message, None, MODERN_ONLY, trace));
        } else {
            era::note(era, message, trace);
        }
        if era == Era::Modern {
            era::check_envelope(message.params(), trace)?;
            era::check_version(message.params()["_meta"][envelope::PROTOCOL_VERSION].text(), trace)?;
        }
        let probed = self.instance.take().filter(|probed| probed.era == era);
        let only_probes = era == Era::Modern
            && if message.is_request() { message.method() == "server/discover" } else { probed.is_some() };
        let instance = match probed {
            Some(probed) => probed,
            None => self.connect(era, trace).await?,
        };
        (self.instance, self.is_pinned) = (Some(instance.clone()), !only_probes);
        Ok(Some(instance))
    }

    async fn connect(&self, era: Era, trace: &Trace) -> Result<Rc<Connection>, RpcError> {
        let instance = self
            .factory
            .connect(era, Value::Null, None, trace)
            .await
            .map_err(|_| RpcError::internal("Internal server error"))?;
        instance.unrelated.replace(Some(self.outlet(era)));
        Ok(instance)
    }

    /// In the modern era a change goes only to those who listen for it.
    fn outlet(&self, era: Era) -> Outlet {
        let (stdout, subscriptions) = (self.stdout.clone(), self.subscriptions.clone());
        Rc::new(move |message| match era == Era::Modern && subscriptions::is_change(message["method"].text()) {
            true => subscriptions.publish(&message),
            false => stdout(message),
        })
    }

    fn deliver(
        &self,
        instance: &Rc<Connection>,
        message: Message,
        trace: Trace,
        handled: oneshot::Sender<()>,
    ) -> Result<(), RpcError> {
        let is_modern = instance.era == Era::Modern;
        match (message.kind, message.method()) {
            (Kind::Request, LISTEN) if is_modern => self.listen(instance, &message, &trace)?,
            (Kind::Notification, "notifications/cancelled")
                if self.subscriptions.cancel(&message.params()["requestId"]) =>
            {
                trace.pass(rules::CANCEL, "The subscription ends");
            }
            (Kind::Request, _) => {
                let delivery = Delivery { trace: trace.clone(), outlet: self.outlet(instance.era), http: Value::Null };
                let (answer, stdout) = (instance.answer(message, delivery), self.stdout.clone());
                platform::spawn(async move {
                    if let Some(reply) = answer.await {
                        trace.pass(rules::FRAMING, "The reply is one line on standard output");
                        stdout(reply);
                    }
                    drop(handled);
                });
            }
            _ => instance.hear(message, &trace),
        }
        Ok(())
    }

    fn listen(&self, instance: &Connection, request: &Message, trace: &Trace) -> Result<(), RpcError> {
        let params = request.params();
        let fault = match envelope::claim(params) {
            None => Some("_meta: the per-request envelope is required on protocol revision 2026-07-28".into()),
            Some(_) => envelope::issues(params).first().map(|issue| format!("{}: {}", issue.key, issue.problem)),
        };
        if let Some(fault) = fault {
            trace.refuse(rules::ENVELOPE, "/params", fault.clone());
            return Err(RpcError::invalid_params(format!("Invalid _meta envelope: {fault}")));
        }
        if trace.count(rules::VERSION) == 0 {
            era::check_version(params["_meta"][envelope::PROTOCOL_VERSION].text(), trace)?;
        }
        let subscription = self.subscriptions.grant(instance, request, None, trace)?;
        (self.stdout)(subscription.acknowledgement());
        self.subscriptions.cancel(request.id());
        self.subscriptions.add(subscription, self.stdout.clone(), None);
        Ok(())
    }
}
