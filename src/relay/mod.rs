//! Reaches a real server for `inspect`, `doctor`, `grade` and `tap`: a child process, or a URL. Native only.
//!
//! A [`Relay`] has one destination, which the command line has fixed. Each client gets a [`Dispatcher`], which
//! carries out its orders and writes a [`Transcript`] for the doctor.

pub mod checkup;
mod child;
mod dispatcher;
mod fetch;
mod output;
mod process;
pub mod sign_in;
mod transcriber;
mod transcript;

pub use child::{Child, Launch, describe_exit};
pub use dispatcher::Dispatcher;
pub use fetch::{
    Address, TOKEN_OF_SIGN_IN, describe_failure, head_of, headers_of, http_client, is_hop_by_hop, is_loopback,
    is_safe_for_tokens,
};
pub use transcriber::{Stream, Traffic, Transcriber};
pub use transcript::Transcript;

use futures::future::{LocalBoxFuture, Shared};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use crate::doctor::mask::Secrets;
use crate::target::outside::protocol::Kind;
use process::Process;
use sign_in::SignIn;

/// A longer line on stdout, or a longer response, is taken for a fault.
const MAX_MESSAGE_BYTES: usize = 32 * 1024 * 1024;
const MIN_KEY_BYTES: usize = 12;

#[derive(Clone)]
pub enum Destination {
    Command(Launch),
    Url(Address),
}

impl Destination {
    /// Those that the command line and the environment hold. The server may repeat any of them.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.learn(self.to_string().as_bytes());
        match self {
            Self::Command(launch) => {
                let inherited =
                    std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
                let given = launch.env.iter().map(|(name, value)| format!("{name}={value}"));
                given.chain(inherited).for_each(|variable| secrets.learn(variable.as_bytes()));
            }
            Self::Url(address) => {
                for (name, value) in &address.headers.0 {
                    secrets.learn(format!("{name}: {value}").as_bytes());
                    // An API may take its key in a header of any name.
                    value.split(' ').filter(|word| looks_random(word)).for_each(|word| secrets.add(word.as_bytes()));
                }
            }
        }
        secrets
    }
}

fn looks_random(word: &str) -> bool {
    let has = |kind: fn(&u8) -> bool| word.as_bytes().iter().any(kind);
    word.len() >= MIN_KEY_BYTES && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
}

impl std::fmt::Display for Destination {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Command(launch) => {
                let words: Vec<_> = launch.words.iter().map(|word| word.to_string_lossy()).collect();
                out.write_str(&shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default())
            }
            Self::Url(address) => address.url.fmt(out),
        }
    }
}

/// Ends when a run's process has gone.
type ProcessEnd = Shared<LocalBoxFuture<'static, ()>>;

pub struct Relay {
    pub destination: Destination,
    /// How long a process may take to read its first input.
    pub start_patience: Duration,
    /// `None` if the user has not asked to sign in.
    pub sign_in: Option<Rc<SignIn>>,
    /// What a client knows of the destination.
    kind: Kind,
    /// Each token that a sign-in gets joins them.
    secrets: RefCell<Secrets>,
    http: std::cell::OnceCell<reqwest::Result<reqwest::Client>>,
    /// A process that was started ahead of its client.
    spare: RefCell<Option<Process>>,
    /// Processes that are being stopped. The next waits for them, since it may need their port or their files.
    stopping: RefCell<Vec<ProcessEnd>>,
}

impl Relay {
    pub fn new(destination: Destination, start_patience: Duration, sign_in: Option<Rc<SignIn>>) -> Rc<Self> {
        let secrets = destination.secrets();
        let kind = match &destination {
            Destination::Command(_) => Kind::Command,
            Destination::Url(address) => address.as_shown(&secrets),
        };
        Rc::new(Self {
            secrets: secrets.into(),
            kind,
            sign_in,
            destination,
            start_patience,
            http: Default::default(),
            spare: RefCell::default(),
            stopping: RefCell::default(),
        })
    }

    /// The command or the URL, masked.
    pub fn name(&self) -> String {
        self.secrets.borrow().clone().mask(&self.destination.to_string())
    }

    pub fn kind(&self) -> Kind {
        self.kind.clone()
    }

    fn mask_known(&self, text: &str) -> String {
        self.secrets.borrow().mask_known(text)
    }

    /// Signs in now if the server asks for that, so that no client's first request has to wait for the user.
    pub async fn sign_in_ahead(&self) -> Result<(), String> {
        match (&self.destination, &self.sign_in) {
            (Destination::Url(address), Some(_)) => fetch::knock(self, address).await,
            _ => Ok(()),
        }
    }

    /// Starts the process that the first run will get. An error says why the command cannot be started.
    pub fn start_ahead(&self) -> Result<(), String> {
        if let Destination::Command(launch) = &self.destination {
            self.spare.replace(Some(Process::start(launch)?));
        }
        Ok(())
    }

    /// For when the files that it was started on have changed.
    pub fn discard_spare(&self) {
        self.spare.take();
    }

    /// Ends when the processes that are being stopped now have gone.
    pub fn stops_so_far(&self) -> impl Future<Output = ()> + use<> {
        self.stopping.borrow_mut().retain(|ending| ending.peek().is_none());
        let endings = futures::future::join_all(self.stopping.borrow().clone());
        async move { _ = endings.await }
    }
}
