//! One question, and the loop that answers it.

use serde_json::Value;
use std::cell::{Ref, RefCell};
use std::rc::Rc;

use super::completions::{self, Reply, WantedCall};
use super::estimate_tokens;
use crate::client::Exchange;
use crate::protocol::json::{self, Loosely, clip, object};

/// How often the model is consulted for one question.
pub const MAX_ROUNDS: usize = 8;
const MAX_CALLS_PER_ROUND: usize = 16;
/// A result is sent again in each later round, and a real model's provider charges for that.
const MAX_RESULT_CHARACTERS: usize = 100_000;
const MAX_PAGES: usize = 100;

/// The host's ways to the server, the model and the user.
#[expect(async_fn_in_trait, reason = "everything runs on one thread")]
pub trait Connections {
    /// Whether a tool that says that it only reads is called without consent.
    fn trusts_annotations(&self) -> bool {
        true
    }
    /// Sends an MCP request, and gives its last round.
    async fn request(&mut self, method: &str, params: Option<Value>) -> Option<Rc<Exchange>>;
    /// An error means that nothing came back.
    async fn consult(&mut self, conversation: &[Value], tools: &[Value]) -> Result<Rc<Exchange>, String>;
    async fn consent(&mut self, call: &Call) -> bool;
    /// Called whenever the turn has changed.
    fn on_change(&self) {}
}

#[derive(Clone)]
pub enum Event {
    Listed { exchange: Rc<Exchange>, tools: usize, tokens: usize },
    Call(Call),
    Answer { text: String, exchange: Rc<Exchange> },
    Problem { text: String, exchange: Option<Rc<Exchange>> },
}

#[derive(Clone)]
pub struct Call {
    pub name: String,
    pub arguments: Value,
    /// The exchange in which the model asked for it.
    pub asked_in: Rc<Exchange>,
    pub consent: Consent,
    /// The `tools/call`, if one was sent.
    pub exchange: Option<Rc<Exchange>>,
    /// What the model is told of it.
    pub outcome: Option<String>,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Consent {
    /// The tool says that it only reads, or the call cannot be made.
    NotAsked,
    Waiting,
    Allowed,
    Denied,
}

pub struct Turn {
    pub question: String,
    events: RefCell<Vec<Event>>,
    /// Each exchange with the model.
    pub consultations: RefCell<Vec<Rc<Exchange>>>,
    /// The whole conversation, once this turn has ended in an answer.
    pub conversation: RefCell<Vec<Value>>,
}

/// What ends a turn early, and the exchange that shows it.
type EarlyEnd = (String, Option<Rc<Exchange>>);

impl Turn {
    pub fn new(question: String) -> Self {
        Self {
            question,
            events: RefCell::default(),
            consultations: RefCell::default(),
            conversation: RefCell::default(),
        }
    }

    pub fn events(&self) -> Ref<'_, Vec<Event>> {
        self.events.borrow()
    }

    pub fn calls(&self) -> Vec<Call> {
        let call = |event: &Event| if let Event::Call(call) = event { Some(call.clone()) } else { None };
        self.events().iter().filter_map(call).collect()
    }

    /// `earlier` is the conversation so far.
    pub async fn run(&self, earlier: Vec<Value>, connections: &mut impl Connections) {
        if let Err((text, exchange)) = self.converse(earlier, connections).await {
            self.add(Event::Problem { text, exchange }, connections);
        }
    }

