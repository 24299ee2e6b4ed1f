//! `mcp-workbook serve`: a server file on the engine, for a real host.

mod http;
mod stdio;

use anyhow::{anyhow, bail};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use tokio::sync::mpsc;

use super::without_control_characters;
use crate::platform;
use crate::protocol::json::{self, Loosely};
use crate::protocol::message;
use crate::sandbox::protocol::SendSignal;
use crate::sandbox::{Failure, FailureKind, Notice, Sandbox, Source};
use crate::target::{Deployment, Machine, NetworkAccess, SandboxTarget, Server, Setup};
use crate::trace::Trace;
use crate::transport::Transport;

const PATIENCE_MS: u32 = 30_000;
/// How long the file's own listeners for a signal may take.
const SIGNAL_GRACE_MS: u32 = 5000;
/// How long what the file printed as it ended may take to come out.
const LAST_WORDS_MS: u32 = 20;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("transport").required(true))]
pub struct Arguments {
    /// A TypeScript or JavaScript server file
    file: PathBuf,
    /// Insist on this SDK generation. The file's imports choose it otherwise
    #[arg(long, value_parser = ["v2", "v1"])]
    sdk: Option<String>,
    /// Speak on standard input and output
    #[arg(long, group = "transport")]
    stdio: bool,
    /// Serve /mcp on this port of 127.0.0.1, with the Host and Origin guards on. 0 picks a free port
    #[arg(long, group = "transport", value_name = "PORT")]
    http: Option<u16>,
    /// Print each request's checks to standard error
    #[arg(long)]
    trace: bool,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let listener = match arguments.http {
        Some(port) => Some(super::loopback::bind(port).await?),
        None => None,
    };
    let port = listener.as_ref().map_or(Ok(0), |listener| listener.local_addr().map(|address| address.port()))?;
    let (on_exit, mut exits) = mpsc::unbounded_channel();
    let deployment = start(&arguments, port, on_exit).await?;
    let printer = TracePrinter { is_wanted: arguments.trace };
    let serving = async {
        match listener {
            Some(listener) => http::serve(listener, deployment.clone(), printer).await,
            None => stdio::serve(&deployment, printer).await,
        }
    };
    let signalled = async {
        let name = platform::interruption().await;
        match platform::within(SIGNAL_GRACE_MS, deployment.perform(|program| SendSignal { program, name })).await {
            Some(Err(Failure { kind: FailureKind::Exit(code), .. })) => code,
            Some(_) => 0,
            None => {
                eprintln!("The file is still at work 5 s after {name}, the workbook's limit, so it is ended.");
                0
            }
        }
    };
    let ended = async {
        let code = tokio::select! {
            code = exits.recv() => code.unwrap_or(1),
            code = signalled => code,
        };
        // A reply that the file gave just before it ended is still on its way out.
        platform::within(SIGNAL_GRACE_MS, deployment.sandbox().settle(LAST_WORDS_MS)).await;
        code
    };
    let code = tokio::select! {
        biased;
        code = ended => code,
        code = serving => code?,
    };
    Ok(ExitCode::from(code))
}

/// `on_exit` gets the exit code if the file's process ends, which ends `serve` as it would end Node.
async fn start(arguments: &Arguments, port: u16, on_exit: mpsc::UnboundedSender<u8>) -> anyhow::Result<Rc<Deployment>> {
    let name = arguments.file.display().to_string();
    let source = Source::new(super::read_text(&arguments.file)?);
    anyhow::ensure!(!source.is_python(), "`serve` takes TypeScript. Run a Python server with `python` itself");
    let transport = if arguments.stdio { Transport::Stdio } else { Transport::Http };
    let machine = Machine { port, file_path: std::path::absolute(&arguments.file)?.display().to_string() };
    let target = SandboxTarget { machine: Some(machine), ..SandboxTarget::engine(&Sandbox::new(PATIENCE_MS)) };
    let setup = Setup { transport: Some(transport), guards: Some(true), ..Setup::default() };
    let label = name.clone();
    let on_notice = move |notice| {
        if let Notice::Broken(Failure { kind: FailureKind::Exit(code), .. }) = notice {
            on_exit.send(code).ok();
        }
        show(notice, transport, &label);
    };
    let deployment = target.deploy(source, &setup, Rc::new(on_notice), NetworkAccess::default()).await;
    let deployment = deployment.map_err(|failure| anyhow!("{name}: {failure}"))?;
    let server = deployment.info();
    if server.transport != transport {
        bail!("{name} serves only {}", server.transport.id());
    }
    let imported = server.generation().map_or("none", |generation| generation.id());
    if let Some(wanted) = arguments.sdk.as_ref().filter(|wanted| *wanted != imported) {
        bail!("--sdk is {wanted}, but the SDK that {name} imports is {imported}");
    }
    Ok(deployment)
}

fn show(notice: Notice, transport: Transport, file: &str) {
    match (notice, transport) {
        (Notice::Stdout(text), Transport::Stdio) => super::print(&text),
        (Notice::Logged(text), Transport::Stdio) if message::holds_message(&text) => super::print(&text),
        (Notice::Logged(text), Transport::Stdio) => {
            eprint!("warning: on the real SDK this console.log would land on the wire. Use console.error.\n{text}");
        }
        (Notice::Stdout(text) | Notice::Logged(text) | Notice::Stderr(text), _) => eprint!("{text}"),
        (Notice::Threw(failure) | Notice::Broken(failure), _) => eprintln!("{file}: {failure}"),
        (Notice::MovedToOfficialSdk(feature), _) => {
            eprintln!("{file} runs on the official SDK, because the workbook's engine does not model {feature}.");
        }
        (Notice::UsedChance | Notice::UsedClock | Notice::UsedNetwork, _) => {}
    }
}

#[derive(Clone, Copy)]
struct TracePrinter {
    /// `--trace` was given.
    is_wanted: bool,
}

impl TracePrinter {
    fn label(self, body: &str, otherwise: &str) -> Option<String> {
        let message = self.is_wanted.then(|| json::parse(body).unwrap_or_default())?;
        let label = format!("{} {}", message["method"].as_str().unwrap_or(otherwise), message["params"]["name"].text());
        Some(json::clip(label.trim(), 100))
    }

    fn print(label: Option<String>, trace: &Trace) {
        let Some(label) = label else { return };
        eprintln!("{}", without_control_characters(&label));
        for check in trace.checks().iter() {
            eprintln!(
                "  {} {:<10} {:<3}  {}",
                check.outcome.mark(),
                check.rule.layer().id(),
                check.rule.owner().id(),
                without_control_characters(&check.text)
            );
        }
    }
}
