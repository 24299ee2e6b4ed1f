//! Turns the requests on the wire into the project's tests.
//!
//! A request that the official client can make goes through it. Any other is sent byte for byte. Each kind has its own
//! file and so its own server, and each is replayed several times, so that a test expects only what came out the same.

mod case;
mod client;
pub mod pytest;
mod record;
mod wire;

pub use case::Outcome;

use serde_json::Value;

use super::FixedFiles;
use super::code::{Code, template};
use super::entries::{Entries, HttpEntry};
use super::replay::{Draw, File, Seen};
use super::shape::Shapes;
use super::share::Shared;
use crate::client::Ending;
use crate::course::{Step, Varied};
use crate::sandbox::Sandbox;
use crate::server::transport::issuer::PRETEND_KEY;
use crate::target::{Setup, TokenChoice, TokenKind};
use crate::transport::Transport;
use case::OnWire;
use record::{Replayer, record};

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
    outcomes: &[Option<Outcome>],
) -> Result<FixedFiles, String> {
    let is_stdio = entries.http.is_none() || (entries.has_stdio && draft.setup.transport == Some(Transport::Stdio));
    let transport = if is_stdio { Transport::Stdio } else { Transport::Http };
    let file = File::of(draft, !is_stdio);
    let replayer = Replayer { sandbox, file, setup: setup_for(transport, &draft.setup) };
    // A file's own mounting may count or refuse the requests that the official client adds.
    let is_own_mounting = transport == Transport::Http && matches!(entries.http, Some(HttpEntry::Own { .. }));
    let official = match shapes.generation() {
        Some(generation) if !is_own_mounting => client::Official::connect(&replayer, generation).await?,
        _ => None,
    };
    let Sorted { through_client, as_bytes, to_do } =
        sort(&replayer, steps_for(&draft.steps, outcomes), official.is_some()).await?;

    let mut tests: Vec<(&'static str, Code)> = vec![];
    if let Some(official) = official
        && !through_client.is_empty()
    {
        tests.push(("server.test.ts", official.tests(&record(&replayer, through_client).await?)));
    }
    if !as_bytes.is_empty() || tests.is_empty() {
        tests.push(("wire.test.ts", wire::tests(transport, &record(&replayer, as_bytes).await?)));
    }
    tests[0].1.add(&to_do.join("\n"));
    let mut files: FixedFiles = tests.into_iter().map(|(path, code)| (path, code.finish())).collect();
    if transport == Transport::Http {
        let is_gated = matches!(entries.http, Some(HttpEntry::Guarded { gate: Some(_) }));
        let settings = if is_gated { format!(", TOKEN_KEY: '{PRETEND_KEY}'") } else { String::new() };
        files.push(("start-http.ts", template!("tests/start-http").replace("SETTINGS", &settings)));
    }
    Ok(files)
}

async fn sort(replayer: &Replayer<'_>, all: Vec<OnWire>, has_client: bool) -> Result<Sorted, String> {
    let seen = replayer.replay(&all, Draw::Here).await?;
    let mut sorted = Sorted::default();
    for (mut on_wire, this) in all.into_iter().zip(&seen) {
        // Progress and logs are asides, which a test through the client does without.
        let quiet = Step { progress: None, log: None, ..on_wire.step.clone() };
        let suits_client = has_client && client::can_send(&quiet, this) && !client::would_refuse_output(this, &seen);
        let obstacle_to_bytes = if suits_client { None } else { wire::obstacle(this) };
        match obstacle(&on_wire.step, this).or(obstacle_to_bytes) {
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
fn setup_for(transport: Transport, bench: &Setup) -> Setup {
    let mut setup = Setup { transport: Some(transport), guards: Some(true), replicas: None, ..bench.clone() };
    setup.token.iter_mut().for_each(make_lasting);
    setup
}

/// So that the tests can hold the token as text.
fn make_lasting(choice: &mut TokenChoice) {
    if let TokenChoice::Token(token) = choice
        && token.kind != TokenKind::Expired
    {
        token.claims.entry("exp").or_insert(TEN_YEARS_IN_SECONDS.into());
    }
}

/// The steps that send something. With none, the tests list the tools.
fn steps_for(steps: &[Step], outcomes: &[Option<Outcome>]) -> Vec<OnWire> {
    let mut all = vec![];
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.sends()) {
        let mut step = Step { advance: None, replica: None, ..step.clone() };
        if let Some(Varied::Fixed(token)) = &mut step.token {
            make_lasting(token);
        }
        all.push(OnWire { step, outcome: outcomes.get(index).cloned().flatten() });
    }
    if all.is_empty() {
        all.push(OnWire { step: Step::request("tools/list"), outcome: None });
    }
    all
}

/// Why no test can repeat a step.
fn obstacle(step: &Step, seen: &Seen) -> Option<&'static str> {
    let Some(last) = seen.rounds.last() else { return Some("it could not be sent") };
    if seen.used_network {
        Some("it calls the network, which the workbook cannot. Write the reply that you expect")
    } else if seen.has_crashed {
        Some("it ends the server")
    } else if step.restarts() {
        Some("it needs a server of its own")
    } else if step.is_open() || last.ending() != Some(Ending::Finished) {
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
