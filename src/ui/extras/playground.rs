//! The playground's drafts, and the ways in and out: files, share links and export.

use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::super::PATIENCE_MS;
use super::super::bridge::{self, call};
use super::super::dom::{self, Job, button, group, live, markup, toggle};
use crate::course::progress::{self, PLAYGROUND, Records};
use crate::project;
use crate::project::share::{self, Shared};
use crate::protocol::json::{Loosely, object};
use crate::sandbox::{MAX_SOURCE_BYTES, Sandbox, Source};

const STARTERS: [(&str, &str); 3] = [("SDK v2", "v2.ts"), ("SDK v1", "v1.ts"), ("Raw", "raw.mjs")];
/// The key of the draft that was open last.
const LAST_OPEN: &str = "open/playground";

#[derive(Clone, Copy)]
struct Panel {
    names: RwSignal<Vec<String>>,
    open: RwSignal<String>,
    link: RwSignal<String>,
    job: Job,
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

pub fn view() -> AnyView {
    let panel =
        Panel { names: RwSignal::default(), open: RwSignal::default(), link: RwSignal::default(), job: Job::new() };
    panel.arrive();
    dom::on(&window(), bridge::CHANGED, move |_| panel.refresh());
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
                Ok(text) => panel.create(Shared { name: file.name(), text, setup: Value::Null, steps: vec![] }),
                Err(problem) => tell(problem),
            }
        });
    };
    let link = live(move || {
        let link = Some(panel.link.get()).filter(|link| !link.is_empty())?;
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
        <h2>"New draft"</h2>
        {group("New draft", "tools", STARTERS.into_iter().map(starter).chain([super::file_picker("Open a file", take)]).collect())}
        {markup("remark", "Or drop a server file on this page, or paste one into the editor.".into())}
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
                return self.create(Shared { name: format!("{} (shared)", shared.name), ..shared });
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

    fn refresh(self) {
        let mut names: Vec<String> =
            call("keys", Value::Null).items().iter().filter_map(|key| name_of(key.text())).collect();
        names.sort();
        self.names.set(names);
    }

    fn show(self, name: &str) {
        let record = records().remove(&key_of(name)).unwrap_or_default();
        let greeting = object([("call", "greet".into()), ("args", object([("name", "Ada".into())]))]);
        let steps =
            record.get("steps").cloned().or(record["text"].text().contains("'greet'").then(|| vec![greeting].into()));
        let details = [
            ("key", key_of(name).into()),
            ("name", name.into()),
            ("text", record["text"].clone()),
            ("setup", record["setup"].clone()),
            ("steps", steps.into()),
        ];
        call("open", object(details));
        put(LAST_OPEN, progress::preference(&key_of(name)));
        self.open.set(name.into());
        self.link.set(String::new());
        self.refresh();
    }

    fn start_from(self, starter: &str) {
        self.create(Shared {
            name: starter.into(),
            text: call("starter", starter.into()).plain(),
            setup: Value::Null,
            steps: vec![],
        });
    }

    fn create(self, Shared { name, text, setup, steps }: Shared) {
        let (key, mut record) = (progress::free_draft_key(&records(), &name), progress::draft(&text, ""));
        if !steps.is_empty() {
            (record["setup"], record["steps"]) = (setup, steps.into());
        }
        put(&key, record);
        if let Some(name) = name_of(&key) {
            self.show(&name);
        }
    }

    fn rename(self, name: &str) {
        let (old, mut records) = (self.open.get_untracked(), records());
        if name.is_empty() || (name != old && records.contains_key(&key_of(name))) {
            tell("A draft needs a name that no other draft has.");
            return self.open.set(old);
        }
        if let Some(record) = records.remove(&key_of(&old)).filter(|_| name != old) {
            put(&key_of(name), record);
            self.show(name);
            put(&key_of(&old), Value::Null);
        }
    }

    fn delete(self) {
        let name = self.open.get_untracked();
        match self.names.get_untracked().into_iter().find(|other| *other != name) {
            Some(other) => self.show(&other),
            None => self.start_from(STARTERS[0].1),
        }
        let removed = Value::Object([(key_of(&name), Value::Null)].into_iter().collect());
        call("change", object([("message", format!("Deleted {name}.").into()), ("records", removed)]));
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
        self.job.start(async move {
            match self.snapshot().to_fragment().map(|fragment| dom::site_url(&format!("playground/#{fragment}"))) {
                Ok(link) => {
                    self.link.set(link.clone());
                    tell(if dom::copy(&link).await {
                        "The link is copied. It holds this code and the requests that you sent."
                    } else {
                        "Copy the link from its field."
                    });
                }
                Err(problem) => tell(problem),
            }
        });
    }

    fn export(self) {
        self.job.start(async move {
            let Shared { name, text, steps, .. } = self.snapshot();
            let name = project::package_name(&name);
            let recorded = project::record(&Sandbox::new(PATIENCE_MS), Source::new(text.as_str()), &steps).await;
            let recorded =
                recorded.map_err(|failure| format!("The file must run before it can be exported: {failure}"));
            match recorded.and_then(|(mounting, cases)| project::export(&name, &text, &mounting, &cases)) {
                Ok(zip) => _ = dom::download(&format!("{name}.zip"), &zip),
                Err(problem) => tell(problem),
            }
        });
    }
}
