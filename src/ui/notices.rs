//! What the page says outside its panels: one line for screen readers, a passing message, and a lasting warning.

use leptos::prelude::*;

use super::dom::{button, live};
use super::store::Store;
use crate::course::progress::Records;

#[derive(Clone, Copy)]
pub struct Notices {
    status: RwSignal<String>,
    /// A message, and the records that undoing it puts back.
    toast: RwSignal<Option<(String, Records)>>,
    warning: RwSignal<Option<String>>,
}

impl Notices {
    pub fn new() -> Self {
        Self { status: RwSignal::default(), toast: RwSignal::default(), warning: RwSignal::default() }
    }

    pub fn announce(self, text: String) {
        self.status.set(text);
    }

    pub fn tell(self, text: impl Into<String>) {
        self.offer_undo(text.into(), Records::new());
    }

    pub fn offer_undo(self, text: String, records: Records) {
        self.announce(text.clone());
        self.toast.set(Some((text, records)));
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
            let (text, records) = self.toast.get()?;
            let undo = (!records.is_empty()).then(|| {
                button("Undo", "", move || {
                    records.iter().for_each(|(key, record)| store.put(key, record.clone()));
                    self.toast.set(None);
                })
            });
            Some(view! { <div class="notice"><span>{text}</span>{undo}{button("Dismiss", "quiet", move || self.toast.set(None))}</div> }.into_any())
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
