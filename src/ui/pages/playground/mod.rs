//! The playground's drafts, and the ways in: starters, files and share links.

mod deleted;
mod sharing;

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::course::Step;
use crate::course::changes::Changes;
use crate::course::progress::{self, Draft, LAST_OPEN, PLAYGROUND, Record};
use crate::model::bench::Workspace;
use crate::project::share::{self, Shared};
use crate::protocol::json::object;
use crate::sandbox::{MAX_SOURCE_BYTES, Source};
use crate::ui::dom::{self, Job};
use crate::ui::export::ExportButton;
use crate::ui::widgets::{Button, Toggle, keyed};
use crate::ui::{bench, files, notices, store};
use sharing::Sharing;

/// Each button's label, and the playground's file that it starts from.
const STARTERS: [(&str, &str); 6] = [
    ("SDK v2", "v2.ts"),
    ("SDK v1", "v1.ts"),
    ("Python", "server.py"),
    ("No SDK", "raw.mjs"),
    ("REST API", "tracker.ts"),
    ("Client", "client.ts"),
];

#[derive(Clone, Copy)]
struct Panel {
    /// Of all drafts, sorted.
    names: Memo<Vec<String>>,
    /// The name of the draft on the bench.
    open: RwSignal<String>,
    reading: Job,
}

fn key_of(name: &str) -> String {
    progress::draft_key(PLAYGROUND, name)
}

fn name_of(key: &str) -> Option<String> {
    key.strip_prefix(&key_of("")).map(str::to_owned)
}

fn usual_starter() -> &'static str {
    if dom::prefers_python() { "server.py" } else { "v2.ts" }
}

/// The starters' tool. It is called only if the draft lists it.
fn sample_call() -> Step {
    Step { call: Some("greet".into()), args: Some(object([("name", "Ada".into())])), ..Step::default() }
}

pub fn attach(page: &Element, _: &str) -> Result<(), String> {
    dom::mount(page, "[data-playground]", || view! { <Playground /> }.into_any());
    Ok(())
}

#[component]
fn Playground() -> AnyView {
    let names = Memo::new(|_| {
        let mut names: Vec<String> = store().records.read().keys().filter_map(|key| name_of(key)).collect();
        names.sort();
        names
    });
    let panel = Panel { names, open: RwSignal::default(), reading: Job::new() };
    let sharing = Sharing::new();
    untrack(|| panel.open_from_address());
    dom::on(&window(), "hashchange", move |_| panel.open_from_address());
    dom::watch(move || {
        if !names.read().contains(&panel.open.read_untracked()) {
            untrack(|| panel.replace_lost_draft());
        }
    });
    let draft_button = move |name: String| {
        let (label, chosen) = (name.clone(), name.clone());
        view! { <Toggle label is_on=move || *panel.open.read() == name on_press=move || panel.show(&chosen) /> }
            .into_any()
    };
    let starter = |(label, file)| view! { <Button label on_press=move || panel.start_from(file) /> }.into_any();
    view! {
        <h2>"Drafts"</h2>
        <div role="group" aria-label="Drafts" class="drafts">
            {keyed(move || names.get(), draft_button)}
        </div>
        <div class="fields">
            <label>
                <span>"Name of this draft"</span>
                <input
                    type="text"
                    maxlength="80"
                    prop:value=move || panel.open.get()
                    on:change=move |event| panel.rename(event_target_value(&event).trim())
                />
            </label>
        </div>
        <div role="group" aria-label="This draft" class="tools">
            <Button label="Share" on_press=move || sharing.share() />
            <ExportButton />
            <Button label="Delete" class="quiet" on_press=move || panel.delete() />
        </div>
        {sharing.view()}
        <h2>"New draft"</h2>
        <div role="group" aria-label="New draft" class="tools">
            {Vec::from(STARTERS.map(starter))}
            {files::picker("Open a file", move |file| panel.open_file(file))}
        </div>
        <p class="remark">"Or drop a server or client file on this page, or paste one into the editor."</p>
        <deleted::DeletedDrafts panel />
    }
    .into_any()
}

