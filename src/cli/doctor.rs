//! `mcp-workbook doctor`: the doctor in a terminal, for a log or a live server.

use anyhow::{Context, ensure};
use serde_json::json;
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use super::destination::{self, Patience, ServerArguments};
use super::sign_in::SignInArguments;
use crate::doctor::mask::Secrets;
use crate::doctor::{Examination, Fault, MAX_LOG_BYTES, Report, Verdict, masked_log};
use crate::protocol::json;
use crate::relay::checkup::{self, Call};

#[derive(clap::Args)]
pub struct Arguments {
    /// A log, - for standard input, or a live server's URL
    #[arg(value_name = "FILE | URL")]
    place: Option<OsString>,
    #[arg(long)]
    json: bool,
    /// Print the log itself, with its secrets masked and otherwise unchanged, for a bug report
    #[arg(long, conflicts_with = "json")]
    masked: bool,
    /// Also call this tool of a live server, once, with these arguments. No other tool is ever called
    #[arg(long, value_name = "TOOL[=JSON]", value_parser = read_call)]
    call: Vec<Call>,
    /// Only print the address of a sign-in
    #[arg(long, requires = "sign_in")]
    no_open: bool,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    server: ServerArguments,
    #[command(flatten)]
    sign_in: SignInArguments,
}

fn read_call(text: &str) -> Result<Call, String> {
    let (name, arguments) = text.split_once('=').unwrap_or((text, "{}"));
    let arguments = json::parse(arguments).map_err(|error| format!("the arguments are not JSON: {error}"))?;
    if arguments.is_object() { Ok((name.into(), arguments)) } else { Err("the arguments must be an object".into()) }
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let json = arguments.json;
    examine(arguments).await.inspect_err(|error| {
        if json {
            println!("{:#}", json!({ "messages": 0, "faults": [], "error": format!("{error:#}") }));
        }
    })
}

async fn examine(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { place, json, masked, call, no_open, patience, server, sign_in } = arguments;
    let print_masked = |log: &[u8]| {
        super::print(masked_log(log, Secrets::default()).map_err(anyhow::Error::msg)?);
        Ok(ExitCode::SUCCESS)
    };
    let destination = server.destination(place.as_ref())?;
    let sign_in = sign_in.prepare(destination.as_ref(), !no_open).await?;
    if let Some(destination) = destination {
        let relay = patience.relay_to(destination, sign_in);
        let examining = async {
            let checkup = checkup::examine(&relay, call).await;
            let checkup = checkup.map_err(|reason| anyhow::anyhow!(super::without_control_characters(&reason)))?;
            if masked {
                return print_masked(checkup.transcript.as_bytes());
            }
            let code = print_report(&checkup.report, json);
            if !json && checkup.report.verdict != Verdict::Healthy {
                super::print("The lines are those of the conversation, which --masked prints.\n");
            }
            Ok(code)
        };
        return destination::attend(&relay, examining).await;
    }
    ensure!(call.is_empty(), "--call needs a live server");
    let log = read(Path::new(&place.unwrap_or_default()))?;
    if masked {
        return print_masked(&log);
    }
    let examination = Examination::new(&log).map_err(anyhow::Error::msg)?;
    drop(log);
    Ok(print_report(&examination.finish().map_err(anyhow::Error::msg)?, json))
}

fn print_report(report: &Report, json: bool) -> ExitCode {
    let text = if json {
        format!(
            "{:#}\n",
            json!({ "verdict": report.verdict, "messages": report.messages, "faults": report.faults, "notes": report.notes })
        )
    } else {
        let notes = report.notes.iter().map(|note| format!("Note: {}\n\n", super::without_control_characters(note)));
        let verdict = match report.verdict {
            Verdict::Faults => "",
            Verdict::Healthy => " The conversation worked.",
            Verdict::CannotTell => " Cannot tell whether it worked.",
        };
        let total = format!("Messages: {}. Faults: {}.{verdict}\n", report.messages, report.faults.len());
        report.faults.iter().map(describe).chain(notes).chain([total]).collect()
    };
    super::print(&text);
    match report.verdict {
        Verdict::Healthy => ExitCode::SUCCESS,
        Verdict::Faults => ExitCode::FAILURE,
        Verdict::CannotTell => ExitCode::from(3),
    }
}

fn read(file: &Path) -> anyhow::Result<Vec<u8>> {
    let context = || format!("cannot read {} as a log. {}", file.display(), super::HOW_TO_NAME_A_SERVER);
    let source: Box<dyn Read> = if file.as_os_str() == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(file).with_context(context)?)
    };
    let mut bytes = vec![];
    source.take(MAX_LOG_BYTES as u64 + 1).read_to_end(&mut bytes).with_context(context)?;
    Ok(bytes)
}

fn describe(Fault { line, layer, cause, fix, rule, spec, lesson, guess, known, .. }: &Fault) -> String {
    let guess = if *guess { ", a guess" } else { "" };
    let cause = super::without_control_characters(cause);
    let layer = layer.id();
    let basis = if *known { "Source: ".into() } else { format!("Rule:   {rule}\n          ") };
    format!(
        "Line {line} ({layer}{guess}): {cause}\n  Fix:    {fix}\n  {basis}{spec}\n  \
         Lesson: /lessons/{lesson}/\n\n"
    )
}
