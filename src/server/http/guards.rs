//! The Host and Origin guards, which keep web pages away from a server on this machine.

use super::{Incoming, Refusal};
use crate::trace::rules;

const LOCAL_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// v2's `localhostHostValidation()` and `localhostOriginValidation()`: any port will do.
pub fn check_hostnames(incoming: &Incoming) -> Result<(), Refusal> {
    let judge = |name: &str, value: &str, authority: Option<&str>| match authority.and_then(hostname) {
        Some(host) if LOCAL_NAMES.contains(&host.as_str()) => None,
        Some(host) => Some(format!("Invalid {name}: {host}")),
        None => Some(format!("Invalid {name} header: {value}")),
    };
    let host = match incoming.header("Host").filter(|host| !host.is_empty()) {
        Some(host) => judge("Host", &host, Some(&host)),
        None => Some("Missing Host header".into()),
    };
    let origin =
        origin_of(incoming).and_then(|origin| judge("Origin", &origin, origin.split_once("://").map(|(_, rest)| rest)));
    conclude(incoming, host, origin)
}

/// The legacy transport's `enableDnsRebindingProtection`: whole values are compared, and an empty list allows all.
pub fn check_lists(incoming: &Incoming, hosts: &[String], origins: &[String]) -> Result<(), Refusal> {
    let host = incoming.header("Host").unwrap_or_else(|| "null".into());
    let host = (!hosts.is_empty() && !hosts.contains(&host)).then(|| format!("Invalid Host header: {host}"));
    let origin = origin_of(incoming).filter(|origin| !origins.is_empty() && !origins.contains(origin));
    conclude(incoming, host, origin.map(|origin| format!("Invalid Origin header: {origin}")))
}

/// Notes the checks that nobody has made.
pub fn note_absence(incoming: &Incoming) {
    let trace = &incoming.trace;
    if trace.count(rules::HOST) == 0
        && incoming
            .header("Host")
            .and_then(|host| hostname(&host))
            .is_some_and(|host| !LOCAL_NAMES.contains(&host.as_str()))
    {
        trace.skip(rules::HOST, "Nobody checked `Host`: the SDK does not, unless you mount its guard");
    }
    if trace.count(rules::ORIGIN) == 0 && origin_of(incoming).is_some() {
        trace.skip(rules::ORIGIN, "Nobody checked `Origin`: the SDK does not, unless you mount its guard");
    }
    if trace.count(rules::BEARER) == 0 && incoming.header("Authorization").is_some() && incoming.auth_info.is_null() {
        trace.skip(rules::BEARER, "Nobody checked the token: the SDK's handler ignores `Authorization`");
    }
}

fn origin_of(incoming: &Incoming) -> Option<String> {
    incoming.header("Origin").filter(|origin| !origin.is_empty())
}

fn conclude(incoming: &Incoming, host_fault: Option<String>, origin_fault: Option<String>) -> Result<(), Refusal> {
    if let Some(message) = host_fault {
        return Err(incoming.refuse(
            rules::HOST,
            "Host",
            "Your guard refused: `Host` is not a name for this machine",
            403,
            message,
        ));
    }
    incoming.trace.pass(rules::HOST, "Your guard accepted `Host`");
    if let Some(message) = origin_fault {
        return Err(incoming.refuse(
            rules::ORIGIN,
            "Origin",
            "Your guard refused: the request comes from a foreign web page",
            403,
            message,
        ));
    }
    incoming.trace.pass(rules::ORIGIN, "Your guard found no foreign `Origin`");
    Ok(())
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
