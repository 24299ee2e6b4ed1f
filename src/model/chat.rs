//! The host pane: the learner's questions, the model that answers them, and what the host is waiting for.

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{AbortHandle, abortable};
use serde_json::Value;
use std::cell::RefCell;
use std::rc::Rc;

use super::bench::{Asking, Event, Sheet};
use super::{Bench, Tracked};
use crate::client::{Ending, Ends, Exchange, Frame, Outgoing};
use crate::course::Step;
use crate::host::remote::Remote;
use crate::host::{self, Call, Connections, Turn, completions, stand_in};
use crate::protocol::Headers;
use crate::transport::http::Head;

const MAX_TURNS: usize = 50;
pub const MAX_QUESTION_CHARACTERS: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ModelKind {
    #[default]
    StandIn,
    Learner,
    Remote,
}

/// One question in the chat.
#[derive(Clone)]
pub struct Entry {
    pub number: u32,
    pub turn: Rc<Turn>,
    /// Who answered it, and for a real model at which address.
    pub model_name: String,
    origin: Option<String>,
}

struct Decision {
    tool: String,
    arguments: Value,
    is_allowed: bool,
}

enum Waiting {
    Consent(oneshot::Sender<bool>),
    /// The learner is the model, and has been sent this exchange.
    Reply(Rc<Exchange>, oneshot::Sender<Value>),
}

pub struct Chat {
    bench: &'static Bench,
    pub model: Tracked<ModelKind>,
    /// It lasts until the page is closed or reloaded, and is never stored.
    pub remote: Tracked<Option<Remote>>,
    pub entries: Tracked<Vec<Entry>>,
    /// The number of the entry that is being answered.
    running: Tracked<Option<(u32, AbortHandle)>>,
    waiting: Tracked<Option<Waiting>>,
    /// What the learner has allowed or denied since their last question, so that a replay need not ask again.
    decisions: RefCell<Vec<Decision>>,
    last_number: std::cell::Cell<u32>,
}

