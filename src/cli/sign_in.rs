//! The arguments with which `inspect` and `doctor` sign in.

use anyhow::{bail, ensure};
use std::rc::Rc;
use url::Url;

use super::loopback;
use crate::relay::sign_in::{Browser, Identity, SignIn};
use crate::relay::{Destination, is_safe_for_tokens};

/// A client that was registered by hand needs a redirect URI that stays the same.
const USUAL_PORT: u16 = 8687;

#[derive(clap::Args)]
#[command(next_help_heading = "Signing in")]
pub struct SignInArguments {
    /// Sign in with OAuth, in your browser, when the URL asks for a token. Nothing is stored
    #[arg(long)]
    sign_in: bool,
    /// The id of a client that is registered with the issuer. Its secret, if it has one, is read from MCP_CLIENT_SECRET
    #[arg(long, value_name = "ID", requires = "sign_in")]
    client_id: Option<String>,
    /// The address of your Client ID Metadata Document
    #[arg(long, value_name = "URL", requires = "sign_in", conflicts_with = "client_id")]
    client_metadata: Option<Url>,
    /// The port of the redirect URI, http://127.0.0.1:PORT/callback [default: 8687]
    #[arg(long, value_name = "PORT", requires = "sign_in")]
    callback_port: Option<u16>,
}

impl SignInArguments {
    /// `None` if no sign-in is wanted.
    pub async fn prepare(
        &self,
        destination: Option<&Destination>,
        opens_browser: bool,
    ) -> anyhow::Result<Option<Rc<SignIn>>> {
        let address = match destination {
            _ if !self.sign_in => return Ok(None),
            Some(Destination::Url(address)) => address,
            _ => bail!("--sign-in needs a URL. A server on stdio takes its credentials from --env"),
        };
        ensure!(is_safe_for_tokens(&address.url), "--sign-in needs HTTPS, unless the server is on this machine");
        ensure!(address.headers.get("Authorization").is_none(), "give either --sign-in or an `Authorization` header");
        let show = move |address: &Url| {
            eprintln!("Sign in at {address}");
            if opens_browser {
                loopback::open_browser(address.as_str());
            }
        };
        let is_registered = self.client_id.is_some() || self.client_metadata.is_some();
        let port = self.callback_port.or(is_registered.then_some(USUAL_PORT));
        let browser = Browser::new(loopback::bind_preferring(port, USUAL_PORT).await?, show)?;
        let identity = Identity {
            client_id: self.client_id.clone(),
            client_secret: self.client_id.as_ref().and_then(|_| std::env::var("MCP_CLIENT_SECRET").ok()),
            metadata_url: self.client_metadata.clone().map(String::from),
        };
        Ok(Some(SignIn::new(address.url.clone(), identity, browser)))
    }
}
