//! Reads back a lesson that the site has serialised. Derived deserializers would add a twentieth to the page's Wasm.

use serde_json::Value;

use super::{Check, Choice, Column, Lesson, Question, QuestionKind, Role, Row, Scenario, Table, Task, Trial};
use crate::protocol::json::Loosely;
use crate::sandbox::Source;

impl Lesson {
    pub fn from_json(json: &Value) -> Self {
        let source = |file: &Value| Source {
            text: text(file, "text"),
            compiled: file.get("compiled").cloned(),
            libraries: texts(file, "libraries"),
        };
        let trial =
            |trial: &Value| Trial { id: text(trial, "id"), label: text(trial, "label"), scenario: scenario(trial) };
        Self {
            slug: text(json, "slug"),
            title: text(json, "title"),
            bench: texts(json, "bench"),
            setup: json["setup"].clone(),
            opening: json["opening"].items().to_vec(),
            controls: texts(json, "controls"),
            trials: json["trials"].items().iter().map(trial).collect(),
            questions: json["questions"].items().iter().map(question).collect(),
            tasks: json["tasks"].items().iter().map(task).collect(),
            tables: json["tables"].items().iter().map(table).collect(),
            files: json["files"].fields().map(|(name, file)| (name.clone(), source(file))).collect(),
        }
    }
}

fn text(json: &Value, key: &str) -> String {
    json[key].text().into()
}

fn texts(json: &Value, key: &str) -> Vec<String> {
    json[key].items().iter().map(Loosely::plain).collect()
}

fn scenario(owner: &Value) -> Scenario {
    let json = &owner["scenario"];
    Scenario {
        server: text(json, "server"),
        setup: json["setup"].clone(),
        vary: json["vary"].clone(),
        steps: json["steps"].items().to_vec(),
    }
}

fn question(json: &Value) -> Question {
    let kind = match json["kind"].text() {
        "who" => QuestionKind::Who,
        "predict" => QuestionKind::Predict,
        _ => QuestionKind::Check,
    };
    let choice = |choice: &Value| Choice {
        text: text(choice, "text"),
        why: text(choice, "why"),
        holds: choice["holds"].clone(),
    };
    let choices = json["choices"].items().iter().map(choice).collect();
    Question {
        id: text(json, "id"),
        kind,
        prompt: text(json, "prompt"),
        choices,
        rule: text(json, "rule"),
        scenario: scenario(json),
    }
}

fn task(json: &Value) -> Task {
    let role = match json["role"].text() {
        "request" => Role::Request,
        "client" => Role::Client,
        "test" => Role::Test,
        _ => Role::Server,
    };
    let check = |check: &Value| Check {
        label: text(check, "label"),
        scenario: scenario(check),
        also: check["also"].items().to_vec(),
    };
    Task {
        id: text(json, "id"),
        title: text(json, "title"),
        brief: text(json, "brief"),
        role,
        starter: text(json, "starter"),
        solution: text(json, "solution"),
        hints: texts(json, "hints"),
        checks: json["checks"].items().iter().map(check).collect(),
    }
}

fn table(json: &Value) -> Table {
    let column = |column: &Value| Column {
        title: text(column, "title"),
        server: text(column, "server"),
        setup: column["setup"].clone(),
    };
    let row = |row: &Value| Row {
        title: text(row, "title"),
        setup: row["setup"].clone(),
        steps: row["steps"].items().to_vec(),
    };
    Table {
        id: text(json, "id"),
        title: text(json, "title"),
        columns: json["columns"].items().iter().map(column).collect(),
        rows: json["rows"].items().iter().map(row).collect(),
    }
}
