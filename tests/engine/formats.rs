//! What a learner has stored must open in every later release. These samples are never to be changed.

use mcp_workbook::course::changes;
use mcp_workbook::course::progress::{self, Answer, Place, Record, TaskState, Unreadable};
use mcp_workbook::project::share::Shared;
use mcp_workbook::transport::transcript::Line;
use serde_json::json;

use crate::support::typed;

#[test]
fn a_progress_file_of_version_1_opens_whole() {
    let text = include_str!("../stored/progress-1.json");
    let records = progress::import(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(records["draft/why-use-an-sdk/server.ts"].as_draft().unwrap().text, "// mine\n");
    let answer = Answer { choice: "Once per HTTP request".into(), done: true, missed: true };
    assert_eq!(records["answer/why-use-an-sdk/factory"], Record::Answer(answer));
    assert_eq!((records.len(), progress::import(&progress::export(&records))), (5, Ok(records)));
}

#[test]
fn a_share_link_of_version_1_opens_whole() {
    let shared = Shared::from_fragment(include_str!("../stored/share-1.txt").trim()).unwrap();
    let steps = typed(&json!([{ "call": "greet", "args": { "name": "Zoë" } }]));
    let setup = typed(&json!({ "transport": "stdio" }));
    assert_eq!(shared, Shared { name: "demo".into(), text: "// mine\n".into(), setup, steps });
}

#[test]
fn damaged_and_newer_records_are_told_apart() {
    assert_eq!(Record::read("draft/a/b", r#"{"v":1,"te"#), Err(Unreadable::Damaged));
    assert_eq!(Record::read("draft/a/b", r#"{"v":1,"text":7}"#), Err(Unreadable::Damaged));
    assert_eq!(Record::read("draft/a/b", r#"{"v":2}"#), Err(Unreadable::Newer));
}

#[test]
fn deleted_and_renamed_drafts_of_version_1_open_whole() {
    let records = progress::import(include_str!("../stored/progress-1-deleted.json")).unwrap();
    assert_eq!(records["draft/playground/mine"].as_draft().unwrap().was.as_deref(), Some("draft/playground/v2.ts"));
    let (key, changes) = changes::restore(&records, "deleted/0a1b2c3d4e5f").unwrap();
    assert_eq!(key, "draft/first-request/server.ts");
    assert_eq!(changes[&key].as_ref().and_then(Record::as_draft).unwrap().text, "// reset\n");
}

#[test]
fn a_draft_opens_without_the_keys_that_cannot_be_read() {
    let stored = json!({
        "v": 1,
        "text": "// mine",
        "setup": { "transport": "stdio", "replicas": "many" },
        "steps": [{ "call": "greet", "colour": "red" }],
    });
    let record = Record::read("draft/playground/mine", &stored.to_string()).unwrap();
    let draft = record.as_draft().unwrap();
    assert_eq!(draft.text, "// mine");
    assert_eq!(draft.setup, typed(&json!({ "transport": "stdio" })));
    assert_eq!(draft.steps, typed(&json!([{ "call": "greet" }])));
}

#[test]
fn a_tasks_fingerprint_and_a_lessons_place_of_version_1_open_whole() {
    let records = progress::import(include_str!("../stored/progress-1-places.json")).unwrap();
    let passed = TaskState { done: true, passed: Some("0a1b2c3d4e5f".into()) };
    assert_eq!(records["task/first-request/welcome"], Record::Task(passed));
    assert_eq!(records[&Place::Task.key("first-request")], Record::preference("welcome"));
    assert_eq!(records[&progress::layout_key("editor")], Record::preference("48"));
}

#[test]
fn a_tap_log_of_version_1_is_read_whole() {
    let log = include_str!("../stored/tap-1.log");
    for text in log.lines() {
        assert_eq!(Line::read(text).unwrap().write(&text[..24]), text);
    }
    let report = crate::doctor::examine(log.replace('\n', "\r\n"));
    assert_eq!((report.messages, report.faults.iter().map(|fault| fault.line).collect()), (6, vec![6]));
}
