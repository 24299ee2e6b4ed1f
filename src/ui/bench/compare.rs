//! Sends the bench's requests to the engine and to the official SDK, and shows both wires.

use leptos::html::Dialog;
use leptos::prelude::*;
use std::cell::RefCell;
use std::rc::Rc;

use super::super::App;
use super::super::dom::{Job, button, escape};
use super::super::wire::diff;
use super::super::wire::html::{BUDGET, Painter};
use super::running::SEED;
use crate::client::Exchange;
use crate::course::{Audience, Role, Runner, Scenario};
use crate::protocol::json::Loosely;

pub fn view(app: App) -> AnyView {
    let (dialog, report, job) = (NodeRef::<Dialog>::new(), RwSignal::new(String::new()), Job::new());
    let open = move || {
        report.set("<p>Loading the official SDK…</p>".into());
        if let Some(dialog) = dialog.get_untracked() {
            dialog.show_modal().ok();
        }
        job.start(async move {
            report.set(compare(app).await.unwrap_or_else(|problem| format!("<p>{}</p>", escape(&problem))))
        });
    };
    let close = move || {
        if let Some(dialog) = dialog.get_untracked() {
            dialog.close();
        }
    };
    view! {
        {button("Compare with the real SDK", "compare", open)}
        <dialog node_ref=dialog aria-label="Compare with the real SDK">
            <header>
                <h2>"Compare with the real SDK"</h2>
                {button("Close", "", close)}
            </header>
            <div class="comparison" tabindex="0" role="group" aria-label="Both wires" inner_html=move || report.get()></div>
        </dialog>
    }
    .into_any()
}

async fn compare(app: App) -> Result<String, String> {
    let bench = app.bench;
    let stage = bench.stage().ok_or("No server is running.")?;
    let generation =
        stage.deployment.mounting.generation.ok_or("This file uses no SDK, so there is nothing to compare it with.")?;
    let (ours, theirs) = (wire(app, false).await?, wire(app, true).await?);
    let (mut html, mut differences) = (String::new(), ours.len().abs_diff(theirs.len()));
    for (ours, theirs) in ours.iter().zip(&theirs) {
        let is_same = ours.status() == theirs.status()
            && ours.received().len() == theirs.received().len()
            && diff::between(&ours.reply(), &theirs.reply()).is_empty();
        differences += usize::from(!is_same);
        let side = |title: &str, one: &Exchange, other: &Exchange| {
            let mut painter = Painter::new(BUDGET);
            painter.response(one, Some(other));
            format!("<div class=\"messages\"><h4>{title}</h4>{}</div>", painter.html)
        };
        let (tone, word) = if is_same { ("success", "✓ the same") } else { ("failure", "✕ different") };
        let sides = side("The workbook's engine", ours, theirs)
            + &side(&format!("The official SDK {}", generation.id()), theirs, ours);
        html += &format!(
            "<h3>{} <span class=\"verdict {tone}\">{word}</span></h3><div class=\"sides\">{sides}</div>",
            escape(&ours.label())
        );
    }
    let summary = format!(
        "Your file ran on both, and each got the same {} messages. Differences: {differences}. The order of keys and signed state are not compared.",
        ours.len()
    );
    bench.notices.announce(summary.clone());
    Ok(format!("<p>{summary}</p>{html}"))
}

async fn wire(app: App, official: bool) -> Result<Vec<Rc<Exchange>>, String> {
    let bench = app.bench;
    let (lesson, sandbox, seen) =
        (bench.lesson.get_untracked(), app.demonstrator.get_value(), Rc::<RefCell<Vec<Rc<Exchange>>>>::default());
    let noted = seen.clone();
    let on_exchange = move |exchange: &Rc<Exchange>| {
        if !noted.borrow().iter().any(|known| Rc::ptr_eq(known, exchange)) {
            noted.borrow_mut().push(exchange.clone());
        }
    };
    let (mut lesson, mut steps) = ((*lesson).clone(), bench.steps_on_wire());
    lesson.files.insert(String::new(), bench.server_source());
    steps.iter_mut().for_each(|step| drop(step.remove("expect")));
    let (role, vary) = bench.workspace.with_untracked(|workspace| (workspace.role, workspace.vary.clone()));
    let scenario = Scenario { server: String::new(), setup: bench.setup.get_untracked(), vary, steps };
    let runner = Runner {
        sandbox: &sandbox,
        lesson: &lesson,
        audience: Audience { on_exchange: Rc::new(on_exchange), ..Audience::default() },
        seed: SEED,
        official,
    };
    let source = bench.source();
    let verdict = runner.run(&scenario, (role != Role::Server).then_some((role, &source))).await;
    verdict.complaint().map_or_else(|| Ok(seen.take()), Err)
}
