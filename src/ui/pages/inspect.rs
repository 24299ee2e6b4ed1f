//! The column beside the bench under `mcp-workbook inspect`: which server it is, and when it starts again.

use leptos::prelude::*;
use web_sys::Element;

use crate::model::inspector::Reach;
use crate::target::outside::protocol::{About, Kind};
use crate::ui::relay::inspector;
use crate::ui::widgets::{Button, TickBox, Words, live};
use crate::ui::{bench, dom};

pub fn attach(page: &Element, _: &str) -> Result<(), String> {
    inspector().open_bench();
    let panel = || {
        live(|| {
            Some(match inspector().reach.get() {
                Reach::Connecting => view! { <p class="empty">"Connecting…"</p> }.into_any(),
                Reach::Connected(about) => untrack(|| connected(about)),
                Reach::Gone => {
                    let words = "No `inspect` is connected. Run one of the commands below, and open the address that it prints.";
                    view! {
                        <p class="problem" role="alert" data-reach="gone">
                            <Words text=words />
                        </p>
                    }
                    .into_any()
                }
            })
        })
    };
    dom::mount(page, "[data-inspect]", panel);
    Ok(())
}

fn connected(About { name, kind, watched }: About) -> AnyView {
    let (reach, title, restart) = match kind {
        Kind::Command => ("command", "Command, on stdio", Some("Restart")),
        Kind::Url { .. } => ("url", "URL", Some("Reconnect")),
        Kind::Log => ("log", "Following the log", None),
    };
    let replays = || bench().outside.read().as_ref().is_some_and(|outside| outside.replays_last_call.get());
    let flip =
        || bench().outside.get().iter().for_each(|outside| outside.replays_last_call.update(|is_on| *is_on = !*is_on));
    let explains =
        "After each restart, sends your last request again and marks what has changed. A real tool has real effects";
    let tools = restart.map(|label| {
        view! {
            <div class="tools">
                <Button label on_press=|| inspector().restart() />
                <TickBox label="Replay the last call" explains is_on=replays on_press=flip />
            </div>
        }
    });
    let watching = watched.map(|folder| {
        let latest = || inspector().last_change.get().map(|path| format!(" The last was {path}."));
        view! { <p class="remark">"It restarts when a source file in " <code>{folder}</code> " changes." {latest}</p> }
    });
    view! {
        <div class="inspected" data-reach=reach>
            <p class="kicker">{title}</p>
            <pre>{name}</pre>
            {tools}
            {watching}
        </div>
    }
    .into_any()
}
