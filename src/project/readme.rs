//! The exported README, which says only what is true of this project.

use super::FixedFiles;
use super::entries::{Entries, HttpEntry};
use super::environment::Environment;
use crate::server::transport::bearer::Gate;

pub fn write(name: &str, entries: &Entries, tests: &FixedFiles, environment: &Environment) -> String {
    let mut commands = vec!["npm install", "npm test         # repeats the requests that were on the wire"];
    if entries.http.is_some() {
        commands.push("npm run http     # serves HTTP, on the port in PORT if that is set");
    }
    if entries.has_remote {
        commands.push("npm run remote   # serves HTTP for others, behind a sign-in");
    }
    if !environment.parties.is_empty() {
        commands.push("npm run api      # serves the workbook's pretend API, until you stop it");
    }
    let mut sections = vec![
        format!(
            "# {name}\n\nAn MCP server, exported from MCP Workbook. It needs Node 26 or later. {}",
            about_server(entries)
        ),
        format!("```sh\n{}\n```", commands.join("\n")),
        about_tests(tests),
    ];
    sections.extend(about_environment(environment));
    if entries.has_stdio {
        let env = match environment.settings.is_empty() {
            true => String::new(),
            false => format!(",\n      \"env\": {:#}", serde_json::json!(environment.settings))
                .replace("\n  \"", "\n        \"")
                .replace("\n}", "\n      }"),
        };
        sections.push(
            include_str!("templates/readme-host.md")
                .trim_end()
                .replace("NAME", name)
                .replace("]ENV", &format!("]{env}")),
        );
    }
    if let Some(mounting) = &entries.http {
        sections.push(format!("## Over HTTP\n\n{}", about_http(mounting)));
    }
    if entries.has_remote {
        sections.push(include_str!("templates/readme-remote.md").trim_end().into());
    }
    if entries.has_unreached_listen {
        sections.push(
            "`server.ts` imports `node:http`, but did not listen in the workbook. So `http.ts` does not use any listener \
            of its own, nor any check in front of one. To serve that way, start `npx tsx server.ts` with the setting \
            or the argument that the file looks for."
                .into(),
        );
    }
    sections.join("\n\n") + "\n"
}

fn about_environment(Environment { settings, parties, .. }: &Environment) -> Option<String> {
    let mut paragraphs = vec![];
    if !settings.is_empty() {
        paragraphs.push(
            "`.env` holds the settings from the bench. The npm scripts read it, and git ignores it. \
            A host does not read it, so its configuration repeats them."
                .to_owned(),
        );
    }
    for (host, address) in parties {
        let advice = match settings.values().any(|value| value.contains(address)) {
            true => "The settings point there. Change them to use a real service",
            false => "Put that address, or a real service's, in `server.ts`",
        };
        paragraphs.push(format!(
            "`{host}` exists only in the workbook. `npm run api` serves a copy at `{address}`. {advice}."
        ));
    }
    (!paragraphs.is_empty()).then(|| format!("## Settings and APIs\n\n{}", paragraphs.join("\n\n")))
}

fn about_server(entries: &Entries) -> String {
    let mut text = "Your code is in `server.ts`.".to_owned();
    if entries.is_redirected {
        text += " It now imports the SDK through `mounts.ts`, so that both transports can use its factory.";
    }
    if !entries.exported.is_empty() {
        text += &format!(" A last line exports `{}`.", entries.exported.join("` and `"));
    }
    text
}

fn about_tests(tests: &FixedFiles) -> String {
    let described = tests.iter().filter_map(|(path, _)| match *path {
        "server.test.ts" => Some("`server.test.ts` sends requests through the official client."),
        "wire.test.ts" => Some("`wire.test.ts` sends requests byte for byte."),
        _ => None,
    });
    let rest = "A reply that was seen to depend on the time, on chance or on the machine is checked only for its kind. \
        A request that a test cannot repeat is listed as a to-do, with the reason.";
    described.chain([rest]).collect::<Vec<_>>().join(" ")
}

fn about_http(mounting: &HttpEntry) -> String {
    const LOOPBACK: &str = "It listens on 127.0.0.1, unless `HOST` names another address.";
    match mounting {
        HttpEntry::Own { host } => {
            let address = match host {
                Some(host) => {
                    format!("It listens on `{host}`, as `server.ts` says, unless `HOST` names another address.")
                }
                None => LOOPBACK.into(),
            };
            format!(
                "`server.ts` does its own mounting, so paths, Host, Origin and tokens are checked only as it checks them. {address} With no `PORT`, the port is the one that `server.ts` names, or else 3000."
            )
        }
        HttpEntry::Guarded { gate } => {
            let tokens =
                gate.as_ref().map_or("It does not check tokens: add that before you expose it.".into(), about_gate);
            format!(
                "The endpoint is `http://127.0.0.1:3000/mcp`. {LOOPBACK} `http.ts` refuses a Host or an Origin that is not local. {tokens}"
            )
        }
    }
}

fn about_gate(Gate { checks_audience, .. }: &Gate) -> String {
    let audience = match checks_audience {
        true => "",
        false => {
            " The Audience switch was off, so a token for another server gets in: set `CHECKS_AUDIENCE` before you expose it."
        }
    };
    format!(
        "`gate.ts` is the bench's token gate. It refuses every token until `TOKEN_KEY` holds your issuer's key. \
        `TOKEN_ISSUER` names the issuer, and `RESOURCE` this server's public URL. \
        The tests use the workbook's pretend key, which is public.{audience}"
    )
}
