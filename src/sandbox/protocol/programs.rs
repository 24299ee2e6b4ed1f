//! The protocol for programs: one evaluation of one file, which is the sandbox's equivalent of a Node process.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::IntoStaticStr;
use ts_rs::TS;

use super::{Fetch, GuardVerdict, Library};
use crate::transport::Transport;

/// v2 is `@modelcontextprotocol/server`, and v1 is `@modelcontextprotocol/sdk`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Generation {
    V1,
    #[default]
    V2,
}

/// Something that went wrong in the learner's file, or in running it.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Failure {
    pub message: String,
    pub line: Option<u32>,
    pub kind: FailureKind,
}

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FailureKind {
    Error,
    /// The file loads, but starts serving twice, or not at all where it had to.
    BadStart,
    /// The code never paused, and was stopped.
    Hang,
    /// The process ended, as it would on Node, with this code.
    Exit(u8),
    /// The file uses this feature of the SDK, which the engine does not model.
    Unmodelled(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, line: None, kind: FailureKind::Error }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Code {
    Text(String),
    /// The `compiled` of a [`Precompiled`].
    Compiled(String),
    Python(String),
}

#[derive(Serialize, TS)]
pub struct Compile {
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
pub struct Precompiled {
    /// Only the runtime reads it.
    pub compiled: String,
    /// What the file needs to run on the engine.
    pub libraries: Vec<Library>,
}

#[derive(Clone, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProgramOptions {
    pub transport: Transport,
    /// Run on the official SDK, in place of the engine's stand-ins.
    pub is_official: bool,
    /// Where the runtime mounts the official SDK for the file: the port that the Host and Origin guards allow.
    pub guarded_port: Option<u16>,
    /// The file must start serving by itself.
    pub must_start_itself: bool,
    /// The time and `Math.random` are the same in every process.
    pub is_predictable: bool,
    /// What `process.env` holds in the page.
    pub env: Vec<(String, String)>,
    /// Programs with the same number reach one another through `BroadcastChannel`.
    pub cluster: u32,
    /// The file's path, when its author serves it on their own machine. It then gets all of Node.
    pub path: Option<String>,
}

#[derive(Serialize, TS)]
pub struct LoadServer {
    /// The handle that the new program gets.
    pub program: u32,
    pub code: Code,
    pub options: ProgramOptions,
}

/// How a file wants to be served, as running it showed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ServingPlan {
    /// Absent for a raw server.
    pub generation: Option<Generation>,
    /// The number of the factory that makes its servers.
    pub factory: Option<u32>,
    /// It connects one server to its transport by itself.
    pub connects_itself: bool,
    /// It told `serveStdio` to reject the legacy era.
    pub rejects_legacy: bool,
    /// HTTP requests go to its own code first.
    pub has_own_http: bool,
    pub reads_stdin: bool,
}

impl ServingPlan {
    pub fn is_legacy_only(&self) -> bool {
        self.connects_itself || self.generation == Some(Generation::V1)
    }

    pub fn serves(&self, transport: Transport) -> bool {
        let serves_it_itself = match transport {
            Transport::Http => self.has_own_http,
            Transport::Stdio => self.reads_stdin,
        };
        self.factory.is_some() || serves_it_itself
    }
}

/// Runs a learner's client or test to its end.
#[derive(Serialize, TS)]
pub struct RunScript {
    /// The handle that the new program gets.
    pub program: u32,
    pub code: Code,
    pub options: ProgramOptions,
    /// What a test gets when it imports `./server`.
    pub server: Option<Code>,
    /// The argument of `main`.
    #[ts(type = "unknown")]
    pub input: Value,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ScriptOutcome {
    /// What `main` returned.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub returned: Value,
    pub tests: Vec<TestResult>,
    /// How many in-memory pairs it has not closed.
    pub left_open: u32,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct TestResult {
    pub name: String,
    pub state: TestState,
    pub is_suite: bool,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum TestState {
    Passed,
    Failed,
    Skipped,
    /// What such a test does counts neither way.
    Todo,
}

/// Ends once the program has nothing left to wait for, which is how silence is told from slowness.
#[derive(Serialize, TS)]
pub struct WriteStdin {
    pub program: u32,
    pub text: String,
}

/// Gives the code that the process would exit with.
#[derive(Serialize, TS)]
pub struct CloseStdin {
    pub program: u32,
}

/// Ends when the file's own listeners for a signal such as `SIGTERM` have done their work.
#[derive(Serialize, TS)]
pub struct SendSignal {
    pub program: u32,
    pub name: &'static str,
}

/// Sends `SIGTERM`, as a platform does before a deployment. Ends when the program has.
#[derive(Serialize, TS)]
pub struct Terminate {
    pub program: u32,
}

#[derive(Serialize, TS)]
pub struct WaitUntilIdle {
    pub program: u32,
}

/// Publishes a change on the bus of a handler that lives in the sandbox.
#[derive(Serialize, TS)]
pub struct Announce {
    pub program: u32,
    pub change: Change,
}

/// An event on the SDK's bus.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Change {
    pub kind: ChangeKind,
    /// For `resource_updated`.
    pub uri: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    ToolsListChanged,
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ProgramEvent {
    Notice(Notice),
    /// The program calls `fetch`, or hands a request to the engine.
    Fetch(Box<Fetch>),
    /// It has stopped reading the response to the fetch with this number.
    HangUp(u32),
    Mounting(MountingEvent),
    /// It waits for this library to be installed.
    Needs(Library),
    /// A message between the two ends of a test's in-memory pair.
    InMemory(InMemoryMessage),
}

/// What a running program shows to the world, apart from HTTP.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Notice {
    Stdout(String),
    /// `console.log`, which also writes to standard output.
    Logged(String),
    Stderr(String),
    /// A handler threw. The server carries on.
    Threw(Failure),
    /// The factory failed or the program ended, so that nothing can be served.
    Broken(Failure),
    /// A predictable program drew a random number.
    UsedChance,
    /// A predictable program has read the time.
    UsedClock,
    /// The program called `fetch`, which reaches only parties.
    UsedNetwork,
    /// The file now runs on the official SDK, because the engine does not model this feature.
    MovedToOfficialSdk(String),
}

/// From a file that mounts the SDK's HTTP entries by itself. Each entry goes by the number of its factory.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum MountingEvent {
    Guard(GuardVerdict),
    /// The file's own bus has a change for the listen stream that answers this fetch.
    Change {
        factory: u32,
        fetch: u32,
        change: Change,
    },
    /// The file has closed a handler or a transport.
    Closed {
        factory: u32,
    },
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InMemoryMessage {
    pub text: String,
    pub is_from_client: bool,
}
