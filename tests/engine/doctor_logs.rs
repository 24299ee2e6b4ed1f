//! The log doctor on logs shaped after public reports, and on the table of known failures.

use mcp_workbook::cli::lessons;
use mcp_workbook::doctor::known::{Table, example_cause};
use mcp_workbook::doctor::{Examination, Fault, Verdict};
use regex::RegexBuilder;
use serde::Deserialize;
use serde_json::{Map, json};
use std::collections::BTreeMap;
use std::path::Path;

use crate::doctor::examine;

/// One thing that a log must be told.
#[derive(Deserialize)]
struct Expected {
    /// The first and last line on which the fault may be placed.
    lines: (usize, usize),
    /// A pattern for the cause or the fix.
    says: String,
}

impl Expected {
    fn is_met_by(&self, fault: &Fault) -> bool {
        let says = RegexBuilder::new(&self.says).case_insensitive(true).build().unwrap();
        (self.lines.0..=self.lines.1).contains(&fault.line) && says.is_match(&format!("{} {}", fault.cause, fault.fix))
    }
}

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("tests/logs/{name}")).unwrap()
}

fn expectations() -> BTreeMap<String, Vec<Expected>> {
    serde_json::from_str(&read("expected.json")).unwrap()
}

pub fn logs() -> impl Iterator<Item = String> {
    expectations().into_keys().map(|name| read(&name))
}

