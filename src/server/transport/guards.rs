//! The Host and Origin guards, which keep web pages away from a server on this machine.

use super::{GuardsMet, Incoming, Refusal};
use crate::protocol::RpcError;
use crate::sandbox::protocol::AllowLists;
use crate::server::sdk_wording as sdk;
use crate::trace::Rule;

const LOCAL_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// v2's `localhostHostValidation()` and `localhostOriginValidation()`: any port will do.
pub fn check_host_and_origin(incoming: &Incoming) -> Result<(), Refusal> {
    let host_error = match incoming.header("Host").filter(|host| !host.is_empty()) {
        Some(host) => error_unless_local("Host", &host, hostname(&host)),
        None => Some(sdk::missing_host()),
    };
    let origin_error = origin_of(incoming).and_then(|origin| {
        let name = origin.split_once("://").and_then(|(_scheme, address)| hostname(address));
        error_unless_local("Origin", &origin, name)
    });
    conclude(incoming, host_error, origin_error)
}

fn error_unless_local(header: &str, value: &str, hostname: Option<String>) -> Option<RpcError> {
    match hostname {
        Some(name) if LOCAL_NAMES.contains(&name.as_str()) => None,
        Some(name) => Some(sdk::foreign_hostname(header, &name)),
        None => Some(sdk::invalid_header(header, value)),
    }
}

/// The legacy transport's `enableDnsRebindingProtection`, which compares whole values.
pub fn check_allow_lists(incoming: &Incoming, allowed: &AllowLists) -> Result<(), Refusal> {
    let error_unless_listed = |header: &str, value: String, list: &[String]| {
        let is_allowed = list.is_empty() || list.contains(&value);
        (!is_allowed).then(|| sdk::invalid_header(header, &value))
    };
    let host = incoming.header("Host").unwrap_or_else(|| "null".into());
    let host_error = error_unless_listed("Host", host, &allowed.hosts);
    let origin_error = origin_of(incoming).and_then(|origin| error_unless_listed("Origin", origin, &allowed.origins));
    conclude(incoming, host_error, origin_error)
}

fn conclude(incoming: &Incoming, host_error: Option<RpcError>, origin_error: Option<RpcError>) -> Result<(), Refusal> {
    let trace = &incoming.trace;
    incoming.guards_met.update(|met| GuardsMet { host: true, origin: true, ..met });
    if let Some(error) = host_error {
        trace.refuse_field(Rule::Host, "Host", "Your guard refused: `Host` is not a name for this machine");
        return Err(Refusal::new(403, error));
    }
    trace.pass(Rule::Host, "Your guard accepted `Host`");
    if let Some(error) = origin_error {
        trace.refuse_field(Rule::Origin, "Origin", "Your guard refused: the request comes from a foreign web page");
        return Err(Refusal::new(403, error));
    }
    trace.pass(Rule::Origin, "Your guard found no foreign `Origin`");
    Ok(())
}

/// Notes each check that this request gave cause for, and that nobody has made.
pub fn note_missing_guards(incoming: &Incoming) {
    let trace = &incoming.trace;
    let met = incoming.guards_met.get();
    let host = incoming.header("Host").and_then(|host| hostname(&host));
    if !met.host && host.is_some_and(|name| !LOCAL_NAMES.contains(&name.as_str())) {
        trace.skip(Rule::Host, "Nobody checked `Host`: the SDK does not, unless you mount its guard");
    }
    if !met.origin && origin_of(incoming).is_some() {
        trace.skip(Rule::Origin, "Nobody checked `Origin`: the SDK does not, unless you mount its guard");
    }
    let has_caller = incoming.mounted.as_ref().is_some_and(|mounted| mounted.caller.is_some());
    if !met.bearer && incoming.auth.is_none() && !has_caller && incoming.header("Authorization").is_some() {
        trace.skip(Rule::Bearer, "Nobody checked the token: the SDK's handler ignores `Authorization`");
    }
}

fn origin_of(incoming: &Incoming) -> Option<String> {
    incoming.header("Origin").filter(|origin| !origin.is_empty())
}

/// Strict where a URL parser is lenient: an odd spelling of a local name is refused, never the reverse.
fn hostname(address: &str) -> Option<String> {
    let authority = address.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?;
    let (name, port) = match authority.rsplit_once(':') {
        Some((name, port)) if !authority.ends_with(']') => (name, port),
        _ => (authority, ""),
    };
    let is_valid = !name.is_empty() && !name.contains([' ', ',']) && (port.is_empty() || port.parse::<u16>().is_ok());
    is_valid.then(|| name.to_ascii_lowercase())
}
