//! Keeps the learner's records in `localStorage`, and in step with other tabs.

use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::{Storage, StorageEvent};

use super::dom;
use super::notices::Notices;
use crate::course::progress::{self, Records, Unreadable};
use crate::platform;

const PREFIX: &str = "mcp-workbook/";
const SET_ASIDE: &str = "mcp-workbook-set-aside/";
const NOT_SAVED: &str =
    "This browser's storage is full or switched off, so your work lasts only until you close this tab.";
const DAMAGED: &str =
    "Some saved work was damaged. It has been set aside in this browser's storage, and the rest is intact.";
const NEWER: &str =
    "Some saved work comes from a newer version of the workbook, and is left untouched. Reload to update.";

#[derive(Clone, Copy)]
pub struct Store {
    pub records: RwSignal<Records>,
    /// Stored keys that this version must not overwrite.
    protected: StoredValue<Vec<String>>,
    notices: Notices,
}

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

impl Store {
    pub fn open(notices: Notices) -> Self {
        let store = Self { records: RwSignal::default(), protected: StoredValue::default(), notices };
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
        store
    }

    fn load(self, name: &str) {
        let (Some(key), Some(storage)) = (name.strip_prefix(PREFIX), storage()) else { return };
        let Ok(Some(text)) = storage.get_item(name) else {
            return self.records.update(|records| drop(records.remove(key)));
        };
        let fault = match progress::read(key, &text) {
            Ok(record) => return self.records.update(|records| drop(records.insert(key.into(), record))),
            Err(fault) => fault,
        };
        let is_moved = fault == Unreadable::Damaged
            && storage
                .set_item(&format!("{SET_ASIDE}{key}/{}", platform::now() as u64), &text)
                .and_then(|()| storage.remove_item(name))
                .is_ok();
        if !is_moved {
            self.protected.write_value().push(key.into());
        }
        self.notices.warn(if fault == Unreadable::Newer { NEWER } else { DAMAGED });
    }

    /// Null if there is none.
    pub fn get(self, key: &str) -> Value {
        self.records.with(|records| records.get(key).cloned().unwrap_or_default())
    }

    pub fn peek(self, key: &str) -> Value {
        self.records.with_untracked(|records| records.get(key).cloned().unwrap_or_default())
    }

    pub fn is_done(self, key: &str) -> bool {
        self.records.with(|records| records.get(key).is_some_and(|record| record["done"] == true))
    }

    /// Saves at once, so that a reload in mid-keystroke loses nothing. Null removes the record.
    pub fn put(self, key: &str, record: Value) {
        let name = format!("{PREFIX}{key}");
        let write = |storage: Storage| {
            if record.is_null() { storage.remove_item(&name) } else { storage.set_item(&name, &record.to_string()) }
        };
        if self.protected.read_value().iter().any(|protected| protected == key) {
            self.notices.warn(NEWER);
        } else if storage().is_none_or(|storage| write(storage).is_err()) {
            self.notices.warn(NOT_SAVED);
        }
        self.records.update(|records| {
            drop(if record.is_null() { records.remove(key) } else { records.insert(key.into(), record) })
        });
    }

    /// Applies changes, and offers to take them back.
    pub fn change(self, message: &str, changes: Records) {
        let before = changes.keys().map(|key| (key.clone(), self.peek(key))).collect();
        changes.into_iter().for_each(|(key, record)| self.put(&key, record));
        self.notices.offer_undo(message.into(), before);
    }

    pub fn reset(self, message: &str, is_affected: &dyn Fn(&str) -> bool) {
        let keys = self.records.with_untracked(|records| {
            records.keys().filter(|key| is_affected(key)).map(|key| (key.clone(), Value::Null)).collect()
        });
        self.change(message, keys);
    }

    pub fn export(self) {
        dom::download("mcp-workbook-progress.json", self.records.with_untracked(progress::export).as_bytes());
    }

    pub fn import(self, text: Result<String, String>) {
        match text.and_then(|text| progress::import(&text)) {
            Ok(imported) => {
                let message =
                    format!("Imported {} records. A draft that was replaced is now in the playground.", imported.len());
                self.change(&message, self.records.with_untracked(|present| progress::merge(present, imported)));
            }
            Err(problem) => self.notices.tell(problem),
        }
    }
}
