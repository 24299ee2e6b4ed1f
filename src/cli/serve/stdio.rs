//! Joins the engine to this process's standard streams.

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Stdin};

use super::Report;
use crate::platform;
use crate::protocol::json::empty;
use crate::sandbox::{Failure, FailureKind};
use crate::server::{Deployment, MAX_LINE_BYTES};
use crate::trace::Trace;

/// How long a reply that the file has just given may take to come out.
const IN_TRANSIT_MS: u32 = 200;

/// Returns the exit code.
pub async fn serve(deployment: &Deployment, report: Report) -> anyhow::Result<u8> {
    let lines = futures::stream::unfold(BufReader::new(tokio::io::stdin()), async |mut input| {
        Some((next_line(&mut input).await.transpose()?, input))
    });
    let (mut lines, mut running) = (std::pin::pin!(lines), FuturesUnordered::new());
    loop {
        tokio::select! {
            biased;
            Some(()) = running.next() => {}
            line = lines.next() => match line {
                Some(line) => running.push(handle(deployment, line?, report)),
                None => break,
            },
        }
    }
    // The input has ended. Each call under way gets as long as it needs.
    while !running.is_empty() {
        tokio::select! {
            _ = running.next() => {}
            () = until_stalled(deployment) => {
                eprintln!("The input has ended, and what the file waits for cannot come. Calls that get no reply: {}.", running.len());
                return Ok(1);
            }
        }
    }
    Ok(match deployment.ask("closeStdin", empty()).await {
        Ok(code) => code.as_i64().unwrap_or_default() as u8,
        Err(Failure { kind: FailureKind::Exit(code), .. }) => code,
        Err(_) => 1,
    })
}

/// Resolves when the file has had nothing to wait for twice over, with time for a reply to come out in between.
async fn until_stalled(deployment: &Deployment) {
    for _ in 0..2 {
        deployment.ask("idle", empty()).await.ok();
        platform::sleep(IN_TRANSIT_MS).await;
    }
}

async fn handle(deployment: &Deployment, line: String, report: Report) {
    let (trace, label) = (Trace::default(), report.label(&line, "(a line)"));
    deployment.write(line, trace.clone()).await;
    Report::print(label, &trace);
}

async fn next_line(input: &mut BufReader<Stdin>) -> anyhow::Result<Option<String>> {
    let mut bytes = vec![];
    let read = input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes).await?;
    anyhow::ensure!(read <= MAX_LINE_BYTES, "a line is over 10 MiB, which ends a server on the real SDK too");
    Ok((read > 0).then(|| String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).into()))
}
