//! A lesson's list of headings, with the progress under each. It also notes how far the learner has read.

use leptos::html::Details;
use leptos::prelude::*;

use crate::course::ContentsEntry;
use crate::course::progress::Place;
use crate::ui::{bench, dom, scroll, store};

/// What starts above this part of the window has been reached.
const READING_LINE: f64 = 0.4;

/// The id of the last element with this selector that has been reached.
fn reached(selector: &str) -> String {
    let line = READING_LINE * f64::from(dom::root().client_height());
    let all = dom::find_all(&dom::root(), selector);
    all.iter().rfind(|it| it.get_bounding_client_rect().top() < line).map(|it| it.id()).unwrap_or_default()
}

#[component]
pub fn Contents(entries: Vec<ContentsEntry>) -> AnyView {
    let current = RwSignal::new(reached(".text h2[id]"));
    scroll::after_each_scroll(move || {
        current.set(reached(".text h2[id]"));
        bench().keep_place(Place::Text, &reached(".text h2[id], [data-slot]"));
    });
    let list = NodeRef::<Details>::new();
    let close = move |_| list.get_untracked().iter().for_each(|list| list.set_open(false));
    let (mut segments, mut items) = (vec![], vec![]);
    for ContentsEntry { anchor, title, records } in entries {
        let total = records.len();
        let done = Memo::new(move |_| records.iter().filter(|key| store().is_done(key)).count());
        let href = format!("#{anchor}");
        let is_current = Memo::new(move |_| *current.read() == anchor);
        let is_current = move || is_current.get().to_string();
        let tally = move || match done.get() {
            _ if total == 0 => String::new(),
            done if done == total => "✓ done".into(),
            done => format!("{done} of {total}"),
        };
        let style = move || format!("--done:{}%", 100 * done.get() / total.max(1));
        segments.push(view! { <i style=style data-current=is_current></i> }.into_any());
        let link = view! {
            <a href=href aria-current=is_current on:click=close>
                {title}
            </a>
        };
        items.push(view! { <li>{link}<small>{tally}</small></li> }.into_any());
    }
    view! {
        <details node_ref=list>
            <summary>
                <span class="kicker">"Contents"</span>
                <span class="segments-bar">{segments}</span>
            </summary>
            <nav aria-label="Contents">
                <ol>{items}</ol>
            </nav>
        </details>
    }
    .into_any()
}