#[test]
fn each_log_is_told_its_cause_however_it_was_saved() {
    let mut differences = vec![];
    for (name, expected) in expectations() {
        let text = read(&name);
        let report = examine(&text);
        let is_right = match expected.as_slice() {
            [] => report.verdict == Verdict::Healthy,
            all => all.iter().all(|it| report.faults.iter().any(|fault| it.is_met_by(fault))),
        };
        if !is_right {
            let found: Vec<_> = report.faults.iter().map(|fault| (fault.line, fault.check, &fault.cause)).collect();
            differences.push(format!("{name}: {:?} {found:?} {:?}", report.verdict, report.notes));
        }
        let from_windows = examine(format!("\u{feff}{}", text.replace("\r\n", "\n").replace('\n', "\r\n")));
        assert_eq!(from_windows.faults, report.faults, "{name}");
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn each_sample_gives_its_known_failure_and_no_other() {
    let mut differences = vec![];
    for failure in Table::get().failures() {
        assert!(!failure.samples.is_empty(), "{} has no sample", failure.id);
        for sample in &failure.samples {
            let faults = Examination::new(sample.as_bytes()).and_then(Examination::finish).map(|it| it.faults);
            let found: Vec<&str> = faults.iter().flatten().map(|fault| fault.check).collect();
            if found != [failure.id.as_str()] && found != failure.restates.as_slice() {
                differences.push(format!("{}: {found:?} for {sample}", failure.id));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn each_pattern_of_the_table_has_a_sample() {
    assert_eq!(Table::get().untested_patterns(), [""; 0]);
}

#[test]
fn each_known_failure_has_its_own_id_a_lesson_and_a_source() {
    let folders = lessons::folders(Path::new("lessons")).unwrap();
    let slugs: Vec<String> = folders.iter().map(|folder| lessons::slug_of(folder)).collect();
    for failure in Table::get().failures() {
        assert_eq!(Table::get().failures().filter(|other| other.id == failure.id).count(), 1, "{}", failure.id);
        assert!(slugs.contains(&failure.lesson), "{}: no lesson is named {}", failure.id, failure.lesson);
        assert!(failure.source.starts_with("https://"), "{}", failure.id);
        assert!(!example_cause(failure).contains("${"), "{}", failure.id);
    }
}

#[test]
fn healthy_needs_evidence_that_the_conversation_worked() {
    let started = "2027-01-04T10:00:00.000Z [notes] [info] Server started and connected successfully\n";
    let asked = r#"--> {"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let answered = r#"<-- {"jsonrpc":"2.0","id":1,"result":{}}"#;
    assert_eq!(examine(started).verdict, Verdict::CannotTell);
    assert_eq!(examine(asked).verdict, Verdict::CannotTell);
    assert_eq!(examine(format!("{asked}\n{answered}\n")).verdict, Verdict::Healthy);
    assert_eq!(examine(format!("{asked}\n{answered}\nFATAL: the flux ran out\n")).verdict, Verdict::CannotTell);
}

#[test]
fn an_unknown_error_is_not_turned_away() {
    let report = examine("FrobnicationError: the widget is upside down");
    assert_eq!(report.verdict, Verdict::CannotTell);
    assert!(report.notes[0].starts_with("Line 1 tells of trouble"), "{:?}", report.notes);
}

#[test]
fn the_root_cause_is_named_once_with_its_particulars() {
    let faults = examine(read("desktop-spawn-enoent.log")).faults;
    assert_eq!(faults.len(), 1, "{faults:?}");
    assert!(faults[0].cause.contains("`uvx`"), "{}", faults[0].cause);
}

const WORKED: &str =
    "--> {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n<-- {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n";

#[test]
fn an_earlier_success_does_not_vouch_for_what_follows() {
    let endings = [
        "<-- {\"jsonrpc\":\"2.0\",\"id\": [90 chars truncated]\n--> {\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}",
        r#"{"level":50,"msg":"the database is down"}"#,
        "2027-01-04T10:00:00.000Z [other] [info] Initializing server...",
        "curl -i localhost:1/mcp\nHTTP/1.1 401 Unauthorized\nWWW-Authenticate: Bearer",
    ];
    for ending in endings {
        assert_eq!(examine(format!("{WORKED}{ending}\n")).verdict, Verdict::CannotTell, "{ending}");
    }
}

#[test]
fn one_servers_fault_does_not_hide_anothers() {
    let log = "2027-01-04T10:00:00.000Z [a] [error] Unexpected token 'S', \"Starting\"... is not valid JSON\n\
               2027-01-04T10:00:00.000Z [b] [info] Server transport closed unexpectedly\n";
    assert_eq!(
        examine(log).faults.iter().map(|fault| fault.check).collect::<Vec<_>>(),
        ["framing", "server-disconnected"]
    );
}

#[test]
fn a_configuration_is_judged_with_the_error_under_it() {
    let text = "{\"mcpServers\": {\"a\": {\n\"command\": \"node\", \"args\": [\"a.js\"]}}}\nIt says:\nError: spawn node ENOENT\n";
    assert_eq!(examine(text).faults.iter().map(|fault| fault.line).collect::<Vec<_>>(), [2, 4]);
}

#[test]
fn a_schema_that_would_never_finish_is_not_run() {
    let faults_under = |links: usize, copies: usize| {
        let link = |index| {
            (
                format!("d{index}"),
                json!({ "allOf": vec![json!({ "$ref": format!("#/$defs/d{}", index + 1) }); copies] }),
            )
        };
        let last = (format!("d{links}"), json!({ "type": "string" }));
        let definitions: Map<_, _> = (0..links).map(link).chain([last]).collect();
        let schema = json!({ "type": "object", "properties": { "a": { "$ref": "#/$defs/d0" } }, "$defs": definitions });
        let messages = [
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }),
            json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": [{ "name": "t", "inputSchema": schema }] } }),
            json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "t", "arguments": { "a": 1 } } }),
        ];
        let faults = examine(messages.map(|message| format!("{message}\n")).concat()).faults;
        faults.iter().filter(|fault| fault.line == 3).count()
    };
    assert_eq!([faults_under(3, 2), faults_under(30, 2), faults_under(8000, 1)], [1, 0, 0]);
}

#[test]
fn what_follows_a_shutdown_is_no_trouble() {
    let noise = "Error from remote server: DOMException [AbortError]: This operation was aborted\n";
    assert_eq!(examine(format!("{WORKED}Shutting down...\n{noise}")).verdict, Verdict::Healthy);
    assert_ne!(examine(format!("{WORKED}{noise}")).verdict, Verdict::Healthy);
}

#[test]
fn source_code_that_a_crash_quotes_is_not_searched() {
    let log =
        "throw new Error(`Tool ${name} is already registered`);\n      ^\n\nError: Tool book is already registered\n";
    let faults = examine(log).faults;
    assert!(faults.len() == 1 && faults[0].cause.contains("book"), "{faults:?}");
}

#[test]
fn a_message_of_too_many_values_is_not_parsed_but_a_long_text_is() {
    let log = |content: String| {
        let call = r#"{"jsonrpc":"2.0","id":1,"method":"acme/read"}"#;
        format!("{call}\n{{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{{\"data\":{content}}}}}\n")
    };
    let many = "1,".repeat(250_000);
    let skipped = examine(log(format!("[{many}1]")));
    assert_eq!((skipped.verdict, skipped.messages), (Verdict::CannotTell, 1));
    assert!(skipped.notes[0].contains("200,000 values"));
    assert_eq!(examine(log(format!("\"{many}\""))).verdict, Verdict::Healthy);
}
