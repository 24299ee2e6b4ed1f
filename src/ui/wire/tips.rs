//! Explains a field, a header or a code on hover or focus.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, KeyboardEvent};

use super::super::dom::{self, Job};
use crate::platform;
use crate::protocol::{json, meanings};

const WIDTH: f64 = 300.0;

pub fn explain_on_hover() {
    let Some(tip) = dom::find(&dom::root(), "#tip") else { return };
    let job = Job::new();
    let follow = move |event: &Event| {
        let is_dismissed = event.dyn_ref::<KeyboardEvent>().is_some();
        let subject = dom::closest(event, "[data-tip]").filter(|_| !is_dismissed);
        dom::set_hidden(&tip, subject.is_none());
        let Some(subject) = subject else { return };
        let (place, room) = (subject.get_bounding_client_rect(), dom::root());
        let left = place.left().min(f64::from(room.client_width()) - WIDTH - 8.0).max(8.0);
        let bottom = f64::from(room.client_height()) - place.top() + 6.0;
        let (tip, topic) = (tip.clone(), dom::data(&subject, "tip"));
        dom::set(&tip, "style", &format!("left:{}px;bottom:{}px", left as i32, bottom as i32));
        dom::set(&subject, "aria-describedby", "tip");
        job.start(async move {
            let all = platform::bundle("meanings.json").await.and_then(|text| json::parse(&text));
            tip.set_text_content(Some(all.as_ref().map_or_else(String::as_str, |all| meanings::look_up(all, &topic))));
        });
    };
    for event in ["mouseover", "focusin", "keydown"] {
        dom::on(&document(), event, follow.clone());
    }
}
