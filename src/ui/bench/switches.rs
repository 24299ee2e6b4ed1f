//! The switches above the bench. A lesson shows only those that it names.

use leptos::prelude::*;

use super::{Bench, late_view};
use crate::course::{Control, Role, Step};
use crate::protocol::Era;
use crate::sandbox::protocol::{Change, ChangeKind};
use crate::target::{ServedBy, Setup, TokenChoice, TokenKind, TokenSpec};
use crate::transport::Transport;
use crate::ui::App;
use crate::ui::dom::{button, group, live, toggle, with_code};

const TEN_MINUTES_MS: f64 = 600_000.0;

pub fn view(app: App) -> AnyView {
    let bench = app.bench;
    let has_own_http = move || bench.pair.read().as_ref().is_some_and(|pair| pair.server.info().has_own_http);
    let switch = |control: &Control| {
        let control = *control;
        let has_no_effect =
            move || bench.workspace.read().role == Role::Test || (control == Control::Guards && has_own_http());
        view! { <div class="switch" hidden=has_no_effect>{control_view(app, control)}</div> }
    };
    let switches: Vec<_> = bench.lesson.get_untracked().controls.iter().map(switch).collect();
    view! {
        <div class="switches" data-own=move || has_own_http().to_string()>
            {switches}
            {live(move || Some(answering(bench)))}
        </div>
    }
    .into_any()
}

fn change_setup(bench: Bench, change: impl FnOnce(&mut Setup)) {
    bench.setup.update(change);
    bench.restart();
}

fn control_view(app: App, control: Control) -> AnyView {
    let bench = app.bench;
    match control {
        Control::Transport => {
            let options = [("HTTP", Transport::Http), ("stdio", Transport::Stdio)];
            group("Transport", "segments", options.map(|(label, option)| transport(bench, label, option)).into())
        }
        Control::Era => {
            group("Era", "segments", vec![era(bench, "Modern", Era::Modern), era(bench, "Legacy", Era::Legacy)])
        }
        Control::Guards => group("Host and Origin", "flags", vec![flag(bench, "Guards", |setup| &mut setup.guards)]),
        Control::Bearer => {
            let audience = flag(bench, "Audience", |setup| &mut setup.audience);
            group("Tokens", "flags tokens", vec![gate(bench), audience, token_picker(bench)])
        }
        Control::Replicas => {
            let bus = flag(bench, "Bus", |setup| &mut setup.bus);
            let announce = button("Announce a change", "", move || announce_change(bench));
            group("Replicas", "flags", vec![replicas(bench), bus, announce])
        }
        Control::Clock => button("Clock +10 min", "", move || advance_clock(bench)),
        Control::Compare => late_view(app, |views| views.compare),
    }
}

/// A running server may have overruled the setup, so it is asked first.
fn transport(bench: Bench, label: &'static str, option: Transport) -> AnyView {
    let current = move || match &*bench.pair.read() {
        Some(pair) => pair.transport(),
        None => bench.setup.read().transport.unwrap_or(Transport::Http),
    };
    toggle(label, move || current() == option, move || change_setup(bench, |setup| setup.transport = Some(option)))
}

fn era(bench: Bench, label: &'static str, option: Era) -> AnyView {
    let current = move || match &*bench.pair.read() {
        Some(pair) => pair.era,
        None => bench.setup.read().era.unwrap_or(Era::Modern),
    };
    toggle(label, move || current() == option, move || change_setup(bench, |setup| setup.era = Some(option)))
}

fn flag(bench: Bench, label: &'static str, field: fn(&mut Setup) -> &mut Option<bool>) -> AnyView {
    let is_on = move || *field(&mut bench.setup.get()) == Some(true);
    let flip = move || {
        let was_on = untrack(is_on);
        change_setup(bench, |setup| *field(setup) = Some(!was_on));
    };
    toggle(label, is_on, flip)
}

fn gate(bench: Bench) -> AnyView {
    let flip = |setup: &mut Setup| {
        setup.bearer = Some(setup.gate().is_none());
        setup.scope.get_or_insert_with(|| "read".into());
    };
    toggle("Token gate", move || bench.setup.read().gate().is_some(), move || change_setup(bench, flip))
}

fn replicas(bench: Bench) -> AnyView {
    let flip = |setup: &mut Setup| setup.replicas = Some(if setup.has_replicas() { 1 } else { 2 });
    toggle("Replicas", move || bench.setup.read().has_replicas(), move || change_setup(bench, flip))
}

fn announce_change(bench: Bench) {
    if let Some(pair) = bench.pair() {
        let step = Step { announce: Some("tools".into()), ..Step::default() };
        bench.history.write_value().begin(&step, bench.clock_ms());
        pair.server.announce(&Change { kind: ChangeKind::ToolsListChanged, uri: None }, 1);
    }
    bench.notices.tell("Replica 1 announced that its tools changed. Open listen streams show whether they heard.");
}

fn advance_clock(bench: Bench) {
    bench.sandbox.read_value().set_clock_ahead_ms(bench.clock_ms() + TEN_MINUTES_MS);
    // The clock counts as a switch, so a share link that is on show is out of date now.
    bench.setup.notify();
    bench.notices.tell(format!("The server's clock is now {} minutes ahead.", bench.clock_ms() as u64 / 60_000));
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

fn token_picker(bench: Bench) -> AnyView {
    let chosen = move || match &bench.setup.read().token {
        Some(TokenChoice::Token(token)) if token.scope.is_empty() => "unscoped",
        Some(TokenChoice::Token(token)) => {
            let is_its_kind = |option: &Option<TokenSpec>| option.as_ref().is_some_and(|it| it.kind == token.kind);
            token_options().iter().find(|(.., option)| is_its_kind(option)).map_or("", |(value, ..)| *value)
        }
        Some(TokenChoice::NoToken) | None => "",
    };
    let choose = move |event| {
        let picked = event_target_value(&event);
        let token = token_options().into_iter().find(|(value, ..)| *value == picked).and_then(|(.., token)| token);
        change_setup(bench, |setup| setup.token = token.map(TokenChoice::Token));
    };
    let options = Vec::from(token_options().map(|(value, label, _)| view! { <option value=value>{label}</option> }));
    view! { <select aria-label="The client's token" prop:value=chosen on:change=choose>{options}</select> }.into_any()
}

/// Says plainly which server is answering.
fn answering(bench: Bench) -> AnyView {
    let Some(server) = bench.pair.read().as_ref().map(|pair| pair.server.info()) else {
        return view! { <span class="answering"></span> }.into_any();
    };
    let mounting = if server.has_own_http { ", on the file's own mounting" } else { "" };
    let mut class = "answering";
    let text = match server.served_by {
        _ if bench.workspace.read().role == Role::Test => {
            let edits = ", with your edits to the server. The checks use the lesson's own";
            format!("The official SDK v1, in memory{}", if bench.edited_server().is_some() { edits } else { "" })
        }
        ServedBy::Engine(generation) => format!("Engine, as SDK {}{mounting}", generation.id()),
        ServedBy::OfficialSdk { generation, unmodelled: Some(feature) } => {
            class = "answering notable";
            format!("The official SDK {} runs this file: the engine does not model {feature}", generation.id())
        }
        ServedBy::OfficialSdk { generation, .. } => format!("The official SDK {}{mounting}", generation.id()),
        ServedBy::OwnCode => "Your raw server".into(),
    };
    view! { <span class=class inner_html=with_code(&text)></span> }.into_any()
}
