//! Judges a host's configuration file. It shows what would be started, and never whether that worked.

use jsonc_parser::ParseOptions;
use serde_json::Value;
use std::ops::RangeInclusive;

use super::Findings;
use super::read::offset_of;
use super::rules::Requirement;
use crate::protocol::json::{Loosely, clip};
use crate::trace::Rule;

const MAX_HEADING_LINES: usize = 8;
const MAX_CONFIG_BYTES: usize = 1024 * 1024;
/// The outer keys of Claude and Cursor, VS Code, Zed and Codex.
const OUTER_KEYS: [&str; 4] = ["mcpServers", "servers", "context_servers", "mcp_servers"];
const ADDRESS_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];
const SCRIPT_ENDINGS: [&str; 6] = [".js", ".mjs", ".cjs", ".ts", ".py", ".jar"];

const fn requirement(statement: &'static str, fix: &'static str) -> Requirement {
    let spec = "https://modelcontextprotocol.io/docs/2026-07-28/develop/connect-local-servers";
    Requirement { rule: Rule::Framing, statement, fix, spec, lesson: "into-a-real-host", is_guess: false }
}

const SYNTAX: Requirement = requirement(
    "A host reads its configuration whole, and one slip in it hides every server.",
    "Mend that place. JSON has no comma before `}` or `]`, and a backslash in a path is written `\\\\`.",
);
const COMMAND: Requirement = requirement(
    "A host starts `command` itself, with no shell, and gives it each item of `args` as one argument.",
    "Put only the program in `command`, and each argument as a string of its own in `args`. Give `env` strings.",
);
const PATH: Requirement =
    requirement("A host may start a server in any folder, and need not expand `~`.", "Write the absolute path.");
const STDIO: Requirement = requirement(
    "The command must pass standard input to the server, and print nothing of its own on standard output.",
    "With Docker, use `run -i` without `-t` or `-d`. With a package script, start its file directly, or add `--silent`.",
);

pub const REQUIREMENTS: [Requirement; 4] = [SYNTAX, COMMAND, PATH, STDIO];

struct Config<'a> {
    /// The whole text, and the offset in it at which the configuration starts.
    text: &'a str,
    start: usize,
    findings: &'a mut Findings,
}

/// Gives the lines of the configuration, if the text has one. A heading, a fence or a question may stand around it.
pub fn check(text: &str, findings: &mut Findings) -> Option<RangeInclusive<usize>> {
    if text.len() > MAX_CONFIG_BYTES || text.contains("jsonrpc\"") || text.contains("jsonrpc\\\"") {
        return None;
    }
    let is_start = |line: &&str| {
        ["{", "[mcp_servers", "[mcpServers", "\"mcpServers\""].iter().any(|start| line.starts_with(start))
    };
    // A log may quote a configuration, under more than a heading.
    let start = offset_of(text.lines().take(MAX_HEADING_LINES + 1).map(str::trim_start).find(is_start)?, text);
    let mut source = text[start..].split("\n```").next()?;
    if !source.starts_with('[') {
        let is_end = |line: &&str| line.ends_with('}') && line.trim_start().starts_with(['{', '}', ']', '"']);
        let last = source.lines().map(|line| line.trim_end().trim_end_matches(',')).rfind(is_end)?;
        source = &text[start..offset_of(last, text) + last.len()];
        let has_servers = OUTER_KEYS.iter().any(|key| source.contains(&format!("\"{key}\"")));
        if !has_servers || source.replace('\r', "").contains("}\n{") {
            return None;
        }
    }
    let mut config = Config { text, start, findings };
    config.check(source);
    Some(config.line_at(0)..=config.line_at(source.len()))
}

impl Config<'_> {
    fn line_at(&self, offset: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..(self.start + offset).min(self.text.len())]).count() + 1
    }

    fn check(&mut self, source: &str) {
        let Some(config) = (if source.starts_with('[') { self.read_toml(source) } else { self.read_json(source) })
        else {
            return;
        };
        let groups = OUTER_KEYS.iter().flat_map(|key| [&config[key], &config["mcp"][key]]);
        let mut offset = 0;
        for (name, server) in groups.flat_map(Loosely::fields).take(500) {
            offset += source[offset..].find(name.as_str()).unwrap_or_default();
            for (word, requirement, cause) in faults_of(server) {
                let line = self.line_at(offset + source[offset..].find(word).unwrap_or_default());
                self.findings.fault(line, requirement, format!("The server `{}` {cause}.", clip(name, 60)));
            }
        }
    }

    fn read_toml(&mut self, source: &str) -> Option<Value> {
        let report = |error: toml::de::Error| {
            let line = self.line_at(error.span().unwrap_or_default().start);
            self.findings.fault(line, &SYNTAX, format!("The configuration is not valid TOML: {}.", error.message()));
        };
        let config: Value = toml::from_str(source).map_err(report).ok()?;
        if config.has("mcpServers") {
            let cause = "In TOML the table is named `mcp_servers`, so Codex does not see what is under `mcpServers`.";
            self.findings.fault(self.line_at(source.find("mcpServers").unwrap_or_default()), &SYNTAX, cause);
        }
        Some(config)
    }

    /// It goes on past a comment or a trailing comma, which VS Code and Zed allow.
    fn read_json(&mut self, source: &str) -> Option<Value> {
        let whole =
            if source.starts_with('{') { source.into() } else { format!("{{{}}}", source.trim_end_matches(',')) };
        let jsonc = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_extended_string_escapes: false,
            ..ParseOptions::default()
        };
        let lenient = jsonc_parser::parse_to_serde_value::<Value>(&whole, &jsonc).ok();
        let allows_jsonc = lenient.as_ref().is_some_and(|config| !config.has("mcpServers"));
        if let Err(error) = serde_json::from_str::<Value>(&whole)
            && !allows_jsonc
        {
            let reason = error.to_string();
            let reason = reason.rsplit_once(" at line").map_or(reason.as_str(), |(reason, _)| reason);
            let cause = format!("The configuration is not valid JSON ({reason}), so the host loads no server from it.");
            self.findings.fault(self.line_at(0) + error.line().saturating_sub(1), &SYNTAX, cause);
        }
        lenient
    }
}

