//! Each page as HTML that reads well before, or without, the Wasm.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::{Value, json};

use super::{SiteFiles, fingerprint, known_failures};
use crate::cli::lessons::prose::{self, Part};
use crate::cli::lessons::routes::Routes;
use crate::cli::lessons::{AuthoredLesson, STAND_IN, is_lesson};
use crate::course::routes::{CourseMap, Home, Route, Stop};
use crate::course::search::Section;
use crate::course::{Cards, ChatPane, ContentsEntry, Control, Lesson, Question, Task, Tool, progress};
use crate::host::stand_in;
use crate::sandbox::{Language, Source};

const TEMPLATES: [(&str, &str); 9] = [
    ("shell.html", include_str!("../../../index.html")),
    ("cards.html", include_str!("templates/cards.html")),
    ("doctor.html", include_str!("templates/doctor.html")),
    ("home.html", include_str!("templates/home.html")),
    ("inspect.html", include_str!("templates/inspect.html")),
    ("lesson.html", include_str!("templates/lesson.html")),
    ("playground.html", include_str!("templates/playground.html")),
    ("review.html", include_str!("templates/review.html")),
    ("search.html", include_str!("templates/search.html")),
];

/// Adds the pages and their data to `files`, and returns the id of the whole build.
pub fn render(
    course: &[AuthoredLesson],
    routes: Routes,
    assets: &str,
    files: &mut SiteFiles,
) -> anyhow::Result<String> {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    TEMPLATES.iter().try_for_each(|(name, source)| templates.add_template(name, source))?;
    for authored in course {
        for image in authored.images() {
            files.insert(authored.url() + &image, std::fs::read(authored.folder.join(&image))?);
        }
    }
    let each_once: Vec<&AuthoredLesson> =
        course.iter().filter(|it| it.lesson.language == Language::TypeScript).collect();
    let in_python: Vec<&str> =
        course.iter().filter(|it| it.lesson.language == Language::Python).map(|it| it.lesson.slug.as_str()).collect();
    let map = map_of(&each_once, routes.routes);
    let mut add_data = |folder: &str, bytes: Vec<u8>| {
        let path = format!("{folder}{}.json", fingerprint([&bytes].into_iter()));
        files.insert(path.clone(), bytes);
        path
    };
    let entries: Vec<Value> =
        each_once.iter().copied().filter(|authored| is_lesson(&authored.folder)).enumerate().map(entry).collect();
    let index =
        add_data("search/", serde_json::to_vec(&each_once.iter().copied().flat_map(sections).collect::<Vec<_>>())?);
    let live = course.iter().find(|it| routes.live.as_ref() == Some(&it.lesson.slug)).map(|it| data_of(it, &map).0);
    let home = context! {
        kind => "home",
        has_live => live.is_some(),
        data => add_data("home/", serde_json::to_vec(&Home { map: map.clone(), live })?),
        routes => Serde(&map.routes),
        times => map.routes.iter().map(|route| map.time_of(route)).collect::<Vec<_>>(),
    };
    let mut pages = vec![
        (String::new(), "home.html", home),
        ("doctor/".into(), "doctor.html", context! { kind => "doctor", title => "Log doctor" }),
        ("search/".into(), "search.html", context! { kind => "search", title => "Search", data => index }),
    ];
    let (for_bench, cards) = inspect_page(&map);
    let (bench_data, data) =
        (add_data("inspect/", serde_json::to_vec(&for_bench)?), add_data("inspect/", serde_json::to_vec(&cards)?));
    pages.push((
        "inspect/".into(),
        "inspect.html",
        context! { kind => "lesson", title => &for_bench.title, bench_data, data },
    ));
    let mut data_files = vec![];
    for authored in course {
        let lesson = &authored.lesson;
        let url = authored.url();
        let (for_bench, cards) = data_of(authored, &map);
        let bench_data = add_data(&url, serde_json::to_vec(&for_bench)?);
        let data = add_data(&url, serde_json::to_vec(&cards)?);
        data_files.push(context! { slug => &lesson.slug, language => Serde(lesson.language), bench_data => &bench_data, data => &data });
        let position = entries.iter().position(|entry| entry["slug"] == lesson.slug.as_str());
        let route = map.route_through(&lesson.slug, None);
        let (previous, next) = map.neighbours(&route, &lesson.slug);
        let libraries = lesson.bench.first().map(|name| lesson.files[name].libraries());
        let template = if lesson.slug == progress::PLAYGROUND { "playground.html" } else { "lesson.html" };
        let own = context! {
            kind => "lesson",
            title => &lesson.title,
            lesson => Serde(&cards),
            data,
            bench_data,
            position,
            slug => &lesson.slug,
            language => Serde(lesson.language),
            route => &route.title,
            previous => Serde(previous),
            next => Serde(next),
            libraries => Serde(libraries),
            ..details(authored)
        };
        pages.push((url, template, own));
    }
    pages.push(("review/".into(), "review.html", context! { kind => "review", title => "Review", data_files }));
    let sources: Vec<Vec<u8>> = TEMPLATES
        .iter()
        .map(|(_, source)| source.as_bytes().into())
        .chain([format!("{pages:?}{entries:?}").into()])
        .collect();
    let build = fingerprint(files.values().chain(&sources));
    let urls: Vec<String> = pages.iter().map(|(url, ..)| url.clone()).collect();
    for (url, template, own) in pages {
        let root = if url.is_empty() { "./".into() } else { "../".repeat(url.matches('/').count()) };
        let values = context! { root, url => &url, urls => Serde(&urls), assets, in_python => Serde(&in_python), build => &build, entries => Serde(&entries), ..own };
        let html = templates.get_template(template)?.render(values)?;
        files.insert(format!("{url}index.html"), html.into());
    }
    Ok(build)
}

