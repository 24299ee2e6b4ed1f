//! Follows a server's 401 to its issuer's metadata.

use reqwest::redirect::Policy;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, AuthorizationMetadataResolution, OAuthHttpClient,
    OAuthHttpClientFuture, OAuthHttpRedirectPolicy, OAuthHttpRequest,
};
use std::net::IpAddr;
use std::sync::Arc;
use url::Url;

use crate::doctor::Requirement;
use crate::doctor::oauth::{PKCE, SECURE_ENDPOINTS};
use crate::protocol::json::clip;
use crate::relay::{http_client, is_loopback, is_safe_for_tokens};

/// `challenge` is the 401's `WWW-Authenticate`.
pub async fn discover(
    server: &Url,
    challenge: Option<&str>,
) -> Result<(AuthorizationManager, AuthorizationMetadataResolution), AuthError> {
    let manager = if is_loopback(server) {
        AuthorizationManager::new_with_oauth_http_client(server.clone(), Arc::new(NoProxyOnLoopback)).await?
    } else if has_private_name(server).await {
        AuthorizationManager::new_allowing_private_addresses(server.clone()).await?
    } else {
        // This refuses private addresses, unless the server's URL is itself one in digits.
        AuthorizationManager::new(server.clone()).await?
    };
    let found = manager.resolve_metadata_from_challenge(challenge).await?;
    Ok((manager, found))
}

async fn has_private_name(server: &Url) -> bool {
    let Some(name) = server.domain() else { return false };
    let is_private = |address: IpAddr| match address {
        IpAddr::V4(address) => address.is_private(),
        IpAddr::V6(address) => address.is_unique_local(),
    };
    tokio::net::lookup_host((name, 0)).await.is_ok_and(|mut found| found.all(|address| is_private(address.ip())))
}

/// The SDK's own client would send a request for this machine through `HTTP_PROXY`, in plain text.
struct NoProxyOnLoopback;

impl OAuthHttpClient for NoProxyOnLoopback {
    fn execute(
        &self,
        OAuthHttpRequest { request, redirect_policy, timeout, .. }: OAuthHttpRequest,
    ) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let mut request = reqwest::Request::try_from(request)?;
            *request.timeout_mut() = timeout;
            let redirects =
                if redirect_policy == OAuthHttpRedirectPolicy::Follow { Policy::default() } else { Policy::none() };
            let response = http_client(request.url(), redirects)?.execute(request).await?;
            let mut reply = axum::http::Response::new(vec![]);
            (*reply.status_mut(), *reply.headers_mut()) = (response.status(), response.headers().clone());
            *reply.body_mut() = response.bytes().await?.into();
            Ok(reply)
        })
    }
}

/// What must keep a client from signing in. The SDK lets these pass.
pub fn flaws_of(metadata: &AuthorizationMetadata) -> Vec<(&'static Requirement, String)> {
    let mut flaws = vec![];
    if !metadata.code_challenge_methods_supported.iter().flatten().any(|method| method == "S256") {
        flaws.push((&PKCE, "the issuer's metadata does not offer PKCE with `S256`".into()));
    }
    let endpoints = [&metadata.authorization_endpoint, &metadata.token_endpoint];
    // For another scheme the system would start a program, in place of the browser.
    let is_unsafe = |endpoint: &&String| !Url::parse(endpoint).is_ok_and(|url| is_safe_for_tokens(&url));
    if let Some(endpoint) = endpoints.into_iter().chain(&metadata.registration_endpoint).find(is_unsafe) {
        flaws.push((
            &SECURE_ENDPOINTS,
            format!("the issuer's endpoint `{}` is not an HTTPS address", clip(endpoint, 120)),
        ));
    }
    flaws
}

/// It may quote the issuer, so it has no control characters.
pub fn in_words(error: AuthError) -> String {
    let words = match error {
        AuthError::AuthorizationFailed(reason) => reason,
        AuthError::RegistrationFailed(reason) => {
            let answer = reason.rsplit("Registration failed: ").next().unwrap_or_default();
            format!(
                "the client could not register: {answer}. For an issuer that registers clients by hand, give --client-id"
            )
        }
        AuthError::TokenExchangeFailed(reason) if reason.contains("invalid_client") => {
            format!("{reason}. Check --client-id, and the secret in MCP_CLIENT_SECRET")
        }
        AuthError::DiscoveryRequestFailed { url, source } => {
            format!("`{url}` cannot be read: {}", anyhow::Error::from_boxed(source).root_cause())
        }
        other => other.to_string(),
    };
    clip(&words.replace(char::is_control, " "), 600)
}
