//! Seeded property tests for the parsers. `ROUNDS=1000000 cargo test --release properties` fuzzes at length.

use fastrand::Rng;
use mcp_workbook::client::Outgoing;
use mcp_workbook::course::Scope;
use mcp_workbook::doctor::Examination;
use mcp_workbook::project::share::Shared;
use mcp_workbook::protocol::{Kind, headers, json, message};
use mcp_workbook::transport::{Transport, sse};
use serde_json::{Value, json};

use crate::support::rounds;

const PIECES: [&str; 30] = [
    "{",
    "}",
    "[",
    "]",
    "\"",
    "'",
    "\\",
    "\n",
    "\r\n",
    ":",
    ",",
    " ",
    "é",
    "🦀",
    "\u{2028}",
    "null",
    "1e999",
    "data: ",
    "curl -d ",
    "-H",
    "HTTP/1.1 200",
    "-->",
    "→",
    "{{",
    "}}",
    "token=",
    "Bearer ",
    "JSONRPCRequest(",
    "\u{1b}[",
    "$(x)`y`",
];

fn each_seed(usual: u64, property: impl Fn(&mut Rng)) {
    for seed in 0..rounds(usual) {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| property(&mut Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "seed {seed}");
    }
}

fn text(random: &mut Rng) -> String {
    (0..random.usize(..8)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn value(random: &mut Rng, depth: u32) -> Value {
    let keys = ["jsonrpc", "id", "method", "params", "result", "error", "_meta", "code"];
    match random.u32(..if depth == 0 { 4 } else { 7 }) {
        0 => Value::Null,
        1 => random.i64(-3..3).into(),
        2 => "2.0".into(),
        3 => text(random).into(),
        4 => (0..random.usize(..3)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.usize(..5)).map(|_| (keys[random.usize(..keys.len())], value(random, depth - 1))).collect(),
    }
}

fn damage(random: &mut Rng, original: &str) -> String {
    let mut letters: Vec<char> = original.chars().collect();
    for _ in 0..random.usize(1..6) {
        let start = random.usize(..=letters.len());
        let end = letters.len().min(start + [0, 1, 20, 400][random.usize(..4)]);
        let from = random.usize(..=letters.len());
        let filling: Vec<char> = if random.bool() {
            text(random).chars().collect()
        } else {
            letters[from..letters.len().min(from + 60)].to_vec()
        };
        letters.splice(start..end, filling);
    }
    letters.into_iter().collect()
}

#[test]
fn only_well_formed_values_are_messages() {
    each_seed(3000, |random| {
        let candidate = value(random, 3);
        assert_eq!(json::parse(&format!("{candidate:#}")), Ok(candidate.clone()));
        if let Ok(kind) = Kind::of(&candidate) {
            assert!(candidate["jsonrpc"] == "2.0" && (kind != Kind::Request || !candidate["id"].is_null()));
        }
        let request = message::request(random.i64(..1 << 40).max(0).into(), &text(random), json!({ "a": candidate }));
        assert_eq!(Kind::of(&request).ok(), Some(Kind::Request));
        json::parse(&damage(random, &request.to_string())).iter().for_each(|damaged| drop(Kind::of(damaged)));
    });
}

#[test]
fn events_survive_any_chunking_and_either_line_end() {
    each_seed(2000, |random| {
        let messages: Vec<Value> = (0..random.usize(1..5)).map(|_| value(random, 2)).collect();
        let stream: String = messages.iter().map(|message| format!(": note\n{}", sse::frame(message))).collect();
        let letters: Vec<char> =
            if random.bool() { stream.replace('\n', "\r\n") } else { stream.clone() }.chars().collect();
        let mut reader = sse::Reader::default();
        let events: Vec<String> = letters
            .chunks(random.usize(1..40))
            .flat_map(|chunk| reader.push(&chunk.iter().collect::<String>()))
            .collect();
        assert_eq!(events, messages.iter().map(Value::to_string).collect::<Vec<_>>());
        assert!(reader.push(&damage(random, &stream)).iter().all(|event| !event.is_empty()));
    });
}

#[test]
fn header_values_survive_encoding() {
    each_seed(2000, |random| {
        let original = text(random);
        let encoded = headers::encode(&original);
        assert!(encoded.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
        assert_eq!(headers::decode(&encoded), Some(original));
    });
}

#[test]
fn a_copied_command_gives_the_shell_the_body_and_nothing_else() {
    each_seed(2000, |random| {
        let body = format!("x{}x", text(random).replace('\r', ""));
        let sent =
            Outgoing::read_all(&format!("POST /a'b;c\nX-Odd: $(x)'`y`\n\n{body}"), Transport::Http).unwrap().remove(0);
        let mut words = shlex::split(&sent.to_command()).unwrap();
        // shlex takes a continued line for an empty word.
        words.retain(|word| !word.is_empty());
        assert_eq!(words[6..], ["http://localhost:3000/a'b;c", "-H", "X-Odd: $(x)'`y`", "--data-raw", &body]);
    });
}

#[test]
fn braces_that_are_no_placeholder_stay_as_they_are() {
    each_seed(2000, |random| {
        let json = value(random, 4).to_string().replace("{{n", "").replace("{{1", "");
        let expanded = Scope::new(1, Value::Null).expand_text(&json);
        assert!(expanded.is_err() || expanded == Ok(json.clone()), "{json}");
    });
}

#[test]
fn a_share_link_opens_whole_or_not_at_all() {
    each_seed(500, |random| {
        let shared = Shared {
            name: "a".into(),
            text: text(random),
            setup: json!({}),
            steps: vec![json!({ "args": value(random, 2) })],
        };
        let fragment = shared.to_fragment().unwrap();
        assert_eq!(Shared::from_fragment(&fragment).as_ref(), Ok(&shared));
        assert!(Shared::from_fragment(&fragment[..random.usize(..fragment.len())]).unwrap_err().contains("cut off"));
        assert!(Shared::from_fragment(&damage(random, &fragment)).map_or(true, |opened| opened == shared));
    });
}

#[test]
fn a_damaged_log_never_panics_and_its_faults_are_on_its_lines() {
    let mut logs: Vec<String> = crate::doctor::captures().into_iter().map(|(_, text, _)| text).collect();
    logs.extend(
        include_str!("../captures/rules.txt")
            .split("\n=== ")
            .map(|log| log.replace("RPC", r#""jsonrpc":"2.0""#).replace("META", r#""a":1"#)),
    );
    each_seed(3000, |random| {
        let original = &logs[random.usize(..logs.len())];
        let log = damage(random, original);
        let faults = Examination::new(log.as_bytes())
            .and_then(Examination::finish)
            .map(|report| report.faults)
            .unwrap_or_default();
        assert!(faults.iter().all(|fault| (1..=log.split(['\n', '\r']).count()).contains(&fault.line)));
    });
}
