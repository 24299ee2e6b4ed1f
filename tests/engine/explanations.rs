//! What a card says of a failure. `UPDATE=1 cargo test explanations` rewrites the snapshot.

use mcp_workbook::course::explanation;
use mcp_workbook::platform::block_on;
use mcp_workbook::sandbox::{Sandbox, Source};
use mcp_workbook::target::SandboxTarget;

use crate::page::lesson;
use crate::support::grader;

const SNAPSHOT: &str = "tests/engine/explanations.txt";
/// A lesson's folder, a task, and one of the task's wrong attempts.
const SAMPLES: [(&str, &str, &str); 12] = [
    ("02-first-request", "welcome", "hard-coded"),
    ("02-first-request", "guests", "hard-coded"),
    ("11-raw-server", "echo", "no newline"),
    ("11-raw-server", "echo", "id as a string"),
    ("11-raw-server", "echo", "logs to stdout"),
    ("11-raw-server", "echo", "no jsonrpc"),
    ("12-asking-the-user", "sign", "encoded, not signed"),
    ("12-asking-the-user", "sign", "not bound to the user"),
    ("12-asking-the-user", "loop", "keeps an old state"),
    ("15-test-through-a-client", "connect", "hard-coded"),
    ("18-auth-and-trust", "gate", "the refusal is ignored"),
    ("18-auth-and-trust", "audience", "no audience is fine"),
];
const READ_LINES: &str = "import { createInterface } from 'node:readline';
createInterface({ input: process.stdin }).on('line', (line) => {
  const reply = { jsonrpc: '2.0', id: JSON.parse(line).id, result: { resultType: 'complete' } };
  WRITE;
});";

async fn explain(
    sandbox: &Sandbox,
    folder: &str,
    id: &str,
    pick_text: impl FnOnce(&dyn Fn(&str) -> String) -> String,
) -> String {
    let (lesson, target) = (lesson(folder), SandboxTarget::engine(sandbox));
    let task = lesson.tasks.iter().find(|task| task.id == id).unwrap();
    let text = pick_text(&|name| lesson.files[&format!("{id} attempt `{name}`")].text.clone());
    let verdicts = grader(&target, &lesson).grade_task(task, &Source::new(&text)).await;
    let check = verdicts.iter().position(|verdict| !verdict.holds()).unwrap();
    let explanation = explanation::of(task, check, &verdicts[check], &text);
    [explanation.story].into_iter().chain(explanation.difference).map(|words| format!("  {words}\n")).collect()
}

#[test]
fn explanations_read_as_they_did() {
    let own_answers = [
        ("11-raw-server", "echo", "a logged object", READ_LINES.replace("WRITE", "console.log(reply)")),
        (
            "11-raw-server",
            "echo",
            "indented JSON",
            READ_LINES.replace("WRITE", "console.log(JSON.stringify(reply, null, 2))"),
        ),
        (
            "02-first-request",
            "by-hand",
            "a missing comma",
            "POST /mcp\nAccept: */*\n\n{\n  \"id\": 1\n  \"method\": 2\n}".into(),
        ),
        ("02-first-request", "welcome", "a syntax error", "\nconst = 1;".into()),
    ];
    let snapshot = block_on(async {
        let sandbox = Sandbox::new(8000);
        let mut snapshot = String::new();
        for (folder, id, name) in SAMPLES {
            snapshot +=
                &format!("{folder}/{id}, {name}\n{}", explain(&sandbox, folder, id, |attempt| attempt(name)).await);
        }
        for (folder, id, name, text) in own_answers {
            snapshot += &format!("{folder}/{id}, {name}\n{}", explain(&sandbox, folder, id, |_| text).await);
        }
        snapshot
    });
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(SNAPSHOT, &snapshot).unwrap();
    }
    assert_eq!(snapshot, std::fs::read_to_string(SNAPSHOT).unwrap());
}