    async fn converse(&self, earlier: Vec<Value>, connections: &mut impl Connections) -> Result<(), EarlyEnd> {
        let (tools, exchange) = list_tools(connections).await?;
        let functions: Vec<Value> = tools.iter().map(completions::function_of).collect();
        let tokens = estimate_tokens(&json::text_of(&functions));
        self.add(Event::Listed { exchange, tools: tools.len(), tokens }, connections);

        let mut conversation = completions::with_question(earlier, &self.question);
        for _ in 0..MAX_ROUNDS {
            let exchange = connections.consult(&conversation, &functions).await.map_err(|text| (text, None))?;
            self.consultations.borrow_mut().push(exchange.clone());
            let Reply { message, text, calls } =
                Reply::read(&exchange).map_err(|text| (text, Some(exchange.clone())))?;
            if calls.len() > MAX_CALLS_PER_ROUND {
                let text = format!(
                    "The model asked for {} calls at once, and the host makes at most {MAX_CALLS_PER_ROUND}.",
                    calls.len()
                );
                return Err((text, Some(exchange)));
            }
            conversation.push(message);
            if !text.is_empty() {
                self.add(Event::Answer { text, exchange: exchange.clone() }, connections);
            }
            if calls.is_empty() {
                self.conversation.replace(conversation);
                return Ok(());
            }
            for wanted in calls {
                let outcome = self.make_call(&wanted, &tools, &exchange, connections).await;
                conversation.push(completions::tool_message(&wanted.id, &outcome));
            }
        }
        Err((format!("The host stopped: after {MAX_ROUNDS} rounds the model still wanted more calls."), None))
    }

    /// Gives what the model is told.
    async fn make_call(
        &self,
        wanted: &WantedCall,
        tools: &[Value],
        asked_in: &Rc<Exchange>,
        connections: &mut impl Connections,
    ) -> String {
        let tool = tools.iter().find(|tool| tool["name"] == wanted.name.as_str());
        let flaw = match tool {
            None => Some(format!("there is no tool named {}", clip(&wanted.name, 80))),
            Some(_) => (!wanted.arguments.is_object()).then(|| "the arguments are not a JSON object".into()),
        };
        let only_reads = tool.is_some_and(|tool| tool["annotations"]["readOnlyHint"] == true);
        let needs_consent = flaw.is_none() && !(only_reads && connections.trusts_annotations());
        let mut call = Call {
            name: wanted.name.clone(),
            arguments: wanted.arguments.clone(),
            asked_in: asked_in.clone(),
            consent: if needs_consent { Consent::Waiting } else { Consent::NotAsked },
            exchange: None,
            outcome: None,
            is_error: false,
        };
        self.add(Event::Call(call.clone()), connections);
        if needs_consent {
            call.consent = if connections.consent(&call).await { Consent::Allowed } else { Consent::Denied };
            self.revise(&call, connections);
        }
        let outcome = match flaw {
            Some(flaw) => Err(flaw),
            None if call.consent == Consent::Denied => Err("the user did not allow this call".into()),
            None => {
                let params = object([("name", call.name.as_str().into()), ("arguments", call.arguments.clone())]);
                call.exchange = connections.request("tools/call", Some(params)).await;
                call.exchange.as_deref().map_or(Err("the server is not running".into()), completions::outcome_of)
            }
        };
        call.is_error = outcome.is_err();
        let mut told = outcome.unwrap_or_else(|reason| format!("Error: {reason}"));
        if let Some((end, _)) = told.char_indices().nth(MAX_RESULT_CHARACTERS) {
            told.replace_range(end.., "\n[The host has cut off the rest of this result.]");
        }
        call.outcome = Some(told.clone());
        self.revise(&call, connections);
        told
    }

    fn add(&self, event: Event, connections: &impl Connections) {
        self.events.borrow_mut().push(event);
        connections.on_change();
    }

    /// Brings the latest event up to date.
    fn revise(&self, call: &Call, connections: &impl Connections) {
        self.events.borrow_mut().pop();
        self.add(Event::Call(call.clone()), connections);
    }
}

/// Every page, and the exchange that brought the last.
async fn list_tools(connections: &mut impl Connections) -> Result<(Vec<Value>, Rc<Exchange>), EarlyEnd> {
    let (mut tools, mut params) = (vec![], None);
    for _ in 0..MAX_PAGES {
        let exchange = connections.request("tools/list", params).await.ok_or(("No server is running.".into(), None))?;
        let result = exchange.reply()["result"].clone();
        if !result["tools"].is_array() {
            return Err((format!("The server did not list its tools: {}", exchange.summary().1), Some(exchange)));
        }
        tools.extend_from_slice(result["tools"].items());
        let Some(cursor) = result.get("nextCursor").filter(|cursor| cursor.is_string()) else {
            return Ok((tools, exchange));
        };
        params = Some(object([("cursor", cursor.clone())]));
    }
    Err((format!("The server's list of tools goes on past {MAX_PAGES} pages."), None))
}
