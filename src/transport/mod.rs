//! How messages are framed: lines on stdio, and requests, responses and event streams on HTTP.

pub mod http;
pub mod lines;
pub mod sse;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
