//! `mcp-workbook site`: turns the lessons and the built app into files for any static host.

mod pages;

use anyhow::{Context, bail};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::lessons::{self, Authored, Problem};
use crate::platform::BUNDLES;
use crate::protocol::meanings;
use crate::sandbox::Sandbox;

const WORKER: &str = "service-worker.js";
const PATIENCE_MS: u32 = 30_000;

/// Contents by path.
type Files = BTreeMap<String, Vec<u8>>;

#[derive(clap::Args)]
pub struct Arguments {
    /// The Wasm, scripts and styles that scripts/build makes
    #[arg(long, default_value = "target/app")]
    app: PathBuf,
    #[arg(long, default_value = "lessons")]
    lessons: PathBuf,
    #[arg(long, default_value = "dist")]
    out: PathBuf,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    render(&arguments.app, &arguments.lessons, &arguments.out).await?;
    Ok(ExitCode::SUCCESS)
}

/// Renders a site anew, with the app that it already has.
pub async fn render_again(lessons: &Path, site: &Path) -> anyhow::Result<()> {
    let app = std::fs::read_dir(site.join("assets"))?.next().context("the site has no app")??;
    render(&app.path(), lessons, site).await
}

async fn render(app: &Path, lessons: &Path, out: &Path) -> anyhow::Result<()> {
    let mut app = read_app(app)?;
    app.extend(BUNDLES.iter().map(|(name, source)| (format!("{name}.js"), source.as_bytes().into())));
    app.insert("meanings.json".into(), meanings::by_topic().to_string().into());
    let course = read_course(lessons).await?;
    let assets = format!("assets/{}", fingerprint(app.values()));
    let worker = app.get(WORKER).cloned().context("the app has no service worker. Run scripts/build")?;
    let mut files: Files = app.into_iter().map(|(name, bytes)| (format!("{assets}/{name}"), bytes)).collect();
    let build = pages::render(&course, &assets, &mut files)?;
    let addresses: Vec<String> =
        files.keys().map(|path| format!("./{}", path.trim_end_matches("index.html"))).collect();
    files.insert(
        WORKER.into(),
        [format!("const BUILD = {};\n", json!({ "id": build, "files": addresses })).into_bytes(), worker].concat(),
    );
    write(out, &files)
}

fn read_app(folder: &Path) -> anyhow::Result<Files> {
    let mut files = Files::new();
    for entry in std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let (name, path) = entry.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))?;
        if path.is_file() && name != "index.html" {
            files.insert(name, std::fs::read(path)?);
        }
    }
    Ok(files)
}

async fn read_course(folder: &Path) -> anyhow::Result<Vec<Authored>> {
    let (sandbox, mut course, mut problems) = (Sandbox::new(PATIENCE_MS), vec![], vec![]);
    for folder in lessons::folders(folder)? {
        match Authored::load(&folder) {
            Ok(mut authored) => {
                problems.append(&mut authored.problems);
                // The file that a page opens with must run before any compiler has been downloaded.
                if let Some(first) = authored.lesson.bench.first().and_then(|name| authored.lesson.files.get_mut(name))
                {
                    first.compile(&sandbox).await.ok();
                }
                course.push(authored);
            }
            Err(problem) => problems.push(problem),
        }
    }
    if !problems.is_empty() {
        bail!("the lessons have faults\n{}", problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"));
    }
    Ok(course)
}

fn fingerprint<'a>(contents: impl Iterator<Item = &'a Vec<u8>>) -> String {
    let mut hash = hmac_sha256::Hash::new();
    contents.for_each(|bytes| hash.update(bytes));
    hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn write(out: &Path, files: &Files) -> anyhow::Result<()> {
    if out.join(WORKER).exists() && out.join("assets").exists() {
        std::fs::remove_dir_all(out)?;
    } else if std::fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some()) {
        bail!("{} holds files that are not an earlier site, so it is left alone", out.display());
    }
    for (path, bytes) in files {
        let path = out.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(out))?;
        std::fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