fn map_of(course: &[&AuthoredLesson], routes: Vec<Route>) -> CourseMap {
    let stop = |it: &AuthoredLesson| Stop {
        slug: it.lesson.slug.clone(),
        title: it.lesson.title.clone(),
        minutes: it.manifest.minutes,
    };
    CourseMap {
        routes,
        lessons: course.iter().copied().filter(|authored| authored.lesson.is_on_map).map(stop).collect(),
    }
}

/// What the page needs of a lesson: first for its bench, and then for its cards. The attempts stay behind.
fn data_of(authored: &AuthoredLesson, map: &CourseMap) -> (Lesson, Cards) {
    let mut lesson = authored.lesson.clone();
    let shown = authored.shown_files();
    let is_on_bench = |name: &String| {
        let is_party = lesson.parties.contains(name) && name != stand_in::HOST;
        is_party
            || authored.lesson.bench.contains(name)
            || lesson.opening.iter().any(|step| step.server.as_ref() == Some(name))
    };
    let files = std::mem::take(&mut lesson.files).into_iter().filter(|(name, _)| shown.contains(name.as_str()));
    let (on_bench, others) = files.partition(|(name, _)| is_on_bench(name));
    lesson.files = on_bench;
    let Lesson { buttons, questions, tasks, tables, .. } = lesson.clone();
    (
        lesson,
        Cards { buttons, questions, tasks, tables, files: others, contents: contents_of(authored), map: map.clone() },
    )
}

/// A bench with no file and no cards. `mcp-workbook inspect` lends it a server.
fn inspect_page(map: &CourseMap) -> (Lesson, Cards) {
    let lesson = Lesson {
        slug: progress::INSPECT.into(),
        title: "Your server".into(),
        controls: vec![Control::Era],
        // A copied command would have masks in place of its credentials.
        hides: vec![Tool::Copy],
        chat: Some(ChatPane::Offered),
        parties: vec![stand_in::HOST.into()],
        ..Lesson::default()
    };
    let files = [(stand_in::HOST.into(), Source::new(STAND_IN))].into();
    (
        lesson,
        Cards {
            buttons: vec![],
            questions: vec![],
            tasks: vec![],
            tables: vec![],
            files,
            contents: vec![],
            map: map.clone(),
        },
    )
}

