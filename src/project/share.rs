//! A share link's fragment: `share=1.` and then zlib-compressed JSON in base64url.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde_json::Value;

use crate::protocol::json::{self, Loosely, object};

pub const MARK: &str = "share=";
const VERSION: u64 = 1;
const MAX_BYTES: usize = 2 * 1024 * 1024;
/// As many as the wire has rows.
const MAX_STEPS: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct Shared {
    pub name: String,
    pub text: String,
    pub setup: Value,
    pub steps: Vec<Value>,
}

impl Shared {
    pub fn to_fragment(&self) -> Result<String, String> {
        let Self { name, text, setup, steps } = self.clone();
        if steps.len() > MAX_STEPS {
            return Err(format!(
                "A link holds at most {MAX_STEPS} steps. Clear the wire, and send the ones that matter."
            ));
        }
        let json = object([("name", name.into()), ("text", text.into()), ("setup", setup), ("steps", steps.into())])
            .to_string();
        if json.len() > MAX_BYTES {
            return Err("The code and requests come to over 2 MiB, which is too much for a link.".into());
        }
        Ok(format!("{MARK}{VERSION}.{}", BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 9))))
    }

    pub fn from_fragment(fragment: &str) -> Result<Self, String> {
        let cut_off = || "This share link is cut off or damaged. Ask for it again, and copy all of it.".to_owned();
        let (version, payload) =
            fragment.strip_prefix(MARK).and_then(|rest| rest.split_once('.')).ok_or_else(cut_off)?;
        match version.parse::<u64>() {
            Ok(VERSION) => {}
            Ok(version) if version > VERSION => {
                return Err("This share link comes from a newer version of the workbook. Reload to update.".into());
            }
            _ => return Err(cut_off()),
        }
        // Chat programs like to hand on the punctuation after a link.
        let packed = BASE64.decode(payload.trim_end_matches(['.', ',', ')', '>'])).map_err(|_| cut_off())?;
        let bytes = decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => {
                "This share link holds over 2 MiB, which is more than the workbook opens.".into()
            }
            _ => cut_off(),
        })?;
        let json = json::parse(&String::from_utf8_lossy(&bytes))
            .ok()
            .filter(|json| json["text"].is_string())
            .ok_or_else(cut_off)?;
        let steps = json["steps"].items().iter().filter(|step| step.is_object()).take(MAX_STEPS).cloned().collect();
        Ok(Self {
            name: json["name"].text().chars().take(80).collect(),
            text: json["text"].plain(),
            setup: json["setup"].clone(),
            steps,
        })
    }
}
