//! Changes to a learner's records that lose nothing.

use indexmap::IndexMap;

use super::progress::{self, DELETED, DRAFT, Draft, Record, Records};

/// The new record for each key that changes. `None` removes one.
pub type Changes = IndexMap<String, Option<Record>>;

fn text_of(record: Option<&Record>) -> Option<&str> {
    Some(&record?.as_draft()?.text)
}

/// A change that has been made, and what it replaced.
#[derive(Clone, Default)]
pub struct Undo {
    before: Changes,
    after: Changes,
}

/// What undoing comes to, now that other things may have happened.
pub struct Reversal {
    pub changes: Changes,
    /// Some records have changed again, and stay as they are.
    pub meets_newer_work: bool,
}

impl Undo {
    pub fn of(present: &Records, changes: &Changes) -> Self {
        let before = changes.keys().map(|key| (key.clone(), present.get(key).cloned())).collect();
        Self { before, after: changes.clone() }
    }

    pub fn reversal(&self, present: &Records) -> Reversal {
        let is_untouched = |key: &str| match (present.get(key), &self.after[key]) {
            // When its last draft is deleted, the playground makes a starter, perhaps under the same name.
            (Some(Record::Draft(draft)), None) => draft.is_untouched() && draft.steps.is_none(),
            (now, left) => now == left.as_ref(),
        };
        let (untouched, newer): (Vec<_>, Vec<_>) = self.before.iter().partition(|(key, _)| is_untouched(key));
        // Text that cannot go back to its place stays where the change put it.
        let is_only_copy = |key: &str| {
            let text = text_of(self.after[key].as_ref());
            text.is_some() && newer.iter().any(|(_, displaced)| text_of(displaced.as_ref()) == text)
        };
        let reverted = untouched.iter().filter(|(key, _)| !is_only_copy(key));
        Reversal {
            changes: reverted.map(|(key, record)| ((*key).clone(), (*record).clone())).collect(),
            meets_newer_work: newer.iter().any(|(key, _)| present.get(*key).is_some_and(|now| now.is_work(key))),
        }
    }
}

/// Adds a deleted draft for each one whose text the changes would otherwise lose.
pub fn keeping_drafts(present: &Records, mut changes: Changes) -> Changes {
    let latest = present.values().filter_map(|record| record.as_draft()?.order).max();
    let order = latest.unwrap_or(0).saturating_add(1);
    let mut copies = vec![];
    for key in changes.keys().filter(|key| key.starts_with(DRAFT)) {
        let Some(draft) = present.get(key).and_then(Record::as_draft) else { continue };
        let is_kept = changes.values().any(|record| text_of(record.as_ref()) == Some(&draft.text));
        if !is_kept {
            let name = progress::fingerprint(&format!("{key} {}", draft.text));
            let copy = Draft { from: Some(key.clone()), order: Some(order), ..draft.clone() };
            copies.push((format!("{DELETED}{name}"), Some(Record::Draft(copy))));
        }
    }
    changes.extend(copies);
    changes
}

/// Puts a deleted draft back where it was or, if another is there now, in the playground. Also gives its new key.
pub fn restore(present: &Records, deleted_key: &str) -> Option<(String, Changes)> {
    let deleted = present.get(deleted_key)?.as_draft()?;
    let from = deleted.from.clone().unwrap_or_default();
    let key = if from.starts_with(DRAFT) && !present.contains_key(&from) {
        from
    } else {
        progress::free_draft_key(&progress::draft_name(&from), |key| present.contains_key(key))
    };
    let restored = Record::Draft(Draft { from: None, order: None, ..deleted.clone() });
    Some((key.clone(), Changes::from([(key, Some(restored)), (deleted_key.into(), None)])))
}

/// What an import changes.
#[derive(Default)]
pub struct Import {
    pub changes: Changes,
    /// How many of the file's records are new here. Preferences are not counted.
    pub taken: usize,
    /// How many drafts made way, and moved to the playground.
    pub displaced: usize,
}

/// Finished work stays finished, and a draft that is replaced moves to the playground.
pub fn import(present: &Records, imported: &Records) -> Import {
    let mut import = Import::default();
    for (key, record) in imported {
        let old = present.get(key);
        if old.is_some_and(|old| old == record || old.is_done()) {
            continue;
        }
        let holds_work = old.and_then(Record::as_draft).is_some_and(|old| !old.is_untouched() || old.steps.is_some());
        if holds_work && text_of(old) != text_of(Some(record)) {
            let is_taken =
                |key: &str| present.contains_key(key) || imported.contains_key(key) || import.changes.contains_key(key);
            let copy = progress::free_draft_key(&format!("{} before import", progress::draft_name(key)), is_taken);
            import.changes.insert(copy, old.cloned());
            import.displaced += 1;
        }
        import.changes.insert(key.clone(), Some(record.clone()));
        import.taken += usize::from(!matches!(record, Record::Preference(_)));
    }
    import
}
