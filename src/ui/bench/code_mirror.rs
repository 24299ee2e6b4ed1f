//! Binds CodeMirror to the bench. It replaces the text area after the first reply. If it does not come, that stays.

use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlTextAreaElement;

use crate::course::Role;
use crate::model::bench::Health;
use crate::sandbox::{Failure, Language};
use crate::trace::Rule;
use crate::ui::dom::{self, Job};
use crate::ui::{app, bench};

// `ui/browser/editor.ts` describes each.
#[wasm_bindgen]
extern "C" {
    type CodeMirror;
    #[wasm_bindgen(js_namespace = workbookHost, js_name = createEditor)]
    fn create_editor(
        plain: &HtmlTextAreaElement,
        on_change: JsValue,
        on_escape: JsValue,
        on_types: JsValue,
    ) -> js_sys::Promise;
    #[wasm_bindgen(method)]
    fn show(this: &CodeMirror, key: &str, text: &str, label: &str, file_name: &str, counterpart: &str);
    #[wasm_bindgen(method)]
    fn focus(this: &CodeMirror, line: u32);
    #[wasm_bindgen(method)]
    fn mark(this: &CodeMirror, line: u32, kind: &str, message: &str);
    #[wasm_bindgen(method, js_name = markSchema)]
    fn mark_schema(this: &CodeMirror, name: &str, pointer: &str, message: &str);
    #[wasm_bindgen(method, js_name = showTypeError)]
    fn show_type_error(this: &CodeMirror);
    #[wasm_bindgen(method)]
    fn destroy(this: &CodeMirror);
}

struct Mounted(CodeMirror);

impl Drop for Mounted {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

#[derive(Clone, Copy)]
pub struct Binding {
    editor: RwSignal<Option<Mounted>, LocalStorage>,
    /// How the type checker stands, in a few words.
    pub types: RwSignal<String>,
}

pub fn label() -> &'static str {
    match bench().workspace.read().role {
        Role::Server => "Server code",
        Role::Request => "Your request",
        Role::Client => "Client code",
        Role::Test => "Test code",
        Role::Config => "Host configuration",
        Role::Party => "Party code",
    }
}

impl Binding {
    pub fn new(plain: NodeRef<Textarea>) -> Self {
        let binding = Self { editor: RwSignal::new_local(None), types: RwSignal::default() };
        let loading = Job::new();
        dom::watch(move || {
            if let (true, Some(plain)) = (bench().is_warm.get(), plain.get()) {
                loading.start(binding.replace(plain));
            }
        });
        binding.follow(|editor| {
            let workspace = bench().workspace.read();
            let file_name = match (workspace.role.is_code(), Language::of(&bench().text.read())) {
                (false, _) => "",
                (true, Language::Python) => "server.py",
                // A draft keeps its name when it is rewritten in the other language.
                (true, Language::TypeScript) if bench().is_playground() => workspace.file_name.trim_end_matches(".py"),
                (true, Language::TypeScript) => &workspace.file_name,
            };
            editor.show(&workspace.key, &bench().text.read(), label(), file_name, &workspace.counterpart.text);
            if let Some(line) = app().editor_focus.get() {
                app().editor_focus.set(None);
                editor.focus(line.unwrap_or_default() as u32);
            }
        });
        binding.follow(|editor| match bench().health.get() {
            Health::Failed(Failure { line: Some(line), message, .. }) => editor.mark(line, "broken", &message),
            Health::Threw(Failure { line: Some(line), message, .. }) => editor.mark(line, "thrown", &message),
            _ => mark_refusing_schema(editor).unwrap_or_else(|| editor.mark(0, "", "")),
        });
        binding
    }

    async fn replace(self, plain: HtmlTextAreaElement) {
        let on_change = Closure::<dyn Fn(String)>::new(|text| bench().edit(text));
        let on_escape = Closure::<dyn Fn()>::new(|| app().late_views.get().iter().for_each(|it| (it.return_to_task)()));
        let on_types = Closure::<dyn Fn(String)>::new(move |words| _ = self.types.try_set(words));
        let creating =
            create_editor(&plain, on_change.into_js_value(), on_escape.into_js_value(), on_types.into_js_value());
        self.editor.set(JsFuture::from(creating).await.ok().map(|created| Mounted(created.unchecked_into())));
    }

    fn follow(self, update: fn(&CodeMirror)) {
        dom::watch(move || self.editor.read().iter().for_each(|mounted| update(&mounted.0)));
    }

    pub fn show_type_error(self) {
        self.editor.read_untracked().iter().for_each(|mounted| mounted.0.show_type_error());
    }
}

/// Only for the bench's latest request: an earlier one, or a quiz's, may have gone to another file.
fn mark_refusing_schema(editor: &CodeMirror) -> Option<()> {
    let wire = &bench().wire;
    let row = wire.current().filter(|row| row.tag.is_empty() && wire.row(row.number + 1).is_none())?;
    let refusal = row.exchange.trace.refusal().filter(|check| check.rule == Rule::Arguments)?;
    let pointer = refusal.field.as_ref()?.strip_prefix("/params/arguments")?;
    editor.mark_schema(row.exchange.request()["params"]["name"].as_str()?, pointer, &refusal.text);
    Some(())
}
