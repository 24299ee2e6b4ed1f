//! A slip in a lesson is a problem with its file and line, and never a check that always passes.

use mcp_workbook::protocol::json::{self, Loosely};
use std::process::Command;

use crate::support::GREETER;

/// A sound lesson. Its button's steps go on where `STEPS` stands.
const MANIFEST: &str = r#"title = "Sample"
part = "Samples"
minutes = 1
summary = "A sample."
aims = ["Greet"]
spec = []
bench = ["server.ts"]
opening = [{ method = "tools/list" }]

[[try]]
id = "greet"
label = "Greet"
steps = [
  { call = "greet", args = { name = "Ada" }, expect = { NOT = { isError = true } } },
STEPS
]
"#;
/// The line of `STEPS`.
const FIRST_LINE: usize = 15;

fn with_steps(steps: &[&str]) -> String {
    let lines: Vec<String> = steps.iter().map(|step| format!("  {step},")).collect();
    MANIFEST.replace("STEPS", &lines.join("\n"))
}

/// The line and message of each problem that `check` reports.
fn problems_in(manifest: &str) -> Vec<(usize, String)> {
    let course = tempfile::tempdir().unwrap();
    let folder = course.path().join("01-sample");
    std::fs::create_dir(&folder).unwrap();
    for (name, text) in [("lesson.toml", manifest), ("lesson.md", "{{try greet}}\n"), ("server.ts", GREETER)] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let mut check = Command::new(env!("CARGO_BIN_EXE_mcp-workbook"));
    let output = check.args(["check", "--json"]).arg(course.path()).output().unwrap();
    let report = json::parse(&String::from_utf8(output.stdout).unwrap()).unwrap();
    let problems = report["problems"].items();
    assert_eq!(output.status.success(), problems.is_empty());
    for problem in problems {
        assert_eq!(problem["file"].text(), folder.join("lesson.toml").to_str().unwrap(), "{problem}");
    }
    problems.iter().map(|problem| (problem["line"].as_u64().unwrap() as usize, problem["message"].plain())).collect()
}

/// There must be just these problems: each on its line, with these words in its message.
#[track_caller]
fn assert_problems(manifest: &str, wanted: &[(usize, &str)]) {
    let found = problems_in(manifest);
    let is_same = |((line, message), (wanted_line, words)): (&(usize, String), &(usize, &str))| {
        line == wanted_line && message.contains(words)
    };
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(is_same),
        "wanted {wanted:?}, found {found:#?}"
    );
}

