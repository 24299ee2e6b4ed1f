//! The checks, in the order in which a request meets them.
//!
//! Each line calls into one layer, and a `?` is a place where the request can be refused. The order is the SDK's own,
//! so the layers interleave: a header can be compared with the body only once the body has been read.
//!
//! | A request | Goes through |
//! |---|---|
//! | Modern, over HTTP | [`before_the_sdk`], [`http_request`], `modern_message`, `result_of` |
//! | Legacy, over HTTP | [`before_the_sdk`], [`http_request`] or [`session_request`], `legacy_messages`, `result_of` |
//! | On stdio | `stdio_line`, `result_of` |

use serde_json::Value;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::instance::{ActiveRequest, Delivery, Instance, Route};
use super::jsonrpc::Body;
use super::request::Request;
use super::subscriptions::LISTEN;
use super::transport::legacy::LegacyTransport;
use super::transport::modern::HttpHandler;
use super::transport::session_table::SessionTable;
use super::transport::stdio::{Line, StdioProcess};
use super::transport::{Incoming, Refusal, bearer, guards, http, legacy, mirrored_headers, modern, stdio};
use super::{built_in, era, handler, jsonrpc, reply, validation};
use crate::protocol::{Era, Message, RpcError};
use crate::sandbox::protocol::{HandlerEnding, TransportOptions};
use crate::trace::Trace;

/// What you would mount in front of the SDK. The workbook does it for a file that only makes a server.
pub struct Front {
    pub checks_hostnames: bool,
    /// False for a file that routes its own requests.
    pub checks_path: bool,
    pub gate: Option<bearer::Gate>,
}

/// None of these checks happens unless you mount it. `Break` means that the request has had its answer.
pub fn before_the_sdk(front: &Front, incoming: &mut Incoming, now_ms: f64) -> Result<ControlFlow<()>, Refusal> {
    if front.checks_hostnames {
        guards::check_host_and_origin(incoming)?;
    }
    if let Some(gate) = &front.gate
        && bearer::asks_for_metadata(incoming)
    {
        bearer::send_metadata(gate, incoming);
        return Ok(ControlFlow::Break(()));
    }
    if front.checks_path {
        http::check_path(incoming)?;
    }
    if let Some(gate) = &front.gate {
        incoming.auth = Some(bearer::check_token(gate, incoming, now_ms)?);
    }
    Ok(ControlFlow::Continue(()))
}

/// SDK v2's `createMcpHandler`: a fresh instance for each request, in whichever era the request speaks.
pub async fn http_request(endpoint: &HttpHandler, incoming: &Incoming) -> Result<(), Refusal> {
    let rejects_legacy = endpoint.options.rejects_legacy;
    guards::note_missing_guards(incoming);
    http::check_is_post(incoming)?;
    http::check_size(incoming, endpoint.options.max_body_bytes)?;
    http::check_content_type(incoming)?;
    let body = jsonrpc::read_for_either_era(incoming, rejects_legacy)?;

    if let Body::One(message) = &body {
        era::check_handshake_is_legacy(incoming, message)?;
        if let Some(version) = era::modern_version_over_http(incoming, message)? {
            return modern_message(endpoint, incoming, body.into_messages().remove(0), &version).await;
        }
        if rejects_legacy {
            return Err(era::refuse_legacy_over_http(incoming, message));
        }
        era::note(Era::Legacy, message, &incoming.trace);
    }
    let instance = endpoint.new_instance(Era::Legacy, incoming, body.only_message()).await?;
    let transport = LegacyTransport::new(instance, TransportOptions::default());
    http::check_accepts_json_and_events(incoming)?;
    jsonrpc::check_was_json(&body)?;
    legacy_messages(&transport, incoming, body.into_messages()).await
}

