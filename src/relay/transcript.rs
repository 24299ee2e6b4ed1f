//! The latest lines of a run's transcript, in bounded memory.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use tokio::sync::Notify;

const MAX_BYTES: usize = 16 * 1024 * 1024;

#[derive(Default)]
pub struct Transcript {
    lines: RefCell<VecDeque<String>>,
    bytes: Cell<usize>,
    change: Notify,
}

impl Transcript {
    pub fn extend(&self, added: Vec<String>) {
        let mut lines = self.lines.borrow_mut();
        self.bytes.update(|bytes| bytes + added.iter().map(String::len).sum::<usize>());
        lines.extend(added);
        while let Some(oldest) = lines.pop_front_if(|_| self.bytes.get() > MAX_BYTES) {
            self.bytes.update(|bytes| bytes - oldest.len());
        }
        self.change.notify_one();
    }

    pub fn take(&self) -> Vec<String> {
        self.bytes.set(0);
        self.lines.take().into()
    }

    pub fn text(&self) -> String {
        self.lines.borrow().iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// Ends at once if it has changed since the last call.
    pub async fn changed(&self) {
        self.change.notified().await;
    }
}
