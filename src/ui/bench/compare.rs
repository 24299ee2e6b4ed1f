//! Sends the bench's requests to the engine and to the official SDK, and shows both wires.

use leptos::html::Dialog;
use leptos::prelude::*;
use std::cell::RefCell;
use std::rc::Rc;

use super::running::SEED;
use super::{Bench, Workspace};
use crate::client::Exchange;
use crate::course::{Attempt, Grader, Observer, Role, Scenario, Step};
use crate::target::{SandboxTarget, ServedBy};
use crate::ui::App;
use crate::ui::dom::{Job, button, escape};
use crate::ui::wire::diff;
use crate::ui::wire::html::{BUDGET, Painter};

pub fn view(app: App) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let report = RwSignal::new(String::new());
    let job = Job::new();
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
    let html = move || report.get();
    view! {
        {button("Compare with the real SDK", "compare", open)}
        <dialog node_ref=dialog aria-label="Compare with the real SDK">
            <header>
                <h2>"Compare with the real SDK"</h2>
                {button("Close", "", close)}
            </header>
            <div class="comparison" tabindex="0" role="group" aria-label="Both wires" inner_html=html></div>
        </dialog>
    }
    .into_any()
}

async fn compare(app: App) -> Result<String, String> {
    let bench = app.bench;
    let generation = match bench.pair().ok_or("No server is running.")?.server.info().served_by {
        ServedBy::Engine(generation) => generation,
        ServedBy::OfficialSdk { .. } => return Err("This file runs on the official SDK already.".into()),
        ServedBy::OwnCode => return Err("This file uses no SDK, so there is nothing to compare it with.".into()),
    };
    let sandbox = app.demonstrator.get_value();
    let ours = traffic_on(bench, &SandboxTarget::engine(&sandbox)).await?;
    let theirs = traffic_on(bench, &SandboxTarget::official_sdk(&sandbox)).await?;
    let mut html = String::new();
    let mut differences = ours.len().abs_diff(theirs.len());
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
        "Your file ran on both, and each got the same {} messages. Differences: {differences}. \
         The order of keys and signed state are not compared.",
        ours.len()
    );
    bench.notices.announce(summary.clone());
    Ok(format!("<p>{summary}</p>{html}"))
}

/// Sends the steps that are on the wire to a new server.
async fn traffic_on(bench: Bench, target: &SandboxTarget) -> Result<Vec<Rc<Exchange>>, String> {
    let seen = Rc::<RefCell<Vec<Rc<Exchange>>>>::default();
    let noted = seen.clone();
    let on_exchange = move |exchange: &Rc<Exchange>| {
        if !noted.borrow().iter().any(|known| Rc::ptr_eq(known, exchange)) {
            noted.borrow_mut().push(exchange.clone());
        }
    };
    let Workspace { role, vary, server_name, .. } = bench.workspace.get_untracked();
    let mut lesson = (*bench.lesson.get_untracked()).clone();
    lesson.files.insert(server_name.clone(), bench.server_source());
    let steps = bench.steps_on_wire().into_iter().map(|step| Step { expect: None, ..step }).collect();
    let scenario = Scenario { server: server_name, setup: bench.setup.get_untracked(), vary, steps };
    let observer = Observer { on_exchange: Rc::new(on_exchange), ..Observer::default() };
    let grader = Grader { target, sandbox: &target.sandbox, lesson: &lesson, observer, seed: SEED };
    let source = bench.source();
    let verdict = grader.run(&scenario, (role != Role::Server).then_some(Attempt { role, source: &source })).await;
    match verdict.obstacle() {
        Some(problem) => Err(problem),
        None => Ok(seen.take()),
    }
}
