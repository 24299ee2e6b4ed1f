//! What a learner keeps: one versioned record for each answer, task and draft, and the file that carries them all.
//!
//! Records are separate so that two tabs never overwrite each other's work, and damage stays local.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use strum::IntoStaticStr;

use super::{Step, stored};
use crate::protocol::json::{self, Loosely, object};
use crate::target::Setup;

pub const VERSION: u64 = 1;
const FORMAT: &str = "mcp-workbook-progress";
pub const MAX_EXPORT_BYTES: usize = 20 * 1024 * 1024;
/// The key of the lesson that was open last.
pub const PLACE: &str = "place";
pub const THEME: &str = "theme";
/// How the key starts of what is only about where the learner was, and how the page was laid out.
pub const OPEN: &str = "open/";
/// The key of the playground draft that was open last.
pub const LAST_OPEN: &str = "open/playground";
/// The key of the route that the learner follows.
pub const ROUTE: &str = "open/route";
/// The playground keeps its drafts as a lesson of this name would.
pub const PLAYGROUND: &str = "playground";
/// The slug of the page on which the bench has a server outside.
pub const INSPECT: &str = "inspect";
/// How the key of a draft starts.
pub const DRAFT: &str = "draft/";
/// A draft that was deleted, reset or replaced is kept under this, until the learner deletes it for good.
pub const DELETED: &str = "deleted/";

pub type Records = IndexMap<String, Record>;

