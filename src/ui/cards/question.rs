//! A question: the learner chooses, its scenario runs, and the traffic gives the verdict.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use crate::client::Exchange;
use crate::course::progress::{self, Answer, Record};
use crate::course::{Grader, Lesson, Observer, Proof};
use crate::platform;
use crate::target::SandboxTarget;
use crate::trace::{Owner, Rule};
use crate::ui::App;
use crate::ui::bench::Sheet;
use crate::ui::dom::{self, Job, button, escape, live, markup, with_code};
use crate::ui::wire::html;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Lesson,
    /// Here a question is asked afresh, and a right first answer takes it off the list.
    Review,
}

#[derive(Clone)]
enum Run {
    Idle,
    Running,
    Proved(Box<Proof>),
    Failed(String),
}

pub fn attach(app: App, lesson: Rc<Lesson>, index: usize, card: Element, place: Place) {
    let key = StoredValue::new(progress::answer_key(&lesson.slug, &lesson.questions[index].id));
    let lesson = StoredValue::new_local(lesson);
    let buttons = dom::find_all(&card, "[data-choice]");
    let run = RwSignal::new_local(Run::Idle);
    let job = Job::new();
    let tries = StoredValue::new(0);
    let is_open = RwSignal::new(place == Place::Review);
    // The chosen option, and whether it was right.
    let answer = Memo::new(move |_| {
        if is_open.get() {
            return None;
        }
        let stored = app.store.answer(&key.read_value())?;
        let chosen =
            lesson.read_value().questions[index].choices.iter().position(|choice| choice.text == stored.choice)?;
        Some((chosen, stored.done))
    });
    let choose = move |chosen: usize| {
        run.set(Run::Running);
        job.start(async move {
            let lesson = lesson.get_value();
            let proof = match prove(app, &lesson, index, place).await {
                Ok(proof) => proof,
                Err(problem) => return run.set(Run::Failed(problem)),
            };
            let choice = lesson.questions[index].choices[chosen].text.clone();
            let is_right = chosen == proof.choice;
            let is_redeemed = place == Place::Review && tries.get_value() == 0;
            let was_missed = untrack(|| app.store.answer(&key.read_value())).is_some_and(|stored| stored.missed);
            let missed = !is_right || (was_missed && !is_redeemed);
            app.store.save(&key.read_value(), Record::Answer(Answer { choice, done: is_right, missed }));
            app.notices.announce(if is_right { "Right." } else { "Not quite. The reason follows the options." }.into());
            tries.update_value(|tries| *tries += 1);
            is_open.set(false);
            run.set(Run::Proved(Box::new(proof)));
        });
    };
    dom::on_click(&card, "[data-choice]", move |button| {
        if answer.get_untracked().is_none() {
            choose(dom::data(button, "choice").parse().unwrap_or_default());
        }
    });
    let shuffled = StoredValue::new_local(buttons.clone());
    dom::watch(move || {
        for button in &buttons {
            let mine = answer.get().filter(|(chosen, _)| dom::data(button, "choice") == chosen.to_string());
            dom::set(button, "data-state", mine.map_or("", |(_, is_right)| if is_right { "right" } else { "wrong" }));
            dom::set(button, "aria-disabled", &answer.get().is_some().to_string());
        }
    });
    let retry = move || {
        let mut buttons = shuffled.get_value();
        if buttons.len() > 2 {
            fastrand::Rng::with_seed(platform::random().into()).shuffle(&mut buttons);
            for button in &buttons {
                if let Some(list) = button.parent_element() {
                    list.append_child(button).ok();
                }
            }
        }
        is_open.set(true);
        run.set(Run::Idle);
        dom::focus(buttons.into_iter().next());
    };
    let feedback = move || match (run.get(), answer.get()) {
        (Run::Running, _) => Some(markup("remark", "Sending it…".into())),
        (Run::Failed(problem), _) => Some(markup(
            "problem",
            format!("The demonstration did not run, so nothing was recorded. {}", escape(&problem)),
        )),
        (_, None) => None,
        (run, Some((chosen, is_right))) => {
            let (tone, word) = if is_right { ("success", "Right.") } else { ("failure", "Not quite.") };
            let why = markup(
                "why",
                format!(
                    "<b class=\"verdict {tone}\">{word}</b> {}",
                    lesson.read_value().questions[index].choices[chosen].why
                ),
            );
            let shown = if let Run::Proved(proof) = run {
                evidence(app, &proof, place)
            } else {
                button("Run it again", "", move || choose(chosen))
            };
            Some((why, shown, (!is_right).then(|| button("Try again", "", retry))).into_any())
        }
    };
    dom::mount(&card, "[data-mount]", move || live(feedback));
}

