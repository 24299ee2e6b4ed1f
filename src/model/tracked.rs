//! A value that views can follow.

use std::cell::{Ref, RefCell};

use crate::platform::Tracker;

/// In the page, a view that reads it is drawn again when it changes. Elsewhere it is just a cell.
#[derive(Default)]
pub struct Tracked<T> {
    value: RefCell<T>,
    tracker: Tracker,
}

impl<T> Tracked<T> {
    pub fn new(value: T) -> Self {
        Self { value: RefCell::new(value), tracker: Tracker::default() }
    }

    pub fn read(&self) -> Ref<'_, T> {
        self.track();
        self.peek()
    }

    /// Reads it without following it.
    pub fn peek(&self) -> Ref<'_, T> {
        self.value.borrow()
    }

    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.read().clone()
    }

    /// The old value is dropped last, because dropping it may read this one.
    pub fn set(&self, value: T) {
        let _old = self.value.replace(value);
        self.notify();
    }

    pub fn update<Output>(&self, change: impl FnOnce(&mut T) -> Output) -> Output {
        let output = change(&mut self.value.borrow_mut());
        self.notify();
        output
    }

    pub fn track(&self) {
        self.tracker.track();
    }

    pub fn notify(&self) {
        self.tracker.notify();
    }
}
