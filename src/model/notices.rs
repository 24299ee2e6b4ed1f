//! What the page says outside its panels: one line for screen readers, a passing message, and a lasting warning.

use std::cell::RefCell;
use std::rc::Rc;

use super::Tracked;
use crate::platform::{self, BackgroundTask};

const READING_MS: u32 = 10_000;
/// For a message with a button, such as Undo.
const DECIDING_MS: u32 = 45_000;

/// A button on a message.
#[derive(Clone)]
pub struct Action {
    pub label: &'static str,
    perform: Rc<dyn Fn()>,
}

impl Action {
    pub fn new(label: &'static str, perform: impl Fn() + 'static) -> Self {
        Self { label, perform: Rc::new(perform) }
    }
}

#[derive(Clone)]
pub struct Message {
    pub text: String,
    pub action: Option<Action>,
}

#[derive(Default)]
pub struct Notices {
    pub announcement: Tracked<String>,
    pub message: Tracked<Option<Message>>,
    pub warning: Tracked<Option<String>>,
    expiry: RefCell<Option<BackgroundTask>>,
}

impl Notices {
    pub fn new() -> &'static Self {
        Box::leak(Box::default())
    }

    pub fn announce(&self, text: String) {
        self.announcement.set(text);
    }

    pub fn tell(&'static self, text: impl Into<String>) {
        self.show(text.into(), None);
        self.expire_later();
    }

    pub fn offer(&'static self, text: &str, action: Action) {
        self.show(text.into(), Some(action));
        self.expire_later();
    }

    /// For when the action is the only way on, so that the message must stay.
    pub fn insist(&self, text: &str, action: Action) {
        self.show(text.into(), Some(action));
    }

    fn show(&self, text: String, action: Option<Action>) {
        self.expiry.take();
        self.announce(text.clone());
        self.message.set(Some(Message { text, action }));
    }

    fn expire_later(&'static self) {
        let has_action = self.message.peek().as_ref().is_some_and(|message| message.action.is_some());
        self.expiry.replace(Some(BackgroundTask::start(async move {
            platform::sleep(if has_action { DECIDING_MS } else { READING_MS }).await;
            self.message.set(None);
        })));
    }

    /// Someone who has moved the focus into a message has as long as they need.
    pub fn hold(&self) {
        self.expiry.take();
    }

    pub fn dismiss(&self) {
        self.expiry.take();
        self.message.set(None);
    }

    /// Presses the message's button.
    pub fn accept(&self) {
        let action = self.message.peek().as_ref().and_then(|message| message.action.clone());
        self.dismiss();
        if let Some(action) = action {
            (action.perform)();
        }
    }

    pub fn warn(&self, text: &str) {
        if self.warning.peek().as_deref() != Some(text) {
            self.warning.set(Some(text.into()));
        }
    }
}
