//! Checks that a client could find its way from a 401 to the sign-in. It reads metadata, and registers nothing.

use rmcp::transport::auth::{
    AuthError, AuthorizationMetadata, AuthorizationMetadataSource, ProtectedResourceMetadataInvalidReason,
    WWWAuthenticateParams,
};
use url::Url;

use super::Remark;
use crate::doctor::oauth::{DISCOVERY, ISSUER, RESOURCE};
use crate::protocol::json::clip;
use crate::relay::sign_in::discovery::{discover, flaws_of, in_words};

/// `challenge` is the 401's `WWW-Authenticate`.
pub(super) async fn check(server: &Url, challenge: Option<&str>) -> Vec<Remark> {
    let found = match discover(server, challenge).await {
        Ok((_, found)) => found,
        Err(error) => return vec![fault_of(error)],
    };
    let named = challenge.and_then(|header| WWWAuthenticateParams::parse(header, server).resource_metadata_url);
    let cause = match (found.source, named) {
        (AuthorizationMetadataSource::ProtectedResourceMetadata, _) => return check_issuer(&found.metadata),
        (_, Some(address)) => format!("The 401 names `{address}`, which has no metadata that leads to an issuer."),
        (source, None) if source.is_discovered() => {
            "The server has an issuer's metadata, as in 2025-03-26, but no protected resource metadata.".into()
        }
        // OAuth is optional, and this may be a plain API key.
        (_, None) => {
            let note = "The server needs a token, and publishes no OAuth metadata, so a host cannot sign in to it. \
                        Give --header the whole `Authorization` line.";
            return vec![Remark::Note(note.into())];
        }
    };
    vec![Remark::Fault(&DISCOVERY, cause)]
}

fn fault_of(error: AuthError) -> Remark {
    let requirement = match &error {
        AuthError::ProtectedResourceMetadataInvalid { reason, .. } => match **reason {
            ProtectedResourceMetadataInvalidReason::NotAMetadataDocument => &DISCOVERY,
            _ => &RESOURCE,
        },
        AuthError::DiscoveryRequestFailed { url, .. } if url.path().contains("protected-resource") => &DISCOVERY,
        _ => &ISSUER,
    };
    Remark::Fault(requirement, format!("A client cannot find the sign-in: {}.", in_words(error)))
}

fn check_issuer(metadata: &AuthorizationMetadata) -> Vec<Remark> {
    let fault = |(requirement, flaw)| Remark::Fault(requirement, format!("A client must refuse to sign in: {flaw}."));
    let mut remarks: Vec<Remark> = flaws_of(metadata).into_iter().map(fault).collect();
    let takes_documents = metadata.additional_fields.get("client_id_metadata_document_supported") == Some(&true.into());
    let registration = match (takes_documents, metadata.registration_endpoint.is_some()) {
        (true, true) => "takes Client ID Metadata Documents and dynamic registration",
        (true, false) => "takes Client ID Metadata Documents, and has no dynamic registration",
        (false, true) => "takes dynamic registration, and no Client ID Metadata Documents",
        (false, false) => "takes only clients that were registered by hand",
    };
    let issuer = clip(metadata.issuer.as_deref().unwrap_or_default(), 120);
    remarks.push(Remark::Note(format!("The 401 leads to the issuer `{issuer}`, which {registration}.")));
    remarks
}
