//! Rules for subscriptions: the acknowledgement, the filter, and the id on each message.

use serde_json::Value;
use std::rc::Rc;

use super::{Conversation, OpenRequest, catalogue};
use crate::client::Exchange;
use crate::doctor::Findings;
use crate::protocol::Era;
use crate::protocol::envelope::SUBSCRIPTION_ID;
use crate::protocol::json::Loosely;

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
/// Each kind of change, and the member of a filter that asks for it.
const TOPICS: [(&str, &str); 4] = [
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    ("notifications/resources/list_changed", "resourcesListChanged"),
    ("notifications/resources/updated", "resourceSubscriptions"),
];

fn asks_for(filter: &Value, topic: &str) -> bool {
    filter[topic] == true || !filter[topic].items().is_empty()
}

/// An update may be for a part of the resource that was named.
fn covers(filter: &Value, uri: &str) -> bool {
    filter["resourceSubscriptions"].items().iter().any(|named| uri.starts_with(named.text()))
}

impl Conversation {
    /// A notification from the server that may belong to a subscription. Returns that subscription's exchange.
    /// `opener` is the request whose response stream it came on.
    pub(super) fn check_subscribed(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        opener: Option<&Value>,
    ) -> Option<Rc<Exchange>> {
        let method = json["method"].text();
        let topic = TOPICS.iter().find(|(change, _)| *change == method).map(|(_, topic)| *topic);
        if method == "notifications/tools/list_changed" {
            self.tools.clear();
            self.knows_all_tools = false;
        }
        let Some(id) = json["params"]["_meta"].get(SUBSCRIPTION_ID) else {
            let is_modern = self.era == Some(Era::Modern) || self.open_requests().any(OpenRequest::is_subscription);
            if method == ACKNOWLEDGED || (topic.is_some() && is_modern) {
                findings.fault(line, &catalogue::UNASKED, format!("`{method}` carries no subscription id."));
            }
            if method == ACKNOWLEDGED {
                // One fault is enough, whichever subscription was meant.
                let open = self.open_requests().count();
                self.pending.client.values_mut().take(open).for_each(|request| request.is_acknowledged = true);
            }
            return None;
        };
        if let Some(opener) = opener.filter(|opener| opener["id"] != *id) {
            let cause =
                format!("`{method}` is for subscription {id}, but comes on the stream of request {}.", opener["id"]);
            findings.fault(line, &catalogue::OWN_STREAM, cause);
            return None;
        }
        let key = id.to_string();
        if !self.pending.client.contains_key(&key) {
            // Any other id may belong to a subscription from before the log began.
            let other_type = if id.is_string() { id.text().to_owned() } else { Value::from(key.as_str()).to_string() };
            if self.pending.client.get(&other_type).is_some_and(OpenRequest::is_subscription) {
                let cause = format!("`{method}` has subscription id {key}, but the request had {other_type}.");
                findings.fault(line, &catalogue::UNASKED, cause);
            } else if self.answered.contains(&key) && self.is_complete() && !self.is_http {
                let cause = format!("`{method}` is for subscription {key}, which has had its reply and so has ended.");
                findings.fault(line, &catalogue::UNASKED, cause);
            }
        }
        let subscription = self.pending.client.get_mut(&key)?;
        let was_acknowledged = std::mem::replace(&mut subscription.is_acknowledged, true);
        let filter = &subscription.params()["notifications"];
        if method == ACKNOWLEDGED {
            let granted = &json["params"]["notifications"];
            if let Some((_, topic)) =
                TOPICS.iter().find(|(_, topic)| asks_for(granted, topic) && !asks_for(filter, topic))
            {
                let cause = format!("The acknowledgement grants `{topic}`, which the client did not ask for.");
                findings.fault(line, &catalogue::ACKNOWLEDGEMENT, cause);
            }
        } else if topic.is_some_and(|topic| !asks_for(filter, topic)) {
            findings.fault(
                line,
                &catalogue::UNASKED,
                format!("`{method}` is sent on a subscription that did not ask for it."),
            );
        } else if topic == Some("resourceSubscriptions") && !covers(filter, json["params"]["uri"].text()) {
            let cause = "The update is for a resource that the subscription did not name, nor one within it.";
            findings.fault(line, &catalogue::UNASKED_GUESS, cause);
        } else if !was_acknowledged && !self.has_gaps {
            let cause = format!("`{method}` arrives before the subscription has been acknowledged.");
            findings.fault(line, &catalogue::ACKNOWLEDGEMENT, cause);
        }
        subscription.exchange.clone()
    }

    /// The result of `subscriptions/listen`, which closes the subscription.
    pub(super) fn check_subscription_end(
        &self,
        findings: &mut Findings,
        line: usize,
        result: &Value,
        request: &OpenRequest,
    ) {
        if !request.is_acknowledged && !self.has_gaps {
            let cause =
                "The server answers `subscriptions/listen` without acknowledging it. A result ends the subscription.";
            findings.fault(line, &catalogue::ACKNOWLEDGEMENT, cause);
        } else if result["_meta"][SUBSCRIPTION_ID] != request.json()["id"] {
            findings.fault(line, &catalogue::UNASKED, "The result that ends the subscription lacks its id in `_meta`.");
        }
    }
}
