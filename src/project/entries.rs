//! The project's `server.ts` and its entry points. What the file starts itself is kept, and the rest is added.

use serde_json::json;

use super::FixedFiles;
use super::code::{Code, template};
use super::shape::Shapes;
use super::share::Shared;
use crate::sandbox::Generation;
use crate::sandbox::protocol::{Held, OwnHttp, OwnStdio, Shape, Variable};
use crate::server::transport::bearer::Gate;
use crate::target::Setup;

const NO_STDIO: &str = "// server.ts serves stdio too, which is not wanted here.\nprocess.stdin.pause();";

#[derive(Default)]
pub struct Entries {
    pub files: FixedFiles,
    pub has_stdio: bool,
    pub http: Option<HttpEntry>,
    pub has_remote: bool,
    /// `server.ts` imports SDK v2 through `mounts.ts`.
    pub is_redirected: bool,
    /// The variables that a last line of `server.ts` exports.
    pub exported: Vec<String>,
    /// The file has a `listen` that running it did not reach.
    pub has_unreached_listen: bool,
}

/// Who decides what the HTTP entry lets in.
#[derive(Clone, PartialEq)]
pub enum HttpEntry {
    /// `server.ts`, which may name the address to listen on.
    Own { host: Option<String> },
    /// `http.ts`, which checks Host and Origin, and also tokens if the bench's gate was on.
    Guarded { gate: Option<Gate> },
}

struct Planner<'a> {
    generation: Option<Generation>,
    is_common_js: bool,
    entries: &'a mut Entries,
}

impl Entries {
    pub fn plan(shapes: &Shapes, draft: &Shared) -> Result<Self, String> {
        let mut entries = Self::default();
        let is_common_js = shapes.on_stdio.is_common_js;
        let mut planner = Planner { generation: shapes.generation(), is_common_js, entries: &mut entries };
        let stdio = planner.stdio(&shapes.on_stdio)?;
        let http = planner.http(shapes, &draft.setup)?;
        let remote = planner.remote(&shapes.on_http)?;

        let mut server = if entries.is_redirected { shapes.on_stdio.redirected.clone() } else { draft.text.clone() };
        let names = entries.exported.join(", ");
        if !names.is_empty() && is_common_js {
            server += &format!("\nObject.assign(module.exports, {{ {names} }});\n");
        } else if !names.is_empty() {
            server += &format!("\nexport {{ {names} }};\n");
        }
        entries.has_stdio = stdio.is_some();
        entries.has_remote = remote.is_some();
        entries.has_unreached_listen = shapes.on_http.imports_http && !listens(&shapes.on_http);
        let mounts = entries.is_redirected.then(|| template!("mounts").into());
        let files = [
            ("server.ts", Some(server)),
            ("stdio.ts", stdio),
            ("http.ts", http),
            ("remote.ts", remote),
            ("mounts.ts", mounts),
        ];
        entries.files.extend(files.into_iter().filter_map(|(path, text)| Some((path, text?))));
        Ok(entries)
    }
}

fn listens(shape: &Shape) -> bool {
    matches!(shape.http, Some(OwnHttp::Listens { .. }))
}

fn refusal(reason: &str) -> String {
    format!("This file cannot be exported: {reason}")
}

