//! Holds a value to a JSON Schema from the log.

use boon::{Compiler, ErrorKind, InstanceToken, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;

use super::schema_cost;
use crate::doctor::mask::MASK;
use crate::protocol::json::{Loosely, clip};

const MAX_COMPILED: usize = 200;
const DIALECT_ADDRESSES: [&str; 2] =
    ["https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema"];
const ADDRESS: &str = "urn:log:schema";

type Compiled = (Schemas, SchemaIndex);

thread_local! {
    /// By the schema's text and the value's depth. `None` for one that cannot be run, which then passes everything.
    static COMPILED: RefCell<HashMap<(String, usize), Option<Compiled>>> = RefCell::default();
    /// The library's own copies of the meta-schemas, by address.
    static DIALECTS: RefCell<HashMap<&'static str, Option<Compiled>>> = RefCell::default();
}

fn compile(schema: &Value, depth: usize) -> Option<Compiled> {
    if !schema_cost::is_affordable(schema, depth) {
        return None;
    }
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    // With no loader, a `$ref` in a log can name no file of this machine.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    compiler.add_resource(ADDRESS, schema.clone()).ok()?;
    let index = compiler.compile(ADDRESS, &mut schemas).ok()?;
    Some((schemas, index))
}

/// The first thing that is wrong, in words. `name` is what the value is called.
pub fn mismatch(schema: &Value, value: &Value, name: &str) -> Option<String> {
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > MAX_COMPILED {
            compiled.clear();
        }
        let depth = schema_cost::depth_of(value);
        let (schemas, index) =
            compiled.entry((schema.to_string(), depth)).or_insert_with(|| compile(schema, depth)).as_ref()?;
        in_words(&schemas.validate(value, *index).err()?, value, name)
    })
}

/// How a schema itself fails the meta-schema of its dialect. One in a rarer dialect passes.
pub fn invalidity(schema: &Value, name: &str) -> Option<String> {
    let named = schema["$schema"].as_str().unwrap_or(DIALECT_ADDRESSES[0]);
    let address = DIALECT_ADDRESSES.into_iter().find(|address| named.starts_with(address))?;
    DIALECTS.with_borrow_mut(|dialects| {
        let compile = || {
            let mut schemas = Schemas::new();
            let index = Compiler::new().compile(address, &mut schemas).ok()?;
            Some((schemas, index))
        };
        let (schemas, index) = dialects.entry(address).or_insert_with(compile).as_ref()?;
        in_words(&schemas.validate(schema, *index).err()?, schema, name)
    })
}

fn in_words(error: &ValidationError, whole: &Value, name: &str) -> Option<String> {
    let is_about_branches = matches!(error.kind, ErrorKind::AnyOf | ErrorKind::OneOf(_));
    if !error.causes.is_empty() && !is_about_branches {
        return error.causes.iter().find_map(|cause| in_words(cause, whole, name));
    }
    let value = whole.pointer(&error.instance_location.to_string()).unwrap_or(whole);
    let step = |token: &InstanceToken| match token {
        InstanceToken::Prop(key) => format!(".{key}"),
        InstanceToken::Item(index) => format!(".{index}"),
    };
    let path = format!("{name}{}", error.instance_location.tokens.iter().map(step).collect::<String>());
    Some(match &error.kind {
        // A log that was masked before no longer has the real value.
        _ if value.text().contains(MASK) => return None,
        ErrorKind::Type { got, want } => {
            let wanted: Vec<String> = want.iter().map(|kind| kind.to_string()).collect();
            format!("`{path}` should be of type {}, not {got}", wanted.join(" or "))
        }
        ErrorKind::Enum { .. } | ErrorKind::Const { .. } => {
            format!("`{path}` may not be {}", clip(&value.to_string(), 60))
        }
        ErrorKind::Required { want } => format!("`{path}.{}` is required", want.first()?),
        ErrorKind::AdditionalProperties { got } => format!("`{path}.{}` is not allowed", got.first()?),
        // Dialects differ on whether a format is enforced.
        ErrorKind::Format { .. } => return None,
        ErrorKind::Pattern { want, .. } => format!("`{path}` does not match the pattern `{}`", clip(want, 60)),
        _ if is_about_branches => format!("`{path}` does not fit the alternatives that the schema gives"),
        other => format!("`{path}` breaks its schema: {}", clip(&other.to_string(), 120)),
    })
}
