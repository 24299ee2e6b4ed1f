//! The ways out of the playground: a share link, and an exported project.

use leptos::prelude::*;

use crate::platform;
use crate::project::share::Shared;
use crate::project::{self, Outcome};
use crate::ui::dom::{self, live, markup};
use crate::ui::{App, files, packs};

#[derive(Clone, Copy)]
pub struct Sharing {
    app: App,
    /// A share link and what it holds, for as long as that is what the bench shows.
    link: RwSignal<Option<(String, Shared)>>,
    is_exporting: RwSignal<bool>,
}

impl Sharing {
    pub fn new(app: App) -> Self {
        let sharing = Self { app, link: RwSignal::default(), is_exporting: RwSignal::default() };
        dom::watch(move || {
            app.bench.workspace.track();
            app.bench.text.track();
            app.bench.setup.track();
            app.bench.log.track();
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
            let field = view! { <label><span>"Share link"</span><input type="text" readonly value=link /></label> };
            Some(view! { <div class="fields">{field}</div> }.into_any())
        });
        let remark = || markup("remark", "Running the file and its requests for the export…".into());
        vec![link, live(move || self.is_exporting.get().then(remark))].into_any()
    }

    fn on_bench(self) -> Shared {
        let bench = self.app.bench;
        Shared {
            name: bench.workspace.read_untracked().name.clone(),
            text: bench.text.get_untracked(),
            setup: bench.setup.get_untracked(),
            steps: bench.steps_on_wire(),
        }
    }

    pub fn share(self) {
        let notices = self.app.notices;
        let shared = self.on_bench();
        let link = match shared.to_fragment() {
            Ok(fragment) => dom::site_url(&format!("playground/#{fragment}")),
            Err(problem) => return notices.tell(problem),
        };
        self.link.set(Some((link.clone(), shared)));
        platform::spawn(async move {
            let lead = if dom::copy(&link).await { "The link is copied." } else { "Copy the link from its field." };
            notices.tell(format!("{lead} It holds this code, the switches and the requests that are on the wire."));
        });
    }

    pub fn export(self) {
        let exchanges = self.app.bench.shown_on_wire().into_iter().map(|shown| shown.exchange);
        let outcomes = exchanges
            .map(|exchange| exchange.map(|it| Outcome { status: it.status(), reply: it.reply().clone() }))
            .collect();
        let draft = self.on_bench();
        self.is_exporting.set(true);
        platform::spawn(async move {
            if let Err(problem) = download_project(draft, outcomes).await {
                self.app.notices.tell(problem);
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
