//! The protocol for an export's question: how does this file start?

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Generation;

#[derive(Serialize, TS)]
pub struct DescribeShape {
    pub program: u32,
    pub text: String,
}

/// How a file starts, as running it showed.
#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Shape {
    /// Absent for a raw server.
    pub generation: Option<Generation>,
    /// The major version that `zod` gave the file.
    pub zod: u8,
    pub is_module: bool,
    pub is_common_js: bool,
    pub stdio: Option<OwnStdio>,
    pub http: Option<OwnHttp>,
    /// It imports `node:http`, so it may listen under conditions that did not arise.
    pub imports_http: bool,
    /// The modules that it imports.
    pub imports: Vec<String>,
    /// The workbook can get a server out of it, for a transport that it does not serve itself.
    pub makes_server: bool,
    pub factory: Option<Held>,
    /// It gives its factory to `serveStdio` or `createMcpHandler`.
    pub hands_over_factory: bool,
    /// The server that it made at its top level.
    pub server: Option<Variable>,
    /// It went on starting after it had been evaluated, so an import of it returns too early.
    pub started_late: bool,
    /// The file's text, with its imports of SDK v2 going through `mounts.ts`.
    pub redirected: String,
}

/// How the file itself serves stdio.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum OwnStdio {
    ServeStdio,
    Connect,
    Raw,
}

/// How the file itself serves HTTP.
#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum OwnHttp {
    Listens {
        host: Option<String>,
    },
    /// What `createMcpHandler` returned, with nothing around it.
    Handler(Held),
    /// An object with a `fetch` of the file's own.
    Fetch(Held),
    /// What `toNodeHandler` returned.
    NodeHandler(Held),
}

/// A value that the file made.
#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct Held {
    /// Absent if it has no name at the file's top level.
    pub variable: Option<Variable>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Variable {
    pub name: String,
    pub is_exported: bool,
}
