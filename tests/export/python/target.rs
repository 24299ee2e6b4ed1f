//! A lesson's Python file as a real process, reached through the relay as any server outside is.

use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt};
use mcp_workbook::client::{Link, Remote};
use mcp_workbook::platform::{self, BackgroundTask};
use mcp_workbook::protocol::{Era, Headers};
use mcp_workbook::relay::{Address, Destination, Dispatcher, Launch, Relay, headers_of};
use mcp_workbook::sandbox::protocol::Change;
use mcp_workbook::sandbox::{Failure, Source};
use mcp_workbook::target::outside::OutsideTarget;
use mcp_workbook::target::{Ability, NetworkAccess, NoticeListener, Server, ServerInfo, Setup, Target};
use mcp_workbook::transport::Transport;
use mcp_workbook::transport::http::{Part, Request, Response};
use std::any::Any;
use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, oneshot};

use crate::target::free_port;

/// What a real process gets to have its say, on a machine that may be busy.
const SILENCE_MS: u32 = 30;
const OPENING_MS: u32 = 100;
const PARTY_PATIENCE_MS: u32 = 10_000;

pub fn in_checkout(path: &str) -> PathBuf {
    std::path::absolute(path).unwrap()
}

pub struct Forker {
    folder: tempfile::TempDir,
    _process: Child,
}

impl Forker {
    pub async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let words = forker_words(folder.path());
        let mut forker =
            Command::new(&words[0]).args(&words[1..]).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        forker.stdout.as_mut().unwrap().read_u8().await.expect("it says that it is ready");
        Self { folder, _process: forker }
    }
}

fn forker_words(folder: &Path) -> Vec<OsString> {
    let paths =
        [in_checkout("target/python/bin/python"), in_checkout("tests/export/python/forker.py"), folder.join("socket")];
    paths.map(OsString::from).into()
}

pub struct NativePython<'a> {
    pub forker: &'a Forker,
    /// The host names of the lesson's parties.
    pub parties: &'a [String],
    /// How many requests the parties have yet to answer.
    pub unanswered: Rc<Cell<usize>>,
}

impl Target for NativePython<'_> {
    fn start<'a>(
        &'a self,
        source: Source,
        setup: &'a Setup,
        on_notice: NoticeListener,
        access: NetworkAccess,
    ) -> LocalBoxFuture<'a, Result<Rc<dyn Server>, Failure>> {
        Box::pin(async move {
            let mut parties = vec![];
            for host in self.parties {
                parties.push((host.clone(), serve_party(host.clone(), access.clone(), self.unanswered.clone()).await));
            }
            let on_loopback = |text: &str| {
                let replace = |text: String, (host, (address, _)): &(String, (String, _))| {
                    text.replace(&format!("https://{host}"), address)
                };
                parties.iter().fold(text.to_owned(), replace)
            };
            let project = tempfile::tempdir().unwrap();
            std::fs::write(project.path().join("server.py"), on_loopback(&with_patience(&source.text, setup))).unwrap();
            std::fs::copy("src/project/templates/python/run.py", project.path().join("run.py")).unwrap();
            let mut env: Vec<_> =
                setup.variables().into_iter().map(|(name, value)| (name, on_loopback(&value))).collect();
            env.push(("NO_PROXY".into(), "127.0.0.1".into()));
            let transport = setup.transport.unwrap_or_default();
            let mut words = forker_words(self.forker.folder.path());
            match (setup.standalone, transport) {
                (Some(true), Transport::Stdio) => words.push(project.path().join("server.py").into()),
                (_, Transport::Stdio) => words.extend([project.path().join("run.py").into(), "stdio".into()]),
                (_, Transport::Http) => words.extend([project.path().join("run.py").into(), "http".into()]),
            }
            let (destination, child) = match transport {
                Transport::Stdio => (Destination::Command(Launch { words, env }), None),
                Transport::Http => listen(&words, env).await?,
            };
            let (connection, _) = Dispatcher::connect(&Relay::new(destination, Duration::from_secs(60), None));
            let target = OutsideTarget { connection, era: Some(Era::Modern), is_recorded: false };
            let outside = target.start(source, setup, on_notice, access).await?;
            Ok(Rc::new(Process { outside, _belongings: Box::new((project, child, parties)) }) as Rc<dyn Server>)
        })
    }

    /// Real time says little on a busy machine, so this also waits for what the grader is waiting for:
    /// a call that it leaves open to reach a party, or one that it has cancelled to let go of it.
    fn settle(&self, ms: u32) -> LocalBoxFuture<'_, ()> {
        Box::pin(async move {
            platform::sleep(ms.max(SILENCE_MS)).await;
            let is_opening = ms >= OPENING_MS;
            let waiting = async {
                while ms > 0 && (self.unanswered.get() > 0) != is_opening {
                    platform::sleep(5).await;
                }
            };
            platform::within(PARTY_PATIENCE_MS, waiting).await;
        })
    }

    fn clock_ahead_ms(&self) -> f64 {
        0.0
    }

    fn set_clock_ahead_ms(&self, _: f64) {}
}

