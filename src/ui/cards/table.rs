//! A table that is filled in by running each row against each column.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use super::super::App;
use super::super::dom::{self, Job, escape};
use super::super::wire::html::{BUDGET, Painter};
use crate::client::Tone;
use crate::course::{Lesson, Verdict, progress};
use crate::protocol::json::clip;
use crate::sandbox::Source;

pub fn attach(app: App, lesson: Rc<Lesson>, index: usize, card: Element) {
    let (job, table) = (Job::new(), card.clone());
    let run = Rc::new(move |only: Option<usize>| job.start(fill(app, lesson.clone(), index, table.clone(), only)));
    let run_all = run.clone();
    dom::on_click(&card, "[data-action=run]", move |_| run_all(None));
    let table = card.clone();
    dom::on_click(&card, "[data-row]", move |button| {
        let (row, is_opening) = (
            dom::data(button, "row"),
            button.get_attribute("aria-expanded").is_some_and(|expanded| expanded == "false"),
        );
        dom::set(button, "aria-expanded", &is_opening.to_string());
        if let Some(replies) = dom::find(&table, &format!("[data-replies=\"{row}\"]")) {
            dom::set_hidden(&replies, !is_opening);
        }
        if is_opening && dom::find(&table, &format!("[data-replies=\"{row}\"] .messages")).is_none() {
            run(row.parse().ok());
        }
    });
}

async fn fill(app: App, lesson: Rc<Lesson>, index: usize, card: Element, only: Option<usize>) {
    let (table, sandbox) = (&lesson.tables[index], app.demonstrator.get_value());
    let runner = super::runner(&sandbox, &lesson);
    for (number, row) in table.rows.iter().enumerate().filter(|(number, _)| only.is_none_or(|only| only == *number)) {
        let mut sides = String::new();
        for (column, cell) in table.columns.iter().zip(dom::find_all(&card, &format!("[data-cell=\"{number}\"]"))) {
            cell.set_inner_html("…");
            let draft =
                app.store.peek(&progress::draft_key(&lesson.slug, &column.server))["text"].as_str().map(Source::new);
            let verdict = runner.fill(row, column, draft.as_ref()).await;
            let (tone, word) = if verdict.holds() { ("success", "✓ Yes") } else { ("failure", "✕ No") };

            cell.set_inner_html(&format!(
                "<b class=\"verdict {tone}\">{word}</b><small>{}</small>",
                escape(&clip(&in_brief(&verdict), 48))
            ));
            sides += &format!(
                "<div class=\"messages\"><p class=\"kicker\">{}</p>{}</div>",
                escape(&column.title),
                replies(&verdict)
            );
        }
        if let Some(slot) = dom::find(&card, &format!("[data-replies=\"{number}\"] .sides")) {
            slot.set_inner_html(&sides);
        }
    }
    app.notices.announce("The table is filled in.".into());
}

fn replies(verdict: &Verdict) -> String {
    let mut painter = Painter::new(BUDGET);
    for exchange in verdict.traffic() {
        if exchange.sent.is_some() {
            painter.html += &format!("<div><b>→ {}</b></div>", escape(&exchange.label()));
        }
        painter.response(&exchange, None);
    }
    painter.html
}

/// What came back or, where that looks like a success, what is wrong with it.
fn in_brief(verdict: &Verdict) -> String {
    let (tone, text) = verdict.exhibit().map_or((Tone::Success, String::new()), |exchange| exchange.verdict());
    match (&verdict.failure, &verdict.miss) {
        (Some(failure), _) => failure.to_string(),
        (_, Some((_, miss))) if tone == Tone::Success && !["isError", "error.code"].contains(&miss.path.as_str()) => {
            format!("{} is {}", miss.path, miss.actual)
        }
        _ => text,
    }
}
