//! Drives the workbook's client against a real server: `test-client URL`, or `test-client COMMAND…` for stdio.
//!
//! It uses everything that the server offers, and prints the tools' replies as JSON.

use futures::{FutureExt, StreamExt, stream};
use mcp_workbook::client::{Answerer, Client, Link, RequestSpec, with_defaults};
use mcp_workbook::platform;
use mcp_workbook::protocol::json::{self, Loosely};
use mcp_workbook::protocol::{Era, Headers};
use mcp_workbook::transport::http::{Head, Part, Request, Response};
use serde_json::{Value, json};
use std::process::Stdio;
use std::rc::Rc;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    platform::block_on(async {
        let client =
            if arguments[0].starts_with("http") { over_http(arguments[0].clone()) } else { over_stdio(&arguments) };
        println!("{}", use_everything(&client).await);
    });
}

async fn use_everything(client: &Rc<Client>) -> Value {
    let caller = client.negotiate(RequestSpec::new(Era::Modern, "", Value::Null)).await;
    let tools = client.list_tools(&caller).await;
    let answerer = Answerer(Rc::new(|question| {
        async move { Some(with_defaults(&question, json!({ "action": "accept", "content": {} }))) }.boxed_local()
    }));
    if caller.era == Era::Legacy
        && std::env::var("MCP_CONFORMANCE_SCENARIO").is_ok_and(|name| name.starts_with("elicitation"))
    {
        // That scenario's server asks on the stream that belongs to no request.
        client
            .start(
                &RequestSpec { verb: Some("GET".into()), ..caller.for_same_caller("", Value::Null) },
                answerer.clone(),
            )
            .await
            .changed()
            .await;
    }
    let context = json::parse(&std::env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_default()).unwrap_or_default();
    let sampled = || {
        tools
            .iter()
            .map(|tool| json!({ "name": tool["name"], "arguments": sample_arguments(&tool["inputSchema"]) }))
            .collect()
    };
    let mut replies = json!({});
    for call in context["toolCalls"].as_array().cloned().unwrap_or_else(sampled) {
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

fn over_http(url: String) -> Rc<Client> {
    let http = reqwest::Client::builder().no_proxy().build().expect("the HTTP client starts");
    Client::new(Link::Http(Box::new(move |request, _, _| fetch(&http, &url, request))), |_| {})
}

fn fetch(http: &reqwest::Client, url: &str, mut request: Request) -> Response {
    request.headers.remove("Host");
    let start = http.request(request.method.parse().expect("a valid method"), url).body(request.body);
    let sending =
        request.headers.0.into_iter().fold(start, |builder, (name, value)| builder.header(name, value)).send();
    let parts = |response: reqwest::Response| {
        let headers = response
            .headers()
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_str().unwrap_or_default().into()));
        let head = Part::Head(Head { status: response.status().as_u16(), headers: Headers(headers.collect()) });
        let chunks = stream::unfold(response, async |mut response| {
            let chunk = response.chunk().await.ok()??;
            Some((Part::Chunk(String::from_utf8_lossy(&chunk).into()), response))
        });
        stream::iter([head]).chain(chunks)
    };
    stream::once(sending).flat_map(move |sent| stream::iter(sent.ok()).flat_map(parts)).boxed_local()
}

fn over_stdio(command: &[String]) -> Rc<Client> {
    let mut child = tokio::process::Command::new(&command[0])
        .args(&command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the server starts");
    let (stdin, stdout) =
        (Rc::new(futures::lock::Mutex::new(child.stdin.take().unwrap())), child.stdout.take().unwrap());
    let write = move |line: String, _| {
        let stdin = stdin.clone();
        async move {
            stdin.lock().await.write_all(format!("{line}\n").as_bytes()).await.expect("the server reads");
            // A real process gives no sign of being idle, so only its reply ends a request.
            if json::parse(&line).is_ok_and(|message| message.has("id") && message.has("method")) {
                futures::future::pending().await
            }
        }
        .boxed_local()
    };
    let client = Client::new(Link::Stdio(Box::new(write)), |_| {});
    let reader = client.clone();
    platform::spawn(async move {
        let mut lines = BufReader::new(stdout).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            reader.read_stdout(&format!("{line}\n"));
        }
    });
    client
}
