//! The course map: where to go on, and the learner's records as a whole.

use web_sys::Element;

use super::tally;
use crate::course::progress::{self, DELETED, MAX_EXPORT_BYTES, PLACE, PLAYGROUND, THEME};
use crate::ui::dom::{self, Job};
use crate::ui::{App, files};

pub fn enter(app: App, page: &Element) {
    let lessons = dom::find_all(page, "[data-slug]");
    let resume = dom::find(page, "[data-resume]");
    dom::watch(move || {
        let place = app.store.preference(PLACE);
        let Some(at) = lessons.iter().position(|lesson| place == Some(dom::data(lesson, "slug"))) else {
            return;
        };
        let is_unfinished = |lesson: &&Element| {
            dom::find(lesson, "[data-items]").map(|meter| tally(app, &meter)).is_some_and(|(done, total)| done < total)
        };
        let next = lessons[at..].iter().chain(&lessons).find(is_unfinished).unwrap_or(&lessons[at]);
        for resume in resume.iter() {
            dom::set(resume, "href", &dom::site_url(&format!("lessons/{}/", dom::data(next, "slug"))));
            resume.set_text_content(Some(&format!("Continue: {}", dom::data(next, "title"))));
        }
    });
    dom::on_click(page, "[data-action=export]", move |_| app.store.export());
    dom::on_click(page, "[data-action=reset-all]", move |_| {
        app.store.reset("Every lesson is back at its start. Playground drafts are kept.", &|key| {
            key != THEME && !key.starts_with(DELETED) && !progress::is_of_lesson(key, PLAYGROUND)
        });
    });
    let job = Job::new();
    for input in dom::find_all(page, "[data-action=import]") {
        dom::on(&input, "change", move |event| {
            let Some(file) = files::of_event(event) else { return };
            job.start(async move { app.store.import(files::read_text(&file, MAX_EXPORT_BYTES).await) });
        });
    }
}
