//! The ways out of the playground: a share link, and an exported project.

use leptos::prelude::*;

use crate::platform;
use crate::project::share::Shared;
use crate::project::{self, Outcome};
use crate::ui::widgets::{live, when};
use crate::ui::{bench, dom, files, notices, packs};

#[derive(Clone, Copy)]
pub struct Sharing {
    /// A share link and what it holds, for as long as that is what the bench shows.
    link: RwSignal<Option<(String, Shared)>>,
    is_exporting: RwSignal<bool>,
}

impl Sharing {
    pub fn new() -> Self {
        let sharing = Self { link: RwSignal::default(), is_exporting: RwSignal::default() };
        dom::watch(move || {
            bench().workspace.track();
            bench().text.track();
            bench().setup.track();
            bench().wire.track();
            let is_outdated =
                sharing.link.read_untracked().as_ref().is_some_and(|(_, shared)| *shared != sharing.on_bench());
            if is_outdated {
                sharing.link.set(None);
            }
        });
        sharing
    }

    pub fn view(self) -> AnyView {
        let link = live(move || {
            let link = self.link.read().as_ref()?.0.clone();
            let field = view! {
                <label>
                    <span>"Share link"</span>
                    <input type="text" readonly value=link />
                </label>
            };
            Some(view! { <div class="fields">{field}</div> }.into_any())
        });
        let remark = || view! { <p class="remark">"Running the file and its requests for the export…"</p> }.into_any();
        vec![link, when(move || self.is_exporting.get(), remark)].into_any()
    }

    fn on_bench(self) -> Shared {
        Shared {
            name: bench().workspace.peek().name.clone(),
            text: bench().text.get(),
            setup: bench().setup.get(),
            steps: bench().steps_on_wire(),
        }
    }

    pub fn share(self) {
        let shared = self.on_bench();
        let link = match shared.to_fragment() {
            Ok(fragment) => dom::site_url(&format!("playground/#{fragment}")),
            Err(problem) => return notices().tell(problem),
        };
        self.link.set(Some((link.clone(), shared)));
        platform::spawn(async move {
            let lead = if dom::copy(&link).await { "The link is copied." } else { "Copy the link from its field." };
            notices().tell(format!("{lead} It holds this code, the switches and the requests that are on the wire."));
        });
    }

    pub fn export(self) {
        let exchanges = bench().shown_on_wire().into_iter().map(|shown| shown.exchange);
        let outcomes = exchanges
            .map(|exchange| exchange.map(|it| Outcome { status: it.status(), reply: it.reply().clone() }))
            .collect();
        let draft = self.on_bench();
        self.is_exporting.set(true);
        notices().dismiss();
        platform::spawn(async move {
            if let Err(problem) = download_project(draft, outcomes).await {
                notices().tell(problem);
            }
            self.is_exporting.try_set(false);
        });
    }
}

async fn download_project(draft: Shared, outcomes: Vec<Option<Outcome>>) -> Result<(), String> {
    let export = packs::export().await.map_err(|_| packs::NOT_DOWNLOADED)?;
    let name = format!("{}.zip", project::package_name(&draft.name));
    files::download(&name, &export(draft, outcomes).await?);
    Ok(())
}
