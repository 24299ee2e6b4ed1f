//! A table that is filled in by running each row against each column.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use crate::client::Tone;
use crate::course::{Lesson, Verdict, progress};
use crate::protocol::json::clip;
use crate::sandbox::Source;
use crate::target::SandboxTarget;
use crate::ui::App;
use crate::ui::dom::{self, Job, escape};
use crate::ui::wire::html::{BUDGET, Painter};

pub fn attach(app: App, lesson: Rc<Lesson>, index: usize, card: Element) {
    let job = Job::new();
    let table = card.clone();
    let run = Rc::new(move |only: Option<usize>| job.start(fill(app, lesson.clone(), index, table.clone(), only)));
    let run_all = run.clone();
    dom::on_click(&card, "[data-action=run]", move |_| run_all(None));
    let table = card.clone();
    dom::on_click(&card, "[data-row]", move |button| {
        let row = dom::data(button, "row");
        let is_opening = button.get_attribute("aria-expanded").is_some_and(|expanded| expanded == "false");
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
    let table = &lesson.tables[index];
    let target = SandboxTarget::engine(&app.demonstrator.get_value());
    let grader = super::grader(&target, &lesson);
    for (number, row) in table.rows.iter().enumerate().filter(|(number, _)| only.is_none_or(|only| only == *number)) {
        let mut sides = String::new();
        for (column, cell) in table.columns.iter().zip(dom::find_all(&card, &format!("[data-cell=\"{number}\"]"))) {
            cell.set_inner_html("…");
            let draft = app.store.draft(&progress::draft_key(&lesson.slug, &column.server));
            let verdict = grader.fill_cell(row, column, draft.map(|draft| Source::new(draft.text)).as_ref()).await;
            let (tone, word) = if verdict.holds() {
                ("success", "✓ Yes")
            } else if verdict.has_failed() {
                ("failure", "✕ No")
            } else {
                ("quiet", "? Not judged")
            };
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
    let (tone, text) = verdict.evidence().map_or((Tone::Success, String::new()), |exchange| exchange.summary());
    match (&verdict.failure, &verdict.miss) {
        (Some(failure), _) => failure.to_string(),
        (_, Some((_, miss))) if tone == Tone::Success && !["isError", "error.code"].contains(&miss.path.as_str()) => {
            format!("{} is {}", miss.path, miss.actual)
        }
        _ => text,
    }
}
