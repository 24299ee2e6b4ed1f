//! The state of the page, in plain Rust. It alone says what is shown, sent, shared and graded.
//!
//! `ui` reads it and calls its methods, and native tests do the same. The store, the notices and the bench last as long
//! as the page, so they are `&'static`, and a background task or a callback can hold one freely.

pub mod bench;
pub mod chat;
pub mod comparison;
pub mod doctor;
pub mod inspector;
pub mod line_diff;
pub mod notices;
pub mod quiz;
pub mod request;
pub mod store;
pub mod task;
mod tracked;
pub mod wire;

pub use bench::Bench;
pub use notices::Notices;
pub use store::Store;
pub use tracked::Tracked;
pub use wire::Wire;
