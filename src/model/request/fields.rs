//! Lays out a form's fields. The same walk gives the value that they stand for, so the two cannot differ.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::schema::{Kind, Variant, variants_of};
use crate::protocol::json::{self, Loosely, pointer_step};

/// An object that is not being sent shows its fields to this depth. A schema may refer to itself.
const MAX_UNASKED_DEPTH: usize = 2;
pub const MAX_FIELDS: usize = 1000;

/// How a field is sent.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum SentAs {
    LeftOut,
    /// As the variant with this index.
    Variant(usize),
    /// As any JSON, whatever the schema says.
    Json,
}

/// What the learner has put into one field.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    pub sent_as: SentAs,
    /// As typed, so that `1.` does not turn into `1` on the way to `1.5`.
    pub text: Option<String>,
    pub is_extra: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Where its value stands in the message.
    pub pointer: String,
    pub name: String,
    pub depth: usize,
    pub is_required: bool,
    /// The schema does not have it.
    pub is_extra: bool,
    /// No schema is known, as for a tool that has not been listed.
    pub lacks_schema: bool,
    pub is_item: bool,
    pub variants: Vec<Variant>,
    /// The variant whose control is shown, even while the field is left out. `None` for JSON.
    pub shown: Option<usize>,
    /// `None` if it is left out.
    pub value: Option<Value>,
    /// For a text box.
    pub text: String,
}

impl Field {
    pub fn variant(&self) -> Option<&Variant> {
        self.variants.get(self.shown?)
    }

    pub fn kind(&self) -> &Kind {
        self.variant().map_or(&Kind::Any, |variant| &variant.kind)
    }

    pub fn sent_as(&self) -> SentAs {
        if self.value.is_none() { SentAs::LeftOut } else { self.shown.map_or(SentAs::Json, SentAs::Variant) }
    }

    /// Its title and description, its default and limits, and anything unexpected about how it is sent.
    pub fn notes(&self) -> String {
        let variant = self.variant().unwrap_or(&self.variants[0]);
        let is_sent_as_text =
            *self.kind() != Kind::Text && self.value.as_ref().and_then(Value::as_str) == Some(&self.text);
        let remark = match self.kind() {
            Kind::Number if is_sent_as_text => "This is no number, so it is sent as a string",
            Kind::Any if is_sent_as_text => "This is not JSON, so it is sent as a string",
            _ => "",
        };
        let mut notes = vec![remark.into(), variant.schema["title"].text().to_owned()];
        notes.push(json::clip(variant.schema["description"].text(), 200));
        notes.extend(variant.notes());
        notes.retain(|note| !note.is_empty());
        notes.join(" · ")
    }
}

/// What does not fit its kind is sent as a string, so that the server's refusal can be seen.
pub fn read_text(kind: &Kind, text: &str) -> Value {
    match (kind, json::parse(text)) {
        (Kind::Number, Ok(number @ Value::Number(_))) => number,
        (Kind::Any, Ok(value)) => value,
        _ => text.into(),
    }
}

pub struct Layout<'a> {
    pub root: &'a Value,
    pub entries: &'a IndexMap<String, Entry>,
    /// Whether to keep a value that the schema has no place for.
    pub keeps_extra: &'a dyn Fn(&str) -> bool,
    pub fields: IndexMap<String, Field>,
}

impl Layout<'_> {
    /// Adds a field for each member of an object, and returns the members that are sent.
    pub fn members(&mut self, schema: &Value, pointer: &str, value: &Value, depth: usize) -> Map<String, Value> {
        let properties = &schema["properties"];
        let extras = value.fields().map(|(name, _)| name).filter(|name| !properties.has(name));
        let mut sent = Map::new();
        for name in properties.fields().map(|(name, _)| name).chain(extras) {
            let pointer = format!("{pointer}{}", pointer_step(name));
            let is_extra = !properties.has(name);
            if is_extra && !(self.keeps_extra)(&pointer) {
                continue;
            }
            let is_required = schema["required"].items().iter().any(|required| required == name);
            let field = Field { is_required, is_extra, ..self.new_field(pointer, name, &properties[name], depth) };
            sent.extend(self.add(field, value.get(name)).map(|value| (name.clone(), value)));
        }
        sent
    }

    fn new_field(&self, pointer: String, name: &str, schema: &Value, depth: usize) -> Field {
        Field {
            pointer,
            name: name.into(),
            depth,
            is_required: true,
            is_extra: false,
            lacks_schema: self.root.is_null(),
            is_item: false,
            variants: variants_of(schema, self.root),
            shown: None,
            value: None,
            text: String::new(),
        }
    }

    /// Returns what is sent for the field.
    fn add(&mut self, mut field: Field, value: Option<&Value>) -> Option<Value> {
        if self.fields.len() > MAX_FIELDS {
            return None;
        }
        let entry = self.entries.get(&field.pointer);
        let typed = entry.and_then(|entry| entry.text.as_ref());
        field.shown = shown_variant(&field.variants, entry, value);
        // Its place comes before those of its members.
        self.fields.insert(field.pointer.clone(), field.clone());

        let depth = field.depth + 1;
        let (text, value) = match (field.variant(), value) {
            (Some(variant), _) if variant.kind == Kind::Object && (value.is_some() || depth <= MAX_UNASKED_DEPTH) => {
                let members = self.members(&variant.schema, &field.pointer, value.unwrap_or(&Value::Null), depth);
                (String::new(), value.map(|_| members.into()))
            }
            (_, None) => (String::new(), None),
            (Some(variant), Some(Value::Array(items))) if variant.kind == Kind::List => {
                let mut sent = vec![];
                for (index, item) in items.iter().enumerate() {
                    let (pointer, name) = (format!("{}/{index}", field.pointer), format!("{}[{index}]", field.name));
                    let item_field = self.new_field(pointer, &name, variant.item_schema(index), depth);
                    sent.extend(self.add(Field { is_item: true, ..item_field }, Some(item)));
                }
                (String::new(), Some(sent.into()))
            }
            (variant, Some(value)) => match typed.filter(|_| variant.is_none_or(Variant::takes_text)) {
                Some(typed) => (typed.clone(), Some(read_text(field.kind(), typed))),
                None if *field.kind() == Kind::Text => (value.plain(), Some(value.clone())),
                None => (value.to_string(), Some(value.clone())),
            },
        };
        self.fields.insert(field.pointer.clone(), Field { text, value: value.clone(), ..field });
        value
    }
}

/// The one that the learner chose, if it still serves. Otherwise the one that suits the value best.
fn shown_variant(variants: &[Variant], entry: Option<&Entry>, value: Option<&Value>) -> Option<usize> {
    let is_typed = entry.is_some_and(|entry| entry.text.is_some());
    let serves = |variant: &Variant| (is_typed && variant.takes_text()) || value.is_none_or(|it| variant.can_show(it));
    match (entry.map(|entry| entry.sent_as), value) {
        (Some(SentAs::Json), _) => None,
        (Some(SentAs::Variant(index)), _) if variants.get(index).is_some_and(serves) => Some(index),
        (_, None) => Some(0),
        (_, Some(value)) => {
            let able = variants.iter().enumerate().rev().filter(|(_, variant)| variant.can_show(value));
            able.max_by_key(|(_, variant)| variant.likeness(value)).map(|(index, _)| index)
        }
    }
}
