//! The faults in a lesson that show without running it.

use std::collections::BTreeSet;
use toml::Spanned;

use super::format::{Choice, Manifest, Question, Task};
use super::prose::{self, Part};
use super::{AuthoredLesson, Problem, python};
use crate::course::{self, QuestionKind, Role, Step, outside, placeholders};
use crate::protocol::json;
use crate::sandbox::Language;

/// An answer this much longer than every wrong option stands out.
const TELLING_LENGTH: f64 = 1.25;

pub fn all(authored: &mut AuthoredLesson) {
    let manifest = authored.manifest.clone();
    placeholders(authored, &manifest);
    // What seems to be missing may only have been misspelt, and that has been reported.
    if !authored.is_whole {
        return;
    }
    for step in manifest.steps().filter(|step| !step.get_ref().has_action()) {
        let actions = "call, method, notify, raw, verb, bytes, ask, yours, run, cancel, announce, signal, advance, wait or restart";
        authored.complain(step.span().start, format!("a step needs one of {actions}"));
    }
    let lacks_place_on_map = authored.lesson.is_on_map && (manifest.part.is_empty() || manifest.minutes == 0);
    if manifest.title.is_empty() || manifest.summary.is_empty() || lacks_place_on_map {
        authored.complain(0, "a lesson needs `title`, `part`, `minutes` and `summary`".into());
    }
    if manifest.bench.is_empty() || manifest.opening.is_empty() {
        authored.complain(0, "`bench` needs a file, and `opening` a step".into());
    }
    if let Some(step) =
        manifest.opening.iter().find(|step| step.get_ref().ask.is_some() || step.get_ref().run.is_some())
    {
        authored.complain(step.span().start, "`opening` cannot `ask` or `run`, because those load after it".into());
    }
    for task in manifest.tasks.iter().filter(|task| task.get_ref().role == Role::Config && manifest.launcher.is_none())
    {
        authored.complain(task.span().start, "a `config` task needs the lesson to name its `launcher`".into());
    }
    for question in &manifest.questions {
        for fault in faults_of_question(question.get_ref(), authored.lesson.language) {
            authored.complain(question.span().start, format!("question `{}`: {fault}", question.get_ref().id));
        }
    }
    for task in &manifest.tasks {
        for fault in faults_of_task(task.get_ref()) {
            authored.complain(task.span().start, format!("task `{}`: {fault}", task.get_ref().id));
        }
    }
    let is_misdescribed = |task: &course::Task| task.outside.is_some() && !outside::needs_only_traffic(task);
    let misdescribed: Vec<bool> = authored.lesson.tasks.iter().map(is_misdescribed).collect();
    for (task, _) in manifest.tasks.iter().zip(misdescribed).filter(|(_, is_misdescribed)| *is_misdescribed) {
        let fault = "has `outside`, but its checks need more than traffic, so no server outside can pass them";
        authored.complain(task.span().start, format!("task `{}`: {fault}", task.get_ref().id));
    }
    for table in manifest.tables.iter().map(Spanned::get_ref) {
        for row in table.rows.iter().filter(|row| row.get_ref().holds.len() != table.columns.len()) {
            authored.complain(row.span().start, "`holds` needs one entry for each column".into());
        }
    }
    slots(authored);
    notes(authored);
    images(authored);
    stray_files(authored);
}

/// Each name in a placeholder must be a kind of drawn value, a key of `vary` or the name of a step.
fn placeholders(authored: &mut AuthoredLesson, manifest: &Manifest) {
    let of_buttons = manifest.buttons.iter().map(|it| &it.get_ref().vary);
    let of_questions = manifest.questions.iter().map(|it| &it.get_ref().vary);
    let varied = of_buttons.chain(of_questions).chain(manifest.tasks.iter().map(|it| &it.get_ref().vary));
    let named = manifest.steps().filter_map(|step| step.get_ref().name.as_ref());
    let known: BTreeSet<&String> = varied.flat_map(|vary| vary.keys()).chain(named).collect();
    for step in manifest.steps() {
        for name in placeholders::names_in(&json::text_of(step.get_ref())) {
            if !known.contains(&name) {
                let message = format!("`{name}` is not `word`, `number`, a key of `vary` or the name of a step");
                authored.complain_of_word(&name, step.span().start, message);
            }
        }
    }
}

fn choices_of(question: &Question) -> impl Iterator<Item = &Choice> {
    question.answer.iter().chain(&question.wrong)
}

