//! Tells when a source file of the server's project changes. What the server writes as data does not count.

use notify::event::ModifyKind;
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use tokio::sync::broadcast::Sender;
use walkdir::{DirEntry, WalkDir};

use crate::relay::Launch;

const SOURCE_ENDINGS: [&str; 30] = [
    "c", "cc", "cjs", "clj", "cpp", "cs", "cts", "dart", "ex", "exs", "fs", "go", "h", "hs", "java", "js", "jsx", "kt",
    "lua", "mjs", "mts", "php", "py", "rb", "rs", "scala", "swift", "ts", "tsx", "zig",
];
const SETTINGS: [&str; 6] = [".env", "Cargo.toml", "go.mod", "package.json", "pyproject.toml", "tsconfig.json"];
/// Hidden folders are passed over too.
const GENERATED_FOLDERS: [&str; 7] =
    ["__pycache__", "node_modules", "obj", "site-packages", "target", "vendor", "venv"];
const MAX_FOLDERS: usize = 3000;

/// It also watches a program or a script that the command names, and the source files beside that.
pub fn start(folder: PathBuf, launch: &Launch, changes: Sender<String>) {
    let is_code = |(index, word): &(usize, &Path)| word.is_file() && (*index == 0 || is_source(word));
    let words = launch.words.iter().map(Path::new).enumerate();
    let named = words.filter(is_code).filter_map(|(_, word)| std::path::absolute(word).ok()).collect();
    std::thread::spawn(move || {
        if let Err(error) = watch(&folder, &named, &changes) {
            eprintln!("warning: {} cannot be watched: {error}. Use Restart in the page.", folder.display());
        }
    });
}

fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_ending = path.extension().is_some_and(|ending| SOURCE_ENDINGS.iter().any(|known| ending == *known));
    SETTINGS.contains(&name.as_ref()) || (has_ending && !name.starts_with('.'))
}

fn holds_source(folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().flatten().any(|entry| is_source(&entry.path()))
}

fn is_own_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.') && !GENERATED_FOLDERS.contains(&name.as_ref())
}

fn folders_in(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_wanted =
        |entry: &DirEntry| entry.depth() == 0 || (entry.file_type().is_dir() && is_own_folder(entry.path()));
    WalkDir::new(root).into_iter().filter_entry(is_wanted).flatten().map(DirEntry::into_path)
}

fn watch(root: &Path, named: &BTreeSet<PathBuf>, changes: &Sender<String>) -> notify::Result<()> {
    let (sender, events) = std::sync::mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender)?;
    // An editor may save by replacing a file, so it is the folder that is watched.
    let beside_named = named.iter().filter_map(|file| file.parent().map(Path::to_path_buf));
    let mut folders = beside_named.chain([root.into()]).chain(folders_in(root));
    for folder in folders.by_ref().take(MAX_FOLDERS) {
        watcher
            .watch(&folder, RecursiveMode::NonRecursive)
            .or_else(|error| if folder == root { Err(error) } else { Ok(()) })?;
    }
    if folders.next().is_some() {
        eprintln!(
            "warning: only {MAX_FOLDERS} folders in {} are watched. Name the project with --watch.",
            root.display()
        );
    }
    for event in events.iter().flatten().filter(|event| !matches!(event.kind, EventKind::Access(_))) {
        for path in &event.paths {
            if path.is_dir() && path.starts_with(root) && is_own_folder(path) {
                for folder in folders_in(path).take(MAX_FOLDERS) {
                    watcher.watch(&folder, RecursiveMode::NonRecursive).ok();
                }
            }
            let is_new = matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
            if is_source(path) || named.contains(path) || (is_new && is_own_folder(path) && holds_source(path)) {
                changes.send(path.strip_prefix(root).unwrap_or(path).display().to_string()).ok();
            }
        }
    }
    Ok(())
}
