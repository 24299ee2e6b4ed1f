//! What the server has said that it offers.

use serde_json::Value;
use std::collections::HashSet;
use std::rc::Rc;

use crate::client::Exchange;
use crate::protocol::json::Loosely;

/// `None` until it has been listed.
pub type List = Option<Rc<Vec<Value>>>;

#[derive(Clone, Default, PartialEq)]
pub struct Listing {
    pub tools: List,
    pub prompts: List,
    pub resources: List,
    pub templates: List,
}

impl Listing {
    /// The lists that name what a request for a prompt or a resource can ask for.
    pub fn methods_behind(method: &str) -> &'static [&'static str] {
        match method {
            "prompts/get" => &["prompts/list"],
            "resources/read" => &["resources/templates/list", "resources/list"],
            _ => &[],
        }
    }

    pub fn is_answered_by(exchange: &Exchange) -> bool {
        exchange.method().ends_with("/list") && exchange.ending().is_some() && exchange.reply().has("result")
    }

    /// A first page replaces its list, and a later one adds to it.
    pub fn add_page(&mut self, exchange: &Exchange) {
        let (list, member) = match exchange.method() {
            "tools/list" => (&mut self.tools, "tools"),
            "prompts/list" => (&mut self.prompts, "prompts"),
            "resources/list" => (&mut self.resources, "resources"),
            "resources/templates/list" => (&mut self.templates, "resourceTemplates"),
            _ => return,
        };
        let reply = exchange.reply();
        let Some(page) = reply["result"][member].as_array() else { return };
        match list {
            Some(list) if exchange.request()["params"].has("cursor") => {
                // The same page may be asked for twice.
                let known: HashSet<String> = list.iter().map(Value::to_string).collect();
                let unseen = page.iter().filter(|item| !known.contains(&item.to_string())).cloned();
                Rc::make_mut(list).extend(unseen);
            }
            _ => *list = Some(Rc::new(page.clone())),
        }
    }
}
