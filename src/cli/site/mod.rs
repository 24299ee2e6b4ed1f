//! `mcp-workbook site`: turns the lessons and the built app into files for any static host.

pub mod known_failures;
mod output;
mod pages;

pub use output::{app_of, is_site};

use anyhow::{Context, anyhow};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::lessons::{self, AuthoredLesson, Problem, links, routes};
use super::places;
use crate::platform::BUNDLES;
use crate::sandbox::{Language, Sandbox};

const WORKER: &str = "service-worker.js";
const PATIENCE_MS: u32 = 30_000;

/// Contents by path.
type SiteFiles = BTreeMap<String, Vec<u8>>;

#[derive(clap::Args)]
pub struct Arguments {
    /// The Wasm, scripts and styles that scripts/build makes [default: those of the built site]
    #[arg(long)]
    app: Option<PathBuf>,
    /// The folder of lessons [default: ./lessons if it holds any, or else the program's own]
    #[arg(long)]
    lessons: Option<PathBuf>,
    /// Where the site goes. Only files of an earlier site are replaced there
    #[arg(long, default_value = "dist")]
    out: PathBuf,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let app = match arguments.app {
        Some(app) => app,
        None => output::app_of(&places::own_site()?)?,
    };
    render(&app, &places::lessons(arguments.lessons.as_deref())?, &arguments.out).await?;
    Ok(ExitCode::SUCCESS)
}

/// Renders a site anew, with the app that it already has.
pub async fn render_again(lessons: &Path, site: &Path) -> anyhow::Result<()> {
    render(&output::app_of(site)?, lessons, site).await
}

async fn render(app: &Path, lessons: &Path, out: &Path) -> anyhow::Result<()> {
    let mut app = read_app(app)?;
    app.extend(BUNDLES.iter().map(|(name, source)| (format!("{name}.js"), source.as_bytes().into())));
    let course = read_course(lessons).await?;
    let all: Vec<&AuthoredLesson> = course.iter().collect();
    let each_once: Vec<_> = course.iter().filter(|it| it.lesson.language == Language::TypeScript).collect();
    let routes = routes::load(lessons, &each_once).map_err(|problems| faults(&problems))?;
    // A part of a course makes a usable site, so these do not stop it.
    links::dead_ones(&all, &all).iter().for_each(|problem| eprintln!("warning: {problem}"));
    let assets = format!("assets/{}", fingerprint(app.values()));
    let worker = app.get(WORKER).cloned().context("the app has no service worker. Run scripts/build")?;
    let mut files: SiteFiles = app.into_iter().map(|(name, bytes)| (format!("{assets}/{name}"), bytes)).collect();
    let build = pages::render(&course, routes, &assets, &mut files)?;
    let addresses: Vec<String> =
        files.keys().map(|path| format!("./{}", path.trim_end_matches("index.html"))).collect();
    files.insert(WORKER.into(), [output::Build { id: build, files: addresses }.to_script()?, worker].concat());
    output::write(out, &files)
}

fn read_app(folder: &Path) -> anyhow::Result<SiteFiles> {
    let mut files = SiteFiles::new();
    for entry in std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let (name, path) = entry.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))?;
        if path.is_file() && name != "index.html" {
            files.insert(name, std::fs::read(path)?);
        }
    }
    Ok(files)
}

async fn read_course(folder: &Path) -> anyhow::Result<Vec<AuthoredLesson>> {
    let sandbox = Sandbox::new(PATIENCE_MS);
    let mut course = vec![];
    let mut problems = vec![];
    sandbox.prepare(&[]).await.map_err(|failure| anyhow!("{failure}"))?;
    let folders = lessons::folders(folder)?;
    let versions =
        folders.iter().flat_map(|folder| lessons::languages_of(folder).into_iter().map(move |it| (folder, it)));
    for (folder, language) in versions {
        match AuthoredLesson::load_in(folder, language) {
            Ok(mut authored) => {
                problems.append(&mut authored.problems);
                // The file that a page opens with, and its parties, must run before any compiler has been downloaded.
                let lesson = &mut authored.lesson;
                for name in lesson.bench.first().into_iter().chain(&lesson.parties) {
                    // One that does not compile may be the lesson's point. The page shows its error.
                    lesson.files[name].precompile(&sandbox).await.ok();
                }
                course.push(authored);
            }
            Err(found) => problems.extend(found),
        }
    }
    if !problems.is_empty() {
        return Err(faults(&problems));
    }
    Ok(course)
}

fn faults(problems: &[Problem]) -> anyhow::Error {
    anyhow!("the lessons have faults\n{}", problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
}

fn fingerprint<'a>(contents: impl Iterator<Item = &'a Vec<u8>>) -> String {
    let mut hash = hmac_sha256::Hash::new();
    contents.for_each(|bytes| hash.update(bytes));
    hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}
