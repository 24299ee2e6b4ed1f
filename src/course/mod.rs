//! Lessons as data, and the one mechanism behind their buttons, questions and tasks: steps, run on live traffic.
//!
//! A [`Step`] says what to do. A [`StepRunner`] does it with a [`Pair`] of client and server, and gives a
//! [`StepResult`]. The [`Grader`] holds that to the step's [`Pattern`]. `docs/authoring.md` describes the format.

pub mod changes;
pub mod explanation;
mod graded_host;
mod grading;
pub mod launch;
mod lesson;
pub mod matcher;
pub mod observation;
pub mod outside;
mod pair;
pub mod pattern;
pub mod placeholders;
pub mod progress;
pub mod routes;
mod runner;
mod script;
pub mod search;
pub mod spoil;
mod step;
pub mod stored;
mod task_runners;
mod verdict;

pub use grading::{Grader, PATIENCE_MS, Proof, on_the_wire};
pub use lesson::{Button, Choice, Column, Control, Lesson, Question, QuestionKind, Role, Scenario, Table, TableRow};
pub use lesson::{Cards, ChatPane, ContentsEntry, Task, TaskCheck, Tool};
pub use observation::StepResult;
pub use pair::{Observer, Pair};
pub use pattern::Pattern;
pub use placeholders::{Scope, Variations, Varied};
pub use runner::{Attempt, StepRunner, Surroundings};
pub use step::Step;
pub use task_runners::TaskRunners;
pub use verdict::Verdict;
