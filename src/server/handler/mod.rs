//! The handler layer: runs the learner's code, and records how it ended.

pub mod outbound;

use serde_json::Value;

use super::instance::{ActiveRequest, Instance};
use super::request::{Request, Subject};
use super::sdk_wording as sdk;
use super::validation::arguments;
use crate::protocol::meanings::code;
use crate::protocol::{Era, MAY_ASK_FOR_INPUT, RpcError, envelope};
use crate::sandbox::Notice;
use crate::sandbox::protocol::{HandlerEnding, HandlerEvent, Returned, RunHandler, Thrown};
use crate::trace::{Rule, Trace};

/// An error means that the sandbox could not say how the handler ended, as after an endless loop.
pub async fn run(instance: &Instance, request: &Request, active: &ActiveRequest) -> Result<HandlerEnding, RpcError> {
    let operation = RunHandler {
        instance: instance.handle.id,
        request_id: active.id.clone(),
        method: request.method.clone(),
        params: request.params().clone(),
        envelope: request.envelope.clone(),
        input_responses: request.input_responses.clone(),
        request_state: request.request_state.as_ref().and_then(Value::as_str).map(str::to_owned),
        client: match instance.era {
            Era::Modern => request.modern_client(),
            Era::Legacy => instance.session.borrow().client.clone(),
        },
        session_id: instance.session.borrow().id.clone(),
        http: active.delivery.http.clone(),
    };
    active.log_level.replace(request.envelope[envelope::LOG_LEVEL].as_str().map(str::to_owned));

    let trace = active.delivery.trace.clone();
    let subject = request.subject();
    let on_event = move |event| note_progress(event, subject.as_ref(), &trace);
    let running = instance.sandbox().start_with_events(&operation, on_event);
    active.handler.set(Some(running.handle.id));
    running.output().await.map_err(|failure| {
        active.delivery.trace.refuse(Rule::Outcome, failure.to_string());
        RpcError::internal(failure.message)
    })
}

fn note_progress(event: HandlerEvent, subject: Option<&Subject>, trace: &Trace) {
    match event {
        HandlerEvent::StateVerified => trace.pass(Rule::State, "Your `verify` accepted `requestState`"),
        HandlerEvent::StateUnverified => {
            trace.skip(Rule::State, "Nobody verified `requestState`: it reaches your handler as the client sent it");
        }
        HandlerEvent::StartedValidated | HandlerEvent::StartedUnvalidated => {
            if let Some(subject) = subject {
                arguments::note_found(subject, trace);
            }
            if matches!(event, HandlerEvent::StartedValidated) {
                trace.pass(Rule::Arguments, "The arguments fit the schema that you registered");
            }
            trace.pass(Rule::Handler, "Your handler runs");
        }
    }
}

pub fn note_return(returned: &Returned, trace: &Trace) {
    if !returned.is_from_handler {
        trace.pass(Rule::BuiltIn, "The SDK builds the answer from what you registered");
    } else if returned.result["isError"] == true {
        trace.refuse(Rule::Outcome, "Your handler reported a failure with `isError`");
    } else if returned.result["resultType"] != "input_required" {
        trace.pass(Rule::Outcome, "Your handler returned");
    }
}

pub fn report_throw(instance: &Instance, request: &Request, thrown: Thrown, trace: &Trace) -> Result<Value, RpcError> {
    (instance.notify)(Notice::Threw(thrown.failure));
    let error = RpcError::from_json(&thrown.error);
    let asks_for_url_visit = error.code == code::URL_ELICITATION;
    if error.code == code::MISSING_CAPABILITY && instance.era == Era::Modern {
        trace.refuse(Rule::Capability, "Your code says that it needs a capability which the request did not declare");
        return Err(error);
    } else if request.calls_registered_tool() && !asks_for_url_visit {
        trace
            .refuse(Rule::Outcome, "Your handler threw. The SDK sends the message, unfiltered, as an `isError` result");
        return request.fail_with(error);
    }
    trace.refuse(Rule::Outcome, "Your code threw, and the SDK sends that as a JSON-RPC error");
    if asks_for_url_visit && instance.era == Era::Modern && MAY_ASK_FOR_INPUT.contains(&request.method.as_str()) {
        return Err(sdk::url_elicitation_cannot_be_thrown());
    }
    Err(error)
}
