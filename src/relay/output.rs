//! Takes a server's output as text, in bounded memory and at a bounded rate.

use futures::{Stream, StreamExt};
use std::time::{Duration, Instant};

use super::MAX_MESSAGE_BYTES;

/// After this long, the whole words at the start of a line are handed on without its end.
const UNFINISHED_LINE: Duration = Duration::from_millis(150);
const PERIOD: Duration = Duration::from_secs(5);

/// Decodes UTF-8 that may be cut anywhere. A byte-order mark stays, since it breaks real clients.
pub struct Decoder(encoding_rs::Decoder);

impl Default for Decoder {
    fn default() -> Self {
        Self(encoding_rs::UTF_8.new_decoder_without_bom_handling())
    }
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8], text: &mut String) {
        text.reserve(self.0.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        _ = self.0.decode_to_string(bytes, text, false);
    }
}

/// Cuts output at the ends of lines or words, so that no secret is cut in two before it is masked.
pub struct Pieces<Chunks> {
    chunks: futures::stream::Fuse<Chunks>,
    decoder: Decoder,
    held: String,
}

impl<Chunk: AsRef<[u8]>, Error: ToString, Chunks: Stream<Item = Result<Chunk, Error>> + Unpin> Pieces<Chunks> {
    pub fn new(chunks: Chunks) -> Self {
        Self { chunks: chunks.fuse(), decoder: Decoder::default(), held: String::new() }
    }

    fn take_up_to(&mut self, last: usize) -> String {
        let rest = self.held.split_off(last + 1);
        std::mem::replace(&mut self.held, rest)
    }

    pub async fn next(&mut self) -> Result<Option<String>, String> {
        loop {
            let chunk = match tokio::time::timeout(UNFINISHED_LINE, self.chunks.next()).await {
                Ok(Some(chunk)) => chunk,
                Ok(None) => return Ok(Some(std::mem::take(&mut self.held)).filter(|rest| !rest.is_empty())),
                Err(_) => match self.held.rfind(['"', '}', ' ']) {
                    Some(end) => return Ok(Some(self.take_up_to(end))),
                    None => continue,
                },
            };
            let chunk = chunk.map_err(|error| format!("The connection broke: {}.", error.to_string()))?;
            let old = self.held.len();
            self.decoder.push(chunk.as_ref(), &mut self.held);
            if let Some(end) = self.held[old..].rfind('\n') {
                return Ok(Some(self.take_up_to(old + end)));
            } else if self.held.len() > MAX_MESSAGE_BYTES {
                self.held = String::new();
                return Err(too_long());
            }
        }
    }
}

pub fn too_long() -> String {
    "The server wrote a message of over 32 MiB, the most that is read, so it is cut off.".into()
}

/// How much may come within [`PERIOD`].
pub struct Allowance {
    max_lines: usize,
    max_bytes: usize,
    since: Instant,
    lines: usize,
    bytes: usize,
    /// Of the line that has had no newline yet.
    unfinished_bytes: usize,
}

impl Allowance {
    pub fn for_messages() -> Self {
        Self::new(20_000, 2 * MAX_MESSAGE_BYTES)
    }

    pub fn for_logs() -> Self {
        Self::new(5000, 1024 * 1024)
    }

    fn new(max_lines: usize, max_bytes: usize) -> Self {
        Self { max_lines, max_bytes, since: Instant::now(), lines: 0, bytes: 0, unfinished_bytes: 0 }
    }

    pub fn spend(&mut self, text: &str) -> Result<(), String> {
        if self.since.elapsed() > PERIOD {
            (self.since, self.lines, self.bytes) = (Instant::now(), 0, 0);
        }
        self.lines += memchr::memchr_iter(b'\n', text.as_bytes()).count();
        self.bytes += text.len();
        self.unfinished_bytes = if text.ends_with('\n') { 0 } else { self.unfinished_bytes + text.len() };
        if self.unfinished_bytes > MAX_MESSAGE_BYTES {
            Err(too_long())
        } else if self.lines > self.max_lines || self.bytes > self.max_bytes {
            let (lines, mebibytes) = (self.max_lines, self.max_bytes >> 20);
            Err(format!(
                "The server floods its output, with over {lines} lines or {mebibytes} MiB in 5 s, so it is cut off."
            ))
        } else {
            Ok(())
        }
    }
}
