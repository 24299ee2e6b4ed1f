//! The handler layer: runs the learner's code, and turns how it ended into a result or an error.

mod built_in;
mod endings;
mod input;
mod tool_result;

use serde_json::Value;
use std::rc::Rc;

use super::connection::{Connection, Factory, InFlight, Route};
use super::validation::{Call, check_params};
use crate::protocol::json::{Loosely, object};
use crate::protocol::{Era, Message, RpcError, envelope};
use crate::sandbox::{EarlyCall, Handle};
use crate::trace::{Trace, rules};

pub async fn run(connection: &Rc<Connection>, mut call: Call, flight: &Rc<InFlight>) -> Result<Value, RpcError> {
    let trace = &flight.delivery.trace;
    if call.route == Route::BuiltIn {
        return Ok(built_in::answer(connection, &call, trace));
    }
    let mut result = invoke(connection, &call, flight).await?;
    let mut round = 0;
    while input::is_asking(connection, &result) {
        round += 1;
        match input::follow_up(connection, &mut call, flight, result, round).await? {
            input::Next::Reply(result) => return Ok(result),
            input::Next::RunAgain => result = invoke(connection, &call, flight).await?,
        }
    }
    if call.method == "tools/call" { tool_result::check(connection, result, trace) } else { Ok(result) }
}

/// Sends a modern `tools/call` after the factory without waiting for it, which saves a trip to the sandbox.
/// It runs only if the instance leaves nothing to rule on. The request is then admitted as usual, and [`run`] takes it up.
pub fn start_early(factory: &Factory, instance: &Handle, request: &Message, http: Value) -> Option<EarlyCall> {
    let request = (request.is_request() && request.method() == "tools/call").then_some(request)?;
    let call =
        check_params(factory.generation, Era::Modern, Route::Registry, request.clone(), &Trace::default()).ok()?;
    let mut details = invocation(instance, &call, request.id(), modern_peer(&call), http);
    details["isEarly"] = true.into();
    Some(factory.sandbox.call_early("invoke", details, instance))
}

/// The client's `capabilities`, `info` and `version`: from this request, or from the handshake.
fn peer_of(connection: &Connection, call: &Call) -> Value {
    if connection.era == Era::Modern { modern_peer(call) } else { connection.peer.borrow().clone() }
}

fn modern_peer(call: &Call) -> Value {
    let envelope = call.envelope.as_ref().unwrap_or(&Value::Null);
    object([
        ("capabilities", envelope[envelope::CLIENT_CAPABILITIES].clone()),
        ("info", envelope[envelope::CLIENT_INFO].clone()),
        ("version", Era::Modern.newest_version().into()),
    ])
}

fn invocation(instance: &Handle, call: &Call, id: &Value, peer: Value, http: Value) -> Value {
    let facts = object([
        ("requestId", id.clone()),
        ("peer", peer),
        ("envelope", call.envelope.clone().into()),
        ("inputResponses", call.input_responses.clone()),
        ("requestState", call.request_state.clone()),
        ("http", http),
    ]);
    let request = object([("method", call.method.as_str().into()), ("params", call.params.clone())]);
    object([("instance", instance.id.into()), ("request", request), ("facts", facts)])
}

async fn invoke(connection: &Connection, call: &Call, flight: &InFlight) -> Result<Value, RpcError> {
    let (trace, subject) = (flight.delivery.trace.clone(), endings::Subject::of(call));
    let found = subject.found();
    let on_event = move |event| note_progress(&event, found.as_deref(), &trace);
    let running = if let Some(early) = connection.early_call.take() {
        flight.call.set(early.handle.id);
        early.take_up(on_event)
    } else {
        let peer = peer_of(connection, call);
        let mut details = invocation(&connection.handle, call, &flight.id, peer, flight.delivery.http.clone());
        if let Some(session) = connection.session_id.borrow().as_deref() {
            details["facts"]["sessionId"] = session.into();
        }
        connection.factory.sandbox.call("invoke", details, on_event)
    };
    flight.call.set(running.handle.id);
    let trace = &flight.delivery.trace;
    match running.outcome().await {
        Ok(mut ending) => {
            let before_json = ending.remove("beforeJson");
            let result = endings::interpret(connection, call, &subject, ending, trace)?;
            if let Some(before_json) = before_json.filter(|_| !input::is_asking(connection, &result)) {
                tool_result::check_before_json(connection, before_json, trace)?;
            }
            Ok(result)
        }
        Err(failure) => {
            trace.refuse(rules::OUTCOME, "", failure.to_string());
            Err(RpcError::internal(failure.message))
        }
    }
}

fn note_progress(event: &Value, found: Option<&str>, trace: &Trace) {
    match event["event"].text() {
        "state" if event["verified"] == true => trace.pass(rules::STATE, "Your `verify` accepted `requestState`"),
        "state" => {
            trace.skip(rules::STATE, "Nobody verified `requestState`: it reaches your handler as the client sent it")
        }
        _ => {
            if let Some(found) = found {
                trace.pass(rules::LOOKUP, found.to_owned());
            }
            if event["validated"] == true {
                trace.pass(rules::ARGUMENTS, "The arguments fit the schema that you registered");
            }
            trace.pass(rules::HANDLER, "Your handler runs");
        }
    }
}
