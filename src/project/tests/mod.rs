//! Turns the requests on the wire into the project's tests.
//!
//! A request that the official client can make goes through it. Any other is sent byte for byte. Each kind has its own
//! file and so its own server, and each is replayed twice, so that a test expects only what came out the same.

mod client;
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
use crate::course::step::restarts;
use crate::protocol::json::Loosely;
use crate::sandbox::Sandbox;
use crate::server::PRETEND_KEY;
use crate::transport::Transport;

const TEN_YEARS_IN_SECONDS: u32 = 10 * 365 * 24 * 3600;
const UNSTEADY: &str = "its outcome depends on the time, on chance or on the machine";
const SENDING: [&str; 6] = ["call", "method", "notify", "raw", "verb", "bytes"];

/// A step, and what it showed in two draws.
pub struct Case {
    step: Value,
    here: Seen,
    elsewhere: Seen,
}

pub async fn write(sandbox: &Sandbox, shapes: &Shapes, entries: &Entries, draft: &Shared) -> Result<Files, String> {
    let (transport, setup) = setup_for(entries, &draft.setup);
    let replayer = Replayer { sandbox, text: &draft.text, setup };
    let steps = steps_for(draft);
    let first_draw = replayer.replay(&steps, Draw::Here).await?;
    let official = client::Official::connect(&replayer, shapes.generation()).await?;

    let (mut through_client, mut as_bytes, mut to_do) = (vec![], vec![], vec![]);
    for (step, seen) in steps.iter().zip(&first_draw) {
        let suits_client = official.as_ref().is_some_and(|_| client::can_send(step, seen));
        match obstacle(step, seen).or_else(|| wire::obstacle(seen).filter(|_| !suits_client)) {
            Some(reason) => to_do.push(to_do_test(seen, reason)),
            None if suits_client => through_client.push(step.clone()),
            None => as_bytes.push(step.clone()),
        }
    }
    let record = async |chosen: Vec<Value>| {
        let here = if chosen == steps { first_draw.clone() } else { replayer.replay(&chosen, Draw::Here).await? };
        let elsewhere = replayer.replay(&chosen, Draw::Elsewhere).await?;
        let draws = here.into_iter().zip(elsewhere);
        Ok::<_, String>(
            chosen
                .into_iter()
                .zip(draws)
                .map(|(step, (here, elsewhere))| Case { step, here, elsewhere })
                .collect::<Vec<_>>(),
        )
    };

    let mut tests: Vec<(&'static str, Code)> = vec![];
    if let Some(official) = official.filter(|_| !through_client.is_empty()) {
        tests.push(("server.test.ts", official.tests(&record(through_client).await?)));
    }
    if !as_bytes.is_empty() || tests.is_empty() {
        tests.push(("wire.test.ts", wire::tests(transport, &record(as_bytes).await?)));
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
fn steps_for(draft: &Shared) -> Vec<Value> {
    let mut steps = draft.steps.clone();
    steps.retain(|step| SENDING.iter().any(|key| step.has(key)));
    for step in &mut steps {
        step.remove("advance");
        step.remove("replica");
        if let Some(token) = step.get_mut("token") {
            *token = lasting(token);
        }
    }
    if steps.is_empty() { vec![json!({ "method": "tools/list" })] } else { steps }
}

/// Why no test can repeat a step.
fn obstacle(step: &Value, seen: &Seen) -> Option<&'static str> {
    let Some(last) = seen.rounds.last() else { return Some("it could not be sent") };
    if seen.used_network {
        Some("it calls the network, which the workbook cannot. Write the reply that you expect")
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

fn test(seen: &Seen, lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    let parameter = if body.starts_with("  t.") { "t" } else { "" };
    format!("test({}, DEADLINE, async ({parameter}) => {{\n{body}}});", title(seen))
}

impl Case {
    fn replies(&self) -> [Value; 2] {
        [&self.here, &self.elsewhere]
            .map(|seen| seen.rounds.last().map(|last| last.reply().clone()).unwrap_or_default())
    }

    /// The part of the reply at this JSON Pointer, if it will be the same next time. Null stands for one that is absent.
    fn steady(&self, pointer: &str) -> Option<Value> {
        let [here, elsewhere] = self.replies().map(|reply| reply.pointer(pointer).cloned().unwrap_or_default());
        let is_listing = self.here.rounds.last().is_some_and(|last| last.method().ends_with("/list"));
        (here == elsewhere && (is_listing || !self.elsewhere.used_chance)).then_some(here)
    }

    /// Whether both draws gave a result, or both an error with the same code.
    fn has_steady_kind(&self) -> bool {
        let [here, elsewhere] = self.replies().map(|reply| (reply.has("result"), reply["error"]["code"].clone()));
        here == elsewhere
    }
}
