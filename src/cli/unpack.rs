//! `mcp-workbook unpack`: writes out the lessons' code, derived files too, for a type checker or a linter.

use anyhow::ensure;
use std::path::PathBuf;
use std::process::ExitCode;

use super::lessons::{self, AuthoredLesson};
use super::places;
use crate::course::launch::LAUNCHER;

#[derive(clap::Args)]
pub struct Arguments {
    /// A new or empty folder, which gets a folder for each lesson
    out: PathBuf,
    /// The folder of lessons [default: ./lessons if it holds any, or else the program's own]
    #[arg(long, value_name = "DIR")]
    lessons: Option<PathBuf>,
    /// Only the lesson with this slug
    #[arg(long, value_name = "SLUG")]
    lesson: Option<String>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let out = &arguments.out;
    ensure!(
        !std::fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some()),
        "{} is not empty",
        out.display()
    );
    let root = places::lessons(arguments.lessons.as_deref())?;
    for folder in lessons::chosen_folders(&root, arguments.lesson.as_deref())? {
        for language in lessons::languages_of(&folder) {
            let authored = AuthoredLesson::load_sound_in(&folder, language)?;
            let lesson_out = out.join(&authored.lesson.slug);
            std::fs::create_dir_all(&lesson_out)?;
            for (file, text) in files(&authored) {
                std::fs::write(lesson_out.join(file), text)?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The lesson's own files, and each task's solution and right answers. Wrong attempts and broken servers are left out.
fn files(authored: &AuthoredLesson) -> Vec<(String, &str)> {
    let lesson = &authored.lesson;
    let text_of = |name: &str| lesson.files[name].text.as_str();
    let on_disk = authored.shown_files().into_iter().filter(|name| authored.folder.join(name).is_file());
    let mut files: Vec<_> = on_disk.map(|name| (name.replace('/', "-"), text_of(name))).collect();
    let by_other_name =
        lesson.parties.iter().map(String::as_str).chain(authored.manifest.launcher.as_ref().map(|_| LAUNCHER));
    files.extend(by_other_name.map(|name| (format!("{name}.ts"), text_of(name))));
    for task in lesson.tasks.iter().filter(|task| task.role.is_code()) {
        let ending = task.starter.split_once('.').map_or("ts", |(_, ending)| ending);
        files.push((format!("{}.solution.{ending}", task.id), text_of(&task.solution)));
        for (index, right) in authored.attempts[&task.id].right.iter().enumerate() {
            files.push((format!("{}.right-{}.{ending}", task.id, index + 1), text_of(right)));
        }
    }
    files
}
