//! What a learner keeps: one versioned record for each answer, task and draft, and the file that carries them all.
//!
//! Records are separate so that two tabs never overwrite each other's work, and damage stays local.

use serde_json::Value;

use crate::protocol::json::{self, Loosely, object};

pub const VERSION: u64 = 1;
const FORMAT: &str = "mcp-workbook-progress";
pub const MAX_EXPORT_BYTES: usize = 20 * 1024 * 1024;
/// The key of the lesson that was open last.
pub const PLACE: &str = "place";
pub const THEME: &str = "theme";
/// The playground keeps its drafts as a lesson of this name would.
pub const PLAYGROUND: &str = "playground";

pub type Records = serde_json::Map<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreadable {
    Damaged,
    /// Written by a later release, and to be left alone.
    Newer,
}

pub fn answer_key(lesson: &str, question: &str) -> String {
    format!("answer/{lesson}/{question}")
}

pub fn task_key(lesson: &str, task: &str) -> String {
    format!("task/{lesson}/{task}")
}

/// `name` is a bench file's name, or a task's id.
pub fn draft_key(lesson: &str, name: &str) -> String {
    format!("draft/{lesson}/{name}")
}

/// A key for a new playground draft, which no draft has yet.
pub fn free_draft_key(records: &Records, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let mut keys = [name.to_owned()].into_iter().chain(numbered).map(|name| draft_key(PLAYGROUND, &name));
    keys.find(|key| !records.contains_key(key)).unwrap_or_default()
}

/// A draft that was deleted, reset or replaced is kept under this, until the learner deletes it for good.
pub const DELETED: &str = "deleted/";

/// The `base` of a draft that the playground made by itself, until the learner changes it.
pub const UNTOUCHED: &str = "";

/// Whether a record holds something that the learner made, as opposed to a preference or an untouched draft.
pub fn is_work(key: &str, record: &Value) -> bool {
    ["answer/", "task/", "draft/"].iter().any(|kind| key.starts_with(kind)) && record["base"] != UNTOUCHED
}

/// `why-use-an-sdk server.ts` for a lesson's draft, and a playground draft's own name.
pub fn draft_name(key: &str) -> String {
    let name = key.strip_prefix("draft/").unwrap_or(key);
    name.strip_prefix("playground/").map_or_else(|| name.replacen('/', " ", 1), str::to_owned)
}

pub fn is_of_lesson(key: &str, lesson: &str) -> bool {
    key.split('/').nth(1) == Some(lesson)
}

/// `choice` is the option's text, which outlasts a reordering. A missed question waits on the review page.
pub fn answer(choice: &str, is_right: bool, is_missed: bool) -> Value {
    object([("v", VERSION.into()), ("choice", choice.into()), ("done", is_right.into()), ("missed", is_missed.into())])
}

pub fn finished_task() -> Value {
    object([("v", VERSION.into()), ("done", true.into())])
}

/// `base` is the [`fingerprint`] of the file that the draft began as.
pub fn draft(text: &str, base: &str) -> Value {
    object([("v", VERSION.into()), ("text", text.into()), ("base", base.into())])
}

/// The record of [`PLACE`] or [`THEME`].
pub fn preference(value: &str) -> Value {
    object([("v", VERSION.into()), ("value", value.into())])
}

pub fn fingerprint(text: &str) -> String {
    hmac_sha256::Hash::hash(text.as_bytes())[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn read(key: &str, text: &str) -> Result<Value, Unreadable> {
    check(key, json::parse(text).map_err(|_| Unreadable::Damaged)?)
}

fn check(key: &str, record: Value) -> Result<Value, Unreadable> {
    let is_whole = match key.split('/').next() {
        Some("answer" | "task") => record["done"].is_boolean(),
        Some("draft" | "deleted") => record["text"].is_string(),
        _ => true,
    };
    match record["v"].as_u64() {
        Some(VERSION) if is_whole => Ok(record),
        Some(version) if version > VERSION => Err(Unreadable::Newer),
        _ => Err(Unreadable::Damaged),
    }
}

pub fn export(records: &Records) -> String {
    let records = records.clone().into();
    format!("{:#}\n", object([("format", FORMAT.into()), ("version", VERSION.into()), ("records", records)]))
}

pub fn import(text: &str) -> Result<Records, String> {
    let file = json::parse(text.trim_start_matches('\u{feff}'))
        .map_err(|reason| format!("This file is not JSON ({reason}). Choose a file made by Export progress."))?;
    if file["format"] != FORMAT || !file["records"].is_object() {
        return Err("This is not a progress file. Choose a file made by Export progress.".into());
    }
    let newer =
        || "This file comes from a newer version of MCP Workbook. Reload to update, then import it again.".to_owned();
    if file["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err(newer());
    }
    let checked = file["records"].fields().map(|(key, record)| match check(key, record.clone()) {
        Ok(record) => Ok((key.clone(), record)),
        Err(Unreadable::Newer) => Err(newer()),
        Err(Unreadable::Damaged) => {
            Err(format!("The record {} in this file is damaged, so nothing was imported.", json::clip(key, 80)))
        }
    });
    checked.collect()
}
