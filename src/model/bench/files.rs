//! Which file is in the editor, and its text.

use std::rc::Rc;

use super::{Bench, Event, Listing, Sheet, Workspace};
use crate::course::progress::{self, Draft, PLACE, Place, Record};
use crate::course::{Lesson, Role, Step};
use crate::target::Setup;

impl Bench {
    /// Empties the bench for another page.
    pub fn enter(&self, lesson: Rc<Lesson>) {
        self.open_task.set(None);
        self.outside.set(None);
        self.switch_to(Rc::default());
        self.sandbox.set_clock_ahead_ms(0.0);
        self.chat_pane.set(lesson.chat);
        self.lesson.set(lesson);
        self.sheet.set(Sheet::Closed);
        self.wire.clear();
    }

    pub fn place(&self, place: Place) -> Option<String> {
        self.store.preference(&place.key(&self.lesson.peek().slug)).filter(|value| !value.is_empty())
    }

    pub fn keep_place(&self, place: Place, value: &str) {
        let key = place.key(&self.lesson.peek().slug);
        self.store.prefer(&key, value);
    }

    /// "Continue" leads to the lesson in which the learner last did something, and not one that they only looked at.
    pub fn note_work(&self) {
        let lesson = self.lesson.get();
        if lesson.is_on_map {
            self.store.prefer(PLACE, &lesson.slug);
        }
    }

    /// Opens the file whose tab was chosen last, or else the lesson's first.
    pub fn open_usual_file(&'static self) {
        let lesson = self.lesson.get();
        let chosen = self.place(Place::File).filter(|name| lesson.bench.contains(name));
        if let Some(name) = chosen.as_ref().or(lesson.bench.first()) {
            self.open(Workspace::of_file(&lesson, name));
        }
    }

    /// The open task, the lesson's files, and a file that a button has opened.
    pub fn tabs(&self) -> Vec<Rc<Workspace>> {
        let lesson = self.lesson.get();
        let mut tabs = Vec::from_iter(self.open_task.get());
        if !self.is_playground() {
            tabs.extend(lesson.bench.iter().map(|name| Rc::new(Workspace::of_file(&lesson, name))));
        }
        let shown = self.workspace.get();
        if !shown.key.is_empty() && tabs.iter().all(|tab| tab.key != shown.key) {
            tabs.push(shown);
        }
        tabs
    }

    pub fn choose_tab(&'static self, key: &str) {
        let Some(tab) = self.tabs().into_iter().find(|tab| tab.key == key) else { return };
        if self.workspace.peek().key != key {
            self.keep_place(Place::File, if tab.task.is_some() { "" } else { &tab.name });
            self.open(Rc::unwrap_or_clone(tab));
        }
    }

    pub fn open(&'static self, workspace: Workspace) {
        if workspace.task.is_some() {
            self.show_pane_for(&workspace.opening, true);
        }
        self.switch_to(Rc::new(workspace));
        self.sandbox.set_clock_ahead_ms(0.0);
        self.wire.clear();
        self.restart();
    }

    pub(super) fn switch_to(&self, workspace: Rc<Workspace>) {
        self.stop();
        self.setup.set(workspace.setup.clone());
        self.last_steps.replace(workspace.opening.clone());
        self.workspace.set(workspace);
        self.text.set(self.saved_text());
        self.adopt_role_of_text();
        self.history.take();
        self.resend_list.take();
        self.listing.set(Listing::default());
        self.emit(&Event::Opened);
    }

    /// A playground draft is a server or a client, as its text says. Returns whether that has changed.
    fn adopt_role_of_text(&self) -> bool {
        let (lesson, workspace) = (self.lesson.get(), self.workspace.get());
        let role = if self.is_playground() { Role::of_file(&self.text.peek()) } else { workspace.role };
        if role == workspace.role {
            return false;
        }
        // A share link that has just been opened brings its own steps.
        if !workspace.is_shared || self.pair.get().is_some() {
            self.last_steps.replace(if role == Role::Server { lesson.opening.clone() } else { vec![Step::yours()] });
        }
        let server_name = lesson.bench.first().cloned().unwrap_or_default();
        let counterpart = lesson.files.get(&server_name).cloned().unwrap_or_default();
        self.workspace.set(Rc::new(Workspace { role, server_name, counterpart, ..Workspace::clone(&workspace) }));
        true
    }

    /// Gives the open draft another key and name, and leaves its server and wire as they are.
    pub fn rename(&self, key: String, name: String) {
        let renamed = Workspace { key, file_name: name.clone(), name, ..Workspace::clone(&self.workspace.peek()) };
        self.workspace.set(Rc::new(renamed));
        self.emit(&Event::Renamed);
    }

    fn saved_text(&self) -> String {
        let workspace = self.workspace.peek();
        let draft = self.store.draft(&workspace.key).or_else(|| self.inherited_draft(&workspace.name));
        draft.map_or_else(|| workspace.original.text.clone(), |draft| draft.text)
    }

    /// The learner's own project, as an earlier lesson left it, if this file stands for that.
    pub fn inherited_draft(&self, file: &str) -> Option<Draft> {
        let lesson = self.lesson.peek();
        self.store.draft(lesson.inherits.as_ref().filter(|_| lesson.bench.first().is_some_and(|first| first == file))?)
    }

    /// The editor shows the stored draft, whoever changes that.
    pub(super) fn follow_store(&'static self) {
        // A playground draft has no original to go back to. Its panel follows it, or opens another.
        if self.is_playground() && !self.store.has(&self.workspace.peek().key) {
            return;
        }
        let saved = self.saved_text();
        if saved != *self.text.peek() {
            self.text.set(saved);
            if self.adopt_role_of_text() {
                self.wire.clear();
                self.resend_list.take();
            }
            self.reload();
        }
    }

    /// Takes a keystroke.
    pub fn edit(&self, text: String) {
        let workspace = self.workspace.get();
        let mut draft = self.store.draft(&workspace.key).unwrap_or_default();
        if draft.is_untouched() {
            draft.base = progress::fingerprint(&workspace.original.text);
        }
        self.store.save(&workspace.key, Record::Draft(Draft { text, ..draft }));
        self.note_work();
    }

    pub fn reset_file(&self) {
        let workspace = self.workspace.get();
        self.store.reset("The file is back as the lesson has it.", &|key| key == workspace.key);
    }

    /// The lesson's file has changed since the learner began their draft of it.
    pub fn is_draft_outdated(&self) -> bool {
        let workspace = self.workspace.read();
        let records = self.store.records.read();
        let draft = records.get(&workspace.key).and_then(Record::as_draft);
        !self.is_playground()
            && draft.is_some_and(|draft| draft.base != progress::fingerprint(&workspace.original.text))
    }

    pub fn keep_outdated_draft(&self) {
        let workspace = self.workspace.get();
        self.store.save(&workspace.key, Record::Draft(Draft::new(&self.text.get(), &workspace.original.text)));
    }

    /// Returns the key of the new draft.
    pub fn copy_server_to_playground(&self) -> String {
        let name = format!("{} {}", self.lesson.peek().slug, self.workspace.peek().file_name);
        let key = progress::free_draft_key(&name, |key| self.store.has(key));
        let text = self.server_source().text;
        let Setup { env, party_env, .. } = self.setup.get();
        let setup = env.is_some().then(|| Box::new(Setup { env, party_env, ..Setup::default() }));
        self.store.save(&key, Record::Draft(Draft { setup, ..Draft::new(&text, &text) }));
        key
    }
}
