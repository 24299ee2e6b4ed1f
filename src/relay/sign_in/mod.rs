//! Signs in to a server's URL with OAuth. The official Rust SDK speaks the protocol, and the tokens stay in memory.

mod browser;
pub mod discovery;

pub use browser::Browser;

use futures::lock::Mutex;
use reqwest::StatusCode;
use reqwest::header::WWW_AUTHENTICATE;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, WWWAuthenticateParams,
};
use std::cell::Cell;
use std::time::{Duration, Instant};
use url::Url;

const CLIENT_NAME: &str = "MCP Workbook";

/// How the issuer is to know this client. With neither an id nor a document, it registers itself.
#[derive(Clone, Default)]
pub struct Identity {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// The URL of a Client ID Metadata Document.
    pub metadata_url: Option<String>,
}

/// A refusal that a new token may lift.
pub struct Challenge {
    /// Its `WWW-Authenticate`.
    header: Option<String>,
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

struct Session {
    manager: AuthorizationManager,
    issuer: Option<String>,
    /// Those that the user was asked for. The issuer may have granted fewer.
    scopes: Vec<String>,
}

pub struct SignIn {
    server: Url,
    identity: Identity,
    browser: Browser,
    /// Locked while the user is in the browser, so that requests which overlap share one sign-in.
    session: Mutex<Option<Session>>,
    /// The server has taken the newest token. If it never has, another would fare no better.
    has_worked: Cell<bool>,
    last_answered: Cell<Option<Instant>>,
}

impl SignIn {
    pub fn new(server: Url, identity: Identity, browser: Browser) -> Self {
        Self {
            server,
            identity,
            browser,
            session: Mutex::default(),
            has_worked: false.into(),
            last_answered: None.into(),
        }
    }

    /// `None` before the first sign-in, and for a token that has expired and cannot be refreshed.
    pub async fn token(&self) -> Option<String> {
        let session = self.session.lock().await;
        session.as_ref()?.manager.get_access_token().await.ok()
    }

    pub fn note_token_taken(&self) {
        self.has_worked.set(true);
    }

    /// Time in the browser is no silence of the server's.
    pub fn was_busy_within(&self, period: Duration) -> bool {
        self.session.try_lock().is_none() || self.last_answered.get().is_some_and(|then| then.elapsed() < period)
    }

    /// Says whether there is a new token to try. `refused` is the one that the request had.
    pub async fn answer(&self, challenge: Challenge, refused: Option<&str>) -> Result<bool, String> {
        let mut session = self.session.lock().await;
        if let Some(known) = &*session
            && known.manager.get_access_token().await.is_ok_and(|token| Some(&*token) != refused)
        {
            return Ok(true);
        }
        let mut scopes = session.as_ref().map(|known| known.scopes.clone()).unwrap_or_default();
        let missing = challenge.missing_scope.iter().flat_map(|scope| scope.split_whitespace());
        let further: Vec<String> = missing.map(String::from).filter(|scope| !scopes.contains(scope)).collect();
        let could_help = match challenge.missing_scope {
            Some(_) => !further.is_empty(),
            None => refused.is_none() || self.has_worked.get(),
        };
        if !could_help {
            return Ok(false);
        }
        scopes.extend(further);
        let outcome = self.renew(&mut session, &challenge, scopes).await;
        self.last_answered.set(Some(Instant::now()));
        outcome.map_err(|error| format!("Could not sign in: {}.", discovery::in_words(error)))?;
        self.has_worked.set(false);
        Ok(true)
    }

    /// It starts from the metadata each time. The server may have moved to another issuer,
    /// and an issuer may hold a client to the scopes that it registered with.
    async fn renew(
        &self,
        session: &mut Option<Session>,
        challenge: &Challenge,
        mut scopes: Vec<String>,
    ) -> Result<(), AuthError> {
        let (mut manager, found) = discovery::discover(&self.server, challenge.header.as_deref()).await?;
        let issuer = found.metadata.issuer.clone();
        match session {
            _ if !found.source.is_discovered() => return Err(refusal("the server publishes no OAuth metadata")),
            Some(known) if known.issuer != issuer && self.identity.client_id.is_some() => {
                return Err(refusal("the server now names another issuer than the one that --client-id was used with"));
            }
            Some(known) if known.issuer != issuer => scopes.clear(),
            Some(known) if challenge.missing_scope.is_none() && known.manager.refresh_token().await.is_ok() => {
                return Ok(());
            }
            _ => {}
        }
        manager.set_metadata(found.metadata);
        if scopes.is_empty() {
            scopes = manager.select_initial_scopes(&[]).await;
        }
        let oauth = AuthorizationSession::new(manager, self.request_for(&scopes)).await.map_err(|(_, error)| error)?;
        let callback = self.browser.visit(&Url::parse(&oauth.auth_url)?).await.map_err(refusal)?;
        oauth.handle_callback_url(callback.as_str()).await?;
        *session = Some(Session { manager: oauth.auth_manager, issuer, scopes });
        Ok(())
    }

    fn request_for(&self, scopes: &[String]) -> AuthorizationRequest {
        let mut request = AuthorizationRequest::new(self.browser.redirect_uri())
            .with_client_name(CLIENT_NAME)
            .with_initial_scope_selection()
            .with_scopes(scopes);
        request.client_id = self.identity.client_id.clone();
        request.client_secret = self.identity.client_secret.clone();
        request.client_metadata_url = self.identity.metadata_url.clone();
        request
    }
}

fn refusal(reason: impl Into<String>) -> AuthError {
    AuthError::AuthorizationFailed(reason.into())
}
