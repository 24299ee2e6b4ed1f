//! The few things that differ between a page and a terminal: tasks, time, randomness and the sandbox's host.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod native;

#[cfg(target_arch = "wasm32")]
pub use browser::*;
#[cfg(not(target_arch = "wasm32"))]
pub use native::*;

use futures::future::{AbortHandle, Either, FutureExt, abortable, select};
use std::pin::pin;

/// Work that goes on until it ends or this value is dropped.
pub struct BackgroundTask(AbortHandle);

impl BackgroundTask {
    pub fn start(work: impl Future<Output = ()> + 'static) -> Self {
        let (work, abort) = abortable(work.boxed_local());
        let own = abort.clone();
        spawn(async move {
            work.await.ok();
            own.abort();
        });
        Self(abort)
    }

    pub fn has_ended(&self) -> bool {
        self.0.is_aborted()
    }
}

impl Drop for BackgroundTask {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Gives up on `work` after `ms` milliseconds.
pub async fn within<T>(ms: u32, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(sleep(ms))).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}

pub fn uuid() -> String {
    let [a, b, c, d] = [random(), random(), random(), random()];
    format!("{a:08x}-{:04x}-4{:03x}-8{:03x}-{:04x}{d:08x}", b >> 16, b & 0xfff, c & 0xfff, c >> 16)
}
