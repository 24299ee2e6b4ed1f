//! The exported `remote.ts`. Its issuer is a Node package, so `remote.test.mjs` does the work.

use mcp_workbook::platform;
use mcp_workbook::target::Setup;

use crate::project::Project;

#[test]
fn the_remote_entry_works_with_a_real_issuer() {
    platform::block_on(async {
        let project = Project::export(include_str!("remote/server.ts"), &Setup::default(), &[]).await.unwrap();
        let mut node = tokio::process::Command::new("node");
        node.args(["--test", "--test-timeout=120000", "tests/export/remote/remote.test.mjs"]);
        node.env("PROJECT", project.path()).env("WORKBOOK_PROGRAM", env!("CARGO_BIN_EXE_mcp-workbook"));
        let output = node.output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    });
}

#[test]
fn a_file_with_guards_of_its_own_gets_no_entry_that_passes_them_by() {
    let text = format!(
        "import {{ createMcpHandler }} from '@modelcontextprotocol/server';\n{}
        const handler = createMcpHandler(createServer);
        export default {{ fetch: (request: Request) => request.headers.has('key') ? handler.fetch(request) : new Response(null, {{ status: 403 }}) }};",
        include_str!("remote/server.ts")
    );
    platform::block_on(async {
        let project = Project::export(&text, &Setup::default(), &[]).await.unwrap();
        assert!(!project.read("http.ts").is_empty() && project.read("remote.ts").is_empty());
    });
}
