//! `subscriptions/listen`: who is listening, and for what.

use futures::channel::oneshot;
use serde_json::Value;
use std::cell::RefCell;

use super::instance::{Instance, Outlet};
use super::{sdk_wording as sdk, validation};
use crate::protocol::envelope::{SERVER_INFO, SUBSCRIPTION_ID};
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{Era, Kind, Message, RpcError, message, schemas};
use crate::sandbox::protocol::{Change, ChangeKind};
use crate::trace::{Rule, Trace};

pub const LISTEN: &str = "subscriptions/listen";
const MAX_SUBSCRIPTIONS: u32 = 1024;

/// Something that a client can listen for.
struct Topic {
    /// Its key in the request's filter.
    key: &'static str,
    /// The server must declare `capability.flag`.
    capability: &'static str,
    flag: &'static str,
    notification: &'static str,
}

const TOOLS: Topic = Topic {
    key: "toolsListChanged",
    capability: "tools",
    flag: "listChanged",
    notification: "notifications/tools/list_changed",
};
const PROMPTS: Topic = Topic {
    key: "promptsListChanged",
    capability: "prompts",
    flag: "listChanged",
    notification: "notifications/prompts/list_changed",
};
const RESOURCES: Topic = Topic {
    key: "resourcesListChanged",
    capability: "resources",
    flag: "listChanged",
    notification: "notifications/resources/list_changed",
};
const ONE_RESOURCE: Topic = Topic {
    key: "resourceSubscriptions",
    capability: "resources",
    flag: "subscribe",
    notification: "notifications/resources/updated",
};
const TOPICS: [Topic; 4] = [TOOLS, PROMPTS, RESOURCES, ONE_RESOURCE];

pub fn is_change(method: &str) -> bool {
    TOPICS.iter().any(|topic| topic.notification == method)
}

pub fn notification_for(change: &Change) -> Value {
    let (topic, params) = match change.kind {
        ChangeKind::ToolsListChanged => (TOOLS, Value::Null),
        ChangeKind::PromptsListChanged => (PROMPTS, Value::Null),
        ChangeKind::ResourcesListChanged => (RESOURCES, Value::Null),
        ChangeKind::ResourceUpdated => (ONE_RESOURCE, object([("uri", change.uri.as_deref().into())])),
    };
    message::notification(topic.notification, params)
}

pub struct Subscription {
    /// Set when the file's own bus feeds this subscription: the number of the fetch that opened it.
    pub fetch: Option<u32>,
    id: Value,
    /// The part of the request's filter that the server honours.
    filter: Value,
    server_info: Value,
    trace: Trace,
}

impl Subscription {
    pub fn is_empty(&self) -> bool {
        self.filter == empty()
    }

    pub fn acknowledgement(&self) -> Value {
        let params = object([("notifications", self.filter.clone())]);
        self.stamp(message::notification("notifications/subscriptions/acknowledged", params))
    }

    /// The reply with which a server ends a subscription on purpose.
    pub fn closing_reply(&self) -> Value {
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
        let Some(topic) = TOPICS.iter().find(|topic| notification["method"] == topic.notification) else {
            return false;
        };
        let asked = &self.filter[topic.key];
        *asked == true || asked.items().contains(&notification["params"]["uri"])
    }
}

struct Listener {
    subscription: Subscription,
    outlet: Outlet,
    /// Dropped when the subscription ends, and cancelled when its stream does.
    alive: Option<oneshot::Sender<()>>,
}

#[derive(Default)]
pub struct Subscriptions(RefCell<Vec<Listener>>);

impl Subscriptions {
    /// Works out which part of a request this server can honour.
    pub fn grant(
        &self,
        instance: &Instance,
        request: &Message,
        limit: Option<u32>,
        trace: &Trace,
    ) -> Result<Subscription, RpcError> {
        self.0.borrow_mut().retain(|listener| !listener.alive.as_ref().is_some_and(oneshot::Sender::is_canceled));
        trace.pass(Rule::Method, "The SDK serves `subscriptions/listen` itself");
        if self.0.borrow().len() >= limit.unwrap_or(MAX_SUBSCRIPTIONS) as usize {
            trace.refuse(Rule::BuiltIn, "Too many subscriptions are open");
            return Err(sdk::subscription_limit_reached());
        }
        let issues = schemas::request(LISTEN, Era::Modern).map(|shape| shape.issues(&request.json));
        if let Some(issue) = issues.unwrap_or_default().first() {
            validation::note_malformed_params(issue, trace);
            return Err(sdk::invalid_subscription_filter());
        }

        let mut filter = empty();
        for Topic { key, capability, flag, .. } in TOPICS {
            let asked = &request.params()["notifications"][key];
            if *asked != true && asked.items().is_empty() {
                continue;
            }
            if instance.description.capabilities[capability][flag] == true {
                filter[key] = asked.clone();
            } else {
                let text = format!("`{key}` is left out: the server does not declare `{capability}.{flag}`");
                trace.skip(Rule::BuiltIn, text);
            }
        }
        trace.pass(Rule::BuiltIn, "The SDK acknowledges the part of the filter that it will honour");
        let server_info = instance.description.info.clone();
        Ok(Subscription { fetch: None, id: request.id().clone(), filter, server_info, trace: trace.clone() })
    }

    pub fn add(&self, subscription: Subscription, outlet: Outlet, alive: Option<oneshot::Sender<()>>) {
        self.0.borrow_mut().push(Listener { subscription, outlet, alive });
    }

    /// Says whether there was one with this id.
    pub fn remove(&self, id: &Value) -> bool {
        self.0.borrow_mut().extract_if(.., |listener| listener.subscription.id == *id).count() > 0
    }

    /// Ends the subscription that a message cancels, and says whether it cancels one.
    pub fn cancel_if_asked(&self, message: &Message, trace: &Trace) -> bool {
        let is_cancellation = message.kind == Kind::Notification && message.method() == "notifications/cancelled";
        let has_ended = is_cancellation && self.remove(&message.params()["requestId"]);
        if has_ended {
            trace.pass(Rule::Cancel, "The subscription ends");
        }
        has_ended
    }

    /// Says whether anyone got it.
    pub fn publish(&self, notification: &Value) -> bool {
        self.publish_to(None, notification)
    }

    /// To the subscriptions that have this [`Subscription::fetch`].
    pub fn publish_to(&self, fetch: Option<u32>, notification: &Value) -> bool {
        let mut is_delivered = false;
        for Listener { subscription, outlet, .. } in self.0.borrow().iter() {
            let is_wanted = subscription.fetch == fetch && subscription.wants(notification);
            if is_wanted && outlet(subscription.stamp(notification.clone())) {
                let text = format!("`{}` matches the filter, and is delivered", notification["method"].text());
                subscription.trace.pass(Rule::Delivery, text);
                is_delivered = true;
            }
        }
        is_delivered
    }

    /// The trace of each listen request.
    pub fn traces(&self) -> Vec<Trace> {
        self.0.borrow().iter().map(|listener| listener.subscription.trace.clone()).collect()
    }

    pub fn close(&self) {
        for Listener { subscription, outlet, .. } in self.0.take() {
            outlet(subscription.closing_reply());
        }
    }
}
