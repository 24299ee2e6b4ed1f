//! Names for the things that a check looks at.

use super::code;
use crate::course::observation::Observed;

/// A place in what a step showed.
#[derive(Clone, Default)]
pub struct Subject {
    /// `None` at the top, and inside one of a script's requests.
    pub key: Option<Observed>,
    /// Which of a script's requests it is in.
    request: String,
    noun: String,
    /// Into the JSON that the noun names.
    path: Vec<String>,
}

impl Subject {
    pub fn member(&self, name: &str) -> Self {
        let mut member = self.clone();
        match (self.key, name.parse::<Observed>()) {
            (None, Ok(key)) => {
                member.key = Some(key);
                member.noun = noun_for(key).into();
                member.path.extend(matches!(key, Observed::Result | Observed::Error).then(|| name.into()));
            }
            (Some(Observed::Requests), _) => return Self::of_request(&ordinal(name)),
            (Some(key @ (Observed::Headers | Observed::SentHeaders)), _) => {
                let owner = if key == Observed::Headers { "response" } else { "request" };
                member.noun = format!("the {owner}'s {} header", code(name));
            }
            (Some(Observed::Checks), _) => member.noun = format!("the server's {} check", name.replace('-', " ")),
            (Some(key), _) if self.noun == noun_for(key) && self.path.is_empty() && !item_noun(key).is_empty() => {
                member.noun = format!("the {} {}", ordinal(name), item_noun(key));
            }
            _ => member.path.push(if name == "-1" { "last".into() } else { name.into() }),
        }
        member
    }

    fn of_request(which: &str) -> Self {
        Self { request: format!("in your {which} request, "), noun: "the outcome".into(), ..Self::default() }
    }

    /// An item of a list that goes by a name, such as a tool.
    pub fn named_item(&self, name: &str) -> Self {
        Self { noun: format!("the entry for {}", code(name)), path: vec![], ..self.clone() }
    }

    /// What to call one of its items.
    pub fn item_noun(&self) -> &'static str {
        match self.key.filter(|_| self.is_whole()) {
            Some(Observed::Requests) => "request",
            key => key.map(item_noun).filter(|noun| !noun.is_empty()).unwrap_or("item"),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.path.is_empty() && self.key.is_some_and(|key| self.noun == noun_for(key))
    }

    /// Its members are not those of a message.
    pub fn is_named_by_grader(&self) -> bool {
        self.is_whole() || matches!(self.key, Some(Observed::Result | Observed::Error)) && self.path.len() == 1
    }

    pub fn in_words(&self) -> String {
        let noun = if self.noun.is_empty() { "the outcome" } else { &self.noun };
        if self.path.is_empty() { noun.into() } else { format!("{} in {noun}", code(&self.path.join("."))) }
    }

    pub fn lead(&self) -> &str {
        &self.request
    }
}

fn ordinal(index: &str) -> String {
    match index {
        "-1" => "last".into(),
        "0" => "first".into(),
        "1" => "second".into(),
        "2" => "third".into(),
        _ => format!("{}th", index.parse::<usize>().unwrap_or_default() + 1),
    }
}

fn noun_for(key: Observed) -> &'static str {
    match key {
        Observed::Messages => "the list of messages that came back",
        Observed::Notifications => "the list of notifications",
        Observed::Asked => "the list of the server's questions",
        Observed::Replies => "the number of replies",
        Observed::Stray => "the list of lines on standard output that are not messages",
        Observed::Rounds => "the number of requests that it takes",
        Observed::Results => "the list of results",
        Observed::Console => "the console",
        Observed::Sent => "the request",
        Observed::SentHeaders => "the request's headers",
        Observed::Status => "the HTTP status",
        Observed::Headers => "the response's headers",
        Observed::Body => "the response's body",
        Observed::Reply | Observed::Result | Observed::Error => "the reply",
        Observed::Text => "the answer's text",
        Observed::Upstream => "the list of requests to the pretend hosts",
        Observed::Calls => "the list of the model's calls",
        Observed::Answer => "the model's answer",
        Observed::Problem => "the host's error",
        Observed::ListTokens => "the estimate of the tokens in your tool list",
        Observed::StoppedAt => "the layer that stops it",
        Observed::RefusedBy => "the check that stops it",
        Observed::Checks => "the server's checks",
        Observed::HandlerRuns => "the number of times that your handler runs",
        Observed::FactoryRuns => "the number of times that a server is made",
        Observed::Returned => "what `main` returns",
        Observed::Threw => "the error from your code",
        Observed::LeftOpen => "the number of clients that are never closed",
        Observed::Requests => "the list of your requests",
        Observed::Silent
        | Observed::Crashed
        | Observed::Stream
        | Observed::IsError
        | Observed::Open
        | Observed::TimedOut
        | Observed::Passed => "the outcome",
    }
}

fn item_noun(key: Observed) -> &'static str {
    match key {
        Observed::Messages => "message",
        Observed::Notifications => "notification",
        Observed::Asked => "question",
        Observed::Stray => "stray line",
        Observed::Results => "result",
        Observed::Upstream => "API request",
        Observed::Calls => "call",
        _ => "",
    }
}

/// For a key that is true or false, what should have been so.
pub fn wish(key: Observed, is_wanted: bool) -> Option<&'static str> {
    let (if_true, if_false) = match key {
        Observed::Silent => ("nothing should come back", "something should come back"),
        Observed::Crashed => ("the server should stop", "the server should keep running"),
        Observed::Stream => ("the response should be an event stream", "the response should be plain JSON"),
        Observed::IsError => (
            "it should be a result with `isError: true`, beside its `content`",
            "it should be a result with no `isError`",
        ),
        Observed::Open => ("it should stay open", "it should come to an end"),
        Observed::TimedOut => ("it should go unanswered", "it should finish in time"),
        Observed::Passed => {
            ("your test should pass on this server", "this server has a fault, which your test should catch")
        }
        _ => return None,
    };
    Some(if is_wanted { if_true } else { if_false })
}
