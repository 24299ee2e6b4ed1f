//! Small conveniences over the DOM.
//!
//! The generic ones box their closure for an inner function, so that Leptos's code is not copied for each caller.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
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
    #[wasm_bindgen(js_name = observeSize)]
    fn observe_size(element: &Element, handler: JsValue);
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

/// For scrolling and touches, which must not wait for the handler.
pub fn on_passively(target: &EventTarget, event: &'static str, handler: impl FnMut(&Event) + 'static) {
    StoredValue::new_local(EventListener::new(target, event, handler));
}

/// For a button of the page's own HTML.
pub fn on_click(within: &Element, selector: &str, handler: impl Fn() + 'static) {
    if let Some(button) = find(within, selector) {
        on(&button, "click", move |_| handler());
    }
}

pub fn on_resize(element: &Element, handler: impl Fn() + 'static) {
    observe_size(element, Closure::<dyn Fn()>::new(handler).into_js_value());
}

/// Keeps a CSS variable at an element's height.
pub fn publish_height(element: &Element, variable: &'static str) {
    let measured = element.clone();
    on_resize(element, move || {
        HtmlElement::style(root().unchecked_ref())
            .set_property(variable, &format!("{}px", measured.client_height()))
            .ok();
    });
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
    if let Some(slot) = find(within, selector) {
        mount_in(slot, view);
    }
}

/// The view takes the place of what the slot held.
pub fn mount_in(slot: Element, view: impl FnOnce() -> AnyView + 'static) {
    let view: Box<dyn FnOnce() -> AnyView> = Box::new(view);
    slot.set_text_content(None);
    StoredValue::new_local(leptos::mount::mount_to(slot.unchecked_into(), view));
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

pub async fn copy(text: &str) -> bool {
    // There is no clipboard on a plain http:// host.
    window().is_secure_context() && JsFuture::from(window().navigator().clipboard().write_text(text)).await.is_ok()
}

/// `browser/language.ts` keeps the choice.
pub fn prefers_python() -> bool {
    document().document_element().is_some_and(|root| data(&root, "language") == "python")
}
