fn main() {
    #[cfg(target_arch = "wasm32")]
    mcp_workbook::ui::start();
}
