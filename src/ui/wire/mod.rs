//! The wire: a list of exchanges, and the messages of the one that is selected. The bench and the doctor share it.

pub mod diff;
pub mod html;
mod json;
mod log;
mod sequence;
mod tips;

pub use log::{Log, Row};
pub use tips::explain_on_hover;

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::dom::{self, button, group, live, markup, toggle};
use crate::platform;

/// Only the rows in view are in the DOM, so they all have one height. The stylesheet agrees.
const ROW_PIXELS: usize = 32;
const ROWS_IN_VIEW: usize = 32;
const OVERSCAN: usize = 8;

/// `actions` makes further buttons for the row with that number.
pub fn view(log: Log, actions: impl Fn(u32) -> Vec<AnyView> + Send + 'static, clear: impl Fn() + 'static) -> AnyView {
    let filter = RwSignal::new(String::new());
    let is_sequence = RwSignal::new(false);
    let shown = Memo::new(move |_| log.numbers(&filter.read().to_ascii_lowercase()));
    let sequence = live(move || {
        let html = is_sequence.get().then(|| sequence::of(log, &shown.read()))?;
        let diagram = view! {
            <div class="sequence" tabindex="0" role="group" aria-label="Sequence diagram" inner_html=html></div>
        };
        Some(diagram.into_any())
    });
    view! {
        <section class="panel wire" aria-label="Traffic">
            <header>
                <h2>"Wire"</h2>
                <input
                    type="search"
                    placeholder="Filter"
                    aria-label="Filter the wire"
                    on:input=move |event| filter.set(event_target_value(&event))
                />
                {toggle("Sequence", move || is_sequence.get(), move || is_sequence.update(|is_on| *is_on = !*is_on))}
                {button("Clear", "quiet", clear)}
            </header>
            {sequence}
            <div class="log" role="log" aria-label="Wire" aria-live="off" hidden=move || is_sequence.get()>
                {list(log, shown)}
                {detail(log, Box::new(actions))}
            </div>
        </section>
    }
    .into_any()
}

fn list(log: Log, shown: Memo<Vec<u32>>) -> AnyView {
    let scroller = NodeRef::<Div>::new();
    let first = RwSignal::new(0);
    let start = move || first.get().min(shown.read().len().saturating_sub(ROWS_IN_VIEW));
    let in_view = move || {
        let shown = shown.read();
        let selected = log.selected.get();
        let rows = shown.iter().skip(start()).take(ROWS_IN_VIEW + OVERSCAN).filter_map(|number| log.row(*number));
        rows.map(|row| html::row(&row, selected == Some(row.number))).collect::<String>()
    };
    let position = move || {
        shown.with_untracked(|shown| shown.iter().position(|number| Some(*number) == log.selected.get_untracked()))
    };
    let reveal = move || {
        let scroller = scroller.try_get_untracked()??;
        let top = (position()? * ROW_PIXELS) as i32;
        scroller.set_scroll_top(scroller.scroll_top().min(top).max(top + ROW_PIXELS as i32 - scroller.client_height()));
        Some(())
    };
    let revealing = dom::Job::new();
    dom::watch(move || {
        log.selected.track();
        log.resized.track();
        // A task runs after the rows have been laid out.
        revealing.start(async move { _ = reveal() });
    });
    let choose = move |event: web_sys::MouseEvent| {
        if let Some(number) = dom::closest(&event, ".row").and_then(|row| dom::data(&row, "number").parse().ok()) {
            log.select(number);
        }
        dom::focus(scroller.get_untracked().map(Into::into));
    };
    let step = move |event: KeyboardEvent| {
        let at = position().unwrap_or_default();
        let last = shown.read_untracked().len().saturating_sub(1);
        let next = match event.key().as_str() {
            "ArrowDown" => last.min(at + 1),
            "ArrowUp" => at.saturating_sub(1),
            "Home" => 0,
            "End" => last,
            _ => return,
        };
        event.prevent_default();
        if let Some(number) = shown.read_untracked().get(next) {
            log.select(*number);
        }
    };
    let follow_scroll = move |event: web_sys::Event| {
        let top_row = event_target::<web_sys::Element>(&event).scroll_top() as usize / ROW_PIXELS;
        first.set(top_row.saturating_sub(OVERSCAN));
    };
    let spacing =
        move || format!("height:{}px;padding-top:{}px", shown.read().len() * ROW_PIXELS, start() * ROW_PIXELS);
    view! {
        <div
            class="rows"
            node_ref=scroller
            tabindex="0"
            role="group"
            aria-label="Requests. The arrow keys move between them"
            on:keydown=step
            on:click=choose
            on:scroll=follow_scroll
        >
            <div style=spacing inner_html=in_view></div>
        </div>
    }
    .into_any()
}

fn detail(log: Log, actions: Box<dyn Fn(u32) -> Vec<AnyView> + Send>) -> AnyView {
    let budget = RwSignal::new((0, html::BUDGET));
    let copied = RwSignal::new("");
    let rendered = Memo::new(move |_| {
        let row = log.current()?;
        let (number, raised) = budget.get();
        let mut painter = html::Painter::new(if number == row.number { raised } else { html::BUDGET });
        painter.changes(&log.other_changes(row.number));
        painter.exchange(&row.exchange, row.baseline.as_deref());
        Some((painter.html, painter.is_cut))
    });
    let state = Memo::new(move |_| {
        log.current().map(|row| {
            (row.number, row.exchange.ending().is_none(), row.exchange.sent.as_ref().map(|sent| sent.http.is_some()))
        })
    });
    let copy = move |label, text: fn(&Row) -> String| {
        button(label, "quiet", move || {
            let text = untrack(|| log.current()).map(|row| text(&row)).unwrap_or_default();
            platform::spawn(async move {
                copied.try_set(if dom::copy(&text).await { "Copied" } else { "The browser refused the clipboard" });
            });
        })
    };
    let tools = live(move || {
        let (number, _, is_http) = state.get()?;
        copied.set("");
        let mut all = untrack(|| actions(number));
        all.push(copy("Copy JSON", |row| html::as_json(&row.exchange)));
        let command = |row: &Row| row.exchange.sent.as_ref().map(|sent| sent.to_command()).unwrap_or_default();
        all.extend(is_http.map(|is_http| copy(if is_http { "Copy as curl" } else { "Copy command" }, command)));
        all.push(view! { <span aria-live="polite">{move || copied.get()}</span> }.into_any());
        Some(group("This request", "tools", all))
    });
    let messages = live(move || {
        let Some((html, is_cut)) = rendered.get() else { return Some(markup("empty", "Nothing is selected.".into())) };
        let raise = move || {
            budget.update(|(number, size)| {
                (*number, *size) = (log.selected.get_untracked().unwrap_or_default(), *size * 3)
            })
        };
        Some((markup("messages", html), is_cut.then(|| button("Show more", "", raise))).into_any())
    });
    view! { <div class="detail" tabindex="0" role="group" aria-label="Messages">{messages}</div>{tools} }.into_any()
}
