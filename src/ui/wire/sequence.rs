//! A sequence diagram, drawn from the traffic.

use leptos::html::Div;
use leptos::prelude::*;

use super::Source;
use crate::client::{Exchange, Frame};
use crate::protocol::Kind;
use crate::protocol::json::{Loosely, clip};
use crate::ui::dom;

const MAX_EXCHANGES: usize = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Arrow {
    /// Twice its frame's moment. A response with no body has no moment, and takes the odd rank after its request.
    rank: u64,
    from: &'static str,
    tone: &'static str,
    text: String,
    id: Option<String>,
}

/// The rows that lead up to the selected one, and those after it that fit.
#[component]
pub fn Sequence(source: Source, shown: Memo<Vec<u32>>) -> AnyView {
    let wire = source.wire;
    let arrows = Memo::new(move |_| {
        let numbers = shown.read();
        let at = numbers.iter().position(|number| Some(*number) == wire().selected.get()).unwrap_or(numbers.len());
        let near = numbers.iter().skip(at.saturating_sub(MAX_EXCHANGES / 2)).take(MAX_EXCHANGES);
        let mut arrows: Vec<_> =
            near.filter_map(|it| wire().row(*it)).flat_map(|row| arrows_of(&row.exchange)).collect();
        arrows.sort_by_key(|arrow| arrow.rank);
        arrows
    });
    let scroller = NodeRef::<Div>::new();
    let newest = Memo::new(move |_| arrows.read().last().map(|arrow| arrow.rank));
    dom::watch(move || {
        newest.track();
        request_animation_frame(move || {
            if let Some(Some(scroller)) = scroller.try_get_untracked() {
                scroller.set_scroll_top(scroller.scroll_height());
            }
        });
    });
    view! {
        <div class="sequence" node_ref=scroller tabindex="0" role="group" aria-label="Sequence diagram">
            <div class="ends" aria-hidden="true">
                <span>"Client"</span>
                <span>"Server"</span>
            </div>
            <ol>
                <For each=move || arrows.get() key=Arrow::clone let:arrow>
                    <li class=format!("{} {}", arrow.from, arrow.tone)>
                        <span class="unseen">{format!("From the {}: ", arrow.from)}</span>
                        {arrow.text}
                        {arrow.id.map(|id| view! { <small>{format!(" id {id}")}</small> })}
                    </li>
                </For>
            </ol>
        </div>
    }
    .into_any()
}

fn arrows_of(exchange: &Exchange) -> Vec<Arrow> {
    let arrow = |frame: &Frame, from, tone, text: &str| {
        let id = frame.kind().and(frame.json.get("id")).map(|id| clip(&id.to_string(), 20));
        Arrow { rank: 2 * frame.moment, from, tone, text: clip(text, 60), id }
    };
    let (tone, summary) = exchange.summary();
    let frames = exchange.received();
    let mut arrows = vec![];
    if let Some(sent) = &exchange.sent {
        arrows.push(arrow(&sent.body, "client", "", &exchange.label()));
        if frames.is_empty() && exchange.status().is_some() {
            arrows.push(Arrow {
                rank: 2 * sent.body.moment + 1,
                id: None,
                ..arrow(&sent.body, "server", "aside", &summary)
            });
        }
    }
    // The reply is last.
    arrows.extend(frames[frames.len().saturating_sub(MAX_EXCHANGES)..].iter().map(|frame| match frame.kind() {
        Some(Kind::Request | Kind::Notification) => arrow(frame, "server", "aside", &frame.json["method"].plain()),
        _ => arrow(frame, "server", tone.id(), &format!("{} {summary}", tone.mark())),
    }));
    arrows
}
