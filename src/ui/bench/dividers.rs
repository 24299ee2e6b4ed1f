//! The lines between panes, which the mouse or the arrow keys move.

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{DomRect, KeyboardEvent, PointerEvent};

use crate::ui::dom;
use crate::ui::layout::{self, Pane};

const PERCENT_PER_KEY: f64 = 3.0;

#[component]
pub fn Divider(pane: Pane) -> AnyView {
    let is_upright = pane.name != layout::REQUEST.name;
    let line = NodeRef::<Div>::new();
    // The text shares the window. The others share what holds their divider.
    let room = move || {
        let line = line.get_untracked()?;
        let holder = if pane.name == layout::TEXT.name { dom::root() } else { line.parent_element()? };
        Some(holder.get_bounding_client_rect())
    };
    let percent_at = move |x: f64, y: f64| {
        let share = |room: DomRect| {
            if is_upright { (x - room.left()) / room.width() } else { (y - room.top()) / room.height() }
        };
        room().map(|room| 100.0 * share(room))
    };
    let size = move || {
        let drawn =
            || line.get().map(|line| line.get_bounding_client_rect()).and_then(|at| percent_at(at.left(), at.top()));
        pane.size().or_else(drawn).filter(|size| size.is_finite()).unwrap_or(pane.least)
    };
    let size = Memo::new(move |_| size().round());
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        line.get_untracked().map(|line| line.set_pointer_capture(event.pointer_id()));
    };
    let drag = move |event: PointerEvent| {
        if line.get_untracked().is_some_and(|line| line.has_pointer_capture(event.pointer_id())) {
            pane.resize(percent_at(event.client_x().into(), event.client_y().into()));
        }
    };
    let press = move |event: KeyboardEvent| {
        pane.resize(match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => Some(size.get_untracked() - PERCENT_PER_KEY),
            "ArrowRight" | "ArrowDown" => Some(size.get_untracked() + PERCENT_PER_KEY),
            "Home" => Some(pane.least),
            "End" => Some(pane.most),
            "Enter" => None,
            _ => return,
        });
        event.prevent_default();
    };
    view! {
        <div
            class=format!("divider after-{}", pane.name)
            node_ref=line
            role="separator"
            tabindex="0"
            aria-label=format!("Size of the {}", pane.name)
            aria-orientation=if is_upright { "vertical" } else { "horizontal" }
            aria-valuenow=move || size.get().to_string()
            title="Drag, or use the arrow keys. Enter or a double click gives the usual size"
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=press
            on:dblclick=move |_| pane.resize(None)
        ></div>
    }
    .into_any()
}
