//! How messages are framed: lines on stdio, and requests, responses and event streams on HTTP.

pub mod http;
pub mod lines;
pub mod sse;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    #[default]
    Http,
    Stdio,
}

impl Transport {
    pub fn id(self) -> &'static str {
        ["http", "stdio"][self as usize]
    }
}
