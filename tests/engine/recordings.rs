//! Holds the engine's trace, and the layers inferred from the wire, to the `layer` of each recording in `tests/wire`.

use mcp_workbook::client::Exchange;
use mcp_workbook::platform;
use mcp_workbook::sandbox::Sandbox;
use mcp_workbook::target::infer;
use mcp_workbook::trace::{Check, Journey, Layer, Outcome};
use std::rc::Rc;

use crate::replay::{recordings, replay};

/// The layer that refused, or else the one that answered.
fn stop_of(checks: Vec<Check>) -> Option<Layer> {
    let journey = Journey::by_layer(checks);
    journey.refusal().map(|check| check.rule.layer()).or(journey.furthest())
}

fn traced_stop(exchange: &Exchange) -> Option<Layer> {
    stop_of(exchange.trace.checks().to_vec())
}

/// One layer, or several where the wire cannot tell.
fn inferred_stops(exchange: &Exchange) -> Vec<Layer> {
    let checks = infer(exchange, true);
    let unknown = checks.iter().filter(|check| check.outcome == Outcome::Unknown);
    let span: Vec<Layer> = unknown.map(|check| check.rule.layer()).collect();
    if span.is_empty() { stop_of(checks).into_iter().collect() } else { span }
}

/// A recording's `layer` is about its first step that is refused, or else the first that gets furthest.
fn deciding_step(exchanges: &[Rc<Exchange>]) -> &Exchange {
    let furthest = exchanges.iter().rev().max_by_key(|exchange| traced_stop(exchange));
    exchanges.iter().find(|exchange| exchange.trace.refusal().is_some()).or(furthest).unwrap()
}

#[test]
fn the_trace_and_the_inference_stop_at_the_recorded_layer() {
    let recordings = recordings();
    let mut disagreements = vec![];
    let mut cannot_tell = vec![];
    platform::block_on(async {
        let sandbox = Sandbox::new(60_000);
        for recording in &recordings {
            let name = recording.name.as_str();
            let exchanges = replay(&sandbox, recording).await;
            let deciding = deciding_step(&exchanges);
            let traced = traced_stop(deciding).map_or("none", Layer::id);
            if traced != recording.layer {
                disagreements.push(format!("{name}: labelled {}, traced to {traced}", recording.layer));
            }
            if inferred_stops(deciding).len() > 1 {
                cannot_tell.push(name);
            }
            for (index, exchange) in exchanges.iter().enumerate() {
                let (traced, inferred) = (traced_stop(exchange), inferred_stops(exchange));
                if !traced.is_some_and(|layer| inferred.contains(&layer)) {
                    let rule = exchange.trace.refusal().map(|check| check.rule);
                    disagreements
                        .push(format!("{name}, step {index}: traced {traced:?} {rule:?}, inferred {inferred:?}"));
                }
            }
        }
    });
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert_eq!(recordings.len(), 183);
    // A span of unknown layers agrees too easily, so their number must not grow unnoticed.
    assert_eq!(cannot_tell.len(), 12, "{cannot_tell:#?}");
}
