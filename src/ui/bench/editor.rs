//! The editor, with the file's health and console output beneath it.

use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlTextAreaElement;

use super::{Bench, Health, Workspace};
use crate::course::Role;
use crate::course::progress::{self, Draft, PLAYGROUND, Record};
use crate::protocol::json::Loosely;
use crate::sandbox::Failure;
use crate::trace::Rule;
use crate::ui::dom::{self, Job, button, group, live, tick_box, toggle};
use crate::ui::router::Router;

#[wasm_bindgen]
extern "C" {
    type CodeMirror;
    #[wasm_bindgen(js_namespace = workbookHost, js_name = createEditor)]
    fn create_editor(plain: &HtmlTextAreaElement, on_change: &JsValue) -> js_sys::Promise;
    #[wasm_bindgen(method)]
    fn show(this: &CodeMirror, text: &str, label: &str);
    #[wasm_bindgen(method)]
    fn mark(this: &CodeMirror, line: u32, message: &str);
    #[wasm_bindgen(method, js_name = markSchema)]
    fn mark_schema(this: &CodeMirror, name: &str, pointer: &str, message: &str);
    #[wasm_bindgen(method)]
    fn destroy(this: &CodeMirror);
}

struct Upgraded(CodeMirror);

impl Drop for Upgraded {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

fn label(bench: Bench) -> &'static str {
    match bench.workspace.read().role {
        Role::Server => "Server code",
        Role::Request => "Your request",
        Role::Client => "Client code",
        Role::Test => "Test code",
    }
}

pub fn view(bench: Bench) -> AnyView {
    let plain = NodeRef::<Textarea>::new();
    upgrade(bench, plain);
    let health = Memo::new(move |_| bench.health.get());
    let state = move || match health.get() {
        Health::Starting => ("quiet", "starting"),
        Health::Failed(_) => ("failure", "error"),
        _ => ("success", "running"),
    };
    view! {
        <section class="panel editor" aria-label="Editor">
            <header>
                {live(move || Some(tabs(bench)))}
                <span class=move || format!("health verdict {}", state().0)>{move || state().1}</span>
            </header>
            <div class="code">
                <textarea
                    node_ref=plain
                    aria-label=move || label(bench)
                    hidden=move || bench.workspace.read().key.is_empty()
                    spellcheck="false"
                    autocapitalize="off"
                    prop:value=move || bench.text.get()
                    on:input=move |event| bench.edit(event_target_value(&event))
                ></textarea>
            </div>
            {live(move || problem(bench, health.get()))}
            {outdated(bench)}
            {live(move || console(bench))}
            {footer(bench)}
        </section>
    }
    .into_any()
}

fn console(bench: Bench) -> Option<AnyView> {
    let text = bench.console.read().join("\n");
    if text.is_empty() {
        return None;
    }
    Some(
        view! { <pre class="console" tabindex="0" role="group" aria-label="Console"><span>{text}</span></pre> }
            .into_any(),
    )
}

/// CodeMirror replaces the text area after the first reply. If it cannot be downloaded, the text area stays.
fn upgrade(bench: Bench, plain: NodeRef<Textarea>) {
    let editor = RwSignal::new_local(None::<Upgraded>);
    let job = Job::new();
    dom::watch(move || {
        if !bench.is_warm.get() {
            return;
        }
        let Some(plain) = plain.get() else { return };
        job.start(async move {
            let on_change = Closure::<dyn Fn(String)>::new(move |text| bench.edit(text)).into_js_value();
            editor.set(
                JsFuture::from(create_editor(&plain, &on_change))
                    .await
                    .ok()
                    .map(|created| Upgraded(created.unchecked_into())),
            );
        });
    });
    dom::watch(move || {
        if let Some(Upgraded(editor)) = &*editor.read() {
            editor.show(&bench.text.read(), label(bench));
        }
    });
    dom::watch(move || {
        let Some(Upgraded(editor)) = &*editor.read() else { return };
        match bench.health.get() {
            Health::Failed(Failure { line: Some(line), message, .. })
            | Health::Threw(Failure { line: Some(line), message, .. }) => editor.mark(line, &message),
            _ => mark_refusing_schema(bench, editor).unwrap_or_else(|| editor.mark(0, "")),
        }
    });
}

