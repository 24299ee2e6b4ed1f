//! Shows the engine's wire beside the official SDK's.

use leptos::html::Dialog;
use leptos::prelude::*;

use crate::client::Exchange;
use crate::model::comparison::{Compared, Comparison, Finding};
use crate::ui::dom::Job;
use crate::ui::widgets::{Button, live};
use crate::ui::wire::painter::{BUDGET, Painter};
use crate::ui::{app, bench, notices};

const TITLE: &str = "Compare with the real SDK";
const MAX_NAMED_PARTS: usize = 4;

#[component]
pub fn Compare() -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let outcome = RwSignal::new_local(None::<Result<Comparison, String>>);
    let job = Job::new();
    let open = move || {
        outcome.set(None);
        dialog.get_untracked().map(|dialog| dialog.show_modal());
        job.start(async move {
            let comparison = Comparison::run(bench(), &app().demonstrator).await;
            notices().announce(comparison.as_ref().map_or_else(String::clone, Comparison::summary));
            outcome.set(Some(comparison));
        });
    };
    let report = live(move || {
        Some(match &*outcome.read() {
            None => view! { <p>"Loading the official SDK…"</p> }.into_any(),
            Some(Err(problem)) => view! { <p>{problem.clone()}</p> }.into_any(),
            Some(Ok(comparison)) => {
                let official = format!("The official SDK {}", comparison.generation.id());
                let requests: Vec<_> = comparison.requests.iter().map(|it| both_sides(it, &official)).collect();
                view! {
                    <p>{comparison.summary()}</p>
                    {requests}
                }
                .into_any()
            }
        })
    });
    let explains = "Runs your file on the official SDK too, and sends both the requests that are on the wire";
    view! {
        <Button label=TITLE class="compare" explains on_press=open />
        <dialog node_ref=dialog aria-label=TITLE>
            <header>
                <h2>{TITLE}</h2>
                <Button
                    label="Close"
                    on_press=move || dialog.get_untracked().iter().for_each(|dialog| dialog.close())
                />
            </header>
            <div class="comparison" tabindex="0" role="group" aria-label="Both wires">
                {report}
            </div>
        </dialog>
    }
    .into_any()
}

fn both_sides(Compared { engine, official, finding }: &Compared, official_title: &str) -> AnyView {
    let named = |parts: &[String]| parts[..parts.len().min(MAX_NAMED_PARTS)].join(", ");
    let (tone, words) = match finding {
        Finding::Same => ("success", "✓ the same".into()),
        Finding::Varies(parts) => {
            ("success", format!("✓ the same, but for {}, which changes from run to run", named(parts)))
        }
        Finding::Different(parts) => ("failure", format!("✕ different in {}", named(parts))),
        Finding::NotCompared(reason) => ("quiet", format!("? not compared: {reason}")),
    };
    let side = |title: &str, one: &Exchange, other: &Exchange| {
        let mut painter = Painter::new(BUDGET);
        painter.response(one, Some(other));
        view! {
            <div class="messages">
                <h4>{title.to_owned()}</h4>
                <div inner_html=painter.html></div>
            </div>
        }
    };
    view! {
        <h3>{engine.label()}" "<span class=format!("verdict {tone}")>{words}</span></h3>
        <div class="sides">
            {side("The workbook's engine", engine, official)}{side(official_title, official, engine)}
        </div>
    }
    .into_any()
}
