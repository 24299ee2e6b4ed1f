//! How the request follows the bench: to another file, to a button's call, and to a tool's new name.

use serde_json::{Value, json};

use super::{Composer, Composition, Typed, View, methods};
use crate::course::{Scope, Step};
use crate::model::bench::{Event, Listing, SEED};
use crate::protocol::headers;
use crate::protocol::json::{self, Loosely, empty};

/// A lesson may send megabytes to make a point.
const MAX_FOLLOWED_CHARACTERS: usize = 2000;

impl Composer {
    pub(super) fn follow(&self, event: &Event) {
        match event {
            Event::Opened => self.open_for_file(),
            Event::Renamed => self.save(),
            Event::Demonstrated(steps) => self.follow_call(steps),
            Event::Listed { before } => self.follow_listing(before),
            Event::Replayed => self.follow_session(),
        }
        // What has been saved must follow too. An untouched request is made anew each time.
        if self.storage.read(&self.storage_name()).is_some() {
            self.save();
        }
    }

    pub(super) fn storage_name(&self) -> String {
        format!("mcp-workbook-request/{}", self.bench.workspace.peek().key)
    }

    /// Each file has a request of its own, which lasts as long as the browser's tab.
    pub(super) fn save(&self) {
        self.storage.write(&self.storage_name(), Some(&json::text_of(&*self.composition.peek())));
    }

    fn open_for_file(&self) {
        self.problem.set(None);
        match self.storage.read(&self.storage_name()).and_then(|text| json::read(&text).ok()) {
            Some(saved) => self.composition.set(saved),
            None => {
                self.composition.set(Composition::default());
                self.follow_call(&self.bench.workspace.get().opening);
            }
        }
    }

    /// The form shows the lesson's latest call so that it can be varied, unless that would cost typed text.
    fn follow_call(&self, steps: &[Step]) {
        let Some(step) = steps.iter().rfind(|step| step.tool().is_some() && step.raw.is_none()) else { return };
        let Composition { typed, view, is_unsent, .. } = self.composition.get();
        if is_unsent || (view != View::Form && !matches!(typed, Typed::Form(_))) {
            return;
        }
        let mut scope = Scope::new(SEED, self.bench.workspace.peek().vary.clone());
        scope.is_literal = step.literal == Some(true);
        let written = step.args.as_ref().or_else(|| step.params.as_ref()?.get("arguments"));
        let arguments = written.and_then(|written| scope.expand(written).ok());
        let arguments = arguments.filter(|it| it.is_object() && it.to_string().len() < MAX_FOLLOWED_CHARACTERS);
        let name = scope.expand_text(step.tool().unwrap_or_default()).unwrap_or_default();
        let params = json!({ "name": name, "arguments": arguments.unwrap_or_else(empty) });
        let form = self.new_form(json!({ "method": "tools/call", "params": params }));
        self.composition.update(|it| {
            it.typed = Typed::Form(form);
            it.is_chosen = false;
        });
    }

    /// Raw bytes have the client's own session id in them, and an edit ends that session.
    pub(super) fn follow_session(&self) {
        let usual = self.bench.bytes_for(&Step::request("tools/list"));
        let Some(new) = usual.and_then(|sent| sent.http?.headers.get(headers::SESSION)) else { return };
        self.composition.update(|it| {
            if let (Typed::Raw(text), Some(old)) = (&mut it.typed, it.session.replace(new.clone())) {
                *text = text.replace(&old, &new);
            }
        });
    }

    fn follow_listing(&self, before: &Listing) {
        let Typed::Form(mut form) = self.composition.get().typed else { return };
        let now = self.bench.listing.peek();
        let method = form.message["method"].plain();
        if self.bench.is_inspecting() && !self.composition.peek().is_chosen && method == "tools/list" {
            let first = now.tools.iter().flat_map(|tools| tools.first()).next();
            return first
                .into_iter()
                .for_each(|tool| self.switch_choice(&format!("tools/call {}", tool["name"].text())));
        }
        let name = form.message["params"]["name"].clone();
        let (old, new) = match method.as_str() {
            "tools/call" => (&before.tools, &now.tools),
            "prompts/get" => (&before.prompts, &now.prompts),
            _ => return,
        };
        let Some(listed) = new.as_ref().filter(|_| methods::find(new, &name).is_none() || form.first_schema.is_none())
        else {
            return;
        };
        if methods::find(new, &name).is_none() {
            let was_listed = methods::find(old, &name).is_some();
            let arrivals: Vec<&Value> = listed.iter().filter(|it| methods::find(old, &it["name"]).is_none()).collect();
            // A task may call a tool that the learner has yet to write. The playground's sample call is only a guess.
            let is_guess = name == ""
                || ((self.bench.is_playground() || self.bench.is_inspecting()) && !self.composition.peek().is_chosen);
            match &arrivals[..] {
                [renamed] if was_listed => form.message["params"]["name"] = renamed["name"].clone(),
                _ if was_listed || is_guess => {
                    let first = listed.first().map(|first| format!("{method} {}", first["name"].text()));
                    return self.switch_choice(first.as_deref().unwrap_or("tools/list"));
                }
                _ => return,
            }
        }
        form.first_schema.get_or_insert_with(|| methods::subject_of(&form.message, &now).schema);
        self.composition.update(|it| it.typed = Typed::Form(form));
    }
}
