//! Explains a control, a field, a header or a code, on hover or focus.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, PointerEvent};

use super::dom;
use super::widgets::live;
use crate::protocol::meanings;

const WIDTH: f64 = 300.0;
/// Nearer the top of the window than this, a tip goes below its subject.
const HEADROOM: f64 = 150.0;

#[derive(Clone, PartialEq)]
struct Tip {
    text: String,
    style: String,
}

pub fn attach(page: &Element) {
    dom::mount(page, "[data-tooltip]", || view! { <Tooltip /> }.into_any());
}

#[component]
fn Tooltip() -> AnyView {
    let tip = RwSignal::new(None::<Tip>);
    let show_for = move |event: &Event| {
        let subject = dom::closest(event, "[data-tip], [data-explains]");
        let new = subject.map(|subject| {
            subject.set_attribute("aria-describedby", "tip").ok();
            tip_for(&subject)
        });
        if new != tip.get_untracked() {
            tip.set(new);
        }
    };
    // A finger has no hover, and a tap on a control must not leave its tip behind.
    dom::on(&document(), "pointerover", move |event| {
        if event.unchecked_ref::<PointerEvent>().pointer_type() != "touch" {
            show_for(event);
        }
    });
    dom::on(&document(), "focusin", move |event| {
        if dom::closest(event, "[data-tip], :focus-visible").is_some() {
            show_for(event);
        }
    });
    for event in ["keydown", "pointerdown", "focusout"] {
        dom::on(&document(), event, move |_| tip.set(None));
    }
    live(move || {
        tip.get().map(|tip| {
            view! {
                <div id="tip" role="tooltip" style=tip.style>
                    {tip.text}
                </div>
            }
            .into_any()
        })
    })
}

fn tip_for(subject: &Element) -> Tip {
    let place = subject.get_bounding_client_rect();
    let window = dom::root();
    let left = place.left().min(f64::from(window.client_width()) - WIDTH - 8.0).max(8.0) as i32;
    let upright = if place.top() < HEADROOM {
        format!("top:{}px", place.bottom() as i32 + 6)
    } else {
        format!("bottom:{}px", window.client_height() - place.top() as i32 + 6)
    };
    let text = subject.get_attribute("data-explains").unwrap_or_else(|| meaning_of(&dom::data(subject, "tip")));
    Tip { text, style: format!("left:{left}px;{upright}") }
}

/// `topic` is a kind and a name, such as `header accept`.
fn meaning_of(topic: &str) -> String {
    let (kind, name) = topic.split_once(' ').unwrap_or_default();
    match kind {
        "header" => meanings::of_header(name).into(),
        "code" => meanings::of_error_code(name.parse().unwrap_or_default()),
        "status" => meanings::of_status(name.parse().unwrap_or_default()).1.into(),
        _ => meanings::of_field(name).into(),
    }
}
