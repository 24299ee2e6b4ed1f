//! The five layers, and the checks that each made on the selected request. They fold to one line, which still moves.

use leptos::prelude::*;

use super::player::{Player, PlayerControls};
use crate::client::Exchange;
use crate::protocol::json::clip;
use crate::trace::{Check, Layer, LayerState, Outcome, Owner};
use crate::ui::widgets::{Button, Words, live, when};
use crate::ui::{bench, dom};

#[component]
pub fn Layers() -> AnyView {
    let player = Player::new();
    let is_open = RwSignal::new(false);
    // A task needs the room for its code.
    let is_wanted = Memo::new(|_| bench().lesson.read().shows_layers && bench().workspace.read().task.is_none());
    dom::watch(move || is_open.set(is_wanted.get()));
    let has_no_known_sdk =
        || bench().pair.read().as_ref().is_some_and(|pair| pair.server.info().generation().is_none());
    let is_raw = move || bench().is_inspecting() || has_no_known_sdk();
    let is_inferred = Memo::new(move |_| player.journey.read().is_inferred());
    let owner = move || {
        let owner = match (bench().is_inspecting(), is_raw()) {
            (true, _) => "Your server, or its SDK",
            (false, true) => "No SDK: all yours",
            (false, false) => "The SDK",
        };
        if is_inferred.get() { format!("{owner} · inferred from the wire") } else { owner.into() }
    };
    let stops = Vec::from(Layer::ALL.map(|layer| view! { <Stop player layer is_open /> }.into_any()));
    let inferred = || {
        let explains = "This server leaves no trace, so its layers are worked out from the wire";
        view! {
            <span class="chip" tabindex="0" data-explains=explains>
                "inferred"
            </span>
        }
        .into_any()
    };
    let replay = move || {
        let explains = "Plays the selected request's way through the layers again";
        view! { <Button label="Replay" class="replay" explains on_press=move || player.play_from(0) /> }.into_any()
    };
    view! {
        <section
            class="panel layers"
            aria-label="Layers"
            data-open=move || is_open.get().to_string()
            data-inferred=move || is_inferred.get().to_string()
            data-raw=move || is_raw().to_string()
        >
            <div class="track">
                <span class=move || if is_raw() { "owner you" } else { "owner sdk" }>{owner}</span>
                <span class="owner you">"You"</span>
                <span class="client">"Client"</span>
                {stops}
                <Packet player />
            </div>
            {when(
                move || is_open.get(),
                move || {
                    view! {
                        <div class="inspector">
                            <Checks player />
                            <PlayerControls player />
                        </div>
                    }
                        .into_any()
                },
            )}
            {when(move || !is_open.get() && is_inferred.get(), inferred)}
            {when(move || !is_open.get(), replay)}
            <button
                type="button"
                class="fold"
                aria-label="Checks of each layer"
                aria-expanded=move || is_open.get().to_string()
                data-explains="Shows or hides the checks that each layer made"
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                {move || if is_open.get() { "▴" } else { "Checks ▾" }}
            </button>
        </section>
    }
    .into_any()
}

fn meaning_of(layer: Layer) -> &'static str {
    match layer {
        Layer::Transport => "How the bytes travel: as an HTTP request, or as a line of standard input",
        Layer::JsonRpc => "Whether they are a well-formed message, with a method that the server has",
        Layer::Era => "Which revision of MCP the client speaks, and whether the server does too",
        Layer::Validation => "Whether the tool exists, and the arguments fit its schema",
        Layer::Handler => "The function that you wrote",
    }
}

#[component]
fn Stop(player: Player, layer: Layer, is_open: RwSignal<bool>) -> AnyView {
    let state = Memo::new(move |_| player.journey.read().state(layer, player.cursor()));
    let words = move || {
        let journey = player.journey.read();
        match (state.get(), layer) {
            (LayerState::Idle, _) => "·",
            (LayerState::Passed, Layer::Handler) if journey.is_unanswered => "… running",
            (LayerState::Passed, Layer::Handler) => "✓ ran",
            // The wire shows that nothing stopped it, and not that anything was checked.
            (LayerState::Passed, _) if journey.is_inferred() => "got through",
            (LayerState::Passed, _) => "✓ passed",
            (LayerState::Stopped, Layer::Handler) => "✕ failed",
            (LayerState::Stopped, _) => "✕ stopped here",
            (LayerState::Skipped, Layer::Handler) => "never ran",
            (LayerState::Skipped, _) => "skipped",
            (LayerState::Unknown, _) => "? cannot tell",
        }
    };
    let show_checks = move |_| {
        player.pick(layer);
        is_open.set(true);
    };
    view! {
        <button
            type="button"
            class="layer"
            data-layer=layer.id()
            data-state=move || state.get().id()
            data-explains=meaning_of(layer)
            aria-pressed=move || (player.focus() == Some(layer)).to_string()
            on:click=show_checks
        >
            <b>{layer.title()}</b>
            <small>{words}</small>
        </button>
    }
    .into_any()
}

