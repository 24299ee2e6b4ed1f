//! A task: its checklist follows the learner's draft as they type.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use crate::course::progress::{self, Draft, Record, TaskState};
use crate::course::{Lesson, Task, Verdict, observation};
use crate::platform;
use crate::protocol::json::{Loosely, clip};
use crate::sandbox::Source;
use crate::target::SandboxTarget;
use crate::ui::bench::{Sheet, Workspace};
use crate::ui::dom::{self, Job, button, escape, live, markup};
use crate::ui::wire::html::{self, Painter};
use crate::ui::{App, Local};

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
    let is_open = Memo::new(move |_| app.bench.workspace.read().task.as_ref() == Some(&id));
    let job = Job::new();
    dom::on_click(&element, "[data-action]", move |button| match dom::data(button, "action").as_str() {
        "start" => card.open(),
        "hint" => card.hints_shown.update(|shown| *shown = (*shown + 1) % (card.task().hints.len() + 1)),
        "solution" => card.shows_solution.update(|shows| *shows = !*shows),
        _ => {
            app.store
                .reset("The task is back at its start.", &|key| key == card.state_key() || key == card.draft_key());
            card.verdicts.set(vec![]);
        }
    });
    dom::watch(move || if is_open.get() { job.start(card.grade(app.bench.text.get())) } else { job.stop() });
    let items = dom::find_all(&element, "[data-check]");
    let shell = element.clone();
    let is_done = Memo::new(move |_| app.store.is_done(&card.state_key()));
    dom::watch(move || {
        dom::set(&shell, "data-state", if is_done.get() { "done" } else { "" });
        dom::set(&shell, "data-open", &is_open.get().to_string());
        for (index, item) in items.iter().enumerate() {
            let state = match card.verdicts.read().get(index) {
                Some(verdict) if verdict.holds() => "passed",
                Some(verdict) if verdict.has_failed() => "failed",
                Some(_) => "not judged",
                None if is_done.get() => "passed",
                None => "waiting",
            };
            dom::set(item, "data-state", state);
            if let Some(words) = dom::find(item, ".unseen") {
                words.set_text_content(Some(&format!("{state}: ")));
            }
        }
    });
    dom::mount(&element, "[data-mount]", move || {
        let shortfall = live(move || if is_open.get() { card.shortfall() } else { None });
        vec![shortfall, live(move || Some(card.help()))].into_any()
    });
}

impl Card {
    fn task(self) -> Task {
        self.lesson.read_value().tasks[self.index].clone()
    }

    fn state_key(self) -> String {
        let lesson = self.lesson.read_value();
        progress::task_key(&lesson.slug, &lesson.tasks[self.index].id)
    }

    fn draft_key(self) -> String {
        let lesson = self.lesson.read_value();
        progress::draft_key(&lesson.slug, &lesson.tasks[self.index].id)
    }

    fn file(self, name: &str) -> Source {
        self.lesson.read_value().files.get(name).cloned().unwrap_or_default()
    }

    fn open(self) {
        let task = self.task();
        let Some(first) = task.checks.first().map(|check| &check.scenario) else { return };
        // Someone who has begun in the lesson's own copy of the starter goes on from there.
        let begun = self.app.store.draft(&progress::draft_key(&self.lesson.read_value().slug, &task.starter));
        let is_in_view = self.app.bench.workspace.read_untracked().name == task.starter;
        if is_in_view
            && !self.app.store.has(&self.draft_key())
            && let Some(draft) = begun
        {
            self.app.store.save(&self.draft_key(), Record::Draft(draft));
        }
        self.app.bench.open(Workspace {
            key: self.draft_key(),
            name: format!("Task: {}", task.title),
            original: self.file(&task.starter),
            role: task.role,
            counterpart: self.file(&first.server),
            server_name: first.server.clone(),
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
        let app = self.app;
        let lesson = self.lesson.get_value();
        let target = SandboxTarget::engine(&app.grader.get_value());
        let verdicts = super::grader(&target, &lesson).grade_task(&lesson.tasks[self.index], &Source::new(text)).await;
        let passed = verdicts.iter().filter(|verdict| verdict.holds()).count();
        let status = if passed == verdicts.len() {
            "✓ Task done".into()
        } else {
            format!("{passed} of {} checks pass", verdicts.len())
        };
        if passed == verdicts.len() {
            app.store.save(&self.state_key(), Record::Task(TaskState { done: true }));
        }
        if status != *app.bench.task_status.read_untracked() {
            app.notices.announce(status.clone());
            app.bench.task_status.set(status);
        }
        self.verdicts.set(verdicts);
    }

    /// For the first check that fails: the request, what was expected and what came back.
    fn shortfall(self) -> Option<AnyView> {
        let verdicts = self.verdicts.get();
        let Some(verdict) = verdicts.iter().find(|verdict| verdict.has_failed()) else {
            let reason = verdicts.iter().find_map(Verdict::why_not_judged)?;
            return Some(markup("evidence", format!("<p class=\"kicker\">Not judged</p><p>{}</p>", escape(reason))));
        };
        let row = |term: &str, html: String| format!("<dt>{term}</dt><dd>{html}</dd>");
        let code = |text: &str| format!("<code>{}</code>", escape(&clip(text, 300)));
        let setup = verdict.setup_in_words().map(|setup| row("With", code(&setup)));
        let evidence = verdict.evidence();
        let sent = evidence.iter().map(|exchange| {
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
        if let Some(exchange) = &evidence {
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
            let text = self.file(&task.solution).text;
            let draft = Record::Draft(Draft::new(&text, &self.file(&task.starter).text));
            let shown = markup("solution", format!("<pre tabindex=\"0\">{}</pre>", escape(&text)));
            let adopt = button("Put it in the editor", "", move || {
                let changes = [(self.draft_key(), Some(draft.clone()))].into_iter().collect();
                if self.app.store.save_with_undo("The solution has replaced your draft.", changes) {
                    self.open();
                }
            });
            (shown, adopt)
        });
        (hints, solution).into_any()
    }
}
