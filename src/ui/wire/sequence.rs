//! A sequence diagram, drawn from the traffic.

use super::Log;
use crate::client::{Exchange, Frame};
use crate::protocol::Kind;
use crate::protocol::json::{Loosely, clip};
use crate::ui::dom::escape;

const MAX_EXCHANGES: usize = 40;

/// The rows that lead up to the selected one, and those after it that fit.
pub fn of(log: Log, numbers: &[u32]) -> String {
    let selected = leptos::prelude::Get::get(&log.selected);
    let at = numbers.iter().position(|number| Some(*number) == selected).unwrap_or(numbers.len());
    let rows = numbers
        .iter()
        .skip(at.saturating_sub(MAX_EXCHANGES / 2))
        .take(MAX_EXCHANGES)
        .filter_map(|number| log.row(*number));
    let mut ranked: Vec<_> = rows.flat_map(|row| arrows_of(&row.exchange)).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let arrows: String = ranked.into_iter().map(|(_, html)| html).collect();
    format!("<div class=\"ends\" aria-hidden=\"true\"><span>Client</span><span>Server</span></div><ol>{arrows}</ol>")
}

/// Each with its rank. A response with no body has no moment of its own, and takes the odd one after its request.
fn arrows_of(exchange: &Exchange) -> Vec<(u64, String)> {
    let arrow = |frame: &Frame, from: &str, tone: &str, text: String| {
        let id = if frame.kind().is_some() { frame.json.get("id") } else { None };
        let id = id.map(|id| format!(" <small>id {}</small>", escape(&clip(&id.to_string(), 20))));
        let id = id.unwrap_or_default();
        let text = escape(&clip(&text, 60));
        (
            2 * frame.moment,
            format!("<li class=\"{from} {tone}\"><span class=\"unseen\">From the {from}: </span>{text}{id}</li>"),
        )
    };
    let frames = exchange.received();
    let (tone, verdict) = exchange.summary();
    let sent = exchange.sent.iter().map(|sent| arrow(&sent.body, "client", "", exchange.label()));
    let received = frames.iter().take(MAX_EXCHANGES).map(|frame| match frame.kind() {
        Some(Kind::Request | Kind::Notification) => arrow(frame, "server", "aside", frame.json["method"].plain()),
        _ => arrow(frame, "server", tone.id(), format!("{} {verdict}", tone.mark())),
    });
    let is_bare = frames.is_empty() && exchange.status().is_some();
    let request_with_no_body_back = if is_bare { exchange.sent.as_ref() } else { None };
    let status = request_with_no_body_back
        .map(|sent| (2 * sent.body.moment + 1, format!("<li class=\"server aside\">{}</li>", escape(&verdict))));
    sent.chain(received).chain(status).collect()
}
