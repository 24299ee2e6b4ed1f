//! Drives the workbook's client against a real server: `test-client URL`, or `test-client COMMAND…` for stdio.
//!
//! It goes through the relay and its sign-in, as `inspect` does. It uses everything that the server offers, and prints the tools' replies as JSON.

use futures::FutureExt;
use mcp_workbook::client::{Answerer, Client, RequestSpec, with_defaults};
use mcp_workbook::platform;
use mcp_workbook::protocol::json::{self, Loosely};
use mcp_workbook::protocol::{Era, Headers};
use mcp_workbook::relay::sign_in::{Browser, Identity, SignIn};
use mcp_workbook::relay::{Address, Destination, Dispatcher, Launch, Relay};
use mcp_workbook::target::outside::OutsideTarget;
use serde_json::{Value, json};
use std::rc::Rc;
use std::time::Duration;
use url::Url;

const SUITES_CLIENT_DOCUMENT: &str = "https://conformance-test.local/client-metadata.json";

fn main() {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let url = words[0].to_str().filter(|word| word.starts_with("http")).map(|word| Url::parse(word).expect("a URL"));
    platform::block_on(async {
        let (destination, sign_in) = match url {
            Some(url) => (
                Destination::Url(Address { url: url.clone(), headers: Headers::default() }),
                Some(sign_in_to(&url).await),
            ),
            None => (Destination::Command(Launch { words, env: vec![] }), None),
        };
        let (connection, _) = Dispatcher::connect(&Relay::new(destination, Duration::from_secs(60), sign_in));
        let caller = OutsideTarget { connection, era: None, is_recorded: false }.connect();
        println!("{}", use_everything(&caller.client).await);
    });
}

async fn use_everything(client: &Rc<Client>) -> Value {
    let caller = client.negotiate(RequestSpec::new(Era::Modern, "", Value::Null)).await;
    let tools = client.list_tools(&caller).await;
    let answerer = Answerer(Rc::new(|question| {
        async move { Some(with_defaults(&question, json!({ "action": "accept", "content": {} }))) }.boxed_local()
    }));
    let sampled = || {
        tools
            .iter()
            .map(|tool| json!({ "name": tool["name"], "arguments": sample_arguments(&tool["inputSchema"]) }))
            .collect()
    };
    let mut replies = json!({});
    for call in context()["toolCalls"].as_array().cloned().unwrap_or_else(sampled) {
        let rounds = client.request(&caller.for_same_caller("tools/call", call.clone()), answerer.clone()).await;
        replies[call["name"].text()] = rounds.last().map(|last| last.reply().clone()).into();
    }
    for (kind, reading, field) in [("resources", "resources/read", "uri"), ("prompts", "prompts/get", "name")] {
        let listed = client.reply_to(&caller.for_same_caller(&format!("{kind}/list"), Value::Null)).await;
        for entry in listed["result"][kind].items() {
            client.reply_to(&caller.for_same_caller(reading, json!({ field: entry[field] }))).await;
        }
    }
    json!({ "era": caller.era.name(), "replies": replies })
}

fn sample_arguments(schema: &Value) -> Value {
    let sample = |field: &Value| if field["type"] == "string" { json!("a1") } else { json!(2) };
    schema["properties"].fields().map(|(name, field)| (name.clone(), sample(field))).collect()
}

/// The suite's issuers redirect at once, so following their redirects is all that a user would do.
async fn sign_in_to(url: &Url) -> Rc<SignIn> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.expect("a port is free");
    let follow = |address: &Url| {
        let http = reqwest::Client::builder().no_proxy().build().expect("the HTTP client starts");
        let visit = http.get(address.clone()).send();
        platform::spawn(async { drop(visit.await) });
    };
    let text = |key: &str| context()[key].as_str().map(String::from);
    let identity = Identity {
        client_id: text("client_id"),
        client_secret: text("client_secret"),
        metadata_url: Some(SUITES_CLIENT_DOCUMENT.into()),
    };
    SignIn::new(url.clone(), identity, Browser::new(listener, follow).expect("the callback listens"))
}

fn context() -> Value {
    json::parse(&std::env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_default()).unwrap_or_default()
}
