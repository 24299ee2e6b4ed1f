//! What came of a step, and the likely cause.

use std::rc::Rc;

use super::{code, counted};
use crate::client::{Ending, Exchange, Tone};
use crate::course::{Role, StepResult};
use crate::host::{Call, Event, Turn};
use crate::protocol::Kind;
use crate::protocol::json::{self, Loosely, clip};
use crate::sandbox::Failure;
use crate::trace::Layer;

/// No task takes more, so a client that has sent this many is in a loop.
const MANY_REQUESTS: usize = 20;

pub struct Outcome {
    pub words: String,
    /// Of the learner's file.
    pub line: Option<u32>,
    /// No reply was read, so there is nothing to hold against the right one.
    pub says_it_all: bool,
}

impl Outcome {
    fn plain(words: String) -> Self {
        Self { words, line: None, says_it_all: false }
    }

    fn of_failure(what: &str, failure: &Failure) -> Self {
        let words = format!("{what}{}: {}", at_line(failure.line), clip(&in_one_line(&failure.message), 240));
        Self { words, line: failure.line, says_it_all: false }
    }
}

fn in_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn at_line(line: Option<u32>) -> String {
    line.map(|line| format!(" at line {line}")).unwrap_or_default()
}

/// `later` are the steps that followed, and `text` is the learner's file.
pub fn of(role: Role, result: &StepResult, later: &[Rc<StepResult>], text: &str) -> Outcome {
    if let Some(script) = &*result.script.borrow() {
        return match (&script.failure, role) {
            (Some(failure), Role::Test) => Outcome::of_failure("it failed", failure),
            (Some(failure), _) => Outcome::of_failure("it threw", failure),
            _ if script.has_timed_out && result.rounds.borrow().len() > MANY_REQUESTS => {
                let sent = counted(result.rounds.borrow().len(), "request");
                Outcome {
                    says_it_all: true,
                    ..Outcome::plain(format!("it had sent {sent} and was still going. Does its loop end?"))
                }
            }
            _ if script.has_timed_out => Outcome::plain("it never finished. Is it waiting for something?".into()),
            (None, Role::Test) if script.has_passed => Outcome::plain("it passed".into()),
            (None, Role::Test) => Outcome::plain("no test in it ran".into()),
            (None, _) => {
                let last = result.last_request().map(|last| format!(". The last got {}", code(&last.summary().1)));
                Outcome::plain(format!(
                    "it sent {}{}",
                    counted(result.rounds.borrow().len(), "request"),
                    last.unwrap_or_default()
                ))
            }
        };
    }
    let last = result.last_request();
    if role == Role::Server {
        if let Some(crash) = &*result.crash.borrow() {
            return Outcome { says_it_all: true, ..Outcome::of_failure("your server stopped", crash) };
        }
        if let Some(thrown) = &*result.thrown.borrow() {
            return Outcome::of_failure(
                if thrown.line.is_some() { "your code threw" } else { "there was an error" },
                thrown,
            );
        }
        if let Some(words) = last.as_ref().and_then(|last| why_reply_went_astray(result, later, last, text)) {
            return Outcome { says_it_all: true, ..Outcome::plain(words) };
        }
    }
    if text.is_empty()
        && last.as_ref().is_some_and(|last| last.ending() == Some(Ending::TimedOut) && last.status().is_none())
    {
        let words = "no reply came in time. On stdio, a reply that is not flushed never arrives";
        return Outcome { says_it_all: true, ..Outcome::plain(words.into()) };
    }
    if let Some(turn) = &*result.turn.borrow() {
        return Outcome::plain(of_turn(turn));
    }
    match last {
        Some(last) if role == Role::Request => {
            let rounds = result.rounds.borrow();
            let broken = rounds.iter().find_map(|request| broken_json(request, text));
            broken.unwrap_or_else(|| if rounds.len() > 1 { of_replies(&rounds) } else { of_reply(&last) })
        }
        Some(last) => of_reply(&last),
        None => Outcome::plain(format!("the server sent {}", counted(result.unasked.borrow().len(), "message"))),
    }
}

fn of_turn(turn: &Turn) -> String {
    let call = |call: &Call| format!("{} with {}", code(&call.name), code(&call.arguments.to_string()));
    let calls: Vec<String> = turn.calls().iter().map(call).collect();
    match turn.events().last() {
        Some(Event::Problem { text, .. }) => format!("the host reported: {text}"),
        Some(Event::Answer { text, .. }) if calls.is_empty() => format!("it called no tool. It said {}", code(text)),
        _ => format!("it called {}", calls.join(", then ")),
    }
}

