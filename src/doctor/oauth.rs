//! Follows a sign-in from the 401 to the token. Its requests are plain HTTP, and are not judged as MCP.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::rules::{DeferredFault, Requirement};
use crate::client::Exchange;
use crate::protocol::json::{self, Loosely, clip};
use crate::trace::Rule;
use crate::transport::http::Request;

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const ISSUER_METADATA: [&str; 2] = ["/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"];
const MAX_OPEN_FAULTS: usize = 20;

const fn requirement(rule: Rule, spec: &'static str, statement: &'static str, fix: &'static str) -> Requirement {
    Requirement { rule, statement, fix, spec, lesson: "sign-in", is_guess: false }
}

const AUTHORIZATION: &str = "2026-07-28/basic/authorization";
const DISCOVERY_PAGE: &str = "2026-07-28/basic/authorization/authorization-server-discovery";
const REGISTRATION_PAGE: &str = "2026-07-28/basic/authorization/client-registration";
const SECURITY_PAGE: &str = "2026-07-28/basic/authorization/security-considerations";

pub const DISCOVERY: Requirement = requirement(
    Rule::Bearer,
    DISCOVERY_PAGE,
    "A protected server must lead a client to its protected resource metadata, which must name an authorization server.",
    "Serve `/.well-known/oauth-protected-resource` with `resource` and `authorization_servers`, and name it in the 401's `WWW-Authenticate: Bearer resource_metadata=\"…\"`.",
);
pub const RESOURCE: Requirement = requirement(
    Rule::Audience,
    AUTHORIZATION,
    "The metadata, the client's `resource` parameter and the token's audience must all name this server.",
    "Use the server's public URL in each of them. Behind a proxy, set it in the configuration.",
);
pub const ISSUER: Requirement = requirement(
    Rule::Bearer,
    DISCOVERY_PAGE,
    "An authorization server must publish its metadata, whose `issuer` must be the one that was asked.",
    "Put the issuer's own identifier in `authorization_servers`, and have it serve its metadata under that address.",
);
pub const PKCE: Requirement = requirement(
    Rule::Bearer,
    SECURITY_PAGE,
    "A client must use PKCE with S256, and must refuse an authorization server that does not say that it supports it.",
    "List `S256` in `code_challenge_methods_supported`. Send `code_challenge` to sign in, and `code_verifier` for the token.",
);
pub const SECURE_ENDPOINTS: Requirement = requirement(
    Rule::Bearer,
    SECURITY_PAGE,
    "All endpoints of an authorization server must be served over HTTPS.",
    "Publish the `https` addresses. Behind a proxy, tell the issuer its public URL.",
);
pub const TOKEN: Requirement = requirement(
    Rule::Bearer,
    AUTHORIZATION,
    "A server must validate each token, and so has to understand those of the issuer that it names.",
    "Compare what the issuer puts in a token with what the server expects: a JWT or an opaque string, `iss`, `aud`, and the key.",
);
const REGISTRATION: Requirement = requirement(
    Rule::Bearer,
    REGISTRATION_PAGE,
    "A client needs a client id: one registered beforehand, a Client ID Metadata Document, or dynamic registration.",
    "Register the client with the authorization server and configure its id, or switch on one of the other two ways there.",
);
const GRANT: Requirement = requirement(
    Rule::Bearer,
    AUTHORIZATION,
    "A code or a refresh token is good only for the client that it was issued to. A code is good once, and only with its redirect URI and verifier.",
    "Compare the token request with the one that began the sign-in, and then sign in afresh.",
);

/// Those that a log can show broken. Only a live server shows the others.
pub const REQUIREMENTS: [Requirement; 6] = [DISCOVERY, RESOURCE, ISSUER, PKCE, REGISTRATION, GRANT];

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    ResourceMetadata,
    IssuerMetadata,
    Registration,
    Authorization,
    Token,
}