impl Panel {
    /// Opens what the address names, or else the draft that was open last.
    fn open_from_address(self) {
        let fragment = location().hash().unwrap_or_default().trim_start_matches('#').to_owned();
        let named = fragment.strip_prefix("draft=").and_then(|key| js_sys::decode_uri_component(key).ok()?.as_string());
        let is_link = fragment.starts_with(share::MARK);
        if named.is_some() || is_link {
            window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some("./"))).ok();
        } else if !self.open.read_untracked().is_empty() {
            return;
        }
        if is_link {
            match Shared::from_fragment(&fragment) {
                Ok(shared) => return self.open_shared(shared),
                Err(problem) => notices().tell(problem),
            }
        }
        let wanted = named.or_else(|| store().preference(LAST_OPEN)).filter(|key| store().has(key));
        let name = wanted.iter().chain(store().records.peek().keys()).find_map(|key| name_of(key));
        match name {
            Some(name) => self.show(&name),
            None => self.start_from(usual_starter()),
        }
    }

    fn open_shared(self, Shared { name, text, setup, steps }: Shared) {
        notices().tell("The shared code is in a draft of its own. Your other drafts are untouched.");
        let draft = Draft { setup: Some(Box::new(setup)), steps: Some(steps), ..Draft::untouched(&text) };
        self.create(&format!("{name} (shared)"), draft);
    }

    fn open_file(self, file: web_sys::File) {
        self.reading.start(async move {
            match files::read_text(&file, MAX_SOURCE_BYTES).await.map(|text| text.replace("\r\n", "\n")) {
                Ok(text) if text.contains('\0') => notices().tell(format!("{} is not a text file.", file.name())),
                Ok(text) => self.create(&file.name(), Draft::new(&text, &text)),
                Err(problem) => notices().tell(problem),
            }
        });
    }

    /// The open draft has been renamed or deleted in another tab, or by an undo.
    fn replace_lost_draft(self) {
        let old_name = self.open.get_untracked();
        let text = bench().text.get();
        let is_renamed = |draft: &Draft| draft.was == Some(key_of(&old_name)) && draft.text == text;
        let new_name = store()
            .records
            .peek()
            .iter()
            .find(|(_, it)| it.as_draft().is_some_and(is_renamed))
            .and_then(|(key, _)| name_of(key));
        if let Some(name) = new_name {
            return self.follow_renaming(&name);
        }
        self.show_another();
        let now_open = self.open.get_untracked();
        notices().tell(format!("{old_name} is no longer among your drafts, so {now_open} is open now."));
    }

    fn show_another(self) {
        match self.names.get_untracked().first() {
            Some(name) => self.show(name),
            None => self.start_from(usual_starter()),
        }
    }

    fn follow_renaming(self, name: &str) {
        bench().rename(key_of(name), name.into());
        self.remember_open(name);
    }

    fn remember_open(self, name: &str) {
        store().prefer(LAST_OPEN, &key_of(name));
        self.open.set(name.into());
    }

    fn show(self, name: &str) {
        let draft = store().draft(&key_of(name)).unwrap_or_default();
        // A starter was compiled with the site, so a first visit needs no compiler.
        let starter = bench().lesson.peek().files.values().find(|file| file.text == draft.text).cloned();
        let setup = bench().lesson.peek().setup.overlaid_with(&draft.setup.unwrap_or_default());
        bench().open(Workspace {
            key: key_of(name),
            name: name.into(),
            file_name: name.into(),
            original: starter.unwrap_or_else(|| Source::new(draft.text)),
            setup,
            is_shared: draft.steps.is_some(),
            opening: draft.steps.unwrap_or_else(|| vec![sample_call()]),
            ..Workspace::default()
        });
        self.remember_open(name);
    }

    fn start_from(self, starter: &str) {
        let source = bench().lesson.peek().files.get(starter).cloned().unwrap_or_default();
        self.create(starter, Draft::untouched(&source.text));
    }

    fn create(self, name: &str, draft: Draft) {
        let key = progress::free_draft_key(name, |key| store().has(key));
        store().save(&key, Record::Draft(draft));
        if let Some(name) = name_of(&key) {
            self.show(&name);
        }
    }

    fn rename(self, name: &str) {
        let old_name = self.open.get_untracked();
        let old_key = key_of(&old_name);
        if name.is_empty() || (name != old_name && store().has(&key_of(name))) {
            notices().tell("A draft needs a name that no other draft has.");
        } else if name != old_name
            && let Some(draft) = store().draft(&old_key)
        {
            let renamed = Record::Draft(Draft { was: Some(old_key.clone()), ..draft });
            match store().save_all(&Changes::from([(key_of(name), Some(renamed)), (old_key, None)])) {
                Ok(()) => return self.follow_renaming(name),
                Err(reason) => notices().tell(reason),
            }
        }
        // Puts the name back into its field.
        self.open.set(old_name);
    }

    fn delete(self) {
        let name = self.open.get_untracked();
        if store().save_with_undo(&format!("Deleted {name}."), Changes::from([(key_of(&name), None)])) {
            self.show_another();
        }
    }
}
