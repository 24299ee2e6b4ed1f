//! A lesson, as the page gets it: Markdown turned into HTML, and every file by name.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use strum::IntoStaticStr;

use super::routes::CourseMap;
use super::{Pattern, Step, Variations, progress};
use crate::sandbox::{Language, Source};
use crate::target::{Parties, Setup};
use crate::trace::{Owner, Rule};

/// Its JSON is what the bench needs for a first reply. The rest travels apart, as [`Cards`].
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Lesson {
    pub slug: String,
    pub title: String,
    pub language: Language,
    /// False for the playground and the reference pages.
    pub is_on_map: bool,
    /// The files that the bench offers. It opens on the first, which is also every scenario's default.
    pub bench: Vec<String>,
    pub setup: Setup,
    /// What the bench sends unprompted.
    pub opening: Vec<Step>,
    pub controls: Vec<Control>,
    pub hides: Vec<Tool>,
    /// The layers start open, and not folded to one line.
    pub shows_layers: bool,
    /// `None` for a lesson with no host pane.
    pub chat: Option<ChatPane>,
    /// The key of a draft in an earlier lesson, which takes the place of the first file if the learner has it.
    pub inherits: Option<String>,
    /// The host names that `fetch` reaches. Each is also the name of its file.
    pub parties: Vec<String>,
    pub files: IndexMap<String, Source>,
    #[serde(skip)]
    pub buttons: Vec<Button>,
    #[serde(skip)]
    pub questions: Vec<Question>,
    #[serde(skip)]
    pub tasks: Vec<Task>,
    #[serde(skip)]
    pub tables: Vec<Table>,
}

/// What a lesson puts between its paragraphs, and the further files that those need.
#[derive(Deserialize, Serialize)]
pub struct Cards {
    pub buttons: Vec<Button>,
    pub questions: Vec<Question>,
    pub tasks: Vec<Task>,
    pub tables: Vec<Table>,
    pub files: IndexMap<String, Source>,
    pub contents: Vec<ContentsEntry>,
    pub map: CourseMap,
}

/// A heading, and the keys of the questions and tasks under it.
#[derive(Clone, Deserialize, Serialize)]
pub struct ContentsEntry {
    pub anchor: String,
    pub title: String,
    pub records: Vec<String>,
}

impl Lesson {
    pub fn with_cards(mut self, Cards { buttons, questions, tasks, tables, files, .. }: Cards) -> Self {
        self.files.extend(files);
        Self { buttons, questions, tasks, tables, ..self }
    }

    /// The parties as their author wrote them.
    pub fn own_parties(&self) -> Parties {
        let files: Vec<_> = self.parties.iter().map(|host| (host.clone(), self.files.get(host).cloned())).collect();
        Rc::new(move |host| files.iter().find(|(name, _)| name == host)?.1.clone())
    }

    /// Each language has its own draft of a task. `name` is its id, or `SLUG/ID` for another lesson's.
    pub fn task_draft_key(&self, name: &str) -> String {
        let (slug, id) = name.split_once('/').unwrap_or((&self.slug, name));
        progress::draft_key(slug, id) + if self.language == Language::Python { ".py" } else { "" }
    }

    /// The key of the draft that a task continues.
    pub fn continued_key(&self, task: &Task) -> Option<String> {
        Some(self.task_draft_key(task.continues.as_ref()?))
    }

    pub fn offers(&self, tool: Tool) -> bool {
        !self.hides.contains(&tool)
    }
}

/// How the host pane starts.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChatPane {
    /// As a tab behind the request.
    Offered,
    /// In the request's place.
    Open,
    /// In the editor's place, until there is code to write.
    Wide,
}

/// A part of the bench that is there unless a lesson hides it.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    /// The request's JSON and Raw views, and "Edit and resend".
    Bytes,
    /// "Progress, logs".
    Updates,
    Filter,
    Sequence,
    /// The buttons that copy a request.
    Copy,
    /// "Replay on edit".
    Replay,
    /// The five layers. A line of the parties takes their place.
    Layers,
}

/// A switch above the bench.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Control {
    Transport,
    Era,
    Compare,
    Guards,
    Bearer,
    Replicas,
    Clock,
    Settings,
    Export,
}

