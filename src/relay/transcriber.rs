//! Turns the bytes that pass into the lines of a transcript.

use std::collections::BTreeMap;
use std::time::SystemTime;

use super::output::Decoder;
use crate::doctor::mask::Secrets;
use crate::protocol::headers::EVENT_STREAM;
use crate::protocol::json::clip;
use crate::transport::http::{Head, Request};
use crate::transport::lines::Lines;
use crate::transport::sse;
use crate::transport::transcript::{Entry, Line};

/// A longer message is written down as a gap.
const MAX_RECORDED_BYTES: usize = 8 * 1024 * 1024;

#[derive(Clone, Copy)]
pub enum Stream {
    Stdin,
    Stdout,
    Stderr,
}

pub enum Traffic {
    Bytes(Stream, Vec<u8>),
    /// Of the body of this response.
    Chunk(u32, Vec<u8>),
    Entry(Entry),
}

#[derive(Default)]
struct StreamReader {
    decoder: Decoder,
    lines: Lines,
    /// The start of the present line has been lost.
    is_skipping: bool,
}

#[derive(Default)]
struct BodyReader {
    decoder: Decoder,
    events: Option<sse::Reader>,
    /// All of a body, or what an event stream has had since its last event.
    text: String,
}

pub struct Transcriber {
    run: u32,
    streams: [StreamReader; 3],
    bodies: BTreeMap<u32, BodyReader>,
    /// Those known at the start, and those seen since. `None` where the traffic needs no masking.
    secrets: Option<(Secrets, Secrets)>,
}

impl Transcriber {
    pub fn new(run: u32, secrets: Option<Secrets>) -> Self {
        let secrets = secrets.map(|known| (known.clone(), known));
        Self { run, streams: Default::default(), bodies: BTreeMap::new(), secrets }
    }

    pub fn take(&mut self, traffic: Traffic, time: SystemTime) -> Vec<String> {
        let entries = match traffic {
            Traffic::Bytes(stream, bytes) => self.read_stream(stream, &bytes),
            Traffic::Chunk(number, bytes) => self.read_chunk(number, &bytes),
            Traffic::Entry(entry) => self.follow(entry),
        };
        let time = humantime::format_rfc3339_millis(time).to_string();
        entries.into_iter().map(|entry| Line { run: self.run, entry: self.masked(entry) }.write(&time)).collect()
    }

    fn read_stream(&mut self, stream: Stream, bytes: &[u8]) -> Vec<Entry> {
        let reader = &mut self.streams[stream as usize];
        let mut text = String::new();
        reader.decoder.push(bytes, &mut text);
        let entry = match stream {
            Stream::Stdin => Entry::Stdin,
            Stream::Stdout => Entry::Stdout,
            Stream::Stderr => Entry::Stderr,
        };
        let lines = reader.lines.push(&text).into_iter();
        let mut entries: Vec<Entry> = lines.filter(|_| !std::mem::take(&mut reader.is_skipping)).map(entry).collect();
        if reader.lines.unfinished().len() > MAX_RECORDED_BYTES {
            *reader = StreamReader { is_skipping: true, ..StreamReader::default() };
            entries.push(Entry::Gap);
        }
        entries
    }

    fn read_chunk(&mut self, number: u32, bytes: &[u8]) -> Vec<Entry> {
        let Some(body) = self.bodies.get_mut(&number) else { return vec![] };
        let old = body.text.len();
        body.decoder.push(bytes, &mut body.text);
        let events = body.events.as_mut().map(|events| events.push(&body.text[old..])).unwrap_or_default();
        if !events.is_empty() {
            body.text.clear();
        } else if body.text.len() > MAX_RECORDED_BYTES {
            self.bodies.remove(&number);
            return vec![Entry::Gap];
        }
        events.into_iter().map(|data| Entry::Body(number, data)).collect()
    }

    /// The entry, after whatever it brings to an end.
    fn follow(&mut self, entry: Entry) -> Vec<Entry> {
        let mut entries = vec![];
        match &entry {
            Entry::Response(number, head) => {
                let events = head.headers.is_type(EVENT_STREAM).then(sse::Reader::default);
                self.bodies.insert(*number, BodyReader { events, ..BodyReader::default() });
            }
            Entry::End(number) => {
                let body = self.bodies.remove(number).filter(|body| body.events.is_none() && !body.text.is_empty());
                entries.extend(body.map(|body| Entry::Body(*number, body.text)));
            }
            Entry::Exit(_) => {
                let [_, stdout, stderr] = std::mem::take(&mut self.streams);
                let rest =
                    |reader: StreamReader| Some(clip(reader.lines.unfinished(), 2000)).filter(|it| !it.is_empty());
                entries.extend(rest(stderr).map(Entry::Stderr));
                entries.extend(rest(stdout).map(Entry::Unfinished));
            }
            Entry::Gap => {
                self.streams.fill_with(|| StreamReader { is_skipping: true, ..StreamReader::default() });
                // An event stream goes on with its next event. Any other body has lost a part.
                self.bodies.retain(|_, body| body.events.is_some());
                self.bodies.values_mut().for_each(|body| body.events = Some(sse::Reader::default()));
            }
            _ => {}
        }
        entries.push(entry);
        entries
    }

    fn masked(&mut self, mut entry: Entry) -> Entry {
        let Some((known, secrets)) = &mut self.secrets else { return entry };
        secrets.forget_if_crowded(known);
        match &mut entry {
            Entry::Start(text)
            | Entry::Stdin(text)
            | Entry::Stdout(text)
            | Entry::Stderr(text)
            | Entry::Unfinished(text)
            | Entry::Exit(text)
            | Entry::Body(_, text) => *text = secrets.mask(text),
            Entry::Request(_, Request { path, headers, body, .. }) => {
                (*path, *headers, *body) = (secrets.mask(path), secrets.mask_headers(headers), secrets.mask(body));
            }
            Entry::Response(_, Head { headers, .. }) => *headers = secrets.mask_headers(headers),
            Entry::Gap | Entry::End(_) => {}
        }
        entry
    }
}
