//! A learner who does anything, in any order. What is shown is what is sent, every tick is true, and no text is lost.

use mcp_workbook::client::Outgoing;
use mcp_workbook::course::Grader;
use mcp_workbook::course::progress::Record;
use mcp_workbook::model::request::{Edit, View};
use mcp_workbook::model::task::{CheckState, Exercise};
use mcp_workbook::platform::block_on;
use mcp_workbook::protocol::Era;
use mcp_workbook::sandbox::Source;
use mcp_workbook::target::SandboxTarget;
use mcp_workbook::transport::Transport;
use serde_json::{Value, json};
use std::collections::HashMap;

use crate::bench::FIRST;
use crate::page::Page;
use crate::support::{GREETER, cases, grader};

const ACTIONS_IN_A_WALK: usize = 60;
const TASKS: [&str; 2] = ["welcome", "describe"];

struct Walk {
    random: fastrand::Rng,
    /// What has been done, for the message of a failure.
    story: Vec<String>,
    /// The code that was last typed into each file.
    typed_code: HashMap<String, String>,
    /// For each file, a word that was typed into its request and not yet sent.
    unsent: HashMap<String, String>,
    /// Whether each check of a task holds for a text, as a grader of its own finds.
    truth: HashMap<(String, String), Vec<bool>>,
}

impl Walk {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn new_word(&mut self) -> String {
        format!("w{}x", self.random.u32(..))
    }

    async fn act(&mut self, page: Page) -> Page {
        let key = page.bench.workspace.get().key.clone();
        let task = page.exercise(self.pick(&TASKS));
        let action = self.pick(&[
            "edit", "edit", "field", "field", "json", "raw", "view", "send", "send", "send", "button", "tab", "start",
            "solve", "grade", "switch", "clear", "reset", "undo", "reload",
        ]);
        self.story.push(format!("{action} in {key}"));
        match action {
            "edit" => {
                let (old, new) =
                    self.pick(&[("Hello", "Hi"), ("{ name: z", "{ who: z"), ("'greet'", "'wave'"), ("});", "")]);
                let base = self.pick(&[GREETER.to_owned(), page.bench.text.get()]);
                let text = format!("{}// {}\n", base.replacen(old, new, 1), self.new_word());
                page.bench.edit(text.clone());
                self.typed_code.insert(key, text);
            }
            "field" | "json" | "raw" => self.type_request(&page, action),
            "view" => page.request.show(self.pick(&[View::Form, View::Json, View::Raw])),
            "send" => self.send(&page).await,
            "button" => page.press(self.pick(&["greet-lin", "list", "other-id"])).await,
            "tab" => page.bench.choose_tab(&self.pick(&page.bench.tabs()).key),
            "start" => task.start(),
            "solve" => task.adopt_solution(),
            "grade" => task.grade(&page.browser.grader, 1).await,
            "switch" => {
                let (transport, era) =
                    (self.pick(&[Transport::Http, Transport::Stdio]), self.pick(&[Era::Modern, Era::Legacy]));
                page.bench.change_setup(|setup| (setup.transport, setup.era) = (Some(transport), Some(era)));
            }
            "clear" => page.bench.clear_wire(),
            "reset" if self.random.bool() => page.bench.reset_file(),
            "reset" => task.reset(),
            "undo" => page.bench.notices.accept(),
            _ => return page.reload().await,
        }
        // A learner does not always wait for the last thing to end.
        if self.random.bool() {
            page.bench.wait_until_idle().await;
        }
        page
    }

    fn type_request(&mut self, page: &Page, view: &str) {
        let word = self.new_word();
        let message = json!({ "method": "tools/call", "params": { "name": "greet", "arguments": { "name": word } } });
        match view {
            "json" => page.request.type_json(self.pick(&[message.to_string(), format!("{{ {word}")])),
            "raw" => {
                page.request.type_raw(self.pick(&[format!("POST /mcp\nX-Word: 1\n\n{message}"), message.to_string()]))
            }
            _ => {
                let Some(pointer) = page.request.form().ok().and_then(|form| form.fields.keys().next().cloned()) else {
                    return;
                };
                page.request.edit_field(&pointer, Edit::Type(word.clone()));
            }
        }
        self.unsent.insert(page.bench.workspace.get().key.clone(), word);
    }

