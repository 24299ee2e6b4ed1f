//! Sends the bench's requests to the engine and to the official SDK, and says where the two differ.

use serde_json::{Value, json};
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::Bench;
use super::bench::SEED;
use super::wire::diff;
use crate::client::{Ending, Exchange, ExchangeSet};
use crate::course::{Attempt, Grader, Observer, Role, Scenario, Step};
use crate::protocol::json::object;
use crate::protocol::{Kind, headers};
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
            ServedBy::OfficialSdk { .. } | ServedBy::Python => {
                return Err("This file runs on the official SDK already.".into());
            }
            ServedBy::OwnCode | ServedBy::Outside => {
                return Err("This file uses no SDK, so there is nothing to compare it with.".into());
            }
        };
        let steps = bench.steps_on_wire();
        if !steps.iter().any(Step::sends) {
            return Err("The wire has no request of yours to compare. Send one first.".into());
        }
        let engine = SandboxTarget::engine(sandbox);
        let ours = traffic_on(bench, &engine, &steps).await?;
        let theirs = traffic_on(bench, &SandboxTarget::official_sdk(sandbox), &steps).await?;
        let pairs = pair_up(&ours, &theirs);
        let seem_to_differ = pairs.iter().any(|(one, other)| !differences(one, other).is_empty());
        // After the official run, so that a clock that has moved between the first two has moved here too.
        let ours_again = if seem_to_differ { traffic_on(bench, &engine, &steps).await? } else { vec![] };
        let repeats = pair_up(&ours, &ours_again);
        let unpaired = ours.len() + theirs.len() - 2 * pairs.len();
        let compare = |(engine, official): (Rc<Exchange>, Rc<Exchange>)| {
            let again =
                repeats.iter().find(|(first, _)| Rc::ptr_eq(first, &engine)).map_or(&engine, |(_, again)| again);
            Compared { finding: judge(&engine, &official, again), engine, official }
        };
        Ok(Self { generation, requests: pairs.into_iter().map(compare).collect(), unpaired })
    }

    pub fn summary(&self) -> String {
        let count =
            |is_counted: fn(&Finding) -> bool| self.requests.iter().filter(|it| is_counted(&it.finding)).count();
        let uncompared = count(|finding| matches!(finding, Finding::NotCompared(_)));
        let differences = self.unpaired + count(|finding| matches!(finding, Finding::Different(_)));
        let total = self.requests.len();
        format!(
            "Your file ran on both. Compared: {} of {total} exchanges. Differences: {differences}. \
             That covers the status, the headers and every message, \
             but not the order of keys, session ids or signed state.",
            total - uncompared
        )
    }
}

/// Each exchange with the other side's next one of the same name, so that one extra does not shift the rest.
fn pair_up(one: &[Rc<Exchange>], other: &[Rc<Exchange>]) -> Vec<(Rc<Exchange>, Rc<Exchange>)> {
    let mut waiting = HashMap::<String, VecDeque<&Rc<Exchange>>>::new();
    other.iter().for_each(|exchange| waiting.entry(exchange.label()).or_default().push_back(exchange));
    one.iter().filter_map(|own| Some((own.clone(), waiting.get_mut(&own.label())?.pop_front()?.clone()))).collect()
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
    let unsteady: HashSet<String> = differences(engine, engine_again).into_iter().collect();
    let (varying, real): (Vec<_>, Vec<_>) = found.into_iter().partition(|path| unsteady.contains(path));
    match (real.is_empty(), varying.is_empty()) {
        (false, _) => Finding::Different(real),
        (true, false) => Finding::Varies(varying),
        (true, true) => Finding::Same,
    }
}

fn differences(one: &Exchange, other: &Exchange) -> Vec<String> {
    diff::paths_between(&response_of(one), &response_of(other))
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
    let mut others = exchange.received().clone();
    if let Some(at) = others.iter().rposition(|frame| frame.kind().is_some_and(Kind::is_reply)) {
        others.remove(at);
    }
    response["messages"] =
        others.into_iter().map(|it| if it.json.is_null() { it.text.into() } else { it.json }).collect();
    response
}

/// Sends the steps to a new server.
async fn traffic_on(bench: &Bench, target: &SandboxTarget, steps: &[Step]) -> Result<Vec<Rc<Exchange>>, String> {
    let seen = Rc::<ExchangeSet>::default();
    let noted = seen.clone();
    let observer = Observer { on_exchange: Rc::new(move |exchange| _ = noted.add(exchange)), ..Observer::default() };
    let workspace = bench.workspace.get();
    let mut lesson = Rc::unwrap_or_clone(bench.lesson.get());
    lesson.files.insert(workspace.server_name.clone(), bench.server_source());
    for host in &lesson.parties {
        lesson.files.extend(bench.party(host).map(|party| (host.clone(), party)));
    }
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
