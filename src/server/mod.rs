//! An MCP server that behaves as the official SDKs do, and traces every check.
//!
//! A request meets these in order:
//!
//! 1. [`Deployment`]: the balancer, then `http::guards` and `http::bearer`, or the file's own mounting.
//! 2. A transport: `http::endpoint` (with `http::legacy` for the old era) or `stdio`. Both call `jsonrpc` and `era`.
//! 3. `connection`, one server instance: `validation`, then `handler`, then `reply`.
//!
//! ```
//! use mcp_workbook::server::{Deployment, Setup};
//! use mcp_workbook::sandbox::{Notice, Sandbox, Source};
//! use mcp_workbook::{platform, trace::Trace, transport::Transport};
//!
//! let file = "import { McpServer } from '@modelcontextprotocol/server';
//!             export const createServer = () => new McpServer({ name: 'empty', version: '1' });";
//! let trace = Trace::default();
//! platform::block_on(async {
//!     let setup = Setup { transport: Transport::Stdio, ..Setup::default() };
//!     let server = Deployment::start(&Sandbox::new(5000), Source::new(file), setup, |_: Notice| {}).await.unwrap();
//!     server.write(r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#.into(), trace.clone()).await;
//! });
//! assert_eq!(trace.refusal().unwrap().rule.id, "method");
//! ```

mod connection;
mod deployment;
mod era;
mod generation;
mod handler;
mod http;
mod jsonrpc;
mod outbound;
mod replica;
mod reply;
mod stdio;
mod subscriptions;
mod validation;

pub use deployment::{Deployment, Setup};
pub use generation::Generation;
pub use http::issuer::{PRETEND_KEY, Token, TokenKind};
pub use replica::Mounting;
pub use stdio::MAX_LINE_BYTES;
