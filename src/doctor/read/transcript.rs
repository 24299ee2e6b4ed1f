//! The log that `tap` writes. It says for certain which stream each line was on.

use super::{Event, Side, Sink, is_message, size};
use crate::client::Frame;
use crate::protocol::json::Loosely;
use crate::transport::transcript::{Entry, Line};

pub fn read(Line { run, entry }: Line, line: usize, sink: Sink) {
    let source = run.to_string();
    match entry {
        Entry::Stdin(text) | Entry::Stdout(text) | Entry::Body(_, text)
            if size::length_if_too_large(&text).is_some() =>
        {
            sink(Event::Note(size::TOO_MANY_VALUES));
            sink(Event::Gap { source });
        }
        Entry::Stdin(text) | Entry::Stdout(text) if text.trim().is_empty() => {}
        Entry::Stdin(text) => {
            sink(Event::Body { line, frame: Frame::new(text), from: Some(Side::Client), source, is_response: false });
        }
        Entry::Stdout(text) => {
            let frame = Frame::new(text);
            sink(match frame.json.one_or_many().iter().any(is_message) {
                true => Event::Body { line, frame, from: Some(Side::Server), source, is_response: false },
                false => Event::Stray { line, text: frame.text, is_certain: true },
            });
        }
        Entry::Unfinished(text) => sink(Event::Unfinished { line, text }),
        Entry::Stderr(text) | Entry::Exit(text) => sink(Event::Text { line, text: &text }),
        Entry::Start(_) => {}
        Entry::Gap => sink(Event::Gap { source }),
        Entry::Request(number, mut head) => {
            let body = Some(Frame::new(std::mem::take(&mut head.body)));
            sink(Event::TurnToExchange((run, number)));
            sink(Event::Request { line, head, body, is_browser: false });
        }
        Entry::Response(number, head) => {
            sink(Event::TurnToExchange((run, number)));
            sink(Event::Response { line, head });
        }
        Entry::Body(number, text) => {
            sink(Event::TurnToExchange((run, number)));
            sink(Event::Body { line, frame: Frame::new(text), from: Some(Side::Server), source, is_response: true });
        }
        Entry::End(number) => {
            sink(Event::TurnToExchange((run, number)));
            sink(Event::ExchangeEnds);
        }
    }
}
