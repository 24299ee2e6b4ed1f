//! The playground's drafts, and the ways in and out: files, share links and export.

mod deleted;

use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::JsValue;

use crate::course::PATIENCE_MS;
use crate::course::progress::{self, DELETED, PLAYGROUND, Records, UNTOUCHED};
use crate::platform;
use crate::project;
use crate::project::share::{self, Shared};
use crate::protocol::json::{Loosely, object};
use crate::sandbox::{MAX_SOURCE_BYTES, Sandbox};
use crate::ui::bridge::{self, call};
use crate::ui::dom::{self, Job, button, group, live, markup, toggle};

const STARTERS: [(&str, &str); 3] = [("SDK v2", "v2.ts"), ("SDK v1", "v1.ts"), ("Raw", "raw.mjs")];
/// The key of the draft that was open last.
const LAST_OPEN: &str = "open/playground";

#[derive(Clone, Copy)]
struct Panel {
    names: RwSignal<Vec<String>>,
    open: RwSignal<String>,
    /// The keys of the deleted drafts.
    deleted: RwSignal<Vec<String>>,
    /// A share link and what it holds, for as long as that is what the bench shows.
    link: RwSignal<Option<(String, Shared)>>,
    is_exporting: RwSignal<bool>,
    job: Job,
}

/// What has become of the open draft.
#[derive(PartialEq)]
enum Open {
    Same,
    Replaced,
}

fn records() -> Records {
    call("records", Value::Null).fields().map(|(key, record)| (key.clone(), record.clone())).collect()
}

fn key_of(name: &str) -> String {
    progress::draft_key(PLAYGROUND, name)
}

fn name_of(key: &str) -> Option<String> {
    key.strip_prefix(&key_of("")).map(str::to_owned)
}

fn tell(message: impl Into<Value>) {
    call("tell", message.into());
}

fn put(key: &str, record: Value) {
    call("put", object([("key", key.into()), ("record", record)]));
}

/// Makes changes that can be undone, and says whether they were made.
fn change(message: &str, changes: Records) -> bool {
    call("change", object([("message", message.into()), ("records", changes.into())])) == true
}

pub fn view() -> AnyView {
    let panel = Panel {
        names: RwSignal::default(),
        open: RwSignal::default(),
        deleted: RwSignal::default(),
        link: RwSignal::default(),
        is_exporting: RwSignal::default(),
        job: Job::new(),
    };
    panel.arrive();
    dom::on(&window(), bridge::CHANGED, move |_| {
        let before = panel.open.get_untracked();
        if panel.refresh() == Open::Replaced {
            tell(format!("{before} is no longer among your drafts, so {} is open now.", panel.open.get_untracked()));
        }
    });
    dom::on(&window(), "hashchange", move |_| panel.arrive());
    let names = Memo::new(move |_| panel.names.get());
    let draft = move |name: String| {
        let chosen = name.clone();
        toggle(name.clone(), move || *panel.open.read() == name, move || panel.show(&chosen))
    };
    let starter = |(label, file): (&'static str, &'static str)| button(label, "", move || panel.start_from(file));
    let take = move |file: web_sys::File| {
        panel.job.start(async move {
            match dom::read_file(&file, MAX_SOURCE_BYTES)
                .await
                .map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
            {
                Ok(text) if text.contains('\0') => tell(format!("{} is not a text file.", file.name())),
                Ok(text) => panel.create(&file.name(), progress::draft(&text, &progress::fingerprint(&text))),
                Err(problem) => tell(problem),
            }
        });
    };
    let link = live(move || {
        let link = panel.link.with(|link| Some(link.as_ref()?.0.clone()))?;
        Some(view! { <div class="fields"><label><span>"Share link"</span><input type="text" readonly value=link /></label></div> }.into_any())
    });
    view! {
        <h2>"Drafts"</h2>
        {live(move || Some(group("Drafts", "drafts", names.get().into_iter().map(draft).collect())))}
        <div class="fields">
            <label>
                <span>"Name of this draft"</span>
                <input type="text" maxlength="80" prop:value=move || panel.open.get() on:change=move |event| panel.rename(event_target_value(&event).trim()) />
            </label>
        </div>
        {group("This draft", "tools", vec![button("Share", "", move || panel.share()), button("Export project", "", move || panel.export()), button("Delete", "quiet", move || panel.delete())])}
        {link}
        {live(move || panel.is_exporting.get().then(|| markup("remark", "Running the file and its requests for the export…".into())))}
        <h2>"New draft"</h2>
        {group("New draft", "tools", STARTERS.into_iter().map(starter).chain([super::file_picker("Open a file", take)]).collect())}
        {markup("remark", "Or drop a server file on this page, or paste one into the editor.".into())}
        {deleted::view(panel)}
    }
    .into_any()
}

