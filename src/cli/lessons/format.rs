//! `lesson.toml`, as an author writes it. `docs/authoring.md` explains each key.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};
use serde_untagged::UntaggedEnumVisitor;
use toml::Spanned;

use crate::course::{ChatPane, Control, Pattern, QuestionKind, Role, Step, Tool, Variations};
use crate::target::Setup;
use crate::trace::{Owner, Rule};

pub type Steps = Vec<Spanned<Step>>;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    // The lint asks for these, so that a slip in one does not hide the rest of the file.
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub part: String,
    #[serde(default)]
    pub minutes: u32,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub aims: Vec<String>,
    #[serde(default)]
    pub spec: Vec<Reference>,
    #[serde(default)]
    pub bench: Vec<String>,
    /// Each host name, and its file.
    #[serde(default)]
    pub parties: IndexMap<String, String>,
    pub launcher: Option<String>,
    pub chat: Option<ChatPane>,
    #[serde(default)]
    pub setup: Setup,
    #[serde(default)]
    pub controls: Vec<Control>,
    #[serde(default)]
    pub hides: Vec<Tool>,
    #[serde(default)]
    pub layers: bool,
    #[serde(default)]
    pub opening: Steps,
    #[serde(default, rename = "try")]
    pub buttons: Vec<Spanned<Button>>,
    #[serde(default, rename = "question")]
    pub questions: Vec<Spanned<Question>>,
    #[serde(default, rename = "task")]
    pub tasks: Vec<Spanned<Task>>,
    #[serde(default, rename = "table")]
    pub tables: Vec<Spanned<Table>>,
}

impl Manifest {
    pub fn steps(&self) -> impl Iterator<Item = &Spanned<Step>> {
        let buttons = self.buttons.iter().flat_map(|button| &button.get_ref().steps);
        let questions = self.questions.iter().flat_map(|question| &question.get_ref().steps);
        let checks = self.tasks.iter().flat_map(|task| &task.get_ref().checks).flat_map(|check| &check.get_ref().steps);
        let rows = self.tables.iter().flat_map(|table| &table.get_ref().rows).flat_map(|row| &row.get_ref().steps);
        self.opening.iter().chain(buttons).chain(questions).chain(checks).chain(rows)
    }

    /// The texts that may hold links.
    pub fn markdown(&self) -> Vec<&str> {
        let mut all: Vec<&String> = self.aims.iter().chain([&self.summary]).collect();
        for task in self.tasks.iter().map(Spanned::get_ref) {
            all.extend(task.hints.iter().chain([&task.brief]));
        }
        for question in self.questions.iter().map(Spanned::get_ref) {
            all.extend([&question.prompt, &question.why]);
            all.extend(question.answer.iter().chain(&question.wrong).map(|choice| &choice.why));
        }
        all.into_iter().map(String::as_str).collect()
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub title: String,
    /// Under `https://modelcontextprotocol.io/specification/`.
    pub path: String,
}

#[derive(Clone)]
pub enum FileRef {
    Named(String),
    Derived(Derived),
}

/// `#[serde(untagged)]` would not say which key of a table is misspelt.
impl<'de> Deserialize<'de> for FileRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a file's name, or a table with `edits` and perhaps `from`")
            .string(|name| Ok(Self::Named(name.into())))
            .map(|table| table.deserialize().map(Self::Derived))
            .deserialize(deserializer)
    }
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
pub struct Button {
    pub id: String,
    pub label: String,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Setup,
    #[serde(default)]
    pub vary: Variations,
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
    pub owner: Option<Owner>,
    pub rule: Option<Rule>,
    #[serde(default)]
    pub why: String,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Setup,
    #[serde(default)]
    pub vary: Variations,
    #[serde(default)]
    pub steps: Steps,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub text: String,
    pub why: String,
    pub holds: Option<Spanned<Pattern>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub brief: String,
    pub outside: Option<String>,
    #[serde(default)]
    pub role: Role,
    pub starter: String,
    pub solution: FileRef,
    #[serde(default)]
    pub right: Vec<FileRef>,
    #[serde(default)]
    pub wrong: Vec<FileRef>,
    pub hints: Vec<String>,
    pub continues: Option<String>,
    #[serde(default)]
    pub hunt: bool,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Setup,
    #[serde(default)]
    pub vary: Variations,
    #[serde(rename = "check")]
    pub checks: Vec<Spanned<Check>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub label: String,
    pub server: Option<FileRef>,
    #[serde(default)]
    pub setup: Setup,
    #[serde(default)]
    pub also: Vec<Setup>,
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
    pub setup: Setup,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub title: String,
    #[serde(default)]
    pub setup: Setup,
    pub steps: Steps,
    /// For each column, whether the steps' `expect` holds there.
    pub holds: Vec<bool>,
}
