//! Everything that Rust and the sandbox's runtime say to each other.
//!
//! Rust sends an [`Operation`]. The runtime sends [`Signal`]s, each to a handle whose number Rust chose.
//! `runtime/protocol.ts` is generated from these types: `UPDATE=1 cargo test protocol` rewrites it.

mod http;
mod instances;
mod programs;
mod shape;

pub use http::*;
pub use instances::*;
pub use programs::*;
pub use shape::*;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use strum::IntoStaticStr;
use ts_rs::{Config, TS, TypeVisitor};

/// Something that Rust asks the runtime to do.
pub trait Operation: Serialize {
    const NAME: &str;
    type Output: DeserializeOwned;
}

macro_rules! operations {
    ($($operation:ident -> $output:ty;)*) => {
        $(impl Operation for $operation {
            const NAME: &str = stringify!($operation);
            type Output = $output;
        })*

        /// The members of TypeScript's `Operations`. It adds the types that they use to `declarations`.
        fn declare_operations(declarations: &mut Declarations) -> Vec<String> {
            vec![$(declarations.operation::<$operation, $output>()),*]
        }
    };
}

operations! {
    Ping -> ();
    Pause -> ();
    SetClock -> ();
    Release -> ();
    Install -> ();
    WarmUp -> ();

    Compile -> Precompiled;
    LoadServer -> ServingPlan;
    RunScript -> ScriptOutcome;
    DescribeShape -> Shape;
    WriteStdin -> ();
    CloseStdin -> i32;
    SendSignal -> ();
    Terminate -> ();
    WaitUntilIdle -> ();
    Announce -> ();

    ServeHttp -> ();
    FeedFetch -> ();

    RunFactory -> InstanceDescription;
    ChallengeScopes -> Option<ScopeChallenge>;
    RunHandler -> HandlerEnding;
    DeliverNotification -> ();
    SettleOutbound -> ();
}

/// Answered at once by a runtime that is not stuck in a loop.
#[derive(Serialize, TS)]
pub struct Ping {}

/// Waits among the program's own timers.
#[derive(Serialize, TS)]
pub struct Pause {
    pub ms: u32,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SetClock {
    pub ahead_ms: f64,
}

/// Ends the program, instance or operation that has this handle.
#[derive(Serialize, TS)]
pub struct Release {
    pub handle: u32,
}

#[derive(Serialize, TS)]
pub struct Install {
    pub library: Library,
    pub source: String,
}

/// Evaluates the libraries of a [`RunScript`] now, so that the script's time is its own.
#[derive(Serialize, TS)]
pub struct WarmUp {
    pub code: Code,
    pub server: Option<Code>,
}

/// A bundle that the runtime gets only when a file needs it. Each is a file in `runtime/libraries/`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, TS, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Library {
    Ajv,
    Cfworker,
    Client2,
    Compiler,
    Console,
    Crypto,
    Hono,
    Jose,
    Node,
    Python,
    Sdk1,
    Sdk2,
    Sse,
    Utilities,
    Zod3,
    Zod4,
}

/// An operation as it is sent. One with an `id` is answered there.
#[derive(Serialize)]
pub(super) struct Command<'a, Arguments> {
    pub id: Option<u32>,
    pub operation: &'static str,
    pub args: &'a Arguments,
}

#[derive(Deserialize)]
pub(super) struct Addressed {
    pub to: u32,
    pub signal: Signal,
}

/// What the runtime says to a handle. The handle knows which type an output or an event has.
#[derive(Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Signal {
    /// The operation has ended, with this output.
    Done(#[ts(type = "unknown")] Value),
    /// The operation has failed, or the program has ended.
    Failed(Failure),
    /// The operation cannot begin until these are installed.
    Needs(Vec<Library>),
    /// A [`ProgramEvent`], an [`InstanceEvent`], a [`HandlerEvent`] or a [`crate::transport::http::Part`].
    Event(#[ts(type = "unknown")] Value),
    /// For the watchdog: the runtime has begun or ended loading a library, which may be slow.
    Loading(bool),
}

/// Gathers each type's declaration once.
struct Declarations {
    config: Config,
    /// By name, because ts-rs visits a type's dependencies in another order each time that it is compiled.
    texts: BTreeMap<String, String>,
}

impl Declarations {
    fn operation<Arguments: Operation + TS + 'static, Output: TS + 'static>(&mut self) -> String {
        self.visit::<Arguments>();
        self.visit::<Output>();
        let output = Output::name(&self.config);
        let output = if output == <()>::name(&self.config) { "void" } else { &output };
        format!("  {0}: {{ args: {0}; output: {output} }};\n", Arguments::NAME)
    }
}

impl TypeVisitor for Declarations {
    fn visit<Type: TS + 'static + ?Sized>(&mut self) {
        // Only a struct or an enum has a declaration.
        if Type::output_path().is_some() {
            let text = format!("{}export {}\n", Type::docs().unwrap_or_default(), Type::decl(&self.config));
            if self.texts.insert(Type::ident(&self.config), text).is_some() {
                return;
            }
        }
        Type::visit_dependencies(self);
        Type::visit_generics(self);
    }
}

/// The text of `runtime/protocol.ts`.
pub fn typescript() -> String {
    let mut declarations = Declarations { config: Config::new(), texts: BTreeMap::new() };
    let operations = declare_operations(&mut declarations).concat();
    declarations.visit::<Signal>();
    declarations.visit::<ProgramEvent>();
    declarations.visit::<InstanceEvent>();
    declarations.visit::<HandlerEvent>();
    format!(
        "// Generated from src/sandbox/protocol. `UPDATE=1 cargo test protocol` rewrites it.\n\n\
         export interface Operations {{\n{operations}}}\n\n{}",
        declarations.texts.into_values().collect::<Vec<_>>().join("\n")
    )
}
