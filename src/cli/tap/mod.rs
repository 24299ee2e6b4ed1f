//! `mcp-workbook tap`: stands between a host and its server, and writes down what passes.

mod http;
mod log;
mod stdio;

use anyhow::{Context, bail};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use super::destination::ServerArguments;
use crate::relay::Destination;
use log::Log;

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write [default: mcp-workbook/tap.log in your cache folder]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Stand in front of the URL, on this port of 127.0.0.1. 0 picks a free port
    #[arg(long, value_name = "PORT", requires = "url")]
    http: Option<u16>,
    #[arg(requires = "http")]
    url: Option<OsString>,
    #[command(flatten)]
    server: ServerArguments,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let destination = arguments.server.destination(arguments.url.as_ref())?;
    let destination = destination.context("the URL must begin with http:// or https://")?;
    let usual = || dirs::cache_dir().unwrap_or_default().join("mcp-workbook").join("tap.log");
    let path = arguments.log.unwrap_or_else(usual);
    let log = Log::open(path.clone(), &destination);
    match (destination, arguments.http) {
        (Destination::Command(launch), _) => stdio::pass(&launch, log).await,
        (Destination::Url(address), Some(port)) => http::pass(address, port, log, &path).await,
        (Destination::Url(_), None) => bail!("a URL needs --http PORT"),
    }
}
