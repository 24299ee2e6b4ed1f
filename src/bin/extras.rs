//! The playground's panel and the log doctor, which a lesson never downloads.

fn main() {
    #[cfg(target_arch = "wasm32")]
    mcp_workbook::ui::extras::start();
}
