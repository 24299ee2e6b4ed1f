//! `mcp-workbook grade`: judges a file or a server as the task's card in the page does.

use anyhow::{Context, anyhow, bail, ensure};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::destination::{self, Patience, ServerArguments};
use super::lessons::{self, AuthoredLesson, prose};
use super::{places, without_control_characters};
use crate::course::explanation::{self, Explanation};
use crate::course::{Grader, Observer, PATIENCE_MS, Verdict, outside};
use crate::platform;
use crate::relay::Dispatcher;
use crate::sandbox::{Language, MAX_SOURCE_BYTES, Sandbox, Source};
use crate::target::SandboxTarget;
use crate::target::outside::protocol::Kind;

const OTHER_LANGUAGES: [&str; 7] = ["cs", "go", "java", "kt", "php", "rb", "rs"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The lesson's slug and the task's id, such as why-use-an-sdk/language
    #[arg(value_name = "SLUG/TASK")]
    task: String,
    /// Your answer: a file, or the URL of a running server
    #[arg(value_name = "FILE | URL")]
    place: Option<OsString>,
    /// The folder of lessons [default: ./lessons if it holds any, or else the program's own]
    #[arg(long, value_name = "DIR")]
    lessons: Option<PathBuf>,
    /// Repeat the varied values of an earlier run
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    server: ServerArguments,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (authored, index) = find_task(&arguments)?;
    let (lesson, task) = (&authored.lesson, &authored.lesson.tasks[index]);
    let seed = arguments.seed.unwrap_or_else(|| platform::random().into());
    let sandbox = Sandbox::new(PATIENCE_MS);
    if let Some(destination) = arguments.server.destination(arguments.place.as_ref())? {
        let relay = arguments.patience.relay_to(destination, None);
        let grading = async {
            let (connection, _) = Dispatcher::connect(&relay);
            let verdicts =
                outside::grade(&connection, &sandbox, lesson, task, seed).await.map_err(anyhow::Error::msg)?;
            if verdicts.iter().any(Verdict::has_failed)
                && let Some(given) = &authored.manifest.tasks[index].get_ref().outside
            {
                eprintln!("Beside the brief, the checks rely on this: {}", given.trim());
            }
            if verdicts.iter().any(Verdict::has_failed) && connection.kind != Kind::Command {
                eprintln!(
                    "A server at a URL is not started again for each check. If it keeps state, give its command."
                );
            }
            report(&authored, index, &verdicts, "", seed)
        };
        return destination::attend(&relay, grading).await;
    }
    let source = read_answer(Path::new(arguments.place.as_ref().context("name the file that holds your answer")?))?;
    // Without Node every check would fail, and the answer would get the blame.
    sandbox.prepare(&[]).await.map_err(|failure| anyhow!("{failure}"))?;
    let target = SandboxTarget::engine(&sandbox);
    let grader = Grader { target: &target, sandbox: &sandbox, lesson, observer: Observer::default(), seed };
    report(&authored, index, &grader.grade_task(task, &source).await, &source.text, seed)
}

fn read_answer(file: &Path) -> anyhow::Result<Source> {
    let is_other_language = file.extension().is_some_and(|ending| OTHER_LANGUAGES.iter().any(|it| ending == *it));
    ensure!(
        !is_other_language,
        "a file is run as TypeScript or Python. For another language, give its command after `--`"
    );
    let source = Source::new(super::read_text(file)?.replace("\r\n", "\n"));
    ensure!(source.text.len() <= MAX_SOURCE_BYTES, "{} is over 1 MiB, the most that is graded", file.display());
    ensure!(!source.text.contains('\0'), "{} is not a text file", file.display());
    Ok(source)
}

fn report(
    authored: &AuthoredLesson,
    index: usize,
    verdicts: &[Verdict],
    text: &str,
    seed: u64,
) -> anyhow::Result<ExitCode> {
    let checks = &authored.manifest.tasks[index].get_ref().checks;
    for (number, (check, verdict)) in checks.iter().zip(verdicts).enumerate() {
        let mark = match (verdict.holds(), verdict.has_failed()) {
            (true, _) => '✓',
            (false, true) => '✕',
            (false, false) => '?',
        };
        super::print(format!("{mark} {}\n", prose::plain(&check.get_ref().label)));
        if !verdict.holds() {
            super::print(shortfall(explanation::of(&authored.lesson.tasks[index], number, verdict, text)));
        }
    }
    let passed = verdicts.iter().filter(|verdict| verdict.holds()).count();
    super::print(format!("{passed} of {} checks pass (seed {seed})\n", verdicts.len()));
    if verdicts.iter().any(Verdict::has_failed) {
        return Ok(ExitCode::FAILURE);
    }
    ensure!(passed == verdicts.len(), "no check fails, but not all of them can be judged on this server");
    Ok(ExitCode::SUCCESS)
}

/// The lesson, and the index of the task in it.
fn find_task(arguments: &Arguments) -> anyhow::Result<(AuthoredLesson, usize)> {
    let (slug, id) = arguments.task.split_once('/').unwrap_or((&arguments.task, ""));
    let mut folders = lessons::folders(&places::lessons(arguments.lessons.as_deref())?)?;
    folders.retain(|folder| lessons::is_lesson(folder));
    let slugs: Vec<String> = folders.iter().map(|folder| lessons::slug_of(folder)).collect();
    let position = slugs.iter().position(|known| known == slug);
    let position =
        position.with_context(|| format!("there is no lesson `{slug}`. Choose from {}", slugs.join(", ")))?;
    let is_python =
        arguments.place.as_ref().is_some_and(|file| Path::new(file).extension().is_some_and(|it| it == "py"));
    let languages = lessons::languages_of(&folders[position]);
    let language = if is_python { Language::Python } else { Language::TypeScript };
    ensure!(
        languages.contains(&language),
        "{slug} is in TypeScript. For Python, give your server's command after `--`"
    );
    let authored = AuthoredLesson::load_sound_in(&folders[position], language)?;
    let ids: Vec<&str> = authored.lesson.tasks.iter().map(|task| task.id.as_str()).collect();
    let Some(index) = ids.iter().position(|known| *known == id) else {
        bail!("name one of the tasks of {slug}, as {slug}/TASK: {}", ids.join(", "));
    };
    Ok((authored, index))
}

/// Why a check failed, as indented lines.
fn shortfall(Explanation { story, difference, .. }: Explanation) -> String {
    [story].into_iter().chain(difference).map(|words| format!("    {}\n", without_control_characters(&words))).collect()
}
