//! The bench: a file in an editor, the server that it makes, and the traffic sent to it.

mod compare;
mod editor;
mod feed;
mod fields;
mod history;
mod input_requests;
mod layers;
mod request;
mod resend_list;
mod running;
mod sending;
mod switches;

use futures::channel::oneshot;
use leptos::prelude::*;
use serde_json::Value;
use std::rc::Rc;
use strum::IntoStaticStr;

use super::dom::{self, Job, button, group, toggle};
use super::notices::Notices;
use super::store::Store;
use super::wire::{self, Log};
use super::{App, Local};
use crate::client::Exchange;
use crate::course::progress::{self, Record};
use crate::course::{Lesson, Pair, Role, Step, Variations};
use crate::platform::BackgroundTask;
use crate::sandbox::{Failure, Sandbox, Source};
use crate::target::Setup;
use resend_list::ResendList;

const MAX_ROWS: usize = 500;
const MAX_WIRE_BYTES: usize = 32 * 1024 * 1024;

/// A file in the editor, and what it is run with.
#[derive(Clone, Default)]
pub struct Workspace {
    /// Where its draft is kept.
    pub key: String,
    pub name: String,
    pub original: Source,
    pub role: Role,
    /// The server, where the learner writes something else.
    pub counterpart: Source,
    /// The name by which steps know the server.
    pub server_name: String,
    pub setup: Setup,
    pub vary: Variations,
    /// What is sent when it opens.
    pub opening: Vec<Step>,
    /// The opening came in a share link, so the wire shows that and nothing more.
    pub is_shared: bool,
    /// The id of the task that it belongs to.
    pub task: Option<String>,
}

