//! What a lesson expects: the `expect` of a step, or the `holds` of an option. `matcher.rs` holds values to it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::Scope;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(from = "Value", into = "Value")]
pub enum Pattern {
    /// A string, number, boolean or null. After `IS`, any value.
    Literal(Value),
    /// Matches a list of the same length, item by item.
    List(Vec<Pattern>),
    /// Matches when each of its conditions holds.
    Table(Vec<(Key, Pattern)>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    /// A member of an object, or an item of a list by its index.
    Field(String),
    Operator(Operator),
}

/// `docs/authoring.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Operator {
    Is,
    Not,
    Exists,
    Has,
    Lacks,
    Mentions,
    Omits,
    Min,
    Max,
    Count,
    Any,
    All,
    Every,
    Rising,
    Json,
}

impl From<Value> for Pattern {
    fn from(json: Value) -> Self {
        let condition = |(key, operand): (String, Value)| match key.parse() {
            Ok(Operator::Is) => (Key::Operator(Operator::Is), Self::Literal(operand)),
            Ok(operator) => (Key::Operator(operator), operand.into()),
            Err(_) => (Key::Field(key), operand.into()),
        };
        match json {
            Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Object(fields) => Self::Table(fields.into_iter().map(condition).collect()),
            scalar => Self::Literal(scalar),
        }
    }
}

impl From<Pattern> for Value {
    fn from(pattern: Pattern) -> Self {
        let field = |(key, operand): (Key, Pattern)| match key {
            Key::Field(name) => (name, operand.into()),
            Key::Operator(operator) => (<&str>::from(operator).into(), operand.into()),
        };
        match pattern {
            Pattern::Literal(value) => value,
            Pattern::List(items) => Self::Array(items.into_iter().map(Self::from).collect()),
            Pattern::Table(conditions) => Self::Object(conditions.into_iter().map(field).collect()),
        }
    }
}

impl Pattern {
    /// With a value for each placeholder. One that stands for a table matches as a table does.
    pub fn expanded(&self, scope: &Scope) -> Result<Self, String> {
        scope.expand(&self.clone().into()).map(Self::from)
    }

    /// The operands of `ANY` or `ALL`.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::Literal(_) | Self::Table(_) => &[],
        }
    }

    /// Null for a list or a table.
    pub fn literal(&self) -> &Value {
        match self {
            Self::Literal(value) => value,
            Self::List(_) | Self::Table(_) => &Value::Null,
        }
    }

    /// What is still demanded when nothing is known of some of the value's own fields.
    pub fn without_fields(&self, is_unknown: &dyn Fn(&str) -> bool) -> Self {
        let Self::Table(conditions) = self else { return self.clone() };
        let weakened = |(key, operand): &(Key, Self)| match key {
            Key::Field(name) if is_unknown(name) => None,
            // Less under `NOT` would demand more, so the whole of it goes.
            Key::Operator(Operator::Not) if operand.without_fields(is_unknown) != *operand => None,
            Key::Operator(Operator::Any | Operator::All) => {
                let branches = operand.items().iter().map(|branch| branch.without_fields(is_unknown));
                Some((key.clone(), Self::List(branches.collect())))
            }
            _ => Some((key.clone(), operand.clone())),
        };
        Self::Table(conditions.iter().filter_map(weakened).collect())
    }
}
