//! What the learner's code sends of its own accord: notifications, log messages and, in the legacy era, requests.

use serde_json::Value;

use crate::platform;
use crate::protocol::capabilities::Need;
use crate::protocol::json::{Loosely, object};
use crate::protocol::{Era, LOG_LEVELS, RpcError, message, schemas};
use crate::sandbox::protocol::{Outbound, OutboundKind, OutboundOutcome, SettleOutbound};
use crate::server::instance::{ActiveRequest, Instance, Outlet};
use crate::server::sdk_wording as sdk;
use crate::trace::{Rule, Trace};

const TIMEOUT_MS: u32 = 60_000;

pub struct RequestToClient {
    pub method: String,
    pub params: Value,
    pub timeout_ms: u32,
    pub wants_progress: bool,
}

/// Sends a message if the SDK would, and tells the code that is waiting how that went.
pub fn send(instance: &Instance, outbound: Outbound) {
    let Outbound { number, kind, method, params, handler, related_request, timeout_ms } = outbound;
    let active = instance.active_requests();
    let owner = active
        .iter()
        .find(|request| (handler.is_some() && request.handler.get() == handler) || request.id == related_request);
    let outlet = match owner {
        Some(request) => Some(request.delivery.outlet.clone()),
        None => instance.general_outlet.borrow().clone(),
    };
    // A message that belongs to no request is still shown beside the one that is running.
    let trace = owner.or(active.last()).map(|request| request.delivery.trace.clone()).unwrap_or_default();
    let sandbox = instance.sandbox().clone();
    let settle = move |outcome| sandbox.post(&SettleOutbound { number, outcome });

    match kind {
        OutboundKind::Log => {
            match reason_to_drop_log(instance, owner.map(AsRef::as_ref), params["level"].text()) {
                Some(reason) => trace.skip(Rule::Notify, format!("A log message is dropped: {reason}")),
                None => notify(&method, params, outlet, &trace),
            }
            settle(OutboundOutcome::Result(Value::Null));
        }
        OutboundKind::Notification => {
            if let Err(message) = check_notification(instance, &method) {
                return settle(OutboundOutcome::NotSent(message));
            }
            notify(&method, params, outlet, &trace);
            settle(OutboundOutcome::Result(Value::Null));
        }
        OutboundKind::Request | OutboundKind::HelperRequest => {
            let is_helper = kind == OutboundKind::HelperRequest;
            if let Err(message) = check_request(instance, &method, &params, is_helper) {
                return settle(OutboundOutcome::NotSent(message));
            }
            if outlet.is_some() {
                trace.pass(Rule::Ask, format!("Your handler sends `{method}` and waits"));
            } else {
                let advice = "Pass `relatedRequestId` in its options, and it goes on this request's own stream";
                trace
                    .skip(Rule::Ask, format!("Your handler sends `{method}`, but no open stream carries it. {advice}"));
            }
            let params = if is_helper { with_mode(&method, params) } else { params };
            let timeout_ms = timeout_ms.unwrap_or(TIMEOUT_MS);
            let answer = ask(instance, RequestToClient { method, params, timeout_ms, wants_progress: false }, outlet);
            platform::spawn(async move {
                settle(match answer.await {
                    Ok(result) => OutboundOutcome::Result(result),
                    Err(error) => OutboundOutcome::Error(error.into_json()),
                });
            });
        }
    }
}

fn notify(method: &str, params: Value, outlet: Option<Outlet>, trace: &Trace) {
    let is_carried = outlet.is_some_and(|outlet| outlet(message::notification(method, params)));
    if is_carried {
        trace.pass(Rule::Notify, format!("Your code sent `{method}`"));
    } else {
        trace.skip(Rule::Notify, format!("Your code sent `{method}`, but no open stream carries it"));
    }
}

fn reason_to_drop_log(instance: &Instance, owner: Option<&ActiveRequest>, level: &str) -> Option<&'static str> {
    if !instance.declares("logging") {
        return Some("the server does not declare `logging`");
    }
    let threshold = match (instance.era, owner) {
        (Era::Modern, Some(request)) => match request.log_level.borrow().clone() {
            Some(threshold) => Some(threshold),
            None => return Some("the request named no log level"),
        },
        _ => instance.session.borrow().log_level.clone(),
    };
    let rank = |level: &str| LOG_LEVELS.iter().position(|known| *known == level);
    (rank(level) < threshold.as_deref().and_then(rank)).then_some("it is below the level asked for")
}

fn check_notification(instance: &Instance, method: &str) -> Result<(), String> {
    if instance.rules_out(method) {
        return Err(sdk::notification_is_of_another_era(method, instance.era));
    }
    let capability = match method {
        "notifications/message" => "logging",
        "notifications/resources/updated" | "notifications/resources/list_changed" => "resources",
        "notifications/tools/list_changed" => "tools",
        "notifications/prompts/list_changed" => "prompts",
        _ => return Ok(()),
    };
    if instance.declares(capability) { Ok(()) } else { Err(sdk::server_lacks_capability(capability, method)) }
}

fn check_request(instance: &Instance, method: &str, params: &Value, is_helper: bool) -> Result<(), String> {
    match instance.era {
        Era::Modern if is_helper => Err(sdk::modern_server_cannot_ask(method)),
        Era::Modern if Era::Modern.lacks(method) => Err(sdk::method_is_of_another_era(method, Era::Modern)),
        Era::Legacy if is_helper => match Need::of(method, params) {
            // The helpers check only for a member: a mode of elicitation, or tools in sampling.
            Some(need @ Need { member: Some(member), .. })
                if !need.is_met(&instance.session.borrow().client.capabilities) =>
            {
                Err(sdk::client_lacks_capability(need.capability, member))
            }
            _ => Ok(()),
        },
        Era::Modern | Era::Legacy => Ok(()),
    }
}

/// The SDK's elicitation helpers always name their mode.
pub fn with_mode(method: &str, mut params: Value) -> Value {
    if method == "elicitation/create" && params.is_object() && !params.has("mode") {
        params["mode"] = "form".into();
    }
    params
}

/// Sends a request to the client at once, and waits for its answer.
pub fn ask(
    instance: &Instance,
    request: RequestToClient,
    outlet: Option<Outlet>,
) -> impl Future<Output = Result<Value, RpcError>> + use<> {
    let RequestToClient { method, mut params, timeout_ms, wants_progress } = request;
    let generation = instance.generation;
    let (id, answer) = instance.await_answer();
    if wants_progress && (params.is_object() || params.is_null()) {
        let mut meta = params["_meta"].as_object().cloned().unwrap_or_default();
        meta.insert("progressToken".into(), id.into());
        params["_meta"] = meta.into();
    }
    let send = move |message| outlet.as_ref().is_some_and(|outlet| outlet(message));
    send(message::request(id.into(), &method, params));
    async move {
        let Some(answer) = platform::within(timeout_ms, answer).await else {
            let error = sdk::request_timed_out(generation);
            let params = object([("requestId", id.into()), ("reason", error.message.as_str().into())]);
            send(message::notification("notifications/cancelled", params));
            return Err(error);
        };
        let mut answer = answer.map_err(|_| sdk::connection_closed(generation))?;
        if let Some(error) = answer.get("error") {
            return Err(sdk::error_from_client(generation, RpcError::from_json(error)));
        }
        let issues = schemas::client_result(&method).map(|shape| shape.issues(&answer["result"])).unwrap_or_default();
        if issues.is_empty() { Ok(answer["result"].take()) } else { Err(sdk::invalid_client_result(&method, &issues)) }
    }
}
