//! Cuts text that arrives in pieces into lines.

#[derive(Default)]
pub struct Lines {
    unfinished: String,
}

impl Lines {
    /// The lines that `text` completes, without their LF or CRLF.
    pub fn push(&mut self, text: &str) -> Vec<String> {
        let mut pieces = text.split('\n');
        self.unfinished.push_str(pieces.next().unwrap_or_default());
        let finish = |piece: &str| {
            let mut line = std::mem::replace(&mut self.unfinished, piece.into());
            line.truncate(line.strip_suffix('\r').map_or(line.len(), str::len));
            line
        };
        pieces.map(finish).collect()
    }

    pub fn unfinished(&self) -> &str {
        &self.unfinished
    }
}
