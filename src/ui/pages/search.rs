//! Searches the text of the course.

use leptos::prelude::*;
use std::cmp::Reverse;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};

use crate::course::Section;
use crate::platform;
use crate::protocol::json::{self, clip};
use crate::ui::App;
use crate::ui::dom::{self, Job, escape};

const MAX_RESULTS: usize = 30;
const WORDS_BEFORE_MATCH: usize = 8;
const WORDS_IN_EXCERPT: usize = 32;
const POINTS_IN_TITLE: usize = 10;
const MAX_POINTS_IN_TEXT: usize = 5;

pub fn enter(_: App, page: &Element) {
    let Some(input) = dom::find(page, "input") else { return };
    let Some(results) = dom::find(page, "[data-results]") else { return };
    let query = RwSignal::new(input.unchecked_ref::<HtmlInputElement>().value());
    let sections = RwSignal::new(Ok(Vec::<Section>::new()));
    dom::on(&input, "input", move |event| query.set(event_target_value(event)));
    let url = dom::site_url(&dom::data(page, "data"));
    Job::new().start(async move { sections.set(platform::fetch_text(&url).await.and_then(|text| json::read(&text))) });
    dom::watch(move || {
        results.set_inner_html(&match &*sections.read() {
            Ok(sections) => search(sections, &query.read().to_ascii_lowercase()),
            Err(problem) => escape(problem),
        });
    });
}

fn search(sections: &[Section], query: &str) -> String {
    let words: Vec<&str> = query.split_whitespace().collect();
    if words.is_empty() || sections.is_empty() {
        return String::new();
    }
    let mut found: Vec<_> = sections.iter().filter_map(|section| Some((score(section, &words)?, section))).collect();
    found.sort_by_key(|(score, _)| Reverse(*score));
    let items: String = found.iter().take(MAX_RESULTS).map(|(_, section)| result(section, &words)).collect();
    format!("<p role=\"status\">Sections found: {}</p><ol>{items}</ol>", found.len())
}

/// `None` unless the section has every word.
fn score(section: &Section, words: &[&str]) -> Option<usize> {
    let title = format!("{} {}", section.page, section.title).to_ascii_lowercase();
    let text = section.text.to_ascii_lowercase();
    let points = |word: &&str| {
        let points = POINTS_IN_TITLE * title.matches(word).count() + text.matches(word).count().min(MAX_POINTS_IN_TEXT);
        (points > 0).then_some(points)
    };
    words.iter().map(points).sum()
}

fn result(section: &Section, wanted: &[&str]) -> String {
    let is_hit = |word: &str| wanted.iter().any(|wanted| word.to_ascii_lowercase().contains(wanted));
    let words: Vec<&str> = section.text.split_whitespace().collect();
    let start = words.iter().position(|word| is_hit(word)).unwrap_or_default().saturating_sub(WORDS_BEFORE_MATCH);
    let shown = |word: &&str| {
        if is_hit(word) { format!("<mark>{}</mark> ", escape(word)) } else { escape(&clip(word, 60)) + " " }
    };
    let excerpt: String = words.iter().skip(start).take(WORDS_IN_EXCERPT).map(shown).collect();
    format!(
        "<li><p class=\"kicker\">{}</p><a href=\"{}\">{}</a><p>{}{excerpt}…</p></li>",
        escape(&section.page),
        escape(&dom::site_url(&section.url)),
        escape(&section.title),
        if start > 0 { "… " } else { "" }
    )
}
