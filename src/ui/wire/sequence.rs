//! A sequence diagram, drawn from the traffic.

use leptos::html::Div;
use leptos::prelude::*;

use super::Source;
use crate::client::{Ends, Exchange, Frame};
use crate::host;
use crate::protocol::Kind;
use crate::protocol::json::{Loosely, clip};
use crate::ui::dom;

const MAX_EXCHANGES: usize = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Arrow {
    /// Twice its frame's moment. A response with no body has no moment, and takes the odd rank after its request.
    rank: u64,
    from: String,
    to: String,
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
    let lanes = Memo::new(move |_| lanes_of(&arrows.read()));
    let lane_heads = move || {
        let is_hosts = |number: &u32| wire().row(*number).is_some_and(|row| row.exchange.ends().from == host::NAME);
        let has_model = shown.read().iter().any(is_hosts);
        let title = move |lane: String| match lane.as_str() {
            Ends::CLIENT => if has_model { "Host" } else { "Client" }.into(),
            Ends::SERVER => "Server".into(),
            _ => lane,
        };
        lanes.get().into_iter().map(|lane| view! { <span>{title(lane)}</span> }).collect::<Vec<_>>()
    };
    let line = move |arrow: Arrow| {
        let direction = format!("From the {} to the {}: ", arrow.from, arrow.to);
        let ends = Memo::new(move |_| {
            [&arrow.from, &arrow.to].map(|end| lanes.read().iter().position(|it| it == end).unwrap_or(0))
        });
        let style = move || {
            format!("--left:{};--span:{}", ends.get()[0].min(ends.get()[1]), ends.get()[0].abs_diff(ends.get()[1]))
        };
        view! {
            <li
                class=move || format!("{} {}", if ends.get()[0] > ends.get()[1] { "leftward" } else { "" }, arrow.tone)
                style=style
            >
                <span class="unseen">{direction}</span>
                {arrow.text}
                {arrow.id.map(|id| view! { <small>{format!(" id {id}")}</small> })}
            </li>
        }
    };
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
            <div style=move || format!("--lanes:{}", lanes.read().len())>
                <div class="ends" aria-hidden="true">
                    {lane_heads}
                </div>
                <ol>
                    <For each=move || arrows.get() key=Arrow::clone children=line />
                </ol>
            </div>
        </div>
    }
    .into_any()
}

/// From left to right: the models, the client, the server, and what that calls.
fn lanes_of(arrows: &[Arrow]) -> Vec<String> {
    let mut lanes = vec![Ends::CLIENT.to_owned(), Ends::SERVER.to_owned()];
    for arrow in arrows {
        for (end, other) in [(&arrow.to, &arrow.from), (&arrow.from, &arrow.to)] {
            if !lanes.contains(end) {
                lanes.insert(if other == Ends::CLIENT { 0 } else { lanes.len() }, end.clone());
            }
        }
    }
    lanes
}

fn arrows_of(exchange: &Exchange) -> Vec<Arrow> {
    let Ends { from, to } = exchange.ends();
    // The client is a part of the host, so the two share a lane.
    let from = if from == host::NAME { Ends::CLIENT.into() } else { from };
    let kind_of = |frame: &Frame| frame.kind().filter(|_| exchange.is_mcp());
    let arrow = |frame: &Frame, tone, text: &str| {
        let id = kind_of(frame).and(frame.json.get("id")).map(|id| clip(&id.to_string(), 20));
        Arrow { rank: 2 * frame.moment, from: to.clone(), to: from.clone(), tone, text: clip(text, 60), id }
    };
    let (tone, summary) = exchange.summary();
    let frames = exchange.received();
    let mut arrows = vec![];
    if let Some(sent) = &exchange.sent {
        arrows.push(Arrow { from: from.clone(), to: to.clone(), ..arrow(&sent.body, "", &exchange.label()) });
        if frames.is_empty() && exchange.status().is_some() {
            arrows.push(Arrow { rank: 2 * sent.body.moment + 1, id: None, ..arrow(&sent.body, "aside", &summary) });
        }
    }
    // The reply is last.
    arrows.extend(frames[frames.len().saturating_sub(MAX_EXCHANGES)..].iter().map(|frame| match kind_of(frame) {
        Some(Kind::Request | Kind::Notification) => arrow(frame, "aside", &frame.json["method"].plain()),
        _ => arrow(frame, tone.id(), &format!("{} {summary}", tone.mark())),
    }));
    arrows
}
