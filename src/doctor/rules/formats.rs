//! Rules for strings that have a format of their own: trace context, MIME types and icons, and secrets where none may go.

use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

use super::catalogue;
use crate::doctor::Findings;
use crate::doctor::mask::{MASK, holds_secret};
use crate::protocol::json::{Loosely, clip};

/// Each key of `_meta` that OpenTelemetry owns, and the W3C's form for it.
static TRACE_KEYS: LazyLock<[(&str, Regex); 3]> = LazyLock::new(|| {
    let pairs = "^[^=,]+=[^,]*(,[^=,]+=[^,]*)*$|^$";
    [
        ("traceparent", "^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-|$)"),
        ("tracestate", pairs),
        ("baggage", pairs),
    ]
    .map(|(key, form)| (key, Regex::new(form).expect("the pattern is sound")))
});

pub fn check_trace_context(findings: &mut Findings, line: usize, meta: &Value) {
    let is_malformed = |(key, form): &&(&str, Regex)| {
        meta.get(key)
            .is_some_and(|value| !value.as_str().is_some_and(|text| form.is_match(text) || text.contains(MASK)))
    };
    if let Some((key, _)) = TRACE_KEYS.iter().find(is_malformed) {
        findings.fault(line, &catalogue::TRACE_CONTEXT, format!("`{key}` in `_meta` does not have the W3C's form."));
    }
}

pub fn check_result(findings: &mut Findings, line: usize, result: &Value) {
    let in_prompt = result["messages"].items().iter().map(|message| &message["content"]);
    let mut media = result["content"].items().iter().chain(in_prompt).filter(|block| block["data"].is_string());
    if let Some(kind) = media.find_map(|block| block["mimeType"].as_str().filter(|kind| !kind.contains('/'))) {
        findings.fault(line, &catalogue::MIME_TYPE, format!("`{}` is not a MIME type.", clip(kind, 60)));
    }
    let listed = ["tools", "prompts", "resources", "resourceTemplates"].iter().flat_map(|list| result[list].items());
    let mut icons = listed.chain([&result["serverInfo"]]).flat_map(|owner| owner["icons"].items());
    if let Some(address) =
        icons.find_map(|icon| icon["src"].as_str().filter(|it| !it.starts_with("https:") && !it.starts_with("data:")))
    {
        findings.note(format!("A client must refuse the icon `{}`. Use `https:` or `data:`.", clip(address, 60)));
    }
    if result["nextCursor"] == "" {
        findings.note(format!(
            "Line {line}: an empty `nextCursor` means that another page follows. On the last page, leave it out."
        ));
    }
}

/// It is only a note, since what looks like a secret may be a harmless id.
pub fn note_secret_in(findings: &mut Findings, line: usize, place: &str, value: &Value) {
    if holds_secret(&value.plain()) {
        findings.note(format!("Line {line}: {place} seems to hold a credential, which it must not."));
    }
}
