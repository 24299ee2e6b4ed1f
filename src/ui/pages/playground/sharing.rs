//! The playground's share link.

use leptos::prelude::*;

use crate::course::Role;
use crate::platform;
use crate::project::share::Shared;
use crate::ui::widgets::live;
use crate::ui::{bench, dom, notices};

#[derive(Clone, Copy)]
pub struct Sharing {
    /// A share link and what it holds, for as long as that is what the bench shows.
    link: RwSignal<Option<(String, Shared)>>,
}

impl Sharing {
    pub fn new() -> Self {
        let sharing = Self { link: RwSignal::default() };
        dom::watch(move || {
            bench().workspace.track();
            bench().text.track();
            bench().setup.track();
            bench().wire.track();
            let is_outdated =
                sharing.link.read_untracked().as_ref().is_some_and(|(_, shared)| *shared != bench().shared());
            if is_outdated {
                sharing.link.set(None);
            }
        });
        sharing
    }

    pub fn view(self) -> AnyView {
        live(move || {
            let link = self.link.read().as_ref()?.0.clone();
            let field = view! {
                <label>
                    <span>"Share link"</span>
                    <input type="text" readonly value=link />
                </label>
            };
            Some(view! { <div class="fields">{field}</div> }.into_any())
        })
    }

    pub fn share(self) {
        let shared = bench().shared();
        let link = match shared.to_fragment() {
            Ok(fragment) => dom::site_url(&format!("playground/#{fragment}")),
            Err(problem) => return notices().tell(problem),
        };
        self.link.set(Some((link.clone(), shared)));
        platform::spawn(async move {
            let lead = if dom::copy(&link).await { "The link is copied." } else { "Copy the link from its field." };
            let server = match bench().workspace.peek().role {
                Role::Server => "",
                _ => " It does not hold your v2.ts, so the client will meet the reader's own.",
            };
            notices().tell(format!(
                "{lead} It holds this code, the switches, the settings and the requests that are on the wire.{server}"
            ));
        });
    }
}
