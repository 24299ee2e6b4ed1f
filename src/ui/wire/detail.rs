//! The messages of the selected exchange, and what can be done with it.

use leptos::prelude::*;
use serde_json::Value;

use super::Source;
use super::painter::{BUDGET, Painter};
use crate::client::{Exchange, Outgoing};
use crate::course::Tool;
use crate::model::wire::Row;
use crate::platform;
use crate::protocol::headers;
use crate::ui::widgets::{Button, live, when};
use crate::ui::{dom, notices};

#[component]
pub fn Detail(source: Source) -> AnyView {
    let wire = source.wire;
    // "Show more" raises the budget of one row.
    let raised = RwSignal::new((0, BUDGET));
    let budget_for = move |number| Some(raised.get()).filter(|(own, _)| *own == number).map_or(BUDGET, |(_, it)| it);
    let painted = Memo::new(move |_| {
        let Some(row) = wire().current() else { return (String::new(), false) };
        let mut painter = Painter::new(budget_for(row.number));
        painter.exchange(&row.exchange, row.baseline.as_deref());
        (painter.html, painter.is_cut)
    });
    let show_more = move || {
        let number = wire().selected.get().unwrap_or_default();
        raised.set((number, 3 * budget_for(number)));
    };
    let other_changes = live(move || {
        let rows = wire().others_changed(wire().selected.get()?);
        Some(rows.into_iter().map(|row| view! { <Changes row /> }.into_any()).collect::<Vec<_>>().into_any())
    });
    // The buttons stay while a row is replayed, so that they keep the focus.
    let kind_of_row = Memo::new(move |_| {
        let Row { number, exchange, .. } = wire().current()?;
        Some((number, exchange.ending().is_none(), exchange.sent.as_ref().map(|sent| sent.http.is_some())))
    });
    let tools = live(move || {
        kind_of_row.get()?;
        untrack(|| wire().current().map(|row| view! { <RowTools source row /> }.into_any()))
    });
    view! {
        <div class="detail" tabindex="0" role="group" aria-label="Messages">
            {when(move || kind_of_row.get().is_none(), || view! { <p class="empty">"Nothing is selected."</p> }.into_any())}
            {other_changes}
            <div class="messages" inner_html=move || painted.read().0.clone()></div>
            {when(move || painted.read().1, move || view! { <Button label="Show more" on_press=show_more /> }.into_any())}
        </div>
        {tools}
    }
    .into_any()
}

#[component]
fn Changes(row: Row) -> AnyView {
    let changes: Vec<_> = row.changes.into_iter().map(|it| view! { <div><mark>{it}</mark></div> }.into_any()).collect();
    view! { <div class="messages also">{format!("Changed in {}:", row.label)}{changes}</div> }.into_any()
}

#[component]
fn RowTools(source: Source, row: Row) -> AnyView {
    let selected = move || (source.wire)().current().map(|row| row.exchange).unwrap_or_default();
    let copy_json = move || copy(as_json(&selected()), "The messages are copied.".into());
    let copy_command = move || selected().sent.iter().for_each(|sent| copy(sent.to_command(), about_command(sent)));
    let mut tools = vec![(source.actions)(&row)];
    if (source.offers)(Tool::Copy) {
        tools.push(view! { <Button label="Copy JSON" class="quiet" on_press=copy_json /> }.into_any());
        if let Some(sent) = &row.exchange.sent {
            let label = if sent.http.is_some() { "Copy as curl" } else { "Copy command" };
            let explains = "Copies a shell command that sends this request to a server on your machine";
            tools.push(view! { <Button label class="quiet" explains on_press=copy_command /> }.into_any());
        }
    }
    view! { <div role="group" aria-label="This request" class="tools">{tools}</div> }.into_any()
}

fn copy(text: String, message: String) {
    platform::spawn(async move {
        notices().tell(if dom::copy(&text).await { message } else { "The browser refused the clipboard.".into() });
    });
}

fn about_command(sent: &Outgoing) -> String {
    let Some(http) = &sent.http else { return "Copied. Save your file as server.ts first.".into() };
    let session = match http.headers.get(headers::SESSION) {
        Some(_) => " Its session id is this page's, so send initialize first, and use the id that comes back.",
        None => "",
    };
    format!("Copied. It needs your server on port 3000, as after: mcp-workbook serve server.ts --http 3000.{session}")
}

/// The messages of an exchange, as a list.
fn as_json(exchange: &Exchange) -> String {
    let received = exchange.received();
    let frames = exchange.sent.iter().map(|sent| &sent.body).chain(received.iter()).filter(|it| !it.text.is_empty());
    let messages =
        frames.map(|frame| if frame.json.is_null() { frame.text.as_str().into() } else { frame.json.clone() });
    format!("{:#}", messages.collect::<Value>())
}
