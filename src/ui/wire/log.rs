//! The rows of a wire view, within a stated amount of memory.

use leptos::prelude::*;
use std::collections::VecDeque;
use std::rc::Rc;

use super::diff;
use crate::client::{Exchange, Tone};

/// Who answered, and why the row is there.
#[derive(Clone, Default)]
pub struct Row {
    pub number: u32,
    pub exchange: Rc<Exchange>,
    /// Where it comes from, if not from the bench: "quiz", or a log's line.
    pub tag: String,
    /// The same request before the last edit.
    pub baseline: Option<Rc<Exchange>>,
    pub is_replay: bool,
    pub label: String,
    pub verdict: Option<(Tone, String)>,
    /// What differs from the baseline, in words.
    pub changes: Vec<String>,
    searched: String,
    weight: usize,
}

impl Row {
    pub fn new(exchange: Rc<Exchange>, tag: String) -> Self {
        Self { exchange, tag, ..Self::default() }
    }

    fn refresh(&mut self) {
        let label = self.exchange.label();
        let verdict = self.exchange.summary();
        self.searched = format!("{label} {} {}", verdict.1, self.tag).to_ascii_lowercase();
        (self.label, self.verdict, self.weight) = (label, Some(verdict), self.exchange.weight());
        let baseline = if self.exchange.ending().is_some() { self.baseline.as_ref() } else { None };
        self.changes =
            baseline.map(|baseline| diff::between(&baseline.reply(), &self.exchange.reply())).unwrap_or_default();
    }
}

#[derive(Clone, Copy)]
pub struct Log {
    /// Earlier rows, newest first, that the running replay has not yet been compared with.
    unmatched: StoredValue<Vec<Row>, LocalStorage>,
    rows: RwSignal<VecDeque<Row>, LocalStorage>,
    pub selected: RwSignal<Option<u32>>,
    /// Notified when the view has been given more or less room, so that it scrolls to the selected row again.
    pub resized: RwSignal<bool>,
    /// The most rows and bytes that it keeps. The oldest make way.
    limits: (usize, usize),
}

impl Log {
    pub fn new(max_rows: usize, max_bytes: usize) -> Self {
        Self {
            unmatched: StoredValue::new_local(vec![]),
            rows: RwSignal::new_local(VecDeque::new()),
            selected: RwSignal::new(None),
            resized: RwSignal::default(),
            limits: (max_rows, max_bytes),
        }
    }

    pub fn clear(self) {
        self.end_replay();
        self.rows.set(VecDeque::new());
        self.selected.set(None);
    }

    /// Selecting a row again replays it.
    pub fn select(self, number: u32) {
        self.selected.set(Some(number));
    }

    pub fn select_exchange(self, exchange: &Rc<Exchange>) {
        if let Some(number) = self.number_of(exchange) {
            self.select(number);
        }
    }

    pub fn number_of(self, exchange: &Rc<Exchange>) -> Option<u32> {
        self.rows
            .with_untracked(|rows| rows.iter().rfind(|row| Rc::ptr_eq(&row.exchange, exchange)).map(|row| row.number))
    }

    pub fn row(self, number: u32) -> Option<Row> {
        self.rows.with(|rows| rows.binary_search_by_key(&number, |row| row.number).ok().map(|at| rows[at].clone()))
    }

    /// Makes the effect that calls this run again whenever the rows change.
    pub fn track(self) {
        self.rows.track();
    }

    pub fn current(self) -> Option<Row> {
        self.row(self.selected.get()?)
    }

    pub fn numbers(self, filter: &str) -> Vec<u32> {
        self.rows.with(|rows| rows.iter().filter(|row| row.searched.contains(filter)).map(|row| row.number).collect())
    }

    /// What the last edit changed in the other replayed rows.
    pub fn other_changes(self, number: u32) -> Vec<(String, Vec<String>)> {
        let is_replay = self.row(number).is_some_and(|row| row.is_replay);
        let others = |rows: &VecDeque<Row>| {
            let changed = rows.iter().filter(|row| is_replay && row.number != number && !row.changes.is_empty());
            changed.map(|row| (row.label.clone(), row.changes.clone())).collect()
        };
        self.rows.with(others)
    }

    /// Adds an exchange, or brings its row up to date.
    pub fn record(self, exchange: &Rc<Exchange>, tag: &str) {
        if !self.refresh(exchange) {
            self.extend(vec![Row::new(exchange.clone(), tag.into())]);
        }
    }

    pub fn refresh(self, exchange: &Rc<Exchange>) -> bool {
        self.rows.write().iter_mut().rfind(|row| Rc::ptr_eq(&row.exchange, exchange)).map(Row::refresh).is_some()
    }

    pub fn extend(self, added: Vec<Row>) {
        let mut rows = self.rows.write();
        for mut row in added {
            row.number = rows.back().map_or(1, |last| last.number + 1);
            row.refresh();
            rows.push_back(row);
        }
        let mut weight: usize = rows.iter().map(|row| row.weight).sum();
        while rows.len() > self.limits.0 || (weight > self.limits.1 && rows.len() > 1) {
            weight -= rows.pop_front().map_or(0, |row| row.weight);
        }
    }

    /// Puts these in place of the last replay, or of all rows. Each is compared with the latest earlier request like it.
    pub fn replace_replay(self, exchanges: &[Rc<Exchange>], keeps_others: bool) {
        let rows = self.rows.read_untracked().iter().rev().take(50).filter(|row| row.tag.is_empty()).cloned().collect();
        self.unmatched.set_value(rows);
        let mut replayed: Vec<Row> = exchanges.iter().rev().map(|exchange| self.replayed(exchange)).collect();
        replayed.reverse();
        self.rows.write().retain(|row| keeps_others && !row.is_replay);
        self.extend(replayed);
    }

    /// Adds a late exchange to the replay.
    pub fn continue_replay(self, exchange: &Rc<Exchange>) {
        if !self.refresh(exchange) {
            self.extend(vec![self.replayed(exchange)]);
        }
    }

    /// Lets go of the rows that the replay replaced.
    pub fn end_replay(self) {
        self.unmatched.set_value(vec![]);
    }

    fn replayed(self, exchange: &Rc<Exchange>) -> Row {
        let label = exchange.label();
        let mut earlier = self.unmatched.write_value();
        let baseline = earlier.iter().position(|row| row.label == label).map(|at| earlier.remove(at).exchange);
        Row { baseline, is_replay: true, ..Row::new(exchange.clone(), String::new()) }
    }
}
