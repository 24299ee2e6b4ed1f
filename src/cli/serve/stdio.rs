//! Joins the engine to this process's standard streams.

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use std::rc::Rc;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Stdin};

use super::Report;
use crate::platform;
use crate::server::{Deployment, MAX_LINE_BYTES};
use crate::trace::Trace;

/// How long requests that are still running may take once the input has ended.
const FAREWELL_MS: u32 = 2000;

pub async fn serve(deployment: Rc<Deployment>, report: Report) -> anyhow::Result<()> {
    let lines = futures::stream::unfold(BufReader::new(tokio::io::stdin()), async |mut input| {
        Some((next_line(&mut input).await.transpose()?, input))
    });
    let (mut lines, mut running) = (std::pin::pin!(lines), FuturesUnordered::new());
    loop {
        tokio::select! {
            biased;
            Some(()) = running.next() => {}
            line = lines.next() => match line {
                Some(line) => running.push(handle(&deployment, line?, report)),
                None => break,
            },
        }
    }
    platform::within(FAREWELL_MS, running.count()).await;
    Ok(())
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
