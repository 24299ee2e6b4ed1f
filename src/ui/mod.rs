//! The page. Lessons arrive as finished HTML, and this mounts components in their slots.
//! It draws the `model`, and holds no rule of the protocol or of grading.

mod bench;
mod cards;
mod chat;
mod controls;
mod dom;
mod export;
mod files;
mod layout;
mod notices;
mod packs;
mod pages;
mod relay;
mod router;
mod scroll;
mod storage;
mod tips;
mod widgets;
mod wire;

use leptos::prelude::*;

use crate::course::PATIENCE_MS;
use crate::model::{Bench, Notices, Store, Tracked};
use crate::sandbox::Sandbox;

/// What outlives each page.
struct App {
    store: &'static Store,
    notices: &'static Notices,
    bench: &'static Bench,
    /// Grading and demonstrations have sandboxes of their own, so that a loop in one stops nothing else.
    grader: Sandbox,
    demonstrator: Sandbox,
    late_views: Tracked<Option<bench::LateViews>>,
    /// Asks the editor to take the focus, at this line if one is given.
    editor_focus: Tracked<Option<Option<usize>>>,
    /// There is work to keep, and the browser has not promised to keep it.
    needs_backup: Tracked<bool>,
}

thread_local! {
    static APP: &'static App = {
        let notices = Notices::new();
        let store = Store::open(storage::lasting(), notices);
        Box::leak(Box::new(App {
            store,
            notices,
            bench: Bench::new(store, notices, Sandbox::new(PATIENCE_MS)),
            grader: Sandbox::new(PATIENCE_MS),
            demonstrator: Sandbox::new(PATIENCE_MS),
            late_views: Tracked::default(),
            editor_focus: Tracked::default(),
            needs_backup: Tracked::default(),
        }))
    };
}

// A view must be `Send`, so it cannot hold the model. It calls these instead.
fn app() -> &'static App {
    APP.with(|app| *app)
}

fn bench() -> &'static Bench {
    app().bench
}

fn store() -> &'static Store {
    app().store
}

fn notices() -> &'static Notices {
    app().notices
}

/// A value of one page that views may copy a handle to, though it is not `Send`.
type Local<T> = StoredValue<T, LocalStorage>;

pub fn start() {
    dom::report_panics();
    dom::mount_for_good(|| {
        storage::follow();
        layout::follow();
        scroll::follow();
        router::start();
        view! { <notices::NoticeBar /> }.into_any()
    });
}
