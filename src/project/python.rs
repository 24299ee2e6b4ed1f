//! A Python file as a project: its manifest, a way to run it on either transport, its tests and a README.

use serde_json::json;
use std::rc::Rc;

use super::environment::Environment;
use super::manifest::version_of;
use super::replay::unrunnable;
use super::share::Shared;
use super::{ExportInput, ProjectFiles, package_name, test_writer};
use crate::sandbox::{Failure, Sandbox, Source};
use crate::target::{NetworkAccess, SandboxTarget, Server, Setup};
use crate::transport::Transport;

const PRETEND_API: &str = "`HOST` exists only in the workbook. With Node 26, `npm install --prefix pretend` and then \
    `node pretend/serve.ts` serve a copy at `ADDRESS`.";

pub async fn export(sandbox: &Sandbox, input: &ExportInput) -> Result<ProjectFiles, String> {
    let ExportInput { draft, outcomes, parties } = input;
    let name = package_name(&draft.name);
    let environment = Environment::of(draft, parties)?;
    let has_stdio = transport_of(sandbox, draft, false).await.map_err(unrunnable)? == Transport::Stdio;
    let starts_stdio_itself = transport_of(sandbox, draft, true).await.is_ok();
    let arguments = match (starts_stdio_itself, has_stdio) {
        (true, _) => Some(json!([format!("/path/to/{name}/server.py")])),
        (false, true) => Some(json!([format!("/path/to/{name}/run.py"), "stdio"])),
        (false, false) => None,
    };
    let pins = include_str!("../sandbox/python/requirements.txt");
    let sdk = pins.split_whitespace().find(|pin| pin.starts_with("mcp==")).unwrap_or("mcp");
    let mut files = vec![
        ("server.py", draft.text.clone()),
        ("run.py", include_str!("templates/python/run.py").into()),
        ("test_server.py", test_writer::pytest::write(sandbox, draft, outcomes, has_stdio).await?),
        (
            "pyproject.toml",
            include_str!("templates/python/pyproject.toml.in").replace("NAME", &name).replace("SDK", sdk),
        ),
        ("README.md", readme(&name, &environment, arguments)),
        (".gitignore", ".venv/\n.env\n__pycache__/\nbuild/\n*.egg-info/\nnode_modules/\n".into()),
    ];
    if !environment.parties.is_empty() {
        let dependencies = json!({ "@hono/node-server": version_of("@hono/node-server"), "hono": version_of("hono") });
        let manifest = json!({ "private": true, "type": "module", "dependencies": dependencies });
        files.push(("pretend/package.json", format!("{manifest:#}\n")));
    }
    Ok(files.into_iter().map(|(path, text)| (path.into(), text)).chain(environment.files).collect())
}

/// What the file serves when stdio is wanted. With `standalone` it has to start that by itself.
async fn transport_of(sandbox: &Sandbox, draft: &Shared, standalone: bool) -> Result<Transport, Failure> {
    let (transport, env) = (Some(Transport::Stdio), draft.setup.env.clone());
    let setup = Setup { transport, env, standalone: Some(standalone), ..Setup::default() };
    let target = SandboxTarget::engine(sandbox);
    let server = target.deploy(Source::new(&draft.text), &setup, Rc::new(|_| {}), NetworkAccess::default()).await?;
    Ok(server.info().transport)
}

/// `arguments` are those with which a host starts it on stdio, if it can.
fn readme(name: &str, environment: &Environment, arguments: Option<serde_json::Value>) -> String {
    let mut sections = vec![include_str!("templates/python/readme.md").trim_end().replace("NAME", name)];
    if !environment.settings.is_empty() {
        sections.push(
            "`.env` holds the settings from the bench. `run.py` and the tests read it, and git ignores it.".into(),
        );
    }
    for (host, address) in &environment.parties {
        let advice = match environment.settings.values().any(|value| value.contains(address)) {
            true => "The settings point there.",
            false => "Put that address, or a real service's, in `server.py`.",
        };
        sections.push(format!("{} {advice}", PRETEND_API.replace("HOST", host).replace("ADDRESS", address)));
    }
    if let Some(arguments) = arguments {
        let mut entry =
            json!({ "type": "stdio", "command": format!("/path/to/{name}/.venv/bin/python"), "args": arguments });
        if !environment.settings.is_empty() {
            entry["env"] = json!(environment.settings);
        }
        let configuration = format!("{:#}", json!({ "mcpServers": { name: entry } }));
        sections
            .push(include_str!("templates/python/readme-host.md").trim_end().replace("CONFIGURATION", &configuration));
    }
    sections.join("\n\n") + "\n"
}
