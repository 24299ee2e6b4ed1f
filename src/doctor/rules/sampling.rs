//! Rules for a sampling request and its answer.

use serde_json::Value;
use std::collections::BTreeSet;

use super::catalogue;
use crate::doctor::Findings;
use crate::protocol::json::Loosely;

pub fn check_messages(findings: &mut Findings, line: usize, messages: &[Value]) {
    if let Some((index, flaw)) = (0..messages.len()).find_map(|index| Some((index, flaw_of(&messages[index..])?))) {
        findings.fault(line, &catalogue::SAMPLING, format!("`messages.{index}` of the sampling request {flaw}."));
    }
}

pub fn check_tool_choice(findings: &mut Findings, line: usize, params: &Value, answer: &Value) {
    let uses_tool = blocks(answer).iter().any(|block| block["type"] == "tool_use");
    let cause = match params["toolChoice"]["mode"].text() {
        "none" if uses_tool => "The answer uses a tool, though `toolChoice` was `none`.",
        "required" if !uses_tool && answer["stopReason"] == "endTurn" => {
            "The answer uses no tool, though `toolChoice` was `required`."
        }
        _ => return,
    };
    findings.fault(line, &catalogue::TOOL_CHOICE, cause);
}

/// What is wrong with the first of these messages, given the one that follows it.
fn flaw_of(messages: &[Value]) -> Option<&'static str> {
    let message = messages.first()?;
    let is_result = |block: &Value| block["type"] == "tool_result";
    let uses = ids(message, "tool_use", "id");
    if !matches!(message["role"].text(), "user" | "assistant") || !message.has("content") {
        Some("needs `content`, and a `role` of `user` or `assistant`")
    } else if blocks(message).iter().any(is_result) && !blocks(message).iter().all(is_result) {
        Some("mixes tool results with other content")
    } else if !uses.is_empty()
        && !messages
            .get(1)
            .is_some_and(|next| next["role"] == "user" && uses.is_subset(&ids(next, "tool_result", "toolUseId")))
    {
        Some("has a tool use that the next message does not answer")
    } else {
        None
    }
}

/// Content is one block, or a list of them.
fn blocks(message: &Value) -> &[Value] {
    message["content"].one_or_many()
}

fn ids<'a>(message: &'a Value, kind: &str, field: &str) -> BTreeSet<&'a str> {
    blocks(message).iter().filter(|block| block["type"] == kind).map(|block| block[field].text()).collect()
}
