//! Takes a server out of the workbook: as a link, or as a project on the official SDK.

mod code;
mod entries;
mod environment;
mod manifest;
mod python;
mod readme;
pub mod replay;
mod shape;
pub mod share;
mod test_writer;

use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

use crate::course::{PATIENCE_MS, Role};
use crate::sandbox::{Language, Sandbox};
use entries::Entries;
use environment::{Environment, PartyFiles};
use shape::Shapes;
use share::Shared;
pub use test_writer::Outcome;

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
pub async fn export(sandbox: &Sandbox, input: &ExportInput) -> Result<ProjectFiles, String> {
    let ExportInput { draft, outcomes, parties } = input;
    if Language::of(&draft.text) == Language::Python {
        return python::export(sandbox, input).await;
    }
    if Role::of_file(&draft.text) != Role::Server {
        return Err("This file cannot be exported: it is a client. To run it, install what it imports, and start it with `node`.".into());
    }
    let shapes = Shapes::observe(sandbox, draft).await?;
    let environment = Environment::of(draft, parties)?;
    let entries = Entries::plan(&shapes, draft)?;
    let tests = test_writer::write(sandbox, &shapes, &entries, draft, outcomes).await?;
    let name = package_name(&draft.name);
    let is_strict = !shapes.on_stdio.is_common_js;
    let general = [
        ("package.json", manifest::write(&name, &shapes, &entries, &tests, &environment)),
        ("README.md", readme::write(&name, &entries, &tests, &environment)),
        // With `strict`, tsx would also run a CommonJS file in strict mode, which Node does not.
        ("tsconfig.json", include_str!("templates/tsconfig.json.in").replace("STRICT", &is_strict.to_string())),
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
    let stem = draft.trim_end_matches(".ts").trim_end_matches(".mjs").trim_end_matches(".py").to_lowercase();
    let words: Vec<&str> =
        stem.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "mcp-server".into() } else { words.join("-") }
}
