//! Takes a server out of the workbook: as a link, or as a project on the official SDK.

mod cases;
pub mod share;

pub use cases::{Case, record};

use serde_json::json;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

use crate::server::{Generation, Mounting};

/// The template of that name for a generation.
macro_rules! template {
    ($generation:expr, $name:literal) => {
        match $generation {
            Generation::V1 => include_str!(concat!("templates/v1/", $name, ".in")),
            Generation::V2 => include_str!(concat!("templates/v2/", $name, ".in")),
        }
    };
}

/// A zip of the project, in a folder of this name.
pub fn export(name: &str, source: &str, mounting: &Mounting, cases: &[Case]) -> Result<Vec<u8>, String> {
    let mut zip = zip::ZipWriter::new(Cursor::new(vec![]));
    for (path, text) in files(name, source, mounting, cases) {
        zip.start_file(format!("{name}/{path}"), SimpleFileOptions::default()).map_err(|error| error.to_string())?;
        zip.write_all(text.as_bytes()).map_err(|error| error.to_string())?;
    }
    zip.finish().map(Cursor::into_inner).map_err(|error| error.to_string())
}

/// A name that npm, a shell and a file system all take as it is.
pub fn package_name(draft: &str) -> String {
    let stem = draft.trim_end_matches(".ts").trim_end_matches(".mjs").to_lowercase();
    let words: Vec<&str> =
        stem.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "mcp-server".into() } else { words.join("-") }
}

fn files(name: &str, source: &str, mounting: &Mounting, cases: &[Case]) -> Vec<(&'static str, String)> {
    let generation = mounting.generation.unwrap_or_default();
    let (handle, is_raw) = (Handle::find(source), mounting.generation.is_none());
    let serves_stdio = is_raw || source.contains("serveStdio(") || source.contains("new StdioServerTransport(");
    let listens = source.contains(".listen(");
    let entry = |template: &str| handle.as_ref().map(|handle| template.replace("// FACTORY\n", &handle.import()));
    let itself = || "// server.ts serves this transport itself.\nimport './server.ts';\n".to_owned();
    let stdio = if serves_stdio { Some(itself()) } else { entry(template!(generation, "stdio.ts")) };
    let http = if listens { Some(itself()) } else { entry(template!(generation, "http.ts")) };
    let tests: String = cases.iter().map(Case::to_test).collect();
    let test = stdio
        .is_some()
        .then(|| format!("{}{}{tests}", template!(generation, "client.ts"), include_str!("templates/answers.ts.in")));
    let missing =
        [("stdio.ts", stdio.is_none()), ("http.ts", http.is_none())].into_iter().filter(|(_, is_missing)| *is_missing);
    let missing: String = missing.map(|(file, _)| format!("\nThere is no `{file}`: it needs `server.ts` to have a named factory on the SDK, such as `createServer`.\n")).collect();
    let files = [
        ("package.json", Some(manifest(name, generation))),
        ("README.md", Some(include_str!("templates/README.md").replace("NAME", name) + &missing)),
        (
            "server.ts",
            Some(source.to_owned() + &handle.as_ref().map(|handle| handle.export(source)).unwrap_or_default()),
        ),
        ("stdio.ts", stdio),
        ("http.ts", http),
        ("server.test.ts", test),
    ];
    files.into_iter().filter_map(|(path, text)| Some((path, text?))).collect()
}

fn manifest(name: &str, generation: Generation) -> String {
    let (dependencies, for_tests) = match generation {
        Generation::V1 => {
            (json!({ "@modelcontextprotocol/sdk": "1.30.0", "tsx": "4.23.18", "zod": "3.25.76" }), json!({}))
        }
        Generation::V2 => (
            json!({ "@modelcontextprotocol/node": "2.1.1", "@modelcontextprotocol/server": "2.3.1", "tsx": "4.23.18", "zod": "4.6.7" }),
            json!({ "@modelcontextprotocol/client": "2.3.1" }),
        ),
    };
    let scripts = json!({ "stdio": "tsx stdio.ts", "http": "tsx http.ts", "test": "tsx --test server.test.ts" });
    let manifest = json!({ "name": name, "private": true, "type": "module", "scripts": scripts, "dependencies": dependencies, "devDependencies": for_tests });
    format!("{manifest:#}\n")
}

/// The top-level name by which an entry point gets a server out of the learner's file.
enum Handle {
    Factory(String),
    /// One server, so each further one takes a fresh import.
    Single(String),
}

impl Handle {
    fn find(source: &str) -> Option<Self> {
        let declarations = || source.lines().filter_map(|line| Some((declared_name(line)?, line)));
        let is_passed = |name: &str| {
            ["serveStdio(", "createMcpHandler("]
                .iter()
                .any(|call| [")", ","].iter().any(|end| source.contains(&format!("{call}{name}{end}"))))
        };
        let is_builder = |name: &str| {
            name.ends_with("Server") && ["create", "build", "make", "get"].iter().any(|verb| name.starts_with(verb))
        };
        let factory = declarations().find(|(name, _)| is_builder(name) || is_passed(name)).map(|(name, _)| name);
        let by_default = source
            .lines()
            .any(|line| {
                ["function", "async", "("].iter().any(|start| line.starts_with(&format!("export default {start}")))
            })
            .then_some("default");
        let single =
            || declarations().find(|(_, line)| line.contains("= new McpServer(") || line.contains("= new Server("));
        factory.or(by_default).map(|name| Self::Factory(name.into())).or_else(|| Some(Self::Single(single()?.0.into())))
    }

    fn export(&self, source: &str) -> String {
        let (Self::Factory(name) | Self::Single(name)) = self;
        let exports = |line: &str| {
            line.starts_with("export ")
                && (declared_name(line) == Some(name) || (line.starts_with("export {") && line.contains(name.as_str())))
        };
        if name == "default" || source.lines().any(exports) {
            String::new()
        } else {
            format!("\nexport {{ {name} }};\n")
        }
    }

    fn import(&self) -> String {
        match self {
            Self::Factory(name) if name == "createServer" => "import { createServer } from './server.ts';\n".into(),
            Self::Factory(name) => format!("import {{ {name} as createServer }} from './server.ts';\n"),
            Self::Single(name) => include_str!("templates/single.ts.in").replace("NAME", name),
        }
    }
}

/// The name that an unindented line declares.
fn declared_name(line: &str) -> Option<&str> {
    let line = line.trim_start_matches("export ").trim_start_matches("async ");
    let rest = ["function ", "const ", "let "].iter().find_map(|keyword| line.strip_prefix(keyword))?;
    rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$')
        .next()
        .filter(|name| !name.is_empty())
}