async fn modern_message(
    endpoint: &HttpHandler,
    incoming: &Incoming,
    message: Message,
    version: &str,
) -> Result<(), Refusal> {
    era::check_envelope_over_http(incoming, &message)?;
    mirrored_headers::check_version_and_method_agree(incoming, &message, version)?;
    era::check_version(version, &incoming.trace).map_err(|error| Refusal::of(&message, 400, error))?;
    if message.is_request() {
        mirrored_headers::check_version_and_method_are_there(incoming, &message, version)?;
        mirrored_headers::check_name(incoming, &message)?;
    }
    let instance = endpoint.new_instance(Era::Modern, incoming, Some(&message)).await?;
    if !message.is_request() {
        jsonrpc::take_notification_or_answer(&instance, message, &incoming.trace);
        incoming.accept_with_no_reply();
        return Ok(());
    }
    if message.method() == LISTEN {
        return modern::listen(endpoint, incoming, instance, &message).await;
    }
    mirrored_headers::check_arguments(incoming, &instance, &message)?;
    bearer::check_scope_challenge(incoming, &instance, &message).await?;

    let response = modern::PendingResponse::new(endpoint, incoming, &instance, &message);
    if let Some(reply) = answer(&instance, message, response.delivery()).await {
        response.send(&reply);
    }
    Ok(())
}

/// SDK v1's way: a table that holds one instance and one transport for each session.
pub async fn session_request(table: &SessionTable, incoming: &Incoming) -> Result<(), Refusal> {
    let session = table.find_or_create(incoming).await?;
    legacy_request(&session.transport, incoming).await
}

/// The Streamable HTTP transport of the legacy era.
pub async fn legacy_request(transport: &LegacyTransport, incoming: &Incoming) -> Result<(), Refusal> {
    transport.check_is_usable(incoming)?;
    if let Some(allowed) = &transport.options.allow_lists {
        guards::check_allow_lists(incoming, allowed)?;
    }
    guards::note_missing_guards(incoming);
    match incoming.request.method.as_str() {
        "POST" => {
            http::check_accepts_json_and_events(incoming)?;
            http::check_content_type(incoming)?;
            http::check_size(incoming, transport.options.max_body_bytes)?;
            let messages = jsonrpc::read_for_legacy_era(incoming)?;
            era::note_legacy_transport(&incoming.trace);
            legacy_messages(transport, incoming, messages).await
        }
        "GET" => {
            http::check_accepts_events(incoming)?;
            transport.check_session(incoming)?;
            era::check_legacy_version_header(incoming)?;
            transport.hold_standalone_stream(incoming).await
        }
        "DELETE" => {
            transport.check_session(incoming)?;
            era::check_legacy_version_header(incoming)?;
            transport.end_session(incoming);
            Ok(())
        }
        _ => Err(http::refuse_other_methods(incoming)),
    }
}

async fn legacy_messages(
    transport: &LegacyTransport,
    incoming: &Incoming,
    messages: Vec<Message>,
) -> Result<(), Refusal> {
    let instance = &transport.instance;
    jsonrpc::check_batch_size(incoming, messages.len())?;
    if messages.iter().any(era::is_valid_initialize) {
        era::check_is_first_handshake(incoming, instance, messages.len())?;
        transport.open_session(incoming);
    } else {
        transport.check_session(incoming)?;
        era::check_legacy_version_header(incoming)?;
    }
    for request in messages.iter().filter(|message| message.is_request()) {
        bearer::check_scope_challenge(incoming, instance, request).await?;
    }

    let mut response = legacy::PendingResponse::new(transport, incoming, &messages);
    for message in messages {
        if message.is_request() {
            response.expect_reply(answer(instance, message, response.delivery()));
        } else {
            jsonrpc::take_notification_or_answer(instance, message, &incoming.trace);
        }
    }
    response.send().await;
    Ok(())
}

/// `serveStdio`: one process, one instance, and one era for as long as it lives. `Break` closes the transport.
pub(super) async fn stdio_line(process: &mut StdioProcess, line: Line) -> ControlFlow<()> {
    stdio::check_length(&line)?;
    let Some(message) = jsonrpc::read_line(&line.text, &line.trace) else {
        stdio::note_dropped(&line);
        return ControlFlow::Continue(());
    };
    let id = message.is_request().then(|| message.id().clone());
    if let Err(error) = stdio_message(process, message, &line).await
        && let Some(id) = id
    {
        process.send_error(&id, error);
    }
    ControlFlow::Continue(())
}

