//! The exported `package.json`.

use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

use super::FixedFiles;
use super::entries::Entries;
use super::environment::Environment;
use super::shape::Shapes;
use crate::protocol;
use crate::sandbox::Generation;

const TSX_VERSION: &str = "4.23.18";
const CLIENT: &str = "@modelcontextprotocol/client";
const HONO_ON_NODE: &str = "@hono/node-server";
/// A project has these only if its code imports them.
const OPTIONAL: [&str; 5] = [CLIENT, "@modelcontextprotocol/hono", HONO_ON_NODE, "hono", "jose"];

pub fn write(name: &str, shapes: &Shapes, entries: &Entries, tests: &FixedFiles, environment: &Environment) -> String {
    let needed = needed_packages(shapes, entries);
    let mut for_development = BTreeSet::from(["@types/node"]);
    for_development.extend((shapes.generation() == Some(Generation::V2)).then_some(CLIENT));
    for_development.extend((!environment.parties.is_empty()).then_some(HONO_ON_NODE));
    let pretend = environment.files.iter().map(|(_, text)| text);
    for_development.extend(pretend.flat_map(|text| {
        OPTIONAL.into_iter().filter(|name| ['\'', '"'].iter().any(|quote| text.contains(&format!("{quote}{name}"))))
    }));
    let is_zod_3 = shapes.on_stdio.zod == 3;
    let versioned = |package: &&str| {
        let alias = match *package {
            "tsx" => return (package.to_string(), TSX_VERSION.into()),
            "@modelcontextprotocol/sdk" => "sdk-v1",
            "zod" if is_zod_3 => "zod-v3",
            other => other,
        };
        (package.to_string(), version_of(alias))
    };
    let manifest = json!({
        "name": name,
        "private": true,
        "type": if shapes.on_stdio.is_common_js { "commonjs" } else { "module" },
        "engines": { "node": ">=26" },
        "scripts": scripts(entries, tests, environment),
        "dependencies": needed.iter().map(versioned).collect::<Map<String, Value>>(),
        "devDependencies": for_development.difference(&needed).map(versioned).collect::<Map<String, Value>>(),
    });
    format!("{manifest:#}\n")
}

/// The version that the sandbox is built with. An alias there has the form `npm:NAME@VERSION`.
pub fn version_of(package: &str) -> Value {
    let own = protocol::json::parse(include_str!("../../package.json")).unwrap_or_default();
    own["devDependencies"][package].as_str().and_then(|wanted| wanted.rsplit('@').next()).into()
}

fn needed_packages(shapes: &Shapes, entries: &Entries) -> BTreeSet<&'static str> {
    let mut packages = BTreeSet::from(["tsx", "zod"]);
    packages.extend(match shapes.generation() {
        Some(Generation::V2) => vec!["@modelcontextprotocol/node", "@modelcontextprotocol/server"],
        Some(Generation::V1) => vec![HONO_ON_NODE, "@modelcontextprotocol/sdk"],
        None => Vec::from_iter(entries.http.as_ref().map(|_| HONO_ON_NODE)),
    });
    if entries.has_remote {
        packages.extend([CLIENT, HONO_ON_NODE, "hono", "jose"]);
    }
    let is_imported = |package: &&str| shapes.on_stdio.imports.iter().any(|module| module.starts_with(package));
    packages.extend(OPTIONAL.into_iter().filter(is_imported));
    // npm would take the newest Hono for a peer of this, which the SDK's adapters do not accept.
    if packages.iter().any(|package| package.contains("hono")) {
        packages.insert("hono");
    }
    packages
}

fn scripts(entries: &Entries, tests: &FixedFiles, environment: &Environment) -> Value {
    const WITH_SETTINGS: &str = "--env-file-if-exists=.env";
    let test_files: Vec<&str> = tests.iter().map(|(path, _)| *path).filter(|path| path.ends_with(".test.ts")).collect();
    let tsx = if environment.settings.is_empty() { "tsx".into() } else { format!("tsx {WITH_SETTINGS}") };
    let mut scripts = json!({ "test": format!("{tsx} --test {}", test_files.join(" ")) });
    if !environment.parties.is_empty() {
        scripts["api"] = "tsx pretend/serve.ts".into();
    }
    if entries.has_stdio {
        scripts["stdio"] = format!("{tsx} stdio.ts").into();
    }
    if entries.http.is_some() {
        scripts["http"] = format!("{tsx} http.ts").into();
    }
    if entries.has_remote {
        // In one process, so that a signal reaches the server itself.
        scripts["remote"] = format!("node --import tsx {WITH_SETTINGS} remote.ts").into();
    }
    scripts
}
