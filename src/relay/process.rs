//! Carries lines to a server on stdio, and its output back.

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use std::cell::RefCell;
use std::io::{PipeReader, PipeWriter, Write};
use std::process::Stdio;
use std::time::Duration;
use tokio::process::{ChildStderr, ChildStdout};
use tokio::time::timeout;
use tokio_util::io::ReaderStream;

use super::dispatcher::Outlet;
use super::output::{Allowance, Pieces};
use super::{Child, Launch, Stream, Traffic, describe_exit};
use crate::protocol::json::clip;
use crate::target::outside::protocol::RunEvent;

/// How long a process gets after its input is closed, and again after SIGTERM.
const GRACE: Duration = Duration::from_millis(200);
/// So much fits into an empty pipe on every system, so writing it cannot block.
const PIPE_BYTES: usize = 4096;
const READ_POLL: Duration = Duration::from_millis(2);
const READ_BYTES: usize = 64 * 1024;
const TELLING_WORDS: [&str; 4] = ["error", "exception", "panic", "fatal"];

pub struct Process {
    child: Child,
    stdin: PipeWriter,
    /// The child's end of that pipe, which shows whether it has read what was written.
    unread: PipeReader,
}

impl Process {
    pub fn start(launch: &Launch) -> Result<Self, String> {
        let pipe = std::io::pipe().and_then(|(unread, stdin)| Ok((unread.try_clone()?, unread, stdin)));
        let (theirs, unread, stdin) = pipe.map_err(|error| error.to_string())?;
        Ok(Self { child: Child::start(launch, theirs.into(), Stdio::piped(), Stdio::piped())?, stdin, unread })
    }
}

/// Serves one run until `lines` closes. A process that has ended is started again for the next line.
pub async fn serve(launch: Launch, lines: UnboundedReceiver<String>, outlet: Outlet) {
    let mut lines = lines.peekable();
    loop {
        let spare = outlet.relay.spare.take();
        let reason = match spare.map_or_else(|| Process::start(&launch), Ok) {
            Ok(process) => converse(process, &mut lines, &outlet).await,
            Err(reason) => Some(reason),
        };
        let Some(reason) = reason else { return };
        // Lines that were meant for the process that has gone must not reach the next.
        while futures::FutureExt::now_or_never(lines.next()).flatten().is_some() {}
        outlet.end(reason).await;
        if std::pin::Pin::new(&mut lines).peek().await.is_none() {
            return;
        }
    }
}

/// Returns why the process has ended, or `None` if the run was stopped.
async fn converse(
    Process { mut child, stdin, unread }: Process,
    lines: &mut (impl futures::Stream<Item = String> + Unpin),
    outlet: &Outlet,
) -> Option<String> {
    let (stdout, stderr) = child.take_output()?;
    let last_words = RefCell::default();
    let mut reading = std::pin::pin!(futures::future::try_join(
        read_stdout(stdout, outlet),
        read_stderr(stderr, outlet, &last_words)
    ));
    let mut is_read = false;
    let outcome = {
        let mut writing = std::pin::pin!(write(stdin, unread, lines, outlet));
        loop {
            tokio::select! {
                written = &mut writing => break written.err().map(Err),
                read = &mut reading, if !is_read => match read {
                    Ok(_) => is_read = true,
                    Err(reason) => break Some(Err(reason)),
                },
                status = child.wait() => {
                    // One that has read its input and ended at once has started all the same.
                    timeout(READ_POLL * 5, &mut writing).await.ok();
                    break Some(Ok(status));
                }
            }
        }
    };
    let reason = match outcome {
        Some(Ok(status)) => {
            if !is_read {
                timeout(GRACE * 5, reading).await.ok();
            }
            status.map_or_else(|error| error.to_string(), describe_exit)
        }
        Some(Err(reason)) => {
            child.kill();
            reason
        }
        None => {
            stop(child).await;
            return None;
        }
    };
    let last_words: String = last_words.take();
    Some(if last_words.is_empty() { reason } else { format!("{reason} It wrote: {last_words}") })
}

/// The specification's order: its input has been closed, and SIGTERM and SIGKILL follow.
async fn stop(mut child: Child) {
    if timeout(GRACE, child.wait()).await.is_err() {
        child.ask_to_end();
        timeout(GRACE, child.wait()).await.ok();
    }
    child.kill();
    timeout(GRACE, child.wait()).await.ok();
}

