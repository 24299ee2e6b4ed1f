//! The settings of a server and its client: a lesson's `setup`, and the bench's switches.

use indexmap::IndexMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::{Ability, TokenSpec};
use crate::protocol::Era;
use crate::server::transport::bearer::Gate;
use crate::transport::Transport;

/// Environment variables, by name.
pub type Settings = IndexMap<String, String>;

/// A key that is `None` is off, or is left to the setup beneath this one.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub transport: Option<Transport>,
    /// The client's.
    pub era: Option<Era>,
    /// Check Host and Origin.
    pub guards: Option<bool>,
    /// Require a token from the pretend issuer.
    pub bearer: Option<bool>,
    /// Also require that the token was issued for this server.
    pub audience: Option<bool>,
    /// The scopes that the gate requires, separated by spaces.
    pub scope: Option<String>,
    /// What the client sends.
    pub token: Option<TokenChoice>,
    pub replicas: Option<u32>,
    /// Carry changes between the replicas.
    pub bus: Option<bool>,
    /// The file must start serving by itself, as it must under Node.
    pub standalone: Option<bool>,
    /// The time and `Math.random` are the same in every process, so that only real randomness differs.
    pub predictable: Option<bool>,
    /// Run on the official SDK, in place of the engine.
    pub official: Option<bool>,
    /// The server's `process.env`, and that of the lesson's parties.
    pub env: Option<Settings>,
    pub party_env: Option<Settings>,
}

impl Setup {
    /// This setup, with the keys that `top` has in place of its own.
    pub fn overlaid_with(&self, top: &Self) -> Self {
        Self {
            transport: top.transport.or(self.transport),
            era: top.era.or(self.era),
            guards: top.guards.or(self.guards),
            bearer: top.bearer.or(self.bearer),
            audience: top.audience.or(self.audience),
            scope: top.scope.clone().or_else(|| self.scope.clone()),
            token: top.token.clone().or_else(|| self.token.clone()),
            replicas: top.replicas.or(self.replicas),
            bus: top.bus.or(self.bus),
            standalone: top.standalone.or(self.standalone),
            predictable: top.predictable.or(self.predictable),
            official: top.official.or(self.official),
            env: top.env.clone().or_else(|| self.env.clone()),
            party_env: top.party_env.clone().or_else(|| self.party_env.clone()),
        }
    }

    pub fn variables(&self) -> Vec<(String, String)> {
        self.env.clone().into_iter().flatten().collect()
    }

    pub fn has_guards(&self) -> bool {
        self.guards == Some(true)
    }

    pub fn has_replicas(&self) -> bool {
        self.replicas > Some(1)
    }

    /// What it needs of a server, beyond answering.
    pub fn needs(&self) -> impl Iterator<Item = Ability> + use<> {
        let replicas = self.has_replicas().then_some(Ability::Replicas);
        let gate = (self.has_guards() || self.gate().is_some()).then_some(Ability::Gate);
        replicas.into_iter().chain(gate)
    }

    pub fn gate(&self) -> Option<Gate> {
        let scope = self.scope.clone().unwrap_or_default();
        (self.bearer == Some(true)).then_some(Gate { checks_audience: self.audience == Some(true), scope })
    }
}

/// An author writes `false`, a kind such as `"expired"`, or a table.
#[derive(Clone, Debug, PartialEq)]
pub enum TokenChoice {
    NoToken,
    Token(TokenSpec),
}

impl<'de> Deserialize<'de> for TokenChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let token = match Value::deserialize(deserializer)? {
            Value::Bool(false) => return Ok(Self::NoToken),
            kind @ Value::String(_) => serde_json::from_value(kind).map(TokenSpec::of_kind),
            table => serde_json::from_value(table),
        };
        token.map(Self::Token).map_err(D::Error::custom)
    }
}

impl Serialize for TokenChoice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::NoToken => false.serialize(serializer),
            Self::Token(token) if *token == TokenSpec::of_kind(token.kind) => token.kind.serialize(serializer),
            Self::Token(token) => token.serialize(serializer),
        }
    }
}
