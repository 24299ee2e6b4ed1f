//! Plays the selected request's way through the layers. Every frame follows from its trace and a cursor.

use leptos::prelude::*;

use crate::platform;
use crate::trace::{Journey, Layer};
use crate::ui::dom::{self, Job};
use crate::ui::widgets::{Getter, TickBox};
use crate::ui::{app, bench};

const STEP_MS: f64 = 170.0;
/// Each speed, with the name and the face of its button.
const SPEEDS: [(f64, Face); 4] =
    [(1.0, ("Speed 1×", "1×")), (2.0, ("Speed 2×", "2×")), (0.25, ("Speed ¼×", "¼×")), (0.5, ("Speed ½×", "½×"))];
/// A cursor that is at the end, however long the trace grows.
const END: usize = usize::MAX;

type Face = (&'static str, &'static str);

#[derive(Clone, Copy)]
pub struct Player {
    pub journey: Memo<Journey>,
    pub is_exact: RwSignal<bool>,
    position: RwSignal<usize>,
    is_playing: RwSignal<bool>,
    speed: RwSignal<usize>,
    /// The layer whose checks the learner asked to see.
    picked: RwSignal<Option<Layer>>,
    job: Job,
}

impl Player {
    pub fn new() -> Self {
        let is_exact = RwSignal::new(false);
        let journey = Memo::new(move |_| {
            let Some(exchange) = bench().wire.current().map(|row| row.exchange) else { return Journey::default() };
            let checks = app()
                .late_views
                .get()
                .map_or_else(|| exchange.trace.checks().to_vec(), |late| (late.checks_of)(&exchange));
            let journey = if is_exact.get() { Journey::in_exact_order(checks) } else { Journey::by_layer(checks) };
            Journey { is_unanswered: exchange.ending().is_none(), ..journey }
        });
        let player = Self {
            journey,
            is_exact,
            position: RwSignal::new(END),
            is_playing: RwSignal::new(false),
            speed: RwSignal::new(0),
            picked: RwSignal::new(None),
            job: Job::new(),
        };
        dom::watch(move || {
            bench().wire.selected.track();
            let is_animated = bench().is_animated.get() && !dom::matches_media("(prefers-reduced-motion: reduce)");
            untrack(|| if is_animated { player.play_from(0) } else { player.seek(END) });
        });
        player
    }

    pub fn cursor(self) -> usize {
        self.position.get().min(self.journey.read().end())
    }

    /// The layer whose checks are shown.
    pub fn focus(self) -> Option<Layer> {
        let journey = self.journey.read();
        let cursor = self.cursor();
        let turning_point = journey.refusal().map(|check| check.rule.layer()).or(journey.furthest());
        self.picked.get().or(journey.position(cursor)).or(if cursor > 0 { turning_point } else { None })
    }

    pub fn pick(self, layer: Layer) {
        self.seek(END);
        self.is_exact.set(false);
        self.picked.set(Some(layer));
    }

    fn seek(self, position: usize) {
        self.job.stop();
        self.is_playing.set(false);
        self.picked.set(None);
        self.position.set(position);
    }

    pub fn play_from(self, position: usize) {
        self.seek(position);
        self.is_playing.set(true);
        self.job.start(async move {
            loop {
                platform::sleep((STEP_MS / SPEEDS[self.speed.get_untracked()].0) as u32).await;
                if self.position.get_untracked() >= self.journey.read_untracked().end() {
                    bench().is_animated.set(true);
                    return self.seek(END);
                }
                self.position.update(|position| *position += 1);
            }
        });
    }

    fn play_or_pause(self) {
        match self.cursor() {
            at if self.is_playing.get() => self.seek(at),
            at => self.play_from(if at >= self.journey.read().end() { 0 } else { at }),
        }
    }
}

#[component]
pub fn PlayerControls(player: Player) -> AnyView {
    let key = move |face: fn(Player) -> Face, action: fn(Player)| {
        view! {
            <button type="button" class="quiet" aria-label=move || face(player).0 on:click=move |_| action(player)>
                {move || face(player).1}
            </button>
        }
        .into_any()
    };
    let described = move || {
        let journey = player.journey.read();
        journey.played(player.cursor()).last().map_or("Not sent yet".into(), |check| check.text.replace('`', ""))
    };
    view! {
        <div role="group" aria-label="Playback" class="player">
            {key(|_| ("Step back", "‹"), |it| it.seek(it.cursor().saturating_sub(1)))}
            {key(|it| if it.is_playing.get() { ("Pause", "❚❚") } else { ("Play", "▶") }, Player::play_or_pause)}
            {key(|_| ("Step forward", "›"), |it| it.seek(it.cursor() + 1))}
            <input
                type="range"
                aria-label="Position"
                aria-valuetext=described
                max=move || player.journey.read().end().to_string()
                prop:value=move || player.cursor().to_string()
                on:input=move |event| player.seek(event_target_value(&event).parse().unwrap_or(END))
            />
            {key(|it| SPEEDS[it.speed.get()].1, |it| it.speed.update(|speed| *speed = (*speed + 1) % SPEEDS.len()))}
            <TickBox
                label="Exact order"
                explains="Plays the checks in the order in which they were made, and not layer by layer. Inferred ones have no such order"
                is_on=Getter::from(move || player.is_exact.get())
                on_press=move || player.is_exact.update(|is_exact| *is_exact = !*is_exact)
            />
        </div>
    }
    .into_any()
}
