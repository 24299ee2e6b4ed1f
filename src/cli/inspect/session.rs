//! One page's connection: its orders go to the relay, and reports, findings and changes of files come back.

use axum::extract::ws::{Message, WebSocket};
use futures::stream::{self, LocalBoxStream};
use futures::{SinkExt, StreamExt};
use std::path::PathBuf;
use std::rc::Rc;
use tokio::sync::broadcast::{self, error::RecvError};

use super::{diagnosis, following};
use crate::protocol::json;
use crate::relay::{Dispatcher, Relay, Transcript};
use crate::target::outside::protocol::{About, Report};

pub enum Subject {
    /// With the paths of the project's files as they change.
    Server(Rc<Relay>, broadcast::Sender<String>),
    Log(PathBuf),
}

/// The page's processes end with it.
pub async fn serve_page(socket: WebSocket, about: About, subject: &Subject) {
    let (dispatcher, transcript, reports) = match subject {
        Subject::Server(relay, changes) => {
            let (dispatcher, mut reports) = Dispatcher::new(relay);
            let reports = stream::poll_fn(move |context| reports.poll_recv(context));
            let transcript = dispatcher.transcript.clone();
            (Some(dispatcher), transcript, stream::select(reports, file_changes(changes.subscribe())).boxed_local())
        }
        Subject::Log(path) => {
            let transcript = Rc::<Transcript>::default();
            (None, transcript.clone(), following::follow(path.clone(), transcript).boxed_local())
        }
    };
    let (mut to_page, mut from_page) = socket.split();
    let reports = stream::iter([Report::About(about)]).chain(stream::select(reports, diagnosis::follow(transcript)));
    let mut messages = reports.map(|report| Ok(Message::text(json::text_of(&report)))).boxed_local();
    let obeying = async {
        while let Some(Ok(message)) = from_page.next().await {
            if let (Some(dispatcher), Ok(Ok(order))) = (&dispatcher, message.to_text().map(json::read)) {
                dispatcher.obey(order);
            }
        }
    };
    tokio::select! {
        () = obeying => {}
        _ = to_page.send_all(&mut messages) => {}
    }
}

fn file_changes(changes: broadcast::Receiver<String>) -> LocalBoxStream<'static, Report> {
    let next = async |mut changes: broadcast::Receiver<String>| loop {
        match changes.recv().await {
            Ok(path) => return Some((Report::FileChanged(path), changes)),
            Err(RecvError::Lagged(_)) => {}
            Err(RecvError::Closed) => return None,
        }
    };
    stream::unfold(changes, next).boxed_local()
}