fn contents_of(authored: &AuthoredLesson) -> Vec<ContentsEntry> {
    let slug = &authored.lesson.slug;
    let mut contents = Vec::<ContentsEntry>::new();
    for part in prose::parts(&authored.markdown) {
        match (part, contents.last_mut()) {
            (Part::Prose { title, anchor, .. }, _) if !title.is_empty() => {
                contents.push(ContentsEntry { anchor, title, records: vec![] });
            }
            (Part::Slot { kind, ids, .. }, Some(entry)) if kind == "task" => {
                entry.records.extend(ids.iter().map(|id| progress::task_key(slug, id)));
            }
            (Part::Slot { kind, ids, .. }, Some(entry)) if kind == "question" => {
                entry.records.extend(ids.iter().map(|id| progress::answer_key(slug, id)));
            }
            _ => {}
        }
    }
    contents
}

/// A lesson as the map shows it.
fn entry((index, authored): (usize, &AuthoredLesson)) -> Value {
    let (lesson, manifest) = (&authored.lesson, &authored.manifest);
    let answers = lesson.questions.iter().map(|question| progress::answer_key(&lesson.slug, &question.id));
    let items: Vec<String> =
        answers.chain(lesson.tasks.iter().map(|task| progress::task_key(&lesson.slug, &task.id))).collect();
    json!({
        "number": index + 1, "slug": lesson.slug, "url": authored.url(), "title": lesson.title, "part": manifest.part,
        "minutes": manifest.minutes, "summary": prose::inline(&manifest.summary), "records": items,
        "tasks": lesson.tasks.len(), "questions": lesson.questions.len(),
    })
}

fn details(authored: &AuthoredLesson) -> minijinja::Value {
    let manifest = &authored.manifest;
    let order = |question: &Question| (question.id.clone(), question.order(0).into());
    let title = |question: &Question| (question.id.clone(), question.kind.title().into());
    let job = |task: &Task| (task.id.clone(), task.role.job().into());
    context! {
        summary => prose::inline(&manifest.summary),
        description => prose::plain(&manifest.summary),
        aims => manifest.aims.iter().map(|aim| prose::inline(aim)).collect::<Vec<_>>(),
        spec => Serde(&manifest.spec),
        parts => Serde(prose::parts(&authored.markdown)),
        question_titles => Serde(Value::Object(authored.lesson.questions.iter().map(title).collect())),
        jobs => Serde(Value::Object(authored.lesson.tasks.iter().map(job).collect())),
        known_failures => lists_known_failures(authored).then(|| minijinja::Value::from(Serde(known_failures::groups()))),
        orders => Serde(Value::Object(authored.lesson.questions.iter().map(order).collect())),
    }
}

/// What search looks through: the text under each heading.
fn sections(authored: &AuthoredLesson) -> Vec<Section> {
    let url = authored.url();
    let page = &authored.lesson.title;
    let summary = prose::plain(&authored.manifest.summary);
    let mut sections = vec![Section { url: url.clone(), page: page.clone(), title: page.clone(), text: summary }];
    for part in prose::parts(&authored.markdown) {
        let Part::Prose { title, anchor, text, .. } = part else { continue };
        match sections.last_mut() {
            Some(earlier) if title.is_empty() => earlier.text += &format!(" {text}"),
            _ => sections.push(Section { url: format!("{url}#{anchor}"), page: page.clone(), title, text }),
        }
    }
    if lists_known_failures(authored) {
        sections.extend(known_failures::sections(&url, page));
    }
    sections
}

fn lists_known_failures(authored: &AuthoredLesson) -> bool {
    prose::parts(&authored.markdown).iter().any(|part| matches!(part, Part::KnownFailures { .. }))
}
