//! The course's malformed requests, and what a server owes each. None of them calls a tool.

use serde_json::Value;

use super::Remark;
use super::visit::Visitor;
use crate::client::RequestSpec;
use crate::doctor::catalogue;
use crate::protocol::json::{Loosely, pointer_step};
use crate::protocol::meanings::code;
use crate::protocol::{Era, envelope, headers};

const UNKNOWN_METHOD: &str = "mcp-workbook/no-such-method";
const UNKNOWN_NOTIFICATION: &str = "notifications/mcp-workbook/no-such-thing";
const FUTURE_VERSION: &str = "2099-01-01";
const BROKEN_JSON: &str = r#"{"jsonrpc":"2.0","id":"cut off","meth"#;
const FOREIGN_ORIGIN: &str = "https://foreign.example";
const PATIENCE_MS: u32 = 600;

impl Visitor<'_> {
    pub(super) fn probe_patience_ms(&self) -> u32 {
        PATIENCE_MS + 2 * self.latency_ms.unwrap_or_default()
    }

    /// A request that each server of the era answers, and that does nothing.
    fn harmless(&self) -> RequestSpec {
        self.request(if self.outcome.era == Era::Modern { "server/discover" } else { "ping" }, Value::Null)
    }

    fn is_http(&self) -> bool {
        self.client.compose(&self.harmless(), false).http.is_some()
    }

    /// It goes first, because on stdio the official SDK checks only the first request's version.
    /// Returns false if the server is silent.
    pub(super) async fn refuses_or_serves_future_version(&mut self, patience_ms: u32) -> bool {
        let request = RequestSpec { version: Some(FUTURE_VERSION.into()), ..self.harmless() };
        let exchange = self.send(&request, patience_ms).await;
        self.collect(true);
        if exchange.reply()["result"].has("supportedVersions") {
            let cause = format!("The server serves a request for version {FUTURE_VERSION}, which does not exist.");
            self.remark(FUTURE_VERSION, Remark::Fault(&catalogue::SERVED_BAD_VERSION, cause));
        }
        self.heard.failure.take();
        !exchange.reply().is_null() || exchange.status().is_some()
    }

    /// The rules judge most of the replies from the transcript.
    pub(super) async fn provoke(&mut self) {
        let patience_ms = self.probe_patience_ms();
        let with_header = |name: &str, value: &str| RequestSpec {
            headers: vec![(name.into(), Some(value.into()))],
            ..self.harmless()
        };
        let mut requests = vec![
            self.request(UNKNOWN_METHOD, Value::Null),
            RequestSpec { id: Some("a text".into()), ..self.harmless() },
            RequestSpec { id: Some(0.into()), ..self.harmless() },
            self.request(UNKNOWN_NOTIFICATION, Value::Null),
        ];
        if self.outcome.era == Era::Modern {
            let pointer = format!("/params/_meta{}", pointer_step(envelope::CLIENT_CAPABILITIES));
            requests.push(RequestSpec { patches: vec![(pointer, None)], ..self.harmless() });
            requests.extend(self.is_http().then(|| with_header(headers::METHOD, "prompts/list")));
        }
        requests.extend(self.is_http().then(|| with_header("Origin", FOREIGN_ORIGIN)));
        let exchanges = futures::future::join_all(requests.iter().map(|request| self.send(request, patience_ms))).await;
        self.collect(true);

        let failure = self.heard.failure.take();
        if let Some(reason) = failure {
            let cause =
                format!("The server does not survive an unknown method, a notification or an unusual id. {reason}");
            return self.remark("", Remark::Fault(&catalogue::ANSWER, cause));
        }
        self.judge_unknown_method(&exchanges[0].reply());
        for (exchange, id) in exchanges[1..3].iter().zip(["\"a text\"", "0"]) {
            if exchange.reply().is_null() {
                let cause = format!("A request with the id {id} gets no reply with that id.");
                self.remark(&format!("\"id\":{id}"), Remark::Fault(&catalogue::REPLY_ID, cause));
            }
        }
        if self.is_http() && exchanges.last().is_some_and(|exchange| exchange.reply().has("result")) {
            let note = "The server serves a request from a foreign `Origin`. It must answer 403 unless it trusts every site. \
                        The official SDKs' bare handlers do not check it either.";
            self.remark(FOREIGN_ORIGIN, Remark::Note(note.into()));
        }
        self.send_broken_json(patience_ms).await;
    }

    fn judge_unknown_method(&mut self, reply: &Value) {
        let remark = match &reply["error"]["code"] {
            number if *number == code::METHOD_NOT_FOUND => return,
            _ if reply.has("result") => {
                Remark::Fault(&catalogue::UNKNOWN_METHOD, "A method that does not exist gets a result.".into())
            }
            Value::Null => {
                Remark::Fault(&catalogue::UNKNOWN_METHOD, "A method that does not exist gets no reply.".into())
            }
            number => Remark::Note(format!(
                "A method that does not exist gets error {number}, where -32601 is due. Version 1 of the official Python SDK does that too."
            )),
        };
        self.remark(UNKNOWN_METHOD, remark);
    }

    /// It goes last, since it may be the end of the server.
    async fn send_broken_json(&mut self, patience_ms: u32) {
        let broken = self.send(&RequestSpec { raw: Some(BROKEN_JSON.into()), ..self.harmless() }, patience_ms).await;
        let afterwards = self.send(&self.harmless(), patience_ms).await;
        self.collect(true);
        let is_refused = broken.status() == Some(400)
            || self.outcome.lines.iter().rev().take(50).any(|line| line.text.contains("-32700"));
        let failure = self.heard.failure.take();
        if afterwards.reply().is_null() {
            let cause = format!(
                "After a message that is not JSON, the server answers no more. {}",
                failure.unwrap_or_default()
            );
            self.remark("cut off", Remark::Fault(&catalogue::PARSE_ERROR, cause.trim_end().into()));
        } else if !is_refused {
            let note = "A message that is not JSON gets no error -32700. On stdio the official SDKs send none either.";
            self.remark("cut off", Remark::Note(note.into()));
        }
    }
}
