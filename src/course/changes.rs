//! Changes to a learner's records that lose nothing. A change is a set of records, in which null removes one.

use serde_json::Value;

use super::progress::{self, DELETED, Records};
use crate::protocol::json::Loosely;

/// A change that has been made, and what it replaced.
#[derive(Clone, Default)]
pub struct Undo {
    before: Records,
    after: Records,
}

/// What undoing comes to, now that other things may have happened.
pub struct Reversal {
    pub changes: Records,
    /// Some records have changed again, and stay as they are.
    pub meets_newer_work: bool,
}

fn held<'a>(records: &'a Records, key: &str) -> &'a Value {
    records.get(key).unwrap_or(&Value::Null)
}

impl Undo {
    pub fn of(present: &Records, changes: &Records) -> Self {
        let before = changes.keys().map(|key| (key.clone(), held(present, key).clone())).collect();
        Self { before, after: changes.clone() }
    }

    pub fn reversal(&self, present: &Records) -> Reversal {
        // When its last draft is deleted, the playground makes a starter, perhaps under the same name.
        let is_starter = |record: &Value| record["base"] == progress::UNTOUCHED && !record.has("steps");
        let is_untouched = |key: &str| {
            let (now, left) = (held(present, key), &self.after[key]);
            now == left || (left.is_null() && is_starter(now))
        };
        let (untouched, newer): (Vec<_>, Vec<_>) = self.before.iter().partition(|(key, _)| is_untouched(key));
        // Text that cannot go back to its place stays where the change put it.
        let is_only_copy = |key: &str| {
            self.after[key].has("text")
                && newer.iter().any(|(_, displaced)| displaced["text"] == self.after[key]["text"])
        };
        let changes = untouched.iter().filter(|(key, _)| !is_only_copy(key));
        Reversal {
            changes: changes.map(|(key, record)| ((*key).clone(), (*record).clone())).collect(),
            meets_newer_work: newer.iter().any(|(key, _)| progress::is_work(key, held(present, key))),
        }
    }
}

/// Adds a deleted draft for each one whose text the changes would otherwise lose.
pub fn keeping_drafts(present: &Records, mut changes: Records) -> Records {
    let is_lost = |key: &&String| {
        let text = &held(present, key)["text"];
        key.starts_with("draft/") && text.is_string() && changes.values().all(|record| record["text"] != *text)
    };
    let lost: Vec<String> = changes.keys().filter(is_lost).cloned().collect();
    let order = present.values().filter_map(|record| record["order"].as_u64()).max().unwrap_or(0).saturating_add(1);
    for key in lost {
        let mut record = present[&key].clone();
        let name = progress::fingerprint(&format!("{key} {}", record["text"]));
        record["from"] = key.into();
        record["order"] = order.into();
        changes.insert(format!("{DELETED}{name}"), record);
    }
    changes
}

/// Puts a deleted draft back where it was or, if another is there now, in the playground. Also gives its new key.
pub fn restore(present: &Records, deleted_key: &str) -> Option<(String, Records)> {
    let mut record = present.get(deleted_key)?.clone();
    record.remove("order");
    let from = record.remove("from").unwrap_or_default().plain();
    let is_free = from.starts_with("draft/") && !present.contains_key(&from);
    let key = if is_free { from } else { progress::free_draft_key(present, &progress::draft_name(&from)) };
    Some((key.clone(), Records::from_iter([(key, record), (deleted_key.into(), Value::Null)])))
}

/// What an import changes.
#[derive(Default)]
pub struct Import {
    pub changes: Records,
    /// How many of the file's records are taken. The others are here already.
    pub taken: usize,
    /// How many drafts made way, and moved to the playground.
    pub displaced: usize,
}

/// Finished work stays finished, and a draft that is replaced moves to the playground.
pub fn import(present: &Records, imported: Records) -> Import {
    let mut import = Import::default();
    let mut taken_names: Records =
        present.keys().chain(imported.keys()).map(|key| (key.clone(), Value::Null)).collect();
    for (key, record) in imported {
        let old = held(present, &key);
        if *old == record || old["done"] == true {
            continue;
        }
        if old.has("text") && old["text"] != record["text"] {
            let copy = progress::free_draft_key(&taken_names, &format!("{} before import", progress::draft_name(&key)));
            taken_names.insert(copy.clone(), Value::Null);
            import.changes.insert(copy, old.clone());
            import.displaced += 1;
        }
        import.changes.insert(key, record);
        import.taken += 1;
    }
    import
}
