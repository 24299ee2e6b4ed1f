//! The server under test. The bench, the grader and the export know it only as a [`Target`].
//!
//! [`SandboxTarget`] runs a file: on the engine where it can, and otherwise as a program in the sandbox.
//! [`outside::OutsideTarget`] is a real process or a URL.
//! A server that leaves no trace gets its layers from [`checks_of`].

mod deployment;
mod inference;
mod network;
pub mod outside;
mod own_mounting;
mod process;
mod sandboxed;
mod setup;

pub use crate::server::transport::issuer::{TokenKind, TokenSpec};
pub use deployment::Deployment;
pub use inference::{checks_of, infer};
pub use network::{Network, NetworkAccess, Parties};
pub use sandboxed::{Machine, SandboxTarget};
pub use setup::{Settings, Setup, TokenChoice};

use futures::future::LocalBoxFuture;
use std::rc::Rc;

use crate::client::{Link, Remote};
use crate::protocol::Era;
use crate::sandbox::protocol::Change;
use crate::sandbox::{Failure, Generation, Notice, Source};
use crate::transport::Transport;

/// Hears what a server prints, and what becomes of it. On stdio its replies come this way too.
pub type NoticeListener = Rc<dyn Fn(Notice)>;

/// Something that can start servers.
pub trait Target {
    /// `access` is the server's way to the lesson's parties.
    fn start<'a>(
        &'a self,
        source: Source,
        setup: &'a Setup,
        on_notice: NoticeListener,
        access: NetworkAccess,
    ) -> LocalBoxFuture<'a, Result<Rc<dyn Server>, Failure>>;

    /// Lets `ms` pass for its servers, and then whatever they have said arrive.
    fn settle(&self, ms: u32) -> LocalBoxFuture<'_, ()>;

    /// Its servers run in real time, so [`Self::settle`] cannot know that they have had their say.
    fn is_outside(&self) -> bool {
        false
    }

    /// How far its servers' clock is ahead of the real one.
    fn clock_ahead_ms(&self) -> f64;

    /// Does nothing without [`Ability::Clock`].
    fn set_clock_ahead_ms(&self, ms: f64);
}

/// A server that a target has started. Dropping it, and its link, ends it.
pub trait Server {
    fn link(self: Rc<Self>) -> Link;

    fn remote(&self) -> Remote {
        Remote::default()
    }

    fn info(&self) -> ServerInfo;

    /// Publishes a change on one replica, counted from 1, as a call of `handler.notify` there would.
    /// Does nothing without [`Ability::Replicas`].
    fn announce(&self, change: &Change, replica: usize);

    /// Sends its first process `SIGTERM`, and waits for that to end. Does nothing without [`Ability::Signal`].
    fn terminate(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ServerInfo {
    /// A file that serves only one transport gets that one, whatever the setup says.
    pub transport: Transport,
    /// The newest that it speaks. `None` if a client has to find that out.
    pub era: Option<Era>,
    pub served_by: ServedBy,
    /// HTTP requests go to the file's own code first, so no guard or gate of the workbook's is in front.
    pub has_own_http: bool,
    pub abilities: &'static [Ability],
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServedBy {
    Engine(Generation),
    OfficialSdk {
        generation: Generation,
        /// What the file uses and the engine does not model, if that is why.
        unmodelled: Option<String>,
    },
    /// The official Python SDK, in Pyodide.
    Python,
    /// The learner's own code, with no SDK that the workbook knows of.
    OwnCode,
    /// A process or a URL, in any language.
    Outside,
}

impl ServerInfo {
    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    /// Requests reach an SDK as they do by default, through none of the learner's own HTTP code.
    pub fn has_usual_transport(&self) -> bool {
        self.served_by == ServedBy::Python || (self.can(Ability::Trace) && !self.has_own_http)
    }

    /// `None` for a server that is not on a TypeScript SDK.
    pub fn generation(&self) -> Option<Generation> {
        match self.served_by {
            ServedBy::Engine(generation) | ServedBy::OfficialSdk { generation, .. } => Some(generation),
            ServedBy::Python | ServedBy::OwnCode | ServedBy::Outside => None,
        }
    }
}

/// What a step may need of a server, beyond answering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ability {
    /// It records each check that it makes.
    Trace,
    /// It can be started again, with another setup.
    Restart,
    /// Its clock can be moved.
    Clock,
    /// It can run as several processes, and publish a change on one.
    Replicas,
    /// The guards and the token gate can be put in front of it.
    Gate,
    /// It can be sent a signal.
    Signal,
}

impl Ability {
    /// For a check that could not be judged.
    pub fn why_it_is_lacking(self) -> &'static str {
        match self {
            Self::Trace => "This check reads the engine's trace, and this server runs without the engine.",
            Self::Restart => "This check starts the server again, which needs its command and not its URL.",
            Self::Clock => "This check moves the server's clock, which cannot be done with this one.",
            Self::Replicas => "This check needs replicas of the server, which cannot be made of this one.",
            Self::Signal => "This check sends the server a signal, which cannot be done with this one.",
            Self::Gate => "This check puts a guard in front of the server, which cannot be done with this one.",
        }
    }
}
