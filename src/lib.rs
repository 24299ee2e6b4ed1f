//! MCP Workbook: a Model Context Protocol server, client and course that run in a page or a terminal.
//!
//! Each module depends only on those above it. See `docs/architecture.md`.

pub mod platform;

pub mod protocol;

pub mod trace;

pub mod transport;

pub mod sandbox;

pub mod server;

pub mod client;

pub mod target;

pub mod host;

pub mod course;

pub mod doctor;

#[cfg(not(target_arch = "wasm32"))]
pub mod relay;

pub mod project;

pub mod model;

#[cfg(target_arch = "wasm32")]
pub mod ui;

#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