/// A step with one slip, and words that its problem must hold.
const SLIPS: [(&str, &str); 18] = [
    // A key.
    (r#"{ method = "ping", timout = 5 }"#, "`timout`"),
    (r#"{ metod = "ping" }"#, "`metod`"),
    (r#"{ method = "ping", setup = { transprot = "stdio" } }"#, "`transprot`"),
    (r#"{ method = "ping", token = { scoep = "read" } }"#, "`scoep`"),
    // A value.
    (r#"{ method = "ping", era = "legasy" }"#, "`legasy`"),
    (r#"{ method = "ping", timeout = "5" }"#, r#""5""#),
    (r#"{ method = "ping", progress = "yes" }"#, r#""yes""#),
    (r#"{ method = "ping", token = "expird" }"#, "`expird`"),
    (r#"{ method = "ping", expect = { NOT = { isError = "true" } } }"#, "true or false"),
    // Something that a step shows.
    (r#"{ method = "ping", expect = { NOT = { isEror = true } } }"#, "`isEror`. Did you mean `isError`?"),
    (r#"{ method = "ping", expect = { ANY = [{ statsu.EXISTS = false }] } }"#, "Did you mean `status`?"),
    (r#"{ method = "ping", expect = { result.isEror.EXISTS = false } }"#, "Did you mean `isError`?"),
    // An operator.
    (r#"{ method = "ping", expect = { NOT = { text.HSA = "a" } } }"#, "`HSA`. Did you mean `HAS`?"),
    (r#"{ method = "ping", expect = { NOT = { text.has = "a" } } }"#, "Did you mean `HAS`?"),
    (r#"{ method = "ping", expect = { status.LACKS = 4 } }"#, "LACKS does not apply to `status`"),
    // A rule or a layer.
    (r#"{ method = "ping", expect = { refusedBy.NOT = "no-such-rule" } }"#, "no-such-rule"),
    (r#"{ method = "ping", expect = { checks.argumnets.EXISTS = false } }"#, "Did you mean `arguments`?"),
    (r#"{ method = "ping", expect = { stoppedAt.NOT = "handlr" } }"#, "Did you mean `handler`?"),
];

#[test]
fn a_sound_lesson_has_no_problem() {
    assert_problems(&with_steps(&[]), &[]);
}

#[test]
fn each_slip_is_one_problem_on_its_line() {
    for (step, words) in SLIPS {
        assert_problems(&with_steps(&[step]), &[(FIRST_LINE, words)]);
    }
}

#[test]
fn one_run_reports_every_slip_in_a_file() {
    let wanted: Vec<_> = (FIRST_LINE..).zip(SLIPS.map(|(_, words)| words)).collect();
    assert_problems(&with_steps(&SLIPS.map(|(step, _)| step)), &wanted);
}

#[test]
fn one_run_reports_every_slip_in_a_step() {
    let step = r#"{ method = "ping", era = "legasy", replica = "2", expect = { NOT = { isEror = true }, refusedBy.NOT = "hots" } }"#;
    let wanted = ["legasy", r#""2""#, "isEror", "hots"].map(|words| (FIRST_LINE, words));
    assert_problems(&with_steps(&[step]), &wanted);
}

#[test]
fn a_slip_in_a_required_key_hides_no_other() {
    let steps = with_steps(&[r#"{ method = "ping", expect = { NOT = { isEror = true } } }"#]);
    assert_problems(&steps.replace("minutes", "minuts"), &[(3, "`minuts`"), (FIRST_LINE, "isEror")]);
    assert_problems(&steps.replace("minutes = 1", "minutes = 'one'"), &[(3, "one"), (FIRST_LINE, "isEror")]);
    assert_problems(&steps.replace("label", "lable"), &[(12, "`lable`"), (FIRST_LINE, "isEror")]);
}

#[test]
fn a_missing_key_is_reported_at_its_table() {
    assert_problems(&with_steps(&[]).replace("label = \"Greet\"", ""), &[(10, "`label`")]);
}

#[test]
fn a_questions_rule_must_be_in_the_table() {
    let question = r#"[[question]]
id = "who"
kind = "who"
prompt = "Who checks the arguments?"
rule = "argumnets"
steps = [{ method = "ping" }]
"#;
    assert_problems(&(with_steps(&[]) + question), &[(FIRST_LINE + 6, "`argumnets`")]);
}

#[test]
fn a_slip_in_an_option_is_found_and_an_argument_is_no_pattern() {
    let question = r#"[[question]]
id = "guess"
kind = "predcit"
prompt = "What comes back?"
answer = { text = "A result", why = "It works.", holds = { NOT = { isEror = true } } }
wrong = [{ text = "Nothing", why = "It answers.", holds.silnet = true }]
steps = [{ call = "greet", args = { expect = { anything = 1 } } }]
"#;
    let wanted = [(FIRST_LINE + 4, "`predcit`"), (FIRST_LINE + 6, "`isEror`"), (FIRST_LINE + 7, "`silnet`")];
    assert_problems(&(with_steps(&[]) + question), &wanted);
}

#[test]
fn broken_syntax_is_reported_on_its_line() {
    assert_problems(&with_steps(&[]).replace("minutes = 1", "minutes 1"), &[(3, "=")]);
}
