//! `x-mcp-header`: tool arguments that are mirrored in `Mcp-Param-*` headers.

use serde_json::Value;

use super::headers::{Headers, Mismatch, decode};
use super::json::{Loosely, safe_integer};

const KEYWORD: &str = "x-mcp-header";

pub struct Mirror {
    pub header: String,
    path: Vec<String>,
    kind: String,
}

/// The arguments that an input schema mirrors, or why its declarations are invalid.
pub fn mirrors(schema: &Value) -> Result<Vec<Mirror>, String> {
    let mut found = vec![];
    visit(schema, &[], true, &mut found)?;
    Ok(found)
}

/// Holds a schema to the specification, which forbids the `number` that the SDK's server puts up with.
pub fn check_declarations(schema: &Value) -> Result<(), String> {
    let fractional = mirrors(schema)?.into_iter().find(|mirror| mirror.kind == "number");
    fractional.map_or(Ok(()), |mirror| Err(format!("{} mirrors a number, which must be an integer", mirror.header)))
}

fn visit(schema: &Value, path: &[String], reachable: bool, found: &mut Vec<Mirror>) -> Result<(), String> {
    if let Some(name) = schema.get(KEYWORD) {
        let (header, kind) = (format!("Mcp-Param-{}", name.text()), schema["type"].text());
        let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        if !reachable || path.is_empty() {
            return Err(format!("{KEYWORD} {name} is not on a plain property"));
        } else if name.text().is_empty() || !name.text().bytes().all(is_token) {
            return Err(format!("{KEYWORD} {name} is not a valid header name"));
        } else if !["string", "integer", "boolean", "number"].contains(&kind) {
            return Err(format!("{KEYWORD} {name} is not on a string, an integer or a boolean"));
        } else if found.iter().any(|other| other.header.eq_ignore_ascii_case(&header)) {
            return Err(format!("{KEYWORD} {name} is used twice"));
        }
        found.push(Mirror { header, path: path.to_vec(), kind: kind.into() });
    }
    for (keyword, child) in schema.fields() {
        match keyword.as_str() {
            "properties" => child.fields().try_for_each(|(key, child)| {
                visit(child, &[path, std::slice::from_ref(key)].concat(), reachable, found)
            })?,
            "patternProperties" | "dependentSchemas" | "$defs" | "definitions" => {
                child.fields().try_for_each(|(_, child)| visit(child, path, false, found))?
            }
            "const" | "default" | "enum" | "examples" => {}
            _ => [child].into_iter().chain(child.items()).try_for_each(|child| visit(child, path, false, found))?,
        }
    }
    Ok(())
}

impl Mirror {
    /// The argument, if it is one that a header can carry.
    pub fn argument<'a>(&self, arguments: &'a Value) -> Option<&'a Value> {
        let value = self.path.iter().fold(arguments, |value, key| &value[key]);
        let is_exact = value.as_f64().is_some_and(|number| number.fract() != 0.0) || safe_integer(value).is_some();
        (value.is_string() || value.is_boolean() || is_exact).then_some(value)
    }

    pub fn check(&self, arguments: &Value, headers: &Headers) -> Result<(), Mismatch> {
        let Some(argument) = self.argument(arguments) else { return self.check_unmirrorable(arguments, headers) };
        let header = &self.header;
        let carried = format!("the body carries {}={argument}", self.path.join("."));
        let detail = match headers.get(header).map(|value| decode(&value)) {
            None => format!("{carried} but the {header} header is absent"),
            Some(None) => format!("the {header} header carries an invalid Base64 sentinel value"),
            Some(Some(given)) if self.agrees(&given, argument) => return Ok(()),
            Some(Some(given)) => format!("the {header} header decodes to {} but {carried}", Value::from(given)),
        };
        Err(Mismatch::new(header, Some(header), detail))
    }

    /// For an argument that is absent, or that no header can carry.
    fn check_unmirrorable(&self, arguments: &Value, headers: &Headers) -> Result<(), Mismatch> {
        let (header, path) = (&self.header, self.path.join("."));
        let detail = match (self.path.iter().fold(arguments, |value, key| &value[key]), headers.get(header)) {
            (Value::Null, _) | (Value::Number(_), None) => return Ok(()),
            (Value::Number(large), _) => {
                format!("the {header} header cannot be compared with {path}={large}, which has no header form")
            }
            (_, None) => format!("the body carries a non-primitive {path} but the {header} header is absent"),
            (_, Some(_)) => format!("the {header} header is present but the body carries a non-primitive {path}"),
        };
        Err(Mismatch::new(header, Some(header), detail))
    }

    fn agrees(&self, given: &str, argument: &Value) -> bool {
        let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let is_decimal = given.strip_prefix('-').unwrap_or(given).splitn(2, '.').all(digits);
        if matches!(self.kind.as_str(), "integer" | "number") && is_decimal && argument.is_number() {
            let number = super::json::parse(given).ok().and_then(|number| number.as_f64());
            return number.or(given.parse::<i64>().ok().map(|padded| padded as f64)) == argument.as_f64();
        }
        given == argument.plain()
    }
}
