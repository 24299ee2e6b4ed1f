//! Judges a task on a server outside: the learner's own process or URL, in any language.

use serde_json::Value;
use std::rc::Rc;

use super::observation::Observed;
use super::{Attempt, Grader, Lesson, Observer, Role, Scenario, Step, Task, TaskCheck, Verdict};
use crate::client::RequestSpec;
use crate::protocol::Era;
use crate::protocol::json::Loosely;
use crate::sandbox::{Sandbox, Source};
use crate::target::outside::protocol::Kind;
use crate::target::outside::{Caller, Connection, OutsideTarget};
use crate::target::{Ability, Setup};
use crate::transport::Transport;
use crate::{platform, protocol};

const PROBE_PATIENCE_MS: u32 = 1500;
/// A server that talks without end would never time out.
const MAX_GRADING_MS: u32 = 180_000;

/// Why none of a task can be judged on a server outside with this transport.
pub fn obstacle(task: &Task, transport: Transport) -> Option<&'static str> {
    let scenarios = || task.checks.iter().map(|check| &check.scenario);
    let steps = || scenarios().flat_map(|scenario| &scenario.steps);
    let further = task.checks.iter().flat_map(|check| &check.also).chain(steps().flat_map(|step| &step.setup));
    let is_about_sandbox = |setup: &Setup| setup.env.is_some() || setup.predictable.or(setup.official) == Some(true);
    Some(match transport {
        _ if task.role != Role::Server => "Its answer is not a server",
        _ if steps().any(|step| expects(step, |key| key == Observed::Upstream)) => "It calls the lesson's pretend API",
        _ if scenarios().map(|scenario| &scenario.setup).chain(further).any(is_about_sandbox) => {
            "Its checks choose the server's settings"
        }
        _ if steps().any(|step| step.server.is_some()) => "Its checks also run a server of the lesson's",
        _ if steps().any(changes_address) => "Its checks change the server's address",
        _ if scenarios().any(is_about_stdio) && !scenarios().all(is_about_stdio) => {
            "Its checks run the server on both transports"
        }
        Transport::Stdio if steps().any(is_about_http) => "It is about HTTP, so give the server's URL",
        Transport::Http if scenarios().any(is_about_stdio) => "It is about stdio, so give the server's command",
        _ => return None,
    })
}

/// Whether a server outside can pass every check, on one transport or the other.
pub fn needs_only_traffic(task: &Task) -> bool {
    let steps = || task.checks.iter().flat_map(|check| &check.scenario.steps);
    let setups = task.checks.iter().flat_map(|check| check.also.iter().chain([&check.scenario.setup]));
    let of_setups = setups.chain(steps().flat_map(|step| &step.setup)).flat_map(Setup::needs);
    let needs: Vec<Ability> = steps().flat_map(Step::needs).chain(of_setups).collect();
    let suits = |transport| {
        let can = |ability: &Ability| *ability == Ability::Restart && transport == Transport::Stdio;
        obstacle(task, transport).is_none() && needs.iter().all(can)
    };
    !steps().any(|step| expects(step, Observed::is_from_trace)) && (suits(Transport::Stdio) || suits(Transport::Http))
}

fn expects(step: &Step, is_meant: impl Fn(Observed) -> bool) -> bool {
    step.expect.as_ref().is_some_and(|expect| expect.without_fields(&|key| key.parse().is_ok_and(&is_meant)) != *expect)
}

fn changes_address(step: &Step) -> bool {
    step.path.is_some() || step.headers.iter().flatten().any(|(name, _)| name.eq_ignore_ascii_case("Host"))
}

fn is_about_http(step: &Step) -> bool {
    use Observed::{Body, Headers, SentHeaders, Status, Stream};
    step.verb.is_some()
        || step.headers.is_some()
        || expects(step, |key| matches!(key, SentHeaders | Status | Headers | Stream | Body))
}

fn is_about_stdio(scenario: &Scenario) -> bool {
    scenario.setup.transport == Some(Transport::Stdio)
}

/// An error says why the task cannot be judged there.
pub async fn grade(
    connection: &Rc<Connection>,
    sandbox: &Sandbox,
    lesson: &Lesson,
    task: &Task,
    seed: u64,
) -> Result<Vec<Verdict>, String> {
    if let Some(reason) = obstacle(task, connection.kind.transport()) {
        return Err(format!("This task cannot be judged on this server. {reason}."));
    }
    let mut target = OutsideTarget { connection: connection.clone(), era: Some(Era::Modern), is_recorded: false };
    let grading = async {
        if speaks_only_legacy(&target).await? {
            target.era = Some(Era::Legacy);
        }
        let mut verdicts = vec![];
        // A server at a URL keeps what an earlier check gave it, so each check draws values of its own.
        for (check, seed) in task.checks.iter().zip(0..).map(|(check, index)| (check, seed.wrapping_add(index))) {
            let grader = Grader { target: &target, sandbox, lesson, observer: Observer::default(), seed };
            let attempt = Attempt { role: Role::Server, source: &Source::default() };
            verdicts.push(grader.grade(&on_one_transport(check), attempt).await);
        }
        Ok(verdicts)
    };
    let verdicts = platform::within(MAX_GRADING_MS, grading).await;
    verdicts.unwrap_or_else(|| Err("The checks had not ended after 3 minutes, the most that they get.".into()))
}

/// A server outside has only the transport that it was named with.
fn on_one_transport(check: &TaskCheck) -> TaskCheck {
    let also = check.also.iter().map(|setup| Setup { transport: None, ..setup.clone() });
    TaskCheck { also: also.filter(|setup| *setup != Setup::default()).collect(), ..check.clone() }
}

/// A half-built server may refuse both openings, and is then taken for modern. An error says why it is not there at all.
async fn speaks_only_legacy(target: &OutsideTarget) -> Result<bool, String> {
    let Caller { client, heard } = target.connect();
    let opening =
        |era, method| RequestSpec { timeout_ms: PROBE_PATIENCE_MS, ..RequestSpec::new(era, method, Value::Null) };
    let discovered = client.reply_to(&opening(Era::Modern, "server/discover")).await;
    match heard.failure.take() {
        Some(reason) if client.remote.is_starting.get() || target.connection.kind != Kind::Command => {
            return Err(reason);
        }
        _ if discovered.has("result") => return Ok(false),
        _ => {}
    }
    let agreed = client.reply_to(&opening(Era::Legacy, "initialize")).await["result"]["protocolVersion"].plain();
    Ok(protocol::LEGACY_VERSIONS.contains(&agreed.as_str()))
}
