//! Explains a field, a header or a code on hover or focus.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, KeyboardEvent};

use crate::protocol::meanings;
use crate::ui::dom::{self};

const WIDTH: f64 = 300.0;

pub fn explain_on_hover() {
    let Some(tip) = dom::find(&dom::root(), "#tip") else { return };
    let follow = move |event: &Event| {
        let is_dismissed = event.dyn_ref::<KeyboardEvent>().is_some();
        let subject = if is_dismissed { None } else { dom::closest(event, "[data-tip]") };
        dom::set_hidden(&tip, subject.is_none());
        let Some(subject) = subject else { return };
        let place = subject.get_bounding_client_rect();
        let room = dom::root();
        let left = place.left().min(f64::from(room.client_width()) - WIDTH - 8.0).max(8.0);
        let bottom = f64::from(room.client_height()) - place.top() + 6.0;
        dom::set(&tip, "style", &format!("left:{}px;bottom:{}px", left as i32, bottom as i32));
        dom::set(&subject, "aria-describedby", "tip");
        tip.set_text_content(Some(&meaning_of(&dom::data(&subject, "tip"))));
    };
    for event in ["mouseover", "focusin", "keydown"] {
        dom::on(&document(), event, follow.clone());
    }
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
