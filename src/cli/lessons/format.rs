//! `lesson.toml`, as an author writes it. `docs/authoring.md` explains each key.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::Spanned;

use crate::course::{QuestionKind, Role};

type Steps = Vec<Spanned<Value>>;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub title: String,
    pub part: String,
    pub minutes: u32,
    pub summary: String,
    pub aims: Vec<String>,
    pub spec: Vec<Reference>,
    pub bench: Vec<String>,
    #[serde(default)]
    pub setup: Value,
    #[serde(default)]
    pub controls: Vec<String>,
    pub opening: Steps,
    #[serde(default, rename = "try")]
    pub trials: Vec<Spanned<Trial>>,
    #[serde(default, rename = "question")]
    pub questions: Vec<Spanned<Question>>,
    #[serde(default, rename = "task")]
    pub tasks: Vec<Spanned<Task>>,
    #[serde(default, rename = "table")]
    pub tables: Vec<Spanned<Table>>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub title: String,
    /// Under `https://modelcontextprotocol.io/specification/`.
    pub path: String,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a file's name, or a table with `edits` and perhaps `from`")]
pub enum FileRef {
    Named(String),
    Derived(Derived),
}

impl FileRef {
    /// A derived file's `name`, or a file's own without its folder and ending.
    pub fn label(&self) -> &str {
        match self {
            Self::Named(path) => path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path),
            Self::Derived(derived) => &derived.name,
        }
    }
}

/// A file that differs from another by a few replacements.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Derived {
    #[serde(default)]
    pub name: String,
    pub from: Option<String>,
    #[serde(default)]
    pub edits: Vec<(String, String)>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    pub id: String,
    pub label: String,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Value,
    #[serde(default)]
    pub vary: Value,
    pub steps: Steps,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub id: String,
    pub kind: QuestionKind,
    pub prompt: String,
    pub answer: Option<Choice>,
    #[serde(default)]
    pub wrong: Vec<Choice>,
    #[serde(default)]
    pub owner: String,
    #[serde(default)]
    pub rule: String,
    #[serde(default)]
    pub why: String,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Value,
    #[serde(default)]
    pub vary: Value,
    pub steps: Steps,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub text: String,
    pub why: String,
    #[serde(default)]
    pub holds: Value,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub brief: String,
    #[serde(default)]
    pub role: Role,
    pub starter: String,
    pub solution: FileRef,
    #[serde(default)]
    pub right: Vec<FileRef>,
    #[serde(default)]
    pub wrong: Vec<FileRef>,
    pub hints: Vec<String>,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Value,
    #[serde(default)]
    pub vary: Value,
    #[serde(rename = "check")]
    pub checks: Vec<Spanned<Check>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub label: String,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Value,
    #[serde(default)]
    pub also: Vec<Value>,
    pub steps: Steps,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub id: String,
    pub title: String,
    pub columns: Vec<Column>,
    #[serde(rename = "row")]
    pub rows: Vec<Spanned<Row>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub title: String,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Value,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub title: String,
    #[serde(default)]
    pub setup: Value,
    pub steps: Steps,
    /// For each column, whether the steps' `expect` holds there.
    pub holds: Vec<bool>,
}
