//! Which language a file is in.

use serde::{Deserialize, Serialize};
use strum::EnumString;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    /// Or JavaScript.
    #[default]
    TypeScript,
    Python,
}

impl Language {
    /// By the first line that only one of them could have. A pasted file has no name to go by.
    pub fn of(text: &str) -> Self {
        text.trim_start_matches('\u{feff}').lines().find_map(Self::of_line).unwrap_or_default()
    }

    fn of_line(line: &str) -> Option<Self> {
        let (first_word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let rest = rest.split('#').next().unwrap_or_default().trim();
        let is_python = match first_word {
            _ if line.starts_with("\"\"\"") || line.starts_with("'''") => true,
            _ if line.starts_with("//") || line.starts_with("/*") => false,
            "const" | "let" | "var" | "export" | "function" => false,
            "import" if rest.starts_with("mcp") && !rest.contains(" from") => true,
            // Anything less may be Python, or TypeScript that is still being typed.
            "import" if rest.split(';').next().is_some_and(|it| it.contains(['\'', '"', '{', '*'])) => false,
            "def" => true,
            "from" if rest.contains(" import") => true,
            "async" if rest.starts_with("def ") => true,
            _ => return None,
        };
        Some(if is_python { Self::Python } else { Self::TypeScript })
    }
}
