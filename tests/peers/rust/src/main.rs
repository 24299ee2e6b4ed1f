//! A server on the official Rust SDK.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServiceExt, schemars, tool, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Person {
    name: String,
}

#[derive(Clone)]
struct Greeter;

#[tool_router(server_handler)]
impl Greeter {
    #[tool(description = "Greet someone by name")]
    fn greet(&self, Parameters(Person { name }): Parameters<Person>) -> String {
        format!("Hello, {name}!")
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Greeter.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
