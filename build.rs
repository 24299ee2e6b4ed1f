//! Bundles the sandbox's TypeScript, which the native program embeds.

use std::{env, process::Command};

fn main() {
    for input in [
        "scripts/bundle-sandbox.mjs",
        "scripts/real-node.mjs",
        "package-lock.json",
        "src/sandbox/runtime",
        "src/sandbox/hosts",
        "src/sandbox/python/unpack.py",
    ] {
        println!("cargo::rerun-if-changed={input}");
    }
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        return;
    }
    let out = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    let bundled = Command::new("node").args(["scripts/bundle-sandbox.mjs", &out]).status();
    assert!(
        bundled.is_ok_and(|status| status.success()),
        "could not bundle the sandbox: install Node and run `npm ci`"
    );
}
