//! The handler layer: runs the learner's code, and turns how it ended into a result or an error.

mod built_in;
mod endings;
mod input;
mod tool_result;

use serde_json::Value;
use std::rc::Rc;

use super::connection::{Connection, InFlight, Route};
use super::validation::Call;
use crate::protocol::json::{Loosely, object};
use crate::protocol::{Era, RpcError, envelope};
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

async fn invoke(connection: &Connection, call: &Call, flight: &InFlight) -> Result<Value, RpcError> {
    let envelope = flight.envelope.borrow().clone().unwrap_or_default();
    let peer = match connection.era {
        Era::Legacy => connection.peer.borrow().clone(),
        Era::Modern => object([
            ("capabilities", envelope[envelope::CLIENT_CAPABILITIES].clone()),
            ("info", envelope[envelope::CLIENT_INFO].clone()),
            ("version", Era::Modern.newest_version().into()),
        ]),
    };
    let facts = object([
        ("requestId", flight.id.clone()),
        ("peer", peer),
        ("sessionId", connection.session_id.borrow().clone().into()),
        ("envelope", envelope),
        ("inputResponses", call.input_responses.clone()),
        ("requestState", call.request_state.clone()),
        ("http", flight.delivery.http.clone()),
    ]);
    let request = object([("method", call.method.as_str().into()), ("params", call.params.clone())]);
    let details = object([("instance", connection.handle.id.into()), ("request", request), ("facts", facts)]);
    let (trace, subject) = (flight.delivery.trace.clone(), endings::Subject::of(call));
    let found = subject.found();
    let running = connection
        .factory
        .sandbox
        .call("invoke", details, move |event| note_progress(&event, found.as_deref(), &trace));
    flight.call.set(running.handle.id);
    let trace = &flight.delivery.trace;
    match running.outcome().await {
        Ok(ending) => endings::interpret(connection, call, &subject, ending, trace),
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
