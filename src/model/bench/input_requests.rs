//! The learner plays the user, and the model, when a server asks for input.

use futures::FutureExt;
use futures::channel::oneshot;
use serde_json::Value;
use std::rc::Rc;

use super::history::EntryId;
use super::{Bench, Sheet};
use crate::client::Answerer;

pub struct InputRequest {
    /// Two requests may be alike, so each is known by its address.
    pub message: Rc<Value>,
    pub(super) asker: Option<EntryId>,
    answer: oneshot::Sender<Value>,
}

impl Bench {
    /// For the step that is running.
    pub(super) fn answerer(&'static self) -> Answerer {
        let asker = self.history.borrow().running;
        Answerer(Rc::new(move |message| {
            let (answer, answered) = oneshot::channel();
            self.input_requests.update(|all| all.push(InputRequest { message: Rc::new(message), asker, answer }));
            self.sheet.set(Sheet::Result);
            answered.map(Result::ok).boxed_local()
        }))
    }

    /// Answers the oldest request.
    pub fn answer(&self, answer: Value) {
        let Some(request) = self.input_requests.update(|all| (!all.is_empty()).then(|| all.remove(0))) else { return };
        // Kept with the step, so that a comparison or an export can answer the same.
        self.history.borrow_mut().note_answer(request.asker, &answer);
        request.answer.send(answer).ok();
    }
}
