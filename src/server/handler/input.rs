//! A handler that needs input: passed on to a modern client, and played out by the shim for a legacy one.

use futures::future::try_join_all;
use serde_json::Value;
use std::rc::Rc;

use super::super::connection::{Connection, InFlight};
use super::super::outbound::{self, Question};
use super::super::validation::Call;
use super::tool_result;
use crate::platform;
use crate::protocol::capabilities::Need;
use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::protocol::{Era, MAY_ASK_FOR_INPUT, MODERN_VERSION, RpcError};
use crate::trace::rules;

const MAX_ROUNDS: u64 = 8;
const ROUND_TIMEOUT_MS: u64 = 600_000;
/// The pause before a round that carries only state.
const PACING_MS: u32 = 250;

pub enum Next {
    Reply(Value),
    RunAgain,
}

pub fn is_asking(connection: &Connection, result: &Value) -> bool {
    connection.generation().knows_modern_era() && result["resultType"] == "input_required"
}

pub async fn follow_up(
    connection: &Rc<Connection>,
    call: &mut Call,
    flight: &InFlight,
    mut result: Value,
    round: u64,
) -> Result<Next, RpcError> {
    let (trace, method) = (&flight.delivery.trace, call.method.clone());
    trace.pass(rules::ASK, "Your handler returned `input_required`");
    let needs = needs_of(connection, &method, &result).map_err(|fault| {
        trace.refuse(rules::RESULT, "", format!("Your handler returned {fault}"));
        RpcError::internal(format!("Handler for {method} returned {fault}"))
    })?;
    let declared = super::peer_of(connection, call)["capabilities"].take();
    let unmet = needs.into_iter().find(|(_, need)| !need.is_met(&declared));
    if connection.era == Era::Modern {
        if let Some((lead, need)) = unmet {
            trace.refuse(
                rules::CAPABILITY,
                "/params/_meta",
                format!("The request did not declare `{}`, so the client cannot be asked", need.0),
            );
            let text = format!("{lead}: the request's client capabilities do not declare the required capability");
            return Err(
                RpcError::new(code::MISSING_CAPABILITY, text).with(object([("requiredCapabilities", need.to_json())]))
            );
        }
        trace.pass(rules::CAPABILITY, "The client declared what answering takes");
        return Ok(Next::Reply(result));
    }

    let answers = match unmet {
        Some((lead, _)) => {
            let why = " (no client capabilities are available on this connection — per-request legacy serving cannot receive server-to-client requests)";
            let why = if declared.is_null() { why } else { "" };
            Err(format!("{lead}: the client on this 2025-era connection did not declare the required capability{why}"))
        }
        None => play_round(connection, &method, flight, &result, round).await,
    };
    match answers {
        Ok(answers) => {
            trace.pass(
                rules::SHIM,
                "The legacy shim got the answers with requests of its own, and runs your handler again",
            );
            call.input_responses = answers;
            call.request_state = Some(result["requestState"].take()).filter(Value::is_string).unwrap_or_default();
            Ok(Next::RunAgain)
        }
        Err(message) => {
            trace.refuse(rules::SHIM, "", format!("The legacy shim cannot go on. {message}"));
            if method == "tools/call" {
                Ok(Next::Reply(tool_result::failure(message)))
            } else {
                Err(RpcError::internal(message))
            }
        }
    }
}

/// What each input request needs, with the words that a refusal starts with. An error describes the faulty result.
fn needs_of(connection: &Connection, method: &str, result: &Value) -> Result<Vec<(String, Need)>, String> {
    let lead = "an input-required result";
    if !MAY_ASK_FOR_INPUT.contains(&method) {
        return Err(format!(
            "{lead}, but only tools/call, prompts/get and resources/read support input_required (protocol revision {MODERN_VERSION})"
        ));
    }
    if connection.era == Era::Legacy && connection.made["options"]["inputRequired"]["legacyShim"] == false {
        let peer = connection.peer.borrow();
        let version = peer["version"].as_str().unwrap_or(Era::Legacy.newest_version());
        return Err(format!(
            "{lead}, but this request is served on protocol revision {version}, which has no input_required vocabulary"
        ));
    }
    if result["inputRequests"].fields().next().is_none() && !result["requestState"].is_string() {
        return Err(format!(
            "{lead} with neither inputRequests nor requestState (every InputRequiredResult must include at least one of the two)"
        ));
    }
    let need_of = |(key, request): (&String, &Value)| {
        let asked = request["method"].as_str().ok_or_else(|| {
            format!("an invalid input request '{key}': each inputRequests entry must be an embedded elicitation/create, sampling/createMessage, or roots/list request")
        })?;
        let need = Need::of(asked, &request["params"]).ok_or_else(|| {
            format!("an input request '{key}' of kind '{asked}', which is not an embedded request the {MODERN_VERSION} revision defines")
        })?;
        Ok((format!("Cannot request input '{key}' ({asked})"), need))
    };
    result["inputRequests"].fields().map(need_of).collect()
}

async fn play_round(
    connection: &Rc<Connection>,
    method: &str,
    flight: &InFlight,
    result: &Value,
    round: u64,
) -> Result<Value, String> {
    let options = &connection.made["options"]["inputRequired"];
    let max_rounds = options["maxRounds"].as_u64().unwrap_or(MAX_ROUNDS);
    if round > max_rounds {
        return Err(format!(
            "Multi-round-trip request '{method}' still required input after {max_rounds} rounds (inputRequired.maxRounds)"
        ));
    }
    if result["inputRequests"].fields().next().is_none() {
        platform::sleep(PACING_MS).await;
        return Ok(Value::Null);
    }
    let legs = result["inputRequests"].fields().map(|(key, request)| {
        let mut params = request["params"].clone();
        if params["mode"] == "url" && !params.has("elicitationId") {
            params["elicitationId"] = platform::uuid().into();
        }
        let question = Question {
            method: request["method"].plain(),
            params: outbound::with_mode(request["method"].text(), params),
            timeout_ms: options["roundTimeoutMs"].as_u64().unwrap_or(ROUND_TIMEOUT_MS),
            wants_progress: true,
        };
        let answer = outbound::ask(connection, question, Some(flight.delivery.outlet.clone()));
        async move { Ok((key.clone(), answer.await?)) }
    });
    let answers: Result<Vec<_>, RpcError> = try_join_all(legs).await;
    let answers =
        answers.map_err(|error| format!("Fulfilling input required by '{method}' failed: {}", error.message))?;
    Ok(Value::Object(answers.into_iter().collect()))
}