impl Stage {
    /// `None` for a request that is no part of a sign-in.
    pub fn of(request: &Request, body: &str) -> Option<Self> {
        let path = request.path_without_query().trim_end_matches('/');
        Some(match () {
            _ if body.contains("\"jsonrpc\"") => return None,
            _ if path.contains(RESOURCE_METADATA) => Self::ResourceMetadata,
            _ if ISSUER_METADATA.iter().any(|name| path.contains(name)) => Self::IssuerMetadata,
            _ if path.ends_with("/register") || body.contains("\"redirect_uris\"") => Self::Registration,
            _ if path.ends_with("/authorize") || request.path.contains("response_type=code") => Self::Authorization,
            _ if path.ends_with("token") || body.contains("grant_type=") => Self::Token,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub struct SignIn {
    /// The host and path of the MCP endpoint that asked for a token.
    endpoint: Option<String>,
    /// The line of a 401 that no metadata has followed, and whether it named any.
    challenge: Option<(usize, bool)>,
    /// For each kind of metadata, the line of the last 404, until one is found.
    missing_resource_metadata: Option<usize>,
    missing_issuer_metadata: Option<usize>,
    has_issuer_metadata: bool,
    /// They count only if no MCP request succeeds after them.
    faults: Vec<DeferredFault>,
}

/// Without a scheme, which a log seldom shows, and without a default port or a last slash.
fn place_of(address: &str) -> String {
    let place = address.split_once("://").map_or(address, |(_, rest)| rest).to_ascii_lowercase() + "/";
    place.replacen(":443/", "/", 1).replacen(":80/", "/", 1).trim_end_matches('/').into()
}

fn place_asked(request: &Request) -> String {
    place_of(&format!("{}{}", request.headers.get("Host").unwrap_or_default(), request.path_without_query()))
}

/// A resource may be the endpoint itself, or stand above it.
fn covers(resource: &str, endpoint: &str) -> bool {
    endpoint.strip_prefix(&place_of(resource)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn has_parameter(form: &str, name: &str) -> bool {
    form_urlencoded::parse(form.as_bytes()).any(|(key, _)| key == name)
}

impl SignIn {
    fn fault(&mut self, line: usize, requirement: &'static Requirement, cause: String) {
        if self.faults.len() < MAX_OPEN_FAULTS && self.faults.iter().all(|known| known.cause != cause) {
            self.faults.push(DeferredFault { line, requirement, cause });
        }
    }

    pub fn note_success(&mut self) {
        *self = Self::default();
    }

    /// An MCP request has had a 401. Says whether that is explained here.
    pub fn check_refusal(&mut self, line: usize, request: &Request, challenge: Option<String>) -> bool {
        let endpoint = place_asked(request);
        self.endpoint = Some(endpoint.clone());
        let Some(authorization) = request.headers.get("Authorization") else {
            self.challenge.get_or_insert((line, challenge.is_some_and(|it| it.contains("resource_metadata"))));
            return false;
        };
        let claims = authorization.split('.').nth(1).and_then(|part| BASE64_URL_SAFE_NO_PAD.decode(part).ok());
        let claims = claims.and_then(|bytes| json::parse(&String::from_utf8_lossy(&bytes)).ok()).unwrap_or_default();
        let audiences = claims["aud"].one_or_many();
        // An audience that is no URL may be an id that the server knows itself by.
        let is_foreign = audiences.iter().all(|it| it.text().starts_with("http") && !covers(it.text(), &endpoint));
        if is_foreign {
            let audience = clip(&claims["aud"].plain(), 120);
            self.fault(
                line,
                &RESOURCE,
                format!("The token is refused, and its audience is `{audience}`, which is not this server."),
            );
        }
        is_foreign
    }

    /// `line` is that of the response.
    pub fn check(&mut self, stage: Stage, line: usize, exchange: &Exchange) {
        let (Some(sent), Some(status)) = (&exchange.sent, exchange.status()) else { return };
        let Some(request) = sent.http.as_ref().filter(|request| request.method != "OPTIONS") else { return };
        let body = exchange.received().first().map(|frame| frame.json.clone()).unwrap_or_default();
        let words: Vec<&str> = ["error", "error_description"].iter().filter_map(|key| body[key].as_str()).collect();
        let words = if words.is_empty() { String::new() } else { format!(": `{}`", clip(&words.join(", "), 200)) };
        // An app's catch-all route answers any path with its page.
        let is_page = exchange.received().first().is_some_and(|frame| frame.text.starts_with('<'))
            || exchange
                .head()
                .as_ref()
                .and_then(|head| head.headers.get("Content-Type"))
                .is_some_and(|it| it.contains("html"));
        match (stage, status) {
            (Stage::ResourceMetadata | Stage::IssuerMetadata, 200) if is_page => {
                let cause = "The metadata's address gives an HTML page, and not JSON, so a client cannot sign in.";
                self.fault(line, if stage == Stage::IssuerMetadata { &ISSUER } else { &DISCOVERY }, cause.into());
            }
            (Stage::ResourceMetadata, 200) => self.check_resource_metadata(line, request, &body),
            (Stage::ResourceMetadata, 400..) => self.missing_resource_metadata = Some(line),
            (Stage::IssuerMetadata, 200) => self.check_issuer_metadata(line, request, &body),
            (Stage::IssuerMetadata, 400..) => self.missing_issuer_metadata = Some(line),
            (Stage::Registration, 404 | 405) => {
                self.fault(
                    line,
                    &REGISTRATION,
                    format!("The authorization server has no dynamic client registration here: it answers {status}."),
                );
            }
            (Stage::Registration, 400..) => {
                self.fault(line, &REGISTRATION, format!("The client's registration is refused with {status}{words}."))
            }
            (Stage::Authorization, _)
                if request.path.contains("client_id=") && !request.path.contains("code_challenge=") =>
            {
                self.fault(line, &PKCE, "The sign-in begins with no PKCE `code_challenge`.".into());
            }
            (Stage::Authorization, 400..) => {
                self.fault(line, &GRANT, format!("The sign-in is refused with {status}{words}."))
            }
            (Stage::Token, 400..) => {
                let lacks_verifier =
                    has_parameter(&sent.body.text, "code") && !has_parameter(&sent.body.text, "code_verifier");
                let remark = if lacks_verifier { " It has no PKCE `code_verifier`." } else { "" };
                self.fault(line, &GRANT, format!("The token request is refused with {status}{words}.{remark}"));
            }
            _ => {}
        }
    }

    fn check_resource_metadata(&mut self, line: usize, request: &Request, metadata: &Value) {
        (self.challenge, self.missing_resource_metadata) = (None, None);
        if !metadata.is_object() {
            return;
        }
        let asked = place_asked(request).replacen(RESOURCE_METADATA, "", 1);
        let resource = metadata["resource"].text();
        // With no endpoint in the log, metadata at the root may be that of any path.
        let fits = match &self.endpoint {
            Some(endpoint) => covers(resource, endpoint),
            None => covers(resource, &asked) || covers(&asked, &place_of(resource)) || asked.starts_with('/'),
        };
        if !fits {
            let server = self.endpoint.clone().unwrap_or(asked);
            let cause = format!(
                "The metadata names the resource `{}`, but the server is at `{server}`, so a client refuses it.",
                clip(resource, 120)
            );
            self.fault(line, &RESOURCE, cause);
        }
        if metadata["authorization_servers"].items().is_empty() {
            self.fault(line, &DISCOVERY, "The protected resource metadata has no `authorization_servers`.".into());
        }
    }

    fn check_issuer_metadata(&mut self, line: usize, request: &Request, metadata: &Value) {
        // A client of 2025-03-26 looks for it on the MCP server itself.
        (self.challenge, self.has_issuer_metadata) = (None, true);
        if !metadata.is_object() {
            return;
        }
        let asked = ISSUER_METADATA.iter().fold(place_asked(request), |place, name| place.replacen(name, "", 1));
        let issuer = metadata["issuer"].text();
        if request.headers.get("Host").is_some() && (place_of(issuer) != asked || Url::parse(issuer).is_err()) {
            let cause = format!(
                "The metadata names the issuer `{}`, but it was asked of `{asked}`, so a client refuses it.",
                clip(issuer, 120)
            );
            self.fault(line, &ISSUER, cause);
        }
        if !metadata["code_challenge_methods_supported"].items().contains(&"S256".into()) {
            self.fault(
                line,
                &PKCE,
                "The authorization server's metadata does not offer PKCE with `S256`, so a client refuses to sign in."
                    .into(),
            );
        }
    }

    pub fn finish(mut self) -> Vec<DeferredFault> {
        let lost = "so a client cannot find the authorization server";
        match (self.challenge, self.missing_resource_metadata) {
            (Some((line, false)), Some(_)) => {
                let cause = format!(
                    "The 401 has no `WWW-Authenticate` that names the protected resource metadata, and none is at the well-known path, {lost}."
                );
                self.fault(line, &DISCOVERY, cause);
            }
            (_, Some(line)) if !self.has_issuer_metadata => {
                self.fault(line, &DISCOVERY, format!("The protected resource metadata is not found, {lost}."));
            }
            _ => {
                if let Some(line) = self.missing_issuer_metadata.filter(|_| !self.has_issuer_metadata) {
                    self.fault(
                        line,
                        &ISSUER,
                        "The authorization server's metadata is not found at any well-known path that was tried."
                            .into(),
                    );
                }
            }
        }
        self.faults
    }
}
