//! The log doctor's page.

use leptos::html::Textarea;
use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::doctor::mask::Secrets;
use crate::doctor::{Examination, Fault, MAX_LOG_BYTES, Report, masked_log};
use crate::platform;
use crate::ui::dom::{self, Job, button, escape, group, live, markup, with_code};
use crate::ui::notices::Notices;
use crate::ui::wire::{self, Log, Row};
use crate::ui::{App, files};

/// How long the page may go without a chance to paint.
const SLICE_MS: f64 = 25.0;
/// A text area is slow with more than this, so a longer paste goes straight to the doctor.
const MAX_SHOWN_CHARACTERS: usize = 100_000;
const MAX_ROWS: usize = 500_000;
const FAULTS_AT_FIRST: usize = 25;
const READ_IT: &str = "Read it before you post it: a secret that nothing marks as one is not found.";

#[derive(Clone, PartialEq)]
enum State {
    Empty,
    Reading(f64),
    Refused(String),
    Done,
}

#[derive(Clone, Copy)]
struct Doctor {
    state: RwSignal<State>,
    report: RwSignal<Option<Rc<Report>>, LocalStorage>,
    /// The log that was given last, as it was given.
    original: StoredValue<Vec<u8>>,
    /// The box shows masks, and the doctor judges what they stand for.
    in_box: StoredValue<Secrets>,
    log: Log,
    job: Job,
    notices: Notices,
}

pub fn enter(app: App, page: &Element) {
    dom::mount(page, "[data-doctor]", move || view(app.notices));
}

fn view(notices: Notices) -> AnyView {
    let doctor = Doctor {
        notices,
        state: RwSignal::new(State::Empty),
        report: RwSignal::new_local(None),
        original: StoredValue::default(),
        in_box: StoredValue::default(),
        log: Log::new(MAX_ROWS, usize::MAX),
        job: Job::new(),
    };
    let area = NodeRef::<Textarea>::new();
    let in_box = doctor.in_box;
    let typed = move || area.get_untracked().map(|area| in_box.read_value().unmask(&area.value())).unwrap_or_default();
    let examine_text = move |text: String| doctor.examine(async move { Ok(text.into_bytes()) });
    let paste = move |event: web_sys::ClipboardEvent| {
        let pasted = event
            .unchecked_ref::<web_sys::ClipboardEvent>()
            .clipboard_data()
            .and_then(|data| data.get_data("text").ok());
        if let Some(text) = pasted.filter(|text| text.len() > MAX_SHOWN_CHARACTERS) {
            event.prevent_default();
            if let Some(area) = area.get_untracked() {
                area.set_value("");
            }
            examine_text(text);
        }
    };
    let clear = move || {
        if let Some(area) = area.get_untracked() {
            area.set_value("");
        }
        doctor.job.stop();
        doctor.original.set_value(vec![]);
        in_box.set_value(Secrets::default());
        doctor.state.set(State::Empty);
    };
    let edited = move || {
        let original = typed();
        let masked = in_box.write_value().mask(&original);
        if let Some(area) = area.get_untracked().filter(|area| area.value() != masked) {
            area.set_value(&masked);
        }
        if original.is_empty() { clear() } else { examine_text(original) }
    };
    let tools = vec![
        button("Diagnose", "primary", move || examine_text(typed())),
        files::picker("Choose a file", move |file| {
            doctor.examine(async move { files::read_bytes(&file, MAX_LOG_BYTES).await })
        }),
        button("Copy masked log", "", move || doctor.copy_masked()),
        button("Clear", "quiet", clear),
    ];
    let outcome = live(move || match doctor.state.get() {
        State::Empty => None,
        State::Reading(done) => {
            let bar = view! { <progress aria-label="Reading the log" value=done.to_string()></progress> };
            Some(view! { <p class="remark">{bar}" Reading…"</p> }.into_any())
        }
        State::Refused(problem) => Some(view! { <p class="problem" role="alert">{problem}</p> }.into_any()),
        State::Done => doctor.report.get_untracked().map(|report| doctor.diagnosis(&report)),
    });
    view! {
        <textarea
            node_ref=area
            aria-label="Log"
            placeholder="Paste a log here"
            spellcheck="false"
            on:paste=paste
            on:input=move |_| edited()
        ></textarea>
        {group("Log", "tools", tools)}
        {outcome}
    }
    .into_any()
}

