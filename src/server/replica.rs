//! One process of a server: the file, evaluated once, and whatever serves it.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use serde_json::Value;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use super::connection::Factory;
use super::http::endpoint::Endpoint;
use super::http::legacy::LegacyTransport;
use super::http::sessions::Sessions;
use super::http::{Incoming, Refusal};
use super::stdio::StdioServer;
use super::{Generation, Setup, subscriptions};
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{Era, Headers};
use crate::sandbox::{Failure, Launch, Notice, Program, Sandbox, Streams};
use crate::trace::{Trace, rules};
use crate::transport::Transport;
use crate::transport::http::{self, Head, Part, Request};

/// How long a whole server may be idle after a line before it counts as silent.
const GRACE_MS: u32 = 15;

const NO_NETWORK: &str = "fetch failed: the page has no network, which is the workbook's limit. \
    `mcp-workbook serve FILE` and an exported project have one.";

/// How a file wants to be served.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mounting {
    /// `None` for a raw server.
    pub generation: Option<Generation>,
    factory: Option<u64>,
    connected: bool,
    pub rejects_legacy: bool,
    pub own_http: bool,
    reads_stdin: bool,
}

impl Mounting {
    fn from_json(loaded: &Value) -> Self {
        Self {
            generation: [Generation::V1, Generation::V2]
                .into_iter()
                .find(|generation| loaded["generation"] == generation.id()),
            factory: loaded["factory"].as_u64(),
            connected: loaded["connected"] == true,
            rejects_legacy: loaded["rejectsLegacy"] == true,
            own_http: loaded["ownHttp"] == true,
            reads_stdin: loaded["readsStdin"] == true,
        }
    }

    pub fn is_legacy_only(&self) -> bool {
        self.connected || self.generation == Some(Generation::V1)
    }

    pub fn serves(&self, transport: Transport) -> bool {
        self.factory.is_some() || if transport == Transport::Http { self.own_http } else { self.reads_stdin }
    }
}

enum Server {
    Stdio(StdioServer),
    Endpoint(Endpoint),
    Sessions(Sessions),
    /// The file, or the official SDK, does its own serving.
    Whole,
}

type Connecting = Shared<LocalBoxFuture<'static, Option<Rc<LegacyTransport>>>>;

pub struct Replica {
    pub program: Program,
    notify: Rc<dyn Fn(Notice)>,
    loaded: OnceCell<(Mounting, Server)>,
    /// The handlers and transports that the file made itself, by their factory's number.
    own_endpoints: RefCell<HashMap<u64, Rc<Endpoint>>>,
    own_transports: RefCell<HashMap<u64, Connecting>>,
    /// The traces of the requests that are passing through the file's own mounting.
    exchanges: RefCell<HashMap<u64, Trace>>,
    streams: Streams,
}

impl Replica {
    pub async fn start(
        sandbox: &Sandbox,
        launch: &Launch,
        setup: &Setup,
        notify: Rc<dyn Fn(Notice)>,
    ) -> Result<Rc<Self>, Failure> {
        let replica = Rc::new_cyclic(|weak: &Weak<Self>| {
            let weak = weak.clone();
            Self {
                program: Program::new(sandbox, notify.clone(), move |event| {
                    if let Some(replica) = weak.upgrade() {
                        replica.on_event(&event);
                    }
                }),
                notify,
                loaded: OnceCell::new(),
                own_endpoints: RefCell::default(),
                own_transports: RefCell::default(),
                exchanges: RefCell::default(),
                streams: Streams::default(),
            }
        });
        let mounting = replica.program.evaluate("load", launch, empty()).await?;
        let mounting = Mounting::from_json(&mounting);
        let factory = mounting.factory.filter(|_| !setup.official).map(|index| replica.factory(index, &mounting));
        let server = match (factory, setup.transport) {
            (Some(factory), Transport::Stdio) => Server::Stdio(StdioServer::new(factory, mounting.clone())),
            (Some(_), _) if mounting.own_http => Server::Whole,
            (Some(factory), _) if mounting.is_legacy_only() => {
                Server::Sessions(Sessions::new(factory, setup.guards.then(|| setup.port())))
            }
            (Some(factory), _) => Server::Endpoint(Endpoint::new(factory, empty())),
            (None, _) => Server::Whole,
        };
        replica.loaded.get_or_init(|| (mounting, server));
        Ok(replica)
    }