/// Each with a word by which its line is found.
fn faults_of(server: &Value) -> Vec<(&'static str, &'static Requirement, String)> {
    let command = server["command"].text().trim();
    let args: Vec<&str> = server["args"].items().iter().map(Loosely::text).collect();
    let mut faults = vec![];
    if !server.has("command") && !ADDRESS_KEYS.iter().any(|key| server.has(key)) && !server.has("settings") {
        faults.push(("", &COMMAND, "has neither a `command` nor a `url`".into()));
    }
    // A path may have a space in it, as under Program Files.
    let is_path = command.starts_with(['/', '\\', '$']) || command.get(1..2) == Some(":");
    let last_word = command.rsplit(' ').next().unwrap_or_default();
    if command.contains(' ') && (!is_path || command.contains(" -") || command.contains(" /") || is_script(last_word)) {
        faults.push((
            "command",
            &COMMAND,
            format!("has arguments inside `command` (`{}`), so no program of that name is found", clip(command, 80)),
        ));
    }
    if server.has("args") && !server["args"].as_array().is_some_and(|args| args.iter().all(Value::is_string)) {
        faults.push(("args", &COMMAND, "has `args` that are not a list of strings".into()));
    }
    if let Some(joined) =
        args.iter().find(|arg| arg.starts_with('-') && arg.split('=').next().is_some_and(|flag| flag.contains(' ')))
    {
        faults.push(("args", &COMMAND, format!("has several arguments in one string, `{}`", clip(joined, 80))));
    }
    if let Some((name, _)) =
        server["env"].fields().find(|(_, value)| value.is_boolean() || value.is_array() || value.is_object())
    {
        faults.push(("env", &COMMAND, format!("gives the variable `{}` a value that is not a string", clip(name, 60))));
    }
    let has_folder = server.has("cwd") || args.iter().any(|arg| ["--directory", "--project", "--prefix"].contains(arg));
    let is_relative =
        |path: &&str| is_script(path) && !path.starts_with(['/', '\\', '$', '%', '-', '@']) && !path.contains(':');
    // These take the name of a package or an image, which may look like a file's.
    let takes_a_name = ["docker", "npx", "bunx", "uvx"].iter().any(|runner| command.ends_with(runner));
    let script = args.iter().copied().find(|path| is_relative(path) && (!takes_a_name || path.starts_with('.')));
    let program = Some(command).filter(|path| ["~", "./", "../"].iter().any(|start| path.starts_with(start)));
    if let Some(path) = program.or(script).filter(|_| !has_folder && !command.ends_with("docker")) {
        faults.push((
            if program.is_some() { "command" } else { "args" },
            &RELATIVE_PATH,
            format!("starts `{}`, which is not an absolute path, so the host may not find it", clip(path, 80)),
        ));
    }
    let flags: String = args.iter().filter(|arg| arg.starts_with('-') && !arg.starts_with("--")).copied().collect();
    let has_flag = |short: char, long: &str| flags.contains(short) || args.contains(&long);
    if (command.ends_with("docker") || command.ends_with("podman")) && args.first() == Some(&"run") {
        if !has_flag('i', "--interactive") {
            faults.push((
                "args",
                &STDIO,
                "runs its container without `-i`, so standard input is closed and the server exits".into(),
            ));
        } else if ["-it", "-ti", "-t", "-d", "-itd", "-dit"].iter().any(|flag| before_image(&args).contains(flag)) {
            faults.push((
                "args",
                &STDIO,
                "runs its container with a terminal or detached, so the messages do not pass".into(),
            ));
        }
    }
    if command.ends_with("npm") && args.iter().any(|arg| ["run", "start"].contains(arg)) && !has_flag('s', "--silent") {
        faults.push(("args", &STDIO, "starts through npm, which prints a banner on stdout".into()));
    }
    faults
}

/// Some hosts start a server in the project's folder, where such a path works.
const RELATIVE_PATH: Requirement = Requirement { is_guess: true, ..PATH };

/// What follows the image in `docker run` belongs to the server.
fn before_image<'a>(args: &'a [&'a str]) -> &'a [&'a str] {
    let takes_no_value = |arg: &str| {
        let is_switches = arg.chars().all(|letter| "-itdP".contains(letter));
        !arg.starts_with('-') || arg.contains('=') || is_switches || ["--rm", "--init", "--interactive"].contains(&arg)
    };
    let image = args.windows(2).position(|pair| takes_no_value(pair[0]) && !pair[1].starts_with('-'));
    &args[..image.map_or(args.len(), |index| index + 1)]
}

fn is_script(path: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}
