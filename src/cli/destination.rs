//! The arguments that name a real server, and the life of a relay to it.

use anyhow::{Context, bail, ensure};
use reqwest::header::{HeaderName, HeaderValue};
use std::ffi::OsString;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;
use url::Url;

use crate::platform;
use crate::protocol::Headers;
use crate::relay::sign_in::SignIn;
use crate::relay::{Address, Destination, Launch, Relay, is_hop_by_hop};

const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct ServerArguments {
    /// Send this header to the URL. It may be given several times
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Give the command this variable. It may be given several times
    #[arg(long, short, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// The command that starts the server on stdio
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct Patience {
    /// How long the server may take to start
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=3600))]
    wait: u64,
}

impl ServerArguments {
    /// `place` is the argument that may be a URL. If it is a file instead, there is no destination.
    pub fn destination(&self, place: Option<&OsString>) -> anyhow::Result<Option<Destination>> {
        let is_url = |text: &&str| ["http://", "https://"].iter().any(|scheme| text.to_lowercase().starts_with(scheme));
        let url = place.and_then(|place| place.to_str()).filter(is_url);
        ensure!(self.header.is_empty() || url.is_some(), "--header needs a URL. A command takes --env");
        ensure!(self.env.is_empty() || !self.command.is_empty(), "--env needs a command. A URL takes --header");
        Ok(match (place, url, &self.command[..]) {
            (None, _, []) => {
                bail!("name the server: its command after `--`, or its URL. --help shows what else is taken")
            }
            (Some(_), _, [_, ..]) => bail!("give either a command after `--` or what stands before it, and not both"),
            (None, _, words) => {
                let env = self.env.iter().map(|text| variable(text)).collect::<anyhow::Result<_>>()?;
                Some(Destination::Command(Launch { words: words.to_vec(), env }))
            }
            (_, Some(url), _) => {
                let headers = Headers(self.header.iter().map(|text| header(text)).collect::<anyhow::Result<_>>()?);
                Some(Destination::Url(Address { url: Url::parse(url).context("the URL is malformed")?, headers }))
            }
            (Some(_), None, _) => None,
        })
    }
}

impl Patience {
    pub fn relay_to(&self, destination: Destination, sign_in: Option<Rc<SignIn>>) -> Rc<Relay> {
        Relay::new(destination, Duration::from_secs(self.wait), sign_in)
    }
}

// These two errors do not repeat the text, which may be a secret.
fn variable(text: &str) -> anyhow::Result<(String, String)> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).context("--env takes NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

fn header(text: &str) -> anyhow::Result<(String, String)> {
    let parts = text.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
    let is_valid =
        |(name, value): &(&str, &str)| name.parse::<HeaderName>().is_ok() && value.parse::<HeaderValue>().is_ok();
    let (name, value) = parts.filter(is_valid).context("--header takes 'NAME: VALUE', on one line")?;
    ensure!(!is_hop_by_hop(name), "--header cannot set {name}, which belongs to the connection");
    Ok((name.into(), value.into()))
}

/// Does the work until it ends or is interrupted, and then lets the relay's processes end in good order.
pub async fn attend(relay: &Relay, work: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    let outcome = tokio::select! {
        biased;
        _ = platform::interruption() => Ok(ExitCode::from(INTERRUPTED)),
        outcome = work => outcome,
    };
    // The work's background tasks let go of their runs when they are next polled.
    platform::sleep(1).await;
    relay.discard_spare();
    relay.stops_so_far().await;
    outcome
}