/// A busy machine can take longer than a solution's one second, so that stays only where the party is slow on purpose.
fn with_patience(source: &str, setup: &Setup) -> String {
    let is_slow = setup.party_env.iter().flatten().any(|(name, value)| name == "API_FAULT" && value == "slow");
    if is_slow { source.into() } else { source.replace("timeout=1,", "timeout=60,") }
}

async fn listen(words: &[OsString], env: Vec<(String, String)>) -> Result<(Destination, Option<Child>), Failure> {
    let port = free_port();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).envs(env).env("PORT", port.to_string()).kill_on_drop(true);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_err() {
        if child.try_wait().unwrap().is_some() {
            return Err("The process ended before it listened.".to_owned().into());
        }
        platform::sleep(10).await;
    }
    let url = format!("http://127.0.0.1:{port}/mcp").parse().unwrap();
    Ok((Destination::Url(Address { url, headers: Headers::default() }), Some(child)))
}

/// Gives a party an address on loopback.
async fn serve_party(
    host: String,
    access: NetworkAccess,
    unanswered: Rc<Cell<usize>>,
) -> (String, [BackgroundTask; 2]) {
    let (requests, mut queue) = mpsc::unbounded_channel();
    let hand_over = async move |head: axum::http::request::Parts, body: String| {
        let (method, path) = (head.method.to_string(), head.uri.to_string());
        let (sender, response) = oneshot::channel::<axum::response::Response>();
        requests.send((Request { method, path, headers: headers_of(&head.headers), body }, sender)).ok();
        response.await.unwrap_or_default()
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let serving = axum::serve(listener, axum::Router::new().fallback(hand_over)).into_future().map(drop);
    let answering = async move {
        while let Some((request, sender)) = queue.recv().await {
            let (parts, unanswered) = (access.send(&host, request), unanswered.clone());
            unanswered.update(|count| count + 1);
            platform::spawn(answer(parts, sender).map(move |()| unanswered.update(|count| count - 1)));
        }
    };
    (address, [BackgroundTask::start(serving), BackgroundTask::start(answering)])
}

async fn answer(parts: Option<Response>, mut sender: oneshot::Sender<axum::response::Response>) {
    let Some(parts) = parts else { return };
    let parts: Vec<Part> = tokio::select! {
        parts = parts.collect() => parts,
        // The server has hung up.
        () = sender.closed() => return,
    };
    let (mut response, mut body) = (axum::response::Response::builder(), String::new());
    for part in parts {
        match part {
            Part::Head(head) => {
                response = head
                    .headers
                    .0
                    .iter()
                    .fold(response.status(head.status), |it, (name, value)| it.header(name, value));
            }
            Part::Chunk(text) => body += &text,
        }
    }
    sender.send(response.body(body.into()).unwrap()).ok();
}

struct Process {
    outside: Rc<dyn Server>,
    _belongings: Box<dyn Any>,
}

impl Server for Process {
    fn link(self: Rc<Self>) -> Link {
        self.outside.clone().link()
    }

    fn remote(&self) -> Remote {
        self.outside.remote()
    }

    /// It is started here, so it can be restarted on HTTP too. As in the sandbox, no gate stands before its own mounting.
    fn info(&self) -> ServerInfo {
        ServerInfo { abilities: &[Ability::Restart, Ability::Gate], ..self.outside.info() }
    }

    fn announce(&self, _: &Change, _: usize) {}
}
