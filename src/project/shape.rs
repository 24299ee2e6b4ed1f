//! How a file starts, as running it showed. `sandbox/runtime/shape.ts` does the looking.

use serde::Deserialize;
use serde_json::{Value, json};

use super::unrunnable;
use crate::sandbox::{Sandbox, Source};
use crate::server::{Deployment, Generation, Setup};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    #[serde(skip)]
    generation: Option<Generation>,
    /// The major version that `zod` gave the file.
    pub zod: u8,
    pub is_module: bool,
    pub is_common_js: bool,
    pub stdio: Option<OwnStdio>,
    pub http: Option<OwnHttp>,
    /// It has a call of `listen`, whether or not that ran.
    pub mentions_listen: bool,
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
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OwnStdio {
    ServeStdio,
    Connect,
    Raw,
}

/// How the file itself serves HTTP.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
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
#[derive(Deserialize)]
pub struct Held {
    /// `None` if it has no name at the file's top level.
    pub variable: Option<Variable>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Variable {
    pub name: String,
    pub is_exported: bool,
}

/// A file may choose its transport by whether `PORT` is set, so it is run both ways.
pub struct Shapes {
    pub on_stdio: Shape,
    pub on_http: Shape,
}

/// What `process.env` holds for the HTTP entry.
pub fn http_environment() -> Value {
    json!({ "PORT": "3000" })
}

impl Shapes {
    pub async fn observe(sandbox: &Sandbox, text: &str) -> Result<Self, String> {
        let shapes = Self {
            on_stdio: Shape::observe(sandbox, text, Value::Null).await?,
            on_http: Shape::observe(sandbox, text, http_environment()).await?,
        };
        if shapes.on_stdio.is_module && shapes.on_stdio.is_common_js {
            return Err("This file cannot be exported: it mixes `import` with `require`, `module.exports` or `__dirname`, which Node does not allow. \
                Use `import`, `export` and `import.meta.dirname` throughout."
                .into());
        }
        Ok(shapes)
    }

    /// `None` for a raw server.
    pub fn generation(&self) -> Option<Generation> {
        self.on_stdio.generation
    }
}

impl Shape {
    async fn observe(sandbox: &Sandbox, text: &str, env: Value) -> Result<Self, String> {
        let setup = Setup { env, ..Setup::default() };
        let deployment = Deployment::start(sandbox, Source::new(text), setup, |_| {}).await.map_err(unrunnable)?;
        let shape = deployment.ask("shape", json!({ "text": text })).await.map_err(unrunnable)?;
        let shape = Self::deserialize(shape).map_err(|error| error.to_string())?;
        Ok(Self { generation: deployment.mounting.generation, ..shape })
    }
}
