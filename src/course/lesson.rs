//! A lesson, as the page gets it: Markdown turned into HTML, and every file by name.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::HashMap;

use crate::protocol::json::{Loosely, empty};
use crate::sandbox::Source;

#[derive(Clone, Default, Serialize)]
pub struct Lesson {
    pub slug: String,
    pub title: String,
    /// The files that the bench offers. It opens on the first, which is also every scenario's default.
    pub bench: Vec<String>,
    pub setup: Value,
    /// What the bench sends unprompted.
    pub opening: Vec<Value>,
    pub controls: Vec<String>,
    pub trials: Vec<Trial>,
    pub questions: Vec<Question>,
    pub tasks: Vec<Task>,
    pub tables: Vec<Table>,
    #[serde(serialize_with = "in_name_order")]
    pub files: HashMap<String, Source>,
}

/// A server, its surroundings, and what is sent to it.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Scenario {
    pub server: String,
    pub setup: Value,
    /// Lists from which placeholders pick.
    pub vary: Value,
    pub steps: Vec<Value>,
}

/// A button in the text.
#[derive(Clone, Serialize)]
pub struct Trial {
    pub id: String,
    pub label: String,
    pub scenario: Scenario,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum QuestionKind {
    Check,
    Predict,
    Who,
}

#[derive(Clone, Serialize)]
pub struct Question {
    pub id: String,
    pub kind: QuestionKind,
    pub prompt: String,
    /// The key comes first. For `Who` they are the SDK and you, and the trace decides.
    pub choices: Vec<Choice>,
    /// For `Who`, the check whose owner is the answer.
    pub rule: String,
    pub scenario: Scenario,
}

#[derive(Clone, Serialize)]
pub struct Choice {
    pub text: String,
    pub why: String,
    /// What the last step would show if this choice were true.
    pub holds: Value,
}

/// What the learner writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Server,
    Request,
    Client,
    Test,
}

#[derive(Clone, Serialize)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub brief: String,
    pub role: Role,
    pub starter: String,
    pub solution: String,
    pub hints: Vec<String>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Serialize)]
pub struct Check {
    pub label: String,
    pub scenario: Scenario,
    /// Further setups, each laid over the scenario's, in which it must hold too.
    pub also: Vec<Value>,
}

/// Each row's steps, run against each column's server.
#[derive(Clone, Serialize)]
pub struct Table {
    pub id: String,
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Serialize)]
pub struct Column {
    pub title: String,
    pub server: String,
    pub setup: Value,
}

#[derive(Clone, Serialize)]
pub struct Row {
    pub title: String,
    pub setup: Value,
    pub steps: Vec<Value>,
}

impl Table {
    pub fn scenario(row: &Row, column: &Column) -> Scenario {
        Scenario {
            server: column.server.clone(),
            setup: Scenario::overlay(&column.setup, &row.setup),
            vary: Value::Null,
            steps: row.steps.clone(),
        }
    }
}

impl Scenario {
    /// One setup with another's keys on top.
    pub fn overlay(base: &Value, top: &Value) -> Value {
        let mut both = empty();
        base.fields().chain(top.fields()).for_each(|(key, value)| both[key] = value.clone());
        both
    }
}

/// So that the same lesson always gives the same bytes.
fn in_name_order<Out: serde::Serializer>(files: &HashMap<String, Source>, out: Out) -> Result<Out::Ok, Out::Error> {
    files.iter().collect::<std::collections::BTreeMap<_, _>>().serialize(out)
}
