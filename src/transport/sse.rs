//! Server-sent events.

use serde_json::Value;

use super::lines::Lines;

pub fn frame(message: &Value) -> String {
    format!("event: message\ndata: {message}\n\n")
}

#[derive(Default)]
pub struct Reader {
    lines: Lines,
    data: Vec<String>,
    is_other_event: bool,
    /// Where a legacy client resumes if the stream breaks.
    pub last_id: Option<String>,
    pub retry_ms: Option<u32>,
}

impl Reader {
    /// The data of each `message` event that `text` completes.
    pub fn push(&mut self, text: &str) -> Vec<String> {
        self.lines.push(text).iter().filter_map(|line| self.read(line)).collect()
    }

    fn read(&mut self, line: &str) -> Option<String> {
        if line.is_empty() {
            let data = std::mem::take(&mut self.data).join("\n");
            return (!std::mem::take(&mut self.is_other_event) && !data.is_empty()).then_some(data);
        }
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "data" => self.data.push(value.into()),
            "event" => self.is_other_event = !matches!(value, "message" | ""),
            "id" => self.last_id = Some(value.into()),
            "retry" => self.retry_ms = value.parse().ok().or(self.retry_ms),
            _ => {}
        }
        None
    }
}
