//! The parts of the page that are downloaded only when they are wanted.
//!
//! The page is one program. `scripts/split-wasm` moves the code that only a function below can reach into a file
//! of its own, and calling that function fetches the file. So nothing outside a pack may name what is in it.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};
use web_sys::Element;

use super::dom::Job;
use super::notices::Action;
use super::{App, bench, cards, pages};
use crate::project::share::Shared;
use crate::project::{self, Outcome};

pub const NOT_DOWNLOADED: &str = "Could not download this page's tools. Check the connection and try again.";

type Loaded<Entry> = Result<Entry, SplitLoaderError>;
/// Brings a page, or a part of it, to life.
type Attach = fn(App, &Element);
type Export = fn(Shared, Vec<Option<Outcome>>) -> LocalBoxFuture<'static, Result<Vec<u8>, String>>;

/// What a page with a bench can do without until its first reply: the cards and their grader, and the bench's forms.
#[wasm_split(controls, fallible, wasm_split_path = leptos::wasm_split)]
pub fn controls() -> Loaded<Attach> {
    Ok(|app, page| {
        app.bench.late_views.set(Some(bench::LateViews::new()));
        cards::attach(app, page);
    })
}

#[wasm_split(controls, fallible, wasm_split_path = leptos::wasm_split)]
pub fn review() -> Loaded<Attach> {
    Ok(pages::review::enter)
}

#[wasm_split(playground, fallible, wasm_split_path = leptos::wasm_split)]
pub fn playground() -> Loaded<Attach> {
    Ok(pages::playground::attach)
}

#[wasm_split(navigation, fallible, wasm_split_path = leptos::wasm_split)]
pub fn home() -> Loaded<Attach> {
    Ok(pages::home::enter)
}

#[wasm_split(navigation, fallible, wasm_split_path = leptos::wasm_split)]
pub fn search() -> Loaded<Attach> {
    Ok(pages::search::enter)
}

#[wasm_split(doctor, fallible, wasm_split_path = leptos::wasm_split)]
pub fn doctor() -> Loaded<Attach> {
    Ok(pages::doctor::enter)
}

#[wasm_split(export, fallible, wasm_split_path = leptos::wasm_split)]
pub fn export() -> Loaded<Export> {
    Ok(|draft, outcomes| project::export_as_zip(draft, outcomes).boxed_local())
}

/// Attaches a pack to the current page once it has come. If it does not come, the learner can ask again.
pub fn attach<Loading>(app: App, page: &Element, load: fn() -> Loading)
where
    Loading: Future<Output = Loaded<Attach>> + 'static,
{
    let Some(owner) = Owner::current() else { return };
    try_to_attach(app, page.clone(), owner, Job::new(), load);
}

fn try_to_attach<Loading>(app: App, page: Element, owner: Owner, job: Job, load: fn() -> Loading)
where
    Loading: Future<Output = Loaded<Attach>> + 'static,
{
    job.start(async move {
        match load().await {
            Ok(attach) => owner.with(|| attach(app, &page)),
            Err(_) => {
                let retry = move || try_to_attach(app, page.clone(), owner.clone(), job, load);
                app.notices.offer(NOT_DOWNLOADED, Action::new("Try again", retry));
            }
        }
    });
}
