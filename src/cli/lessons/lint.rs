//! The faults in a lesson that show without running it.

use serde_json::Value;
use std::collections::BTreeSet;

use super::format::{Question, Task};
use super::prose::{self, Part};
use super::{Authored, Problem};
use crate::course::matcher::OPERATORS;
use crate::course::observation::{TRACE_KEYS, WIRE_KEYS};
use crate::course::step::{ACTIONS, MODIFIERS};
use crate::course::{QuestionKind, Role};
use crate::protocol::json::Loosely;
use crate::trace::rules;

const CONTROLS: [&str; 7] = ["transport", "era", "compare", "guards", "bearer", "replicas", "clock"];
/// An answer this much longer than every wrong option stands out.
const TELLING_LENGTH: f64 = 1.25;

pub fn all(authored: &mut Authored) {
    let manifest = authored.manifest.clone();
    let mut faults: Vec<(usize, String)> = vec![];
    let unknown = manifest.controls.iter().filter(|control| !CONTROLS.contains(&control.as_str()));
    faults.extend(
        unknown.map(|control| (0, format!("`{control}` is not a control. Choose from {}", CONTROLS.join(", ")))),
    );
    if manifest.bench.is_empty() || manifest.opening.is_empty() {
        faults.push((0, "`bench` needs a file, and `opening` a step".into()));
    }
    for spanned in &manifest.questions {
        faults.extend(
            question(spanned.get_ref())
                .map(|fault| (spanned.span().start, format!("question `{}`: {fault}", spanned.get_ref().id))),
        );
    }
    for spanned in &manifest.tasks {
        faults.extend(
            task(spanned.get_ref())
                .map(|fault| (spanned.span().start, format!("task `{}`: {fault}", spanned.get_ref().id))),
        );
    }
    for table in manifest.tables.iter().map(|table| table.get_ref()) {
        let uneven = table.rows.iter().filter(|row| row.get_ref().holds.len() != table.columns.len());
        faults.extend(uneven.map(|row| (row.span().start, "`holds` needs one entry for each column".into())));
    }
    faults.into_iter().for_each(|(at, message)| authored.complain(at, message));
    slots(authored);
    stray_files(authored);
}

pub fn step(step: &Value) -> Vec<String> {
    let unknown =
        step.fields().filter(|(key, _)| !ACTIONS.contains(&key.as_str()) && !MODIFIERS.contains(&key.as_str()));
    let mut faults: Vec<String> = unknown.map(|(key, _)| format!("a step has no key `{key}`")).collect();
    if !ACTIONS.iter().any(|action| step.has(action)) {
        faults.push(format!("a step needs one of {}", ACTIONS.join(", ")));
    }
    faults.extend(expectation(&step["expect"]).into_iter().chain(setup(&step["setup"])));
    faults
}

pub fn setup(setup: &Value) -> Vec<String> {
    let is_valid = |key: &str, value: &Value| match key {
        "transport" => value == "http" || value == "stdio",
        "era" => value == "modern" || value == "legacy",
        "guards" | "bearer" | "audience" | "bus" | "standalone" | "predictable" | "official" => value.is_boolean(),
        "replicas" => value.is_u64(),
        "scope" => value.is_string(),
        _ => key == "token",
    };
    setup
        .fields()
        .filter(|(key, value)| !is_valid(key, value))
        .map(|(key, value)| format!("`setup` cannot have `{key} = {value}`"))
        .collect()
}

fn expectation(expect: &Value) -> Vec<String> {
    let is_known = |key: &str| [&WIRE_KEYS[..], &TRACE_KEYS, &OPERATORS].iter().any(|keys| keys.contains(&key));
    let unknown =
        expect.fields().filter(|(key, _)| !is_known(key)).map(|(key, _)| format!("a step shows nothing named `{key}`"));
    let checks = expect["checks"]
        .fields()
        .filter(|(id, _)| !is_rule(id))
        .map(|(id, _)| format!("there is no check named `{id}`"));
    unknown.chain(checks).collect()
}

fn is_rule(id: &str) -> bool {
    rules::ALL.iter().any(|rule| rule.id == id)
}

