//! Turns the requests on the wire into the project's tests.
//!
//! A request that the official client can make goes through it. Any other is sent byte for byte. Each kind has its own
//! file and so its own server, and each is replayed several times, so that a test expects only what came out the same.

mod case;
mod client;
mod record;
mod wire;

use serde_json::{Value, json};

use super::Files;
use super::code::{Code, template};
use super::entries::{Entries, Mounting};
use super::replay::{Draw, Replayer, Seen};
use super::shape::{Shapes, http_environment};
use super::share::Shared;
use crate::client::Ending;
use crate::course::Scenario;
use crate::course::step::{restarts, sends};
use crate::protocol::json::Loosely;
use crate::sandbox::Sandbox;
use crate::server::PRETEND_KEY;
use crate::transport::Transport;
use case::OnWire;
use record::{record, replay};

const TEN_YEARS_IN_SECONDS: u32 = 10 * 365 * 24 * 3600;

/// The steps of the wire, by how each is tested.
#[derive(Default)]
struct Sorted {
    through_client: Vec<OnWire>,
    as_bytes: Vec<OnWire>,
    /// A line of code for each that cannot be.
    to_do: Vec<String>,
}

pub async fn write(
    sandbox: &Sandbox,
    shapes: &Shapes,
    entries: &Entries,
    draft: &Shared,
    outcomes: &[Value],
) -> Result<Files, String> {
    let (transport, setup) = setup_for(entries, &draft.setup);
    let replayer = Replayer { sandbox, text: &draft.text, setup };
    // A file's own mounting may count or refuse the requests that the official client adds.
    let is_own_mounting = transport == Transport::Http && matches!(entries.http, Some(Mounting::Own { .. }));
    let official = client::Official::connect(&replayer, shapes.generation().filter(|_| !is_own_mounting)).await?;
    let Sorted { through_client, as_bytes, to_do } =
        sort(&replayer, steps_for(&draft.steps, outcomes), official.is_some()).await?;

    let mut tests: Vec<(&'static str, Code)> = vec![];
    if let Some(official) = official.filter(|_| !through_client.is_empty()) {
        tests.push(("server.test.ts", official.tests(&record(&replayer, through_client).await?)));
    }
    if !as_bytes.is_empty() || tests.is_empty() {
        tests.push(("wire.test.ts", wire::tests(transport, &record(&replayer, as_bytes).await?)));
    }
    tests[0].1.add(&to_do.join("\n"));
    let mut files: Files = tests.into_iter().map(|(path, code)| (path, code.finish())).collect();
    if transport == Transport::Http {
        let is_gated = matches!(entries.http, Some(Mounting::Guarded { gate: Some(_) }));
        let settings = if is_gated { format!(", TOKEN_KEY: '{PRETEND_KEY}'") } else { String::new() };
        files.push(("start-http.ts", template!("tests/start-http").replace("SETTINGS", &settings)));
    }
    Ok(files)
}

async fn sort(replayer: &Replayer<'_>, all: Vec<OnWire>, has_client: bool) -> Result<Sorted, String> {
    let seen = replay(replayer, &all, Draw::Here).await?;
    let mut sorted = Sorted::default();
    for (mut on_wire, this) in all.into_iter().zip(&seen) {
        // Progress and logs are asides, which a test through the client does without.
        let mut quiet = on_wire.step.clone();
        ["progress", "log"].iter().for_each(|key| _ = quiet.remove(key));
        let suits_client = has_client && client::can_send(&quiet, this) && !client::would_refuse_output(this, &seen);
        match obstacle(&on_wire.step, this).or_else(|| wire::obstacle(this).filter(|_| !suits_client)) {
            Some(reason) => sorted.to_do.push(to_do_test(this, reason)),
            None if suits_client => {
                on_wire.step = quiet;
                sorted.through_client.push(on_wire);
            }
            None => sorted.as_bytes.push(on_wire),
        }
    }
    Ok(sorted)
}

/// The bench's switches, as the project has them: one process, with the guards that `http.ts` adds.
fn setup_for(entries: &Entries, bench: &Value) -> (Transport, Value) {
    let is_stdio = entries.http.is_none() || (entries.has_stdio && bench["transport"] == "stdio");
    let transport = if is_stdio { Transport::Stdio } else { Transport::Http };
    let env = if is_stdio { Value::Null } else { http_environment() };
    let own = json!({ "transport": transport.id(), "env": env, "guards": true, "replicas": 1, "token": lasting(&bench["token"]) });
    (transport, Scenario::overlay(bench, &own))
}

/// The order for a token that the tests can hold as text.
fn lasting(token: &Value) -> Value {
    let mut token = if token.is_string() { json!({ "kind": token }) } else { token.clone() };
    if token.is_object() && token["kind"] != "expired" && !token["claims"].has("exp") {
        token["claims"] = Scenario::overlay(&token["claims"], &json!({ "exp": TEN_YEARS_IN_SECONDS }));
    }
    token
}

/// The steps that send something. With none, the tests list the tools.
fn steps_for(steps: &[Value], outcomes: &[Value]) -> Vec<OnWire> {
    let prepare = |(index, step): (usize, &Value)| {
        let mut step = step.clone();
        step.remove("advance");
        step.remove("replica");
        if let Some(token) = step.get_mut("token") {
            *token = lasting(token);
        }
        OnWire { step, outcome: outcomes.get(index).cloned().unwrap_or_default() }
    };
    let all: Vec<OnWire> = steps.iter().enumerate().filter(|(_, step)| sends(step)).map(prepare).collect();
    if all.is_empty() { vec![OnWire { step: json!({ "method": "tools/list" }), outcome: Value::Null }] } else { all }
}

/// Why no test can repeat a step.
fn obstacle(step: &Value, seen: &Seen) -> Option<&'static str> {
    let Some(last) = seen.rounds.last() else { return Some("it could not be sent") };
    if seen.used_network {
        Some("it calls the network, which the workbook cannot. Write the reply that you expect")
    } else if seen.has_crashed {
        Some("it ends the server")
    } else if restarts(step) {
        Some("it needs a server of its own")
    } else if step["open"] == true || last.ending() != Some(Ending::Finished) {
        Some("it did not end by itself")
    } else {
        None
    }
}

fn title(seen: &Seen) -> Value {
    seen.rounds.last().map_or("a request".into(), |last| last.label()).into()
}

fn to_do_test(seen: &Seen, reason: &str) -> String {
    format!("test({}, {{ todo: {} }});", title(seen), Value::from(reason))
}

fn to_do_line(reason: &str) -> String {
    format!("t.todo({});", Value::from(reason))
}

fn test(seen: &Seen, lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    let parameter = if body.starts_with("  t.") { "t" } else { "" };
    format!("test({}, DEADLINE, async ({parameter}) => {{\n{body}}});", title(seen))
}
