//! The switches above the bench. A lesson shows only those that it names.

use leptos::prelude::*;
use serde_json::Value;

use super::super::App;
use super::super::dom::{button, group, live, toggle};
use super::{Bench, compare};
use crate::course::Role;
use crate::protocol::json::{Loosely, object};

const TOKENS: [(&str, &str); 6] = [
    ("", "No token"),
    ("valid", "Valid token"),
    ("expired", "Expired token"),
    ("wrong-audience", "Wrong audience"),
    ("forged", "Forged token"),
    ("unscoped", "Token with no scope"),
];

pub fn view(app: App) -> AnyView {
    let bench = app.bench;
    let controls = bench.lesson.read_untracked().controls.clone();
    let mounts_itself = move || bench.stage.read().as_ref().is_some_and(|stage| stage.deployment.mounting.own_http);
    let is_moot = move |name: &str| bench.workspace.read().role == Role::Test || (name == "guards" && mounts_itself());
    let control = |name: String| {
        let control = control(app, &name);
        view! { <div class="switch" hidden=move || is_moot(&name)>{control}</div> }
    };
    let controls: Vec<_> = controls.into_iter().map(control).collect();
    view! { <div class="switches" data-own=move || mounts_itself().to_string()>{controls}{live(move || Some(answering(bench)))}</div> }.into_any()
}

fn change(bench: Bench, changes: &[(&str, Value)]) {
    bench.setup.update(|setup| {
        changes.iter().for_each(
            |(key, value)| if value.is_null() { drop(setup.remove(key)) } else { setup[*key] = value.clone() },
        )
    });
    bench.restart();
}

fn control(app: App, name: &str) -> AnyView {
    let bench = app.bench;
    let is_set = move |key: &str| bench.setup.read()[key] == true;
    let flag = move |label, key: &'static str| {
        toggle(label, move || is_set(key), move || change(bench, &[(key, (!untrack(|| is_set(key))).into())]))
    };
    let option = move |label, key: &'static str, value: &'static str| {
        let running = move || {
            bench.stage.with(|stage| {
                stage.as_ref().map(|stage| if key == "era" { stage.era.name() } else { stage.transport().id() })
            })
        };
        let is_on = move || {
            running().map_or_else(
                || bench.setup.read()[key].as_str().map_or(["http", "modern"].contains(&value), |set| set == value),
                |running| running == value,
            )
        };
        toggle(label, is_on, move || change(bench, &[(key, value.into())]))
    };
    match name {
        "transport" => group(
            "Transport",
            "segments",
            vec![option("HTTP", "transport", "http"), option("stdio", "transport", "stdio")],
        ),
        "era" => group("Era", "segments", vec![option("Modern", "era", "modern"), option("Legacy", "era", "legacy")]),
        "guards" => group("Host and Origin", "flags", vec![flag("Guards", "guards")]),
        "bearer" => {
            group("Tokens", "flags tokens", vec![gate(bench), flag("Audience", "audience"), token_picker(bench)])
        }
        "replicas" => {
            let is_many = move || bench.setup.read()["replicas"].as_u64() > Some(1);
            let replicas = toggle("Replicas", is_many, move || {
                change(bench, &[("replicas", if untrack(is_many) { 1 } else { 2 }.into())])
            });
            let announce = button("Announce a change", "", move || {
                if let Some(stage) = bench.stage() {
                    bench.history.write_value().begin(&object([("announce", "tools".into())]), bench.clock_ms());
                    stage.deployment.announce(&object([("kind", "tools_list_changed".into())]), 1);
                }
                bench
                    .notices
                    .tell("Replica 1 announced that its tools changed. Open listen streams show whether they heard.");
            });
            group("Replicas", "flags", vec![replicas, flag("Bus", "bus"), announce])
        }
        "clock" => button("Clock +10 min", "", move || {
            let sandbox = bench.sandbox.get_value();
            sandbox.set_clock_offset_ms(sandbox.clock_offset_ms() + 600_000.0);
            // The clock counts as a switch, so a share link that is on show is out of date now.
            bench.setup.notify();
            bench.notices.tell(format!(
                "The server's clock is now {} minutes ahead.",
                sandbox.clock_offset_ms() as u64 / 60_000
            ));
        }),
        _ => compare::view(app),
    }
}

fn gate(bench: Bench) -> AnyView {
    let is_on = move || bench.setup.read()["bearer"] == true;
    let scope = move || bench.setup.read_untracked()["scope"].as_str().unwrap_or("read").into();
    toggle("Token gate", is_on, move || change(bench, &[("bearer", (!untrack(is_on)).into()), ("scope", scope())]))
}

fn token_picker(bench: Bench) -> AnyView {
    let chosen = move || match &bench.setup.read()["token"] {
        token if token["scope"] == "" => "unscoped".into(),
        token @ Value::Object(_) => token["kind"].as_str().unwrap_or("valid").to_owned(),
        token => token.text().into(),
    };
    let choose = move |event| {
        let token = match event_target_value(&event).as_str() {
            "" => Value::Null,
            "unscoped" => object([("scope", "".into())]),
            kind => kind.into(),
        };
        change(bench, &[("token", token)]);
    };
    let options = Vec::from(TOKENS.map(|(value, label)| view! { <option value=value>{label}</option> }));
    view! { <select aria-label="The client's token" prop:value=chosen on:change=choose>{options}</select> }.into_any()
}

/// Says plainly which server is answering.
fn answering(bench: Bench) -> AnyView {
    let text = bench.stage.with(|stage| {
        let stage = stage.as_ref()?;
        if bench.workspace.read().role == Role::Test {
            let edits =
                bench.edited_server().map(|_| ", with your edits to the server. The checks use the lesson's own");
            return Some(format!("The official SDK v1, in memory{}", edits.unwrap_or_default()));
        }
        let mounting = &stage.deployment.mounting;
        let server = mounting
            .generation
            .map_or("Your raw server".into(), |generation| format!("Engine, as SDK {}", generation.id()));
        let mounted =
            if mounting.own_http && mounting.generation.is_some() { ", on the file's own mounting" } else { "" };
        Some(format!("{server}{mounted}"))
    });
    view! { <span class="answering">{text}</span> }.into_any()
}
