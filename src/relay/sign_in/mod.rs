//! Signs in to a server's URL with OAuth. The official Rust SDK speaks the protocol, and the tokens stay in memory.

mod browser;
mod challenge;
pub mod discovery;

pub use browser::Browser;
pub use challenge::Challenge;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use rmcp::transport::auth::{AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};
use url::Url;

use crate::platform;

const CLIENT_NAME: &str = "MCP Workbook";
/// A token that the server has never taken is not replaced sooner, since another would fare no better.
const TIME_TO_MEND_THE_SERVER: Duration = Duration::from_secs(15);

/// How the issuer is to know this client. With neither an id nor a document, it registers itself.
#[derive(Clone, Default)]
pub struct Identity {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// The URL of a Client ID Metadata Document.
    pub metadata_url: Option<String>,
}

struct Session {
    manager: AuthorizationManager,
    issuer: Option<String>,
    /// Those that the user was asked for. The issuer may have granted fewer.
    scopes: Vec<String>,
}

/// Ends with a new token, or with why there is none.
pub type Renewal = Shared<LocalBoxFuture<'static, Result<(), String>>>;

pub struct SignIn {
    server: Url,
    identity: Identity,
    browser: Browser,
    session: RefCell<Option<Rc<Session>>>,
    /// Requests that overlap share it, and it goes on when they give up.
    underway: RefCell<Option<Renewal>>,
    /// The server has taken the newest token.
    has_worked: Cell<bool>,
    last_ended: Cell<Option<Instant>>,
    /// A refresh token may be good only once, so two requests must not both use it.
    refreshing: futures::lock::Mutex<()>,
}

impl SignIn {
    pub fn new(server: Url, identity: Identity, browser: Browser) -> Rc<Self> {
        Rc::new(Self {
            server,
            identity,
            browser,
            session: RefCell::default(),
            underway: RefCell::default(),
            has_worked: Cell::default(),
            last_ended: Cell::default(),
            refreshing: futures::lock::Mutex::default(),
        })
    }

    pub fn has_session(&self) -> bool {
        self.session.borrow().is_some()
    }

    /// `None` before the first sign-in, and for a token that has expired for good.
    pub async fn token(&self) -> Result<Option<String>, String> {
        let _in_turn = self.refreshing.lock().await;
        let Some(session) = self.session.borrow().clone() else { return Ok(None) };
        match session.manager.get_access_token().await {
            Err(AuthError::AuthorizationRequired) => Ok(None),
            other => other.map(Some).map_err(|error| format!("{}.", discovery::in_words(error))),
        }
    }

    pub fn note_token_taken(&self) {
        self.has_worked.set(true);
    }

    /// Time in the browser is no silence of the server's.
    pub fn was_busy_within(&self, period: Duration) -> bool {
        self.underway.borrow().is_some() || self.last_ended.get().is_some_and(|then| then.elapsed() < period)
    }

    /// `None` if a new token would not help. `had_token` is about the request that was refused.
    pub fn renew_for(self: &Rc<Self>, challenge: Challenge, had_token: bool) -> Option<Renewal> {
        if let Some(underway) = &*self.underway.borrow() {
            return Some(underway.clone());
        }
        let mut scopes = self.session.borrow().as_ref().map(|known| known.scopes.clone()).unwrap_or_default();
        let missing = challenge.missing_scope.iter().flat_map(|scope| scope.split_whitespace());
        let further: Vec<String> = missing.map(String::from).filter(|scope| !scopes.contains(scope)).collect();
        let could_help = match challenge.missing_scope {
            Some(_) => !further.is_empty(),
            None => !had_token || self.has_worked.get() || !self.was_busy_within(TIME_TO_MEND_THE_SERVER),
        };
        if !could_help {
            return None;
        }
        scopes.extend(further);
        let own = self.clone();
        let renewing = async move {
            let outcome = own.renew(&challenge, scopes).await;
            own.underway.take();
            own.last_ended.set(Some(Instant::now()));
            outcome.map_err(|error| format!("Could not sign in: {}.", discovery::in_words(error)))?;
            own.has_worked.set(false);
            Ok(())
        };
        let renewal = renewing.boxed_local().shared();
        self.underway.replace(Some(renewal.clone()));
        platform::spawn(renewal.clone().map(drop));
        Some(renewal)
    }

    /// It starts from the metadata each time. The server may have moved to another issuer,
    /// and an issuer may hold a client to the scopes that it registered with.
    async fn renew(&self, challenge: &Challenge, mut scopes: Vec<String>) -> Result<(), AuthError> {
        let (mut manager, found) = discovery::discover(&self.server, challenge.header.as_deref()).await?;
        if !found.source.is_discovered() {
            return Err(refusal("the server publishes no OAuth metadata"));
        } else if let Some((_, flaw)) = discovery::flaws_of(&found.metadata).into_iter().next() {
            return Err(refusal(flaw));
        }
        let (issuer, session) = (found.metadata.issuer.clone(), self.session.borrow().clone());
        if let Some(session) = session {
            if session.issuer != issuer && self.identity.client_id.is_some() {
                return Err(refusal("the server now names another issuer than the one that --client-id was used with"));
            } else if session.issuer != issuer {
                scopes.clear();
            } else if challenge.missing_scope.is_none() && self.has_worked.get() && self.refresh(&session).await? {
                return Ok(());
            }
        }
        manager.set_metadata(found.metadata);
        if scopes.is_empty() {
            scopes = manager.select_initial_scopes(&[]).await;
        }
        let oauth = AuthorizationSession::new(manager, self.request_for(&scopes)).await.map_err(|(_, error)| error)?;
        let hint = if scopes.is_empty() { ". The server names no scope, and some issuers need one" } else { "" };
        let callback = self.browser.visit(&Url::parse(&oauth.auth_url)?).await;
        oauth.handle_callback_url(callback.map_err(|reason| refusal(reason + hint))?.as_str()).await?;
        self.session.replace(Some(Rc::new(Session { manager: oauth.auth_manager, issuer, scopes })));
        Ok(())
    }

    /// False if the user has to sign in again. An issuer that is only down is an error.
    async fn refresh(&self, session: &Session) -> Result<bool, AuthError> {
        let _in_turn = self.refreshing.lock().await;
        match session.manager.refresh_token().await {
            Err(AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_)) => Ok(false),
            other => other.map(|_| true),
        }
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
