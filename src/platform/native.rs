//! The platform in a terminal: tokio on one thread, and a Node child process.

use std::io::{Error, Result as IoResult};
use std::os::fd::OwnedFd;
use std::time::{Duration, SystemTime};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::BackgroundTask;

macro_rules! bundles {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!(env!("OUT_DIR"), "/", $name, ".js")))),*] };
}

/// The sandbox's runtime and the libraries that it loads on demand.
pub const BUNDLES: &[(&str, &str)] = bundles!(
    "runtime",
    "ajv",
    "cfworker",
    "compiler",
    "console",
    "crypto",
    "node",
    "sdk1",
    "sdk2",
    "utilities",
    "zod3",
    "zod4"
);
const NODE_HOST: &str = include_str!(concat!(env!("OUT_DIR"), "/node-host.js"));

/// Runs `work` to its end on this thread, with `spawn` available to it.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("the runtime starts");
    let outcome = tokio::task::LocalSet::new().block_on(&runtime, work);
    // A read of standard input cannot be interrupted, and must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

pub fn spawn(work: impl Future<Output = ()> + 'static) {
    tokio::task::spawn_local(work);
}

pub async fn sleep(ms: u32) {
    tokio::time::sleep(Duration::from_millis(ms.into())).await;
}

/// Milliseconds since 1970.
pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1000.0
}

pub fn random() -> u32 {
    getrandom::u32().expect("the system supplies randomness")
}

pub async fn bundle(name: &str) -> Result<String, String> {
    let found = BUNDLES.iter().find(|(known, _)| *known == name);
    found.map(|(_, source)| source.to_string()).ok_or_else(|| format!("There is no library named {name}."))
}

/// Where learner code runs. Dropping it kills the process.
pub struct Worker {
    outbox: UnboundedSender<String>,
    _child: Child,
    _pumps: [BackgroundTask; 2],
}

impl Worker {
    /// `on_message` gets each message, then `None` if the process ends by itself.
    pub fn start(runtime: &str, on_message: impl Fn(Option<&str>) + 'static) -> Result<Self, String> {
        let (child, socket) =
            start_node().map_err(|error| format!("Could not start `node`, which runs server files: {error}"))?;
        let (reader, mut writer) = socket.into_split();
        let (outbox, mut queued) = unbounded_channel::<String>();
        let writing = BackgroundTask::start(async move {
            while let Some(line) = queued.recv().await {
                if writer.write_all((line + "\n").as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        let reading = BackgroundTask::start(async move {
            let mut lines = BufReader::new(reader).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                on_message(Some(&line));
            }
            on_message(None);
        });
        let worker = Self { outbox, _child: child, _pumps: [writing, reading] };
        worker.post(serde_json::Value::from(runtime).to_string());
        Ok(worker)
    }

    pub fn post(&self, text: String) {
        // Node's line reader also breaks at these two.
        self.outbox.send(text.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")).ok();
    }
}

fn start_node() -> IoResult<(Child, UnixStream)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let child = Command::new("node")
        .args(["--input-type=commonjs", "--eval", NODE_HOST])
        .stdin(OwnedFd::from(theirs))
        .kill_on_drop(true)
        .spawn()
        .map_err(Error::other)?;
    Ok((child, UnixStream::from_std(ours)?))
}

/// A terminal has no view to draw again.
#[derive(Default)]
pub struct Tracker {}

impl Tracker {
    pub fn track(&self) {}

    pub fn notify(&self) {}
}