impl Planner<'_> {
    /// `None` for a file that can serve only HTTP.
    fn stdio(&mut self, shape: &Shape) -> Result<Option<String>, String> {
        if shape.stdio.is_none() && !shape.makes_server {
            return Ok(None);
        }
        let mut code = Code::default();
        if listens(shape) {
            self.entries.files.push(("no-port.ts", template!("no-port").into()));
            code.add("import './no-port.ts';");
        }
        if shape.stdio.is_some() {
            run_server(&mut code);
        } else {
            self.add_factory(&mut code, shape)?;
            code.add(if self.is_v2() { template!("stdio/v2") } else { template!("stdio/v1") });
        }
        Ok(Some(code.finish()))
    }

    /// `None` for a raw server that serves only stdio.
    fn http(&mut self, shapes: &Shapes, bench: &Setup) -> Result<Option<String>, String> {
        let shape = &shapes.on_http;
        let mut code = Code::default();
        let mut checks = String::new();
        let mounting = match &shape.http {
            Some(OwnHttp::Listens { host }) => {
                code.add(template!("http/own-listener"));
                if !listens(&shapes.on_stdio) {
                    code.add("// server.ts listens only if PORT is set.\nprocess.env.PORT ??= '3000';");
                }
                run_server(&mut code);
                HttpEntry::Own { host: host.clone() }
            }
            Some(OwnHttp::NodeHandler(Held { variable })) => {
                let unnamed =
                    "nothing serves what `toNodeHandler` returns. Give it to `http.createServer`, and call `listen`.";
                self.add_import(&mut code, variable.as_ref().ok_or_else(|| refusal(unnamed))?, "mcp");
                HttpEntry::Own { host: None }
            }
            Some(OwnHttp::Fetch(held)) => {
                self.add_fetch(&mut code, held, shape)?;
                HttpEntry::Own { host: None }
            }
            // The bare handler has decided nothing about guards, so it gets the safe ones.
            Some(OwnHttp::Handler(held)) => {
                self.add_fetch(&mut code, held, shape)?;
                checks = self.add_guards(&mut code);
                HttpEntry::Guarded { gate: None }
            }
            None if shape.makes_server => {
                self.add_endpoint(&mut code, shape, bench)?;
                checks = self.add_guards(&mut code);
                checks += &self.add_route(&mut code, bench);
                HttpEntry::Guarded { gate: bench.gate() }
            }
            None => return Ok(None),
        };
        if !listens(shape) {
            code.add(&template!("http/listen").replace("CHECKS", &checks));
        }
        if matches!(shape.stdio, Some(OwnStdio::ServeStdio | OwnStdio::Raw)) {
            code.add(NO_STDIO);
        }
        self.entries.http = Some(mounting);
        Ok(Some(code.finish()))
    }

    /// `None` unless the file is on SDK v2, has a factory, and leaves HTTP to us. Its own guards must not be passed by.
    fn remote(&mut self, shape: &Shape) -> Result<Option<String>, String> {
        if !self.is_v2() || shape.factory.is_none() || shape.http.is_some() || shape.imports_http {
            return Ok(None);
        }
        let mut code = Code::default();
        self.add_factory(&mut code, shape)?;
        code.add(template!("remote"));
        if shape.stdio.is_some() {
            code.add(NO_STDIO);
        }
        Ok(Some(code.finish()))
    }

    fn is_v2(&self) -> bool {
        self.generation == Some(Generation::V2)
    }

    /// Defines `mcp` for a file that does not serve HTTP itself.
    fn add_endpoint(&mut self, code: &mut Code, shape: &Shape, bench: &Setup) -> Result<(), String> {
        let is_single = shape.stdio == Some(OwnStdio::Connect) || (!self.is_v2() && shape.factory.is_none());
        if self.is_v2() && !is_single {
            self.add_factory(code, shape)?;
            code.add(template!("http/handler"));
            return Ok(());
        }
        code.add(match self.is_v2() {
            true => "import { NodeStreamableHTTPServerTransport as Transport } from '@modelcontextprotocol/node';",
            false => "import { StreamableHTTPServerTransport as Transport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';",
        });
        if is_single && bench.gate().is_some() {
            return Err(refusal(
                "its one server would run in a process of its own, which a token cannot reach. \
                Make the server in a createServer() function, or switch the token gate off.",
            ));
        } else if is_single {
            code.add(template!("http/connect-process"));
        } else {
            self.add_factory(code, shape)?;
            code.add(template!("http/connect-factory"));
        }
        code.add(template!("http/sessions"));
        Ok(())
    }

    /// Defines `mcp` from an object with `fetch`.
    fn add_fetch(&mut self, code: &mut Code, held: &Held, shape: &Shape) -> Result<(), String> {
        match held.variable.as_ref().filter(|variable| !shape.started_late || variable.name == "default") {
            Some(variable) => self.add_import(code, variable, "handler"),
            None => self.add_from_mounts(code, "handler")?,
        }
        code.add(if self.is_v2() { template!("http/own-fetch-v2") } else { template!("http/own-fetch") });
        Ok(())
    }

    /// Returns the listener's line that applies them.
    fn add_guards(&self, code: &mut Code) -> String {
        code.add(if self.is_v2() { template!("http/guards-v2") } else { template!("http/guards-v1") });
        "    if (!isLocal(req, res)) return;\n".into()
    }

    /// Returns the listener's lines that keep to `/mcp`, behind the bench's gate if that was on.
    fn add_route(&mut self, code: &mut Code, bench: &Setup) -> String {
        let route = "    if (req.url?.split('?')[0] !== '/mcp') return void res.writeHead(404).end();\n";
        let Some(gate) = bench.gate() else { return route.into() };
        let scopes = json!(gate.scope.split_whitespace().collect::<Vec<_>>());
        let gate = template!("gate").replace("= AUDIENCE", &format!("= {}", gate.checks_audience));
        self.entries.files.push(("gate.ts", gate.replace("= SCOPES", &format!("= {scopes}"))));
        code.add("import { hasToken, servesMetadata } from './gate.ts';");
        format!("    if (servesMetadata(req, res)) return;\n{route}    if (!hasToken(req, res)) return;\n")
    }

    /// Defines `createServer`.
    fn add_factory(&mut self, code: &mut Code, shape: &Shape) -> Result<(), String> {
        // A factory that is handed over after a wait may need what was waited for.
        let is_handed_over_late = shape.started_late && shape.hands_over_factory;
        match (&shape.factory, &shape.server) {
            (Some(Held { variable: Some(variable) }), _) if !is_handed_over_late => {
                self.add_import(code, variable, "createServer")
            }
            (Some(_), _) => self.add_from_mounts(code, "createServer")?,
            (None, Some(server)) => {
                self.add_import(code, server, "server");
                code.add("const createServer = () => server;");
            }
            (None, None) => {
                return Err(refusal(
                    "its server has no name at the top of the file. Return it from a createServer() function.",
                ));
            }
        }
        Ok(())
    }

    fn add_import(&mut self, code: &mut Code, Variable { name, is_exported }: &Variable, alias: &str) {
        if !is_exported && !self.entries.exported.contains(name) {
            self.entries.exported.push(name.clone());
        }
        let is_renamed = name != alias;
        code.add(&match (self.is_common_js, is_renamed) {
            (true, true) => format!("const {{ {name}: {alias} }} = require('./server.ts');"),
            (true, false) => format!("const {{ {name} }} = require('./server.ts');"),
            (false, true) => format!("import {{ {name} as {alias} }} from './server.ts';"),
            (false, false) => format!("import {{ {name} }} from './server.ts';"),
        });
    }

    /// For what `server.ts` gives to SDK v2 without a name that could be imported.
    fn add_from_mounts(&mut self, code: &mut Code, name: &str) -> Result<(), String> {
        if !self.is_v2() {
            return Err(refusal("its factory has no name at the top of the file. Export it as createServer."));
        }
        self.entries.is_redirected = true;
        run_server(code.add(&format!("import {{ {name} }} from './mounts.ts';")));
        Ok(())
    }
}

fn run_server(code: &mut Code) {
    code.add("import Module from 'node:module';\nimport path from 'node:path';").add(template!("run-server"));
}
