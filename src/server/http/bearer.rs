//! The bearer gate: `requireBearerAuth` with a verifier for the pretend issuer, and protected resource metadata.

use serde_json::Value;

use super::super::Setup;
use super::issuer::{self, ISSUER, RESOURCE};
use super::{Incoming, Refusal};
use crate::protocol::Headers;
use crate::protocol::json::{Loosely, object};
use crate::trace::rules;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// Answers a request for the metadata, if this is one.
pub fn serve_metadata(incoming: &Incoming, setup: &Setup) -> bool {
    if incoming.request.path_without_query().strip_prefix(WELL_KNOWN) != Some("/mcp") {
        return false;
    }
    let scopes = (!setup.scope.is_empty()).then(|| setup.scope.split(' ').collect::<Vec<_>>());
    let metadata = object([
        ("resource", RESOURCE.into()),
        ("authorization_servers", vec![ISSUER].into()),
        ("scopes_supported", scopes.into()),
    ]);
    incoming.trace.pass(rules::PATH, "Your metadata route says, without a token, who issues tokens for this server");
    incoming.responder.json(200, Headers::of(&[("Access-Control-Allow-Origin", "*")]), &metadata);
    true
}

/// The `authInfo` of an acceptable token.
pub fn check(incoming: &Incoming, setup: &Setup, now_ms: f64) -> Result<Value, Refusal> {
    let (trace, metadata) = (&incoming.trace, metadata_url(RESOURCE));
    let refuse = |rule, status, description: &str| {
        trace.refuse(rule, "Authorization", format!("Your gate refused: {description}"));
        challenge(status, description, &setup.scope, metadata.as_deref())
    };
    let header =
        incoming.header("Authorization").ok_or_else(|| refuse(rules::BEARER, 401, "Missing Authorization header"))?;
    let token =
        header.split_once(' ').filter(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty());
    let (_, token) = token
        .ok_or_else(|| refuse(rules::BEARER, 401, "Invalid Authorization header format, expected 'Bearer TOKEN'"))?;
    let claims =
        issuer::verify(token).ok_or_else(|| refuse(rules::BEARER, 401, "The token's signature is not the issuer's"))?;
    if claims["iss"] != ISSUER {
        return Err(refuse(rules::BEARER, 401, "The token names another issuer"));
    }
    if claims["nbf"].as_f64().is_some_and(|start| start > now_ms / 1000.0) {
        return Err(refuse(rules::BEARER, 401, "The token is not valid yet"));
    }
    trace.pass(rules::BEARER, "Your verifier accepted the token's signature");
    let is_ours = claims["aud"] == RESOURCE || claims["aud"].items().contains(&RESOURCE.into());
    let audience = if is_ours { Some(RESOURCE) } else { claims["aud"].as_str().or(claims["aud"][0].as_str()) };
    if !setup.audience {
        trace.skip(rules::AUDIENCE, "Nobody checked whom the token is for: that takes `expectedResource`");
    } else if is_ours {
        trace.pass(rules::AUDIENCE, "The token was issued for this server");
    } else {
        return Err(refuse(rules::AUDIENCE, 401, "Token was not issued for this resource"));
    }
    let scopes: Vec<&str> = claims["scope"].text().split_whitespace().collect();
    if !setup.scope.split_whitespace().all(|needed| scopes.contains(&needed)) {
        return Err(refuse(rules::SCOPE, 403, "Insufficient scope"));
    } else if !setup.scope.is_empty() {
        trace.pass(rules::SCOPE, format!("The token has `{}`", setup.scope));
    }
    if claims["exp"].as_f64().unwrap_or_default() < now_ms / 1000.0 {
        return Err(refuse(rules::BEARER, 401, "Token has expired"));
    }
    Ok(object([
        ("token", token.into()),
        ("clientId", claims["client_id"].clone()),
        ("scopes", scopes.into()),
        ("expiresAt", claims["exp"].clone()),
        ("resource", audience.into()),
        ("resourceMetadataUrl", metadata.into()),
        ("extra", object([("sub", claims["sub"].clone())])),
    ]))
}

pub fn challenge(status: u16, description: &str, scope: &str, metadata_url: Option<&str>) -> Refusal {
    let error = if status == 401 { "invalid_token" } else { "insufficient_scope" };
    let fields = [
        ("error", error),
        ("error_description", description),
        ("scope", scope),
        ("resource_metadata", metadata_url.unwrap_or_default()),
    ];
    let fields = fields
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}={}", Value::from(*value)));
    let headers = Headers::of(&[("WWW-Authenticate", &format!("Bearer {}", fields.collect::<Vec<_>>().join(", ")))]);
    Refusal { status, headers, body: object([("error", error.into()), ("error_description", description.into())]) }
}

pub fn metadata_url_of(auth_info: &Value) -> Option<String> {
    auth_info["resourceMetadataUrl"]
        .as_str()
        .map(str::to_owned)
        .or_else(|| metadata_url(auth_info["resource"].as_str()?))
}

fn metadata_url(resource: &str) -> Option<String> {
    let (scheme, rest) = resource.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    Some(format!("{scheme}://{authority}{WELL_KNOWN}{}", path.trim_end_matches('/')))
}
