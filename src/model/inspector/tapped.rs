//! Rebuilds exchanges from the log of a `tap`, for the wire.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use crate::client::{Ending, Exchange, Frame, Outgoing, owner_of};
use crate::model::Bench;
use crate::protocol::Kind;
use crate::transport::transcript::{Entry, Line};

const MAX_KEPT: usize = 500;
const MAX_KEPT_BYTES: usize = 32 * 1024 * 1024;

struct Kept {
    run: u32,
    /// The log's number for it, on HTTP.
    number: Option<u32>,
    exchange: Rc<Exchange>,
}

/// It outlasts its page, since the log is sent only once.
#[derive(Default)]
pub struct TappedTraffic {
    kept: RefCell<VecDeque<Kept>>,
    /// The row that was selected for being the newest.
    followed: Cell<Option<u32>>,
}

impl TappedTraffic {
    pub fn show(&self, bench: &Bench) {
        self.kept.borrow().iter().for_each(|kept| bench.wire.record(&kept.exchange, ""));
    }

    pub fn take(&self, lines: &[String], bench: &Bench) {
        // Someone who is reading an earlier row is left there.
        let selected = bench.wire.selected.get();
        let follows = selected.is_none() || selected == self.followed.get() || selected == bench.wire.numbers("").pop();
        for Line { run, entry } in lines.iter().filter_map(|line| Line::read(line)) {
            let remark = match &entry {
                Entry::Stderr(text) => Some(text.clone()),
                Entry::Start(text) => Some(format!("(The tap starts: {text})")),
                Entry::Exit(text) => Some(format!("({text})")),
                Entry::Gap => Some("(The log leaves out some traffic here.)".into()),
                _ => None,
            };
            let changed = self.file(run, entry);
            if bench.is_inspecting() {
                remark.iter().for_each(|text| bench.print(text));
                changed.iter().for_each(|exchange| bench.wire.record(exchange, ""));
            }
        }
        let mut kept = self.kept.borrow_mut();
        let mut bytes: usize = kept.iter().map(|it| it.exchange.weight()).sum();
        while kept.len() > MAX_KEPT || bytes > MAX_KEPT_BYTES {
            bytes -= kept.pop_front().map_or(bytes, |oldest| oldest.exchange.weight());
        }
        let newest = kept.iter().rfind(|it| !it.exchange.method().is_empty()).map(|it| it.exchange.clone());
        if let Some(newest) = newest.filter(|_| follows && bench.is_inspecting()) {
            bench.animate(&newest);
            self.followed.set(bench.wire.selected.get());
        }
    }

    /// Returns the exchanges that have changed.
    fn file(&self, run: u32, entry: Entry) -> Vec<Rc<Exchange>> {
        let exchange = match entry {
            Entry::Stdin(text) => {
                let body = Frame::new(text);
                let awaits_reply = body.kind() == Some(Kind::Request);
                let exchange = self.open(run, None, Some(Outgoing { http: None, body }));
                if !awaits_reply {
                    exchange.end(Ending::Finished);
                }
                Some(exchange)
            }
            Entry::Stdout(text) | Entry::Unfinished(text) => {
                let frame = Frame::new(text);
                let exchange = owner_of(&frame, &self.open_in(run)).unwrap_or_else(|| self.open(run, None, None));
                if exchange.sent.is_none() || frame.kind().is_some_and(Kind::is_reply) {
                    exchange.end(Ending::Finished);
                }
                exchange.receive(frame);
                Some(exchange)
            }
            Entry::Request(number, request) => Some(self.open(run, Some(number), Some(Outgoing::of_request(request)))),
            Entry::Response(number, head) => self.numbered(run, number).inspect(|it| it.set_head(head)),
            Entry::Body(number, text) => self.numbered(run, number).inspect(|it| it.receive(Frame::new(text))),
            Entry::End(number) => self.numbered(run, number).inspect(|it| it.end(Ending::Finished)),
            Entry::Exit(_) => return self.open_in(run).into_iter().inspect(|it| it.end(Ending::Finished)).collect(),
            Entry::Start(_) | Entry::Stderr(_) | Entry::Gap => None,
        };
        exchange.into_iter().collect()
    }

    fn open(&self, run: u32, number: Option<u32>, sent: Option<Outgoing>) -> Rc<Exchange> {
        let exchange = Rc::new(Exchange::new(sent));
        self.kept.borrow_mut().push_back(Kept { run, number, exchange: exchange.clone() });
        exchange
    }

    /// On stdio.
    fn open_in(&self, run: u32) -> Vec<Rc<Exchange>> {
        let is_open = |kept: &&Kept| kept.run == run && kept.number.is_none() && kept.exchange.ending().is_none();
        self.kept.borrow().iter().filter(is_open).map(|kept| kept.exchange.clone()).collect()
    }

    fn numbered(&self, run: u32, number: u32) -> Option<Rc<Exchange>> {
        Some(self.kept.borrow().iter().rfind(|kept| kept.run == run && kept.number == Some(number))?.exchange.clone())
    }
}
