//! The playground's panel, the log doctor and search, which a lesson never downloads.

fn main() {
    #[cfg(target_arch = "wasm32")]
    mcp_workbook::ui::extras::start();
}
