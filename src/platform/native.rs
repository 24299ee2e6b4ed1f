//! The platform in a terminal: tokio on one thread, and a Node child process.

use std::io::Result as IoResult;
use std::process::Stdio;
use std::time::{Duration, SystemTime};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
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
    "client2",
    "compiler",
    "console",
    "crypto",
    "hono",
    "jose",
    "node",
    "python",
    "sdk1",
    "sdk2",
    "sse",
    "utilities",
    "zod3",
    "zod4"
);
const PASSWORD_PATIENCE_MS: u32 = 5000;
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

/// Ends at Ctrl-C or SIGTERM, with the signal's name.
pub async fn interruption() -> &'static str {
    #[cfg(unix)]
    let termination = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate());
    #[cfg(windows)]
    let termination = tokio::signal::windows::ctrl_close();
    let mut termination = termination.expect("the system lets a program listen for its end");
    tokio::select! {
        _ = termination.recv() => "SIGTERM",
        _ = tokio::signal::ctrl_c() => "SIGINT",
    }
}

/// Finds the folder of the site's assets, from which a sandbox reads the Python pack.
pub static ASSETS: std::sync::OnceLock<fn() -> Option<std::path::PathBuf>> = std::sync::OnceLock::new();

pub async fn bundle(name: &str) -> Result<String, String> {
    let found = BUNDLES.iter().find(|(known, _)| *known == name);
    found.map(|(_, source)| source.to_string()).ok_or_else(|| format!("There is no library named {name}."))
}

/// Where learner code runs. Dropping it kills the process.
pub struct Worker {
    outbox: UnboundedSender<String>,
    /// It owns the process.
    _pumping: BackgroundTask,
}

impl Worker {
    /// `on_message` gets each message, then `None` if the process ends by itself.
    pub fn start(runtime: &str, on_message: impl Fn(Option<&str>) + 'static) -> Result<Self, String> {
        let password = super::uuid();
        let (mut child, listener) = start_node(&password)
            .map_err(|error| format!("Could not start `node`, which runs server files: {error}"))?;
        let (outbox, mut queued) = unbounded_channel::<String>();
        let pumping = BackgroundTask::start(async move {
            let socket = tokio::select! {
                socket = accept_child(listener, &password) => socket.ok(),
                _ = child.wait() => None,
            };
            if let Some((reader, mut writer)) = socket {
                let _writing = BackgroundTask::start(async move {
                    while let Some(line) = queued.recv().await
                        && writer.write_all((line + "\n").as_bytes()).await.is_ok()
                    {}
                });
                let mut lines = BufReader::new(reader).lines();
                while let Ok(Some(line)) = lines.next_line().await {
                    on_message(Some(&line));
                }
            }
            on_message(None);
        });
        let worker = Self { outbox, _pumping: pumping };
        worker.post(serde_json::Value::from(runtime).to_string());
        Ok(worker)
    }

    pub fn post(&self, text: String) {
        // Node's line reader also breaks at these two.
        self.outbox.send(text.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")).ok();
    }
}

/// The child calls back on loopback, which leaves its standard streams to the file on every system.
fn start_node(password: &str) -> IoResult<(Child, TcpListener)> {
    let listener = std::net::TcpListener::bind(("127.0.0.1", 0))?;
    listener.set_nonblocking(true)?;
    let child = Command::new("node")
        .args(["--input-type=commonjs", "--eval", NODE_HOST])
        .env("MCP_WORKBOOK_PARENT", format!("{} {password}", listener.local_addr()?.port()))
        .envs(ASSETS.get().and_then(|find| find()).map(|folder| ("MCP_WORKBOOK_ASSETS", folder)))
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    Ok((child, TcpListener::from_std(listener)?))
}

/// Any program on the machine could connect, so the child begins with the password.
async fn accept_child(listener: TcpListener, password: &str) -> IoResult<(OwnedReadHalf, OwnedWriteHalf)> {
    loop {
        let (mut socket, _) = listener.accept().await?;
        let mut given = vec![0; password.len()];
        super::within(PASSWORD_PATIENCE_MS, socket.read_exact(&mut given)).await;
        if given == password.as_bytes() {
            socket.set_nodelay(true)?;
            return Ok(socket.into_split());
        }
    }
}

/// A terminal has no view to draw again.
#[derive(Default)]
pub struct Tracker {}

impl Tracker {
    pub fn track(&self) {}

    pub fn notify(&self) {}
}
