//! What the playground sends again after an edit: all that was on the wire, so that every row is true of the code.

use serde_json::Value;

use crate::client::Outgoing;
use crate::course::Step;
use crate::protocol::headers;
use crate::transport::Transport;

#[derive(Default)]
pub struct ResendList {
    steps: Vec<Step>,
    /// The wire holds only some of the steps, because their replay has not ended.
    is_partly_sent: bool,
}

impl ResendList {
    /// Takes the wire as it stands, before a new server replaces it.
    pub fn remember(&mut self, on_wire: Vec<Step>) {
        if !self.is_partly_sent && !on_wire.is_empty() {
            self.steps = on_wire;
        }
    }

    pub fn add(&mut self, steps: &[Step]) {
        self.steps.extend_from_slice(steps);
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn begin_replay(&mut self, steps: &[Step]) {
        self.steps = steps.into();
        self.is_partly_sent = true;
    }

    pub fn end_replay(&mut self) {
        self.is_partly_sent = false;
    }
}

/// What becomes of the steps that no longer fit the server.
#[derive(Clone, Copy, Default)]
pub enum ObsoleteSteps {
    #[default]
    Send,
    /// The last shows the learner what their edit did to it.
    SkipAllButLast,
    /// A call is skipped too if the server has listed no tools.
    Skip,
}

impl ObsoleteSteps {
    /// A step is obsolete if it calls a tool that is not listed.
    pub fn skips(self, step: &Step, is_last: bool, tools: Option<&[Value]>) -> bool {
        let tools = match self {
            Self::Send => return false,
            Self::SkipAllButLast if is_last => return false,
            Self::SkipAllButLast => tools,
            Self::Skip => Some(tools.unwrap_or_default()),
        };
        step.tool().zip(tools).is_some_and(|(name, tools)| tools.iter().all(|tool| tool["name"] != name))
    }
}

/// Bytes that the learner wrote for an earlier server may fail on a new one through no fault of the code.
pub fn why_bytes_are_stale(step: &Step, transport: Transport) -> Option<&'static str> {
    let bytes = step.bytes.as_ref().filter(|_| step.literal == Some(true))?;
    let names_session =
        |sent: &Outgoing| sent.http.as_ref().is_some_and(|it| it.headers.get(headers::SESSION).is_some());
    match (Outgoing::read_all(bytes, Transport::Http), transport) {
        (Ok(_), Transport::Stdio) => Some("it was written for HTTP"),
        (Err(_), Transport::Http) => Some("it was written for stdio"),
        (Ok(requests), Transport::Http) if requests.iter().any(names_session) => {
            Some("it names a session of the server that has gone")
        }
        _ => None,
    }
}
