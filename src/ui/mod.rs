//! The page. Lessons arrive as finished HTML, and this brings their slots to life.
//! No rule of the protocol or of grading lives here.

mod bench;
mod cards;
mod dom;
mod files;
mod notices;
mod packs;
mod pages;
mod router;
mod store;
mod wire;

use leptos::prelude::*;

use crate::course::PATIENCE_MS;
use crate::sandbox::Sandbox;
use bench::Bench;
use notices::Notices;
use store::Store;

/// What outlives each page.
#[derive(Clone, Copy)]
struct App {
    store: Store,
    notices: Notices,
    bench: Bench,
    /// Grading and demonstrations have sandboxes of their own, so that a loop in one stops nothing else.
    grader: Local<Sandbox>,
    demonstrator: Local<Sandbox>,
}

/// A value that views may copy a handle to, though it is not `Send`.
type Local<T> = StoredValue<T, LocalStorage>;

pub fn start() {
    dom::report_panics();
    dom::mount_for_good(|| {
        let notices = Notices::new();
        let store = Store::open(notices);
        let sandbox = || StoredValue::new_local(Sandbox::new(PATIENCE_MS));
        let app = App {
            store,
            notices,
            bench: Bench::new(store, notices, sandbox()),
            grader: sandbox(),
            demonstrator: sandbox(),
        };
        wire::explain_on_hover();
        router::start(app);
        notices.view(store)
    });
}
