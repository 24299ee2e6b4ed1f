//! What the playground sends again after an edit: all that was on the wire, so that every row is true of the present code.

use serde_json::Value;

use crate::client::Outgoing;
use crate::protocol::json::Loosely;
use crate::transport::Transport;

#[derive(Default)]
pub struct Script {
    steps: Vec<Value>,
    /// The wire holds only some of the steps, because their replay has not ended.
    is_partly_sent: bool,
}

impl Script {
    /// Takes the wire as it stands, before a new server replaces it.
    pub fn remember(&mut self, on_wire: Vec<Value>) {
        if !self.is_partly_sent && !on_wire.is_empty() {
            self.steps = on_wire;
        }
    }

    pub fn add(&mut self, steps: &[Value]) {
        self.steps.extend_from_slice(steps);
    }

    pub fn steps(&self) -> &[Value] {
        &self.steps
    }

    pub fn begin_replay(&mut self, steps: &[Value]) {
        (self.steps, self.is_partly_sent) = (steps.into(), true);
    }

    pub fn end_replay(&mut self) {
        self.is_partly_sent = false;
    }
}

/// Whether a step calls a tool that is no longer listed, or holds bytes that were written for the other transport.
pub fn is_obsolete(step: &Value, tools: &Value, transport: Transport) -> bool {
    if let Some(bytes) = step["bytes"].as_str() {
        return Outgoing::read_all(bytes, Transport::Http).is_ok() != (transport == Transport::Http);
    }
    let called = step.get("call").or((step["method"] == "tools/call").then(|| &step["params"]["name"]));
    tools.is_array() && called.is_some_and(|name| tools.items().iter().all(|tool| tool["name"] != *name))
}