impl Doctor {
    fn examine(self, bytes: impl Future<Output = Result<Vec<u8>, String>> + 'static) {
        self.state.set(State::Reading(0.0));
        self.job.start(async move {
            self.report.set(None);
            self.log.clear();
            let examining = async {
                self.original.set_value(vec![]);
                self.original.set_value(bytes.await?);
                let examination = Examination::new(&self.original.read_value())?.knowing(self.in_box.get_value());
                self.work(examination).await
            };
            let outcome = examining.await;
            self.state.set(outcome.map_or_else(State::Refused, |()| State::Done));
        });
    }

    /// For a bug report.
    fn copy_masked(self) {
        let masked = masked_log(&self.original.read_value(), self.in_box.get_value());
        platform::spawn(async move {
            let message = match masked {
                Err(problem) => problem,
                Ok(log) if log.is_empty() => "Paste a log or choose a file first.".into(),
                Ok(log) if dom::copy(&String::from_utf8_lossy(&log)).await => {
                    format!("The log is copied, with its secrets masked. {READ_IT}")
                }
                Ok(log) => {
                    files::download("masked.log", &log);
                    format!("The browser refused the clipboard, so the masked log is saved as a file. {READ_IT}")
                }
            };
            self.notices.tell(message);
        });
    }

    async fn work(self, mut examination: Examination) -> Result<(), String> {
        let mut since = platform::now();
        let mut let_page_paint = async |done: f64| {
            if platform::now() - since > SLICE_MS {
                self.state.set(State::Reading(done));
                platform::sleep(0).await;
                since = platform::now();
            }
        };
        while let Some(done) = examination.step() {
            let_page_paint(0.9 * done).await;
        }
        let mut report = examination.finish()?;
        let mut rows =
            report.take_wire().map(|(line, exchange)| Row::new(Rc::new(exchange), format!("line {line}"))).peekable();
        while rows.peek().is_some() {
            self.log.extend(rows.by_ref().take(1000).collect());
            let_page_paint(0.95).await;
        }
        drop(rows);
        self.log.select(report.faults.first().map_or(1, |fault| row_at(&report, fault.line)));
        self.report.set(Some(Rc::new(report)));
        Ok(())
    }

    fn diagnosis(self, report: &Rc<Report>) -> AnyView {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let faults = if report.faults.is_empty() { "No faults".into() } else { counted(report.faults.len(), "fault") };
        let heading = format!("{faults} in {}", counted(report.messages, "message"));
        self.notices.announce(heading.clone());
        let notes: Vec<_> = report.notes.iter().map(|note| markup("card remark", with_code(note))).collect();
        let shown = RwSignal::new(FAULTS_AT_FIRST);
        let cards = live(move || {
            let report = self.report.get_untracked()?;
            let cards: Vec<_> = report
                .faults
                .iter()
                .take(shown.get())
                .map(|fault| self.card(fault, row_at(&report, fault.line)))
                .collect();
            Some(
                (
                    cards,
                    (report.faults.len() > shown.get())
                        .then(|| button("Show more faults", "", move || *shown.write() += 4 * FAULTS_AT_FIRST)),
                )
                    .into_any(),
            )
        });
        let wire = wire::view(self.log, |_| vec![], move || self.log.clear());
        view! { <div class="diagnosis"><div><h2>{heading}</h2>{cards}{notes}</div>{wire}</div> }.into_any()
    }

    fn card(self, Fault { line, layer, cause, fix, rule, spec, lesson, guess, .. }: &Fault, row: u32) -> AnyView {
        let layer = layer.title();
        let guess = if *guess { " · a guess" } else { "" };
        let lesson = escape(&dom::site_url(&format!("lessons/{lesson}/")));
        let [cause, fix, rule] = [cause.as_str(), fix, rule].map(with_code);
        let html = format!(
            "<p class=\"kicker\">Line {line} · {layer}{guess}</p><h3>{cause}</h3><p><b>Fix.</b> {fix}</p>\
             <p><b>Rule.</b> {rule} <a href=\"{spec}\" rel=\"noreferrer\">Specification</a> · \
             <a href=\"{lesson}\">Lesson</a></p>"
        );
        let show = button("Show on the wire", "", move || self.log.select(row));
        view! { <div class="card" data-fault=line.to_string()>{markup("", html)}{show}</div> }.into_any()
    }
}

/// The number of the row that holds a line's message.
fn row_at(report: &Report, line: usize) -> u32 {
    report.exchange_at(line) as u32 + 1
}
