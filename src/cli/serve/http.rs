//! Joins the engine, which lives on one thread, to a socket.

use axum::body::{Body, to_bytes};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::{StreamExt, TryStreamExt};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::TracePrinter;
use crate::cli::loopback;
use crate::platform;
use crate::protocol::headers::EVENT_STREAM;
use crate::relay::headers_of;
use crate::target::Deployment;
use crate::trace::Trace;
use crate::transport::http::{Part, Request};

/// Bounds what is read for a server whose SDK sets no limit.
const MAX_BODY_BYTES: usize = 12 * 1024 * 1024;
const KEEP_ALIVE_MS: u32 = 15_000;
/// A client that leaves more than this unread is cut off.
const MAX_UNREAD_BYTES: usize = 32 * 1024 * 1024;

/// A part of a response, and its share of the room for what the client has not read.
/// An error breaks the connection, so that the client does not take what it has for the whole.
type Queued = io::Result<(Part, OwnedSemaphorePermit)>;
type Job = (Request, mpsc::UnboundedSender<Queued>);

pub async fn serve(listener: TcpListener, deployment: Rc<Deployment>, printer: TracePrinter) -> anyhow::Result<u8> {
    eprintln!("Serving http://{}/mcp", listener.local_addr()?);
    let (jobs, mut queue) = unbounded::<Job>();
    platform::spawn(async move {
        while let Some(job) = queue.next().await {
            platform::spawn(run(deployment.clone(), job, printer));
        }
    });
    let app = axum::Router::new().fallback(move |request| forward(request, jobs.clone()));
    loopback::serve(listener, app).await?;
    Ok(0)
}

async fn forward(request: axum::extract::Request, jobs: UnboundedSender<Job>) -> Response {
    let (head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, "The request body is over 12 MiB, the most that mcp-workbook reads.\n")
            .into_response();
    };
    let request = Request {
        method: head.method.to_string(),
        path: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
        headers: headers_of(&head.headers),
        body: String::from_utf8_lossy(&body).into(),
    };
    let (sender, mut parts) = mpsc::unbounded_channel();
    jobs.unbounded_send((request, sender)).ok();
    let Some(Ok((Part::Head(head), _))) = parts.recv().await else { return StatusCode::BAD_GATEWAY.into_response() };
    let chunks = futures::stream::poll_fn(move |context| parts.poll_recv(context)).map_ok(|(part, _room)| match part {
        Part::Chunk(text) => text,
        Part::Head(_) => String::new(),
    });
    let response = head
        .headers
        .0
        .into_iter()
        .fold(Response::builder().status(head.status), |response, (name, value)| response.header(name, value));
    response.body(Body::from_stream(chunks)).unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

async fn run(deployment: Rc<Deployment>, (request, parts): Job, printer: TracePrinter) {
    let trace = Trace::default();
    let label = printer.label(&request.body, &request.method);
    let mut response = deployment.http(request, trace.clone(), None);
    let relaying = async {
        let mut is_stream = false;
        let room = Arc::new(Semaphore::new(MAX_UNREAD_BYTES));
        loop {
            let part = match platform::within(KEEP_ALIVE_MS, response.next()).await {
                Some(Some(part)) => part,
                Some(None) => break,
                None if is_stream => Part::Chunk(": keepalive\n\n".into()),
                None => continue,
            };
            is_stream |= matches!(&part, Part::Head(head) if head.headers.is_type(EVENT_STREAM));
            let bytes = if let Part::Chunk(text) = &part { text.len().min(MAX_UNREAD_BYTES) } else { 0 };
            let Ok(share) = room.clone().try_acquire_many_owned(bytes as u32) else {
                eprintln!("A client has left 32 MiB unread, the workbook's limit, so its response is cut off.");
                parts.send(Err(io::ErrorKind::ConnectionAborted.into())).ok();
                break;
            };
            parts.send(Ok((part, share))).ok();
        }
    };
    tokio::select! {
        () = relaying => {}
        () = parts.closed() => {}
    }
    drop(response);
    TracePrinter::print(label, &trace);
}
