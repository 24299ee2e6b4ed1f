//! Draws a form's fields: for a request, and for what a server asks the user.

use leptos::prelude::*;

use super::offers;
use crate::course::Tool;
use crate::model::request::{Edit, Field, Filled, Kind, SentAs};
use crate::protocol::json;
use crate::ui::widgets::{Button, keyed, live, when};

type OnEdit = Callback<(String, Edit)>;

/// One field, for as long as the form has it.
#[derive(Clone, Copy)]
struct Live {
    field: Memo<Option<Field>>,
    on_edit: OnEdit,
    id: StoredValue<String>,
}

impl Live {
    fn read<T: Default>(self, read: impl FnOnce(&Field) -> T) -> T {
        self.field.read().as_ref().map(read).unwrap_or_default()
    }

    fn edit(self, edit: Edit) {
        self.on_edit.run((self.read(|field| field.pointer.clone()), edit));
    }

    fn id_of(self, part: &str) -> String {
        format!("{}-{part}", self.id.read_value())
    }
}

/// `on_edit` gets a field's pointer, and what was done to it.
#[component]
pub fn Fields(filled: Memo<Filled>, on_edit: OnEdit) -> AnyView {
    thread_local!(static LAST_ID: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    let row = move |pointer: String| {
        let field = Memo::new(move |_| filled.read().fields.get(&pointer).cloned());
        let id = StoredValue::new(format!("field-{}", LAST_ID.replace(LAST_ID.get() + 1)));
        view! { <FieldRow live=Live { field, on_edit, id } /> }.into_any()
    };
    keyed(move || filled.read().fields.keys().cloned().collect(), row)
}

#[component]
fn FieldRow(live: Live) -> AnyView {
    let it = live;
    let label = move || {
        it.read(|field| match (field.is_extra, field.is_required) {
            _ if field.lacks_schema => field.name.clone(),
            (true, _) => format!("{} (not in the schema)", field.name),
            (_, false) => format!("{} (optional)", field.name),
            (_, true) => field.name.clone(),
        })
    };
    let kind = Memo::new(move |_| it.read(|field| Some(field.kind().clone())));
    let control = crate::ui::widgets::live(move || {
        Some(match kind.get()? {
            Kind::Text | Kind::Number | Kind::Any => view! { <TextBox it /> }.into_any(),
            Kind::Choice(options) => view! { <Options it options /> }.into_any(),
            Kind::List => view! { <Button label="Add an item" on_press=move || it.edit(Edit::AddItem) /> }.into_any(),
            Kind::Null | Kind::Object => return None,
        })
    });
    let has_choice = move || offers(Tool::Bytes) || it.read(|field| field.variants.len() > 1 || field.shown.is_none());
    let remove =
        move || view! { <Button label="Remove" class="quiet" on_press=move || it.edit(Edit::Remove) /> }.into_any();
    view! {
        <div class="field" style=move || format!("--depth:{}", it.read(|field| field.depth))>
            <label id=it.id_of("label") for=it.id_of("control")>
                {label}
            </label>
            <div class="controls">
                {control} {when(has_choice, move || view! { <SentAsPicker it /> }.into_any())}
                {when(move || it.read(|field| field.is_item || field.is_extra), remove)}
            </div>
            <small id=it.id_of("notes")>{move || it.read(Field::notes)}</small>
        </div>
    }
    .into_any()
}

#[component]
fn TextBox(it: Live) -> AnyView {
    let placeholder = move || it.read(|field| if field.value.is_none() { "left out" } else { "empty" });
    view! {
        <input
            type="text"
            id=it.id_of("control")
            aria-describedby=it.id_of("notes")
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            placeholder=placeholder
            prop:value=move || it.read(|field| field.text.clone())
            on:input=move |event| it.edit(Edit::Type(event_target_value(&event)))
        />
    }
    .into_any()
}

fn option(value: String, label: String, is_chosen: impl Fn() -> bool + Send + Sync + 'static) -> AnyView {
    view! {
        <option value=value prop:selected=Signal::derive(is_chosen)>
            {label}
        </option>
    }
    .into_any()
}

#[component]
fn Options(it: Live, options: Vec<(serde_json::Value, String)>) -> AnyView {
    let choose = move |event| match json::parse(&event_target_value(&event)) {
        Ok(value) => it.edit(Edit::Choose(value)),
        Err(_) => it.edit(Edit::SendAs(SentAs::LeftOut)),
    };
    let mut all = vec![option(String::new(), "left out".into(), move || it.read(|field| field.value.is_none()))];
    for (value, label) in options {
        all.push(option(value.to_string(), label, move || it.read(|field| field.value.as_ref() == Some(&value))));
    }
    view! {
        <select id=it.id_of("control") aria-describedby=it.id_of("notes") on:change=choose>
            {all}
        </select>
    }
    .into_any()
}

#[component]
fn SentAsPicker(it: Live) -> AnyView {
    let ways = Memo::new(move |_| {
        let of_schema = |field: &Field| {
            field.variants.iter().enumerate().map(|(index, it)| (SentAs::Variant(index), it.label())).collect()
        };
        let mut ways: Vec<_> = it.read(of_schema);
        ways.extend([(SentAs::Json, "JSON".into()), (SentAs::LeftOut, "left out".into())]);
        ways
    });
    let options = live(move || {
        let one = |(index, (way, label)): (usize, (SentAs, String))| {
            option(index.to_string(), label, move || it.read(|field| field.sent_as() == way))
        };
        Some(ways.get().into_iter().enumerate().map(one).collect::<Vec<_>>().into_any())
    });
    let choose = move |event| {
        let picked =
            event_target_value(&event).parse::<usize>().ok().and_then(|at| Some(ways.read_untracked().get(at)?.0));
        picked.into_iter().for_each(|way| it.edit(Edit::SendAs(way)));
    };
    view! {
        <select
            class="sent-as"
            aria-label="Sent as"
            aria-describedby=it.id_of("label")
            title="How this field is sent. As JSON it can have any type, even a wrong one"
            on:change=choose
        >
            {options}
        </select>
    }
    .into_any()
}
