//! A pretend authorization server. Its key is public, so its tokens protect nothing outside a lesson.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::Value;

use crate::protocol::json::{self, Loosely, object};

pub const ISSUER: &str = "https://auth.example";
/// The address that tokens are issued for.
pub const RESOURCE: &str = "http://localhost:3000/mcp";
pub const PRETEND_KEY: &str = "workbook-pretend-issuer-key";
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
    /// The OAuth client, which many users share.
    pub client: String,
    /// Separated by spaces.
    pub scope: String,
    /// Claims to set or, with `false`, to leave out. `exp` and `nbf` count seconds from now.
    pub claims: Value,
}

impl Token {
    /// An HS256 JWT.
    pub fn issue(&self, now_ms: f64) -> String {
        let lifetime = if self.kind == TokenKind::Expired { -LIFETIME_SECONDS } else { LIFETIME_SECONDS };
        let now = (now_ms / 1000.0) as i64;
        let mut claims = object([
            ("iss", ISSUER.into()),
            ("sub", self.user.as_str().into()),
            (
                "aud",
                if self.kind == TokenKind::WrongAudience { "https://calendar.example/mcp" } else { RESOURCE }.into(),
            ),
            ("client_id", self.client.as_str().into()),
            ("scope", self.scope.as_str().into()),
            ("exp", (now + lifetime).into()),
        ]);
        for (name, value) in self.claims.fields() {
            match (name.as_str(), value.as_i64()) {
                _ if *value == false => _ = claims.remove(name),
                ("exp" | "nbf", Some(seconds)) => claims[name] = now.saturating_add(seconds).into(),
                _ => claims[name] = value.clone(),
            }
        }
        let signed =
            format!("{}.{}", BASE64.encode(r#"{"alg":"HS256","typ":"JWT"}"#), BASE64.encode(claims.to_string()));
        format!("{signed}.{}", signature(&signed, if self.kind == TokenKind::Forged { "a guess" } else { PRETEND_KEY }))
    }
}

/// The claims of a token that this issuer signed.
pub fn verify(token: &str) -> Option<Value> {
    let (signed, _) = token.rsplit_once('.').filter(|(signed, given)| signature(signed, PRETEND_KEY) == *given)?;
    json::parse(&String::from_utf8(BASE64.decode(signed.split_once('.')?.1).ok()?).ok()?).ok()
}

fn signature(text: &str, key: &str) -> String {
    BASE64.encode(hmac_sha256::HMAC::mac(text, key))
}
