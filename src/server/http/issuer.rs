//! A pretend authorization server. Its key is public, so its tokens protect nothing outside a lesson.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::Value;

use crate::protocol::json::{self, object};

pub const ISSUER: &str = "https://auth.example";
/// The address that tokens are issued for.
pub const RESOURCE: &str = "http://localhost:3000/mcp";
const KEY: &str = "workbook-pretend-issuer-key";
const LIFETIME_SECONDS: i64 = 3600;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TokenKind {
    #[default]
    Valid,
    Expired,
    WrongAudience,
    Forged,
}

/// An order for a token.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub user: String,
    /// Separated by spaces.
    pub scope: String,
}

impl Token {
    /// An HS256 JWT.
    pub fn issue(&self, now_ms: f64) -> String {
        let lifetime = if self.kind == TokenKind::Expired { -LIFETIME_SECONDS } else { LIFETIME_SECONDS };
        let claims = object([
            ("iss", ISSUER.into()),
            ("sub", self.user.as_str().into()),
            (
                "aud",
                if self.kind == TokenKind::WrongAudience { "https://calendar.example/mcp" } else { RESOURCE }.into(),
            ),
            ("scope", self.scope.as_str().into()),
            ("exp", ((now_ms / 1000.0) as i64 + lifetime).into()),
        ]);
        let signed =
            format!("{}.{}", BASE64.encode(r#"{"alg":"HS256","typ":"JWT"}"#), BASE64.encode(claims.to_string()));
        format!("{signed}.{}", signature(&signed, if self.kind == TokenKind::Forged { "a guess" } else { KEY }))
    }
}

/// The claims of a token that this issuer signed.
pub fn verify(token: &str) -> Option<Value> {
    let (signed, _) = token.rsplit_once('.').filter(|(signed, given)| signature(signed, KEY) == *given)?;
    json::parse(&String::from_utf8(BASE64.decode(signed.split_once('.')?.1).ok()?).ok()?).ok()
}

fn signature(text: &str, key: &str) -> String {
    BASE64.encode(hmac_sha256::HMAC::mac(text, key))
}
