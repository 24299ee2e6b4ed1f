//! Follows a server's 401 to its issuer's metadata.

use rmcp::transport::auth::{AuthError, AuthorizationManager, AuthorizationMetadataResolution};
use std::net::IpAddr;
use url::Url;

/// `challenge` is the 401's `WWW-Authenticate`.
pub async fn discover(
    server: &Url,
    challenge: Option<&str>,
) -> Result<(AuthorizationManager, AuthorizationMetadataResolution), AuthError> {
    // Otherwise a public server could use its metadata to aim requests at the user's own network.
    let manager = match is_on_private_network(server).await {
        true => AuthorizationManager::new_allowing_private_addresses(server.clone()).await?,
        false => AuthorizationManager::new(server.clone()).await?,
    };
    let found = manager.resolve_metadata_from_challenge(challenge).await?;
    Ok((manager, found))
}

async fn is_on_private_network(server: &Url) -> bool {
    let Some(name) = server.domain() else { return false };
    let is_private = |address: IpAddr| match address {
        IpAddr::V4(address) => address.is_private(),
        IpAddr::V6(address) => address.is_unique_local(),
    };
    tokio::net::lookup_host((name, 0)).await.is_ok_and(|mut found| found.all(|address| is_private(address.ip())))
}

pub fn in_words(error: AuthError) -> String {
    match error {
        AuthError::AuthorizationFailed(reason) => reason,
        AuthError::RegistrationFailed(reason) => format!("{reason}. Register a client by hand, and give --client-id"),
        AuthError::DiscoveryRequestFailed { url, source } => {
            format!("`{url}` cannot be read: {}", anyhow::Error::from_boxed(source).root_cause())
        }
        other => other.to_string(),
    }
}
