//! No sequence of resets, imports, edits and undos loses a draft.

use mcp_workbook::course::changes::{self, Undo};
use mcp_workbook::course::progress::{self, Records};
use serde_json::Value;

use crate::support::rounds;

fn apply(records: &mut Records, changes: &Records) {
    records.extend(changes.clone());
    records.retain(|_, record| !record.is_null());
}

fn one(key: &str, record: Value) -> Records {
    Records::from_iter([(key.into(), record)])
}

#[test]
fn an_import_loses_neither_finished_work_nor_a_draft() {
    let records = |is_done, text| {
        Records::from_iter([
            ("answer/a/q".into(), progress::answer("x", is_done, false)),
            ("draft/a/f".into(), progress::draft(text, "base")),
        ])
    };
    let import = changes::import(&records(true, "newer"), records(false, "older"));
    assert_eq!((import.taken, import.displaced, import.changes.len()), (1, 1, 2));
    assert_eq!(import.changes["draft/a/f"]["text"], "older");
    assert_eq!(import.changes["draft/playground/a f before import"]["text"], "newer");
}

#[test]
fn an_undo_puts_back_what_is_untouched_and_leaves_newer_work() {
    let mut records =
        Records::from_iter(["f", "g"].map(|name| (format!("draft/a/{name}"), progress::draft(name, "base"))));
    let reset = changes::keeping_drafts(&records, records.keys().map(|key| (key.clone(), Value::Null)).collect());
    let undo = Undo::of(&records, &reset);
    apply(&mut records, &reset);
    apply(&mut records, &one("draft/a/f", progress::draft("newer", "base")));
    let reversal = undo.reversal(&records);
    apply(&mut records, &reversal.changes);
    assert!(
        reversal.meets_newer_work && records["draft/a/f"]["text"] == "newer" && records["draft/a/g"]["text"] == "g"
    );
    let deleted: Vec<_> = records.iter().filter(|(key, _)| key.starts_with(progress::DELETED)).collect();
    assert!(matches!(deleted[..], [(_, record)] if record["text"] == "f"));
}

#[test]
fn the_last_text_typed_into_each_draft_is_always_somewhere() {
    for seed in 0..rounds(500) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut records, mut undo, mut typed) = (Records::new(), None::<Undo>, Vec::<Value>::new());
        for turn in 0..30 {
            let key = format!("draft/{}/{}", ["a", "playground"][random.usize(..2)], random.u8(..2));
            let changes = match random.u8(..5) {
                0 => {
                    // Typing over a draft is the learner's own doing.
                    typed.retain(|text| records.get(&key).is_none_or(|record| record["text"] != *text));
                    typed.push(format!("typed {turn}").into());
                    records.insert(key, progress::draft(&format!("typed {turn}"), "base"));
                    continue;
                }
                1 => {
                    let reversal = undo.take().map(|undo| undo.reversal(&records).changes);
                    apply(&mut records, &reversal.unwrap_or_default());
                    Records::new()
                }
                2 => one(&key, Value::Null),
                3 => changes::import(&records, one(&key, progress::draft(&format!("imported {turn}"), "base"))).changes,
                _ => {
                    let deleted = records.keys().find(|key| key.starts_with(progress::DELETED));
                    deleted
                        .and_then(|key| changes::restore(&records, key))
                        .map(|(_, changes)| changes)
                        .unwrap_or_default()
                }
            };
            let changes = changes::keeping_drafts(&records, changes);
            undo = Some(Undo::of(&records, &changes));
            apply(&mut records, &changes);
            let lost = typed.iter().find(|text| records.values().all(|record| record["text"] != **text));
            assert_eq!(lost, None, "seed {seed}, turn {turn}");
        }
    }
}
