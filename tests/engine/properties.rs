//! Properties of the parsers. `ROUNDS=1000000 cargo test --release properties` fuzzes at length.

use mcp_workbook::client::Outgoing;
use mcp_workbook::course::{Scope, Step, Variations};
use mcp_workbook::doctor::Examination;
use mcp_workbook::project::share::Shared;
use mcp_workbook::protocol::{Kind, headers, json, message};
use mcp_workbook::relay::{Stream, Traffic, Transcriber};
use mcp_workbook::target::Setup;
use mcp_workbook::transport::transcript::{Entry, Line};
use mcp_workbook::transport::{Transport, sse};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::doctor::{captures, rule_cases};
use crate::support::cases;

/// Bits of text that mean something to one of the parsers.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "{", "}", "[", "]", "\"", "'", "\\", "\n", "\r\n", ":", ",", " ", "é", "🦀", "\u{2028}", "null", "1e999",
    "data: ", "curl -d ", "-H", "HTTP/1.1 200", "-->", "→", "{{", "}}", "token=", "Bearer ", "JSONRPCRequest(",
    "\u{1b}[", "$(x)`y`",
];
const KEYS: &[&str] = &["jsonrpc", "id", "method", "params", "result", "error", "_meta", "code"];

fn text() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..8).prop_map(|pieces| pieces.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let scalar =
        prop_oneof![Just(Value::Null), (-3..3).prop_map(Value::from), Just(json!("2.0")), text().prop_map(Value::from)];
    scalar.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((select(KEYS), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

/// An object that is often a message, and often very nearly one.
fn near_message() -> impl Strategy<Value = Value> {
    let sound = select(vec![
        json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }),
        json!({ "jsonrpc": "2.0", "method": "ping" }),
        json!({ "jsonrpc": "2.0", "id": 1, "result": {} }),
        json!({ "jsonrpc": "2.0", "id": 1, "error": { "code": 1, "message": "x" } }),
    ]);
    (sound, vec((select(KEYS), value()), 0..3)).prop_map(|(mut message, changes)| {
        for (key, value) in changes {
            message[key] = value;
        }
        message
    })
}

/// Replaces a stretch of a text.
#[derive(Clone, Debug)]
struct Damage {
    start: Index,
    length: usize,
    filling: Filling,
}

#[derive(Clone, Debug)]
enum Filling {
    Text(String),
    CopyFrom(Index),
}

fn damages() -> impl Strategy<Value = Vec<Damage>> {
    let filling = prop_oneof![text().prop_map(Filling::Text), any::<Index>().prop_map(Filling::CopyFrom)];
    let damage = (any::<Index>(), select(&[0, 1, 20, 400]), filling);
    vec(damage.prop_map(|(start, length, filling)| Damage { start, length, filling }), 1..6)
}

fn damaged(original: &str, damages: &[Damage]) -> String {
    let mut letters: Vec<char> = original.chars().collect();
    for Damage { start, length, filling } in damages {
        let start = start.index(letters.len() + 1);
        let filling: Vec<char> = match filling {
            Filling::Text(text) => text.chars().collect(),
            Filling::CopyFrom(from) => letters.iter().copied().skip(from.index(letters.len() + 1)).take(60).collect(),
        };
        letters.splice(start..letters.len().min(start + length), filling);
    }
    letters.into_iter().collect()
}

fn shared() -> impl Strategy<Value = Shared> {
    (text(), value()).prop_map(|(text, argument)| {
        let step = Step { args: Some(json!({ "a": argument })), ..Step::default() };
        Shared { name: "a".into(), text, setup: Setup::default(), steps: vec![step] }
    })
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn json_survives_printing(value in value()) {
        prop_assert_eq!(json::parse(&format!("{value:#}")), Ok(value));
    }

    #[test]
    fn only_well_formed_values_are_messages(candidate in prop_oneof![near_message(), value()]) {
        if let Ok(kind) = Kind::of(&candidate) {
            let has = |key| candidate.get(key).is_some();
            prop_assert_eq!(&candidate["jsonrpc"], "2.0");
            match kind {
                Kind::Request => {
                    prop_assert!(candidate["method"].is_string());
                    prop_assert!(candidate["id"].is_string() || candidate["id"].is_i64());
                }
                Kind::Notification => prop_assert!(candidate["method"].is_string() && !has("id")),
                _ => prop_assert!(!has("method") && has("result") != has("error")),
            }
        }
    }

    #[test]
    fn a_built_request_is_a_request(id in 0..1_i64 << 40, method in text(), argument in value()) {
        let request = message::request(id.into(), &method, json!({ "a": argument }));
        prop_assert_eq!(Kind::of(&request).ok(), Some(Kind::Request));
    }

    #[test]
    fn events_survive_any_chunking_and_either_line_end(
        messages in vec(value(), 1..5),
        line_end in select(&["\n", "\r\n"]),
        chunk_size in 1..40_usize,
    ) {
        let stream: String = messages.iter().map(|message| format!(": note\n{}", sse::frame(message))).collect();
        let letters: Vec<char> = stream.replace('\n', line_end).chars().collect();
        let mut reader = sse::Reader::default();
        let events: Vec<String> =
            letters.chunks(chunk_size).flat_map(|chunk| reader.push(&String::from_iter(chunk))).collect();
        prop_assert_eq!(events, messages.iter().map(Value::to_string).collect::<Vec<_>>());
    }

    #[test]
    fn a_damaged_stream_gives_no_empty_event(messages in vec(value(), 1..5), damages in damages()) {
        let stream: String = messages.iter().map(sse::frame).collect();
        let events = sse::Reader::default().push(&damaged(&stream, &damages));
        prop_assert!(events.iter().all(|event| !event.is_empty()));
    }

    #[test]
    fn header_values_survive_encoding(original in text()) {
        let encoded = headers::encode(&original);
        prop_assert!(encoded.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
        prop_assert_eq!(headers::decode(&encoded), Some(original));
    }

    #[test]
    fn a_copied_command_gives_the_shell_the_body_and_nothing_else(text in text()) {
        let body = format!("x{}x", text.replace('\r', ""));
        let sent = Outgoing::read_all(&format!("POST /a'b;c\nX-Odd: $(x)'`y`\n\n{body}"), Transport::Http).unwrap();
        let mut words = shlex::split(&sent[0].to_command()).unwrap();
        // shlex takes a continued line for an empty word.
        words.retain(|word| !word.is_empty());
        prop_assert_eq!(&words[6..], ["http://localhost:3000/a'b;c", "-H", "X-Odd: $(x)'`y`", "--data-raw", &body]);
    }

    #[test]
    fn braces_that_are_no_placeholder_stay_as_they_are(value in value()) {
        // A placeholder starts with a letter or a digit.
        let mut text = value.to_string();
        for first in ('0'..='9').chain('a'..='z').chain('A'..='Z') {
            text = text.replace(&format!("{{{{{first}"), &format!("{{{{ {first}"));
        }
        prop_assert_eq!(Scope::new(1, Variations::new()).expand_text(&text), Ok(text));
    }

    #[test]
    fn a_placeholder_is_found_among_other_braces(before in "[{} ]{0,6}", after in "[{} ]{0,6}") {
        let expanded = Scope::new(1, Variations::new()).expand_text(&[&before, "{{1 + 2}}", &after].concat());
        prop_assert_eq!(expanded, Ok(format!("{before}3{after}")));
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn a_share_link_opens_whole_or_says_what_is_wrong(shared in shared(), cut in any::<Index>(), damages in damages()) {
        let fragment = shared.to_fragment().unwrap();
        prop_assert_eq!(Shared::from_fragment(&fragment), Ok(shared.clone()));
        prop_assert!(Shared::from_fragment(&fragment[..cut.index(fragment.len())]).unwrap_err().contains("cut off"));
        let damaged = damaged(&fragment, &damages);
        match Shared::from_fragment(&damaged) {
            Ok(opened) => prop_assert_eq!(opened, shared),
            // Damage to the version's number can make it a later one.
            Err(reason) if reason.contains("newer version") => prop_assert!(!damaged.starts_with("share=1.")),
            Err(reason) => prop_assert!(reason.contains("cut off or damaged"), "{}", reason),
        }
    }
}

#[test]
fn a_damaged_log_never_panics_and_its_faults_are_on_its_lines() {
    let logs = captures().into_iter().map(|(_, log, _)| log).chain(rule_cases().into_iter().map(|(_, log)| log));
    proptest!(cases(2000), |(original in select(logs.collect::<Vec<_>>()), damages in damages())| {
        let log = damaged(&original, &damages);
        let lines = 1..=log.split(['\n', '\r']).count();
        match Examination::new(log.as_bytes()).and_then(Examination::finish) {
            Ok(report) => prop_assert!(report.faults.iter().all(|fault| lines.contains(&fault.line))),
            Err(reason) if log.trim().is_empty() => prop_assert_eq!(reason, "The log is empty."),
            Err(reason) => prop_assert!(reason.starts_with("Nothing here looks like MCP"), "{}", reason),
        }
    });
}

#[test]
fn a_transcript_has_the_lines_that_passed_however_they_were_cut() {
    proptest!(cases(500), |(output in text(), size in 1..9usize)| {
        let (output, mut transcriber) = (format!("{output}\n"), Transcriber::new(7, None));
        let take = |bytes: &[u8]| transcriber.take(Traffic::Bytes(Stream::Stdout, bytes.into()), std::time::UNIX_EPOCH);
        let read: Vec<_> = output.as_bytes().chunks(size).flat_map(take).map(|line| Line::read(&line)).collect();
        let wanted: Vec<_> = output.lines().map(|line| Some(Line { run: 7, entry: Entry::Stdout(line.into()) })).collect();
        prop_assert_eq!(read, wanted);
    });
}
