//! The bench at one moment, in the form that a `StepRunner` borrows.

use std::rc::Rc;

use super::Workspace;
use crate::course::{Attempt, Lesson, Observer, Surroundings, TaskRunners};
use crate::sandbox::{Sandbox, Source};
use crate::target::{Parties, Target};

/// As long as the official clients wait.
const REAL_TIMEOUT_MS: u32 = 60_000;

pub struct Stage {
    pub target: Rc<dyn Target>,
    pub sandbox: Sandbox,
    pub parties: Parties,
    pub edited_clients: Vec<(String, Source)>,
    pub task_runners: Option<TaskRunners>,
    pub lesson: Rc<Lesson>,
    pub workspace: Rc<Workspace>,
    pub server: Source,
    pub in_editor: Source,
    pub observer: Observer,
}

impl Stage {
    pub fn surroundings(&self) -> Surroundings<'_> {
        Surroundings {
            target: &*self.target,
            sandbox: &self.sandbox,
            parties: self.parties.clone(),
            edited_clients: &self.edited_clients,
            files: &self.lesson.files,
            first_server: (&self.workspace.server_name, &self.server),
            attempt: Some(Attempt { role: self.workspace.role, source: &self.in_editor }),
            task_runners: self.task_runners,
            observer: self.observer.clone(),
            timeout_ms: self.target.is_outside().then_some(REAL_TIMEOUT_MS),
        }
    }
}
