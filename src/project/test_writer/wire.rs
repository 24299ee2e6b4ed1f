//! Tests that send a request byte for byte: to a raw server, or because no well-behaved client would send it.

use serde_json::{Value, json};

use super::case::Case;
use super::{test, to_do_line};
use crate::client::Exchange;
use crate::project::code::{Code, literal, template};
use crate::project::replay::Seen;
use crate::protocol::headers::SESSION;
use crate::protocol::json::Loosely;
use crate::protocol::{Headers, Kind};
use crate::transport::Transport;

/// Why a step's bytes cannot simply be sent again.
pub fn obstacle(seen: &Seen) -> Option<&'static str> {
    let is_answer =
        |exchange: &Exchange| exchange.sent.as_ref().and_then(|sent| sent.body.kind()).is_some_and(Kind::is_reply);
    let is_asked = |exchange: &Exchange| exchange.received().iter().any(|frame| frame.kind() == Some(Kind::Request));
    let is_retry = |exchange: &Exchange| {
        exchange.request()["params"].has("requestState") || exchange.request()["params"].has("inputResponses")
    };
    let is_dialogue = seen.sent.iter().any(|exchange| is_answer(exchange) || is_asked(exchange));
    (is_dialogue || (seen.rounds.len() > 1 && seen.rounds.iter().any(|round| is_retry(round))))
        .then_some("it answers a question of the server's")
}

pub fn tests(transport: Transport, cases: &[Case]) -> Code {
    let mut code = Code::default();
    code.add(template!("tests/head"));
    code.add(if transport == Transport::Http { template!("tests/wire-http") } else { template!("tests/wire-stdio") });
    let mut sessions = vec![];
    for case in cases {
        let mut lines: Vec<String> = case.here.sent.iter().map(|exchange| sending(exchange, &mut sessions)).collect();
        let checks = if case.doubt().is_none() { checks(case) } else { vec![] };
        match lines.last_mut() {
            Some(last) if !checks.is_empty() => *last = format!("const received = {last}"),
            _ => lines.insert(0, to_do_line(case.doubt().unwrap_or("nothing came back that could be compared"))),
        }
        code.add(&test(&case.here, &[lines, checks].concat()));
    }
    code
}

/// `sessions` gathers the ids that the server has given out, which will be others when the test runs.
fn sending(exchange: &Exchange, sessions: &mut Vec<String>) -> String {
    let Some(sent) = &exchange.sent else { return String::new() };
    let compact = sent.body.json.to_string();
    let is_compact_json = sent.body.json.is_object() && sent.body.text == compact;
    let body = if is_compact_json {
        format!("JSON.stringify({})", literal(&sent.body.json))
    } else {
        json!(sent.body.text).to_string()
    };
    let Some(request) = &sent.http else {
        let id = exchange.reply().get("id").map(|id| format!(", {id}")).unwrap_or_default();
        return format!("await send({body}{id});");
    };
    let Headers(headers) = &request.headers;
    let value_of = |value: &String| if sessions.contains(value) { json!("SESSION") } else { json!(value) };
    let headers: Value = headers.iter().map(|(name, value)| (name.clone(), value_of(value))).collect();
    sessions.extend(exchange.head().as_ref().and_then(|head| head.headers.get(SESSION)));
    format!("await send({}, {}, {}, {body});", json!(request.method), json!(request.path), literal(&headers))
}

fn checks(case: &Case) -> Vec<String> {
    let (status, reply) = (case.here.status(), case.here.reply());
    let outcome = match (reply["error"]["code"].as_i64(), case.steady("/result")) {
        (Some(code), _) => Some(format!("assert.equal(received.reply.error.code, {code});")),
        _ if !reply.has("result") => None,
        (None, Some(result)) => Some(format!("assert.deepEqual(received.reply.result, {});", literal(&result))),
        (None, None) => Some("assert.ok(received.reply.result); // It differs from run to run.".into()),
    };
    status.map(|status| format!("assert.equal(received.status, {status});")).into_iter().chain(outcome).collect()
}
