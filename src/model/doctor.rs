//! The log that the doctor's page has been given, and its diagnosis.

use std::cell::RefCell;
use std::rc::Rc;

use super::wire::Row;
use super::{Tracked, Wire};
use crate::doctor::mask::Secrets;
use crate::doctor::{Examination, Report, masked_log};
use crate::platform::{self, BackgroundTask};

/// How long the page may go without a chance to paint.
const SLICE_MS: f64 = 25.0;
const MAX_ROWS: usize = 500_000;
const ROWS_IN_A_SLICE: usize = 1000;

#[derive(Clone, Default)]
pub enum State {
    #[default]
    Empty,
    /// With the part that is done, from 0 to 1.
    Reading(f64),
    Refused(String),
    Done(Rc<Report>),
}

pub struct Doctor {
    pub state: Tracked<State>,
    /// The box shows masks, and the doctor judges what they stand for.
    pub text: Tracked<String>,
    pub wire: Wire,
    masks: RefCell<Secrets>,
    /// The log that was given last, as it was given.
    original: RefCell<Vec<u8>>,
    examining: RefCell<Option<BackgroundTask>>,
}

impl Doctor {
    pub fn new() -> &'static Self {
        Box::leak(Box::new(Self {
            state: Tracked::default(),
            text: Tracked::default(),
            wire: Wire::new(MAX_ROWS, usize::MAX),
            masks: RefCell::default(),
            original: RefCell::default(),
            examining: RefCell::default(),
        }))
    }

    /// Takes what is in the box now.
    pub fn edit(&'static self, typed: &str) {
        if typed.is_empty() {
            return self.clear();
        }
        let original = self.masks.borrow().unmask(typed);
        self.text.set(self.masks.borrow_mut().mask(&original));
        self.examine_text();
    }

    pub fn examine_text(&'static self) {
        let original = self.masks.borrow().unmask(&self.text.peek());
        self.examine(async move { Ok(original.into_bytes()) });
    }

    pub fn clear(&self) {
        self.examining.take();
        self.original.take();
        self.masks.take();
        self.wire.clear();
        self.text.set(String::new());
        self.state.set(State::Empty);
    }

    pub fn masked_log(&self) -> Result<Vec<u8>, String> {
        masked_log(&self.original.borrow(), self.masks.borrow().clone())
    }

    pub fn examine(&'static self, bytes: impl Future<Output = Result<Vec<u8>, String>> + 'static) {
        self.state.set(State::Reading(0.0));
        self.wire.clear();
        self.original.take();
        let examining = async move {
            self.original.replace(bytes.await?);
            let examination = Examination::new(&self.original.borrow())?.knowing(self.masks.borrow().clone());
            self.work(examination).await
        };
        self.examining.replace(Some(BackgroundTask::start(async move {
            self.state.set(examining.await.map_or_else(State::Refused, |report| State::Done(Rc::new(report))));
        })));
    }

    async fn work(&self, mut examination: Examination) -> Result<Report, String> {
        let mut since = platform::now();
        let mut let_page_paint = async |done: f64| {
            if platform::now() - since > SLICE_MS {
                self.state.set(State::Reading(done));
                platform::sleep(0).await;
                since = platform::now();
            }
        };
        while let Some(done) = examination.step() {
            let_page_paint(0.9 * done).await;
        }
        let mut report = examination.finish()?;
        let mut rows =
            report.take_wire().map(|(line, exchange)| Row::new(Rc::new(exchange), format!("line {line}"))).peekable();
        while rows.peek().is_some() {
            self.wire.extend(rows.by_ref().take(ROWS_IN_A_SLICE).collect());
            let_page_paint(0.95).await;
        }
        drop(rows);
        self.wire.select(report.faults.first().map_or(1, |fault| Self::row_at(&report, fault.line)));
        Ok(report)
    }

    /// The number of the row that holds a line's message.
    pub fn row_at(report: &Report, line: usize) -> u32 {
        report.exchange_at(line) as u32 + 1
    }
}
