// Smaller than the default, but slow on a heap as large as the doctor's. Safety: Wasm here has one thread.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::TalckWasm = unsafe { talc::TalckWasm::new_global() };

fn main() {
    #[cfg(target_arch = "wasm32")]
    mcp_workbook::ui::start();
}
