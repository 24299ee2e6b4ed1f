//! `subscriptions/listen`: who is listening, and for what.

use futures::channel::oneshot;
use serde_json::Value;
use std::cell::RefCell;

use super::connection::{Connection, Outlet};
use crate::protocol::envelope::{SERVER_INFO, SUBSCRIPTION_ID};
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{Era, Message, RpcError, message, schemas};
use crate::trace::{Trace, rules};

pub const LISTEN: &str = "subscriptions/listen";
const MAX_SUBSCRIPTIONS: usize = 1024;
const UPDATED: &str = "notifications/resources/updated";
/// The filter's key, the capability that it rests on, that capability's flag, and the notification.
const TOPICS: [(&str, &str, &str, &str); 4] = [
    ("toolsListChanged", "tools", "listChanged", "notifications/tools/list_changed"),
    ("promptsListChanged", "prompts", "listChanged", "notifications/prompts/list_changed"),
    ("resourcesListChanged", "resources", "listChanged", "notifications/resources/list_changed"),
    ("resourceSubscriptions", "resources", "subscribe", UPDATED),
];

pub struct Subscription {
    pub id: Value,
    pub filter: Value,
    /// Set when the file's own bus feeds this subscription, by its stream's number.
    pub stream: Option<u64>,
    server_info: Value,
    trace: Trace,
}

struct Listener {
    subscription: Subscription,
    outlet: Outlet,
    /// Dropped when the subscription ends, and cancelled when its stream does.
    alive: Option<oneshot::Sender<()>>,
}

#[derive(Default)]
pub struct Subscriptions(RefCell<Vec<Listener>>);

pub fn is_change(method: &str) -> bool {
    TOPICS.iter().any(|topic| topic.3 == method)
}

/// The notification for an event on the SDK's bus, such as `{ kind: 'tools_list_changed' }`.
pub fn notification_for(change: &Value) -> Value {
    match change["kind"].text().strip_suffix("_list_changed") {
        Some(list) => message::notification(&format!("notifications/{list}/list_changed"), Value::Null),
        None => message::notification(UPDATED, object([("uri", change["uri"].clone())])),
    }
}

impl Subscription {
    pub fn acknowledgement(&self) -> Value {
        self.stamp(message::notification(
            "notifications/subscriptions/acknowledged",
            object([("notifications", self.filter.clone())]),
        ))
    }

    /// The reply with which a server ends a subscription on purpose.
    pub fn farewell(&self) -> Value {
        let meta = object([(SUBSCRIPTION_ID, self.id.clone()), (SERVER_INFO, self.server_info.clone())]);
        message::reply(&self.id, Ok(object([("resultType", "complete".into()), ("_meta", meta)])))
    }

    fn stamp(&self, mut notification: Value) -> Value {
        let mut params = notification["params"].as_object().cloned().unwrap_or_default();
        let mut meta = params.get("_meta").and_then(Value::as_object).cloned().unwrap_or_default();
        meta.insert(SUBSCRIPTION_ID.into(), self.id.clone());
        params.insert("_meta".into(), meta.into());
        notification["params"] = params.into();
        notification
    }

    fn wants(&self, notification: &Value) -> bool {
        let asked = TOPICS.iter().find(|topic| notification["method"] == topic.3).map(|topic| &self.filter[topic.0]);
        asked.is_some_and(|asked| *asked == true || asked.items().contains(&notification["params"]["uri"]))
    }
}

impl Subscriptions {
    /// Works out which part of a request this server can honour.
    pub fn grant(
        &self,
        connection: &Connection,
        request: &Message,
        limit: Option<u64>,
        trace: &Trace,
    ) -> Result<Subscription, RpcError> {
        self.0.borrow_mut().retain(|listener| !listener.alive.as_ref().is_some_and(oneshot::Sender::is_canceled));
        trace.pass(rules::METHOD, "The SDK serves `subscriptions/listen` itself");
        if self.0.borrow().len() >= limit.map_or(MAX_SUBSCRIPTIONS, |limit| limit as usize) {
            trace.refuse(rules::BUILT_IN, "", "Too many subscriptions are open");
            return Err(RpcError::internal("Subscription limit reached"));
        }
        if let Some(issue) =
            schemas::request(LISTEN, Era::Modern).and_then(|shape| shape.issues(&request.json).into_iter().next())
        {
            trace.refuse(
                rules::PARAMS,
                &issue.pointer(),
                format!("`{}` is malformed. {}", issue.dotted_path(), issue.message),
            );
            return Err(RpcError::invalid_params(
                "Invalid params: 'notifications' is required and must be a valid SubscriptionFilter",
            ));
        }
        let mut filter = empty();
        for (key, capability, flag, _) in TOPICS {
            let asked = &request.params()["notifications"][key];
            if *asked != true && asked.items().is_empty() {
                continue;
            } else if connection.made["capabilities"][capability][flag] == true {
                filter[key] = asked.clone();
            } else {
                trace.skip(
                    rules::BUILT_IN,
                    format!("`{key}` is left out: the server does not declare `{capability}.{flag}`"),
                );
            }
        }
        trace.pass(rules::BUILT_IN, "The SDK acknowledges the part of the filter that it will honour");
        Ok(Subscription {
            id: request.id().clone(),
            filter,
            stream: None,
            server_info: connection.made["info"].clone(),
            trace: trace.clone(),
        })
    }

    pub fn add(&self, subscription: Subscription, outlet: Outlet, alive: Option<oneshot::Sender<()>>) {
        self.0.borrow_mut().push(Listener { subscription, outlet, alive });
    }

    pub fn cancel(&self, id: &Value) -> bool {
        self.0.borrow_mut().extract_if(.., |listener| listener.subscription.id == *id).count() > 0
    }

    /// Whether anyone got it.
    pub fn publish(&self, notification: &Value) -> bool {
        self.publish_to(None, notification)
    }

    pub fn publish_to(&self, stream: Option<u64>, notification: &Value) -> bool {
        let listeners = self.0.borrow();
        let deliver = |Listener { subscription, outlet, .. }: &&Listener| {
            let is_delivered = subscription.wants(notification) && outlet(subscription.stamp(notification.clone()));
            if is_delivered {
                subscription.trace.pass(
                    rules::DELIVERY,
                    format!("`{}` matches the filter, and is delivered", notification["method"].text()),
                );
            }
            is_delivered
        };
        listeners.iter().filter(|listener| listener.subscription.stream == stream).filter(deliver).count() > 0
    }

    pub fn each_trace(&self, note: impl Fn(&Trace)) {
        self.0.borrow().iter().for_each(|listener| note(&listener.subscription.trace));
    }

    pub fn close(&self) {
        for Listener { subscription, outlet, .. } in self.0.take() {
            outlet(subscription.farewell());
        }
    }
}
