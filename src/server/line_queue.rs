//! Standard input: gives the pipeline one line at a time, in order.

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use std::rc::Rc;

use super::subscriptions::Subscriptions;
use super::transport::stdio::{self, Line, StdioProcess};
use super::{Factory, pipeline};
use crate::platform::BackgroundTask;
use crate::sandbox::protocol::ServingPlan;
use crate::trace::Trace;

pub struct LineQueue {
    pub subscriptions: Rc<Subscriptions>,
    lines: mpsc::UnboundedSender<Line>,
    _reading: BackgroundTask,
}

impl LineQueue {
    pub fn new(factory: Factory, plan: ServingPlan) -> Self {
        let (lines, mut unread) = mpsc::unbounded();
        let mut process = StdioProcess::new(factory, plan);
        let subscriptions = process.subscriptions.clone();
        let reading = BackgroundTask::start(async move {
            while let Some(line) = unread.next().await {
                if pipeline::stdio_line(&mut process, line).await.is_break() {
                    break;
                }
            }
            while let Some(line) = unread.next().await {
                stdio::refuse_after_close(&line);
            }
        });
        Self { subscriptions, lines, _reading: reading }
    }

    /// Queues a line at once. The future ends when any reply has been written, so silence can be told from slowness.
    pub fn write(&self, text: String, trace: Trace) -> impl Future<Output = ()> + use<> {
        let (unfinished, finished) = oneshot::channel();
        self.lines.unbounded_send(Line { text, trace, unfinished: Rc::new(unfinished) }).ok();
        async move { finished.await.unwrap_or_default() }
    }
}