/// The slips by which a server on stdio writes a reply that no client can take.
fn why_reply_went_astray(
    result: &StepResult,
    later: &[Rc<StepResult>],
    request: &Exchange,
    text: &str,
) -> Option<String> {
    let id = request.request().get("id")?;
    if !request.reply().is_null() {
        return None;
    }
    let unfinished = result.unfinished_line.borrow();
    if !unfinished.trim().is_empty() {
        return Some(format!(
            "your server wrote {} with no newline after it. A client waits for the newline that ends a message",
            code(&unfinished)
        ));
    }
    let stray = result.stray_lines();
    if let Some(first) = stray.first() {
        let whole = stray.join("\n");
        return Some(match json::parse(&whole) {
            Ok(value) if value.is_object() && stray.len() > 1 => format!(
                "your server spread its JSON over {} lines. On stdio a message is one line, so do not indent it",
                stray.len()
            ),
            Ok(_) => format!("your server wrote {}, which is JSON but not a JSON-RPC message", code(&whole)),
            Err(_) if first.starts_with('{') && text.is_empty() => {
                format!("your server wrote {}, which is not JSON. Use a JSON library", code(&in_one_line(&whole)))
            }
            Err(_) if first.starts_with('{') || first.starts_with("[object") => format!(
                "your server wrote {}, which is not JSON. An object must go through `JSON.stringify` first",
                code(&in_one_line(&whole))
            ),
            Err(_) => format!("your server wrote {} on standard output, and no reply", code(first)),
        });
    }
    // A slow reply may have come during a later step.
    let unasked: Vec<_> =
        [result].into_iter().chain(later.iter().map(Rc::as_ref)).flat_map(|it| it.unasked.borrow().clone()).collect();
    let frames = unasked.iter().flat_map(|exchange| exchange.received().clone());
    let reply = frames.into_iter().find(|frame| frame.kind().is_some_and(Kind::is_reply))?;
    let its_id = reply.json.get("id").map_or("no `id`".into(), |id| format!("the id {}", code(&id.to_string())));
    Some(format!(
        "your reply has {its_id}. A client knows its reply by the request's id, here {}",
        code(&id.to_string())
    ))
}

/// The line is counted in the editor, where the headers stand above the body.
fn broken_json(request: &Exchange, text: &str) -> Option<Outcome> {
    let body = &request.sent.as_ref()?.body.text;
    let error = serde_json::from_str::<serde_json::Value>(body).err().filter(|_| !body.is_empty())?;
    let lines_above = text.lines().position(|line| line.trim() == body.lines().next().unwrap_or_default().trim());
    let line = lines_above.map(|above| (above + error.line()) as u32);
    let reason = error.to_string();
    let reason = reason.rsplit_once(" at line").map_or(reason.as_str(), |(reason, _)| reason);
    let has_more = request.sent.as_ref()?.http.is_some() && json::parse_start(body).is_some();
    let advice = if has_more { ". Put a line with `###` between two requests" } else { "" };
    Some(Outcome { words: format!("that is not JSON{}: {reason}{advice}", at_line(line)), line, says_it_all: true })
}

fn of_replies(requests: &[Rc<Exchange>]) -> Outcome {
    let replies: Vec<String> = requests.iter().map(|request| code(&request.summary().1)).collect();
    Outcome::plain(format!("the replies were {}", replies.join(", then ")))
}

fn of_reply(exchange: &Exchange) -> Outcome {
    if let Some(flaw) = exchange.flaw_in_result() {
        return Outcome::plain(format!("the reply was malformed: {flaw}"));
    }
    let reply = exchange.reply();
    let text = crate::client::text_of(&reply["result"]);
    let (tone, summary) = exchange.summary();
    // The engine's own words for a refusal are plainer than the SDK's.
    if let Some(check) =
        exchange.trace.refusal().filter(|check| check.rule.layer() != Layer::Handler && tone != Tone::Success)
    {
        let code = reply["error"].get("code").map(|it| format!(" with {}", code(&it.to_string()))).unwrap_or_default();
        return Outcome::plain(format!("the server refused it{code}: {}", check.text));
    }
    if reply.is_null()
        && exchange.status().is_none()
        && exchange.ending() == Some(Ending::Finished)
        && tone == Tone::Failure
    {
        return Outcome { says_it_all: exchange.request().has("id"), ..Outcome::plain("no reply came back".into()) };
    }
    Outcome::plain(match (tone, exchange.ending()) {
        (_, Some(Ending::TimedOut)) => "no reply came in time. Is your code waiting for something?".into(),
        (_, Some(Ending::Cancelled)) if reply.is_null() => "no reply came before we cancelled it".into(),
        // A text in the wrong member is no answer.
        (Tone::Success, _) if exchange.method() == "resources/read" && !reply["result"].has("contents") => {
            "the server answered".into()
        }
        (Tone::Success, _) if !text.is_empty() => format!("the answer was {}", code(&text)),
        (Tone::Success, _) if reply.has("result") => "the server answered".into(),
        (Tone::ToolError, _) => format!("the result was an error: {}", code(&text)),
        (Tone::Asking, _) => "the server asked for input".into(),
        (Tone::Open, _) => format!("it stayed open, after {}", counted(exchange.received().len(), "message")),
        (Tone::Failure, _) if reply.has("result") => "the server replied, though a notification gets no reply".into(),
        _ if reply.is_null() && exchange.status().is_none() => "nothing came back".into(),
        (Tone::Failure, _) => format!("the server refused it: {}", code(&summary)),
        _ => format!("the response was {}", code(&summary)),
    })
}
