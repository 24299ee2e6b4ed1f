//! Lessons as data, and the one mechanism behind their buttons, questions and tasks: steps, run on live traffic.
//!
//! `docs/authoring.md` describes the format.

pub mod changes;
mod grading;
mod lesson;
pub mod matcher;
pub mod observation;
mod placeholders;
pub mod progress;
mod reading;
mod script;
pub mod spoil;
mod stage;
pub mod step;

pub use grading::{PATIENCE_MS, Proof, Runner, Verdict};
pub use lesson::{Check, Choice, Column, Lesson, Question, QuestionKind, Role, Row, Scenario, Table, Task, Trial};
pub use placeholders::Scope;
pub use stage::{Audience, Stage};
pub use step::Performance;
