//! Keeps the learner's records in the browser's storage, and in step with other tabs.

use std::cell::RefCell;

use super::notices::Action;
use super::{Notices, Tracked};
use crate::course::changes::{self, Changes, Undo};
use crate::course::progress::{self, Answer, Draft, Record, Records, TaskState, Unreadable};
use crate::platform;

const PREFIX: &str = "mcp-workbook/";
const SET_ASIDE: &str = "mcp-workbook-set-aside/";
const NOT_SAVED: &str =
    "This browser's storage is full or switched off, so your work lasts only until you close this tab.";
const DAMAGED: &str = "Some saved work was damaged. It is kept in this browser's storage, and the rest is intact.";
const NEWER: &str =
    "Some saved work comes from a newer version of the workbook, and is left untouched. Reload to update.";
const NO_ROOM: &str = "Nothing was changed, because this browser's storage has no room for it.";

/// Texts by name, as in `localStorage`.
pub trait Storage {
    fn names(&self) -> Vec<String>;
    fn read(&self, name: &str) -> Option<String>;
    /// `None` removes the text. Returns whether it was done.
    fn write(&self, name: &str, text: Option<&str>) -> bool;
}

pub struct Store {
    pub records: Tracked<Records>,
    /// `None` if the browser denies it. Then nothing stored can be lost, and the page works from memory.
    storage: Option<Box<dyn Storage>>,
    /// Stored keys that must not be overwritten: of a later version, or damaged with no room for a copy.
    protected: RefCell<Vec<(String, Unreadable)>>,
    listeners: RefCell<Vec<Box<dyn Fn()>>>,
    notices: &'static Notices,
}

impl Store {
    pub fn open(storage: Option<Box<dyn Storage>>, notices: &'static Notices) -> &'static Self {
        let names = storage.as_ref().map(|storage| storage.names());
        let store: &Self = Box::leak(Box::new(Self {
            records: Tracked::default(),
            storage,
            protected: RefCell::default(),
            listeners: RefCell::default(),
            notices,
        }));
        match names {
            Some(names) => names.iter().for_each(|name| store.load(name)),
            None => notices.warn(NOT_SAVED),
        }
        store
    }

    /// `listener` is called after each change, whether from an edit, a reset, an undo, an import or another tab.
    pub fn on_change(&self, listener: impl Fn() + 'static) {
        self.listeners.borrow_mut().push(Box::new(listener));
    }

    fn remember(&self, key: &str, record: Option<Record>) {
        self.records.update(|records| match record {
            Some(record) => records.insert(key.into(), record),
            None => records.shift_remove(key),
        });
    }

    fn tell_listeners(&self) {
        self.listeners.borrow().iter().for_each(|listener| listener());
    }

    /// Reads what is stored under a name. Another tab may just have changed it.
    pub fn load(&self, name: &str) {
        let (Some(key), Some(storage)) = (name.strip_prefix(PREFIX), &self.storage) else { return };
        match storage.read(name).map(|text| Record::read(key, &text)).transpose() {
            Ok(record) => {
                self.remember(key, record);
                self.tell_listeners();
            }
            Err(fault) => {
                if fault == Unreadable::Newer || !self.set_aside(key) {
                    self.protected.borrow_mut().push((key.into(), fault));
                }
                self.notices.warn(if fault == Unreadable::Newer { NEWER } else { DAMAGED });
            }
        }
    }

    pub fn answer(&self, key: &str) -> Option<Answer> {
        match self.records.read().get(key) {
            Some(Record::Answer(answer)) => Some(answer.clone()),
            _ => None,
        }
    }

    pub fn task(&self, key: &str) -> Option<TaskState> {
        match self.records.read().get(key) {
            Some(Record::Task(state)) => Some(state.clone()),
            _ => None,
        }
    }

    pub fn preference(&self, key: &str) -> Option<String> {
        match self.records.read().get(key) {
            Some(Record::Preference(preference)) => Some(preference.value.clone()),
            _ => None,
        }
    }

    pub fn draft(&self, key: &str) -> Option<Draft> {
        self.records.read().get(key)?.as_draft().cloned()
    }

    pub fn is_done(&self, key: &str) -> bool {
        self.records.read().get(key).is_some_and(Record::is_done)
    }

    pub fn has(&self, key: &str) -> bool {
        self.records.read().contains_key(key)
    }

    pub fn has_work(&self) -> bool {
        self.records.read().iter().any(|(key, record)| record.is_work(key))
    }

    /// Why a key cannot be written, if it cannot. There may be room by now to set a damaged record aside.
    fn obstacle_to(&self, key: &str) -> Option<Unreadable> {
        let mut protected = self.protected.borrow_mut();
        protected.retain(|(own, fault)| own != key || *fault == Unreadable::Newer || !self.set_aside(key));
        protected.iter().find(|(own, _)| own == key).map(|(_, fault)| *fault)
    }

    /// Saves at once, so that a reload in mid-keystroke loses nothing. What cannot be saved is kept in memory.
    pub fn save(&self, key: &str, record: Record) {
        match self.obstacle_to(key) {
            Some(Unreadable::Newer) => self.notices.warn(NEWER),
            None if self.write(key, Some(&record.to_json().to_string())) => {}
            _ => self.notices.warn(NOT_SAVED),
        }
        self.remember(key, Some(record));
        self.tell_listeners();
    }

    pub fn prefer(&self, key: &str, value: &str) {
        let record = Record::preference(value);
        if self.records.peek().get(key) != Some(&record) {
            self.save(key, record);
        }
    }

    /// Makes all of the changes or, with a reason, none.
    pub fn save_all(&self, changes: &Changes) -> Result<(), &'static str> {
        if let Some(fault) = changes.keys().find_map(|key| self.obstacle_to(key)) {
            return Err(if fault == Unreadable::Newer { NEWER } else { NO_ROOM });
        }
        if self.storage.is_some() && !self.write_all(changes) {
            return Err(NO_ROOM);
        }
        changes.iter().for_each(|(key, record)| self.remember(key, record.clone()));
        self.tell_listeners();
        Ok(())
    }

