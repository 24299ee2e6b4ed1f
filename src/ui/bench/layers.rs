//! The selected request's way through the layers. Every frame follows from its trace and a cursor.

use leptos::prelude::*;

use super::Bench;
use crate::client::Exchange;
use crate::trace::{Check, Journey, Layer, LayerState, Outcome, Owner};
use crate::ui::dom::{self, Job, group, tick_box, with_code};
use crate::{platform, target};

const STEP_MS: f64 = 170.0;
const SPEEDS: [(f64, (&str, &str)); 4] =
    [(1.0, ("Speed 1×", "1×")), (2.0, ("Speed 2×", "2×")), (0.25, ("Speed ¼×", "¼×")), (0.5, ("Speed ½×", "½×"))];
/// A cursor that is at the end, however long the trace grows.
const END: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Player {
    bench: Bench,
    journey: Memo<Journey>,
    position: RwSignal<usize>,
    is_playing: RwSignal<bool>,
    is_exact: RwSignal<bool>,
    speed: RwSignal<usize>,
    /// The layer whose checks the learner asked to see.
    picked: RwSignal<Option<Layer>>,
    job: Job,
}

pub fn view(bench: Bench) -> AnyView {
    let is_exact = RwSignal::new(false);
    let journey = Memo::new(move |_| {
        let checks = bench.log.current().map(|row| target::checks_of(&row.exchange)).unwrap_or_default();
        if is_exact.get() { Journey::in_exact_order(checks) } else { Journey::by_layer(checks) }
    });
    let player = Player {
        bench,
        journey,
        is_exact,
        position: RwSignal::new(END),
        is_playing: RwSignal::new(false),
        speed: RwSignal::new(0),
        picked: RwSignal::new(None),
        job: Job::new(),
    };
    dom::watch(move || {
        bench.log.selected.track();
        let prefers_stillness = dom::matches_media("(prefers-reduced-motion: reduce)");
        untrack(|| {
            if bench.is_animated.get_value() && !prefers_stillness { player.play_from(0) } else { player.seek(END) }
        });
    });
    let is_raw = move || bench.pair.read().as_ref().is_some_and(|pair| pair.server.info().generation().is_none());
    let is_inferred = move || journey.read().is_inferred();
    let owner = move || {
        let owner = if is_raw() { "No SDK: all yours" } else { "The SDK" };
        if is_inferred() { format!("{owner} · inferred from the wire") } else { owner.into() }
    };
    let stops = Vec::from(Layer::ALL.map(|layer| player.stop(layer)));
    view! {
        <section class="panel layers" aria-label="Layers" data-inferred=move || is_inferred().to_string()>
            <div class="track">
                <span class=move || if is_raw() { "owner you" } else { "owner sdk" }>{owner}</span>
                <span class="owner you">"You"</span>
                <span class="client">"Client"</span>
                {stops}
                <div class="lane" aria-hidden="true" style=move || player.lane_style()>
                    <span class=move || format!("packet {}", player.packet().0)>{move || player.packet().1}</span>
                </div>
            </div>
            <div class="checks" tabindex="0" role="group" aria-label="Checks" inner_html=move || player.checks()></div>
            {player.controls()}
        </section>
    }
    .into_any()
}

impl Player {
    fn cursor(self) -> usize {
        self.position.get().min(self.journey.read().end())
    }

    fn seek(self, position: usize) {
        self.job.stop();
        self.is_playing.set(false);
        self.picked.set(None);
        self.position.set(position);
    }

    fn play_from(self, position: usize) {
        self.seek(position);
        self.is_playing.set(true);
        self.job.start(async move {
            loop {
                platform::sleep((STEP_MS / SPEEDS[self.speed.get_untracked()].0) as u32).await;
                if self.position.get_untracked() >= self.journey.read_untracked().end() {
                    self.bench.is_animated.set_value(true);
                    return self.seek(END);
                }
                self.position.update(|position| *position += 1);
            }
        });
    }

    fn focus(self) -> Option<Layer> {
        let journey = self.journey.read();
        let cursor = self.cursor();
        let turning_point = journey.refusal().map(|check| check.rule.layer()).or(journey.furthest());
        self.picked.get().or(journey.position(cursor)).or(if cursor > 0 { turning_point } else { None })
    }

    fn stop(self, layer: Layer) -> AnyView {
        let state = move || self.journey.read().state(layer, self.cursor());
        let words = move || match state() {
            LayerState::Idle => "·",
            LayerState::Passed if layer == Layer::Handler => "✓ ran",
            LayerState::Passed => "✓ passed",
            LayerState::Stopped if layer == Layer::Handler => "✕ failed",
            LayerState::Stopped => "✕ stopped here",
            LayerState::Skipped if layer == Layer::Handler => "never ran",
            LayerState::Skipped => "skipped",
            LayerState::Unknown => "? cannot tell",
        };
        view! {
            <button
                type="button"
                class="layer"
                data-layer=layer.id()
                data-state=move || state().id()
                aria-pressed=move || (self.focus() == Some(layer)).to_string()
                on:click=move |_| {
                    self.seek(END);
                    self.is_exact.set(false);
                    self.picked.set(Some(layer));
                }
            >
                <b>{layer.title()}</b>
                <small>{words}</small>
            </button>
        }
        .into_any()
    }

