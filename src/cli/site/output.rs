//! Puts a site into a folder that may hold other things, such as `.git` or `CNAME`. It replaces only what it wrote.

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{SiteFiles, WORKER};

const LEAD: &str = "const BUILD = ";

/// The first line of the service worker. It lists what to keep offline, and so also what `site` wrote.
#[derive(Deserialize, Serialize)]
pub struct Build {
    pub id: String,
    /// Addresses such as `./doctor/` and `./assets/1f/page.js`.
    pub files: Vec<String>,
}

impl Build {
    pub fn to_script(&self) -> anyhow::Result<Vec<u8>> {
        Ok(format!("{LEAD}{};\n", serde_json::to_string(self)?).into())
    }

    fn of_site(site: &Path) -> Option<Self> {
        let worker = fs::read_to_string(site.join(WORKER)).ok()?;
        serde_json::from_str(worker.lines().next()?.strip_prefix(LEAD)?.strip_suffix(';')?).ok()
    }

    /// A path that leads out of the site's folder was never written by `site`.
    fn paths(&self) -> BTreeSet<String> {
        let path_of = |address: &String| {
            let index = if address.ends_with('/') { "index.html" } else { "" };
            Some(format!("{}{index}", address.strip_prefix("./")?))
        };
        let stays_inside =
            |path: &String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        self.files.iter().filter_map(path_of).filter(stays_inside).chain([WORKER.into()]).collect()
    }
}

pub fn is_site(folder: &Path) -> bool {
    Build::of_site(folder).is_some()
}

/// The folder in which a site has its Wasm, scripts and styles.
pub fn app_of(site: &Path) -> anyhow::Result<PathBuf> {
    let paths = Build::of_site(site).map(|build| build.paths()).unwrap_or_default();
    let asset = paths.iter().find(|path| path.starts_with("assets/"));
    asset.and_then(|asset| Some(site.join(asset).parent()?.into())).context("the site has no app")
}

/// A site holds no links, so what one leads to is someone else's.
fn passes_link(out: &Path, path: &str) -> bool {
    Path::new(path).ancestors().any(|part| part.parent().is_some() && out.join(part).is_symlink())
}

pub fn write(out: &Path, files: &SiteFiles) -> anyhow::Result<()> {
    let earlier = Build::of_site(out).map(|build| build.paths()).unwrap_or_default();
    // A file that already has the right bytes is no one's loss. A run that was cut short leaves such files.
    let is_foreign = |(path, bytes): &(&String, &Vec<u8>)| {
        let full = out.join(path);
        let differs = || full.exists() && fs::read(&full).ok().as_ref() != Some(*bytes);
        passes_link(out, path) || (!earlier.contains(*path) && differs())
    };
    if let Some((path, _)) = files.iter().find(is_foreign) {
        bail!(
            "{} is not from an earlier site, so nothing was written. Move it, or choose another --out",
            out.join(path).display()
        );
    }
    // The list of files goes last, so that it never names one that is not there yet.
    let (worker, others): (Vec<_>, Vec<_>) = files.iter().partition(|(path, _)| *path == WORKER);
    for (path, bytes) in others.into_iter().chain(worker) {
        let path = out.join(path);
        let writing = fs::create_dir_all(path.parent().unwrap_or(out)).and_then(|()| fs::write(&path, bytes));
        writing.with_context(|| format!("cannot write {}", path.display()))?;
    }
    for stale in earlier.iter().filter(|path| !files.contains_key(*path) && !passes_link(out, path)) {
        fs::remove_file(out.join(stale)).ok();
        // This fails, as it should, for a folder that still holds something.
        for folder in Path::new(stale).ancestors().skip(1).filter(|folder| folder.parent().is_some()) {
            fs::remove_dir(out.join(folder)).ok();
        }
    }
    Ok(())
}
