//! Keeps the learner's records in `localStorage`, and in step with other tabs.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Storage, StorageEvent};

use super::notices::{Action, Notices};
use super::{dom, files};
use crate::course::changes::{self, Changes, Undo};
use crate::course::progress::{self, Draft, Record, Records, Unreadable};
use crate::platform;

const PREFIX: &str = "mcp-workbook/";
const SET_ASIDE: &str = "mcp-workbook-set-aside/";
const NOT_SAVED: &str =
    "This browser's storage is full or switched off, so your work lasts only until you close this tab.";
const DAMAGED: &str = "Some saved work was damaged. It is kept in this browser's storage, and the rest is intact.";
const NEWER: &str =
    "Some saved work comes from a newer version of the workbook, and is left untouched. Reload to update.";

const NO_ROOM: &str = "Nothing was changed, because this browser's storage has no room for it.";

#[wasm_bindgen(js_namespace = workbookHost)]
extern "C" {
    /// Resolves to whether the browser promises not to clear the site's storage by itself.
    #[wasm_bindgen(js_name = persistStorage)]
    fn persist_storage() -> js_sys::Promise;
}

#[derive(Clone, Copy)]
pub struct Store {
    pub records: RwSignal<Records>,
    /// There is work to keep, and the browser has not promised to keep it.
    pub needs_backup: RwSignal<bool>,
    has_asked_to_persist: StoredValue<bool>,
    /// Stored keys that must not be overwritten: of a later version, or damaged with no room for a copy.
    protected: StoredValue<Vec<(String, Unreadable)>>,
    notices: Notices,
}

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

impl Store {
    pub fn open(notices: Notices) -> Self {
        let store = Self {
            records: RwSignal::default(),
            needs_backup: RwSignal::default(),
            has_asked_to_persist: StoredValue::default(),
            protected: StoredValue::default(),
            notices,
        };
        match storage() {
            Some(storage) => {
                let names: Vec<String> =
                    (0..storage.length().unwrap_or_default()).filter_map(|index| storage.key(index).ok()?).collect();
                names.iter().for_each(|name| store.load(name));
            }
            None => notices.warn(NOT_SAVED),
        }
        dom::on(&window(), "storage", move |event| {
            if let Some(name) = event.unchecked_ref::<StorageEvent>().key() {
                store.load(&name);
            }
        });
        if store.records.read_untracked().iter().any(|(key, record)| record.is_work(key)) {
            store.ask_to_persist();
        }
        store
    }

    /// Safari, for one, clears what a site has stored after a week without a visit.
    pub fn ask_to_persist(self) {
        if !std::mem::replace(&mut *self.has_asked_to_persist.write_value(), true) {
            // Until it answers, which Firefox leaves to the learner, nothing is promised.
            platform::spawn(async move {
                let mut asking = JsFuture::from(persist_storage());
                let answer = match platform::within(1000, &mut asking).await {
                    Some(answer) => answer,
                    None => {
                        self.needs_backup.set(true);
                        asking.await
                    }
                };
                self.needs_backup.set(answer != Ok(JsValue::TRUE));
            });
        }
    }

    fn load(self, name: &str) {
        let (Some(key), Some(storage)) = (name.strip_prefix(PREFIX), storage()) else { return };
        let Ok(Some(text)) = storage.get_item(name) else {
            self.records.write().shift_remove(key);
            return;
        };
        let fault = match Record::read(key, &text) {
            Ok(record) => {
                self.records.write().insert(key.into(), record);
                return;
            }
            Err(fault) => fault,
        };
        if fault == Unreadable::Newer || !set_aside(key) {
            self.protected.write_value().push((key.into(), fault));
        }
        self.notices.warn(if fault == Unreadable::Newer { NEWER } else { DAMAGED });
    }

    /// An effect that calls this, [`Self::preference`] or [`Self::is_done`] runs again when the records change.
    pub fn answer(self, key: &str) -> Option<progress::Answer> {
        match self.records.read().get(key) {
            Some(Record::Answer(answer)) => Some(answer.clone()),
            _ => None,
        }
    }

    pub fn preference(self, key: &str) -> Option<String> {
        match self.records.read().get(key) {
            Some(Record::Preference(preference)) => Some(preference.value.clone()),
            _ => None,
        }
    }

    pub fn is_done(self, key: &str) -> bool {
        self.records.read().get(key).is_some_and(Record::is_done)
    }

    /// This and [`Self::has`] make no effect run again.
    pub fn draft(self, key: &str) -> Option<Draft> {
        self.records.read_untracked().get(key)?.as_draft().cloned()
    }

    pub fn has(self, key: &str) -> bool {
        self.records.read_untracked().contains_key(key)
    }

    /// Why a key cannot be written, if it cannot. There may be room by now to set a damaged record aside.
    fn obstacle_to(self, key: &str) -> Option<Unreadable> {
        let mut protected = self.protected.write_value();
        protected.retain(|(own, fault)| own != key || *fault == Unreadable::Newer || !set_aside(key));
        protected.iter().find(|(own, _)| own == key).map(|(_, fault)| *fault)
    }

