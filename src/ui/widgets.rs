//! The small controls that every panel uses.
//!
//! They box their closures, so that Leptos's code is in the Wasm once and not once for each caller.

use leptos::prelude::*;

use crate::client::Tone;

pub struct OnPress(Box<dyn Fn()>);

impl<F: Fn() + 'static> From<F> for OnPress {
    fn from(action: F) -> Self {
        Self(Box::new(action))
    }
}

pub struct Getter<T>(pub Box<dyn Fn() -> T + Send>);

impl<T, F: Fn() -> T + Send + 'static> From<F> for Getter<T> {
    fn from(get: F) -> Self {
        Self(Box::new(get))
    }
}

#[component]
pub fn Button(
    #[prop(into)] label: String,
    #[prop(optional)] class: &'static str,
    /// Shown on hover and on focus.
    #[prop(optional)]
    explains: Option<&'static str>,
    #[prop(into)] on_press: OnPress,
) -> AnyView {
    view! {
        <button type="button" class=class data-explains=explains on:click=move |_| (on_press.0)()>
            {label}
        </button>
    }
    .into_any()
}

/// A button that stays down.
#[component]
pub fn Toggle(
    #[prop(into)] label: String,
    #[prop(optional)] explains: Option<&'static str>,
    #[prop(into)] is_on: Getter<bool>,
    #[prop(into)] on_press: OnPress,
) -> AnyView {
    let is_pressed = move || (is_on.0)().to_string();
    view! {
        <button type="button" aria-pressed=is_pressed data-explains=explains on:click=move |_| (on_press.0)()>
            {label}
        </button>
    }
    .into_any()
}

#[component]
pub fn TickBox(
    label: &'static str,
    explains: &'static str,
    #[prop(into)] is_on: Getter<bool>,
    #[prop(into)] on_press: OnPress,
) -> AnyView {
    view! {
        <label class="tick" data-explains=explains>
            <input type="checkbox" prop:checked=move || (is_on.0)() on:change=move |_| (on_press.0)() />
            {label}
        </label>
    }
    .into_any()
}

/// Text in which what stands between backticks is code.
#[component]
pub fn Words(#[prop(into)] text: String) -> AnyView {
    let piece = |(index, piece): (usize, &str)| match (index % 2, piece.to_owned()) {
        (1, code) => view! { <code>{code}</code> }.into_any(),
        (_, words) => words.into_any(),
    };
    text.split('`').enumerate().map(piece).collect::<Vec<_>>().into_any()
}

/// How an exchange went.
#[component]
pub fn Outcome(summary: (Tone, String)) -> AnyView {
    let (tone, text) = summary;
    view! { <span class=format!("verdict {}", tone.id())>{format!("{} {text}", tone.mark())}</span> }.into_any()
}

/// A part of a view that is built again when what it reads changes.
pub fn live(build: impl Fn() -> Option<AnyView> + Send + 'static) -> AnyView {
    let build: Box<dyn Fn() -> Option<AnyView> + Send> = Box::new(build);
    (move || build()).into_any()
}

/// A part of a view that is there while a condition holds, and is built only when that changes.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    build: impl Fn() -> AnyView + Send + 'static,
) -> AnyView {
    fn inner(condition: Box<dyn Fn() -> bool + Send + Sync>, build: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
        let holds = Memo::new(move |_| condition());
        live(move || holds.get().then(|| untrack(&build)))
    }
    inner(Box::new(condition), Box::new(build))
}

/// A list whose items stay as long as their keys do.
pub fn keyed(
    keys: impl Fn() -> Vec<String> + Send + 'static,
    item: impl Fn(String) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    type Item = std::sync::Arc<dyn Fn(String) -> AnyView + Send + Sync>;
    fn inner(keys: Box<dyn Fn() -> Vec<String> + Send>, item: Item) -> AnyView {
        view! { <For each=keys key=String::clone children=move |key| untrack(|| item(key)) /> }.into_any()
    }
    inner(Box::new(keys), std::sync::Arc::new(item))
}
