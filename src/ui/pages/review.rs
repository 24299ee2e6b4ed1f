//! Asks again the questions that were missed.

use leptos::prelude::*;
use web_sys::Element;

use super::lesson;
use crate::course::progress::{self, Record};
use crate::ui::cards::question::{self, Place};
use crate::ui::dom::{self, Job, escape};
use crate::ui::{App, router};

pub fn enter(app: App, page: &Element) {
    let (Some(owner), Some(list)) = (Owner::current(), dom::find(page, "[data-missed]")) else { return };
    let missed: Vec<String> = app
        .store
        .records
        .read_untracked()
        .iter()
        .filter(|(_, record)| matches!(record, Record::Answer(answer) if answer.missed))
        .map(|(key, _)| key.clone())
        .collect();
    let slugs: Vec<String> = dom::data(&list, "missed")
        .split(' ')
        .filter(|slug| missed.iter().any(|key| progress::is_of_lesson(key, slug)))
        .map(str::to_owned)
        .collect();
    if let Some(none) = dom::find(page, "[data-none]") {
        dom::set_hidden(&none, !slugs.is_empty());
    }
    Job::new().start(async move {
        for slug in slugs {
            if let Err(problem) = add_lesson(app, &owner, &list, &slug, &missed).await {
                app.notices.tell(problem);
            }
        }
    });
}

async fn add_lesson(app: App, owner: &Owner, list: &Element, slug: &str, missed: &[String]) -> Result<(), String> {
    let url = dom::site_url(&format!("lessons/{slug}/"));
    let source = router::fetch_page(&url).await?;
    let lesson = lesson::fetch(&source).await?;
    list.insert_adjacent_html(
        "beforeend",
        &format!("<h2><a href=\"{}\">{}</a></h2>", escape(&url), escape(&lesson.title)),
    )
    .ok();
    for (index, asked) in
        lesson.questions.iter().enumerate().filter(|(_, asked)| missed.contains(&progress::answer_key(slug, &asked.id)))
    {
        let Some(card) = dom::find(&source, &format!("[data-question=\"{}\"]", asked.id)) else { continue };
        dom::set_hidden(&card, false);
        list.append_child(&card).ok();
        owner.with(|| question::attach(app, lesson.clone(), index, card, Place::Review));
    }
    Ok(())
}
