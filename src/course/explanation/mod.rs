//! Tells a learner why a check failed, in words that need no knowledge of the lesson format.

mod difference;
mod outcome;
mod request;
mod subject;

use super::{Role, Task, Verdict};
use crate::protocol::json::clip;
use crate::sandbox::Language;

const WAY_TO_LOG: &str = "Log with `console.error`";
const MAX_CODE_CHARACTERS: usize = 110;

/// Code stands between backticks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    /// What was sent, what happened, and the likely cause.
    pub story: String,
    /// The part that is not as it should be.
    pub difference: Option<String>,
    /// The line of the learner's file that the story is about.
    pub line: Option<u32>,
}

/// `text` is the answer that was graded. It is empty for a server outside, which may be in any language.
pub fn of(task: &Task, check: usize, verdict: &Verdict, text: &str) -> Explanation {
    let is_outside = text.is_empty();
    if let Some(reason) = verdict.why_not_judged() {
        return Explanation { story: format!("This check cannot be judged. {reason}"), ..Explanation::default() };
    }
    let index = verdict.miss.as_ref().map_or(verdict.results.len(), |(index, _)| *index);
    let (Some(result), Some(difference)) = (verdict.results.get(index), difference_in(verdict)) else {
        let failure = verdict.failure.clone().unwrap_or_else(|| String::new().into());
        let what = match task.role {
            _ if !verdict.results.is_empty() => "The check could not go on",
            Role::Request => "Your request could not be sent",
            Role::Config => "The pretend host could not connect",
            _ => "Your file did not run",
        };
        let story = sentence(&format!("{what}{}: {}", outcome::at_line(failure.line), clip(&failure.message, 400)));
        return Explanation { story, difference: None, line: failure.line };
    };
    let steps = &task.checks[check].scenario.steps;
    let sent = request::in_words(task.role, &steps[..=index], verdict);
    let outcome = outcome::of(task.role, result, &verdict.results[index + 1..], text);
    let is_about_stray = task.role == Role::Server && difference.starts_with("Standard output");
    let difference = if is_about_stray { format!("{difference} {WAY_TO_LOG}.") } else { difference };
    let difference = if is_outside || Language::of(text) == Language::Python {
        difference.replace(WAY_TO_LOG, "Log to standard error")
    } else {
        difference
    };
    Explanation {
        story: sentence(&format!("{sent}, and {}", outcome.words)),
        difference: (!outcome.says_it_all).then_some(difference),
        line: outcome.line,
    }
}

/// The part of a step's outcome that is not as it should be.
pub fn difference_in(verdict: &Verdict) -> Option<String> {
    verdict.unmet.as_ref().map(|unmet| sentence(&difference::in_words(&unmet.expected, &unmet.seen)))
}

/// With a capital and a full stop.
fn sentence(words: &str) -> String {
    let words = words.trim();
    let mut letters = words.chars();
    let stop = if words.trim_end_matches('`').ends_with(['.', '?', '!']) { "" } else { "." };
    format!("{}{}{stop}", letters.next().unwrap_or_default().to_ascii_uppercase(), letters.as_str())
}

/// A backtick in the text would end the code early, so a letter that looks like one stands in.
fn code(text: &str) -> String {
    format!("`{}`", clip(text.trim_end(), MAX_CODE_CHARACTERS).replace('`', "ˋ").replace('\n', "⏎"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
