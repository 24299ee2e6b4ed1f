//! How messages are framed: lines on stdio, and requests, responses and event streams on HTTP.

pub mod http;
pub mod lines;
pub mod sse;
pub mod transcript;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Transport {
    #[default]
    Http,
    Stdio,
}

impl Transport {
    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn other(self) -> Self {
        match self {
            Self::Http => Self::Stdio,
            Self::Stdio => Self::Http,
        }
    }
}
