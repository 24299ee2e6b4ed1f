//! Reads the setups and steps that a draft or a share link holds.
//!
//! A learner's code must open whatever else is wrong with it, so a key that cannot be read is left out here.
//! In a lesson, the same key is a problem that `check` reports.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::Step;
use crate::target::Setup;

fn readable_keys<T: DeserializeOwned + Default>(json: &Value) -> T {
    let read = |fields: Map<String, Value>| serde_json::from_value::<T>(fields.into()).ok();
    let mut fields = json.as_object().cloned().unwrap_or_default();
    fields.retain(|key, value| read(Map::from_iter([(key.clone(), value.clone())])).is_some());
    read(fields).unwrap_or_default()
}

pub fn setup<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Box<Setup>>, D::Error> {
    let json = Value::deserialize(deserializer)?;
    Ok(json.is_object().then(|| Box::new(readable_keys(&json))))
}

pub fn steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Step>>, D::Error> {
    let json = Value::deserialize(deserializer)?;
    Ok(json.as_array().map(|steps| steps.iter().filter(|step| step.is_object()).map(readable_keys).collect()))
}
