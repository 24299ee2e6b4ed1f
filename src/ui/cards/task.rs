//! A task: its checklist follows the learner's draft as they type.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use super::super::bench::{Sheet, Workspace};
use super::super::dom::{self, Job, button, escape, live, markup};
use super::super::wire::html::{self, Painter};
use super::super::{App, Local};
use crate::course::{Lesson, Task, Verdict, observation, progress};
use crate::platform;
use crate::protocol::json::{Loosely, clip};
use crate::sandbox::Source;

/// Grading waits for a pause in typing, so that the wire has the processor first.
const PAUSE_MS: u32 = 200;

#[derive(Clone, Copy)]
struct Card {
    app: App,
    lesson: Local<Rc<Lesson>>,
    index: usize,
    verdicts: RwSignal<Vec<Verdict>, LocalStorage>,
    hints_shown: RwSignal<usize>,
    shows_solution: RwSignal<bool>,
}

pub fn attach(app: App, lesson: Rc<Lesson>, index: usize, element: Element) {
    let id = lesson.tasks[index].id.clone();
    let card = Card {
        app,
        lesson: StoredValue::new_local(lesson),
        index,
        verdicts: RwSignal::new_local(vec![]),
        hints_shown: RwSignal::new(0),
        shows_solution: RwSignal::new(false),
    };
    let (is_open, job) = (Memo::new(move |_| app.bench.workspace.read().task.as_ref() == Some(&id)), Job::new());
    dom::on_click(&element, "[data-action]", move |button| match dom::data(button, "action").as_str() {
        "start" => card.open(),
        "hint" => card.hints_shown.update(|shown| *shown = (*shown + 1) % (card.task().hints.len() + 1)),
        "solution" => card.shows_solution.update(|shows| *shows = !*shows),
        _ => {
            let (done, draft) = card.keys();
            app.store.reset("The task is back at its start.", &|key| key == done || key == draft);
            card.verdicts.set(vec![]);
        }
    });
    dom::watch(move || if is_open.get() { job.start(card.grade(app.bench.text.get())) } else { job.stop() });
    let (items, shell) = (dom::find_all(&element, "[data-check]"), element.clone());
    let is_done = Memo::new(move |_| app.store.is_done(&card.keys().0));
    dom::watch(move || {
        dom::set(&shell, "data-state", if is_done.get() { "done" } else { "" });
        dom::set(&shell, "data-open", &is_open.get().to_string());
        for (index, item) in items.iter().enumerate() {
            let holds = card.verdicts.read().get(index).map(Verdict::holds).or(is_done.get().then_some(true));
            let state = holds.map_or("waiting", |holds| if holds { "passed" } else { "failed" });
            dom::set(item, "data-state", state);
            if let Some(words) = dom::find(item, ".unseen") {
                words.set_text_content(Some(&format!("{state}: ")));
            }
        }
    });
    dom::mount(&element, "[data-mount]", move || {
        vec![live(move || card.shortfall().filter(|_| is_open.get())), live(move || Some(card.help()))].into_any()
    });
}

impl Card {
    fn task(self) -> Task {
        self.lesson.read_value().tasks[self.index].clone()
    }

    /// The keys of the task's result and of its draft.
    fn keys(self) -> (String, String) {
        let lesson = self.lesson.read_value();
        let id = &lesson.tasks[self.index].id;
        (progress::task_key(&lesson.slug, id), progress::draft_key(&lesson.slug, id))
    }

    fn file(self, name: &str) -> Source {
        self.lesson.read_value().files.get(name).cloned().unwrap_or_default()
    }

    fn open(self) {
        let task = self.task();
        let Some(first) = task.checks.first().map(|check| &check.scenario) else { return };
        // Someone who has begun in the lesson's own copy of the starter goes on from there.
        let begun = self.app.store.peek(&progress::draft_key(&self.lesson.read_value().slug, &task.starter));
        let is_in_view = self.app.bench.workspace.read_untracked().name == task.starter;
        if is_in_view && begun.is_object() && self.app.store.peek(&self.keys().1).is_null() {
            self.app.store.put(&self.keys().1, begun);
        }
        self.app.bench.open(Workspace {
            key: self.keys().1,
            name: format!("Task: {}", task.title),
            original: self.file(&task.starter),
            role: task.role,
            counterpart: self.file(&first.server),
            setup: first.setup.clone(),
            vary: first.vary.clone(),
            opening: first.steps.clone(),
            is_shared: false,
            task: Some(task.id.clone()),
        });
        self.app.bench.sheet.set(Sheet::Code);
    }

