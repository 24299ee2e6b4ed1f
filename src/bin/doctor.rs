//! The log doctor's pack. `ui::packs` is the page's side of it.

fn main() {}

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen(js_name = mountDoctor)]
pub fn mount_doctor(
    slot: web_sys::HtmlElement,
    tell: js_sys::Function,
    announce: js_sys::Function,
) -> js_sys::Function {
    mcp_workbook::ui::packs::doctor::mount(slot, tell, announce)
}
