//! Sends the bench's requests to the engine and to the official SDK, and says where the two differ.

use serde_json::{Value, json};
use std::rc::Rc;

use super::Bench;
use super::bench::SEED;
use crate::client::{Ending, Exchange, ExchangeSet};
use crate::course::{Attempt, Grader, Observer, Role, Scenario, Step};
use crate::protocol::headers;
use crate::protocol::json::{Loosely, object};
use crate::sandbox::{Generation, Sandbox};
use crate::target::{SandboxTarget, ServedBy};

/// HTTP's own business, on which MCP has no say.
const UNCOMPARED_HEADERS: [&str; 4] = ["content-length", "date", "connection", "transfer-encoding"];

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Same,
    /// The same, apart from these parts, which also differ between two runs on the engine.
    Varies(Vec<String>),
    Different(Vec<String>),
    NotCompared(&'static str),
}

pub struct Compared {
    pub engine: Rc<Exchange>,
    pub official: Rc<Exchange>,
    pub finding: Finding,
}

pub struct Comparison {
    pub generation: Generation,
    pub requests: Vec<Compared>,
    /// How many exchanges one side had and the other had not.
    pub unpaired: usize,
}

impl Comparison {
    pub async fn run(bench: &Bench, sandbox: &Sandbox) -> Result<Self, String> {
        let generation = match bench.pair.get().ok_or("No server is running.")?.server.info().served_by {
            ServedBy::Engine(generation) => generation,
            ServedBy::OfficialSdk { .. } => return Err("This file runs on the official SDK already.".into()),
            ServedBy::OwnCode => return Err("This file uses no SDK, so there is nothing to compare it with.".into()),
        };
        let steps = bench.steps_on_wire();
        if !steps.iter().any(Step::sends) {
            return Err("The wire has no request of yours to compare. Send one first.".into());
        }
        let engine = SandboxTarget::engine(sandbox);
        let ours = traffic_on(bench, &engine, &steps).await?;
        let theirs = traffic_on(bench, &SandboxTarget::official_sdk(sandbox), &steps).await?;
        let seem_to_differ = ours.iter().zip(&theirs).any(|(one, other)| !differences(one, other).is_empty());
        // After the official run, so that a clock that has moved between the first two has moved here too.
        let ours_again = if seem_to_differ { traffic_on(bench, &engine, &steps).await? } else { ours.clone() };
        let compare = |(index, (engine, official)): (usize, (&Rc<Exchange>, &Rc<Exchange>))| Compared {
            finding: judge(engine, official, ours_again.get(index).unwrap_or(engine)),
            engine: engine.clone(),
            official: official.clone(),
        };
        let requests = ours.iter().zip(&theirs).enumerate().map(compare).collect();
        Ok(Self { generation, requests, unpaired: ours.len().abs_diff(theirs.len()) })
    }

    pub fn summary(&self) -> String {
        let count =
            |is_counted: fn(&Finding) -> bool| self.requests.iter().filter(|it| is_counted(&it.finding)).count();
        let uncompared = count(|finding| matches!(finding, Finding::NotCompared(_)));
        let differences = self.unpaired + count(|finding| matches!(finding, Finding::Different(_)));
        let total = self.requests.len();
        format!(
            "Your file ran on both. Compared: {} of {total} exchanges. Differences: {differences}. \
             That covers the status, the headers and every message, but not the order of keys, session ids or signed state.",
            total - uncompared
        )
    }
}

fn judge(engine: &Exchange, official: &Exchange, engine_again: &Exchange) -> Finding {
    let found = differences(engine, official);
    let both = [engine, official];
    if both.iter().all(|side| side.ending() == Some(Ending::TimedOut)) {
        return Finding::NotCompared("neither side answered in time");
    }
    if both.iter().all(|side| side.status() == Some(404) && side.reply()["error"]["code"] != -32601) {
        return Finding::NotCompared("on both sides it stopped at a 404, before it reached your server");
    }
    let unsteady = differences(engine, engine_again);
    let (varying, real): (Vec<_>, Vec<_>) = found.into_iter().partition(|path| unsteady.contains(path));
    match (real.is_empty(), varying.is_empty()) {
        (false, _) => Finding::Different(real),
        (true, false) => Finding::Varies(varying),
        (true, true) => Finding::Same,
    }
}

fn differences(one: &Exchange, other: &Exchange) -> Vec<String> {
    let mut paths = vec![];
    walk(Some(&response_of(one)), Some(&response_of(other)), "", &mut paths);
    paths
}

fn response_of(exchange: &Exchange) -> Value {
    let mut response = object([("status", exchange.status().into()), ("reply", exchange.reply().clone())]);
    for (name, value) in exchange.head().iter().flat_map(|head| &head.headers.0) {
        let name = name.to_ascii_lowercase();
        if !UNCOMPARED_HEADERS.contains(&name.as_str()) {
            let is_random = name.eq_ignore_ascii_case(headers::SESSION);
            response["headers"][&name] = if is_random { json!(true) } else { json!(value) };
        }
    }
    let received = exchange.received();
    let others = received.iter().filter(|frame| frame.json != response["reply"] || frame.json.is_null());
    let others =
        others.map(|frame| if frame.json.is_null() { json!(frame.text) } else { frame.json.clone() }).collect();
    response["messages"] = others;
    response
}

fn walk(one: Option<&Value>, other: Option<&Value>, path: &str, paths: &mut Vec<String>) {
    let within = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
    match (one, other) {
        _ if one == other || path.ends_with(".requestState") => {}
        (Some(one @ Value::Object(_)), Some(other @ Value::Object(_))) => {
            for (key, _) in one.fields().chain(other.fields().filter(|(key, _)| !one.has(key))) {
                walk(one.get(key), other.get(key), &within(key), paths);
            }
        }
        (Some(Value::Array(one)), Some(Value::Array(other))) => {
            for index in 0..one.len().max(other.len()) {
                walk(one.get(index), other.get(index), &within(&index.to_string()), paths);
            }
        }
        _ => paths.push(path.into()),
    }
}

/// Sends the steps to a new server.
async fn traffic_on(bench: &Bench, target: &SandboxTarget, steps: &[Step]) -> Result<Vec<Rc<Exchange>>, String> {
    let seen = Rc::<ExchangeSet>::default();
    let noted = seen.clone();
    let observer = Observer { on_exchange: Rc::new(move |exchange| _ = noted.add(exchange)), ..Observer::default() };
    let workspace = bench.workspace.get();
    let mut lesson = Rc::unwrap_or_clone(bench.lesson.get());
    lesson.files.insert(workspace.server_name.clone(), bench.server_source());
    let scenario = Scenario {
        server: workspace.server_name.clone(),
        setup: bench.setup.get(),
        vary: workspace.vary.clone(),
        steps: steps.iter().map(|step| Step { expect: None, ..step.clone() }).collect(),
    };
    let source = bench.source();
    let attempt = (workspace.role != Role::Server).then_some(Attempt { role: workspace.role, source: &source });
    let grader = Grader { target, sandbox: &target.sandbox, lesson: &lesson, observer, seed: SEED };
    grader.run(&scenario, attempt).await.obstacle().map_or_else(|| Ok(seen.take()), Err)
}
