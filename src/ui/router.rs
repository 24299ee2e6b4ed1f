//! Moves between pages without a reload, so that the Wasm and the sandboxes stay alive.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DomParser, Element, Event, HtmlAnchorElement, MouseEvent, SupportedType};

use super::dom::{self, Job};
use super::{notices, pages, scroll};
use crate::platform;

#[derive(Clone, Copy)]
pub struct Router {
    /// Owns everything that the current page made.
    page: StoredValue<Owner>,
    path: StoredValue<String>,
    job: Job,
}

pub fn start() {
    let router = Router { page: StoredValue::new(Owner::new()), path: StoredValue::default(), job: Job::new() };
    provide_context(router);
    dom::on(&document(), "click", move |event| router.follow_link(event));
    dom::on(&window(), "popstate", move |_| {
        if location().pathname().is_ok_and(|path| path != router.path.get_value()) {
            router.visit(location().href().unwrap_or_default(), false);
        }
    });
    router.enter();
}

/// The `#page` of another address.
async fn fetch_page(url: &str) -> Result<Element, String> {
    let html = platform::fetch_text(url).await?;
    let parsed = DomParser::new().and_then(|parser| parser.parse_from_string(&html, SupportedType::TextHtml));
    let page = parsed.ok().and_then(|parsed| parsed.get_element_by_id("page"));
    page.ok_or_else(|| format!("{url} is not a page of the workbook."))
}

impl Router {
    fn follow_link(self, event: &Event) {
        let click = event.unchecked_ref::<MouseEvent>();
        let is_plain =
            !(click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key() || click.button() != 0);
        let Some(link) = dom::closest(event, "a[href]:not([download])") else { return };
        let link = link.unchecked_into::<HtmlAnchorElement>();
        let is_within_page = link.pathname() == self.path.get_value() && !link.hash().is_empty();
        if is_plain && !is_within_page && link.href().starts_with(&dom::site_url("")) {
            event.prevent_default();
            self.go(link.href());
        }
    }

    pub fn go(self, url: String) {
        scroll::remember();
        self.visit(url, true);
    }

    fn visit(self, url: String, is_new: bool) {
        scroll::aim(&url, !is_new);
        self.job.start(async move {
            let Some(old) = document().get_element_by_id("page") else { return };
            let new = match fetch_page(&url).await {
                Ok(new) => new,
                Err(problem) => return notices().tell(problem),
            };
            // A page of a later release must get its own Wasm.
            if dom::data(&new, "app") != dom::data(&old, "app") {
                if is_new { location().assign(&url) } else { location().reload() }.ok();
                return;
            }
            if is_new {
                window().history().and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(&url))).ok();
            }
            notices().dismiss();
            self.page.get_value().cleanup();
            document().set_title(&dom::data(&new, "title"));
            old.replace_with_with_node_1(&new).ok();
            self.enter();
            dom::focus(dom::find(&new, "h1"));
            window().scroll_to_with_x_and_y(0.0, 0.0);
            scroll::restore(false);
        });
    }

    fn enter(self) {
        self.path.set_value(location().pathname().unwrap_or_default());
        if let Some(page) = document().get_element_by_id("page") {
            self.page.get_value().with(|| pages::enter(self, page));
        }
    }
}