impl Workspace {
    /// One of a lesson's own files.
    pub fn of_file(lesson: &Lesson, name: &str) -> Self {
        let is_first = lesson.bench.first().is_some_and(|first| first == name);
        Self {
            key: progress::draft_key(&lesson.slug, name),
            name: name.into(),
            server_name: name.into(),
            original: lesson.files.get(name).cloned().unwrap_or_default(),
            setup: lesson.setup.clone(),
            opening: if is_first { lesson.opening.clone() } else { vec![] },
            ..Self::default()
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Health {
    Starting,
    Running,
    /// A handler threw, and the server carries on.
    Threw(Failure),
    Failed(Failure),
}

/// What a phone shows of the bench.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Sheet {
    Closed,
    Result,
    Code,
    Request,
}

/// The views whose code is in a pack. Each is empty until that has come.
#[derive(Clone, Copy)]
pub struct LateViews {
    request: fn(App) -> AnyView,
    input_requests: fn(App) -> AnyView,
    compare: fn(App) -> AnyView,
}

impl LateViews {
    pub fn new() -> Self {
        Self { request: request::view, input_requests: input_requests::view, compare: compare::view }
    }
}

fn late_view(app: App, pick: fn(LateViews) -> fn(App) -> AnyView) -> AnyView {
    let views = Memo::new_with_compare(
        move |_| app.bench.late_views.get(),
        |old, new| old.map(Option::is_some) != new.map(Option::is_some),
    );
    dom::live(move || views.get().map(|views| untrack(|| pick(views)(app))))
}

#[derive(Clone, Copy)]
pub struct Bench {
    pub late_views: RwSignal<Option<LateViews>>,
    /// A request that the learner wants to edit and send again.
    to_resend: RwSignal<Option<String>>,
    pub lesson: RwSignal<Rc<Lesson>, LocalStorage>,
    pub workspace: RwSignal<Workspace>,
    pub text: RwSignal<String>,
    pub setup: RwSignal<Setup>,
    pub log: Log,
    pub sheet: RwSignal<Sheet>,
    /// How the open task stands, in a few words.
    pub task_status: RwSignal<String>,
    /// True once a first reply has come, which is when the rest may be downloaded.
    pub is_warm: RwSignal<bool>,
    history: Local<history::History>,
    resend_list: StoredValue<ResendList>,
    store: Store,
    notices: Notices,
    sandbox: Local<Sandbox>,
    /// The running server, and its client.
    pair: RwSignal<Option<Rc<Pair>>, LocalStorage>,
    health: RwSignal<Health>,
    console: RwSignal<Vec<String>>,
    /// From the latest `tools/list`.
    tools: RwSignal<Option<Vec<Value>>>,
    /// What is sent again after each edit.
    last_steps: RwSignal<Vec<Step>>,
    replays_on_edit: RwSignal<bool>,
    /// False while the wire is only being brought up to date, which is not worth an animation.
    is_animated: StoredValue<bool>,
    input_requests: RwSignal<Vec<input_requests::Pending>, LocalStorage>,
    loading: StoredValue<running::Loading>,
    waiting_for_load: StoredValue<Vec<oneshot::Sender<()>>>,
    job: Job,
    /// Requests may overlap, and all of them end when the file changes.
    sending: Local<Vec<BackgroundTask>>,
}

impl Bench {
    pub fn new(store: Store, notices: Notices, sandbox: Local<Sandbox>) -> Self {
        let bench = Self {
            late_views: RwSignal::default(),
            to_resend: RwSignal::default(),
            lesson: RwSignal::new_local(Rc::default()),
            workspace: RwSignal::default(),
            text: RwSignal::default(),
            setup: RwSignal::default(),
            log: Log::new(MAX_ROWS, MAX_WIRE_BYTES),
            sheet: RwSignal::new(Sheet::Closed),
            resend_list: StoredValue::default(),
            history: StoredValue::new_local(history::History::default()),
            task_status: RwSignal::default(),
            is_warm: RwSignal::default(),
            store,
            notices,
            sandbox,
            pair: RwSignal::new_local(None),
            health: RwSignal::new(Health::Starting),
            console: RwSignal::default(),
            tools: RwSignal::default(),
            last_steps: RwSignal::default(),
            replays_on_edit: RwSignal::new(true),
            is_animated: StoredValue::new(true),
            input_requests: RwSignal::new_local(vec![]),
            loading: StoredValue::default(),
            waiting_for_load: StoredValue::default(),
            job: Job::new(),
            sending: StoredValue::new_local(vec![]),
        };
        // The draft can also change from outside: a reset, an undo, an import or another tab.
        dom::watch(move || {
            store.records.track();
            // A playground draft has no original to go back to. Its panel follows it, or opens another.
            if bench.is_playground() && !store.has(&bench.workspace.read_untracked().key) {
                return;
            }
            let saved = bench.saved_text();
            if saved != *bench.text.read_untracked() {
                bench.text.set(saved);
                untrack(|| bench.reload());
            }
        });
        bench
    }

    fn saved_text(self) -> String {
        let workspace = self.workspace.read_untracked();
        self.store.draft(&workspace.key).map_or_else(|| workspace.original.text.clone(), |draft| draft.text)
    }

    fn is_playground(self) -> bool {
        self.lesson.read_untracked().slug == progress::PLAYGROUND
    }

    pub fn steps_on_wire(self) -> Vec<Step> {
        self.shown_on_wire().into_iter().map(|shown| shown.step).collect()
    }

    /// The steps whose rows are on the wire now.
    pub fn shown_on_wire(self) -> Vec<history::Shown> {
        self.history.read_value().steps(|exchange| self.log.number_of(exchange).is_some(), self.clock_ms())
    }

    fn clock_ms(self) -> f64 {
        self.sandbox.read_value().clock_ahead_ms()
    }

    /// What has been cleared does not come back with the next edit.
    fn clear_wire(self) {
        self.resend_list.set_value(ResendList::default());
        self.log.clear();
        let workspace = self.workspace.read_untracked();
        let usual = if workspace.is_shared { vec![] } else { workspace.opening.clone() };
        // Setting the same steps again would put their arguments back into the form.
        if *self.last_steps.read_untracked() != usual {
            self.last_steps.set(usual);
        }
    }

    /// Gives the open draft another key and name, and leaves its server and wire as they are.
    pub fn rename(self, key: String, name: String) {
        self.workspace.update(|workspace| {
            workspace.key = key;
            workspace.name = name;
        });
    }

    pub fn pair(self) -> Option<Rc<Pair>> {
        self.pair.get_untracked()
    }

    /// Empties the bench for another page.
    pub fn enter(self, lesson: Rc<Lesson>) {
        self.switch_to(Workspace::default());
        self.sandbox.read_value().set_clock_ahead_ms(0.0);
        self.lesson.set(lesson);
        self.sheet.set(Sheet::Closed);
        self.log.clear();
    }

    pub fn open(self, workspace: Workspace) {
        self.switch_to(workspace);
        self.sandbox.read_value().set_clock_ahead_ms(0.0);
        self.log.clear();
        self.restart();
    }

    fn switch_to(self, workspace: Workspace) {
        self.stop();
        self.setup.set(workspace.setup.clone());
        self.last_steps.set(workspace.opening.clone());
        self.workspace.set(workspace);
        self.text.set(self.saved_text());
        self.history.set_value(history::History::default());
        self.resend_list.set_value(ResendList::default());
        self.task_status.set(String::new());
        self.tools.set(None);
    }

    /// Takes a keystroke.
    fn edit(self, text: String) {
        let key = self.workspace.read_untracked().key.clone();
        let mut draft = self.store.draft(&key).unwrap_or_default();
        if draft.is_untouched() {
            draft.base = progress::fingerprint(&self.workspace.read_untracked().original.text);
        }
        draft.text = text.clone();
        self.text.set(text);
        self.reload();
        self.store.save(&key, Record::Draft(draft));
    }

    /// Selects an exchange's row, and plays its way through the layers.
    pub fn animate(self, exchange: &Rc<Exchange>) {
        self.is_animated.set_value(true);
        self.log.select_exchange(exchange);
    }
}

pub fn view(app: App) -> AnyView {
    let bench = app.bench;
    dom::watch(move || {
        bench.sheet.track();
        bench.input_requests.track();
        request_animation_frame(move || bench.log.resized.notify());
    });
    let actions = move |number| {
        let Some(exchange) = bench.log.row(number).map(|row| row.exchange).filter(|exchange| exchange.sent.is_some())
        else {
            return vec![];
        };
        let cancelled = exchange.clone();
        let is_open = exchange.ending().is_none();
        let cancel = is_open.then(|| button("Cancel", "danger", move || bench.cancel(&cancelled)));
        cancel
            .into_iter()
            .chain([button("Edit and resend", "quiet", move || {
                bench.to_resend.set(exchange.sent.as_ref().map(|sent| sent.to_text()))
            })])
            .collect()
    };
    let tab = |label, sheet| {
        toggle(
            label,
            move || bench.sheet.get() == sheet,
            move || bench.sheet.update(|shown| *shown = if *shown == sheet { Sheet::Closed } else { sheet }),
        )
    };
    let close = button("Close", "quiet close", move || bench.sheet.set(Sheet::Closed));
    let sheet = move || <&str>::from(bench.sheet.get());
    let tabs = vec![tab("Result", Sheet::Result), tab("Code", Sheet::Code), tab("Request", Sheet::Request), close];
    view! {
        <div class="bench-body" data-sheet=sheet>
            {group("Bench", "sheet-tabs", tabs)}
            {switches::view(app)}
            {layers::view(bench)}
            <div class="making">{editor::view(bench)}{late_view(app, |views| views.request)}</div>
            <div class="seeing">
                {late_view(app, |views| views.input_requests)}
                {wire::view(bench.log, actions, move || bench.clear_wire())}
            </div>
        </div>
    }
    .into_any()
}
