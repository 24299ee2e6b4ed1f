//! Takes a server out of the workbook: as a link, or as a project on the official SDK.

mod code;
mod entries;
mod environment;
mod readme;
pub mod replay;
mod shape;
pub mod share;
mod test_writer;

use serde_json::{Value, json};
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

use crate::course::PATIENCE_MS;
use crate::protocol;
use crate::sandbox::{Generation, Sandbox};
use entries::Entries;
use environment::{Environment, PartyFiles};
use shape::Shapes;
use share::Shared;
pub use test_writer::Outcome;

const HONO_VERSION: &str = "2.2.0";

/// Each file's path and text.
pub type ProjectFiles = Vec<(String, String)>;
/// Those whose paths are the same in every project.
type FixedFiles = Vec<(&'static str, String)>;

/// What a project is made from.
pub struct ExportInput {
    pub draft: Shared,
    /// For each step, what the wire showed. No test expects anything else.
    pub outcomes: Vec<Option<Outcome>>,
    pub parties: PartyFiles,
}

/// An error says why there can be no project.
pub async fn export(
    sandbox: &Sandbox,
    ExportInput { draft, outcomes, parties }: &ExportInput,
) -> Result<ProjectFiles, String> {
    let shapes = Shapes::observe(sandbox, draft).await?;
    let environment = Environment::of(draft, parties)?;
    let entries = Entries::plan(&shapes, draft)?;
    let tests = test_writer::write(sandbox, &shapes, &entries, draft, outcomes).await?;
    let name = package_name(&draft.name);
    let general = [
        ("package.json", manifest(&name, &shapes, &entries, &tests, &environment)),
        ("README.md", readme::write(&name, &entries, &tests, &environment)),
        ("tsconfig.json", include_str!("templates/tsconfig.json.in").into()),
        (".gitignore", "node_modules/\n.env\n".into()),
    ];
    let named = general.into_iter().chain(entries.files).chain(tests);
    let files = named.map(|(path, text)| (path.into(), text)).chain(environment.files).collect();
    Ok(files)
}

pub async fn export_as_zip(input: ExportInput) -> Result<Vec<u8>, String> {
    let files = export(&Sandbox::new(PATIENCE_MS), &input).await?;
    zip(&package_name(&input.draft.name), &files)
}

/// The files in a folder of this name.
pub fn zip(folder: &str, files: &ProjectFiles) -> Result<Vec<u8>, String> {
    let mut zip = zip::ZipWriter::new(Cursor::new(vec![]));
    for (path, text) in files {
        zip.start_file(format!("{folder}/{path}"), SimpleFileOptions::default()).map_err(|error| error.to_string())?;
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

/// The version that the sandbox is built with. An alias there has the form `npm:NAME@VERSION`.
fn version_of(package: &str) -> Value {
    let own = protocol::json::parse(include_str!("../../package.json")).unwrap_or_default();
    own["devDependencies"][package].as_str().and_then(|wanted| wanted.rsplit('@').next()).into()
}

fn manifest(name: &str, shapes: &Shapes, entries: &Entries, tests: &FixedFiles, environment: &Environment) -> String {
    let mut dependencies = match shapes.generation() {
        Some(Generation::V2) => {
            json!({ "@modelcontextprotocol/node": version_of("@modelcontextprotocol/node"), "@modelcontextprotocol/server": version_of("@modelcontextprotocol/server") })
        }
        Some(Generation::V1) => {
            json!({ "@hono/node-server": HONO_VERSION, "@modelcontextprotocol/sdk": version_of("sdk-v1") })
        }
        None if entries.http.is_some() => json!({ "@hono/node-server": HONO_VERSION }),
        None => json!({}),
    };
    dependencies["tsx"] = "4.23.18".into();
    dependencies["zod"] = version_of(if shapes.on_stdio.zod == 3 { "zod-v3" } else { "zod" });
    let mut for_development = json!({ "@types/node": version_of("@types/node") });
    if shapes.generation() == Some(Generation::V2) {
        for_development["@modelcontextprotocol/client"] = version_of("@modelcontextprotocol/client");
    }
    let test_files: Vec<&str> = tests.iter().map(|(path, _)| *path).filter(|path| path.ends_with(".test.ts")).collect();
    let tsx = if environment.settings.is_empty() { "tsx" } else { "tsx --env-file-if-exists=.env" };
    let mut scripts = json!({ "test": format!("{tsx} --test {}", test_files.join(" ")) });
    if !environment.parties.is_empty() {
        scripts["api"] = "tsx pretend/serve.ts".into();
        if dependencies.get("@hono/node-server").is_none() {
            for_development["@hono/node-server"] = HONO_VERSION.into();
        }
    }
    if entries.has_stdio {
        scripts["stdio"] = format!("{tsx} stdio.ts").into();
    }
    if entries.http.is_some() {
        scripts["http"] = format!("{tsx} http.ts").into();
    }
    let manifest = json!({
        "name": name,
        "private": true,
        "type": if shapes.on_stdio.is_common_js { "commonjs" } else { "module" },
        "engines": { "node": ">=26" },
        "scripts": scripts,
        "dependencies": dependencies,
        "devDependencies": for_development,
    });
    format!("{manifest:#}\n")
}
