//! The pack that exports a draft as a project. `ui::packs` is the page's side of it.

fn main() {}

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen(js_name = exportProject)]
pub async fn export_project(order: String, shape: js_sys::Function, replay: js_sys::Function) -> Result<(), String> {
    mcp_workbook::ui::packs::export::download_project(&order, shape, replay).await
}
