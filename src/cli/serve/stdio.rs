//! Joins the engine to this process's standard streams.

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Stdin};

use super::TracePrinter;
use crate::platform;
use crate::sandbox::protocol::{CloseStdin, WaitUntilIdle};
use crate::sandbox::{Failure, FailureKind};
use crate::server::transport::stdio::MAX_LINE_BYTES;
use crate::target::Deployment;
use crate::trace::Trace;

/// How long a reply that the file has just given may take to come out.
const IN_TRANSIT_MS: u32 = 200;

/// Returns the exit code.
pub async fn serve(deployment: &Deployment, printer: TracePrinter) -> anyhow::Result<u8> {
    let lines = futures::stream::unfold(BufReader::new(tokio::io::stdin()), async |mut input| {
        Some((next_line(&mut input).await.transpose()?, input))
    });
    let mut lines = std::pin::pin!(lines);
    let mut running = FuturesUnordered::new();
    loop {
        tokio::select! {
            biased;
            Some(()) = running.next() => {}
            line = lines.next() => match line {
                Some(line) => running.push(handle(deployment, line?, printer)),
                None => break,
            },
        }
    }
    // The input has ended. Each call under way gets as long as it needs.
    while !running.is_empty() {
        tokio::select! {
            _ = running.next() => {}
            () = until_stalled(deployment) => {
                let count = running.len();
                eprintln!(
                    "The input has ended, and what the file waits for cannot come. Calls that get no reply: {count}."
                );
                return Ok(1);
            }
        }
    }
    Ok(match deployment.perform(|program| CloseStdin { program }).await {
        Ok(code) => code as u8,
        Err(Failure { kind: FailureKind::Exit(code), .. }) => code,
        Err(_) => 1,
    })
}

/// Resolves when the file has had nothing to wait for twice over, with time for a reply to come out in between.
async fn until_stalled(deployment: &Deployment) {
    for _ in 0..2 {
        deployment.perform(|program| WaitUntilIdle { program }).await.ok();
        platform::sleep(IN_TRANSIT_MS).await;
    }
}

async fn handle(deployment: &Deployment, line: String, printer: TracePrinter) {
    let trace = Trace::default();
    let label = printer.label(&line, "(a line)");
    deployment.write_line(line, trace.clone()).await;
    TracePrinter::print(label, &trace);
}

async fn next_line(input: &mut BufReader<Stdin>) -> anyhow::Result<Option<String>> {
    let mut bytes = vec![];
    let read = input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes).await?;
    anyhow::ensure!(read <= MAX_LINE_BYTES, "a line is over 10 MiB, which ends a server on the real SDK too");
    Ok((read > 0).then(|| String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).into()))
}
