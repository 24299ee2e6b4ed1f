//! Passes the standard streams, the signals and the exit of a command.

use std::io::{self, Read, Write};
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

use super::log::Log;
use crate::platform;
use crate::relay::{Child, Launch, Stream, Traffic, describe_exit};

const READ_BYTES: usize = 64 * 1024;
/// A process that has left the family may hold a pipe open for ever, so a pump gets only this long to wait for more.
const DRAINING_MS: u32 = 300;

pub async fn pass(launch: &Launch, log: Log) -> anyhow::Result<ExitCode> {
    let mut signals = system::Listener::new()?;
    let ((their_stdin, stdin), (stdout, their_stdout), (stderr, their_stderr)) =
        (io::pipe()?, io::pipe()?, io::pipe()?);
    let started = Child::start(launch, their_stdin.into(), their_stdout.into(), their_stderr.into());
    let mut child = started.inspect_err(|reason| log.close(reason.clone())).map_err(anyhow::Error::msg)?;
    Pump::start(io::stdin(), stdin, Stream::Stdin, log.clone());
    let outputs = [
        Pump::start(stdout, io::stdout(), Stream::Stdout, log.clone()),
        Pump::start(stderr, io::stderr(), Stream::Stderr, log.clone()),
    ];
    let status = loop {
        tokio::select! {
            status = child.wait() => break status?,
            signal = signals.next() => system::forward(signal, &child),
        }
    };
    tokio::select! {
        _ = futures::future::join_all(outputs.map(Pump::drain)) => {}
        _ = signals.next() => {}
    }
    log.close(describe_exit(status));
    Ok(end_as(status))
}

fn end_as(status: ExitStatus) -> ExitCode {
    system::repeat_fatal_one(status);
    match status.code() {
        // A code on Windows can be too large for `ExitCode`.
        Some(code) => std::process::exit(code),
        None => ExitCode::FAILURE,
    }
}

/// A thread that copies one stream. When either end closes, it closes the other.
struct Pump {
    thread: JoinHandle<()>,
    /// The time that a slow host takes to read does not count against the pump.
    is_writing: Arc<AtomicBool>,
}

impl Pump {
    fn start(
        mut from: impl Read + Send + 'static,
        mut to: impl Write + Send + 'static,
        stream: Stream,
        log: Log,
    ) -> Self {
        let is_writing = Arc::<AtomicBool>::default();
        let is_writing_here = is_writing.clone();
        let thread = std::thread::spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            loop {
                let bytes = match from.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => break,
                    Ok(length) => &buffer[..length],
                };
                // First, so that a reply cannot stand before its request in the log.
                log.write(Traffic::Bytes(stream, bytes.into()));
                is_writing_here.store(true, Relaxed);
                if to.write_all(bytes).and_then(|()| to.flush()).is_err() {
                    break;
                }
                is_writing_here.store(false, Relaxed);
            }
            system::close_own(stream);
        });
        Self { thread, is_writing }
    }

    async fn drain(self) {
        let mut idle_ms = 0;
        while !self.thread.is_finished() && idle_ms < DRAINING_MS {
            platform::sleep(1).await;
            idle_ms += u32::from(!self.is_writing.load(Relaxed));
        }
    }
}

#[cfg(unix)]
mod system {
    use rustix::process::{Pid, Signal, kill_process};
    use std::os::unix::process::ExitStatusExt;
    use tokio::signal::unix::{self, SignalKind};

    use crate::relay::{Child, Stream};

    const FORWARDED: [Signal; 6] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];

    pub struct Listener(Vec<unix::Signal>);

    impl Listener {
        pub fn new() -> std::io::Result<Self> {
            FORWARDED
                .iter()
                .map(|signal| unix::signal(SignalKind::from_raw(signal.as_raw())))
                .collect::<Result<_, _>>()
                .map(Self)
        }

        pub async fn next(&mut self) -> Signal {
            let (_, index, _) = futures::future::select_all(self.0.iter_mut().map(|it| Box::pin(it.recv()))).await;
            FORWARDED[index]
        }
    }

    /// The host then sees the stream end, as it would without the tap.
    pub fn close_own(stream: Stream) {
        let Ok(nothing) = std::fs::File::options().read(true).write(true).open("/dev/null") else { return };
        match stream {
            Stream::Stdin => rustix::stdio::dup2_stdin(nothing).ok(),
            Stream::Stdout => rustix::stdio::dup2_stdout(nothing).ok(),
            // The tap may still have to say that it cannot write its log.
            Stream::Stderr => None,
        };
    }

    pub fn forward(signal: Signal, child: &Child) {
        child.id().and_then(|id| kill_process(Pid::from_raw(id.cast_signed())?, signal).ok());
    }

    pub fn repeat_fatal_one(status: std::process::ExitStatus) {
        status.signal().map(signal_hook::low_level::emulate_default_handler);
    }
}

/// The console gives Ctrl-C to the child too, so the tap only has to outlast it.
#[cfg(windows)]
mod system {
    use tokio::signal::windows::{CtrlC, ctrl_c};

    use crate::relay::{Child, Stream};

    pub struct Listener(CtrlC);

    impl Listener {
        pub fn new() -> std::io::Result<Self> {
            ctrl_c().map(Self)
        }

        pub async fn next(&mut self) -> Option<()> {
            self.0.recv().await
        }
    }

    /// The host sees the stream end when the tap does.
    pub fn close_own(_stream: Stream) {}

    pub fn forward(_signal: Option<()>, _child: &Child) {}

    pub fn repeat_fatal_one(_status: std::process::ExitStatus) {}
}
