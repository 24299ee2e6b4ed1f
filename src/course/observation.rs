//! What a step's traffic shows, in the form that `expect` is held to.

use serde_json::Value;
use std::rc::Rc;

use crate::client::{Ending, Exchange, text_of};
use crate::protocol::headers::EVENT_STREAM;
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{Headers, Kind};
use crate::trace::rules;

pub const WIRE_KEYS: [&str; 28] = [
    "sent",
    "sentHeaders",
    "status",
    "headers",
    "stream",
    "body",
    "reply",
    "result",
    "error",
    "isError",
    "text",
    "messages",
    "notifications",
    "asked",
    "results",
    "rounds",
    "replies",
    "silent",
    "open",
    "timedOut",
    "stray",
    "console",
    "crashed",
    "returned",
    "threw",
    "passed",
    "leftOpen",
    "requests",
];
/// Only the engine can show these, so they are not judged on the official SDK.
pub const TRACE_KEYS: [&str; 5] = ["stoppedAt", "refusedBy", "checks", "handlerRuns", "factoryRuns"];

/// A path in what a step shows, for someone who has not read the lesson format.
pub fn in_words(path: &str) -> String {
    let words = match path {
        "" => "the outcome",
        "handlerRuns" => "the number of handler runs",
        "factoryRuns" => "the number of factory runs",
        "leftOpen" => "the number of pairs left open",
        "rounds" => "the number of requests",
        "replies" => "the number of replies",
        "passed" => "“your test passes”",
        "timedOut" => "“it hangs”",
        "silent" => "“nothing comes back”",
        "asked" => "what the server asks",
        "returned" => "what `main` returns",
        "stray" => "the stray lines on stdout",
        "stoppedAt" => "the layer that refuses",
        path => return format!("`{path}`"),
    };
    words.into()
}

/// `rounds` are the step's own requests, and `unasked` what else the server said meanwhile.
pub fn of(rounds: &[Rc<Exchange>], unasked: &[Rc<Exchange>]) -> Value {
    let frames: Vec<_> = rounds.iter().chain(unasked).flat_map(|exchange| exchange.received().clone()).collect();
    let of_kind = |wanted: fn(Kind) -> bool| {
        frames.iter().filter(move |frame| frame.kind().is_some_and(wanted)).map(|frame| frame.json.clone())
    };
    let results: Vec<Value> = rounds.iter().filter_map(|round| round.reply().get("result").cloned()).collect();
    let asked = results.iter().flat_map(|result| result["inputRequests"].fields().map(|(_, request)| request.clone()));
    let stray = unasked.iter().flat_map(|exchange| exchange.received().clone()).filter(|frame| frame.kind().is_none());
    let mut seen = object([
        ("messages", of_kind(|_| true).collect()),
        ("notifications", of_kind(|kind| kind == Kind::Notification).collect()),
        ("asked", asked.chain(of_kind(|kind| kind == Kind::Request)).collect()),
        ("replies", of_kind(Kind::is_reply).count().into()),
        ("silent", frames.is_empty().into()),
        ("stray", stray.map(|frame| frame.text).collect()),
        ("rounds", rounds.len().into()),
        ("results", results.into()),
    ]);
    if let Some(last) = rounds.last() {
        [of_last(last), of_traces(rounds, last)]
            .iter()
            .flat_map(Loosely::fields)
            .for_each(|(key, value)| seen[key] = value.clone());
    }
    seen
}

fn of_last(last: &Exchange) -> Value {
    let (reply, head) = (last.reply(), last.head());
    let http = last.sent.as_ref().and_then(|sent| sent.http.as_ref());
    let is_stream = head.as_ref().map(|head| head.headers.is_type(EVENT_STREAM));
    let body = last.received().last().filter(|_| is_stream == Some(false)).map(|frame| frame.json.clone());
    object([
        ("sent", last.request().clone()),
        ("sentHeaders", http.map(|http| by_name(&http.headers)).into()),
        ("status", last.status().into()),
        ("headers", head.as_ref().map(|head| by_name(&head.headers)).into()),
        ("stream", is_stream.into()),
        ("body", body.into()),
        ("reply", reply.clone()),
        ("result", reply["result"].clone()),
        ("error", reply["error"].clone()),
        ("isError", reply.has("result").then(|| reply["result"]["isError"] == true).into()),
        ("text", reply.has("result").then(|| text_of(&reply["result"])).into()),
        ("open", last.ending().is_none().into()),
        ("timedOut", (last.ending() == Some(Ending::TimedOut)).into()),
    ])
}

fn of_traces(rounds: &[Rc<Exchange>], last: &Exchange) -> Value {
    let refusal = last.trace.refusal();
    let mut checks = empty();
    last.trace.checks().iter().for_each(|check| checks[check.rule.id] = check.outcome.id().into());
    let count = |rule| rounds.iter().map(|round| round.trace.count(rule)).sum::<usize>().into();
    object([
        ("stoppedAt", refusal.as_ref().map_or("none", |check| check.rule.layer.id()).into()),
        ("refusedBy", refusal.as_ref().map_or("none", |check| check.rule.id).into()),
        ("checks", checks),
        ("handlerRuns", count(rules::HANDLER)),
        ("factoryRuns", count(rules::FACTORY)),
    ])
}

fn by_name(headers: &Headers) -> Value {
    headers.0.iter().map(|(name, _)| (name.to_ascii_lowercase(), headers.get(name))).collect()
}