    async fn grade(self, text: String) {
        platform::sleep(PAUSE_MS).await;
        let (app, lesson, sandbox, source) =
            (self.app, self.lesson.get_value(), self.app.grader.get_value(), Source::new(text));
        let task = &lesson.tasks[self.index];
        let runner = super::runner(&sandbox, &lesson);
        let verdicts = runner.grade_task(task, &source).await;
        let passed = verdicts.iter().filter(|verdict| verdict.holds()).count();
        let status = if passed == verdicts.len() {
            "✓ Task done".into()
        } else {
            format!("{passed} of {} checks pass", verdicts.len())
        };
        if passed == verdicts.len() {
            app.store.put(&self.keys().0, progress::finished_task());
        }
        if status != *app.bench.task_status.read_untracked() {
            app.notices.announce(status.clone());
            app.bench.task_status.set(status);
        }
        self.verdicts.set(verdicts);
    }

    /// For the first check that fails: the request, what was expected and what came back.
    fn shortfall(self) -> Option<AnyView> {
        let verdict = self.verdicts.read().iter().find(|verdict| !verdict.holds())?.clone();
        let row = |term: &str, html: String| format!("<dt>{term}</dt><dd>{html}</dd>");
        let code = |text: &str| format!("<code>{}</code>", escape(&clip(text, 300)));
        let setup = verdict.setup_in_words().map(|setup| row("With", code(&setup)));
        let exhibit = verdict.exhibit();
        let sent = exhibit.iter().map(|exchange| {
            let arguments = exchange.request()["params"].get("arguments").map(Loosely::plain).unwrap_or_default();
            row("Sent", code(format!("{} {arguments}", exchange.label()).trim_end()))
                + &row("Reply", html::verdict(exchange))
        });
        let miss = verdict.miss.iter().map(|(_, miss)| {
            row(
                "Expected",
                format!("{} to be {}", dom::with_code(&observation::in_words(&miss.path)), code(&miss.expected)),
            ) + &row("Got", code(&miss.actual))
        });
        let failure = verdict.error().map(|failure| row("Error", escape(&clip(&failure.to_string(), 400))));
        let mut html = format!(
            "<p class=\"kicker\">The first check that fails</p><dl>{}</dl>",
            setup.into_iter().chain(sent).chain(miss).chain(failure).collect::<String>()
        );
        if let Some(exchange) = &exhibit {
            let mut painter = Painter::new(html::BUDGET / 2);
            painter.exchange(exchange, None);
            html += &format!(
                "<details><summary>The whole exchange</summary><div class=\"messages\">{}</div></details>",
                painter.html
            );
        }
        Some(markup("evidence", html))
    }

    fn help(self) -> AnyView {
        let task = self.task();
        let hints = task.hints.iter().take(self.hints_shown.get()).enumerate();
        let hints: Vec<_> = hints
            .map(|(index, hint)| {
                markup("hint", format!("<p class=\"kicker\">Hint {} of {}</p>{hint}", index + 1, task.hints.len()))
            })
            .collect();
        let solution = self.shows_solution.get().then(|| {
            let (text, base) = (self.file(&task.solution).text, progress::fingerprint(&self.file(&task.starter).text));
            let shown = markup("solution", format!("<pre tabindex=\"0\">{}</pre>", escape(&text)));
            let adopt = button("Put it in the editor", "", move || {
                let changes = [(self.keys().1, progress::draft(&text, &base))].into_iter().collect();
                if self.app.store.change("The solution has replaced your draft.", changes) {
                    self.open();
                }
            });
            (shown, adopt)
        });
        (hints, solution).into_any()
    }
}
