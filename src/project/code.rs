//! Puts a TypeScript file together from pieces, each of which brings its own imports.

use serde_json::Value;

/// The template at this path under `templates/`, without its ending.
macro_rules! template {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/project/templates/", $path, ".ts.in"))
    };
}
pub(super) use template;

#[derive(Default)]
pub struct Code {
    imports: Vec<String>,
    blocks: Vec<String>,
}

impl Code {
    /// The lines at the top of `piece` that begin with `import` join the file's imports, in the order given.
    pub fn add(&mut self, piece: &str) -> &mut Self {
        let mut lines = piece.lines().peekable();
        while let Some(import) = lines.next_if(|line| line.starts_with("import ")) {
            if !self.imports.iter().any(|known| known == import) {
                self.imports.push(import.into());
            }
        }
        let block = lines.collect::<Vec<_>>().join("\n");
        if !block.trim().is_empty() {
            self.blocks.push(block.trim_matches('\n').into());
        }
        self
    }

    pub fn finish(&self) -> String {
        format!("{}\n", [self.imports.join("\n"), self.blocks.join("\n\n")].join("\n\n").trim())
    }
}

/// A value as code, for a place that is indented by one level.
pub fn literal(value: &Value) -> String {
    // In JavaScript a plain `"__proto__":` would set the prototype, and not a field.
    format!("{value:#}").replace('\n', "\n  ").replace("  \"__proto__\":", "  [\"__proto__\"]:")
}