async fn prove(app: App, lesson: &Lesson, index: usize, place: Place) -> Result<Proof, String> {
    let target = SandboxTarget::engine(&app.demonstrator.get_value());
    let log = app.bench.log;
    let on_exchange = Rc::new(move |exchange: &Rc<Exchange>| {
        if place == Place::Lesson {
            log.record(exchange, "quiz")
        }
    });
    let observer = Observer { on_exchange, ..Observer::default() };
    let grader = Grader { observer, ..super::grader(&target, lesson) };
    let proof = grader.prove(&lesson.questions[index]).await?;
    if let Some(exchange) = proof.duty.as_ref().map(|(_, exchange)| exchange.clone()).or(proof.verdict.evidence()) {
        app.bench.animate(&exchange);
    }
    Ok(proof)
}

fn evidence(app: App, proof: &Proof, place: Place) -> AnyView {
    let line = |exchange: Rc<Exchange>| {
        let stop = exchange.trace.refusal().map(|check| format!(" · stopped at <b>{}</b>", check.rule.layer().title()));
        let runs = (exchange.method() == "tools/call" && !exchange.trace.checks().is_empty())
            .then(|| format!(" · handler runs: <b>{}</b>", exchange.trace.count(Rule::Handler)));
        let heard = exchange.received().iter().filter(|frame| frame.json["method"].is_string()).count();
        let outcome = if heard > 0 && exchange.sent.is_some() && exchange.reply().is_null() {
            format!("messages on the stream: <b>{heard}</b>")
        } else {
            html::verdict(&exchange)
        };
        let text = format!(
            "<code>{}</code> {outcome}{}{}",
            escape(&exchange.label()),
            stop.unwrap_or_default(),
            runs.unwrap_or_default()
        );
        let number = if place == Place::Lesson { app.bench.log.number_of(&exchange) } else { None };
        let show = move || {
            app.bench.animate(&exchange);
            app.bench.sheet.set(Sheet::Result);
        };
        let link = number.map(|number| button(format!("see request {number}"), "link", show));
        view! { <li>{markup("", text)}{link}</li> }
    };
    let duty = proof.duty.as_ref().map(|(check, _)| {
        let id = check.rule.owner().id();
        let name = if check.rule.owner() == Owner::Sdk { "SDK" } else { "You" };
        markup("duty", format!("<span class=\"chip {id}\">{name}</span> {}", with_code(&check.text)))
    });
    let lines: Vec<_> = proof.verdict.traffic().into_iter().map(line).collect();
    view! { <div class="evidence"><p class="kicker">"From this run"</p>{duty}<ul>{lines}</ul></div> }.into_any()
}

/// Shows a run of questions one at a time.
pub fn attach_deck(app: App, lesson: &str, deck: Element) {
    let cards = dom::find_all(&deck, "[data-question]");
    let dots = dom::find_all(&deck, "[data-dot]");
    let keys = StoredValue::new(
        cards.iter().map(|card| progress::answer_key(lesson, &dom::data(card, "question"))).collect::<Vec<_>>(),
    );
    let shown = RwSignal::new(0);
    let count = cards.len();
    let next = Memo::new(move |_| {
        let mut later = (1..count).map(|step| (shown.get() + step) % count);
        later.find(|index| !app.store.is_done(&keys.read_value()[*index]))
    });
    dom::on_click(&deck, "[data-dot]", move |dot| shown.set(dom::data(dot, "dot").parse().unwrap_or_default()));
    let onward = dom::find(&deck, "[data-action=next]");
    let all = cards.clone();
    dom::on_click(&deck, "[data-action=next]", move |_| {
        let index = next.get_untracked().unwrap_or((shown.get_untracked() + 1) % count);
        shown.set(index);
        dom::set_hidden(&all[index], false);
        dom::focus(Some(all[index].clone()));
    });
    dom::watch(move || {
        for (index, (card, dot)) in cards.iter().zip(&dots).enumerate() {
            let state = match app.store.answer(&keys.read_value()[index]).map(|answer| answer.done) {
                Some(true) => "right",
                Some(false) => "wrong",
                None => "unanswered",
            };
            dom::set_hidden(card, index != shown.get());
            dom::set(dot, "aria-current", &(index == shown.get()).to_string());
            dom::set(dot, "aria-label", &format!("Question {}, {state}", index + 1));
            dom::set(dot, "data-state", state);
        }
        let is_miss = next.get().is_some_and(|index| app.store.answer(&keys.read_value()[index]).is_some());
        if let Some(onward) = &onward {
            onward.set_text_content(Some(if is_miss { "Retry a miss" } else { "Next" }));
        }
    });
}