impl Panel {
    /// Opens what the address names, or else the draft that was open last.
    fn arrive(self) {
        let fragment = location().hash().unwrap_or_default().trim_start_matches('#').to_owned();
        let named = fragment.strip_prefix("draft=").and_then(|key| js_sys::decode_uri_component(key).ok()?.as_string());
        if named.is_some() || fragment.starts_with(share::MARK) {
            window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some("./"))).ok();
        } else if !self.open.read_untracked().is_empty() {
            return;
        }
        match fragment.starts_with(share::MARK).then(|| Shared::from_fragment(&fragment)) {
            Some(Ok(shared)) => {
                tell("The shared code is in a draft of its own. Your other drafts are untouched.");
                let mut record = progress::draft(&shared.text, UNTOUCHED);
                (record["setup"], record["steps"]) = (shared.setup, shared.steps.into());
                return self.create(&format!("{} (shared)", shared.name), record);
            }
            Some(Err(problem)) => tell(problem),
            None => {}
        }
        let records = records();
        let wanted =
            named.or(records.get(LAST_OPEN).map(|last| last["value"].plain())).filter(|key| records.contains_key(key));
        match wanted.iter().chain(records.keys()).find_map(|key| name_of(key)) {
            Some(name) => self.show(&name),
            None => self.start_from(STARTERS[0].1),
        }
    }

    fn refresh(self) -> Open {
        let keys: Vec<String> = call("keys", Value::Null).items().iter().map(Loosely::plain).collect();
        let mut names: Vec<String> = keys.iter().filter_map(|key| name_of(key)).collect();
        names.sort();
        let is_open_gone = !names.contains(&self.open.read_untracked());
        self.names.set(names);
        self.deleted.set(keys.into_iter().filter(|key| key.starts_with(DELETED)).collect());
        if self.link.with_untracked(|link| link.as_ref().is_some_and(|(_, shared)| *shared != self.snapshot())) {
            self.link.set(None);
        }
        if is_open_gone { self.follow_or_leave() } else { Open::Same }
    }

    /// The open draft has been renamed or deleted, here or in another tab.
    fn follow_or_leave(self) -> Open {
        let (old_key, text) = (key_of(&self.open.read_untracked()), self.snapshot().text);
        let renamed = records()
            .into_iter()
            .find(|(_, record)| record["was"] == old_key.as_str() && record["text"] == text.as_str());
        match (renamed.and_then(|(key, _)| name_of(&key)), self.names.get_untracked().first()) {
            (Some(name), _) => {
                self.follow(&name);
                return Open::Same;
            }
            (None, Some(other)) => self.show(other),
            (None, None) => self.start_from(STARTERS[0].1),
        }
        Open::Replaced
    }

    fn follow(self, name: &str) {
        call("rename", object([("key", key_of(name).into()), ("name", name.into())]));
        self.note_open(name);
    }

    fn note_open(self, name: &str) {
        put(LAST_OPEN, progress::preference(&key_of(name)));
        self.open.set(name.into());
        self.refresh();
    }

    fn show(self, name: &str) {
        let record = call("record", key_of(name).into());
        let greeting = object([("call", "greet".into()), ("args", object([("name", "Ada".into())]))]);
        let steps =
            record.get("steps").cloned().or(record["text"].text().contains("'greet'").then(|| vec![greeting].into()));
        let details = [
            ("key", key_of(name).into()),
            ("name", name.into()),
            ("text", record["text"].clone()),
            ("setup", record["setup"].clone()),
            ("steps", steps.into()),
            ("isShared", record.has("steps").into()),
        ];
        call("open", object(details));
        self.note_open(name);
    }

    fn start_from(self, starter: &str) {
        self.create(starter, progress::draft(call("starter", starter.into()).text(), UNTOUCHED));
    }

    fn create(self, name: &str, record: Value) {
        let key = progress::free_draft_key(&records(), name);
        put(&key, record);
        if let Some(name) = name_of(&key) {
            self.show(&name);
        }
    }

    fn rename(self, name: &str) {
        let (old, mut records) = (self.open.get_untracked(), records());
        if name.is_empty() || (name != old && records.contains_key(&key_of(name))) {
            tell("A draft needs a name that no other draft has.");
        } else if let Some(mut record) = records.remove(&key_of(&old)).filter(|_| name != old) {
            // By this, a tab that has the draft open can follow it.
            record["was"] = key_of(&old).into();
            let changes = Records::from_iter([(key_of(name), record), (key_of(&old), Value::Null)]);
            if call("commit", changes.into()) == true {
                return self.follow(name);
            }
        }
        self.open.set(old);
    }

    fn delete(self) {
        let name = self.open.get_untracked();
        if change(&format!("Deleted {name}."), Records::from_iter([(key_of(&name), Value::Null)])) {
            self.refresh();
        }
    }

    fn snapshot(self) -> Shared {
        let bench = call("bench", Value::Null);
        Shared {
            name: self.open.get_untracked(),
            text: bench["text"].plain(),
            setup: bench["setup"].clone(),
            steps: bench["steps"].items().to_vec(),
        }
    }

    fn share(self) {
        let shared = self.snapshot();
        let link = match shared.to_fragment() {
            Ok(fragment) => dom::site_url(&format!("playground/#{fragment}")),
            Err(problem) => return tell(problem),
        };
        self.link.set(Some((link.clone(), shared)));
        platform::spawn(async move {
            let lead = if dom::copy(&link).await { "The link is copied." } else { "Copy the link from its field." };
            tell(format!("{lead} It holds this code, the switches and the requests that are on the wire."));
        });
    }

    fn export(self) {
        let (draft, outcomes) = (self.snapshot(), call("outcomes", Value::Null));
        self.is_exporting.set(true);
        platform::spawn(async move {
            let name = project::package_name(&draft.name);
            match project::export(&Sandbox::new(PATIENCE_MS), &draft, outcomes.items())
                .await
                .and_then(|files| project::zip(&name, &files))
            {
                Ok(zip) => _ = dom::download(&format!("{name}.zip"), &zip),
                Err(problem) => tell(problem),
            }
            self.is_exporting.try_set(false);
        });
    }
}
