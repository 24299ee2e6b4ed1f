//! The `mcp-workbook` program.

mod check;
mod doctor;
mod lessons;
mod open;
mod serve;
mod site;

use anyhow::Context;
use clap::{Parser, Subcommand};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve a server file to a real host, on the workbook's engine
    Serve(serve::Arguments),
    /// Prove on live traffic that every lesson is sound
    Check(check::Arguments),
    /// Find the faults in a log of MCP traffic. Exits with 0 if healthy, 1 for faults, 2 if unreadable
    Doctor(doctor::Arguments),
    /// Serve the course on this machine
    Open(open::Arguments),
    /// Render the lessons and the built app as a static site
    Site(site::Arguments),
}

/// Exits with 2 when the input cannot be used at all.
pub fn main() -> ExitCode {
    let outcome = crate::platform::block_on(async {
        match Arguments::parse().command {
            Command::Serve(arguments) => serve::run(arguments).await,
            Command::Check(arguments) => check::run(arguments).await,
            Command::Doctor(arguments) => doctor::run(arguments),
            Command::Open(arguments) => open::run(arguments).await,
            Command::Site(arguments) => site::run(arguments).await,
        }
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

/// Reads a text file in UTF-8 or, given a byte-order mark, UTF-16.
fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

async fn bind_loopback(port: u16) -> anyhow::Result<tokio::net::TcpListener> {
    tokio::net::TcpListener::bind(("127.0.0.1", port)).await.with_context(|| format!("cannot listen on port {port}"))
}

/// A folder in the current directory or, in an unpacked release, beside the program.
fn beside_program(folder: &Path) -> PathBuf {
    let packaged = std::env::current_exe().map(|program| program.with_file_name(folder));
    packaged.ok().filter(|packaged| !folder.exists() && packaged.exists()).unwrap_or_else(|| folder.into())
}

/// Writes to standard output, whose reader may have gone.
fn print(text: &str) {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).ok();
}

/// Text from a client or a log must not be able to steer the terminal.
fn tame(text: &str) -> String {
    text.replace(char::is_control, " ")
}