    /// Saves at once, so that a reload in mid-keystroke loses nothing. What cannot be saved is kept in memory.
    pub fn save(self, key: &str, record: Record) {
        match self.obstacle_to(key) {
            Some(Unreadable::Newer) => self.notices.warn(NEWER),
            None if storage().is_some_and(|storage| write(&storage, key, Some(&record.to_json().to_string()))) => {}
            _ => self.notices.warn(NOT_SAVED),
        }
        if record.is_work(key) {
            self.ask_to_persist();
        }
        self.records.write().insert(key.into(), record);
    }

    /// Makes all of the changes or, with a reason, none.
    pub fn save_all(self, changes: &Changes) -> Result<(), &'static str> {
        if let Some(fault) = changes.keys().find_map(|key| self.obstacle_to(key)) {
            return Err(if fault == Unreadable::Newer { NEWER } else { NO_ROOM });
        }
        // With no storage at all there is nothing stored to lose, and the page works from memory.
        if storage().is_some_and(|storage| !write_all(&storage, changes)) {
            return Err(NO_ROOM);
        }
        let mut records = self.records.write();
        for (key, record) in changes {
            match record {
                Some(record) => records.insert(key.clone(), record.clone()),
                None => records.shift_remove(key),
            };
        }
        Ok(())
    }

    /// Makes changes that the learner can undo. A draft that they remove or replace goes to the deleted drafts.
    pub fn save_with_undo(self, message: &str, changes: Changes) -> bool {
        let with_copies = changes::keeping_drafts(&self.records.read_untracked(), changes.clone());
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

    fn save_and_offer_undo(self, message: &str, changes: &Changes) -> Result<(), &'static str> {
        let undo = Undo::of(&self.records.read_untracked(), changes);
        self.save_all(changes)?;
        if changes.is_empty() {
            self.notices.tell(message);
        } else {
            self.notices.offer(message, Action::new("Undo", move || self.undo(&undo)));
        }
        Ok(())
    }

    fn undo(self, undo: &Undo) {
        let reversal = undo.reversal(&self.records.read_untracked());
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

    pub fn reset(self, message: &str, is_affected: &dyn Fn(&str) -> bool) {
        let keys = self.records.with_untracked(|records| {
            records.keys().filter(|key| is_affected(key)).map(|key| (key.clone(), None)).collect()
        });
        self.save_with_undo(message, keys);
    }

    pub fn export(self) {
        files::download("mcp-workbook-progress.json", self.records.with_untracked(progress::export).as_bytes());
    }

    pub fn import(self, text: Result<String, String>) {
        let imported = match text.and_then(|text| progress::import(&text)) {
            Ok(imported) => imported,
            Err(problem) => return self.notices.tell(problem),
        };
        let import = changes::import(&self.records.read_untracked(), &imported);
        let taken = match import.taken {
            0 => "This browser already has all that the file holds.".into(),
            1 => "Imported 1 record.".into(),
            count => format!("Imported {count} records."),
        };
        let displaced =
            if import.displaced > 0 { " Each draft that was replaced is now in the playground." } else { "" };
        if self.save_with_undo(&(taken + displaced), import.changes) {
            self.ask_to_persist();
        }
    }
}

/// Moves a damaged record to where nothing overwrites it.
fn set_aside(key: &str) -> bool {
    let (Some(storage), name) = (storage(), format!("{PREFIX}{key}")) else { return false };
    let Ok(Some(text)) = storage.get_item(&name) else { return true };
    let copied = storage.set_item(&format!("{SET_ASIDE}{key}/{}", platform::now() as u64), &text);
    copied.and_then(|()| storage.remove_item(&name)).is_ok()
}

fn write(storage: &Storage, key: &str, text: Option<&str>) -> bool {
    let name = format!("{PREFIX}{key}");
    match text {
        Some(text) => storage.set_item(&name, text).is_ok(),
        None => storage.remove_item(&name).is_ok(),
    }
}

/// New records go first and removals last, so that nothing is given up before its replacement is stored.
fn write_all(storage: &Storage, changes: &Changes) -> bool {
    let stored = |key: &str| storage.get_item(&format!("{PREFIX}{key}")).ok().flatten();
    let mut writes: Vec<_> = changes.iter().map(|(key, record)| (key, stored(key), record)).collect();
    writes.sort_by_key(|(_, old, record)| (record.is_none(), old.is_some()));
    let failed = writes.iter().position(|(key, _, record)| {
        let text = record.as_ref().map(|record| record.to_json().to_string());
        !write(storage, key, text.as_deref())
    });
    // Backwards, so that there is room at each step. If one fails even so, the copies made before it stay.
    let mut done = writes[..failed.unwrap_or(0)].iter().rev();
    done.all(|(key, old, _)| write(storage, key, old.as_deref()));
    failed.is_none()
}
