//! The page's model, with storage in memory and the real sandbox. The tests of the bench drive it as the views do.

use mcp_workbook::cli::lessons::AuthoredLesson;
use mcp_workbook::client::Exchange;
use mcp_workbook::course::progress::Place;
use mcp_workbook::course::{Lesson, PATIENCE_MS};
use mcp_workbook::model::request::Composer;
use mcp_workbook::model::store::Storage;
use mcp_workbook::model::task::Exercise;
use mcp_workbook::model::{Bench, Notices, Store};
use mcp_workbook::sandbox::Sandbox;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Memory(Rc<RefCell<BTreeMap<String, String>>>);

impl Storage for Memory {
    fn names(&self) -> Vec<String> {
        self.0.borrow().keys().cloned().collect()
    }

    fn read(&self, name: &str) -> Option<String> {
        self.0.borrow().get(name).cloned()
    }

    fn write(&self, name: &str, text: Option<&str>) -> bool {
        match text {
            Some(text) => self.0.borrow_mut().insert(name.into(), text.into()),
            None => self.0.borrow_mut().remove(name),
        };
        true
    }
}

/// What outlasts a reload.
#[derive(Clone)]
pub struct Browser {
    lesson: Rc<Lesson>,
    lasting: Memory,
    of_tab: Memory,
    bench_sandbox: Sandbox,
    pub grader: Sandbox,
}

pub struct Page {
    pub browser: Browser,
    pub bench: &'static Bench,
    pub request: &'static Composer,
    pub exercises: Vec<Exercise>,
}

pub fn lesson(folder: &str) -> Rc<Lesson> {
    Rc::new(AuthoredLesson::load_sound(&Path::new("lessons").join(folder)).unwrap().lesson)
}

impl Page {
    pub async fn open(folder: &str) -> Self {
        let [bench_sandbox, grader] = [(); 2].map(|()| Sandbox::new(4 * PATIENCE_MS));
        let [lasting, of_tab] = [(); 2].map(|()| Memory::default());
        Self::load(Browser { lesson: lesson(folder), lasting, of_tab, bench_sandbox, grader }).await
    }

    async fn load(browser: Browser) -> Self {
        let notices = Notices::new();
        let store = Store::open(Some(Box::new(browser.lasting.clone())), notices);
        let bench = Bench::new(store, notices, browser.bench_sandbox.clone());
        bench.enter(browser.lesson.clone());
        let indices = 0..browser.lesson.tasks.len();
        bench.provide_task_runners(mcp_workbook::course::TaskRunners::ALL);
        let exercises: Vec<_> = indices.map(|index| Exercise::new(bench, browser.lesson.clone(), index)).collect();
        match exercises.iter().find(|exercise| Some(&exercise.task().id) == bench.place(Place::Task).as_ref()) {
            Some(exercise) => exercise.reopen(),
            None => bench.open_usual_file(),
        }
        let request = Composer::new(bench, Rc::new(browser.of_tab.clone()));
        bench.wait_until_idle().await;
        Self { browser, bench, request, exercises }
    }

    pub async fn reload(self) -> Self {
        self.bench.enter(Rc::default());
        Self::load(self.browser).await
    }

    pub async fn go_to(mut self, folder: &str) -> Self {
        self.browser.lesson = lesson(folder);
        self.reload().await
    }

    pub fn exercise(&self, id: &str) -> &Exercise {
        self.exercises.iter().find(|exercise| exercise.task().id == id).unwrap()
    }

    pub async fn write(&self, text: &str) {
        self.bench.edit(text.into());
        self.bench.wait_until_idle().await;
    }

    pub async fn press(&self, id: &str) {
        self.bench.demonstrate(&self.browser.lesson.buttons.iter().find(|button| button.id == id).unwrap().scenario);
        self.bench.wait_until_idle().await;
    }

    /// `None` if nothing was sent.
    pub async fn send(&self) -> Option<Rc<Exchange>> {
        let before = self.bench.wire.numbers("").last().copied();
        self.request.send();
        self.bench.wait_until_idle().await;
        self.rows().pop().filter(|_| self.bench.wire.numbers("").last().copied() != before)
    }

    pub fn rows(&self) -> Vec<Rc<Exchange>> {
        let wire = &self.bench.wire;
        wire.numbers("").into_iter().filter_map(|number| wire.row(number)).map(|row| row.exchange).collect()
    }

    /// The request of the open file, with the forms that are set aside.
    pub fn request_as_kept(&self) -> String {
        self.browser
            .of_tab
            .read(&format!("mcp-workbook-request/{}", self.bench.workspace.get().key))
            .unwrap_or_default()
    }

    pub fn last_summary(&self) -> String {
        self.rows().last().unwrap().summary().1
    }
}