/// A record's key says which kind it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Record {
    Answer(Answer),
    Task(TaskState),
    Draft(Draft),
    Preference(Preference),
    /// Of a kind that this release does not know. It is kept as it is, so that an export still holds it.
    Unknown(Value),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Answer {
    /// The option's text, which outlasts a reordering.
    #[serde(default)]
    pub choice: String,
    /// It was right.
    pub done: bool,
    /// It waits on the review page.
    #[serde(default)]
    pub missed: bool,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct TaskState {
    /// It has passed at some time.
    pub done: bool,
    /// The [`fingerprint`] of the code that passed last, and of the checks that it passed.
    pub passed: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Draft {
    pub text: String,
    /// The [`fingerprint`] of the file that it began as. Empty until the learner changes a draft that the page made.
    #[serde(default)]
    pub base: String,
    /// A draft from a share link has that link's setup and steps.
    #[serde(default, deserialize_with = "stored::setup")]
    pub setup: Option<Box<Setup>>,
    #[serde(default, deserialize_with = "stored::steps")]
    pub steps: Option<Vec<Step>>,
    /// For a task that continues another: the [`fingerprint`] of the answer that it began from.
    pub continued: Option<String>,
    /// Its key before it was renamed, by which another tab follows it.
    pub was: Option<String>,
    /// For a deleted draft: its key, and a number that rises with each deletion.
    pub from: Option<String>,
    pub order: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Preference {
    pub value: String,
}

impl Draft {
    /// `original` is the text of the file that it began as.
    pub fn new(text: &str, original: &str) -> Self {
        Self { text: text.into(), base: fingerprint(original), ..Self::default() }
    }

    pub fn untouched(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn is_untouched(&self) -> bool {
        self.base.is_empty()
    }
}

impl Record {
    pub fn preference(value: &str) -> Self {
        Self::Preference(Preference { value: value.into() })
    }

    pub fn as_draft(&self) -> Option<&Draft> {
        if let Self::Draft(draft) = self { Some(draft) } else { None }
    }

    pub fn is_done(&self) -> bool {
        matches!(self, Self::Answer(Answer { done: true, .. }) | Self::Task(TaskState { done: true, .. }))
    }

    /// Whether it holds something that the learner has made and not deleted.
    pub fn is_work(&self, key: &str) -> bool {
        match self {
            Self::Answer(_) | Self::Task(_) => true,
            Self::Draft(draft) => key.starts_with(DRAFT) && !draft.is_untouched(),
            Self::Preference(_) | Self::Unknown(_) => false,
        }
    }

    /// The form in which it is stored.
    pub fn to_json(&self) -> Value {
        let mut json = object([("v", VERSION.into())]);
        for (name, value) in serde_json::to_value(self).unwrap_or_default().fields() {
            json[name] = value.clone();
        }
        json
    }

    pub fn read(key: &str, text: &str) -> Result<Self, Unreadable> {
        Self::from_json(key, json::parse(text).map_err(|_| Unreadable::Damaged)?)
    }

    fn from_json(key: &str, json: Value) -> Result<Self, Unreadable> {
        match json["v"].as_u64() {
            Some(VERSION) => {}
            Some(version) if version > VERSION => return Err(Unreadable::Newer),
            _ => return Err(Unreadable::Damaged),
        }
        let record = match key.split('/').next().unwrap_or_default() {
            "answer" => serde_json::from_value(json).map(Self::Answer),
            "task" => serde_json::from_value(json).map(Self::Task),
            "draft" | "deleted" => serde_json::from_value(json).map(Self::Draft),
            PLACE | THEME | "open" => serde_json::from_value(json).map(Self::Preference),
            _ => Ok(Self::Unknown(json)),
        };
        record.map_err(|_| Unreadable::Damaged)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreadable {
    Damaged,
    /// Written by a later release, and to be left alone.
    Newer,
}

/// Where the learner was in a lesson.
#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Place {
    /// The id of the open task.
    Task,
    /// The name of the file in the editor, if that is not the task's.
    File,
    /// The id of the heading or card in view.
    Text,
}

impl Place {
    pub fn key(self, lesson: &str) -> String {
        format!("{OPEN}{lesson}/{}", <&str>::from(self))
    }
}

/// The key of a pane's size, or of another choice about the bench's layout.
pub fn layout_key(name: &str) -> String {
    format!("{OPEN}layout/{name}")
}

pub fn answer_key(lesson: &str, question: &str) -> String {
    format!("answer/{lesson}/{question}")
}

pub fn task_key(lesson: &str, task: &str) -> String {
    format!("task/{lesson}/{task}")
}

/// `name` is a bench file's name, or a task's id.
pub fn draft_key(lesson: &str, name: &str) -> String {
    format!("{DRAFT}{lesson}/{name}")
}

/// A key for a new playground draft: the name itself, or else the name with the first number that is free.
pub fn free_draft_key(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut key = draft_key(PLAYGROUND, name);
    let mut number = 1;
    while is_taken(&key) {
        number += 1;
        key = draft_key(PLAYGROUND, &format!("{name} {number}"));
    }
    key
}

/// `why-use-an-sdk server.ts` for a lesson's draft, and a playground draft's own name.
pub fn draft_name(key: &str) -> String {
    let name = key.strip_prefix(DRAFT).unwrap_or(key);
    name.strip_prefix("playground/").map_or_else(|| name.replacen('/', " ", 1), str::to_owned)
}

pub fn is_of_lesson(key: &str, lesson: &str) -> bool {
    key.split('/').nth(1) == Some(lesson)
}

pub fn fingerprint(text: &str) -> String {
    hmac_sha256::Hash::hash(text.as_bytes())[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn export(records: &Records) -> String {
    let records = records.iter().map(|(key, record)| (key.clone(), record.to_json())).collect();
    format!("{:#}\n", object([("format", FORMAT.into()), ("version", VERSION.into()), ("records", records)]))
}

/// The file is read loosely up to its version, because a later release may give the rest another shape.
pub fn import(text: &str) -> Result<Records, String> {
    const NEWER: &str = "This file comes from a newer version of MCP Workbook. Reload to update, then import it again.";
    let file = json::parse(text.trim_start_matches('\u{feff}'))
        .map_err(|reason| format!("This file is not JSON ({reason}). Choose a file made by Export progress."))?;
    if file["format"] != FORMAT || !file["records"].is_object() {
        return Err("This is not a progress file. Choose a file made by Export progress.".into());
    }
    if file["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err(NEWER.into());
    }
    let read = |(key, json): (&String, &Value)| match Record::from_json(key, json.clone()) {
        Ok(record) => Ok((key.clone(), record)),
        Err(Unreadable::Newer) => Err(NEWER.into()),
        Err(Unreadable::Damaged) => {
            Err(format!("The record {} in this file is damaged, so nothing was imported.", json::clip(key, 80)))
        }
    };
    file["records"].fields().map(read).collect()
}
