//! Carries HTTP responses to the `fetch` calls that a program has made.

use futures::StreamExt;
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Sandbox;
use crate::platform::Task;
use crate::protocol::json::object;
use crate::transport::http::{Part, Response};

/// Dropping this hangs up on every response that is still open.
#[derive(Default)]
pub struct Streams(Rc<RefCell<HashMap<u64, Task>>>);

impl Streams {
    /// Answers a `fetch` event.
    pub fn relay(&self, sandbox: &Sandbox, event: &Value, mut response: Response) {
        let (sandbox, stream, open) = (sandbox.clone(), number(event), Rc::downgrade(&self.0));
        let relaying = Task::start(async move {
            while let Some(part) = response.next().await {
                let part = match part {
                    Part::Head(head) => {
                        ("head", object([("status", head.status.into()), ("headers", head.headers.to_json())]))
                    }
                    Part::Chunk(text) => ("chunk", text.into()),
                };
                sandbox.post("part", object([("stream", stream.into()), part]));
            }
            sandbox.post("part", object([("stream", stream.into())]));
            let _finished = open.upgrade().and_then(|open| open.borrow_mut().remove(&stream));
        });
        self.0.borrow_mut().insert(stream, relaying);
    }

    pub fn refuse(sandbox: &Sandbox, event: &Value, reason: &str) {
        sandbox
            .post("part", object([("stream", number(event).into()), ("error", object([("message", reason.into())]))]));
    }

    /// Answers a `hangup` event.
    pub fn hang_up(&self, event: &Value) {
        let _ended = self.0.borrow_mut().remove(&number(event));
    }
}

fn number(event: &Value) -> u64 {
    event["stream"].as_u64().unwrap_or_default()
}
