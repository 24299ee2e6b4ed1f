fn main() -> std::process::ExitCode {
    mcp_workbook::cli::main()
}
