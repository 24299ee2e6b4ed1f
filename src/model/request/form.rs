//! A form for any schema: for a tool's arguments, another method's `params`, or a server's question.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::{Entry, Field, Layout, MAX_FIELDS, SentAs, read_text};
use super::schema::{Kind, variants_of};
use crate::protocol::json::{Loosely, empty, pointer_key};

/// What the learner does to one field.
#[derive(Clone, Debug)]
pub enum Edit {
    Type(String),
    Choose(Value),
    SendAs(SentAs),
    AddItem,
    Remove,
}

/// A schema, and the object in a message that it describes.
#[derive(Clone, PartialEq)]
pub struct Subject {
    pub pointer: &'static str,
    pub schema: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Form {
    /// It may hold values of fields that the schema has lost. They come back with their field.
    pub message: Value,
    entries: IndexMap<String, Entry>,
    /// The schema when the message was put into the form. What that had no place for was meant to be sent.
    pub first_schema: Option<Value>,
}

/// What a form shows, and what that sends.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filled {
    /// By pointer, each object before its members.
    pub fields: IndexMap<String, Field>,
    pub message: Value,
}

impl Form {
    pub fn holding(message: Value, first_schema: Option<Value>) -> Self {
        Self { message, entries: IndexMap::new(), first_schema }
    }

    /// An error says why no form can show the message.
    pub fn fill(&self, subject: &Subject) -> Result<Filled, String> {
        let value = self.message.pointer(subject.pointer);
        if value.is_some_and(|value| !value.is_object()) {
            return Err(format!("`{}` is not an object", subject.pointer[1..].replace('/', ".")));
        }
        let value = value.unwrap_or(&Value::Null);
        let at_first =
            self.first_schema.as_ref().map(|schema| self.lay_out(subject.pointer, schema, value, &|_| true).0);
        let keeps_extra = |pointer: &str| match self.entries.get(pointer) {
            Some(entry) => entry.is_extra,
            None => at_first.as_ref().is_none_or(|fields| fields.get(pointer).is_some_and(|field| field.is_extra)),
        };
        let (fields, members) = self.lay_out(subject.pointer, &subject.schema, value, &keeps_extra);
        if fields.len() > MAX_FIELDS {
            return Err(format!("it would need over {MAX_FIELDS} fields"));
        }
        let mut message = self.message.clone();
        if let Some(place) = message.pointer_mut(subject.pointer) {
            *place = members;
        }
        Ok(Filled { fields, message })
    }

    fn lay_out(
        &self,
        pointer: &str,
        root: &Value,
        value: &Value,
        keeps_extra: &dyn Fn(&str) -> bool,
    ) -> (IndexMap<String, Field>, Value) {
        // A union at the very top has no field to choose in, so all of its members are offered.
        let mut schema = empty();
        let variants = variants_of(root, root);
        schema["required"] = if let [only] = &variants[..] { only.schema["required"].clone() } else { Value::Null };
        for (name, property) in variants.iter().flat_map(|variant| variant.schema["properties"].fields()) {
            match &mut schema["properties"][name] {
                Value::Null => schema["properties"][name] = property.clone(),
                known if known == property => {}
                known => *known = Value::from_iter([("anyOf", vec![known.clone(), property.clone()])]),
            }
        }
        let mut layout = Layout { root, entries: &self.entries, keeps_extra, fields: IndexMap::new() };
        let members = layout.members(&schema, pointer, value, 0);
        (layout.fields, members.into())
    }

