//! A refusal that a new token may lift.

use reqwest::StatusCode;
use reqwest::header::WWW_AUTHENTICATE;
use rmcp::transport::auth::WWWAuthenticateParams;

pub struct Challenge {
    /// Its `WWW-Authenticate`.
    pub(super) header: Option<String>,
    /// What a 403 asks for. `None` for a 401.
    pub missing_scope: Option<String>,
}

impl Challenge {
    pub fn of(response: &reqwest::Response) -> Option<Self> {
        let values = response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
        let header = values.map(str::to_owned).reduce(|all, next| format!("{all}, {next}"));
        let missing_scope = match response.status() {
            StatusCode::UNAUTHORIZED => None,
            StatusCode::FORBIDDEN => {
                let parameters = WWWAuthenticateParams::parse(header.as_ref()?, response.url());
                Some(parameters.scope.clone().filter(|_| parameters.is_insufficient_scope())?)
            }
            _ => return None,
        };
        Some(Self { header, missing_scope })
    }
}
