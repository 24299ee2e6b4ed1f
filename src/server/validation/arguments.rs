//! The refusals before a handler starts: of the state, of the name and of the arguments.

use serde_json::Value;

use super::in_plain_words;
use crate::protocol::RpcError;
use crate::protocol::shape::Issue;
use crate::sandbox::protocol::NotFound;
use crate::server::instance::Instance;
use crate::server::request::{Request, Subject, SubjectKind};
use crate::server::sdk_wording as sdk;
use crate::trace::{Rule, Trace};

pub fn refuse_state(reason: &str, trace: &Trace) -> RpcError {
    trace.refuse_field(Rule::State, "/params/requestState", format!("Your `verify` refused `requestState` ({reason})"));
    sdk::invalid_state()
}

pub fn note_found(subject: &Subject, trace: &Trace) {
    trace.pass(Rule::Lookup, format!("The {} `{}` exists", subject.kind.noun(), subject.name));
}

pub fn refuse_lookup(instance: &Instance, request: &Request, why: &NotFound, trace: &Trace) -> Result<Value, RpcError> {
    let subject = request.subject().ok_or_else(sdk::internal_error)?;
    let Subject { kind, name, pointer } = &subject;
    let text = match why {
        NotFound::InvalidUri => format!("`{name}` is not a URI"),
        NotFound::Name | NotFound::Uri(_) => format!("No {} matches `{name}`", kind.noun()),
        NotFound::DisabledName | NotFound::DisabledUri(_) | NotFound::DisabledTemplate(_) => {
            format!("The {} `{name}` is disabled", kind.noun())
        }
    };
    trace.refuse_field(Rule::Lookup, pointer, text);
    let error = sdk::not_found(instance.generation, &subject, why);
    if instance.generation.unknown_tool_is_a_result() { request.fail_with(error) } else { Err(error) }
}

pub fn refuse_size(instance: &Instance, request: &Request, limit: u32, trace: &Trace) -> Result<Value, RpcError> {
    let tool = request.subject().ok_or_else(sdk::internal_error)?;
    note_found(&tool, trace);
    trace.refuse_field(Rule::Arguments, "/params/arguments", "The arguments hold more elements than you allow");
    request.fail_with(sdk::too_many_elements(instance.generation, &tool.name, limit))
}

pub fn refuse_arguments(
    instance: &Instance,
    request: &Request,
    issues: &[Issue],
    trace: &Trace,
) -> Result<Value, RpcError> {
    let problem = in_plain_words(issues);
    let within = issues.first().map(Issue::pointer).unwrap_or_default();
    let Some(subject) = request.subject() else {
        // A low-level handler's schema is for the whole of `params`.
        trace.refuse_field(Rule::Arguments, &format!("/params{within}"), problem);
        return Err(sdk::invalid_custom_params(instance.generation, &request.method, issues));
    };
    note_found(&subject, trace);
    let pointer = format!("/params/arguments{within}");
    if subject.kind == SubjectKind::Tool {
        let text = format!("{problem}. This comes back as a tool result, so that a model can read it and retry");
        trace.refuse_field(Rule::Arguments, &pointer, text);
        request.fail_with(sdk::invalid_tool_arguments(instance.generation, &subject.name, issues))
    } else {
        trace.refuse_field(Rule::Arguments, &pointer, problem);
        Err(sdk::invalid_prompt_arguments(instance.generation, &subject.name, issues))
    }
}