    pub fn edit(&mut self, field: &Field, subject: &Subject, edit: Edit) {
        let shown_as = field.shown.map_or(SentAs::Json, SentAs::Variant);
        if !matches!(edit, Edit::Remove | Edit::SendAs(SentAs::LeftOut)) {
            self.bring_in_parents(field, subject);
        }
        match edit {
            // An extra field would vanish with its value.
            Edit::Type(text) if text.is_empty() && !field.is_item && !field.is_extra => {
                self.enter(field, shown_as, None, None);
            }
            Edit::Type(text) => self.enter(field, shown_as, Some(read_text(field.kind(), &text)), Some(text)),
            Edit::Choose(value) => self.enter(field, shown_as, Some(value), None),
            Edit::Remove | Edit::SendAs(SentAs::LeftOut) if field.is_item => self.remove_item(field),
            Edit::Remove | Edit::SendAs(SentAs::LeftOut) => self.enter(field, shown_as, None, None),
            Edit::SendAs(SentAs::Json) => {
                let value = field.value.clone().unwrap_or_else(|| field.variants[0].first_value());
                self.forget_entries_in(&field.pointer);
                self.enter(field, SentAs::Json, Some(value), None);
            }
            Edit::SendAs(SentAs::Variant(index)) => self.switch_variant(field, index),
            Edit::AddItem => {
                let Some(list) = field.variant() else { return };
                let mut items = self.message.pointer(&field.pointer).map(|it| it.items().to_vec()).unwrap_or_default();
                items.push(variants_of(list.item_schema(items.len()), &subject.schema)[0].first_value());
                self.enter(field, shown_as, Some(items.into()), None);
            }
        }
    }

    /// An object that was left out comes into being as the variant that it shows, with that variant's tag.
    fn bring_in_parents(&mut self, field: &Field, subject: &Subject) {
        let fields = self.fill(subject).map(|filled| filled.fields).unwrap_or_default();
        let is_parent = |other: &&Field| field.pointer.starts_with(&format!("{}/", other.pointer));
        for parent in fields.values().filter(is_parent).filter(|parent| parent.value.is_none()) {
            self.switch_variant(parent, parent.shown.unwrap_or_default());
        }
    }

    fn switch_variant(&mut self, field: &Field, index: usize) {
        let Some(variant) = field.variants.get(index) else { return };
        let sent_as = SentAs::Variant(index);
        let was_typed = matches!(field.kind(), Kind::Text | Kind::Number) && !field.text.is_empty();
        if was_typed && variant.takes_text() {
            return self.enter(field, sent_as, Some(read_text(&variant.kind, &field.text)), Some(field.text.clone()));
        }
        let mut value = variant.first_value();
        match self.message.pointer(&field.pointer) {
            // Members that both objects have keep their values.
            Some(Value::Object(old)) if variant.kind == Kind::Object => {
                for (name, member) in old {
                    if !value.has(name) {
                        value[name] = member.clone();
                    }
                }
            }
            Some(old) if variant.can_show(old) => value = old.clone(),
            _ => {}
        }
        self.enter(field, sent_as, Some(value), None);
    }

    fn remove_item(&mut self, field: &Field) {
        let Some((list, index)) = field.pointer.rsplit_once('/') else { return };
        let (Some(Value::Array(items)), Ok(removed)) = (self.message.pointer_mut(list), index.parse::<usize>()) else {
            return;
        };
        items.remove(removed);
        let prefix = format!("{list}/");
        let moved_up = |(pointer, entry): (String, Entry)| {
            let Some(within) = pointer.strip_prefix(&prefix) else { return Some((pointer, entry)) };
            let (index, rest) = within.split_at(within.find('/').unwrap_or(within.len()));
            let index = index.parse::<usize>().ok().filter(|index| *index != removed)?;
            Some((format!("{prefix}{}{rest}", index - usize::from(index > removed)), entry))
        };
        self.entries = std::mem::take(&mut self.entries).into_iter().filter_map(moved_up).collect();
    }

    fn forget_entries_in(&mut self, pointer: &str) {
        let prefix = format!("{pointer}/");
        self.entries.retain(|own, _| !own.starts_with(&prefix));
    }

    /// A value of `None` leaves the field out.
    fn enter(&mut self, field: &Field, sent_as: SentAs, value: Option<Value>, text: Option<String>) {
        self.entries.insert(field.pointer.clone(), Entry { sent_as, text, is_extra: field.is_extra });
        let steps: Vec<String> = field.pointer.split('/').skip(1).map(pointer_key).collect();
        let Some(value) = value else {
            let parent = field.pointer.rsplit_once('/').and_then(|(parent, _)| self.message.pointer_mut(parent));
            parent.zip(steps.last()).map(|(parent, name)| parent.remove(name));
            return;
        };
        let mut place = &mut self.message;
        for step in &steps {
            place = match step.parse::<usize>() {
                Ok(index) if place.is_array() => &mut place[index],
                // Indexing makes an object of null.
                _ => &mut place[step],
            };
        }
        *place = value;
    }
}
