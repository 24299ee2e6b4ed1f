//! Turns what a server sends into frames, and finds the exchange that each belongs to.

use std::rc::Rc;

use super::{Exchange, Frame};
use crate::protocol::Kind;
use crate::protocol::envelope::SUBSCRIPTION_ID;
use crate::protocol::headers::EVENT_STREAM;
use crate::protocol::json::Loosely;
use crate::transport::http::Part;
use crate::transport::sse;

/// Reads an HTTP response: each event of a stream is a frame, and so is any other body as a whole.
#[derive(Default)]
pub struct ResponseReader {
    pub(super) events: sse::Reader,
    is_stream: bool,
    body: String,
}

impl ResponseReader {
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Gives the head to the exchange, and returns the frames that a chunk completes.
    pub fn read(&mut self, exchange: &Exchange, part: Part) -> Vec<Frame> {
        match part {
            Part::Head(head) => {
                self.is_stream = head.headers.is_type(EVENT_STREAM);
                exchange.set_head(head);
            }
            Part::Chunk(text) if self.is_stream => {
                return self.events.push(&text).into_iter().map(Frame::new).collect();
            }
            Part::Chunk(text) => self.body.push_str(&text),
        }
        vec![]
    }

    /// The body, once the response has ended.
    pub fn finish(&mut self) -> Option<Frame> {
        (!self.body.is_empty()).then(|| Frame::new(std::mem::take(&mut self.body)))
    }
}

/// Without HTTP, only a message's own fields say which of the open exchanges it belongs to.
pub fn owner_of(frame: &Frame, open: &[Rc<Exchange>]) -> Option<Rc<Exchange>> {
    let message = &frame.json;
    let subscription = &message["params"]["_meta"][SUBSCRIPTION_ID];
    let progress_token = &message["params"]["progressToken"];
    let mut open = open.iter();
    let owner = if frame.kind().map(Kind::is_reply)? {
        open.find(|exchange| exchange.request()["id"] == message["id"])
    } else if !subscription.is_null() {
        open.find(|exchange| exchange.request()["id"] == *subscription)
    } else if !progress_token.is_null() {
        open.find(|exchange| exchange.request()["params"]["_meta"]["progressToken"] == *progress_token)
    } else {
        // A log message or a question names no request, so it goes with the latest call.
        open.rfind(|exchange| exchange.request().has("id") && !matches!(exchange.method(), "" | "subscriptions/listen"))
    };
    owner.cloned()
}
