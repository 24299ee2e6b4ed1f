//! Writes an export to disk, and runs its commands.

use futures::{FutureExt, StreamExt};
use mcp_workbook::client::Link;
use mcp_workbook::course::{Audience, Lesson, Runner, Scenario, Verdict};
use mcp_workbook::platform::{self, BackgroundTask};
use mcp_workbook::project::{self, share::Shared};
use mcp_workbook::protocol::json::Loosely;
use mcp_workbook::protocol::{Headers, json};
use mcp_workbook::sandbox::{Notice, Sandbox, Source};
use mcp_workbook::server::PRETEND_KEY;
use mcp_workbook::transport::Transport;
use mcp_workbook::transport::http::{self, Head, Part, Request};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, Ordering};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

/// No check may fail because the machine was slow to start Node.
const PATIENCE_MS: u32 = 60_000;

pub struct Project {
    folder: tempfile::TempDir,
    text: String,
    /// The runner starts the file here too, to learn its transport and its era.
    sandbox: Sandbox,
}

impl Project {
    pub async fn export(text: &str, setup: &Value, steps: &[Value]) -> Result<Self, String> {
        Self::export_seen(text, setup, steps, &[]).await
    }

    /// `outcomes` is what the wire showed for each step.
    pub async fn export_seen(text: &str, setup: &Value, steps: &[Value], outcomes: &[Value]) -> Result<Self, String> {
        let draft = Shared { name: "mine".into(), text: text.into(), setup: setup.clone(), steps: steps.to_vec() };
        let sandbox = Sandbox::new(PATIENCE_MS);
        let files = project::export(&sandbox, &draft, outcomes).await?;
        sandbox.set_clock_offset_ms(0.0);
        let project = Self { folder: tempfile::tempdir().unwrap(), text: text.into(), sandbox };
        files.iter().for_each(|(path, text)| std::fs::write(project.path().join(path), text).unwrap());
        std::os::unix::fs::symlink(shared_install(&project.read("package.json")), project.path().join("node_modules"))
            .unwrap();
        Ok(project)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Empty if there is no such file.
    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path().join(file)).unwrap_or_default()
    }

    /// What `npm test` prints, as an error if it fails.
    pub async fn test(&self) -> Result<String, String> {
        let output = Command::new("npm").arg("test").current_dir(self.path()).output().await.unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(printed) } else { Err(printed) }
    }

    /// Performs a scenario on the running project, and judges what the wire shows.
    pub async fn run(&self, scenario: &Scenario) -> Verdict {
        let folder = self.path().to_owned();
        let outside = move |transport, hear| match transport {
            Transport::Http => link_by_http(folder.clone()).boxed_local(),
            Transport::Stdio => std::future::ready(link_by_stdio(&folder, hear)).boxed_local(),
        };
        let audience = Audience { outside: Some(Rc::new(outside)), ..Audience::default() };
        let lesson = Lesson { files: [(scenario.server.clone(), Source::new(&self.text))].into(), ..Lesson::default() };
        let mut scenario = scenario.clone();
        scenario.steps.iter_mut().for_each(|step| step["timeout"] = PATIENCE_MS.into());
        Runner { sandbox: &self.sandbox, lesson: &lesson, audience, seed: 1, official: true }.run(&scenario, None).await
    }

    pub async fn start_http(&self, port: u16) -> Child {
        start_http(self.path(), port).await
    }
}

/// One `npm install` serves all the projects that ask for the same packages.
fn shared_install(manifest: &str) -> PathBuf {
    static IN_TURN: Mutex<()> = Mutex::new(());
    let manifest = json::parse(manifest).unwrap();
    let packages =
        serde_json::json!({ "dependencies": manifest["dependencies"], "devDependencies": manifest["devDependencies"] });
    let name = mcp_workbook::course::progress::fingerprint(&packages.to_string());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("install-{name}"));
    let _turn = IN_TURN.lock();
    if !folder.join("node_modules/.package-lock.json").exists() {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("package.json"), packages.to_string()).unwrap();
        let mut npm = std::process::Command::new("npm");
        assert!(
            npm.args(["install", "--silent", "--no-audit", "--prefer-offline"])
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
    }
    folder.join("node_modules")
}

fn node(folder: &Path, entry: &str) -> Command {
    let mut command = Command::new("node");
    command
        .args(["--import", "tsx", entry])
        .current_dir(folder)
        .env_remove("PORT")
        .stderr(Stdio::null())
        .kill_on_drop(true);
    command
}

/// Each is given out once, and lies below the ports that the system hands to other programs.
pub fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(21_000);
    let ports = std::iter::repeat_with(|| NEXT.fetch_add(1, Ordering::Relaxed));
    ports.into_iter().find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

async fn start_http(folder: &Path, port: u16) -> Child {
    let mut command = node(folder, "http.ts");
    command.env("PORT", port.to_string()).env("TOKEN_KEY", PRETEND_KEY).stdin(Stdio::null()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    while tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_err() {
        assert!(
            child.try_wait().unwrap().is_none(),
            "http.ts ended:\n{}",
            std::fs::read_to_string(folder.join("http.ts")).unwrap()
        );
        platform::sleep(20).await;
    }
    child
}

async fn link_by_http(folder: PathBuf) -> Link {
    let port = free_port();
    let child = start_http(&folder, port).await;
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    Link::Http(Box::new(move |Request { method, path, headers, body }, _, _| {
        let _lives_as_long_as_the_link = &child;
        let request = client.request(method.parse().unwrap(), format!("http://127.0.0.1:{port}{path}")).body(body);
        let request = headers.0.iter().fold(request, |request, (name, value)| request.header(name, value));
        http::respond(|responder| async move {
            let Ok(mut response) = request.send().await else { return };
            let headers =
                response.headers().iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap().into()));
            responder
                .send(Part::Head(Head { status: response.status().as_u16(), headers: Headers(headers.collect()) }));
            while let Ok(Some(chunk)) = response.chunk().await {
                responder.send(Part::Chunk(String::from_utf8_lossy(&chunk).into()));
            }
        })
    }))
}

fn link_by_stdio(folder: &Path, hear: Box<dyn Fn(Notice)>) -> Link {
    let mut child = node(folder, "stdio.ts").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let (outbox, mut lines) = futures::channel::mpsc::unbounded::<String>();
    let writing = BackgroundTask::start(async move {
        while let Some(line) = lines.next().await {
            stdin.write_all(format!("{line}\n").as_bytes()).await.ok();
        }
    });
    let reading = BackgroundTask::start(async move {
        while let Ok(Some(line)) = stdout.next_line().await {
            hear(Notice::Stdout(line + "\n"));
        }
    });
    Link::Stdio(Box::new(move |line, _| {
        let _live_as_long_as_the_link = (&child, &writing, &reading);
        let is_request = json::parse(&line).is_ok_and(|message| message.has("id") && message.has("method"));
        outbox.unbounded_send(line).ok();
        // A request ends with its reply.
        if is_request { std::future::pending().boxed_local() } else { std::future::ready(()).boxed_local() }
    }))
}
