//! HTTP in memory. A response is a stream that drives its own server, so dropping it is hanging up.

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::{self, LocalBoxStream};
use futures::{FutureExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::sse;
use crate::protocol::Headers;
use crate::protocol::headers::{EVENT_STREAM, JSON};

/// The address at which the in-memory server pretends to listen.
pub const HOST: &str = "localhost:3000";
pub const PORT: u16 = 3000;
pub const ENDPOINT: &str = "/mcp";

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
#[ts(rename = "HttpRequest")]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: Headers,
    pub body: String,
}

impl Request {
    /// The request as a server's own code sees it: with the `Content-Length` that a real connection would add.
    /// The body is left out.
    pub fn head_as_received(&self) -> Self {
        let mut headers = self.headers.clone();
        let is_framed = headers.get("Content-Length").is_some() || headers.get("Transfer-Encoding").is_some();
        if self.method == "POST" && !is_framed {
            headers.set("Content-Length", &self.body.len().to_string());
        }
        Self { method: self.method.clone(), path: self.path.clone(), headers, body: String::new() }
    }

    pub fn path_without_query(&self) -> &str {
        self.path.split('?').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
pub struct Head {
    pub status: u16,
    pub headers: Headers,
}

/// A response is a head and then any number of chunks.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Head(Head),
    Chunk(String),
}

pub type Response = LocalBoxStream<'static, Part>;

/// The response ends when `serve` does.
pub fn respond<Work: Future<Output = ()> + 'static>(serve: impl FnOnce(Responder) -> Work) -> Response {
    let (sender, mut parts) = unbounded();
    let mut work = serve(Responder(sender.clone())).map(move |()| sender.close_channel()).boxed_local().fuse();
    let next = stream::poll_fn(move |context| {
        let _ = work.poll_unpin(context);
        parts.poll_next_unpin(context)
    });
    next.boxed_local()
}

/// Writes to a client that may have gone.
#[derive(Clone)]
pub struct Responder(UnboundedSender<Part>);

impl Responder {
    pub fn send(&self, part: Part) {
        self.0.unbounded_send(part).ok();
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_closed()
    }

    /// Ends the response while its server is still waiting.
    pub fn close(&self) {
        self.0.close_channel();
    }

    pub fn empty(&self, status: u16) {
        self.send(Part::Head(Head { status, headers: Headers::default() }));
    }

    pub fn json(&self, status: u16, mut headers: Headers, body: &Value) {
        headers.set("Content-Type", JSON);
        self.send(Part::Head(Head { status, headers }));
        self.send(Part::Chunk(body.to_string()));
    }

    pub fn open_stream(&self, extra: Headers) {
        let mut headers = Headers::of(&[
            ("Content-Type", EVENT_STREAM),
            ("Cache-Control", "no-cache, no-transform"),
            ("X-Accel-Buffering", "no"),
        ]);
        headers.0.extend(extra.0);
        self.send(Part::Head(Head { status: 200, headers }));
    }

    pub fn event(&self, message: &Value) {
        self.send(Part::Chunk(sse::frame(message)));
    }
}