    fn lane_style(self) -> String {
        let journey = self.journey.read();
        let cursor = self.cursor();
        let column = |layer: Option<Layer>| layer.map_or(0, |layer| layer as usize + 1);
        let reached =
            journey.played(cursor).iter().map(|check| column(Some(check.rule.layer()))).max().unwrap_or_default();
        let visibility = if journey.steps.is_empty() { "hidden" } else { "visible" };
        format!("--at:{};--reached:{reached};visibility:{visibility}", column(journey.position(cursor)))
    }

    /// The tone and the words of what is travelling.
    fn packet(self) -> (&'static str, String) {
        let Some(exchange) = self.bench.log.current().map(|row| row.exchange) else { return ("", String::new()) };
        if !self.journey.read().is_returning(self.cursor()) {
            return ("", format!("{} ▸", crate::protocol::json::clip(&exchange.label(), 18)));
        }
        let tone = exchange.summary().0;
        (tone.id(), format!("◂ {}", reply_in_brief(&exchange)))
    }

    fn checks(self) -> String {
        let journey = self.journey.read();
        let is_exact = self.is_exact.get();
        if journey.steps.is_empty() {
            let text = match self.bench.log.current() {
                Some(row) if row.exchange.sent.is_none() => "The server wrote this unasked, so it met no layer.",
                Some(_) => "The server has shown nothing yet.",
                None => "Send a request to follow it through the layers.",
            };
            return format!("<p>{text}</p>");
        }
        let focus = self.focus();
        let shown = journey.played(self.cursor()).iter().filter(|check| is_exact || Some(check.rule.layer()) == focus);
        let is_many = shown.clone().count() > 4;
        let lines: String = shown.map(|check| line(check, is_exact)).collect();
        if lines.is_empty() && focus.is_some() {
            "<p>This layer made no check on the request.</p>".into()
        } else {
            format!("<ol class=\"{}\">{lines}</ol>", if is_many && !is_exact { "many" } else { "" })
        }
    }

    fn controls(self) -> AnyView {
        let cursor = move || untrack(|| self.cursor());
        // Each key has a name and a glyph, which may follow the player's state.
        let key = move |face: fn(Self) -> (&'static str, &'static str), action: Box<dyn Fn()>| {
            view! {
                <button type="button" class="quiet" aria-label=move || face(self).0 on:click=move |_| action()>
                    {move || face(self).1}
                </button>
            }
            .into_any()
        };
        let play = move || match cursor() {
            at if self.is_playing.get_untracked() => self.seek(at),
            at => self.play_from(if at >= self.journey.read_untracked().end() { 0 } else { at }),
        };
        let described = move || {
            self.journey
                .read()
                .played(self.cursor())
                .last()
                .map_or("Not sent yet".into(), |check| check.text.replace('`', ""))
        };
        let slider = view! {
            <input
                type="range"
                aria-label="Position"
                aria-valuetext=described
                max=move || self.journey.read().end().to_string()
                prop:value=move || self.cursor().to_string()
                on:input=move |event| self.seek(event_target_value(&event).parse().unwrap_or(END))
            />
        };
        let members = vec![
            key(|_| ("Step back", "‹"), Box::new(move || self.seek(cursor().saturating_sub(1)))),
            key(|player| if player.is_playing.get() { ("Pause", "❚❚") } else { ("Play", "▶") }, Box::new(play)),
            key(|_| ("Step forward", "›"), Box::new(move || self.seek(cursor() + 1))),
            slider.into_any(),
            key(
                |player| SPEEDS[player.speed.get()].1,
                Box::new(move || self.speed.update(|speed| *speed = (*speed + 1) % SPEEDS.len())),
            ),
            tick_box("Exact order", self.is_exact),
        ];
        group("Playback", "player", members)
    }
}

fn line(check: &Check, names_layer: bool) -> String {
    let layer = if names_layer {
        format!("<span class=\"chip\">{}</span> ", check.rule.layer().title())
    } else {
        String::new()
    };
    let is_yours =
        check.rule.owner() == Owner::You && (check.rule.layer() != Layer::Handler || check.outcome == Outcome::Skipped);
    let owner = if is_yours { " <span class=\"chip you\">yours</span>" } else { "" };
    let inferred = if check.is_inferred { " <span class=\"chip\">inferred</span>" } else { "" };
    format!(
        "<li class=\"{}\"><i>{}</i> {layer}{}{owner}{inferred}</li>",
        check.outcome.id(),
        check.outcome.mark(),
        with_code(&check.text)
    )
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
    if parts.is_empty() {
        if exchange.ending().is_some() { "no reply" } else { "open" }.into()
    } else {
        parts.join(" · ")
    }
}