async fn write(
    mut stdin: PipeWriter,
    unread: PipeReader,
    lines: &mut (impl futures::Stream<Item = String> + Unpin),
    outlet: &Outlet,
) -> Result<(), String> {
    let mut lines = lines.map(|line| format!("{line}\n").into_bytes()).inspect(|bytes| {
        outlet.record(Traffic::Bytes(Stream::Stdin, bytes.clone()));
    });
    let Some(mut first) = lines.next().await else { return Ok(()) };
    let mut held = first.split_off(first.len().min(PIPE_BYTES));
    stdin.write_all(&first).ok();
    let patience = outlet.relay.start_patience;
    {
        let mut starting = std::pin::pin!(timeout(patience, until_read(&stdin, unread)));
        loop {
            tokio::select! {
                started = &mut starting => break started,
                line = lines.next() => match line {
                    Some(line) => held.extend(line),
                    None => return Ok(()),
                },
            }
        }
    }
    .map_err(|_| {
        format!(
            "The process has not read its input after {} s, so it is stopped. If it serves HTTP, give its URL. \
            If it is only slow to start, raise `--wait`.",
            patience.as_secs()
        )
    })?;
    outlet.report(RunEvent::Reading).await;
    // A server that stops reading would block this thread, so the writing has one of its own.
    let (queue, queued) = std::sync::mpsc::channel::<Vec<u8>>();
    std::thread::spawn(move || queued.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
    queue.send(held).ok();
    while let Some(bytes) = lines.next().await {
        queue.send(bytes).ok();
    }
    Ok(())
}

#[cfg(unix)]
async fn until_read(_stdin: &PipeWriter, unread: PipeReader) {
    while rustix::io::ioctl_fionread(&unread).is_ok_and(|bytes| bytes > 0) {
        tokio::time::sleep(READ_POLL).await;
    }
}

/// Flushing a pipe waits for its reader.
#[cfg(windows)]
async fn until_read(stdin: &PipeWriter, unread: PipeReader) {
    drop(unread);
    if let Ok(pipe) = stdin.try_clone().map(std::os::windows::io::OwnedHandle::from) {
        tokio::task::spawn_blocking(move || std::fs::File::from(pipe).sync_all()).await.ok();
    }
}

async fn read_stdout(stdout: ChildStdout, outlet: &Outlet) -> Result<(), String> {
    let mut pieces = Pieces::new(ReaderStream::with_capacity(stdout, READ_BYTES));
    let mut allowance = Allowance::for_messages();
    while let Some(piece) = pieces.next().await? {
        allowance.spend(&piece)?;
        let text = outlet.relay.mask_known(&piece);
        outlet.record(Traffic::Bytes(Stream::Stdout, text.clone().into()));
        outlet.report(RunEvent::Stdout(text)).await;
    }
    Ok(())
}

/// A server may log as much as it likes, so a flood is only left out.
async fn read_stderr(stderr: ChildStderr, outlet: &Outlet, last_words: &RefCell<String>) -> Result<(), String> {
    let mut pieces = Pieces::new(ReaderStream::with_capacity(stderr, READ_BYTES));
    let mut allowance = Allowance::for_logs();
    let (mut secrets, mut is_flooding) = (outlet.relay.secrets.borrow().clone(), false);
    let is_telling = |line: &str| TELLING_WORDS.iter().any(|word| line.to_lowercase().contains(word));
    while let Some(piece) = pieces.next().await.transpose() {
        let piece = piece.and_then(|piece| allowance.spend(&piece).map(|()| piece));
        let text = match (std::mem::replace(&mut is_flooding, piece.is_err()), piece) {
            (_, Ok(piece)) => secrets.mask(&strip_ansi_escapes::strip_str(piece.replace('\t', "    "))),
            (false, Err(_)) => "(mcp-workbook leaves out some of stderr, which comes too fast.)\n".into(),
            (true, Err(_)) => continue,
        };
        secrets.forget_if_crowded(&outlet.relay.secrets.borrow());
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("at ")) {
            if is_telling(line) || !is_telling(&last_words.borrow()) {
                last_words.replace(clip(line, 200));
            }
        }
        outlet.record(Traffic::Bytes(Stream::Stderr, text.clone().into()));
        outlet.report(RunEvent::Stderr(text)).await;
    }
    Ok(())
}
