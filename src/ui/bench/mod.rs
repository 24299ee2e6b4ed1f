//! The bench's panels, and the frame that holds them.

mod code_mirror;
mod compare;
mod dividers;
mod editor;
pub mod fields;
mod file_tools;
mod input_request;
mod layers;
mod parties;
mod player;
mod request;
mod server_panel;
mod settings;
mod switches;
mod task_bar;

use leptos::prelude::*;

use super::chat::ChatPanel;
use super::export::ExportButton;
use super::layout::{self, Maximise};
use super::widgets::{Button, Toggle, when};
use super::wire::row_tools::RowTools;
use super::wire::sequence::Sequence;
use super::wire::{Source, WirePanel};
use super::{app, bench, cards};
use crate::client::Exchange;
use crate::course::Tool;
use crate::model::bench::Sheet;
use crate::model::wire::Row;
use crate::target;
use crate::trace::Check;
use dividers::Divider;

/// What the bench draws or does with code from the `controls` pack. Each is missing until that has come.
#[derive(Clone, Copy)]
pub struct LateViews {
    request: fn() -> AnyView,
    chat: fn() -> AnyView,
    party_line: fn() -> AnyView,
    server_panel: fn() -> AnyView,
    settings: fn() -> AnyView,
    export: fn() -> AnyView,
    input_request: fn() -> AnyView,
    compare: fn() -> AnyView,
    task_bar: fn() -> AnyView,
    divider: fn(layout::Pane) -> AnyView,
    sequence: fn(Source, Memo<Vec<u32>>) -> AnyView,
    file_tools: fn() -> AnyView,
    row_tools: fn(Source, Row) -> AnyView,
    return_to_task: fn(),
    /// With those that are inferred, for a server that leaves no trace.
    checks_of: fn(&Exchange) -> Vec<Check>,
}

impl LateViews {
    pub fn new() -> Self {
        Self {
            request: || view! { <request::RequestPanel /> }.into_any(),
            chat: || view! { <ChatPanel /> }.into_any(),
            party_line: || view! { <parties::PartyLine /> }.into_any(),
            server_panel: || view! { <server_panel::ServerPanel /> }.into_any(),
            settings: || view! { <settings::Settings /> }.into_any(),
            export: || view! { <ExportButton /> }.into_any(),
            input_request: || view! { <input_request::InputRequestPanel /> }.into_any(),
            compare: || view! { <compare::Compare /> }.into_any(),
            task_bar: || view! { <task_bar::TaskBar /> }.into_any(),
            divider: |pane| view! { <Divider pane /> }.into_any(),
            sequence: |source, shown| view! { <Sequence source shown /> }.into_any(),
            file_tools: || view! { <file_tools::FileTools /> }.into_any(),
            row_tools,
            checks_of: target::checks_of,
            return_to_task: cards::task::focus_open_card,
        }
    }
}

fn late(draw: fn(LateViews) -> AnyView) -> AnyView {
    when(|| app().late_views.read().is_some(), move || app().late_views.get().map(draw).into_any())
}

fn offers(tool: Tool) -> bool {
    bench().lesson.peek().offers(tool)
}

#[component]
pub fn BenchFrame() -> AnyView {
    let source = Source {
        wire: || &bench().wire,
        offers,
        clear: || bench().clear_wire(),
        row_tools: |source, row| app().late_views.get().map(|views| untrack(|| (views.row_tools)(source, row))),
        sequence: |source, shown| app().late_views.get().map(|views| untrack(|| (views.sequence)(source, shown))),
    };
    let maximised = Memo::new(|_| layout::maximised());
    let sheet = || <&str>::from(bench().sheet.get());
    let chat_pane = || bench().chat_pane.get().map(<&str>::from);
    let chat = bench()
        .lesson
        .peek()
        .chat
        .map(|_| view! { <div class="chat-slot">{late(|views| (views.chat)())}</div> }.into_any());
    let track = match offers(Tool::Layers) {
        true => view! { <layers::Layers /> }.into_any(),
        false => view! { <div class="parties-slot">{late(|views| (views.party_line)())}</div> }.into_any(),
    };
    let source_pane = match bench().is_inspecting() {
        true => late(|views| (views.server_panel)()),
        false => view! { <editor::Editor /> }.into_any(),
    };
    view! {
        <div class="bench-body" data-chat=chat_pane data-sheet=sheet data-maximised=move || maximised.get()>
            {late(|views| (views.divider)(layout::TEXT))}
            <SheetTabs />
            <switches::Switches />
            {track}
            <div class="panes">
                {source_pane} {late(|views| (views.divider)(layout::EDITOR))}
                <div class="traffic">
                    {late(|views| (views.input_request)())} {chat}
                    <div class="request-slot">{late(|views| (views.request)())}</div>
                    {late(|views| (views.divider)(layout::REQUEST))}
                    <WirePanel source extra_tool=view! { <Maximise pane="wire" /> }.into_any() />
                </div>
            </div>
            <editor::Console class="console on-result-sheet" />
        </div>
    }
    .into_any()
}

/// On a phone, the bench is a sheet that shows one part at a time.
#[component]
fn SheetTabs() -> AnyView {
    let tab = |(label, sheet): (&'static str, Sheet)| {
        let flip = move || bench().sheet.update(|shown| *shown = if *shown == sheet { Sheet::Closed } else { sheet });
        view! { <Toggle label is_on=move || bench().sheet.get() == sheet on_press=flip /> }.into_any()
    };
    let chat = bench().lesson.peek().chat.map(|_| ("Chat", Sheet::Chat));
    let source = if bench().is_inspecting() { "Server" } else { "Code" };
    let sheets = [("Result", Sheet::Result), (source, Sheet::Code), ("Request", Sheet::Request)];
    let tabs: Vec<_> = chat.into_iter().chain(sheets).map(tab).collect();
    view! {
        <div role="group" aria-label="Bench" class="sheet-tabs">
            {tabs}
            <Button label="Close" class="quiet close" on_press=|| bench().sheet.set(Sheet::Closed) />
        </div>
    }
    .into_any()
}

fn row_tools(source: Source, row: Row) -> AnyView {
    let selected = || bench().wire.current().map(|row| row.exchange).unwrap_or_default();
    let mut actions = vec![];
    let is_clients_own = row.exchange.sent.is_some() && row.exchange.is_mcp();
    if is_clients_own && row.exchange.ending().is_none() && bench().pair.peek().is_some() {
        let explains = "Has the client give up on this request";
        actions.push(
            view! { <Button label="Cancel" class="danger" explains on_press=move || bench().cancel(&selected()) /> }
                .into_any(),
        );
    }
    if is_clients_own && offers(Tool::Bytes) {
        let resend = move || request::edit_and_resend(&selected());
        let explains = "Puts this request's bytes into the Raw view";
        actions.push(view! { <Button label="Edit and resend" class="quiet" explains on_press=resend /> }.into_any());
    }
    view! { <RowTools source row own=actions /> }.into_any()
}
