//! Replays steps under changed conditions, to see which replies depend on them.

use super::case::{Case, OnWire};
use crate::course::Step;
use crate::project::replay::{self, Draw, File, Replay, Replayed, Seen};
use crate::sandbox::Sandbox;
use crate::target::Setup;

const ELSEWHERE: Draw = Draw::Elsewhere(0);
/// For a server that reads the clock: the other quarters of the day, and the other days of the week.
const OTHER_HOURS: [u32; 9] = [6, 12, 18, 24, 48, 72, 96, 120, 144];

/// Starts one file, with one setup, as often as it is asked to.
pub struct Replayer<'a> {
    pub sandbox: &'a Sandbox,
    pub file: File,
    pub setup: Setup,
}

impl Replayer<'_> {
    pub async fn run(&self, steps: Vec<Step>, draw: Draw) -> Result<Replayed, String> {
        replay::replay(self.sandbox, Replay { file: self.file.clone(), setup: self.setup.clone(), steps, draw }).await
    }

    pub async fn replay(&self, steps: impl IntoIterator<Item = &OnWire>, draw: Draw) -> Result<Vec<Seen>, String> {
        let steps = steps.into_iter().map(|on_wire| on_wire.step.clone()).collect();
        Ok(self.run(steps, draw).await?.steps)
    }
}

pub async fn record(replayer: &Replayer<'_>, steps: Vec<OnWire>) -> Result<Vec<Case>, String> {
    let here = replayer.replay(&steps, Draw::Here).await?;
    let elsewhere = replayer.replay(&steps, ELSEWHERE).await?;
    let left_to_chance = left_to_chance(replayer, &steps, &elsewhere).await?;
    let reads_clock = elsewhere.iter().any(|seen| seen.used_clock);
    let mut other_draws = vec![elsewhere];
    if reads_clock {
        for hours_later in OTHER_HOURS {
            other_draws.push(replayer.replay(&steps, Draw::Elsewhere(hours_later)).await?);
        }
    }
    let case = |(index, (on_wire, here)): (usize, (OnWire, Seen))| Case {
        on_wire,
        here,
        elsewhere: other_draws.iter().map(|draw| draw[index].clone()).collect(),
        is_left_to_chance: left_to_chance[index],
    };
    Ok(steps.into_iter().zip(here).enumerate().map(case).collect())
}

/// For each step, whether it draws a random number, or shows one that was drawn before it.
///
/// Two draws may agree by luck. So a later step is cleared only if it gives the same when nothing has been drawn.
async fn left_to_chance(replayer: &Replayer<'_>, steps: &[OnWire], seen: &[Seen]) -> Result<Vec<bool>, String> {
    if seen.iter().all(|seen| !seen.used_chance) {
        return Ok(vec![false; steps.len()]);
    }
    let drawing_nothing = steps.iter().zip(seen).filter(|(_, seen)| !seen.used_chance).map(|(step, _)| step);
    let mut without_draws = replayer.replay(drawing_nothing, ELSEWHERE).await?.into_iter();
    // As a server does that draws while it starts.
    let mut has_drawn_anyway = false;
    let outcome = |seen: &Seen| ["result", "error"].map(|member| seen.reply()[member].clone());
    let is_left_to_chance = |with_draws: &Seen| {
        if with_draws.used_chance {
            return true;
        }
        let without = without_draws.next().unwrap_or_default();
        has_drawn_anyway |= without.used_chance;
        has_drawn_anyway || outcome(&without) != outcome(with_draws)
    };
    Ok(seen.iter().map(is_left_to_chance).collect())
}
