//! Examines a live server. It visits once in each era, and the doctor's rules judge the transcript.

mod discovery_chain;
mod probes;
mod visit;

use serde_json::Value;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Destination, Dispatcher, Relay};
use crate::doctor::{Examination, Fault, Findings, Report, Requirement, Verdict, catalogue};
use crate::protocol::Era;
use crate::target::outside::OutsideTarget;
use crate::transport::transcript::{Entry, Line};
use visit::{Visit, Visitor};

/// For a server that was silent in the first era, which gives no measure of its start.
const SECOND_CHANCE_MS: u32 = 2000;
const PATIENCE_BEYOND_START_MS: u32 = 700;

/// A tool that the user has named, and its arguments.
pub type Call = (String, Value);

pub struct Checkup {
    pub report: Report,
    /// The report's line numbers refer to it.
    pub transcript: String,
}

/// What only the sender of a request can know, such as that it named no real method.
enum Remark {
    Fault(&'static Requirement, String),
    Note(String),
}

/// An error means that a call could not be made, or that a sign-in has failed.
pub async fn examine(relay: &Rc<Relay>, mut calls: Vec<Call>) -> Result<Checkup, String> {
    relay.sign_in_ahead().await?;
    let (connection, transcript) = Dispatcher::connect(relay);
    let target = OutsideTarget { connection, era: None, is_recorded: true };
    let wait_ms = relay.start_patience.as_millis() as u32;
    // Every server says something to `initialize`, so that goes first, and shows how long the start takes.
    let legacy = Visitor::new(relay, &target, &transcript, Era::Legacy).visit(wait_ms, wait_ms, &mut calls).await?;
    let mut visits = vec![legacy];
    if visits[0].has_started {
        let patience_ms = visits[0].answered_after_ms.map_or(SECOND_CHANCE_MS, |ms| ms + PATIENCE_BEYOND_START_MS);
        visits.push(
            Visitor::new(relay, &target, &transcript, Era::Modern).visit(patience_ms, wait_ms, &mut calls).await?,
        );
    }
    let mut on_sign_in = vec![];
    if let (Destination::Url(address), None) = (&relay.destination, &relay.sign_in)
        && let Some(challenge) = visits.iter().find_map(|visit| visit.challenge.as_ref())
    {
        on_sign_in = discovery_chain::check(&address.url, challenge.header.as_deref()).await;
    }
    let transcript = text_of(&visits, |_, _| true);
    Ok(Checkup { report: judge(&visits, &on_sign_in)?, transcript })
}

/// A line that is left out stays as an empty one, so that the numbers hold.
fn text_of(visits: &[Visit], is_wanted: impl Fn(&Visit, bool) -> bool) -> String {
    let lines = visits.iter().flat_map(|visit| visit.lines.iter().map(move |line| (visit, line)));
    lines.flat_map(|(visit, line)| [if is_wanted(visit, line.is_provoked) { &line.text } else { "" }, "\n"]).collect()
}

fn judge(visits: &[Visit], on_sign_in: &[Remark]) -> Result<Report, String> {
    let works = visits.iter().any(|visit| visit.is_served);
    // A server need speak only one era. If it speaks none, the first refusal says why.
    let counts = |visit: &Visit| if works { visit.is_served } else { visit.era == Era::Legacy };
    let examine = |text: String| Examination::new(text.as_bytes())?.while_live().finish();
    let mut report = examine(text_of(visits, |visit, is_provoked| counts(visit) && !is_provoked))?;

    let lines: Vec<_> = visits.iter().flat_map(|visit| &visit.lines).collect();
    // The malformed requests are faults too, and they make the server log errors. Only its replies are judged.
    let is_of_provoked_reply = |fault: &Fault| {
        let line = lines.get(fault.line - 1).filter(|line| line.is_provoked && !fault.known);
        let entry = line.and_then(|line| Line::read(&line.text)).map(|line| line.entry);
        matches!(entry, Some(Entry::Stdout(_) | Entry::Response(..) | Entry::Body(..)))
    };
    let mut faults = examine(text_of(visits, |visit, _| counts(visit)))?.faults;
    faults.retain(is_of_provoked_reply);

    let mut remarks = Findings::default();
    let mut lines_before = 0;
    for visit in visits {
        for (line, remark) in visit.remarks.iter().filter(|_| counts(visit)) {
            match remark {
                // A known cause explains why nothing answered.
                Remark::Fault(requirement, _)
                    if !report.faults.is_empty() && requirement.statement == catalogue::ANSWER.statement => {}
                Remark::Fault(requirement, cause) => remarks.fault(lines_before + line, requirement, cause),
                Remark::Note(note) => remarks.note(note),
            }
        }
        lines_before += visit.lines.len();
    }
    let line_of_challenge = lines.iter().position(|line| Line::is_unauthorized(&line.text)).unwrap_or(0) + 1;
    for remark in on_sign_in {
        match remark {
            Remark::Fault(requirement, cause) => remarks.fault(line_of_challenge, requirement, cause),
            Remark::Note(note) => remarks.note(note),
        }
    }
    report.faults.extend(faults);
    report.include(remarks);
    // Both visits may meet the same fault.
    let mut causes = BTreeSet::new();
    report.faults.retain(|fault| causes.insert(fault.cause.clone()));
    report.notes.extend(note_on_eras(visits));
    report.verdict = match (report.faults.is_empty(), works && !visits.iter().any(|visit| visit.challenge.is_some())) {
        (false, _) => Verdict::Faults,
        (true, true) => Verdict::Healthy,
        (true, false) => Verdict::CannotTell,
    };
    Ok(report)
}

fn note_on_eras(visits: &[Visit]) -> Option<String> {
    let [legacy, modern] = visits else { return None };
    let only = match (legacy.is_served, modern.is_served) {
        (true, false) => "the legacy era, so a client of 2026-07-28 has to fall back to `initialize`",
        (false, true) => "the modern era, so a host that opens with `initialize` cannot use it",
        _ => return None,
    };
    Some(format!("The server speaks only {only}."))
}
