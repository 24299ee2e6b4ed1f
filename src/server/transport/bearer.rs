//! The token gate: `requireBearerAuth` with a verifier for the pretend issuer, its metadata, and `scopeChallenge`.

use serde_json::Value;

use super::issuer::{self, ISSUER, RESOURCE};
use super::{Incoming, Refusal};
use crate::protocol::json::{Loosely, object};
use crate::protocol::{Headers, Message};
use crate::sandbox::protocol::{AuthInfo, ChallengeScopes};
use crate::server::instance::Instance;
use crate::server::sdk_wording::{self as sdk, token};
use crate::trace::{Recorder, Rule};
use crate::transport::http::ENDPOINT;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

#[derive(Clone, PartialEq)]
pub struct Gate {
    /// Require that the token was issued for this server.
    pub checks_audience: bool,
    /// The scopes that it requires, separated by spaces.
    pub scope: String,
}

pub fn asks_for_metadata(incoming: &Incoming) -> bool {
    incoming.request.path_without_query().strip_prefix(WELL_KNOWN) == Some(ENDPOINT)
}

pub fn send_metadata(gate: &Gate, incoming: &Incoming) {
    let scopes = (!gate.scope.is_empty()).then(|| gate.scope.split(' ').collect::<Vec<_>>());
    let metadata = object([
        ("resource", RESOURCE.into()),
        ("authorization_servers", vec![ISSUER].into()),
        ("scopes_supported", scopes.into()),
    ]);
    incoming.trace.set_recorder(Recorder::Engine);
    incoming.trace.pass(Rule::Path, "Your metadata route says, without a token, who issues tokens for this server");
    incoming.responder.json(200, Headers::of(&[("Access-Control-Allow-Origin", "*")]), &metadata);
}

pub fn check_token(gate: &Gate, incoming: &Incoming, now_ms: f64) -> Result<AuthInfo, Refusal> {
    let trace = &incoming.trace;
    let now = now_ms / 1000.0;
    let resource_metadata_url = metadata_url(RESOURCE).unwrap_or_default();
    let refuse = |rule: Rule, description: &str| {
        trace.refuse_field(rule, "Authorization", format!("Your gate refused: {description}"));
        let status = if rule == Rule::Scope { 403 } else { 401 };
        Err(challenge(status, description, &gate.scope, &resource_metadata_url))
    };

    let Some(header) = incoming.header("Authorization") else { return refuse(Rule::Bearer, token::MISSING) };
    let token = match header.split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") && !token.is_empty() => token,
        _ => return refuse(Rule::Bearer, token::MALFORMED),
    };
    let claims = match issuer::verify(token, now) {
        Ok(claims) => claims,
        Err(reason) => return refuse(Rule::Bearer, reason),
    };
    trace.pass(Rule::Bearer, "Your verifier accepted the token's signature");

    let audience = &claims["aud"];
    let is_for_this_server = *audience == RESOURCE || audience.items().contains(&RESOURCE.into());
    if !gate.checks_audience {
        trace.skip(Rule::Audience, "Nobody checked whom the token is for: that takes `expectedResource`");
    } else if is_for_this_server {
        trace.pass(Rule::Audience, "The token was issued for this server");
    } else {
        return refuse(Rule::Audience, token::WRONG_AUDIENCE);
    }

    let scopes: Vec<String> = claims["scope"].text().split_whitespace().map(str::to_owned).collect();
    if !gate.scope.split_whitespace().all(|needed| scopes.iter().any(|scope| scope == needed)) {
        return refuse(Rule::Scope, token::INSUFFICIENT_SCOPE);
    }
    if !gate.scope.is_empty() {
        trace.pass(Rule::Scope, format!("The token has `{}`", gate.scope));
    }

    let expires_at = claims["exp"].as_f64().unwrap_or_default();
    if expires_at < now {
        return refuse(Rule::Bearer, token::EXPIRED);
    }
    let resource = if is_for_this_server { Some(RESOURCE) } else { audience.as_str().or(audience[0].as_str()) };
    Ok(AuthInfo {
        token: token.into(),
        client_id: claims.get("client_id").map(Loosely::plain),
        scopes,
        expires_at,
        resource: resource.map(str::to_owned),
        resource_metadata_url,
        user: claims.get("sub").map(Loosely::plain),
    })
}

/// Lets a tool, prompt or resource demand further scopes before it runs.
pub async fn check_scope_challenge(incoming: &Incoming, instance: &Instance, request: &Message) -> Result<(), Refusal> {
    if !instance.description.challenges_scopes {
        return Ok(());
    }
    let question =
        ChallengeScopes { instance: instance.handle.id, request: request.json.clone(), http: incoming.context() };
    let demand = instance.sandbox().start(&question).output().await.map_err(|failure| {
        incoming.trace.refuse(Rule::Scope, format!("Your `scopeChallenge` failed: {failure}"));
        Refusal::of(request, 500, sdk::internal_server_error())
    })?;
    let Some(demand) = demand else { return Ok(()) };
    let scopes = demand.scopes.join(" ");
    incoming.trace.refuse_field(Rule::Scope, "Authorization", format!("Your `scopeChallenge` demands `{scopes}`"));
    let description = demand.description.as_deref().unwrap_or(token::INSUFFICIENT_SCOPE);
    Err(challenge(403, description, &scopes, &callers_metadata_url(incoming).unwrap_or_default()))
}

/// The response that tells a client which token to get. An empty `scope` or `metadata_url` is left out.
fn challenge(status: u16, description: &str, scope: &str, metadata_url: &str) -> Refusal {
    let error = if status == 401 { "invalid_token" } else { "insufficient_scope" };
    let all =
        [("error", error), ("error_description", description), ("scope", scope), ("resource_metadata", metadata_url)];
    let fields: Vec<String> = all
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}={}", Value::from(value)))
        .collect();
    Refusal {
        status,
        headers: Headers::of(&[("WWW-Authenticate", &format!("Bearer {}", fields.join(", ")))]),
        body: Some(object([("error", error.into()), ("error_description", description.into())])),
    }
}

fn callers_metadata_url(incoming: &Incoming) -> Option<String> {
    if let Some(auth) = &incoming.auth {
        return Some(auth.resource_metadata_url.clone());
    }
    let caller = incoming.mounted.as_ref()?.caller.as_ref()?;
    caller.resource_metadata_url.clone().or_else(|| metadata_url(caller.resource.as_deref()?))
}

fn metadata_url(resource: &str) -> Option<String> {
    let (scheme, rest) = resource.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    Some(format!("{scheme}://{authority}{WELL_KNOWN}{}", path.trim_end_matches('/')))
}
