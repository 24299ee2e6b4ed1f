//! Carries HTTP responses to the `fetch` calls that a program has made.

use futures::StreamExt;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Sandbox;
use super::protocol::{FeedFetch, FetchProgress};
use crate::platform::BackgroundTask;
use crate::transport::http::Response;

/// Dropping this hangs up on every response that is still open.
#[derive(Default)]
pub struct OpenFetches(Rc<RefCell<HashMap<u32, BackgroundTask>>>);

impl OpenFetches {
    /// Answers the fetch with this number.
    pub fn respond(&self, sandbox: &Sandbox, number: u32, mut response: Response) {
        let sandbox = sandbox.clone();
        let open = Rc::downgrade(&self.0);
        let relaying = BackgroundTask::start(async move {
            while let Some(part) = response.next().await {
                sandbox.post(&FeedFetch { number, progress: FetchProgress::Part(part) });
            }
            sandbox.post(&FeedFetch { number, progress: FetchProgress::Ended });
            let _finished = open.upgrade().and_then(|open| open.borrow_mut().remove(&number));
        });
        self.0.borrow_mut().insert(number, relaying);
    }

    pub fn hang_up(&self, number: u32) {
        let _ended = self.0.borrow_mut().remove(&number);
    }
}
