//! What the page says outside its panels: one line for screen readers, a passing message, and a lasting warning.

use leptos::prelude::*;
use std::rc::Rc;

use super::dom::{button, live};
use super::store::Store;

/// A button on a passing message.
#[derive(Clone)]
pub struct Action {
    label: &'static str,
    perform: Rc<dyn Fn()>,
}

impl Action {
    pub fn new(label: &'static str, perform: impl Fn() + 'static) -> Self {
        Self { label, perform: Rc::new(perform) }
    }
}

#[derive(Clone, Copy)]
pub struct Notices {
    status: RwSignal<String>,
    toast: RwSignal<Option<(String, Option<Action>)>, LocalStorage>,
    warning: RwSignal<Option<String>>,
}

impl Notices {
    pub fn new() -> Self {
        Self { status: RwSignal::default(), toast: RwSignal::new_local(None), warning: RwSignal::default() }
    }

    pub fn announce(self, text: String) {
        self.status.set(text);
    }

    pub fn tell(self, text: impl Into<String>) {
        self.show(text.into(), None);
    }

    pub fn offer(self, text: &str, action: Action) {
        self.show(text.into(), Some(action));
    }

    fn show(self, text: String, action: Option<Action>) {
        self.announce(text.clone());
        self.toast.set(Some((text, action)));
    }

    pub fn warn(self, text: &str) {
        if self.warning.with_untracked(|shown| shown.as_deref() != Some(text)) {
            self.warning.set(Some(text.into()));
        }
    }

    pub fn view(self, store: Store) -> AnyView {
        let warning = live(move || {
            let text = self.warning.get()?;
            let actions = vec![
                button("Export progress", "", move || store.export()),
                button("Dismiss", "quiet", move || self.warning.set(None)),
            ];
            Some(view! { <div class="notice warning" role="alert"><span>{text}</span>{actions}</div> }.into_any())
        });
        let toast = live(move || {
            let (text, action) = self.toast.get()?;
            let action = action.map(|Action { label, perform }| {
                button(label, "", move || {
                    self.toast.set(None);
                    perform();
                })
            });
            let dismiss = button("Dismiss", "quiet", move || self.toast.set(None));
            Some(view! { <div class="notice"><span>{text}</span>{action}{dismiss}</div> }.into_any())
        });
        view! {
            <aside class="notices" aria-label="Notices">
                <p class="unseen" role="status">{move || self.status.get()}</p>
                {warning}
                {toast}
            </aside>
        }
        .into_any()
    }
}
