//! The search page. Its address holds the query, so that Back and reload keep it.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement, UrlSearchParams};

use crate::course::search::{Query, Section};
use crate::protocol::json::{self, clip};
use crate::ui::dom;
use crate::ui::widgets::{Button, live, when};

const RESULTS_AT_A_TIME: usize = 30;

pub fn attach(page: &Element, data: &str) -> Result<(), String> {
    let sections: Vec<Section> = json::read(data)?;
    let Some(input) = dom::find(page, "input").map(JsCast::unchecked_into::<HtmlInputElement>) else { return Ok(()) };
    let parameters = location().search().and_then(|search| UrlSearchParams::new_with_str(&search));
    if let Some(asked) = parameters.ok().and_then(|it| it.get("q")).filter(|_| input.value().is_empty()) {
        input.set_value(&asked);
    }
    if input.value().is_empty() {
        input.focus().ok();
    }
    let text = RwSignal::new(input.value());
    dom::on(&input, "input", move |event| text.set(event_target_value(event)));
    dom::watch(move || {
        let address = format!("?q={}", js_sys::encode_uri_component(&text.read()));
        let address = if text.read().is_empty() { "./" } else { &address };
        window().history().and_then(|it| it.replace_state_with_url(&it.state()?, "", Some(address))).ok();
    });
    dom::mount(page, "[data-results]", move || view! { <Results sections text /> }.into_any());
    Ok(())
}

#[component]
fn Results(sections: Vec<Section>, text: RwSignal<String>) -> AnyView {
    let query = Memo::new(move |_| Query::new(&text.read()));
    let results = Memo::new(move |_| query.read().run(&sections));
    let limit = RwSignal::new(RESULTS_AT_A_TIME);
    let status = move || match (results.read().sections.len(), results.read().is_partial) {
        _ if query.read().is_empty() => String::new(),
        (0, _) => "No section has that. Try fewer words.".into(),
        (count, true) => format!("No section has every word. Sections with most of them: {count}"),
        (count, false) => format!("Sections found: {count}"),
    };
    let items = live(move || {
        let results = results.read();
        Some(
            results
                .sections
                .iter()
                .take(limit.get())
                .map(|it| result(it, &query.read()))
                .collect::<Vec<_>>()
                .into_any(),
        )
    });
    let more =
        move || view! { <Button label="Show more" on_press=move || *limit.write() += RESULTS_AT_A_TIME /> }.into_any();
    view! {
        <p role="status">{status}</p>
        <ol>{items}</ol>
        {when(move || results.read().sections.len() > limit.get(), more)}
    }
    .into_any()
}

fn result(section: &Section, query: &Query) -> AnyView {
    let word = |(word, is_match): (String, bool)| match (clip(&word, 60), is_match) {
        (word, true) => view! {
            <mark>{word}</mark>
            " "
        }
        .into_any(),
        (word, false) => format!("{word} ").into_any(),
    };
    view! {
        <li>
            <p class="kicker">{section.page.clone()}</p>
            <a href=dom::site_url(&section.url)>{section.title.clone()}</a>
            <p>{query.excerpt(section).into_iter().map(word).collect::<Vec<_>>()}"…"</p>
        </li>
    }
    .into_any()
}
