//! No sequence of resets, imports, edits and undos loses a draft.

use mcp_workbook::course::changes::{self, Changes, Undo};
use mcp_workbook::course::progress::{self, Answer, Draft, Record, Records};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::cases;

fn apply(records: &mut Records, changes: &Changes) {
    for (key, change) in changes {
        match change {
            Some(record) => records.insert(key.clone(), record.clone()),
            None => records.shift_remove(key),
        };
    }
}

fn draft(text: &str) -> Record {
    Record::Draft(Draft::new(text, "base"))
}

fn text_of(record: &Record) -> &str {
    &record.as_draft().unwrap().text
}

#[test]
fn an_import_loses_neither_finished_work_nor_a_draft() {
    let records = |done, text| {
        let answer = Record::Answer(Answer { choice: "x".into(), done, missed: false });
        Records::from([("answer/a/q".into(), answer), ("draft/a/f".into(), draft(text))])
    };
    let import = changes::import(&records(true, "newer"), &records(false, "older"));
    assert_eq!((import.taken, import.displaced, import.changes.len()), (1, 1, 2));
    assert_eq!(import.changes["draft/a/f"], Some(draft("older")));
    assert_eq!(import.changes["draft/playground/a f before import"], Some(draft("newer")));
}

#[test]
fn an_undo_puts_back_what_is_untouched_and_leaves_newer_work() {
    let mut records = Records::from(["f", "g"].map(|name| (format!("draft/a/{name}"), draft(name))));
    let reset = changes::keeping_drafts(&records, records.keys().map(|key| (key.clone(), None)).collect());
    let undo = Undo::of(&records, &reset);
    apply(&mut records, &reset);
    records.insert("draft/a/f".into(), draft("newer"));
    let reversal = undo.reversal(&records);
    apply(&mut records, &reversal.changes);
    assert!(reversal.meets_newer_work);
    assert_eq!([text_of(&records["draft/a/f"]), text_of(&records["draft/a/g"])], ["newer", "g"]);
    let deleted = records.iter().filter(|(key, _)| key.starts_with(progress::DELETED));
    assert_eq!(deleted.map(|(_, record)| text_of(record)).collect::<Vec<_>>(), ["f"]);
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Type,
    Undo,
    Delete,
    Import,
    Restore,
}

#[test]
fn the_last_text_typed_into_each_draft_is_always_somewhere() {
    let actions = select(&[Action::Type, Action::Undo, Action::Delete, Action::Import, Action::Restore]);
    let keys = select(&["draft/a/0", "draft/a/1", "draft/playground/0", "draft/playground/1"]);
    proptest!(cases(500), |(turns in vec((actions, keys), 1..40))| loses_no_text(&turns)?);
}

fn loses_no_text(turns: &[(Action, &str)]) -> Result<(), TestCaseError> {
    let mut records = Records::new();
    let mut undo: Option<Undo> = None;
    let mut typed: Vec<String> = vec![];
    for (turn, &(action, key)) in turns.iter().enumerate() {
        let new_text = format!("text {turn}");
        let changes = match action {
            Action::Type => {
                // Typing over a draft is the learner's own doing.
                if let Some(old) = records.insert(key.into(), draft(&new_text)) {
                    typed.retain(|text| text != text_of(&old));
                }
                typed.push(new_text);
                continue;
            }
            Action::Undo => {
                let reversal = undo.take().map(|undo| undo.reversal(&records).changes);
                apply(&mut records, &reversal.unwrap_or_default());
                Changes::new()
            }
            Action::Delete => Changes::from([(key.into(), None)]),
            Action::Import => changes::import(&records, &Records::from([(key.into(), draft(&new_text))])).changes,
            Action::Restore => {
                let deleted = records.keys().find(|key| key.starts_with(progress::DELETED));
                deleted.map(|key| changes::restore(&records, key).unwrap().1).unwrap_or_default()
            }
        };
        let changes = changes::keeping_drafts(&records, changes);
        undo = Some(Undo::of(&records, &changes));
        apply(&mut records, &changes);
        let lost = typed.iter().find(|text| records.values().all(|record| text_of(record) != *text));
        prop_assert_eq!(lost, None, "in turn {}", turn);
    }
    Ok(())
}
