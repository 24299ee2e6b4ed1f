//! A file in the editor, and what it is run with.

use crate::course::{Lesson, Role, Step, Variations, progress};
use crate::sandbox::Source;
use crate::target::Setup;

#[derive(Clone, Default)]
pub struct Workspace {
    /// Where its draft is kept.
    pub key: String,
    /// What its tab says.
    pub name: String,
    /// The file that it began as, whose ending tells JavaScript from TypeScript.
    pub file_name: String,
    pub original: Source,
    pub role: Role,
    /// The server, where the learner writes something else.
    pub counterpart: Source,
    /// The name by which steps know the server.
    pub server_name: String,
    pub setup: Setup,
    pub vary: Variations,
    /// What is sent when it opens.
    pub opening: Vec<Step>,
    /// The opening came in a share link, so the wire shows that and nothing more.
    pub is_shared: bool,
    /// The id of the task that it belongs to.
    pub task: Option<String>,
}

impl Workspace {
    /// One of a lesson's own files. While a party's is in the editor, the lesson's first file runs as the server.
    /// While a client's is, the server whose tab is nearest before it does.
    pub fn of_file(lesson: &Lesson, name: &str) -> Self {
        let own = Self::of_server(lesson, name);
        let role_of = |file: &str| lesson.files.get(file).map(|source| Role::of_file(&source.text));
        let before = lesson.bench.iter().take_while(|file| *file != name);
        let nearest_server =
            before.filter(|file| role_of(file) == Some(Role::Server) && !lesson.parties.contains(file)).last();
        if let (Some(server), Some(role @ (Role::Client | Role::Test))) = (nearest_server, role_of(name)) {
            let Self { server_name, original, .. } = Self::of_server(lesson, server);
            return Self { role, server_name, counterpart: original, opening: vec![Step::yours()], ..own };
        }
        match lesson.bench.first() {
            Some(first) if lesson.parties.iter().any(|host| host == name) => {
                let Self { server_name, original, opening, .. } = Self::of_server(lesson, first);
                Self { role: Role::Party, server_name, counterpart: original, opening, ..own }
            }
            _ => own,
        }
    }

    fn of_server(lesson: &Lesson, name: &str) -> Self {
        let is_first = lesson.bench.first().is_some_and(|first| first == name);
        Self {
            key: progress::draft_key(&lesson.slug, name),
            name: name.into(),
            file_name: name.into(),
            server_name: name.into(),
            original: lesson.files.get(name).cloned().unwrap_or_default(),
            setup: lesson.setup.clone(),
            opening: if is_first { lesson.opening.clone() } else { vec![] },
            ..Self::default()
        }
    }
}
