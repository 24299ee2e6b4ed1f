//! The `mcp-workbook` program.

mod check;
mod lessons;
mod serve;

use anyhow::Context;
use clap::{Parser, Subcommand};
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
}

/// Exits with 2 when the input cannot be used at all.
pub fn main() -> ExitCode {
    let outcome = crate::platform::block_on(async {
        match Arguments::parse().command {
            Command::Serve(arguments) => serve::run(arguments).await,
            Command::Check(arguments) => check::run(arguments).await,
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
