//! Sends the user's browser to the issuer, and waits on loopback for it to come back.

use axum::extract::RawQuery;
use axum::http::StatusCode;
use std::sync::{Arc, Mutex};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use url::{Url, form_urlencoded};

use crate::platform;
use crate::protocol::json::clip;

const PATIENCE_MS: u32 = 300_000;

/// The `state` of the sign-in that is under way, and where its callback's query goes.
type Awaited = Arc<Mutex<Option<(String, oneshot::Sender<String>)>>>;

pub struct Browser {
    redirect_uri: Url,
    open: Box<dyn Fn(&Url)>,
    awaited: Awaited,
}

fn parameter(query: &str, name: &str) -> Option<String> {
    form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl Browser {
    /// `open` shows an address to the user.
    pub fn new(listener: TcpListener, open: impl Fn(&Url) + 'static) -> anyhow::Result<Self> {
        let redirect_uri = Url::parse(&format!("http://{}/callback", listener.local_addr()?))?;
        let awaited = Awaited::default();
        let slot = awaited.clone();
        // Any page can send a browser here, so only the right `state` ends the wait.
        let receive = async move |RawQuery(query): RawQuery| {
            let query = query.unwrap_or_default();
            let state = parameter(&query, "state");
            let waiting = slot.lock().ok().and_then(|mut slot| slot.take_if(|(own, _)| Some(&*own) == state.as_ref()));
            match waiting.map(|(_, sender)| sender.send(query)) {
                Some(Ok(())) => (StatusCode::OK, "MCP Workbook has the issuer's answer. You can close this tab.\n"),
                _ => (StatusCode::BAD_REQUEST, "MCP Workbook is not waiting for this sign-in.\n"),
            }
        };
        tokio::spawn(
            axum::serve(listener, axum::Router::new().route("/callback", axum::routing::get(receive))).into_future(),
        );
        Ok(Self { redirect_uri, open: Box::new(open), awaited })
    }

    pub fn redirect_uri(&self) -> &str {
        self.redirect_uri.as_str()
    }

    /// Gives the address that the issuer has sent the browser back to.
    pub async fn visit(&self, address: &Url) -> Result<Url, String> {
        let (sender, callback) = oneshot::channel();
        let state = parameter(address.query().unwrap_or_default(), "state").unwrap_or_default();
        self.awaited.lock().map_err(|error| error.to_string())?.replace((state, sender));
        (self.open)(address);
        let query = platform::within(PATIENCE_MS, callback).await.and_then(Result::ok);
        let query = query.ok_or("the browser has not come back within 5 minutes")?;
        if let Some(error) = parameter(&query, "error") {
            let detail = parameter(&query, "error_description").map(|words| format!(" ({})", clip(&words, 200)));
            return Err(format!("the issuer answered `{}`{}", clip(&error, 60), detail.unwrap_or_default()));
        }
        let mut callback = self.redirect_uri.clone();
        callback.set_query(Some(&query));
        Ok(callback)
    }
}
