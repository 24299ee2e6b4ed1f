//! A share link's fragment: `share=1.` and then zlib-compressed JSON in base64url.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::course::{Step, stored};
use crate::protocol::json;
use crate::target::Setup;

pub const MARK: &str = "share=";
const VERSION: u64 = 1;
const MAX_BYTES: usize = 2 * 1024 * 1024;
/// As many as the wire has rows.
const MAX_STEPS: usize = 500;
const MAX_NAME_CHARACTERS: usize = 80;

/// A draft with its switches and its traffic.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Shared {
    pub name: String,
    pub text: String,
    pub setup: Setup,
    pub steps: Vec<Step>,
}

/// A link as it is read, in which only the code must be whole.
#[derive(Deserialize)]
struct Payload {
    name: Option<String>,
    text: String,
    #[serde(default, deserialize_with = "stored::setup")]
    setup: Option<Box<Setup>>,
    #[serde(default, deserialize_with = "stored::steps")]
    steps: Option<Vec<Step>>,
}

impl Shared {
    pub fn to_fragment(&self) -> Result<String, String> {
        if self.steps.len() > MAX_STEPS {
            return Err(format!(
                "A link holds at most {MAX_STEPS} steps. Clear the wire, and send the ones that matter."
            ));
        }
        let json = json::text_of(self);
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
        let payload: Payload = json::read(&String::from_utf8_lossy(&bytes)).map_err(|_| cut_off())?;
        Ok(Self {
            name: payload.name.unwrap_or_default().chars().take(MAX_NAME_CHARACTERS).collect(),
            text: payload.text,
            setup: *payload.setup.unwrap_or_default(),
            steps: payload.steps.into_iter().flatten().take(MAX_STEPS).collect(),
        })
    }
}