fn question(question: &Question) -> Option<String> {
    let is_proved = question.steps.iter().any(|step| step.get_ref().has("expect"));
    let fault = match (&question.answer, question.kind) {
        (_, QuestionKind::Who) if !is_rule(&question.rule) => "`rule` must be the id of a check",
        (_, QuestionKind::Who) if !["sdk", "you"].contains(&question.owner.as_str()) || question.why.is_empty() => {
            "needs `why`, and `owner` as sdk or you"
        }
        (_, QuestionKind::Who) if !is_proved => "a step needs an `expect` that shows the duty done or left undone",
        (_, QuestionKind::Who) => return None,
        (None, _) => "needs an `answer`",
        _ if question.wrong.len() < 2 => "needs at least two `wrong` options",
        (Some(answer), QuestionKind::Predict)
            if question.wrong.iter().chain([answer]).any(|choice| choice.holds.is_null()) =>
        {
            "each option of a prediction needs `holds`"
        }
        (Some(answer), _) if !is_proved && answer.holds.is_null() => {
            "nothing proves the answer: give a step an `expect`"
        }
        (Some(answer), _) if question.wrong.iter().chain([answer]).any(|choice| choice.why.trim().is_empty()) => {
            "each option needs a `why`"
        }
        (Some(answer), _)
            if answer.text.len() > 30
                && question
                    .wrong
                    .iter()
                    .all(|wrong| answer.text.len() as f64 > wrong.text.len() as f64 * TELLING_LENGTH) =>
        {
            "the answer is much longer than every wrong option, which gives it away"
        }
        (Some(answer), _) => {
            return question.wrong.iter().chain([answer]).find_map(|choice| expectation(&choice.holds).pop());
        }
    };
    Some(fault.into())
}

fn task(task: &Task) -> Option<&'static str> {
    let lacks =
        |key: &str| task.checks.iter().any(|check| !check.get_ref().steps.iter().any(|step| step.get_ref().has(key)));
    if task.hints.is_empty() || task.hints.iter().any(|hint| hint.trim().is_empty()) {
        Some("needs a hint")
    } else if task.checks.is_empty() || lacks("expect") {
        Some("each check needs a step with `expect`")
    } else if task.role != Role::Server && lacks("yours") {
        Some("each check needs a step with `yours = true`")
    } else if task.role != Role::Request && !task.wrong.iter().any(|wrong| wrong.label() == "hard-coded") {
        Some("needs a wrong attempt named \"hard-coded\"")
    } else {
        None
    }
}

/// Everything in the manifest has an id of its own and one place in the text.
fn slots(authored: &mut Authored) {
    let (lesson, file) = (&authored.lesson, authored.folder.join("lesson.md").display().to_string());
    let trials = lesson.trials.iter().map(|trial| ("try", &trial.id));
    let all = trials.chain(lesson.questions.iter().map(|question| ("question", &question.id)));
    let all = all
        .chain(lesson.tasks.iter().map(|task| ("task", &task.id)))
        .chain(lesson.tables.iter().map(|table| ("table", &table.id)));
    let (mut unplaced, mut faults) = (BTreeSet::new(), vec![]);
    for (kind, id) in all {
        let is_plain =
            !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
        if !unplaced.insert((kind.to_owned(), id.clone())) || !is_plain {
            faults.push((
                1,
                format!("the id of {kind} `{id}` must be unique, and of lower-case letters, digits and hyphens"),
            ));
        }
    }
    for part in prose::parts(&authored.markdown) {
        let Part::Slot { kind, ids, line } = part else { continue };
        let unknown = ids.into_iter().filter(|id| !unplaced.remove(&(kind.clone(), id.clone())));
        faults.extend(unknown.map(|id| (line, format!("lesson.toml has no {kind} `{id}`, or it is placed twice"))));
    }
    faults.extend(
        unplaced.into_iter().map(|(kind, id)| (1, format!("nothing places `{{{{{kind} {id}}}}}` in the text"))),
    );
    authored.problems.extend(faults.into_iter().map(|(line, message)| Problem { file: file.clone(), line, message }));
}

fn stray_files(authored: &mut Authored) {
    let entries = walkdir::WalkDir::new(&authored.folder).min_depth(1).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.')).flatten();
    for entry in visible.filter(|entry| entry.file_type().is_file()) {
        let name = entry.path().strip_prefix(&authored.folder).unwrap_or(entry.path()).to_string_lossy();
        if !name.starts_with("lesson.") && !authored.lesson.files.contains_key(name.as_ref()) {
            authored.problems.push(Problem {
                file: entry.path().display().to_string(),
                line: 1,
                message: "lesson.toml never uses this file".into(),
            });
        }
    }
}
