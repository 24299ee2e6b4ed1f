//! The `mcp-workbook` program.

mod check;
mod destination;
mod doctor;
mod grade;
mod inspect;
pub mod lessons;
mod loopback;
mod open;
mod places;
mod serve;
mod sign_in;
pub mod site;
mod tap;
mod unpack;

use anyhow::Context;
use clap::{Parser, Subcommand};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

const HOW_TO_NAME_A_SERVER: &str = "A server's command follows `--`, and its URL begins with http:// or https://";

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Open the bench on your own server, in any language
    Inspect(inspect::Arguments),
    /// Pass a host's traffic to a server unchanged, and write it to a log
    Tap(tap::Arguments),
    /// Serve a server file to a real host, on the workbook's engine
    Serve(serve::Arguments),
    /// Prove on live traffic that every lesson is sound
    Check(check::Arguments),
    /// Judge your answer to a task, as the page does. Exits with 0 for a pass, 1 for a fail, 2 for unusable input
    Grade(grade::Arguments),
    /// Find the faults in a log or a live server. Exits with 0 if healthy, 1 for faults, 2 for unusable input, 3 if it cannot tell
    Doctor(doctor::Arguments),
    /// Serve the course on this machine
    Open(open::Arguments),
    /// Render the lessons and the built app as a static site
    Site(site::Arguments),
    /// Write out the lessons' code, with each solution as a whole file, for a type checker
    Unpack(unpack::Arguments),
}

/// Exits with 2 when the input cannot be used at all.
pub fn main() -> ExitCode {
    crate::platform::ASSETS.get_or_init(|| places::own_assets);
    let outcome = crate::platform::block_on(async {
        match read_arguments().command {
            Command::Serve(arguments) => serve::run(arguments).await,
            Command::Check(arguments) => check::run(arguments).await,
            Command::Grade(arguments) => grade::run(arguments).await,
            Command::Unpack(arguments) => unpack::run(arguments),
            Command::Doctor(arguments) => doctor::run(arguments).await,
            Command::Inspect(arguments) => inspect::run(arguments).await,
            Command::Tap(arguments) => tap::run(arguments).await,
            Command::Open(arguments) => open::run(arguments).await,
            Command::Site(arguments) => site::run(arguments).await,
        }
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn read_arguments() -> Arguments {
    Arguments::try_parse().unwrap_or_else(|error| {
        error.print().ok();
        let takes_server = std::env::args_os()
            .nth(1)
            .is_some_and(|it| ["inspect", "doctor", "grade", "tap"].iter().any(|name| it == *name));
        if takes_server && error.kind() == clap::error::ErrorKind::UnknownArgument {
            eprintln!("\n{HOW_TO_NAME_A_SERVER}");
        }
        std::process::exit(error.exit_code())
    })
}

/// Reads a text file in UTF-8 or, given a byte-order mark, UTF-16.
fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Writes to standard output, whose reader may have gone.
fn print(text: impl AsRef<[u8]>) {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).ok();
}

/// Text from a client or a log must not be able to steer the terminal.
fn without_control_characters(text: &str) -> String {
    text.replace(char::is_control, " ")
}
