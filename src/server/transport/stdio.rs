//! The stdio transport: a line in, a line out, and the one instance that a process keeps.

use futures::channel::oneshot;
use serde_json::Value;
use std::ops::ControlFlow;
use std::rc::Rc;

use crate::platform;
use crate::protocol::json::Loosely;
use crate::protocol::{Era, Message, RpcError, message};
use crate::sandbox::Notice;
use crate::sandbox::protocol::ServingPlan;
use crate::server::instance::{Delivery, Instance, Outlet};
use crate::server::subscriptions::{self, Subscriptions};
use crate::server::{Factory, sdk_wording as sdk};
use crate::trace::{Rule, Trace};

pub const MAX_LINE_BYTES: usize = 10 * 1024 * 1024;

pub struct Line {
    pub text: String,
    pub trace: Trace,
    /// Whoever wrote the line waits until every clone of this has been dropped.
    pub unfinished: Rc<oneshot::Sender<()>>,
}

pub fn check_length(line: &Line) -> ControlFlow<()> {
    if line.text.len() > MAX_LINE_BYTES {
        line.trace.refuse(Rule::Line, "The line is over 10 MiB, so the SDK closes the transport for good");
        return ControlFlow::Break(());
    }
    line.trace.pass(Rule::Line, "One line is one message");
    ControlFlow::Continue(())
}

pub fn refuse_after_close(line: &Line) {
    line.trace
        .refuse(Rule::Line, "An earlier line was over 10 MiB and closed the transport, so nothing reads this one");
}

pub fn note_dropped(line: &Line) {
    line.trace.skip(Rule::Framing, "On stdio the SDK drops what it cannot read, and sends no error");
}

pub struct StdioProcess {
    pub plan: ServingPlan,
    pub subscriptions: Rc<Subscriptions>,
    factory: Factory,
    stdout: Outlet,
    instance: Option<Rc<Instance>>,
    /// False while the client has only probed with `server/discover`.
    is_pinned: bool,
}

impl Drop for StdioProcess {
    fn drop(&mut self) {
        if let Some(instance) = &self.instance {
            instance.close();
        }
    }
}

impl StdioProcess {
    pub fn new(factory: Factory, plan: ServingPlan) -> Self {
        let notify = factory.notify.clone();
        let stdout: Outlet = Rc::new(move |message| {
            notify(Notice::Stdout(format!("{message}\n")));
            true
        });
        Self { plan, subscriptions: Rc::default(), factory, stdout, instance: None, is_pinned: false }
    }

    /// The era that the process is tied to, once it is.
    pub fn pinned_era(&self) -> Option<Era> {
        if self.is_pinned { self.instance.as_ref().map(|instance| instance.era) } else { None }
    }

    /// Makes the instance if need be. Any message but a probe then ties the process to it.
    pub async fn instance_for(&mut self, era: Era, message: &Message, trace: &Trace) -> Result<Rc<Instance>, RpcError> {
        let existing = self.instance.take().filter(|instance| instance.era == era);
        let is_probing = if message.is_request() { message.method() == "server/discover" } else { existing.is_some() };
        let instance = match existing {
            Some(instance) => instance,
            None => {
                let made = self.factory.new_instance(era, None, None, trace).await;
                let instance = made.map_err(|_| sdk::internal_server_error())?;
                instance.general_outlet.replace(Some(self.outlet(era)));
                instance
            }
        };
        self.instance = Some(instance.clone());
        self.is_pinned |= era == Era::Legacy || !is_probing;
        Ok(instance)
    }

    /// In the modern era a change goes only to those who listen for it.
    fn outlet(&self, era: Era) -> Outlet {
        let stdout = self.stdout.clone();
        let subscriptions = self.subscriptions.clone();
        Rc::new(move |message| {
            if era == Era::Modern && subscriptions::is_change(message["method"].text()) {
                subscriptions.publish(&message)
            } else {
                stdout(message)
            }
        })
    }

    pub fn delivery(&self, era: Era, trace: &Trace) -> Delivery {
        Delivery { trace: trace.clone(), outlet: self.outlet(era), http: None }
    }

    pub fn send_error(&self, id: &Value, error: RpcError) {
        (self.stdout)(message::reply(id, Err(error)));
    }

    /// Later lines are read meanwhile, so that one of them can cancel the request.
    pub fn send_when_ready(&self, answer: impl Future<Output = Option<Value>> + 'static, line: &Line) {
        let stdout = self.stdout.clone();
        let trace = line.trace.clone();
        let unfinished = line.unfinished.clone();
        platform::spawn(async move {
            if let Some(reply) = answer.await {
                trace.pass(Rule::Framing, "The reply is one line on standard output");
                stdout(reply);
            }
            drop(unfinished);
        });
    }

    pub fn listen(&self, instance: &Instance, request: &Message, trace: &Trace) -> Result<(), RpcError> {
        let subscription = self.subscriptions.grant(instance, request, None, trace)?;
        (self.stdout)(subscription.acknowledgement());
        // It takes the place of an earlier one with the same id.
        self.subscriptions.remove(request.id());
        self.subscriptions.add(subscription, self.stdout.clone(), None);
        Ok(())
    }
}