impl Chat {
    pub fn new(bench: &'static Bench) -> &'static Self {
        let chat: &Self = Box::leak(Box::new(Self {
            bench,
            model: Tracked::default(),
            remote: Tracked::default(),
            entries: Tracked::default(),
            running: Tracked::default(),
            waiting: Tracked::default(),
            decisions: RefCell::default(),
            last_number: Default::default(),
        }));
        bench.set_host(move |asking| chat.answer(asking).boxed_local());
        bench.on_event(move |event| {
            if matches!(event, Event::Opened) {
                chat.clear();
            }
        });
        chat
    }

    /// Says whether the question was taken.
    pub fn ask(&self, question: &str) -> bool {
        let question = question.trim();
        if question.chars().count() > MAX_QUESTION_CHARACTERS {
            self.bench.notices.tell(format!("A question can have at most {MAX_QUESTION_CHARACTERS} characters."));
            return false;
        }
        if !question.is_empty() {
            self.bench.note_work();
            self.bench.send(vec![Step { ask: Some(question.into()), literal: Some(true), ..Step::default() }]);
        }
        !question.is_empty() && self.bench.pair.get().is_some()
    }

    /// One model does not go on with a question that another has begun.
    pub fn choose_model(&self, model: ModelKind) {
        self.stop();
        self.model.set(model);
    }

    pub fn stop(&self) {
        if let Some((_, running)) = self.running.update(Option::take) {
            running.abort();
        }
        self.waiting.set(None);
    }

    pub fn clear(&self) {
        self.stop();
        self.decisions.take();
        self.entries.set(vec![]);
    }

    pub fn running_number(&self) -> Option<u32> {
        self.running.read().as_ref().map(|(number, _)| *number)
    }

    pub fn wants_consent(&self) -> bool {
        matches!(*self.waiting.read(), Some(Waiting::Consent(_)))
    }

    pub fn decide(&self, is_allowed: bool) {
        if let Some(Waiting::Consent(decision)) =
            self.waiting.update(|it| it.take_if(|it| matches!(it, Waiting::Consent(_))))
        {
            decision.send(is_allowed).ok();
        }
    }

    /// What the learner has been sent as the model, while the host waits for their reply.
    pub fn put_to_learner(&self) -> Option<Rc<Exchange>> {
        match &*self.waiting.read() {
            Some(Waiting::Reply(exchange, _)) => Some(exchange.clone()),
            _ => None,
        }
    }

    /// `call` is a tool's name, and its arguments as text.
    pub fn reply_as_model(&self, text: &str, call: Option<(&str, &str)>) {
        if let Some(Waiting::Reply(_, reply)) =
            self.waiting.update(|it| it.take_if(|it| matches!(it, Waiting::Reply(..))))
        {
            reply.send(completions::reply_body(text, call)).ok();
        }
    }

    /// An edit or "Clear" may have taken its row away.
    pub fn show_on_wire(&self, exchange: &Rc<Exchange>) {
        self.bench.wire.record(exchange, "earlier");
        self.bench.animate(exchange);
        self.bench.sheet.set(Sheet::Result);
    }

    fn model_name(&self) -> String {
        match (self.model.get(), &*self.remote.peek()) {
            (ModelKind::StandIn, _) => "The stand-in model".into(),
            (ModelKind::Learner, _) => "You, as the model".into(),
            (ModelKind::Remote, remote) => remote.as_ref().map_or("A real model".into(), |it| it.model.clone()),
        }
    }

    /// Gives the exchange that shows best what came of it: the last call, or else the model's reply.
    async fn answer(&'static self, asking: Asking) -> Option<Rc<Exchange>> {
        // An edit must not spend the learner's money, or set them to work.
        if asking.is_replay && self.model.get() != ModelKind::StandIn {
            return (asking.request)("tools/list", None).await;
        }
        self.stop();
        if !asking.is_replay {
            self.decisions.take();
        }
        let (entry, earlier) = self.begin_entry(&asking);
        let mut connections = PaneConnections { chat: self, asking };
        let (work, handle) = abortable(entry.turn.run(earlier, &mut connections));
        self.running.set(Some((entry.number, handle)));
        let _until_it_ends = Running(self, entry.number);
        work.await.ok();
        let call = entry.turn.calls().into_iter().rev().find_map(|call| call.exchange);
        call.or_else(|| entry.turn.consultations.borrow().last().cloned())
    }

    /// A replay takes the place of the same question, and of those after it. Also gives the conversation so far.
    fn begin_entry(&self, asking: &Asking) -> (Entry, Vec<Value>) {
        self.last_number.update(|number| number + 1);
        let turn = Rc::new(Turn::new(asking.question.clone()));
        let origin = self.remote.get().filter(|_| self.model.get() == ModelKind::Remote).map(|it| it.address.origin);
        let entry = Entry { number: self.last_number.get(), turn, model_name: self.model_name(), origin };
        self.entries.update(|entries| {
            let same = entries.iter().rposition(|it| asking.is_replay && it.turn.question == asking.question);
            entries.truncate(same.unwrap_or(entries.len()));
            entries.drain(..entries.len().saturating_sub(MAX_TURNS - 1));
            // What one model was told is not passed on to another.
            let own =
                entries.iter().rev().take_while(|it| it.model_name == entry.model_name && it.origin == entry.origin);
            let earlier = own.map(|it| it.turn.conversation.borrow().clone()).find(|messages| !messages.is_empty());
            entries.push(entry.clone());
            (entry, earlier.unwrap_or_default())
        })
    }
}

/// Marks an entry as no longer running, however its work ends.
struct Running(&'static Chat, u32);

impl Drop for Running {
    fn drop(&mut self) {
        if self.0.running.peek().as_ref().is_some_and(|(number, _)| *number == self.1) {
            self.0.stop();
        }
    }
}

struct PaneConnections {
    chat: &'static Chat,
    asking: Asking,
}

impl PaneConnections {
    async fn consult_learner(&self, conversation: &[Value], tools: &[Value]) -> Result<Rc<Exchange>, String> {
        let request = completions::request("/v1/chat/completions", "you", conversation, tools);
        let ends = Ends { from: host::NAME.into(), to: "you".into() };
        let exchange = Rc::new(Exchange::between(ends, Outgoing::of_request(request)));
        let _underway = self.asking.pair.network.show(&exchange);
        let (reply, replied) = oneshot::channel();
        self.chat.waiting.set(Some(Waiting::Reply(exchange.clone(), reply)));
        let body = replied.await.map_err(|_| "You gave no reply.")?;
        exchange.set_head(Head { status: 200, headers: Headers::default() });
        exchange.receive(Frame::of(body));
        exchange.end(Ending::Finished);
        Ok(exchange.clone())
    }
}

impl Connections for PaneConnections {
    /// A real server may be anyone's, and its tools have real effects.
    fn trusts_annotations(&self) -> bool {
        !self.chat.bench.is_inspecting()
    }

    async fn request(&mut self, method: &str, params: Option<Value>) -> Option<Rc<Exchange>> {
        (self.asking.request)(method, params).await
    }

    async fn consult(&mut self, conversation: &[Value], tools: &[Value]) -> Result<Rc<Exchange>, String> {
        let network = &self.asking.pair.network;
        match self.chat.model.get() {
            ModelKind::StandIn => stand_in::consult(network, conversation, tools).await,
            ModelKind::Learner => self.consult_learner(conversation, tools).await,
            ModelKind::Remote => {
                let remote = self.chat.remote.get().ok_or("No real model is connected. Give its address above.")?;
                remote.consult(network, conversation, tools).await
            }
        }
    }

    async fn consent(&mut self, call: &Call) -> bool {
        let Chat { decisions, waiting, bench, .. } = self.chat;
        let is_same = |it: &&Decision| self.asking.is_replay && it.tool == call.name && it.arguments == call.arguments;
        if let Some(is_allowed) = self.asking.allow.or(decisions.borrow().iter().rfind(is_same).map(|it| it.is_allowed))
        {
            return is_allowed;
        }
        let (decision, decided) = oneshot::channel();
        waiting.set(Some(Waiting::Consent(decision)));
        if !self.asking.is_replay {
            bench.notices.announce(format!("The host asks whether it may call {}.", call.name));
        }
        let is_allowed = decided.await.unwrap_or_default();
        decisions.borrow_mut().push(Decision {
            tool: call.name.clone(),
            arguments: call.arguments.clone(),
            is_allowed,
        });
        is_allowed
    }

    fn on_change(&self) {
        self.chat.entries.notify();
    }
}
