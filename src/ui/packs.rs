//! The parts of the page that are downloaded only when they are wanted.
//!
//! The page is one program. `scripts/split-wasm` moves the code that only a function below can reach into a file
//! of its own, and calling that function fetches the file. Code that the core names stays in the core.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};
use web_sys::Element;

use super::dom::{self, Job};
use super::{notices, pages, scroll};
use crate::model::notices::Action;
use crate::platform;
use crate::project::{self, ExportInput};

pub const NOT_DOWNLOADED: &str = "Could not download this page's tools. Check the connection and try again.";

type Loaded<Entry> = Result<Entry, SplitLoaderError>;
/// Brings a page, or a part of it, to life. It also gets the text of the page's data.
type Attach = fn(&Element, &str) -> Result<(), String>;
type Load = fn() -> LocalBoxFuture<'static, Loaded<Attach>>;
type Export = fn(ExportInput) -> LocalBoxFuture<'static, Result<Vec<u8>, String>>;

/// What a page with a bench can do without until its first reply: the cards and their grader, and the bench's forms.
#[wasm_split(controls, fallible, wasm_split_path = leptos::wasm_split)]
pub fn controls() -> Loaded<Attach> {
    Ok(super::controls::attach)
}

#[wasm_split(controls, fallible, wasm_split_path = leptos::wasm_split)]
pub fn review() -> Loaded<Attach> {
    Ok(pages::review::attach)
}

#[wasm_split(playground, fallible, wasm_split_path = leptos::wasm_split)]
pub fn playground() -> Loaded<Attach> {
    Ok(pages::playground::attach)
}

#[wasm_split(controls, fallible, wasm_split_path = leptos::wasm_split)]
pub fn inspect() -> Loaded<Attach> {
    Ok(pages::inspect::attach)
}

#[wasm_split(navigation, fallible, wasm_split_path = leptos::wasm_split)]
pub fn home() -> Loaded<Attach> {
    Ok(pages::home::attach)
}

#[wasm_split(navigation, fallible, wasm_split_path = leptos::wasm_split)]
pub fn search() -> Loaded<Attach> {
    Ok(pages::search::attach)
}

#[wasm_split(doctor, fallible, wasm_split_path = leptos::wasm_split)]
pub fn doctor() -> Loaded<Attach> {
    Ok(pages::doctor::attach)
}

#[wasm_split(export, fallible, wasm_split_path = leptos::wasm_split)]
pub fn export() -> Loaded<Export> {
    Ok(|input| project::export_as_zip(input).boxed_local())
}

#[derive(Clone)]
struct Download {
    page: Element,
    owner: Owner,
    job: Job,
    load: Load,
    /// Empty if the pack needs none.
    data_path: String,
}

/// Attaches a pack to the current page once it has come. If it does not come, the learner can ask again.
pub fn attach(page: &Element, load: Load) {
    begin(page, load, dom::data(page, "data"));
}

/// The same, for a pack that does not wait for the page's data.
pub fn attach_without_data(page: &Element, load: Load) {
    begin(page, load, String::new());
}

fn begin(page: &Element, load: Load, data_path: String) {
    if let Some(owner) = Owner::current() {
        fetch(Download { page: page.clone(), owner, job: Job::new(), load, data_path });
    }
}

fn fetch(download: Download) {
    download.job.start(async move {
        let path = &download.data_path;
        let data = async {
            if path.is_empty() { Ok(String::new()) } else { platform::fetch_text(&dom::site_url(path)).await }
        };
        match futures::future::join((download.load)(), data).await {
            (Ok(attach), Ok(data)) => {
                download.owner.with(|| attach(&download.page, &data)).unwrap_or_else(|problem| notices().tell(problem));
                scroll::restore(true);
            }
            _ => notices().insist(NOT_DOWNLOADED, Action::new("Try again", move || fetch(download.clone()))),
        }
    });
}