/// The request on its way in, or the reply on its way back.
#[component]
fn Packet(player: Player) -> AnyView {
    let style = move || {
        let journey = player.journey.read();
        let cursor = player.cursor();
        let column = |layer: Option<Layer>| layer.map_or(0, |layer| layer as usize + 1);
        let reached = column(journey.played(cursor).iter().map(|check| check.rule.layer()).max());
        let visibility = if journey.steps.is_empty() { "hidden" } else { "visible" };
        format!("--at:{};--reached:{reached};visibility:{visibility}", column(journey.position(cursor)))
    };
    let tone_and_words = move || match bench().wire.current().map(|row| row.exchange) {
        None => ("", String::new()),
        Some(exchange) if player.journey.read().is_returning(player.cursor()) => {
            (exchange.summary().0.id(), format!("◂ {}", reply_in_brief(&exchange)))
        }
        Some(exchange) => ("", format!("{} ▸", clip(&exchange.label(), 18))),
    };
    view! {
        <div class="lane" aria-hidden="true" style=style>
            <span class=move || format!("packet {}", tone_and_words().0)>{move || tone_and_words().1}</span>
        </div>
    }
    .into_any()
}

fn reply_in_brief(exchange: &Exchange) -> String {
    let reply = exchange.reply();
    let kind = match &reply["result"] {
        _ if reply["error"].is_object() => Some(reply["error"]["code"].to_string()),
        result if result["isError"] == true => Some("isError".into()),
        result if result["resultType"] == "input_required" => Some("input".into()),
        result => result.is_object().then(|| "result".into()),
    };
    let parts: Vec<String> = exchange.status().map(|status| status.to_string()).into_iter().chain(kind).collect();
    match (parts.is_empty(), exchange.ending()) {
        (true, Some(_)) => "no reply".into(),
        (true, None) => "waiting".into(),
        (false, _) => parts.join(" · "),
    }
}

#[component]
fn Checks(player: Player) -> AnyView {
    let list = live(move || {
        let journey = player.journey.read();
        let (is_exact, focus) = (player.is_exact.get(), player.focus());
        let shown =
            journey.played(player.cursor()).iter().filter(|check| is_exact || Some(check.rule.layer()) == focus);
        let lines: Vec<_> = shown.map(|check| line(check, is_exact)).collect();
        let remark = match bench().wire.current() {
            _ if !lines.is_empty() => return Some(view! { <ol>{lines}</ol> }.into_any()),
            None => "Send a request to follow it through the layers.",
            Some(row) if row.exchange.sent.is_none() => "The server wrote this unasked, so it met no layer.",
            Some(row) if !row.exchange.is_mcp() => {
                "This is plain HTTP to another party, so it met none of your server's layers."
            }
            Some(_) if journey.steps.is_empty() => "The server has shown nothing yet.",
            Some(_) => focus.map(|_| "This layer made no check on the request.")?,
        };
        Some(view! { <p>{remark}</p> }.into_any())
    });
    view! {
        <div class="checks" tabindex="0" role="group" aria-label="Checks">
            {list}
        </div>
    }
    .into_any()
}

fn line(check: &Check, names_layer: bool) -> AnyView {
    let chip = |is_shown: bool, class: &'static str, text: &'static str| {
        is_shown.then(|| {
            view! {
                <span class=class>{text}</span>
                " "
            }
            .into_any()
        })
    };
    let is_yours =
        check.rule.owner() == Owner::You && (check.rule.layer() != Layer::Handler || check.outcome == Outcome::Skipped);
    view! {
        <li class=check.outcome.id()>
            <i>{check.outcome.mark()}</i>
            " "
            {chip(names_layer, "chip", check.rule.layer().title())}
            <Words text=format!("{} ", check.text) />
            {chip(is_yours, "chip you", "yours")}
            {chip(check.is_inferred, "chip", "inferred")}
        </li>
    }
    .into_any()
}
