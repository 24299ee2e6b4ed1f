//! `mcp-workbook inspect`: the bench, on a real server.

mod diagnosis;
mod following;
mod gate;
mod session;
mod watcher;

use anyhow::{Context, ensure};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use tokio::sync::broadcast;

use super::destination::{self, Patience, ServerArguments};
use super::sign_in::SignInArguments;
use super::{loopback, places};
use crate::platform;
use crate::relay::Destination;
use crate::target::outside::protocol::{About, Kind};
use session::Subject;

/// Progress is kept for each address, so the same port is taken whenever it is free.
const USUAL_PORT: u16 = 8686;

#[derive(clap::Args)]
pub struct Arguments {
    /// The server's URL, or a log of `tap` to follow
    #[arg(value_name = "URL | LOG")]
    place: Option<OsString>,
    /// Only print the address of the page, and of a sign-in
    #[arg(long)]
    no_open: bool,
    /// The page's port on 127.0.0.1 [default: 8686, or else a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Restart the command when a source file in this folder changes [default: the current one]
    #[arg(long, value_name = "DIR", requires = "command")]
    watch: Option<PathBuf>,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    server: ServerArguments,
    #[command(flatten)]
    sign_in: SignInArguments,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let destination = arguments.server.destination(arguments.place.as_ref())?;
    let sign_in = arguments.sign_in.prepare(destination.as_ref(), !arguments.no_open).await?;
    let Some(destination) = destination else {
        let path = PathBuf::from(arguments.place.clone().unwrap_or_default());
        let name = path.display().to_string();
        following::check_is_log(&path)?;
        return serve(&arguments, About { name, kind: Kind::Log, watched: None }, Subject::Log(path)).await;
    };
    let relay = arguments.patience.relay_to(destination, sign_in);
    relay.sign_in_ahead().await.map_err(|reason| anyhow::anyhow!(super::without_control_characters(&reason)))?;
    // The server starts while the browser does.
    relay.start_ahead().map_err(anyhow::Error::msg)?;
    let changes = broadcast::Sender::new(1);
    let mut watched = None;
    if let Destination::Command(launch) = &relay.destination {
        let folder = arguments.watch.clone().map_or_else(std::env::current_dir, std::path::absolute)?;
        ensure!(folder.is_dir(), "--watch needs a folder, and {} is none", folder.display());
        watched = Some(folder.display().to_string());
        watcher::start(folder, launch, changes.clone());
    }
    let (mut first_change, own_relay) = (changes.subscribe(), relay.clone());
    platform::spawn(async move {
        if !matches!(first_change.recv().await, Err(broadcast::error::RecvError::Closed)) {
            own_relay.discard_spare();
        }
    });
    let about = About { name: relay.name(), kind: relay.kind(), watched };
    destination::attend(&relay, serve(&arguments, about, Subject::Server(relay.clone(), changes))).await
}

async fn serve(arguments: &Arguments, about: About, subject: Subject) -> anyhow::Result<ExitCode> {
    let site = places::own_site()?;
    let listener = loopback::bind_preferring(arguments.port, USUAL_PORT).await?;
    let secret = platform::uuid();
    // A fragment is sent to no server, and is in no `Referer`.
    let address = format!("http://{}/inspect/#secret={secret}", listener.local_addr()?);
    super::print(format!("The bench is at {address}\n"));
    eprintln!("Inspecting {}. Ctrl-C ends it.", super::without_control_characters(&about.name));
    if !arguments.no_open {
        loopback::open_browser(&address);
    }
    let (mut serving, mut sockets) = gate::serve(listener, site, secret);
    let mut sessions = FuturesUnordered::new();
    loop {
        tokio::select! {
            served = &mut serving => return served?.map(|()| ExitCode::SUCCESS).context("the page's server has stopped"),
            Some(socket) = sockets.recv() => sessions.push(session::serve_page(socket, about.clone(), &subject)),
            Some(()) = sessions.next() => {}
        }
    }
}
