//! Small conveniences over the DOM.
//!
//! The generic ones box their closure for an inner function, so that Leptos's code is not copied for each caller.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, EventTarget, HtmlElement};

use super::Local;
use crate::platform::BackgroundTask;

#[wasm_bindgen(js_namespace = workbookHost)]
extern "C" {
    #[wasm_bindgen(js_name = siteUrl)]
    pub fn site_url(path: &str) -> String;
    #[wasm_bindgen(js_name = showFatal)]
    fn show_fatal(message: &str);
    #[wasm_bindgen(js_name = cacheCourse)]
    pub fn cache_course();
}

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        show_fatal("The workbook has hit a fault of its own and stopped. Your work is saved.");
    }));
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

pub fn root() -> Element {
    document().document_element().expect("a page has a root")
}

pub fn find(within: &Element, selector: &str) -> Option<Element> {
    within.query_selector(selector).ok().flatten()
}

pub fn find_all(within: &Element, selector: &str) -> Vec<Element> {
    let found = within.query_selector_all(selector).ok();
    found
        .iter()
        .flat_map(|found| (0..found.length()).filter_map(|index| found.get(index)))
        .map(JsCast::unchecked_into)
        .collect()
}

/// The nearest element with this selector around an event's target.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn data(element: &Element, name: &str) -> String {
    element.get_attribute(&format!("data-{name}")).unwrap_or_default()
}

pub fn set(element: &Element, attribute: &str, value: &str) {
    element.set_attribute(attribute, value).ok();
}

pub fn set_hidden(element: &Element, is_hidden: bool) {
    element.toggle_attribute_with_force("hidden", is_hidden).ok();
}

pub fn focus(element: Option<Element>) {
    if let Some(element) = element {
        element.unchecked_into::<HtmlElement>().focus().ok();
    }
}

/// Listens for as long as the current page lasts.
pub fn on(target: &EventTarget, event: &'static str, handler: impl FnMut(&Event) + 'static) {
    StoredValue::new_local(EventListener::new_with_options(
        target,
        event,
        EventListenerOptions::enable_prevent_default(),
        handler,
    ));
}

/// Listens for a click on each element with this selector.
pub fn on_click(within: &Element, selector: &str, handler: impl Fn(&Element) + 'static) {
    let handler = Rc::new(handler);
    for element in find_all(within, selector) {
        let handler = handler.clone();
        on(&element.clone(), "click", move |_| handler(&element));
    }
}

/// Runs now, and again when what it reads changes, for as long as the current page lasts.
pub fn watch(effect: impl Fn() + 'static) {
    fn inner(effect: Box<dyn Fn()>) {
        StoredValue::new_local(RenderEffect::new(move |_| effect()));
    }
    inner(Box::new(effect));
}

/// Shows a view in the slot with this selector, for as long as the current page lasts.
pub fn mount(within: &Element, selector: &str, view: impl FnOnce() -> AnyView + 'static) {
    let view: Box<dyn FnOnce() -> AnyView> = Box::new(view);
    if let Some(slot) = find(within, selector) {
        slot.set_inner_html("");
        StoredValue::new_local(leptos::mount::mount_to(slot.unchecked_into(), view));
    }
}

pub fn mount_for_good(view: impl FnOnce() -> AnyView + 'static) {
    let view: Box<dyn FnOnce() -> AnyView> = Box::new(view);
    leptos::mount::mount_to(document().body().expect("a page has a body"), view).forget();
}

/// One piece of background work at a time. It ends when the next starts, or with its page.
#[derive(Clone, Copy)]
pub struct Job(Local<Option<BackgroundTask>>);

impl Job {
    pub fn new() -> Self {
        Self(StoredValue::new_local(None))
    }

    pub fn start(self, work: impl Future<Output = ()> + 'static) {
        self.0.set_value(Some(BackgroundTask::start(work)));
    }

    pub fn stop(self) {
        self.0.set_value(None);
    }
}

pub fn button(label: impl Into<String>, class: &'static str, action: impl Fn() + 'static) -> AnyView {
    fn inner(label: String, class: &'static str, action: Box<dyn Fn()>) -> AnyView {
        view! { <button type="button" class=class on:click=move |_| action()>{label}</button> }.into_any()
    }
    inner(label.into(), class, Box::new(action))
}

/// A button that stays down while `is_on`.
pub fn toggle(
    label: impl Into<String>,
    is_on: impl Fn() -> bool + Send + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    fn inner(label: String, is_on: Box<dyn Fn() -> bool + Send>, action: Box<dyn Fn()>) -> AnyView {
        let is_pressed = move || is_on().to_string();
        view! { <button type="button" aria-pressed=is_pressed on:click=move |_| action()>{label}</button> }.into_any()
    }
    inner(label.into(), Box::new(is_on), Box::new(action))
}

pub fn group(label: &'static str, class: &'static str, members: Vec<AnyView>) -> AnyView {
    view! { <div role="group" aria-label=label class=class>{members}</div> }.into_any()
}

pub fn tick_box(label: &'static str, value: RwSignal<bool>) -> AnyView {
    view! {
        <label class="tick">
            <input
                type="checkbox"
                prop:checked=move || value.get()
                on:change=move |event| value.set(event_target_checked(&event))
            />
            {label}
        </label>
    }
    .into_any()
}

/// A part of a view that is built again when what it reads changes.
pub fn live(build: impl Fn() -> Option<AnyView> + Send + 'static) -> AnyView {
    let build: Box<dyn Fn() -> Option<AnyView> + Send> = Box::new(build);
    (move || build()).into_any()
}

/// `html` must be a lesson's own, or built with [`escape`].
pub fn markup(class: &'static str, html: String) -> AnyView {
    view! { <div class=class inner_html=html></div> }.into_any()
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Escapes text, and sets what stands between backticks as code.
pub fn with_code(text: &str) -> String {
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 1 { format!("<code>{}</code>", escape(piece)) } else { escape(piece) }
    };
    text.split('`').enumerate().map(piece).collect()
}

pub async fn copy(text: &str) -> bool {
    // There is no clipboard on a plain http:// host.
    window().is_secure_context() && JsFuture::from(window().navigator().clipboard().write_text(text)).await.is_ok()
}
