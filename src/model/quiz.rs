//! One question: the learner chooses, its scenario runs, and the traffic gives the verdict.

use std::rc::Rc;

use super::{Bench, Tracked};
use crate::client::Exchange;
use crate::course::progress::{self, Answer, Record};
use crate::course::{Grader, Lesson, Observer, Proof, Question};
use crate::sandbox::Sandbox;
use crate::target::SandboxTarget;

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Lesson,
    /// Here a question is asked afresh, and a right first answer takes it off the list.
    Review,
}

#[derive(Clone, Default)]
pub enum Run {
    #[default]
    Idle,
    Running,
    Proved(Rc<Proof>),
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chosen {
    pub index: usize,
    pub is_right: bool,
}

#[derive(Clone, Copy)]
enum Shown {
    Stored,
    Asking,
    Answered(Chosen),
}

pub struct Quiz {
    bench: &'static Bench,
    pub lesson: Rc<Lesson>,
    index: usize,
    pub setting: Setting,
    pub run: Tracked<Run>,
    /// How often it has been asked again.
    pub retries: Tracked<u64>,
    shown: Tracked<Shown>,
}

impl Quiz {
    pub fn new(bench: &'static Bench, lesson: Rc<Lesson>, index: usize, setting: Setting) -> Self {
        let shown = Tracked::new(if setting == Setting::Review { Shown::Asking } else { Shown::Stored });
        Self { bench, lesson, index, setting, run: Tracked::default(), retries: Tracked::default(), shown }
    }

    pub fn question(&self) -> &Question {
        &self.lesson.questions[self.index]
    }

    pub fn stored(&self) -> Option<Answer> {
        self.bench.store.answer(&self.key())
    }

    fn key(&self) -> String {
        progress::answer_key(&self.lesson.slug, &self.question().id)
    }

    pub fn chosen(&self) -> Option<Chosen> {
        match self.shown.get() {
            Shown::Asking => None,
            Shown::Answered(chosen) => Some(chosen),
            Shown::Stored => {
                let stored = self.stored()?;
                let question = self.question();
                let same = question.choices.iter().position(|choice| choice.text == stored.choice);
                // The options may have been reworded since. The right one comes first, except in "SDK or you?".
                let index = if stored.done && question.owner.is_none() { 0 } else { same? };
                Some(Chosen { index, is_right: stored.done })
            }
        }
    }

    /// The first choice counts, so no other is taken while it is being sent.
    pub fn takes_choice(&self) -> bool {
        self.chosen().is_none() && !matches!(*self.run.read(), Run::Running)
    }

    pub fn ask_again(&self) {
        self.retries.update(|retries| *retries += 1);
        self.shown.set(Shown::Asking);
        self.run.set(Run::Idle);
    }

    /// Sends the question's traffic, and judges the choice by it.
    pub async fn answer(&self, index: usize, sandbox: &Sandbox, seed: u64) {
        let proof = match self.prove(sandbox, seed).await {
            Ok(proof) => proof,
            Err(problem) => return self.run.set(Run::Failed(problem)),
        };
        let is_right = index == proof.choice;
        let before = self.stored();
        let is_redeemed = self.setting == Setting::Review && self.retries.get() == 0;
        let missed = !is_right || (before.as_ref().is_some_and(|it| it.missed) && !is_redeemed);
        let answer = match before {
            // A slip in review keeps the question there, and does not undo the lesson.
            Some(before) if before.done && !is_right => Answer { missed, ..before },
            _ => Answer { choice: self.question().choices[index].text.clone(), done: is_right, missed },
        };
        self.bench.store.save(&self.key(), Record::Answer(answer));
        self.bench.note_work();
        self.bench
            .notices
            .announce(if is_right { "Right." } else { "Not quite. The reason follows the options." }.into());
        self.shown.set(match self.setting {
            Setting::Lesson => Shown::Stored,
            Setting::Review => Shown::Answered(Chosen { index, is_right }),
        });
        self.run.set(Run::Proved(Rc::new(proof)));
    }

    async fn prove(&self, sandbox: &Sandbox, seed: u64) -> Result<Proof, String> {
        let bench = self.bench;
        let mut observer = Observer::default();
        if self.setting == Setting::Lesson {
            observer.on_exchange = Rc::new(move |exchange: &Rc<Exchange>| bench.wire.record(exchange, "quiz"));
        }
        let target = SandboxTarget::engine(sandbox);
        let proof =
            Grader { target: &target, sandbox, lesson: &self.lesson, observer, seed }.prove(self.question()).await?;
        if let Some(exchange) = proof.duty.as_ref().map(|(_, exchange)| exchange.clone()).or(proof.verdict.evidence()) {
            bench.animate(&exchange);
        }
        Ok(proof)
    }
}
