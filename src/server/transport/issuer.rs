//! A pretend authorization server. Its key is public, so its tokens protect nothing outside a lesson.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::protocol::json::{self, Loosely, object};

pub const ISSUER: &str = "https://auth.example";
/// The address that tokens are issued for.
pub const RESOURCE: &str = "http://localhost:3000/mcp";
const ANOTHER_RESOURCE: &str = "https://calendar.example/mcp";
pub const PRETEND_KEY: &str = "workbook-pretend-issuer-key";
const LIFETIME_SECONDS: i64 = 3600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TokenKind {
    #[default]
    Valid,
    Expired,
    WrongAudience,
    Forged,
}

/// The token to issue.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct TokenSpec {
    pub kind: TokenKind,
    pub user: String,
    /// The OAuth client, which many users share.
    pub client: String,
    /// Separated by spaces.
    pub scope: String,
    /// Claims to set or, with `false`, to leave out. `exp` and `nbf` count seconds from now.
    pub claims: Map<String, Value>,
}

impl Default for TokenSpec {
    fn default() -> Self {
        Self {
            kind: TokenKind::Valid,
            user: "ada".into(),
            client: "workbook".into(),
            scope: "read".into(),
            claims: Map::new(),
        }
    }
}

impl TokenSpec {
    pub fn of_kind(kind: TokenKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// An HS256 JWT.
    pub fn issue(&self, now_ms: f64) -> String {
        let now = (now_ms / 1000.0) as i64;
        let lifetime = if self.kind == TokenKind::Expired { -LIFETIME_SECONDS } else { LIFETIME_SECONDS };
        let audience = if self.kind == TokenKind::WrongAudience { ANOTHER_RESOURCE } else { RESOURCE };
        let key = if self.kind == TokenKind::Forged { "a guess" } else { PRETEND_KEY };
        let mut claims = object([
            ("iss", ISSUER.into()),
            ("sub", self.user.as_str().into()),
            ("aud", audience.into()),
            ("client_id", self.client.as_str().into()),
            ("scope", self.scope.as_str().into()),
            ("exp", (now + lifetime).into()),
        ]);
        for (name, value) in &self.claims {
            if *value == false {
                claims.remove(name);
            } else if let ("exp" | "nbf", Some(seconds)) = (name.as_str(), value.as_i64()) {
                claims[name] = now.saturating_add(seconds).into();
            } else {
                claims[name] = value.clone();
            }
        }
        let header = BASE64.encode(r#"{"alg":"HS256","typ":"JWT"}"#);
        let signed = format!("{header}.{}", BASE64.encode(claims.to_string()));
        format!("{signed}.{}", signature(&signed, key))
    }
}

/// The verifier that you would write: the claims of a token from this issuer, or why there are none.
pub fn verify(token: &str, now_seconds: f64) -> Result<Value, &'static str> {
    let claims = signed_claims(token).ok_or("The token's signature is not the issuer's")?;
    if claims["iss"] != ISSUER {
        return Err("The token names another issuer");
    }
    if claims["nbf"].as_f64().is_some_and(|start| start > now_seconds) {
        return Err("The token is not valid yet");
    }
    Ok(claims)
}

fn signed_claims(token: &str) -> Option<Value> {
    let (signed, given_signature) = token.rsplit_once('.')?;
    if signature(signed, PRETEND_KEY) != given_signature {
        return None;
    }
    let (_header, claims) = signed.split_once('.')?;
    json::parse(&String::from_utf8(BASE64.decode(claims).ok()?).ok()?).ok()
}

fn signature(text: &str, key: &str) -> String {
    BASE64.encode(hmac_sha256::HMAC::mac(text, key))
}
