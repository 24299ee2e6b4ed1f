//! The learner's choices about how the page looks: its theme, and the sizes of its panes.

use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::{dom, store};
use crate::course::progress::{THEME, layout_key};

/// A pane whose size is a percentage of the room that it shares.
#[derive(Clone, Copy)]
pub struct Pane {
    pub name: &'static str,
    pub least: f64,
    pub most: f64,
}

pub const TEXT: Pane = Pane { name: "text", least: 18.0, most: 55.0 };
pub const EDITOR: Pane = Pane { name: "editor", least: 25.0, most: 75.0 };
pub const REQUEST: Pane = Pane { name: "request", least: 15.0, most: 75.0 };

impl Pane {
    /// `None` until the learner has chosen one.
    pub fn size(self) -> Option<f64> {
        let size = store().preference(&layout_key(self.name))?.parse::<u8>().ok()?;
        Some(f64::from(size).clamp(self.least, self.most))
    }

    pub fn resize(self, size: Option<f64>) {
        let size = size.map(|size| (size.clamp(self.least, self.most).round() as u8).to_string());
        store().prefer(&layout_key(self.name), &size.unwrap_or_default());
    }
}

/// The name of the pane that has the bench to itself, or nothing.
pub fn maximised() -> String {
    store().preference(&layout_key("maximised")).unwrap_or_default()
}

pub fn maximise(pane: &str) {
    store().prefer(&layout_key("maximised"), pane);
}

#[component]
pub fn Maximise(pane: &'static str) -> AnyView {
    let is_on = Memo::new(move |_| maximised() == pane);
    view! {
        <button
            type="button"
            class="quiet maximise"
            aria-label=format!("Maximise the {pane}")
            aria-pressed=move || is_on.get().to_string()
            data-explains="Gives this pane the whole bench, or puts the others back"
            on:click=move |_| maximise(if is_on.get_untracked() { "" } else { pane })
        >
            "⤢"
        </button>
    }
    .into_any()
}

pub fn switch_theme() {
    let prefers_dark = dom::matches_media("(prefers-color-scheme: dark)");
    let is_dark = store().preference(THEME).map_or(prefers_dark, |theme| theme == "dark");
    store().prefer(THEME, if is_dark { "light" } else { "dark" });
}

/// Hands the choices to the stylesheet.
pub fn follow() {
    let theme = Memo::new(|_| store().preference(THEME).unwrap_or_default());
    dom::watch(move || _ = dom::root().set_attribute("data-theme", &theme.read()));
    for pane in [TEXT, EDITOR, REQUEST] {
        let size = Memo::new(move |_| pane.size().map(|size| format!("{}%", size as u8)).unwrap_or_default());
        let style = web_sys::HtmlElement::style(dom::root().unchecked_ref());
        dom::watch(move || _ = style.set_property(&format!("--{}-size", pane.name), &size.read()));
    }
}
