//! Finds the links and references of a lesson that lead nowhere in its course.

use std::collections::BTreeSet;
use url::Url;

use super::prose::{self, Part};
use super::{AuthoredLesson, Problem, line_at};

/// The addresses that a site has whatever its lessons.
const FIXED_PAGES: [&str; 6] = ["", "#routes", "doctor/", "inspect/", "review/", "search/"];
/// Stands for the site's root. It is a folder, so that a link that climbs out of the site is seen to.
const ROOT: &str = "https://site.invalid/root/";

/// Those of the chosen lessons.
pub fn dead_ones(chosen: &[&AuthoredLesson], course: &[&AuthoredLesson]) -> Vec<Problem> {
    let known = addresses_of(course);
    chosen.iter().flat_map(|authored| dead_in(authored, course, &known)).collect()
}

fn address(path: &str) -> Url {
    Url::parse(&format!("{ROOT}{path}")).expect("any path can follow the root")
}

fn dead_in(authored: &AuthoredLesson, course: &[&AuthoredLesson], known: &BTreeSet<Url>) -> Vec<Problem> {
    let page = address(&authored.url());
    let is_dead = |link: &String| {
        let Ok(mut url) = page.join(link) else { return true };
        url.set_query(None);
        // Such a fragment is for the page to read, as with a route or a share link.
        if url.fragment().is_some_and(|fragment| fragment.contains('=')) {
            url.set_fragment(None);
        }
        url.host() == page.host() && !known.contains(&url)
    };
    let mut problems = vec![];
    let mut report = |file: &str, text: &str, word: &str, message: String| {
        let offset = text.find(word).unwrap_or_default();
        problems.push(match file {
            "lesson.toml" => authored.problem_at(offset, message),
            _ => Problem {
                file: authored.folder.join(file).display().to_string(),
                line: authored.line_in_file(line_at(text, offset)),
                message,
            },
        });
    };
    let in_manifest = authored.manifest.markdown().join("\n\n");
    for (file, text, markdown) in
        [("lesson.md", &authored.markdown, &authored.markdown), ("lesson.toml", &authored.manifest_text, &in_manifest)]
    {
        for link in prose::links(markdown).into_iter().filter(is_dead).collect::<BTreeSet<_>>() {
            report(
                file,
                text,
                &format!("({link})"),
                format!("the link `{link}` leads to no page or heading of this course"),
            );
        }
    }
    for earlier in authored.lesson.tasks.iter().filter_map(|task| task.continues.as_ref()) {
        let Some((slug, id)) = earlier.split_once('/') else { continue };
        let mut tasks = course.iter().filter(|it| it.lesson.slug == slug).flat_map(|it| &it.lesson.tasks);
        if tasks.all(|task| task.id != id) {
            report(
                "lesson.toml",
                &authored.manifest_text,
                earlier,
                format!("this course has no task `{earlier}` to continue"),
            );
        }
    }
    problems
}

/// Each page with and without its anchors.
fn addresses_of(course: &[&AuthoredLesson]) -> BTreeSet<Url> {
    let mut known = BTreeSet::from(FIXED_PAGES.map(str::to_owned));
    for authored in course {
        let url = authored.url();
        known.extend(prose::parts(&authored.markdown).into_iter().filter_map(|part| match part {
            Part::Prose { anchor, .. } => Some(format!("{url}#{anchor}")),
            _ => None,
        }));
        known.extend(authored.images().iter().map(|image| format!("{url}{image}")));
        known.insert(url);
    }
    known.iter().map(|path| address(path)).collect()
}
