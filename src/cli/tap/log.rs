//! Writes the tap's log on a thread of its own, so that traffic never waits for the disk.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use crate::relay::{Destination, Traffic, Transcriber};
use crate::transport::transcript::Entry;

/// At this size the log becomes `FILE.1`, in place of an earlier one.
const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;
/// Traffic beyond this much that is yet to be written becomes a gap in the log.
const MAX_QUEUED_BYTES: usize = 12 * 1024 * 1024;
const BYTES_OF_AN_ITEM: usize = 200;
/// Waking the writer for each message would slow the message.
const PAUSE: Duration = Duration::from_millis(20);
const BATCH_BYTES: usize = 64 * 1024;
const CLOSING_PATIENCE: Duration = Duration::from_secs(2);

enum Job {
    Write(Traffic, SystemTime),
    Flush(mpsc::Sender<()>),
}

#[derive(Clone)]
pub struct Log {
    jobs: mpsc::Sender<Job>,
    queued_bytes: Arc<AtomicUsize>,
    is_in_gap: Arc<AtomicBool>,
}

fn weight(traffic: &Traffic) -> usize {
    BYTES_OF_AN_ITEM
        + match traffic {
            Traffic::Bytes(_, bytes) | Traffic::Chunk(_, bytes) => bytes.len(),
            Traffic::Entry(Entry::Request(_, request)) => request.body.len(),
            Traffic::Entry(_) => 0,
        }
}

impl Log {
    pub fn open(path: PathBuf, destination: &Destination) -> Self {
        let (jobs, queue) = mpsc::channel();
        let log = Self { jobs, queued_bytes: Arc::default(), is_in_gap: Arc::default() };
        log.write(Traffic::Entry(Entry::Start(destination.to_string())));
        let (destination, queued_bytes) = (destination.clone(), log.queued_bytes.clone());
        std::thread::spawn(move || {
            let transcriber = Transcriber::new(std::process::id(), Some(destination.secrets()));
            if let Err(error) = write_all(&path, transcriber, &queue, &queued_bytes) {
                writeln!(
                    io::stderr(),
                    "mcp-workbook tap: cannot write {}: {error}. Traffic still passes.",
                    path.display()
                )
                .ok();
            }
        });
        log
    }

    pub fn write(&self, traffic: Traffic) {
        let needed = self.queued_bytes.load(Relaxed) + weight(&traffic);
        // A gap lasts until the writer has caught up, so that there are a few long ones and not many short ones.
        let room = if self.is_in_gap.load(Relaxed) { MAX_QUEUED_BYTES / 2 } else { MAX_QUEUED_BYTES };
        let was_in_gap = self.is_in_gap.swap(needed > room, Relaxed);
        if needed <= room {
            self.enqueue(traffic);
        } else if !was_in_gap {
            self.enqueue(Traffic::Entry(Entry::Gap));
        }
    }

    fn enqueue(&self, traffic: Traffic) {
        self.queued_bytes.fetch_add(weight(&traffic), Relaxed);
        self.jobs.send(Job::Write(traffic, SystemTime::now())).ok();
    }

    /// Writes why it ends, and waits a little for the disk.
    pub fn close(&self, reason: String) {
        self.enqueue(Traffic::Entry(Entry::Exit(reason)));
        let (done, flushed) = mpsc::channel();
        self.jobs.send(Job::Flush(done)).ok();
        flushed.recv_timeout(CLOSING_PATIENCE).ok();
    }
}

fn write_all(
    path: &Path,
    mut transcriber: Transcriber,
    queue: &mpsc::Receiver<Job>,
    queued_bytes: &AtomicUsize,
) -> io::Result<()> {
    let mut file = open_for_owner(path)?;
    let mut batch = String::new();
    while let Ok(first) = queue.recv() {
        for job in [first].into_iter().chain(queue.try_iter()) {
            match job {
                Job::Write(traffic, time) => {
                    queued_bytes.fetch_sub(weight(&traffic), Relaxed);
                    batch.extend(transcriber.take(traffic, time).iter().flat_map(|line| [line, "\n"]));
                }
                Job::Flush(_done) => append(&mut file, path, &mut batch)?,
            }
            if batch.len() > BATCH_BYTES {
                append(&mut file, path, &mut batch)?;
            }
        }
        append(&mut file, path, &mut batch)?;
        std::thread::sleep(PAUSE);
    }
    Ok(())
}

/// Whole lines go in one write, so that several taps can share a log.
fn append(file: &mut File, path: &Path, batch: &mut String) -> io::Result<()> {
    let is_full = |data: fs::Metadata| data.is_file() && data.len() + batch.len() as u64 > MAX_FILE_BYTES;
    if is_full(file.metadata()?) {
        // Another tap may have moved it already.
        if fs::metadata(path).is_ok_and(is_full) {
            fs::rename(path, path.with_added_extension("1"))?;
        }
        *file = open_for_owner(path)?;
    } else if !path.exists() {
        *file = open_for_owner(path)?;
    }
    file.write_all(std::mem::take(batch).as_bytes())
}

/// On Windows a file takes the permissions of its folder.
fn open_for_owner(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).append(true).open(path)?;
    #[cfg(unix)]
    if file.metadata()?.is_file() {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(file)
}
