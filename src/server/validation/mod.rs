//! The validation layer. This file checks `params`, which needs none of the learner's code.

pub mod arguments;
pub mod results;

use serde_json::Value;

use super::instance::Instance;
use super::request::Request;
use super::sdk_wording as sdk;
use crate::protocol::shape::Issue;
use crate::protocol::{Era, RpcError, schemas};
use crate::trace::{Rule, Trace};

/// Also drops the members that the method does not have, as the SDK does.
pub fn check_params(instance: &Instance, request: &mut Request, trace: &Trace) -> Result<(), RpcError> {
    let is_call = request.method == "tools/call";
    if is_call && request.params()["task"].is_object() && !instance.generation.knows_modern_era() {
        trace.refuse_field(Rule::Params, "/params/task", "This server did not declare that it runs tasks");
        return Err(sdk::tasks_are_unsupported());
    }
    // The SDK looks at a call's state after its shape, and at any other request's before.
    if !is_call {
        check_state_is_text(instance, request, trace)?;
    }
    if let Some(shape) = schemas::request(&request.method, instance.era) {
        let issues = shape.issues(&request.json);
        if let Some(issue) = issues.first() {
            note_malformed_params(issue, trace);
            return Err(sdk::malformed_params(instance.generation, &request.method, &issues));
        }
        shape.strip(&mut request.json);
        trace.pass(Rule::Params, format!("`params` has the shape that `{}` needs", request.method));
    }
    check_state_is_text(instance, request, trace)
}

pub fn note_malformed_params(issue: &Issue, trace: &Trace) {
    let text = format!("`{}` is malformed. {}", issue.dotted_path(), issue.message);
    trace.refuse_field(Rule::Params, &issue.pointer(), text);
}

/// A legacy request may have any state, and what is not text is dropped.
fn check_state_is_text(instance: &Instance, request: &Request, trace: &Trace) -> Result<(), RpcError> {
    match request.request_state {
        None | Some(Value::String(_)) => Ok(()),
        Some(_) if instance.era == Era::Legacy => Ok(()),
        Some(_) => {
            trace.refuse_field(Rule::Params, "/params/requestState", "`requestState` must be a string");
            Err(sdk::invalid_state())
        }
    }
}

/// The first issue, for the learner.
fn in_plain_words(issues: &[Issue]) -> String {
    match issues.first() {
        None => String::new(),
        Some(issue) if issue.path.is_empty() => issue.message.clone(),
        Some(issue) => format!("`{}`: {}", issue.dotted_path(), issue.message),
    }
}
