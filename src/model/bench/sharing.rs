//! What the bench shows, in the forms in which it leaves the page.

use super::Bench;
use crate::course::Role;
use crate::project::share::Shared;
use crate::project::{ExportInput, Outcome};
use crate::target::Setup;

impl Bench {
    pub fn shared(&self) -> Shared {
        let workspace = self.workspace.peek();
        Shared {
            name: workspace.file_name.clone(),
            text: self.text.get(),
            setup: self.setup.get(),
            steps: self.steps_on_wire(),
        }
    }

    pub fn export_input(&self) -> ExportInput {
        let lesson = self.lesson.get();
        let parties = lesson.parties.iter().filter_map(|host| Some((host.clone(), self.party(host)?.text))).collect();
        if !self.is_playground() {
            return ExportInput { draft: self.lessons_project(), outcomes: vec![], parties };
        }
        let exchanges = self.shown_on_wire().into_iter().map(|shown| shown.exchange);
        let outcomes = exchanges.map(|it| it.map(|it| Outcome { status: it.status(), reply: it.reply().clone() }));
        ExportInput { draft: self.shared(), outcomes: outcomes.collect(), parties }
    }

    /// The server in the editor, or else the learner's latest version of the lesson's first file.
    fn lessons_project(&self) -> Shared {
        let lesson = self.lesson.get();
        let name = lesson.bench.first().cloned().unwrap_or_default();
        let mut on_project = lesson.tasks.iter().rev().filter(|task| task.role == Role::Server && task.starter == name);
        let in_editor = (self.workspace.peek().role == Role::Server).then(|| self.text.get());
        let text = in_editor
            .or_else(|| Some(on_project.find_map(|task| self.store.draft(&lesson.task_draft_key(&task.id)))?.text))
            .or_else(|| Some(self.edited_server().or(lesson.files.get(&name).cloned())?.text))
            .unwrap_or_default();
        let Setup { env, party_env, .. } = lesson.setup.clone();
        Shared { name, text, setup: Setup { env, party_env, ..Setup::default() }, steps: vec![] }
    }
}
