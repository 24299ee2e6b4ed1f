//! The validation layer, as far as it needs no learner code: the method, and the shape of `params`.

use serde_json::Value;

use super::connection::{Connection, InFlight, Route};
use super::{Generation, era};
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::meanings::code;
use crate::protocol::{Era, MAY_ASK_FOR_INPUT, Message, RpcError, envelope, schemas, shape};
use crate::trace::{Trace, rules};

/// A request that may go on to a handler.
pub struct Call {
    pub route: Route,
    pub method: String,
    pub params: Value,
    pub input_responses: Value,
    pub request_state: Value,
    /// What a modern request said about itself.
    pub envelope: Option<Value>,
}

pub fn admit(connection: &Connection, request: Message, flight: &InFlight) -> Result<Call, RpcError> {
    let (trace, method) = (&flight.delivery.trace, request.method());
    let route = connection.route(method).ok_or_else(|| unknown_method(connection, method, trace))?;
    trace.pass(rules::METHOD, format!("This server answers `{method}`"));
    let call = check_params(connection.generation(), connection.era, route, request, trace)?;
    flight
        .log_level
        .replace(call.envelope.as_ref().and_then(|meta| meta[envelope::LOG_LEVEL].as_str().map(str::to_owned)));
    Ok(call)
}

/// Needs nothing of the instance, so that it can also be asked before there is one.
pub fn check_params(
    generation: Generation,
    era: Era,
    route: Route,
    request: Message,
    trace: &Trace,
) -> Result<Call, RpcError> {
    let (method, mut json) = (request.method().to_owned(), request.json);
    let (mut envelope, mut input_responses, mut request_state) = (None, None, None);
    if let Some(params) = json.get_mut("params").filter(|_| generation.knows_modern_era()) {
        envelope = envelope::lift(params);
        (input_responses, request_state) = (params.remove("inputResponses"), params.remove("requestState"));
    }
    if era == Era::Modern {
        era::require_envelope(envelope.as_ref(), trace)?;
    }
    if !generation.knows_modern_era() && json["params"]["task"].is_object() && method == "tools/call" {
        trace.refuse(rules::PARAMS, "/params/task", "This server did not declare that it runs tasks");
        return Err(RpcError::internal("Server does not support task creation (required for tools/call)"));
    }
    let request_state = request_state.filter(|_| MAY_ASK_FOR_INPUT.contains(&method.as_str()));
    let has_bad_state = request_state.as_ref().is_some_and(|state| !state.is_string());
    if let Some(shape) = schemas::request(&method, era).filter(|_| method == "tools/call" || !has_bad_state) {
        let issues = shape.issues(&json);
        if let Some(issue) = issues.first() {
            trace.refuse(
                rules::PARAMS,
                &issue.pointer(),
                format!("`{}` is malformed. {}", issue.dotted_path(), issue.message),
            );
            return Err(generation.malformed_params(&method, shape::dump(&issues)));
        }
        shape.strip(&mut json);
        trace.pass(rules::PARAMS, format!("`params` has the shape that `{method}` needs"));
    }
    if has_bad_state {
        trace.refuse(rules::PARAMS, "/params/requestState", "`requestState` must be a string");
        return Err(invalid_state());
    }
    Ok(Call {
        route,
        method,
        params: json["params"].take(),
        input_responses: input_responses.map_or(Value::Null, bare_responses),
        request_state: request_state.unwrap_or_default(),
        envelope,
    })
}

pub fn invalid_state() -> RpcError {
    RpcError::invalid_params("Invalid or expired requestState")
        .with(object([("reason", "invalid_request_state".into())]))
}

fn unknown_method(connection: &Connection, method: &str, trace: &Trace) -> RpcError {
    let text = match connection.era {
        era if era.lacks(method) => format!("The {} era has no `{method}`", era.name()),
        _ => format!("Nothing on this server answers `{method}`"),
    };
    trace.refuse(rules::METHOD, "/method", text);
    RpcError::new(code::METHOD_NOT_FOUND, "Method not found")
}

/// An answer wrapped like a JSON-RPC message is dropped, so that the handler asks again.
fn bare_responses(responses: Value) -> Value {
    let Value::Object(mut responses) = responses else { return empty() };
    responses.retain(|_, response| response.is_object() && !response.has("method") && !response.has("result"));
    responses.into()
}