/// Only for the bench's latest request: an earlier one, or a quiz's, may have gone to another file.
fn mark_refusing_schema(bench: Bench, editor: &CodeMirror) -> Option<()> {
    let row = bench.log.current().filter(|row| row.tag.is_empty() && bench.log.row(row.number + 1).is_none())?;
    let refusal = row.exchange.trace.refusal().filter(|check| check.rule == Rule::Arguments)?;
    let pointer = refusal.field.as_ref()?.strip_prefix("/params/arguments")?;
    editor.mark_schema(row.exchange.request()["params"]["name"].text(), pointer, &refusal.text);
    Some(())
}

fn tabs(bench: Bench) -> AnyView {
    let lesson = bench.lesson.get_untracked();
    let open = bench.workspace.read().name.clone();
    let mut names = if lesson.slug == PLAYGROUND { vec![] } else { lesson.bench.clone() };
    if !names.contains(&open) {
        names.insert(0, open.clone());
    }
    let tab = |name: String| {
        let is_open = name == open;
        let lesson = lesson.clone();
        toggle(
            name.clone(),
            move || is_open,
            move || {
                if !is_open {
                    bench.open(Workspace::of_file(&lesson, &name))
                }
            },
        )
    };
    group("Files", "tabs", names.into_iter().map(tab).collect())
}

fn problem(bench: Bench, health: Health) -> Option<AnyView> {
    let (class, text) = match health {
        Health::Threw(failure) => ("problem mild", format!("Thrown: {failure}")),
        Health::Failed(failure) => {
            let is_covered = bench.pair().is_some_and(|pair| pair.source != bench.server_source());
            (
                "problem",
                format!("{failure}{}", if is_covered { " — the last working version is still answering." } else { "" }),
            )
        }
        _ => return None,
    };
    Some(view! { <p class=class tabindex="0">{crate::protocol::json::clip(&text, 600)}</p> }.into_any())
}

fn reset(bench: Bench) {
    let key = bench.workspace.read_untracked().key.clone();
    bench.store.reset("The file is back as the lesson has it.", &|other| other == key);
}

fn outdated(bench: Bench) -> AnyView {
    let base = Memo::new(move |_| progress::fingerprint(&bench.workspace.read().original.text));
    let is_outdated = Memo::new(move |_| {
        let key = &bench.workspace.read().key;
        let records = bench.store.records.read();
        let draft = records.get(key).and_then(Record::as_draft);
        !progress::is_of_lesson(key, PLAYGROUND) && draft.is_some_and(|draft| draft.base != *base.read())
    });
    let keep = move || {
        let workspace = bench.workspace.read_untracked();
        let draft = Draft::new(&bench.text.read_untracked(), &workspace.original.text);
        bench.store.save(&workspace.key, Record::Draft(draft));
    };
    live(move || {
        let actions = is_outdated
            .get()
            .then(|| vec![button("Keep mine", "", keep), button("Take the new one", "", move || reset(bench))])?;
        Some(
            view! { <p class="problem mild">"The lesson's file has changed since you began this draft. "{actions}</p> }
                .into_any(),
        )
    })
}

fn footer(bench: Bench) -> AnyView {
    let router = expect_context::<Router>();
    let to_playground = move || {
        let name = format!("{} {}", bench.lesson.read_untracked().slug, bench.workspace.read_untracked().name);
        let key = progress::free_draft_key(&name, |key| bench.store.has(key));
        let text = bench.server_source().text;
        bench.store.save(&key, Record::Draft(Draft::new(&text, &text)));
        router.go(dom::site_url(&format!("playground/#draft={}", js_sys::encode_uri_component(&key))));
    };
    let mut tools = vec![tick_box("Replay on edit", bench.replays_on_edit)];
    if bench.lesson.read_untracked().slug != PLAYGROUND {
        tools.extend([
            button("Reset file", "quiet", move || reset(bench)),
            button("Open in playground", "quiet", to_playground),
        ]);
    }
    tools.push(view! { <b>{move || bench.task_status.get()}</b> }.into_any());
    group("This file", "tools", tools)
}