    async fn send(&mut self, page: &Page) {
        page.bench.wait_until_idle().await;
        let (form, json, raw) = (page.request.form(), page.request.json(), page.request.raw());
        let transport = page.bench.pair.get().map(|pair| pair.transport()).unwrap_or_default();
        let is_written_out = page.request.typed_in() == View::Raw;
        let exchange = page.send().await;
        if page.request.problem.get().is_none() {
            self.unsent.remove(&page.bench.workspace.get().key);
        }
        let Some(exchange) = exchange else { return };
        let sent = exchange.request();
        let story = &self.story;
        if let Ok(form) = form {
            let leaves = form.fields.values().filter(|field| field.value.is_some() && field.depth == 0).count();
            let members =
                form.fields.keys().next().and_then(|first| sent.pointer(first.rsplit_once('/')?.0)?.as_object());
            assert_eq!(
                members.map_or(0, |members| members.keys().filter(|key| *key != "_meta").count()),
                leaves,
                "{story:#?}"
            );
            for (pointer, field) in &form.fields {
                assert_eq!(sent.pointer(pointer), field.value.as_ref(), "{story:#?}");
            }
        }
        if let Ok(shown) = json.map(|text| serde_json::from_str::<Value>(&text).unwrap()) {
            assert_eq!(shown["method"], sent["method"], "{story:#?}");
            assert_eq!(shown["params"]["arguments"], sent["params"]["arguments"], "{story:#?}");
        }
        // A legacy client that has yet to shake hands uses the id that is shown for that.
        if is_written_out || page.rows().iter().rev().take(3).all(|row| row.method() != "initialize") {
            let shown = Outgoing::read_all(&raw.unwrap(), transport).unwrap().pop().unwrap();
            let sent = exchange.sent.as_ref().unwrap();
            assert_eq!((&shown.http, &shown.body.json), (&sent.http, &sent.body.json), "{story:#?}");
        }
    }

    async fn check_ticks(&mut self, page: &Page, exercise: &Exercise) {
        let states = exercise.check_states();
        if states.iter().all(|state| *state == CheckState::Waiting) {
            return;
        }
        let key = (exercise.task().id.clone(), exercise.text());
        if !self.truth.contains_key(&key) {
            let (target, lesson) = (SandboxTarget::engine(&page.browser.grader), page.bench.lesson.get());
            let verdicts = Grader::grade_task(&grader(&target, &lesson), exercise.task(), &Source::new(&key.1)).await;
            self.truth.insert(key.clone(), verdicts.iter().map(|verdict| verdict.holds()).collect());
        }
        let ticks: Vec<bool> = states.iter().map(|state| *state == CheckState::Passed).collect();
        assert_eq!(ticks, self.truth[&key], "{:#?}", self.story);
    }

    fn check_nothing_is_lost(&self, page: &Page) {
        let records = page.bench.store.records.get();
        for text in self.typed_code.values() {
            let is_kept = records.values().filter_map(Record::as_draft).any(|draft| draft.text == *text);
            assert!(is_kept, "{text} is lost: {:#?}", self.story);
        }
        let workspace = page.bench.workspace.get();
        let stored = page.bench.store.draft(&workspace.key).map_or(workspace.original.text.clone(), |draft| draft.text);
        assert_eq!(page.bench.text.get(), stored, "{:#?}", self.story);
        if let Some(word) = self.unsent.get(&workspace.key) {
            assert!(page.request_as_kept().contains(word), "{word} is lost: {:#?}", self.story);
        }
    }
}

#[test]
fn any_sequence_of_actions_keeps_the_bench_honest() {
    block_on(async {
        for seed in 0..cases(4).cases {
            let random = fastrand::Rng::with_seed(seed.into());
            let story = vec![format!("seed {seed}")];
            let mut walk = Walk { random, story, typed_code: [].into(), unsent: [].into(), truth: [].into() };
            let mut page = Page::open(FIRST).await;
            for _ in 0..ACTIONS_IN_A_WALK {
                page = walk.act(page).await;
                walk.check_nothing_is_lost(&page);
                for id in TASKS {
                    walk.check_ticks(&page, page.exercise(id)).await;
                }
            }
            page.bench.enter(Default::default());
        }
    });
}