/// A server, its surroundings, and what is sent to it.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
pub struct Scenario {
    pub server: String,
    pub setup: Setup,
    pub vary: Variations,
    pub steps: Vec<Step>,
}

/// A button in the text, which an author writes as `[[try]]`.
#[derive(Clone, Deserialize, Serialize)]
pub struct Button {
    pub id: String,
    pub label: String,
    pub scenario: Scenario,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum QuestionKind {
    Check,
    Predict,
    /// "SDK or you?"
    Who,
    /// A matter of design or policy, which no traffic can prove.
    Judgement,
}

impl QuestionKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Check => "Quick check",
            Self::Predict => "Predict",
            Self::Who => "SDK or you?",
            Self::Judgement => "Judgement call, with no traffic",
        }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Question {
    pub id: String,
    pub kind: QuestionKind,
    pub prompt: String,
    /// The right one comes first. For `Who` they are [`Question::OWNERS`], and the trace decides.
    pub choices: Vec<Choice>,
    /// For `Who`, the rule whose owner is the answer.
    pub rule: Option<Rule>,
    /// For `Who` on a server that leaves no trace, the answer that the steps bear out.
    pub owner: Option<Owner>,
    pub scenario: Scenario,
}

impl Question {
    pub const OWNERS: [Owner; 2] = [Owner::Sdk, Owner::You];

    /// The indices of the choices, in the order in which they are shown at each try.
    pub fn order(&self, tries: u64) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.choices.len()).collect();
        let seed = u64::from_str_radix(&progress::fingerprint(&self.prompt), 16).unwrap_or_default();
        if self.kind != QuestionKind::Who {
            fastrand::Rng::with_seed(seed + tries).shuffle(&mut order);
        }
        order
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Choice {
    pub text: String,
    pub why: String,
    /// What the last step would show if this choice were true.
    pub holds: Option<Pattern>,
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
    /// A host's configuration.
    Config,
    /// A party's file, which the bench can show and no task asks for.
    #[serde(skip_deserializing)]
    Party,
}

impl Role {
    /// For a file that no task gives a role. One that also imports the server's SDK may be a gateway, so it needs a `main`.
    pub fn of_file(text: &str) -> Self {
        let imports = |name: &str| ['\'', '"'].iter().any(|quote| text.contains(&format!("{quote}{name}")));
        let is_server = imports("@modelcontextprotocol/server") || text.contains("export default");
        match imports("@modelcontextprotocol/client") {
            true if imports("node:test") => Self::Test,
            true if !is_server || text.contains("export async function main") => Self::Client,
            _ => Self::Server,
        }
    }

    pub fn job(self) -> &'static str {
        match self {
            Self::Server => "edit the server",
            Self::Request => "write the request",
            Self::Client => "write the client",
            Self::Test => "write the test",
            Self::Config => "edit the configuration",
            Self::Party => "edit the party",
        }
    }

    pub fn is_code(self) -> bool {
        !matches!(self, Self::Request | Self::Config)
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub brief: String,
    /// What the checks rely on beyond the brief, for a learner whose server does not begin as the starter.
    pub outside: Option<String>,
    pub role: Role,
    pub starter: String,
    pub solution: String,
    pub hints: Vec<String>,
    /// An earlier task, as `ID` or `SLUG/ID`, whose draft the learner goes on from.
    pub continues: Option<String>,
    /// The learner is to find the fault, so the page does not point to it.
    pub is_hunt: bool,
    pub checks: Vec<TaskCheck>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct TaskCheck {
    pub label: String,
    pub scenario: Scenario,
    /// Further setups, each laid over the scenario's, in which it must hold too.
    pub also: Vec<Setup>,
}

/// Each row's steps, run against each column's server.
#[derive(Clone, Deserialize, Serialize)]
pub struct Table {
    pub id: String,
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<TableRow>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Column {
    pub title: String,
    pub server: String,
    pub setup: Setup,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct TableRow {
    pub title: String,
    pub setup: Setup,
    pub steps: Vec<Step>,
}

impl Table {
    pub fn scenario(row: &TableRow, column: &Column) -> Scenario {
        Scenario {
            server: column.server.clone(),
            setup: column.setup.overlaid_with(&row.setup),
            vary: Variations::new(),
            steps: row.steps.clone(),
        }
    }
}
