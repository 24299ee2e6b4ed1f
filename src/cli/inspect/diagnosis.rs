//! Has the doctor examine a transcript whenever it grows. That happens here, so the page needs no doctor of its own.

use futures::Stream;
use std::rc::Rc;

use crate::doctor::{Examination, Fault};
use crate::platform;
use crate::relay::{TOKEN_OF_SIGN_IN, Transcript};
use crate::target::outside::protocol::{Diagnosis, Finding, Report};
use crate::transport::transcript::Line;

/// A reply usually comes within this, and is then examined with its request.
const PAUSE_MS: u32 = 150;
const MAX_FINDINGS: usize = 30;

pub fn follow(transcript: Rc<Transcript>) -> impl Stream<Item = Report> {
    futures::stream::unfold(transcript, async |transcript| {
        transcript.changed().await;
        platform::sleep(PAUSE_MS).await;
        let text = transcript.text();
        let diagnosis = tokio::task::spawn_blocking(move || examine(&text)).await.ok().flatten();
        Some((Report::Diagnosis(diagnosis.unwrap_or_default()), transcript))
    })
}

/// The latest fault comes first, and one that recurs is named once.
fn examine(text: &str) -> Option<Diagnosis> {
    let report = Examination::new(text.as_bytes()).ok()?.while_live().finish().ok()?;
    let mut faults = vec![];
    for Fault { layer, cause, fix, spec, lesson, guess, .. } in report.faults.into_iter().rev() {
        let finding = Finding { layer, cause, fix: fix.into(), source: spec, lesson: lesson.into(), is_guess: guess };
        if faults.len() < MAX_FINDINGS && !faults.contains(&finding) {
            faults.push(finding);
        }
    }
    // The page shows rows, and no lines.
    let without_line = |note: &String| match note.strip_prefix("Line ").and_then(|rest| rest.split_once(": ")) {
        Some((_, rest)) => rest.chars().take(1).flat_map(char::to_uppercase).chain(rest.chars().skip(1)).collect(),
        None => note.clone(),
    };
    let mut notes: Vec<String> = report.notes.iter().map(without_line).collect();
    notes.dedup();
    if text.lines().any(Line::is_unauthorized) && !text.contains(TOKEN_OF_SIGN_IN) {
        notes.push(
            "The server asks for a token. `inspect` can get one with --sign-in, or send yours with --header.".into(),
        );
    }
    Some(Diagnosis { messages: report.messages, faults, notes })
}