    pub fn mounting(&self) -> Mounting {
        self.loaded.get().map(|(mounting, _)| mounting.clone()).unwrap_or_default()
    }

    fn server(&self) -> &Server {
        self.loaded.get().map_or(&Server::Whole, |(_, server)| server)
    }

    fn sandbox(&self) -> &Sandbox {
        &self.program.handle.sandbox
    }

    fn factory(&self, index: u64, mounting: &Mounting) -> Factory {
        let (sandbox, generation) = (self.sandbox().clone(), mounting.generation.unwrap_or_default());
        Factory { sandbox, program: self.program.handle.id, index, generation, notify: self.notify.clone() }
    }

    pub fn write(&self, line: String, trace: Trace) -> LocalBoxFuture<'static, ()> {
        if let Server::Stdio(server) = self.server() {
            return server.write(line, trace).map(drop).boxed_local();
        }
        let details = object([("text", (line + "\n").into()), ("graceMs", GRACE_MS.into())]);
        self.program.ask("stdin", details).map(drop).boxed_local()
    }

    pub async fn serve(&self, incoming: &Incoming) -> Result<(), Refusal> {
        match self.server() {
            Server::Endpoint(endpoint) => endpoint.serve(incoming).await,
            Server::Sessions(sessions) => sessions.serve(incoming).await,
            _ => self.serve_in_sandbox(incoming).await,
        }
    }

    async fn serve_in_sandbox(&self, incoming: &Incoming) -> Result<(), Refusal> {
        let mut request = incoming.request.head_to_json();
        request["body"] = incoming.request.body.as_str().into();
        let details = object([
            ("program", self.program.handle.id.into()),
            ("request", request),
            ("authInfo", incoming.auth_info.clone()),
        ]);
        let responder = incoming.responder.clone();
        let call = self.sandbox().call("http", details, move |event| {
            responder.send(match event["status"].as_u64() {
                Some(status) => {
                    Part::Head(Head { status: status as u16, headers: Headers::from_json(&event["headers"]) })
                }
                None => Part::Chunk(event["text"].plain()),
            });
        });
        let _passing = Passing(self, call.handle.id.into());
        self.exchanges.borrow_mut().insert(call.handle.id.into(), incoming.trace.clone());
        // A process that dies answers nothing, and the client sees the connection close.
        call.outcome().await.ok();
        Ok(())
    }

    /// Tells this process's listeners of a change, as `handler.notify` does.
    pub fn announce(&self, change: &Value) {
        let notification = subscriptions::notification_for(change);
        match self.server() {
            Server::Endpoint(endpoint) => drop(endpoint.subscriptions.publish(&notification)),
            Server::Stdio(server) => drop(server.subscriptions.publish(&notification)),
            _ => self
                .sandbox()
                .post("announce", object([("program", self.program.handle.id.into()), ("change", change.clone())])),
        }
    }

    pub fn each_listener(&self, note: impl Fn(&Trace)) {
        if let Server::Endpoint(endpoint) = self.server() {
            endpoint.subscriptions.each_trace(note);
        }
    }

    fn on_event(self: &Rc<Self>, event: &Value) {
        let factory = event["factory"].as_u64().unwrap_or_default();
        let trace = event["exchange"].as_u64().and_then(|exchange| self.exchanges.borrow().get(&exchange).cloned());
        // A mounting that builds a Request of its own loses the exchange's number.
        let trace = || {
            trace
                .or_else(|| self.exchanges.borrow().iter().max_by_key(|(id, _)| **id).map(|(_, latest)| latest.clone()))
                .unwrap_or_default()
        };
        match event["event"].text() {
            "fetch" if event["target"]["kind"] == "network" => {
                (self.notify)(Notice::UsedNetwork);
                Streams::refuse(self.sandbox(), event, NO_NETWORK);
            }
            "fetch" => self.streams.relay(self.sandbox(), event, self.serve_own(event, trace())),
            "hangup" => self.streams.hang_up(event),
            "check" => note_own_check(event, &trace()),
            "change" => {
                let endpoint = self.own_endpoints.borrow().get(&factory).cloned();
                if let Some(endpoint) = endpoint {
                    let notification = subscriptions::notification_for(&event["change"]);
                    endpoint.subscriptions.publish_to(event["stream"].as_u64(), &notification);
                }
            }
            "close" => {
                if let Some(endpoint) = self.own_endpoints.borrow_mut().remove(&factory) {
                    endpoint.subscriptions.close();
                }
                let transport = self.own_transports.borrow_mut().remove(&factory);
                if let Some(transport) = transport.and_then(|transport| transport.peek().cloned()?) {
                    transport.close();
                }
            }
            _ => {}
        }
    }

    /// Serves a request that the file handed to a handler or a transport of its own.
    fn serve_own(&self, event: &Value, trace: Trace) -> http::Response {
        let (target, request) = (&event["target"], Request::from_json(&event["request"]));
        let index = target["factory"].as_u64().unwrap_or_default();
        let (factory, options) = (self.factory(index, &self.mounting()), target["options"].clone());
        let (auth_info, origin, is_parsed) =
            (event["authInfo"].clone(), event["stream"].as_u64(), event["parsed"] == true);
        let incoming = |trace, responder| Incoming { request, trace, responder, auth_info, origin, is_parsed };
        if target["kind"] == "handler" {
            let endpoint = self
                .own_endpoints
                .borrow_mut()
                .entry(index)
                .or_insert_with(|| Rc::new(Endpoint::new(factory, options)))
                .clone();
            return http::respond(|responder| {
                let incoming = incoming(trace, responder);
                async move { incoming.finish(endpoint.serve(&incoming).await) }
            });
        }
        let connect = async move {
            let connection = factory.connect(Era::Legacy, Value::Null, None, &Trace::default()).await.ok()?;
            Some(Rc::new(LegacyTransport::new(connection, options)))
        };
        let connecting =
            self.own_transports.borrow_mut().entry(index).or_insert_with(|| connect.boxed_local().shared()).clone();
        http::respond(|responder| {
            let incoming = incoming(trace, responder);
            async move {
                match connecting.await {
                    Some(transport) => incoming.finish(transport.serve(&incoming).await),
                    None => incoming.finish(Err(Refusal::bare(500))),
                }
            }
        })
    }
}

/// Forgets an exchange however it ends.
struct Passing<'a>(&'a Replica, u64);

impl Drop for Passing<'_> {
    fn drop(&mut self) {
        self.0.exchanges.borrow_mut().remove(&self.1);
    }
}

fn note_own_check(event: &Value, trace: &Trace) {
    let (rule, header) = match (event["rule"].text(), event["detail"].text()) {
        ("host", _) => (rules::HOST, "Host"),
        ("origin", _) => (rules::ORIGIN, "Origin"),
        (_, "Token was not issued for this resource") => (rules::AUDIENCE, "Authorization"),
        (_, "Insufficient scope") => (rules::SCOPE, "Authorization"),
        _ => (rules::BEARER, "Authorization"),
    };
    match event["passed"] == true {
        true => trace.pass(rule, format!("Your mounting accepted `{header}`")),
        false => trace.refuse(rule, header, format!("Your mounting refused `{header}`. {}", event["detail"].text())),
    }
}
