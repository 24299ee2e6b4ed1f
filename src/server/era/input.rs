//! A handler that needs input. A modern client gets its `input_required` result. For a legacy one, the shim asks.

use futures::future::try_join_all;
use serde_json::Value;

use crate::platform;
use crate::protocol::capabilities::Need;
use crate::protocol::json::Loosely;
use crate::protocol::{Era, MAY_ASK_FOR_INPUT, RpcError};
use crate::server::handler::outbound::{self, RequestToClient};
use crate::server::instance::{ActiveRequest, Instance};
use crate::server::request::Request;
use crate::server::sdk_wording::{self as sdk, InputFault};
use crate::trace::{Rule, Trace};

const MAX_ROUNDS: u32 = 8;
const ROUND_TIMEOUT_MS: u32 = 600_000;
/// The pause before a round that carries only state.
const PACING_MS: u32 = 250;

/// One entry of `inputRequests`, and the capability that answering it takes.
pub struct InputNeed {
    key: String,
    method: String,
    need: Need,
}

pub fn is_asking(instance: &Instance, result: &Value) -> bool {
    instance.generation.knows_modern_era() && result["resultType"] == "input_required"
}

/// Checks that an `input_required` result is well formed, and in its place.
pub fn check_input_requests(
    instance: &Instance,
    request: &Request,
    result: &Value,
    trace: &Trace,
) -> Result<Vec<InputNeed>, RpcError> {
    trace.pass(Rule::Ask, "Your handler returned `input_required`");
    needs_of(instance, &request.method, result).map_err(|fault| {
        let text = match &fault {
            InputFault::WrongMethod => format!("`{}` cannot ask for input", request.method),
            InputFault::ShimIsOff { .. } => "The client is legacy, and you have switched the shim off".into(),
            InputFault::Empty => "The result has neither `inputRequests` nor `requestState`".into(),
            InputFault::NoMethod { key } | InputFault::UnknownMethod { key, .. } => {
                format!("`{key}` in `inputRequests` is no elicitation, sampling or roots request")
            }
        };
        trace.refuse(Rule::Result, text);
        sdk::invalid_input_required(&request.method, &fault)
    })
}

fn needs_of(instance: &Instance, method: &str, result: &Value) -> Result<Vec<InputNeed>, InputFault> {
    if !MAY_ASK_FOR_INPUT.contains(&method) {
        return Err(InputFault::WrongMethod);
    }
    if instance.era == Era::Legacy && !instance.description.shim.is_on {
        let version = instance.session.borrow().client.version.unwrap_or(Era::Legacy.newest_version());
        return Err(InputFault::ShimIsOff { version });
    }
    let mut needs = vec![];
    for (key, asked) in result["inputRequests"].fields() {
        let key = key.clone();
        let Some(method) = asked["method"].as_str().map(str::to_owned) else {
            return Err(InputFault::NoMethod { key });
        };
        let Some(need) = Need::of(&method, &asked["params"]) else {
            return Err(InputFault::UnknownMethod { key, method });
        };
        needs.push(InputNeed { key, method, need });
    }
    if needs.is_empty() && !result["requestState"].is_string() {
        return Err(InputFault::Empty);
    }
    Ok(needs)
}

pub fn check_capabilities(request: &Request, needs: &[InputNeed], trace: &Trace) -> Result<(), RpcError> {
    let declared = request.modern_client().capabilities;
    if let Some(InputNeed { key, method, need }) = needs.iter().find(|input| !input.need.is_met(&declared)) {
        let text = format!("The request did not declare `{}`, so the client cannot be asked", need.capability);
        trace.refuse_field(Rule::Capability, "/params/_meta", text);
        return Err(sdk::missing_capability(key, method, *need));
    }
    trace.pass(Rule::Capability, "The client declared what answering takes");
    Ok(())
}

/// The legacy shim: sends each input request to the client as a request of the server's own, and gathers the answers.
pub async fn ask_legacy_client(
    instance: &Instance,
    request: &Request,
    active: &ActiveRequest,
    needs: &[InputNeed],
    result: &Value,
    round: u32,
) -> Result<Value, RpcError> {
    let declared = instance.session.borrow().client.capabilities.clone();
    let max_rounds = instance.description.shim.max_rounds.unwrap_or(MAX_ROUNDS);
    let answers = if let Some(unmet) = needs.iter().find(|input| !input.need.is_met(&declared)) {
        Err(sdk::shim_lacks_capability(&unmet.key, &unmet.method, declared.is_null()))
    } else if round > max_rounds {
        Err(sdk::shim_ran_out_of_rounds(&request.method, max_rounds))
    } else {
        let answers = gather_answers(instance, active, &result["inputRequests"]).await;
        answers.map_err(|error| sdk::shim_failed(&request.method, &error))
    };
    let trace = &active.delivery.trace;
    match &answers {
        Ok(_) => {
            let text = "The legacy shim got the answers with requests of its own, and runs your handler again";
            trace.pass(Rule::Shim, text);
        }
        Err(error) => trace.refuse(Rule::Shim, format!("The legacy shim cannot go on. {}", error.message)),
    }
    answers
}

async fn gather_answers(instance: &Instance, active: &ActiveRequest, asked: &Value) -> Result<Value, RpcError> {
    if asked.fields().next().is_none() {
        platform::sleep(PACING_MS).await;
        return Ok(Value::Null);
    }
    let answering = asked.fields().map(|(key, input)| {
        let method = input["method"].plain();
        let mut params = input["params"].clone();
        if params["mode"] == "url" && !params.has("elicitationId") {
            params["elicitationId"] = platform::uuid().into();
        }
        let request = RequestToClient {
            params: outbound::with_mode(&method, params),
            method,
            timeout_ms: instance.description.shim.round_timeout_ms.unwrap_or(ROUND_TIMEOUT_MS),
            wants_progress: true,
        };
        let answer = outbound::ask(instance, request, Some(active.delivery.outlet.clone()));
        async move { answer.await.map(|answer| (key.clone(), answer)) }
    });
    Ok(Value::Object(try_join_all(answering).await?.into_iter().collect()))
}
