//! `{{…}}` in a step: values that differ from run to run, and values from earlier steps.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::matcher::child;
use super::observation::StepResult;
use super::{Step, spoil};
use crate::protocol::json::{self, Loosely};
use crate::target::TokenSpec;

const MAX_FILL: usize = 11 * 1024 * 1024;

/// Lists of the author's own values, by name, from which placeholders pick.
pub type Variations = Map<String, Value>;

/// A value, or a placeholder that stands for one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Varied<T> {
    Fixed(T),
    Placeholder(String),
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Varied<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) if sole_expression(&text).is_some() => Ok(Self::Placeholder(text)),
            other => serde_json::from_value(other).map(Self::Fixed).map_err(D::Error::custom),
        }
    }
}

/// What placeholders draw on.
pub struct Scope {
    /// The server's time, for tokens.
    pub now_ms: f64,
    /// The earlier steps that have a name.
    pub named: HashMap<String, Rc<StepResult>>,
    /// While this is set, text that looks like a placeholder is left as it is.
    pub is_literal: bool,
    seed: u64,
    vary: Variations,
    /// Moves each number and each pick from a list away from where the seed puts it.
    shift: usize,
    has_picked: Cell<bool>,
}

impl Scope {
    pub fn new(seed: u64, vary: Variations) -> Self {
        Self {
            now_ms: 0.0,
            named: HashMap::new(),
            is_literal: false,
            seed,
            vary,
            shift: 0,
            has_picked: Cell::default(),
        }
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

    pub fn resolve<T: Clone + DeserializeOwned>(&self, varied: &Option<Varied<T>>) -> Result<Option<T>, String> {
        match varied {
            None => Ok(None),
            Some(Varied::Fixed(value)) => Ok(Some(value.clone())),
            Some(Varied::Placeholder(text)) => serde_json::from_value(self.expand(&text.as_str().into())?)
                .map(Some)
                .map_err(|error| format!("`{text}` does not fit its key: {error}")),
        }
    }

    /// A string that is one placeholder and nothing else takes the type of its value.
    pub fn expand(&self, template: &Value) -> Result<Value, String> {
        if self.is_literal {
            return Ok(template.clone());
        }
        Ok(match template {
            Value::String(text) => match sole_expression(text) {
                Some(expression) => self.evaluate(expression)?,
                None => self.expand_text(text)?.into(),
            },
            Value::Array(items) => items.iter().map(|item| self.expand(item)).collect::<Result<_, _>>()?,
            Value::Object(fields) => Value::Object(self.expand_table(fields)?),
            other => other.clone(),
        })
    }

    pub(super) fn expand_step(&self, step: &Step) -> Option<Step> {
        serde_json::from_value(self.expand(&serde_json::to_value(step).ok()?).ok()?).ok()
    }

    pub fn expand_text(&self, mut text: &str) -> Result<String, String> {
        if self.is_literal {
            return Ok(text.into());
        }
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
            ["token", kind] => {
                let kind = serde_json::from_value(kind.into()).map_err(|error| format!("a token: {error}"))?;
                TokenSpec::of_kind(kind).issue(self.now_ms).into()
            }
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
        let choices = self.vary.get(name).map_or(&[][..], Loosely::items);
        let root = match (self.named.get(name), choices, stem) {
            (Some(earlier), ..) => earlier.observe(),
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
        keys.try_fold(&root, child)
            .cloned()
            .ok_or_else(|| format!("an earlier message has no `{}`", path.rsplit('.').next().unwrap_or(path)))
    }

    pub fn issue_token(&self, template: &TokenSpec) -> Result<String, String> {
        let token = TokenSpec {
            kind: template.kind,
            user: self.expand_text(&template.user)?,
            client: self.expand_text(&template.client)?,
            scope: self.expand_text(&template.scope)?,
            claims: self.expand_table(&template.claims)?,
        };
        Ok(token.issue(self.now_ms))
    }

    pub fn expand_table(&self, table: &Map<String, Value>) -> Result<Map<String, Value>, String> {
        table.iter().map(|(key, value)| Ok((self.expand_text(key)?, self.expand(value)?))).collect()
    }
}

/// The names that a text's placeholders look up, apart from those of drawn words and numbers.
pub fn names_in(text: &str) -> Vec<String> {
    let mut names = vec![];
    for (expression, _) in text.split("{{").skip(1).filter_map(|rest| rest.split_once("}}")) {
        let words: Vec<&str> = expression.split_whitespace().collect();
        let is_arithmetic = words.get(1).is_none_or(|second| ["+", "-", "*", "/"].contains(second));
        if !is_expression(expression) || words[0] == "token" {
            continue;
        }
        let operands = words[usize::from(!is_arithmetic)..].iter().filter(|word| json::parse(word).is_err());
        let roots = operands.filter_map(|path| path.split('.').next()).filter(|root| is_expression(root));
        let is_drawn = |root: &&str| ["word", "number"].contains(&root.trim_end_matches(char::is_numeric));
        names.extend(roots.filter(|root| !is_drawn(root)).map(str::to_owned));
    }
    names
}

/// The expression of a string that is one placeholder and nothing else.
pub fn sole_expression(text: &str) -> Option<&str> {
    text.strip_prefix("{{")?.strip_suffix("}}").filter(|inner| is_expression(inner))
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
