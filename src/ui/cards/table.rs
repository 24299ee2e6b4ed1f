//! A table that is filled in by running each row against each column.

use leptos::prelude::*;
use std::collections::VecDeque;

use crate::client::{Exchange, Tone};
use crate::course::matcher::Miss;
use crate::course::{Grader, Observer, Verdict, explanation, progress};
use crate::protocol::json::clip;
use crate::sandbox::Source;
use crate::target::SandboxTarget;
use crate::ui::dom::Job;
use crate::ui::widgets::{Button, Words, live, when};
use crate::ui::wire::painter::{BUDGET, Painter};
use crate::ui::{app, bench, notices, store};

#[derive(Clone, Default)]
enum Cell {
    #[default]
    NotRun,
    Running,
    Judged(std::rc::Rc<Verdict>),
}

#[derive(Clone, Copy)]
struct Runner {
    table: usize,
    /// By row, and then by column.
    cells: StoredValue<Vec<Vec<RwSignal<Cell, LocalStorage>>>>,
    /// The rows still to run. The first is running.
    queue: StoredValue<VecDeque<usize>>,
    job: Job,
}

impl Runner {
    fn enqueue(self, rows: impl Iterator<Item = usize>) {
        let was_idle = self.queue.read_value().is_empty();
        let new: Vec<usize> = rows.filter(|row| !self.queue.read_value().contains(row)).collect();
        self.queue.write_value().extend(new);
        if was_idle {
            self.job.start(async move {
                while let Some(row) = self.queue.with_value(|queue| queue.front().copied()) {
                    self.fill(row).await;
                    self.queue.write_value().pop_front();
                }
                notices().announce("The table is filled in.".into());
            });
        }
    }

    async fn fill(self, row: usize) {
        let lesson = bench().lesson.get();
        let table = &lesson.tables[self.table];
        let sandbox = &app().demonstrator;
        let target = SandboxTarget::engine(sandbox);
        let grader = Grader {
            target: &target,
            sandbox,
            lesson: &lesson,
            observer: Observer::default(),
            seed: super::new_seed(),
        };
        for (column, cell) in table.columns.iter().zip(self.cells.with_value(|cells| cells[row].clone())) {
            cell.set(Cell::Running);
            let draft =
                store().draft(&progress::draft_key(&lesson.slug, &column.server)).map(|it| Source::new(it.text));
            cell.set(Cell::Judged(grader.fill_cell(&table.rows[row], column, draft.as_ref()).await.into()));
        }
    }
}

#[component]
pub fn TableCard(index: usize) -> AnyView {
    let table = bench().lesson.peek().tables[index].clone();
    let new_row = |_| table.columns.iter().map(|_| RwSignal::new_local(Cell::NotRun)).collect();
    let cells = StoredValue::new(table.rows.iter().map(new_row).collect());
    let runner = Runner { table: index, cells, queue: StoredValue::default(), job: Job::new() };
    let count = table.rows.len();
    let titles: Vec<String> = table.columns.into_iter().map(|column| column.title).collect();
    let heads: Vec<_> = titles.iter().map(|title| view! { <th scope="col">{title.clone()}</th> }).collect();
    let rows = table.rows.into_iter().enumerate();
    let rows: Vec<_> =
        rows.map(|(row, it)| view! { <TableRow runner row title=it.title columns=titles.clone() /> }).collect();
    view! {
        <div class="card matrix" data-table=table.id>
            <div class="tools">
                <p class="kicker">{table.title}</p>
                <Button label="Run the table" class="primary" on_press=move || runner.enqueue(0..count) />
            </div>
            <div class="scroller" tabindex="0" role="group" aria-label="Table">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">
                                <span class="unseen">"Test"</span>
                            </th>
                            {heads}
                        </tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn TableRow(runner: Runner, row: usize, title: String, columns: Vec<String>) -> AnyView {
    let cells = runner.cells.with_value(|cells| cells[row].clone());
    let first = cells.first().copied();
    let is_open = RwSignal::new(false);
    let flip = move |_| {
        is_open.update(|is_open| *is_open = !*is_open);
        if first.is_some_and(|cell| matches!(cell.get_untracked(), Cell::NotRun)) {
            runner.enqueue([row].into_iter());
        }
    };
    let summaries: Vec<_> = cells
        .iter()
        .copied()
        .map(|cell| view! { <td data-cell="">{live(move || Some(summary(&cell.read())))}</td> })
        .collect();
    let span = (columns.len() + 1).to_string();
    let replies = move || {
        let side = |(title, cell): (&String, &RwSignal<Cell, LocalStorage>)| {
            let cell = *cell;
            let traffic = move || if let Cell::Judged(verdict) = cell.get() { verdict.traffic() } else { vec![] };
            let replies = live(move || Some(traffic().iter().map(|it| reply(it)).collect::<Vec<_>>().into_any()));
            view! {
                <div class="messages">
                    <p class="kicker">{title.clone()}</p>
                    {replies}
                </div>
            }
        };
        let sides: Vec<_> = columns.iter().zip(&cells).map(side).collect();
        view! {
            <tr>
                <td colspan=span.clone()>
                    <div class="sides">{sides}</div>
                </td>
            </tr>
        }
        .into_any()
    };
    view! {
        <tr>
            <th scope="row">
                <button type="button" class="link" aria-expanded=move || is_open.get().to_string() on:click=flip>
                    {title}
                </button>
            </th>
            {summaries}
        </tr>
        {when(move || is_open.get(), replies)}
    }
    .into_any()
}

fn reply(exchange: &Exchange) -> AnyView {
    let mut painter = Painter::new(BUDGET / 2);
    painter.response(exchange, None);
    let request = exchange.sent.as_ref().map(|_| {
        view! {
            <div>
                <b>{format!("→ {}", exchange.label())}</b>
            </div>
        }
    });
    view! {
        {request}
        <div inner_html=painter.html></div>
    }
    .into_any()
}

fn summary(cell: &Cell) -> AnyView {
    let verdict = match cell {
        Cell::NotRun => return view! { <small>"not run"</small> }.into_any(),
        Cell::Running => return "…".into_any(),
        Cell::Judged(verdict) => verdict,
    };
    let (class, word) = match (verdict.holds(), verdict.has_failed()) {
        (true, _) => ("verdict success", "✓ Yes"),
        (false, true) => ("verdict failure", "✕ No"),
        (false, false) => ("verdict quiet", "? Not judged"),
    };
    view! {
        <b class=class>{word}</b>
        <small>
            <Words text=in_brief(verdict) />
        </small>
    }
    .into_any()
}

/// What came back or, where that looks like a success, what is wrong with it.
fn in_brief(verdict: &Verdict) -> String {
    let (tone, text) = verdict.evidence().map_or((Tone::Success, String::new()), |exchange| exchange.summary());
    // Where a refusal was due, the answer that came in its place says it best.
    let wanted_refusal = |(_, miss): &(usize, Miss)| ["isError", "error.code", "status"].contains(&miss.path.as_str());
    match (&verdict.failure, explanation::difference_in(verdict)) {
        (Some(failure), _) => clip(&failure.to_string(), 48),
        (_, Some(difference)) if tone == Tone::Success && !verdict.miss.iter().any(wanted_refusal) => difference,
        _ => clip(&text, 48).replace('`', "'"),
    }
}
