//! Back and reload return to where the learner was. Each entry of the history holds how far its page was scrolled.

use leptos::prelude::*;
use std::cell::RefCell;

use super::dom::{self, Job};
use crate::platform;

/// Safari allows only so many changes to the history in a minute.
const PAUSE_MS: u32 = 300;

#[derive(Clone)]
enum Destination {
    Offset(f64),
    Anchor(String),
}

thread_local! {
    /// Where to go again once the page has its full height, unless the learner has moved on.
    static PENDING: RefCell<Option<Destination>> = const { RefCell::new(None) };
}

pub fn follow() {
    aim(&location().href().unwrap_or_default(), true);
    after_each_scroll(remember);
    for event in ["wheel", "touchstart", "pointerdown", "keydown"] {
        dom::on_passively(&window(), event, |_| PENDING.set(None));
    }
}

pub fn after_each_scroll(action: impl Fn() + Copy + 'static) {
    let pause = Job::new();
    dom::on_passively(&window(), "scroll", move |_| {
        pause.start(async move {
            platform::sleep(PAUSE_MS).await;
            action();
        });
    });
}

pub fn remember() {
    if PENDING.with_borrow(Option::is_none) {
        let offset = window().scroll_y().unwrap_or_default();
        window().history().and_then(|history| history.replace_state(&offset.into(), "")).ok();
    }
}

/// `is_return` is for an entry of the history that has been shown before.
pub fn aim(url: &str, is_return: bool) {
    let offset = window().history().and_then(|history| history.state()).ok().and_then(|state| state.as_f64());
    let anchor = url.split_once('#').map(|(_, id)| Destination::Anchor(id.into()));
    PENDING.set(offset.filter(|_| is_return).map(Destination::Offset).or(anchor));
}

/// `is_final` says that the page will not grow any more.
pub fn restore(is_final: bool) {
    match if is_final { PENDING.take() } else { PENDING.with_borrow(Clone::clone) } {
        Some(Destination::Offset(offset)) => window().scroll_to_with_x_and_y(0.0, offset),
        Some(Destination::Anchor(id)) => document().get_element_by_id(&id).iter().for_each(|it| it.scroll_into_view()),
        None => {}
    }
}
