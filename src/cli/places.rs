//! Where the program finds what came with it, whatever folder it is run from.

use anyhow::Context;
use std::path::{Path, PathBuf};

use super::lessons::holds_lessons;
use super::site::{app_of, is_site};

/// The given lessons, or else an author's own in `./lessons`, or else the course that came with the program.
pub fn lessons(given: Option<&Path>) -> anyhow::Result<PathBuf> {
    find(given, "lessons", holds_lessons).context("found no lessons here or beside the program. Name their folder")
}

/// The given site, or else one that `site` has rendered into `./dist`, or else the one that came with the program.
pub fn site(given: Option<&Path>) -> anyhow::Result<PathBuf> {
    find(given, "dist", is_site).context("found no built site here or beside the program. Run scripts/build first")
}

/// The site that came with the program. Its app is the one that fits this program's sandbox.
pub fn own_site() -> anyhow::Result<PathBuf> {
    let found = installed("dist").find(|folder| is_site(folder));
    found.context("found no built site beside the program. Run scripts/build first")
}

pub fn own_assets() -> Option<PathBuf> {
    app_of(&own_site().ok()?).ok()
}

fn find(given: Option<&Path>, name: &str, is_wanted: fn(&Path) -> bool) -> Option<PathBuf> {
    if let Some(given) = given {
        return Some(given.into());
    }
    [PathBuf::from(name)].into_iter().chain(installed(name)).find(|folder| is_wanted(folder))
}

/// A package has its folders beside the program, and a checkout has them above `target/release`.
fn installed(name: &str) -> impl Iterator<Item = PathBuf> {
    let program = std::env::current_exe().and_then(std::fs::canonicalize).unwrap_or_default();
    program.ancestors().skip(1).take(3).map(|folder| folder.join(name)).collect::<Vec<_>>().into_iter()
}
