//! The TypeScript side of the sandbox's protocol is generated from the Rust side.

use mcp_workbook::sandbox::protocol::typescript;
use std::{env, fs};

const GENERATED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/sandbox/runtime/protocol.ts");

#[test]
fn the_typescript_types_are_current() {
    if env::var_os("UPDATE").is_some() {
        fs::write(GENERATED, typescript()).unwrap();
    }
    let is_current = fs::read_to_string(GENERATED).unwrap() == typescript();
    assert!(is_current, "protocol.ts is stale. `UPDATE=1 cargo test protocol` rewrites it");
}