/// The faults whose condition holds.
fn found<const N: usize>(candidates: [(bool, &'static str); N]) -> Vec<&'static str> {
    candidates.into_iter().filter(|(is_found, _)| *is_found).map(|(_, fault)| fault).collect()
}

fn faults_of_question(question: &Question, language: Language) -> Vec<&'static str> {
    let has_expect = question.steps.iter().any(|step| step.get_ref().expect.is_some());
    if question.kind == QuestionKind::Who {
        return found([
            (question.rule.is_none() && language == Language::TypeScript, "`rule` must be the id of a check"),
            (question.owner.is_none() || question.why.is_empty(), "needs `why`, and `owner` as sdk or you"),
            (!has_expect, "a step needs an `expect` that shows the duty done or left undone"),
        ]);
    }
    let Some(answer) = &question.answer else { return vec!["needs an `answer`"] };
    let is_prediction = question.kind == QuestionKind::Predict;
    let is_judgement = question.kind == QuestionKind::Judgement;
    let is_much_shorter = |wrong: &Choice| answer.text.len() as f64 > wrong.text.len() as f64 * TELLING_LENGTH;
    found([
        (question.wrong.len() < 2, "needs at least two `wrong` options"),
        (
            is_prediction && choices_of(question).any(|choice| choice.holds.is_none()),
            "each option of a prediction needs `holds`",
        ),
        (
            !is_judgement && !has_expect && answer.holds.is_none(),
            "nothing proves the answer: give a step an `expect`, or use the kind `judgement`",
        ),
        (is_judgement && !question.steps.is_empty(), "a `judgement` has no steps. With steps, use the kind `check`"),
        (choices_of(question).any(|choice| choice.why.trim().is_empty()), "each option needs a `why`"),
        (
            answer.text.len() > 30 && !question.wrong.is_empty() && question.wrong.iter().all(is_much_shorter),
            "the answer is much longer than every wrong option, which gives it away",
        ),
    ])
}

fn faults_of_task(task: &Task) -> Vec<&'static str> {
    let is_in_each_check = |is_wanted: fn(&Step) -> bool| {
        task.checks.iter().all(|check| check.get_ref().steps.iter().any(|step| is_wanted(step.get_ref())))
    };
    let has_hard_coded_attempt = task.wrong.iter().any(|wrong| wrong.label() == "hard-coded");
    found([
        (task.hints.is_empty() || task.hints.iter().any(|hint| hint.trim().is_empty()), "needs a hint"),
        (
            task.checks.is_empty() || !is_in_each_check(|step| step.expect.is_some()),
            "each check needs a step with `expect`",
        ),
        (
            !matches!(task.role, Role::Server | Role::Config) && !is_in_each_check(Step::is_yours),
            "each check needs a step with `yours = true`",
        ),
        (task.role.is_code() && !has_hard_coded_attempt, "needs a wrong attempt named \"hard-coded\""),
    ])
}

/// Everything in the manifest has an id of its own and one place in the text.
fn slots(authored: &mut AuthoredLesson) {
    let lesson = &authored.lesson;
    let buttons = lesson.buttons.iter().map(|button| ("try", &button.id));
    let all = buttons.chain(lesson.questions.iter().map(|question| ("question", &question.id)));
    let all = all
        .chain(lesson.tasks.iter().map(|task| ("task", &task.id)))
        .chain(lesson.tables.iter().map(|table| ("table", &table.id)));
    let mut unplaced = BTreeSet::new();
    let mut faults = vec![];
    for (kind, id) in all {
        if !unplaced.insert((kind.to_owned(), id.clone())) || !super::is_plain_id(id) {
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
    faults.into_iter().for_each(|(line, message)| authored.complain_of_text(line, message));
}

/// A note is closed, and hides nothing that counts towards progress.
fn notes(authored: &mut AuthoredLesson) {
    let mut open_since = None;
    let mut faults = vec![];
    for part in prose::parts(&authored.markdown) {
        match (part, open_since) {
            (Part::NoteStart { line, .. }, None) => open_since = Some(line),
            (Part::NoteStart { line, .. }, Some(_)) => faults.push((line, "a note cannot hold another")),
            (Part::NoteEnd { end_line }, None) => faults.push((end_line, "no `{{note TITLE}}` is open here")),
            (Part::NoteEnd { .. }, Some(_)) => open_since = None,
            (Part::Slot { kind, line, .. }, Some(_)) if kind == "task" || kind == "question" => {
                faults.push((line, "a note cannot hold a task or a question. Is its `{{end}}` missing?"));
            }
            (Part::Prose { heading, .. }, Some(line)) if !heading.is_empty() => {
                faults.push((line, "this note needs its `{{end}}` before the next heading"));
                open_since = None;
            }
            _ => {}
        }
    }
    faults.extend(open_since.map(|line| (line, "this note has no `{{end}}`")));
    faults.into_iter().for_each(|(line, fault)| authored.complain_of_text(line, fault.into()));
}

fn images(authored: &mut AuthoredLesson) {
    let own_files = authored.images();
    for prose::Image { path, has_words, line } in prose::images(&authored.markdown) {
        if !own_files.contains(&path) {
            authored.complain_of_text(
                line,
                format!("the image `{path}` must be a file in the lesson's folder, with no space in its name"),
            );
        } else if !has_words {
            authored.complain_of_text(line, format!("say what the image shows, as in `![words]({path})`"));
        }
    }
    if !prose::images(&authored.manifest.markdown().join("\n\n")).is_empty() {
        authored.complain(0, "an image belongs in lesson.md".into());
    }
}

fn stray_files(authored: &mut AuthoredLesson) {
    let has_python = super::languages_of(&authored.folder).contains(&Language::Python);
    let manifest = &authored.manifest;
    let mut used = authored.images();
    used.extend(authored.lesson.files.keys().chain(manifest.parties.values()).chain(&manifest.launcher).cloned());
    let entries = walkdir::WalkDir::new(&authored.folder).min_depth(1).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.')).flatten();
    for entry in visible.filter(|entry| entry.file_type().is_file()) {
        let name = entry.path().strip_prefix(&authored.folder).unwrap_or(entry.path()).to_string_lossy();
        // Each language answers for its own files.
        let is_pythons = name.ends_with(".py") || name.contains("python");
        let is_own = is_pythons == (authored.lesson.language == Language::Python) || !has_python;
        if is_own && !name.starts_with("lesson.") && name != python::FILE && !used.contains(name.as_ref()) {
            authored.problems.push(Problem {
                file: entry.path().display().to_string(),
                line: 1,
                message: "lesson.toml never uses this file".into(),
            });
        }
    }
}
