//! The switches above the bench. A lesson shows only those that it names.

use leptos::prelude::*;

use super::late;
use crate::course::{Control, Role};
use crate::protocol::Era;
use crate::target::{ServedBy, Setup, TokenChoice, TokenKind, TokenSpec};
use crate::transport::Transport;
use crate::ui::widgets::{Button, Toggle, Words, live};
use crate::ui::{bench, notices};

const TEN_MINUTES_MS: f64 = 600_000.0;

const HTTP: &str = "Each request is a POST to the server's address";
const STDIO: &str = "The server is a child process, and each message is a line of its input or output";
const MODERN: &str = "The client speaks revision 2026-07-28, in which each request describes itself";
const LEGACY: &str = "The client speaks an earlier revision, which begins with the initialize handshake";
const GUARDS: &str = "Checks Host and Origin, so that a web page cannot reach a server on your machine";
const GATE: &str = "Refuses a request that has no valid bearer token";
const AUDIENCE: &str = "Has the token gate refuse a token that was issued for another server";
const TOKEN: &str = "The token that the client sends, from a pretend issuer";
const REPLICAS: &str = "Runs two copies of the server, which take turns";
const BUS: &str = "Carries a change from one replica to the other";
const ANNOUNCE: &str = "Has replica 1 say that its tools have changed";
const CLOCK: &str = "Moves the server's clock on, so that tokens and signed state expire";

#[component]
pub fn Switches() -> AnyView {
    let server = || Some(bench().pair.read().as_ref()?.server.info());
    let is_python = move || server().is_some_and(|it| it.served_by == ServedBy::Python);
    let has_own_http = move || is_python() || server().is_some_and(|it| it.has_own_http);
    let switch = |control: &Control| {
        let control = *control;
        let has_no_effect = move || match bench().workspace.read().role {
            Role::Test => true,
            // The configuration decides how the server starts.
            Role::Config => control != Control::Export,
            _ => (control == Control::Guards && has_own_http()) || (control == Control::Compare && is_python()),
        };
        view! {
            <div class="switch" hidden=has_no_effect>
                {switch_for(control)}
            </div>
        }
        .into_any()
    };
    let switches: Vec<_> = bench().lesson.peek().controls.iter().map(switch).collect();
    let is_about_protocol = |control: &Control| !matches!(control, Control::Settings | Control::Export);
    let has_switches = bench().lesson.peek().controls.iter().any(is_about_protocol);
    view! {
        <div class="switches" data-own=move || has_own_http().to_string()>
            {switches}
            {live(move || answering(has_switches))}
        </div>
    }
    .into_any()
}

fn group(label: &'static str, class: &'static str, members: Vec<AnyView>) -> AnyView {
    view! {
        <div role="group" aria-label=label class=class>
            {members}
        </div>
    }
    .into_any()
}

fn switch_for(control: Control) -> AnyView {
    match control {
        Control::Transport => {
            let options = vec![transport("HTTP", HTTP, Transport::Http), transport("stdio", STDIO, Transport::Stdio)];
            group("Transport", "segments", options)
        }
        Control::Era => {
            group("Era", "segments", vec![era("Modern", MODERN, Era::Modern), era("Legacy", LEGACY, Era::Legacy)])
        }
        Control::Guards => group("Host and Origin", "flags", vec![flag("Guards", GUARDS, |setup| &mut setup.guards)]),
        Control::Bearer => {
            let audience = flag("Audience", AUDIENCE, |setup| &mut setup.audience);
            group("Tokens", "flags tokens", vec![gate(), audience, view! { <TokenPicker /> }.into_any()])
        }
        Control::Replicas => {
            let announce = view! { <Button label="Announce a change" explains=ANNOUNCE on_press=announce_change /> };
            group("Replicas", "flags", vec![replicas(), flag("Bus", BUS, |setup| &mut setup.bus), announce.into_any()])
        }
        Control::Clock => view! { <Button label="Clock +10 min" explains=CLOCK on_press=advance_clock /> }.into_any(),
        Control::Settings => late(|views| (views.settings)()),
        Control::Export => late(|views| (views.export)()),
        Control::Compare => late(|views| (views.compare)()),
    }
}

/// A running server may have overruled the setup, so it is asked first.
fn transport(label: &'static str, explains: &'static str, option: Transport) -> AnyView {
    let is_on = move || match &*bench().pair.read() {
        Some(pair) => pair.transport() == option,
        None => bench().setup.read().transport.unwrap_or(Transport::Http) == option,
    };
    let on_press = move || bench().change_setup(|setup| setup.transport = Some(option));
    view! { <Toggle label explains is_on on_press /> }.into_any()
}

fn era(label: &'static str, explains: &'static str, option: Era) -> AnyView {
    let is_on = move || match &*bench().pair.read() {
        Some(pair) => pair.era == option,
        None => bench().setup.read().era.unwrap_or(Era::Modern) == option,
    };
    let on_press = move || bench().change_setup(|setup| setup.era = Some(option));
    view! { <Toggle label explains is_on on_press /> }.into_any()
}