async fn stdio_message(process: &mut StdioProcess, message: Message, line: &Line) -> Result<(), RpcError> {
    let trace = &line.trace;
    let pinned_era = process.pinned_era();
    let Some(era) = era::choose_on_stdio(pinned_era, &process.plan, &message, trace)? else { return Ok(()) };
    let is_opening_modern_era = era == Era::Modern && pinned_era.is_none();
    if is_opening_modern_era {
        era::check_envelope(&message, trace)?;
        era::check_version(era::claimed_version(&message), trace)?;
    }
    let instance = process.instance_for(era, &message, trace).await?;

    if !message.is_request() {
        if !process.subscriptions.cancel_if_asked(&message, trace) {
            jsonrpc::take_notification_or_answer(&instance, message, trace);
        }
    } else if era == Era::Modern && message.method() == LISTEN {
        if !is_opening_modern_era {
            era::check_envelope_of_later_listen(&message, trace)?;
            era::check_version(era::claimed_version(&message), trace)?;
        }
        process.listen(&instance, &message, trace)?;
    } else {
        process.send_when_ready(answer(&instance, message, process.delivery(era, trace)), line);
    }
    Ok(())
}

/// The reply, or `None` if the request is cancelled. It can be cancelled from the moment that this is called.
fn answer(
    instance: &Rc<Instance>,
    message: Message,
    delivery: Delivery,
) -> impl Future<Output = Option<Value>> + use<> {
    let instance = instance.clone();
    let mut guard = instance.begin_request(message.id().clone(), delivery);
    async move {
        let active = guard.request.clone();
        let method = message.method().to_owned();
        let outcome = guard.unless_cancelled(result_of(&instance, message, &active)).await?;
        Some(reply::encode(&instance, &method, &active, outcome))
    }
}

/// From here on, a request takes the same way on both transports and in both eras.
async fn result_of(instance: &Instance, message: Message, active: &ActiveRequest) -> Result<Value, RpcError> {
    let trace = &active.delivery.trace;
    era::check_method(instance, message.method(), trace)?;
    let route = jsonrpc::check_method(instance, message.method(), trace)?;
    let mut request = Request::unpack(message, route, instance.generation);
    if instance.era == Era::Modern {
        era::check_lifted_envelope(&request.envelope, trace)?;
    }
    validation::check_params(instance, &mut request, trace)?;
    if route == Route::BuiltIn {
        return Ok(built_in::answer(instance, &request, trace));
    }

    // A legacy client cannot take `input_required`, so the shim gets the answers and the handler runs again.
    let mut round = 0;
    loop {
        round += 1;
        let ending = handler::run(instance, &request, active).await?;
        let result = judge_ending(instance, &request, ending, trace)?;
        if !era::input::is_asking(instance, &result) {
            return validation::results::check(instance, &request, result, trace);
        }
        let needs = era::input::check_input_requests(instance, &request, &result, trace)?;
        if instance.era == Era::Modern {
            era::input::check_capabilities(&request, &needs, trace)?;
            return Ok(result);
        }
        match era::input::ask_legacy_client(instance, &request, active, &needs, &result, round).await {
            Ok(answers) => request.retry_with(answers, &result),
            Err(error) => return request.fail_with(error),
        }
    }
}

/// These checks need your `verify`, your register and your zod schemas, so they run beside your handler, in
/// `sandbox/runtime/sdk/run-handler.ts`. It reports the first that failed, and the arms below are in that order.
fn judge_ending(
    instance: &Instance,
    request: &Request,
    ending: HandlerEnding,
    trace: &Trace,
) -> Result<Value, RpcError> {
    use validation::{arguments, results};
    match ending {
        HandlerEnding::BadState(reason) => Err(arguments::refuse_state(&reason, trace)),
        HandlerEnding::NotFound(why) => arguments::refuse_lookup(instance, request, &why, trace),
        HandlerEnding::TooManyElements(limit) => arguments::refuse_size(instance, request, limit, trace),
        HandlerEnding::BadArguments(issues) => arguments::refuse_arguments(instance, request, &issues, trace),
        HandlerEnding::Threw(thrown) => handler::report_throw(instance, request, thrown, trace),
        HandlerEnding::NoOutput => results::refuse_missing_output(instance, request, trace),
        HandlerEnding::BadOutput(issues) => results::refuse_output(instance, request, &issues, trace),
        HandlerEnding::Returned(returned) => {
            handler::note_return(&returned, trace);
            results::accept(instance, request, returned, trace)
        }
    }
}
