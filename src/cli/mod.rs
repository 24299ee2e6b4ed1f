//! The `mcp-workbook` program.

mod serve;

use clap::{Parser, Subcommand};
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
}

/// Exits with 2 when the input cannot be used at all.
pub fn main() -> ExitCode {
    let outcome = crate::platform::block_on(async {
        match Arguments::parse().command {
            Command::Serve(arguments) => serve::run(arguments).await,
        }
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

/// Reads a text file in UTF-8 or, given a byte-order mark, UTF-16.
fn read_text(path: &std::path::Path) -> anyhow::Result<String> {
    use anyhow::Context;
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

async fn bind_loopback(port: u16) -> anyhow::Result<tokio::net::TcpListener> {
    use anyhow::Context;
    tokio::net::TcpListener::bind(("127.0.0.1", port)).await.with_context(|| format!("cannot listen on port {port}"))
}
