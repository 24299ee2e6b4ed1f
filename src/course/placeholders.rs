//! `{{…}}` in a step: values that differ from run to run, and values from earlier steps.

use serde_json::Value;
use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::matcher::child;
use super::{Performance, spoil};
use crate::protocol::json::{self, Loosely};
use crate::server::{Token, TokenKind};

const MAX_FILL: usize = 11 * 1024 * 1024;

pub struct Scope {
    pub seed: u64,
    pub vary: Value,
    pub now_ms: f64,
    pub named: HashMap<String, Rc<Performance>>,
    /// Moves each number and each pick from a list away from where the seed puts it.
    shift: usize,
    has_picked: Cell<bool>,
}

impl Scope {
    pub fn new(seed: u64, vary: Value) -> Self {
        Self { seed, vary, now_ms: 0.0, named: HashMap::new(), shift: 0, has_picked: Cell::default() }
    }

    /// A draw in which every number and pick differs from this one's, if this one has made any.
    /// They have so few values that a fixed reply could have been right by chance.
    pub fn second_draw(self) -> Option<Self> {
        self.has_picked.get().then(|| Self { shift: 1, ..Self::new(self.seed, self.vary) })
    }

    fn pick(&self, random: &mut fastrand::Rng, count: usize, stride: usize) -> usize {
        self.has_picked.set(true);
        (below(random, count) + self.shift * stride) % count
    }

    /// A string that is one placeholder and nothing else takes the type of its value.
    pub fn expand(&self, template: &Value) -> Result<Value, String> {
        Ok(match template {
            Value::String(text) => match text
                .strip_prefix("{{")
                .and_then(|rest| rest.strip_suffix("}}"))
                .filter(|inner| is_expression(inner))
            {
                Some(expression) => self.evaluate(expression)?,
                None => self.expand_text(text)?.into(),
            },
            Value::Array(items) => items.iter().map(|item| self.expand(item)).collect::<Result<_, _>>()?,
            Value::Object(fields) => Value::Object(
                fields
                    .iter()
                    .map(|(key, field)| Ok((self.expand_text(key)?, self.expand(field)?)))
                    .collect::<Result<_, String>>()?,
            ),
            other => other.clone(),
        })
    }

    pub fn expand_text(&self, mut text: &str) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("{{") {
            expanded.push_str(before);
            text = match rest.split_once("}}").filter(|(inner, _)| is_expression(inner)) {
                Some((expression, after)) => {
                    expanded.push_str(&self.evaluate(expression)?.plain());
                    after
                }
                None => {
                    expanded.push('{');
                    &text[before.len() + 1..]
                }
            };
        }
        Ok(expanded + text)
    }

    fn evaluate(&self, expression: &str) -> Result<Value, String> {
        let number = |name: &str| self.look_up(name)?.as_f64().ok_or_else(|| format!("`{name}` is not a number"));
        let text = |name: &str| self.look_up(name).map(|value| value.plain());
        Ok(match expression.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => self.look_up(name)?,
            ["upper", name] => text(name)?.to_ascii_uppercase().into(),
            ["length", name] => text(name)?.chars().count().into(),
            ["text", name] => text(name)?.into(),
            ["tamper", name] => spoil::tamper(&text(name)?).into(),
            ["chop", name, count] => spoil::chop(&text(name)?, number(count)? as usize).into(),
            ["forge", name, old, new] => spoil::forge(&text(name)?, &text(old)?, &text(new)?).into(),
            ["postdate", name, seconds] => spoil::postdate(&text(name)?, number(seconds)? as u64).into(),
            ["fill", count] => "x".repeat((number(count)? as usize).min(MAX_FILL)).into(),
            ["token", kind] => self.token(&kind.into())?.into(),
            [first, ref rest @ ..] if rest.len() % 2 == 0 => {
                let total =
                    rest.chunks(2).try_fold(number(first)?, |total, step| match (step[0], number(step[1])?) {
                        ("+", operand) => Ok(total + operand),
                        ("-", operand) => Ok(total - operand),
                        ("*", operand) => Ok(total * operand),
                        ("/", operand) => Ok(total / operand),
                        (other, _) => Err(format!("`{other}` is not one of + - * /")),
                    })?;
                json::safe_integer(&total.into()).map_or(total.into(), Value::from)
            }
            _ => return Err(format!("`{{{{{expression}}}}}` is not a placeholder")),
        })
    }

    fn look_up(&self, path: &str) -> Result<Value, String> {
        if let Ok(literal) = json::parse(path) {
            return Ok(literal);
        }
        let mut keys = path.split('.');
        let name = keys.next().unwrap_or_default();
        let mut random = fastrand::Rng::with_seed(
            name.bytes().fold(self.seed, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into())),
        );
        let (stem, index) = name.split_at(name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
        let root = match (self.named.get(name), self.vary[name].items(), stem) {
            (Some(performance), ..) => performance.observe(),
            (_, choices @ [_, ..], _) => choices[self.pick(&mut random, choices.len(), 1)].clone(),
            (.., "word") => (0..3)
                .flat_map(|_| [letter(&mut random, "bdfgklmnprstvz"), letter(&mut random, "aeiou")])
                .collect::<String>()
                .into(),
            // Each name has its own range and stride, so that no two are equal or keep their distance.
            (.., "number") => {
                let rank = index.parse::<usize>().unwrap_or(1).clamp(1, 1001) - 1;
                (11 + 30 * rank + self.pick(&mut random, 29, 1 + rank % 28)).into()
            }
            _ => return Err(format!("no step or list is named `{name}`")),
        };
        keys.try_fold(&root, child).cloned().ok_or_else(|| format!("the earlier reply has no `{path}`"))
    }

    /// From a kind, or from `{ kind, user, client, scope, claims }`.
    pub fn token(&self, order: &Value) -> Result<String, String> {
        let kind = match order.as_str().or(order["kind"].as_str()).unwrap_or("valid") {
            "valid" => TokenKind::Valid,
            "expired" => TokenKind::Expired,
            "wrong-audience" => TokenKind::WrongAudience,
            "forged" => TokenKind::Forged,
            other => return Err(format!("a token is valid, expired, wrong-audience or forged, not `{other}`")),
        };
        let field = |key: &str, otherwise: &str| order[key].as_str().unwrap_or(otherwise).to_owned();
        let token = Token {
            kind,
            user: field("user", "ada"),
            client: field("client", "workbook"),
            scope: field("scope", "read"),
            claims: order["claims"].clone(),
        };
        Ok(token.issue(self.now_ms))
    }
}

/// Tells a placeholder from braces that JSON happens to double.
fn is_expression(inner: &str) -> bool {
    inner.starts_with(|first: char| first.is_ascii_alphanumeric()) && !inner.contains(['{', '}', '"'])
}

fn letter(random: &mut fastrand::Rng, letters: &str) -> char {
    letters.as_bytes()[below(random, letters.len())].into()
}

/// `usize` draws differ between Wasm and a 64-bit machine, and a seed must mean the same on both.
fn below(random: &mut fastrand::Rng, count: usize) -> usize {
    random.u32(..count as u32) as usize
}
