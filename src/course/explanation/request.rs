//! What a step sent, in words.

use serde_json::Value;

use super::{code, counted};
use crate::client::Exchange;
use crate::course::placeholders::sole_expression;
use crate::course::{Role, Step, Varied, Verdict};
use crate::protocol::Era;
use crate::protocol::json::{Loosely, empty, pointer_key};
use crate::target::{Setup, TokenChoice, TokenKind, TokenSpec};
use crate::transport::Transport;

const MAX_NAMED_ANSWERS: usize = 3;

/// `steps` are the check's, as written, up to the one that missed.
pub fn in_words(role: Role, steps: &[Step], verdict: &Verdict) -> String {
    let (Some((written, earlier)), Some(unmet)) = (steps.split_last(), &verdict.unmet) else { return String::new() };
    let (step, result) = (&unmet.step, &verdict.results[earlier.len()]);
    let first = result.rounds.borrow().first().cloned();
    let action = match (role, &first) {
        (Role::Test, _) if step.is_yours() => "we ran your test".into(),
        (Role::Client, _) if step.is_yours() => "we ran your client".into(),
        _ if step.run.is_some() => "we ran the lesson's client".into(),
        _ if step.signal.is_some() && !step.sends() => "we sent SIGTERM".into(),
        (Role::Request, _) if step.is_yours() && result.rounds.borrow().len() > 1 => {
            format!("you sent {}", counted(result.rounds.borrow().len(), "message"))
        }
        (Role::Request, Some(_)) if step.is_yours() => {
            format!("you sent {}", result.last_request().map(|last| name_of(&last)).unwrap_or_default())
        }
        _ if let Some(turn) = &*result.turn.borrow() => format!("we asked the stand-in model {}", code(&turn.question)),
        _ if step.cancel.is_some() && !step.sends() => "we cancelled the call".into(),
        (_, Some(exchange)) => what_was_sent(step, exchange) + &particulars(written, step, exchange),
        (_, None) if step.announce.is_some() => "we announced a change".into(),
        (_, None) => "we waited".into(),
    };
    let mut words: Vec<String> = verdict.further_setup.iter().flat_map(circumstances_of).map(str::to_owned).collect();
    let sent_before = earlier.iter().filter(|step| step.sends()).count();
    words.extend(
        (sent_before > 0 && !step.is_yours()).then(|| format!("after {}", counted(sent_before, "other message"))),
    );
    words.extend(steps[1..].iter().any(Step::restarts).then(|| "on a new server".into()));
    words.extend(steps.iter().any(|step| step.advance.is_some()).then(|| "with the clock moved on".into()));
    words.extend((step.era == Some(Varied::Fixed(Era::Legacy))).then(|| "as a legacy client".into()));
    words.push(action);
    words.join(", ")
}

fn circumstances_of(setup: &Setup) -> Vec<&'static str> {
    let transport = setup.transport.map(|it| if it == Transport::Stdio { "over stdio" } else { "over HTTP" });
    let era = setup.era.map(|it| if it == Era::Legacy { "as a legacy client" } else { "as a modern client" });
    [transport, era, setup.has_replicas().then_some("with several replicas")].into_iter().flatten().collect()
}

fn name_of(exchange: &Exchange) -> String {
    match &exchange.sent {
        Some(sent) if sent.body.kind().is_none() && !sent.body.text.is_empty() => code(&sent.body.text),
        _ => code(&exchange.label()),
    }
}

fn what_was_sent(step: &Step, exchange: &Exchange) -> String {
    let params = &exchange.request()["params"];
    let arguments = match params.get("arguments") {
        Some(arguments) if *arguments != empty() => format!(" with {}", code(&arguments.to_string())),
        _ if let Some(telling) = ["cursor", "argument"].into_iter().find(|key| params.has(key)) => {
            format!(" with {}", code(&format!("{telling}: {}", params[telling])))
        }
        _ => String::new(),
    };
    match (&exchange.sent, params["name"].as_str()) {
        (Some(sent), _) if step.raw.is_some() => format!("we sent {}", code(&sent.body.text)),
        (_, Some(tool)) if exchange.method() == "tools/call" => format!("we called {}{arguments}", code(tool)),
        _ => format!("we sent {}{arguments}", name_of(exchange)),
    }
}

/// How the request departs from a usual one.
fn particulars(written: &Step, step: &Step, exchange: &Exchange) -> String {
    let mut all = vec![];
    let headers = exchange.sent.as_ref().and_then(|sent| sent.http.as_ref()).map(|http| &http.headers);
    for (name, _) in step.headers.iter().flatten() {
        all.push(match headers.and_then(|headers| headers.get(name)) {
            Some(value) => code(&format!("{name}: {value}")),
            None => format!("no {} header", code(name)),
        });
    }
    let last_step = |pointer: &str| pointer_key(pointer.rsplit('/').next().unwrap_or_default());
    for (pointer, _) in step.patch.iter().flatten() {
        let value = exchange.request().pointer(pointer).map(ToString::to_string).unwrap_or_default();
        all.push(code(&format!("{}: {value}", last_step(pointer))));
    }
    all.extend(step.remove.iter().flatten().map(|pointer| format!("no {}", code(&last_step(pointer)))));
    all.extend(step.version.iter().map(|version| format!("version {}", code(version))));
    all.extend(step.id.iter().map(|_| format!("id {}", code(&exchange.request()["id"].to_string()))));
    all.extend(step.capabilities.iter().map(|declared| format!("capabilities {}", code(&declared.to_string()))));
    all.extend(step.path.iter().map(|path| format!("the path {}", code(path))));
    if exchange.request()["params"].has("requestState") {
        // State that is passed on as it came is a lone name. Anything else is the lesson's own doing.
        let template = written.params.as_ref().map_or("", |params| params["requestState"].text());
        let is_passed_on = sole_expression(template).is_some_and(|expression| !expression.contains(' '));
        all.push(format!("{} `requestState`", if is_passed_on { "an earlier" } else { "an altered" }));
    }
    if let Some(Varied::Fixed(answers)) = &step.answers {
        let gist = |answer: &Value| code(&answer.get("content").or(answer.get("action")).unwrap_or(answer).plain());
        let answers: Vec<String> = answers.iter().take(MAX_NAMED_ANSWERS).map(gist).collect();
        all.extend((!answers.is_empty()).then(|| format!("ready to answer {}", answers.join(", then "))));
    }
    if let Some(Varied::Fixed(token)) = &step.token {
        all.push(token_in_words(token));
    }
    if all.is_empty() { String::new() } else { format!(" ({})", all.join(", ")) }
}

fn token_in_words(token: &TokenChoice) -> String {
    let TokenChoice::Token(token) = token else { return "no token".into() };
    match token.kind {
        TokenKind::Valid => {
            let claim = |(name, value): (&String, &Value)| match value {
                Value::Bool(false) => format!(" and no {}", code(name)),
                _ => format!(" and {}", code(&format!("{name}: {value}"))),
            };
            let claims: String = token.claims.iter().map(claim).collect();
            let is_usual_client = token.client == TokenSpec::default().client;
            let client = if is_usual_client { String::new() } else { format!(" in the app {}", code(&token.client)) };
            let scope = code(&format!("{:?}", token.scope));
            format!("a token for {}{client} with the scope {scope}{claims}", code(&token.user))
        }
        TokenKind::Expired => "an expired token".into(),
        TokenKind::WrongAudience => "a token for another server".into(),
        TokenKind::Forged => "a forged token".into(),
    }
}