    /// Makes changes that the learner can undo. A draft that they remove or replace goes to the deleted drafts.
    pub fn save_with_undo(&'static self, message: &str, changes: Changes) -> bool {
        let with_copies = changes::keeping_drafts(&self.records.peek(), changes.clone());
        let Err(reason) = self.save_and_offer_undo(message, &with_copies) else { return true };
        if reason == NO_ROOM && with_copies.len() > changes.len() {
            let message = message.to_owned();
            let anyway =
                move || self.save_and_offer_undo(&message, &changes).unwrap_or_else(|reason| self.notices.tell(reason));
            let question = "Nothing was changed, because this browser's storage has no room for a copy of the draft.";
            self.notices.offer(question, Action::new("Go on with no copy", anyway));
        } else {
            self.notices.tell(reason);
        }
        false
    }

    fn save_and_offer_undo(&'static self, message: &str, changes: &Changes) -> Result<(), &'static str> {
        let undo = Undo::of(&self.records.peek(), changes);
        self.save_all(changes)?;
        if changes.is_empty() {
            self.notices.tell(message);
        } else {
            self.notices.offer(message, Action::new("Undo", move || self.undo(&undo)));
        }
        Ok(())
    }

    fn undo(&'static self, undo: &Undo) {
        let reversal = undo.reversal(&self.records.peek());
        match self.save_all(&reversal.changes) {
            Err(reason) => {
                let undo = undo.clone();
                self.notices.offer(reason, Action::new("Undo", move || self.undo(&undo)));
            }
            Ok(()) if reversal.meets_newer_work => {
                self.notices.tell("What you have done since is kept. Any draft that it replaced is in the playground.");
            }
            Ok(()) => {}
        }
    }

    pub fn reset(&'static self, message: &str, is_affected: &dyn Fn(&str) -> bool) {
        let removals =
            self.records.peek().keys().filter(|key| is_affected(key)).map(|key| (key.clone(), None)).collect();
        self.save_with_undo(message, removals);
    }

    pub fn import(&'static self, text: Result<String, String>) {
        let imported = match text.and_then(|text| progress::import(&text)) {
            Ok(imported) => imported,
            Err(problem) => return self.notices.tell(problem),
        };
        let import = changes::import(&self.records.peek(), &imported);
        let taken = match import.taken {
            0 => "This browser already has all the work that the file holds.".into(),
            1 => "Imported 1 record.".into(),
            count => format!("Imported {count} records."),
        };
        let displaced =
            if import.displaced > 0 { " Each draft that was replaced is now in the playground." } else { "" };
        self.save_with_undo(&(taken + displaced), import.changes);
    }

    fn stored(&self, key: &str) -> Option<String> {
        self.storage.as_ref()?.read(&format!("{PREFIX}{key}"))
    }

    fn write(&self, key: &str, text: Option<&str>) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.write(&format!("{PREFIX}{key}"), text))
    }

    /// Moves a damaged record to where nothing overwrites it.
    fn set_aside(&self, key: &str) -> bool {
        let Some(storage) = &self.storage else { return false };
        let Some(text) = self.stored(key) else { return true };
        storage.write(&format!("{SET_ASIDE}{key}/{}", platform::now() as u64), Some(&text)) && self.write(key, None)
    }

    /// New records go first and removals last, so that nothing is given up before its replacement is stored.
    fn write_all(&self, changes: &Changes) -> bool {
        let mut writes: Vec<_> = changes.iter().map(|(key, record)| (key, self.stored(key), record)).collect();
        writes.sort_by_key(|(_, old, record)| (record.is_none(), old.is_some()));
        let failed = writes.iter().position(|(key, _, record)| {
            let text = record.as_ref().map(|record| record.to_json().to_string());
            !self.write(key, text.as_deref())
        });
        // Backwards, so that there is room at each step. If one fails even so, the copies made before it stay.
        let mut done = writes[..failed.unwrap_or(0)].iter().rev();
        done.all(|(key, old, _)| self.write(key, old.as_deref()));
        failed.is_none()
    }
}
