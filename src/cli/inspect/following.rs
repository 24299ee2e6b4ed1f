//! Reads the log of a `tap` as it grows.

use anyhow::{Context, ensure};
use futures::Stream;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::cli::HOW_TO_NAME_A_SERVER;
use crate::platform;
use crate::relay::Transcript;
use crate::target::outside::protocol::Report;
use crate::transport::transcript::Line;

const POLL_MS: u32 = 100;
/// Of more than this at once, only the end is read.
const MAX_BYTES_AT_ONCE: u64 = 9 * 1024 * 1024;
const MAX_LINES_SHOWN_AT_ONCE: usize = 1000;

pub fn check_is_log(path: &Path) -> anyhow::Result<()> {
    let mut start = vec![];
    File::open(path)
        .and_then(|file| file.take(100).read_to_end(&mut start))
        .with_context(|| format!("cannot read {} as a log. {HOW_TO_NAME_A_SERVER}", path.display()))?;
    ensure!(
        start.is_empty() || Line::is_begun_by(&String::from_utf8_lossy(&start)),
        "{} is not a log of `tap`. To start a server, put its command after `--`. For another log, use `doctor`",
        path.display()
    );
    Ok(())
}

pub fn follow(path: PathBuf, transcript: Rc<Transcript>) -> impl Stream<Item = Report> {
    futures::stream::unfold((path, transcript, 0), async |(path, transcript, mut offset)| {
        loop {
            // The tap moves a full log aside, and its end is then read there.
            let mut lines = vec![];
            if std::fs::metadata(&path).is_ok_and(|data| data.len() < offset) {
                lines = new_lines(&path.with_added_extension("1"), &mut offset).unwrap_or_default();
                offset = 0;
            }
            lines.extend(new_lines(&path, &mut offset).unwrap_or_default());
            if !lines.is_empty() {
                transcript.extend(lines.clone());
                lines.drain(..lines.len().saturating_sub(MAX_LINES_SHOWN_AT_ONCE));
                return Some((Report::Logged(lines), (path, transcript, offset)));
            }
            platform::sleep(POLL_MS).await;
        }
    })
}

fn new_lines(path: &Path, offset: &mut u64) -> io::Result<Vec<String>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let start = (*offset).clamp(length.saturating_sub(MAX_BYTES_AT_ONCE), length);
    let mut bytes = vec![];
    file.seek(SeekFrom::Start(start))?;
    file.take(length - start).read_to_end(&mut bytes)?;
    bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1));
    *offset = start + bytes.len() as u64;
    Ok(String::from_utf8_lossy(&bytes).lines().filter(|line| Line::is_begun_by(line)).map(str::to_owned).collect())
}
