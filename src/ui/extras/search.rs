//! Searches the text of the course.

use leptos::prelude::*;
use serde_json::Value;
use web_sys::Element;

use super::super::dom::{self, Job, escape};
use crate::platform;
use crate::protocol::json::{self, Loosely, clip};

const MAX_RESULTS: usize = 30;
const WORDS_BEFORE_MATCH: usize = 8;

pub fn enter(page: Element) {
    let (Some(input), Some(results)) = (dom::find(&page, "input"), dom::find(&page, "[data-results]")) else { return };
    let typed = js_sys::Reflect::get(&input, &"value".into()).ok().and_then(|value| value.as_string());
    let (query, index) = (RwSignal::new(typed.unwrap_or_default()), RwSignal::new(Ok(Value::Null)));
    dom::on(&input, "input", move |event| query.set(event_target_value(event)));
    let url = dom::site_url(&dom::data(&page, "data"));
    Job::new().start(async move { index.set(platform::fetch_text(&url).await.and_then(|text| json::parse(&text))) });
    dom::watch(move || {
        results.set_inner_html(&match &*index.read() {
            Ok(index) => search(index.items(), &query.read().to_ascii_lowercase()),
            Err(problem) => escape(problem),
        });
    });
}

fn search(sections: &[Value], query: &str) -> String {
    let words: Vec<&str> = query.split_whitespace().collect();
    if words.is_empty() || sections.is_empty() {
        return String::new();
    }
    let score = |section: &Value| {
        let (title, text) = (
            format!("{} {}", section["page"].text(), section["title"].text()).to_ascii_lowercase(),
            section["text"].text().to_ascii_lowercase(),
        );
        words
            .iter()
            .map(|word| {
                Some(10 * title.matches(word).count() + text.matches(word).count().min(5)).filter(|score| *score > 0)
            })
            .sum::<Option<usize>>()
    };
    let ranked = |section| Some((u64::MAX - score(section)? as u64, result(section, &words)));
    let found: Vec<_> = sections.iter().filter_map(ranked).collect();
    format!("<p role=\"status\">Sections found: {}</p><ol>{}</ol>", found.len(), dom::in_order(found, MAX_RESULTS))
}

fn result(section: &Value, wanted: &[&str]) -> String {
    let is_hit = |word: &str| wanted.iter().any(|wanted| word.to_ascii_lowercase().contains(wanted));
    let words: Vec<&str> = section["text"].text().split_whitespace().collect();
    let start = words.iter().position(|word| is_hit(word)).unwrap_or_default().saturating_sub(WORDS_BEFORE_MATCH);
    let shown = |word: &&str| {
        if is_hit(word) { format!("<mark>{}</mark> ", escape(word)) } else { escape(&clip(word, 60)) + " " }
    };
    let excerpt: String = words.iter().skip(start).take(4 * WORDS_BEFORE_MATCH).map(shown).collect();
    let [url, page, title] =
        [&dom::site_url(section["url"].text()), section["page"].text(), section["title"].text()].map(escape);
    format!(
        "<li><p class=\"kicker\">{page}</p><a href=\"{url}\">{title}</a><p>{}{excerpt}…</p></li>",
        if start > 0 { "… " } else { "" }
    )
}
