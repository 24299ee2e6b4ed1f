//! One evaluation of one file: the sandbox's equivalent of a Node process.

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{Either, Shared, select};
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::Rc;

use super::handle::{Handle, decode};
use super::protocol::{Code, Compile, Failure, FailureKind, Library, Notice, Operation, Precompiled};
use super::protocol::{ProgramEvent, Signal};
use super::{Language, Sandbox};

pub const MAX_SOURCE_BYTES: usize = 1024 * 1024;

/// A file to run.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Source {
    pub text: String,
    /// Lesson files are compiled when the site is built, so that a first visit needs no compiler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precompiled: Option<Precompiled>,
}

impl Source {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), precompiled: None }
    }

    pub fn is_python(&self) -> bool {
        Language::of(&self.text) == Language::Python
    }

    pub async fn precompile(&mut self, sandbox: &Sandbox) -> Result<(), Failure> {
        if self.is_python() {
            return Ok(());
        }
        self.precompiled = Some(sandbox.perform(&Compile { text: self.text.clone() }, &[]).await?);
        Ok(())
    }

    /// The libraries that it is known to need.
    pub fn libraries(&self) -> &[Library] {
        self.precompiled.as_ref().map_or(&[], |precompiled| &precompiled.libraries)
    }

    pub fn to_code(&self) -> Result<Code, Failure> {
        if self.text.len() > MAX_SOURCE_BYTES {
            return Err("This file is over 1 MiB, the most that the sandbox runs.".to_owned().into());
        }
        Ok(match &self.precompiled {
            Some(precompiled) => Code::Compiled(precompiled.compiled.clone()),
            None if self.is_python() => Code::Python(self.text.clone()),
            None => Code::Text(self.text.clone()),
        })
    }
}

pub struct Program {
    pub handle: Handle,
    ending: Rc<RefCell<Option<Failure>>>,
    exited: Shared<oneshot::Receiver<()>>,
}

impl Program {
    /// When the program ends, `on_event` gets [`Notice::Broken`].
    pub fn new(sandbox: &Sandbox, on_event: impl Fn(ProgramEvent) + 'static) -> Self {
        let handle = sandbox.new_handle();
        let ending = Rc::<RefCell<Option<Failure>>>::default();
        let (on_exit, exited) = oneshot::channel();
        let on_exit = Cell::new(Some(on_exit));
        let recorded_ending = ending.clone();
        handle.on_signal(move |signal| match signal {
            Signal::Event(event) => match decode(event) {
                Ok(event) => on_event(event),
                Err(failure) => on_event(ProgramEvent::Notice(Notice::Threw(failure))),
            },
            Signal::Failed(failure) => {
                if let Some(on_exit) = on_exit.take()
                    && failure.kind != FailureKind::Hang
                {
                    on_exit.send(()).ok();
                }
                recorded_ending.replace(Some(failure.clone()));
                on_event(ProgramEvent::Notice(Notice::Broken(failure)));
            }
            // Only an operation and the watchdog get these.
            Signal::Done(_) | Signal::Needs(_) | Signal::Loading(_) => {}
        });
        Self { handle, ending, exited: exited.shared() }
    }

    pub fn id(&self) -> u32 {
        self.handle.id
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.handle.sandbox
    }

    /// Performs an operation on this program. If the program ends meanwhile, the error says how.
    pub async fn perform<Op: Operation>(&self, operation: &Op, libraries: &[Library]) -> Result<Op::Output, Failure> {
        let output = self.unless_it_exits(self.sandbox().perform(operation, libraries)).await;
        match self.ending() {
            Some(ending) => Err(ending),
            None => output.expect("a program that has exited has an ending"),
        }
    }

    /// Gives up on `work` if the process exits, since a process that has gone answers nothing.
    /// What it said before that still arrives. After a hang, each call gets an error instead.
    pub async fn unless_it_exits<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let exiting = async {
            if self.exited.clone().await.is_err() {
                std::future::pending::<()>().await;
            }
            // Such a program has served nothing, and its requests must go on to the next in their order.
            if !self.ending().is_some_and(|ending| matches!(ending.kind, FailureKind::Unmodelled(_))) {
                self.sandbox().settle(0).await;
            }
        };
        match select(pin!(work), pin!(exiting)).await {
            Either::Left((value, _)) => Some(value),
            Either::Right(_) => None,
        }
    }

    /// Why the program has ended, if it has.
    pub fn ending(&self) -> Option<Failure> {
        self.ending.borrow().clone()
    }
}