fn flag(label: &'static str, explains: &'static str, field: fn(&mut Setup) -> &mut Option<bool>) -> AnyView {
    let is_on = move || *field(&mut bench().setup.get()) == Some(true);
    let on_press = move || bench().change_setup(|setup| *field(setup) = Some(*field(setup) != Some(true)));
    view! { <Toggle label explains is_on on_press /> }.into_any()
}

fn gate() -> AnyView {
    let flip = |setup: &mut Setup| {
        setup.bearer = Some(setup.gate().is_none());
        setup.scope.get_or_insert_with(|| "read".into());
    };
    let is_on = || bench().setup.read().gate().is_some();
    view! { <Toggle label="Token gate" explains=GATE is_on on_press=move || bench().change_setup(flip) /> }.into_any()
}

fn replicas() -> AnyView {
    let flip = |setup: &mut Setup| setup.replicas = Some(if setup.has_replicas() { 1 } else { 2 });
    let is_on = || bench().setup.read().has_replicas();
    view! { <Toggle label="Replicas" explains=REPLICAS is_on on_press=move || bench().change_setup(flip) /> }.into_any()
}

fn announce_change() {
    bench().announce_change();
    notices().tell("Replica 1 announced that its tools changed. Open listen streams show whether they heard.");
}

fn advance_clock() {
    bench().advance_clock(TEN_MINUTES_MS);
    notices().tell(format!("The server's clock is now {} minutes ahead.", bench().clock_ms() as u64 / 60_000));
}

/// Each option's value, its label, and the token that it sends.
fn token_options() -> [(&'static str, &'static str, Option<TokenSpec>); 6] {
    [
        ("", "No token", None),
        ("valid", "Valid token", Some(TokenSpec::of_kind(TokenKind::Valid))),
        ("expired", "Expired token", Some(TokenSpec::of_kind(TokenKind::Expired))),
        ("wrong-audience", "Wrong audience", Some(TokenSpec::of_kind(TokenKind::WrongAudience))),
        ("forged", "Forged token", Some(TokenSpec::of_kind(TokenKind::Forged))),
        ("unscoped", "Token with no scope", Some(TokenSpec { scope: String::new(), ..TokenSpec::default() })),
    ]
}

#[component]
fn TokenPicker() -> AnyView {
    let chosen = || match &bench().setup.read().token {
        Some(TokenChoice::Token(token)) if token.scope.is_empty() => "unscoped",
        Some(TokenChoice::Token(token)) => {
            let is_its_kind = |option: &Option<TokenSpec>| option.as_ref().is_some_and(|it| it.kind == token.kind);
            token_options().iter().find(|(.., option)| is_its_kind(option)).map_or("", |(value, ..)| *value)
        }
        Some(TokenChoice::NoToken) | None => "",
    };
    let choose = |event| {
        let picked = event_target_value(&event);
        let token = token_options().into_iter().find(|(value, ..)| *value == picked).and_then(|(.., token)| token);
        bench().change_setup(|setup| setup.token = token.map(TokenChoice::Token));
    };
    let options =
        Vec::from(token_options().map(|(value, label, _)| view! { <option value=value>{label}</option> }.into_any()));
    view! {
        <select aria-label="The client's token" data-explains=TOKEN prop:value=chosen on:change=choose>
            {options}
        </select>
    }
    .into_any()
}

/// Says plainly which server is answering. A lesson with no switches says so only if that is a surprise.
fn answering(has_switches: bool) -> Option<AnyView> {
    let server = bench().pair.read().as_ref()?.server.info();
    let mounting = if server.has_own_http { ", on the file's own mounting" } else { "" };
    let is_notable = matches!(server.served_by, ServedBy::OfficialSdk { unmodelled: Some(_), .. });
    let text = match server.served_by {
        _ if bench().workspace.read().role == Role::Test => {
            let edits = ", with your edits to the server. The checks use the lesson's own";
            format!("The official SDK, in memory{}", if bench().edited_server().is_some() { edits } else { "" })
        }
        ServedBy::Engine(generation) => format!("Engine, as SDK {}{mounting}", generation.id()),
        ServedBy::OfficialSdk { generation, unmodelled: Some(feature) } => {
            format!("The official SDK {} runs this file: the engine does not model {feature}", generation.id())
        }
        ServedBy::OfficialSdk { generation, .. } => format!("The official SDK {}{mounting}", generation.id()),
        ServedBy::Python => "The official Python SDK".into(),
        ServedBy::OwnCode => "Your raw server".into(),
        ServedBy::Outside => return None,
    };
    let class = if is_notable { "answering notable" } else { "answering" };
    let explains = "What runs your file. The engine is this page's own server: it behaves as the official SDK does, \
                    and records each check that it makes";
    (has_switches || is_notable).then(|| {
        view! {
            <span class=class tabindex="0" data-explains=explains>
                <Words text />
            </span>
        }
        .into_any()
    })
}
