//! What a client and the relay say to each other. No order names a command or an address: the relay has only one.

use serde::{Deserialize, Serialize};

use crate::protocol::Headers;
use crate::trace::Layer;
use crate::transport::Transport;
use crate::transport::http::{Part, Request};

/// A run is one use of the server: a process of its own, or some requests to its URL. The client numbers them.
#[derive(Debug, Deserialize, Serialize)]
pub enum Order {
    /// The doctor examines the latest recorded run, which also ends the one before it.
    Start {
        run: u32,
        is_recorded: bool,
    },
    Write {
        run: u32,
        line: String,
    },
    Fetch {
        run: u32,
        fetch: u32,
        request: Request,
    },
    HangUp {
        run: u32,
        fetch: u32,
    },
    Stop {
        run: u32,
    },
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Report {
    /// It comes first.
    About(About),
    Run(u32, RunEvent),
    /// With the file's path.
    FileChanged(String),
    Diagnosis(Diagnosis),
    /// New lines of the log that is being followed.
    Logged(Vec<String>),
}

#[derive(Debug, Deserialize, Serialize)]
pub enum RunEvent {
    /// The process has taken its first input, so it has finished starting.
    Reading,
    Stdout(String),
    Stderr(String),
    /// The process has ended, or the URL cannot be reached, for this reason.
    Ended(String),
    Part(u32, Part),
    FetchEnded(u32),
}

/// What the relay was started on, with its secrets masked.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct About {
    pub name: String,
    pub kind: Kind,
    /// The folder in which a change restarts the server.
    pub watched: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Kind {
    Command,
    Url { host: String, path: String, headers: Headers },
    Log,
}

impl Kind {
    pub fn transport(&self) -> Transport {
        if matches!(self, Self::Url { .. }) { Transport::Http } else { Transport::Stdio }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Diagnosis {
    pub messages: usize,
    pub faults: Vec<Finding>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Finding {
    pub layer: Layer,
    pub cause: String,
    pub fix: String,
    pub source: String,
    pub lesson: String,
    pub is_guess: bool,
}
