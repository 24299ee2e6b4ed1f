//! The environment variables of the server, and of the lesson's parties.

use leptos::html::Dialog;
use leptos::prelude::*;

use crate::sandbox::Language;
use crate::target::{Settings as Variables, Setup};
use crate::ui::bench;
use crate::ui::widgets::{Button, keyed, live, when};

#[derive(Clone)]
struct Row {
    id: u32,
    is_for_parties: bool,
    name: String,
    value: String,
}

/// A button or a task may have made a party slow or broken, and that lasts.
fn altered_parties() -> Option<AnyView> {
    let usual = bench().lesson.peek().setup.party_env.clone();
    let is_usual = |(name, value): &(String, String)| usual.as_ref().and_then(|usual| usual.get(name)) == Some(value);
    let altered = bench().setup.get().party_env?.into_iter().filter(|setting| !is_usual(setting));
    let words = altered.map(|(name, value)| format!("{name}={value}")).reduce(|all, next| all + ", " + &next)?;
    let restore = move || bench().change_setup(|setup| setup.party_env = usual.clone());
    let remark = view! {
        <span class="answering notable">
            "The pretend hosts have " <code>{words}</code> ". "
            <Button label="Undo that" class="link" on_press=restore />
        </span>
    };
    Some(remark.into_any())
}

/// What is typed takes effect when the dialog closes.
#[component]
pub fn Settings() -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let rows = RwSignal::new(Vec::<Row>::new());
    let last_id = StoredValue::new(0);
    let add = move |is_for_parties: bool, name: String, value: String| {
        last_id.update_value(|id| *id += 1);
        rows.write().push(Row { id: last_id.get_value(), is_for_parties, name, value });
    };
    let open = move || {
        rows.set(vec![]);
        let Setup { env, party_env, .. } = bench().setup.get();
        for (is_for_parties, settings) in [(false, env), (true, party_env)] {
            settings.into_iter().flatten().for_each(|(name, value)| add(is_for_parties, name, value));
        }
        dialog.get_untracked().map(|dialog| dialog.show_modal());
    };
    let apply = move |_| {
        let typed = |is_for_parties: bool, old: &Option<Variables>| {
            let rows = rows.get_untracked().into_iter().filter(|row| row.is_for_parties == is_for_parties);
            let new: Variables =
                rows.map(|row| (row.name.trim().to_owned(), row.value)).filter(|(name, _)| !name.is_empty()).collect();
            (old.is_some() || !new.is_empty()).then_some(new)
        };
        let old = bench().setup.get();
        let new = Setup { env: typed(false, &old.env), party_env: typed(true, &old.party_env), ..old.clone() };
        if new != old {
            bench().change_setup(|setup| *setup = new);
        }
        rows.set(vec![]);
    };
    let row = move |id: String| {
        let Some(Row { id, name, value, .. }) = rows.read().iter().find(|row| row.id.to_string() == id).cloned() else {
            return ().into_any();
        };
        let edit = move |change: &dyn Fn(&mut Row)| rows.write().iter_mut().filter(|row| row.id == id).for_each(change);
        view! {
            <div class="setting">
                <input
                    type="text"
                    aria-label="Name"
                    placeholder="NAME"
                    spellcheck="false"
                    value=name
                    on:input=move |event| edit(&|row| row.name = event_target_value(&event))
                />
                <input
                    type="text"
                    aria-label="Value"
                    spellcheck="false"
                    value=value
                    on:input=move |event| edit(&|row| row.value = event_target_value(&event))
                />
                <Button label="Remove" class="quiet" on_press=move || rows.write().retain(|row| row.id != id) />
            </div>
        }
        .into_any()
    };
    let ids = move |is_for_parties: bool| {
        rows.read().iter().filter(|row| row.is_for_parties == is_for_parties).map(|row| row.id.to_string()).collect()
    };
    let of_parties = move || {
        view! {
            <div role="group" aria-label="Settings of the pretend hosts">
                <p class="remark">"The pretend hosts find these in theirs."</p>
                {keyed(move || ids(true), row)}
                <Button label="Add one for them" on_press=move || add(true, String::new(), String::new()) />
            </div>
        }
        .into_any()
    };
    let environment =
        || if Language::of(&bench().text.read()) == Language::Python { "os.environ" } else { "process.env" };
    let remark = match bench().is_playground() {
        true => "They are saved with this draft, and go into its share links and exports. So use no real secret here.",
        false => "A change lasts until you open another file or task. Checks use their own.",
    };
    view! {
        <Button label="Settings" explains="Your server's environment variables" on_press=open />
        {live(altered_parties)}
        <dialog class="settings" node_ref=dialog aria-label="Settings" on:close=apply>
            <header>
                <h2>"Settings"</h2>
                <Button
                    label="Done"
                    class="primary"
                    on_press=move || dialog.get_untracked().iter().for_each(|it| it.close())
                />
            </header>
            <div>
                <p class="remark">"Your server finds these in " <code>{environment}</code> ". " {remark}</p>
                {keyed(move || ids(false), row)}
                <Button label="Add a setting" on_press=move || add(false, String::new(), String::new()) />
                {when(|| bench().setup.read().party_env.is_some(), of_parties)}
            </div>
        </dialog>
    }
    .into_any()
}
